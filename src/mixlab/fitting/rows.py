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
from mixlab.fitting import gaps, sampling
from mixlab.fitting.points import BLOCK, Points
from mixlab.fitting.quadratic import MOST_COLUMNS, Quadratic
from mixlab.fitting.stacks import Normals, is_all, join, select, unflatten, vector
from mixlab.fitting.values import Values
from mixlab.inputs import Array
from mixlab.multivariate import MultivariateMixture

LARGE = 1_000_000  # numbers in a working array, above which a stack is taken one mixture at a time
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
        if responsibilities.ndim == 3 and responsibilities.size * self.d > LARGE:
            return join(*(select(self.m_step(each), np.newaxis) for each in responsibilities))
        return multivariate.m_step(self.x, responsibilities)

    @cached_property
    def _quadratic(self) -> Quadratic:
        return Quadratic(self.x, self._quartiles[1])

    def log_joint(self, mixture: Normals) -> Array:
        if self.d <= MOST_COLUMNS:
            coefficients, near = self._quadratic.coefficients(mixture)
            if near.all():
                return self._quadratic.log_joint(coefficients)
        if mixture.weights.ndim == 2 and mixture.means.size * len(self.x) > LARGE:
            return np.array([select(mixture, i).log_joint(self.x).T for i in range(len(mixture.weights))]).mT
        return super().log_joint(mixture)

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
        """The log of the volume that each row has to itself, by the ball that holds its `neighbours`."""
        return np.maximum(self._log_volumes, np.log(resolution).sum())

    @property
    def neighbours(self) -> int:
        """How many rows it takes to judge the density around one."""
        return min(max(self.d + 2, math.isqrt(len(self.x)) // 6), len(self.x) - 1)

    @cached_property
    def _log_volumes(self) -> Array:
        """Measured for up to 1,024 rows. The others get an infinite volume."""
        sds, neighbours = self.whole.sds[0], self.neighbours
        z = (self.x - self.whole.means) / sds
        lengths, squared_radii = np.vecdot(z, z), np.full(len(z), np.inf)
        measured = np.arange(0, len(z), len(z) // 1024 + 1)
        for block in np.array_split(measured, len(measured) * len(z) // 200_000 + 1):
            around = lengths - 2 * z[block] @ z.T
            squared_radii[block] = np.partition(around, neighbours)[:, neighbours] + lengths[block]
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
        if len(self.x) > 50_000 and self._by_column[1] > 1000:
            return self
        order = np.lexsort(self.x.T)
        x = self.x[order]
        firsts = np.flatnonzero(np.r_[True, (x[1:] != x[:-1]).any(axis=1)])
        return replace(
            self, x=np.asfortranarray(x[firsts]), counts=np.add.reduceat(self.counts[order], firsts)
        )

    @cached_property
    def _chances(self) -> Array:
        return sampling.by_distance(self.x, self.counts, self.whole)

    def summary(self, bins: int, fit: MultivariateMixture | None = None) -> Rows:
        """A short stand-in for a long table: a sample to search on, or else to judge `fit` by."""
        rows, size = self.distinct, max(ROWS_PER_BIN * bins, 100 * self.d)
        if len(rows.x) <= size:
            return rows
        if fit is None:
            kept, counts = sampling.draw(rows.counts, rows._chances, size, seed=bins)
        else:
            kept, counts = sampling.for_fit(rows.x, rows.counts, fit, size, seed=bins)
        return Rows(np.asfortranarray(rows.x[kept]), counts, self.columns, counts / rows.counts[kept])
