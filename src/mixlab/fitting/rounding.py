"""The likelihood of rounded data, in which a recorded value stands for the interval that rounds to it.

A density has no upper limit, so a component that shrinks onto tied values can gain any amount. The
chance of an interval is at most one. So fits are compared by that chance, divided by the interval's
width to make it a density again. Under a component that is wider than the rounding step the two agree
to a part in a million, and the density is used.
"""

import numpy as np

from mixlab import normal
from mixlab.fitting.bins import Bins, Data
from mixlab.fitting.covariances import AnyConstraints
from mixlab.fitting.points import Points, share
from mixlab.fitting.stacks import Normals, as_multivariate, select
from mixlab.inputs import Array


def widths(mixture: Normals) -> Array:
    """Each component's sd in each column, given the columns before it. Shape (k, d)."""
    if mixture.means.ndim == mixture.weights.ndim:
        return mixture.sds[..., None]
    return 1 / np.linalg.diagonal(mixture.whiteners)


def feels_rounding(data: Data, resolution: Array, mixture: Normals) -> bool:
    """Whether the rounded likelihood differs from the one that was maximised."""
    return not isinstance(data, Bins) and bool((widths(mixture) < resolution).any())


@np.errstate(all="ignore")  # a component with no data gives NaN, and so loses every comparison
def rounded_log_joint(
    data: Data, resolution: Array, constraints: AnyConstraints, mixture: Normals, rounds: int = 0
) -> Array:
    """log(weight × chance of the interval / its width), for data rounded to `resolution`. Shape (n, k).

    Rounding widens a narrow group and draws its mean to the nearest step, and the fit has taken that in.
    So up to `rounds` rounds of EM first shift and stretch the components back to what was there before.
    In several columns, each column is rounded in turn, given the recorded values of those before it.
    """
    table = data.log_joint(mixture)
    if isinstance(data, Bins):
        return table
    has_narrow = (widths(mixture) < resolution).any(axis=(-2, -1))
    if has_narrow.any():
        table[has_narrow] = _by_intervals(data, resolution, constraints, select(mixture, has_narrow), rounds)
    return table


def _by_intervals(
    data: Points, resolution: Array, constraints: AnyConstraints, mixture: Normals, rounds: int
) -> Array:
    """`rounded_log_joint` for a stack of mixtures that each have a narrow component.

    It works in z, each component's own sds. There, what was rounded is a normal with some mean `shift` and
    sd `stretch` in each column, and EM for intervals fits those two as `Bins` fits a mean and an sd.
    """
    sds, general = widths(mixture), as_multivariate(mixture)
    narrow = sds < resolution  # (k, d)
    z = general.whiteners @ (data.table.T - general.means[..., None])  # (k, d, n)
    step = (resolution / sds)[..., None]
    below, above = (reach / sds[..., None] for reach in data.intervals(resolution))
    weights, shift, stretch = mixture.weights, np.zeros_like(step), np.maximum(step / 4, 1)

    # Rounding moves a value by half a step at most, which limits both. A free component gets some slack,
    # since it may have been bent to make up for a narrow neighbour. On a sample it would only fit the noise.
    slack = 0.2 if constraints.each_free and np.array_equal(data.seen, data.counts) else 0
    most_shift, most_stretch = step / 2 + slack, stretch * (1 + slack)
    least_stretch = np.sqrt(np.maximum(1 - (step / 2) ** 2, 0)) * (1 - slack)

    before = np.array(-np.inf)
    for _ in range(rounds + 1):
        u = (z - shift) / stretch
        log_density, squares = normal.log_pdf(u), u**2
        down, up = (below / stretch)[narrow], (above / stretch)[narrow]
        log_mass, u[narrow], squares[narrow] = normal.between(u[narrow] - down, u[narrow] + up)
        log_density[narrow] = log_mass - np.log(down + up)
        log_joint = np.log(weights)[..., None] + (log_density - np.log(stretch * sds[..., None])).sum(axis=-2)
        responsibilities, loglik = share(log_joint.mT, data.counts)
        if not (loglik - before > 0.01).any():
            break

        totals, before = responsibilities.sum(axis=-2), loglik
        shares = (responsibilities.mT / totals[..., None])[..., None]
        mean = u @ shares
        sd = np.sqrt(np.maximum(squares @ shares - mean**2, 0.01))
        shift = np.clip(shift + stretch * mean, -most_shift, most_shift)
        stretch = np.clip(stretch * sd, least_stretch, most_stretch)
        if constraints.nothing_fixed:
            weights = totals / data.n
    return log_joint.mT
