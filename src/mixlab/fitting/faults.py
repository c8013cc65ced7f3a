"""Maxima that should not be believed."""

from itertools import combinations

import numpy as np

from mixlab.em import Mixture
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


def spurious(points: Values, rules: Rules, mixture: Mixture) -> list[int]:
    """The components that are spikes by chance. Any data set has such maxima, and they can be very high.

    A spike is collapsed; or has four fifths of the data under it on one or two values; or holds under
    eight values and is 25 times narrower than its neighbour. A spike is real if it holds a quarter of
    the data, or if no other component could have produced it: one value 8 sds from all of them,
    four values 4 sds away, and never nearer than 3.
    """
    if rules.sds != "free" or mixture.k == 1:
        return []
    weights, means, sds = mixture.weights, mixture.means, mixture.sds
    lows = np.searchsorted(points.x, means - 2.5 * sds)
    highs = np.searchsorted(points.x, means + 2.5 * sds, side="right")
    collapsed = rules.collapsed(mixture)
    found = []
    for j in np.flatnonzero(rules.free[2] & (highs - lows < 200)).tolist():
        under = np.sort(points.counts[lows[j] : highs[j]])
        count = weights[j] * points.cumulative[-1]
        distances = abs(means[j] - means) / sds
        distances[j] = np.inf
        apart, neighbour = distances.min(), distances.argmin()
        if (
            collapsed[j]
            or under[-2:].sum() >= 0.8 * under.sum()
            or (count < 8 and 25 * sds[j] < sds[neighbour])
        ):
            real = weights[j] >= 0.25 or apart > max(3, 8 / count**0.5)
            if not real or under.sum() < count / 2:  # the latter sits on a point of a summary, not on data
                found.append(j)
    return found
