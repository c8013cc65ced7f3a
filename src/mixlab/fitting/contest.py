"""One generation of a search: starts climb on one summary of the data, and are ranked on another."""

from dataclasses import replace
from typing import Any, NamedTuple, cast

import numpy as np

from mixlab.fitting import faults, starts
from mixlab.fitting.bins import Data
from mixlab.fitting.climb import Climbs, climb
from mixlab.fitting.covariances import AnyConstraints, Covariances
from mixlab.fitting.points import share
from mixlab.fitting.rounding import rounded_log_joint
from mixlab.fitting.rows import Rows
from mixlab.fitting.stacks import Normals, join, repeated, select
from mixlab.inputs import Array

KEPT = 4  # distinct maxima that go on to the next generation
ROUGH = 3e-3  # the tolerance of a climb that is only to be ranked
JUDGED = 400_000  # numbers in a working array, when maxima are ranked


class Maxima(NamedTuple):
    """The elite of an evolutionary search: a stack of the best distinct maxima so far, best first."""

    mixtures: Normals
    scores: Array  # the rounded log-likelihood
    converged: np.ndarray
    believable: np.ndarray
    support: float  # the share of the last climbs that ended as high as the best


class Contest:
    """Climbs on the summary `climbed`. The finer `judge`, which has other accidents, ranks them."""

    def __init__(self, data: Data, climbed: Data, judge: Data) -> None:
        self.data, self.climbed, self.judge = data, climbed, judge
        self.alike = 0.01 + 2e-5 * data.n  # log-likelihoods this close belong to one maximum
        self.slight = 5 * self.alike  # a gain this small is no progress
        self.sampled = isinstance(data, Rows) and climbed is not data.distinct
        if self.sampled:
            self.slight += 3 * data.n / len(climbed.counts)  # a sample's noise, at the data's scale

    def run(
        self, constraints: AnyConstraints, entrants: Normals, elite: Maxima | None = None, cycles: int = 12
    ) -> Maxima | None:
        """Climb from the entrants, and rank them with the present elite."""
        entrants, to_beat = constraints.conform(entrants), -np.inf
        if elite is not None:
            to_beat = self.climbed.e_step(elite.mixtures)[1].min()
            entrants = join(elite.mixtures, entrants)
        return self.ranked(constraints, climb(self.climbed, constraints, entrants, ROUGH, cycles, to_beat))

    def scored(self, constraints: AnyConstraints, mixtures: Normals) -> tuple[Array, Any]:
        """The rounded log joints on the judge, and their log-likelihoods."""
        log_joint = rounded_log_joint(self.judge, self.data.resolution, constraints, mixtures, faults.ROUNDS)
        return log_joint, share(log_joint, self.judge.counts)[1]

    def least_worth(self, constraints: AnyConstraints, elite: Maxima) -> float:
        """What a table's best maximum loses without its least useful component, once the others move in."""
        k = constraints.k
        fewer = replace(cast(Covariances, constraints), k=k - 1)
        rest = starts.without(repeated(select(elite.mixtures, 0), k), np.arange(k))
        ends = climb(self.climbed, fewer, rest, ROUGH, 6).mixtures
        scores = [self.scored(fewer, select(ends, j))[1] for j in range(k)]
        return float(elite.scores[0] - np.nanmax(scores, initial=-np.inf))

    def ranked(self, constraints: AnyConstraints, climbs: Climbs) -> Maxima | None:
        """The best distinct ends of the climbs that can be believed; failing those, the least bad."""
        order = np.argsort(-climbs.logliks, kind="stable")[: np.isfinite(climbs.logliks).sum()]
        if not len(order):
            return None
        order = order[np.diff(climbs.logliks[order], prepend=np.inf) < -self.alike]
        mixtures, converged = select(climbs.mixtures, order), climbs.converged[order]
        scores, count = self._judged(constraints, mixtures, converged)
        ranking = np.lexsort((-scores, count, np.isnan(scores)))
        safe = converged & (count == 0) & ~np.isnan(scores)  # the others may yet be on their way to a spike
        kept = ranking[np.union1d(np.arange(min(KEPT, len(ranking))), safe[ranking].argmax())]
        support = np.mean(climbs.logliks > climbs.logliks[order[kept[0]]] - self.slight)
        return Maxima(select(mixtures, kept), scores[kept], converged[kept], count[kept] == 0, float(support))

    def _judged(
        self, constraints: AnyConstraints, mixtures: Normals, converged: np.ndarray
    ) -> tuple[Array, Array]:
        """Each mixture's score, and how many of its components have a fault.

        They are judged a few at a time, to save memory. Those that cannot be kept are not tested for chance.
        """
        size, judge = len(converged), self.judge
        scores, count = np.full(size, -np.inf), np.full(size, np.inf)
        at_once = max(JUDGED // (len(judge.counts) * mixtures.means[0].size), 1)
        for first in range(0, size, at_once):
            part = slice(first, first + at_once)
            some = select(mixtures, part)
            log_joint, scores[part] = self.scored(constraints, some)
            better = (count == 0) & (scores > scores[part].max())
            if better.sum() < KEPT or (converged[part].any() and not converged[better].any()):
                chance = faults.by_chance(
                    judge, judge.seen, self.data.resolution, constraints, some, log_joint
                )
                faulty = chance | faults.twins(some).any(axis=-1) | faults.empty(self.data, some)
                count[part] = faulty.sum(axis=-1)
        return scores, count
