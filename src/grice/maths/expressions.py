"""Real numbers with no rounding: sums of rational multiples of logarithms and other atoms.

The logarithm of a fraction is a sum of logarithms of whole numbers, and its exponential is the
fraction again. What cannot be simplified becomes an atom. Atoms that are built alike are one
object, so numbers that are equal by symmetry cancel, whether or not they are rational.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import count
from math import exp, fsum, inf, log
from typing import Any, Literal
from weakref import WeakValueDictionary

from flint import fmpq

from grice import limits
from grice.maths.arithmetic import Exhausted
from grice.maths.factoring import FACTORED, coprime, factors, multiplied, whole_powers

type Kind = Literal["parameter", "exp", "log", "softplus", "product", "inverse"]
type Term = int | Atom
"""An atom; 1, for the rational part; or a greater whole number, for its logarithm."""

_ONE = fmpq(1)
_EXPANDED = 16  # terms

_serials = count()
_atoms: WeakValueDictionary[Hashable, Atom] = WeakValueDictionary()


class Atom:
    """A parameter, or a function of expressions. A softplus is log(1 + Σ exp(argument)).

    `guess` is roughly its value. It serves only to put candidates in a promising order.
    """

    def __init__(self, kind: Kind, arguments: Sequence[Expression], guess: float) -> None:
        self.kind, self.arguments, self.serial = kind, arguments, next(_serials)
        self.guess = min(max(guess, -1e150), 1e150)
        own = [self] if kind == "parameter" else []
        self.parameters: frozenset[Atom] = frozenset(own).union(*[a.parameters for a in arguments])
        self.positive: bool = kind in ("exp", "softplus") or (
            kind in ("product", "inverse") and all(each.positive for each in arguments)
        )
        self.degree: float = inf
        """As a polynomial in the parameters."""
        if kind in ("parameter", "product"):
            self.degree = sum(each.degree for each in arguments) or 1


def _atom(kind: Kind, arguments: Sequence[Expression], guess: float) -> Expression:
    key = (kind, frozenset(Counter([each.key for each in arguments]).items()))
    atom = _atoms.get(key) or _atoms.setdefault(key, Atom(kind, arguments, guess))
    return Expression({atom: _ONE})


class Expression:
    """Σ coefficient · term.

    It mixes with floats, which it takes as they are. `==` tells whether two are written alike,
    and `>=` compares their guesses, so that NumPy can find a peak. Neither decides a question.
    """

    __slots__ = ("_guess", "_key", "terms")

    def __init__(self, terms: dict[Term, Any]) -> None:
        self.terms = terms
        self._guess: float | None = None
        self._key: Hashable = None

    @staticmethod
    def of(number: Any) -> Expression:
        if type(number) is Expression:
            return number
        return Expression({1: rational(number)} if number else {})

    @staticmethod
    def parameter(guess: float) -> Expression:
        return Expression({Atom("parameter", (), guess): _ONE})

    @property
    def key(self) -> Hashable:
        if self._key is None:
            self._key = frozenset([(t, int(c.p), int(c.q)) for t, c in self.terms.items()])
        return self._key

    @property
    def guess(self) -> float:
        if self._guess is None:
            self._guess = fsum([_float(c) * _guess(term) for term, c in self.terms.items()])
        return self._guess

    @property
    def atoms(self) -> list[Atom]:
        return [term for term in self.terms if type(term) is Atom]

    @property
    def parameters(self) -> frozenset[Atom]:
        return frozenset().union(*[atom.parameters for atom in self.atoms])

    @property
    def degree(self) -> float:
        degrees = [t.degree if isinstance(t, Atom) else 0 if t == 1 else inf for t in self.terms]
        return max(degrees, default=0)

    @property
    def positive(self) -> bool:
        """Whether its form shows that it is above 0."""
        plain = all(atom.positive for atom in self.atoms)
        return plain and bool(self.terms) and all(c > 0 for c in self.terms.values())

    @property
    def fraction(self) -> Fraction | None:
        """Its value, if that is plainly rational."""
        if len(self.terms) != (1 in self.terms):
            return None
        value = self.terms.get(1, fmpq(0))
        return Fraction(int(value.p), int(value.q))

    @property
    def cost(self) -> float:
        """About how many steps an operation on it takes."""
        bits = max([coefficient.height_bits() for coefficient in self.terms.values()], default=0)
        return float(4 + 3 * len(self.terms) + (bits / 300) ** 1.4)

    @property
    def is_log_of_fraction(self) -> bool:
        return all(type(t) is int and t > 1 and c.q == 1 for t, c in self.terms.items())

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Expression):
            return self.terms == other.terms
        return other == 0 and not self.terms

    def __hash__(self) -> int:
        return hash(self.key)

    def __ge__(self, other: Any) -> bool:
        return bool(self.guess >= (other.guess if type(other) is Expression else other))

    def __le__(self, other: Any) -> bool:
        return bool(self.guess <= (other.guess if type(other) is Expression else other))

    def __add__(self, other: Any) -> Any:
        if type(other) is not Expression:
            if not other or abs(other) == inf:
                return other or self
            other = Expression.of(other)
        short, long = (self, other) if len(self.terms) < len(other.terms) else (other, self)
        if not short.terms:
            return long
        terms = long.terms.copy()
        for term, coefficient in short.terms.items():
            if term not in terms:
                terms[term] = coefficient
            elif total := terms[term] + coefficient:
                if total.height_bits() > 8 * limits.digits:
                    raise Exhausted
                terms[term] = total
            else:
                del terms[term]
        return Expression(terms)

    __radd__ = __add__

    def __neg__(self) -> Expression:
        return Expression({term: -coefficient for term, coefficient in self.terms.items()})

    def __sub__(self, other: Any) -> Any:
        return self + -other

    def __rsub__(self, other: Any) -> Any:
        return -self + other

    def scaled(self, factor: Any) -> Expression:
        if factor == 1:
            return self
        return Expression({term: c * factor for term, c in self.terms.items()} if factor else {})

    def __mul__(self, other: Any) -> Expression:
        if type(other) is not Expression:
            return self if other == 1 else self.scaled(rational(other))
        for one, rest in ((self, other), (other, self)):
            if len(one.terms) == (1 in one.terms):
                return rest.scaled(one.terms.get(1, 0))
        if 1 < len(self.terms) * len(other.terms) <= _EXPANDED and not (
            self.parameters and other.parameters
        ):
            return total(a * b for a in self.summands() for b in other.summands())
        (a, x), (b, y) = self.monic(), other.monic()
        return _atom("product", (x, y), x.guess * y.guess).scaled(a * b)

    __rmul__ = __mul__

    def summands(self) -> list[Expression]:
        return [Expression({term: coefficient}) for term, coefficient in self.terms.items()]

    def monic(self) -> tuple[Any, Expression]:
        """A coefficient, and the rest, which is the same for all rational multiples."""
        atoms = self.atoms
        lead = self.terms[max(atoms, key=_serial) if atoms else max(self.terms, key=_serial)]
        return lead, self.scaled(1 / lead)

    def inverse(self) -> Expression:
        """1 / x, where x is not 0."""
        lead, rest = self.monic()
        if rest.terms == {1: _ONE}:
            return rest.scaled(1 / lead)
        if len(rest.terms) == 1 and rest.positive:
            return (-rest.log()).exp().scaled(1 / lead)
        return _atom("inverse", (rest,), 1 / (rest.guess or 1)).scaled(1 / lead)

    def exp(self) -> Expression:
        """The whole powers of whole numbers are multiplied out, unless they are too long."""
        logs = {t: c for t, c in self.terms.items() if isinstance(t, int) and t > 1}
        powers, roots = whole_powers(logs)
        factor = multiplied(powers)
        if factor is None:
            factor, roots = _ONE, logs
        rest = {**{t: c for t, c in self.terms.items() if t not in logs}, **roots}
        if not rest:
            return Expression({1: factor})
        exponent = Expression(rest)
        for atom in exponent.atoms:
            if atom.kind == "log" and rest == {atom: _ONE}:
                return atom.arguments[0].scaled(factor)
        return _atom("exp", (exponent,), exp(min(exponent.guess, 300))).scaled(factor)

    def log(self) -> Expression:
        """The logarithm of a positive number."""
        if len(self.terms) > 1 and self.positive:
            logs = [summand.log() for summand in self.summands()]
            peak = logs.pop(list(self.terms).index(1) if 1 in self.terms else _argmax(logs))
            gaps = [each - peak for each in logs]
            top = max(0.0, *[gap.guess for gap in gaps])
            guess = top + log(fsum([exp(-top), *[exp(gap.guess - top) for gap in gaps]]))
            return total([peak, _atom("softplus", sorted(gaps, key=hash), guess)])
        lead, rest = self.monic()
        lead, rest = (lead, rest) if lead > 0 else (-lead, -rest)
        scale = {**factors(int(lead.p)), **{n: -k for n, k in factors(int(lead.q)).items()}}
        if rest.terms == {1: _ONE}:
            return Expression(scale)
        if len(rest.terms) == 1 and rest.atoms and rest.atoms[0].kind == "exp":
            return total([Expression(scale), rest.atoms[0].arguments[0]])
        return total([Expression(scale), _atom("log", (rest,), log(abs(rest.guess) or 1))])

    def reduced(self) -> Expression:
        """The same number, with logarithms of coprime numbers only. Those never cancel."""
        logs = {t: c for t, c in self.terms.items() if isinstance(t, int) and t > 1}
        if all(whole < FACTORED for whole in logs):
            return self
        return Expression(
            {**{t: c for t, c in self.terms.items() if t not in logs}, **coprime(logs)}
        )


def rational(number: Any) -> Any:
    """A whole number, fraction or float, as python-flint's fraction."""
    ratio = Fraction(number) if isinstance(number, float | Fraction) else int(number)
    return fmpq(ratio.numerator, ratio.denominator)


