"""Ways to hold a factor's numbers, so that exponentials and logarithms are taken only as needed.

All hold non-negative numbers, never change, and answer the same questions.
"""

import weakref
from collections.abc import Callable
from math import log, prod
from typing import Any

import numpy as np

from grice.lazy import lazy
from grice.maths import logspace
from grice.maths.arrays import Array, is_jax
from grice.maths.logspace import IMPOSSIBLE
from grice.maths.parallel import BLOCK, SMALL, in_parallel, slices

RANGE = 600.0
"""Logarithms that add up to no more than this neither overflow nor lose digits that count."""

_NEAR = 20.0  # logarithms that peak this close to 0 need no shift


class Storage:
    shape: tuple[int, ...]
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

    @property
    def size(self) -> int:
        return prod(self.shape)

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

    @property
    def places(self) -> Array:
        """The flat positions of the positive entries."""
        return self.support.places

    @property
    def count(self) -> int:
        """How many entries are positive."""
        return self.support.count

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

    def reciprocal(self, power: float) -> "Storage":
        return Logs(logspace.reciprocal(self.logs if power == 1 else self.logs * power))

    def shift(self, power: float) -> float:
        """The logarithm of what `kernel` is divided by, so that its largest entry is about 1."""
        top = power * self.bounds[1]
        return top if abs(top) > _NEAR else 0.0

    def kernel(self, power: float) -> Array:
        """The numbers to that power, shifted."""
        return self._kept((power, "whole"), lambda: self._raise(power))

    def positives(self, power: float) -> Array:
        """The same, at `places` only."""
        return self._kept((power, "positive"), lambda: self._exponentiate(self._values, power))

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
            return self._exponentiate(self.logs, power)
        kernel = np.zeros(self.shape)
        kernel.reshape(-1)[self.places] = self._exponentiate(self._values, power)
        return kernel

    def _exponentiate(self, logs: Array, power: float) -> Array:
        top = self.bounds[1] if self.shift(power) else 0.0
        if logs.size <= BLOCK:
            return np.exp((logs - top) * power if top else logs * power)
        flat, result = logs.reshape(-1), np.empty(logs.size)

        def work(block: slice) -> None:
            part = np.multiply(flat[block] - top if top else flat[block], power, out=result[block])
            np.exp(part, out=part)

        in_parallel(work, slices(logs.size, 2 * logs.size))
        return result.reshape(logs.shape)

    @lazy
    def _values(self) -> Array:
        return self.logs_at(self.places)

    def coordinates(self, along: tuple[int, ...]) -> Array:
        """For each of the `places`, the flat position in a table over just some of the axes."""
        if len(along) == len(self.shape):
            return self.places
        known = self.support._coordinates
        if along not in known:
            if len(along) == 1:
                (at,), size = along, self.shape[along[0]]
                found = self.places // prod(self.shape[at + 1 :])
                known[along] = found - found // size * size if at else found
            else:
                found = np.zeros_like(self.places)
                for at in along:
                    found = found * self.shape[at] + self.coordinates((at,))
                known[along] = found
        return known[along]

    @lazy
    def _coordinates(self) -> dict[tuple[int, ...], Array]:
        return {}

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_kernel": None}


class _Dense(Storage):
    def __init__(self, array: Array) -> None:
        self.array, self.shape, self.jax = array, array.shape, is_jax(array)

    @property
    def nbytes(self) -> int:
        return self.size * int(self.array.dtype.itemsize)

    def rearranged(self, pick: Callable[[Array], Array]) -> Storage:
        return type(self)(pick(self.array))


class Truths(_Dense):
    """1 and 0 as truth values. They are their own power."""

    boolean = True

    @property
    def logs(self) -> Array:
        return logspace.indicator(self.array)

    @property
    def support(self) -> Storage:
        return self

    @property
    def mask(self) -> Array:
        return self.array

    @lazy
    def count(self) -> int:
        return int(np.count_nonzero(self.array))

    @lazy
    def full(self) -> bool:
        return not self.jax and self.count == self.array.size

    @lazy
    def places(self) -> Array:
        return np.flatnonzero(self.array)

    def kernel(self, power: float) -> Array:
        return self.array

    def positives(self, power: float) -> Array:
        return np.ones(self.count)

    def _find_support(self) -> Storage:
        return self

    def _find_bounds(self) -> tuple[float, float]:
        return 0.0, 0.0


class Logs(_Dense):
    """Logarithms: any range, and the only way to hold utilities or JAX's numbers."""

    @property
    def logs(self) -> Array:
        return self.array

    def _find_support(self) -> Storage:
        return Truths(self.array != IMPOSSIBLE)

    def _find_bounds(self) -> tuple[float, float]:
        return _bounds(self.array if self.full else self._values)


class Weights(_Dense):
    """Plain numbers, such as sums, which need no exponential to be summed again."""

    @lazy
    def logs(self) -> Array:
        return logspace.log(self.array)

    @lazy
    def _least(self) -> float:
        return float(self.array.min())

    @property
    def full(self) -> bool:
        return self._least > 0

    def reciprocal(self, power: float) -> Storage:
        if power != 1 or self.span > RANGE:
            return super().reciprocal(power)
        inverse = Weights(1 / self.array if self.full else self.mask / (self.array + ~self.mask))
        vars(inverse).update(bounds=(-self.bounds[1], -self.bounds[0]))
        return inverse

    def kernel(self, power: float) -> Array:
        return self.array if power == 1 and not self.shift(power) else super().kernel(power)

    def _find_support(self) -> Storage:
        return Truths(self.array > 0)

    def _find_bounds(self) -> tuple[float, float]:
        most = float(self.array.max())
        if not most:
            return 0.0, 0.0
        return log(self._least or (self.array + most * ~self.mask).min()), log(most)


class Sparse(Storage):
    """The logarithms of the entries that a `support` marks, in flat order."""

    def __init__(self, support: Storage, values: Array) -> None:
        self.shape = support.shape
        vars(self).update(support=support, _values=values)

    @property
    def logs(self) -> Array:
        logs = np.full(self.shape, IMPOSSIBLE)
        logs.reshape(-1)[self.places] = self._values
        return logs

    @property
    def nbytes(self) -> int:
        return self.size + 2 * int(self._values.nbytes)

    def rearranged(self, pick: Callable[[Array], Array]) -> Storage:
        return Logs(pick(self.logs))

    def select(self, where: tuple[int | slice, ...]) -> Storage:
        grids = np.ogrid[tuple(slice(size) for size in self.shape)]
        steps = [prod(self.shape[at + 1 :]) for at in range(len(self.shape))]
        parts = [
            np.broadcast_to(grid * step, self.shape)[where]
            for grid, step in zip(grids, steps, strict=True)
        ]
        return Logs(self.logs_at(sum(parts)))

    def logs_at(self, places: Array) -> Array:
        if places is self.places:
            return self._values
        if not len(self.places):
            return np.full(np.shape(places), IMPOSSIBLE)
        found = np.searchsorted(self.places, places).clip(max=len(self.places) - 1)
        return np.where(self.places[found] == places, self._values[found], IMPOSSIBLE)

    def _find_support(self) -> Storage:
        return self.support

    def _find_bounds(self) -> tuple[float, float]:
        return _bounds(self._values)


def _bounds(logs: Array) -> tuple[float, float]:
    return (float(logs.min()), float(logs.max())) if logs.size else (0.0, 0.0)
