"""A long table's sample. It favours the rows that a small group might need, and is weighted to undo that."""

import numpy as np

from mixlab import em
from mixlab.inputs import Array
from mixlab.multivariate import MultivariateMixture


def by_distance(x: Array, counts: Array, whole: MultivariateMixture) -> Array:
    """Each row's chance in one draw, favouring those that are far from the mean of the `whole`."""
    squares = np.zeros(len(x))
    for column, mean, sd in zip(x.T, whole.means[0], whole.sds[0], strict=True):
        squares += ((column - mean) / sd) ** 2
    return _chances(counts, squares**2)


def by_component(x: Array, counts: Array, fit: MultivariateMixture) -> Array:
    """Each row's chance in one draw, favouring those of the small components of `fit`."""
    blocks = np.array_split(x, len(x) // 4096 + 1)
    return _chances(counts, np.concatenate([em.e_step(rows, fit)[0] @ (1 / fit.weights) for rows in blocks]))


def _chances(counts: Array, odds: Array) -> Array:
    """Four fifths of the draws go by the counts alone."""
    favour = counts * odds
    return 0.8 / counts.sum() * counts + 0.2 / favour.sum() * favour


def draw(counts: Array, chances: Array, size: int, seed: int) -> tuple[np.ndarray, Array]:
    """The positions of about `size` rows, and counts with which they stand for all."""
    kept = np.flatnonzero(np.random.default_rng(seed).uniform(0, 1 / size, len(chances)) < chances)
    weights = counts[kept] / np.minimum(size * chances[kept], 1)
    return kept, weights * (counts.sum() / weights.sum())
