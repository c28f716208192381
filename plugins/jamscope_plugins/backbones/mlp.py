"""A multilayer perceptron."""

from typing import Literal

import attrs

from jamscope.plugin import Array, Unfit, setting
from jamscope_plugins.backbones.layers import Layers
from jamscope_plugins.backbones.standardised import Standardised


@attrs.frozen(kw_only=True)
class MLP(Standardised):
    """A fully connected layer for each of `widths`, over the values that describe a list.

    The embedding is the input beside the last hidden layer, which alone forgets what the labels did not need.
    """

    name = "mlp"
    widths: tuple[int, ...] = setting((200, 200), at_least=1, at_most=8192)
    activation: Literal["relu", "tanh"] = "relu"

    def hidden(self, layers: Layers, x: Array) -> tuple[Array, Array]:
        xp = layers.backend.xp
        if x.ndim > 3:
            raise Unfit("mlp needs a row of values or a sequence, not pictures")
        x = inputs = xp.reshape(x, (len(x), -1))
        activate = layers.backend.relu if self.activation == "relu" else xp.tanh
        for depth, width in enumerate(self.widths):
            x = layers.dropout(activate(layers.dense(f"dense{depth}", x, width)), self.dropout)
        return xp.concat([inputs, x], axis=1), x
