"""Sums of products of ordinary numbers, dense or sparse: NumPy's, JAX's, or balls."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations
from math import prod
from string import ascii_letters
from typing import NamedTuple

import numpy as np

from grice.maths.arrays import Array, is_jax, scatter, spread, take
from grice.maths.axes import SMALL, Axes, reorder, shape, size, union, without
from grice.maths.blocks import BLOCK, contract, product_at
from grice.maths.cells import Cells, dense, extended, layout, pairs, remembered
from grice.maths.groups import Segments
from grice.maths.matrices import SparseMatrix
lazy from grice.maths import xla


class Operand(NamedTuple):
    """Numbers or truth values on some cells, and 0 elsewhere. With no array they are all 1."""

    cells: Cells
    array: Array = None


def einsum(operands: Sequence[Operand], summed: Axes, most: float = np.inf) -> Operand:
    """Σ Π operands, over axes that each belong to one of them. No product passes `most`."""
    axes, subscripts = _whole_plan(summed, *[operand.cells for operand in operands])
    if subscripts and most == np.inf and all(map(_is_plain, operands)):
        sums = np.einsum(subscripts, *[x if x.dtype == float else x * 1.0 for _, x in operands])
        return Operand(dense(without(axes, summed)), sums)
    operands = list(operands)
    one_pass = size(axes) > 2 * BLOCK and _is_one_pass(operands, axes, summed)
    for first, second in _order(*[operand.cells for operand in operands]):
        large = 4 * reach([operands[first].cells, operands[second].cells]) > size(axes)
        if large and (one_pass or _is_traced(operands)):
            break
        operands[first] = multiply(operands[first], operands.pop(second))
    if _is_traced(operands):
        kept = without(axes, summed)
        return Operand(dense(kept), xla.contract([(c.axes, x) for c, x in operands], kept))
    if one_pass:
        runs = [
            contract([(cells.axes, x[run % len(x)]) for cells, x in operands], axes, summed, most)
            for run in range(max(len(x) for _, x in operands))
        ]
        return Operand(dense(without(axes, summed)), _stacked(runs))
    if most < np.inf:
        cells, numbers = einsum(operands, summed)
        return Operand(cells, np.minimum(_numbers(Operand(cells, numbers)), most))
    if len(operands) == 1:
        return _sum(operands[0], summed)
    one, other = sorted(operands, key=lambda each: (not each.cells.sparse, -each.cells.count))
    if not one.cells.sparse:
        return _dense_pair(one, other, summed)
    if not other.cells.sparse:
        return _sparse_pair(one, other, summed)
    one, other = sorted(operands, key=lambda each: (-size(each.cells.axes), each.cells.axes))
    extra = size(without(other.cells.axes, one.cells.axes))
    if size(other.cells.axes) + one.cells.count * extra > 16 * pairs(one.cells, other.cells):
        return _sum(multiply(one, other), summed)
    return _sparse_pair(one, other, summed)


@remembered
def _whole_plan(summed: Axes, *operands: Cells) -> tuple[Axes, str]:
    """All the axes and, for a tiny dense table, subscripts for one call of NumPy's `einsum`."""
    axes = union([cells.axes for cells in operands])
    if size(axes) > 512 or len(operands) > 16 or any(cells.sparse for cells in operands):
        return axes, ""
    *given, kept = (
        _letters(own, axes) for own in [*(c.axes for c in operands), without(axes, summed)]
    )
    return axes, f"{','.join(given)}->{kept}"


def _letters(own: Axes, axes: Axes) -> str:
    return "..." + "".join(ascii_letters[axes.index(axis)] for axis in own)


def einsum_at(operands: Sequence[Operand], summed: Axes, cells: Cells) -> Array:
    """The same sums at just some cells. Those of a matrix product are picked block by block."""
    if len(operands) == 2 and cells.sparse and all(map(_is_plain, operands)):
        matrices = _plan(operands[0].cells.axes, operands[1].cells.axes, summed)[2]
        if matrices and not matrices[0]:
            x, y, order = _as_matrices(operands[0], operands[1], summed)
            if order == cells.axes and len(x) == len(y) == 1:
                return product_at(x[0, 0], y[0, 0], cells.places)[None]
    return cells.take(*einsum(operands, summed))


def _is_traced(operands: Sequence[Operand]) -> bool:
    """Whether all are dense, and JAX has some."""
    return any(is_jax(x) for _, x in operands) and not any(cells.sparse for cells, _ in operands)


def _is_plain(operand: Operand) -> bool:
    return not (operand.cells.sparse or is_jax(operand.array) or operand.array.dtype == object)


def _is_one_pass(operands: Sequence[Operand], axes: Axes, summed: Axes) -> bool:
    """Whether these are dense floats, and their sum has no more terms than its largest table."""
    return all(map(_is_plain, operands)) and (
        not summed or any(c.axes == axes for c, _ in operands)
    )


def reach(cells: Sequence[Cells]) -> float:
    """About how many cells the product of tables on these has."""
    share = prod([each.count / size(each.axes) for each in set(cells) if each.sparse])
    return size(union([each.axes for each in cells])) * share


@remembered
def cheapest(over: Axes, *parts: Cells) -> Axes:
    if len(over) == 1 or size(union([cells.axes for cells in parts])) <= SMALL:
        return over
    return (min(over, key=lambda axis: reach([cells for cells in parts if axis in cells.axes])),)


@remembered
def _order(*operands: Cells) -> list[tuple[int, int]]:
    """Which operands to multiply, until two are left: always the pair with the least product."""
    lots, steps = [[cells] for cells in operands], []

    def cost(pair: tuple[int, int]) -> tuple[float, float]:
        one, other = (lots[at] for at in pair)
        return reach(one + other), -min(reach(one), reach(other))

    while len(lots) > 2:
        first, second = min(combinations(range(len(lots)), 2), key=cost)
        lots[first] += lots.pop(second)
        steps.append((first, second))
    return steps


