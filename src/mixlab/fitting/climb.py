"""Two ways up the likelihood by EM: round by round with a history, or a whole batch with shortcuts."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mixlab import inputs
from mixlab.em import Mixture, Round
from mixlab.fitting.bins import Data
from mixlab.fitting.rules import Rules
from mixlab.inputs import Array
from mixlab.progress import progress

TOLERANCE = 1e-8  # the distance left to the maximum, in the units of `_scale`
MAX_ROUNDS = 20_000
NOISE = 1e-14  # a move this small is rounding


def pack(mixture: Mixture) -> Array:
    """The parameters as one array, (3, ..., k)."""
    return np.array([mixture.weights, mixture.means, mixture.sds])


def unpack(parameters: Array) -> Mixture:
    return Mixture(*parameters, check=False)


def _scale(parameters: Array) -> Array:
    """Moves are measured against the component's own weight and sd, so no unit or origin matters."""
    return parameters[[0, 2, 2]]


def arrived(history: list[Round], tolerance: float = TOLERANCE) -> bool:
    """Whether the distance left is small.

    Near a maximum each move is a steady fraction of the one before, so the moves still to come
    add up to a geometric series. A small move alone proves nothing: that fraction may be 0.999.
    """
    if len(history) < 3:
        return False
    path = np.array([pack(mixture) for mixture, _ in history[-3:]])
    before, last = abs((path[1:] - path[:-1]) / _scale(path[1])).max(axis=(1, 2)).tolist()
    return last < NOISE or last * before < tolerance * (before - last)


def rounds_from(data: Data, rules: Rules, mixture: Mixture) -> Iterator[Round]:
    """`em.steps` for prepared data and under rules."""
    while True:
        loglik, found = data.expect(mixture)
        if not math.isnan(loglik):
            yield Round(mixture, float(loglik))
        inputs.all_have_data(found.totals)
        mixture = rules.maximise(found, mixture)


def run(data: Data, rules: Rules, start: Mixture, rounds: int | None) -> list[Round]:
    """Plain EM: the start and then exactly `rounds` rounds, or as many as it takes to converge."""
    history: list[Round] = []
    steps = rounds_from(data, rules, start)
    most, label = (MAX_ROUNDS, "EM rounds, at most") if rounds is None else (rounds, "EM rounds")
    with np.errstate(over="ignore", invalid="ignore"):  # all_have_data names what went wrong
        for _ in progress(range(most + 1), label):
            history.append(next(steps))
            if rounds is None and arrived(history):
                break
    return history


class Peaks(NamedTuple):
    """Where a batch of climbs ended."""

    parameters: Array  # (3, batch, k)
    logliks: Array  # (batch,), -inf where a component was emptied
    converged: np.ndarray  # (batch,)

    def only(self, which: list[int]) -> "Peaks":
        return Peaks(self.parameters[:, which], self.logliks[which], self.converged[which])


def climb(data: Data, rules: Rules, starts: Array, tolerance: float, cycles: int) -> Peaks:
    """EM from every start (3, batch, k) at once, sped up by SQUAREM (Varadhan and Roland, 2008).

    A cycle takes two rounds, leaps along the parabola through them, and takes a third round from
    there. A leap that lowers the log-likelihood is undone. Climbs leave the batch as they arrive.
    """
    size = starts.shape[1]
    peaks = Peaks(starts.copy(), np.full(size, -np.inf), np.zeros(size, bool))
    active, here = np.arange(size), starts
    longest, slowest = np.ones(size), np.ones(size)  # the leap allowed; rounds that the moves take to fade

    def step(mixture: Mixture) -> tuple[Array, Array]:
        loglik, found = data.expect(mixture)
        alive = found.totals.min(axis=-1) > 1e-9
        return np.where(alive, loglik, -np.inf), pack(rules.maximise(found, mixture))

    with np.errstate(all="ignore"):  # a start or leap that goes astray gets -inf and is dropped
        for _ in progress(range(cycles), "Climbing, at most"):
            _, first = step(unpack(here))
            loglik, second = step(unpack(first))
            move, bend = first - here, second - 2 * first + here
            speed, turn = (np.sqrt(((v / _scale(first)) ** 2).sum(axis=(0, 2))) for v in (move, bend))
            stride = np.nan_to_num(speed / turn).clip(1, 1e5)
            slowest = np.maximum(stride, 0.8 * slowest)
            done = speed * slowest < tolerance
            peaks.parameters[:, active], peaks.logliks[active], peaks.converged[active] = first, loglik, done
            going = ~done & (loglik > -np.inf)
            if not going.any():
                break

            stride = np.minimum(stride, longest)[:, None]
            leap = here + 2 * stride * move + stride**2 * bend
            valid = ((leap[0] > 0) & (leap[2] >= np.minimum(rules.floor, second[2]))).all(axis=-1)
            landed, third = step(rules.conform(*np.where(valid[:, None], leap, second)))
            kept = landed >= loglik - 1e-13 * abs(loglik)
            here = np.where(kept[:, None], third, second)
            longest = np.where(kept & valid, np.maximum(longest, 4 * stride[:, 0]), 1 + stride[:, 0] / 4)

            if not going.all():
                active, here, longest, slowest = active[going], here[:, going], longest[going], slowest[going]
                if data.counts.ndim == 2:
                    data = replace(data, counts=data.counts[going])
    return peaks
