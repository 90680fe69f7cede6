"""Named axes. Every array keeps its axes sorted, shortest first, so that any two line up."""

from collections.abc import Collection, Iterable, Sequence
from functools import cached_property, lru_cache
from math import prod
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from grice import limits
from grice.maths.arrays import Array, is_jax, namespace
from grice.maths.tape import step


class Axis(NamedTuple):
    size: int
    name: str


type Axes = tuple[Axis, ...]

SMALL = 8192
"""Up to this many numbers, the count of array operations matters more than their length."""

_SIZE = itemgetter(0)


def union(groups: Iterable[Iterable[Axis]]) -> Axes:
    return _union(*map(tuple, groups))


@lru_cache(maxsize=4096)
def _union(*groups: Axes) -> Axes:
    return tuple(sorted(set().union(*groups)))


def without(axes: Iterable[Axis], others: Collection[Axis]) -> Axes:
    return tuple([axis for axis in axes if axis not in others])


@lru_cache(maxsize=4096)
def among(axes: Axes, others: Axes) -> Axes:
    """Those of the axes that are also among the others."""
    return tuple([axis for axis in axes if axis in others])


def shape(axes: Iterable[Axis]) -> tuple[int, ...]:
    return tuple(map(_SIZE, axes))


def size(axes: Iterable[Axis]) -> int:
    return prod(map(_SIZE, axes))


def within_limit(axes: Axes) -> Axes:
    """The same axes, unless a table over them would pass the limit."""
    if size(axes) > limits.cells:
        limits.check(
            "cells",
            "A table that this model needs",
            {axis.name: axis.size for axis in axes},
            "Use fewer values, or let fewer variables depend on each other",
        )
    return axes


@lru_cache(maxsize=4096)
def _padded(axes: Axes, target: Axes) -> tuple[int, ...]:
    return tuple(axis.size if axis in axes else 1 for axis in target)


def align(array: Array, axes: Axes, target: Axes) -> Array:
    """A view that broadcasts over `target`, which holds `axes` in the same order.

    The array may have unnamed axes in front, which stay there.
    """
    if axes == target:
        return array
    return array.reshape(array.shape[: array.ndim - len(axes)] + _padded(axes, target))


def fill(array: Array, axes: Axes, target: Axes) -> Array:
    """Like `align`, but with the full shape of `target`."""
    if axes == target:
        return array
    front = array.shape[: array.ndim - len(axes)]
    return namespace(array).broadcast_to(align(array, axes, target), front + shape(target))


def reorder(array: Array, axes: Sequence[Axis], target: Sequence[Axis]) -> Array:
    """The array with its axes in another order."""
    front = array.ndim - len(axes)
    return array.transpose([*range(front), *(front + axes.index(axis) for axis in target)])


def canonical(array: Array, axes: Sequence[Axis]) -> tuple[Axes, Array]:
    """Sorted axes, and the array laid out to match."""
    target = tuple(sorted(axes))
    array = reorder(array, axes, target)
    return target, array if is_jax(array) else _contiguous(array)


@step
def _contiguous(array: Array) -> Array:
    return np.asarray(array, order="C")


class Coding:
    """An axis that is a function of others: `codes`, over `parents`, holds positions on it."""

    def __init__(self, axis: Axis, parents: Axes, codes: Array) -> None:
        self.axis, self.parents, self.codes = axis, parents, codes

    def __reduce__(self) -> tuple[Any, ...]:
        return Coding, (self.axis, self.parents, self.codes)

    @cached_property
    def graph(self) -> tuple[Axes, Array]:
        """This axis with its parents, and the sorted flat places at which they agree."""
        axes = union([self.parents, [self.axis]])
        index = [align(np.arange(axis.size), (axis,), self.parents) for axis in self.parents]
        index.insert(axes.index(self.axis), self.codes)
        return axes, np.sort(np.ravel_multi_index(tuple(index), shape(axes)), axis=None)

    def target(self, axes: Axes) -> Axes:
        """The axes of an array once its parents have taken this one's place."""
        return union([without(axes, [self.axis]), self.parents])

    def gather(self, array: Array, axes: Axes) -> tuple[Axes, Array]:
        """Rewrite an array over this axis as one over its parents."""
        at = axes.index(self.axis)
        others = axes[:at] + axes[at + 1 :]
        target = within_limit(self.target(axes))
        if len(target) == len(others) + len(self.parents):
            taken = array.take(self.codes, axis=at - len(axes))
            return canonical(taken, axes[:at] + self.parents + axes[at + 1 :])
        index = [align(np.arange(axis.size), (axis,), target) for axis in others]
        index.insert(at, align(self.codes, self.parents, target))
        return target, array[(..., *index)]
