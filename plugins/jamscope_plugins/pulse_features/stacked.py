"""A batch of lists as one array."""

import numpy as np

from jamscope.plugin import Batch, PulseList

# Indexes into the array's second axis.
RF_AND_PRI = slice(0, 2)
RF_PRI_AND_PW = slice(0, 3)
AOA_AND_AMP = slice(3, 5)


def stacked(batch: Batch) -> np.ndarray:
    """float64 (lists, 5, pulses): RF in MHz, PRI and width in µs, angle in degrees, and dB.

    Every component that derives it gets the same array, so none may write to it.
    """
    batch.require(PulseList, "this component")
    return np.stack([pulse_list.values for pulse_list in batch.examples])
