"""The arithmetic for large games beyond float64: double-doubles, and an estimate of their error."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from math import log1p, sqrt

import numpy as np

from grice.maths import doubles, logspace, tangents
from grice.maths.arithmetic import Arithmetic, above
from grice.maths.arrays import Array
from grice.maths.axes import SMALL, Axes, size, union
from grice.maths.cells import Cells, Mask, dense, holds, masks_of, sparse
from grice.maths.einsum import Operand, reach
from grice.maths.factor import Base, Factor, Factored
from grice.maths.groups import Groups
from grice.maths.logspace import LARGEST
from grice.maths.logsums import leading, total
from grice.maths.longsums import log_sums, total_by
from grice.maths.supports import count
from grice.maths.tangents import ADDED, FINE, MODERATE, ROUGH, as_factor, drifts


class Extended(Arithmetic):
    """Logarithms with `tangents`. An answer is trusted if those have moved it by little."""

    def __init__(self, ties: bool, quick: bool) -> None:
        super().__init__(ties)
        self.key, self._steps = (Extended, ties, quick), tangents.Tangents(quick)

    def load(self, cells: Cells, numbers: Array, in_logs: bool) -> Factor:
        numbers = np.asarray(numbers)
        if numbers.dtype not in (float, object):
            numbers = numbers.astype(float if abs(numbers).max() < 2**53 else object)
        factor = super().load(cells, numbers, in_logs)
        ordinary = in_logs or (factor.base.weights is not None and factor.size < 600)
        if ordinary and numbers.dtype == float and not self.ties:
            return Factor(cells, factor.base)
        rows = (doubles.array if in_logs else doubles.log_of)(numbers[0, ...])
        # A gap is a tie if the rounding of the user's floats can explain it.
        noise = (ROUGH if self.ties else FINE) * (abs(rows[0]) + (not in_logs))
        return as_factor(cells, self._steps.noisy(cells, rows, noise), factor.detail)

    def result(
        self,
        cells: Cells,
        base: Base,
        inputs: Sequence[Factor],
        terms: int = 0,
        addends: Sequence[Array] = (),
    ) -> Factor:
        return as_factor(cells, base.logs, self._detail(inputs, terms))

    def scaled(self, cells: Cells, factor: Factor, exponent: Factor) -> Factor:
        detail, moderate = self._detail([factor, exponent], 0), 1e100 / (1 + exponent.size)
        if not (exponent.axes or self.ties) and factor.size + abs(factor.power) < moderate:
            power = Fraction(factor.power) * sum(map(Fraction, exponent.logs[:2]))
            return Factor(cells, factor.base, sum(map(Fraction, doubles.of(power))), detail=detail)
        one, other = (self._steps.rows(each, cells) for each in (factor, exponent))
        rows = doubles.multiply(one, other)
        rows = self._steps.noisy(cells, rows, ADDED * abs(rows[0]))
        if (lost := ~(abs(rows[0]) < LARGEST / 2)).any():  # what overflows has lost every digit
            ceiling = np.sign(one[:1] * other[:1]) * 0.75 * LARGEST
            rows = np.where(lost, self._steps.noisy(cells, ceiling, LARGEST / 64), rows)
        return as_factor(cells, rows, detail)

    def exp(self, logs: Array) -> Array:
        return doubles.exp(np.where(logs[:1] > -750, logs, 0.0)) * (logs[:1] > -750)

    def averaged(
        self, cells: Cells, sums: Array, weights: Factor, amounts: Factor, terms: int
    ) -> Factor:
        rows = self._steps.noisy(cells, sums, FINE * (1 + abs(sums[0])))
        return as_factor(cells, rows, max(self._detail([weights], terms), amounts.detail))

    def product(self, factors: Sequence[Factor], cells: Cells) -> Factor | None:
        if not factors:
            return None
        return as_factor(cells, self._steps.product(factors, cells), self._detail(factors, 0))

    def sums(self, table: Factored, summed: Axes, support: Sequence[Mask]) -> Factored | None:
        if table.factors:
            cells, rows = log_sums(self._steps, table, summed)
        else:
            cells, counts = count(summed, table.masks)
            rows = self._steps.noisy(cells, doubles.log(counts.astype(float)), FINE)
        if (possible := holds(cells, *support)) is not None and not possible.any():
            return Factored(tuple(support))
        # A constant is kept apart, or a tower would raise it to ever higher powers.
        sizes = abs(rows[:1]) if possible is None else np.where(possible, abs(rows[:1]), np.inf)
        constant = rows.reshape(len(rows), -1)[:, sizes.argmin()].copy()
        rows = doubles.add(rows, -constant)
        rows = rows if possible is None else np.where(possible, rows, 0.0)
        detail = self._detail(table.factors, size(summed))
        factors = as_factor(cells, rows, detail), as_factor(dense(()), constant, detail)
        return Factored(tuple(support), factors)

    def means(
        self, credence: Factored, amounts: Factor, over: Axes, dot: Callable[..., Operand]
    ) -> Factor | None:
        steps, (weights,), terms = self._steps, credence.factors, size(over)
        few = reach([weights.cells, amounts.cells]) <= 32 * SMALL
        precise = (few or not steps.quick) and amounts.size < 1e280
        both = steps.weights(weights, 0.0, precise), steps.rows(amounts, amounts.cells, precise)
        add_up = total_by(dot, credence.masks, [weights.cells, amounts.cells])
        floats = [each[:1] for each in both] if precise else [both[0], tangents.as_runs(both[1])]
        cells, runs = add_up(*floats)
        sizes = (1 + (sqrt(terms) + log1p(amounts.size)) / 8) * (abs(runs[0]) + 2 * above(amounts))
        if precise:
            _, rows, error = doubles.dot(add_up, both, terms, max(abs(runs).min(), 1.0))
            rows = steps.noisy(cells, rows, np.minimum(error, ROUGH * sizes) + FINE * sizes)
        else:
            rows = steps.from_runs(cells, runs, sizes)
        self.doubt(weights.size > 500 and amounts.size > 1e180)  # a tiny weight is inexact
        return as_factor(cells, rows, max(self._detail([weights], terms), amounts.detail))

    def showing(self, table: Factored, over: Axes, best: bool = False) -> Factored:
        if not table.factors:
            return table
        shown = leading(tangents.as_floats(table), over, 300 * (tangents.risk(table) + FINE))
        return table.times(Factored(masks_of(shown)))

    def accurate(self, table: Factored, cells: Cells) -> Array:
        """Floats serve for the logarithms that are so large that no error could show in them."""
        if len(table.factors) < 2 or cells.count <= SMALL:
            return None
        logs = total(Arithmetic(False), tangents.as_floats(table).factors, cells).logs
        if not (risk := tangents.risk(table)) <= self.tolerance:
            sure, possible = abs(logs) > risk / self.tolerance, holds(cells, *table.masks)
            if len(at := np.flatnonzero(~sure if possible is None else ~sure & possible)):
                listed = sparse(cells.axes, cells.places[at] if cells.sparse else at)
                whole = total(self, table.factors, listed)
                self.check(self.error(Factored((), (whole,))), self.tolerance)
                logs = np.require(logs, requirements="W")
                logs.put(at, whole.logs[0])
        return logs

    def cancels(self, factors: Sequence[Factor]) -> bool:
        """That costs little if one of them is a whole table already."""
        axes = union([factor.axes for factor in factors])
        whole = any(factor.axes == axes and drifts(factor) for factor in factors)
        return bool(sum(map(above, factors)) > (MODERATE if whole else 1e16))

    def vouch(self, table: Factored) -> bool:
        """The errors of factors cancel each other, so only a whole table shows what is lost."""
        return len(table.factors) < 2 and super().vouch(table)

    def error(self, table: Factored) -> Array:
        worst = 0.0
        for factor in filter(drifts, table.factors):
            logs = self._steps.rows(factor, factor.cells)
            own = [mask for mask in table.masks if set(mask.axes) <= set(factor.axes)]
            shown, counted = holds(factor.cells, *own), ~(logs[0] < -1e280)
            moved = abs(logs[2:]) / (1 + abs(logs[0]))
            worst += moved.max(where=counted if shown is None else counted & shown, initial=0.0)
        return worst

    def best(self, utility: Factor, possible: Array, groups: Groups) -> Array:
        rows, _ = tangents.behind(utility.logs, possible, groups, True)
        least = FINE + ADDED * abs(utility.logs[:1])
        runs = Factor(utility.cells, Base(tangents.as_runs(rows)), 1.0, least, utility.detail)
        return super().best(runs, possible, groups)

    def _gap_error(self, utility: Factor, gaps: Array) -> Array:
        gaps = logspace.finite(-gaps)
        return abs(gaps - gaps[:1]).max(axis=0, keepdims=True) + utility.error
