"""The forms in which a factor's numbers are stored: truth values, logarithms, weights, sparse."""

from collections.abc import Callable
from math import exp, log, prod

import numpy as np

from grice.lazy import lazy
from grice.maths import logspace
from grice.maths.arrays import Array, greatest, is_jax, least
from grice.maths.logspace import IMPOSSIBLE
from grice.maths.parallel import SMALL, in_blocks
from grice.maths.storage import RANGE, Storage


class _Dense(Storage):
    def __init__(self, array: Array) -> None:
        self.array, self.shape, self.size, self.jax = array, array.shape, array.size, is_jax(array)

    @property
    def nbytes(self) -> int:
        return self.size * int(self.array.dtype.itemsize)

    def rearranged(self, pick: Callable[[Array], Array]) -> Storage:
        return type(self)(pick(self.array))


class Truths(_Dense):
    """1 and 0 as truth values. They are their own power."""

    boolean, span, bounds = True, 0.0, (0.0, 0.0)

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
    def full(self) -> bool:
        return not self.jax and self.count == self.size

    def kernel(self, power: float) -> Array:
        return self.array

    def positives(self, power: float) -> Array:
        return np.ones(self.count)


class Places(Truths):
    """Truth values, as the flat positions of the few that are true."""

    def __init__(self, shape: tuple[int, ...], places: Array) -> None:
        self.shape, self.size = shape, prod(shape)
        vars(self).update(places=places, count=len(places))

    @lazy
    def array(self) -> Array:
        mask = np.zeros(self.shape, bool)
        mask.reshape(-1)[self.places] = True
        return mask

    @property
    def nbytes(self) -> int:
        return self.size + 4 * int(self.places.nbytes)

    def rearranged(self, pick: Callable[[Array], Array]) -> Storage:
        return Truths(pick(self.array))


class Logs(_Dense):
    """Logarithms: any range, and the only way to hold utilities or JAX's numbers."""

    @property
    def logs(self) -> Array:
        return self.array

    def _find_support(self) -> Storage:
        return Truths(self.array != IMPOSSIBLE)

    def _find_bounds(self) -> tuple[float, float]:
        if self.size <= SMALL:  # quicker than finding the places
            return _bounds(self.array if self.full else self.array[self.mask])
        return _bounds(self.array if self.full else self.values)


class Weights(_Dense):
    """Plain numbers, such as sums, which need no exponential to be summed again."""

    @lazy
    def logs(self) -> Array:
        if self.size <= SMALL:
            return logspace.log(self.array)
        if 2 * self.count < self.size:  # log 0 is slow
            return Sparse(self.support, np.log(self.array[self.mask])).logs
        flat, logs = self.array.reshape(-1), np.empty(self.size)
        in_blocks(lambda block: np.copyto(logs[block], logspace.log(flat[block])), self.size, 4)
        return logs.reshape(self.shape)

    @lazy
    def _least(self) -> float:
        return least(self.array)

    @property
    def full(self) -> bool:
        return self._least > 0

    def reciprocal(self) -> "Weights":
        """1/x, with 1/0 taken as 0."""
        inverse = Weights(1 / self.array if self.full else self.mask / (self.array + ~self.mask))
        low, high = self.bounds
        vars(inverse).update(bounds=(-high, -low), _least=exp(-high) * self.full)
        if not self.full:
            vars(inverse).update(support=self.support)
        return inverse

    def kernel(self, power: float) -> Array:
        if power != 1 or self.span > RANGE:
            return super().kernel(power)
        shift = self.shift(power)
        return self._kept("shifted", lambda: self.array * exp(-shift)) if shift else self.array

    def _find_support(self) -> Storage:
        return Truths(self.array > 0)

    def _find_bounds(self) -> tuple[float, float]:
        most = greatest(self.array)
        if not most:
            return 0.0, 0.0
        if self._least:
            return log(self._least), log(most)
        # As unsigned integers, the bits keep their order, and 0 − 1 comes last.
        return log(self.array.item((self.array.view(np.uint64) - np.uint64(1)).argmin())), log(most)


class Sparse(Storage):
    """The logarithms of the entries that a `support` marks, in flat order."""

    def __init__(self, support: Storage, values: Array) -> None:
        self.shape, self.size = support.shape, support.size
        vars(self).update(support=support, values=values)

    @property
    def logs(self) -> Array:
        logs = np.full(self.shape, IMPOSSIBLE)
        logs.reshape(-1)[self.places] = self.values
        return logs

    @property
    def nbytes(self) -> int:
        return self.support.nbytes + 2 * int(self.values.nbytes)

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
            return self.values
        if not len(self.places):
            return np.full(np.shape(places), IMPOSSIBLE)
        found = np.searchsorted(self.places, places).clip(max=len(self.places) - 1)
        return np.where(self.places[found] == places, self.values[found], IMPOSSIBLE)

    def _find_support(self) -> Storage:
        return self.support

    def _find_bounds(self) -> tuple[float, float]:
        return _bounds(self.values)


def _bounds(logs: Array) -> tuple[float, float]:
    return (least(logs), greatest(logs)) if logs.size else (0.0, 0.0)
