"""Float64, on NumPy or JAX, with a bound that shows when it has lost its digits."""

from collections.abc import Callable, Sequence
from math import inf, log, sqrt
from typing import Any

import numpy as np

from grice.maths import logspace
from grice.maths.arrays import Array, constant, is_jax, larger, namespace, scalar
from grice.maths.axes import Axes
from grice.maths.blocks import exponentials
from grice.maths.cells import Cells, Mask
from grice.maths.einsum import Operand, einsum
from grice.maths.factor import Base, Factor, Factored
from grice.maths.groups import Groups
from grice.maths.logspace import IMPOSSIBLE
from grice.maths.numbers import as_floats, close_together
from grice.maths.tape import step

ROUNDING = 2.0**-53
"""The relative error of one operation on floats."""

LAST_PLACES = 2.0**-47
"""How far, relatively, a float that the user gave may be from the number that it stands for."""

_LINEAR = 1e-5
"""Errors of up to this size grow in proportion, so that later ones still show them."""

_VISIBLE = 20.0
"""Floats show a gap that is due to a part of e^−20 of the whole."""


class Doubt(Exception):
    """This arithmetic cannot vouch for its result; one with more digits may."""


class Exhausted(Exception):
    """The work on long numbers has passed `limits.precision`."""


class Arithmetic:
    """Float64, with a worst-case bound on the error of each factor.

    Options that look tied may have a gap too small to see. If `ties` matter, each factor records
    the finest `detail` that went into it, and they count as tied only if that would have shown.
    """

    tolerance: Array = 1e-9
    bytes_per_byte = 1

    def __init__(self, ties: bool) -> None:
        self.ties = ties
        self.key: Any = (type(self), ties)
        self.doubts: list[Array] = []
        """The conditions for doubt that JAX is tracing."""
        self.edges: list[Array] = []
        """Traced numbers with respect to which there is no derivative where they are 0."""
        self._latest: tuple[Factor, tuple[Array, Array]] | None = None

    def scope(self) -> Any:
        """The context that all its work is done in."""
        return np.errstate(all="ignore")

    def exp(self, logs: Array) -> Array:
        return namespace(logs).exp(logs)

    def log(self, weights: Array) -> Array:
        return logspace.log(weights)

    def floats(self, logs: Array) -> Array:
        return logs

    def zeros(self, logs: Array) -> Array:
        return logs == 0

    def doubt(self, condition: Array) -> None:
        """Give up if a condition holds. Traced code cannot, so it keeps the condition."""
        if is_jax(condition):
            self.doubts.append(condition)
        elif condition:
            raise Doubt

    def check(self, error: Array, tolerance: Array) -> None:
        """Doubt a result unless its error is surely within a tolerance."""
        within = error <= tolerance
        self.doubt(~within if is_jax(within) else not within)

    def spend(self, cells: float) -> None:
        """Note that so many numbers are about to be worked on."""

    def load(self, cells: Cells, numbers: Array, in_logs: bool) -> Factor:
        """A user's positive weights or finite logarithms."""
        base = as_floats(numbers, in_logs)
        factor = Factor(cells, base, error=ROUNDING * (not in_logs), relative=ROUNDING)
        if self.ties:
            close = close_together(numbers, base)
            factor.detail = namespace(close).where(close, inf, 0.0)[()]
        return factor

    def result(
        self,
        cells: Cells,
        base: Base,
        inputs: Sequence[Factor],
        terms: int = 0,
        addends: Sequence[Array] = (),
    ) -> Factor:
        """A new factor: the product of the inputs, or a sum of so many `terms` of that product.

        The `addends` are the logarithms that were added up or normalised, and may have cancelled.
        """
        size = sum([factor.size for factor in inputs], log(terms or 1))
        error, relative = _errors(inputs)
        error = error + ROUNDING * (1 + sqrt(terms)) + relative * log(terms or 1)
        # Measuring each traced table would double what is compiled.
        bound = size if is_jax(base.stored) else None
        return Factor(cells, base, 1.0, error, self._detail(inputs, terms), bound, relative)

    def scaled(self, cells: Cells, factor: Factor, exponent: Factor) -> Factor:
        """A factor to the power of the logarithms of another."""
        size, detail = factor.size * exponent.size, self._detail([factor, exponent], 0)
        error = factor.error * exponent.size + factor.size * exponent.error
        if exponent.axes:
            base, power = Base(self._times(cells, factor, exponent)), 1.0
        else:
            own = exponent.logs[0] if is_jax(exponent.logs) else exponent.logs.item()
            base, power = factor.base, factor.power * own
        return Factor(cells, base, power, error, detail, size, factor.relative + exponent.relative)

    def averaged(
        self, cells: Cells, sums: Array, weights: Factor, amounts: Factor, terms: int
    ) -> Factor:
        """A new factor whose logarithms are sums of so many probabilities times amounts."""
        self.doubt((weights.size > 700) & (amounts.size > 1e250))  # one was taken for 0
        # A weight whose logarithm is larger than this adds less than 1 to all the sums together.
        xp = namespace(amounts.size, weights.size)
        matters = xp.minimum(weights.size, 1 + xp.log1p(terms * amounts.size))
        relative = weights.error + weights.relative * scalar(matters) + ROUNDING * (1 + sqrt(terms))
        relative = relative + amounts.relative
        error = amounts.error + relative * (1 + 2 * above(amounts))
        detail = larger(self._detail([weights], terms), amounts.detail)
        bound = amounts.size if is_jax(sums) else None
        return Factor(cells, Base(sums), 1.0, error, detail, bound, relative)

    def rationality(self, alpha: Factor, utility: Factored) -> Factor:
        """The α of a softmax."""
        return alpha

    def plain(self, table: Factored) -> bool:
        """Whether to try a sum on ordinary numbers, before their logarithms."""
        return True

    def einsum(self, operands: Sequence[Operand], summed: Axes) -> Operand:
        """A sum of products of ordinary numbers."""
        return einsum(operands, summed)

    def product(self, factors: Sequence[Factor], cells: Cells) -> Factor | None:
        """The factors multiplied out, if it has its own way to add logarithms."""
        return None

    def sums(self, table: Factored, summed: Axes, support: Sequence[Mask]) -> Factored | None:
        """Likewise the sums over some axes, which are positive on their `support`."""
        return None

    def means(
        self, credence: Factored, amounts: Factor, over: Axes, dot: Callable[..., Operand]
    ) -> Factor | None:
        """Likewise the expected logarithms. `dot` sums a product of operands where it is needed."""
        return None

    def showing(self, table: Factored, over: Axes, best: bool = False) -> Factored:
        """The table, perhaps less entries too small to show in its sums, or to be the `best`."""
        return table

    def accurate(self, table: Factored, cells: Cells) -> Array:
        """The table's logarithms as floats, if there is a quicker way than to multiply it out."""
        return None

    def multiplies_out(self, table: Factored, level: int | None) -> bool:
        """Whether to make one factor of a normalised table, so that large ones cannot build up."""
        return False

    def cancels(self, factors: Sequence[Factor]) -> bool:
        """Whether to do so afterwards, because they have grown until they cancel each other."""
        return False

    def vouch(self, table: Factored) -> bool:
        """Whether a distribution that is only a step on the way would do as an answer."""
        error = self.error(table)
        self.check(error, _LINEAR)
        return not is_jax(error) and bool(error <= Arithmetic.tolerance)

    def kernel(self, factor: Factor) -> tuple[Array, Array]:
        """A factor as moderate weights, and the logarithm of what they must be multiplied by."""
        base = factor.base
        if factor.has_power(1):
            return base.kernel
        if factor.has_power(-1) and base.weights is not None:
            return base.extremes[0] / base.weights, -base.range[0]
        if self._latest is not None and self._latest[0] is factor:
            return self._latest[1]  # a speaker's sum and the next hearer's share a table
        if keep := self._latest is None or factor.cells.count >= self._latest[0].cells.count:
            self._latest = None  # first, so that its memory is used again
        kernel = exponentials(base.logs, factor.power, factor.range[1]), factor.range[1]
        self._latest = (factor, kernel) if keep else self._latest
        return kernel

    def error(self, table: Factored) -> Array:
        """How far each of the table's logarithms may be off, relative to 1 + its size."""
        return larger(*_errors(table.factors))

    def best(self, utility: Factor, possible: Array, groups: Groups) -> Array:
        """Which possible options are as good as any in their group."""
        logs = constant(utility.logs)
        xp = namespace(logs, possible)
        gaps = shortfalls(
            logs if possible is None else xp.where(possible, logs, IMPOSSIBLE), groups
        )
        self.doubt(not is_jax(logs) and utility.size != utility.size)
        error = self._gap_error(utility, gaps)
        near = gaps[:1] <= error * (2 * LAST_PLACES / ROUNDING)
        if not is_jax(near) and groups.sum(near).max() <= 1:
            return near
        tied = gaps[:1] <= xp.minimum(error / 2, LAST_PLACES * (1 + abs(logs[:1])))
        hidden = (groups.sum(near) > 1).any() & (utility.detail > _VISIBLE)
        self.doubt((near & ~tied).any() | hidden)
        return tied

    def _gap_error(self, utility: Factor, gaps: Array) -> Array:
        if not is_jax(utility.relative) and not utility.relative:
            return utility.error
        behind = logspace.finite(-gaps)
        return utility.error + utility.relative * (abs(constant(utility.logs)) - behind)

    def _times(self, cells: Cells, factor: Factor, exponent: Factor) -> Array:
        operands = [Operand(each.cells, each.logs) for each in (factor, exponent)]
        if not cells.sparse and any(is_jax(logs) for _, logs in operands):
            return cells.take(*einsum(operands, ()))
        logs, power = (cells.take(*operand) for operand in operands)
        return cells.full(logs * power)

    def _span(self, factor: Factor) -> Array:
        low, high = factor.range
        return high - low

    def _detail(self, inputs: Sequence[Factor], terms: int) -> Array:
        detail = 0.0
        for factor in inputs if self.ties else ():
            detail = larger(detail, factor.detail)
        return detail + sum(map(self._span, inputs)) if self.ties and terms else detail


