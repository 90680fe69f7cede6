"""A user's table as it was read: raw cells that know where they came from."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeVar

from grice.errors import GriceError, brief
from grice.sheets.reading.cells import (
    Vocabulary,
    is_blank,
    read_degree,
    read_number,
    read_truth,
    readings,
)

T = TypeVar("T")


@dataclass(frozen=True)
class Grid:
    """Columns of cells under a header. Methods take positions, from 0, in `columns`.

    Each way of reading a cell raises a `GriceError` that names the user's own row and column.
    """

    source: str
    """The file's name, or 'the data'."""
    header: tuple[Hashable, ...]
    """One heading a column; '' where there is none, as in a truth table's corner."""
    columns: tuple[tuple[object, ...], ...] = field(repr=False)
    """Text from a CSV file; also numbers and truth values from xlsx; anything from memory."""
    lines: Sequence[int] = field(repr=False)
    """Each row's number, from 1, in the file or among the rows in memory."""
    column_numbers: Sequence[int] = field(repr=False)
    """Each column's number, from 1, counting the empty columns that were left out."""
    header_line: int | None = None
    """The header's row in the file. Any text above it was taken for a title."""
    separator: str | None = None

    def place(self, row: int | None, column: int | None = None) -> str:
        """Where a cell is, as in "trials.csv, row 7, column 'word'". Row None is the header."""
        line = self.header_line if row is None else self.lines[row]
        parts = [self.source, "header" if line is None else f"row {line}"]
        if column is not None:
            name = self.header[column]
            by_name = row is not None and not is_blank(name) and self.header.count(name) == 1
            parts.append(f"column {brief(name) if by_name else self.column_numbers[column]}")
        return ", ".join(parts)

    def position(self, name: object) -> int:
        """The one column with this heading, matched as `Vocabulary` does."""
        headings = Vocabulary((h for h in self.header if not is_blank(h)), "a column")
        heading = self._located(None, None, headings.match, name)
        first, *others = (n for n, other in enumerate(self.header) if other == heading)
        if others:
            raise GriceError(
                f"{self.place(None, others[0])}: {brief(heading)} already heads column "
                f"{self.column_numbers[first]}. Rename one of them."
            )
        return first

    def number(self, row: int, column: int) -> float:
        return self._located(row, column, read_number, self.columns[column][row], self.decimal)

    def truth(self, row: int, column: int) -> bool:
        return self._located(row, column, read_truth, self.columns[column][row])

    def degree(self, row: int, column: int) -> float:
        """A number, or a truth value as 1 or 0."""
        return self._located(row, column, read_degree, self.columns[column][row], self.decimal)

    def match(self, row: int, column: int, known: Vocabulary) -> Hashable:
        return self._located(row, column, known.match, self.columns[column][row], self.decimal)

    @cached_property
    def decimal(self) -> str | None:
        """The decimal mark, if cells such as 0,5 or else semicolons between cells show it."""
        texts = {c for column in self.columns for c in column if isinstance(c, str)}
        if self.separator == ",":  # here "1,2" is likelier a label than a sign of decimal commas
            texts = {text for text in texts if "," not in text or text.startswith(("0,", "-0,"))}
        marks = {m for m in ".," if any(m in t and list(readings(t)) == [m] for t in texts)}
        if not marks and self.separator == ";":
            return ","
        return marks.pop() if len(marks) == 1 else None

    def _located(
        self, row: int | None, column: int | None, read: Callable[..., T], *arguments: object
    ) -> T:
        try:
            return read(*arguments)
        except GriceError as error:
            raise GriceError(f"{self.place(row, column)}: {error}") from None
