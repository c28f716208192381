"""Whole incidents, seconds long, with their true events. docs/signals.md describes each.

Each function takes a seed, a complex rate in hertz, a length in seconds, and the `FrontEnd` from
which to draw the receiver. Spans are shares of the length, and frequencies shares of the rate.
"""

import attrs
import numpy as np

from jamscope.plugin import NOISE_FLOOR, Generator, JamscopeError, Scene
from jamscope_plugins.generators.draws import BAND_EDGE
from jamscope_plugins.generators.narrowband import Narrowband
from jamscope_plugins.generators.sweep import Sweep
from jamscope_plugins.generators.tone import Tone
from jamscope_plugins.scenarios.incidents.site import Incident, Seed, Site
from jamscope_plugins.scenarios.incidents.truth import pinned
from jamscope_plugins.scenarios.receivers.front_end import FrontEnd

SECONDS = 2.0
ANY = FrontEnd()
CARRIER = Tone(carriers=(1, 1), even=1)  # an even grid of one, which does not drift
MIDDLE, NEARLY_ALL, THROUGHOUT = (0.3, 0.7), (0.1, 0.9), (0.0, 1.0)
JAMMER_DB = (10.0, 20.0)  # where a scene gives no level
CHIRPS = Sweep(period=(50.0, 1000.0), width=(0.2, 0.9), shapes=("saw_up", "saw_down"))
NARROW_CHIRP_PERIOD = (400.0, 1000.0)  # slow enough to show as a sweep in a narrow band
STEEP = (16.0, 16.0)  # the order of band noise whose skirts must stay out of a neighbour's band
# With noise of 3 steps, a 25 dB carrier and a 10 dB chirp reach 89 of the 127 steps.
UNCLIPPED_8_BIT_STEPS = (1.0, 3.0)
FARTHEST_CARRIER = 0.33  # so that the widest `narrowband` does not wrap round the band's edge
SITE_SIGNAL_HZ = 1e6
BESIDE_WIDTH, BESIDE_GAP = 0.1, 0.05  # of the jammer beside the site's signal, and between them


def quiet(seed: Seed, rate: float, seconds: float = SECONDS, front_end: FrontEnd = ANY) -> Incident:
    """The receiver alone."""
    return Site(seed, rate, seconds, front_end).record()


def one_jammer(
    seed: Seed,
    rate: float,
    seconds: float = SECONDS,
    front_end: FrontEnd = ANY,
    *,
    generator: Generator,
    level_db: float,
    lasting: float | None = None,
) -> Incident:
    """One jammer in the middle, `lasting` so many seconds, or else for half of the time."""
    site = Site(seed, rate, seconds, front_end)
    share = 0.5 if lasting is None else lasting / seconds
    if not 1 / site.length < share <= 1:
        raise JamscopeError(f"lasting must be above 0 and at most the incident's {seconds:g} s")
    carrier = site.rng.uniform(*np.clip(site.passband, -FARTHEST_CARRIER, FARTHEST_CARRIER))
    site.visit(generator, carrier, level_db, (0.5 - share / 2, 0.5 + share / 2))
    return site.record()


def passing_car(
    seed: Seed, rate: float, seconds: float = SECONDS, front_end: FrontEnd = ANY
) -> Incident:
    """A chirp whose level follows 1/r², from −10 dB to 30 dB and back."""
    site = Site(seed, rate, seconds, front_end)
    site.visit(*_chirp(site), level_db=30, during=NEARLY_ALL, fade_db=40)
    return site.record()


def parked_chirp(
    seed: Seed, rate: float, seconds: float = SECONDS, front_end: FrontEnd = ANY
) -> Incident:
    """A steady chirp at −2 dB."""
    site = Site(seed, rate, seconds, front_end)
    site.visit(*_chirp(site), level_db=-2, during=NEARLY_ALL)
    return site.record()


def carrier_under_agc(
    seed: Seed, rate: float, seconds: float = SECONDS, front_end: FrontEnd = ANY
) -> Incident:
    """A carrier of 15–30 dB comes and goes, and automatic gain follows it."""
    site = Site(seed, rate, seconds, attrs.evolve(front_end, automatic=1, low_gain=0))
    site.visit(CARRIER, site.rng.uniform(*site.passband), site.rng.uniform(15, 30), MIDDLE)
    return site.record()


def spur_and_chirp(
    seed: Seed, rate: float, seconds: float = SECONDS, front_end: FrontEnd = ANY
) -> Incident:
    """A 25 dB spur throughout, and a 10 dB chirp for a while."""
    site = Site(seed, rate, seconds, _linear(front_end))
    site.visit(CARRIER, site.rng.uniform(*site.passband), level_db=25, during=THROUGHOUT)
    site.visit(*_chirp(site), level_db=10, during=MIDDLE)
    return site.record()


