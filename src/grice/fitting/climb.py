"""The climb from one point to the nearest maximum.

Steps are Newton's, damped as by Levenberg and Marquardt and kept within the bounds. The curvature
is the scores' outer product while the climb is steep, and is refined by BFGS near the top. That
needs no second differences, and does not mind how the parameters are scaled.
"""

from math import inf
from typing import Any, NamedTuple

import numpy as np

from grice.fitting.objective import Objective, Point, Slopes
from grice.maths.arrays import Array

_MOST_STEPS = 300
_STEEP = 1.0  # a gain in log density
_LEVEL = 1e-4  # a smaller gain is not worth another method
_BOLD = 1e-6  # a caution
_BISECTIONS = 16


class Summit(NamedTuple):
    point: Point
    reach: Array
    smooth: bool
    """Whether the slope vanished. If not, the climb met a kink or an edge, or ran out of steps."""


def climb(objective: Objective, point: Point, tolerance: float, reach: Array = None) -> Summit:
    """Climb until a step promises less than `tolerance`."""
    slopes = objective.slopes(point, objective.size(point.x) if reach is None else reach)
    curvature, caution = slopes.information, 0.5
    for _ in range(_MOST_STEPS):
        low, high = objective.low - point.x, objective.high - point.x
        newton = _Newton(slopes.gradient, curvature, slopes.reach, low, high)
        trial, caution = _step(objective, point, newton, caution, tolerance)
        if trial is point:
            _, promise = newton._replace(curvature=slopes.information).step(1.0)
            return Summit(point, slopes.reach, promise < _LEVEL)
        before, slopes = slopes, objective.slopes(trial, slopes.reach)
        if trial.height - point.height > _STEEP:
            curvature = slopes.information
        else:
            curvature = _bfgs(curvature, trial.x - point.x, before, slopes)
        point = trial
    return Summit(point, slopes.reach, False)


class _Newton(NamedTuple):
    """A quadratic model of the objective, and the bounds on a step."""

    gradient: Array
    curvature: Array
    reach: Array
    low: Array
    high: Array

    def step(self, caution: float) -> tuple[Array, float]:
        """The best step, at most about `reach / caution` long, and the gain that it promises."""
        from scipy.optimize import lsq_linear

        gradient, step = self.gradient, np.zeros(len(self.reach))
        free = np.where(gradient > 0, self.high > 0, self.low < 0)
        steepness = np.linalg.norm((gradient * self.reach)[free])
        if not 0 < steepness < inf:
            return step, 0.0
        damped = (self.curvature + np.diag(caution * steepness / self.reach**2))[np.ix_(free, free)]
        unit = np.diag(damped) ** -0.5
        values, vectors = np.linalg.eigh(damped * np.outer(unit, unit))
        roots = np.sqrt(np.maximum(values, 1e-14))
        target = vectors.T @ (gradient[free] * unit) / roots
        low, high = self.low[free] / unit, self.high[free] / unit
        solve: Any = lsq_linear
        best = solve(roots[:, None] * vectors.T, target, (low, high), "bvls", 1e-14).x
        step[free] = best * unit
        # Overshoot a bound that is reached, so that clipping lands on it exactly.
        promise = gradient @ step - step @ self.curvature @ step / 2
        step[free] *= np.where((best <= low) | (best >= high), 1 + 1e-9, 1)
        return step, float(promise)


def _step(
    objective: Objective, point: Point, newton: _Newton, caution: float, tolerance: float
) -> tuple[Point, float]:
    """A higher point, or else the same one; and the caution for next time."""
    step, promise = newton.step(caution)
    if not promise > tolerance:  # perhaps only because a parameter's scale is far above 1
        step, promise = newton.step(caution := _BOLD)
    fenced = False
    while True:
        if not promise > tolerance:
            return point, caution
        trial = objective.at(point.x + step, point)
        if trial.height > point.height:
            break
        if trial.height == -inf and not fenced:
            newton, fenced = _fence(objective, point, newton, step), True
        else:
            caution = max(4 * caution, 1 / abs(step / newton.reach).max())
        step, promise = newton.step(caution)
    kept = (trial.height - point.height) / promise
    while kept > 1.3:
        further = objective.at(point.x + 2 * (trial.x - point.x), point)
        if not further.height > trial.height + tolerance:
            break
        trial = further
    return trial, max(caution * (1 / 3 if kept > 0.5 else 2 if kept < 0.1 else 1), _BOLD)


def _fence(objective: Objective, point: Point, newton: _Newton, step: Array) -> _Newton:
    """Stop each coordinate short of where it alone makes the data impossible."""
    low, high = newton.low.copy(), newton.high.copy()
    for at in np.flatnonzero(step).tolist():
        if objective.along(point, at, point.x[at] + step[at]).height > -inf:
            continue
        safe, unsafe = 0.0, step[at]
        for _ in range(_BISECTIONS):
            middle = (safe + unsafe) / 2
            possible = objective.along(point, at, point.x[at] + middle).height > -inf
            safe, unsafe = (middle, unsafe) if possible else (safe, middle)
        (high if step[at] > 0 else low)[at] = safe
    return newton._replace(low=low, high=high)


def _bfgs(curvature: Array, step: Array, before: Slopes, after: Slopes) -> Array:
    """The BFGS update, damped as by Powell so that it stays positive."""
    seen, expected = before.gradient - after.gradient, curvature @ step
    bend, expected_bend = seen @ step, expected @ step
    if not expected_bend > 0:
        return after.information
    if bend < 0.2 * expected_bend:
        share = 0.8 * expected_bend / (expected_bend - bend)
        seen, bend = share * seen + (1 - share) * expected, 0.2 * expected_bend
    return curvature + np.outer(seen, seen) / bend - np.outer(expected, expected) / expected_bend
