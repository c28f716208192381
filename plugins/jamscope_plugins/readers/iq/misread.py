"""Can these bytes be what their format says? A misread would give confident, wrong verdicts.

Each test looks for a pattern that another format leaves and that no receiver makes, so a doubtful file passes.
"""

import numpy as np

from jamscope.plugin import JamscopeError
from jamscope_plugins.readers.iq.samples import SampleFile, rail_of

PROBES, PROBE = 8, 4096  # places in a file, and the bytes looked at in each
LIKELY = ("cf32_le", "cf64_le", "cu8", "ci8", "ci16_le", "ci16_be", "ci32_le", "cu16_le", "cf32_be")
MAGIC = {b"RIFF": "wav", b"RF64": "wav", b"\x93NUMPY": "npy", b"MATLAB": "mat"}


def check_file(name: object, file: SampleFile, count: int) -> None:
    """It looks at several places in the first segment."""
    first, offset = [each for each in file.segments if each[0] == 0][-1]
    size = (min([count, *(at for at, _ in file.segments if at)]) - first) * file.stride
    places = range(0, size - PROBE + 1, max(size // PROBES // PROBE, 1) * PROBE)
    probes = [file.extent.read(offset + at, np.dtype("u1"), PROBE).tobytes() for at in places]
    check_bytes(name, probes, file.datatype)


def check_bytes(name: object, probes: list[bytes], datatype: str) -> None:
    for magic, kind in MAGIC.items():
        if probes and probes[0].startswith(magic):
            raise JamscopeError(f"{name} begins as a {kind} file does, and not with samples: pass --format {kind}")
    # A dropout is one sample over and over, and says nothing about the format.
    data = b"".join(each for each in probes if each[16:] != each[:-16])
    if data and (fault := _fault(data, datatype)):
        likely = next((each for each in LIKELY if not _fault(data, each)), None)
        fix = "check what wrote it"
        if likely and likely.endswith("_be"):
            fix = f"it looks like {likely}, which is big-endian; say so in a .sigmf-meta file"
        elif likely:
            fix = f"it looks like {likely.removesuffix('_le')}; pass --format {likely.removesuffix('_le')}"
        raise JamscopeError(f"{name} cannot be {datatype.removesuffix('_le')}, since {fault}: {fix}")


def _fault(data: bytes, datatype: str) -> str | None:
    rail, values = rail_of(datatype), np.frombuffer(data, rail_of(datatype))
    if rail.kind == "f":
        return "its values are of every size" if _erratic(values) or _halves(data, rail) else None
    if _floats(data):
        return "its bytes are those of floating-point numbers"
    if _wrapped(values):
        return "its values crowd at the two ends of the range, and leave the middle empty"
    if datatype[0] == "c" and rail.itemsize == 1 and _wider(np.frombuffer(data, "i1")):
        return "its I and Q are the two halves of one number"
    if rail.itemsize != 2 or rail.kind != "i" or np.mean(np.abs(values.astype(float)) >= 32767) > 0.1:
        return None  # the bytes of deep clipping have patterns of their own
    if _narrower(np.frombuffer(data, "i1")):
        return "each value is two small ones"
    if _swapped(values):
        return "its bytes are in the other order"
    return None


def _erratic(values: np.ndarray) -> bool:
    """Integers, read as floats, are NaN, huge or too small to be normal."""
    with np.errstate(all="ignore"):
        sizes = np.log2(np.abs(values[np.isfinite(values) & (values != 0)]).astype(float))
    if len(sizes) < 64:
        return False
    low, middle, high = np.quantile(sizes, [0.1, 0.5, 0.9])
    return bool(high > 110 or middle < -110 or (high - low > 80 and high > 30) or np.mean(sizes < -126) > 0.25)


def _halves(data: bytes, rail: np.dtype) -> bool:
    """Pairs of float32 pass as float64, whose lower halves are otherwise random bits."""
    return rail.itemsize == 8 and _tidy(np.frombuffer(data, rail.str[0] + "f4")[int(rail.str[0] == ">") :: 2])


def _tidy(values: np.ndarray) -> bool:
    """Floats of both signs and of one order of size."""
    with np.errstate(all="ignore"):
        sizes = np.log2(np.abs(values[values != 0]).astype(float))
        if len(sizes) < len(values) // 2 or not np.isfinite(sizes).all() or not 0.2 < np.mean(values < 0) < 0.8:
            return False
    low, high = np.quantile(sizes, [0.05, 0.95])
    return bool(low > -60 and high < 60 and high - low < 20)


def _floats(data: bytes) -> bool:
    """An integer's sign flips all its high bits, and a float's only one."""
    sizes = np.abs(np.frombuffer(data, "<i2").reshape(-1, 2).astype(float))
    if sizes[:, 0].std() < 0.35 * sizes[:, 0].mean() and 0.8 < sizes[:, 0].mean() / (sizes[:, 1].mean() + 1) < 1.25:
        return False  # a steady envelope at half of full scale, which spells floats near ±2
    return any(_tidy(np.frombuffer(data, kind)) for kind in ("<f4", "<f8"))


def _wrapped(values: np.ndarray) -> bool:
    """With the wrong sign, noise about zero falls away from both ends. Clipping makes a spike there, and no slope."""
    limits = np.iinfo(values.dtype)
    wide, half = values.astype(float), (limits.max - limits.min) / 2
    depth = np.minimum(wide - limits.min, limits.max - wide)
    inner = depth[depth > 1]  # clipping may be symmetric, and stop one short of the lower end
    if not 0.1 < np.mean(wide > limits.min + half) < 0.9:
        return False
    if len(inner) < len(depth) / 50:
        return len(np.unique(values)) > 3 and depth.max() < 8
    reach, step = np.ceil(np.quantile(inner, 0.75) / 2), max(np.quantile(inner, 0.2), 4)
    spike = reach > 2 and len(depth) - len(inner) > 16 * np.sum(inner <= step) / (step - 1) + 5
    middle = np.sum((inner > half * 7 / 8) & (inner < half - 1))  # where the right reading's own clipping lands
    return bool(np.mean(inner <= reach + 1) >= 0.37 and not spike and np.sum(inner < half / 8) > 6 * middle + 10)


def _wider(values: np.ndarray) -> bool:
    """In 16 bits, the high byte repeats the low one's sign; or it is small, and the low one is spread evenly."""
    low, high = values[::2], values[1::2]
    if np.mean(high == low >> 7) > 0.9 and low.std() > 2:
        return True
    return _even(low) and not _even(high) and high.std() < 50


def _narrower(values: np.ndarray) -> bool:
    """A low byte of 16 bits is spread evenly once the high one is in use. Here it is the high one's like."""
    for stored in (values, values ^ np.int8(-128)):
        low, high = stored[::2].astype(float), stored[1::2].astype(float)
        if (
            1 < high.std() < 55
            and low.std() < 60
            and 0.75 < low.std() / high.std() < 1.33
            and abs(np.corrcoef(low, high)[0, 1]) < 0.5
        ):
            return True
    return False


def _swapped(values: np.ndarray) -> bool:
    other = values.byteswap().astype(float)
    # Eight bits, shifted up to fill sixteen, are small when swapped too, but never negative.
    return bool(other.std() * 8 < values.astype(float).std() and other.std() > 2 and 0.3 < np.mean(other < 0) < 0.7)


def _even(values: np.ndarray) -> bool:
    shares = np.bincount(values.view(np.uint8) >> 6, minlength=4) * 4 / len(values)
    return bool(np.abs(shares - 1).max() < 0.3)
