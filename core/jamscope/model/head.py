"""A linear classifier on stored embeddings: a new head, without retraining the backbone."""

import warnings

import numpy as np

from jamscope.types.arrays import Arrays

MOST_ITERATIONS = 100  # the classes are told apart long before the weights have converged
GRADIENT_TOLERANCE = 1e-5


def fit_head(embedding: np.ndarray, labels: np.ndarray, penalty: float = 1e-3) -> Arrays:
    """Softmax regression on standardised inputs, minimising mean cross-entropy + `penalty` × Σw².

    `embedding` is (N, D), and `labels` (N,) hold every number from 0 to their highest. The logits
    are `embedding @ head["kernel"] + head["bias"]`.
    """
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression
    from threadpoolctl import threadpool_limits

    mean = embedding.mean(axis=0)
    deviation = embedding.std(axis=0) + 1e-6
    standardised = ((embedding - mean) / deviation).astype(np.float64)
    # scikit-learn's penalty is Σw² / 2CN. For two classes it fits only the difference v of the two
    # logits, which are then ∓v/2, so that our Σw² is Σv² / 2.
    is_binary = labels.max() == 1
    inverse_strength = (1 if is_binary else 0.5) / (penalty * len(labels))
    regression = LogisticRegression(
        C=inverse_strength, max_iter=MOST_ITERATIONS, tol=GRADIENT_TOLERANCE
    )
    # Each step uses NumPy's BLAS and then SciPy's. The idle threads of one spin on the cores that
    # the other needs, which makes the fit several times slower than on one thread.
    with (
        threadpool_limits(1, "blas"),
        warnings.catch_warnings(action="ignore", category=ConvergenceWarning),
    ):
        regression.fit(standardised, labels)
    shares = np.array([-0.5, 0.5]) if is_binary else 1
    kernel = regression.coef_.T * shares / deviation[:, None]
    return {"kernel": kernel, "bias": regression.intercept_ * shares - mean @ kernel}
