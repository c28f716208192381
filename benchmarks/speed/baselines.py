"""What users write today, each with the batch size that suits it best."""

import numpy as np
import scipy.signal
import torch
from torch import nn

WINDOW, FRAME = 240_000, 500


class Block(nn.Module):
    def __init__(self, before, after):
        super().__init__()
        stride = after // before
        first = [nn.Conv2d(before, after, 3, stride, 1, bias=False), nn.BatchNorm2d(after), nn.ReLU(inplace=True)]
        self.main = nn.Sequential(*first, nn.Conv2d(after, after, 3, 1, 1, bias=False), nn.BatchNorm2d(after))
        shortcut = [nn.Conv2d(before, after, 1, stride, bias=False), nn.BatchNorm2d(after)]
        self.shortcut = nn.Sequential(*shortcut * (stride - 1))

    def forward(self, x):
        return (self.main(x) + self.shortcut(x)).relu_()


def resnet_18():
    stem = [nn.Conv2d(3, 64, 7, 2, 3, bias=False), nn.BatchNorm2d(64), nn.ReLU(inplace=True), nn.MaxPool2d(3, 2, 1)]
    widths = [64, 64, 64, 128, 128, 256, 256, 512, 512]
    blocks = map(Block, widths, widths[1:])
    return nn.Sequential(*stem, *blocks, nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(512, 8)).eval()


@torch.no_grad()
def recognise(network, path, count, batch):
    """A label's number for each of the first `count` windows of a ci16 file."""
    labels = []
    for first in range(0, count, batch):
        rails = np.fromfile(path, "<i2", 2 * WINDOW * batch, offset=4 * WINDOW * first).astype(np.float32)
        power = np.stack([_spectrogram(each) for each in rails.view(np.complex64).reshape(-1, WINDOW)])
        pictures = nn.functional.interpolate(torch.from_numpy(power)[:, None].log10(), (224, 224), mode="bilinear")
        labels += network(pictures.repeat(1, 3, 1, 1)).argmax(1).tolist()
    return labels


def scipy_stft(windows):
    for each in windows:
        yield _spectrogram((centred := each - each.mean()) * (len(each) / np.vdot(centred, centred).real) ** 0.5)


def torch_stft(windows, batch):
    """The same cells as ours: of windows with zero mean and unit power, under a taper of unit energy."""
    taper = torch.hann_window(FRAME)
    for each in torch.from_numpy(windows).split(batch):
        centred = each - each.mean(1, keepdim=True)
        centred /= torch.view_as_real(centred).square().sum((1, 2))[:, None].mul(taper @ taper / WINDOW).sqrt()
        yield from torch.stft(centred, FRAME, FRAME, window=taper, center=False, return_complex=True).abs().square()


def _spectrogram(samples):
    return scipy.signal.spectrogram(samples, 1, "hann", FRAME, 0, detrend=False, return_onesided=False)[2]
