"""A column of numbers, prepared for many rounds of EM."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from mixlab import inputs
from mixlab.em import Mixture, Moments, bayes, moments
from mixlab.inputs import Array

BLOCK = 49_152  # (component, value) pairs at a time, so that the working arrays stay in the cache
WIDEST = 8_192  # values at a time; OpenBLAS starts threads for dot products much longer than this


@dataclass(frozen=True, eq=False)
class Values:
    """Sorted distinct values, and how often each occurs."""

    x: Array  # (n,)
    counts: Array  # (n,), or (batch, n) for a batch of resamples

    @classmethod
    def of(cls, x: ArrayLike, counts: ArrayLike | None = None) -> Values:
        x = inputs.column(x)
        if counts is None:
            distinct, times = np.unique(x, return_counts=True)
            return cls(distinct, times.astype(float))
        counts = inputs.counts_for(counts, len(x), "value")
        distinct, which = np.unique(x[counts > 0], return_inverse=True)
        return cls(distinct, np.bincount(which, counts[counts > 0]).astype(float))

    @property
    def points(self) -> Values:
        """The data as points on a line."""
        return self

    @cached_property
    def cumulative(self) -> Array:
        return np.cumsum(self.counts)

    def quantile(self, shares: Array) -> Array:
        return self.x[np.searchsorted(self.cumulative, shares * self.cumulative[-1])]

    def floor(self, floor: float | None) -> float:
        return inputs.floor_for(self.x, floor)

    @cached_property
    def _untied(self) -> bool:
        return bool((self.counts == 1).all())

    @cached_property
    def _origin(self) -> float:
        """What to subtract from readings far from zero, whose weighted sums would lose their last digits."""
        low, middle, high = (self.x[len(self.x) * quarter // 4] for quarter in (1, 2, 3))
        return float(middle) if abs(middle) > 1000 * (high - low) else 0.0

    def expect(self, mixture: Mixture) -> tuple[Array, Moments]:
        """The E-step: the log-likelihood (...) and each component's moments."""
        width = min(max(BLOCK // mixture.means.size, 512), WIDEST)
        if len(self.x) <= width:
            return self._block(self.x, self.counts, mixture)
        logliks, parts = zip(
            *(
                self._block(self.x[i : i + width], self.counts[..., i : i + width], mixture)
                for i in range(0, len(self.x), width)
            ),
            strict=True,
        )
        # The law of total variance: the variance of the blocks' means plus the mean of their variances.
        totals, means, variances = np.moveaxis(np.array(parts), 0, -1)
        between = moments(means, totals)
        within = np.vecdot(totals, variances) / (between.totals + 1e-308)
        return np.sum(logliks, axis=0), between._replace(variances=between.variances + within)

    @staticmethod
    def share(x: Array, mixture: Mixture) -> tuple[Array, Array]:
        """The responsibilities (..., k, n) and the log density (..., n)."""
        return bayes(mixture.log_joint(x))

    def _block(self, x: Array, counts: Array, mixture: Mixture) -> tuple[Array, Moments]:
        shares, log_density = self.share(x, mixture)
        if not self._untied:
            shares *= counts[..., None, :]
        found = moments(x - self._origin if self._origin else x, shares)
        if self._origin:
            found = found._replace(means=found.means + self._origin)
        return np.vecdot(counts, log_density), found

    def summary(self, bins: int, fit: Mixture | None = None) -> Values:
        """A short stand-in for long data: each bin becomes two points with the bin's mean and variance.

        Bins are cut by count, by width, at the widest gaps, ever finer into both tails, and around
        heavy ties, so that narrow groups, outliers and spikes all survive. They are also cut
        finely under each component of `fit`.
        """
        x, counts = self.x, self.counts
        if len(x) <= 4 * bins:
            return self
        tails = np.geomspace(1, len(x) / 4, bins // 8).astype(int)
        heavy = np.flatnonzero(counts > self.cumulative[-1] / bins)
        by_count = np.searchsorted(x, self.quantile(np.arange(bins) / bins))
        by_width = np.searchsorted(x, np.linspace(x[0], x[-1], bins // 2))
        gaps = np.argpartition(x[:-1] - x[1:], bins // 8)[: bins // 8] + 1
        cuts = np.unique(np.concatenate([by_count, by_width, gaps, tails, len(x) - tails, heavy, heavy + 1]))
        if fit:
            cuts = np.union1d(cuts, np.searchsorted(x, fit.means + fit.sds * np.linspace(-4, 4, 33)[:, None]))
        cuts = cuts[cuts < len(x)]
        sizes = np.diff(cuts, append=len(x))
        totals = np.add.reduceat(counts, cuts)
        offsets = x - np.repeat(x[cuts], sizes)
        centres = np.add.reduceat(counts * offsets, cuts) / totals
        offsets -= np.repeat(centres, sizes)
        sds = np.sqrt(np.add.reduceat(counts * offsets**2, cuts) / totals)
        return Values.of(np.r_[x[cuts] + centres - sds, x[cuts] + centres + sds], np.r_[totals, totals] / 2)
