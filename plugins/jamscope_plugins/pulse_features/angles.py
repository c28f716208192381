"""Angles of arrival, in degrees."""

import numpy as np


def degrees_between(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """From −180 to 180."""
    return (first - second + 180) % 360 - 180


def degrees_from_mean(aoa_deg: np.ndarray) -> np.ndarray:
    """Of each angle (lists, pulses) from its list's circular mean, from −180 to 180."""
    directions = np.exp(1j * np.radians(aoa_deg))
    mean_deg = np.angle(np.nansum(directions, axis=1, keepdims=True), deg=True)
    return degrees_between(aoa_deg, mean_deg)
