"""Starts for a search. Each is a guess at the responsibilities, which an M-step turns into a mixture.

So the same guesses serve one column or several. They use only distances in sds, so no unit matters.
Every function makes a stack of `size` starts at once.
"""

import numpy as np
from numpy.random import Generator

from mixlab.fitting.points import Points, share
from mixlab.fitting.rows import Rows
from mixlab.fitting.stacks import Normals, as_multivariate, join, select
from mixlab.inputs import Array


def _pick(odds: Array, rng: Generator) -> np.ndarray:
    """One index from each row of `odds`, with a chance in proportion to its entry."""
    cumulative = odds.cumsum(axis=-1)
    return (cumulative >= rng.random((len(odds), 1)) * cumulative[:, -1:]).argmax(axis=-1)


def _favouring_the_largest(values: Array) -> Array:
    """Odds under which a value of half the largest is seldom picked."""
    values = values.clip(1e-3)
    return (values / values.max(axis=-1, keepdims=True)) ** 6


def _squared_distances(z: Array, centres: np.ndarray) -> Array:
    """From each point to one of them, in each of a stack of coordinates `z` (size, d, n)."""
    offsets = z - z[np.arange(len(z)), :, centres][..., None]
    return np.einsum("sdn,sdn->sn", offsets, offsets)


def _whitened(points: Points, mixtures: Normals, components: np.ndarray) -> Array:
    """The points in the sds of one component of each mixture. Shape (size, d, n)."""
    chosen = select(as_multivariate(mixtures), (np.arange(len(components)), components))
    return chosen.whiteners @ (points.table.T - chosen.means[..., None])


def scattered(points: Points, whole: Normals, k: int, size: int, rng: Generator) -> Normals:
    """Starts that share the points among k of them, picked at random or far apart as by k-means++.

    `whole` is one normal for all the points. Half of the starts measure distance by its covariance,
    which finds long groups that lie side by side, and half by its sds alone, which finds round ones.
    """
    whole = as_multivariate(whole)
    offsets = (points.table - whole.means).T
    z = np.array([whole.whiteners[0] @ offsets, offsets / whole.sds.T])[np.arange(size) % 2]
    far_apart = rng.random((size, 1)) < 0.5
    distances, nearest = [], np.ones((size, len(points.x)))
    for j in range(k):
        centres = _pick(points.counts * np.where(far_apart, nearest, nearest > 0), rng)
        distances.append(_squared_distances(z, centres))
        nearest = np.minimum(nearest, distances[-1]) if j else distances[-1]
    sharpness = np.exp(rng.uniform(0, np.log(10 * k ** (2 / whole.d)), (size, 1, 1)))
    return points.m_step(share(-sharpness * np.stack(distances, axis=1).mT, points.counts)[0])


def without_one(points: Points, parents: Normals, rng: Generator) -> Normals:
    """Each parent less one component, which is more often one that adds little."""
    responsibilities, _ = share(points.log_joint(parents))
    kept_density = (1 - responsibilities) / (1 - parents.weights[:, None, :])
    loss = -points.counts @ np.log(kept_density + 1e-16)
    return without(parents, _pick(1 / np.sqrt(np.maximum(loss, 1)), rng))


def without(parents: Normals, dropped: np.ndarray) -> Normals:
    """Each parent less that component. The weights are left as they were."""
    kept = np.arange(parents.k - 1) + (np.arange(parents.k - 1) >= dropped[:, None])
    return select(parents, (np.arange(len(kept))[:, None], kept))


def with_one_more(points: Points, resolution: Array, parents: Normals, rng: Generator) -> Normals:
    """Each parent with a new component. Half of them split an old one, and half gather nearby points."""
    half = len(parents.weights) // 2
    return join(
        _split(points, select(parents, slice(half)), rng),
        _gathered(points, resolution, select(parents, slice(half, None)), rng),
    )


def _with_share(points: Points, responsibilities: Array, taken: Array) -> Normals:
    """The mixtures in which a new component has taken that fraction of each responsibility."""
    given = responsibilities.mT * taken.mT
    shares = np.concatenate([responsibilities.mT - given, given.sum(axis=1, keepdims=True)], axis=1)
    return points.m_step(shares.mT)


def _split(points: Points, parents: Normals, rng: Generator) -> Normals:
    """The new component takes one side of an old one, in the direction of one of its points."""
    responsibilities, _ = share(points.log_joint(parents), points.counts)
    each, old = np.arange(len(responsibilities)), _pick(np.sqrt(parents.weights), rng)
    z = _whitened(points, parents, old)
    towards = z[each, :, _pick(responsibilities[each, :, old], rng)]
    along = np.einsum("sd,sdn->sn", towards / np.linalg.norm(towards, axis=-1, keepdims=True), z)
    one_side = along > rng.uniform(-0.3, 1.2, (len(each), 1))
    is_old = np.arange(parents.k) == old[:, None]
    return _with_share(points, responsibilities, 0.9 * (one_side[:, :, None] & is_old[:, None, :]))


def _gathered(points: Points, resolution: Array, parents: Normals, rng: Generator) -> Normals:
    """The new component takes the points around a centre.

    A quarter of the centres are piles: points with far more data at or around them than the parent expects.
    Another quarter are points that the parent fits badly, and the rest fall anywhere.
    """
    log_joint = points.log_joint(parents)
    responsibilities, _ = share(log_joint, points.counts)
    (size, n, _), d = responsibilities.shape, len(resolution)
    each, log_density = np.arange(size), log_joint.max(axis=-1)
    piles, misfits = each % 4 == 0, each % 4 == 1

    log_expected = log_density + points.log_cells(resolution) + np.log(points.n)
    odds = np.ones((size, n))
    odds[piles] = _favouring_the_largest(points.seen * (np.log(points.counts) - log_expected[piles] - 1))
    odds[misfits] = (log_density.max(axis=-1, keepdims=True) - log_density)[misfits] ** 2
    centres = _pick(odds, rng)
    neighbours = np.exp(rng.uniform(np.log(d + 2), np.log(max(n / 2, d + 2)), size)).astype(int)
    neighbours[piles] = 1
    if isinstance(points, Rows):
        neighbours[piles] = rng.choice([1, 1, points.neighbours, 2 * points.neighbours], piles.sum())

    z = _whitened(points, parents, _pick(responsibilities[each, centres], rng))
    distances = _squared_distances(z, centres)
    if d > 1:  # some look along one column only, in which values may be tied while the others vary
        along_one = _squared_distances(points.table.T[rng.integers(d, size=size)][:, None, :], centres)
        distances = np.where(rng.random((size, 1)) < 0.3, along_one, distances)
    nearby = distances <= np.sort(distances)[each, np.minimum(neighbours, n) - 1][:, None]
    return _with_share(points, responsibilities, 0.7 * nearby[:, :, None])


def shuffled(starts: Normals, rng: Generator) -> Normals:
    """Each start with its components in a random order, so that a fixed value is tried on each."""
    size, k = starts.weights.shape
    return select(starts, (np.arange(size)[:, None], rng.random((size, k)).argsort()))
