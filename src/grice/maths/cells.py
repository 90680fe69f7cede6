"""The few entries of a large table that can be positive, as a flat list."""

from collections.abc import Collection, Sequence

import numpy as np

from grice.maths.arrays import Array
from grice.maths.axes import Axes, Axis, align, canonical, cells, flatten, shape
from grice.maths.einsum import Operand
from grice.maths.factor import Factor
from grice.maths.forms import Sparse, Truths
from grice.maths.groups import Along, Groups, Segments
from grice.maths.logspace import IMPOSSIBLE
from grice.maths.parallel import BLOCK, SMALL, in_parallel, slices
from grice.maths.repeated import Repeated
from grice.maths.storage import Storage


class Cells:
    """Every entry of a table over some axes. A formula written for this also fits `SomeCells`."""

    def __init__(self, axes: Axes) -> None:
        self.axes = axes

    @staticmethod
    def that_matter(factors: Sequence[Factor], axes: Axes) -> "Cells":
        """The entries where a product can be positive, if one factor shows that those are few."""
        if cells(axes) > SMALL and not any(factor.base.jax for factor in factors):
            for factor in factors:
                if factor.axes == axes and 2 * factor.base.count < cells(axes):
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

    def logs(self, factor: Factor) -> Array:
        if factor.base is self._support:
            return np.float64(0)
        if factor.base.size < len(self._support.places):
            return np.take(factor.logs, self.places(factor.axes))
        return factor.base.logs_at(self.places(factor.axes)) * factor.power

    def zeros(self) -> Array:
        return np.zeros(len(self._support.places))

    def along(self, over: Collection[Axis]) -> Groups:
        others = tuple(axis for axis in self.axes if axis not in over)
        return Segments(self.places(others), cells(others))

    def factor(self, entries: Array) -> Factor:
        positive = entries if entries.dtype == bool else entries != IMPOSSIBLE
        support = self._support
        if not positive.all():
            places, mask = support.places[positive], np.zeros(shape(self.axes), bool)
            mask.reshape(-1)[places] = True
            support, entries = Truths(mask), entries[positive]
            vars(support).update(places=places, count=len(places))
        return Factor(self.axes, support if entries.dtype == bool else Sparse(support, entries))

    def places(self, axes: Axes) -> Array:
        """Each entry's flat position in a table over some of the axes."""
        return self._support.coordinates(tuple([self.axes.index(axis) for axis in axes]))


def sparse_sum(largest: Factor, others: Sequence[Operand], kept: Axes) -> Array | None:
    """Σ Π over just the positive entries of one factor's kernel; None if that is no quicker."""
    base, extra = largest.base, tuple(axis for axis in kept if axis not in largest.axes)
    reached = {*largest.axes, *kept}
    plain = all(isinstance(a, np.ndarray) and reached.issuperset(axes) for axes, a in others)
    if not plain or isinstance(base, Repeated):
        return None
    width, rows = cells(extra), tuple(axis for axis in kept if axis in largest.axes)
    if base.full or base.count * (40 + 12 * width) > base.size * (4 + width):  # in 0.1 ns
        return None
    entries, values = SomeCells(largest.axes, base.support), base.positives(largest.power)
    lookups = []
    for axes, array in others:
        inner = tuple(axis for axis in axes if axis in largest.axes)
        outer, flat = flatten(array, axes, inner)
        flat = flat.reshape(*(axis.size if axis in outer else 1 for axis in extra), -1)
        lookups.append((flat, entries.places(inner)))
    lookups.sort(key=lambda lookup: lookup[0].size // lookup[0].shape[-1])
    codes = entries.places(rows)

    def work(block: slice) -> Array:
        terms = values[block]
        for flat, places in lookups:
            terms = flat.take(places[block], axis=-1) * terms
        return Segments(codes[block], cells(rows)).add(terms)

    blocks = slices(
        base.count, min(base.count * (width + 3), BLOCK * base.count // cells(rows)) + 1
    )
    sums = sum(in_parallel(work, blocks), np.zeros((*shape(extra), cells(rows))))
    return canonical(sums.reshape(shape(extra + rows)), extra + rows)[1]
