"""Clusters among unit vectors, without being told how many.

Ward's method makes many small clusters. Two are merged for as long as enough of their members'
nearest neighbours lie in each other, or their centres nearly coincide. So a type that stretches
over levels or sizes stays whole. The thresholds are empirical, from the benchmarks' stand-in types.
"""

import numpy as np

STRAY = -1
SMALLEST_CLUSTER = 5
# Each point is linked to so many neighbours, or to one point in so many if that is more.
NEIGHBOURS, POINTS_PER_NEIGHBOUR = 10, 50
# Ward's clusters have about so many members, as far as these bounds on their number allow.
SEED_SIZE, FEWEST_SEEDS, MOST_SEEDS = 12, 4, 100
VOTING_ROUNDS = 2
LINKED = 0.15  # the shares of two clusters' links that lead into each other, added, merge them
ALIKE = 0.8  # and so does this cosine between their centres
# A point's closeness is its mean cosine with its three nearest. It is a stray if that is under
# NEAR, or is LOOSE under the median of its cluster.
CLOSEST, NEAR, LOOSE = 3, 0.3, 0.25


def cluster(points: np.ndarray) -> np.ndarray:
    """For `points` (N, D), the number of each one's cluster (N,), or STRAY."""
    numbers = np.full(len(points), STRAY)
    if len(points) < SMALLEST_CLUSTER:
        return numbers
    cosines = points @ points.T - 3 * np.eye(len(points))  # no point is its own neighbour
    kept = np.flatnonzero(_closeness(cosines) > NEAR)
    if len(kept) < SMALLEST_CLUSTER:
        return numbers
    cosines = cosines[np.ix_(kept, kept)]
    links = _links(cosines)
    clusters = _merge(_seed_clusters(points[kept], links), points[kept], links)
    for number in np.unique(clusters):
        members = np.flatnonzero(clusters == number)
        closeness = _closeness(cosines[np.ix_(members, members)])
        members = members[closeness > np.median(closeness) - LOOSE]
        if len(members) >= SMALLEST_CLUSTER:
            numbers[kept[members]] = number
    return numbers


def assign(point: np.ndarray, clustered: np.ndarray, numbers: np.ndarray) -> int:
    """The cluster of one more point: that of the nearest clustered one, if that is near."""
    cosines = clustered @ point
    return int(numbers[cosines.argmax()]) if cosines.max() > NEAR else STRAY


def _closeness(cosines: np.ndarray) -> np.ndarray:
    return np.sort(cosines)[:, -CLOSEST:].mean(axis=1)


def _links(cosines: np.ndarray) -> np.ndarray:
    """(N, N): 1 where one point is among the other's neighbours, and 2 where that is mutual."""
    count = len(cosines)
    neighbour_count = min(max(NEIGHBOURS, count // POINTS_PER_NEIGHBOUR), count - 1)
    neighbours = np.argsort(-cosines)[:, :neighbour_count]
    links = np.zeros(cosines.shape, np.float32)
    np.put_along_axis(links, neighbours, 1, axis=1)
    return (links + links.T) * (cosines > NEAR / 2)


def _seed_clusters(points: np.ndarray, links: np.ndarray) -> np.ndarray:
    from sklearn.cluster import AgglomerativeClustering

    count = min(max(len(points) // SEED_SIZE, FEWEST_SEEDS), MOST_SEEDS)
    clusters = AgglomerativeClustering(count).fit_predict(points)
    voters = links + np.eye(len(points), dtype=np.float32)
    for _ in range(VOTING_ROUNDS):  # each point joins the cluster of most of its neighbours
        clusters = (voters @ _one_hot(clusters)).argmax(axis=1)
    return clusters


def _merge(clusters: np.ndarray, points: np.ndarray, links: np.ndarray) -> np.ndarray:
    while True:
        _, clusters = np.unique(clusters, return_inverse=True)
        members = _one_hot(clusters)
        centres = members.T @ points
        centres /= np.linalg.norm(centres, axis=1, keepdims=True)
        link_counts = members.T @ links @ members
        link_shares = link_counts / (link_counts.sum(axis=1) + 1e-9)
        pull = (link_shares + link_shares.T) / LINKED + (centres @ centres.T > ALIKE)
        np.fill_diagonal(pull, 0)
        first, second = np.unravel_index(pull.argmax(), pull.shape)
        if pull[first, second] < 1:
            return clusters
        clusters[clusters == second] = first


def _one_hot(clusters: np.ndarray) -> np.ndarray:
    return np.eye(clusters.max() + 1, dtype=np.float32)[clusters]
