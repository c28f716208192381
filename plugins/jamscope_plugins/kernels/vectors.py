"""SIMD vectors, for compiled loops that the compiler does not vectorise well by itself.

A real vector has LANES float32 values. A complex one has twice as many: the real parts, and then
the imaginary ones. `+`, `-` and `*` work value by value, also with a number on the right.

Here each operation is written in NumPy, which says what it means. In a compiled loop, lowering.py
turns it into a few instructions. Arrays must then be contiguous. An index counts values from an
array's start, and is not checked.
"""

import numpy as np

Vector = np.ndarray
_EXTENSIONS = set(np.show_config("dicts").get("SIMD Extensions", {}).get("found", ()))
# They fill one register. With twice as many, an FFT runs out of registers, and takes twice as long.
MOST_LANES = 16
LANES = MOST_LANES if _EXTENSIONS & {"AVX512F", "X86_V4"} else MOST_LANES // 2


def load(array: np.ndarray, index: int) -> Vector:
    """From float32 or from integers."""
    return array.ravel()[index : index + LANES].astype(np.float32)


def load_complex(array: np.ndarray, index: int) -> Vector:
    return array.ravel()[index : index + 2 * LANES].astype(np.float32)


def load_triples(array: np.ndarray, index: int) -> Vector:
    """The sum of each three values."""
    return array.ravel()[index : index + 3 * LANES].reshape(LANES, 3).sum(axis=1)


def store(array: np.ndarray, index: int, vector: Vector) -> None:
    array.ravel()[index : index + len(vector)] = vector


def filled(number: float) -> Vector:
    return np.full(LANES, number, np.float32)


def pair(real: Vector, imag: Vector) -> Vector:
    """The complex vector with these parts."""
    return np.concatenate([real, imag])


def real(vector: Vector) -> Vector:
    return vector[:LANES]


def imag(vector: Vector) -> Vector:
    return vector[LANES:]


def split(vector: Vector) -> Vector:
    """From I and Q in turn to a complex vector."""
    return vector.reshape(LANES, 2).T.ravel()


def interleaved(vector: Vector) -> Vector:
    """From a complex vector to I and Q in turn."""
    return vector.reshape(2, LANES).T.ravel()


def maximum(first: Vector, second: Vector) -> Vector:
    return np.maximum(first, second)


def is_over(vector: Vector, limit: float) -> Vector:
    """1 or 0."""
    return (vector > limit).astype(np.float32)


def summed(vector: Vector) -> float:
    return float(vector.sum())


def largest(vector: Vector) -> float:
    return float(vector.max())


def transpose(
    source: np.ndarray,
    rows: np.ndarray,
    skip: int,
    target: np.ndarray,
    columns: np.ndarray,
    target_skip: int,
) -> None:
    """Of a square, whose rows begin at `rows + skip`. Its columns go to `columns + target_skip`."""
    square = np.array([load(source, row + skip) for row in rows[:LANES]])
    for column, vector in zip(columns[:LANES], square.T, strict=True):
        store(target, column + target_skip, vector)
