"""A shallow classifier on stored embeddings: a new head without retraining the backbone."""

import numpy as np

from jamscope.protocols import Arrays


def fit_head(embedding: np.ndarray, labels: np.ndarray, penalty: float = 1e-3) -> Arrays:
    """Softmax regression on standardised inputs, minimising mean cross-entropy + `penalty` × Σw².

    `labels` run from 0. The logits are `embedding @ head["kernel"] + head["bias"]`.
    """
    from scipy.optimize import minimize
    from scipy.special import log_softmax

    mean, deviation = embedding.mean(axis=0), embedding.std(axis=0) + 1e-6
    x = np.column_stack([(embedding - mean) / deviation, np.ones(len(embedding))])
    wanted = np.eye(labels.max() + 1)[labels]
    decay = np.append(np.full(len(mean), penalty), 0)[:, None]

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        weights = flat.reshape(len(decay), -1)
        logs = log_softmax(x @ weights, axis=1)
        gradient = x.T @ (np.exp(logs) - wanted) / len(x) + 2 * decay * weights
        return float(np.sum(decay * weights**2) - np.sum(wanted * logs) / len(x)), gradient.ravel()

    start = np.zeros(len(decay) * wanted.shape[1])
    weights = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 100}).x.reshape(len(decay), -1)
    kernel = weights[:-1] / deviation[:, None]
    return {"kernel": kernel, "bias": weights[-1] - mean @ kernel}
