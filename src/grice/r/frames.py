"""Data frames on their way to R, and from it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
lazy from pandas import DataFrame

from grice.probability.table import Table
from grice.sheets import Displayable
from grice.sheets.figures import is_number
from grice.sheets.labels import keys


class Columns:
    """The makings of an R data frame."""

    def __init__(self, headings: Sequence[object], cells: Sequence[Sequence[object]]) -> None:
        self.headings, self.vectors = keys(headings), list(map(_vector, cells))


def columns(result: Displayable | DataFrame) -> Columns:
    """A result or a DataFrame. A `Table`, or an agent's, has a row for each of its numbers."""
    if isinstance(result, Displayable) and hasattr(result, "level"):
        result = result.table()  # type: ignore[attr-defined]
    if isinstance(result, Table):
        return _long(result)
    frame = result.to_pandas() if isinstance(result, Displayable) else result
    levels = [frame.index.get_level_values(n) for n in range(frame.index.nlevels)]
    named = [(level.name, level) for level in levels if level.name is not None]
    pairs = [*named, *frame.items()]
    return Columns([name for name, _ in pairs], [cells.tolist() for _, cells in pairs])


def _long(table: Table) -> Columns:
    found = Columns([], [])
    places = np.indices(table.shape).reshape(len(table.shape), -1)
    for (name, domain), at in zip(table.domains.items(), places, strict=True):
        for field in domain.uniform_fields or [None]:
            values = [value if field is None else value[field] for value in domain]
            found.headings.append(name if field is None else str(field))
            found.vectors.append(_vector(values).take(at))
    found.headings.append(table._heading)
    numbers = table.array.ravel()
    found.vectors.append(_Vector(numbers, np.isnan(numbers)))
    return found


@dataclass
class _Vector:
    """Cells of one type, and which of them are NA."""

    values: Any
    gaps: Any

    def take(self, positions: Any) -> _Vector:
        return _Vector(self.values[positions], self.gaps[positions])


def _vector(cells: Sequence[object]) -> _Vector:
    """Numbers or truth values if all the cells are, and otherwise text."""
    gaps = np.array([cell is None or (is_number(cell) and cell != cell) for cell in cells], bool)
    present = [cell for cell, gap in zip(cells, gaps, strict=True) if not gap]
    if all(map(is_number, present)):
        values: Any = np.zeros(len(cells))
    elif all(isinstance(cell, bool) for cell in present):
        values = np.zeros(len(cells), bool)
    else:
        present, values = list(keys(present)), np.full(len(cells), "", object)
    values[~gaps] = present
    return _Vector(values, gaps)


def with_gaps(frame: DataFrame, gaps: Sequence[Sequence[int]]) -> DataFrame:
    """R's data frame, with a gap in each column at the positions where R has NA."""
    for at, rows in enumerate(gaps):
        if rows:
            cells = frame.iloc[:, at].to_numpy(object, copy=True)
            cells[list(rows)] = None
            frame.isetitem(at, cells)
    return frame
