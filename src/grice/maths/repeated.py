"""A large table whose rows repeat those of a small one, and which is never written out whole."""

from collections.abc import Callable
from typing import Any

from grice.lazy import lazy
from grice.maths.arrays import Array
from grice.maths.axes import Axes, Coding, cells, shape
from grice.maths.storage import Storage


class Repeated(Storage):
    """A table in which `codes` stand for one axis of a `source`, whose entries thus repeat.

    Speakers who are in the same position share a row, and one exponential serves them all.
    """

    def __init__(self, source: Storage, source_axes: Axes, coding: Coding) -> None:
        self.source, self.source_axes, self.coding = source, source_axes, coding
        at, target = source_axes.index(coding.axis), coding.target(source_axes)
        taken = source_axes[:at] + coding.parents + source_axes[at + 1 :]
        self._lookup = _Lookup(coding.codes, at, [taken.index(axis) for axis in target])
        self.shape, self.size, self.boolean = shape(target), cells(target), source.boolean

    @property
    def logs(self) -> Array:
        return self._lookup.take(self.source.logs)

    @property
    def mask(self) -> Array:
        return self._lookup.take(self.source.mask)

    @property
    def full(self) -> bool:
        return self.source.full

    @property
    def nbytes(self) -> int:
        return self.source.nbytes

    def rearranged(self, pick: Callable[[Array], Array]) -> Storage:
        return self.source.rearranged(lambda array: pick(self._lookup.take(array)))

    def select(self, where: tuple[int | slice, ...]) -> Storage:
        blocks = tuple(at if isinstance(at, slice) else slice(at, at + 1) for at in where)
        drop = tuple(slice(None) if isinstance(at, slice) else 0 for at in where)
        inner, lookup = self._lookup.within(blocks)
        return self.source.select(inner).rearranged(lambda array: lookup.take(array)[drop])

    def kernel(self, power: float) -> Array:
        return _Blocks(self.source.kernel(power), self._lookup)

    @property
    def support(self) -> Storage:
        return self if self.boolean else self._support

    @lazy
    def _support(self) -> Storage:
        return Repeated(self.source.support, self.source_axes, self.coding)

    def _find_bounds(self) -> tuple[float, float]:
        return self.source.bounds


class _Lookup:
    """`array.take(codes, axis).transpose(order)`."""

    def __init__(self, codes: Array, axis: int, order: list[int]) -> None:
        self._codes, self._axis, self._order = codes, axis, order

    def take(self, array: Array) -> Array:
        return array.take(self._codes, self._axis).transpose(self._order)

    def within(self, block: tuple[slice, ...]) -> tuple[tuple[slice, ...], "_Lookup"]:
        """The part of the source that a block of the result needs, and the lookup into it."""
        taken = [block[self._order.index(at)] for at in range(len(block))]
        start, stop = self._axis, self._axis + self._codes.ndim
        codes = self._codes[tuple(taken[start:stop])]
        return (*taken[:start], slice(None), *taken[stop:]), _Lookup(codes, start, self._order)


class _Blocks:
    """The result of a lookup, made only a block at a time."""

    def __init__(self, source: Array, lookup: _Lookup) -> None:
        self._source, self._lookup = source, lookup

    def __getitem__(self, block: Any) -> Array:
        if block is ...:
            return self._lookup.take(self._source)
        inner, lookup = self._lookup.within(block)
        return lookup.take(self._source[inner])
