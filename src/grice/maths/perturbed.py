"""Float64 with an estimate of its error, where the worst-case bound is too large."""

from collections.abc import Sequence
from functools import reduce
from math import sqrt
from operator import add

import numpy as np

from grice.maths import logspace
from grice.maths.arithmetic import ROUNDING, Arithmetic, above
from grice.maths.arrays import Array, constant, namespace
from grice.maths.cells import Cells, dense, holds
from grice.maths.factor import Base, Factor, Factored
from grice.maths.logspace import LARGEST


class Perturbed(Arithmetic):
    """Float64, beside two runs in which each result is moved at random by many roundings' worth.

    A worst-case bound grows with every level, even where errors die down. These runs show how far
    errors really grow (Vignes's stochastic arithmetic). They move an answer about a hundred times
    as far as rounding does. Where balls are cheap, a further margin of ten is asked for. A `large`
    game stays factored for as long as it can.
    """

    _NOISE = 32 * ROUNDING

    def __init__(self, ties: bool, large: bool) -> None:
        super().__init__(ties)
        self.key, self._large = (Perturbed, ties, large), large
        self._random = np.random.default_rng(0)

    def load(self, cells: Cells, numbers: Array, in_logs: bool) -> Factor:
        factor = super().load(cells, constant(numbers), in_logs)
        return Factor(
            cells, self._moved(cells, factor.logs, abs(factor.logs)), detail=factor.detail
        )

    def result(
        self,
        cells: Cells,
        base: Base,
        inputs: Sequence[Factor],
        terms: int = 0,
        addends: Sequence[Array] = (),
    ) -> Factor:
        if terms and addends:  # huge logarithms may round alike in all runs, and so look tied
            doubtful = namespace(base.logs).expm1(base.logs[:1])
            addends = [base.logs, *(logs[:1] * doubtful for logs in addends)]
        sizes = sum([abs(logs[:1]) for logs in addends or [base.logs]], 1 + sqrt(terms) / 8)
        if terms and self._large:
            sizes = sizes + sum(map(above, inputs))
            if base.weights is not None:  # this keeps the constant apart
                weights = self._moved(cells, base.weights, base.weights[:1] * sizes).logs
                return Factor(
                    cells, Base(None, weights, base.shift), detail=self._detail(inputs, terms)
                )
        return Factor(
            cells, self._moved(cells, base.logs, sizes), detail=self._detail(inputs, terms)
        )

    def scaled(self, cells: Cells, factor: Factor, exponent: Factor) -> Factor:
        if self._large and not exponent.axes and factor.size * exponent.size < 1e100:
            power = factor.power * exponent.logs.item(0)
            return Factor(cells, factor.base, power, detail=self._detail([factor, exponent], 0))
        logs = self._times(cells, factor, exponent)
        xp = namespace(logs)
        # What overflows has lost every digit, so it differs widely between the runs.
        ceiling = LARGEST * (1 - abs(self._noise(cells)) / self._NOISE / 2)
        logs = xp.where(abs(logs) < LARGEST / 2, logs, xp.sign(logs) * ceiling)
        return Factor(cells, Base(logs), detail=self._detail([factor, exponent], 0))

    def plain(self, table: Factored) -> bool:
        """Traced code would compile both ways, so it takes logarithms."""
        return not table.traced

    def multiplies_out(self, table: Factored, level: int | None) -> bool:
        return not self._large

    def cancels(self, factors: Sequence[Factor]) -> bool:
        return bool(sum(map(above, factors)) > 2000)

    def vouch(self, table: Factored) -> bool:
        """The errors of factors cancel each other, so only a whole table shows what is lost."""
        return (len(table.factors) < 2 or not self._large) and super().vouch(table)

    def error(self, table: Factored) -> Array:
        """The same, relative to the size of those logarithms that are large."""
        worst = 0.0
        for factor in table.factors:
            logs = factor.logs
            shown = holds(
                factor.cells, *[m for m in table.masks if set(m.axes) <= set(factor.axes)]
            )
            counted = logs.max(axis=0, keepdims=True) > -1e280
            moved = abs(logs - logs[:1]) / (1 + abs(logs[:1]))
            xp = namespace(moved, shown)
            worst = worst + xp.where(counted if shown is None else counted & shown, moved, 0).max()
        return worst / 4 if self._large else worst * 10

    def _gap_error(self, utility: Factor, gaps: Array) -> Array:
        gaps = logspace.finite(-gaps)
        moved = abs(gaps - gaps[:1]).max(axis=0, keepdims=True)
        return moved + self._NOISE * (1 + abs(utility.logs[:1]))

    def _moved(self, cells: Cells, logs: Array, sizes: Array) -> Base:
        """The logarithms in all three runs. The first is left as it is."""
        if not self._large:
            return Base(logs + self._noise(cells) * sizes)
        # Whole rows move together, as equal numbers do, or a long sum would even it out.
        along = [dense((axis,)) for axis in cells.axes] or [cells]
        parts = [cells.take(own, self._noise(own) / len(along)) for own in along]
        moved = reduce(add, parts)
        moved *= sizes
        moved += logs
        return Base(moved)

    def _noise(self, cells: Cells) -> Array:
        noise = self._random.uniform(-self._NOISE, self._NOISE, (3, *cells.shape))
        noise[0] = 0
        return noise
