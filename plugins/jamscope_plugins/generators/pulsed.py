"""Pulsed interference: a carrier times an envelope of bursts."""

import attrs
import numpy as np

from jamscope.plugin import Range, Scene, phasor, setting
from jamscope_plugins.generators.draws import (
    happens,
    inner_start,
    log_uniform,
    random_phasor,
    uniform_int,
)
from jamscope_plugins.generators.pulse_pairs import pulse_pairs

# These describe the variety of senders that is simulated. They are choices, not measurements.
OTHER_SENDERS = (1, 3)  # on a crowded channel
HANDOVERS = 8  # the mean number of times in a window that a crowded channel draws its sender anew
SHORTEST_CODE = 0.1  # as a share of the period
CHIP_SAMPLES = (0.5, 4)
CHIPS_ON = (0.04, 0.5)  # the share of a code's chips that are on
CHIP_OVERSAMPLING = 4  # points in each sample, since a chip may be shorter than a sample
TWIN_DB = (-4.0, 0.0)  # of a second carrier; a detector takes a weaker one for a harmonic
# An overdriven stage turns the amplitude a, from 0 to 1, into sin(drive × a^order): with more drive
# it flattens and then folds back. It also turns the phase, by up to so many cycles.
DRIVE, ORDER, MOST_PHASE_SHIFT = (0.5, 3.0), (0.5, 2.5), 0.5

# The length of each edge, as a share of the burst's.
SQUARE_EDGE = 1e-9  # not 0, because it is a divisor
ROUNDED_EDGE = (0.05, 0.5)
RAISED_COSINE_EDGE = 0.5
EDGE_ODDS = (0.5, 0.25, 0.25)  # of those three


