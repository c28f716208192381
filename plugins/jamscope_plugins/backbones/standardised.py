"""What `mlp` and `lstm` share: inputs of any scale, and an output layer for each target."""

import attrs
import numpy as np

from jamscope.plugin import Array, Arrays, Dataset, setting
from jamscope_plugins.backbones.layered import Layered, Outputs
from jamscope_plugins.backbones.layers import Layers
from jamscope_plugins.backbones.weights import LOGITS, ClassCounts

# The inputs' scale is measured on no more examples than this, which bounds their float64 copy.
MAX_SCALE_EXAMPLES = 20_000
# A channel that varies less counts as constant. Dividing by its deviation would magnify rounding.
MIN_DEVIATION = 1e-6


@attrs.frozen(kw_only=True)
class Standardised(Layered):
    """A network whose input channels are each given a mean of 0 and a deviation of 1."""

    epochs: int = setting(15, at_least=1)
    batch: int = setting(200, at_least=2)
    dropout: float = setting(0.0, at_least=0, below=1)

    def hidden(self, layers: Layers, x: Array) -> tuple[Array, Array]:
        """The embedding (N, D) and the last hidden layer (N, width), from standardised inputs."""
        raise NotImplementedError

    def constants(self, train: Dataset) -> Arrays:
        """The mean and the deviation of each channel, which is axis 1 of the features."""
        stride = len(train) // MAX_SCALE_EXAMPLES + 1
        sample = train.features[::stride].astype(np.float64)
        other_axes = (0, *range(2, sample.ndim))
        mean = sample.mean(axis=other_axes, keepdims=True)
        deviation = sample.std(axis=other_axes, keepdims=True)
        deviation = np.where(deviation > MIN_DEVIATION, deviation, 1)
        return {
            "input.mean": mean.astype(np.float32),
            "input.deviation": deviation.astype(np.float32),
        }

    def forward(self, layers: Layers, features: Array, class_counts: ClassCounts) -> Outputs:
        centred = features - layers.weights["input.mean"]
        standardised = centred / layers.weights["input.deviation"]
        embedding, last_layer = self.hidden(layers, standardised)
        logits = {
            target: layers.dense(LOGITS + target, last_layer, count)
            for target, count in class_counts.items()
        }
        return Outputs(embedding, logits)
