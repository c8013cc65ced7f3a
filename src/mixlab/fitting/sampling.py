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


def for_fit(
    x: Array, counts: Array, fit: MultivariateMixture, size: int, seed: int
) -> tuple[np.ndarray, Array]:
    """As `draw`, favouring the small components of `fit`, and with each one's share as in all the rows."""
    odds, totals = np.empty(len(x)), np.zeros(fit.k)
    for first in range(0, len(x), 4096):
        block = slice(first, first + 4096)
        responsibilities, _ = em.e_step(x[block], fit)
        odds[block] = responsibilities @ (1 / fit.weights)
        totals += counts[block] @ responsibilities
    kept, weights = draw(counts, _chances(counts, odds), size, seed)
    responsibilities, _ = em.e_step(x[kept], fit)
    return kept, weights * (responsibilities @ (totals / np.maximum(weights @ responsibilities, 1e-300)))


def _chances(counts: Array, odds: Array) -> Array:
    """Four fifths of the draws go by the counts alone."""
    favour = counts * odds
    return 0.8 / counts.sum() * counts + 0.2 / favour.sum() * favour


def draw(counts: Array, chances: Array, size: int, seed: int) -> tuple[np.ndarray, Array]:
    """The positions of about `size` rows, and counts with which they stand for all."""
    kept = np.flatnonzero(np.random.default_rng(seed).uniform(0, 1 / size, len(chances)) < chances)
    weights = counts[kept] / np.minimum(size * chances[kept], 1)
    return kept, weights * (counts.sum() / weights.sum())
