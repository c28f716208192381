"""Groups among directions, without being told how many.

Ward's method makes many small clusters. Two are merged for as long as enough of their members' nearest neighbours lie
in each other, or their centres nearly coincide. So a type that stretches over levels or sizes stays whole.
"""

import numpy as np

NEIGHBOURS, SEED_SIZE, MOST_SEEDS = 10, 12, 100
LINKED = 0.15  # the shares of two clusters' links that lead into each other, added
ALIKE = 0.8  # the cosine between centres
NEAR = 0.3  # and between a member and its neighbours; any further is a stray
LOOSE = 0.25  # and so is a member whose cosine is this far under those of the rest of its group
SMALLEST = 5


def group(z: np.ndarray) -> np.ndarray:
    """A number for each row, or −1 for a stray."""
    from sklearn.cluster import AgglomerativeClustering

    numbers, likeness = np.full(len(z), -1), z @ z.T - 3 * np.eye(len(z))
    if len(z) < SMALLEST or (kept := np.sort(likeness)[:, -3:].mean(axis=1) > NEAR).sum() < SMALLEST:
        return numbers
    z, likeness = z[kept], likeness[kept][:, kept]
    links, count = np.zeros(likeness.shape, np.float32), min(max(NEIGHBOURS, len(z) // 50), len(z) - 1)
    np.put_along_axis(links, np.argsort(-likeness)[:, :count], 1, axis=1)
    links = (links + links.T) * (likeness > NEAR / 2)
    found = AgglomerativeClustering(min(max(len(z) // SEED_SIZE, 4), MOST_SEEDS)).fit_predict(z)
    for _ in range(2):  # each joins the cluster of most of its neighbours
        found = ((links + np.eye(len(z), dtype="f")) @ _members(found)).argmax(axis=1)
    while True:
        found = np.unique(found, return_inverse=True)[1]
        members = _members(found)
        between, centres = members.T @ links @ members, members.T @ z
        centres /= np.linalg.norm(centres, axis=1, keepdims=True)
        shares = between / (between.sum(axis=1) + 1e-9)
        pull = (shares + shares.T) / LINKED + (centres @ centres.T > ALIKE)
        np.fill_diagonal(pull, 0)
        one, other = np.unravel_index(pull.argmax(), pull.shape)
        if pull[one, other] < 1:
            break
        found[found == other] = one
    for each in np.unique(found):
        rows = np.flatnonzero(found == each)
        closeness = np.sort(likeness[rows][:, rows])[:, -3:].mean(axis=1)
        if len(rows := rows[closeness > np.median(closeness) - LOOSE]) >= SMALLEST:
            numbers[np.flatnonzero(kept)[rows]] = each
    return numbers


def assign(z: np.ndarray, sample: np.ndarray, numbers: np.ndarray) -> int:
    """The group of one more direction: that of the nearest in the sample, if that is near."""
    likeness = sample @ z
    return int(numbers[likeness.argmax()]) if likeness.max() > NEAR else -1


def _members(found: np.ndarray) -> np.ndarray:
    return np.eye(found.max() + 1, dtype=np.float32)[found]