def two_jammers(
    seed: Seed,
    rate: float,
    seconds: float = SECONDS,
    front_end: FrontEnd = ANY,
    *,
    together: bool = True,
) -> Incident:
    """One in each half of the passband: overlapping in time, or the second as the first stops."""
    site = Site(seed, rate, seconds, _linear(front_end))
    low, high = site.passband
    quarter = (high - low) / 4
    spans = [(0.15, 0.7), (0.3, 0.85)] if together else [(0.15, 0.5), (0.5, 0.85)]
    carriers = site.rng.permutation([low + quarter, high - quarter])
    first = _narrow_jammer(quarter, site.rng)
    second = _narrow_jammer(quarter, site.rng)
    while first is second is CARRIER:  # two carriers would be one `tone`
        second = _narrow_jammer(quarter, site.rng)
    for jammer, carrier, during in zip([first, second], carriers, spans, strict=True):
        site.visit(jammer, carrier, site.rng.uniform(*JAMMER_DB), during)
    return site.record()


def site_signal(
    seed: Seed, rate: float, seconds: float = SECONDS, front_end: FrontEnd = ANY
) -> Incident:
    """The site's own 1 MHz signal, which the `baseline` holds too, and a 5 dB jammer beside it."""
    site = Site(seed, rate, seconds, _linear(front_end))
    width = SITE_SIGNAL_HZ / rate
    both = width + BESIDE_GAP + BESIDE_WIDTH
    room = BAND_EDGE - both / 2
    if room < 0:
        raise JamscopeError(f"at {rate:g} Hz no jammer fits beside 1 MHz: choose a higher rate")
    middle = np.clip(np.mean(site.passband), -room, room)
    side = site.rng.choice([-1, 1])
    own = Narrowband(width=(width, width), order=STEEP)
    own_carrier = middle + side * (both - width) / 2
    own_db = site.rng.uniform(*JAMMER_DB)

    site.visit(own, own_carrier, own_db, THROUGHOUT)
    baseline = attrs.evolve(site.record(), events=())
    site.visit(own, own_carrier, own_db, THROUGHOUT)
    jammer_carrier = middle - side * (both - BESIDE_WIDTH) / 2
    site.visit(_narrow_jammer(BESIDE_WIDTH, site.rng), jammer_carrier, level_db=5, during=MIDDLE)
    incident = site.record()
    return attrs.evolve(incident, events=incident.events[1:], baseline=baseline)


def raised_floor(
    seed: Seed, rate: float, seconds: float = SECONDS, front_end: FrontEnd = ANY
) -> Incident:
    """White noise raises the power by 6–15 dB, under fixed gain."""
    site = Site(seed, rate, seconds, attrs.evolve(_linear(front_end), automatic=0))
    rise = 10 ** (site.rng.uniform(6, 15) / 10)
    site.visit(_WhiteNoise(), carrier=0, level_db=10 * np.log10(rise - 1), during=MIDDLE)
    return site.record()


def two_chirps(
    seed: Seed,
    rate: float,
    seconds: float = SECONDS,
    front_end: FrontEnd = ANY,
    *,
    same: bool = True,
) -> Incident:
    """The same chirp twice, or with a period a tenth longer, a quarter of the time apart."""
    site = Site(seed, rate, seconds, front_end)
    first, carrier = _chirp(site)
    period = first.period[0] * (1 if same else 1.1)
    second = attrs.evolve(first, period=(period, period))
    site.visit(first, carrier, site.rng.uniform(*JAMMER_DB), (0.125, 0.375))
    site.visit(second, carrier, site.rng.uniform(*JAMMER_DB), (0.625, 0.875))
    return site.record()


class _WhiteNoise:
    name = NOISE_FLOOR

    def generate(self, scene: Scene, rng: np.random.Generator) -> np.ndarray:
        return rng.standard_normal(2 * len(scene.time), np.float32).view(np.complex64)


def _linear(front_end: FrontEnd) -> FrontEnd:
    """With 8 or 16 bits and room to spare: coarser samples mix two signals and hide a rise."""
    bits = tuple(bits for bits in front_end.bits if bits >= 8) or (8,)
    return attrs.evolve(front_end, bits=bits, low_gain=0, steps_8_bit=UNCLIPPED_8_BIT_STEPS)


def _chirp(site: Site) -> tuple[Sweep, float]:
    """One sawtooth, and a carrier on which it stays within the band."""
    chirp = pinned(CHIRPS, site.tuner.rate, site.rng)
    assert isinstance(chirp, Sweep)
    room = BAND_EDGE - chirp.width[0] / 2
    return chirp, float(np.clip(site.rng.uniform(*site.passband), -room, room))


def _narrow_jammer(width: float, rng: np.random.Generator) -> Generator:
    """A carrier, band noise or a chirp, no wider than this."""
    jammers: list[Generator] = [
        CARRIER,
        Narrowband((width, width), STEEP),
        attrs.evolve(CHIRPS, period=NARROW_CHIRP_PERIOD, width=(width, width)),
    ]
    return jammers[rng.integers(len(jammers))]
