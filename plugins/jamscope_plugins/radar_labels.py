"""The labels of the `radar` pipeline, in the families that its inspectors treat alike."""

from jamscope.plugin import ECHO

PULL_OFFS = ("rgpo", "vgpo")
WHOLE_CHIRPS = (ECHO, *PULL_OFFS)  # are made of copies of the radar's pulse
SLICED = ("ci", "isrj")
PULSED = (*WHOLE_CHIRPS, "smsp", *SLICED)
STEADY = ("noise_am", "noise_fm", "rf_noise")
