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
    Unfit,
    add_prefix,
    setting,
    split_by_prefix,
)
from jamscope_plugins.backbones import imagenet
from jamscope_plugins.backbones.layered import Layered, Outputs
from jamscope_plugins.backbones.layers import Layers
from jamscope_plugins.backbones.residual import Residual, pool_deviations
from jamscope_plugins.backbones.trunk import Trunk, bind_trunk, through_trunk
from jamscope_plugins.backbones.weights import LOGITS, ClassCounts

TRUNK_PREFIX = "trunk."  # how the names of ImageNet's weights begin


@attrs.frozen(kw_only=True)
class ResNet(Layered):
    """A residual network, trained from scratch or transferred from ImageNet.

    From scratch, it has a stem and then a stage for each of `widths`, of `blocks` blocks (one each
    by default). `norm_logits` gives the last layer batch norm. Training shifts the pictures by up
    to `shift_rows` and `shift_columns` cells.

    With `pretrained`, a hub name or a folder, it has `frozen_stages` stages of that ResNet-18,
    left as they are, and a trained head of one block with `head_width` channels. Only the stem and
    the first `pooled_stages` of them are then in the embedding, if that is given: the later ones
    describe photographs, and add little but noise for a decider that has few examples.

    The input is (N, channels, rows, columns). The embedding pools every stage, because the last
    forgets whatever the known types did not need.
    """

    name = "resnet"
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
    pooled_stages: int | None = setting(None, at_least=0, at_most=4)
    head_width: int = setting(64, at_least=1, at_most=2048)

    def __attrs_post_init__(self) -> None:
        blocks_differ = self.blocks and len(self.blocks) != len(self.widths)
        if not self.widths or blocks_differ:
            raise ValueError("needs one or more widths, and as many blocks")
        if self.kernel % 2 == 0:
            raise ValueError("kernel must be odd")

    def fit(
        self, train: Dataset, validation: Dataset | None, backend: Backend, rng: np.random.Generator
    ) -> Arrays:
        if train.features.ndim != 4:
            shape = train.features.shape[1:]
            raise Unfit(f"resnet needs pictures, such as stft makes, not features {shape}")
        if not self.pretrained:
            return super().fit(train, validation, backend, rng)

        trunk_weights = imagenet.fetch(self.pretrained, self.frozen_stages)
        trunk = self.trunk(trunk_weights, backend)
        head_train = through_trunk(trunk, train, backend)
        head_validation = through_trunk(trunk, validation, backend) if validation else None
        head_weights = self.head.fit(head_train, head_validation, backend, rng)
        return head_weights | add_prefix(TRUNK_PREFIX, trunk_weights)

    def bind(self, weights: Arrays, backend: Backend) -> Callable[[Array], Activations]:
        if not self.pretrained:
            return super().bind(weights, backend)

        trunk_weights, head_weights = split_by_prefix(TRUNK_PREFIX, weights)
        trunk = self.trunk(trunk_weights, backend)
        head = self.head.bind(head_weights, backend)

        def activate(pictures: Array) -> Activations:
            # The embedding is the trunk's. It never learnt from our examples, so deciders can
            # trust its view of the training set.
            embedding, last_maps = trunk(pictures)
            return Activations(backend.numpy(embedding), head(last_maps).heads)

        return activate

    def trunk(self, weights: Arrays, backend: Backend) -> Trunk:
        """ImageNet's part, as a function from pictures to their embedding and their last maps."""
        pooled = self.frozen_stages if self.pooled_stages is None else self.pooled_stages
        return bind_trunk(weights, self.frozen_stages, pooled, backend)

    @property
    def head(self) -> "ResNet":
        """The shallow network that learns from the frozen trunk's last maps."""
        return attrs.evolve(
            self,
            pretrained=None,
            stem=0,
            stem_pool=False,
            widths=(self.head_width,),
            blocks=None,
            shift_rows=0,
            shift_columns=0,
        )

    def forward(self, layers: Layers, features: Array, class_counts: ClassCounts) -> Outputs:
        xp = layers.backend.xp
        network = Residual(
            stem=self.stem,
            stem_kernel=self.stem_kernel,
            stem_pool=self.stem_pool,
            widths=self.widths,
            blocks=self.blocks or (1,) * len(self.widths),
            kernel=self.kernel,
        )
        feature_maps = network.feature_maps(layers, xp.astype(features, xp.float32))
        pooled = xp.mean(feature_maps[-1], axis=(2, 3))
        output_layer = layers.normed_dense if self.norm_logits else layers.dense
        logits = {
            target: output_layer(LOGITS + target, pooled, count)
            for target, count in class_counts.items()
        }
        return Outputs(feature_maps, logits)

    def embed(self, backend: Backend, hidden: list[Array]) -> Array:
        return pool_deviations(backend, hidden)

    def augment(self, features: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Rolls all pictures of the batch by one random offset."""
        rows = int(rng.integers(-self.shift_rows, self.shift_rows + 1))
        columns = int(rng.integers(-self.shift_columns, self.shift_columns + 1))
        return np.roll(features, (rows, columns), axis=(2, 3))
