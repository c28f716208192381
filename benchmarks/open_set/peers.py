"""pytorch-ood's detectors, on the same activations as ours."""

import importlib.util
import sys
from functools import cache
from types import ModuleType
from typing import Any

import numpy as np
import torch
from sklearn.decomposition import PCA

from jamscope import Activations

# Its Mahalanobis has a singular covariance where there are fewer examples than values, so it is
# also tried on so many principal components. The `paper` pipeline fits on 600 examples.
COMPONENTS = 128


def scores(fitting: Activations, tested: Activations) -> dict[str, np.ndarray]:
    """Each detector's scores (tested,) with its default settings, by name."""
    ood = detectors()
    labels = torch.from_numpy(fitting.labels)

    def by_features(detector: Any, fitted_on: np.ndarray, tested_on: np.ndarray) -> np.ndarray:
        detector.fit_features(torch.from_numpy(fitted_on), labels)
        return detector.predict_features(torch.from_numpy(tested_on)).numpy()

    # A detector's first argument is a network. None is needed, since it is given activations.
    whole = (fitting.embedding, tested.embedding)
    pca = PCA(COMPONENTS, svd_solver="full").fit(fitting.embedding)
    reduced = [pca.transform(embedding) for embedding in whole]
    openmax = ood.OpenMax(None, alpha=fitting.logits.shape[1])
    openmax.fit_logits(torch.from_numpy(fitting.logits), labels)
    return {
        "Mahalanobis": by_features(ood.Mahalanobis(None), *whole),
        "kNN": by_features(ood.KNN(None), *whole),
        "kNN, k = 1": by_features(ood.KNN(None, k=1), *whole),
        f"Mahalanobis, {COMPONENTS} components": by_features(ood.Mahalanobis(None), *reduced),
        "OpenMax": openmax.predict_logits(torch.from_numpy(tested.logits)).numpy(),
    }


@cache
def detectors() -> ModuleType:
    """The package's own __init__ is skipped: it imports torchvision, for its data sets."""
    spec = importlib.util.find_spec("pytorch_ood")
    sys.modules["pytorch_ood"] = importlib.util.module_from_spec(spec)
    return importlib.import_module("pytorch_ood.detector")
