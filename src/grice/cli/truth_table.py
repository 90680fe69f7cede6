"""A game from a spreadsheet: utterances down, states across, a `prior` row and a `cost` column."""

import re
from collections.abc import Callable, Iterable
from functools import partial
from math import inf
from pathlib import Path

import numpy as np

from grice import Game, Table
from grice.errors import GriceError, brief
from grice.sheets import label
from grice.sheets.reading import Grid, is_blank, read_degree, read_table

_PRIOR = r"(priors?( weights?| prob(ability|abilities|s)?)?|p\(s(tate)?\))( ?\(.*\))?"
_COST = r"(utterance )?costs?( ?\(.*\))?"
_SERIAL = ("", "id", "#", "no", "no.", "nr", "row", "index", "item")
_UTTERANCE = ("utterance", "utterances")
_REMARKS = ("note", "notes", "comment", "comments", "remark", "remarks", "gloss")
_TOTAL = r"(grand )?totals?|sum"
_NOTHING = ("na", "n/a", "#n/a", "nan", "null", "-", "–", "—", "0", "0.0", "0,0")
_LAYOUT = "Put utterances down the first column and states across the top"


def read_truth_table(path: Path) -> Game:
    grid = read_table(path)
    first, rest = _find_columns(grid)
    rows = _Labels(enumerate(grid.columns[first]), "utterance", lambda row: grid.place(row, first))
    columns = _Labels(((n, grid.header[n]) for n in rest), "state", partial(grid.place, None))
    rows.forbid(_COST, f"Costs need a column, not a row. {_LAYOUT}.")
    columns.forbid(_PRIOR, f"The prior needs a row, not a column. {_LAYOUT}.")
    prior, cost = rows.take(_PRIOR), columns.take(_COST)
    words, states = rows.texts, columns.texts
    if not words or not states:
        raise GriceError(f"{grid.source} has no {'states' if words else 'utterances'}. {_LAYOUT}.")
    if prior is not None and cost is not None:
        _check_corner(grid, prior, cost)

    degrees = np.array(_degrees(grid, list(words), list(states)))
    rows.forbid_totals(degrees)
    columns.forbid_totals(degrees.T)
    return Game(
        list(states.values()) if prior is None else _prior(grid, prior, states),
        Table(degrees, utterance=words.values(), state=states.values()),
        cost=None if cost is None else {u: _cost(grid, row, cost) for row, u in words.items()},
    )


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
            if (earlier := positions.setdefault(_text(cell), position)) != position:
                raise self._repeated(_text(cell), position, earlier)
        self.texts = {position: text for text, position in positions.items()}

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
            position for position, text in self.texts.items() if re.fullmatch(names, text, re.I)
        ]

    def _repeated(self, text: str, here: int, earlier: int) -> GriceError:
        return GriceError(
            f"{self._place(here)}: {brief(text)} is also at {self._place(earlier)}. "
            "Rename or remove one."
        )


def _find_columns(grid: Grid) -> tuple[int, list[int]]:
    """The column of utterances, and those of figures: not row numbers, and not remarks."""
    heads = [_text(head).casefold() for head in grid.header]
    kept = [
        n
        for n, cells in enumerate(grid.columns)
        if not (n and heads[n] in _REMARKS and all(is_blank(c) or _is_word(c) for c in cells))
    ]
    named = [n for n in kept if heads[n] in _UTTERANCE]
    # By default R and pandas write the rows' numbers first, under no heading.
    if (
        len(kept) > 2
        and heads[0] in _SERIAL
        and all(str(cell).isdecimal() for cell in grid.columns[0])
    ):
        second = grid.columns[kept[1]]
        if named or 2 * sum(map(_is_word, second)) > len(second):
            del kept[0]
    first = (named or kept)[0]
    if heads[first] in ("state", "states"):
        raise GriceError(
            f"{grid.place(None, first)}: The states seem to run down. {_LAYOUT}, "
            "and head the first column 'utterance'."
        )
    return first, [n for n in kept if n != first]


def _is_word(cell: object) -> bool:
    try:
        read_degree(cell, ".")
    except GriceError:
        return not is_blank(cell)
    return False


def _text(cell: object) -> str:
    """A label as the spreadsheet shows it, so that xlsx and CSV agree."""
    if isinstance(cell, bool):
        return str(cell).upper()
    return cell if isinstance(cell, str) else label(cell)


def _check_corner(grid: Grid, row: int, column: int) -> None:
    cell = grid.columns[column][row]
    if not is_blank(cell) and _text(cell).casefold() not in _NOTHING:
        raise GriceError(
            f"{grid.place(row, column)}: The prior has no cost, but the cell holds {brief(cell)}. "
            "Leave it empty."
        )


def _degrees(grid: Grid, rows: list[int], columns: list[int]) -> list[list[float]]:
    known: dict[object, float] = {}  # most tables hold just two different cells

    def degree(row: int, column: int) -> float:
        cell = grid.columns[column][row]
        if cell not in known:
            known[cell] = _weight(grid, row, column, grid.degree(row, column), "A degree of truth")
        return known[cell]

    return [[degree(row, column) for column in columns] for row in rows]


def _prior(grid: Grid, row: int, columns: dict[int, str]) -> dict[str, float]:
    weights = {
        state: _weight(grid, row, column, grid.number(row, column), "A prior weight")
        for column, state in columns.items()
    }
    if not any(weights.values()):
        raise GriceError(f"{grid.place(row)}: Every state has prior 0. Make at least one positive.")
    return weights


def _weight(grid: Grid, row: int, column: int, number: float, what: str) -> float:
    if not 0 <= number < inf:
        raise GriceError(
            f"{grid.place(row, column)}: {what} must be finite, and 0 or more, not {label(number)}."
        )
    return number


def _cost(grid: Grid, row: int, column: int) -> float:
    cost = grid.number(row, column)
    if cost == -inf:
        raise GriceError(f"{grid.place(row, column)}: A cost cannot be −∞. Write a number.")
    return cost
