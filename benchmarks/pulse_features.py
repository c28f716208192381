"""Races the 52 features against a loop over libraries: `python -m benchmarks.pulse_features`."""

import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

import librosa
import numpy as np
import scipy.stats
from statsmodels.tsa.stattools import acf

from benchmarks.markdown import table
from benchmarks.shared import CONFIG
from jamscope.contracts.batch import batches
from jamscope.model.stages import features_of
from jamscope.plugin import Backend, PulseList, draw
from jamscope_plugins.transforms import ACF, MFCC, Statistics

SEED = 0
LISTS_PER_LABEL = 500
ROUNDS = 3
TRANSFORMS = (Statistics(), ACF(), MFCC())  # the paper's feature set F4
# The same features in the libraries' terms, with the transforms' default sizes.
MOMENTS = (np.mean, np.std, scipy.stats.skew, scipy.stats.kurtosis)
LAGS = 10
MFCC_SIZES = {"n_mfcc": 10, "n_fft": 64, "hop_length": 32, "n_mels": 12}


class Timed(NamedTuple):
    features: np.ndarray  # (lists, 52)
    seconds: float


def library_features(pulse_list: PulseList) -> np.ndarray:
    """(52,), by SciPy, statsmodels and librosa, which the paper names."""
    rf, pri, width = pulse_list.values[:3]
    moments = [moment(values) for values in (rf, pri, width) for moment in MOMENTS]
    correlations = []
    cepstra = []
    for values in (rf, pri):
        correlations.append(acf(values, nlags=LAGS)[1:])  # lag 0 is always 1
        by_frame = librosa.feature.mfcc(y=values - values.mean(), **MFCC_SIZES)
        cepstra.append(by_frame.mean(axis=1))
    return np.concatenate([moments, *correlations, *cepstra])


def our_features(lists: Sequence[PulseList], backend: Backend) -> np.ndarray:
    return np.vstack([features_of(TRANSFORMS, batch) for batch in batches(lists, backend)])


def fastest(compute: Callable[[], np.ndarray]) -> Timed:
    """The best of a few rounds, since the first pays for imports and compilation."""
    seconds = []
    for _ in range(ROUNDS):
        started = time.perf_counter()
        features = compute()
        seconds.append(time.perf_counter() - started)
    return Timed(features, min(seconds))


def main() -> None:
    pipeline = CONFIG.pipeline("paper_mlp")
    backend = CONFIG.backend(pipeline)
    plan = pipeline.scenario.plan("bench", pipeline.taught, SEED, LISTS_PER_LABEL)
    lists = list(draw(plan, "simulating"))

    theirs = fastest(lambda: np.array([library_features(pulse_list) for pulse_list in lists]))
    ours = fastest(lambda: our_features(lists, backend))
    differences = np.abs(ours.features - theirs.features) / (1 + np.abs(theirs.features))
    cells = {
        "lists": len(lists),
        "the loop, µs a list": f"{1e6 * theirs.seconds / len(lists):.0f}",
        "ours": f"{1e6 * ours.seconds / len(lists):.1f}",
        "times as fast": f"{theirs.seconds / ours.seconds:.0f}",
        "largest difference / (1 + value)": f"{differences.max():.0e}",
    }
    print(table(list(cells), [list(cells.values())]))


if __name__ == "__main__":
    main()
