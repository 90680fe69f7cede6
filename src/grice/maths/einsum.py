"""Sums of products of plain arrays over named axes, by BLAS wherever it applies."""

from collections.abc import Collection, Sequence
from itertools import combinations
from math import prod
from typing import TypeAlias

from grice.maths.arrays import Array, namespace
from grice.maths.axes import Axes, Axis, reorder, union

Operand: TypeAlias = tuple[Axes, Array]
"""An array with its axes. It may be a block, shorter than its axes say."""


def einsum(operands: Sequence[Operand], keep: Collection[Axis]) -> Array:
    """Σ Π operands over every axis not in `keep`; the result has its axes sorted."""
    pending = list(operands)
    if len(pending) == 1:
        axes, array = pending[0]
        return array.sum(axis=tuple(at for at, axis in enumerate(axes) if axis not in keep))
    while len(pending) > 1:
        plans = []
        for pair in combinations(range(len(pending)), 2):
            rest = [operand for at, operand in enumerate(pending) if at not in pair]
            needed = set(keep).union(*(axes for axes, _ in rest))
            sizes = {a: n for at in pair for a, n in _sizes(pending[at]).items()}
            cost = prod(size for axis, size in sizes.items() if axis in needed)
            plans.append((cost, pair, needed, rest))
        _, (first, second), needed, rest = min(plans, key=lambda plan: plan[:2])
        pending = [*rest, _pair(pending[first], pending[second], needed)]
    return pending[0][1]


def _sizes(operand: Operand) -> dict[Axis, int]:
    return dict(zip(operand[0], operand[1].shape, strict=True))


def _pair(first: Operand, second: Operand, keep: Collection[Axis]) -> Operand:
    (left_axes, left), (right_axes, right) = first, second
    every = union([left_axes, right_axes])
    kept = tuple(axis for axis in every if axis in keep)
    sizes = _sizes(first) | _sizes(second)
    shared = [axis for axis in left_axes if axis in right_axes]
    inner = [axis for axis in shared if axis not in keep]
    batch = [axis for axis in shared if axis in keep]
    rows = [axis for axis in left_axes if axis not in shared]
    columns = [axis for axis in right_axes if axis not in shared]

    def extent(axes: list[Axis]) -> int:
        return prod(sizes[axis] for axis in axes)

    xp = namespace(left, right)
    many_products = extent(batch) > 1 and min(extent(rows), extent(columns)) < 8
    if many_products or extent(inner) == 1 or any(a not in keep for a in rows + columns):
        numbers = [[every.index(axis) for axis in axes] for axes in (left_axes, right_axes, kept)]
        return kept, xp.einsum(left, numbers[0], right, numbers[1], numbers[2])
    if rows and columns and columns[-1] < rows[-1]:  # so that the result comes out in order
        return _pair(second, first, keep)
    left = reorder(left, left_axes, batch + rows + inner)
    right = reorder(right, right_axes, batch + inner + columns)
    result = xp.matmul(
        left.reshape(extent(batch), extent(rows), extent(inner)),
        right.reshape(extent(batch), extent(inner), extent(columns)),
    )
    order = batch + rows + columns
    return kept, reorder(result.reshape([sizes[axis] for axis in order]), order, kept)


def cut(operand: Operand, block: dict[Axis, slice]) -> Array:
    """The part of an array that lies in a block."""
    axes, array = operand
    return array[(*(block.get(axis, slice(None)) for axis in axes), ...)]
