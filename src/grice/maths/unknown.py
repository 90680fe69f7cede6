"""A number that depends on the parameters of a claim, as the claim's own code sees it."""

from collections.abc import Callable, Collection
from decimal import Decimal
from fractions import Fraction
from math import inf, isfinite, isnan, nan
from numbers import Integral, Rational, Real
from typing import Any, NoReturn, Protocol

import numpy as np

from grice.maths.arithmetic import Exhausted
from grice.maths.arrays import Symbol
from grice.maths.expressions import Expression
from grice.maths.meant import meant


class Run(Protocol):
    """One call of a claim. It answers the claim's comparisons, and notes that they were made."""

    def ask(self, expression: Expression, signs: Collection[int]) -> bool:
        """Whether the expression is to have one of these signs."""

    def check(self) -> None:
        """Refuse to go on if the call is over."""

    def refuse(self, problem: str) -> NoReturn:
        """End the proof with an error, even if the claim catches that."""

    def spend(self, steps: float) -> None:
        """Note some work."""


def as_written(number: Any) -> Fraction:
    """A finite number in a claim. A float is a simple fraction only if that rounds to it."""
    if isinstance(number, Integral | np.bool_):
        return Fraction(int(number))
    exact = isinstance(number, Fraction | Decimal)
    return Fraction(number) if exact else meant(float(number), False, 0.0).fraction


def _binary(operation: Callable[[Unknown, Any], Any]) -> Callable[[Unknown, Any], Any]:
    """An operation whose other side is an `Unknown` too, unless it is ±∞ or NaN."""

    def method(self: Unknown, other: Any) -> Any:
        self.run.check()
        self.run.spend(10)
        if isinstance(other, Unknown):
            other.run.check()
        elif not isinstance(other, Real | Decimal | np.bool_):
            return NotImplemented
        elif isinstance(other, Rational) or isfinite(other):
            other = self._like(Expression.of(as_written(other)))
        try:
            return operation(self, other)
        except Exhausted:
            self.run.refuse("The claim's arithmetic makes fractions beyond grice.limits.digits.")

    return method


def _comparison(*signs: int) -> Callable[[Unknown, Any], Any]:
    def compare(self: Unknown, other: Any) -> Any:
        if isinstance(other, Unknown):
            return self.run.ask(self.expression - other.expression, signs)
        return signs == (-1, 1) if isnan(other) else (-1 if other == inf else 1) in signs

    return _binary(compare)


def _add(self: Unknown, other: Any) -> Any:
    return self._like(self.expression + other.expression) if isinstance(other, Unknown) else other


def _multiply(self: Unknown, other: Any) -> Any:
    if isinstance(other, Unknown):
        return self._like(self.expression * other.expression)
    return other if self > 0 else -other if self < 0 else nan


def _inverse(number: Any) -> Any:
    if not isinstance(number, Unknown):
        return 1 / number
    if not number:
        raise ZeroDivisionError("division by zero")
    return number._like(number.expression.inverse())


def _power(base: Any, exponent: Any) -> Any:
    if not (isinstance(base, Unknown) and isinstance(exponent, Unknown)):
        raise ValueError("A power of a parameter needs finite numbers.")
    whole = exponent.expression.fraction
    if whole is not None and whole.denominator == 1:
        result = Expression.of(1)
        for bit in f"{abs(whole.numerator):b}":
            result = result * result * (base.expression if bit == "1" else 1)
        return base._like(result) if whole >= 0 else _inverse(base._like(result))
    if not base:
        return 0 if exponent > 0 else _inverse(base) if exponent < 0 else 1
    return (exponent * base.log()).exp()


class Unknown(Symbol):
    """An expression that takes part in arithmetic. To compare it is to ask the `run`."""

    def __init__(self, expression: Expression, run: Run) -> None:
        self.expression, self.run = expression, run

    def _like(self, expression: Expression) -> Unknown:
        return Unknown(expression, self.run)

    __add__ = __radd__ = _binary(_add)
    __sub__ = _binary(lambda self, other: _add(self, -other))
    __rsub__ = _binary(lambda self, other: _add(-self, other))
    __mul__ = __rmul__ = _binary(_multiply)
    __truediv__ = _binary(lambda self, other: self * _inverse(other))
    __rtruediv__ = _binary(lambda self, other: _inverse(self) * other)
    __pow__ = _binary(_power)
    __rpow__ = _binary(lambda self, other: _power(other, self))
    __lt__, __le__ = _comparison(-1), _comparison(-1, 0)
    __gt__, __ge__ = _comparison(1), _comparison(0, 1)
    __eq__, __ne__ = _comparison(0), _comparison(-1, 1)

    def __bool__(self) -> bool:
        return bool(self != 0)

    def __neg__(self) -> Unknown:
        return self._like(-self.expression)

    def __pos__(self) -> Unknown:
        return self

    def __abs__(self) -> Unknown:
        return self if self >= 0 else -self

    # NumPy's functions call the methods of the same names.

    def exp(self) -> Any:
        return self._like(self.expression.exp())

    def log(self) -> Any:
        if self > 0:
            return self._like(self.expression.log())
        return nan if self else -inf

    def log2(self) -> Any:
        return self.log() / self._like(Expression.of(2).log())

    def log10(self) -> Any:
        return self.log() / self._like(Expression.of(10).log())

    def log1p(self) -> Any:
        return (1 + self).log()

    def expm1(self) -> Any:
        return self.exp() - 1

    def sqrt(self) -> Any:
        return self**0.5 if self >= 0 else nan

    def tanh(self) -> Any:
        return 1 - 2 / (1 + (2 * self).exp())

    def __array_ufunc__(self, function: Any, method: str, *inputs: Any, **options: Any) -> Any:
        arrays = [np.asarray(each, object) for each in inputs]
        try:
            return getattr(function, method)(*arrays, **options)
        except TypeError:
            return self.__float__()

    def __getattr__(self, name: str) -> Any:
        """What a float could do is refused for good, since a claim might catch a lesser error."""
        if name[0] != "_" and (hasattr(float, name) or isinstance(vars(np).get(name), np.ufunc)):
            return self.__float__()
        raise AttributeError(name)

    def __repr__(self) -> str:
        return f"<a number that depends on a claim's parameters, at {id(self):#x}>"

    def __float__(self) -> Any:
        self.run.refuse(
            "The claim makes a float of a number that depends on its parameters, but that number "
            "stands for a whole range. Do without float, int, round and the module math: use + - * "
            "/ **, abs, min, max, np.exp, np.log and np.sqrt. Ask a Game, not a hand-written "
            "Agent, with prob, expect or a table's at."
        )

    def _whole(self, *_: object) -> Any:
        return self.__float__()

    __int__ = __round__ = __floor__ = __ceil__ = __trunc__ = _whole
    __floordiv__ = __rfloordiv__ = __mod__ = __rmod__ = __divmod__ = __rdivmod__ = _whole

    def __format__(self, form: str) -> str:
        return str(self._whole()) if form else repr(self)

    def __hash__(self) -> Any:
        self.run.refuse(
            "The claim uses a number that depends on its parameters as a key, in a set, a dict or "
            "a cached function, or as a variable's value. That number stands for a whole range, so "
            "it can only be compared, with == or <. Take away the cache, or use a list."
        )


Real.register(Unknown)
