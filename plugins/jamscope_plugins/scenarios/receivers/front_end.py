"""The variety of real GNSS-band receivers, from which one is drawn."""

from typing import Literal

import attrs
import numpy as np

from jamscope.plugin import Range, setting
from jamscope_plugins.generators.draws import BAND_EDGE, happens, log_uniform
from jamscope_plugins.scenarios.receiver import FREQUENCIES, Receiver, complex_gain
from jamscope_plugins.scenarios.receivers import passband
from jamscope_plugins.scenarios.receivers.tuner import Tuner

Bits = Literal[1, 2, 4, 8, 16]

HUMP_ORDER = (1.0, 6.0)  # from a Gaussian to a flat top
CENTRED_SHARE = 0.4  # of the receivers have no intermediate frequency
SKIRT_KNEE = (5e-4, 2e-3)  # of the rate: a few bins of a window's spectrum
WANDER_SAMPLES = (100, 3000)  # from one independent level of the noise to the next
# The RMS of I in steps. A 2-bit front end holds its magnitude bit high a third of the time, so its
# threshold is about one RMS. Four bits lose least with a step of a third of the RMS.
COARSE_STEPS = {1: (1.0, 1.0), 2: (0.85, 1.2), 4: (2.0, 3.0)}
# A larger offset would leave so few levels stuck, so coarse front ends cancel it.
COARSE_MOST_DC_DB = -10.0


