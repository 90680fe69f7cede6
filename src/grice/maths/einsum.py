"""Sums of products of plain arrays over named axes, by BLAS wherever it applies."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import combinations
from math import prod
from typing import TypeAlias

import numpy as np

from grice.maths.arrays import Array, namespace
from grice.maths.axes import Axes, Axis, cells, shape, union, within
from grice.maths.parallel import BLOCK, in_parallel, slices

Operand: TypeAlias = tuple[Axes, Array]
"""An array with its axes. Of a large one, only that it can be sliced is asked."""

_Step: TypeAlias = tuple[int, int, Callable[..., Array], int | None]
"""Two operands, how to combine them, and one that could hold their product."""


def einsum(operands: Sequence[Operand], kept: Axes, most: float | None = None) -> Array:
    """Σ Π operands over every axis that is not kept, as a new array over the sorted `kept`.

    It need not be contiguous. If nothing is summed, `most` cuts any larger entry down to it.
    """
    every = tuple([axes for axes, _ in operands])
    steps, size = _plan(every, kept)
    if size <= BLOCK // 2 + 1 or namespace(*[array for _, array in operands]) is not np:
        result = _evaluate(steps, [array[...] for _, array in operands])
        return result if most is None else np.minimum(result, most, out=np.asarray(result))
    largest = max([*every, kept], key=cells)
    axis = _axis_to_cut(largest, kept)
    result = np.empty(shape(kept)) if axis in kept else None

    def work(block: slice) -> Array:
        arrays = [array[within(axes, axis, block)] for axes, array in operands]
        if result is None:
            return _evaluate(steps, arrays)
        out = result[within(kept, axis, block)]
        part = _evaluate(steps, arrays, out if cells(kept) == size else None)
        if most is not None:
            np.minimum(part, most, out=out)
        elif part is not out:
            out[...] = part
        return None

    parts = in_parallel(work, slices(axis.size, cells(largest)))
    return sum(parts[1:], parts[0]) if result is None else result


def _axis_to_cut(largest: Axes, kept: Axes) -> Axis:
    """An early axis gives contiguous blocks. One that is summed gives partial sums to add up."""
    count = len(slices(cells(largest), cells(largest)))
    for axis in largest:
        if 5 * axis.size >= 4 * count and (
            axis in kept or 4 * count * cells(kept) <= cells(largest)
        ):
            return axis
    return next(
        (axis for axis in reversed(largest) if axis in kept and 8 * axis.size >= count), largest[-1]
    )


def _evaluate(steps: Sequence[_Step], arrays: list[Array], out: Array = None) -> Array:
    """Combine the arrays. The first that is made in the shape of `out` is made there."""

    def room(like: Array) -> Array:
        nonlocal out
        if out is None or out.shape != like.shape:
            return np.empty(like.shape)
        taken, out = out, None
        return taken

    ours = [array.dtype == bool for array in arrays]  # ours to overwrite, once they are cast
    for at, array in enumerate(arrays):
        if ours[at] and type(array) is np.ndarray:
            arrays[at] = room(array)
            arrays[at][...] = array.view(np.uint8)
        elif ours[at]:
            arrays[at] = array.astype(np.float64)
    for first, second, combine, home in steps:
        left, right = arrays[first], arrays[second]
        if home is not None and type(left) is type(right) is np.ndarray:
            result = combine(left, right, arrays[home] if ours[home] else room(arrays[home]))
        else:
            result = combine(left, right)
        arrays[second], arrays[first], ours[first] = None, result, True
    return result


@lru_cache(maxsize=1024)
def _plan(every: tuple[Axes, ...], kept: Axes) -> tuple[tuple[_Step, ...], int]:
    """Which two operands to combine next, always those whose result is smallest; and the size."""
    pending = dict(enumerate(every))
    steps: list[_Step] = []

    def outcome(pair: tuple[int, int]) -> Axes:
        needed = set(kept).union(*(axes for at, axes in pending.items() if at not in pair))
        return tuple(axis for axis in union(pending[at] for at in pair) if axis in needed)

    def cost(pair: tuple[int, int]) -> tuple[int, int]:
        return cells(outcome(pair)), -sum(cells(pending[at]) for at in pair)

    if len(pending) == 1:
        summed = tuple([at for at, axis in enumerate(every[0]) if axis not in kept])
        steps.append((0, 0, lambda array, _: array.sum(axis=summed), None))
    while len(pending) > 1:
        first, second = min(combinations(pending, 2), key=cost)
        result = outcome((first, second))
        left, right = pending[first], pending.pop(second)
        homes = [at for at, axes in ((second, right), (first, left)) if axes == result]
        home = homes[0] if homes and result == union([left, right]) else None
        steps.append((first, second, _combiner(left, right, result), home))
        pending[first] = result
    return tuple(steps), cells(union(every))


def _combiner(left: Axes, right: Axes, result: Axes) -> Callable[..., Array]:
    every = union([left, right])
    if every == result:
        spots = [tuple(slice(None) if a in axes else None for a in every) for axes in (left, right)]

        def scale(first: Array, second: Array, out: Array = None) -> Array:
            first, second = first[spots[0]], second[spots[1]]
            return first * second if out is None else np.multiply(first, second, out=out)

        return scale
    shared = [axis for axis in left if axis in right]
    inner = [axis for axis in shared if axis not in result]
    batch = [axis for axis in shared if axis in result]
    rows = [axis for axis in left if axis not in shared]
    columns = [axis for axis in right if axis not in shared]
    many_small = every[-1] in batch and min(cells(rows), cells(columns)) < 8
    if many_small or any(axis not in result for axis in rows + columns):
        ins, other, out = ([every.index(axis) for axis in axes] for axes in (left, right, result))
        return lambda first, second: namespace(first, second).einsum(first, ins, second, other, out)
    if rows and columns and columns[-1] < rows[-1]:  # so that the result comes out in order
        swapped = _combiner(right, left, result)
        return lambda first, second: swapped(second, first)
    left_order = [left.index(axis) for axis in batch + rows + inner]
    right_order = [right.index(axis) for axis in batch + inner + columns]
    result_order = [(batch + rows + columns).index(axis) for axis in result]
    split, end = len(batch) + len(rows), len(batch) + len(inner)

    def multiply(first: Array, second: Array) -> Array:
        first, second = first.transpose(left_order), second.transpose(right_order)
        lead, length = first.shape[: len(batch)], prod(first.shape[split:])
        product = first.reshape(*lead, -1, length) @ second.reshape(*lead, length, -1)
        return product.reshape(first.shape[:split] + second.shape[end:]).transpose(result_order)

    return multiply
