"""The recurrent network of section 4.2 of the pulse-list paper."""

import attrs

from jamscope.plugin import Array, Unfit, setting
from jamscope_plugins.backbones.layers import Layers
from jamscope_plugins.backbones.standardised import Standardised


@attrs.frozen(kw_only=True)
class LSTM(Standardised):
    """An LSTM layer for each of `widths`, then a layer with batch norm for each of `dense`.

    The input is (N, channels, steps). The last LSTM layer's output at the last step is the
    embedding, and is what the dense layers read.
    """

    name = "lstm"
    widths: tuple[int, ...] = setting((200, 200), at_least=1, at_most=2048)
    dense: tuple[int, ...] = setting((400,), at_least=1, at_most=8192)
    clip: float | None = setting(1.0, above=0)

    def hidden(self, layers: Layers, x: Array) -> tuple[Array, Array]:
        if x.ndim != 3:
            raise Unfit("lstm needs channels over time, such as the transform sequence makes")
        backend = layers.backend
        sequence = backend.xp.matrix_transpose(x)
        for depth, width in enumerate(self.widths):
            sequence = layers.lstm(f"lstm{depth}", sequence, width)
            sequence = layers.dropout(sequence, self.dropout)
        embedding = sequence[:, -1]

        x = embedding
        for depth, width in enumerate(self.dense):
            x = layers.normed_dense(f"dense{depth}", x, width, scale=1.0)
            x = backend.relu(x)
            x = layers.dropout(x, self.dropout)
        return embedding, x
