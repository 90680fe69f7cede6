"""The few entries of a large table that can be positive, as a flat list."""

from collections.abc import Collection, Sequence

import numpy as np

from grice.maths.arrays import Array
from grice.maths.axes import Axes, Axis, align, cells, offsets, shape
from grice.maths.factor import Factor, on_jax
from grice.maths.forms import Places, Sparse
from grice.maths.groups import Groups, Segments
from grice.maths.logspace import IMPOSSIBLE
from grice.maths.parallel import SMALL, quicker
from grice.maths.repeated import Repeated
from grice.maths.runs import Runs
from grice.maths.storage import Storage


class Cells:
    """Every entry of a table over some axes. A formula written for this also fits `SomeCells`."""

    def __init__(self, axes: Axes) -> None:
        self.axes = axes

    @property
    def count(self) -> int:
        return cells(self.axes)

    @staticmethod
    def that_matter(factors: Sequence[Factor], axes: Axes) -> "Cells":
        """The entries where a product can be positive, if one factor shows that those are few."""
        size = cells(axes)
        if size <= SMALL or on_jax(factors):
            return Cells(axes)
        best, fewest = None, np.inf
        for factor in factors:
            if not (factor.base.full or isinstance(factor.base, Repeated)):
                copies = size // factor.base.size  # making them takes a sort
                each = 8 * copies if copies > 1 else 0.5 if isinstance(factor.base, Sparse) else 1
                count = factor.base.count * each
                if count < fewest:
                    best, fewest = factor, count
        if best is None or not quicker(2 * fewest, size):
            return Cells(axes)
        return SomeCells(best.axes, best.base.support).widened(axes)

    def logs(self, factor: Factor) -> Array:
        return align(factor.logs, factor.axes, self.axes)

    def total(self, factors: Sequence[Factor]) -> Array:
        """The logarithm of a product, at every entry."""
        return sum(map(self.logs, factors), np.zeros(shape(self.axes)))

    def along(self, over: Collection[Axis]) -> Groups:
        """The groups of entries that differ only on those axes."""
        return Groups.along(tuple(over), self.axes)

    def listed(self) -> "SomeCells":
        """The same entries as a flat list."""
        return self.where(np.ones(self.count, bool))

    def where(self, marked: Array) -> "SomeCells":
        return SomeCells(self.axes, Places(shape(self.axes), np.flatnonzero(marked)))

    def factor(self, entries: Array) -> Factor:
        """A table with these logarithms or truth values here, and 0 elsewhere."""
        return Factor(self.axes, entries)


class SomeCells(Cells):
    """The entries that a `support` marks, in flat order."""

    def __init__(self, axes: Axes, support: Storage) -> None:
        super().__init__(axes)
        self.support = support
        self._among: tuple[Storage | None, Array] = None, None

    @property
    def count(self) -> int:
        return self.support.count

    def listed(self) -> "SomeCells":
        return self

    def logs(self, factor: Factor) -> Array:
        base, (wider, picked) = factor.base, self._among
        if factor.axes == self.axes and base.support in (self.support, wider):
            if base.boolean:
                return np.float64(0)
            logs = base.values if base.support is self.support else base.values.take(picked)
        elif base.size < self.count:
            return self.support.looked_up(factor.logs, self._numbered(factor.axes))
        else:
            logs = base.logs_at(self.places(factor.axes))
        return logs if factor.power == 1 else logs * factor.power

    def total(self, factors: Sequence[Factor]) -> Array:
        terms = [logs for logs in map(self.logs, factors) if logs.ndim]
        return sum(terms[1:], terms[0]) if terms else np.zeros(self.count)

    def along(self, over: Collection[Axis]) -> Groups:
        others = tuple([axis for axis in self.axes if axis not in over])
        return Segments(self.places(others), cells(others))

    def where(self, marked: Array) -> "SomeCells":
        if marked.all():
            return self
        picked = np.flatnonzero(marked)
        fewer = SomeCells(self.axes, Places(self.support.shape, self.support.places.take(picked)))
        fewer._among = self.support, picked
        return fewer

    def factor(self, entries: Array) -> Factor:
        positive = entries if entries.dtype == bool else entries != IMPOSSIBLE
        support = self.where(positive).support
        if entries.dtype == bool:
            return Factor(self.axes, support)
        values = entries if support is self.support else entries[positive]
        return Factor(self.axes, Sparse(support, values))

    def places(self, axes: Axes) -> Array:
        """Each entry's flat position in a table over some of the axes."""
        return self.support.coordinates(self._numbered(axes))

    def _numbered(self, axes: Axes) -> tuple[int, ...]:
        return tuple([self.axes.index(axis) for axis in axes])

    def offsets(self, axes: Axes, target: Axes) -> Array:
        """What some of its axes add to each entry's flat position in a table over `target`."""
        terms = [self.places((axis,)) * cells(target[target.index(axis) + 1 :]) for axis in axes]
        return sum(terms, np.zeros(self.count, np.intp))

    def widened(self, axes: Axes) -> "SomeCells":
        """The same entries, at every position on some more axes."""
        if axes == self.axes:
            return self
        others = offsets(tuple([axis for axis in axes if axis not in self.axes]), axes)
        places = np.sort(others[:, None] + self.offsets(self.axes, axes), axis=None)
        return SomeCells(axes, Places(shape(axes), places))

    def runs(self, rows: Axes, columns: Axes) -> tuple[Runs, Array]:
        """The entries grouped by their position on some axes, and their positions on others."""

        def make() -> tuple[Runs, Array]:
            runs = self.support.derived(
                ("runs", self.axes, rows), lambda: Runs(self.places(rows), cells(rows))
            )
            return runs, runs.pieces(self.places(columns))(slice(None))

        return self.support.derived(("pieces", self.axes, rows, columns), make)


def scattered(axes: Axes, places: Array, logs: Array) -> Factor:
    """A table with these logarithms at distinct flat places, in any order, and 0 elsewhere."""
    order = np.argsort(places)
    return SomeCells(axes, Places(shape(axes), places[order])).factor(logs[order])
