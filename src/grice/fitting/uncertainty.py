"""Standard errors from the curvature at a maximum, and the estimates that have none."""

from typing import NamedTuple

import numpy as np

from grice.fitting.climb import Summit
from grice.fitting.objective import Objective
from grice.fitting.parameters import Block
from grice.maths.arrays import Array

_FLAT = 1e-6  # curvature over a coordinate's size: a standard error of 1,000 such sizes
_RIDGE = 1e-5  # an eigenvalue of the curvature, scaled to a unit diagonal
_PRESSING = 1e-3  # a slope at a bound, in standard errors


class Estimate(NamedTuple):
    """One number of a parameter."""

    name: str
    value: float
    error: float
    on_bound: bool
    on_edge: bool
    unidentified: bool


class Uncertainty(NamedTuple):
    covariance: Array
    """Of the coordinates that are none of the following, which are held still."""
    on_bound: Array
    on_edge: Array
    """Next to values at which the model fails or the data are impossible."""
    unidentified: Array

    def of(self, block: Block, x: Array) -> list[Estimate]:
        """A parameter's numbers, with their standard errors by the delta method."""
        rows: list[tuple[float, float, bool, bool, bool]] = []
        for places in block.places:
            slopes = block.prior.slopes(x[places])
            variances = (slopes * (self.covariance[np.ix_(places, places)] @ slopes)).sum(axis=0)
            flags = (self.on_bound, self.on_edge, self.unidentified)
            on_bound, on_edge, unidentified = (flag[places] @ (slopes != 0) for flag in flags)
            errors = np.select([unidentified, on_bound | on_edge], [np.inf, np.nan], variances**0.5)
            columns = block.prior.value(x[places]).ravel(), errors, on_bound, on_edge, unidentified
            rows += zip(*(column.tolist() for column in columns), strict=True)
        return [Estimate(name, *row) for name, row in zip(block.labels(), rows, strict=True)]


def assess(objective: Objective, summit: Summit) -> Uncertainty:
    """Invert the observed information, leaving out the directions in which it vanishes."""
    point = summit.point
    gradient, information, reach = objective.slopes(point, summit.reach)
    on_bound = (point.x == objective.low) | (point.x == objective.high)
    # A bound that the estimate does not press against may just be the end of a ridge.
    free = ~(on_bound & (abs(gradient) > _PRESSING * np.sqrt(np.diag(information))))
    curvature = objective.curvature(point, reach, free)
    on_edge = ~np.isfinite(np.diag(curvature))
    on_edge |= ~np.isfinite(curvature[:, ~on_edge]).all(axis=1)
    flat = free & ~on_edge & ~(np.diag(curvature) * objective.size(point.x) ** 2 > _FLAT)
    curved = np.flatnonzero(free & ~on_edge & ~flat)

    unidentified = flat.copy()
    ridges = _decompose(curvature, curved)[1]
    unidentified[curved] = np.linalg.norm(ridges, axis=1) > 0.01
    inside = curved[~on_bound[curved] | unidentified[curved]]
    covariance = np.zeros_like(curvature)
    covariance[np.ix_(inside, inside)] = _decompose(curvature, inside)[0]
    return Uncertainty(covariance, on_bound, on_edge, unidentified)


def _decompose(curvature: Array, places: Array) -> tuple[Array, Array]:
    """A generalised inverse of the curvature in some coordinates, and the directions it omits."""
    unit = np.diag(curvature)[places] ** -0.5
    values, vectors = np.linalg.eigh(curvature[np.ix_(places, places)] * np.outer(unit, unit))
    firm = values > _RIDGE
    scaled = unit[:, None] * vectors[:, firm]
    return scaled / values[firm] @ scaled.T, vectors[:, ~firm]
