"""Logarithms in four rows: a double-double, and two tangents that show how far errors grow.

Each step adds noise to the tangents, many times its own rounding error. It is either `precise`,
or taken in floats, which is several times as quick. A factor of the user's floats keeps its one
row and an exact power, so a large table of them costs only where its entries matter.
"""

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache, partial, reduce
from math import isfinite

import numpy as np

from grice.maths import doubles, logspace, tiles
from grice.maths.arithmetic import ROUNDING, Doubt, above
from grice.maths.arrays import Array
from grice.maths.axes import SMALL
from grice.maths.blocks import exponentials
from grice.maths.cells import Cells, dense
from grice.maths.contraction import RANGE
from grice.maths.factor import Base, Factor, Factored
from grice.maths.groups import Groups
from grice.maths.logsums import only

ROUGH = 64 * ROUNDING
"""The noise for a step in floats, relative to the size of what goes into it."""

FINE = 2.0**-81
"""The noise for a precise exponential or logarithm."""

ADDED = 2.0**-97
"""The noise for a precise sum or multiple, relative to the size of what goes into it."""

MODERATE = 2000.0
"""Floats may add up logarithms of this size, even if they cancel."""


class Tangents:
    """The steps of one answer. If it is `quick`, floats serve for large tables where they can."""

    def __init__(self, quick: bool) -> None:
        self.quick, self._random = quick, np.random.default_rng(0)
        # A large table serves sum after sum.
        self.rows = partial(_rows, lru_cache(2)(_log))
        self.weights = lru_cache(2)(partial(_weights, self.rows))

    def product(self, factors: Sequence[Factor], cells: Cells) -> Array:
        """The logarithms of the factors multiplied out."""
        first = factors[0]
        if len(factors) == 1 and first.cells is cells and first.has_power(1) and drifts(first):
            return first.logs
        precise = self.is_precise(cells, sum(map(above, factors)))
        ranked = sorted(factors, key=lambda factor: factor.cells.count)
        return self.add(cells, [self.rows(factor, cells, precise) for factor in ranked], precise)

    def is_precise(self, cells: Cells, cancelled: float) -> bool:
        """Whether to be so in adding logarithms, of which so much may cancel."""
        return not (self.quick and cells.count > SMALL and cancelled <= MODERATE)

    def add(self, cells: Cells, addends: Sequence[Array], precise: bool, noise: Array = 0) -> Array:
        """A sum of logarithms, with its own noise and some more."""
        sizes = sum([abs(rows[0]) for rows in addends])
        noise = sizes * ADDED + (noise + FINE) if precise else sizes * ROUGH + noise
        if precise:
            return self.noisy(cells, reduce(doubles.add, addends[1:], addends[0] + 0), noise)
        rows = np.zeros((4, *cells.shape))
        rows[0] = reduce(np.add, [each[0] for each in addends])
        if tangents := [each[2:] for each in addends if len(each) > 2]:
            rows[2:] = reduce(np.add, tangents)
        return self.noisy(cells, rows, noise)

    def noisy(self, cells: Cells, rows: Array, sizes: Array) -> Array:
        """Rows that nothing else holds, with noise of about these sizes in their tangents.

        Whole lines move together, as equal numbers do, or a long sum would even it out.
        """
        if rows.shape != (4, *cells.shape):
            given, rows = rows, np.zeros((4, *cells.shape))
            rows[: len(given)] = given
        lines = [dense((axis,)) for axis in cells.axes] or [cells]
        for tangent in rows[2:3], rows[3:]:
            shares = [cells.take(own, self._random.uniform(0, 2, (1, *own.shape))) for own in lines]
            noise = reduce(np.multiply, shares)
            noise -= 1
            noise *= sizes
            tangent += noise
        return rows

    def from_runs(self, cells: Cells, runs: Array, sizes: Array) -> Array:
        """The reverse of `as_runs`, with the noise for a step in floats."""
        rows = np.zeros((4, *cells.shape))
        rows[0], rows[2:] = runs[0], runs[-2:] - runs[0]
        return self.noisy(cells, rows, ROUGH * sizes)


def as_factor(cells: Cells, rows: Array, detail: float = 0.0) -> Factor:
    base = Base(rows)
    base.extremes = float(rows[0].min()), float(rows[0].max())
    if not isfinite(sum(base.extremes)):
        raise Doubt
    return Factor(cells, base, detail=detail)


