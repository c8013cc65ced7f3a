"""A round of EM on a table as two matrix products, which is two or three times as fast as the formulas.

A normal's log density is a quadratic in x, and its mean and covariance follow from the sums of 1, x and x xᵀ.
So with those terms of each row laid out once, the log joints are coefficients @ terms, and the M-step needs
only responsibilities @ terms: the sufficient statistics.

The price is E[x²] − E[x]², which loses digits on a component that is narrow and far from the centre.
So each step also says which components are near enough to the centre in each column, as a (k, d) table.
"""

from functools import cache, reduce

import numpy as np

from mixlab.em import ROOT_2PI
from mixlab.fitting.points import WIDEST, share
from mixlab.inputs import Array
from mixlab.multivariate import MultivariateMixture

MOST_COLUMNS = 10  # the terms grow as d²
FARTHEST = 100.0  # sds from the centre: this far out, a component loses four of its sixteen digits
BLOCK = 131_072  # numbers in the terms of a block of rows, or in its log joints
KEPT = 4_000_000  # numbers: the terms of a longer table are made afresh in each round


@cache
def _pairs(d: int) -> tuple[np.ndarray, np.ndarray, Array]:
    """The terms are u[a] u[b] for a ≤ b, where u = (1, x). A (d + 1) × (d + 1) matrix has each at some index.

    Gives those flat indices, the term for each entry of x xᵀ, and each term's factor in −uᵀ A u / 2.
    """
    a, b = np.triu_indices(d + 1)
    terms = np.empty((d + 1, d + 1), np.intp)
    terms[a, b] = terms[b, a] = np.arange(len(a))
    return a * (d + 1) + b, terms[1:, 1:].copy(), np.where(a == b, -0.5, -1.0)


def _times(vectors: Array, matrix: Array) -> Array:
    """`vectors @ matrix`. BLAS copies a matrix before it multiplies two, which a few vectors do not repay."""
    if vectors.size <= 4 * len(matrix):
        return (vectors[..., None, :] @ matrix)[..., 0, :]
    return (vectors.reshape(-1, len(matrix)) @ matrix).reshape(*vectors.shape[:-1], -1)


class Quadratic:
    """The terms of the rows `x`, about a `centre` among them."""

    def __init__(self, x: Array, centre: Array) -> None:
        self.x, self.centre, self.d = x, centre, x.shape[1]
        self.indices, self.squares, self.factors = _pairs(self.d)
        self.size = len(self.factors)
        self.kept = self._terms(x) if self.size * len(x) <= KEPT else None

    def _terms(self, x: Array) -> Array:
        """Shape (size, n), in the order of `_pairs`."""
        terms = np.empty((self.size, len(x)))
        terms[0] = 1
        offsets = np.subtract(x.T, self.centre[:, None], out=terms[1 : self.d + 1])
        for a, places in enumerate(self.squares):
            np.multiply(offsets[a], offsets[a:], out=terms[places[a] : places[-1] + 1])
        return terms

    def coefficients(self, mixture: MultivariateMixture) -> tuple[Array, np.ndarray]:
        """The factor of each term in each log joint, shape (k, size), and which components are near."""
        whiteners, offsets = mixture.whiteners, self.centre - mixture.means
        to_z = np.concatenate([whiteners @ offsets[..., None], whiteners], axis=-1)  # z = to_z @ u
        form = to_z.mT @ to_z  # |z|² = uᵀ form u
        coefficients = form.reshape(*form.shape[:-2], -1).take(self.indices, axis=-1) * self.factors
        log_peaks = np.log(whiteners.diagonal(0, -2, -1) / ROOT_2PI).sum(axis=-1)
        coefficients[..., 0] += np.log(mixture.weights) + log_peaks
        reach = offsets**2 + mixture.covariances.diagonal(0, -2, -1)  # a thin ellipse's own ends are far too
        return coefficients, form.diagonal(0, -2, -1)[..., 1:] * reach < FARTHEST**2

    def _terms_of(self, rows: slice) -> Array:
        return self._terms(self.x[rows]) if self.kept is None else self.kept[:, rows]

    def log_joint(self, coefficients: Array) -> Array:
        """The log joints of all the rows. Shape (n, k)."""
        return _times(coefficients, self._terms_of(slice(None))).mT

    def sums(self, coefficients: Array, counts: Array | None) -> tuple[Array, Array]:
        """Each component's share of each term, shape (k, size), and the log-likelihood."""
        n, components = len(self.x), coefficients.size // self.size
        blocks = n // min(max(BLOCK // max(self.size, components), 256), WIDEST) + 1
        sums, logliks = [], []
        for i in range(blocks):
            rows = slice(n * i // blocks, n * (i + 1) // blocks)
            terms = self._terms_of(rows)
            shares, loglik = share(
                _times(coefficients, terms).mT, 1.0 if counts is None else counts[..., rows]
            )
            sums.append(_times(shares.mT, terms.T))
            logliks.append(loglik)
        return reduce(np.add, sums), reduce(np.add, logliks)

    def moments(self, sums: Array, n: float) -> tuple[MultivariateMixture, np.ndarray]:
        """The mixture that `m_step` would make, and which of its components are near enough."""
        averages = sums / sums[..., :1]
        means = averages[..., 1 : self.d + 1]
        covariances = averages.take(self.squares, axis=-1) - means[..., :, None] * means[..., None, :]
        near = means**2 < FARTHEST**2 * covariances.diagonal(0, -2, -1)
        return MultivariateMixture.unchecked(sums[..., 0] / n, means + self.centre, covariances), near
