"""Finding the highest believable maximum, when no start is given."""

from typing import Any, NamedTuple

import numpy as np

from mixlab import inputs
from mixlab.errors import InputError
from mixlab.fitting import faults, starts
from mixlab.fitting.bins import Data
from mixlab.fitting.climb import Climbs, climb
from mixlab.fitting.covariances import AnyConstraints
from mixlab.fitting.finishing import finish
from mixlab.fitting.points import share
from mixlab.fitting.rounding import rounded_log_joint
from mixlab.fitting.rows import Rows
from mixlab.fitting.stacks import Normals, join, repeated, select
from mixlab.inputs import Array

QUICK, THOROUGH = 16, 64  # starts in a generation
GENERATIONS = 12  # at most
KEPT = 4  # distinct maxima that go on to the next generation
CLOSE = 4.0  # a log-likelihood this far short of a goal may yet reach it
JUDGED = 400_000  # numbers in a working array, when maxima are ranked
COARSE, MEDIUM, FINE = 48, 256, 2048  # bins in the summaries of long data


class Maxima(NamedTuple):
    """The elite of an evolutionary search: a stack of the best distinct maxima so far, best first."""

    mixtures: Normals
    scores: Array  # the rounded log-likelihood
    converged: np.ndarray
    believable: np.ndarray
    support: float  # the share of the last climbs that ended as high as the best


