import attrs
import numpy as np

from jamscope.plugin import Range, Scene, setting
from jamscope_plugins.generators.deception import Repeater
from jamscope_plugins.generators.draws import whole


@attrs.frozen
class ISRJ(Repeater):
    """Interrupted sampling repeater: sample, resend, sample, resend.

    The sampling time, and then the number of resends, give way so that they fit in the period.
    """

    name = "isrj"
    period: Range = setting((4e-6, 10e-6), above=0)
    sampling: Range = setting((1e-6, 5e-6), above=0)
    resends: tuple[int, int] = setting((1, 1), at_least=1)

    def generate(self, scene: Scene, rng: np.random.Generator) -> np.ndarray:
        period = rng.uniform(*self.period)
        resends = max(1, min(whole(rng, self.resends), int(period / self.sampling[0]) - 1))
        sampling = rng.uniform(*np.minimum(self.sampling, period / (resends + 1)))

        def waveform(t: np.ndarray) -> np.ndarray:
            slot = np.floor(t % period / sampling)
            return np.where((slot >= 1) & (slot <= resends), scene.radar.pulse(t - slot * sampling), 0)

        return self.repeat(scene, rng, waveform, scene.radar.width + period)
