"""Arrays whose axes have names and labels."""

import itertools
from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import islice, product
from math import prod
from typing import Any, cast

import numpy as np
lazy import jax.numpy
lazy import pandas as pd
lazy import xarray as xr
lazy from pandas import DataFrame, Series
lazy from xarray import DataArray

from grice import limits
from grice.errors import GriceError, brief, facts, suggest
from grice.maths.arrays import Array, accept, compress, is_jax, namespace, scalar, stack
from grice.maths.axes import Axis, reorder
from grice.maths.numbers import logarithms
from grice.probability.domain import Domain
from grice.probability.numbers import exactly, is_number
from grice.probability.series import unstack
from grice.probability.values import Value, key
from grice.sheets import Displayable, ExactProbability, Sheet
from grice.sheets.figures import Undefined, probabilities
lazy from grice.sheets.data import data_frame, pandas_index

type _Frame = DataFrame | Series[Any]

_COLUMNS_SHOWN = 12


class Table(Displayable):
    """An array with its axes labelled in order: `Table(array, utterance=words, state=states)`.

    It may stand wherever a function of the same variables may. Axes align by name and label.

    >>> table = Table([[1, 1], [0, 1]], utterance=["some", "all"], state=[1, 2])
    >>> table.at(utterance="all", state=1)
    0.0
    """

    title = ""
    undefined = "undefined"
    reasons: Mapping[tuple[str, Hashable], str] = frozendict()
    """By axis and label, what an undefined row says instead of `undefined`."""
    _column_axes = 1
    _probabilities = False
    exact = False
    """Whether `at`, displays and exports give the numbers without rounding them to floats."""

    def __init__(self, array: Any, /, **axes: Iterable[Value]) -> None:
        self.domains = {
            name: Domain.distinct(labels, f"The table's axis {name!r}")
            for name, labels in axes.items()
        }
        self.numbers = _own_copy(_by_label(array, self.domains), self.domains)
        self.in_logs = False

    @staticmethod
    def from_log(array: Any, /, **axes: Iterable[Value]) -> Table:
        """A table of exp(array), for scores too small or too large to exponentiate."""
        table = Table(array, **axes)
        table.numbers = table.numbers * 1.0 if table.numbers.dtype == bool else table.numbers
        table.in_logs = True
        return table

    @staticmethod
    def of_exact(numbers: Array, /, **axes: Iterable[Value]) -> Table:
        """A table of what an exact game has worked out."""
        table = Table(np.zeros(numbers.shape, bool), **axes)
        table.numbers, table.exact = numbers, True
        return table

    @staticmethod
    def from_pandas(frame: _Frame, rows: str = "utterance", columns: str = "state") -> Table:
        """A table from a DataFrame, with the names to give its two axes.

        From data with a row for each pair, give `data.set_index(["word", "state"])["degree"]`.
        """
        if frame.ndim == 1:
            numbers, axes = unstack(frame, rows, columns)
            return Table(numbers, **axes)
        return Table(frame.to_numpy(), **{rows: list(frame.index), columns: list(frame.columns)})

    @property
    def axes(self) -> dict[str, tuple[Value, ...]]:
        """Each axis's labels, in order."""
        return {name: domain.values for name, domain in self.domains.items()}

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(len(domain) for domain in self.domains.values())

    @property
    def array(self) -> Any:
        """The numbers, in a new float64 array: JAX's under tracing, and otherwise NumPy's."""
        return self._part({}, log=False)

    @property
    def log(self) -> Any:
        """Their logarithms, which stay finite where a probability is too small for a float."""
        return self._part({}, log=True)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return np.asarray(self.array, dtype=dtype)

    def __jax_array__(self) -> Any:
        return jax.numpy.asarray(self.array)

    def at(self, /, **labels: Value) -> Any:
        """The number at a label on every axis; with fewer labels, the table that remains."""
        for name in labels:
            if name not in self.domains:
                raise GriceError(f"The table has no axis {name!r}. {suggest(name, self.domains)}")
        index = {
            name: np.array([self.domains[name].position(label, f"on the table's axis {name!r}")])
            for name, label in labels.items()
        }
        rest = {name: domain for name, domain in self.domains.items() if name not in labels}
        sizes = [len(domain) for domain in rest.values()]
        if not rest:
            number = self.entries(index).reshape(())
            return number.item() if self.exact else scalar(number)
        make = Table.of_exact if self.exact else Table.from_log if self.in_logs else Table
        part = self.entries(index) if self.exact else self._part(index, log=self.in_logs)
        table = make(part.reshape(sizes), **rest)
        table.title = f"{self.title}, at {facts(labels)}" if self.title else ""
        table.undefined, table._probabilities = self.reason(labels.items()), self._probabilities
        table.reasons = dict(self.reasons)
        return table

    def entries(self, index: Mapping[str, Array]) -> Array:
        """The numbers at some positions on some axes: floats, unless the table is `exact`."""
        return self._taken(index) if self.exact else self._part(index, log=False)

    def reason(self, labels: Iterable[tuple[str, Value]]) -> str:
        """Why the row with these labels, each after its axis's name, is undefined."""
        found = (self.reasons.get((name, key(label))) for name, label in labels)
        return next(filter(None, found), self.undefined)

    def entry(self, position: int) -> str:
        """The labels at a flat position, for a message."""
        index = np.unravel_index(position, self.shape)
        labelled = zip(self.domains.items(), index, strict=True)
        return facts({name: domain.values[at] for (name, domain), at in labelled})

    def to_pandas(self) -> DataFrame:
        """A DataFrame with the last axis across and the others down."""

        def index(names: Sequence[str]) -> pd.Index[Any]:
            levels = [pandas_index(self.axes[name], name) for name in names]
            if len(levels) == 1:
                return levels[0]
            codes = np.indices([len(level) for level in levels]).reshape(len(levels), -1)
            return pd.MultiIndex(cast(Any, levels), codes.tolist(), names=list(names))

        down, across = self._layout()
        rows = index(down)
        columns = index(across) if across else pd.Index([self._heading])
        return pd.DataFrame(self.entries({}).reshape(len(rows), -1), rows, columns)

    def rows_to_pandas(self) -> DataFrame:
        """The same, with just the rows that are printed, and a level for each field of a record."""
        down, frame = self._layout()[0], self.to_pandas()
        domains = [self.domains[name] for name in down]
        names, labels = _spread(down, domains, list(product(*domains)))
        frame.index = data_frame(names, list(zip(*labels, strict=True)), len(names)).index
        every = {name: np.arange(len(self.domains[name])) for name in down}
        shown = np.fromiter(self._occurring(every), bool, len(frame))
        frame.columns = frame.columns.set_names([None] * frame.columns.nlevels)
        return frame[shown]

    def to_xarray(self) -> DataArray:
        """A DataArray with the same axes and labels."""
        coords = {name: pandas_index(labels, name) for name, labels in self.axes.items()}
        return xr.DataArray(self.array, coords, list(coords), name=self._heading)

    def sheet(self, limit: int | None = None) -> Sheet:
        down, across = self._layout()
        if limit is None:
            sizes = dict(zip(self.domains, self.shape, strict=True))
            limits.check("values", "This export", sizes, "Export to_pandas() instead")
        index = self._first(down, limit) | self._first(across, limit and _COLUMNS_SHOWN)
        numbers = self.entries(index) if self.exact else self._shown(index)
        if is_jax(numbers):
            return Sheet(f"A traced table over {', '.join(self.domains)}", (), (), 0)

        def combinations(names: Sequence[str]) -> list[tuple[Value, ...]]:
            return list(product(*(islice(self.domains[name], len(index[name])) for name in names)))

        heads = [each[0] if len(across) == 1 else each for each in combinations(across)]
        labels = combinations(down)
        flat = numbers.ravel().tolist()
        if self._probabilities:
            flat = list(map(ExactProbability, flat)) if self.exact else probabilities(flat)
        figures = [flat[at : at + len(heads)] for at in range(0, len(flat), len(heads))]
        for at in np.flatnonzero((numbers != numbers).reshape(len(labels), -1).all(axis=1)):
            figures[at] = [Undefined(self.reason(zip(down, labels[at], strict=True)))] * len(heads)
        names, labels = _spread(down, [self.domains[name] for name in down], labels)
        rows = [(*label, *row) for label, row in zip(labels, figures, strict=True)]
        rows = list(itertools.compress(rows, self._occurring({n: index[n] for n in down})))
        notes = [
            f"The first {len(index[name]):,} of {len(domain):,} values of {name}."
            for name, domain in self.domains.items()
            if len(index[name]) < len(domain)
        ]
        columns = (*names, *(heads if across else [self._heading]))
        return Sheet(self.title, columns, tuple(rows), len(names), tuple(notes), self.undefined)

    @property
    def _heading(self) -> str:
        return "probability" if self._probabilities else "value"

    def _shown(self, index: Mapping[str, Array]) -> Array:
        """The numbers that a sheet shows; of probabilities, their logarithms."""
        return self._part(index, log=self._probabilities)

    def _occurring(self, index: Mapping[str, Array]) -> Iterable[object]:
        """For each row at those positions, whether it is worth a line."""
        return itertools.repeat(True)

    def _layout(self) -> tuple[list[str], list[str]]:
        """The axes that run down, and those that run across."""
        names = list(self.domains)
        split = max(len(names) - self._column_axes, 1)
        return names[:split], names[split:]

    def _first(self, names: Sequence[str], most: int | None) -> dict[str, Array]:
        """The first positions on some axes, making at most so many combinations."""
        index: dict[str, Array] = {}
        for name in reversed(names):
            room = (
                len(self.domains[name]) if most is None else most // prod(map(len, index.values()))
            )
            index[name] = np.arange(min(len(self.domains[name]), max(room, 1)))
        return index

    def _taken(self, index: Mapping[str, Array]) -> Array:
        numbers = self.numbers
        for at, name in enumerate(self.domains):
            if name in index:  # take would first copy all of a transposed array
                numbers = numbers[(slice(None),) * at + (index[name],)]
        return numbers

    def _part(self, index: Mapping[str, Array], *, log: bool) -> Array:
        """The numbers or their logarithms at some positions on some axes, in a new array."""
        numbers = self._taken(index)
        if log and not self.in_logs:
            return logarithms(numbers)
        numbers = numbers.astype(float)
        return namespace(numbers).exp(numbers) if self.in_logs and not log else numbers


