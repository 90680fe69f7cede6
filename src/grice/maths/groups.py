"""Two ways to say which entries of an array belong together, so that formulas need not care."""

from functools import lru_cache

import numpy as np

from grice.lazy import lazy
from grice.maths.arrays import Array, is_jax, namespace
from grice.maths.axes import Axes
from grice.maths.parallel import SMALL

_ROUNDING = 1e-14
MOST_SETTLED = 20_000


def settle(sums: Array) -> Array:
    """Make sums that differ only by rounding identical.

    The order of addition changes a sum's last digits. In a symmetric game each level multiplies
    that difference by α, until the order in which values were listed decides the answer. Arrays
    too large to sort cheaply are left alone, and so are JAX's.
    """
    if is_jax(sums) or not 1 < sums.size <= MOST_SETTLED:
        return sums
    ranked = sums.flatten()
    ranked.sort()
    if ranked[0] == -np.inf:
        ranked = ranked[ranked.searchsorted(-np.inf, "right") :]
    gaps = ranked[1:] - ranked[:-1]
    apart = gaps > _ROUNDING * np.abs(ranked[1:])
    if np.count_nonzero(apart) == np.count_nonzero(gaps):
        return sums
    leaders = np.maximum.accumulate(np.where(apart, ranked[1:], ranked[0]))
    settled = sums.flatten()
    settled[settled.argsort()[sums.size - len(leaders) :]] = leaders
    return settled.reshape(sums.shape)


class Groups:
    """Reductions over groups of entries. These groups run along `axes`, which keep length 1."""

    def __init__(self, axes: int | tuple[int, ...] = -1) -> None:
        self._axes = axes

    @staticmethod
    @lru_cache(maxsize=1024)
    def along(chosen: Axes, axes: Axes) -> "Groups":
        """Along those of an array's `axes` that are `chosen`."""
        return Groups(tuple([at for at, axis in enumerate(axes) if axis in chosen]))

    def max(self, array: Array) -> Array:
        """The largest entry of each group."""
        return array.max(axis=self._axes, keepdims=True)

    def add(self, array: Array) -> Array:
        """The sum of each group, as rounding leaves it."""
        return array.sum(axis=self._axes, keepdims=True)

    def sum(self, array: Array) -> Array:
        """The sum of each group, settled."""
        return settle(self.add(array))

    def rest(self, logs: Array) -> Array:
        """Σ exp(logs) over each group of a NumPy array, but for one entry that is 0."""
        largest = logs == 0
        return self.sum(np.exp(logs) - largest) + np.maximum(self.add(largest) - 1, 0)

    def spread(self, reduced: Array) -> Array:
        """One number for each group, laid out to broadcast against its members."""
        return reduced


class _Vector(Groups):
    """A NumPy vector as one group. It reduces to a Python float, which is far quicker to handle."""

    def max(self, array: Array) -> Array:
        return array.item(array.argmax())

    def rest(self, logs: Array) -> Array:
        terms = np.exp(logs)
        terms[logs.argmax()] = 0
        return np.add.reduce(terms, keepdims=True)


_VECTOR, _LAST_AXIS = _Vector(), Groups()


def last_axis(array: Array) -> Groups:
    """The groups along an array's last axis."""
    return _VECTOR if type(array) is np.ndarray and array.ndim == 1 else _LAST_AXIS


class Segments(Groups):
    """Groups within the last axis: entry i belongs to group `codes[i]`, one of `count`."""

    def __init__(self, codes: Array, count: int) -> None:
        self.codes = codes
        self.count = count

    def max(self, array: Array) -> Array:
        return self._reduce(array, np.maximum, "max", -np.inf)

    def add(self, array: Array) -> Array:
        if type(array) is np.ndarray and array.ndim == 1 and array.size <= SMALL:
            return np.bincount(self.codes, array, self.count)
        return self._reduce(array, np.add, "add", 0.0)

    def spread(self, reduced: Array) -> Array:
        return reduced.take(self.codes, axis=-1)

    @lazy
    def _runs(self) -> tuple[Array, Array, Array]:
        """The order that sorts the codes (None if they are sorted), and where each run starts."""
        order = None if (self.codes[1:] >= self.codes[:-1]).all() else np.argsort(self.codes)
        ranked = self.codes if order is None else self.codes[order]
        starts = np.flatnonzero(np.diff(ranked, prepend=-1))
        return order, ranked[starts], starts

    def _reduce(self, array: Array, ufunc: np.ufunc, jax_method: str, empty: float) -> Array:
        result = namespace(array).full((*array.shape[:-1], self.count), empty)
        if is_jax(array):
            return getattr(result.at[..., self.codes], jax_method)(array)
        if array.size == len(self.codes):
            ufunc.at(result.reshape(-1), self.codes, array.astype(float, copy=False).reshape(-1))
            return result
        order, present, starts = self._runs
        ranked = array if order is None else array.take(order, axis=-1)
        result[..., present] = ufunc.reduceat(ranked, starts, -1, float)
        return result
