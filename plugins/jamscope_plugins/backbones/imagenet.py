"""ResNet-18's ImageNet weights, from the Hugging Face hub or a folder, under our own names."""

import re
from pathlib import Path

import numpy as np
import safetensors.numpy

from jamscope.plugin import Arrays, JamscopeError

FILE = "model.safetensors"
WIDTHS = (64, 128, 256, 512)
MEAN, DEVIATION = np.float32([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]]).reshape(2, 3, 1, 1)  # type: ignore[arg-type]
_LAYERS = {"first": ("conv1", "bn1"), "second": ("conv2", "bn2"), "shortcut": ("downsample.0", "downsample.1")}
_NORM = {"scale": "weight", "shift": "bias", "mean": "running_mean", "variance": "running_var"}


def fetch(source: str, stages: int) -> Arrays:
    """The stem and the first `stages` stages of the timm or torchvision ResNet-18 at `source`."""
    names = {"stem": ("conv1", "bn1")}
    for stage in range(1, stages + 1):
        for block in (0, 1):
            for ours, theirs in _LAYERS.items():
                if ours != "shortcut" or (stage > 1 and block == 0):
                    names[f"stage{stage}.{block}.{ours}"] = (
                        f"layer{stage}.{block}.{theirs[0]}",
                        f"layer{stage}.{block}.{theirs[1]}",
                    )
    path = _locate(source)
    try:
        stored, weights = safetensors.numpy.load_file(path), {}
        for ours, (conv, norm) in names.items():
            weights[f"{ours}.kernel"] = stored[f"{conv}.weight"]
            weights |= {f"{ours}.{key}": stored[f"{norm}.{their_key}"] for key, their_key in _NORM.items()}
        if any(re.match(r"layer\d\.(2\.|\d\.conv3)", key) for key in stored):
            raise KeyError("it is a deeper network")
    except (safetensors.SafetensorError, KeyError, TypeError) as error:
        raise JamscopeError(f"{path} does not hold a ResNet-18 ({error}): use timm/resnet18.a1_in1k") from error
    return {name: each.astype(np.float32) for name, each in weights.items()}


def _locate(source: str) -> Path:
    if (folder := Path(source).expanduser()).is_dir():
        if not (folder / FILE).is_file():
            raise JamscopeError(f"{folder} has no {FILE}: copy that of timm/resnet18.a1_in1k into it")
        return folder / FILE
    import huggingface_hub

    try:
        return Path(huggingface_hub.hf_hub_download(source, FILE))
    except Exception as error:  # the hub's client passes on the errors of whichever HTTP library it uses
        raise JamscopeError(
            f"{source} is not a folder, and could not be fetched from huggingface.co ({type(error).__name__}): check "
            f'the name and the network, or copy its {FILE} into a folder and set the backbone\'s pretrained = "FOLDER"'
        ) from error
