"""The first stages of ImageNet's ResNet-18, as a frozen feature extractor."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from jamscope.plugin import Array, Arrays, Backend, Dataset, track
from jamscope_plugins.backbones import imagenet
from jamscope_plugins.backbones.layers import Layers
from jamscope_plugins.backbones.residual import Residual, pool_deviations

COLOURS = 3
BATCH = 8  # pictures at once, which bounds the memory that their feature maps take


class TrunkOutputs(NamedTuple):
    """The `embedding` is (N, D), and `last_maps` (N, C, H, W) is the last stage's output.

    The maps are float16, because training holds those of every example.
    """

    embedding: Array
    last_maps: Array


Trunk = Callable[[Array], TrunkOutputs]


def bind_trunk(weights: Arrays, stages: int, pooled_stages: int, backend: Backend) -> Trunk:
    """The stem and `stages` stages, as a function of pictures (N, channels, H, W).

    The embedding pools the stem and the first `pooled_stages`.
    """
    xp = backend.xp
    layers = Layers.frozen(backend, weights)
    network = Residual(
        stem=imagenet.STEM_WIDTH,
        stem_pool=True,
        widths=imagenet.WIDTHS[:stages],
        blocks=(imagenet.BLOCKS_PER_STAGE,) * stages,
    )
    mean = backend.asarray(imagenet.MEAN)
    deviation = backend.asarray(imagenet.DEVIATION)

    def run(pictures: Array) -> TrunkOutputs:
        count, channels, rows, columns = pictures.shape
        if channels > COLOURS:  # they go one above the other, as one grey picture
            pictures = xp.reshape(pictures, (count, 1, channels * rows, columns))
        pictures = xp.astype(pictures, xp.float32)
        # Fewer channels are repeated until they fill the colours.
        rgb = xp.concat([pictures] * COLOURS, axis=1)[:, :COLOURS]
        feature_maps = network.feature_maps(layers, (rgb - mean) / deviation)
        embedding = pool_deviations(backend, feature_maps[: pooled_stages + 1])
        return TrunkOutputs(embedding, xp.astype(feature_maps[-1], xp.float16))

    return backend.jit(run)


def through_trunk(trunk: Trunk, data: Dataset, backend: Backend) -> Dataset:
    """The same examples, with the trunk's last maps in place of their pictures."""
    batches = np.array_split(data.features, len(data) // BATCH + 1)
    last_maps = []
    for pictures in track(batches, "ImageNet", len(batches)):
        outputs = trunk(backend.asarray(pictures))
        last_maps.append(backend.numpy(outputs.last_maps))
    return Dataset(np.concatenate(last_maps), data.targets)
