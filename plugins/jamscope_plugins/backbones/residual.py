"""The shape of a residual network (He et al., 2016), and one pass through it."""

import attrs

from jamscope.plugin import Array, Backend
from jamscope_plugins.backbones.layers import Layers

# A new block's own branch starts weaker than its shortcut, so that the variance grows slowly
# with depth. The value is empirical.
BRANCH_SCALE = 0.5


@attrs.frozen(kw_only=True)
class Residual:
    """A stem of `stem` channels (0 for none), then stages that each halve the picture.

    With `stem_pool`, max pooling does the first stage's halving.
    """

    stem: int = 0
    stem_kernel: int = 7
    stem_pool: bool = False
    widths: tuple[int, ...]
    blocks: tuple[int, ...]
    kernel: int = 3

    def feature_maps(self, layers: Layers, x: Array) -> list[Array]:
        """The outputs of the stem and of every stage. All are (N, C, H, W), as `x` is."""
        feature_maps = []
        if self.stem:
            x = self._stem(layers, x)
            feature_maps.append(x)
        stages = zip(self.widths, self.blocks, strict=True)
        for stage, (width, block_count) in enumerate(stages, start=1):
            already_halved = stage == 1 and self.stem_pool
            for block in range(block_count):
                stride = 2 if block == 0 and not already_halved else 1
                x = self._block(layers, f"stage{stage}.{block}", x, width, stride)
            feature_maps.append(x)
        return feature_maps

    def _stem(self, layers: Layers, x: Array) -> Array:
        x = layers.conv("stem", x, self.stem, self.stem_kernel, stride=2)
        x = layers.backend.relu(x)
        if self.stem_pool:
            x = layers.backend.max_pool(x)
        return x

    def _block(self, layers: Layers, name: str, x: Array, width: int, stride: int) -> Array:
        y = layers.conv(f"{name}.first", x, width, self.kernel, stride)
        y = layers.backend.relu(y)
        y = layers.conv(f"{name}.second", y, width, self.kernel, scale=BRANCH_SCALE)
        changes_shape = stride != 1 or width != x.shape[1]
        if changes_shape:
            x = layers.conv(f"{name}.shortcut", x, width, size=1, stride=stride)
        y += x
        return layers.backend.relu(y)


def pool_deviations(backend: Backend, feature_maps: list[Array]) -> Array:
    """(N, channels of all the maps): the square root of each channel's deviation over the picture.

    The choice is empirical. It tells held-out types apart better than the mean does, and is nearer
    to Gaussian.
    """
    variances = [backend.variances(feature_map) for feature_map in feature_maps]
    return backend.xp.concat(variances, axis=1) ** 0.25
