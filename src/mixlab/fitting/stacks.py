"""Stacks of mixtures: one mixture whose parameters have a leading axis, so that numpy steps all at once."""

from typing import Any, TypeVar

import numpy as np

from mixlab.em import Mixture
from mixlab.inputs import Array
from mixlab.multivariate import MultivariateMixture

Normals = Any  # a Mixture or a MultivariateMixture, alone or stacked
M = TypeVar("M", Mixture, MultivariateMixture)


def select(stack: M, index: Any) -> M:
    """Index every parameter alike: to pick mixtures from a stack, or the components of one mixture."""
    weights, means, spreads = stack.parameters
    return stack.unchecked(weights[index], means[index], spreads[index])


def repeated(mixture: M, times: int) -> M:
    """A stack of copies of one mixture."""
    return select(select(mixture, np.newaxis), np.zeros(times, int))


def join(*stacks: M) -> M:
    """One stack of all their mixtures."""
    each_parameter = zip(*(stack.parameters for stack in stacks), strict=True)
    return stacks[0].unchecked(*map(np.concatenate, each_parameter))


def vector(mixture: Normals) -> Array:
    """All the parameters in one row, for arithmetic that treats them alike."""
    shape = (*mixture.weights.shape[:-1], -1)
    return np.concatenate([parameter.reshape(shape) for parameter in mixture.parameters], axis=-1)


def unflatten(rows: Array, like: M) -> M:
    """The reverse of `vector`, for mixtures of the kind and size of `like`."""
    parameters, first = [], 0
    for parameter in like.parameters:
        shape = parameter.shape[like.weights.ndim - 1 :]
        size = shape[0] * shape[-1] ** (len(shape) - 1)  # k, k × d or k × d × d
        parameters.append(rows[..., first : first + size].reshape(rows.shape[:-1] + shape))
        first += size
    return like.unchecked(*parameters)


def units(mixture: Normals) -> Array:
    """What a change in each entry of `vector` is measured against, so that no unit or origin matters."""
    sds = mixture.sds
    spreads = sds if isinstance(mixture, Mixture) else sds[..., :, None] * sds[..., None, :]
    return vector(mixture.unchecked(mixture.weights, sds, spreads))


def as_multivariate(mixture: Normals) -> MultivariateMixture:
    """A `Mixture` as the case d = 1, for work that is written once for both kinds."""
    if isinstance(mixture, MultivariateMixture):
        return mixture
    return MultivariateMixture.unchecked(
        mixture.weights, mixture.means[..., None], mixture.sds[..., None, None] ** 2
    )


def same_kind(like: Normals, weights: Array, means: Array, covariances: Array) -> Normals:
    """The reverse of `as_multivariate`: a mixture of the kind of `like`."""
    if isinstance(like, Mixture):
        return Mixture.unchecked(weights, means[..., 0], np.sqrt(covariances[..., 0, 0]))
    return MultivariateMixture.unchecked(weights, means, covariances)


def is_all(mask: np.ndarray) -> bool:
    """`mask.all()`, in a fifth of the time on the small arrays that each round checks."""
    return np.count_nonzero(mask) == mask.size
