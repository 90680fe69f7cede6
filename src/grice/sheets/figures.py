"""Numbers as a table shows them: rounded, but never to a false 0 or 1."""

from collections.abc import Sequence
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal
from fractions import Fraction
from math import exp, inf, isnan, log, nan
from numbers import Integral, Real
from typing import Any, TypeGuard

import numpy as np

_NUMBERS = (float, int, Real, Decimal)  # the first two are the quickest to test for
_SMALL = 1e-3  # below this, four decimals would leave a single digit
_LEAST_NORMAL = 1e-300  # below this, a float starts to lose digits
_LEAST_LOG = -2.303e9  # below this, even a probability's exponent is too long to print
_LEAST_SHOWN = "1e-1000000000"
_LONG_COLUMN = 200
_VERY_MANY = 10_000  # more than any display has
_LONG = 10**30  # a fraction with a longer part shows as a decimal


class Probability(float):
    """A number that remembers its logarithm, so that rounding can respect 0 and 1.

    `Probability.from_log(-1e5)` equals 0.0 but is possible, and `Probability.from_log(-1e-30)`
    equals 1.0 but is uncertain. NaN is undefined.
    """

    __slots__ = ("log",)
    log: float

    def __init__(self, value: float) -> None:
        self.log = log(self) if self > 0 else -inf if not self else nan

    @classmethod
    def from_log(cls, log: float) -> Probability:
        probability = float.__new__(cls, exp(log))
        probability.log = float(log)
        return probability

    def __reduce__(self) -> tuple[object, ...]:
        return Probability, (float(self),), (None, {"log": self.log})


_FLOATS = {float, Probability}


def probabilities(logs: Sequence[float]) -> list[float]:
    """Figures from logarithms. Among very many, one that is far from 0 and 1 is a plain float."""
    if len(logs) < _VERY_MANY:
        return list(map(Probability.from_log, logs))
    zero, other = Probability(0), Probability.from_log
    return [exp(x) if -600 < x < -0.01 else zero if x == -inf else other(x) for x in logs]


class ExactProbability(Probability):
    """A probability that shows as the `Fraction` or `Decimal` that is its `exact` value."""

    __slots__ = ("exact",)

    def __init__(self, exact: Any) -> None:
        super().__init__(exact)
        self.exact = exact
        if exact != exact:
            return
        if not exact:  # a Decimal that has underflowed keeps its exponent
            self.log = 2 * _LEAST_LOG if str(exact) != "0" else -inf
        elif exact > 0.999999:
            self.log = -max(float(1 - exact), 5e-324 * (exact < 1))
        else:
            self.log = float(_decimal(exact).ln())

    def __reduce__(self) -> tuple[object, ...]:
        return ExactProbability, (self.exact,)


def _decimal(number: Fraction | Decimal) -> Decimal:
    """The number to 17 digits, however small it is."""
    if isinstance(number, Decimal):
        return number
    context = Context(17, Emin=MIN_EMIN, Emax=MAX_EMAX)
    return context.divide(Decimal(number.numerator), Decimal(number.denominator))


class Undefined(float):
    """NaN, with the `reason` that its row shows in place of figures."""

    reason: str

    def __new__(cls, reason: str) -> Undefined:
        figure = super().__new__(cls, "nan")
        figure.reason = reason
        return figure


def is_number(value: object) -> TypeGuard[float]:
    """Whether a value is a quantity, as a truth value is not."""
    return not isinstance(value, (str, bool)) and isinstance(value, _NUMBERS)


def is_undefined(value: object) -> bool:
    return is_number(value) and value != value


def rounded(number: float) -> str:
    """A number for the eye. Only an exactly whole number shows without decimals.

    A probability that would round to 0 shows as 3.6e-43430, one that would round to 1 as >0.9999.
    A fraction shows as one, unless it is too long to read.
    """
    if type(number) not in _FLOATS and (text := _exactly(number)):
        return text
    if isinstance(number, float) and _LEAST_NORMAL < number < 0.999:  # most figures, so asked first
        return f"{number:.4f}" if number >= _SMALL else f"{number:.1e}".replace("e-0", "e-")
    if isinstance(number, Probability) and number.log < 0:
        if number.log == -inf:
            return "0"
        if number < _SMALL:
            return _from_log(number.log, 2) if number.log > _LEAST_LOG else f"<{_LEAST_SHOWN}"
        text = f"{number:.4f}"
        return text if float(text) < 1 else ">0.9999"
    if not isinstance(number, float) and isinstance(number, Integral):
        return str(number)
    number = float(number)
    if isnan(number):
        return "NaN"
    if abs(number) == inf:
        return "∞" if number > 0 else "-∞"
    if number.is_integer() and abs(number) < 1e9:
        return str(int(number))
    if _SMALL <= abs(number) < 1e9:
        return f"{number:.4f}"
    return f"{Decimal(number):.{1 if abs(number) < 1 else 4}e}"


def all_rounded(numbers: Sequence[float]) -> list[str]:
    """The same for a column. In a long one, of the floats that plainly round alike one is spelt."""
    if len(numbers) < _LONG_COLUMN or not _FLOATS.issuperset(map(type, numbers)):
        return list(map(rounded, numbers))
    values = np.fromiter(numbers, float, len(numbers))
    with np.errstate(all="ignore"):
        places = np.where(values < _SMALL, np.maximum(1 - np.floor(np.log10(values)), 5), 4)
        digits = values * 10**places
        plain = (values > _LEAST_NORMAL) & (values < 0.999) & (abs(digits % 1 - 0.5) > 1e-6)
        groups = np.where(plain, -np.rint(digits) - 1e5 * places, list(map(id, numbers)))
    _, firsts, codes = np.unique(groups, return_index=True, return_inverse=True)
    texts = np.array([rounded(numbers[at]) for at in firsts.tolist()], object)
    return list(texts[codes].tolist())


def _exactly(figure: Any) -> str:
    """A fraction or a certified decimal as text; nothing for another number."""
    exact = getattr(figure, "exact", figure)
    near = Probability.from_log(figure.log) if isinstance(figure, Probability) else None
    if isinstance(exact, Decimal) and exact.is_finite():
        if near is not None and not exact:
            return rounded(near)
        whole = exact.to_integral_value()
        return f"{whole:f}" if exact == whole and near is None else f"{exact:g}"
    if not isinstance(exact, Fraction):
        return ""
    if max(abs(exact.numerator), exact.denominator) < _LONG:
        return str(exact)
    text = rounded(float(exact) if near is None else near)
    return text if text[0] in "<>" else f"≈{text}"


def in_full(number: float) -> str:
    """A number for another program to read, with every digit. Spreadsheets take 1/4 for a date."""
    if type(number) in _FLOATS and number > 0:
        return float.__repr__(number)
    if isinstance(exact := getattr(number, "exact", number), Decimal):
        return f"{exact:g}"
    if not isinstance(number, float) and isinstance(number, Integral):
        return str(number)
    if isinstance(number, Probability) and not number and number.log > _LEAST_LOG:
        return _from_log(number.log, 16)
    return "NaN" if isnan(number) else repr(float(number))


def _from_log(logarithm: float, digits: int) -> str:
    return f"{Context(prec=digits, Emin=MIN_EMIN).exp(Decimal(logarithm)):e}"
