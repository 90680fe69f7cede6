"""Sums of products that visit only the positive entries of a table.

Each gives None where the plain way is quicker. The costs that decide it are in nanoseconds.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from grice.maths.arrays import Array
from grice.maths.axes import Axes, Axis, Rows, canonical, cells, fill, offsets, shape, union
from grice.maths.cells import SomeCells
from grice.maths.einsum import Operand, einsum
from grice.maths.factor import Factor, kernel_product, operands
from grice.maths.groups import Segments
from grice.maths.parallel import BLOCK, SMALL, in_blocks, quicker
from grice.maths.repeated import Repeated
from grice.maths.runs import Runs, piece_length

_PAIR = 12.0  # a term that is made and added on its own
_BLAS = 0.05  # a term of a matrix product


def _worth_runs(entries: int, size: int, runs: int, width: int) -> bool:
    each = 3 + 0.5 * width + 60 / piece_length(entries, runs)
    return quicker(entries * each + 5 * runs * width, size * (0.6 + _BLAS * width))


def sparse_sum(factors: Sequence[Factor], kept: Axes) -> Array | None:
    """Σ Π of the factors' kernels, over the positive entries of the sparsest that can serve."""
    if any(isinstance(factor.base, Repeated) for factor in factors):
        return None
    tables = [
        (at, f.base) for at, f in enumerate(factors) if len(f.axes) > 1 and f.base.size > SMALL
    ]
    for _, at in sorted((base.count / base.size, at) for at, base in tables if not base.full):
        sums = _guided_sum(factors[at], [*factors[:at], *factors[at + 1 :]], kept)
        if sums is not None:
            return sums
    return None


