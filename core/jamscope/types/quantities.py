"""Numbers with an SI prefix."""

import math

PREFIXES = {-9: "n", -6: "µ", -3: "m", 0: "", 3: "k", 6: "M"}


def prefix_for(value: float) -> tuple[float, str]:
    """The power of 1,000 to count the value in, and its prefix."""
    exponent = 3 * math.floor(math.log10(abs(value)) / 3) if value else 0
    exponent = min(max(exponent, min(PREFIXES)), max(PREFIXES))
    return 10.0**exponent, PREFIXES[exponent]


def quantity(value: float, unit: str, digits: int = 4) -> str:
    """Such as "9.012 µs" or "2.4 MS/s"."""
    rounded = float(f"{value:.{digits}g}")
    scale, prefix = prefix_for(rounded)
    return f"{rounded / scale:.10g} {prefix}{unit}"
