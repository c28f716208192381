"""What a real receiver does to an emitter's pulses: it misses some, adds some and mismeasures."""

import attrs
import numpy as np

from jamscope.plugin import PulseList
from jamscope_plugins.generators.draws import happens
from jamscope_plugins.pulse_features.stacked import AOA, PRI, PW, RF

# The worst that a receiver does. Errors are deviations, as a share of the RF.
MOST_SPURIOUS, MOST_MISSING, MOST_RF_ERROR = 0.1, 0.2, 0.01
# A spurious pulse is a copy of a real one at a random time. In this share of the lists each has any
# RF instead, and independently in as many, any width and angle.
ANY_VALUE_SHARE = 0.5
SPURIOUS_RF_MHZ = (2000.0, 18000.0)
SPURIOUS_LOG_PW = 2.3  # its width is within a factor of 10


@attrs.frozen
class Reception:
    """The shares of pulses that are `spurious` and `missing`, and the `rf_error` over the RF."""

    spurious: float = 0.0
    missing: float = 0.0
    rf_error: float = 0.0

    @classmethod
    def draw(cls, rng: np.random.Generator) -> "Reception":
        """Every fault at once, each uniform from none to the worst."""
        return cls(*rng.uniform(0, [MOST_SPURIOUS, MOST_MISSING, MOST_RF_ERROR]))

    def hear(self, sent: PulseList, rng: np.random.Generator) -> PulseList:
        """A fault that is 0 draws no random numbers."""
        heard = sent
        if lost := round(self.missing * len(sent)):
            heard = sent.keeping(np.sort(rng.permutation(len(sent))[lost:]))
        if added := round(self.spurious / (1 - self.spurious) * len(heard)):
            heard = with_spurious(heard, added, rng)
        if self.rf_error:
            values = heard.values.copy()
            values[RF] *= 1 + self.rf_error * rng.standard_normal(len(heard))
            heard = attrs.evolve(heard, values=values)
        return heard


def with_spurious(pulse_list: PulseList, count: int, rng: np.random.Generator) -> PulseList:
    """The list with so many spurious pulses more."""
    own_times = pulse_list.arrivals_us
    times = rng.uniform(0, own_times[-1], count)
    spurious = pulse_list.values[:, rng.integers(len(pulse_list), size=count)]
    if happens(rng, ANY_VALUE_SHARE):
        spurious[RF] = rng.uniform(*SPURIOUS_RF_MHZ, count)
    if happens(rng, ANY_VALUE_SHARE):
        spurious[PW] *= np.exp(rng.uniform(-SPURIOUS_LOG_PW, SPURIOUS_LOG_PW, count))
        spurious[AOA] += rng.uniform(0, 360, count)
    return merged(pulse_list, spurious, times)


def merged(pulse_list: PulseList, others: np.ndarray, times_us: np.ndarray) -> PulseList:
    """The list with other pulses (5, count) among its own, at these times from its first."""
    all_times = np.concatenate([pulse_list.arrivals_us, times_us])
    order = np.argsort(all_times, kind="stable")
    values = np.hstack([pulse_list.values, others])[:, order]
    values[PRI, :-1] = np.diff(all_times[order])
    return attrs.evolve(pulse_list, values=values)
