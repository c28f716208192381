"""pytorch-ood's detectors, on the same activations as ours: `pip install --no-deps pytorch-ood`."""

import importlib.util
import sys
from functools import cache

import numpy as np
import torch
from sklearn.decomposition import PCA

from jamscope import Activations

# Its Mahalanobis has a singular covariance where there are fewer examples than values, so it is
# also tried on so many principal components. The `paper` pipeline fits on 600 examples.
COMPONENTS = 128


@cache
def is_installed() -> bool:
    return importlib.util.find_spec("pytorch_ood") is not None


def scores(fitting: Activations, tested: Activations) -> dict[str, np.ndarray]:
    """Each detector's scores (tested,) with its default settings, by name."""
    _skip_package_imports()
    from pytorch_ood.detector.knn import KNN
    from pytorch_ood.detector.mahalanobis import Mahalanobis
    from pytorch_ood.detector.openmax import OpenMax

    labels = torch.from_numpy(fitting.labels)

    def by_features(
        detector: KNN | Mahalanobis, fitted_on: np.ndarray, tested_on: np.ndarray
    ) -> np.ndarray:
        detector.fit_features(torch.from_numpy(fitted_on), labels)
        return detector.predict_features(torch.from_numpy(tested_on)).numpy()

    # A detector's first argument is a network. None is needed, since it is given activations.
    whole = (fitting.embedding, tested.embedding)
    pca = PCA(COMPONENTS, svd_solver="full").fit(fitting.embedding)
    reduced = [pca.transform(embedding) for embedding in whole]
    openmax = OpenMax(None, alpha=fitting.logits.shape[1])
    openmax.fit_logits(torch.from_numpy(fitting.logits), labels)
    return {
        "Mahalanobis": by_features(Mahalanobis(None), *whole),
        "kNN": by_features(KNN(None), *whole),
        "kNN, k = 1": by_features(KNN(None, k=1), *whole),
        f"Mahalanobis, {COMPONENTS} components": by_features(Mahalanobis(None), *reduced),
        "OpenMax": openmax.predict_logits(torch.from_numpy(tested.logits)).numpy(),
    }


@cache
def _skip_package_imports() -> None:
    """Its __init__ files import torchvision, for data sets that the three detectors do not need."""
    for package in ("pytorch_ood", "pytorch_ood.detector"):
        spec = importlib.util.find_spec(package)
        sys.modules[package] = importlib.util.module_from_spec(spec)
