"""Still pictures, for notebooks and files."""

import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from mixlab import inputs
from mixlab.em import Mixture, Round
from mixlab.errors import InputError
from mixlab.fitting.choice import Choice
from mixlab.fitting.result import Fit, GroupedFit
from mixlab.fitting.values import Values
from mixlab.inputs import Array
from mixlab.multivariate import MultivariateMixture
from mixlab.plots import line, plane, shapes
from mixlab.plots.marks import Dots, Line, Mark, Span
from mixlab.plots.painter import label_axes, legend, literal, paint
from mixlab.plots.shapes import name_of
from mixlab.plots.style import PALETTE, colour, dashes, shape

MOST_PAIRED = 6  # columns in a pairs plot
MOST_POINTS = 20_000


def histogram(
    x: ArrayLike,
    *,
    bins: ArrayLike | None = None,
    counts: ArrayLike | None = None,
    label: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The histogram as a density, so that curves can be laid on it. `bins` is a number or the edges."""
    data = Values.of(x, counts)
    edges = shapes.bin_edges(data, bins)
    return _bars(
        _axes(ax), edges, shapes.densities(data, edges), shapes.axis_label(label or name_of(x), data, edges)
    )


def kde(x: ArrayLike, *, bandwidth: float | None = None, ax: Axes | None = None) -> Axes:
    """A kernel density estimate, by default with Silverman's bandwidth."""
    ax, data = _axes(ax), Values.of(x)
    estimate = shapes.kernel_estimate(data, bandwidth)
    low, high = shapes.bin_edges(data)[[0, -1]] + 2 * estimate.sds[0] * np.array([-1, 1])
    grid = np.linspace(low, high, 800)
    _draw(ax, [Line(grid, estimate.pdf(grid), width=1.8, label="kernel density estimate")])
    label_axes(ax, ax.get_xlabel() or name_of(x), "Density")
    return _finish(ax)


def curves(fitted: Mixture | Fit, *, ax: Axes | None = None) -> Axes:
    """Each component's weighted density, and the mixture that they add up to."""
    ax, mixture = _axes(ax), _mixture(fitted)
    span = _span(ax, mixture)
    total = line.total(mixture, span)
    paint(ax, [total, *line.components(mixture, span)])
    _include(ax, total)
    label_axes(ax, ax.get_xlabel() or "Value", "Density")
    return _finish(ax, _warnings(fitted))


def fit(
    x: ArrayLike,
    fitted: Any,
    *,
    bins: ArrayLike | None = None,
    counts: ArrayLike | None = None,
    label: Any = None,
    ax: Axes | None = None,
) -> Axes:
    """The data, with a mixture or a fit on it.

    One column gives the histogram under the curves. Two give the points, shaded by responsibility, under
    the ellipses. More give that picture for each pair, with each column's histogram on the diagonal.
    `label` names the axis, or is a list with a name for each column.
    """
    if isinstance(mixture := fitted.mixture if isinstance(fitted, Fit) else fitted, MultivariateMixture):
        rows, names = mixture.accept(x), _names(x, mixture.d, label or mixture.columns)
        if mixture.d > 2:
            return _finish(_pairs(_axes(ax, (7.5, 7)), rows, mixture, names, bins), _warnings(fitted))
        if mixture.d == 2:
            return ellipses(fitted, ax=scatter(rows, mixture.responsibilities(rows), label=names, ax=ax))
        return fit(rows, plane.marginal(mixture, 0), bins=bins, counts=counts, label=names[0], ax=ax)
    if counts is None and isinstance(fitted, Fit) and np.array_equal(np.unique(x), fitted.data.points.x):
        x, counts, label = fitted.data.points.x, fitted.data.points.counts, label or name_of(x)
    return curves(fitted, ax=histogram(x, bins=bins, counts=counts, label=label, ax=ax))


def scatter(
    x: ArrayLike,
    responsibilities: ArrayLike | None = None,
    *,
    label: Sequence[str] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Two columns as points: grey, or shaded by `responsibilities` (n, k).

    Each point has the shape of its likeliest component, and is hollow if that has less than 0.8 of it.
    `label` is a pair of names for the axes.
    """
    rows, names = inputs.table(x, 2), _names(x, 2, label)
    drawn = plane.sample(len(rows), MOST_POINTS)
    shares = None if responsibilities is None else inputs.responsibilities(responsibilities, len(rows))[drawn]
    ax = _axes(ax, (6.4, 4.6))
    _draw(ax, plane.points(rows[drawn], shares, 0.85 * plane.dot_size(len(drawn))))
    note = f"; {len(drawn):,} of {len(rows):,} points drawn" if len(drawn) < len(rows) else ""
    label_axes(ax, names[0] + note, names[1])
    return _finish(ax)


def ellipses(fitted: Any, *, columns: Sequence[int] = (0, 1), ax: Axes | None = None) -> Axes:
    """The components of a `MultivariateMixture` or its fit, as ellipses at one and two sds, numbered.

    `columns` are the two to show, counted from 0, if the mixture has more.
    """
    mixture = fitted.mixture if isinstance(fitted, Fit) else fitted
    _expect(mixture, MultivariateMixture, "a MultivariateMixture or a fit to a table")
    if np.shape(columns) != (2,) or columns[0] == columns[1] or not set(columns) <= set(range(mixture.d)):
        raise InputError(f"columns must be two different numbers from 0 to {mixture.d - 1}.")
    ax, shown = _axes(ax, (6.4, 4.6)), plane.pair(mixture, columns)
    _draw(ax, [*plane.ellipses(shown), *plane.centres(shown)])
    names = _names(None, mixture.d, mixture.columns)
    label_axes(ax, ax.get_xlabel() or names[columns[0]], ax.get_ylabel() or names[columns[1]])
    return _finish(ax, _warnings(fitted))


def _pairs(ax: Axes, rows: Array, mixture: MultivariateMixture, names: list[str], bins: Any) -> Axes:
    """A triangle of small axes inside `ax`, which are its `child_axes`."""
    d, drawn = min(mixture.d, MOST_PAIRED), plane.sample(len(rows))
    shares = mixture.responsibilities(rows[drawn])
    for up in range(d):
        for across in range(up + 1):
            cell = ax.inset_axes((across / d, 1 - (up + 1) / d, 0.92 / d, 0.92 / d))
            if across == up:
                histogram(rows[:, up], bins=bins, ax=cell)
                paint(cell, line.components(plane.marginal(mixture, up), cell.get_xlim(), named=False))
                cell.set_yticks([])
            else:
                shown = plane.pair(mixture, [across, up])
                _draw(
                    cell,
                    plane.points(rows[drawn][:, [across, up]], shares, 0.55 * plane.dot_size(len(drawn))),
                )
                paint(cell, plane.ellipses(shown)[3::4])
            margin = 0.06 * np.ptp(rows[:, across])
            cell.set_xlim(rows[:, across].min() - margin, rows[:, across].max() + margin)
            cell.autoscale_view(scalex=False)
            cell.locator_params(axis="x" if across == up else "both", nbins=3)
            cell.tick_params(labelbottom=up == d - 1, labelleft=across == 0, labelsize="small")
            label_axes(cell, names[across] if up == d - 1 else "", names[up] if across == 0 and up else "")
    paint(ax, [Dots([], [], colour(j), 7, shape(j)) for j in range(mixture.k)])
    notes = [f"first {d} of {mixture.d} columns"] if d < mixture.d else []
    notes += [f"{len(drawn):,} of {len(rows):,} points"] if len(drawn) < len(rows) else []
    keys = [f"component {j + 1}" for j in range(mixture.k)]
    legend(ax, list(ax.lines), keys, loc="upper right", title="\n".join(notes))
    ax.set_xlabel(" ", labelpad=36)  # what warnings hang from
    ax.set(xticks=[], yticks=[], frame_on=False)
    return ax


def grouped(result: GroupedFit, *, label: str = "Value", ax: Axes | None = None) -> Axes:
    """A grouped fit on its own bins. An open bin is drawn as wide as its neighbour."""
    edges = _expect(result, GroupedFit, "the result of mixlab.fit_grouped").data.finite_edges
    return curves(result, ax=_bars(_axes(ax), edges, result.data.counts / result.n / np.diff(edges), label))


def overlay(mixtures: Mapping[str, Mixture | Fit], *, ax: Axes | None = None) -> Axes:
    """Several mixtures, named in a legend. They differ in line style, as colour means a component."""
    _expect(mixtures, Mapping, 'a dict such as {"guess": guess, "fit": result}')
    ax = _axes(ax)
    spans = np.array([_span(ax, _mixture(fitted)) for fitted in mixtures.values()])
    lines = []
    for i, fitted in enumerate(reversed(list(mixtures.values()))):
        total = line.total(_mixture(fitted), (spans.min(), spans.max()))
        style = replace(
            total, colour="muted" if i % 2 else "ink", width=2, dashes=dashes(i - 1) if i else (), label=""
        )
        lines += paint(ax, [style])
        _include(ax, total)
    label_axes(ax, ax.get_xlabel() or "Value", "Density")
    _finish(ax, [f"{name}: {text}" for name, fitted in mixtures.items() for text in _warnings(fitted)])
    legend(ax, lines[::-1], list(map(str, mixtures)))
    return ax


def responsibilities(
    x: ArrayLike, fitted: Mixture | Fit, *, label: str | None = None, ax: Axes | None = None
) -> Axes:
    """Each component's responsibility along the axis, over a rug of the data."""
    ax, mixture, data = _axes(ax), _mixture(fitted), Values.of(x)
    low, *_, high = edges = shapes.bin_edges(data)
    grid = line.grid(mixture, (low, high))
    marks = [line.component(j, grid, y, named=True) for j, y in enumerate(mixture.responsibilities(grid).T)]
    _draw(ax, [line.rug(data.x[shapes.inside(data, edges)], -0.17, -0.06), *marks])
    ax.set(ylim=(-0.17, 1.07), yticks=[0, 0.5, 1])
    label_axes(ax, shapes.axis_label(label or name_of(x), data, edges), "Responsibility")
    return _finish(ax, _warnings(fitted))


def trace(run: Any, *, ax: Axes | None = None) -> Axes:
    """The log-likelihood by round, from a fit of any model, or from a list of its rounds."""
    history: Sequence[Round] = getattr(run, "history", run)
    if (
        not isinstance(history, Sequence)
        or len(history) < 2
        or not all(isinstance(r, tuple) for r in history)
    ):
        raise InputError("A trace needs rounds of EM. Pass the result of mixlab.fit(x, start=...).")
    ax, logliks = _axes(ax), [loglik for _, loglik in history]
    _draw(ax, [Line(range(len(logliks)), logliks), Dots([len(logliks) - 1], logliks[-1:], size=8)])
    ax.xaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
    ax.ticklabel_format(axis="y", useOffset=False)
    label_axes(ax, "Round", "Log-likelihood")
    return _finish(ax, _warnings(run))


def choice(result: Choice, *, ax: Axes | None = None) -> Axes:
    """BIC and AIC for each k. BIC's choice is ringed, and fits that were passed over are crossed."""
    _expect(result, Choice, "the result of mixlab.choose_k")
    ax, ks, best = _axes(ax), sorted(result.fits), result.best
    bics, aics = [result.fits[k].bic for k in ks], [result.fits[k].aic for k in ks]
    _draw(ax, [Line(ks, bics, label="BIC"), Dots(ks, bics)])
    _draw(
        ax, [Line(ks, aics, "muted", dashes=dashes(0), label="AIC"), Dots(ks, aics, "muted", shape="square")]
    )
    ax.plot(best.mixture.k, best.bic, "o", color=PALETTE["ink"], fillstyle="none", markersize=16)
    if doubted := [k for k in ks if result.fits[k].spurious and result.fits[k] is not best]:
        crosses: dict[str, Any] = {"color": PALETTE["alert"], "markersize": 12, "markeredgewidth": 2}
        ax.plot(doubted, [result.fits[k].bic for k in doubted], "x", label="passed over", **crosses)
    ax.set_xticks(ks)
    label_axes(ax, "Number of components", "Criterion (lower is better)")
    return _finish(ax, [f"k = {k}: {text}" for k, fit in result.fits.items() for text in fit.warnings])


def _names(x: Any, d: int, given: Sequence[str] | None) -> list[str]:
    if given is not None and (isinstance(given, str) or len(given) != d):
        raise InputError(f"label must be a list with a name for each of the {d} columns.")
    return list(given or inputs.names_of(x) or inputs.unnamed(d))


def _axes(ax: Axes | None, size: tuple[float, float] = (7, 3.8)) -> Axes:
    if ax is not None:
        return ax
    from matplotlib import pyplot

    return pyplot.subplots(figsize=size, layout="constrained")[1]


def _draw(ax: Axes, marks: Sequence[Mark]) -> None:
    """Paint the marks, and make room for their lines and dots."""
    paint(ax, marks)
    for mark in marks:
        if isinstance(mark, Line | Dots):
            ax.update_datalim(np.column_stack([mark.x, mark.y]))


def _bars(ax: Axes, edges: Array, heights: Array, label: str) -> Axes:
    paint(ax, line.bars(edges, heights))[0].sticky_edges.y.append(0)
    ax.update_datalim([(edges[0], 0), (edges[-1], heights.max() * 1.15)])
    label_axes(ax, label, "Density")
    return _finish(ax)


def _expect(given: Any, kind: Any, words: str) -> Any:
    if not isinstance(given, kind):
        raise InputError(f"Pass {words}, not a {type(given).__name__}.")
    return given


def _mixture(fitted: Mixture | Fit) -> Mixture:
    mixture = fitted.mixture if isinstance(fitted, Fit) else fitted
    return _expect(mixture, Mixture, "a Mixture, or the result of mixlab.fit on one column")


def _warnings(fitted: object) -> Sequence[str]:
    return getattr(fitted, "warnings", ())


def _span(ax: Axes, mixture: Mixture) -> Span:
    """Where to draw: across what the axes show already, or else across the mixture."""
    if not ax.has_data():
        return (mixture.means - 3.5 * mixture.sds).min(), (mixture.means + 3.5 * mixture.sds).max()
    low, high = ax.dataLim.intervalx
    ends = np.r_[mixture.means - mixture.sds, mixture.means + mixture.sds]
    near = ends[abs(ends - (low + high) / 2) < 1.5 * (high - low)]
    return near.min(initial=low), near.max(initial=high)


def _include(ax: Axes, curve: Line) -> None:
    """Make room for a curve. Over a histogram a spike runs off the top, so that the bars stay visible."""
    tallest = max((np.asarray(patch.get_path().vertices)[:, 1].max() for patch in ax.patches), default=np.inf)
    ax.update_datalim([(np.min(curve.x), 0), (np.max(curve.x), min(np.max(curve.y), 2 * tallest))])


def _finish(ax: Axes, warnings: Sequence[str] = ()) -> Axes:
    ax.autoscale_view()
    if labels := ax.get_legend_handles_labels()[1]:
        ax.legend(frameon=False, fontsize="small", ncols=1 + len(labels) // 8)
    if warnings:
        text = "\n".join(textwrap.fill(f"Warning: {warning}", 90) for warning in warnings)
        note = ax.annotate(text, (0, -0.5), xycoords=("axes fraction", ax.xaxis.label), va="top")
        note.set(color=PALETTE["alert"], fontsize="small", **literal(text))
    return ax
