"""A user's table as it was read: raw cells that know where they came from."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field

from grice.errors import GriceError, brief
from grice.sheets.reading.cells import Vocabulary, is_blank

UNCOMPUTED = "=? (a formula that was never computed)"
"""What stands in a workbook's cell that has no value yet."""


@dataclass(frozen=True)
class Grid:
    """Columns of cells under a header. Methods take positions, from 0, in `columns`."""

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

    def cells(self, column: int) -> tuple[object, ...]:
        """A column that is to be used, and so must have its formulas computed."""
        cells = self.columns[column]
        if self.header_line and UNCOMPUTED in (headed := (self.header[column], *cells)):
            row = headed.index(UNCOMPUTED)
            raise GriceError(
                f"{self.place(row - 1 if row else None, column)}: The formula has never been "
                "computed. Open the workbook in a spreadsheet program, recalculate it and save it."
            )
        return cells

    def position(self, name: object) -> int:
        """The one column with this heading, matched as `Vocabulary` does."""
        headings = Vocabulary((h for h in self.header if not is_blank(h)), "a column")
        try:
            heading = self.located(None, None, headings.match, name)
        except GriceError as error:
            raise GriceError(f"{error}{self._doubt_about_header()}") from None
        first, *others = (n for n, other in enumerate(self.header) if other == heading)
        if others:
            raise GriceError(
                f"{self.place(None, others[0])}: {brief(heading)} already heads column "
                f"{self.column_numbers[first]}. Rename one of them."
            )
        return first

    def _doubt_about_header(self) -> str:
        """Why the header may not be the row that the user meant."""
        if self.separator and str(self.header[0]).startswith("#") and len(self.header) == 1:
            return " If this row is a comment and not the header, put an empty line under it."
        if self.separator and (self.header_line or 1) > 1:
            return (
                " What stands above this row was taken for a title or for comments. If the header "
                "starts with #, put quotes around its first cell."
            )
        return ""

    def located[T](
        self, row: int | None, column: int | None, read: Callable[..., T], *arguments: object
    ) -> T:
        """`read(*arguments)`, with this place in front of its error."""
        try:
            return read(*arguments)
        except GriceError as error:
            raise GriceError(f"{self.place(row, column)}: {error}") from None
