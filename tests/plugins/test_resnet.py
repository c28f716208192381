"""Our residual network computes what PyTorch's own layers do, and learns."""

from collections import OrderedDict

import attrs
import huggingface_hub
import numpy as np
import pytest
import safetensors.torch
import torch
from torch import nn

from jamscope.plugin import Dataset, JamscopeError
from jamscope_plugins.backbones import imagenet
from jamscope_plugins.backbones.layers import Layers, fold
from jamscope_plugins.backbones.resnet import ResNet

SMALL = ResNet(stem=4, widths=(8,), epochs=1, min_steps=60, batch=16, learning_rate=0.02)


class Block(nn.Module):
    """ResNet-18's block, in torch's own layers and under the hub's names."""

    def __init__(self, inputs, outputs):
        super().__init__()
        stride = outputs // inputs
        self.conv1 = nn.Conv2d(inputs, outputs, 3, stride, padding=1, bias=False)
        self.bn1 = nn.BatchNorm2d(outputs)
        self.conv2 = nn.Conv2d(outputs, outputs, 3, padding=1, bias=False)
        self.bn2 = nn.BatchNorm2d(outputs)
        projection = nn.Sequential(
            nn.Conv2d(inputs, outputs, 1, stride, bias=False), nn.BatchNorm2d(outputs)
        )
        self.downsample = projection if stride > 1 else nn.Identity()

    def forward(self, x):
        y = self.bn1(self.conv1(x)).relu()
        y = self.bn2(self.conv2(y))
        return (self.downsample(x) + y).relu()


@pytest.fixture
def reference(tmp_path):
    """ResNet-18's stem and first two stages, with random weights that are saved in `tmp_path`."""
    torch.manual_seed(0)
    layers = OrderedDict(
        conv1=nn.Conv2d(3, 64, 7, stride=2, padding=3, bias=False),
        bn1=nn.BatchNorm2d(64),
        relu=nn.ReLU(),
        pool=nn.MaxPool2d(3, stride=2, padding=1),
        layer1=nn.Sequential(Block(64, 64), Block(64, 64)),
        layer2=nn.Sequential(Block(64, 128), Block(128, 128)),
    )
    network = nn.Sequential(layers)
    network(torch.rand(8, 3, 32, 32) * 3)  # moves the running moments off 0 and 1
    safetensors.torch.save_file(network.state_dict(), tmp_path / "model.safetensors")
    return network.eval()


