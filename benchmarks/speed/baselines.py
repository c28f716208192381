"""What users write today, for the windows of `radar`."""

import itertools
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import scipy.signal
import torch
from torch import nn

from benchmarks.speed.recordings import read_ci16

WINDOW = 240_000  # samples: 600 µs at 400 MS/s
FRAME = 500  # samples: 1.25 µs
LABELS = 8
PICTURE_SIZE = (224, 224)  # as ImageNet's networks take it
COLOURS = 3
# ResNet-18's channels, after its stem and then after each block.
WIDTHS = (64, 64, 64, 128, 128, 256, 256, 512, 512)


class Block(nn.Module):
    """ResNet's basic block. One that doubles the channels also halves the picture."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        stride = outputs // inputs
        self.main = nn.Sequential(
            nn.Conv2d(inputs, outputs, 3, stride, padding=1, bias=False),
            nn.BatchNorm2d(outputs),
            nn.ReLU(inplace=True),
            nn.Conv2d(outputs, outputs, 3, padding=1, bias=False),
            nn.BatchNorm2d(outputs),
        )
        self.shortcut: nn.Module = nn.Identity()
        if stride > 1:
            self.shortcut = nn.Sequential(
                nn.Conv2d(inputs, outputs, 1, stride, bias=False), nn.BatchNorm2d(outputs)
            )

    def forward(self, maps: torch.Tensor) -> torch.Tensor:
        return (self.main(maps) + self.shortcut(maps)).relu_()


def resnet_18() -> nn.Module:
    """With random weights, which take as long as trained ones."""
    network = nn.Sequential(
        nn.Conv2d(COLOURS, WIDTHS[0], 7, stride=2, padding=3, bias=False),
        nn.BatchNorm2d(WIDTHS[0]),
        nn.ReLU(inplace=True),
        nn.MaxPool2d(3, stride=2, padding=1),
        *(Block(inputs, outputs) for inputs, outputs in itertools.pairwise(WIDTHS)),
        nn.AdaptiveAvgPool2d(1),
        nn.Flatten(),
        nn.Linear(WIDTHS[-1], LABELS),
    )
    return network.eval()


@torch.no_grad()
def recognize(network: nn.Module, path: Path, count: int, batch_size: int) -> list[int]:
    """A label's number for each of the first `count` windows of a ci16 file."""
    labels = []
    for first in range(0, count, batch_size):
        iq = read_ci16(path, first * WINDOW, batch_size * WINDOW).astype(np.float32)
        windows = iq.view(np.complex64).reshape(-1, WINDOW)
        power = np.stack([_spectrogram(window) for window in windows])
        log_power = torch.from_numpy(power)[:, None].log10()
        pictures = nn.functional.interpolate(log_power, PICTURE_SIZE, mode="bilinear")
        logits = network(pictures.repeat(1, COLOURS, 1, 1))
        labels += logits.argmax(1).tolist()
    return labels


def scipy_stft(windows: np.ndarray) -> Iterator[np.ndarray]:
    """The same cells (bins, frames) as ours: of each window with zero mean and unit power."""
    for window in windows:
        centred = window - window.mean()
        energy = np.vdot(centred, centred).real
        yield _spectrogram(centred * (len(window) / energy) ** 0.5)


def torch_stft(windows: np.ndarray, batch_size: int) -> Iterator[torch.Tensor]:
    """Those cells again. One division gives the window unit power and the taper unit energy."""
    taper = torch.hann_window(FRAME)
    for batch in torch.from_numpy(windows).split(batch_size):
        centred = batch - batch.mean(1, keepdim=True)
        energy = torch.view_as_real(centred).square().sum((1, 2))
        centred /= (energy[:, None] * (taper @ taper / WINDOW)).sqrt()
        spectra = torch.stft(centred, FRAME, FRAME, window=taper, center=False, return_complex=True)
        yield from spectra.abs().square()


def _spectrogram(samples: np.ndarray) -> np.ndarray:
    _, _, power = scipy.signal.spectrogram(
        samples, window="hann", nperseg=FRAME, noverlap=0, detrend=False, return_onesided=False
    )
    return power
