"""Double-doubles: arrays of numbers of about 30 digits, each the sum of two floats (Dekker, 1971).

An array's first row holds the nearest floats, and its second what those leave out. Any further
rows are tangents: small changes of the number, which each operation carries along to first order.
A row that is missing is 0.
"""

from collections.abc import Callable, Sequence
from decimal import Context
from fractions import Fraction
from functools import cache, partial, wraps
from math import frexp, prod

import numpy as np

from grice.maths.arrays import Array

Rows = Sequence[Array]

ACCURACY = 2.0**-78
"""The relative error that a long sum aims at, in the worst case."""

_SLICES = {1: 8, 2: 4}
"""The most slices, for a sum of numbers and for a sum of products."""

_ROUNDER = 1.5 * 2**52  # adding it leaves no fraction
_BLOCK = 1 << 13
_STEPS = 14
"""The exponential is looked up at 2¹⁴ points between 1 and 2."""

_DECIMALS = Context(50)
_LN2 = Fraction(_DECIMALS.ln(2))


def of(number: Fraction) -> Array:
    """The two rows of one number."""
    return np.array([high := float(number), float(number - Fraction(high))])


def array(numbers: Array) -> Array:
    """The rows of floats, or of whole numbers and fractions."""
    if numbers.dtype != object:
        return np.array(numbers)[None]
    return np.array([of(Fraction(x)) for x in numbers.flat]).T.reshape(2, *numbers.shape)


def _in_blocks(function: Callable[..., Rows]) -> Callable[..., Array]:
    """Let a function of rows work on pieces that fit the cache, since it takes so many steps."""

    @wraps(function)
    def run(*numbers: Rows) -> Array:
        given = [row for number in numbers for row in number]
        shape = np.broadcast_shapes(*map(np.shape, given))
        result: Array = None
        start, arrays = 0, [*given, np.zeros(())]
        for block in np.nditer(arrays, ["external_loop", "buffered"], order="C", buffersize=_BLOCK):
            pieces = iter(block)
            rows = function(*[[next(pieces) for _ in number] for number in numbers])
            result = result if start else np.empty((len(rows), prod(shape)))
            for target, row in zip(result, rows, strict=True):
                target[start : start + len(row)] = row
            start += len(rows[0])
        return result.reshape(-1, *shape)

    return run


@_in_blocks
def add(first: Rows, *others: Rows) -> Rows:
    """The sum, to 2⁻¹⁰⁴ of the addends' sizes."""
    high, lows = first[0], list(first[1:2])
    for number in others:
        both = high + number[0]
        share = both - high
        lows += [(high - (both - share)) + (number[0] - share), *number[1:2]]
        high = both
    low = _sum(lows) if lows else 0.0
    both = high + low
    share = both - high
    tangents = zip(*[number[2:] for number in (first, *others) if number[2:]], strict=True)
    return [both, (high - (both - share)) + (low - share), *map(_sum, tangents)]


@_in_blocks
def multiply(one: Rows, other: Rows) -> Rows:
    """The product, to 2⁻¹⁰³ of its size."""
    (a, b), (c, d), high = _halves(one[0]), _halves(other[0]), one[0] * other[0]
    low = ((a * c - high) + a * d + b * c) + b * d
    shares = [[x[0] * row for row in y[1:]] for x, y in ((one, other), (other, one))]
    low = _sum([low, *[own[0] for own in shares if own]])
    tangents = zip(*[own[1:] for own in shares if own[1:]], strict=True)
    return [*_tidy(high, low), *map(_sum, tangents)]


@_in_blocks
def exp(logs: Rows) -> Rows:
    """The exponential, to 2⁻⁹¹ of its size if that is within 10^±280."""
    high, low = _exp(logs[0].clip(-750, 709), logs[1] * (logs[0] > -750) if logs[1:] else 0.0)
    return [high, low, *[high * tangent for tangent in logs[2:]]]


@_in_blocks
def log(weights: Rows) -> Rows:
    """The logarithm of numbers within 10^±280, to 2⁻⁹¹: a float's, and a step of Newton's."""
    guess = np.log(weights[0])
    high, low = _exp(guess, 0.0)
    off = ((weights[0] - high) + (weights[1] - low if weights[1:] else -low)) / high
    return [*_tidy(guess, off - off * off / 2), *[row / high for row in weights[2:]]]


def log_of(weights: Array) -> Array:
    """The logarithms of positive floats, or of whole numbers and fractions, of any size."""
    if weights.dtype == object:
        ratios = [Fraction(weight) for weight in weights.flat]
        powers = [x.numerator.bit_length() - x.denominator.bit_length() for x in ratios]
        scaled = [x / Fraction(2) ** n for x, n in zip(ratios, powers, strict=True)]
        rows, twos = array(np.array(scaled)), np.array(powers)
    else:
        mantissas, twos = np.frexp(weights.ravel())
        rows = mantissas[None]
    return add(log(rows), multiply([twos * 1.0], of(_LN2))).reshape(2, *weights.shape)


