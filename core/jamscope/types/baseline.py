"""What is normal at one site, as a quiet recording from it shows."""

import attrs
import numpy as np

from jamscope.types.signal import Signal
from jamscope.types.timeline import Timeline


@attrs.frozen(kw_only=True, eq=False)
class Baseline:
    """What is normal at one site, as a quiet recording shows it.

    `spectrum` (samples in a window,) is the mean of its windows' Hann periodograms, from the lowest
    frequency up. It is in the file's own units, and its mean is the windows' mean power.

    `signals` are those that the model found in the recording, each at its widest and strongest.
    If it was measured from a file, `name` is that, `timeline` has its rate and tuning, and
    `sample_type` is as in SigMF, such as `ci16`.
    """

    name: str = "samples"
    spectrum: np.ndarray
    signals: tuple[Signal, ...] = ()
    timeline: Timeline | None = None
    sample_type: str | None = None
