"""A batch of lists as one array."""

import numpy as np

from jamscope.plugin import COLUMNS, Batch, JamscopeError, PulseList

# Indexes into the array's second axis.
RF, PRI, PW, AOA, AMP = range(len(COLUMNS))
RF_AND_PRI = slice(0, 2)
RF_PRI_AND_PW = slice(0, 3)
AOA_AND_AMP = slice(3, 5)


def as_heard(batch: Batch) -> np.ndarray:
    """float64 (lists, 5, pulses): RF in MHz, PRI and width in µs, angle in degrees, and dB.

    All but the PRI are NaN where a table lacks them.
    Every component that derives it gets the same array, so none may write to it.
    """
    batch.require(PulseList, "this component")
    return np.stack([pulse_list.values for pulse_list in batch.examples])


def stacked(batch: Batch) -> np.ndarray:
    """The same array, for the components that need an RF and a width."""
    values = batch.derive(as_heard)
    if np.isnan(values[:, [RF, PW]]).any():
        raise JamscopeError(
            "this model needs each pulse's RF and width: add those columns (see --columns), "
            "or use the shipped pulses model, which can do without"
        )
    return values


def arrival_times(values: np.ndarray) -> np.ndarray:
    """From (lists, 5, pulses) to (lists, pulses), in µs from each list's first pulse."""
    times = np.zeros(values[:, PRI].shape)
    np.cumsum(values[:, PRI, :-1], axis=1, out=times[:, 1:])
    return times