def dot[T](
    total: Callable[..., tuple[T, Array]], numbers: Sequence[Array], terms: int, least: float
) -> tuple[T, Array, float]:
    """The `total` of so many terms of one number or of a product of two; and a bound on its error.

    The numbers are cut into slices so short that floats add them up without rounding (Ozaki's
    scheme). If a few slices can do it, the error is below `ACCURACY` times the `least` total.
    """
    if numbers[-1][0].size > numbers[0][0].size:  # only the second is copied
        return dot(lambda x, y: total(y, x), numbers[::-1], terms, least)
    width = _width(len(numbers), terms)
    tops = [2.0 ** frexp(max(each[0].max(), -each[0].min()))[1] for each in numbers]
    error, count = 2.0**-52 * terms**1.5 * prod(tops), 0
    while not count or (error > ACCURACY * least and count < _SLICES[len(numbers)]):
        error, count = error / 2**width, count + 1
    units = [[top / 2 ** (width * at + width) for at in range(count)] for top in tops]
    cut = [_in_blocks(partial(_slices, own))(x[:2]) for x, own in zip(numbers, units, strict=True)]
    if not numbers[1:]:
        where, sums = total(np.concatenate([cut[0][:count], cut[0][-1:], numbers[0][2:]]))
        return where, add([0.0, 0.0, *sums[count + 1 :]], *sums[: count + 1, None]), error
    one, other = numbers
    where, rest = total(cut[0][-1:], other[:1])
    pairs = [(cut[0][at : at + 1], cut[1][[*range(count - at), -1 - at]]) for at in range(count)]
    parts = [[row] for pair in pairs for row in total(*pair)[1]]
    pairs = [(one[2:], other[:1]), (one[:1], other[2:])]
    moved = [[0.0, 0.0, *total(x, y)[1]] for x, y in pairs if len(x) and len(y)]
    return where, add(rest, *parts, *moved), error


def least_total(numbers: int, terms: int) -> float:
    """How small the sum of a product of so many numbers up to 1 may be, for `dot` to be precise."""
    return min(2.0 ** (-52 - _SLICES[numbers] * _width(numbers, terms)) * terms**1.5 / ACCURACY, 1)


def _width(numbers: int, terms: int) -> int:
    return (53 - terms.bit_length()) // numbers


def _slices(units: Sequence[float], number: Rows) -> Rows:
    """The number's whole multiples of ever smaller units; then what each slice leaves over."""
    high, low = number[0], number[1] if number[1:] else 0.0
    slices, rests = [], []
    for unit in units:
        slices.append((high + unit * _ROUNDER) - unit * _ROUNDER)
        high, low = _tidy(high - slices[-1], low)
        rests.append(high)
    return slices + rests


def _exp(high: Array, low: Array) -> tuple[Array, Array]:
    """2 ** (steps / 2¹⁴) · exp(a + b), where a has so few bits that its products are exact."""
    (first, second, third), table = _table()
    steps = np.rint(high * float(2**_STEPS / _LN2))
    left, more = high - steps * first, steps * second
    a = _short(left - more)
    b = ((left - a) - more) + (low - steps * third)
    square = a * a * 0.5
    cubes = square * a * (1 / 3 + a * (1 / 12) + square * (1 / 30))
    series = a + square
    main = _short(series)
    rest = ((a - main) + square) + (cubes + b * (1 + (series + cubes + b * 0.5)))
    index = steps.astype(np.int64)
    whole, tail, head, beyond = table.take(index & (2**_STEPS - 1), axis=0).T
    high, low = _tidy(whole, head * main)
    high, low = _tidy(high, low + (tail + (beyond * main + whole * rest)))
    scale = (np.maximum((index >> _STEPS) + 1023, 0) << 52).view(float)
    return high * scale, low * scale


@cache
def _table() -> tuple[list[float], Array]:
    """The step in three parts; and each power of 2 as two rows, its first half, and the rest."""
    parts, step = [], _LN2 / 2**_STEPS
    for places in 42, 70, 124:
        parts.append(round(step * 2**places) / 2**places)
        step -= Fraction(parts[-1])
    powers = np.array([[1.0], [0.0]])
    for halvings in range(_STEPS, 0, -1):
        root = _DECIMALS.power(2, _DECIMALS.divide(1, 2**halvings))
        powers = np.hstack([powers, multiply(powers, of(Fraction(root)))])
    head, rest = _halves(powers[0])
    return parts, np.stack([*powers, head, rest + powers[1]], axis=1)


def _short(small: Array) -> Array:
    """The nearest multiples of 2⁻⁴¹."""
    return (small + _ROUNDER / 2**41) - _ROUNDER / 2**41


def _halves(floats: Array) -> tuple[Array, Array]:
    """The first 26 bits, and the others."""
    head = ((floats.view(np.int64) + (1 << 26)) & -(1 << 27)).view(float)
    return head, floats - head


def _tidy(large: Array, small: Array) -> tuple[Array, Array]:
    """The float that is nearest to a sum, and what it leaves out."""
    high = large + small
    return high, small - (high - large)


def _sum(arrays: Rows) -> Array:
    return sum(arrays[1:], arrays[0])
