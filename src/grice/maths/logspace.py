"""Arithmetic on log weights, in which −∞ is exactly impossible and has gradient 0."""

from collections.abc import Sequence

import numpy as np

from grice.maths.arrays import Array, constant, greatest, is_jax, least, namespace
from grice.maths.groups import Groups, last_axis

IMPOSSIBLE = -np.inf

LARGEST = 1e300
"""Finite logarithms stay within this, so that the possible never overflows to the impossible."""

_INDICATOR = np.array([IMPOSSIBLE, 0.0])


def log(weights: Array) -> Array:
    """The logarithm, with log 0 = −∞."""
    xp = namespace(weights)
    if xp is np:
        with np.errstate(divide="ignore"):
            return np.log(weights)
    zero = weights == 0
    return xp.where(zero, IMPOSSIBLE, xp.log(xp.where(zero, 1.0, weights)))


def indicator(possible: Array) -> Array:
    """0 where possible and −∞ elsewhere."""
    if is_jax(possible):
        return namespace(possible).where(possible, 0.0, IMPOSSIBLE)
    return _INDICATOR.take(possible)  # several times as fast as np.where


def finite(logs: Array) -> Array:
    """The same numbers, with 0 in place of −∞."""
    if type(logs) is float:
        return 0.0 if logs == IMPOSSIBLE else logs
    return namespace(logs).where(logs == IMPOSSIBLE, 0.0, logs)


def vanishes(logs: Array) -> bool:
    """Whether it is known that every entry is impossible."""
    return not is_jax(logs) and greatest(logs) == IMPOSSIBLE


def scale(logs: Array, factor: Array) -> Array:
    """factor · logs, where −∞ stays −∞ whatever the factor: the limit from above at 0."""
    xp = namespace(logs, factor)
    if xp is np and _scales_plainly(logs, factor):
        return logs * factor
    amounts = finite(logs)
    if xp is np:
        room = max(LARGEST / max(np.abs(factor).max(), 1), 1e200)
        while np.abs(amounts).max() > room:
            amounts = _squeeze(amounts)
    with np.errstate(over="ignore"):
        scaled = (amounts * factor).clip(-LARGEST, LARGEST)
    return xp.where(logs == IMPOSSIBLE, IMPOSSIBLE, scaled)


def _scales_plainly(logs: Array, factor: Array) -> bool:
    """Whether the product neither overflows nor turns an impossible entry into anything else."""
    low = high = factor
    if type(factor) is not float:
        low, high = np.min(factor), np.max(factor)
    room, lowest = min(LARGEST / max(high, -low, 1), 1e200), least(logs)
    if lowest == IMPOSSIBLE and low > 0:
        lowest = least(finite(logs))
    return bool(-room < lowest and greatest(logs) < room)


def _squeeze(logs: Array) -> Array:
    """Make room below overflow. Sizes past 10²⁰⁰ shrink by 10⁵⁰, and those from 10¹⁰⁰ close up.

    Only the order of such logarithms can matter, when a choice is among them alone. That is kept.
    """
    return logs / np.sqrt(np.abs(logs).clip(1e100, 1e200) / 1e100)


def reciprocal(logs: Array) -> Array:
    """log(1/x), with 1/0 taken as 0: what has no weight at all keeps none when normalised."""
    return namespace(logs).where(logs == IMPOSSIBLE, IMPOSSIBLE, -logs)


def add_exactly(terms: Sequence[Array]) -> tuple[Array, Array]:
    """A sum of NumPy arrays as its rounded value and what rounding lost (Knuth's two-sum)."""
    high, low = terms[0], None
    with np.errstate(invalid="ignore"):
        for term in terms[1:]:
            total = high + term
            added = total - high
            lost = (high - (total - added)) + (term - added)
            high, low = total, lost if low is None else low + lost
    return high, np.where(high == IMPOSSIBLE, 0.0, 0.0 if low is None else low)


def peak(logs: Array, groups: Groups | None = None) -> Array:
    """What to take off each group so that its largest entry is 0."""
    return finite((groups or last_axis(logs)).max(constant(logs)))


def logsumexp(logs: Array, groups: Groups | None = None) -> Array:
    """log Σ exp(logs), for each group."""
    groups = groups or last_axis(logs)
    top = peak(logs, groups)
    return top + log(groups.sum(namespace(logs).exp(logs - groups.spread(top))))


def normalise(logs: Array, groups: Groups | None = None) -> Array:
    """Log probabilities in proportion to exp(logs). A group that has no weight stays −∞.

    The largest weight is kept out of the sum, so a probability of 1 − 10⁻³⁰ has logarithm
    −10⁻³⁰, not 0, and a speaker who maximises can tell it from certainty. That needs an exact
    comparison, which JAX's compiler does not promise.
    """
    groups = groups or last_axis(logs)
    shifted = logs - groups.spread(peak(logs, groups))
    if is_jax(logs):
        return shifted + groups.spread(reciprocal(log(groups.sum(namespace(logs).exp(shifted)))))
    return shifted - groups.spread(np.log1p(groups.rest(shifted)))


def condition(prior: Array, likelihood: Array) -> Array:
    """Bayes' rule in logs: P(s | e) ∝ P(s) · P(e | s), along the last axis."""
    return normalise(prior + (likelihood - peak(likelihood)))
