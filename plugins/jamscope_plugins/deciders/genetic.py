"""The genetic search for a threshold that `confidence` offers beside its exact one."""

from collections.abc import Callable

import numpy as np

Penalty = Callable[[np.ndarray], np.ndarray]

# These sizes are empirical. A test checks that they reach the minimum of the exact search.
POPULATION = 64
GENERATIONS = 60
ELITE = 2  # the best genes, which pass unchanged to the next generation
TOURNAMENT = 2  # a parent is the best of so many genes drawn at random


def evolve(penalty: Penalty, candidates: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """(POPULATION,): the last generation of a search among sorted thresholds for the least penalty.

    A gene is a threshold's rank. Confidences crowd against 1, where a search over the threshold
    itself could not tell them apart.
    """
    count = len(candidates)
    genes = rng.integers(count, size=POPULATION)
    for _ in range(GENERATIONS):
        best_first = np.argsort(penalty(candidates[genes]), kind="stable")
        genes = genes[best_first]

        # The genes are in order, so the lowest index wins a tournament. A child takes two winners.
        contestants = rng.integers(POPULATION, size=(TOURNAMENT, 2, POPULATION))
        mothers, fathers = genes[contestants.min(axis=0)]

        # A mutation's size is log-uniform from one rank to all, so every scale is searched.
        directions = rng.standard_normal(POPULATION)
        sizes = count ** rng.random(POPULATION)
        blends = mothers + rng.random(POPULATION) * (fathers - mothers)
        children = np.rint(blends + directions * sizes).astype(int) % count
        genes = np.concatenate([genes[:ELITE], children[ELITE:]])
    return candidates[genes]
