import attrs
import huggingface_hub
import numpy as np
import pytest
import safetensors.torch
import torch
from torch import nn

import jamscope
from jamscope_plugins.backbones import imagenet
from jamscope_plugins.backbones.layers import Layers, fold
from jamscope_plugins.backbones.resnet import ResNet

SMALL = ResNet(stem=4, widths=(8,), epochs=1, min_steps=60, batch=16, learning_rate=0.02)


class Block(nn.Module):
    """ResNet-18's block, in torch's own layers and under the hub's names."""

    def __init__(self, before, after):
        super().__init__()
        stride = after // before
        self.conv1, self.bn1 = nn.Conv2d(before, after, 3, stride, 1, bias=False), nn.BatchNorm2d(after)
        self.conv2, self.bn2 = nn.Conv2d(after, after, 3, 1, 1, bias=False), nn.BatchNorm2d(after)
        shortcut = [nn.Conv2d(before, after, 1, stride, bias=False), nn.BatchNorm2d(after)]
        self.downsample = nn.Sequential(*shortcut * (stride - 1))

    def forward(self, x):
        return (self.downsample(x) + self.bn2(self.conv2(self.bn1(self.conv1(x)).relu()))).relu()


@pytest.fixture
def reference(tmp_path):
    torch.manual_seed(0)
    network = nn.Sequential()
    layers = {"conv1": nn.Conv2d(3, 64, 7, 2, 3, bias=False), "bn1": nn.BatchNorm2d(64), "relu": nn.ReLU()}
    layers |= {"pool": nn.MaxPool2d(3, 2, 1), "layer1": nn.Sequential(Block(64, 64), Block(64, 64))}
    for name, layer in (layers | {"layer2": nn.Sequential(Block(64, 128), Block(128, 128))}).items():
        network.add_module(name, layer)
    network(torch.rand(8, 3, 32, 32) * 3)  # moves the running moments off 0 and 1
    safetensors.torch.save_file(network.state_dict(), tmp_path / "model.safetensors")
    return network.eval()


def stripes(count, seed=0):
    """Two targets: which way the stripes run, and whether they are bright."""
    rng = np.random.default_rng(seed)
    way, bright = rng.integers(2, size=(2, count))
    across = np.tile(np.arange(16) // 2 % 2, (16, 1))
    pictures = np.array([across, across.T])[way] * (0.4 + 0.6 * bright)[:, None, None]
    pictures = (pictures + 0.05 * rng.standard_normal(pictures.shape))[:, None].astype(np.float32)
    return jamscope.plugin.Dataset(pictures, {"label": np.eye(2, dtype="f")[way], "level": np.eye(2, dtype="f")[bright]})


def fitted(backbone, backend):
    return backbone.fit(stripes(64), None, backend, np.random.default_rng(0))


def test_the_trunk_is_resnet_18_as_torch_runs_it(reference, backend, tmp_path):
    pictures = torch.rand(2, 3, 40, 56)
    trunk = ResNet(frozen_stages=2).trunk(imagenet.fetch(str(tmp_path), 2), backend)
    theirs = reference((pictures - torch.tensor(imagenet.MEAN)) / torch.tensor(imagenet.DEVIATION)).detach()
    np.testing.assert_allclose(backend.numpy(trunk(backend.asarray(pictures.numpy()))[1]), theirs, atol=5e-3, rtol=2e-3)


def test_running_moments_are_torchs_and_folding_changes_nothing(backend):
    rng = np.random.default_rng(0)
    x = backend.asarray(rng.normal(1, 2, (64, 3, 20, 20)).astype("f"))
    layers = Layers(backend, {}, key=backend.asarray(np.array([1])), rng=rng)
    layers.conv("c", x, 5, 3)
    theirs = nn.BatchNorm2d(5).to(x.device)
    theirs(nn.functional.conv2d(x, layers.weights["c.kernel"], padding=1))
    torch.testing.assert_close(layers.moments["c.mean"], theirs.running_mean)
    torch.testing.assert_close(layers.moments["c.variance"], theirs.running_var, atol=1e-3, rtol=1e-3)
    weights = layers.weights | layers.moments
    folded = fold({name: backend.numpy(each) for name, each in weights.items()})
    ours = Layers(backend, {name: backend.asarray(each) for name, each in folded.items()}).conv("c", x, 5, 3)
    torch.testing.assert_close(ours, Layers(backend, weights).conv("c", x, 5, 3), atol=1e-2, rtol=1e-3)


@pytest.mark.parametrize("form", ["scratch", "norm_logits", "transfer"])
def test_it_learns_every_target(form, backend, reference, tmp_path):
    transfer = {"pretrained": str(tmp_path), "frozen_stages": 1, "head_width": 8}
    backbone = attrs.evolve(SMALL, **{"scratch": {}, "norm_logits": {"norm_logits": True}, "transfer": transfer}[form])
    weights, fresh = fitted(backbone, backend), stripes(100, seed=1)
    (tmp_path / "model.safetensors").unlink()  # a model carries all that it needs
    heads = backbone.bind(weights, backend)(backend.asarray(fresh.features)).heads
    for target, wanted in fresh.targets.items():
        assert np.mean(heads[target].argmax(axis=1) == wanted.argmax(axis=1)) > 0.95


def test_table_2_has_the_papers_layers(backend):
    shape = {"stem": 64, "stem_kernel": 7, "stem_pool": True, "kernel": 5, "norm_logits": True}
    table_2 = ResNet(**shape, widths=(32, 64, 64, 128), blocks=(3, 4, 6, 3), epochs=1, min_steps=0)
    weights = table_2.fit(stripes(4), None, backend, np.random.default_rng(0))
    kernels = [each.shape for each in weights.values() if each.ndim == 4 and each.shape[-1] > 1]
    assert [(each[0], each[-1]) for each in kernels] == [(64, 7), *[(32, 5)] * 6, *[(64, 5)] * 20, *[(128, 5)] * 6]


def test_l2_shrinks_the_kernels_and_l1_empties_them(backend):
    plain, l1, l2 = (
        np.abs(fitted(attrs.evolve(SMALL, regularisation=each, penalty=0.01), backend)["stage1.0.second.kernel"])
        for each in ("none", "l1", "l2")
    )
    assert l2.mean() < 0.7 * plain.mean()
    assert np.mean(l1 < 1e-3) > 2 * np.mean(l2 < 1e-3)


def test_an_unreachable_hub_or_a_wrong_folder_gets_the_fix(monkeypatch, tmp_path):
    def unreachable(*_):
        raise ConnectionError

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", unreachable)
    with pytest.raises(jamscope.JamscopeError, match='pretrained = "FOLDER"'):
        imagenet.fetch("timm/resnet18.a1_in1k", 3)
    (tmp_path / "model.safetensors").write_bytes(b"no weights")
    with pytest.raises(jamscope.JamscopeError, match="does not hold a ResNet-18"):
        imagenet.fetch(str(tmp_path), 3)
