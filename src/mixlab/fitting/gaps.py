"""How finely a column was recorded, judged by the gaps between its distinct values."""

import math

import numpy as np

from mixlab import inputs
from mixlab.errors import InputError
from mixlab.inputs import Array

NOISE = 1e-9  # of the data's spread: arithmetic leaves gaps this small, as between 0.3 and 20.4 − 20.1


def _noise(x: Array) -> float:
    """The widest gap between the sorted distinct values `x` that is only noise."""
    spread = x[3 * (len(x) - 1) // 4] - x[(len(x) - 1) // 4]
    return max(NOISE * spread, 1e-15 * abs(x[len(x) // 2]))


def _real_gaps(x: Array) -> tuple[Array, np.ndarray]:
    """The gaps between the values, and which of them are more than noise."""
    gaps = x[1:] - x[:-1]
    return gaps, gaps > _noise(x)


def all_alike(x: Array) -> bool:
    """Whether the values differ only by noise."""
    return x[-1] - x[0] <= len(x) * _noise(x) and not _real_gaps(x)[1].any()


def floor(x: Array) -> float:
    """The sd of the rounding error. Rounding to the nearest `gap` adds a uniform error of sd gap/√12."""
    if all_alike(x):
        raise InputError(
            "The data has only one distinct value, so no spread to fit. Add values or set floor."
        )
    span = x[-1] - x[0]
    if span < 1e20 / inputs.LARGEST:
        raise InputError(f"The values span only {span:g}, too little to square. Use a smaller unit.")
    gaps, real = _real_gaps(x)
    return float(max(gaps[real].min(), 1e-15 * span) / math.sqrt(12))


def step(x: Array, counts: Array) -> float:
    """The step to which the values were rounded, or 0 if they are all the same.

    This is the smallest gap that is common: the first decile, with each gap counted as often as the
    rarer of its two ends. So a stray 6.95 among whole numbers does not make them all finer. Gaps of nearly
    that size are averaged: whole inches, turned into whole centimetres, lie 2 or 3 apart for a step of 2.54.
    """
    gaps, real = _real_gaps(x)
    if not real.any():
        return 0.0
    typical = np.sort(_some(gaps))
    real &= gaps > typical[3 * (len(typical) - 1) // 4] / 1000  # single precision leaves coarser noise
    ends = np.flatnonzero(real)  # of each run of values that differ only by noise
    times = np.diff(np.cumsum(counts)[ends], prepend=0, append=counts.sum())
    gaps, weights = gaps[_some(ends)], np.minimum(_some(times[1:]), _some(times[:-1]))
    order = np.argsort(gaps)
    cumulative = weights[order].cumsum()
    decile = gaps[order[cumulative.searchsorted(cumulative[-1] / 10)]]
    return float(np.average(gaps, weights=weights * alike(gaps, decile)))


def alike(gaps: Array, step: float) -> np.ndarray:
    """Which gaps are about one step, and neither two nor a half."""
    return (step / 1.75 < gaps) & (gaps < 1.75 * step)


def _some(values: np.ndarray) -> np.ndarray:
    """Enough for a quantile."""
    return values[:: len(values) // 1000 + 1]
