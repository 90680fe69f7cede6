"""A game from a spreadsheet: utterances down, states across, a `prior` row and a `cost` column."""

from collections.abc import Callable, Sequence
from math import inf
from pathlib import Path

from grice import Game, Table
from grice.errors import GriceError, brief
from grice.sheets import label
from grice.sheets.reading import Grid, is_blank, read_degree, read_table

_PRIOR, _COST = ("prior", "priors"), ("cost", "costs")
_UTTERANCE = ("utterance", "utterances")
_NOTHING = ("na", "n/a", "#n/a", "nan", "null", "-", "–", "—", "0", "0.0", "0,0")
_LAYOUT = "Put utterances down the first column and states across the top"


def read_truth_table(path: Path) -> Game:
    grid = read_table(path)
    first = int(_has_row_numbers(grid))
    words = _labels(grid.columns[first], "utterance", lambda row: grid.place(row, first))
    heads = _labels(grid.header[first + 1 :], "state", lambda n: grid.place(None, first + 1 + n))
    rows, columns = dict(enumerate(words)), dict(enumerate(heads, first + 1))

    for row in _named(_COST, rows):
        raise GriceError(f"{grid.place(row, first)}: Costs need a column, not a row. {_LAYOUT}.")
    for column in _named(_PRIOR, columns):
        raise GriceError(
            f"{grid.place(None, column)}: The prior needs a row, not a column. {_LAYOUT}."
        )
    prior = _take(_PRIOR, rows, lambda row: grid.place(row, first))
    cost = _take(_COST, columns, lambda column: grid.place(None, column))
    if not rows or not columns:
        raise GriceError(f"{grid.source} has no {'states' if rows else 'utterances'}. {_LAYOUT}.")
    if prior is not None and cost is not None:
        _check_corner(grid, prior, cost)

    degrees = _degrees(grid, list(rows), list(columns))
    meanings = Table(degrees, utterance=rows.values(), state=columns.values())
    weights = list(columns.values()) if prior is None else _prior(grid, prior, columns)
    costs = None if cost is None else {word: _cost(grid, row, cost) for row, word in rows.items()}
    return Game(weights, meanings, cost=costs)


def _has_row_numbers(grid: Grid) -> bool:
    """Whether, as R and pandas do by default, a column without a heading numbers the rows."""
    if len(grid.header) < 3 or not is_blank(grid.header[0]):
        return False
    numbers, others = grid.columns[:2]
    return all(str(cell).isdecimal() for cell in numbers) and (
        _text(grid.header[1]).casefold() in _UTTERANCE
        or 2 * sum(map(_is_word, others)) > len(others)
    )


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


def _labels(cells: Sequence[object], kind: str, place: Callable[[int], str]) -> list[str]:
    positions: dict[str, int] = {}
    for position, cell in enumerate(cells):
        if is_blank(cell):
            raise GriceError(f"{place(position)}: The {kind} has no name. Give it one.")
        earlier = positions.setdefault(_text(cell), position)
        if earlier != position:
            raise _repeated(_text(cell), place(position), place(earlier))
    return list(positions)


def _repeated(text: str, here: str, earlier: str) -> GriceError:
    return GriceError(f"{here}: {brief(text)} is also at {earlier}. Rename or remove one.")


def _named(names: Sequence[str], labels: dict[int, str]) -> list[int]:
    return [position for position, text in labels.items() if text.casefold() in names]


def _take(names: Sequence[str], labels: dict[int, str], place: Callable[[int], str]) -> int | None:
    """Remove the prior or the cost from among the labels, and say where it is."""
    found = _named(names, labels)
    if len(found) > 1:
        raise _repeated(labels[found[1]], place(found[1]), place(found[0]))
    if not found:
        return None
    del labels[found[0]]
    return found[0]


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
