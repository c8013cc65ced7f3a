"""What a fit to several columns may not change: the form of the covariances, and the floor."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from mixlab import inputs
from mixlab.fitting.constraints import Constraints
from mixlab.fitting.stacks import Normals, is_all, select
from mixlab.inputs import Array
from mixlab.multivariate import MultivariateMixture

COVARIANCE_RULES = ("full", "diagonal", "spherical", "tied")
THINNEST = 1e-5  # an ellipse's width over its length, in its own sds; thinner, and its inverse has no digits


@dataclass(frozen=True, eq=False)
class Covariances:
    """The sibling of `Constraints`, with the same methods."""

    k: int
    floor: Array  # (d,), the smallest sd in each column
    rule: str  # one of COVARIANCE_RULES
    nothing_fixed = True

    @classmethod
    def of(cls, k: int, floor: Array, covariance: str = "full") -> Covariances:
        rule = inputs.one_of(covariance, "covariance", COVARIANCE_RULES)
        return cls(k, np.full_like(floor, floor.max()) if rule == "spherical" else floor, rule)

    @property
    def each_free(self) -> bool:
        """Whether every mean and sd is free."""
        return self.rule in ("full", "diagonal")

    @property
    def can_shrink(self) -> np.ndarray:
        """Which components have a covariance of their own to fit, and so can shrink onto a few rows."""
        return np.full(self.k, self.rule != "tied")

    @property
    def free_parameters(self) -> int:
        k, d = self.k, len(self.floor)
        triangle = d * (d + 1) // 2
        spreads = {"full": k * triangle, "diagonal": k * d, "spherical": k, "tied": triangle}
        return (k - 1) + k * d + spreads[self.rule]

    def describe(self) -> list[str]:
        """The constraints other than the floor, in sentences."""
        return [f"The covariances are {self.rule}."]

    def _floors(self, covariances: Array) -> Array:
        """Each component's floor in each column, squared. Shape (k, d)."""
        return np.maximum(self.floor**2, THINNEST**2 * covariances.diagonal(0, -2, -1))

    def _units(self, covariances: Array) -> Array:
        """What to divide each covariance by, to turn its floor into the unit sphere."""
        floors = np.sqrt(self._floors(covariances))
        return floors[..., :, None] * floors[..., None, :]

    def collapsed(self, mixture: MultivariateMixture) -> np.ndarray:
        """Which components are at the floor, or below it, in some direction."""
        covariances = np.where(np.isfinite(mixture.covariances), mixture.covariances, 0)
        return np.linalg.eigvalsh(covariances / self._units(covariances))[..., 0] <= 1 + 1e-4

    def floored(self, mixture: Normals) -> Normals:
        """`mixture` with no spread below the floor.

        Most components are cleared by the whiteners, which the next E-step needs anyway: the floor fits
        within a component if its axes, in that component's sds, have squares that sum to less than one.
        """
        try:
            precisions = np.vecdot(mixture.whiteners.mT, mixture.whiteners.mT)
            clear = np.vecdot(precisions, self._floors(mixture.covariances)) < 1
        except np.linalg.LinAlgError:
            clear = np.zeros(mixture.weights.shape, bool)
        if is_all(clear):
            return mixture
        covariances = mixture.covariances.copy()
        covariances[~clear] = self._raised(covariances[~clear])
        return mixture.unchecked(mixture.weights, mixture.means, covariances)

    def _raised(self, covariances: Array) -> Array:
        """The likeliest covariances whose spread is at least the floor's in every direction."""
        # A component with no data has NaN here, and a leap may land on any matrix at all.
        covariances = np.where(np.isfinite(covariances), covariances, 0)
        covariances = (covariances + covariances.mT) / 2
        sds = np.sqrt(np.linalg.diagonal(covariances).clip(0))
        largest = sds[..., :, None] * sds[..., None, :]
        covariances = covariances.clip(-largest, largest)
        units = self._units(covariances)
        sizes, directions = np.linalg.eigh(covariances / units)
        shortfall = (directions * np.maximum(1 - sizes, 0)[..., None, :]) @ directions.mT
        return covariances + shortfall * units

    def conform(self, mixture: MultivariateMixture) -> MultivariateMixture:
        """A mixture near the given one that keeps every constraint."""
        if self.rule == "full":
            return self.floored(mixture)
        weights, means, covariances = mixture.parameters
        if self.rule == "diagonal":
            covariances = covariances * np.eye(mixture.d)
        elif self.rule == "spherical":
            covariances = np.linalg.diagonal(covariances).mean(axis=-1)[..., None, None] * np.eye(mixture.d)
        else:
            pooled = (weights[..., None, None] * covariances).sum(axis=-3, keepdims=True)
            covariances = pooled.repeat(mixture.k, axis=-3)
        return self.floored(MultivariateMixture.unchecked(weights, means, covariances))

    def refit(self, previous: MultivariateMixture, moments: MultivariateMixture) -> MultivariateMixture:
        """The M-step. Under each rule, the best covariances are the averages that `conform` takes."""
        return self.conform(moments)

    def sort(self, mixture: MultivariateMixture) -> MultivariateMixture:
        """Order the components by their means in the first column."""
        return select(mixture, np.argsort(mixture.means[:, 0], kind="stable"))


AnyConstraints = Constraints | Covariances
