"""A residual network for pictures, trained from scratch or on top of ImageNet's."""

from collections.abc import Callable

import attrs
import numpy as np

from jamscope.plugin import (
    Activations,
    Array,
    Arrays,
    Backend,
    Dataset,
    Descent,
    JamscopeError,
    Unfit,
    Weights,
    setting,
    track,
)
from jamscope_plugins.backbones import imagenet
from jamscope_plugins.backbones.layers import Layers, classes_of
from jamscope_plugins.backbones.residual import Residual

TRUNK = "trunk."


@attrs.frozen(kw_only=True)
class ResNet(Descent):
    """A residual network, trained from scratch or transferred from ImageNet.

    From scratch: a stem, then a stage for each of `widths`, of `blocks` blocks (one each by default).
    `norm_logits` gives the last layer batch norm. Training shifts pictures by up to `shift_*` cells.

    With `pretrained`, a hub name or a folder: `frozen_stages` stages of that ResNet-18, left as they
    are, and a trained head of one block with `head_width` channels.

    The embedding pools every stage, because the last forgets whatever the known types did not need.
    """

    name = "resnet"
    backends = ()
    stem: int = setting(16, at_least=0, at_most=1024)
    stem_kernel: int = setting(5, at_least=1, at_most=15)
    stem_pool: bool = False
    widths: tuple[int, ...] = setting((24, 40, 64, 80), at_least=1, at_most=2048)
    blocks: tuple[int, ...] | None = setting(None, at_least=1, at_most=64)
    kernel: int = setting(3, at_least=1, at_most=15)
    norm_logits: bool = False
    shift_rows: int = setting(0, at_least=0)
    shift_columns: int = setting(0, at_least=0)
    pretrained: str | None = None
    frozen_stages: int = setting(3, at_least=1, at_most=4)
    head_width: int = setting(64, at_least=1, at_most=2048)

    def __attrs_post_init__(self) -> None:
        if not self.widths or len(self.blocks or self.widths) != len(self.widths):
            raise ValueError("needs one or more widths, and as many blocks")
        if self.kernel % 2 == 0:
            raise ValueError("kernel must be odd")

    @property
    def head(self) -> "ResNet":
        """The shallow network that learns from the frozen trunk's last maps."""
        shape = {"stem": 0, "stem_pool": False, "widths": (self.head_width,), "blocks": None}
        return attrs.evolve(self, pretrained=None, shift_rows=0, shift_columns=0, **shape)  # type: ignore[arg-type]

    def fit(self, train: Dataset, validation: Dataset | None, backend: Backend, rng: np.random.Generator) -> Arrays:
        if train.features.ndim != 4:
            raise Unfit(f"resnet needs pictures, such as stft makes, not features {train.features.shape[1:]}")
        if self.pretrained:
            frozen = imagenet.fetch(self.pretrained, self.frozen_stages)
            trunk = self.trunk(frozen, backend)

            def lifted(data: Dataset) -> Dataset:
                parts = np.array_split(data.features, len(data) // 8 + 1)
                maps = [backend.numpy(trunk(backend.asarray(each))[1]) for each in track(parts, "ImageNet", len(parts))]
                return Dataset(np.concatenate(maps), data.targets)

            head = self.head.fit(lifted(train), validation and lifted(validation), backend, rng)
            return head | {TRUNK + name: each for name, each in frozen.items()}

        classes = {target: wanted.shape[1] for target, wanted in train.targets.items()}
        first = Layers(backend, {}, rng=rng)
        self._forward(first, backend.asarray(train.features[:1]), classes)

        def network(weights: Weights, pictures: Array, key: Array | None) -> tuple[dict[str, Array], Weights]:
            layers = Layers(backend, weights, key)
            return self._forward(layers, pictures, classes)[1], layers.moments

        weights = {name: backend.numpy(each) for name, each in first.weights.items()}
        return self.descend(network, weights, train, validation, backend, rng, self._shift)

    def bind(self, weights: Arrays, backend: Backend) -> Callable[[Array], Activations]:
        if self.pretrained:
            frozen = {name.removeprefix(TRUNK): each for name, each in weights.items() if name.startswith(TRUNK)}
            trunk = self.trunk(frozen, backend)
            head = self.head.bind({name: each for name, each in weights.items() if not name.startswith(TRUNK)}, backend)

            def transferred(pictures: Array) -> Activations:
                # The trunk never learnt from our examples, so deciders can trust its view of the training set.
                embedding, maps = trunk(pictures)
                return Activations(backend.numpy(embedding), head(maps).heads)

            return transferred

        layers, classes = Layers.frozen(backend, weights), classes_of(weights)

        @backend.jit
        def run(pictures: Array) -> tuple[Array, dict[str, Array]]:
            maps, logits = self._forward(layers, pictures, classes)
            return _pool(backend, maps), logits

        def activate(pictures: Array) -> Activations:
            embedding, logits = run(pictures)
            return Activations(backend.numpy(embedding), {name: backend.numpy(each) for name, each in logits.items()})

        return activate

    def trunk(self, weights: Arrays, backend: Backend) -> Callable[[Array], tuple[Array, Array]]:
        """ImageNet's part, as a function from pictures to their embedding and their last maps."""
        xp, layers, stages = backend.xp, Layers.frozen(backend, weights), self.frozen_stages
        shape = Residual(stem=64, stem_pool=True, widths=imagenet.WIDTHS[:stages], blocks=(2,) * stages)
        mean, deviation = backend.asarray(imagenet.MEAN), backend.asarray(imagenet.DEVIATION)

        def run(pictures: Array) -> tuple[Array, Array]:
            if pictures.shape[1] > 3:
                raise JamscopeError(f"ImageNet takes 3 channels at most, and the transforms give {pictures.shape[1]}")
            colours = xp.concat([xp.astype(pictures, xp.float32)] * 3, axis=1)[:, :3]
            maps = shape.maps(layers, (colours - mean) / deviation)
            return _pool(backend, maps), xp.astype(maps[-1], xp.float16)

        return backend.jit(run)

    def _forward(self, layers: Layers, x: Array, classes: dict[str, int]) -> tuple[list[Array], dict[str, Array]]:
        xp = layers.backend.xp
        shape = {field.name: getattr(self, field.name) for field in attrs.fields(Residual)}
        shape["blocks"] = self.blocks or (1,) * len(self.widths)
        maps = Residual(**shape).maps(layers, xp.astype(x, xp.float32))
        pooled = xp.mean(maps[-1], axis=(2, 3))
        last = layers.normed_dense if self.norm_logits else layers.dense
        return maps, {name: last(f"logits.{name}", pooled, count) for name, count in classes.items()}

    def _shift(self, pictures: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        steps = [int(rng.integers(-most, most + 1)) for most in (self.shift_rows, self.shift_columns)]
        return np.roll(pictures, steps, axis=(2, 3))


def _pool(backend: Backend, maps: list[Array]) -> Array:
    """The root of each map's deviation. It tells held-out types apart better than the mean, and is nearer Gaussian."""
    xp = backend.xp
    variances = []
    for each in maps:
        deviation = each - xp.mean(each, axis=(2, 3), keepdims=True)
        deviation *= deviation
        variances.append(xp.mean(deviation, axis=(2, 3)))
    return xp.concat(variances, axis=1) ** 0.25
