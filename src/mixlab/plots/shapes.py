"""Data made ready to draw: named columns, bins, bars and kernel estimates."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mixlab import inputs
from mixlab.em import Mixture
from mixlab.errors import InputError
from mixlab.fitting.values import Values
from mixlab.inputs import Array


def name_of(x: ArrayLike) -> str:
    """A column's name, for its axis."""
    name = getattr(x, "name", None)
    return "Value" if name is None else str(name)


def columns_of(x: Any, wanted: Sequence[str] = ()) -> dict[str, Array]:
    """A column, an array, a DataFrame or a dict, as named columns of floats.

    In a table with names, columns of text are passed over, unless they are `wanted`.
    """
    if not isinstance(x, Mapping) and not hasattr(x, "columns"):
        array = inputs.numbers_in(x, "x")
        if array.ndim < 2 or array.shape[1:] == (1,):
            return {name_of(x): inputs.column(array).copy()}
        return dict(zip(inputs.unnamed(array.shape[1]), inputs.table(array).T, strict=True))
    found, refusal = {}, InputError("x has no columns. Pass a column of numbers, or a table of them.")
    for name, column in x.items():
        try:
            found[str(name)] = inputs.numbers_in(column, str(name)).copy()
        except InputError as error:
            refusal = error
            if name in wanted:
                raise
    if not found:
        raise refusal
    if len({column.shape for column in found.values()}) > 1:
        raise InputError("The columns of x differ in length. Give each a value for every row.")
    return found


def bin_edges(data: Values, bins: ArrayLike | None = None) -> Array:
    """Edges as given; or that many equal bins; or by default, bins of a round width.

    Unless edges are given, values so far out that they would squeeze the rest into one bar are left out.
    """
    if bins is not None and np.ndim(bins) == 1:
        edges = inputs.column(bins, "bins")
        if len(edges) < 2 or (np.diff(edges) <= 0).any():
            raise InputError("bins must be a number of bins, or a list of increasing edges.")
        return edges
    low, high = data.quantile(np.array([0.02, 0.98]))
    reach = 4 * (high - low) or np.inf
    x = data.x[(low - reach <= data.x) & (data.x <= high + reach)]
    low, high, finest = x[0], x[-1], 4 * np.spacing(abs(x).max())
    if high - low <= finest:
        return low + np.array([-0.5, 0.5]) * (abs(low) or 1)
    if bins is not None:
        return np.unique(np.linspace(low, high, inputs.whole(bins, "bins", least=1, most=10_000) + 1))
    least = (high - low) / np.clip(2.5 * data.cumulative[-1] ** 0.5, 30, 100)
    widths = np.array([1, 2, 5, 10, 20]) * 10.0 ** np.floor(np.log10(least))
    width, gap = widths[widths >= least][0], max(np.diff(x).min(), finest)
    per_bin = width / gap
    if per_bin < 1.5 or (per_bin < 10 and abs(per_bin - round(per_bin)) > 0.01):
        width = gap * max(round(per_bin), 1)  # coarse data: the same number of possible values in each bar
        return low - gap / 2 + width * np.arange(np.ceil((high - low + gap) / width - 1e-6) + 1)
    return width * np.arange(np.floor(low / width), np.ceil(high / width) + 1)


def inside(data: Values, edges: Array) -> np.ndarray:
    bins = bin_of(data.x, edges)
    return (bins >= 0) & (bins < len(edges) - 1)


def axis_label(label: str, data: Values, edges: Array) -> str:
    """`label`, owning up to any values beyond the edges."""
    beyond = data.counts[~inside(data, edges)].sum()
    return f"{label}; {beyond:,.10g} far value{'s' * int(beyond != 1)} not shown" if beyond else label


def bin_of(x: Array, edges: Array) -> np.ndarray:
    """Each value's bin, or -1 or len(edges) - 1 if outside. Bins are closed on the right, as in R."""
    slack = 1e-7 * np.diff(edges).min() + 2 * np.spacing(abs(edges).max())
    return np.searchsorted(np.r_[edges[0] - slack, edges[1:] + slack], x) - 1


def densities(data: Values, edges: Array) -> Array:
    """Bar heights, scaled so that all the data has area one."""
    counts = np.bincount(bin_of(data.x, edges) + 1, data.counts, len(edges) + 1)[1:-1]
    return counts / data.cumulative[-1] / np.diff(edges)


def kernel_estimate(data: Values, bandwidth: float | None = None) -> Mixture:
    """A kernel density estimate is a mixture with one component per value.

    The default bandwidth is Silverman's rule of thumb, as in R's `density`.
    """
    n = data.cumulative[-1]
    if bandwidth is None:
        ranks = (n - 1) * np.array([0.25, 0.75])
        below, above = (data.quantile(np.minimum((np.floor(ranks) + i) / n, 1)) for i in (0.5, 1.5))
        low, high = below + ranks % 1 * (above - below)
        deviations = data.x - np.average(data.x, weights=data.counts)
        sd = np.sqrt(data.counts @ deviations**2 / max(n - 1, 1))
        bandwidth = 0.9 * (min(sd, (high - low) / 1.34) or sd or 1) * n**-0.2
    if not isinstance(bandwidth, int | float) or not bandwidth > 0:
        raise InputError(f"bandwidth must be a positive number, not {bandwidth!r}.")
    points = data.summary(1024)
    return Mixture(points.counts / n, points.x, np.full(len(points.x), bandwidth))
