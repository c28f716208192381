"""Half a minute beside a road, for the live demonstration."""

import attrs
import numpy as np

from jamscope.plugin import IQRecording
from jamscope_plugins.generators.fm_video import FMVideo
from jamscope_plugins.generators.narrowband import Narrowband
from jamscope_plugins.generators.pulsed import Pulsed
from jamscope_plugins.generators.sweep import Sweep
from jamscope_plugins.scenarios.incidents.scenes import CARRIER, STEEP, UNCLIPPED_8_BIT_STEPS
from jamscope_plugins.scenarios.incidents.site import Site
from jamscope_plugins.scenarios.receivers.front_end import FrontEnd
from jamscope_plugins.scenarios.receivers.tuner import recording_of

RATE, GPS_L1_HZ = 2e6, 1575.42e6
PART_S = 4.0  # is simulated at a time
DONGLE = FrontEnd(
    humped=0, real=0, bits=(8,), automatic=0, low_gain=0, steps_8_bit=UNCLIPPED_8_BIT_STEPS
)
VAN = Sweep(period=(90.0, 90.0), width=(0.7, 0.7), shapes=("saw_up",))
TAXI = Sweep(period=(400.0, 400.0), width=(0.4, 0.4), shapes=("saw_down",))
BEACON = Pulsed(period=(800.0, 800.0))
BAND_NOISE = Narrowband((0.12, 0.12), STEEP)
DURING, FADE_DB = (0.25, 0.9), 15  # of each part; and how much weaker a car is at each end


def roadside(seed: int) -> IQRecording:
    """A van with a jammer passes twice, and there are a taxi and four other signals between."""
    site = Site(seed, RATE, PART_S, DONGLE)
    parts = []

    site.visit(VAN, carrier=0, level_db=22, during=DURING, fade_db=FADE_DB)
    parts.append(site.record())
    site.visit(CARRIER, carrier=-0.25, level_db=15, during=(0.2, 0.7))
    site.visit(BAND_NOISE, carrier=0.2, level_db=12, during=(0.4, 0.9))
    parts.append(site.record())
    site.visit(TAXI, carrier=0.1, level_db=20, during=DURING, fade_db=FADE_DB)
    parts.append(site.record())
    site.visit(FMVideo(), carrier=-0.1, level_db=18, during=DURING)
    parts.append(site.record())
    site.visit(VAN, carrier=0, level_db=19, during=DURING, fade_db=FADE_DB)
    parts.append(site.record())
    site.visit(BEACON, carrier=0.15, level_db=20, during=(0.3, 0.7))
    parts.append(site.record())

    values = np.concatenate([part.values for part in parts])
    recording = recording_of(values, RATE, "a simulated roadside")
    return attrs.evolve(recording, centres=[GPS_L1_HZ])
