"""One column of the data, and the values that its cells stand for.

Values in memory stand for themselves. A file's column is read as truth values or numbers if all its
cells are such, gaps apart, and otherwise as text. An annotation says otherwise.
"""

from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import suppress
from enum import EnumType
from functools import cached_property
from inspect import Parameter
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NamedTuple, Union, get_args, get_origin

import numpy as np

from grice.errors import GriceError, brief
from grice.maths.arrays import Array
from grice.probability.domain import Domain
from grice.probability.numbers import is_number
from grice.probability.values import Value, freeze_all
from grice.sheets import label
from grice.sheets.reading import Grid, Vocabulary, is_blank, read_number, read_truth
from grice.sheets.reading.cells import are_plain, decimal_marks, is_gap, is_numeral, is_truth_word

ABSENT: Any = Parameter.empty


class Reading(NamedTuple):
    """How one column was read."""

    heading: Hashable
    kind: str
    matched: tuple[tuple[Value, Value], ...] = ()
    """Each cell that was taken for a value with another spelling, and that value."""
    idle: bool = False
    """Whether it made no difference to the predictions."""


class Word(str):
    """A text such as "no" in a file's column of yes and no. Python would take it for true."""

    __slots__ = ()

    def __bool__(self) -> bool:
        raise GriceError(
            f"{self!r} was read as text, which counts as true. For truth values, annotate the "
            "function's parameter, as in `def predict(primed: bool)`, or write TRUE and FALSE."
        )


