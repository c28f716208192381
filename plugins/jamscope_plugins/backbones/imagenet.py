"""ResNet-18's ImageNet weights, from the Hugging Face hub or a folder, under our own names."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import safetensors.numpy

from jamscope.plugin import Arrays, JamscopeError

FILE = "model.safetensors"

# ResNet-18's shape.
STEM_WIDTH = 64
WIDTHS = (64, 128, 256, 512)
BLOCKS_PER_STAGE = 2

# The weights expect the red, green and blue channels to be standardised by these.
MEAN = np.array([0.485, 0.456, 0.406], np.float32).reshape(3, 1, 1)
DEVIATION = np.array([0.229, 0.224, 0.225], np.float32).reshape(3, 1, 1)

# Our name for each of batch norm's arrays, and the checkpoint's.
NORM_ARRAYS = {
    "scale": "weight",
    "shift": "bias",
    "mean": "running_mean",
    "variance": "running_var",
}
# Only a deeper ResNet has a third block in a stage, or a third convolution in a block.
DEEPER_LAYER = re.compile(r"layer\d\.(2\.|\d\.conv3)")


class LayerNames(NamedTuple):
    """Our name for a layer, and the checkpoint's names for its convolution and its batch norm."""

    ours: str
    conv: str
    norm: str


def fetch(source: str, stages: int) -> Arrays:
    """The stem and the first `stages` stages of the timm or torchvision ResNet-18 at `source`."""
    path = _locate(source)
    try:
        checkpoint = safetensors.numpy.load_file(path)
        weights = _rename(checkpoint, stages)
    except (safetensors.SafetensorError, KeyError, TypeError) as error:
        raise JamscopeError(
            f"{path} does not hold a ResNet-18 ({error}): use timm/resnet18.a1_in1k"
        ) from error
    return {name: array.astype(np.float32) for name, array in weights.items()}


def _rename(checkpoint: Arrays, stages: int) -> Arrays:
    """The arrays that we need, under our names. Any other network raises KeyError."""
    weights = {}
    for layer in _layer_names(stages):
        weights[f"{layer.ours}.kernel"] = checkpoint[f"{layer.conv}.weight"]
        for ours, theirs in NORM_ARRAYS.items():
            weights[f"{layer.ours}.{ours}"] = checkpoint[f"{layer.norm}.{theirs}"]
    if any(DEEPER_LAYER.match(name) for name in checkpoint):
        raise KeyError("it is a deeper network")
    return weights


def _layer_names(stages: int) -> Iterator[LayerNames]:
    yield LayerNames("stem", "conv1", "bn1")
    for stage in range(1, stages + 1):
        for block in range(BLOCKS_PER_STAGE):
            ours = f"stage{stage}.{block}"
            theirs = f"layer{stage}.{block}"
            yield LayerNames(f"{ours}.first", f"{theirs}.conv1", f"{theirs}.bn1")
            yield LayerNames(f"{ours}.second", f"{theirs}.conv2", f"{theirs}.bn2")
            halves_the_picture = stage > 1 and block == 0
            if halves_the_picture:
                downsample = f"{theirs}.downsample"
                yield LayerNames(f"{ours}.shortcut", f"{downsample}.0", f"{downsample}.1")


def _locate(source: str) -> Path:
    folder = Path(source).expanduser()
    if not folder.is_dir():
        return _download(source)
    if not (folder / FILE).is_file():
        raise JamscopeError(f"{folder} has no {FILE}: copy that of timm/resnet18.a1_in1k into it")
    return folder / FILE


def _download(repository: str) -> Path:
    import huggingface_hub

    try:
        return Path(huggingface_hub.hf_hub_download(repository, FILE))
    except Exception as error:  # the client passes on the errors of whichever HTTP library it uses
        raise JamscopeError(
            f"{repository} is not a folder, and could not be fetched from huggingface.co "
            f"({type(error).__name__}): check the name and the network, or copy its {FILE} "
            'into a folder and set the backbone\'s pretrained = "FOLDER"'
        ) from error