def multiply(one: Operand, other: Operand) -> Operand:
    """The product of two operands, entry by entry."""
    cells = layout(union([one.cells.axes, other.cells.axes]), one.cells, other.cells)
    if (
        cells.sparse
        and one.cells.sparse
        and other.cells.sparse
        and not pairs(one.cells, other.cells)
    ):
        return Operand(cells, np.zeros((1, cells.count), bool))
    if _is_traced([one, other]):
        return einsum([one, other], ())
    given = [each for each in (one, other) if each.array is not None or each.cells is not cells]
    arrays = [cells.take(each.cells, _numbers(each)) for each in given]
    if len(arrays) < 2:
        return Operand(cells, arrays[0] if arrays else None)
    return Operand(cells, cells.full(arrays[0] * arrays[1]))


def _stacked(runs: Sequence[Array]) -> Array:
    return np.stack(runs) if runs[1:] else runs[0][None]


def _numbers(operand: Operand) -> Array:
    return np.ones((1, operand.cells.count), bool) if operand.array is None else operand.array


def _sum(operand: Operand, summed: Axes) -> Operand:
    if not summed:
        return operand
    cells, groups = operand.cells.groups(summed)
    array = _numbers(operand)
    sums = groups.sum(array)
    return Operand(cells, (sums * 1.0 if array.dtype == bool else sums).reshape(-1, *cells.shape))


def _dense_pair(one: Operand, other: Operand, summed: Axes) -> Operand:
    (a, x), (b, y) = one, other
    kept, subscripts, matrices = _plan(a.axes, b.axes, summed)
    if matrices is None or x.dtype == object or y.dtype == object:
        return Operand(dense(kept), np.einsum(subscripts, x, y * 1.0 if y.dtype == bool else y))
    kind = np.float32 if x.dtype == y.dtype == bool and size(summed) < 1 << 24 else float
    x, y, order = _as_matrices(one, other, summed)
    product = np.matmul(x.astype(kind, copy=False), y.astype(kind, copy=False))
    return Operand(dense(kept), reorder(product.reshape(-1, *shape(order)), order, kept))


def _as_matrices(one: Operand, other: Operand, summed: Axes) -> tuple[Array, Array, Axes]:
    """Two stacks of matrices, and the axes of their product, which are sorted if they can be."""
    batch, rows, inner, columns = _plan(one.cells.axes, other.cells.axes, summed)[2] or ((),) * 4
    if columns < rows:
        one, other, rows, columns = other, one, columns, rows
    x = reorder(one.array, one.cells.axes, batch + rows + inner)
    y = reorder(other.array, other.cells.axes, batch + inner + columns)
    x, y = (z.reshape(len(z), size(batch), size(a), -1) for z, a in ((x, rows), (y, inner)))
    return x, y, batch + rows + columns


@lru_cache(maxsize=4096)
def _plan(a: Axes, b: Axes, summed: Axes) -> tuple[Axes, str, tuple[Axes, ...] | None]:
    """The kept axes, einsum's subscripts, and the axes of a matrix product if that is quicker."""
    axes = union([a, b])
    kept = without(axes, summed)
    left, right, out = (_letters(own, axes) for own in (a, b, kept))
    rows, columns = without(a, b), without(b, a)
    batch = without(kept, rows + columns)
    suits = summed and set(summed).isdisjoint(rows + columns) and (not batch or (rows and columns))
    matrices = (batch, rows, summed, columns) if suits else None
    return kept, f"{left},{right}->{out}", matrices


def _sparse_pair(one: Operand, other: Operand, summed: Axes) -> Operand:
    """A sparse operand as a matrix, times another as a dense one."""
    other = _sum(other, tuple(a for a in summed if a in without(other.cells.axes, one.cells.axes)))
    extra = without(other.cells.axes, one.cells.axes)
    shared = without(other.cells.axes, extra)
    rows, groups = one.cells.groups(summed)
    assert isinstance(groups, Segments)
    x = one.array
    if other.cells.sparse:
        y = spread(_numbers(other), _columns(other.cells, shared + extra), size(other.cells.axes))
    else:
        y = reorder(other.array, other.cells.axes, shared + extra)
    y = y.reshape(-1, size(shared), size(extra))
    floats = all(each is None or (not is_jax(each) and each.dtype != object) for each in (x, y))
    if floats and one.cells.count * size(extra) > BLOCK:
        sums = _matrix(one.cells, summed, shared).times(x, y.ravel().reshape(y.shape))
    else:
        terms = take(y, _columns(one.cells, shared), 1)
        terms = terms if x is None else terms * x[..., None]
        if is_jax(terms):
            sums = scatter("add", terms * 1.0, groups.codes, 1, groups.count, 0)
        else:
            sums = groups.sum(terms.swapaxes(1, 2)).swapaxes(1, 2)
    if not rows.sparse:
        order = rows.axes + extra
        cells = dense(union([order]))
        return Operand(cells, reorder(sums.reshape(-1, *shape(order)), order, cells.axes))
    cells, index = extended(rows, extra)
    return Operand(cells, sums.reshape(len(sums), -1).take(index, axis=1))


@remembered
def _columns(cells: Cells, axes: Axes) -> Array:
    return cells.offsets(axes)


@remembered
def _matrix(cells: Cells, summed: Axes, shared: Axes) -> SparseMatrix:
    rows = cells.groups(summed)[1]
    assert isinstance(rows, Segments)
    return SparseMatrix(rows, _columns(cells, shared), size(shared))
