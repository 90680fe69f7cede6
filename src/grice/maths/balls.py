"""Ball arithmetic: each number is an interval that holds the true value, to any number of bits."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal
from fractions import Fraction
from math import log
from typing import Any

import numpy as np
from flint import arb, ctx, fmpq

from grice import limits
from grice.locks import Lock
from grice.maths import limbs
from grice.maths.arithmetic import LAST_PLACES, Arithmetic, Exhausted, shortfalls
from grice.maths.arrays import Array
from grice.maths.axes import SMALL, Axes, size, union
from grice.maths.cells import Cells, Mask, dense
from grice.maths.einsum import Operand, einsum, reach
from grice.maths.factor import Base, Factor, Factored
from grice.maths.groups import Groups
from grice.maths.logspace import IMPOSSIBLE, LARGEST
from grice.maths.logsums import leading
from grice.maths.meant import Meant, meant

_lock = Lock()  # python-flint has one precision for all threads

_TRUE, _TEMPERED, _ROUNDED = 0, 1, slice(2, None)
_MODERATE = 30
_MIXERS = np.array(
    [0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB, 0xD6E8FEB86659FD93], np.uint64
)


@contextmanager
def precision(bits: int) -> Iterator[None]:
    with _lock, ctx.workprec(bits):
        yield


class Balls(Arithmetic):
    """Balls of so many bits. A result is trusted if they are narrow.

    Where ties matter there are six runs. The first is the true one. In the second each α and each
    huge logarithm is tempered, so that no option is too unlikely to show: options that tie there
    too are equal by symmetry. In the others each float is moved within its rounding, the same
    float the same way.

    If a user asks for `digits`, each float is the simple number that it stands for, if any.
    """

    def __init__(self, ties: bool, bits: int, digits: int, spent: float) -> None:
        super().__init__(ties)
        self.bits, self.spent, self.key = bits, spent, (Balls, ties, bits, digits > 0)
        self.digits, self.tolerance = digits, arb(10) ** -max(digits + 3, 17)
        self.bytes_per_byte = 10 + bits // 64

    @contextmanager
    def scope(self) -> Iterator[None]:
        with precision(self.bits), np.errstate(all="ignore"):
            yield

    def spend(self, cells: float, growth: float = 1.0) -> None:
        """Count the operations, each by how much more it costs than one on 128 bits."""
        self.spent += 20 + cells * (
            1 + (self.bits / 500) ** growth if growth > 1 else 1 + self.bits / 4000
        )
        if self.spent > limits.precision:
            raise Exhausted

    def exp(self, logs: Array) -> Array:
        """The exponential, where one that no digit would show is just bounded."""
        shown = ~(logs < -self.bits)
        self.spend(int(shown.sum()), 1.6)
        weights = np.full(logs.shape, arb(0, arb(2) ** -self.bits), object)
        weights[logs == IMPOSSIBLE] = arb(0)
        weights[shown] = _each(_exp, logs[shown])
        return weights

    def log(self, weights: Array) -> Array:
        self.spend(weights.size, 1.6)
        return _each(_log, weights)

    def floats(self, logs: Array) -> Array:
        return logs.astype(float).clip(-LARGEST, LARGEST)

    def number(self, logarithm: Any) -> Decimal:
        """The number that has this logarithm, to so many significant digits."""
        if logarithm == IMPOSSIBLE:
            return Decimal(0)
        if logarithm < 2 * MIN_EMIN:  # too small for a Decimal: 0, to nearly as many places
            return Decimal((0, (0,), MIN_EMIN // 2))
        self.check(_radius(logarithm), self.tolerance)
        self.spend(1, 1.6)
        return _decimal(_exp(logarithm), self.digits)

    def amount(self, number: Any, strict: bool) -> Decimal:
        """A number to so many decimal places."""
        self.check(_radius(number), self.tolerance)
        near = _decimal(arb(number), self.bits // 3)
        wide = Context(self.digits + max(near.adjusted(), 0) + 2, Emax=MAX_EMAX)
        return wide.plus(wide.quantize(near, Decimal((0, (1,), -self.digits))))

    def load(self, cells: Cells, numbers: Array, in_logs: bool) -> Factor:
        self.spend(numbers.size / 4)
        if numbers.dtype == object:
            distinct, codes = numbers.ravel(), np.arange(numbers.size)
        else:
            distinct, codes = np.unique(numbers, return_inverse=True)
        self.spend(6 * len(distinct))
        given = distinct.tolist()
        read = [meant(x, in_logs) if self.digits else _as_it_is(x) for x in given]
        ratios = [each.fraction.as_integer_ratio() for each in read]
        balls = np.array([[arb(fmpq(*ratio)) for ratio in ratios]], object)
        taken = np.array([[each.logarithm for each in read]])
        balls[taken] = _each(_log, balls[taken])
        rounded = np.array([x if r.rounded else 0.0 for x, r in zip(given, read, strict=True)])
        if self.ties and (rounded.any() or (in_logs and abs(distinct).max() > _MODERATE)):
            mixed = (abs(rounded).view(np.uint64) * _MIXERS[:, None]).view(np.int64) / 2.0**63
            tempered = _each(_tempered, balls) if in_logs else balls
            balls = np.concatenate([balls, tempered, balls + balls * (LAST_PLACES * mixed)])
        logs = balls if in_logs else self.log(balls)
        detail = log(2) * max(max(abs(n), d).bit_length() for n, d in ratios)
        return Factor(cells, Base(logs[:, codes.ravel()].reshape(-1, *cells.shape)), detail=detail)

    def result(
        self,
        cells: Cells,
        base: Base,
        inputs: Sequence[Factor],
        terms: int = 0,
        addends: Sequence[Array] = (),
    ) -> Factor:
        logs = base.logs if base.weights is None else self.log(base.weights)
        return Factor(cells, Base(logs), detail=self._detail(inputs, terms))

    def scaled(self, cells: Cells, factor: Factor, exponent: Factor) -> Factor:
        self.spend(cells.count * len(exponent.logs) / 8, 1.5)
        logs = self._times(cells, factor, exponent)
        return Factor(cells, Base(logs), detail=self._detail([factor, exponent], 0))

    def averaged(
        self, cells: Cells, sums: Array, weights: Factor, amounts: Factor, terms: int
    ) -> Factor:
        return Factor(
            cells, Base(sums), detail=np.maximum(self._detail([weights], terms), amounts.detail)
        )

    def rationality(self, alpha: Factor, utility: Factored) -> Factor:
        if not self.ties:
            return alpha
        logs = np.array(np.broadcast_to(alpha.logs, (2 + len(_MIXERS), *alpha.cells.shape)))
        spans = sum(
            np.take(self._span(factor), _TEMPERED, mode="clip") for factor in utility.factors
        )
        logs[_TEMPERED] = logs[_TEMPERED] / (1 + logs[_TEMPERED]) / (1.37 + min(spans, LARGEST) / 4)
        return Factor(alpha.cells, Base(logs), detail=alpha.detail)

    def plain(self, table: Factored) -> bool:
        """That saves exponentials only if the factors are much smaller than their product."""
        return size(table.axes) > 16 * sum([factor.cells.count for factor in table.factors])

    def einsum(self, operands: Sequence[Operand], summed: Axes) -> Operand:
        """Where only the masks are large, floats can take the sum exactly."""
        masks = [each for each in operands if each.array is None or each.array.dtype == bool]
        balls = [each for each in operands if all(each is not mask for mask in masks)]
        terms = reach([cells for cells, _ in operands])
        if balls and terms > max(4 * SMALL, 16 * reach([cells for cells, _ in balls])):
            own, weights = einsum(balls, ())
            spans = np.ptp(self.floats(self.log(weights)).reshape(len(weights), -1), axis=1)
            pieces = (self.bits + spans / log(2)).sum() / limbs.WIDTH
            steps = pieces * (own.count + terms / 1000)
            if steps < terms * len(weights) / 4:
                self.spend(steps)
                runs = [
                    limbs.count(masks, Operand(own, w[None]), summed, self.bits) for w in weights
                ]
                self.spend(pieces * runs[0].cells.count / 4)
                return Operand(runs[0].cells, np.concatenate([sums for _, sums in runs]))
        self.spend(terms / 4)
        return einsum(operands, summed)

    def showing(self, table: Factored, over: Axes, best: bool = False) -> Factored:
        """Floats show which entries are too far behind the largest of their group."""
        if not (table.factors and SMALL < reach(table.cells) < 1 << 25):
            return table
        self.spend(sum([factor.logs.size for factor in table.factors]) / 10)
        runs = max(len(factor.logs) for factor in table.factors) if not best else 1
        floats = [Factor(f.cells, Base(self.floats(f.logs[:runs]))) for f in table.factors]
        slack = 2 * float(self.error(table)) + 1e-9 * (1 + sum([f.size for f in floats]))
        span = Factored((), tuple(floats)).span
        if not slack < 1e200 or (span < 4 * self.bits and not best):
            return table
        cells = table.layout(union([table.axes, over]))
        self.spend(cells.count / 50)
        slack += 0 if best else (self.bits + cells.count.bit_length()) * log(2)
        if (shown := leading(Factored(table.masks, tuple(floats)), over, slack, 1)) is cells:
            return table
        left_out = Factor(dense(()), Base(np.array([arb(0, arb(2) ** -self.bits)])))
        return Factored((Mask(shown),), (*table.factors, left_out))

    def accurate(self, table: Factored, cells: Cells) -> Array:
        own = sum([factor.cells.count for factor in table.factors])
        if not own or cells.count <= max(SMALL, 4 * own):
            return None
        self.check(self.error(table), self.tolerance)
        self.spend(4 * own)
        moderate = all(abs(self.floats(f.logs[:1])).max() < 1e200 for f in table.factors)
        return limbs.add_logs(table.factors, cells) if moderate else None

    def kernel(self, factor: Factor) -> tuple[Array, Array]:
        self.spend(factor.logs.size, 1.6)
        return _each(_exp, factor.logs), 0.0

    def error(self, table: Factored) -> Array:
        radii = [_each(_radius, factor.logs[_TRUE : _TRUE + 1]).max() for factor in table.factors]
        return sum(radii, arb(0))

    def best(self, utility: Factor, possible: Array, groups: Groups) -> Array:
        logs, shape = utility.logs, (1, *utility.cells.shape)
        possible = np.broadcast_to(True if possible is None else possible, shape)
        behind = shortfalls(np.where(possible, _each(_middle, logs[:1]), IMPOSSIBLE), groups)
        numbered = np.arange(utility.cells.count).reshape(shape)
        leaders = groups.spread(groups.max(np.where(behind == 0, numbered, 0) * 1.0))
        leaders = np.broadcast_to(leaders, shape).astype(np.intp)
        best, rivals = possible & (leaders == numbered), possible & (leaders != numbered)
        self.spend(2 * len(logs) * int(rivals.sum()))
        runs = logs.reshape(len(logs), -1)
        gaps = runs[:, leaders[rivals]] - runs[:, numbered[rivals]]
        best[rivals] = self._tied(gaps, np.broadcast_to(utility.detail, len(gaps)))
        return best

    def _tied(self, gaps: Array, detail: Array) -> Array:
        """Whether each gap is 0 or due to the rounding of floats, if the balls can tell."""
        gap = gaps[_TRUE]
        least = [(-2 * arb(min(each, LARGEST)) - 70).exp() for each in detail[: _TEMPERED + 1]]
        tied = _each(_most, gap) < least[_TRUE]
        slack = np.zeros(len(gap), object)
        if len(gaps) > 1:
            slack = _each(_most, gaps[_ROUNDED] - gap).max(axis=0)
            tied |= _each(_most, gap) < _each(_least, gaps[_ROUNDED] - gap).max(axis=0)
            symmetric = _each(_most, gaps[_TEMPERED]) < least[_TEMPERED]
            tied |= symmetric & ~(_each(_least, gap) > 0)
        self.doubt(not (tied | (gap > slack)).all())
        return tied

    def _span(self, factor: Factor) -> Array:
        runs = factor.logs.reshape(len(factor.logs), -1).astype(float).clip(-LARGEST, LARGEST)
        return np.nan_to_num(runs.max(axis=1) - runs.min(axis=1), nan=LARGEST)


def _as_it_is(number: float | Fraction) -> Meant:
    rounded = isinstance(number, float) and not (number.is_integer() and abs(number) < 2**53)
    return Meant(Fraction(number), rounded=rounded)


def _decimal(ball: Any, digits: int) -> Decimal:
    text = ball.mid().str(digits + 5, radius=False, more=True)
    return Context(digits, Emin=MIN_EMIN, Emax=MAX_EMAX).create_decimal(text)


def _each(function: Any, array: Array) -> Array:
    return np.frompyfunc(function, 1, 1)(array)


def _tempered(number: Any) -> Any:
    excess = abs(number) - _MODERATE
    return number.sgn() * (_MODERATE + excess.log1p()) if excess > 0 else number


def _exp(number: Any) -> Any:
    return arb(number).exp()


def _log(number: Any) -> Any:
    return IMPOSSIBLE if number == 0 else arb(number).log()


def _middle(number: Any) -> Any:
    return arb(number).mid()


def _radius(number: Any) -> Any:
    return arb(number).rad()


def _most(number: Any) -> Any:
    return arb(number).abs_upper()


def _least(number: Any) -> Any:
    return arb(number).abs_lower()
