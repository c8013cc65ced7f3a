"""A table of numbers, prepared for many rounds of EM."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mixlab import inputs, multivariate
from mixlab.errors import InputError
from mixlab.fitting import gaps
from mixlab.fitting.points import BLOCK, Points
from mixlab.fitting.quadratic import MOST_COLUMNS, Quadratic
from mixlab.fitting.stacks import Normals, is_all, select, unflatten, vector
from mixlab.fitting.values import Values
from mixlab.inputs import Array
from mixlab.multivariate import MultivariateMixture

ROWS_PER_BIN = 16  # a summary of a table is a sample, and needs many more points than one of a column


@dataclass(frozen=True, eq=False)
class Rows(Points):
    """Rows of d numbers, and how often each occurs."""

    columns: tuple[str, ...] | None = None
    thinning: Array | float = 1.0  # in a sample, how many rows each one stands for

    @classmethod
    def of(
        cls, x: ArrayLike, counts: ArrayLike | None = None, start: MultivariateMixture | None = None
    ) -> Rows:
        """`x` checked, with its columns in the order of `start`'s if both have names."""
        rows = inputs.table(x) if start is None else start.accept(x)
        columns = (None if start is None else start.columns) or inputs.names_of(x)
        if columns and len(set(columns)) < len(columns):
            twice = [name for a, name in enumerate(columns) if name in columns[:a]]
            raise InputError(f"Two columns are called {twice[0]!r}. Give each column a name of its own.")
        if counts is None:
            return cls(rows, np.ones(len(rows)), columns)
        counts = inputs.counts_for(counts, len(rows), "row")
        return cls(np.asfortranarray(rows[counts > 0]), counts[counts > 0], columns)

    @property
    def d(self) -> int:
        return self.x.shape[1]

    @property
    def seen(self) -> Array:
        return self.counts / self.thinning

    @property
    def names(self) -> tuple[str, ...]:
        return self.columns or inputs.unnamed(self.d)

    @cached_property
    def _by_column(self) -> tuple[Array, int]:
        """Each column's default floor, and the most distinct values in any column."""
        floors, most = np.empty(self.d), 0
        for a, name in enumerate(self.names):
            values = np.unique(self.x[:, a])
            if gaps.all_alike(values):
                raise InputError(
                    f"Every row has {values[0]:g} in {inputs.columns_called([name])}. A constant column "
                    "has no spread to fit: leave it out."
                )
            floors[a], most = gaps.floor(values), max(most, len(values))
        return floors, most

    @cached_property
    def resolution(self) -> Array:
        """The step to which each column was rounded, judged by up to about 100,000 rows."""
        some = np.random.default_rng(0).random(len(self.x)) < 100_000 / len(self.x)
        counts = None if self._each_once else self.counts[some]
        steps = np.concatenate([Values.of(column, counts).resolution for column in self.x[some].T])
        return np.where(steps > 0, steps, math.sqrt(12) * self.floor(None))

    def floor(self, floor: Any) -> Array:
        """The smallest sd allowed in each column: `floor`, or by default the sd of its rounding error."""
        if floor is None:
            return self._by_column[0]
        if hasattr(floor, "keys"):  # a dict or a Series
            floor = [floor.get(name) for name in self.names]
        floors = list(floor) if np.iterable(floor) else [floor] * self.d
        if len(floors) != self.d:
            raise InputError(f"floor must be one number, or one for each of the {self.d} columns.")
        return np.array([inputs.floor(value) for value in floors])

    def m_step(self, responsibilities: Array) -> Normals:
        return multivariate.m_step(self.x, responsibilities)

    @cached_property
    def _quadratic(self) -> Quadratic:
        return Quadratic(self.x, self._quartiles[1])

    def e_step(self, mixture: Normals) -> tuple[Normals, Array]:
        """By sufficient statistics where they keep their digits, and elsewhere by the formulas."""
        if self.d > MOST_COLUMNS:
            return super().e_step(mixture)
        coefficients, near_before = self._quadratic.coefficients(mixture)
        if not is_all(near_before) and not near_before.all(axis=(-2, -1)).any():
            return super().e_step(mixture)
        sums, loglik = self._quadratic.sums(coefficients, None if self._each_once else self.counts)
        moments, near_after = self._quadratic.moments(sums, self.n)
        if is_all(near := near_before & near_after):
            return moments, loglik
        far, parameters = ~near.all(axis=(-2, -1)), vector(moments)  # the mixtures of a stack to do again
        if far.all():
            return super().e_step(mixture)
        data = replace(self, counts=self.counts[far]) if self.counts.ndim == 2 else self
        again, loglik[far] = Points.e_step(data, select(mixture, far))
        parameters[far] = vector(again)
        return unflatten(parameters, moments), loglik

    @cached_property
    def whole(self) -> MultivariateMixture:
        """One normal for all the rows."""
        if self.x.size <= BLOCK:
            return self.m_step(self.counts[:, None])
        spans = self.x.max(axis=0) - self.x.min(axis=0)
        cover = np.diag(np.where(spans > 0, spans, 1) ** 2)
        return self.e_step(MultivariateMixture.unchecked(np.ones(1), self.x[:1].copy(), cover[None]))[0]

    def log_cells(self, resolution: Array) -> Array:
        """The log of the volume that each row has to itself, by the ball that holds d + 2 neighbours."""
        return np.maximum(self._log_volumes, np.log(resolution).sum())

    @cached_property
    def _log_volumes(self) -> Array:
        sds, neighbours = self.whole.sds[0], min(self.d + 2, len(self.x) - 1)
        z = (self.x - self.whole.means) / sds
        lengths = np.vecdot(z, z)
        squared_radii = np.concatenate([
            np.partition(lengths - 2 * block @ z.T, neighbours)[:, neighbours] + np.vecdot(block, block)
            for block in np.array_split(z, len(z) // 256 + 1)
        ])  # fmt: skip
        log_ball = self.d / 2 * np.log(np.pi * squared_radii.clip(1e-300)) - math.lgamma(self.d / 2 + 1)
        return log_ball + np.log(sds).sum() - np.log(neighbours)

    def require_independent_columns(self) -> None:
        """Refuse columns of which one follows from the others, exactly or but for rounding."""
        if not self._dependent_columns(self.floor(None)):
            return
        # A few wild rows make any columns look alike, so judge again without them.
        wildness = abs(self.x - np.median(self.x, axis=0)) @ (1 / self.whole.sds[0])
        ordinary = wildness <= 100 * np.quantile(wildness, 0.9)
        tame = replace(self, x=self.x[ordinary], counts=self.counts[ordinary])
        if involved := tame._dependent_columns(self.floor(None)):
            raise InputError(
                f"Of {inputs.columns_called(involved)}, one is a copy, a multiple or a sum of the others, to "
                "within their rounding, so the rows have no spread in some direction. Leave one out."
            )

    def _dependent_columns(self, floors: Array) -> list[str]:
        sds = np.maximum(self.whole.sds[0], 1e-3 * floors)
        sizes, directions = np.linalg.eigh(self.whole.covariances[0] / np.outer(sds, sds))
        thinnest = directions[:, 0]
        from_rounding = ((thinnest * floors / sds) ** 2).sum()
        if sizes[0] > 1e-10 + min(1.5 * from_rounding, 1e-3):
            return []
        involved = [self.names[a] for a in np.flatnonzero(abs(thinnest) > 0.01 * abs(thinnest).max())]
        return involved if len(involved) > 1 else []

    @cached_property
    def distinct(self) -> Rows:
        """The rows sorted, with repeats as counts. A long, finely recorded table has few to merge."""
        is_sample = np.ndim(self.thinning) > 0
        if is_sample or (len(self.x) > 50_000 and self._by_column[1] > 1000):
            return self
        order = np.lexsort(self.x.T)
        x = self.x[order]
        firsts = np.flatnonzero(np.r_[True, (x[1:] != x[:-1]).any(axis=1)])
        return replace(
            self, x=np.asfortranarray(x[firsts]), counts=np.add.reduceat(self.counts[order], firsts)
        )

    def _chances(self, far: Array, share: float) -> Array:
        """A row's chance of being sampled: mostly by count, and for that `share` by how `far` it is."""
        favour = self.counts * far**2
        return (1 - share) * self.counts / self.n + share * favour / favour.sum()

    @cached_property
    def _chances_by_distance(self) -> Array:
        distances = np.zeros(len(self.x))
        for column, mean, sd in zip(self.x.T, self.whole.means[0], self.whole.sds[0], strict=True):
            distances += ((column - mean) / sd) ** 2
        return self._chances(distances, 0.2)

    def summary(self, bins: int, fit: MultivariateMixture | None = None) -> Rows:
        """A short stand-in for a long table: a sample, with counts that undo its bias.

        It favours the rows that are far from the centre, or else those that `fit` explains badly.
        """
        rows, size = self.distinct, max(ROWS_PER_BIN * bins, 100 * self.d)
        if len(rows.x) <= size:
            return rows
        if fit is None:
            chances = rows._chances_by_distance
        else:
            blocks = np.array_split(rows.x, len(rows.x) // 4096 + 1)
            log_densities = np.concatenate([fit.log_joint(block).max(axis=1) for block in blocks])
            shortfall = np.clip(np.median(log_densities) - log_densities, 0.01, 100)
            chances = rows._chances(shortfall**1.5, 0.3)
        chances = np.minimum(size * chances, 1)
        kept = np.random.default_rng(bins).random(len(chances)) < chances
        counts = rows.counts[kept] / chances[kept]
        counts *= self.n / counts.sum()
        return Rows(np.asfortranarray(rows.x[kept]), counts, self.columns, counts / rows.seen[kept])
