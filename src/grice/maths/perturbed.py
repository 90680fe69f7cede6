"""Float64 with an estimate of its error, where the worst-case bound is too large."""

from collections.abc import Sequence
from math import sqrt

import numpy as np

from grice.maths import logspace
from grice.maths.arithmetic import ROUNDING, Arithmetic
from grice.maths.arrays import Array, constant, namespace
from grice.maths.cells import Cells, holds
from grice.maths.factor import Base, Factor, Factored
from grice.maths.logspace import LARGEST


class Perturbed(Arithmetic):
    """Float64, beside two runs in which each result is moved at random by many roundings' worth.

    A worst-case bound grows with every level, even where errors die down. These runs show how far
    errors really grow (Vignes's stochastic arithmetic). They move an answer about a hundred times
    as far as rounding does, and a further margin of ten is asked for. Every distribution is
    multiplied out, so this is for small games.
    """

    _NOISE = 32 * ROUNDING

    def __init__(self, ties: bool) -> None:
        super().__init__(ties)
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
        return Factor(
            cells, self._moved(cells, base.logs, sizes), detail=self._detail(inputs, terms)
        )

    def scaled(self, cells: Cells, factor: Factor, exponent: Factor) -> Factor:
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
        return True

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
        return worst * 10

    def _gap_error(self, utility: Factor, gaps: Array) -> Array:
        gaps = logspace.finite(-gaps)
        moved = abs(gaps - gaps[:1]).max(axis=0, keepdims=True)
        return moved + self._NOISE * (1 + abs(utility.logs[:1]))

    def _moved(self, cells: Cells, logs: Array, sizes: Array) -> Base:
        """The logarithms in all three runs. The first is left as it is."""
        return Base(logs + self._noise(cells) * sizes)

    def _noise(self, cells: Cells) -> Array:
        noise = self._random.uniform(-self._NOISE, self._NOISE, (3, *cells.shape))
        noise[0] = 0
        return noise
