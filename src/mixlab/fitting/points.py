"""Data as points with counts, and its E-step in blocks that fit the processor's cache."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from mixlab import em
from mixlab.fitting.stacks import Normals, as_multivariate, join, same_kind, select
from mixlab.inputs import Array

BLOCK = 40_960  # numbers in a working array
WIDEST = 8_192  # points in a block; OpenBLAS starts threads for dot products much longer than this
POOLED = 64  # blocks whose moments are held at once

# glibc hands freed memory back to the system unless it has seen larger blocks come and go. Each round would
# then fault its working arrays in afresh, at three times the cost. One large, untouched array prevents that.
np.empty(2**21)


class Counted:
    """What points and bins have in common: a count for each."""

    counts: Array

    @cached_property
    def n(self) -> float:
        return float(self.counts.sum(axis=-1).max())

    @property
    def seen(self) -> Array:
        """How often each was really seen. In a sample, its count also stands for others."""
        return self.counts


@dataclass(frozen=True, eq=False)
class Points(Counted):
    """What `Values` (one column) and `Rows` (several) have in common."""

    x: Array  # (n,) or (n, d)
    counts: Array  # (n,), or (stack, n) for a stack of resamples

    @property
    def points(self) -> Self:
        """The data as points, which `Bins` can only approximate."""
        return self

    @property
    def table(self) -> Array:
        """The points as rows, (n, d)."""
        return self.x.reshape(len(self.x), -1)

    @cached_property
    def _each_once(self) -> bool:
        return bool((self.counts == 1).all())

    @cached_property
    def _quartiles(self) -> list[Array]:
        """Of a few of the points, in each column."""
        some = np.sort(self.x[:: len(self.x) // 16 + 1], axis=0)
        return [some[len(some) * quarter // 4] for quarter in (1, 2, 3)]

    @cached_property
    def _origin(self) -> Array | None:
        """What to subtract from readings far from zero, whose weighted sums would lose their last digits."""
        low, middle, high = self._quartiles
        far = abs(middle) > 1000 * (high - low)
        return np.where(far, middle, 0) if far.any() else None

    def m_step(self, responsibilities: Array) -> Normals:
        """The mixture that best fits these responsibilities, with no constraint."""
        raise NotImplementedError

    def intervals(self, resolution: Array) -> tuple[Array, Array]:
        """How far below and above each point its rounding interval reaches. Each is (d, n) or (d, 1)."""
        return resolution[:, None] / 2, resolution[:, None] / 2

    def log_cells(self, resolution: Array) -> Array:
        """The log of the volume that each point stands for, in data that was rounded to `resolution`."""
        return np.log(resolution).sum()

    def log_joint(self, mixture: Normals) -> Array:
        """log(weight × density) of each point under each component. Shape (n, k)."""
        return mixture.log_joint(self.x)

    def e_step(self, mixture: Normals) -> tuple[Normals, Array]:
        """The moments of each component's share of the data, and the log-likelihood.

        The moments are a mixture too: the one that `em.m_step` would make of the responsibilities.
        They are all that any constrained M-step needs, and unlike the responsibilities they are small.
        """
        width = min(max(BLOCK // mixture.means.size, 512), WIDEST)
        return self._e_step(mixture, 0, len(self.x), width)

    def _e_step(self, mixture: Normals, first: int, end: int, width: int) -> tuple[Normals, Array]:
        if end - first <= width:
            return self._block(mixture, slice(first, end))
        pieces = math.ceil((end - first) / width)
        while pieces > POOLED:  # pool the blocks in groups, and then the groups
            pieces = math.ceil(pieces / POOLED)
        cuts = [first + (end - first) * piece // pieces for piece in range(pieces + 1)]
        parts = [self._e_step(mixture, cuts[i], cuts[i + 1], width) for i in range(pieces)]
        if self._each_once:
            sizes = np.diff(cuts)
        else:
            sizes = np.add.reduceat(self.counts[..., :end], cuts[:-1], axis=-1).T
        stack = join(*(select(moments, np.newaxis) for moments, _ in parts))
        return _pooled(stack, sizes), np.sum([loglik for _, loglik in parts], axis=0)

    def _block(self, mixture: Normals, block: slice) -> tuple[Normals, Array]:
        x = self.x[block]
        responsibilities, loglik = em.e_step(x, mixture, 1.0 if self._each_once else self.counts[..., block])
        if self._origin is None:
            return mixture.refit(x, responsibilities), loglik
        weights, means, spreads = mixture.refit(x - self._origin, responsibilities).parameters
        return mixture.unchecked(weights, means + self._origin, spreads), loglik


def _pooled(blocks: Normals, sizes: np.ndarray) -> Normals:
    """The moments of all the blocks together, by the law of total variance."""
    weights, means, covariances = as_multivariate(blocks).parameters
    totals = weights * sizes.reshape(sizes.shape + (1,) * (weights.ndim - sizes.ndim))
    has_data = totals > 0  # elsewhere the moments are 0/0
    totals = np.where(has_data, totals, 0)
    shares = (totals / totals.sum(axis=0))[..., None]
    means = np.where(has_data[..., None], means, 0)
    mean = (shares * means).sum(axis=0)
    between = (means - mean)[..., :, None] * (means - mean)[..., None, :]
    covariance = (shares[..., None] * np.where(has_data[..., None, None], covariances + between, 0)).sum(
        axis=0
    )
    weight = totals.sum(axis=0) / totals.sum(axis=(0, -1))[..., None]
    return same_kind(blocks, weight, mean, covariance)


class _Identity:
    """The model for data that is already a table of log joints."""

    def log_joint(self, table: Array) -> Array:
        return table

    def refit(self, table: Array, responsibilities: Array) -> Self:
        return self


def share(log_joint: Array, counts: Array | float = 1.0) -> tuple[Array, Array]:
    """`em.e_step`, from log joints (n, k) that have been computed another way."""
    return em.e_step(log_joint, _Identity(), counts)