def stripes(count, seed=0):
    """Two targets: which way the stripes run, and whether they are bright."""
    rng = np.random.default_rng(seed)
    direction, is_bright = rng.integers(2, size=(2, count))
    vertical = np.tile(np.arange(16) // 2 % 2, (16, 1))
    patterns = np.array([vertical, vertical.T])[direction]
    brightness = 0.4 + 0.6 * is_bright
    pictures = patterns * brightness[:, None, None]
    pictures += 0.05 * rng.standard_normal(pictures.shape)
    one_hot = np.eye(2, dtype=np.float32)
    targets = {"label": one_hot[direction], "level": one_hot[is_bright]}
    return Dataset(pictures[:, None].astype(np.float32), targets)


def fit(backbone, backend):
    return backbone.fit(stripes(64), None, backend, np.random.default_rng(0))


def test_the_trunk_is_resnet_18_as_torch_runs_it(reference, backend, tmp_path):
    pictures = torch.rand(2, 3, 40, 56)
    weights = imagenet.fetch(str(tmp_path), 2)
    trunk = ResNet(frozen_stages=2).trunk(weights, backend)
    ours = trunk(backend.asarray(pictures.numpy())).last_maps

    standardised = (pictures - torch.tensor(imagenet.MEAN)) / torch.tensor(imagenet.DEVIATION)
    theirs = reference(standardised).detach()
    np.testing.assert_allclose(backend.numpy(ours), theirs, atol=5e-3, rtol=2e-3)


def test_running_moments_are_torchs_and_folding_changes_nothing(backend):
    rng = np.random.default_rng(0)
    x = backend.asarray(rng.normal(1, 2, (64, 3, 20, 20)).astype(np.float32))
    training = Layers(backend, {}, key=backend.asarray(np.array([1])), rng=rng)
    training.conv("c", x, width=5, size=3)
    moments = training.moments

    theirs = nn.BatchNorm2d(5).to(x.device)
    theirs(nn.functional.conv2d(x, training.weights["c.kernel"], padding=1))
    torch.testing.assert_close(moments["c.mean"], theirs.running_mean)
    torch.testing.assert_close(moments["c.variance"], theirs.running_var, atol=1e-3, rtol=1e-3)

    weights = training.weights | moments
    folded = fold({name: backend.numpy(array) for name, array in weights.items()})
    folded_weights = {name: backend.asarray(array) for name, array in folded.items()}
    with_folding = Layers(backend, folded_weights).conv("c", x, width=5, size=3)
    without_folding = Layers(backend, weights).conv("c", x, width=5, size=3)
    torch.testing.assert_close(with_folding, without_folding, atol=1e-2, rtol=1e-3)


@pytest.mark.parametrize("form", ["scratch", "norm_logits", "transfer"])
def test_it_learns_every_target(form, backend, reference, tmp_path):
    settings = {
        "scratch": {},
        "norm_logits": {"norm_logits": True},
        "transfer": {"pretrained": str(tmp_path), "frozen_stages": 1, "head_width": 8},
    }
    backbone = attrs.evolve(SMALL, **settings[form])
    weights = fit(backbone, backend)
    (tmp_path / "model.safetensors").unlink()  # a model carries all that it needs

    fresh = stripes(100, seed=1)
    network = backbone.bind(weights, backend)
    heads = network(backend.asarray(fresh.features)).heads
    for target, wanted in fresh.targets.items():
        assert np.mean(heads[target].argmax(axis=1) == wanted.argmax(axis=1)) > 0.95


def test_table_2_has_the_papers_layers(backend):
    table_2 = ResNet(
        stem=64,
        stem_kernel=7,
        stem_pool=True,
        widths=(32, 64, 64, 128),
        blocks=(3, 4, 6, 3),
        kernel=5,
        norm_logits=True,
        epochs=1,
        min_steps=0,
    )
    weights = table_2.fit(stripes(4), None, backend, np.random.default_rng(0))
    kernel_shapes = [array.shape for array in weights.values() if array.ndim == 4]
    widths_and_sizes = [(width, size) for width, _, _, size in kernel_shapes if size > 1]
    assert widths_and_sizes == [(64, 7)] + [(32, 5)] * 6 + [(64, 5)] * 20 + [(128, 5)] * 6


def test_l2_shrinks_the_kernels_and_l1_empties_them(backend):
    def magnitudes(regularisation):
        backbone = attrs.evolve(SMALL, regularisation=regularisation, penalty=0.01)
        return np.abs(fit(backbone, backend)["stage1.0.second.kernel"])

    plain = magnitudes("none")
    l1 = magnitudes("l1")
    l2 = magnitudes("l2")
    assert l2.mean() < 0.7 * plain.mean()
    assert np.mean(l1 < 1e-3) > 2 * np.mean(l2 < 1e-3)


def test_an_unreachable_hub_or_a_wrong_folder_gets_the_fix(monkeypatch, tmp_path):
    def unreachable(*_):
        raise ConnectionError

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", unreachable)
    with pytest.raises(JamscopeError, match='pretrained = "FOLDER"'):
        imagenet.fetch("timm/resnet18.a1_in1k", 3)

    (tmp_path / "model.safetensors").write_bytes(b"no weights")
    with pytest.raises(JamscopeError, match="does not hold a ResNet-18"):
        imagenet.fetch(str(tmp_path), 3)
