"""The arithmetic with no rounding, for answers in fractions and for claims about parameters."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from grice import limits
from grice.errors import GriceError, PrecisionError
from grice.maths.arithmetic import Arithmetic, Exhausted
from grice.maths.arrays import Array
from grice.maths.axes import Axes
from grice.maths.cells import Cells
from grice.maths.einsum import Operand, reach
from grice.maths.expressions import Atom, Expression, needed
from grice.maths.factor import Base, Factor, Factored
from grice.maths.formula import Formula, ancestors, evaluate
from grice.maths.groups import Groups
from grice.maths.logspace import IMPOSSIBLE, LARGEST
from grice.maths.meant import meant
from grice.maths.taylor import Bounds, difference
from grice.maths.unknown import Unknown

_STEPS = 8  # an operation on expressions takes as long as so many on short balls
_BITS = (64, 256, 1024, 4096, 16_384, 65_536)
_WAY_OUT = "For decimals that are certified to any length, use game.exact(digits=30)."
_OTHERWISE = (
    "a root is taken, as for a level-0 speaker who is unsure, or a hearer's α that is not whole",
    "some weights are given by their logarithms, as LogScores, infer, a word cost and a hearer's "
    "softmax give them",
)


class Irrational(Exception):
    """An answer is no fraction."""

    def __init__(self, expression: Expression) -> None:
        self.expression = expression


class Symbolic(Arithmetic):
    """Logarithms as `Expression`s. One that has parameters is compared by the `run` of a claim.

    A factor's `detail` is 1 if a float went into it that stands for no simple number.
    """

    bytes_per_byte = 60

    def __init__(self, run: Any = None) -> None:
        super().__init__(True)
        self.key, self._run, self._spent = (Symbolic, limits.digits), run, 0.0
        self._bounds = [Bounds({}, bits, self._charge) for bits in _BITS]

    def spend(self, cells: float) -> None:
        self._charge(20 + _STEPS * cells)

    def _charge(self, steps: float) -> None:
        if self._run:
            self._run.spend(steps)
        self._spent += steps
        if self._spent > limits.precision:
            raise Exhausted

    def exp(self, logs: Array) -> Array:
        return _each(self._exp, logs)

    def _exp(self, number: Any) -> Expression:
        if number == IMPOSSIBLE:
            return Expression({})
        logarithm = Expression.of(number)
        result = logarithm.exp()
        self._charge(logarithm.cost + result.cost)
        return result

    def log(self, weights: Array) -> Array:
        self.spend(3 * weights.size)
        return _each(lambda x: IMPOSSIBLE if x == 0 else Expression.of(x).log(), weights)

    def floats(self, logs: Array) -> Array:
        return _each(self._float, logs).astype(float).clip(-LARGEST, LARGEST)

    def _float(self, number: Any) -> float:
        number = Expression.of(number)
        if number.parameters:
            return float(Unknown(number, self._run))
        for bounds in self._bounds:
            ball = bounds.ball(number)
            if ball.rel_accuracy_bits() > 55 or ball.rad() < 1e-60:
                return float(ball)
        raise Exhausted

    def number(self, logarithm: Any) -> Any:
        """The number that has this logarithm, as a user gets it."""
        return self.amount(self._exp(logarithm), True)

    def amount(self, number: Any, strict: bool) -> Any:
        """A number as a user gets it. Unless one is `strict`, a float will do for a fraction."""
        number = Expression.of(number).reduced()
        if (fraction := number.fraction) is not None:
            return fraction
        if self._run:
            return Unknown(number, self._run)
        if strict:
            raise Irrational(number)
        return self._float(number)

    def load(self, cells: Cells, numbers: Array, in_logs: bool) -> Factor:
        if numbers.dtype == object:
            distinct, codes = numbers.ravel(), np.arange(numbers.size)
        else:
            distinct, codes = np.unique(numbers, return_inverse=True)
        self.spend(6 * len(distinct))
        logs, rounded = np.empty(len(distinct), object), False
        for at, number in enumerate(distinct.tolist()):
            if isinstance(number, Unknown):
                value = number.expression
            else:
                reading = meant(number, in_logs)
                value, rounded = Expression.of(reading.fraction), rounded or reading.rounded
                value = value.log() if reading.logarithm else value
            logs[at] = value if in_logs else value.log()
        base = Base(logs[codes.ravel()].reshape(1, *cells.shape))
        return Factor(cells, base, detail=float(rounded))

    def result(
        self,
        cells: Cells,
        base: Base,
        inputs: Sequence[Factor],
        terms: int = 0,
        addends: Sequence[Array] = (),
    ) -> Factor:
        return _factor(cells, base.logs if base.weights is None else self.log(base.weights), inputs)

    def scaled(self, cells: Cells, factor: Factor, exponent: Factor) -> Factor:
        self.spend(cells.count)
        return _factor(cells, self._times(cells, factor, exponent), [factor, exponent])

    def averaged(
        self, cells: Cells, sums: Array, weights: Factor, amounts: Factor, terms: int
    ) -> Factor:
        return _factor(cells, sums, [weights, amounts])

    def plain(self, table: Factored) -> bool:
        """Fractions multiply at once. Other products would hide what cancels in logarithms."""
        return all(x.is_log_of_fraction for f in table.factors for x in f.base.logs.flat)

    def einsum(self, operands: Sequence[Operand], summed: Axes) -> Operand:
        self.spend(reach([cells for cells, _ in operands]) / 4)
        return super().einsum(operands, summed)

    def multiplies_out(self, table: Factored, level: int | None) -> bool:
        return False

    def kernel(self, factor: Factor) -> tuple[Array, Array]:
        return self.exp(factor.logs), 0.0

    def error(self, table: Factored) -> Array:
        return 0.0

    def zeros(self, logs: Array) -> Array:
        return _each(self.sign, logs) == 0

    def best(self, utility: Factor, possible: Array, groups: Groups) -> Array:
        shape = (1, *utility.cells.shape)
        numbered = np.arange(utility.cells.count).reshape(shape)
        owners = np.broadcast_to(groups.spread(groups.max(numbered * 1.0)), shape).ravel().tolist()
        logs = np.broadcast_to(utility.logs, shape).ravel()
        options: dict[float, dict[Expression, list[int]]] = {}
        for at in np.flatnonzero(np.broadcast_to(True if possible is None else possible, shape)):
            self.spend(1)
            options.setdefault(owners[at], {}).setdefault(logs[at], []).append(int(at))
        best = np.zeros(len(logs), bool)
        for group in options.values():
            leader, *rivals = sorted(group, key=lambda each: -each.guess)
            winners = group[leader]
            for rival in rivals:
                sign = self.sign(rival - leader)
                if sign and utility.detail:
                    self._check_apart(rival, leader)
                if sign > 0:
                    leader, winners = rival, []
                winners += group[rival] if sign >= 0 else []
            best[winners] = True
        return best.reshape(shape)

    def _check_apart(self, one: Expression, other: Expression) -> None:
        gap = one - other
        if not gap.parameters and abs(self._float(gap)) <= 1e-13 * (1 + abs(one.guess)):
            raise PrecisionError(
                "Two options are so close that the rounding of floats may explain the gap, and "
                "some of the floats in this game stand for no simple fraction. Give Fractions in "
                f"their place. {_WAY_OUT}"
            )

    def sign(self, number: Any) -> int:
        """−1, 0 or 1."""
        number = Expression.of(number)
        if number.parameters:
            ask = self._run.ask
            return -1 if ask(number, {-1}) else 1 if ask(number, {1}) else 0
        for bounds in self._bounds:
            if len(signs := bounds.signs(number)) == 1:
                return min(signs)
            if bounds is self._bounds[0]:
                lead, number = difference(number)
                number = number.scaled(lead)
        raise Exhausted


def _factor(cells: Cells, logs: Array, inputs: Sequence[Factor]) -> Factor:
    detail = max([factor.detail for factor in inputs], default=0.0)
    return Factor(cells, Base(_each(Expression.of, logs)), detail=detail)


def _each(function: Callable[[Any], Any], array: Array) -> Array:
    return np.frompyfunc(function, 1, 1)(array)


def exactly[T](product: Sequence[Formula], read: Callable[[Arithmetic, Factored], T]) -> T:
    """What `read` makes of a product, with no rounding."""
    runs = frozenset().union(*[formula.runs for formula in product])
    for run in runs:
        run.check()
    arithmetic = Symbolic(next(iter(runs), None))
    try:
        with arithmetic.scope():
            return read(arithmetic, evaluate(arithmetic, product))
    except Exhausted:
        error: GriceError = PrecisionError(
            f"Without rounding, this answer takes more than {limits.precision:,} steps, or "
            f"fractions of more than {limits.digits:,} digits, or rests on a tie that cannot be "
            "settled. Use a smaller game, a lower level or a smaller α, or raise "
            f"grice.limits.precision or grice.limits.digits. {_WAY_OUT * (not runs)}"
        )
    except Irrational as found:
        error = _refusal(product, needed(found.expression, lambda _: False))
    except PrecisionError as close:
        error = close
    for run in runs:
        run.refuse(str(error))
    raise error


def _refusal(product: Sequence[Formula], atoms: Sequence[Atom]) -> GriceError:
    """Each exponential that would not simplify shows what kind of setting is the cause."""
    kinds = set()
    powers = [atom for atom in atoms if atom.kind in ("exp", "softplus")]
    for exponent in [argument for atom in powers for argument in atom.arguments]:
        if exponent.is_log_of_fraction:
            kinds.add("length")
        for term, coefficient in exponent.terms.items():
            if term == 1:
                kinds.add("power of e")
            elif coefficient.q != 1:
                kinds.add("root")
    if kinds == {"length"}:
        return PrecisionError(
            f"This answer is a fraction of more than {limits.digits:,} digits. Use a lower level "
            f"or a smaller α, or raise grice.limits.digits. {_WAY_OUT}"
        )
    suspects = [each for formula in ancestors(product) for each in formula.suspects]
    causes = dict.fromkeys(cause for kind, cause in suspects if kind in kinds)
    cause = "; and ".join(causes or [_OTHERWISE["power of e" in kinds]])
    return GriceError(f"This answer is not a fraction, because {cause}. {_WAY_OUT}")
