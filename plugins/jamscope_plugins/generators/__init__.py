"""Generators: each makes one clean waveform, or one pattern of RF or PRI.

docs/signals.md describes the waveforms, and docs/pulse-lists.md the patterns. A setting that is a
pair is a range, from which each example or emitter draws. Times are in seconds and frequencies in
hertz, unless a class says otherwise. The order of the random draws decides what a seed gives.
"""

import jamscope
from jamscope_plugins.generators.agile import Agile, Jitter
from jamscope_plugins.generators.am_voice import AMVoice
from jamscope_plugins.generators.ci import CI
from jamscope_plugins.generators.comb import Comb
from jamscope_plugins.generators.dense_false_targets import DenseFalseTargets
from jamscope_plugins.generators.echo import Echo
from jamscope_plugins.generators.fm_video import FMVideo
from jamscope_plugins.generators.hopper import Hopper
from jamscope_plugins.generators.hopping import DwellSwitch, Hopping
from jamscope_plugins.generators.isrj import ISRJ
from jamscope_plugins.generators.narrowband import Narrowband
from jamscope_plugins.generators.noise_am import NoiseAM
from jamscope_plugins.generators.noise_fm import NoiseFM
from jamscope_plugins.generators.noise_product import NoiseProduct
from jamscope_plugins.generators.ofdm import OFDM
from jamscope_plugins.generators.periodic import SawDown, SawUp, Sine
from jamscope_plugins.generators.prn import PRN
from jamscope_plugins.generators.pulsed import Pulsed
from jamscope_plugins.generators.radar_stand_in import RadarStandIn
from jamscope_plugins.generators.rf_noise import RFNoise
from jamscope_plugins.generators.rgpo import RGPO
from jamscope_plugins.generators.slow_sweep import SlowSweep
from jamscope_plugins.generators.smsp import SMSP
from jamscope_plugins.generators.stagger import Stagger
from jamscope_plugins.generators.stand_in import StandIn
from jamscope_plugins.generators.steady import Fixed, Stable
from jamscope_plugins.generators.sweep import Sweep
from jamscope_plugins.generators.tone import Tone
from jamscope_plugins.generators.vgpo import VGPO


@jamscope.hookimpl
def jamscope_generators() -> list[type]:
    radar = [NoiseAM, NoiseFM, RFNoise, RGPO, VGPO, SMSP, CI, ISRJ, Echo, RadarStandIn]
    evaluation_only = [Comb, SlowSweep, DenseFalseTargets, NoiseProduct]
    gnss = [Tone, Narrowband, Pulsed, Sweep, Hopper, PRN, StandIn]
    gnss_evaluation_only = [OFDM, FMVideo, AMVoice]
    rf_only = [Fixed, Agile, Hopping]
    pri_only = [Stable, Jitter, Stagger, DwellSwitch]
    rf_or_pri = [Sine, SawUp, SawDown]
    waveforms = [*radar, *evaluation_only, *gnss, *gnss_evaluation_only]
    return [*waveforms, *rf_only, *pri_only, *rf_or_pri]
