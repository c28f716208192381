"""Loops that draw spectra and curves into float32 pictures (rows, columns).

Each column stands for an equal run of the values. Where there are fewer values, they repeat.
"""

import numpy as np

from jamscope_plugins.kernels.compiled import compiled, inlined, uint


@compiled
def draw_cells(cells: np.ndarray, picture: np.ndarray) -> None:
    """Raises a picture of zeros to the highest power in each column, from the lowest frequency up.

    `cells` (frames, bins) are in the FFT's order. A row is the sum of a whole number of bins.
    """
    frames, bins = cells.shape
    rows, columns = picture.shape
    merged = bins // rows
    for column in range(columns):
        first = column * frames // columns
        stop = max((column + 1) * frames // columns, first + 1)
        for frame in range(first, stop):
            for row in range(rows):
                total = np.float32(0)
                for member in range(merged):
                    total += cells[frame, row * merged + member - bins // 2]
                picture[row, column] = max(picture[row, column], total)


@compiled
def draw_sums(cells: np.ndarray, picture: np.ndarray) -> None:
    """Each pixel is the sum of as many frames, and as many bins, of `cells` (frames, bins)."""
    frames, bins = cells.shape
    rows, columns = picture.shape
    averaged, merged = frames // columns, bins // rows
    sums = np.empty(bins, np.float32)
    for column in range(columns):
        sums[:] = 0
        for frame in range(column * averaged, (column + 1) * averaged):
            for index in range(bins):
                sums[index] += cells[uint(frame), index]
        for row in range(rows):
            total = np.float32(0)
            for member in range(merged):
                total += sums[uint(row * merged + member)]
            picture[row, column] = total


@compiled
def draw_curve(curve: np.ndarray, picture: np.ndarray) -> None:
    """A curve from 0 to 1, as an area: 1 up to a column's lowest value, and ½ up to its highest."""
    rows, columns = picture.shape
    lows, highs = np.empty((2, columns), np.float32)
    for column in range(columns):
        first = column * len(curve) // columns
        stop = (column + 1) * len(curve) // columns
        lowest = highest = curve[first]
        for index in range(first, stop):
            value = curve[uint(index)]
            lowest = value if value < lowest else lowest
            highest = value if value > highest else highest
        lows[column], highs[column] = lowest * rows, highest * rows
    for row in range(rows):
        for column in range(columns):
            under_lowest = _within_a_row(lows[column] - np.float32(row))
            under_highest = _within_a_row(highs[column] - np.float32(row))
            picture[row, column] = (under_lowest + under_highest) / np.float32(2)


@inlined
def _within_a_row(height: np.float32) -> np.float32:
    height = height if height > 0 else np.float32(0)
    return height if height < 1 else np.float32(1)


@compiled
def draw_points(points: np.ndarray, picture: np.ndarray) -> None:
    """Counts complex points in a square from −1 to 1. Four cells share each."""
    side = len(picture) - 1
    for point in points:
        across = (point.real + 1) / 2 * side
        up = (point.imag + 1) / 2 * side
        if not (0 <= across < side and 0 <= up < side):
            continue
        column, row = int(across), int(up)
        right, above = across - column, up - row
        picture[row, column] += (1 - above) * (1 - right)
        picture[row, column + 1] += (1 - above) * right
        picture[row + 1, column] += above * (1 - right)
        picture[row + 1, column + 1] += above * right
