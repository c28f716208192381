"""A description of a list that holds at any length, with spurious and missed pulses and errors.

The features and their quantiles are empirical: together they tell the simulated modulations apart.
"""

import attrs
import numpy as np

from jamscope.plugin import Array, Batch
from jamscope_plugins.pulse_features.cleaned import cleaned
from jamscope_plugins.pulse_features.dwells import Dwells, dwells
from jamscope_plugins.pulse_features.harmonics import harmonic_fits
from jamscope_plugins.pulse_features.nan_stats import (
    differences,
    nan_mean,
    nan_quantile,
    nan_quantiles,
)
from jamscope_plugins.pulse_features.sequences import Sequences, sequences

STAND_IN_DUTY = 0.01  # for a table without widths
MOST_COUNTED = 512  # pulses, as many as the longest list in training has
SIZE_QUANTILES = (0.5, 0.9, 0.98)  # with the moments, they tell a uniform draw from an error
STEP_QUANTILES = (0.02, 0.25, 0.5, 0.75, 0.98)  # the outer two catch a saw's rare flyback
CHANGE_LAGS = (1, 2, 3, 4, 6, 8)
MOST_LEVELS = 32  # that a stagger may have
REPEAT_QUANTILE = 0.6  # most pulses must repeat, but a few may be out of place
FEWEST_PAIRS = 8  # fewer pulses than this may repeat by chance
LEAST_SIZE = 0.01  # of the deviation. It is added before a log, so that exactness has a bound
GAIN_LIMITS = (-1, 3)  # in nats a pulse. Beyond them, a model of the times plainly fails or holds
MOST_ERRORS = 100  # a deviation of more errors than this is plainly a modulation


@attrs.frozen
class Patterns:
    """79 values: the logs of RF, PRI and width, 4 for the times, and 36 each for RF and PRI.

    Spurious pulses are set aside first, and missed ones restored.
    """

    name = "patterns"
    backends = ()

    def apply(self, batch: Batch) -> Array:
        """float32 (lists, 79)."""
        lists = batch.derive(cleaned)
        scaled = batch.derive(sequences)
        pri_us = scaled.centre[:, 1]
        pw_us = np.where(np.isnan(lists.pw_us), STAND_IN_DUTY * pri_us, lists.pw_us)
        own_count = np.sum(~lists.is_spurious, axis=1)

        movement = [
            *_size_and_distribution(scaled),
            *_steps(scaled.values),
            *_repetition(scaled.values),
            *_periodicity(scaled.values),
            *_dwelling(batch.derive(dwells)),
        ]
        columns = [
            np.log(scaled.centre),
            np.log(pw_us),
            np.log(np.clip(own_count, 1, MOST_COUNTED)),
            *_rhythm(lists.gains),
            *movement,
        ]
        features = np.nan_to_num(np.column_stack(columns))
        return batch.backend.asarray(features.astype(np.float32))


def _rhythm(gains: np.ndarray) -> list[np.ndarray]:
    """Each (lists,): how well jitter fits the times, and how much better the other two models."""
    jittered, gradual, framed = gains.T
    advantages = [jittered, gradual - jittered, framed - np.maximum(jittered, gradual)]
    return [np.clip(advantage, *GAIN_LIMITS) for advantage in advantages]


def _size_and_distribution(scaled: Sequences) -> list[np.ndarray]:
    """Each (lists, 2), as are those of the functions below."""
    values = scaled.values
    squares = values * values
    return [
        np.log(scaled.deviation / scaled.centre),
        np.log(np.minimum(scaled.deviation / scaled.error, MOST_ERRORS)),
        np.arcsinh(nan_mean(squares * values)),
        _log_size(nan_mean(squares * squares)),
        _log_size(nan_mean(squares * squares * squares)),
        *nan_quantiles(np.abs(values), *SIZE_QUANTILES),
    ]


def _steps(values: np.ndarray) -> list[np.ndarray]:
    steps = differences(values, 1)
    bends = np.abs(differences(steps, 1))  # a saw is straight, and a sine bends gently
    rising_share = nan_mean(np.sign(differences(values, 2)))
    usual_bend = _log_size(nan_quantile(bends, 0.5))
    return [*nan_quantiles(steps, *STEP_QUANTILES), usual_bend, rising_share]


def _repetition(values: np.ndarray) -> list[np.ndarray]:
    """The RMS change over a few lags, and how far it is from repeating at its best lag."""
    changes = [np.sqrt(nan_mean(differences(values, lag) ** 2)) for lag in CHANGE_LAGS]
    typical_misses = []
    mean_misses = []
    for lag in range(2, min(MOST_LEVELS + 1, values.shape[-1])):
        misses = np.abs(differences(values, lag))
        has_pairs = np.sum(~np.isnan(misses), axis=-1) >= FEWEST_PAIRS
        typical_misses.append(np.where(has_pairs, nan_quantile(misses, REPEAT_QUANTILE), np.nan))
        mean_misses.append(np.where(has_pairs, nan_mean(misses), np.nan))
    best_misses = [np.fmin.reduce(misses) for misses in (typical_misses, mean_misses)]
    return [*changes, *map(_log_size, best_misses)]


def _periodicity(values: np.ndarray) -> list[np.ndarray]:
    """A fit's likelihood goes with the log of what it leaves, so the saws' are given that way."""
    sine, rising, falling, *others = np.moveaxis(harmonic_fits(values), -1, 0)
    left_by_sine, left_by_rising, left_by_falling = (
        _log_size(np.maximum(1 - share, 0)) for share in (sine, rising, falling)
    )
    advantages = [left_by_sine - left_by_rising, left_by_sine - left_by_falling]
    return [np.sqrt(sine), *advantages, *others]


def _dwelling(fit: Dwells) -> list[np.ndarray]:
    shares = [np.sqrt(fit.switch_rate), fit.brief_share, fit.rising_share]
    return [_log_size(fit.noise), _log_size(fit.residual), *shares]


def _log_size(size: np.ndarray) -> np.ndarray:
    return np.log(size + LEAST_SIZE)
