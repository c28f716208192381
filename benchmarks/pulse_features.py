"""Races the 52 features against SciPy, statsmodels and librosa: `python -m benchmarks.pulse_features`."""

import time

import attrs
import librosa
import numpy as np
import scipy.stats
from statsmodels.tsa.stattools import acf

from benchmarks.markdown import table
from benchmarks.shared import CONFIG
from jamscope.contracts.batch import batches
from jamscope.workflows.simulate import draw
from jamscope.model.stages import transform
from jamscope_plugins.transforms import ACF, MFCC, Statistics


def one_by_one(values):
    """The features F4 of one list's values, by the libraries that the paper names."""
    moments = [each(x) for x in values[:3] for each in (np.mean, np.std, scipy.stats.skew, scipy.stats.kurtosis)]
    lags = [acf(x, nlags=10)[1:] for x in values[:2]]
    sizes = {"n_mfcc": 10, "n_fft": 64, "hop_length": 32, "n_mels": 12}
    cepstra = [librosa.feature.mfcc(y=x - x.mean(), **sizes).mean(axis=1) for x in values[:2]]
    return np.concatenate([moments, *lags, *cepstra])


def fastest(work):
    seconds = []
    for _ in range(3):
        started, result = time.perf_counter(), work()
        seconds.append(time.perf_counter() - started)
    return result, min(seconds)


if __name__ == "__main__":
    pipeline = attrs.evolve(CONFIG.pipeline("paper_mlp"), transforms=(Statistics(), ACF(), MFCC()))
    backend = CONFIG.backend(pipeline.backbone)
    lists = list(draw(pipeline.scenario.plan("bench", pipeline.taught, 0, 500), "simulating"))
    theirs, slow = fastest(lambda: np.array([one_by_one(each.values) for each in lists]))
    ours, quick = fastest(
        lambda: np.vstack([backend.numpy(transform(pipeline, each)) for each in batches(lists, backend)])
    )
    worst = np.max(np.abs(ours - theirs) / (1 + np.abs(theirs)))
    cells = [
        len(lists),
        f"{1e6 * slow / len(lists):.0f}",
        f"{1e6 * quick / len(lists):.1f}",
        f"{slow / quick:.0f}",
        f"{worst:.0e}",
    ]
    print(table(["lists", "the loop, µs a list", "ours", "times as fast", "largest difference / (1 + value)"], [cells]))