class Search:
    """Searches on one data set. A search for k components also grows those that it found for k − 1.

    Starts climb on a coarse summary of long data, and are ranked on a finer one, which does not share
    the coarse one's accidents. Only the winner meets all the data.
    """

    def __init__(self, data: Data, seed: int) -> None:
        self.data, self.rng = data, np.random.default_rng(inputs.whole(seed, "seed"))
        self.fine = data.summary(FINE)
        self.medium, self.coarse = data.summary(MEDIUM), data.summary(COARSE)
        self.long = len(self.medium.counts) < len((data.distinct if isinstance(data, Rows) else data).counts)
        self.alike = 0.01 + 2e-5 * data.n  # log-likelihoods this close belong to one maximum
        self.slight = 5 * self.alike  # a gain this small is no progress
        self.sampled = isinstance(data, Rows) and self.coarse is not data.distinct
        if self.sampled:
            self.slight += 3 * data.n / len(self.coarse.counts)  # a sample's noise, at the data's scale
        self.found: dict[int, Maxima] = {}

    @np.errstate(all="ignore")  # a start that leaves a component no data gives NaN, and is dropped
    def best(
        self, constraints: AnyConstraints, gain: float | None = None, to_win: float = -np.inf
    ) -> tuple[Normals, bool]:
        """The best maximum found, and whether the climb to it converged.

        With `gain`, only a log-likelihood that much above the best for k − 1 is of interest; on all the data,
        that is `to_win`. The search is then quick where it falls far short of that, or clears it with ease.
        """
        k = constraints.k
        goal = -np.inf
        if k - 1 in self.found:
            smaller = select(self.found[k - 1].mixtures, 0)
            self._focus_on(smaller)
            goal = goal if gain is None else self._scored(constraints, smaller)[1] + gain
        elite = self._contest(
            constraints, self._first_generation(constraints, THOROUGH if gain is None else QUICK)
        )
        if elite is None:
            raise InputError(
                "From every start, some component got no data. Use fewer components, or fix less."
            )
        if k > 1:
            if k - 1 not in self.found and self._focus_on(select(elite.mixtures, 0)):
                rescored = self._contest(constraints, elite.mixtures) or elite
                elite = rescored._replace(support=elite.support)
            elite = self._improved(constraints, elite, goal)
        if elite.scores[0] > goal - CLOSE or self.long:
            elite = self._settled(constraints, elite, goal)
        if not elite.believable[0] and elite.scores[0] > goal:  # all of them were on their way to a spike
            afresh = self._contest(constraints, self._first_generation(constraints, THOROUGH), cycles=100)
            if afresh and afresh.believable[0]:
                elite = self._settled(constraints, afresh, goal)

        self.found[k] = elite
        winner, converged = select(elite.mixtures, 0), False
        if elite.scores[0] > goal - CLOSE - self.slight:
            winner, converged = finish(self.data, self.fine, constraints, winner, to_win - CLOSE)
        return constraints.sort(winner), converged

    def _focus_on(self, mixture: Normals) -> bool:
        """Sample a long table again, now favouring the rows that `mixture` fits badly. Says if it did."""
        if self.sampled:
            self.medium, self.coarse = self.fine.summary(MEDIUM, mixture), self.fine.summary(COARSE, mixture)
        return self.sampled

    def _scored(self, constraints: AnyConstraints, mixtures: Normals) -> tuple[Array, Any]:
        """The rounded log joints on the medium summary, and their log-likelihoods."""
        log_joint = rounded_log_joint(self.medium, self.data.resolution, constraints, mixtures, faults.ROUNDS)
        return log_joint, share(log_joint, self.medium.counts)[1]

    def _first_generation(self, constraints: AnyConstraints, size: int) -> Normals:
        points, k = self.coarse.points, constraints.k
        whole = constraints.floored(points.m_step(points.counts[:, None]))
        if k == 1:
            return repeated(whole, 1)
        if k - 1 not in self.found:
            return starts.scattered(points, whole, k, size, self.rng)
        grown = starts.with_one_more(
            points, self.data.resolution, self._parents(self.found[k - 1], size), self.rng
        )
        return join(grown, starts.scattered(points, whole, k, size // 4, self.rng))

    def _parents(self, maxima: Maxima, size: int) -> Normals:
        """A stack drawn from the maxima, with most from the best."""
        return select(maxima.mixtures, (self.rng.geometric(0.6, size) - 1) % len(maxima.scores))

    def _improved(self, constraints: AnyConstraints, elite: Maxima, goal: float) -> Maxima:
        """Move one component of the elite at a time, until several generations in a row have not helped.

        One is enough if the goal is cleared with ease, or in long data if a third of the first starts agreed.
        """
        points, agreed, idle = self.coarse.points, self.long and elite.support > 1 / 3, 0
        for _ in range(GENERATIONS):
            height = elite.scores[0]
            thorough = goal == -np.inf or abs(height - goal) < CLOSE
            patience = min(constraints.k + 1, 4) if thorough and not agreed else 1
            if height < goal - CLOSE or idle >= patience:
                break
            parents = starts.without_one(
                points, self._parents(elite, THOROUGH if thorough else QUICK), self.rng
            )
            entrants = starts.with_one_more(points, self.data.resolution, parents, self.rng)
            elite = self._contest(constraints, entrants, elite) or elite
            idle += 1
            if abs(elite.scores[0] - height) > self.slight:
                agreed, idle = False, 0
        return elite

    def _contest(
        self, constraints: AnyConstraints, entrants: Normals, elite: Maxima | None = None, cycles: int = 12
    ) -> Maxima | None:
        """Climb from the entrants, and rank them with the present elite."""
        if not constraints.nothing_fixed:
            entrants = starts.shuffled(entrants, self.rng)
        entrants, to_beat = constraints.conform(entrants), -np.inf
        if elite is not None:
            to_beat = self.coarse.e_step(elite.mixtures)[1].min()
            entrants = join(elite.mixtures, entrants)
        return self._ranked(constraints, climb(self.coarse, constraints, entrants, 3e-3, cycles, to_beat))

    def _ranked(self, constraints: AnyConstraints, climbs: Climbs) -> Maxima | None:
        """The best distinct ends of the climbs that can be believed; failing those, the least bad."""
        order = np.argsort(-climbs.logliks, kind="stable")[: np.isfinite(climbs.logliks).sum()]
        if not len(order):
            return None
        order = order[np.diff(climbs.logliks[order], prepend=np.inf) < -self.alike]
        mixtures, converged = select(climbs.mixtures, order), climbs.converged[order]
        scores, count = self._judged(constraints, mixtures, converged)
        ranking = np.lexsort((-scores, count, np.isnan(scores)))
        safe = (converged & (count == 0) & ~np.isnan(scores))[
            ranking
        ]  # others may be on their way to a spike
        kept = ranking[np.union1d(np.arange(min(KEPT, len(ranking))), safe.argmax())]
        support = np.mean(climbs.logliks > climbs.logliks[order[kept[0]]] - self.slight)
        return Maxima(select(mixtures, kept), scores[kept], converged[kept], count[kept] == 0, float(support))

    def _judged(
        self, constraints: AnyConstraints, mixtures: Normals, converged: np.ndarray
    ) -> tuple[Array, Array]:
        """Each mixture's score, and how many of its components have a fault.

        They are judged a few at a time, to save memory. Those that cannot be kept are not tested for chance.
        """
        size = len(converged)
        scores, count = np.full(size, -np.inf), np.full(size, np.inf)
        at_once = max(JUDGED // (len(self.medium.counts) * mixtures.means[0].size), 1)
        for first in range(0, size, at_once):
            part = slice(first, first + at_once)
            some = select(mixtures, part)
            log_joint, scores[part] = self._scored(constraints, some)
            better = (count == 0) & (scores > scores[part].max())
            if better.sum() < KEPT or (converged[part].any() and not converged[better].any()):
                chance = faults.by_chance(self.medium, self.data.resolution, constraints, some, log_joint)
                faulty = chance | faults.twins(some).any(axis=-1) | faults.empty(self.data, some)
                count[part] = faulty.sum(axis=-1)
        return scores, count

    def _settled(self, constraints: AnyConstraints, elite: Maxima, goal: float) -> Maxima:
        """Let the elite finish its climbs, until its best stays believable at its peak."""
        if self.sampled and self.long:  # a climb on the judge's own sample would be ranked by its overfit
            return elite
        data = self.fine.summary(MEDIUM, elite.mixtures)
        for _ in range(KEPT):
            height = data.e_step(select(elite.mixtures, 0))[1].item()
            to_beat = height + max(goal - elite.scores[0], -1)
            climbs = climb(data, constraints, elite.mixtures, 1e-4, 60, to_beat)
            elite = self._ranked(constraints, climbs) or elite
            if elite.converged[0] or not elite.believable[0] or elite.scores[0] < goal:
                break
        return elite