@attrs.frozen
class Pulsed:
    """Bursts of one carrier, rounded or square, regular or not. Times are in samples.

    Lengths run from `shortest` to `duty` × the period: uniform, or log-uniform in the share `brief`
    of the examples. Irregular bursts also differ in level, by up to `fading_db`. In the share
    `keyed`, each burst is a random code of short pulses, as transponders and coded radars send. In
    the share `crowded`, two to four such senders take turns on one channel.

    The share `sparse` has a `sparse_period` and a `sparse_length` instead. The share `pairs` is
    Gaussian pulses in pairs, `pair_spacing` apart: 12 µs at 2–60 MS/s by default. Every scene holds
    a pulse, however short it is. The share `twinned` has overloaded the receiver: it is also on a
    second frequency, anywhere, and each of the two has its envelope distorted in its own way.
    """

    name = "pulsed"
    period: Range = setting((100.0, 1500.0), at_least=2)
    shortest: float = setting(3.0, at_least=1)
    duty: float = setting(0.4, above=0, below=1)
    brief: float = setting(0.0, at_least=0, at_most=1)
    keyed: float = setting(0.0, at_least=0, at_most=1)
    crowded: float = setting(0.0, at_least=0, at_most=1)
    fading_db: float = setting(0.0, at_least=0)
    sparse: float = setting(0.0, at_least=0, at_most=1)
    sparse_period: Range = setting((4000.0, 1e6), at_least=2)
    sparse_length: Range = setting((3.0, 1500.0), at_least=1)
    pairs: float = setting(0.0, at_least=0, at_most=1)
    pair_spacing: Range = setting((24.0, 720.0), at_least=8)
    twinned: float = setting(0.0, at_least=0, at_most=1)

    def __attrs_post_init__(self) -> None:
        if self.sparse + self.pairs > 1:
            raise ValueError("sparse and pairs are shares, so their sum must be at most 1")

    def generate(self, scene: Scene, rng: np.random.Generator) -> np.ndarray:
        envelope = self._envelope(len(scene.time), rng)
        if not happens(rng, self.twinned):
            return scene.on_carrier(envelope)
        first, second = _overdriven(envelope, rng), _overdriven(envelope, rng)
        amplitude = 10 ** (rng.uniform(*TWIN_DB) / 20)
        second *= amplitude * phasor(rng.random() * np.arange(len(envelope)))
        return scene.on_carrier(first) + second

    def _envelope(self, count: int, rng: np.random.Generator) -> np.ndarray:
        if happens(rng, self.pairs):
            return pulse_pairs(count, log_uniform(rng, self.pair_spacing), self.fading_db, rng)
        if happens(rng, self.sparse / (1 - self.pairs)):
            return self._sparse_sender(count, rng)
        envelope = self._sender(count, rng)
        if happens(rng, self.crowded):
            envelope = self._among_others(envelope, rng)
        if not envelope.any():  # the scene fell between two bursts
            envelope = self._sender(count, rng, is_in_view=True)
        return envelope

    def _among_others(self, envelope: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """The envelope of a channel on which this sender takes turns with others."""
        count = len(envelope)
        senders = [envelope]
        for _ in range(uniform_int(rng, OTHER_SENDERS)):
            senders.append(self._sender(count, rng))

        sender_of_turn = rng.integers(len(senders), size=count)
        is_handover = rng.random(count) < HANDOVERS / count
        turn = np.cumsum(is_handover)
        shared = np.choose(sender_of_turn[turn], senders)
        # Each turn may fall between its sender's bursts, and a waveform must not be all zeros.
        return shared if shared.any() else envelope

    def _sender(self, count: int, rng: np.random.Generator, is_in_view: bool = False) -> np.ndarray:
        """One sender's envelope, complex64 (count,)."""
        period = log_uniform(rng, self.period)
        length = self._burst_length(period, rng)
        is_keyed = rng.random() < self.keyed
        if is_keyed:
            length = self._code_length(period, rng)
        return self._bursts(count, period, length, rng, is_keyed=is_keyed, is_in_view=is_in_view)

    def _sparse_sender(self, count: int, rng: np.random.Generator) -> np.ndarray:
        period = log_uniform(rng, self.sparse_period)
        length = min(log_uniform(rng, self.sparse_length), max(self.duty * period, 1))
        is_keyed = rng.random() < self.keyed
        return self._bursts(count, period, round(length), rng, is_keyed=is_keyed, is_in_view=True)

    def _bursts(
        self,
        count: int,
        period: float,
        length: int,
        rng: np.random.Generator,
        *,
        is_keyed: bool,
        is_in_view: bool,
    ) -> np.ndarray:
        """Complex64 (count,). If `is_in_view`, the first burst starts inside the scene."""
        plain_burst = _plain_burst(length, rng)
        irregularity = rng.choice([0, rng.random()])  # half of the senders are exactly regular

        # A margin of one burst at each end lets the window cut a burst short.
        envelope = np.zeros(count + 2 * length, np.complex64)
        gap = period - length
        start = rng.uniform(0, period)
        if is_in_view:
            start = length + inner_start(rng, min(count, round(period)), length)
        while start < count + length:
            fade_db = irregularity * rng.uniform(0, self.fading_db)
            amplitude = 10 ** (-fade_db / 20)
            burst = _keyed_burst(length, rng) if is_keyed else plain_burst
            rotation = random_phasor(rng) if irregularity else 1
            first = int(start)
            envelope[first : first + length] += amplitude * rotation * burst
            stretch = 1 + irregularity * rng.uniform(-1, 1)
            start += length + gap * stretch
        return envelope[length:-length]

    def _burst_length(self, period: float, rng: np.random.Generator) -> int:
        longest = max(self.shortest, self.duty * period)
        if rng.random() < self.brief:
            return round(log_uniform(rng, (self.shortest, longest)))
        return round(rng.uniform(self.shortest, longest))

    def _code_length(self, period: float, rng: np.random.Generator) -> int:
        """Half of a code at most is on, so within the same duty it may run twice as long."""
        longest_share = min(2 * self.duty, 1)
        share = rng.uniform(min(SHORTEST_CODE, longest_share), longest_share)
        return max(round(share * period), 1)


def _plain_burst(length: int, rng: np.random.Generator) -> np.ndarray:
    """A Tukey window (length,): anything from a square to a whole raised cosine."""
    rounded_edge = rng.uniform(*ROUNDED_EDGE)
    edge = rng.choice([SQUARE_EDGE, rounded_edge, RAISED_COSINE_EDGE], p=EDGE_ODDS)
    position = (np.arange(length) + 0.5) / length
    from_nearer_end = np.minimum(position, 1 - position)
    rise = np.minimum(from_nearer_end / edge, 1)
    return np.sin(np.pi / 2 * rise) ** 2


def _keyed_burst(length: int, rng: np.random.Generator) -> np.ndarray:
    """Random chips that are on or off, averaged over each of `length` samples."""
    chip_samples = log_uniform(rng, CHIP_SAMPLES)
    time = np.arange(CHIP_OVERSAMPLING * length) / CHIP_OVERSAMPLING
    chip_index = (time / chip_samples).astype(int)
    draws = rng.random(chip_index[-1] + 1)
    is_on = draws < log_uniform(rng, CHIPS_ON)
    is_on[0] = True  # no burst is empty
    return is_on[chip_index].reshape(length, CHIP_OVERSAMPLING).mean(axis=1)


def _overdriven(envelope: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """With the same energy."""
    amplitude = np.abs(envelope) / np.abs(envelope).max()
    response = np.sin(rng.uniform(*DRIVE) * amplitude ** rng.uniform(*ORDER))
    shift = rng.uniform(-MOST_PHASE_SHIFT, MOST_PHASE_SHIFT) * amplitude
    distorted = response * phasor(np.angle(envelope) / (2 * np.pi) + shift)
    scale = np.linalg.norm(envelope) / np.linalg.norm(distorted)
    return np.asarray(scale * distorted, np.complex64)
