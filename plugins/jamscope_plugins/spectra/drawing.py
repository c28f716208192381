"""Loops that draw spectra and curves into float32 pictures (rows, columns).

Each column stands for an equal run of the values. Where there are fewer values, they repeat.
"""

import numpy as np

from jamscope_plugins.spectra.compiled import compiled, uint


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
def draw_curve(curve: np.ndarray, picture: np.ndarray) -> None:
    """A curve from 0 to 1, as an area: 1 up to a column's lowest value, and ½ up to its highest."""
    rows, columns = picture.shape
    for column in range(columns):
        first = column * len(curve) // columns
        stop = (column + 1) * len(curve) // columns
        lowest = highest = curve[first]
        for index in range(first, stop):
            lowest = min(lowest, curve[uint(index)])
            highest = max(highest, curve[uint(index)])
        for row in range(rows):
            under_lowest = min(max(lowest * rows - row, 0.0), 1.0)
            under_highest = min(max(highest * rows - row, 0.0), 1.0)
            picture[row, column] = (under_lowest + under_highest) / 2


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