def total(expressions: Iterable[Expression]) -> Expression:
    return sum(expressions, Expression({}))


def needed(expression: Expression, known: Callable[[Atom], bool]) -> list[Atom]:
    """The atoms that an expression rests on, each after its own, but for those `known`."""
    found, waiting = set(), expression.atoms
    while waiting:
        atom = waiting.pop()
        if atom not in found and not known(atom):
            found.add(atom)
            for argument in atom.arguments:
                waiting += argument.atoms
    return sorted(found, key=_serial)


def substituted(
    expression: Expression, parameters: Mapping[Atom, Fraction], spend: Callable[[float], None]
) -> Expression:
    """An expression at some values of its parameters. `spend` is told of the work."""
    values: dict[Term, Expression] = {atom: Expression.of(x) for atom, x in parameters.items()}

    def value(each: Expression) -> Expression:
        return total(values.get(t, Expression({t: _ONE})).scaled(c) for t, c in each.terms.items())

    for atom in needed(expression, lambda atom: atom in values or not atom.parameters):
        arguments = [value(argument) for argument in atom.arguments]
        if atom.kind == "softplus":
            values[atom] = total([Expression.of(1), *[each.exp() for each in arguments]]).log()
        elif atom.kind == "product":
            values[atom] = arguments[0] * arguments[1]
        else:
            values[atom] = getattr(arguments[0], atom.kind)()
        spend(values[atom].cost + sum([argument.cost for argument in arguments]))
    return value(expression)


def _serial(term: Term) -> int:
    return term if isinstance(term, int) else term.serial


def _guess(term: Term) -> float:
    return term.guess if isinstance(term, Atom) else 1.0 if term == 1 else log(term)


def _float(coefficient: Any) -> float:
    top, bottom = int(coefficient.p), int(coefficient.q)
    return (
        top / bottom
        if top.bit_length() < bottom.bit_length() + 400
        else 1e120 * (2 * (top > 0) - 1)
    )


def _argmax(expressions: Sequence[Expression]) -> int:
    return max(range(len(expressions)), key=lambda at: expressions[at].guess)
