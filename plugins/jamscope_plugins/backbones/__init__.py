"""Backbones: the networks that learn."""

import jamscope
from jamscope_plugins.backbones.lstm import LSTM
from jamscope_plugins.backbones.mlp import MLP
from jamscope_plugins.backbones.resnet import ResNet
from jamscope_plugins.backbones.staged import Staged


@jamscope.hookimpl
def jamscope_backbones() -> list[type]:
    return [ResNet, LSTM, MLP, Staged]
