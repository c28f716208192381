import attrs
import numpy as np

from jamscope.plugin import Range, Scene, phasor, setting
from jamscope_plugins.generators.draws import whole


@attrs.frozen
class Comb:
    """Equal, evenly spaced tones around the carrier. For evaluation only."""

    name = "comb"
    tones: tuple[int, int] = setting((3, 8), at_least=2)
    spacing: Range = setting((2e6, 6e6), above=0)

    def generate(self, scene: Scene, rng: np.random.Generator) -> np.ndarray:
        count = whole(rng, self.tones)
        frequencies = scene.carrier + (np.arange(count) - (count - 1) / 2) * rng.uniform(*self.spacing)
        return np.asarray(sum(phasor(frequency * scene.time + rng.random()) for frequency in frequencies))