def _guided_sum(guide: Factor, others: Sequence[Factor], kept: Axes) -> Array | None:
    base, own = guide.base, guide.axes
    wide = [factor for factor in others if not set(own).issuperset(factor.axes)]
    if len(wide) > 1:
        return None
    entries = SomeCells(own, base.support)
    if not (
        suits_rows(entries, wide[0].axes, kept)
        if wide
        else quicker((10 if base.boolean else 2) * base.count, base.size)
    ):
        return None
    values, narrow = base.positives(guide.power), operands([f for f in others if f not in wide])
    if wide:
        extra = tuple([axis for axis in kept if axis not in own])
        return sum_of_rows(entries, values, narrow, wide[0].rows(extra), kept)
    codes, count = entries.places(kept), cells(kept)
    places = [entries.places(axes) for axes, _ in narrow]

    def work(block: slice) -> Array:
        return Segments(codes[block], count).add(_scaled(values[block], narrow, places, block))

    # Each block has sums of its own, so many sums are taken in few blocks.
    parts = in_blocks(work, base.count, min(4, BLOCK // count))
    return sum(parts, np.zeros(count)).reshape(shape(kept))


def suits_rows(entries: SomeCells, table: Axes, kept: Axes) -> bool:
    """Whether `sum_of_rows` is the way to multiply some entries with a table over those axes."""
    extra = [axis for axis in table if axis not in entries.axes]
    return set(kept).issuperset(extra) and _worth_runs(
        entries.count, cells(entries.axes), cells(kept) // cells(extra), cells(extra)
    )


def sum_of_rows(
    entries: SomeCells, values: Array, scales: Sequence[Operand], matrix: Rows, kept: Axes
) -> Array:
    """Σ values · scales · matrix, where each entry picks a row, which runs over other kept axes."""
    own = tuple([axis for axis in kept if axis in entries.axes])
    axes = own + tuple([axis for axis in kept if axis not in own])
    runs, picks = entries.runs(own, matrix[0])
    places = [entries.runs(own, named)[1] for named, _ in scales]
    terms = runs.pieces(values)
    sums = runs.combine(
        lambda block: _scaled(terms(block) * runs.real[block], scales, places, block),
        picks,
        matrix[1],
    )
    return canonical(sums.reshape(shape(axes)), axes)[1]


def _scaled(terms: Array, scales: Sequence[Operand], places: Sequence[Array], at: slice) -> Array:
    for (_, array), picks in zip(scales, places, strict=True):
        factors = array.take(picks[at], mode="wrap")
        terms = np.multiply(factors, terms, out=None if factors.dtype == bool else factors)
    return terms


def grouped_rows(matrix: Array, codes: Array, count: int) -> Array:
    """For each of so many codes, the sum of the rows that have it."""
    runs = Runs(codes, count)
    picks = runs.pieces(np.arange(len(codes)))(slice(None))
    return runs.combine(lambda block: runs.real[block] * 1.0, picks, matrix)


def products_at(entries: SomeCells, left: Rows, right: Rows) -> Array | None:
    """At each entry, the inner product of its row in one matrix with its row in another."""
    (rows, few), (columns, many) = sorted([left, right], key=lambda side: len(side[1]))
    width = few.shape[1]
    if not _worth_runs(entries.count, cells(entries.axes), len(few), width):
        return None
    runs, places = entries.runs(rows, columns)
    return runs.inner_products(few, places, many)


def repeated_sum(largest: Factor, others: Sequence[Factor], kept: Axes) -> Array | None:
    """Σ Π of the factors' kernels, where the largest repeats the rows of a sparse table.

    This is a product of two sparse matrices: the links from what is kept to the rows, and the
    rows. A row that is well filled and much used goes to BLAS, and any other entry by entry.
    """
    base = largest.base
    assert isinstance(base, Repeated)
    coding, source = base.coding, base.source
    across = tuple([axis for axis in base.source_axes if axis != coding.axis])
    linked = union([coding.parents, *(factor.axes for factor in others)])
    if any(axis in linked or axis not in kept for axis in across):
        return None
    if not quicker(4 * source.count, source.size):
        return None
    entries = SomeCells(base.source_axes, source.support)
    rows, codes = entries.places((coding.axis,)), fill(coding.codes, coding.parents, linked).ravel()
    filled, used = (np.bincount(each, minlength=coding.axis.size) for each in (rows, codes))
    apart, together = _PAIR * filled * used, _BLAS * cells(kept) + cells(across)
    if not quicker(np.minimum(apart, together).sum() + 30 * len(codes), len(codes) * cells(across)):
        return None
    down = tuple([axis for axis in linked if axis in kept])
    targets = fill(np.arange(cells(down)).reshape(shape(down)), down, linked).ravel()
    links = _Matrix(down, targets, codes, kernel_product(others, linked).ravel())
    table = _Matrix(across, entries.places(across), rows, source.positives(largest.power))
    heavy = apart > together
    sums = _dense_product(links, table, heavy, kept) if heavy.any() else np.zeros(shape(kept))
    _add_pairs(sums, links, table, np.where(heavy, 0, filled), np.cumsum(filled) - filled, kept)
    return sums


class _Matrix(NamedTuple):
    """A sparse matrix: each value has a flat position on some axes, and a shared `inner` one."""

    axes: Axes
    outer: Array
    inner: Array
    values: Array


def _dense_product(left: _Matrix, right: _Matrix, chosen: Array, kept: Axes) -> Array:
    """The product over just the chosen inner positions, as a contiguous array."""
    axis, rank, sides = Axis(int(chosen.sum()), ""), np.cumsum(chosen) - 1, []
    for axes, outer, inner, values in (left, right):
        some, dense = chosen[inner], np.zeros((cells(axes), axis.size))
        np.add.at(dense, (outer[some], rank[inner[some]]), values[some])
        sides.append(canonical(dense.reshape(*shape(axes), -1), (*axes, axis)))
    return np.asarray(einsum(sides, kept), order="C")


def _add_pairs(
    sums: Array, left: _Matrix, right: _Matrix, counts: Array, firsts: Array, kept: Axes
) -> None:
    """Add each left value times its partners: `counts` from `firsts`, among the sorted right."""
    lengths = counts[left.inner]
    starts = firsts[left.inner] - (np.cumsum(lengths) - lengths)
    partners = np.repeat(starts, lengths) + np.arange(lengths.sum())
    partners = np.argsort(right.inner, kind="stable").take(partners)
    one, other = (offsets(side.axes, kept).take(side.outer) for side in (left, right))
    terms = np.repeat(left.values, lengths) * right.values.take(partners)
    np.add.at(sums.reshape(-1), np.repeat(one, lengths) + other.take(partners), terms)
