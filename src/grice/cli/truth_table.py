"""A game from a spreadsheet: utterances down, states across, a `prior` row and a `cost` column."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from math import inf
from pathlib import Path

import numpy as np

from grice import Game, Table
from grice.cli.headings import COST, PRIOR, SERIAL, UTTERANCE, is_word, text
from grice.cli.long_form import pivoted
from grice.errors import GriceError, brief
from grice.sheets import label
from grice.sheets.reading import Grid, is_blank, read_degree, read_number, read_table
from grice.sheets.reading.cells import are_plain, decimal_marks

_REMARKS = ("note", "notes", "comment", "comments", "remark", "remarks", "gloss")
_TOTAL = r"(grand )?totals?|sum"
_NOTHING = ("na", "n/a", "#n/a", "nan", "null", "-", "–", "—", "0", "0.0", "0,0")
_LAYOUT = "Put utterances down the first column and states across the top"


def read_truth_table(path: Path) -> tuple[Game, list[str]]:
    """The game, and whatever its author should know about how the file was read."""
    grid, notes = read_table(path), []
    kept = _find_columns(grid)
    if wide := pivoted(grid, kept):
        grid, kept, notes = wide, list(range(len(wide.header))), [wide.note]
    first = _utterance_column(grid, kept)
    rest = [n for n in kept if n != first]
    for column in kept:
        grid.cells(column)
    rows = _Labels(enumerate(grid.columns[first]), "utterance", lambda row: grid.place(row, first))
    columns = _Labels(((n, grid.header[n]) for n in rest), "state", partial(grid.place, None))
    rows.forbid(COST, f"Costs need a column, not a row. {_LAYOUT}.")
    columns.forbid(PRIOR, f"The prior needs a row, not a column. {_LAYOUT}.")
    prior, cost = rows.take(PRIOR), columns.take(COST)
    words, states = rows.texts, columns.texts
    if not words or not states:
        raise GriceError(f"{grid.source} has no {'states' if words else 'utterances'}. {_LAYOUT}.")
    if prior is not None and cost is not None:
        _check_corner(grid, prior, cost)

    figures = _Figures(grid, _decimal_mark(grid, rest))
    degrees = figures.degrees(list(words), list(states))
    rows.forbid_totals(degrees)
    columns.forbid_totals(degrees.T)
    world = list(states.values()) if prior is None else figures.prior(prior, states)
    costs = None if cost is None else {u: figures.cost(row, cost) for row, u in words.items()}
    if costs and max(costs.values()) <= 0 and min(costs.values()) < 0:
        notes.append(
            "No cost is above 0. Costs are subtracted, so a negative one makes an utterance more "
            "likely. To make it less likely, remove the minus sign."
        )
    meanings = Table(degrees, utterance=words.values(), state=states.values())
    return Game(world, meanings, cost=costs), notes


class _Labels:
    """The distinct names of the rows, or of the columns, by position."""

    def __init__(
        self, cells: Iterable[tuple[int, object]], kind: str, place: Callable[[int], str]
    ) -> None:
        self._place = place
        positions: dict[str, int] = {}
        for position, cell in cells:
            if is_blank(cell):
                raise GriceError(f"{place(position)}: The {kind} has no name. Give it one.")
            if (earlier := positions.setdefault(text(cell), position)) != position:
                raise self._repeated(text(cell), position, earlier)
        self.texts = {position: name for name, position in positions.items()}

    def take(self, names: str) -> int | None:
        """Remove the prior or the cost from among the labels, and say where it is."""
        found = self._named(names)
        if len(found) > 1:
            raise self._repeated(self.texts[found[1]], found[1], found[0])
        if not found:
            return None
        del self.texts[found[0]]
        return found[0]

    def forbid(self, names: str, problem: str) -> None:
        if found := self._named(names):
            raise GriceError(f"{self._place(found[0])}: {problem}")

    def forbid_totals(self, degrees: np.ndarray) -> None:
        """A line of sums would pass for one more utterance or state. No truth value exceeds 1."""
        for position in self._named(_TOTAL):
            if degrees[list(self.texts).index(position)].max() > 1:
                raise GriceError(
                    f"{self._place(position)}: These look like totals. Delete them or, if they are "
                    "part of the model, give them another name."
                )

    def _named(self, names: str) -> list[int]:
        return [
            position for position, name in self.texts.items() if re.fullmatch(names, name, re.I)
        ]

    def _repeated(self, name: str, here: int, earlier: int) -> GriceError:
        return GriceError(
            f"{self._place(here)}: {brief(name)} is also at {self._place(earlier)}. "
            "Rename or remove one."
        )


def _find_columns(grid: Grid) -> list[int]:
    """The columns that are neither row numbers nor remarks."""
    heads = [text(head).casefold() for head in grid.header]
    kept = [
        n
        for n, cells in enumerate(grid.columns)
        if not (n and heads[n] in _REMARKS and all(is_blank(c) or is_word(c) for c in cells))
    ]
    # By default R and pandas write the rows' numbers first, under no heading.
    if len(kept) > 2 and heads[0] in SERIAL and all(str(c).isdecimal() for c in grid.columns[0]):
        second = grid.columns[kept[1]]
        if any(heads[n] in UTTERANCE for n in kept) or 2 * sum(map(is_word, second)) > len(second):
            del kept[0]
    return kept


def _utterance_column(grid: Grid, columns: list[int]) -> int:
    heads = {n: text(grid.header[n]).casefold() for n in columns}
    first = next((n for n in columns if heads[n] in UTTERANCE), columns[0])
    if heads[first] in ("state", "states"):
        raise GriceError(
            f"{grid.place(None, first)}: The states seem to run down. {_LAYOUT}, "
            "and head the first column 'utterance'."
        )
    return first


def _check_corner(grid: Grid, row: int, column: int) -> None:
    cell = grid.columns[column][row]
    if not is_blank(cell) and text(cell).casefold() not in _NOTHING:
        raise GriceError(
            f"{grid.place(row, column)}: The prior has no cost, but the cell holds {brief(cell)}. "
            "Leave it empty."
        )


def _decimal_mark(grid: Grid, columns: list[int]) -> str | None:
    """The mark that figures such as 0,5 show, or else the one that goes with semicolons."""
    texts = {cell for n in columns for cell in grid.columns[n] if isinstance(cell, str)}
    marks = {mark for mark in ".," if any(mark in t and decimal_marks(t) == mark for t in texts)}
    if not marks and grid.separator == ";":
        return ","
    return marks.pop() if len(marks) == 1 else None


@dataclass(frozen=True)
class _Figures:
    """The table's numbers, which share one decimal mark."""

    grid: Grid
    decimal: str | None

    def degrees(self, rows: list[int], columns: list[int]) -> np.ndarray:
        cells = [self.grid.columns[column][row] for column in columns for row in rows]
        plain = self.decimal == "." and are_plain(cells)
        if plain and (numbers := np.array(cells, float)).min() >= 0:
            return numbers.reshape(len(columns), -1).T
        known: dict[object, float] = {}  # most tables hold just two different cells

        def degree(row: int, column: int) -> float:
            cell = self.grid.columns[column][row]
            if cell not in known:
                known[cell] = self._weight(read_degree, row, column, "A degree of truth")
            return known[cell]

        return np.array([[degree(row, column) for column in columns] for row in rows])

    def prior(self, row: int, states: dict[int, str]) -> dict[str, float]:
        weights = {
            state: self._weight(read_number, row, column, "A prior weight")
            for column, state in states.items()
        }
        if not any(weights.values()):
            place = self.grid.place(row)
            raise GriceError(f"{place}: Every state has prior 0. Make at least one positive.")
        return weights

    def cost(self, row: int, column: int) -> float:
        cost = self._read(read_number, row, column)
        if cost == -inf:
            place = self.grid.place(row, column)
            raise GriceError(f"{place}: A cost cannot be −∞. Write a number.")
        return cost

    def _weight(self, read: Callable[..., float], row: int, column: int, what: str) -> float:
        number = self._read(read, row, column)
        if not 0 <= number < inf:
            place = self.grid.place(row, column)
            raise GriceError(f"{place}: {what} must be finite, and 0 or more, not {label(number)}.")
        return number

    def _read(self, read: Callable[..., float], row: int, column: int) -> float:
        return self.grid.located(row, column, read, self.grid.columns[column][row], self.decimal)
