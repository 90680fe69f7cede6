"""Named axes. Every array keeps its axes sorted, shortest first, so that any two line up."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from math import prod
from operator import itemgetter
from typing import NamedTuple, TypeAlias

import numpy as np

from grice import limits
from grice.maths.arrays import Array, is_jax, namespace


class Axis(NamedTuple):
    size: int
    name: str


Axes: TypeAlias = tuple[Axis, ...]

Rows: TypeAlias = tuple[Axes, Array]
"""Some axes, and a matrix with a row for each position on them."""

_SIZE = itemgetter(0)


def union(groups: Iterable[Iterable[Axis]]) -> Axes:
    return _union(*map(tuple, groups))


@lru_cache(maxsize=4096)
def _union(*groups: Axes) -> Axes:
    return tuple(sorted(set().union(*groups)))


def shape(axes: Iterable[Axis]) -> tuple[int, ...]:
    return tuple(map(_SIZE, axes))


def cells(axes: Iterable[Axis]) -> int:
    return prod(map(_SIZE, axes))


def afford(axes: Axes) -> Axes:
    """The same axes, unless a table over them would pass the limit."""
    if cells(axes) > limits.cells:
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
    """A view that broadcasts over `target`, which holds `axes` in the same order."""
    return array if axes == target else array.reshape(_padded(axes, target))


def fill(array: Array, axes: Axes, target: Axes) -> Array:
    """Like `align`, but with the full shape of `target`."""
    if axes == target:
        return array
    return namespace(array).broadcast_to(align(array, axes, target), shape(target))


def within(axes: Axes, cut: Axis, block: slice) -> tuple[slice, ...]:
    """The index of a block along one axis, which the array may lack."""
    return tuple([block if axis == cut else slice(None) for axis in axes])


def offsets(axes: Axes, target: Axes) -> Array:
    """For each position on some axes, what it adds to the flat position over `target`."""
    found = np.zeros(1, np.intp)
    for axis in axes:
        step = cells(target[target.index(axis) + 1 :])
        found = (found[:, None] + np.arange(axis.size) * step).reshape(-1)
    return found


def reorder(array: Array, axes: Sequence[Axis], target: Sequence[Axis]) -> Array:
    """The array with its axes in another order."""
    return array.transpose([axes.index(axis) for axis in target])


def flatten(array: Array, axes: Axes, inner: Axes) -> tuple[Axes, Array]:
    """The other axes, and the array with `inner` merged into one last axis."""
    outer = tuple(axis for axis in axes if axis not in inner)
    return outer, reorder(array, axes, outer + inner).reshape(*shape(outer), cells(inner))


def as_rows(array: Array, axes: Axes, inner: Axes) -> Rows:
    """The other axes, and a contiguous matrix with a row over `inner` for each position on them."""
    every = union([axes, inner])
    outer, flat = flatten(fill(array, axes, every), every, inner)
    return outer, np.ascontiguousarray(flat).reshape(cells(outer), cells(inner))


def canonical(array: Array, axes: Sequence[Axis]) -> tuple[Axes, Array]:
    """Sorted axes, and the array laid out to match."""
    target = tuple(sorted(axes))
    array = reorder(array, axes, target)
    return target, array if is_jax(array) else np.asarray(array, order="C")


class Coding(NamedTuple):
    """An axis that is a function of others: `codes`, over `parents`, holds positions on it."""

    axis: Axis
    parents: Axes
    codes: Array

    def target(self, axes: Axes) -> Axes:
        """The axes of an array once its parents have taken this one's place."""
        return afford(union([set(axes) - {self.axis}, self.parents]))

    def gather(self, array: Array, axes: Axes) -> tuple[Axes, Array]:
        """Rewrite an array over this axis as one over its parents."""
        at = axes.index(self.axis)
        others = axes[:at] + axes[at + 1 :]
        target = self.target(axes)
        if len(target) == len(others) + len(self.parents):
            taken = array.take(self.codes, axis=at)
            return canonical(taken, axes[:at] + self.parents + axes[at + 1 :])
        index = [align(np.arange(axis.size), (axis,), target) for axis in others]
        index.insert(at, align(self.codes, self.parents, target))
        return target, array[tuple(index)]
