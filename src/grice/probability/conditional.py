"""A table of conditional probabilities, kept factored."""

from collections.abc import Iterable, Mapping

import numpy as np

from grice.maths.arrays import Array, blank, exp, is_jax
from grice.maths.axes import Axis, align, reorder, union
from grice.maths.logspace import short_of_certain
from grice.maths.product import Product
from grice.probability.domain import Domain
from grice.probability.table import Table

_MOST_COMPARED = 10_000  # columns
_BLANKS = np.array([0, np.nan])


class Conditional(Table):
    """P(columns | rows), computed only as far as it is looked at. An undefined row is NaN.

    A sheet leaves out the combinations of row labels that are not `occurring`.
    """

    _probabilities = True

    def __init__(
        self,
        probabilities: Product,
        defined: Product,
        rows: Mapping[Axis, Domain],
        columns: Mapping[Axis, Domain],
        title: str,
        undefined: str,
        occurring: Product | None = None,
    ) -> None:
        self._product, self._defined, self._rows = probabilities, defined, occurring or Product()
        self._axes = {axis.name: axis for axis in [*rows, *columns]}
        self.domains = {axis.name: domain for axis, domain in {**rows, **columns}.items()}
        self._column_axes, self.title, self.undefined = len(columns), title, undefined
        self.exact = probabilities.exact
        self.in_logs = not self.exact

    @property
    def numbers(self) -> Array:
        return self._taken({}) if self.exact else self.log

    def _shown(self, index: Mapping[str, Array]) -> Array:
        logs, across = super()._shown(index), self._layout()[1]
        if is_jax(logs) or not (logs == 0).any():
            return logs
        # Whether a 1 is certain depends on the columns that are left out too.
        whole = dict(index) | self._first(across, max(_MOST_COMPARED, logs.size))
        cut = any(len(whole[name]) > len(index[name]) for name in across)
        rows = super()._shown(whole) if cut else logs
        flat = rows.reshape(*rows.shape[: rows.ndim - len(across)], -1)
        return short_of_certain(flat).reshape(rows.shape)[tuple(map(slice, logs.shape))]

    def _occurring(self, index: Mapping[str, Array]) -> Iterable[object]:
        down = [self._axes[name] for name in index]
        return list(reorder(self._marked(self._rows, index), sorted(down), down).flat)

    def _taken(self, index: Mapping[str, Array]) -> Array:
        cut = self._cut(index)
        product, named = self._product.cut(cut, list(self._axes.values()))
        numbers = reorder(product.numbers(union([named])), union([named]), named)
        return self._blanked(numbers, cut)

    def _cut(self, index: Mapping[str, Array]) -> dict[Axis, Array]:
        return {self._axes[n]: at for n, at in index.items() if len(at) < self._axes[n].size}

    def _part(self, index: Mapping[str, Array], *, log: bool) -> Array:
        named, cut = list(self._axes.values()), self._cut(index)
        axes, over = union([named]), union([named[-self._column_axes :]])
        if not (log or cut):
            return self._product.probabilities(tuple(named), over)
        numbers = self._product.part(cut, axes, over)
        return self._blanked(reorder(numbers + 0.0 if log else exp(numbers), axes, named), cut)

    def _blanked(self, numbers: Array, cut: Mapping[Axis, Array]) -> Array:
        """The same numbers, with NaN in the undefined rows."""
        named = list(self._axes.values())
        axes, rows = union([named]), union([named[: -self._column_axes]])
        if not self._defined.trivial:
            places = {axis.name: cut.get(axis, np.arange(axis.size)) for axis in rows}
            undefined = ~self._marked(self._defined, places)
            undefined = undefined.reshape([len(places[a.name]) if a in rows else 1 for a in axes])
            if is_jax(numbers) or is_jax(undefined) or numbers.dtype == object:
                numbers = blank(numbers, reorder(undefined, axes, named))
            elif undefined.any():
                numbers += reorder(_BLANKS.take(undefined), axes, named)
        return numbers

    def _marked(self, table: Product, index: Mapping[str, Array]) -> Array:
        """Where a table over some axes is positive, at some positions on each, in sorted order."""
        axes = union([[self._axes[name] for name in index]])
        own = table.possible()
        marked = align(own, table.axes, axes)
        for at, axis in enumerate(axes):
            positions = index[axis.name]
            marked = marked.take(positions if axis in table.axes else positions * 0, axis=at)
        return marked
