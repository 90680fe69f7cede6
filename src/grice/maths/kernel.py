"""The numbers behind a factor, and their exponentials, made as rarely and thriftily as can be."""

import os
import weakref
from collections.abc import Callable, Iterator
from math import prod
from typing import TypeAlias

import numpy as np

from grice.lazy import lazy
from grice.maths import logspace
from grice.maths.arrays import Array, is_jax
from grice.maths.logspace import IMPOSSIBLE

SMALL = 8192
"""Up to this many numbers, the count of array operations matters more than their length."""

_BLOCK = 1 << 17  # numbers worked on at once: they stay in the processor's cache
_KEPT = 1 << 23  # the largest Boolean table that is also kept as floats

Block: TypeAlias = tuple[slice, ...]


def blocks(shape: tuple[int, ...]) -> Iterator[Block]:
    """Cut an array into contiguous pieces of bounded size, in order."""
    cut = next(at for at in range(len(shape)) if prod(shape[at + 1 :]) <= _BLOCK)
    step = _BLOCK // prod(shape[cut + 1 :])
    rest = tuple(slice(0, size) for size in shape[cut + 1 :])
    for lead in np.ndindex(*shape[:cut]):
        for start in range(0, shape[cut], step):
            part = slice(start, min(start + step, shape[cut]))
            yield (*(slice(at, at + 1) for at in lead), part, *rest)


def for_blocks(shape: tuple[int, ...], work: Callable[[Block], object]) -> None:
    """Do the work on every block, on several cores if there are enough blocks."""
    pieces = list(blocks(shape))
    workers = min(os.cpu_count() or 1, len(pieces) // 2, 8)
    if workers < 2:
        for piece in pieces:
            work(piece)
        return
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(workers) as pool:
        list(pool.map(work, pieces))


class Base:
    """An array of logarithms or truth values, never changed, with what is known about it."""

    _last_exponentiated: "Callable[[], Base | None]" = staticmethod(lambda: None)

    def __init__(self, array: Array) -> None:
        self.array = array
        self.jax = is_jax(array)
        self.boolean = array.dtype == bool
        self._exponentials: tuple[float, Array] | None = None

    def __reduce__(self) -> tuple[type["Base"], tuple[Array]]:
        return Base, (self.array,)

    @property
    def logs(self) -> Array:
        if not self.boolean:
            return self.array
        if self.jax or self.array.size > SMALL:
            return logspace.indicator(self.array)
        return self._small_indicator

    @lazy
    def _small_indicator(self) -> Array:
        return logspace.indicator(self.array)

    @property
    def support(self) -> Array:
        return self.array if self.boolean else self.array != IMPOSSIBLE

    @lazy
    def full(self) -> bool:
        """Whether it is known that no entry is impossible."""
        return not self.jax and bool(self.support.all())

    @lazy
    def span(self) -> float:
        """The width of the range that holds 0 and the finite logarithms; ∞ where JAX hides it."""
        if self.boolean:
            return 0.0
        if self.jax:
            return np.inf
        values = self.array[self.support] if self.array.size <= SMALL else self.values
        return float(values.max(initial=0) - values.min(initial=0))

    @lazy
    def top(self) -> float:
        """The largest logarithm, or 0 if all are −∞."""
        return float(self.values.max()) if not self.boolean and self.values.size else 0.0

    @lazy
    def places(self) -> Array:
        """The flat positions of the possible entries; None if all are."""
        support = self.support
        return None if support.all() else np.flatnonzero(support)

    @lazy
    def values(self) -> Array:
        """The finite logarithms, flat."""
        flat = self.array.reshape(-1)
        return flat if self.places is None else flat[self.places]

    def exponentials(self, power: float) -> Array:
        """exp(power · (values − top)). The last ones made are kept, for the next sum to reuse."""
        kept = self._exponentials
        if kept is not None and kept[0] == power:
            return kept[1]
        previous = Base._last_exponentiated()
        if previous is not None:
            previous._exponentials = kept = None
        values, top = self.values, self.top
        result = np.empty(values.shape)

        def exponentiate(block: Block) -> None:
            part = np.subtract(values[block], top, out=result[block])
            part *= power
            np.exp(part, out=part)

        for_blocks(values.shape, exponentiate)
        self._exponentials = (power, result)
        Base._last_exponentiated = weakref.ref(self)
        return result

    @lazy
    def _ones(self) -> Array:
        return self.array.astype(np.float64)

    def pieces(self, power: float) -> Iterator[tuple[Block, Array]]:
        """exp(power · (array − top)) in blocks, so that the whole need not exist as floats."""
        shape = self.array.shape
        if self.boolean and self.array.size <= _KEPT:
            yield tuple(slice(0, size) for size in shape), self._ones
            return
        flat = None if self.boolean else self.exponentials(power)
        start = 0
        for block in blocks(shape):
            part = self.array[block]
            stop = start + part.size
            if flat is None:
                piece = part.astype(np.float64)
            elif self.places is None:
                piece = flat[start:stop]
            else:
                inside = slice(*np.searchsorted(self.places, [start, stop]))
                piece = np.zeros(part.size)
                piece[self.places[inside] - start] = flat[inside]
            yield block, piece.reshape(part.shape)
            start = stop
