"""Two ways to say which entries of an array belong together, so that formulas need not care."""

import numpy as np

from grice.maths.arrays import Array, is_jax, scatter, take
from grice.maths.tape import step


class Groups:
    """Reductions over groups of entries. These groups run along `axes`, which keep length 1."""

    def __init__(self, axes: int | tuple[int, ...] = -1) -> None:
        self._axes = axes

    def max(self, array: Array) -> Array:
        """The largest entry of each group."""
        return array.max(axis=self._axes, keepdims=True)

    def sum(self, array: Array) -> Array:
        """The sum of each group."""
        return array.sum(axis=self._axes, keepdims=True)

    def rest(self, logs: Array) -> Array:
        """Σ exp(logs) over each group of a NumPy array, but for one entry that is 0."""
        weights = np.exp(logs)
        largest = np.floor(weights)
        return self.sum(weights - largest) + np.maximum(self.sum(largest) - 1.0, 0.0)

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

    def sum(self, array: Array) -> Array:
        return self._reduce(array, np.add, "add", 0)

    def spread(self, reduced: Array) -> Array:
        return take(reduced, self.codes, -1)

    @step
    def _reduce(self, array: Array, ufunc: np.ufunc, jax_method: str, empty: float) -> Array:
        array = array * 1.0 if array.dtype == bool else array
        if is_jax(array):
            return scatter(jax_method, array, self.codes, -1, self.count, empty)
        result = np.full((*array.shape[:-1], self.count), empty, array.dtype)
        for row in np.ndindex(array.shape[:-1]) if array.ndim > 1 else [()]:
            ufunc.at(result[row], self.codes, array[row])
        return result
