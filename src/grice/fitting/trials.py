"""A table of responses, and which of its rows are alike."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import replace
from math import inf
from os import PathLike
from typing import Any, Literal

import numpy as np
lazy import pandas as pd
lazy from pandas import DataFrame

from grice.errors import GriceError, brief
from grice.fitting.columns import Column
from grice.maths.arrays import Array
from grice.probability.values import Value
from grice.sheets import label
from grice.sheets.reading import Grid, read_table, read_truth

Headings = Hashable | Sequence[Hashable]
Counts = Headings | Mapping[Value, Hashable]

WIDE = "If each response has its own column of counts, list those columns as count=[...]."


class Trials:
    """The data of one task: a DataFrame, a dict of columns, or a CSV, TSV or xlsx path.

    `response` names the column of responses, or several that make up one response. `count` names
    the column that says how many trials a row stands for. If each response has its own column of
    counts, `count` lists them, or is a dict from each response to its heading. `columns` gives the
    heading for any name that the model spells otherwise: `{"utterance": "Word heard"}`.
    """

    def __init__(
        self,
        data: object,
        *,
        response: Headings = None,
        count: Counts = None,
        columns: Mapping[str, Hashable] | None = None,
    ) -> None:
        source = "dict" if isinstance(data, Mapping) else "frame"
        self.source: Any = "file" if isinstance(data, str | PathLike) else source
        self._arrange(read_table(data), response, count, columns)

    @staticmethod
    def of(grid: Grid, source: Literal["file", "frame", "dict"], **settings: Any) -> Trials:
        """Trials from cells that have been read already."""
        trials = Trials.__new__(Trials)
        trials.source = source
        trials._arrange(grid, **settings)
        return trials

    def of_task(self, task: Hashable) -> Trials:
        """The same trials, whose errors name their task unless they name their file."""
        named = copy(self)
        if task is not None and self.source != "file":
            named.grid = replace(self.grid, source=f"the data for {task!r}")
            named._columns = {}
        return named

    def subset(self, kept: Array) -> Trials:
        """The same table, with the trials of only some rows."""
        some = copy(self)
        some.counts = self.counts * kept
        some.rows = np.flatnonzero(some.counts)
        return some

    def to_pandas(self, rows: Array = None) -> DataFrame:
        """The table or some of its rows. A file's columns are typed as a function gets them."""
        columns = {}
        for at, cells in enumerate(self.grid.columns):
            values = list(cells)
            if self.source == "file":
                with suppress(GriceError):
                    column = self.column(at)
                    read = column.reader(default=None)[1]
                    values = [read(cell) for cell in column.cells]
                    values = [str(v) if isinstance(v, str) else v for v in values]
                    values = [values[code] for code in column.codes]
            columns[at] = series(values if rows is None else [values[row] for row in rows])
        return pd.DataFrame(columns).set_axis(
            pd.Index(self.grid.header, tupleize_cols=False), axis=1
        )

    def column(self, position: int) -> Column:
        if position not in self._columns:
            self._columns[position] = Column(self.grid, position, self.source)
        return self._columns[position]

    def condition(self, name: str) -> Column:
        """The column that the model asks for by this name."""
        try:
            position = self._find(name)
        except GriceError as error:
            raise GriceError(
                f"The model asks for the column {name!r}. {error} If it has another heading, "
                f"give columns={{{name!r}: heading}}."
            ) from None
        if position in self.response:
            raise GriceError(
                f"The model asks for {name!r}, which is the response. It should ask only for the "
                "conditions, and answer with a distribution over the responses."
            )
        return self.column(position)

    def offers(self, name: str) -> bool:
        """Whether a column of conditions has this name."""
        with suppress(GriceError):
            return self._find(name) not in (*self.response, self.count)
        return False

    def read[T](self, column: Column, reader: Callable[[Value], T]) -> dict[int, T]:
        """What each cell in use stands for, by its code. An error names its first row."""
        codes, places = np.unique(column.codes[self.rows], return_index=True)
        found = {}
        for code, row in zip(codes.tolist(), self.rows[places].tolist(), strict=True):
            try:
                found[code] = reader(column.cells[code])
            except GriceError as error:
                raise column.error(row, error) from None
        return found

    def response_among(self, names: Sequence[str]) -> tuple[str, ...]:
        """The model's name for each column of the response, if all are among these names."""
        found = {}
        for name in names:
            with suppress(GriceError):
                found[self._find(name)] = name
        return (
            tuple(map(found.__getitem__, self.response)) if found.keys() >= {*self.response} else ()
        )

    def responses(self) -> list[tuple[object, ...]]:
        """Each row's count and response, spelt so that a file and a DataFrame of it agree."""
        columns = []
        for column in map(self.column, self.response):
            spellings = np.array([_spelling(column, cell) for cell in column.cells], object)
            columns.append(spellings[column.codes[self.rows]])
        return list(zip(self.counts[self.rows].tolist(), *columns, strict=True))

    def _arrange(
        self,
        grid: Grid,
        response: Headings = None,
        count: Counts = None,
        columns: Mapping[str, Hashable] | None = None,
    ) -> None:
        self.grid, self._columns = grid, dict[int, Column]()
        self.rows = np.arange(len(grid.lines))
        if isinstance(count, list | Mapping) or (type(count) is tuple and count not in grid.header):
            response, count = self._lengthen(response, count)
        headings = response if isinstance(response, list | tuple) else [response]
        if response is None or not headings:
            raise GriceError(f"Say which column holds the responses, with response=. {WIDE}")
        try:
            self.response = [self.grid.position(heading) for heading in headings]
        except GriceError as error:
            raise GriceError(f"{error} {WIDE}") from None
        self.count = None if count is None else self.grid.position(count)
        self.renamed = {name: self.grid.position(head) for name, head in (columns or {}).items()}
        if self.count is None:
            self._check_no_counts()
        self.counts = np.ones(len(self.rows)) if self.count is None else self._counts(self.count)
        self.rows = np.flatnonzero(self.counts)
        if not len(self.rows):
            raise GriceError(f"Every count in {grid.source} is 0, so there are no trials.")

    def _lengthen(self, response: Headings, count: Any) -> tuple[Hashable, Hashable]:
        """Give each count a row of its own. Returns the headings of the responses and counts."""
        grid = self.grid
        wide = [grid.position(h) for h in (count.values() if isinstance(count, Mapping) else count)]
        values = list(count)
        kept = [at for at in range(len(grid.header)) if at not in wide]
        headings = [grid.header[at] for at in kept]
        if not wide or len(set(wide)) < len(wide):
            raise GriceError("count= must list each response's column once.")
        if isinstance(response, list | tuple) or (response is not None and response in headings):
            raise GriceError("With a column of counts for each response, leave out response=.")
        counts = np.stack([self._counts(at) for at in wide], axis=1)
        names = ["response" if response is None else response, "count"]
        for at in range(2):
            while str(names[at]).casefold() in (str(h).casefold() for h in headings):
                names[at] = f"{names[at]}_"
        self.rows, self._columns = np.arange(counts.size), {}
        rows = (self.rows // len(wide)).tolist()
        columns = [tuple(grid.columns[at][row] for row in rows) for at in kept]
        self.grid = replace(
            grid,
            header=(*headings, *names),
            columns=(*columns, tuple(values) * len(counts), tuple(counts.ravel().tolist())),
            lines=[grid.lines[row] for row in rows],
            column_numbers=[grid.column_numbers[at] for at in (*kept, wide[0], wide[0])],
        )
        return names[0], names[1]

    def _find(self, name: str) -> int:
        return self.renamed[name] if name in self.renamed else self.grid.position(name)

    def _check_no_counts(self) -> None:
        """A table of counts, each of whose rows is different, must not pass for one of trials."""
        header = self.grid.header
        for at, heading in enumerate(header):
            spoken_for = at in self.response or at in self.renamed.values()
            if str(heading).strip().casefold() in ("count", "counts") and not spoken_for:
                others = [self.column(other).codes for other in range(len(header)) if other != at]
                if len(alike(others, self.rows)[0]) == len(self.rows):
                    raise GriceError(
                        f"{self.grid.place(None, at)}: {brief(heading)} looks like a count of "
                        f"trials. Give count={heading!r} or, if it is a condition, "
                        f"columns={{{heading!r}: {heading!r}}}."
                    )

    def _counts(self, position: int) -> Array:
        column = self.column(position)

        def count(cell: Value) -> float:
            if not 0 <= (number := column.number(cell)) < inf:
                raise GriceError(f"{brief(cell)} is not a count. Give a number, 0 or more.")
            return number

        return np.array(list(self.read(column, count).values()))[column.codes]


def series(values: Sequence[Value]) -> Any:
    """A column in which pandas changes no value."""
    types = set(map(type, values))
    if types in ({int}, {float}, {bool}, {str}, {int, float}):
        return pd.Series(values)
    return pd.Series(np.fromiter(values, object, len(values)), dtype=object)


def _spelling(column: Column, cell: Value) -> str:
    for read in (column.number, read_truth):
        with suppress(GriceError):
            return label(float(read(cell)))
    return " ".join(label(cell).split()).casefold()


def alike(columns: Sequence[Array], rows: Array) -> tuple[Array, Array]:
    """Group some rows by their codes in those columns, in order of first appearance.

    Gives the first row of each group, and the group of each row.
    """
    groups = np.zeros(len(rows), np.intp)
    firsts = groups[:1]
    for codes in columns:
        pairs = codes[rows] * len(rows) + groups
        _, firsts, groups = np.unique(pairs, return_index=True, return_inverse=True)
    return rows[np.sort(firsts)], np.argsort(np.argsort(firsts))[groups]


def members(groups: Array) -> list[Array]:
    """The positions that belong to each of the groups 0, 1, 2, ..."""
    return np.split(np.argsort(groups, kind="stable"), np.cumsum(np.bincount(groups))[:-1])
