"""The incidents that are run: each is made from its seed and its number alone."""

import itertools
from collections.abc import Callable
from functools import partial

import attrs
import numpy as np

from benchmarks.shared import CONFIG
from jamscope.plugin import Generator
from jamscope_plugins.generators.draws import log_uniform, named_rng
from jamscope_plugins.scenarios.incidents import scenes
from jamscope_plugins.scenarios.incidents.site import Incident
from jamscope_plugins.scenarios.receivers.front_end import FrontEnd

Maker = Callable[
    [np.random.Generator, int], Incident
]  # from the random numbers and the run's number

WINDOW = 4096
RATES, BITS = (2.4e6, 10e6, 25e6), (2, 8)
JAMMER_DB = (10.0, 35.0)
LONGEST_PERIOD_S, DWELL_S = 50e-3, (3e-6, 5e-3)
# A jammer stays for so many windows, periods and dwells at least, and the quiet lasts for half of
# that time to each side.
FEWEST_WINDOWS, FEWEST_PERIODS, FEWEST_DWELLS = (50, 250), 3.0, 20
SPARSE_PERIOD = (4000.0, 50_000.0)  # samples: up to 12 empty windows between pulses
QUIET_RATES, QUIET_WINDOWS = (2e6, 60e6), 1000
SCENE_RATE, SCENE_SECONDS = 2.4e6, 2.0
# Level, period and slope are measured where the samples have the bits to show them.
DEEP = FrontEnd(bits=(16,), steps_16_bit=(4.0, 100.0))
LEVELS_DB = (0.0, 40.0)

SCENES: dict[str, Callable[..., Incident]] = {
    "a car passes with a chirp": scenes.passing_car,
    "a parked chirp at −2 dB": scenes.parked_chirp,
    "a carrier under automatic gain": scenes.carrier_under_agc,
    "a 25 dB spur and a 10 dB chirp": scenes.spur_and_chirp,
    "two jammers together": scenes.two_jammers,
    "two jammers in turn": partial(scenes.two_jammers, together=False),
    "a jammer beside the site's own signal": scenes.site_signal,
    "a raised floor": scenes.raised_floor,
    "the same chirp twice": scenes.two_chirps,
    "two chirps a tenth apart": partial(scenes.two_chirps, same=False),
}


def make(maker: Maker, name: str, seed: int, number: int) -> Incident:
    return maker(named_rng(seed, name, number), number)


def quiet(rng: np.random.Generator, number: int) -> Incident:
    rate = log_uniform(rng, QUIET_RATES)
    return scenes.quiet(rng, rate, QUIET_WINDOWS * WINDOW / rate)


def scene(name: str, rng: np.random.Generator, number: int) -> Incident:
    return SCENES[name](rng, SCENE_RATE, SCENE_SECONDS)


def one_jammer(label: str, rng: np.random.Generator, number: int) -> Incident:
    """The runs take each rate with each number of bits in turn."""
    settings = list(itertools.product(RATES, BITS))
    rate, bits = settings[number % len(settings)]
    generator, samples = _over_the_whole_range(label, rate, rng)
    return _visit(generator, samples, rate, FrontEnd(bits=(bits,)), rng.uniform(*JAMMER_DB), rng)


def measured_jammer(label: str, rng: np.random.Generator, number: int) -> Incident:
    """Every other run has automatic gain. A sweep is a sawtooth: no other has one true slope."""
    rate = RATES[number % len(RATES)]
    generator, samples = _over_the_whole_range(label, rate, rng)
    if label == "sweep":
        generator = attrs.evolve(generator, shapes=("saw_up", "saw_down"), roughness=0)
    front_end = attrs.evolve(DEEP, automatic=number % 2)
    return _visit(generator, samples, rate, front_end, rng.uniform(*LEVELS_DB), rng)


def _visit(
    generator: Generator,
    samples: float,
    rate: float,
    front_end: FrontEnd,
    level_db: float,
    rng: np.random.Generator,
) -> Incident:
    lasting = max(samples, log_uniform(rng, FEWEST_WINDOWS) * WINDOW) / rate
    return scenes.one_jammer(
        rng, rate, 1.5 * lasting, front_end, generator=generator, level_db=level_db, lasting=lasting
    )


def _over_the_whole_range(
    label: str, rate: float, rng: np.random.Generator
) -> tuple[Generator, float]:
    """The pipeline's generator, also slower than a window; and the samples that it needs."""
    (signal,) = CONFIG.types([label], CONFIG.pipeline("gnss"))
    generator = signal.parts[0]
    if label == "sweep":
        period = log_uniform(rng, (16, LONGEST_PERIOD_S * rate))
        return attrs.evolve(generator, period=(period, period)), FEWEST_PERIODS * period
    if label == "hopper":
        dwell = log_uniform(rng, DWELL_S) * rate
        return attrs.evolve(generator, dwell=(dwell, dwell)), FEWEST_DWELLS * dwell
    if label == "pulsed":
        return attrs.evolve(generator, sparse_period=SPARSE_PERIOD), 0
    if label == "tone":
        return attrs.evolve(generator, centre_offset=(50 / rate, 1e-3)), 0
    if label == "prn":
        return attrs.evolve(generator, chip=(0.25e6 / rate, min(10.23e6 / rate, 0.4))), 0
    return generator, 0