def _errors(factors: Sequence[Factor]) -> tuple[Array, Array]:
    """Bounds on the absolute and the relative error of the sum of some factors' logarithms."""
    return _bounds([(f.error, f.relative, f.size, above(f)) for f in factors])


@step
def _bounds(factors: Sequence[tuple[Array, Array, Array, Array]]) -> tuple[Array, Array]:
    """Negative logarithms keep their errors in proportion, unless positive ones cancel them."""
    error = whole = positive = 0.0
    for absolute, relative, size, height in factors:
        error, positive = error + absolute, positive + height
        whole = whole + (relative + ROUNDING) * size
    if is_jax(error + whole) or whole < 100 * ROUNDING:
        return error + whole, 0.0
    relative = max([each[1] for each in factors]) + 2 * ROUNDING
    cancelled = 2 * relative * positive
    return (error + cancelled, relative) if 4 * cancelled < whole else (error + whole, 0.0)


def above(factor: Factor) -> Array:
    """How far its logarithms can be above 0."""
    traced = is_jax(factor.size) or is_jax(factor.base.stored)
    return factor.size if traced else larger(factor.range[1], 0.0)


def shortfalls(utility: Array, groups: Groups) -> Array:
    """How much worse than the best of its group each option is: ∞ if its utility is −∞."""
    return groups.spread(logspace.peak(utility, groups)) - utility
