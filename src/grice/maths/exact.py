"""Products and sums taken in logarithms, which keep what rounding takes from large ones."""

from collections.abc import Sequence
from functools import reduce
from math import log
from operator import add

import numpy as np

from grice.maths import logspace
from grice.maths.arrays import Array, is_jax
from grice.maths.axes import Axes, Axis, afford, align, cells, fill, shape, union, within
from grice.maths.cells import Cells, SomeCells
from grice.maths.factor import Factor, cancels, in_range, on_jax
from grice.maths.groups import Groups, Segments, settle
from grice.maths.parallel import BLOCK, in_blocks

Parts = tuple[Array, Array | None]
"""A logarithm as its rounded value and, if that is large, what rounding lost."""

_NEGLIGIBLE = 40.0  # a term this far below the largest, in logarithms, changes no float


def total(factors: Sequence[Factor], entries: Cells) -> Array:
    """The logarithm of a product at those entries."""
    high, low = _multiply(factors, entries, exact=not on_jax(factors) and cancels(factors))
    return high if low is None else high + low


def multiply(factors: Sequence[Factor], entries: Cells) -> Parts:
    """The same, with what rounding lost."""
    exact = len(factors) > 1 and not (on_jax(factors) or in_range(factors))
    return _multiply(factors, entries, exact=exact)


def _multiply(factors: Sequence[Factor], entries: Cells, *, exact: bool) -> Parts:
    if isinstance(entries, SomeCells):
        if not exact:
            return entries.total(factors), None
        axes: Axes = (Axis(entries.count, "entry"),)
        listed = [Factor(axes, logs) for logs in map(entries.logs, factors) if logs.ndim]
        return _multiply_in_blocks(listed, axes, exact=True)
    axes, target = union([factor.axes for factor in factors]), afford(entries.axes)
    ordered = sorted(factors, key=lambda factor: factor.base.size)
    if cells(axes) > BLOCK // 8 + 1 and len(factors) > 1 and not on_jax(factors):
        high, low = _multiply_in_blocks(ordered, axes, exact=exact)
    else:
        terms = [align(factor.logs, factor.axes, axes) for factor in ordered] or [np.float64(0)]
        high, low = logspace.add_exactly(terms) if exact else (reduce(add, terms), None)
    return fill(high, axes, target), low if low is None else fill(low, axes, target)


def _multiply_in_blocks(factors: Sequence[Factor], axes: Axes, *, exact: bool) -> Parts:
    cut, tables = _axis_to_cut(axes, cells(axes)), _tables(factors)
    high, low = np.empty(shape(axes)), np.empty(shape(axes)) if exact else None

    def work(block: slice) -> None:
        terms, where = _in_block(factors, tables, axes, cut, block), within(axes, cut, block)
        if low is None:
            high[where] = reduce(add, terms)
        else:
            high[where], low[where] = logspace.add_exactly(terms)

    in_blocks(work, cut.size, 8 * cells(set(axes) - {cut}))
    return high, low


def sum_logs(high: Array, low: Array | None, groups: Groups) -> tuple[Array, ...]:
    """log Σ exp(high + low) for each group, as its largest term and the rest."""
    if is_jax(high):
        return (logspace.logsumexp(high, groups),)
    top = logspace.peak(high, groups)
    rest = high - groups.spread(top)
    return top, logspace.logsumexp(rest if low is None else rest + low, groups)


def sum_all(factors: Sequence[Factor], kept: Axes, summed: Axes) -> tuple[Array, Array]:
    """`sum_logs` of a large product, a block at a time."""
    axes = union([kept, summed])
    factors = sorted(factors, key=lambda factor: factor.base.size)
    cut, tables = _axis_to_cut(kept, cells(axes)), _tables(factors)
    parts = np.empty((3, *shape(kept)))

    def work(block: slice) -> None:
        terms = _in_block(factors, tables, axes, cut, block)
        into = parts[:, *within(kept, cut, block)]
        into[...] = _sum_largest(factors, terms, axes, summed).reshape(into.shape)

    in_blocks(work, cut.size, 4 * cells(axes) // cut.size)
    return _as_parts(parts)


def sum_some(
    factors: Sequence[Factor], kept: Axes, summed: Axes, places: Array
) -> tuple[Array, Array]:
    """The same, for just the sums at some flat places."""
    factors = sorted(factors, key=lambda factor: factor.base.size)
    axes, tables = (Axis(0, "place"), *afford(summed)), _tables(factors)

    def work(block: slice) -> Array:
        found = np.unravel_index(places[block], shape(kept)) if kept else ()
        index, terms = dict(zip(kept, found, strict=True)), []
        for factor, table in zip(factors, tables, strict=True):
            outer = [at for at, axis in enumerate(factor.axes) if axis in index]
            rows = np.moveaxis(table, outer, range(len(outer)))
            rows = rows[tuple(index[factor.axes[at]] for at in outer)]
            rows = rows.reshape(-1, *(a.size if a in factor.axes else 1 for a in summed))
            terms.append(Factor((), rows, factor.power).logs)
        return _sum_largest(factors, terms, axes, summed)

    parts = np.concatenate(in_blocks(work, len(places), 4 * cells(summed)), axis=1)
    return _as_parts(parts)


def _sum_largest(factors: Sequence[Factor], terms: list[Array], axes: Axes, summed: Axes) -> Array:
    """Σ exp Σ terms as three rows, a, b and c, for c · exp(a + b).

    A rough sum shows which entries are not negligible, and only those are added exactly.
    """
    rough = reduce(add, terms)
    top = logspace.peak(rough, Groups.along(summed, axes))
    rounding = 2e-16 * len(terms) * sum([factor.span for factor in factors])
    live = np.flatnonzero(rough >= top - (_NEGLIGIBLE + log(cells(summed)) + 2 * rounding))
    index = np.unravel_index(live, rough.shape)

    def at_live(array: Array) -> Array:
        return array[tuple([at if n > 1 else 0 for at, n in zip(index, array.shape, strict=True)])]

    graded = [at_live(t) for f, t in zip(factors, terms, strict=True) if not f.base.boolean]
    high, low = logspace.add_exactly([np.zeros(len(live)), *graded])
    codes = at_live(np.arange(top.size).reshape(top.shape))
    groups = Segments(np.broadcast_to(codes, len(live)), top.size)
    first = logspace.peak(high, groups)
    rest = high - groups.spread(first) + low
    second = logspace.peak(rest, groups)
    return np.stack([first, second, groups.add(np.exp(rest - groups.spread(second)))])


def _as_parts(rows: Array) -> tuple[Array, Array]:
    return rows[0], rows[1] + logspace.log(settle(rows[2]))


def _axis_to_cut(axes: Axes, size: int) -> Axis:
    return next((axis for axis in axes if axis.size * BLOCK >= 4 * size), axes[-1])


def _tables(factors: Sequence[Factor]) -> list[Array]:
    return [f.base.mask if f.base.boolean else f.base.logs for f in factors]


def _in_block(
    factors: Sequence[Factor], tables: Sequence[Array], axes: Axes, cut: Axis, block: slice
) -> list[Array]:
    """Each factor's logarithms in a block along one axis."""
    terms = []
    for factor, table in zip(factors, tables, strict=True):
        part = align(table, factor.axes, axes)
        part = part[within(axes, cut, block)] if cut in factor.axes else part
        terms.append(Factor(axes, part, factor.power).logs)
    return terms
