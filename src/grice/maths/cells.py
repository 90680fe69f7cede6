"""The few entries of a large table that can be positive, as a flat list."""

from collections.abc import Collection, Sequence

import numpy as np

from grice.maths.arrays import Array
from grice.maths.axes import Axes, Axis, align, cells, shape
from grice.maths.factor import Factor
from grice.maths.groups import Along, Groups, Segments
from grice.maths.logspace import IMPOSSIBLE
from grice.maths.parallel import SMALL
from grice.maths.storage import Sparse, Storage, Truths


class Cells:
    """Every entry of a table over some axes. A formula written for this also fits `SomeCells`."""

    def __init__(self, axes: Axes) -> None:
        self.axes = axes

    @staticmethod
    def that_matter(factors: Sequence[Factor], axes: Axes) -> "Cells":
        """The entries where a product can be positive, if one factor shows that those are few."""
        if cells(axes) > SMALL and not any(factor.base.jax for factor in factors):
            for factor in factors:
                if factor.axes == axes and 2 * np.count_nonzero(factor.base.mask) < cells(axes):
                    return SomeCells(axes, factor.base.support)
        return Cells(axes)

    def logs(self, factor: Factor) -> Array:
        return align(factor.logs, factor.axes, self.axes)

    def zeros(self) -> Array:
        return np.zeros(shape(self.axes))

    def along(self, over: Collection[Axis]) -> Groups:
        """The groups of entries that differ only on those axes."""
        return Along.named(over, self.axes)

    def factor(self, entries: Array) -> Factor:
        """A table with these logarithms or truth values here, and 0 elsewhere."""
        return Factor(self.axes, entries)


class SomeCells(Cells):
    def __init__(self, axes: Axes, support: Storage) -> None:
        super().__init__(axes)
        self._support = support
        self._index: dict[Axis, Array] = {}
        rest = support.places
        for axis in reversed(axes[1:]):
            before = rest // axis.size
            self._index[axis], rest = rest - before * axis.size, before
        self._index[axes[0]] = rest

    def logs(self, factor: Factor) -> Array:
        if factor.base is self._support:
            return np.float64(0)
        if factor.base.size < len(self._support.places):
            return np.take(factor.logs, self._places(factor.axes))
        return factor.base.logs_at(self._places(factor.axes)) * factor.power

    def zeros(self) -> Array:
        return np.zeros(len(self._support.places))

    def along(self, over: Collection[Axis]) -> Groups:
        others = tuple(axis for axis in self.axes if axis not in over)
        return Segments(self._places(others), cells(others))

    def factor(self, entries: Array) -> Factor:
        positive = entries if entries.dtype == bool else entries != IMPOSSIBLE
        support = self._support
        if not positive.all():
            mask = np.zeros(shape(self.axes), bool)
            mask.reshape(-1)[support.places[positive]] = True
            support, entries = Truths(mask), entries[positive]
        return Factor(self.axes, support if entries.dtype == bool else Sparse(support, entries))

    def _places(self, axes: Axes) -> Array:
        """Each entry's flat position in a table over some of the axes."""
        if axes == self.axes:
            return self._support.places
        places = self._index[axes[0]] if axes else np.zeros_like(self._support.places)
        for axis in axes[1:]:
            places = places * axis.size + self._index[axis]
        return places