@attrs.frozen
class FrontEnd:
    """The ranges of a real receiver. Widths are shares of the rate, and None leaves a fault out.

    The share `humped` has a passband `hump_db` over the floor outside it, and the shares
    `with_satellites` and `with_skirt` have those. Heights are over the noise beside them; the other
    levels are against the noise in the whole band. `bits` lists the choices, each as likely. In
    the share `with_wander`, the noise's level wanders by `wander_db` RMS within a window.

    The share `automatic` has automatic gain, which leaves 8 or 16 bits `headroom_db` over the RMS.
    Fixed gain puts the noise's RMS at `steps_8_bit` or `steps_16_bit`. The share `low_gain` of the
    8-bit receivers has a fixed gain that puts it at `low_gain_steps`.
    """

    ripple_db: float = setting(1.5, at_least=0)
    roll_off: Range | None = setting((0.4, 0.6), above=0)
    humped: float = setting(0.67, at_least=0, at_most=1)
    hump_db: Range = setting((2.0, 18.0), at_least=0, at_most=100)
    hump_width: Range = setting((0.18, 0.9), at_least=0.01, at_most=1)
    hump_offset: float = setting(0.15, at_least=0, at_most=0.4)
    with_satellites: float = setting(0.5, at_least=0, at_most=1)
    satellites_db: Range = setting((0.0, 4.0), at_least=0, at_most=100)
    with_skirt: float = setting(0.4, at_least=0, at_most=1)
    skirt_db: Range = setting((0.0, 20.0), at_least=0, at_most=100)
    with_wander: float = setting(0.25, at_least=0, at_most=1)
    wander_db: Range = setting((0.0, 1.2), at_least=0, at_most=10)
    dc_db: Range | None = setting((-30.0, 10.0), at_most=100)
    spurs: int = setting(5, at_least=0, at_most=100)
    spur_db: Range = setting((-30.0, -8.0), at_most=100)
    image_db: Range | None = setting((-60.0, -25.0), at_most=0)
    real: float = setting(0.2, at_least=0, at_most=1)
    bits: tuple[Bits, ...] = attrs.field(
        default=(1, 2, 2, 4, 8, 8, 8, 16), validator=attrs.validators.min_len(1)
    )
    automatic: float = setting(0.5, at_least=0, at_most=1)
    time_constant: Range = setting((0.1e-3, 10e-3), above=0)
    headroom_db: Range = setting((10.0, 24.0), at_least=0, at_most=100)
    steps_8_bit: Range = setting((1.0, 6.0), above=0)
    steps_16_bit: Range = setting((4.0, 200.0), above=0)
    low_gain: float = setting(0.2, at_least=0, at_most=1)
    low_gain_steps: Range = setting((0.25, 1.0), above=0)

    def draw(self, rate: float, rng: np.random.Generator) -> Tuner:
        """One receiver at `rate` complex samples a second. It goes on drawing noise from `rng`."""
        is_real = rng.random() < self.real
        centre = rng.uniform(-self.hump_offset, self.hump_offset)
        if happens(rng, CENTRED_SHARE):
            centre = 0.0
        response, (low, high) = self._filter(centre, rng)
        noise_taps = passband.taps_of(response * self._noise(centre, rate, is_real, rng), is_real)

        spur_count = int(rng.integers(self.spurs + 1))
        lowest_spur = 0 if is_real else -0.5
        spur_gains = [complex_gain(rng, self.spur_db) for _ in range(spur_count)]
        bits = self.bits[rng.integers(len(self.bits))]
        steps, time_constant = self._gain(bits, rng)
        return Tuner(
            rate=rate,
            real=is_real,
            passband=(low * rate, high * rate),
            signal_taps=passband.taps_of(response, is_real),
            noise_taps=noise_taps.real / np.linalg.norm(noise_taps.real) if is_real else noise_taps,
            spur_frequencies=rng.uniform(lowest_spur, 0.5, spur_count),
            spur_gains=np.array(spur_gains, np.complex64),
            wander_db=rng.uniform(*self.wander_db) * (rng.random() < self.with_wander),
            wander_samples=round(log_uniform(rng, WANDER_SAMPLES)),
            image=complex_gain(rng, self.image_db) if self.image_db else 0,
            offset=self._offset(bits, rng),
            bits=bits,
            steps=steps,
            time_constant=time_constant,
            rng=rng,
        )

    def _filter(self, centre: float, rng: np.random.Generator) -> tuple[np.ndarray, Range]:
        """Its power response, and the edges of its passband in shares of the rate."""
        amplitude = Receiver(self.ripple_db, self.roll_off).response(rng)
        response = np.interp(passband.GRID, FREQUENCIES, amplitude) ** 2
        if rng.random() >= self.humped:
            return response, (-BAND_EDGE, BAND_EDGE)
        width = log_uniform(rng, self.hump_width)
        order = log_uniform(rng, HUMP_ORDER)
        response *= passband.hump(centre, width, order, rng.uniform(*self.hump_db))
        low = max(centre - width / 2, -BAND_EDGE)
        high = min(centre + width / 2, BAND_EDGE)
        return response, (low, high)

    def _noise(
        self, centre: float, rate: float, is_real: bool, rng: np.random.Generator
    ) -> np.ndarray:
        """The noise's spectrum, apart from the filter that it shares with a jammer."""
        spectrum = np.ones(passband.TAPS)
        if rng.random() < self.with_satellites:
            spectrum *= passband.satellites(centre, rate, rng.uniform(*self.satellites_db))
        if rng.random() < self.with_skirt:
            dc = -0.5 if is_real else 0.0  # the band of real samples starts at DC
            knee = log_uniform(rng, SKIRT_KNEE)
            spectrum *= passband.skirt(dc, knee, rng.uniform(*self.skirt_db))
        return spectrum

    def _offset(self, bits: int, rng: np.random.Generator) -> complex:
        if not self.dc_db:
            return 0
        low, high = self.dc_db
        if bits in COARSE_STEPS:
            low, high = min(low, COARSE_MOST_DC_DB), min(high, COARSE_MOST_DC_DB)
        return complex_gain(rng, (low, high))

    def _gain(self, bits: int, rng: np.random.Generator) -> tuple[float, float | None]:
        """The RMS of I in steps, and the time constant if the gain is automatic."""
        if bits == 8 and rng.random() < self.low_gain:
            return log_uniform(rng, self.low_gain_steps), None
        is_automatic = rng.random() < self.automatic
        time_constant = log_uniform(rng, self.time_constant) if is_automatic else None
        if bits in COARSE_STEPS:
            return rng.uniform(*COARSE_STEPS[bits]), time_constant
        if is_automatic:
            full_scale = 2 ** (bits - 1)
            return full_scale * 10 ** (-rng.uniform(*self.headroom_db) / 20), time_constant
        return log_uniform(rng, self.steps_8_bit if bits == 8 else self.steps_16_bit), None


# White noise in 16 bits at one fixed gain, and nothing else.
IDEAL = FrontEnd(
    ripple_db=0,
    roll_off=None,
    humped=0,
    with_satellites=0,
    with_skirt=0,
    with_wander=0,
    dc_db=None,
    spurs=0,
    image_db=None,
    real=0,
    bits=(16,),
    automatic=0,
    steps_16_bit=(50, 50),
)
