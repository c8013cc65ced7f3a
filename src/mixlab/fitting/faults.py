"""Maxima that should not be believed."""

from itertools import combinations

import numpy as np

from mixlab.em import ROOT_2PI, Mixture
from mixlab.fitting.rules import Rules
from mixlab.fitting.values import Values


def twins(mixture: Mixture) -> list[tuple[int, int]]:
    """The pairs of components that are the same normal, to a thousandth of an sd."""
    means, sds = mixture.means.tolist(), mixture.sds.tolist()
    return [
        (i, j)
        for i, j in combinations(range(mixture.k), 2)
        if max(abs(means[i] - means[j]), abs(sds[i] - sds[j])) < 1e-3 * sds[i]
    ]


def empty(points: Values, mixture: Mixture) -> list[int]:
    """The components that hold less than a hundredth of one value."""
    return np.flatnonzero(mixture.weights * points.cumulative[-1] < 0.01).tolist()


def spurious(points: Values, rules: Rules, mixture: Mixture) -> list[int]:
    """The components that are spikes and no group. Any data set has such maxima, and they can be very high.

    docs/method.md puts these tests in words.
    """
    if rules.sds != "free" or mixture.k == 1:
        return []
    weights, means, sds = mixture.weights, mixture.means, mixture.sds
    n, collapsed = points.cumulative[-1], rules.collapsed(mixture)
    lows = np.searchsorted(points.x, means - 2.5 * sds)
    highs = np.searchsorted(points.x, means + 2.5 * sds, side="right")
    found = []
    for j in np.flatnonzero(rules.free[2] & (highs - lows < 5000)).tolist():
        under, count = np.sort(points.counts[lows[j] : highs[j]]), weights[j] * n
        distances = abs(means[j] - means) / sds
        distances[j] = np.inf
        spike = collapsed[j] or under[-2:].sum() >= 0.8 * under.sum()
        if not spike and 25 * sds[j] < sds[distances.argmin()]:
            expected = 5 * sds[j] * n * (weights / sds) @ np.exp(-(distances**2) / 2) / ROOT_2PI
            spike = count < 8 or _surprise(under.sum(), expected) < 1.5 * np.log(n)
        if spike:
            apart = distances.min() > max(3, 8 / count**0.5)
            real = weights[j] >= 0.25 or apart or _at_a_limit(points, lows[j], highs[j])
            if not real or under.sum() < count / 2:  # the latter sits on a point of a summary, not on data
                found.append(j)
    return found


def _surprise(seen: float, expected: float) -> float:
    """The log-likelihood gained by explaining a Poisson count exactly."""
    return float(seen * np.log(seen / (expected + 1e-300)) - seen + expected)


def _at_a_limit(points: Values, low: int, high: int) -> bool:
    """Whether values[low:high] is a pile on the smallest or the largest value, as zeros or a cap make."""
    counts = points.counts
    piles = [counts[:2]] * int(low == 0) + [counts[:-3:-1]] * int(high == len(counts))
    return high - low == 1 and any(pile[0] >= max(10, 5 * pile[-1]) for pile in piles)
