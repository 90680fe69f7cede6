"""log Σ Π factors: fast where floats have the range for it, and in logarithms where not.

A sum is taken on ordinary numbers, each factor shifted so that its largest entry is about 1. If
the factors span too many orders of magnitude, terms may underflow, but they can matter only to a
sum that comes out tiny. Just those sums are taken again in logarithms, as JAX's always are.
"""

from collections.abc import Sequence
from functools import reduce
from math import exp
from operator import add

import numpy as np

from grice.maths import logspace
from grice.maths.arrays import Array, is_jax
from grice.maths.axes import Axes, afford, align, cells, shape, union, within
from grice.maths.cells import Cells, SomeCells
from grice.maths.einsum import Operand, einsum
from grice.maths.factor import Factor, operands
from grice.maths.forms import Weights
from grice.maths.groups import Groups, settle
from grice.maths.packed import packed_sum
from grice.maths.parallel import BLOCK, SMALL, in_parallel, slices
from grice.maths.repeated import Repeated
from grice.maths.sparse import repeated_sum, sparse_sum
from grice.maths.storage import RANGE

_TINY = 1e-240


def on_jax(factors: Sequence[Factor]) -> bool:
    return any(factor.base.jax for factor in factors)


def in_range(factors: Sequence[Factor]) -> bool:
    return sum([factor.span for factor in factors]) <= RANGE


def cancels(factors: Sequence[Factor]) -> bool:
    """Whether large logarithms could offset each other, which takes two of them."""
    return sum(sorted([factor.span for factor in factors])[:-1]) > RANGE


def multiply(factors: Sequence[Factor], axes: Axes) -> tuple[Array, Array | None]:
    """The logarithm of a product and, if its factors are large enough, what rounding lost."""
    ordered = sorted(factors, key=lambda factor: factor.base.size)
    if cells(afford(axes)) > BLOCK and len(factors) > 1 and not on_jax(factors):
        return _multiply_in_blocks(ordered, axes)
    terms = [align(factor.logs, factor.axes, axes) for factor in ordered]
    if len(terms) == 1 or on_jax(factors) or in_range(factors):
        return reduce(add, terms), None
    return logspace.add_exactly(terms)


def multiply_at(factors: Sequence[Factor], entries: SomeCells) -> tuple[Array, Array | None]:
    """`multiply`, at just some entries."""
    if in_range(factors):
        return entries.total(factors), None
    return logspace.add_exactly([np.zeros(entries.count), *map(entries.logs, factors)])


def _multiply_in_blocks(factors: Sequence[Factor], axes: Axes) -> tuple[Array, Array | None]:
    cut = next((axis for axis in axes if axis.size * BLOCK >= 4 * cells(axes)), axes[-1])
    tables = [f.base.mask if f.base.boolean else f.base.logs for f in factors]
    high, low = np.empty(shape(axes)), None if in_range(factors) else np.empty(shape(axes))

    def work(block: slice) -> None:
        terms, where = [], within(axes, cut, block)
        for factor, table in zip(factors, tables, strict=True):
            part = align(table, factor.axes, axes)
            terms.append(
                Factor(axes, part[where] if cut in factor.axes else part, factor.power).logs
            )
        if low is None:
            high[where] = reduce(add, terms)
        else:
            high[where], low[where] = logspace.add_exactly(terms)

    in_parallel(work, slices(cut.size, 4 * cells(axes)))
    return high, low


def contract(factors: Sequence[Factor], summed: Axes) -> list[Factor]:
    """Sum a product over some of its axes. A result too large for one float comes in two parts."""
    for at, factor in enumerate(factors):
        if isinstance(base := factor.base, Repeated):
            others = [*factors[:at], *factors[at + 1 :]]
            if set(base.coding.parents).isdisjoint(union([summed, *(f.axes for f in others)])):
                distinct = Factor(base.source_axes, base.source, factor.power)
                return [
                    part.substitute(base.coding) for part in contract([distinct, *others], summed)
                ]
    axes = union([factor.axes for factor in factors])
    kept = afford(tuple([axis for axis in axes if axis not in summed]))
    if in_range(factors) and not on_jax(factors):
        return [Factor(kept, Weights(settle(plain_sum(factors, kept))))]
    if cells(axes) > SMALL and not on_jax(factors):
        return as_factors(Cells(kept), *_contract_wide(factors, kept, summed))
    parts = sum_logs(*multiply(factors, axes), Groups.along(summed, axes))
    return as_factors(Cells(kept), *(part.reshape(shape(kept)) for part in parts))


def plain_sum(factors: Sequence[Factor], kept: Axes) -> Array:
    """The sum, as ordinary numbers, of a product that is in range."""
    return _shifted_sum(factors, kept, exp(sum(_shifts(factors))))


