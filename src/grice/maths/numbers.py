"""A user's numbers: floats, or, in an array of objects, whole numbers and fractions of any size."""

from decimal import Context, Decimal
from fractions import Fraction
from math import log

import numpy as np

from grice.maths import logspace
from grice.maths.arrays import Array, constant, is_jax, namespace
from grice.maths.factor import Base

_SHORT = 1 << 20
_FEW = 256


def logarithms(weights: Array) -> Array:
    """The logarithms as floats, however far the weights are beyond a float's range."""
    if weights.dtype != object:
        return logspace.log(weights * 1.0)
    return np.array([_log(weight) for weight in weights.flat]).reshape(weights.shape)


def _log(weight: float | Fraction | Decimal) -> float:
    if isinstance(weight, Decimal):
        return float(weight.ln(Context(20)))
    if not weight or not isinstance(weight, Fraction | int) or 1e-300 < weight < 1e300:
        return log(weight) if weight else logspace.IMPOSSIBLE
    above, below = weight.as_integer_ratio()
    return log(above) - log(below)


def as_floats(numbers: Array, in_logs: bool) -> Base:
    """Positive weights or finite logarithms, in float64."""
    if in_logs:
        return Base(numbers if numbers.dtype == float else numbers.astype(float))
    if not is_jax(numbers) and numbers.dtype != object:
        base = Base(None, numbers)
        if base.extremes[0] > 1e-300 and 1e-10 < base.extremes[1] < 1e10:
            return base
    return Base(logarithms(numbers))


def close_together(numbers: Array, base: Base) -> Array:
    """Whether some of the numbers could part two options by less than floats can show.

    Those are long fractions and whole numbers, and numbers that differ only far down their digits.
    Among many distinct floats a few are always close, and that is taken for chance.
    """
    if numbers.dtype == object:
        ratios = [Fraction(x).as_integer_ratio() for x in set(numbers.flat) if type(x) is not float]
        if any(max(abs(above), below) > _SHORT for above, below in ratios):
            return True
    logs = constant(base.logs).ravel()
    if not is_jax(logs):
        if len(np.unique(logs[: 8 * _FEW])) > _FEW or len(logs := np.unique(logs)) > _FEW:
            return False
        if numbers.dtype != object and abs(numbers).max() > _SHORT:
            return True
    elif logs.size > _FEW:
        return False
    xp = namespace(logs)
    ranked = xp.sort(xp.append(logs, 0.0))
    steps, sizes = xp.diff(ranked), xp.maximum(abs(ranked[1:]), abs(ranked[:-1]))
    return ((steps > 2.0**-50 * sizes) & (steps < 1e-9 * (1 + sizes))).any()
