"""A network's two heavy steps on a CPU. Pictures are float32 (N, H, W, channels)."""

import numpy as np

from jamscope_plugins.kernels.compiled import compiled, uint
from jamscope_plugins.kernels.vectors import LANES, load, store

PIXELS = 8  # sums that grow side by side, so that none waits for its own last step


@compiled
def convolve(
    pictures: np.ndarray, kernel: np.ndarray, bias: np.ndarray, stride: int, outputs: np.ndarray
) -> None:
    """With a `kernel` (rows, size, channels, width), whose width is LANES or more.

    Each picture is padded with size // 2 zeros on every side.
    """
    count, rows, columns, channels = pictures.shape
    kernel_rows, size, _, width = kernel.shape
    margin = size // 2
    row_step = (columns + 2 * margin) * channels
    picture_step = (rows + 2 * margin) * row_step

    # One row of a kernel meets `size` pixels, whose channels lie end to end.
    padded = np.zeros(count * picture_step, np.float32)
    values = pictures.reshape(count, rows, columns * channels)
    for picture in range(count):
        for row in range(rows):
            first = picture * picture_step + (row + margin) * row_step + margin * channels
            for index in range(columns * channels):
                padded[uint(first + index)] = values[picture, row, index]
    corners = np.empty(outputs.size // width + PIXELS, np.uint64)  # of each output's inputs
    pixels = 0
    for picture in range(count):
        for row in range(0, outputs.shape[1] * stride, stride):
            for column in range(0, outputs.shape[2] * stride, stride):
                corners[pixels] = picture * picture_step + row * row_step + column * channels
                pixels += 1
    corners[pixels:] = corners[pixels - 1]

    for pixel in range(0, pixels, PIXELS):
        for group in range(0, width, LANES):
            channel = min(group, width - LANES)
            a = b = c = d = e = f = g = h = load(bias, channel)
            at = corners[pixel : pixel + PIXELS]
            for row in range(kernel_rows):
                for index in range(size * channels):
                    weights = load(kernel, (row * size * channels + index) * width + channel)
                    step = uint(row * row_step + index)
                    a = a + weights * padded[at[0] + step]
                    b = b + weights * padded[at[1] + step]
                    c = c + weights * padded[at[2] + step]
                    d = d + weights * padded[at[3] + step]
                    e = e + weights * padded[at[4] + step]
                    f = f + weights * padded[at[5] + step]
                    g = g + weights * padded[at[6] + step]
                    h = h + weights * padded[at[7] + step]
            for member, total in enumerate((a, b, c, d, e, f, g, h)):
                store(outputs, min(pixel + member, pixels - 1) * width + channel, total)


@compiled
def measure_variances(pictures: np.ndarray, variances: np.ndarray) -> None:
    """Of each channel over its picture. These are (N, H × W, channels), and have LANES or more."""
    count, pixels, width = pictures.shape
    for picture in range(count):
        for group in range(0, width, LANES):
            channel = min(group, width - LANES)
            first = picture * pixels * width + channel
            total = load(pictures, first)
            for pixel in range(1, pixels):
                total = total + load(pictures, first + pixel * width)
            mean = total * (1 / pixels)
            squares = mean * 0
            for pixel in range(pixels):
                change = load(pictures, first + pixel * width) - mean
                squares = squares + change * change
            store(variances, picture * width + channel, squares * (1 / pixels))
