"""Random waveforms that are no type and no sum of types, in which `parts` learns to find nothing.

Every range and chance here is empirical. Together they only have to vary widely, so that a new
waveform looks more like one of these than like a sum of known types.
"""

import enum

import attrs
import numpy as np

from jamscope.plugin import Range, Scene, phasor
from jamscope_plugins.generators.draws import log_uniform

# A waveform is continuous, or else is a reply to each of the radar's pulses.
CONTINUOUS_CHANCE = 0.5
SECOND_WAVEFORM_CHANCE = 0.3
SECOND_OFFSET_HZ = (-15e6, 15e6)
REPLY_WIDTHS = (0.3, 2)  # in widths of the radar's pulse
DELAY_CHANCE = 0.5
DELAY_S = (0, 30e-6)
ECHO_AMPLITUDES = (1e-3, 0.4, 0.7)  # of the target's own echo, beside the replies
CHIRP_CHANCE = 0.4  # that a reply also carries the radar's chirp

# What is modulated, and how deeply.
MODULATION_CHANCES = (0.65, 0.3, 0.35)  # of the frequency, the phase and the amplitude
FREQUENCY_DEVIATION_HZ = (1.5e6, 20e6)
PHASE_DEVIATIONS = (0.25, 0.375, 1)  # in cycles
AMPLITUDE_OFFSET = 1.01  # lifts a pattern in [−1, 1] just clear of zero

# How long one step of a pattern lasts.
PHASE_STEP_S = (0.08e-6, 2e-6)
MIN_FREQUENCY_STEP_S = 0.5e-6
MIN_AMPLITUDE_STEP_S = 0.3e-6
MAX_REPLY_STEP_S = 10e-6
MAX_CONTINUOUS_STEP_S = 40e-6
MIN_GLIDE_STEP_S = 2e-6  # levels that change faster always jump

# The shape of a pattern.
TRIANGLE_RAMP_STEPS = 3  # so that its period, 6 steps, is near the sine's 2π
MAX_START_STEPS = 7  # over a period of either, so that a pattern starts at any phase
REPEAT_CHANCE = 0.5
MIN_CYCLE_LEVELS = 2
MAX_CYCLE_LEVELS = 8
ALPHABET_SIZES = (2, 3, 4, 16)  # of levels that do not repeat


class Shape(enum.Enum):
    TRIANGLE = enum.auto()
    SINE = enum.auto()
    GLIDES = enum.auto()
    JUMPS = enum.auto()


# One of these is drawn, so jumps are twice as likely as any other shape.
SHAPES = (Shape.TRIANGLE, Shape.SINE, Shape.GLIDES, Shape.JUMPS, Shape.JUMPS)


@attrs.frozen
class OutlierExposure:
    """A carrier whose frequency, phase or amplitude follows a random pattern.

    It is continuous, or is sent in reply to each of the radar's pulses.
    """

    # The name seeds the draws: with any other, `parts` would learn from different waveforms.
    name = "stranger"

    def generate(self, scene: Scene, rng: np.random.Generator) -> np.ndarray:
        seed = int(rng.integers(2**32))
        reply_width = scene.radar.width * rng.uniform(*REPLY_WIDTHS)
        if rng.random() < CONTINUOUS_CHANCE:
            return _continuous(scene, rng, seed)
        return _replies(scene, rng, seed, reply_width)


def _continuous(scene: Scene, rng: np.random.Generator, seed: int) -> np.ndarray:
    baseband = _waveform(scene, scene.time, seed, width=None)
    if rng.random() < SECOND_WAVEFORM_CHANCE:
        second = _waveform(scene, scene.time, seed + 1, width=None)
        offset_hz = rng.uniform(*SECOND_OFFSET_HZ)
        second *= phasor(offset_hz * scene.time)
        baseband += second
    return scene.on_carrier(baseband)


