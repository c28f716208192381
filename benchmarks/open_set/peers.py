"""pytorch-ood's detectors, on the same activations as ours: `pip install --no-deps pytorch-ood`."""

import importlib
import importlib.util
import sys

import torch
from sklearn.decomposition import PCA


def scores(fitting, tested):
    """Each detector's scores with its default settings, by name; nothing if pytorch-ood is missing."""
    if "pytorch_ood" not in sys.modules:
        if not importlib.util.find_spec("pytorch_ood"):
            return {}
        # Its __init__ files import torchvision, for data sets. The three detectors do not need that.
        for package in ("pytorch_ood", "pytorch_ood.detector"):
            sys.modules[package] = importlib.util.module_from_spec(importlib.util.find_spec(package))
    knn, mahalanobis, openmax = (
        importlib.import_module(f"pytorch_ood.detector.{name}") for name in ("knn", "mahalanobis", "openmax")
    )
    labels = torch.from_numpy(fitting.labels)
    stored, new = torch.from_numpy(fitting.embedding), torch.from_numpy(tested.embedding)
    detectors = {"Mahalanobis": mahalanobis.Mahalanobis(None), "kNN": knn.KNN(None), "kNN, k = 1": knn.KNN(None, k=1)}
    found = {name: each.fit_features(stored, labels).predict_features(new) for name, each in detectors.items()}
    # Its covariance is singular where there are fewer examples than values, so it also gets fewer values.
    reduce = PCA(128, svd_solver="full").fit(fitting.embedding).transform
    few, new = (torch.from_numpy(reduce(each.embedding)) for each in (fitting, tested))
    found["Mahalanobis, 128 components"] = mahalanobis.Mahalanobis(None).fit_features(few, labels).predict_features(new)
    fitted = openmax.OpenMax(None, alpha=fitting.logits.shape[1]).fit_logits(torch.from_numpy(fitting.logits), labels)
    found["OpenMax"] = fitted.predict_logits(torch.from_numpy(tested.logits))
    return {name: each.numpy() for name, each in found.items()}
