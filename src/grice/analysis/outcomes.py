"""What the points of a sweep come to, and the DataFrame that they make."""

from collections.abc import Callable, Hashable, Mapping
from math import nan
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
lazy import pandas as pd
lazy from pandas import DataFrame, Series

from grice import limits
from grice.analysis.grid import Grid
from grice.errors import GriceError
from grice.probability.dist import Dist
from grice.sheets import labels


class Outcome(NamedTuple):
    """One point's cells by column, those columns that come from a `Dist`, or why it failed."""

    cells: Mapping[Hashable, Any]
    chances: tuple[Hashable, ...] = ()
    error: str | None = None


def failure(error: BaseException) -> Outcome:
    """The outcome of a point that raised. It keeps no traceback, and so no model, alive."""
    text = " ".join([str(error), *getattr(error, "__notes__", ())]).strip()
    return Outcome({}, error=type(error).__name__ + (text and f": {text}"))


def evaluate(function: Callable[..., Any], settings: Mapping[str, Any]) -> Outcome:
    """Call the function at one point."""
    try:
        return _spread(function(**settings))
    except (Exception, SystemExit) as error:
        return failure(error)


def _spread(result: Any) -> Outcome:
    """A result as cells. A `Dist` becomes numbers, since it may hold on to a whole game."""
    if isinstance(result, Dist):
        chances = _chances(result)
        return Outcome(chances, tuple(chances))
    cells: dict[Hashable, Any] = {}
    spread: list[Hashable] = []
    for name, cell in (result if isinstance(result, Mapping) else {"value": result}).items():
        if isinstance(cell, Dist):
            chances = {f"{name}: {value}": chance for value, chance in _chances(cell).items()}
            cells.update(chances)
            spread.extend(chances)
        else:
            cells[name] = cell.item() if getattr(cell, "ndim", None) == 0 else cell
    return Outcome(cells, tuple(spread))


def _chances(dist: Dist) -> dict[Hashable, float]:
    """Each value's probability, under the value itself if that is a string or a number."""
    values = dist.domain.values
    plain = all(type(value) in (str, int, float) for value in values)
    return dict(zip(values if plain else labels(values), np.exp(dist.logs).tolist(), strict=True))


class Outcomes:
    """The outcomes so far, by column. They may arrive in any order."""

    def __init__(self, grid: Grid) -> None:
        self._grid = grid
        self._columns: dict[Hashable, list[Any]] = {}
        self._first_seen: dict[Hashable, tuple[int, int]] = {}
        self._chances: set[Hashable] = set()
        self._errors: dict[int, str] = {}
        self._reached = np.zeros(len(grid), bool)

    def record(self, point: int, outcome: Outcome) -> None:
        if new := [name for name in outcome.cells if name not in self._columns]:
            sizes = {"points": len(self._grid), "columns": len(self._columns) + len(new)}
            try:
                limits.check("cells", "The sweep's table", sizes, "Return fewer figures")
            except GriceError as error:
                outcome = failure(error)
        for place, (name, cell) in enumerate(outcome.cells.items()):
            if name not in self._columns:
                self._first_seen[name] = (point, place)
                self._columns[name] = [nan] * len(self._grid)
            self._first_seen[name] = min(self._first_seen[name], (point, place))
            self._columns[name][point] = cell
        self._chances.update(outcome.chances)
        if outcome.error is not None:
            self._errors[point] = outcome.error
        self._reached[point] = True

    @property
    def reached(self) -> int:
        return int(self._reached.sum())

    def frame(self, why_not_reached: str) -> DataFrame:
        """A row for every point, in the order of the grid."""
        grid, succeeded = self._grid, self._reached.copy()
        succeeded[list(self._errors)] = False
        table: dict[Hashable, Series[Any]] = {
            name: _series(values).take(grid.places(name)).reset_index(drop=True)
            for name, values in grid.values.items()
        }

        def add(name: Hashable, column: Series[Any]) -> None:
            while name in table:
                name = f"{name}_"
            table[name] = column

        for name in sorted(self._columns, key=self._first_seen.__getitem__):
            column = _series(self._columns[name])
            add(
                name, column.mask(column.isna() & succeeded, 0) if name in self._chances else column
            )
        if not self._columns:
            add("value", pd.Series(nan, range(len(grid))))
        if not succeeded.all():
            errors = [
                self._errors.get(point) if reached else f"Not reached: {why_not_reached}"
                for point, reached in enumerate(self._reached.tolist())
            ]
            add("error", pd.Series(errors))
        frame = pd.DataFrame(dict(enumerate(table.values())))
        frame.attrs["settings"] = list(grid.values)
        return frame.set_axis(pd.Index(list(table), tupleize_cols=False), axis="columns")


def _series(cells: list[Any]) -> Series[Any]:
    """Numbers and strings get their usual type. Other values, None among them, stay as they are."""
    if all(issubclass(kind, Real | str) for kind in set(map(type, cells))):
        return pd.Series(cells)
    return pd.Series(np.fromiter(cells, object, len(cells)), dtype=object)
