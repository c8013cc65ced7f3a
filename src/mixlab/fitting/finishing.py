"""Taking a maximum from a summary to all the data, in a few passes over the data."""

from dataclasses import dataclass

import numpy as np

from mixlab.fitting.bins import Data
from mixlab.fitting.climb import climb
from mixlab.fitting.convergence import TOLERANCE, move
from mixlab.fitting.covariances import AnyConstraints
from mixlab.fitting.stacks import Normals, repeated, select, unflatten, vector
from mixlab.inputs import Array

WORK = 25_000_000  # cycles × points × means: what a climb may spend on a flat likelihood
PASSES = 8


@dataclass(frozen=True)
class Corrected:
    """A summary whose moments are corrected by how far they fell short of the data's, at a mixture nearby."""

    summary: Data
    shortfall: Array

    @property
    def n(self) -> float:
        return self.summary.n

    @property
    def counts(self) -> Array:
        return self.summary.counts

    def e_step(self, mixture: Normals) -> tuple[Normals, Array]:
        """The summary's log-likelihood peaks elsewhere, so it is given as level wherever it is finite."""
        moments, loglik = self.summary.e_step(mixture)
        return unflatten(vector(moments) + self.shortfall, moments), 0 * loglik


@np.errstate(all="ignore")  # a correction that goes astray gives NaN, and is undone
def finish(
    data: Data, summary: Data, constraints: AnyConstraints, mixture: Normals, goal: float
) -> tuple[Normals, bool]:
    """The maximum of `data` near `mixture`, and whether the climb to it converged.

    A summary's rounds respond to a change of the parameters much as the data's do. So one pass over the
    data measures the summary's error, and the slow work is done on the corrected summary: a control variate.
    Where that fails, the data itself is climbed, for as long as there is hope of the log-likelihood `goal`.
    """
    cycles = min(max(WORK // (len(summary.counts) * mixture.means.size), 100), 1500)
    if len(summary.counts) >= len(data.counts):
        return _climb(data, constraints, mixture, TOLERANCE, cycles)
    tolerance = min(0.1 / np.sqrt(data.n), 1e-4)  # about a tenth of a standard error
    mixture, _ = _climb(summary, constraints, mixture, 10 * tolerance, cycles)
    best, height, last_move = mixture, -np.inf, 0.0
    for _ in range(PASSES):
        moments, loglik = data.e_step(mixture)
        if not loglik > height:
            break
        best, height = mixture, float(loglik)
        corrected = Corrected(summary, vector(moments) - vector(summary.e_step(mixture)[0]))
        mixture, converged = _climb(corrected, constraints, mixture, tolerance, 30)
        this_move = float(np.linalg.norm(move(best, mixture)))
        if converged and this_move**2 < tolerance * max(last_move, this_move + 1e-300):
            return mixture, True
        last_move = this_move
    return _climb(data, constraints, best, tolerance, 30, goal)


def _climb(
    data: Data | Corrected,
    constraints: AnyConstraints,
    start: Normals,
    tolerance: float,
    cycles: int,
    goal: float = -np.inf,
) -> tuple[Normals, bool]:
    """One climb. If it empties a component, the start is given back."""
    mixtures, logliks, converged = climb(data, constraints, repeated(start, 1), tolerance, cycles, goal)
    return (select(mixtures, 0), bool(converged[0])) if np.isfinite(logliks[0]) else (start, False)