class Column:
    """Its distinct `cells`, and in `codes` each row's position among them."""

    def __init__(self, grid: Grid, position: int, source: Literal["file", "frame", "dict"]) -> None:
        self.grid, self.position, self.source = grid, position, source
        self.heading, cells = grid.header[position], grid.cells(position)
        keys: list[Value] = freeze_all(cells)
        if len(set(map(type, cells))) > 1:  # True is not 1
            keys = [(isinstance(key, bool), None if _is_nan(key) else key) for key in keys]
        self.codes = Domain.of(keys)[1]
        self.cells = [cells[row] for row in np.unique(self.codes, return_index=True)[1]]

    def cell(self, row: int) -> Value:
        return self.cells[self.codes[row]]

    def error(self, row: int, problem: object) -> GriceError:
        return GriceError(f"{self.grid.place(row, self.position)}: {problem}")

    def number(self, cell: Value) -> float:
        return read_number(cell, self._decimal) if isinstance(cell, str) else read_number(cell)

    @cached_property
    def numbers(self) -> Array:
        """Each distinct cell as a number, or else NaN."""
        with suppress(ValueError, OverflowError):
            if self._is_plain or {*map(type, self.cells)} <= {float, int}:
                return np.array(self.cells, float)
        found = np.full(len(self.cells), np.nan)
        for at, cell in enumerate(self.cells):
            with suppress(GriceError):
                found[at] = self.number(cell)
        return found

    def match(self, cell: Value, labels: Vocabulary) -> Value:
        return labels.match(cell, self._decimal)

    def respelt(self, pairs: Iterable[tuple[Value, Value]]) -> tuple[tuple[Value, Value], ...]:
        """Of cells and the labels that they were taken for, those that are spelt otherwise."""
        found = {}
        for cell, value in pairs:
            same = label(cell) == label(value) if self.source == "file" else cell == value
            if same is False and not isinstance(value, bool) and not is_blank(cell):
                found[label(cell), label(value)] = cell, value
        return tuple(found.values())

    @cached_property
    def kind(self) -> str:
        """What the column holds, by its own cells."""
        cells = [cell for cell in self.cells if not is_gap(cell)]
        if self.source != "file":
            kinds = {_kind_of(cell) for cell in self.cells if not is_blank(cell)}
            return kinds.pop() if len(kinds) == 1 else "given"
        if cells and all(map(is_truth_word, cells)):
            return "truth values"
        commas = [cell for cell in cells if isinstance(cell, str) and "," in cell]
        # Between commas, "1,2" is likelier a label than a number.
        decimal = any(cell.startswith(("0,", "-0,")) or "." in cell for cell in commas)
        lists = self.grid.separator == "," and commas and not decimal
        if cells and all(map(is_numeral, cells)) and not lists:
            return "numbers"
        return "text" if all(isinstance(c, str | int | float) for c in cells) else "given"

    def why_text(self) -> str:
        """A sentence that names the odd cell, if most of the rows hold numbers."""
        odd = np.array([not (is_numeral(cell) or is_gap(cell)) for cell in self.cells])[self.codes]
        if not 0 < odd.mean() < 0.5:
            return ""
        row = int(odd.argmax())
        return f" {self.grid.place(row, self.position)}: {brief(self.cell(row))} is no number."

    def reader(
        self, annotation: Any = ABSENT, default: Any = ABSENT
    ) -> tuple[str, Callable[[Value], Value]]:
        """What to call the reading, and the value of a cell for a function's parameter."""
        options = _options(annotation)
        declared = [pair for pair in map(self._as, options) if pair]
        if len(declared) < sum(option is not NoneType for option in options):
            declared = []
        declared.sort(key=lambda pair: pair[0] == "text")  # anything can be read as text
        kind = " or ".join(name for name, _ in declared) or self.kind
        readers = [read for _, read in declared] or [self._plain]
        spelt_gaps = (declared or self.source == "file") and kind in ("truth values", "numbers")

        def value(cell: Value) -> Value:
            if not (is_gap(cell) if spelt_gaps else is_blank(cell)):
                return _first_reading(readers, cell)
            if default is not ABSENT:
                return default
            if NoneType in options:
                return None
            if isinstance(cell, str) and (declared or self.source != "file"):
                with suppress(GriceError):
                    return _first_reading(readers, cell)
            if cell is None and self.source == "dict":
                return None
            raise self._gap(cell, kind)

        return kind, value

    def _gap(self, cell: Value, kind: str) -> GriceError:
        problem = "The cell is empty" if is_blank(cell) else f"{brief(cell)} is a gap among {kind}"
        pandas = " (pandas reads NA, null and None as gaps unless keep_default_na=False.)"
        return GriceError(
            f"{problem}. Fill it in, or remove the row. If it is so by design, give the function's "
            "parameter a default; if it is a label, annotate the parameter as str."
            + pandas
            * (self.source == "frame")
        )

    def _as(self, annotation: Any) -> tuple[str, Callable[[Value], Value]] | None:
        """The reading that an annotation asks for, if it asks for any."""
        if annotation is str:
            return "text", _text
        if annotation is bool:
            return "truth values", read_truth
        if annotation is float:
            return "numbers", lambda cell: cell if self._is_given(cell) else self.number(cell)
        if annotation is int:
            return "numbers", self._whole
        if isinstance(annotation, EnumType):
            members: list[Any] = list(annotation)
            by_value = {m.value: m for m in members if isinstance(m.value, Hashable)}
            names, values = (Vocabulary(v, f"a {annotation.__name__}") for v in (members, by_value))
            readers = [
                lambda cell: (
                    annotation(cell) if cell in list(by_value) else self.match(cell, names)
                ),
                lambda cell: by_value[self.match(cell, values)],
            ]
            return annotation.__name__, lambda cell: _first_reading(readers, cell)
        if get_origin(annotation) is Literal:
            labels = Vocabulary(get_args(annotation), "one of the annotation's labels")
            return "labels", lambda cell: self.match(cell, labels)
        return None

    def _is_given(self, cell: Value) -> bool:
        return self.source != "file" and is_number(cell)

    def _whole(self, cell: Value) -> int:
        if type(cell) is int or (isinstance(cell, str) and cell.isdecimal() and len(cell) < 99):
            return int(cell)
        if not (number := self.number(cell)).is_integer():
            raise GriceError(f"{brief(cell)} is not a whole number.")
        return int(number)

    def _plain(self, cell: Value) -> Value:
        if self.source != "file" or self.kind == "given":
            return cell
        if self.kind == "truth values":
            return read_truth(cell)
        if self.kind == "numbers":
            return self._whole(cell) if self._all_whole else self.number(cell)
        return Word(_text(cell)) if self._truths.get(cell) is False else _text(cell)

    @cached_property
    def _is_plain(self) -> bool:
        """Whether all cells are numerals such as 12 and 0.5, which need no closer look."""
        return are_plain(self.cells) and any(decimal_marks(str(c)) == "." for c in self.cells)

    @cached_property
    def _all_whole(self) -> bool:
        for cell in self.cells:
            with suppress(GriceError):
                if not self.number(cell).is_integer():
                    return False
        return True

    @cached_property
    def _truths(self) -> dict[Value, bool]:
        """The cells that spell a truth value, if the column looks as though it were about truth."""
        found = {}
        for cell in self.cells:
            with suppress(GriceError):
                found[cell] = read_truth(cell)
        return found if any(found.values()) or len(found) == len(self.cells) else {}

    @cached_property
    def _decimal(self) -> str:
        """The decimal mark that the column's own cells show, or else the usual one for its file.

        Both, if that leaves a cell such as 2.000 in doubt. Other columns can raise the doubt, but
        never settle it.
        """
        marks = {cell: decimal_marks(cell) for cell in self.cells if isinstance(cell, str)}
        if len(shown := set(marks.values()) - {"", ".,"}) == 1:
            return shown.pop()
        usual, other = ",." if self.grid.separator == ";" else ".,"
        if not (open_cells := [cell for cell, mark in marks.items() if mark == ".,"]):
            return usual
        elsewhere = {c for cells in self.grid.columns for c in cells if isinstance(c, str)}
        if self.grid.separator == ",":
            elsewhere = {cell for cell in elsewhere if cell.startswith(("0,", "-0,"))}
        # Whoever writes 500 for a whole number does not write 2.000 for one.
        grouped = any(map(str.isdecimal, marks)) and any(c.endswith("000") for c in open_cells)
        clash = any(other in cell and decimal_marks(cell) == other for cell in elsewhere)
        return ".," if grouped or clash or any(other in c for c in open_cells) else usual


def _is_nan(cell: Value) -> bool:
    return isinstance(cell, float) and cell != cell


def _text(cell: Value) -> Value:
    return label(cell) if isinstance(cell, int | float) else cell


def _kind_of(cell: Value) -> str:
    if isinstance(cell, bool | np.bool_):
        return "truth values"
    return "text" if isinstance(cell, str) else "numbers" if is_number(cell) else "given"


def _options(annotation: Any) -> Sequence[Any]:
    origin, parts = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return _options(parts[0])
    if origin in (Union, UnionType):
        return [option for part in parts for option in _options(part)]
    return [annotation]


def _first_reading(readers: Sequence[Callable[[Value], Value]], cell: Value) -> Value:
    for read in readers[:-1]:
        with suppress(GriceError):
            return read(cell)
    return readers[-1](cell)
