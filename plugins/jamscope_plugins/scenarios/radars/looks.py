"""What a receiver gets to see of a radar: at which rate, for how long, and how many pulses."""

from typing import NamedTuple

import attrs
import numpy as np
import scipy

from jamscope.plugin import Radar, Range, Unfit, setting
from jamscope_plugins.generators.draws import happens, log_uniform, uniform_int

DURATION = 600e-6  # of a whole window, as in the open-set paper
MOST_TRIES = 10_000  # to draw a radar within all of its ranges
SHORTEST_INTERVAL = 4  # pulse widths
QUIET = (0.04, 1.0)  # pulse widths of noise before one pulse, and after it (log)
AT_FIRST_SAMPLE = 0.15  # the share whose first pulse has no noise before it
LONGEST_REPLY = 4.0  # pulse widths: one pulse of a train has so much room before the window ends
FEW_PULSES_SHARE, FEW_PULSES = 0.4, (2, 4)  # of the trains end sooner than a window does
# A pull-off that fits a window shows in four pulses. As in the paper, the first comes early.
PULL_OFF_INTERVAL, PULL_OFF_FIRST = DURATION / 4, 0.4


class Look(NamedTuple):
    """A radar's pulses in `length` samples at `rate` Hz.

    Of a single pulse, the `tail` is how many samples of noise to keep after the reply has ended.
    """

    radar: Radar
    rate: float
    length: int
    tail: int | None = None

    @property
    def parameters(self) -> dict[str, float]:
        """The `pulses` are those that start within it."""
        starts = self.radar.starts
        return {
            "width_s": self.radar.width,
            "bandwidth_hz": self.radar.bandwidth,
            "interval_s": float(starts[1] - starts[0]) if len(starts) > 1 else np.nan,
            "pulses": int(np.sum(starts >= 0)),
        }


@attrs.frozen
class AnyRadar:
    """The ranges (log) of a radar that sends linear chirps, and of the `rate` that it is seen at.

    The chirp's `width` times its `bandwidth` is within `product`, and it takes up to half of the
    rate. Its interval is from four widths to `longest_pri`.
    """

    rate: Range = setting((10e6, 400e6), at_least=1e6, at_most=10e9)
    width: Range = setting((5e-6, 100e-6), above=0, at_most=DURATION / SHORTEST_INTERVAL)
    bandwidth: Range = setting((2e6, 40e6), above=0)
    product: Range = setting((100.0, 2000.0), at_least=16)
    longest_pri: float = setting(1.5e-3, at_least=DURATION)

    def __attrs_post_init__(self) -> None:
        try:
            self.draw_pulse(np.random.default_rng(0))
        except Unfit as error:
            raise ValueError("has no chirp that keeps within all of its ranges") from error

    def draw_pulse(
        self, rng: np.random.Generator, longest_width: float = np.inf
    ) -> tuple[float, float, float]:
        """A width, a bandwidth and a rate."""
        for _ in range(MOST_TRIES):
            width = min(log_uniform(rng, self.width), max(longest_width, self.width[0]))
            bandwidth = log_uniform(rng, self.bandwidth)
            slowest = max(self.rate[0], 2 * bandwidth)
            if self.product[0] <= width * bandwidth <= self.product[1] and slowest <= self.rate[1]:
                return width, bandwidth, log_uniform(rng, (slowest, self.rate[1]))
        raise Unfit(
            f"the scenario's radar has no chirp of up to {min(longest_width, self.width[1]):g} s "
            f"at {self.rate[0]:g} to {self.rate[1]:g} S/s that keeps within all of its ranges"
        )

    def one_pulse(self, rng: np.random.Generator, tight: bool = False) -> Look:
        """With a little noise around it, unless it is cut out `tight`."""
        width, bandwidth, rate = self.draw_pulse(rng)
        start = 0.0 if happens(rng, AT_FIRST_SAMPLE) else width * log_uniform(rng, QUIET)
        tail = round(width * log_uniform(rng, QUIET) * rate)
        if tight:
            start, tail = 0.0, 0
        length = int(min(start + (LONGEST_REPLY + 1) * width, DURATION) * rate)
        return Look(Radar(width, bandwidth, np.array([start])), rate, length, tail)

    def train(self, rng: np.random.Generator) -> Look:
        """One pulse at least is whole. The window's edges may cut others."""
        width, bandwidth, rate = self.draw_pulse(rng)
        interval = log_uniform(rng, (SHORTEST_INTERVAL * width, self.longest_pri))
        duration = DURATION
        if happens(rng, FEW_PULSES_SHARE):
            duration = min(uniform_int(rng, FEW_PULSES) * interval, DURATION)
        whole = rng.uniform(0, max(duration - LONGEST_REPLY * width, 0))
        if happens(rng, AT_FIRST_SAMPLE):
            whole = 0.0
        starts = np.arange(whole % interval - interval, duration, interval)
        return _look(Radar(width, bandwidth, starts), rate, duration)

    def fast_train(self, rng: np.random.Generator) -> Look:
        """A whole window, with enough pulses to show a pull-off."""
        width, bandwidth, rate = self.draw_pulse(rng, PULL_OFF_INTERVAL / SHORTEST_INTERVAL)
        shortest = SHORTEST_INTERVAL * width
        interval = log_uniform(rng, (shortest, max(shortest, PULL_OFF_INTERVAL)))
        starts = np.arange(rng.uniform(0, PULL_OFF_FIRST) * interval, DURATION, interval)
        return _look(Radar(width, bandwidth, starts), rate, DURATION)


def _look(radar: Radar, rate: float, duration: float) -> Look:
    """The rate rises a little, to a length whose FFT is quick."""
    length = scipy.fft.next_fast_len(round(rate * duration))
    return Look(radar, length / duration, length)
