"""Tables made from the parts of others: cells pooled, and pieces laid end to end."""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from grice.maths.arrays import Array, namespace
from grice.maths.axes import (
    Axes,
    Axis,
    Coding,
    afford,
    as_rows,
    canonical,
    cells,
    flatten,
    offsets,
    shape,
    union,
)
from grice.maths.cells import Cells, SomeCells, scattered
from grice.maths.contraction import as_factors
from grice.maths.exact import multiply, sum_logs
from grice.maths.factor import Factor, in_range
from grice.maths.forms import Places, Weights
from grice.maths.groups import Segments, settle
from grice.maths.parallel import BLOCK, SMALL, quicker
from grice.maths.product import Product
from grice.maths.sparse import grouped_rows


def group(product: Product, coding: Coding) -> Product:
    """Sum within the cells of a partition: its parent axes give way to its own."""
    inside, outside = product.split(coding.parents)
    axes = afford(union([inside.axes, coding.parents]))
    others = tuple([axis for axis in axes if axis not in coding.parents])
    grouped = afford((*others, coding.axis))
    entries = Cells.that_matter(inside.factors, axes)
    if isinstance(entries, SomeCells) and quicker(16 * entries.count, cells(axes)):
        return outside * _group_entries(inside, entries, coding, others)
    cell_of = Segments(coding.codes.reshape(-1), coding.axis.size)

    def flat(table: Array) -> Array:
        return None if table is None else flatten(table, axes, coding.parents)[1]

    if inside.jax or not in_range(inside.factors):
        high, low = inside.parts(axes)
        parts = [canonical(part, grouped)[1] for part in sum_logs(flat(high), flat(low), cell_of)]
        return outside * Product(as_factors(Cells(tuple(sorted(grouped))), *parts))
    if cells(axes) > SMALL and quicker(8, cells(others)):
        rows = grouped_rows(
            as_rows(inside.exp(axes), axes, others)[1], cell_of.codes, cell_of.count
        )
        sums = np.moveaxis(settle(rows).reshape(-1, *shape(others)), 0, -1)
    else:
        sums = cell_of.sum(flat(inside.exp(axes)))
    target, sums = canonical(sums, grouped)
    return outside * Product([Factor(target, Weights(sums))])


def _group_entries(table: Product, entries: SomeCells, coding: Coding, others: Axes) -> Product:
    """`group`, for a table that is 0 off some entries."""
    target = union([others, [coding.axis]])
    codes = offsets((coding.axis,), target)[coding.codes.take(entries.places(coding.parents))]
    places, cell = np.unique(entries.offsets(others, target) + codes, return_inverse=True)
    parts = sum_logs(*multiply(table.factors, entries), Segments(cell, len(places)))
    return Product(as_factors(SomeCells(target, Places(shape(target), places)), *parts))


def either(products: Sequence[Product]) -> Product:
    """The sum of products, of which at most one is positive at any entry."""
    if len(products) == 1:
        return products[0]
    axes = union([product.axes for product in products])
    tables = [product.logs(axes) for product in products]
    return Product.of(axes, reduce(namespace(*tables).maximum, tables))


def concatenate(pieces: Sequence[tuple[Axis, Product]], axis: Axis) -> Product:
    """Lay products end to end along a new axis, which takes the place of each one's own."""
    others = union([set(product.axes) - {own} for own, product in pieces])
    target = afford(union([others, [axis]]))
    if cells(target) > BLOCK and all(in_range(product.factors) for _, product in pieces):
        parts = [Cells.that_matter(p.factors, union([others, [own]])) for own, p in pieces]
        if quicker(4 * sum([part.count for part in parts]), cells(target)):
            return _concatenate_entries(pieces, parts, axis, target)
    highs, lows, at = [], [], target.index(axis)
    for own, product in pieces:
        axes = union([others, [own]])
        high, low = product.parts(axes)
        highs.append(namespace(high).moveaxis(high, axes.index(own), at))
        lows.append(None if low is None else np.moveaxis(low, axes.index(own), at))
    if namespace(*highs) is np:
        tables = [np.concatenate(highs, at, out=np.empty(shape(target)))]
    else:
        tables = [namespace(*highs).concatenate(highs, at)]
    if any(low is not None for low in lows):
        filled = [
            np.zeros(h.shape) if lo is None else lo for h, lo in zip(highs, lows, strict=True)
        ]
        tables.append(np.concatenate(filled, at, out=np.empty(shape(target))))
    return Product([Factor(target, table) for table in tables])


def _concatenate_entries(
    pieces: Sequence[tuple[Axis, Product]], parts: Sequence[Cells], axis: Axis, target: Axes
) -> Product:
    """`concatenate`, for products that are 0 off a few entries."""
    others, steps = tuple(a for a in target if a != axis), offsets((axis,), target)
    places, logs = [], []
    for (own, product), part in zip(pieces, parts, strict=True):
        entries = part.listed()
        places.append(entries.offsets(others, target) + steps[entries.places((own,))])
        logs.append(entries.total(product.factors))
        steps = steps[own.size :]
    return Product([scattered(target, np.concatenate(places), np.concatenate(logs))])
