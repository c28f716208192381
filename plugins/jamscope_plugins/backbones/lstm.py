"""The recurrent network of section 4.2 of the pulse-list paper."""

import attrs

from jamscope.plugin import Array, Unfit, setting
from jamscope_plugins.backbones.layers import Layers
from jamscope_plugins.backbones.standardised import Standardised


@attrs.frozen(kw_only=True)
class LSTM(Standardised):
    """An LSTM layer for each of `widths`; on its last output, a layer with batch norm for each of `dense`."""

    name = "lstm"
    widths: tuple[int, ...] = setting((200, 200), at_least=1, at_most=2048)
    dense: tuple[int, ...] = setting((400,), at_least=1, at_most=8192)
    clip: float | None = setting(1.0, above=0)

    def hidden(self, layers: Layers, x: Array) -> tuple[Array, Array]:
        backend = layers.backend
        if x.ndim != 3:
            raise Unfit("lstm needs channels over time, such as the transform sequence makes")
        x = backend.xp.matrix_transpose(x)
        for depth, width in enumerate(self.widths):
            x = layers.dropout(layers.lstm(f"lstm{depth}", x, width), self.dropout)
        x = embedding = x[:, -1]
        for depth, width in enumerate(self.dense):
            x = layers.dropout(backend.relu(layers.normed_dense(f"dense{depth}", x, width, scale=1.0)), self.dropout)
        return embedding, x
