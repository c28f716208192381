"""A second emitter among the pulses that were set aside.

Spurious pulses come at random times, and with any values or the emitter's own. Pulses that are like
each other are a train if they come regularly, or if they plainly share a source.
"""

import itertools

import numpy as np

from jamscope_plugins.pulse_features.angles import degrees_between
from jamscope_plugins.pulse_features.outliers import SIGNS
from jamscope_plugins.pulse_features.regularity import chance_of_regularity, irregularity
from jamscope_plugins.pulse_features.stacked import AOA, PW, RF, arrival_times

# The limits are empirical. A smaller train than this is set aside like spurious pulses.
FEWEST_PULSES, LEAST_SHARE = 4, 0.03
# Two pulses of one emitter differ by no more than this, in log RF, log width and degrees.
ALIKE_RF, ALIKE_PW, ALIKE_AOA_DEG = 0.07, 0.12, 6
# Pulses of one width and angle have an RF of their own if this share of them is alike in that too.
ONE_RF_SHARE = 0.7
MOST_IRREGULARITY = 0.25  # jitter with 20% of the pulses missing has about 0.1
# The probability that random times are as regular. Pulses that are also far off need less proof.
MOST_CHANCE, MOST_CHANCE_IF_FAR = 0.001, 0.01


def second_train(values: np.ndarray, is_spurious: np.ndarray, far: np.ndarray) -> int:
    """How many pulses it has, or 0. The arguments are one list's (5, n), (n,) and (3, n)."""
    is_far = far.any(axis=0)
    among_far = _train_among(values, np.flatnonzero(is_spurious & is_far), far)
    return among_far or _train_among(values, np.flatnonzero(is_spurious & ~is_far), far)


def _train_among(values: np.ndarray, aside: np.ndarray, far: np.ndarray) -> int:
    """`aside` has the indices of some pulses that were set aside."""
    fewest = max(FEWEST_PULSES, LEAST_SHARE * values.shape[1])
    if len(aside) < fewest:
        return 0
    is_kindred, is_alike = _largest_cluster(values[:, aside])
    train = aside[is_alike]
    if len(train) < fewest:
        return 0

    far_signs = list(itertools.compress(SIGNS, far[:, train].mean(axis=1) > 0.5))
    has_one_rf = len(train) >= ONE_RF_SHARE * is_kindred.sum()
    if has_one_rf and "RF" in far_signs and len(far_signs) > 1:
        return len(train)
    times = arrival_times(values[None])[0, train]
    most_chance = MOST_CHANCE_IF_FAR if has_one_rf and far_signs else MOST_CHANCE
    is_regular = irregularity(times) < MOST_IRREGULARITY
    return len(train) if is_regular and chance_of_regularity(times) < most_chance else 0


def _largest_cluster(pulses: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Flags the pulses (5, n) with the width and angle of one, and those with its RF too.

    That one is the pulse that most others are like. NaN is like anything.
    """
    log_rf = np.log(pulses[RF])
    log_pw = np.log(pulses[PW])
    differ_in_pw = np.abs(log_pw - log_pw[:, None]) > ALIKE_PW
    differ_in_aoa = np.abs(degrees_between(pulses[AOA], pulses[AOA, :, None])) > ALIKE_AOA_DEG
    differ_in_rf = np.abs(log_rf - log_rf[:, None]) > ALIKE_RF
    are_kindred = ~(differ_in_pw | differ_in_aoa)
    are_alike = are_kindred & ~differ_in_rf
    centre = are_alike.sum(axis=1).argmax()
    return are_kindred[centre], are_alike[centre]
