"""The shape of a residual network (He et al., 2016), and one pass through it."""

import attrs

from jamscope.plugin import Array
from jamscope_plugins.backbones.layers import Layers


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

    def maps(self, layers: Layers, x: Array) -> list[Array]:
        """The output of the stem and of every stage."""
        backend, maps = layers.backend, []
        if self.stem:
            x = backend.relu(layers.conv("stem", x, self.stem, self.stem_kernel, 2))
            maps.append(x := backend.max_pool(x) if self.stem_pool else x)
        for stage, (width, blocks) in enumerate(zip(self.widths, self.blocks, strict=True), 1):
            for block in range(blocks):
                halves = block == 0 and not (stage == 1 and self.stem_pool)
                x = self._block(layers, f"stage{stage}.{block}", x, width, 2 if halves else 1)
            maps.append(x)
        return maps

    def _block(self, layers: Layers, name: str, x: Array, width: int, stride: int) -> Array:
        relu = layers.backend.relu
        y = relu(layers.conv(f"{name}.first", x, width, self.kernel, stride))
        y = layers.conv(f"{name}.second", y, width, self.kernel, scale=0.5)
        if stride != 1 or width != x.shape[1]:
            x = layers.conv(f"{name}.shortcut", x, width, 1, stride)
        y += x
        return relu(y)
