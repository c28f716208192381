import attrs
import numpy as np

from jamscope.plugin import Range, Scene, setting
from jamscope_plugins.generators.draws import log_uniform, turn


@attrs.frozen
class Pulsed:
    """Bursts of one carrier, rounded or square, regular or not. Times are in samples.

    Lengths run from `shortest` to `duty` × the period: uniform, or log-uniform in the share `brief`
    of the examples. Irregular bursts also differ in level, by up to `fading_db`. In the share `keyed`,
    each burst is a random code of short pulses, as transponders and coded radars send. In the share
    `crowded`, two to four such senders take turns on one channel.
    """

    name = "pulsed"
    period: Range = setting((100.0, 1500.0), at_least=2)
    shortest: float = setting(3.0, at_least=1)
    duty: float = setting(0.4, above=0, below=1)
    brief: float = setting(0.0, at_least=0, at_most=1)
    keyed: float = setting(0.0, at_least=0, at_most=1)
    crowded: float = setting(0.0, at_least=0, at_most=1)
    fading_db: float = setting(0.0, at_least=0)

    def generate(self, scene: Scene, rng: np.random.Generator) -> np.ndarray:
        count = len(scene.time)
        envelope = self._sender(count, rng)
        if self.crowded and rng.random() < self.crowded:
            others = [self._sender(count, rng) for _ in range(rng.integers(1, 4))]
            speaker = rng.integers(len(others) + 1, size=count)[np.cumsum(rng.random(count) < 8 / count)]
            crowd = np.choose(speaker, [envelope, *others])
            envelope = crowd if crowd.any() else envelope
        return scene.on_carrier(envelope)

    def _sender(self, count: int, rng: np.random.Generator) -> np.ndarray:
        period = log_uniform(rng, self.period)
        lengths = (self.shortest, max(self.shortest, self.duty * period))
        length = round(log_uniform(rng, lengths) if rng.random() < self.brief else rng.uniform(*lengths))
        if keyed := rng.random() < self.keyed:  # half of a code at most is on, so it may run twice as long
            length = round(rng.uniform(0.1, min(2 * self.duty, 1)) * period) or 1
        burst = self._burst(length, rng)
        irregularity = rng.choice([0, rng.random()])
        envelope = np.zeros(count + 2 * length, np.complex64)
        start = rng.uniform(0, period)
        while start < count + length:
            level = 10 ** (-irregularity * rng.uniform(0, self.fading_db) / 20)
            shape = self._code(length, rng) if keyed else burst
            envelope[int(start) : int(start) + length] += level * (turn(rng) if irregularity else 1) * shape
            start += length + (period - length) * (1 + irregularity * rng.uniform(-1, 1))
        return envelope[length:-length]

    @staticmethod
    def _burst(length: int, rng: np.random.Generator) -> np.ndarray:
        """A square, or edges rounded over any part of it, up to a whole raised cosine."""
        position = (np.arange(length) + 0.5) / length
        edge = rng.choice([1e-9, rng.uniform(0.05, 0.5), 0.5], p=[0.5, 0.25, 0.25])
        return np.sin(np.pi / 2 * np.minimum(np.minimum(position, 1 - position) / edge, 1)) ** 2

    @staticmethod
    def _code(length: int, rng: np.random.Generator) -> np.ndarray:
        """Chips from half a sample to four long, on or off, averaged over each sample."""
        chips = (np.arange(4 * length) / 4 / log_uniform(rng, (0.5, 4))).astype(int)
        marks = rng.random(chips[-1] + 1) < log_uniform(rng, (0.04, 0.5))
        marks[0] = True
        return marks[chips].reshape(length, 4).mean(axis=1)
