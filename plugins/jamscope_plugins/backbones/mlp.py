"""A multilayer perceptron."""

from typing import Literal

import attrs

from jamscope.plugin import Array, Unfit, setting
from jamscope_plugins.backbones.layers import Layers
from jamscope_plugins.backbones.standardised import Standardised


@attrs.frozen(kw_only=True)
class MLP(Standardised):
    """A fully connected layer for each of `widths`, over the values that describe a list.

    The input is (N, values) or (N, channels, steps). The embedding is the input beside the last
    hidden layer, because that layer alone forgets whatever the labels did not need.
    """

    name = "mlp"
    widths: tuple[int, ...] = setting((200, 200), at_least=1, at_most=8192)
    activation: Literal["relu", "tanh"] = "relu"

    def hidden(self, layers: Layers, x: Array) -> tuple[Array, Array]:
        if x.ndim > 3:
            raise Unfit("mlp needs a row of values or a sequence, not pictures")
        xp = layers.backend.xp
        activate = layers.backend.relu if self.activation == "relu" else xp.tanh
        inputs = xp.reshape(x, (x.shape[0], -1))  # a trace would take len(x) for a constant

        x = inputs
        for depth, width in enumerate(self.widths):
            x = layers.dense(f"dense{depth}", x, width)
            x = activate(x)
            x = layers.dropout(x, self.dropout)
        embedding = xp.concat([inputs, x], axis=1)
        return embedding, x
