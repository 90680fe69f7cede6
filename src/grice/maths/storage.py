"""How a factor's non-negative numbers are held. Exponentials are taken only as they are needed."""

import weakref
from collections.abc import Callable, Hashable
from math import prod
from typing import Any, TypeVar

import numpy as np

from grice.lazy import lazy
from grice.maths.arrays import Array
from grice.maths.parallel import BLOCK, SMALL, in_blocks
from grice.maths.powers import exponentiate

T = TypeVar("T")

RANGE = 600.0
"""Logarithms that add up to no more than this neither overflow nor lose digits that count."""

_NEAR = 20.0  # logarithms that peak this close to 0 need no shift


class Storage:
    """What every form of storage answers. None ever changes."""

    shape: tuple[int, ...]
    size: int
    jax = False
    boolean = False
    _kernel: tuple[object, Array] | None = None
    _last_kernel_owner: Callable[[], "Storage | None"] = staticmethod(lambda: None)

    @property
    def logs(self) -> Array:
        """The logarithms, as a whole array."""
        raise NotImplementedError

    @property
    def nbytes(self) -> int:
        raise NotImplementedError

    def rearranged(self, pick: Callable[[Array], Array]) -> "Storage":
        """The entries that an indexing function picks."""
        raise NotImplementedError

    def _find_support(self) -> "Storage":
        raise NotImplementedError

    def _find_bounds(self) -> tuple[float, float]:
        raise NotImplementedError

    @lazy
    def support(self) -> "Storage":
        """Which entries are positive."""
        return self._find_support()

    @property
    def mask(self) -> Array:
        """The same, as a whole Boolean array."""
        return self.support.mask

    @property
    def full(self) -> bool:
        """Whether it is known that no entry is 0."""
        return self.support.full

    @lazy
    def places(self) -> Array:
        """The flat positions of the positive entries."""
        if not self.boolean:
            return self.support.places
        flat = self.mask.reshape(-1)
        if flat.size <= BLOCK:
            return np.flatnonzero(flat)
        return np.concatenate(in_blocks(lambda at: np.flatnonzero(flat[at]) + at.start, flat.size))

    @lazy
    def count(self) -> int:
        """How many entries are positive."""
        if self.boolean:
            return int(np.count_nonzero(self.mask))
        return self.size if self.full else self.support.count

    @lazy
    def bounds(self) -> tuple[float, float]:
        """The least and greatest finite logarithm; infinite where JAX hides them."""
        return (-np.inf, np.inf) if self.jax and not self.boolean else self._find_bounds()

    @lazy
    def span(self) -> float:
        """The width of the range that holds 0 and the finite logarithms."""
        return max(self.bounds[1], 0) - min(self.bounds[0], 0)

    def select(self, where: tuple[int | slice, ...]) -> "Storage":
        return self.rearranged(lambda array: array[where])

    def logs_at(self, places: Array) -> Array:
        """The logarithms at some flat positions."""
        return self.rearranged(lambda array: array.reshape(-1).take(places)).logs

    def shift(self, power: float) -> float:
        """The logarithm of what `kernel` is divided by, so that its largest entry is about 1."""
        top = power * self.bounds[1]
        return top if abs(top) > _NEAR else 0.0

    def kernel(self, power: float) -> Array:
        """The numbers to that power, shifted."""
        return self._kept((power, "whole"), lambda: self._raise(power))

    def positives(self, power: float) -> Array:
        """The same, at `places` only."""
        return self._kept((power, "positive"), lambda: self._raise_positives(power))

    def _kept(self, key: object, make: Callable[[], Array]) -> Array:
        """Keep a result for the next sum to reuse. Of all large ones, only the last is kept."""
        kept = self._kernel
        if kept is not None and kept[0] == key:
            return kept[1]
        if self.size > BLOCK:
            if (owner := Storage._last_kernel_owner()) is not None:
                owner._kernel = kept = None
            Storage._last_kernel_owner = weakref.ref(self)
        result = make()
        self._kernel = (key, result)
        return result

    def _raise(self, power: float) -> Array:
        if self.size <= SMALL or self.full:
            return exponentiate(self.logs, power, self._top(power), self.bounds[0])
        kernel = np.zeros(self.shape)
        kernel.reshape(-1)[self.places] = self._raise_positives(power)
        return kernel

    def _raise_positives(self, power: float) -> Array:
        return exponentiate(self.values, power, self._top(power), self.bounds[0])

    def _top(self, power: float) -> float:
        return self.bounds[1] if self.shift(power) else 0.0

    @lazy
    def values(self) -> Array:
        """The logarithms at `places`."""
        return self.logs_at(self.places)

    def coordinates(self, along: tuple[int, ...]) -> Array:
        """For each of the `places`, the flat position in a table over just some of the axes."""
        if len(along) == len(self.shape):
            return self.places
        return self.support.derived(along, lambda: self._find_coordinates(along))

    def looked_up(self, table: Array, along: tuple[int, ...]) -> Array:
        """For each of the `places`, its entry in a table over just some of the axes."""
        if along != (0,):
            return np.take(table, self.coordinates(along))
        return np.repeat(table, self.support._row_counts)  # several times as quick

    @lazy
    def _row_counts(self) -> Array:
        edges = self.places.searchsorted(np.arange(self.shape[0] + 1) * prod(self.shape[1:]))
        return edges[1:] - edges[:-1]

    def _find_coordinates(self, along: tuple[int, ...]) -> Array:
        if along == (0,):
            return self.looked_up(np.arange(self.shape[0]), along)
        if len(along) != 1:
            found = np.zeros_like(self.places)
            for at in along:
                found = found * self.shape[at] + self.coordinates((at,))
            return found
        (at,) = along
        step = prod(self.shape[at + 1 :])
        found = self.places // step if step > 1 else self.places
        return found - self.coordinates(tuple(range(at))) * self.shape[at]

    def derived(self, key: Hashable, make: Callable[[], T], version: object = None) -> T:
        """Something that is worked out from these numbers once. Only its last version is kept."""
        known: tuple[object, T] | None = self._derived.get(key)
        if known is None or known[0] != version:
            known = self._derived[key] = version, make()
        return known[1]

    @lazy
    def _derived(self) -> dict[Hashable, Any]:
        return {}

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_kernel": None, "_derived": {}}
