"""Finding the highest believable maximum, when no start is given."""

import numpy as np

from mixlab import inputs
from mixlab.errors import InputError
from mixlab.fitting import starts
from mixlab.fitting.bins import Data
from mixlab.fitting.climb import climb
from mixlab.fitting.contest import KEPT, Contest, Maxima
from mixlab.fitting.covariances import AnyConstraints
from mixlab.fitting.finishing import finish
from mixlab.fitting.rows import Rows
from mixlab.fitting.stacks import Normals, join, repeated, select

QUICK, THOROUGH = 16, 64  # starts in a generation
GENERATIONS = 12  # at most
CLOSE = 4.0  # a log-likelihood this far short of a goal may yet reach it
CLEAR = 10  # times a sample's noise: a component that is worth more has no rival that the sample hides
COARSE, MEDIUM, FINE = 48, 256, 2048  # bins in the summaries of long data


class Search:
    """Searches on one data set. A search for k components also grows those that it found for k − 1.

    Starts climb on a coarse summary of long data. Only the winner meets all the data.
    """

    def __init__(self, data: Data, seed: int) -> None:
        self.data, self.rng = data, np.random.default_rng(inputs.whole(seed, "seed"))
        self.fine, self.medium = data.summary(FINE), data.summary(MEDIUM)
        self.contest = Contest(data, data.summary(COARSE), self.medium)
        self.long = len(self.medium.counts) < len((data.distinct if isinstance(data, Rows) else data).counts)
        self.found: dict[int, Maxima] = {}

    @np.errstate(all="ignore")  # a start that leaves a component no data gives NaN, and is dropped
    def best(
        self,
        constraints: AnyConstraints,
        gain: float | None = None,
        to_win: float = -np.inf,
        closely: bool = True,
    ) -> tuple[Normals, bool]:
        """The best maximum found, and whether the climb to it converged.

        With `gain`, only a log-likelihood that much above the best for k − 1 is of interest; on all the data,
        that is `to_win`. The search is then quick where it falls far short of that, or clears it with ease.
        Without `closely`, a long table is searched only on its smallest sample.
        """
        k, goal = constraints.k, -np.inf
        if gain is not None and k - 1 in self.found:
            goal = self.contest.scored(constraints, select(self.found[k - 1].mixtures, 0))[1] + gain
        elite = self._first_generation(constraints, THOROUGH if gain is None else QUICK)
        if elite is None:
            raise InputError(
                "From every start, some component got no data. Use fewer components, or fix less."
            )
        if k > 1:
            elite = self._improved(constraints, elite, goal)
            if closely and self.contest.sampled:
                elite = self._on_larger_samples(constraints, elite)
        if elite.scores[0] > goal - CLOSE or self.long:
            elite = self._settled(constraints, elite, goal)
        if not elite.believable[0] and elite.scores[0] > goal:  # all of them were on their way to a spike
            afresh = self._first_generation(constraints, THOROUGH, cycles=100)
            if afresh and afresh.believable[0]:
                elite = self._settled(constraints, afresh, goal)

        self.found[k] = elite
        winner, converged = select(elite.mixtures, 0), False
        if elite.scores[0] > goal - CLOSE - self.contest.slight:
            winner, converged = finish(self.data, self.fine, constraints, winner, to_win - CLOSE)
        return constraints.sort(winner), converged

    def _first_generation(self, constraints: AnyConstraints, size: int, cycles: int = 12) -> Maxima | None:
        points, k = self.contest.climbed.points, constraints.k
        whole = constraints.floored(points.m_step(points.counts[:, None]))
        if k == 1:
            entrants = repeated(whole, 1)
        elif k - 1 not in self.found:
            entrants = starts.scattered(points, whole, k, size, self.rng)
        else:
            parents = self._parents(self.found[k - 1], size)
            grown = starts.with_one_more(points, self.data.resolution, parents, self.rng)
            entrants = join(grown, starts.scattered(points, whole, k, size // 4, self.rng))
        return self.contest.run(constraints, self._ordered(constraints, entrants), cycles=cycles)

    def _next_generation(
        self, contest: Contest, constraints: AnyConstraints, elite: Maxima, size: int
    ) -> Maxima:
        """The elite, after a contest with copies of it in which one component has moved."""
        points = contest.climbed.points
        few = min(points, self.medium.points, key=lambda each: len(each.x))  # enough to tell what adds little
        parents = starts.without_one(few, self._parents(elite, size), self.rng)
        entrants = starts.with_one_more(points, self.data.resolution, parents, self.rng)
        return contest.run(constraints, self._ordered(constraints, entrants), elite) or elite

    def _ordered(self, constraints: AnyConstraints, entrants: Normals) -> Normals:
        return entrants if constraints.nothing_fixed else starts.shuffled(entrants, self.rng)

    def _parents(self, maxima: Maxima, size: int) -> Normals:
        """A stack drawn from the maxima, with most from the best."""
        return select(maxima.mixtures, (self.rng.geometric(0.6, size) - 1) % len(maxima.scores))

    def _improved(self, constraints: AnyConstraints, elite: Maxima, goal: float) -> Maxima:
        """Move one component of the elite at a time, until several generations in a row have not helped.

        One is enough if the goal is cleared with ease, or in long data if a third of the first starts agreed.
        """
        agreed, idle = self.long and elite.support > 1 / 3, 0
        for _ in range(GENERATIONS):
            height = elite.scores[0]
            thorough = goal == -np.inf or abs(height - goal) < CLOSE
            patience = min(constraints.k + 1, 4) if thorough and not agreed else 1
            if height < goal - CLOSE or idle >= patience:
                break
            size = THOROUGH if thorough and not (agreed and self.contest.sampled) else QUICK
            elite = self._next_generation(self.contest, constraints, elite, size)
            idle += 1
            if abs(elite.scores[0] - height) > self.contest.slight:
                agreed, idle = False, 0
        return elite

    def _settled(self, constraints: AnyConstraints, elite: Maxima, goal: float) -> Maxima:
        """Let the elite finish its climbs, until its best stays believable at its peak."""
        if self.contest.sampled and self.long:  # a climb on the judge's sample would be ranked by its overfit
            return elite
        data = self.fine.summary(MEDIUM, elite.mixtures)
        for _ in range(KEPT):
            height = data.e_step(select(elite.mixtures, 0))[1].item()
            to_beat = height + max(goal - elite.scores[0], -1)
            climbs = climb(data, constraints, elite.mixtures, 1e-4, 60, to_beat)
            elite = self.contest.ranked(constraints, climbs) or elite
            if elite.converged[0] or not elite.believable[0] or elite.scores[0] < goal:
                break
        return elite

    def _on_larger_samples(self, constraints: AnyConstraints, elite: Maxima) -> Maxima:
        """Search on, for as long as a group that the sample hides could be worth more than a component."""
        contest = self.contest
        for sample in (self.medium, self.fine) if self.long else (self.medium,):
            if contest.least_worth(constraints, elite) > CLEAR * contest.slight:
                break
            contest = Contest(self.data, sample, self.fine)
            elite = contest.run(constraints, elite.mixtures) or elite
            for _ in range(GENERATIONS):
                height = elite.scores[0]
                elite = self._next_generation(contest, constraints, elite, QUICK)
                if not elite.scores[0] > height + contest.slight:
                    break
        return elite._replace(scores=self.contest.scored(constraints, elite.mixtures)[1])
