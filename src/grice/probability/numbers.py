"""Checks on the numbers that users hand over, with errors that name the entry at fault."""

from collections.abc import Callable, Sequence
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from math import inf
from numbers import Rational, Real
from typing import Any

import numpy as np

from grice.errors import GriceError, brief
from grice.maths.arrays import Array, Symbol, accept, blank, greatest, is_jax, least, scalar, stack

_INTS = frozenset({int, np.int64})
_PLAIN = _INTS | {bool, float, np.bool_, np.int32, np.float32, np.float64}
_LARGEST = float(np.finfo(float).max)
_WHOLE = 2**53  # floats hold every whole number below this
_NUMBERS = (float, int, np.floating, np.integer, np.bool_, Real, Decimal)


class Kind(Enum):
    """What a number may be: its description, and the bounds that it lies within."""

    WEIGHT = ("a finite number, 0 or more, or a truth value", 0.0, np.finfo(float).max)
    UTILITY = ("a finite number or −∞", -inf, np.finfo(float).max)
    COST = ("a finite number or ∞", np.finfo(float).min, inf)
    FINITE = ("a finite number", np.finfo(float).min, np.finfo(float).max)
    ALPHA = ("a number, 0 or more (or None, to maximise)", 0.0, inf)
    RATIONALITY = ("a finite number, 0 or more", 0.0, np.finfo(float).max)
    PROBABILITY = ("a number from 0 to 1", 0.0, 1.0)

    def __init__(self, description: str, low: float, high: float) -> None:
        self.description, self.low, self.high = description, float(low), float(high)


def is_number(value: object) -> bool:
    return isinstance(value, _NUMBERS) or (
        (is_jax(value) or isinstance(value, np.ndarray)) and getattr(value, "ndim", None) == 0
    )


def check(array: Array, kind: Kind, entry: Callable[[int], str]) -> Array:
    """The array, if its numbers are of that kind. `entry` names the one at a flat position."""
    if is_jax(array):  # NaN is the refusal, which a negative weight gets from its logarithm
        bounded = kind.low == 0 and kind is not Kind.WEIGHT
        return blank(array, (array < 0) | (array > kind.high)) if bounded else array
    if array.dtype == bool or not array.size:
        return array
    if array.dtype == object:
        for at, number in enumerate(array.flat):
            if type(number) is not float and kind is Kind.WEIGHT and number >= 0:
                continue
            huge = _LARGEST < number < inf or -inf < number < -_LARGEST
            if huge or not kind.low <= number <= kind.high:
                raise GriceError(f"{entry(at)} is {brief(number)}, but must be {kind.description}.")
        return array
    if (kind.low > -inf and not kind.low <= least(array)) or not greatest(array) <= kind.high:
        at = int(np.argmin((kind.low <= array) & (array <= kind.high)))
        raise GriceError(f"{entry(at)} is {array.flat[at]:g}, but must be {kind.description}.")
    return array


def exactly(numbers: Sequence[Any]) -> Array:
    """Numbers as floats or, if that would change a fraction or a whole number, as objects."""
    if any(map(is_jax, numbers)):
        return stack(numbers)
    exact = list(map(_kept, numbers))
    whole = all(
        type(n) is float or (type(n) is Fraction and n.denominator == 1 and abs(n) < _WHOLE)
        for n in exact
    )
    return np.array(exact, np.float64 if whole else object)


def _kept(number: Any) -> Any:
    if isinstance(number, np.ndarray):
        number = number.item()
    if _is_exact(number):
        return Fraction(int(number) if isinstance(number, np.integer) else number)
    return number if isinstance(number, Symbol) else float(number)


def _is_exact(number: object) -> bool:
    return isinstance(number, Rational) or (isinstance(number, Decimal) and number.is_finite())


def vector(
    numbers: Sequence[object], kind: Kind, entry: Callable[[int], str], *, exact: bool = False
) -> Array:
    """Numbers of that kind as an array of floats or, if they are to stay `exact`, of objects."""
    try:
        if type(numbers) is list and numbers and type(numbers[0]) is bool:  # by far the quickest
            return check(np.frombuffer(bytes(numbers), np.uint8).astype(np.float64), kind, entry)
    except TypeError, ValueError:
        pass
    try:
        if (types := set(map(type, numbers))) <= _PLAIN:
            array = check(np.array(numbers, np.float64), kind, entry)
            if not (exact and types & _INTS and greatest(abs(array)) >= _WHOLE):
                return array
    except OverflowError:
        pass
    if not all(map(is_number, numbers)):
        at = next(at for at, number in enumerate(numbers) if not is_number(number))
        raise GriceError(f"{entry(at)} is {brief(numbers[at])}, but must be {kind.description}.")
    if exact:
        return check(exactly(numbers), kind, entry)
    for at, number in enumerate(numbers):
        if _is_exact(number) and number != 0 and not 5e-324 <= abs(number) <= 1.7e308:  # type: ignore[arg-type]
            raise GriceError(f"{entry(at)} is beyond the range of a float.")
    return check(stack(numbers), kind, entry)


def number(value: object, kind: Kind, what: str) -> Array:
    """One number of that kind, as a float unless JAX is tracing it."""
    if isinstance(value, (float, int)) and kind.low <= value <= min(kind.high, _LARGEST):
        return float(value)
    if is_jax(value) and is_number(value):
        value = accept(value)
        if is_jax(value):
            return check(value, kind, lambda _: what)
    return scalar(vector([value], kind, lambda _: what)[0])


def rationality(alpha: object) -> Array:
    """α as a number, or None for an agent who maximises."""
    if alpha is None or isinstance(alpha, Symbol):
        return alpha
    checked = number(alpha, Kind.ALPHA, "alpha")
    return None if type(checked) is float and checked == inf else checked
