"""A residual network for pictures (He et al., 2016)."""

from collections.abc import Callable
from functools import partial

import attrs
import numpy as np

from jamscope import Activations, Array, Arrays, Backend, Dataset, Descent, Weights, setting
from jamscope_plugins.backbones.layers import Layers, fold


@attrs.frozen(kw_only=True)
class ResNet(Descent):
    """A residual network: a stem, then a stage for each of `widths`, each at half the size of the last.

    The embedding holds the mean and the spread of every stage's channels, because the last layer
    forgets whatever the known types did not need. Training shifts pictures by up to `shift` cells.
    """

    name = "resnet"
    backends = ()
    stem: int = setting(16, at_least=1, at_most=1024)
    stem_kernel: int = setting(5, at_least=1, at_most=15)
    widths: tuple[int, ...] = setting((24, 40, 64, 80), at_least=1, at_most=2048)
    blocks: tuple[int, ...] = setting((1, 1, 1, 1), at_least=1, at_most=64)
    kernel: int = setting(3, at_least=1, at_most=15)
    shift_rows: int = setting(0, at_least=0)
    shift_columns: int = setting(0, at_least=0)

    def fit(self, train: Dataset, validation: Dataset | None, backend: Backend, rng: np.random.Generator) -> Arrays:
        classes = {target: wanted.shape[1] for target, wanted in train.targets.items()}
        first = Layers(backend, {}, rng=rng)
        self._forward(first, backend.asarray(train.features[:1]), classes)

        def network(weights: Weights, pictures: Array, training: bool) -> tuple[dict[str, Array], Weights]:
            layers = Layers(backend, weights, training)
            return self._forward(layers, pictures, classes)[1], layers.moments

        weights = {name: backend.numpy(each) for name, each in first.weights.items()}
        return self.descend(network, weights, train, validation, backend, rng, self._shift)

    def bind(self, weights: Arrays, backend: Backend) -> Callable[[Array], Activations]:
        layers = Layers(backend, {name: backend.asarray(each) for name, each in fold(weights).items()})
        classes = {key[7:-5]: len(each) for key, each in weights.items() if key.startswith("logits.") and each.ndim == 1}

        @backend.jit
        def run(pictures: Array) -> tuple[Array, dict[str, Array]]:
            maps, logits = self._forward(layers, pictures, classes)
            return backend.xp.concat([_pool(backend, each) for each in maps], axis=1), logits

        def activate(pictures: Array) -> Activations:
            embedding, logits = run(pictures)
            return Activations(backend.numpy(embedding), {name: backend.numpy(each) for name, each in logits.items()})

        return activate

    def _forward(self, layers: Layers, x: Array, classes: dict[str, int]) -> tuple[list[Array], dict[str, Array]]:
        xp, relu = layers.backend.xp, layers.backend.relu
        x = relu(layers.conv("stem", xp.astype(x, xp.float32), self.stem, self.stem_kernel, 2))
        maps = [x]
        for stage, (width, blocks) in enumerate(zip(self.widths, self.blocks, strict=True), 1):
            for block in range(blocks):
                x = self._block(layers, f"stage{stage}.{block}", x, width, 1 if block else 2)
            maps.append(x)
        pooled = xp.mean(x, axis=(2, 3))
        return maps, {name: layers.dense(f"logits.{name}", pooled, count) for name, count in classes.items()}

    def _block(self, layers: Layers, name: str, x: Array, width: int, stride: int) -> Array:
        relu = layers.backend.relu
        y = relu(layers.conv(f"{name}.first", x, width, self.kernel, stride))
        y = layers.conv(f"{name}.second", y, width, self.kernel, scale=0.5)
        if stride != 1 or width != x.shape[1]:
            x = layers.conv(f"{name}.shortcut", x, width, 1, stride)
        return relu(x + y)

    def _shift(self, pictures: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        steps = [int(rng.integers(-most, most + 1)) for most in (self.shift_rows, self.shift_columns)]
        return np.roll(pictures, steps, axis=(2, 3))


def _pool(backend: Backend, maps: Array) -> Array:
    xp = backend.xp
    mean = xp.mean(maps, axis=(2, 3))
    return xp.concat([mean, xp.sqrt(xp.mean(maps * maps, axis=(2, 3))), xp.max(maps, axis=(2, 3))], axis=1)