def _spread(
    names: Sequence[str], domains: Sequence[Domain], rows: Sequence[tuple[Value, ...]]
) -> tuple[list[object], list[tuple[Value, ...]]]:
    """Give each field of an axis of records its own column."""
    columns = [
        (field, at)
        for at, domain in enumerate(domains)
        for field in (domain.uniform_fields or [None])
    ]
    heads: list[object] = [names[at] if field is None else field for field, at in columns]
    spread = [tuple(r[at] if f is None else r[at][f] for f, at in columns) for r in rows]
    return heads, spread


def _by_label(array: Any, domains: Mapping[str, Domain]) -> Any:
    """An array that has the same labels in another order, such as a DataFrame, is aligned."""
    own = getattr(array, "axes", None)
    if own is None or len(own) != len(domains):
        return array
    numbers = np.asarray(array)
    if isinstance(own, Mapping):
        if own.keys() == domains.keys():
            numbers = numbers.transpose([list(own).index(name) for name in domains])
        own = [own.get(name, ()) for name in domains]
    for at, (labels, domain) in enumerate(zip(own, domains.values(), strict=True)):
        places = [domain.find(label) for label in labels]
        if set(places) == set(range(len(domain))):
            numbers = numbers.take(np.argsort(np.array(places)), axis=at)
    return numbers


