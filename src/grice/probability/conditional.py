"""A table of conditional probabilities, kept factored."""

from collections.abc import Iterable, Mapping

from grice.maths.arrays import Array, blank
from grice.maths.axes import Axis, Coding, afford, align, cells, reorder
from grice.maths.parallel import SMALL
from grice.maths.product import Product
from grice.probability.domain import Domain
from grice.probability.table import Table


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
        self.in_logs = True

    @property
    def numbers(self) -> Array:
        return self.log

    def _cut(self, table: Product, index: Mapping[str, Array]) -> Product:
        """A product at some positions on some axes."""
        for name, positions in index.items():
            if len(positions) < self._axes[name].size:
                shorter = Axis(len(positions), name)
                table = table.substitute(Coding(self._axes[name], (shorter,), positions))
        return table

    def _occurring(self, index: Mapping[str, Array]) -> Iterable[object]:
        down = [Axis(len(positions), name) for name, positions in index.items()]
        rows = self._cut(self._rows, index).possible(tuple(sorted(down)))
        return list(reorder(rows, sorted(down), down).flat)

    def _part(self, index: Mapping[str, Array], *, log: bool) -> Array:
        axes = [Axis(len(index[n]), n) if n in index else axis for n, axis in self._axes.items()]
        ordered = afford(tuple(sorted(axes)))
        across = {axis.name: axis for axis in list(self._axes.values())[-self._column_axes :]}
        table = self._cut(self._product, {n: at for n, at in index.items() if n not in across})
        if not table.jax and (log or cells(ordered) <= SMALL):
            table = table.sharpen(across.values())  # so that what is certain is exactly 1
        table = self._cut(table, {n: at for n, at in index.items() if n in across})
        defined = self._cut(self._defined, index)
        if log:
            numbers = blank(table.logs(ordered), align(~defined.possible(), defined.axes, ordered))
        else:
            numbers = table.probabilities(ordered, defined)
        return reorder(numbers, ordered, axes)
