"""One EM for two species, with a joint at each place where students go wrong.

`Recipe()` is the right answer. A mistake replaces one of its fields, and so predicts what a
function with that mistake returns. Two mistakes replace two fields.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from mixlab import em
from mixlab.inputs import Array

LOG_OF_SMALLEST = -700  # the exponential of much less than this is 0.0
LOG_OF_FAINT = -12  # below this, adding a tiny number to a density can change the answer


@dataclass(frozen=True)
class Recipe:
    weights_in_bayes: Callable = lambda weights: weights
    weights_in_loglik: Callable = lambda weights: weights
    assign: Callable = lambda shares, distances: shares
    centre: Callable = lambda old, new: new
    divisor: Callable = lambda totals: totals
    root: Callable = np.sqrt
    floored: Callable = lambda root, variances, floor: np.maximum(root(variances), floor)
    log_constant: float = 0  # added to each fish's log density
    rounds: Callable = lambda asked: asked
    lag: int = 0  # how many rounds old the reported log-likelihood is
    may_stop: Callable = lambda gains: False  # given each round's gain up to now
    may_swap: bool = False
    in_logs: bool = True


@dataclass
class Run:
    """What a recipe does on one input."""

    answers: list[Sequence[float]] = field(default_factory=list)  # any of these may be returned
    breaks: bool = False  # a species or a spread all but vanished, so anything may happen
    lowest_density: float = 0  # the log of the smallest that any fish had, under the mixture
    lowest_joint: float = 0  # and under one species


def _e_step(recipe: Recipe, run: Run, x: Array, parameters: Sequence[float]) -> tuple[Array, float]:
    w, mu1, sd1, mu2, sd2 = parameters
    weights, means = np.array([[w], [1 - w]]), np.array([mu1, mu2])
    normals = em.Mixture(np.ones(2), means, np.array([sd1, sd2]), check=False).log_joint(x)
    shares, _ = em.bayes(normals + np.log(recipe.weights_in_bayes(weights)))
    densities = np.logaddexp(*(normals + np.log(recipe.weights_in_loglik(weights))))
    run.lowest_density = min(run.lowest_density, densities.min())
    run.lowest_joint = min(run.lowest_joint, normals.min())
    return recipe.assign(shares, abs(x - means[:, None])), densities.sum() + len(x) * recipe.log_constant


def _m_step(
    recipe: Recipe, run: Run, x: Array, shares: Array, floor: float, old_means: Sequence[float] = ()
) -> tuple[float, ...]:
    totals, means, variances = em.moments(x, shares)
    squares = totals * (variances + (means - recipe.centre(old_means or means, means)) ** 2)
    sds = recipe.floored(recipe.root, squares / recipe.divisor(totals), floor)
    run.breaks |= not (recipe.divisor(totals).min() > 1e-4 and sds.min() > 1e-4)
    return totals[0] / len(x), means[0], sds[0], means[1], sds[1]


def _orders(recipe: Recipe, answer: Sequence[float]) -> list[Sequence[float]]:
    w, mu1, sd1, mu2, sd2, *rest = answer
    return [answer, (1 - w, mu2, sd2, mu1, sd1, *rest)] if recipe.may_swap else [answer]


def responsibilities(recipe: Recipe, lengths: list[float], parameters: Sequence[float]) -> Run:
    run = Run()
    run.answers.append(_e_step(recipe, run, np.array(lengths), parameters)[0][0])
    return run


def refit(recipe: Recipe, lengths: list[float], shares: list[float], floor: float) -> Run:
    run, both = Run(), np.array([shares, 1 - np.array(shares)])
    run.answers += _orders(recipe, _m_step(recipe, run, np.array(lengths), recipe.assign(both, -both), floor))
    return run


def fit_two_species(
    recipe: Recipe, lengths: list[float], start: Sequence[float], rounds: int, floor: float
) -> Run:
    run, x, parameters = Run(), np.array(lengths), start
    shares, loglik = _e_step(recipe, run, x, parameters)
    logliks, gains, stopped = [loglik], [], []
    for _ in range(recipe.rounds(rounds)):
        previous, parameters = parameters, _m_step(recipe, run, x, shares, floor, parameters[1::2])
        if run.breaks:
            return run
        shares, loglik = _e_step(recipe, run, x, parameters)
        gains.append(loglik - logliks[-1])
        logliks.append(loglik)
        if recipe.may_stop(gains):  # the test for stopping can stand on either side of each update
            stopped += [(*previous, logliks[-2]), (*parameters, logliks[-2]), (*parameters, loglik)]
    if len(logliks) <= recipe.lag:
        run.breaks = True
        return run
    for answer in [(*parameters, logliks[-1 - recipe.lag]), *stopped]:
        run.answers += _orders(recipe, answer)
    return run