def _own_copy(array: Any, domains: Mapping[str, Domain]) -> Array:
    """The numbers in an array of our own, Boolean if all are 0 or 1, checked against the axes."""
    sizes = {name: len(domain) for name, domain in domains.items()}
    limits.check("cells", "This table", sizes, "Use fewer values")
    try:
        numbers = _nested(array) if isinstance(array, list | tuple) else accept(array)
        if not is_jax(numbers):
            if numbers.dtype.kind in "USc":
                raise TypeError(f"it holds entries such as {brief(numbers.flat[0].item())}")
            if numbers.dtype == object or (
                numbers.dtype.kind in "iu" and abs(numbers).max(initial=0) >> 53
            ):
                entries = [n if is_number(n) else np.float64(n) for n in numbers.ravel().tolist()]
                numbers = exactly(entries).reshape(numbers.shape)
    except (TypeError, ValueError) as error:
        raise GriceError(
            f"A table over {', '.join(domains)} needs an array of numbers: {error}"
        ) from None
    if numbers.ndim != len(domains) or not domains:
        raise GriceError(
            f"The array has {numbers.ndim} axes, but {len(domains)} are labelled "
            f"({', '.join(domains)}). Label each in order, as in Table(array, state=states)."
        )
    for (name, size), length in zip(sizes.items(), numbers.shape, strict=True):
        if size != length or not size:
            raise GriceError(
                f"The axis {name!r} has {size} labels, but the array has {length} there."
            )
    if is_jax(numbers):
        return numbers
    numbers = compress(numbers)
    # The copy is laid out as a game will want it, which then needs no second one.
    axes = [Axis(size, name) for name, size in sizes.items()]
    numbers = reorder(numbers, axes, sorted(axes))
    if numbers.dtype == bool:  # sums read the bytes, and some libraries store True as 255
        copy = np.not_equal(numbers.view(np.uint8), 0, order="C")
    else:
        copy = np.array(numbers, object if numbers.dtype == object else np.float64, order="C")
    return reorder(copy, sorted(axes), axes)


def _nested(rows: Sequence[Any]) -> Array:
    """An array from nested lists, in which any number may be traced."""
    examples = dict(zip(map(type, rows), rows, strict=True)).values()
    nested = any(isinstance(row, list | tuple) for row in examples)
    if not nested and not any(map(is_jax, examples)):
        array = np.asarray(rows)
        long = array.dtype.kind in "fiu" and abs(array).max(initial=0) >= 2**53
        return np.array(rows, object) if long else array
    if not nested:
        return stack(rows)
    parts = [_nested(row) if isinstance(row, list | tuple) else accept(row) for row in rows]
    if len({part.shape for part in parts}) > 1:
        raise ValueError("its rows differ in length")
    return namespace(*parts).stack(parts)
