"""A carrier keyed in phase by a pseudo-random code, as a matched-spectrum jammer sends."""

import attrs
import numpy as np

from jamscope.plugin import Range, Scene, setting
from jamscope_plugins.generators.draws import centre_within_band, either_side, log_uniform
from jamscope_plugins.generators.symbols import modulated


@attrs.frozen
class PRN:
    """Binary phase keying, at a `chip` rate that is a share of the rate.

    Chips are square, or in the share `shaped`, root-raised cosines with a `roll_off`. They are
    random, or in the share `repeating`, a code of one of the `code_lengths`. The share `centred`
    lies `centre_offset` of the rate from the centre.
    """

    name = "prn"
    chip: Range = setting((0.25 / 60, 0.4), at_least=1e-5, at_most=0.5)
    shaped: float = setting(0.4, at_least=0, at_most=1)
    roll_off: Range = setting((0.2, 1.0), above=0, at_most=1)
    repeating: float = setting(0.5, at_least=0, at_most=1)
    code_lengths: tuple[int, ...] = setting((511, 1023, 2046, 4092, 10230), at_least=2)
    centred: float = setting(0.3, at_least=0, at_most=1)
    centre_offset: Range = setting((1e-7, 1e-3), above=0, below=0.5)

    def __attrs_post_init__(self) -> None:
        if not self.code_lengths:
            raise ValueError("code_lengths must hold one length or more")

    def generate(self, scene: Scene, rng: np.random.Generator) -> np.ndarray:
        chip = log_uniform(rng, self.chip)
        roll_off = rng.uniform(*self.roll_off) if rng.random() < self.shaped else None
        carrier = centre_within_band(scene, width=2 * chip)  # the main lobe
        if rng.random() < self.centred:
            carrier = either_side(rng, self.centre_offset)

        def chips(count: int) -> np.ndarray:
            is_repeating = rng.random() < self.repeating
            code_length = rng.choice(self.code_lengths) if is_repeating else count
            code = 2 * rng.integers(2, size=code_length) - 1
            return np.resize(code, count)

        return modulated(chips, len(scene.time), chip, carrier, roll_off, rng)
