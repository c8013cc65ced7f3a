"""`fit`, `fit_grouped` and `choose_k`."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike
from tqdm import tqdm

from mixlab import inputs
from mixlab.em import Mixture, Model, Round
from mixlab.errors import InputError
from mixlab.fitting import convergence, direct, models
from mixlab.fitting.bins import Bins
from mixlab.fitting.choice import Choice
from mixlab.fitting.constraints import Constraints, Fixed
from mixlab.fitting.convergence import MAX_ROUNDS, TOLERANCE, has_converged, rounds_from, until_converged
from mixlab.fitting.covariances import AnyConstraints
from mixlab.fitting.problem import Problem, components, is_normal, prepared
from mixlab.fitting.result import Fit, GroupedFit, ModelFit
from mixlab.fitting.rows import Rows
from mixlab.fitting.search import Search
from mixlab.fitting.stacks import Normals, select

SHORT = 500  # rows: a table this short has many maxima, and is quick to search in full
PATIENCE = 3  # k rises until this many in a row have not improved the BIC


def fit(
    x: ArrayLike,
    k: int | None = None,
    *,
    start: Model | None = None,
    rounds: int | None = None,
    method: str = "em",
    counts: ArrayLike | None = None,
    floor: Any = None,
    sds: str = "free",
    fixed: Fixed | None = None,
    covariance: str = "full",
    seed: int = 0,
) -> Fit:
    """Fit a mixture of normals by maximum likelihood, and return a `Fit`.

    x: one column of numbers, or a table with a row for each observation.
    k: how many components. The best of many starts is returned, sorted by mean.
        Maxima in which a component sits on a few values that lie close by chance are passed over.
        With neither `k` nor `start`, BIC chooses.
    start: climb from this `Mixture` or `MultivariateMixture` alone. The components keep its order.
    rounds: run exactly this many rounds from `start`, not to convergence.
    counts: how many times each value or row occurs.
    floor: the smallest sd allowed; for a table, one number or one for each column.
        By default, the smallest gap between values over √12.
    seed: for the random starts.

    For one column:
    method: "em", or "direct" for a general optimiser.
    sds: "free", "equal", or "proportional" to the means.
    fixed: parameters to hold, such as {"means": [55, None]}.

    For a table:
    covariance: "full", "diagonal", "spherical", or "tied" for one matrix that all components share.

    `start` may also be a model of your own: any object with two methods, which get `x` as a bare array.
    `log_joint(x)` returns log(weight × density), shape (n, k), and `refit(x, responsibilities)` returns
    the next model. With `counts`, each row of responsibilities is multiplied by its count over the mean
    count. The result has `mixture`, `loglik`, `history` and `converged`.
    """
    if start is None or is_normal(start):
        problem = Problem(prepared(x, counts, start), floor, sds, fixed, covariance)
        return _fit(problem, k, start, rounds, method, seed)
    models.require_model(start, "start")
    defaults = {"method": (method, "em"), "sds": (sds, "free"), "covariance": (covariance, "full")}
    unusable = [name for name, value in {"k": k, "floor": floor, "fixed": fixed}.items() if value is not None]
    unusable += [name for name, (value, default) in defaults.items() if str(value) != default]
    if unusable:
        raise InputError(
            f"{unusable[0]} is for mixtures of normals. A model of your own takes rounds and counts."
        )
    return cast(Fit, _fit_model(models.observations(x), start, rounds, counts))


def fit_grouped(
    edges: ArrayLike,
    counts: ArrayLike,
    k: int | None = None,
    *,
    start: Mixture | None = None,
    rounds: int | None = None,
    method: str = "em",
    floor: float | None = None,
    sds: str = "free",
    fixed: Fixed | None = None,
    seed: int = 0,
) -> GroupedFit:
    """Fit a mixture of normals to counts per bin, by their exact likelihood.

    edges: the bins' edges, increasing. The outer two may be infinite. Finite ones mean that nothing
        was seen beyond them.
    counts: one for each bin.

    The other arguments are those of `fit`. The result also has `deviance`, `df` and `expected`.
    """
    if start is not None and not isinstance(start, Mixture):
        raise InputError("Grouped data is one column, so start must be a Mixture.")
    problem = Problem(Bins.of(edges, counts), floor, sds, fixed)
    return cast(GroupedFit, _fit(problem, k, start, rounds, method, seed))


def choose_k(
    x: ArrayLike,
    ks: Iterable[int] | None = None,
    *,
    counts: ArrayLike | None = None,
    floor: Any = None,
    sds: str = "free",
    covariance: str = "full",
    seed: int = 0,
) -> Choice:
    """Fit several numbers of components, and compare them by BIC and AIC.

    x: one column of numbers, or a table.
    ks: the numbers to try, such as range(1, 7). By default k rises from 1 until three in a row
        have not improved the BIC.

    The keywords are those of `fit`. The result displays as a table, and has `fits[k]` and `best`.
    """
    if ks is not None:
        ks = sorted({components(k, None) for k in ks}) if np.iterable(ks) else []
        if not ks:
            raise InputError("ks must list the numbers of components to try, such as range(1, 7).")
    problem = Problem(prepared(x, counts), floor, sds, None, covariance)
    return _choose(problem, ks, seed, every_maximum=True)


def _fit(problem: Problem, k: int | None, start: Normals, rounds: int | None, method: str, seed: int) -> Fit:
    if inputs.one_of(method, "method", ("em", "direct")) == "direct" and isinstance(problem.data, Rows):
        raise InputError('method="direct" is for one column. Fit several by EM.')
    if rounds is not None and (start is None or method != "em"):
        raise InputError('rounds counts the rounds of EM from a start. Pass start=, with method="em".')
    if k is None and start is None:
        if problem.fixed is not None:
            raise InputError("fixed needs to know the number of components. Pass k or start too.")
        short_table = isinstance(problem.data, Rows) and len(problem.data.x) <= SHORT
        choice = _choose(problem, None, seed, every_maximum=short_table)
        best = (
            choice.best if method == "em" else _directly(problem, choice.best.mixture, "best of many starts")
        )
        return replace(best, how=f"{choice.verdict()} {best.how}")

    constraints = problem.constraints(components(k, start))
    if rounds is None:
        problem.require_enough(constraints)
    problem.require_suitable(constraints, start)
    if start is None:
        best = _found(problem, constraints, *Search(problem.data, seed).best(constraints))
        return best if method == "em" else _directly(problem, best.mixture, "best of many starts")
    origin = "given start, widened to the floor" if constraints.collapsed(start).any() else "given start"
    if method == "direct":
        return _directly(problem, start, origin)
    history, converged = _run(rounds_from(problem.data, constraints, start), rounds, convergence.move)
    return _result(problem, constraints, history, converged, _rounds_of_em(history, origin))


def _fit_model(x: np.ndarray, start: Model, rounds: int | None, counts: ArrayLike | None) -> ModelFit:
    times = np.ones(len(x)) if counts is None else inputs.counts_for(counts, len(x), "observation")
    history, converged = _run(models.rounds_from(x, start, times), rounds, partial(models.move, x))
    return ModelFit(tuple(history), converged, _rounds_of_em(history, "given start"), float(times.sum()))


def _run(steps: Iterator[Round], rounds: int | None, move: convergence.Move) -> tuple[list[Round], bool]:
    """The start and exactly `rounds` rounds, or as many as it takes; and whether they have converged."""
    if rounds is None:
        wanted = islice(until_converged(steps, TOLERANCE, move), MAX_ROUNDS + 1)
    else:
        wanted = islice(steps, inputs.whole(rounds, "rounds") + 1)
    history = list(tqdm(wanted, "EM", unit=" rounds", delay=1, leave=False))
    try:  # a run too short to tell is judged by the rounds that would follow
        return history, has_converged(
            [*history[-3:], *islice(steps, max(3 - len(history), 0))], TOLERANCE, move
        )
    except InputError:
        return history, False


def _rounds_of_em(history: list[Round], origin: str) -> str:
    return f"{inputs.counted(len(history) - 1, 'round')} of EM from the {origin}."


def _directly(problem: Problem, start: Mixture, origin: str) -> Fit:
    constraints = cast(Constraints, problem.constraints(start.k))
    history, converged = direct.maximise(problem.data, constraints, start)
    return _result(problem, constraints, history, converged, f"Direct maximisation from the {origin}.")


def _found(problem: Problem, constraints: AnyConstraints, mixture: Normals, converged: bool) -> Fit:
    end = next(rounds_from(problem.data, constraints, mixture))
    return _result(problem, constraints, [end], converged, "The best of many starts.")


def _result(
    problem: Problem, constraints: AnyConstraints, history: Iterable[Round], converged: bool, how: str
) -> Fit:
    labelled = tuple(Round(problem.labelled(mixture), loglik) for mixture, loglik in history)
    kind = GroupedFit if isinstance(problem.data, Bins) else Fit
    return kind(labelled, converged, how, problem.data, constraints)


def _choose(problem: Problem, ks: list[int] | None, seed: int, every_maximum: bool) -> Choice:
    """Fit each k in turn. Without `every_maximum`, a k that cannot pay for its parameters is given up."""
    problem.require_suitable(problem.constraints(1), None)
    problem.require_enough(problem.constraints(max(ks or [1])))
    most, limit = problem.most_components()
    choice, search = Choice({}, "" if ks else f"the most that {limit}"), Search(problem.data, seed)
    for k in tqdm(ks or range(1, most + 1), "Choosing k", delay=1, leave=False):
        constraints, gain, to_win = problem.constraints(k), None, -math.inf
        if choice.fits and not every_maximum:
            to_win = (math.log(problem.data.n) * constraints.free_parameters - choice.best.bic) / 2
            gain = to_win - choice.fits[k - 1].rounded_loglik
        closely = ks is not None or not choice.fits or choice.best.mixture.k == k - 1
        latest = _found(problem, constraints, *search.best(constraints, gain, to_win, closely))
        if choice.fits and latest.rounded_loglik < (previous := choice.fits[max(choice.fits)]).rounded_loglik:
            latest = _found(problem, constraints, _with_copies(previous.mixture, k), previous.converged)
        choice.fits[k] = latest
        if ks is None and k - choice.best.mixture.k == PATIENCE:
            break
    return choice


def _with_copies(mixture: Normals, k: int) -> Normals:
    """The same distribution with `k` components: the heaviest is shared among copies of itself."""
    order = np.sort(np.r_[np.arange(mixture.k), np.full(k - mixture.k, mixture.weights.argmax())])
    weights, means, spreads = select(mixture, order).parameters
    return mixture.unchecked(weights / np.bincount(order)[order], means, spreads)