def as_runs(rows: Array) -> Array:
    """Numbers as floats: as they are, and moved along each tangent, if they have any."""
    return np.concatenate([rows[:1], rows[:1] + rows[2:]])


def as_floats(table: Factored) -> Factored:
    bases = [Base(f.base.logs[:1]) if drifts(f) else f.base for f in table.factors]
    pairs = zip(table.factors, bases, strict=True)
    return Factored(table.masks, tuple([Factor(f.cells, x, float(f.power)) for f, x in pairs]))


def drifts(factor: Factor) -> bool:
    """Whether it has tangents, and so is more than a power of the user's floats."""
    return len(factor.base.stored) > 1


def risk(table: Factored) -> float:
    """How far a sum of its logarithms may be off in floats, but for a share of its own size."""
    moved = [_reach(f.base.logs[2:]) * abs(f.power) for f in table.factors if drifts(f)]
    return float(sum(moved) + ROUGH * sum(map(above, table.factors)))


def behind(rows: Array, possible: Array, groups: Groups, precise: bool) -> tuple[Array, Array]:
    """Logarithms less the largest in their group, or 0 where they are impossible; and that largest.

    Floats serve only where they take it off exactly enough.
    """
    peaks = logspace.peak(only(rows[:1], possible), groups)
    if not precise and _reach(peaks) <= MODERATE:
        rows = np.array(rows)
        rows[:1] -= groups.spread(peaks)
        rows[0] += rows[1]
        rows[1] = 0
    else:
        rows = doubles.add(rows, groups.spread(-peaks))
    if _reach(peaks) > 1e12 or not _reach(rows[2:]) <= _LINEAR:
        logs = only(rows[:1], possible)
        leads = logs == groups.spread(logspace.peak(logs, groups))
        more = logspace.peak(np.where(leads, rows, logspace.IMPOSSIBLE), groups)
        more[1] = 0
        rows, peaks = doubles.add(rows, groups.spread(-more)), doubles.add(peaks, more)
    return rows if possible is None else np.where(possible, rows, 0.0), peaks


_LINEAR = 1e-3


def is_linear(rows: Array) -> bool:
    """Whether tangents still show the errors of terms that are so far behind, or none can show."""
    small = _reach(rows[2:]) <= _LINEAR
    return small or bool((abs(rows[2:]) <= np.maximum(_LINEAR, -rows[0] / 2 - 400)).all())


def exp(rows: Array, precise: bool) -> Array:
    """The exponentials of logarithms of at most 0: in floats, as three runs."""
    if precise:
        return doubles.exp(rows)
    runs = np.empty((3, *rows.shape[1:]))
    runs[0] = tiles.exp(rows[0])
    np.multiply(rows[2:].clip(-1, 1) + 1, runs[0], out=runs[1:])
    return runs


def _reach(numbers: Array) -> float:
    return float(np.maximum(numbers.max(), -numbers.min()))


def _log(base: Base) -> Array:
    return doubles.log(base.weights)


def _rows(whole_log: Array, factor: Factor, cells: Cells, precise: bool = True) -> Array:
    """A factor's logarithms, to broadcast on some cells. No more are worked out than it takes."""
    base, few = factor.base, cells.count < factor.cells.count
    rows = base.stored if precise else base.logs
    rows = cells.take(factor.cells, rows) if few else rows
    if precise and base.weights is not None:
        rows = doubles.log(rows) if few else whole_log(base)
    if not factor.has_power(1):
        exact = precise and not factor.has_power(-1)
        power = Fraction(factor.power)
        rows = doubles.multiply(rows, doubles.of(power)) if exact else rows * float(power)
    return rows if few else cells.take(factor.cells, rows)


def _weights(rows: Array, factor: Factor, top: float, precise: bool) -> Array:
    """A factor as ordinary numbers, divided by exp(top)."""
    if not drifts(factor) and not precise:
        logs, power = factor.base.logs, float(factor.power)
        narrow = top - factor.range[0] < RANGE
        return exponentials(logs, power, top) if narrow else tiles.exp(logs * power - top)
    if factor.base.weights is not None and factor.has_power(1):
        return doubles.multiply(factor.base.weights, doubles.exp(np.array([-top])))
    logs = rows(factor, factor.cells, precise)
    return exp(doubles.add(logs, [-top]) if top else logs, precise)