def _replies(scene: Scene, rng: np.random.Generator, seed: int, width: float) -> np.ndarray:
    """The same reply of `width` seconds to every pulse, beside the target's echo."""
    delay = rng.uniform(*DELAY_S)
    if rng.random() >= DELAY_CHANCE:
        delay = 0.0

    def reply(time: np.ndarray, _pulse_start: float) -> np.ndarray:
        has_begun = time >= delay
        since_delay = (time - delay).clip(0)
        return _waveform(scene, since_delay, seed, width) * has_begun

    replies = scene.replies(reply, width + delay)
    echo_amplitude = rng.choice(ECHO_AMPLITUDES)
    return scene.echo() * echo_amplitude + replies


def _waveform(scene: Scene, time: np.ndarray, seed: int, width: float | None) -> np.ndarray:
    """A pulse of `width` seconds at baseband, or else a continuous waveform, as complex64.

    `time` is in seconds. The same seed gives the same waveform.
    """
    rng = np.random.default_rng(seed)
    has_fm, has_pm, has_am = _draw_modulations(rng)
    deviation_hz = log_uniform(rng, FREQUENCY_DEVIATION_HZ)
    deviation_cycles = rng.choice(PHASE_DEVIATIONS)
    is_chirped = rng.random() < CHIRP_CHANCE
    # A pattern draws more numbers for a longer `time`, which must not change the other patterns.
    fm_rng, pm_rng, am_rng = rng.spawn(3)
    max_step = MAX_REPLY_STEP_S if width else MAX_CONTINUOUS_STEP_S

    waveform = np.ones(len(time), np.complex64)
    if has_fm:
        frequency = _pattern(time, fm_rng, (MIN_FREQUENCY_STEP_S, max_step))
        waveform *= phasor(np.cumsum(frequency) * deviation_hz / scene.rate)
    if has_pm:
        phase = _pattern(time, pm_rng, PHASE_STEP_S)
        waveform *= phasor(phase * deviation_cycles)
    if has_am:
        amplitude = _pattern(time, am_rng, (MIN_AMPLITUDE_STEP_S, max_step))
        waveform *= (amplitude + AMPLITUDE_OFFSET) ** 2 / 2
    if width and is_chirped:
        stretched_time = time * scene.radar.width / width
        return waveform * scene.radar.pulse(stretched_time)
    return waveform


def _draw_modulations(rng: np.random.Generator) -> np.ndarray:
    """(3,): whether the frequency, the phase and the amplitude are modulated. At least one is."""
    count = len(MODULATION_CHANCES)
    modulated = rng.random(count) < MODULATION_CHANCES
    fallback = rng.integers(count)
    if not modulated.any():
        modulated[fallback] = True
    return modulated


def _pattern(time: np.ndarray, rng: np.random.Generator, step_range: Range) -> np.ndarray:
    """A value in [−1, 1] for each time: a triangle, a sine, or levels that glide or jump."""
    shape = SHAPES[rng.integers(len(SHAPES))]
    step_s = log_uniform(rng, step_range)
    steps = time / step_s + MAX_START_STEPS * rng.random()
    if shape is Shape.SINE:
        return np.sin(steps)
    if shape is Shape.TRIANGLE:
        sawtooth = steps / TRIANGLE_RAMP_STEPS % 2 - 1
        return 2 * np.abs(sawtooth) - 1

    # The steps count from 0, and the last needs one more level to glide to.
    level_count = int(steps.max(initial=0)) + 2
    levels = _draw_levels(rng, level_count)
    if shape is Shape.GLIDES and step_s > MIN_GLIDE_STEP_S:
        return np.interp(steps, np.arange(level_count), levels)
    return levels[steps.astype(int)]


def _draw_levels(rng: np.random.Generator, count: int) -> np.ndarray:
    """`count` values in [−1, 1]: a short cycle that repeats, or independent draws."""
    if rng.random() < REPEAT_CHANCE:
        cycle_length = rng.integers(MIN_CYCLE_LEVELS, MAX_CYCLE_LEVELS + 1)
        cycle = rng.permutation(np.linspace(-1, 1, cycle_length))
        return np.resize(cycle, count)
    alphabet = np.linspace(-1, 1, rng.choice(ALPHABET_SIZES))
    return rng.choice(alphabet, count)
