"""Transforms: from examples to features."""

import jamscope
from jamscope_plugins.transforms.stft import STFT


@jamscope.hookimpl
def jamscope_transforms() -> list[type]:
    return [STFT]
