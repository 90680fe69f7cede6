"""Bounds on expressions over a box of parameters, by Taylor models (Berz and Makino).

A model is a polynomial with balls for coefficients. At each point of the box, scaled to [−1, 1] on
each side, its value holds the true one. Plain intervals forget that two numbers move together, so
each level of a tower would widen them many times over. A polynomial remembers it.
"""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from math import factorial
from typing import Any

from flint import arb, arb_poly, fmpq

from grice.maths.balls import precision
from grice.maths.expressions import Atom, Expression, Term, needed, rational

type Box = Mapping[Atom, tuple[Fraction, Fraction]]
"""The least and the greatest value of each parameter."""

type Model = Any

SIGNS = frozenset([-1, 0, 1])

_UNIT = arb(0, 1)
_ORDERS = (0, 6, 4, 2)  # for no parameter, one, two and three
_POLYNOMIAL = 16  # the highest degree that is also bounded in fractions


class Bounds:
    """The models of expressions over one box, at so many bits. `spend` is told of the work."""

    def __init__(self, box: Box, bits: int, spend: Callable[[float], None]) -> None:
        self.box, self.bits, self._spend = box, bits, spend
        free = [atom for atom, (low, high) in box.items() if low < high]
        self._order = _ORDERS[len(free)]
        # Each parameter is a power of one variable. The powers are such that the terms of a
        # product stay apart, and come in the order of their degrees (Kronecker's substitution).
        room = 2 * self._order + 1
        first = room ** max(len(free) - 1, 0)
        self._powers = dict(zip(free, (first, first + 1, first + room), strict=False))
        self._length = first * (self._order + 1)
        self._cost = (1 + self._length / 5) * (1 + (bits / 500) ** 1.5)
        self._models: dict[Term, Model] = {1: arb_poly([1])}

    def ball(self, expression: Expression) -> Any:
        """A ball that holds the expression everywhere in the box."""
        with precision(self.bits):
            return self._model(expression)(_UNIT)

    def signs(self, expression: Expression) -> frozenset[int]:
        """The signs that an expression may have in the box."""
        if not expression.terms:
            return frozenset([0])
        if expression.positive or (-expression).positive:
            return frozenset([1 if expression.positive else -1])
        ball = self.ball(expression)
        below, above, zero = not ball >= 0, not ball <= 0, not (ball > 0 or ball < 0)
        if expression.degree <= _POLYNOMIAL:
            low, high = self._extremes(expression)
            below, above, zero = below and low < 0, above and high > 0, zero and low <= 0 <= high
        return frozenset(s for s, possible in ((-1, below), (0, zero), (1, above)) if possible)

    def most_felt(self, expression: Expression) -> list[Atom]:
        """The parameters to which an expression is most sensitive here, if that can be told."""
        own = [atom for atom in self._powers if atom in expression.parameters]
        with precision(self.bits):
            model = self._model(expression)
            slopes = {atom: abs(model[self._powers[atom]].mid()) for atom in own}
            blur = model(_UNIT).rad() - sum(slopes.values())
            top = max(slopes.values(), default=0)
            return [atom for atom in own if not slopes[atom] + blur < top]

    def _extremes(self, polynomial: Expression) -> tuple[Any, Any]:
        """Bounds in fractions, which can show that 1 − p is never below 0."""
        low = high = fmpq(0)
        for term, coefficient in polynomial.terms.items():
            if not isinstance(term, Atom):
                values = [fmpq(1)]
            elif term.kind == "parameter":
                values = [rational(end) for end in self.box[term]]
            else:
                one, other = map(self._extremes, term.arguments)
                values = [x * y for x in one for y in other]
                if term.arguments[0] == term.arguments[1]:
                    values = [max(value, fmpq(0)) for value in values]
            values = [value * coefficient for value in values]
            low, high = low + min(values), high + max(values)
        return low, high

    def _model(self, expression: Expression) -> Model:
        models = self._models
        for atom in needed(expression, models.__contains__):
            arguments = [self._sum(argument) for argument in atom.arguments]
            if atom.kind == "parameter":
                low, high = map(rational, self.box[atom])
                slope = arb_poly([arb((high - low) / 2)]).left_shift(self._powers.get(atom, 0))
                models[atom] = slope + arb((high + low) / 2)
            else:
                models[atom] = getattr(self, f"_{atom.kind}")(*arguments)
        return self._sum(expression)

    def _sum(self, expression: Expression) -> Model:
        self._spend(self._cost * (3 + len(expression.terms)))
        models, result = self._models, arb_poly()
        for term, coefficient in expression.terms.items():
            if isinstance(term, int) and term not in models:
                models[term] = arb_poly([arb(term).log()])
            result += models[term] if coefficient == 1 else models[term] * arb(coefficient)
        return result

    def _product(self, one: Model, other: Model) -> Model:
        self._spend(3 * self._cost)
        whole = one * other
        return whole.truncate(self._length) + whole.right_shift(self._length)(_UNIT) * _UNIT

    def _exp(self, model: Model) -> Model:
        ball = model(_UNIT)
        plain = ball.lower().exp().union(ball.upper().exp())
        centre, reach, terms = ball.mid(), ball.rad(), self._order + 2
        if model.length() <= 1 or not reach < 10:
            return arb_poly([plain])
        scale = centre.exp()
        rest = scale * reach**terms * reach.exp() / factorial(terms)
        coefficients = [scale / factorial(k) for k in range(terms)]
        return self._series(coefficients, model - centre, rest, plain)

    def _log(self, model: Model) -> Model:
        ball = model(_UNIT)
        plain = ball.lower().log().union(ball.upper().log())
        if model.length() <= 1 or not ball > 0:
            return arb_poly([plain])
        centre, reach, terms = ball.mid(), ball.rad() / ball.mid(), self._order + 2
        coefficients = [centre.log(), *[arb(-((-1) ** k)) / k for k in range(1, terms)]]
        rest = reach**terms / (terms * (1 - reach))
        return self._series(coefficients, model * (1 / centre) - 1, rest, plain)

    def _inverse(self, model: Model) -> Model:
        ball = model(_UNIT)
        if model.length() <= 1 or not (ball > 0 or ball < 0):
            return arb_poly([1 / ball])
        centre, reach, terms = ball.mid(), ball.rad() / abs(ball.mid()), self._order + 2
        coefficients = [(-1) ** k / centre for k in range(terms)]
        rest = reach**terms / ((1 - reach) * centre)
        return self._series(coefficients, model * (1 / centre) - 1, rest, 1 / ball)

    def _softplus(self, *models: Model) -> Model:
        """The largest term is taken out, so that a huge one does not blur the result."""
        ranked = sorted([arb_poly(), *models], key=lambda model: float(model[0].mid()))
        peak = ranked.pop()
        gaps = [model - peak for model in ranked]
        balls = [gap(_UNIT) for gap in gaps]
        low = sum([ball.lower().exp() for ball in balls], arb(0)).log1p()
        plain = low.union(sum([ball.upper().exp() for ball in balls], arb(0)).log1p())
        if self._order:
            close = self._log(sum(map(self._exp, gaps), arb_poly([1])))
            if close[0].rad() < plain.rad():
                return peak + close
        self._spend(self._cost * 4 * len(gaps))
        return peak + plain

    def _series(self, coefficients: Sequence[Any], model: Model, rest: Any, plain: Any) -> Model:
        """A power series of a model, give or take its `rest`, unless a `plain` ball is tighter."""
        if not abs(rest) < plain.rad():
            return arb_poly([plain])
        result = arb_poly(list(coefficients[-1:]))
        for coefficient in reversed(coefficients[:-1]):
            result = self._product(result, model) + coefficient
        result += rest * _UNIT
        return result if result[0].rad() < plain.rad() else arb_poly([plain])


def difference(expression: Expression) -> tuple[int, Expression]:
    """A sign, and an expression that has the same sign as this one once it is multiplied by that.

    All multiples of an expression give the same. Positive numbers are compared in logarithms,
    which tell a probability from 1 however close it is.
    """
    expression = expression.reduced()
    if any(atom.kind == "exp" for atom in expression.atoms):
        gains = Expression({term: c for term, c in expression.terms.items() if c > 0})
        if gains.positive and (losses := gains - expression).positive:
            expression = (gains.log() - losses.log()).reduced()
    if not expression.terms:
        return 1, expression
    lead, rest = expression.monic()
    return 1 if lead > 0 else -1, rest
