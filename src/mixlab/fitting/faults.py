"""Maxima that should not be believed."""

import math

import numpy as np

from mixlab.em import Mixture
from mixlab.fitting.bins import Bins, Data
from mixlab.fitting.covariances import AnyConstraints
from mixlab.fitting.rounding import rounded_log_joint, widths
from mixlab.fitting.stacks import Normals, as_multivariate, same_kind
from mixlab.inputs import Array

ROUNDS = 2  # of `rounded_log_joint`: enough to rank and test maxima
SUMMARY = 1024  # bins; longer data is judged through a summary


def twins(mixture: Normals) -> np.ndarray:
    """Which pairs i < j of components are the same normal, to a thousandth of an sd. Shape (k, k)."""
    general = as_multivariate(mixture)
    sds = general.sds[..., :, None, :]
    means, covariances = general.means, general.covariances
    apart = abs(means[..., :, None, :] - means[..., None, :, :]) / sds
    unlike = abs(covariances[..., :, None, :, :] - covariances[..., None, :, :, :])
    unlike = unlike / (2 * sds[..., :, None] * sds[..., None, :])
    return np.triu(np.maximum(apart.max(axis=-1), unlike.max(axis=(-2, -1))) < 1e-3, 1)


def empty(data: Data, mixture: Normals) -> np.ndarray:
    """Which components hold less than a hundredth of one value."""
    return mixture.weights * data.n < 0.01


@np.errstate(all="ignore")  # a value that nothing else can explain is infinite evidence
def by_chance(
    data: Data,
    seen: Array,
    resolution: Array,
    constraints: AnyConstraints,
    mixture: Normals,
    log_joint: Array,
) -> np.ndarray:
    """Which components are narrow (r > 2), and no better supported than values that lie close by chance.

    This is a likelihood-ratio test of each component against the idea that its values are like the rest,
    or like those nearest to it, corrected for the many places where a search looks. A component with 1/r
    of their volume can be fitted to any d + 1 values, and among so many choices some d further values lie
    within it too. Each of those gains log r by luck, so the component must gain more than (2d + 1) log r.

    `seen` is how often the fit has met each value: less than its count, if it was fitted to a sample.
    """
    doubted = np.zeros(mixture.weights.shape, bool)
    if mixture.k == 1 or not constraints.can_shrink.any():
        return doubted
    largest = log_joint.mT.max(axis=-2, keepdims=True)
    joint = np.exp(log_joint.mT - largest)
    others = (1 - np.eye(mixture.k)) @ joint  # summed, since a subtraction would lose a small share
    responsibilities = joint / joint.sum(axis=-2, keepdims=True)
    share_seen = (responsibilities @ seen) / (responsibilities @ data.counts)
    own_widths = np.maximum(widths(mixture), resolution / np.sqrt(12))
    for nearest in (False, True) if mixture.k > 2 else (False,):
        rest = _each_like_the_rest(mixture, data.n, nearest)
        rest = constraints.conform(rest) if constraints.nothing_fixed else rest
        in_its_place = np.exp(rounded_log_joint(data, resolution, constraints, rest).mT - largest)
        ratios = joint.sum(axis=-2, keepdims=True) / (others + in_its_place)
        gains = np.log(np.where(data.counts > 0, ratios, 1)) @ data.counts * share_seen
        log_r = np.log(widths(rest) / own_widths).sum(axis=-1)
        doubted |= (log_r > np.log(2)) & (gains < (2 * len(resolution) + 1) * log_r)
    return doubted & constraints.can_shrink


def _each_like_the_rest(mixture: Normals, n: float, nearest: bool) -> Normals:
    """The same weights, but each component replaced by one normal with the moments of the others.

    With `nearest`, the others count for less the further off they are. The normal has to predict values
    that it was not fitted to, so it is wider the fewer values it comes from.
    """
    general = as_multivariate(mixture)
    weights, means, covariances = general.parameters
    shares = weights[..., None, :] * (
        1 - np.eye(mixture.k)
    )  # (k, k): for each component, the others' weights
    if nearest:
        apart = means[..., None, :, :] - means[..., :, None, :]
        unit = abs(apart).max(axis=(-3, -2), keepdims=True) + general.sds.max(axis=-2)[..., None, None, :]
        shares = shares / (((apart / unit) ** 2).sum(axis=-1) + 1e-6) ** 2
    shares = shares / shares.sum(axis=-1, keepdims=True)
    centres = shares @ means
    offsets = means[..., None, :, :] - centres[..., :, None, :]
    between = (shares[..., None] * offsets).mT @ offsets
    within = np.einsum("...jl,...lab->...jab", shares, covariances)
    held = n / (shares**2 / weights[..., None, :]).sum(axis=-1)  # the effective number of values
    widening = (held + general.d + 1) / np.maximum(held - general.d - 2, 1)
    return same_kind(mixture, weights, centres, (between + within) * widening[..., None, None])


def spurious(data: Data, constraints: AnyConstraints, mixture: Normals) -> list[int]:
    """The components of one mixture that `by_chance` does not believe."""
    summary = data.summary(SUMMARY, mixture)
    log_joint = rounded_log_joint(summary, data.resolution, constraints, mixture, ROUNDS)
    doubted = by_chance(summary, summary.counts, data.resolution, constraints, mixture, log_joint)
    return np.flatnonzero(doubted).tolist()


def collapsed(data: Data, constraints: AnyConstraints, mixture: Normals) -> list[int]:
    """The components that are at the floor, and that another round would leave there."""
    at_floor = constraints.collapsed(mixture)
    if at_floor.any():
        with np.errstate(all="ignore"):
            after: Normals = constraints.refit(mixture, data.e_step(mixture)[0])
        at_floor &= constraints.collapsed(after)
    return np.flatnonzero(at_floor).tolist()


def describe(data: Data, constraints: AnyConstraints, mixture: Normals, at_peak: bool) -> list[str]:
    """What is wrong with a mixture, in sentences. Only a peak can be tested for chance."""
    troubles = {}
    if at_peak:
        for j in spurious(data, constraints, mixture):
            troubles[j] = "fits values that may lie close by chance, and is probably not a group"
    for j in collapsed(data, constraints, mixture):
        troubles[j] = f"has collapsed {_onto(mixture, j)}: the floor sets its spread, not the data"
    if isinstance(data, Bins):
        for j in data.hidden(mixture):
            troubles[j] = "lies within one bin, which hides its shape"
    for j in np.flatnonzero(empty(data, mixture)).tolist():
        troubles[j] = "holds almost no data"
    sentences = [f"Component {j + 1} {trouble}." for j, trouble in sorted(troubles.items())]
    for i, j in np.argwhere(twins(mixture)):
        sentences.append(f"Components {i + 1} and {j + 1} are identical, and EM cannot part them.")
    return sentences


def _onto(mixture: Normals, j: int) -> str:
    if not isinstance(mixture, Mixture):
        return "onto a line or a point" if mixture.d == 2 else "onto a plane, a line or a point"
    digits = max(1 - math.floor(math.log10(mixture.sds[j])), 0)
    return f"at {round(mixture.means[j], digits) + 0.0:.15g}"  # adding 0.0 turns -0.0 into 0.0
