"""Sums of products that visit only the positive entries of a table.

Each gives None where the plain way is quicker. The costs that decide it are in nanoseconds.
"""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from grice.maths.arrays import Array
from grice.maths.axes import Axes, Axis, align, canonical, cells, fill, offsets, shape, union
from grice.maths.cells import SomeCells
from grice.maths.einsum import einsum
from grice.maths.factor import Factor, operands
from grice.maths.groups import Segments
from grice.maths.parallel import BLOCK, in_blocks, quicker
from grice.maths.repeated import Repeated
from grice.maths.runs import piece_length

Rows: TypeAlias = tuple[Axes, Array]
"""Some axes, and a matrix with a row for each position on them."""

_PAIR = 12.0  # a term that is made and added on its own
_BLAS = 0.05  # a term of a matrix product


def _worth_runs(entries: int, size: int, runs: int, width: int) -> bool:
    each = 3 + 0.5 * width + 60 / piece_length(entries, runs)
    return quicker(entries * each, size * (0.6 + _BLAS * width))


def sparse_sum(largest: Factor, others: Sequence[Factor], kept: Axes) -> Array | None:
    """Σ Π of the factors' kernels, over the positive entries of the largest."""
    base, own = largest.base, largest.axes
    reached = {*own, *kept}
    if base.full or any(
        isinstance(f.base, Repeated) or not reached.issuperset(f.axes) for f in others
    ):
        return None
    rows = tuple([axis for axis in kept if axis in own])
    extra = tuple([axis for axis in kept if axis not in own])
    wide = [factor for factor in others if not set(own).issuperset(factor.axes)]
    if len(wide) > 1 or not (
        _worth_runs(base.count, base.size, cells(rows), cells(extra))
        if wide
        else quicker((10 if base.boolean else 2) * base.count, base.size)
    ):
        return None
    entries, values = SomeCells(own, base.support), base.positives(largest.power)
    narrow = operands([factor for factor in others if factor not in wide])

    def scaled(terms: Array, places: Sequence[Array], block: slice) -> Array:
        for (_, array), at in zip(narrow, places, strict=True):
            factors = array.take(at[block], mode="wrap")
            terms = np.multiply(factors, terms, out=None if factors.dtype == bool else factors)
        return terms

    if not wide:
        codes, count = entries.places(rows), cells(rows)
        places = [entries.places(axes) for axes, _ in narrow]
        parts = in_blocks(
            lambda block: Segments(codes[block], count).add(scaled(values[block], places, block)),
            base.count,
            min(4, BLOCK // count),
        )
        return sum(parts, np.zeros(count)).reshape(shape(rows))
    (matrix,) = wide
    runs, columns = entries.runs(rows, tuple([axis for axis in matrix.axes if axis in own]))
    places = [entries.runs(rows, axes)[1] for axes, _ in narrow]
    table, pieces = matrix.rows(extra), runs.pieces(values)
    sums = np.empty((len(pieces), 1, cells(extra)))

    def work(block: slice) -> None:
        terms = scaled(pieces[block] * runs.real[block], places, block)
        np.matmul(terms[:, None], table.take(columns[block], 0, mode="wrap"), out=sums[block])

    in_blocks(work, len(pieces), 2 * runs.length * cells(extra))
    return canonical(runs.add(sums[:, 0]).reshape(shape(rows + extra)), rows + extra)[1]


def products_at(entries: SomeCells, left: Rows, right: Rows) -> Array | None:
    """At each entry, the inner product of its row in one matrix with its row in another."""
    (rows, few), (columns, many) = sorted([left, right], key=lambda side: len(side[1]))
    width = few.shape[1]
    if not _worth_runs(entries.count, cells(entries.axes), len(few), width):
        return None
    runs, places = entries.runs(rows, columns)
    products = np.empty((*places.shape, 1))

    def work(block: slice) -> None:
        vectors = few.take(runs.owners[block], 0)[:, :, None]
        np.matmul(many.take(places[block], 0, mode="wrap"), vectors, out=products[block])

    in_blocks(work, len(places), 2 * runs.length * width)
    return runs.entries(products[:, :, 0])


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
    weights = np.ones(shape(linked))
    for axes, array in operands(others):
        weights *= align(array[...], axes, linked)
    weights, values, heavy = weights.ravel(), source.positives(largest.power), apart > together

    def positions(target: Axes) -> Array:
        return fill(offsets(down, target).reshape(shape(down)), down, linked).ravel()

    sums = np.zeros(shape(kept))
    if heavy.any():
        axis, rank = Axis(int(heavy.sum()), coding.axis.name), np.cumsum(heavy) - 1
        left, right = np.zeros((cells(down), axis.size)), np.zeros((cells(across), axis.size))
        some = heavy[codes]
        np.add.at(left, (positions(down)[some], rank[codes[some]]), weights[some])
        some = heavy[rows]
        right[entries.places(across)[some], rank[rows[some]]] = values[some]
        sides = [((*down, axis), left), ((*across, axis), right)]
        sums = einsum([canonical(side.reshape(shape(axes)), axes) for axes, side in sides], kept)
    order, lengths = np.argsort(rows, kind="stable"), np.where(heavy, 0, filled)[codes]
    firsts = (np.cumsum(filled) - filled)[codes] - (np.cumsum(lengths) - lengths)
    paired = order.take(np.repeat(firsts, lengths) + np.arange(lengths.sum()))
    places = np.repeat(positions(kept), lengths) + entries.offsets(across, kept).take(paired)
    np.add.at(sums.reshape(-1), places, np.repeat(weights, lengths) * values.take(paired))
    return sums