def plain_product(
    factors: Sequence[Factor], axes: Axes, more: Sequence[Operand] = (), most: float | None = None
) -> Array:
    """A product that is in range, times `more`, as ordinary numbers that do not pass `most`."""
    arrays = [*[(f.axes, f.base.kernel(f.power)) for f in factors], *more]
    if shift := sum(_shifts(factors)):
        arrays.append(((), np.array(exp(shift))))
    return einsum(arrays, axes, most)


def _shifts(factors: Sequence[Factor]) -> list[float]:
    return [factor.base.shift(factor.power) for factor in factors]


def _shifted_sum(factors: Sequence[Factor], kept: Axes, scale: float = 1.0) -> Array:
    """The sum of the shifted factors, times a number."""
    *others, largest = sorted(factors, key=lambda factor: factor.base.size)
    sums = None
    if isinstance(largest.base, Repeated):
        sums = repeated_sum(largest, others, kept)
    elif largest.base.size > SMALL:
        sums = sparse_sum(largest, others, kept)
        if sums is None and largest.base.boolean and largest.base.size > BLOCK:
            sums = packed_sum(largest, others, kept)
    if sums is not None:
        return sums if scale == 1 else sums * scale
    arrays = [*operands(others), (largest.axes, largest.base.kernel(largest.power))]
    return einsum(arrays if scale == 1 else [((), np.array(scale)), *arrays], kept)


def sum_logs(high: Array, low: Array | None, groups: Groups) -> tuple[Array, ...]:
    """log Σ exp(high + low) for each group, as its largest term and the rest."""
    if is_jax(high):
        return (logspace.logsumexp(high, groups),)
    top = logspace.peak(high, groups)
    rest = high - groups.spread(top)
    return top, logspace.logsumexp(rest if low is None else rest + low, groups)


def as_factors(entries: Cells, *logs: Array) -> list[Factor]:
    """The parts of a logarithm as factors: one, unless that would lose digits."""
    parts = [entries.factor(part) for part in logs]
    if len(parts) > 1 and in_range(parts):
        return [entries.factor(reduce(add, logs))]
    return parts


def _contract_wide(factors: Sequence[Factor], kept: Axes, summed: Axes) -> tuple[Array, Array]:
    folded, rows = _fold(factors, summed) if cancels(factors) else (factors, [])
    sums, shifts = _shifted_sum(folded, kept), _shifts(folded)
    terms = [np.zeros(shape(kept)), *shifts, *(align(row.logs, row.axes, kept) for row in rows)]
    high, low = logspace.add_exactly(terms)
    high, low = np.array(high), np.asarray(low + logspace.log(settle(sums)))
    doubtful = sums < _TINY
    if doubtful.any():
        doubtful &= plain_sum([factor.support for factor in factors], kept) > 0
        _sum_again(factors, kept, summed, np.flatnonzero(doubtful), high, low)
    return high, low


def _fold(factors: Sequence[Factor], summed: Axes) -> tuple[list[Factor], list[Factor]]:
    """Let each factor cancel within one that has all its axes; then shift each row to peak at 0."""
    families: dict[Axes, list[Factor]] = {}
    for factor in sorted(factors, key=lambda factor: -len(factor.axes)):
        home = next((axes for axes in families if set(factor.axes) <= set(axes)), factor.axes)
        families.setdefault(home, []).append(factor)
    folded, shifts = [], []
    for axes, family in families.items():
        high, low = multiply(family, axes)
        rows = tuple(axis for axis in axes if axis not in summed)
        along = Groups.along(summed, axes)
        for part in (0.0,) if low is None else (0.0, low):
            high = high + part
            top = logspace.peak(high, along)
            high -= top
            shifts.append(Factor(rows, top.reshape(shape(rows))))
        folded.append(Factor(axes, high))
    return folded, shifts


def _sum_again(
    factors: Sequence[Factor], kept: Axes, summed: Axes, places: Array, high: Array, low: Array
) -> None:
    """Overwrite the sums at the given flat places with ones taken in logarithms."""
    step = max(1, BLOCK // cells(afford(summed)))
    along = Groups(tuple(range(1, len(summed) + 1)))
    tables = [factor.logs for factor in factors] if len(places) else []
    for start in range(0, len(places), step):
        chunk = places[start : start + step]
        index = dict(zip(kept, np.unravel_index(chunk, shape(kept)) if kept else (), strict=True))
        terms = []
        for factor, logs in zip(factors, tables, strict=True):
            outer = [at for at, axis in enumerate(factor.axes) if axis in index]
            rows = np.moveaxis(logs, outer, range(len(outer)))
            rows = rows[tuple(index[factor.axes[at]] for at in outer)]
            terms.append(rows.reshape(-1, *(a.size if a in factor.axes else 1 for a in summed)))
        top, rest = sum_logs(*logspace.add_exactly(terms), along)
        high.flat[chunk], low.flat[chunk] = top.reshape(-1), rest.reshape(-1)
