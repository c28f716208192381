"""Transforms: from examples to features."""

import jamscope
from jamscope_plugins.transforms.acf import ACF
from jamscope_plugins.transforms.close_up import CloseUp
from jamscope_plugins.transforms.mfcc import MFCC
from jamscope_plugins.transforms.patterns import Patterns
from jamscope_plugins.transforms.profile import Profile
from jamscope_plugins.transforms.sequence import Sequence
from jamscope_plugins.transforms.statistics import Statistics
from jamscope_plugins.transforms.stft import STFT
from jamscope_plugins.transforms.zoom import Zoom


@jamscope.hookimpl
def jamscope_transforms() -> list[type]:
    return [STFT, Zoom, CloseUp, Statistics, ACF, MFCC, Sequence, Profile, Patterns]
