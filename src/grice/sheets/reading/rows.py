"""Finding the table among a file's rows: under any title, and between empty rows and columns."""

import re
from collections.abc import Hashable, Sequence
from itertools import chain
from typing import NamedTuple

from grice import limits
from grice.errors import GriceError, brief
from grice.sheets.reading.grid import Grid

ROWS_SAMPLED = 100
_BYTES_A_GAP = 8
_IMPORT_ID = re.compile(r"""\{["']ImportId["']:""")


class Row(NamedTuple):
    line: int
    cells: Sequence[Hashable]
    """An empty cell is ''."""

    @property
    def filled(self) -> int:
        return len(self.cells) - self.cells.count("")


def find_table(source: str, rows: list[Row], separator: str | None = None) -> Grid:
    # Gorilla's exports close with END OF FILE.
    unsure = "", "END OF FILE"
    rows = [r for r in rows if r.cells[0] not in unsure or r.filled > (r.cells[0] != "")]
    if not rows:
        raise GriceError(f"{source} is empty. It needs a header row, and rows under it.")
    (header_line, header), *body = rows[_title_rows(rows[:ROWS_SAMPLED]) :]
    del body[: _question_rows(header, body)]
    if not body:
        raise GriceError(f"{source} has no rows under its header, row {header_line}. Add some.")
    if _has_row_names(source, header, body):
        header = ["", *header]
    width = len(header)
    listed = [row.cells for row in body]
    ragged = set(map(len, listed)) != {width}
    for line, cells in body if ragged else ():
        if len(cells) > width and (extra := [cell for cell in cells[width:] if cell != ""]):
            raise GriceError(
                f"{source}, row {line}: {brief(extra[0])} lies beyond the last column of the "
                f"header, row {header_line}. Put quotes around any cell that holds {separator!r}, "
                "or give every column a heading."
            )
    check_gaps(source, len(body), width, sum(map(len, listed)))
    if ragged:
        listed = [(*cells[:width], *[""] * (width - len(cells))) for cells in listed]
    flat = tuple(chain(header, chain.from_iterable(listed)))
    columns = (flat[at::width] for at in range(width))
    kept = {n: cells for n, cells in enumerate(columns, 1) if cells.count("") < len(cells)}
    return Grid(
        source,
        header=tuple(cells[0] for cells in kept.values()),
        columns=tuple(cells[1:] for cells in kept.values()),
        lines=tuple([row.line for row in body]),
        column_numbers=tuple(kept),
        header_line=header_line,
        separator=separator,
    )


def check_gaps(source: str, height: int, width: int, cells: int) -> None:
    """Refuse a small file whose few cells lie so far apart that the table would be huge."""
    if (height * width - cells) * _BYTES_A_GAP > limits.file_bytes:
        size = height * width * _BYTES_A_GAP
        raise limits.refusal(
            "file_bytes",
            f"{source} spans {height:,} rows and {width:,} columns, which take {size:,} bytes",
            "Delete any stray cells far from the table",
        )


def _title_rows(rows: list[Row]) -> int:
    """How many rows stand above the header.

    A title is a lone cell. Rows such as 'Exported, 3 May' count too if an empty row follows them.
    A truth table's header is no title, though its empty corner leaves it a cell short.
    """
    width = max(row.filled for row in rows)
    left = min(_indent(row) for row in rows if row.filled == width)
    count = 0
    for index, row in enumerate(rows):
        short = row.filled < width - 1
        at_left = _indent(row) <= left
        if row.filled == 1 and (short or (at_left and width > 1)):
            count += count == index
        elif not (row.filled == 2 and short and at_left):
            break
        if rows[index + 1].line > row.line + 1:
            count = index + 1
    return count


def _question_rows(header: Sequence[Hashable], body: list[Row]) -> int:
    """How many more rows of headings Qualtrics wrote: the questions and, in text, their ids."""
    for count, row in enumerate(body[:2], 1):
        if any(_IMPORT_ID.match(str(cell)) for cell in row.cells):
            return count
    pairs = {pair for row in body[:1] for pair in zip(header, row.cells, strict=False)}
    return int(bool(pairs & {("StartDate", "Start Date"), ("ResponseId", "Response ID")}))


def _indent(row: Row) -> int:
    return next(index for index, cell in enumerate(row.cells) if cell != "")


def _has_row_names(source: str, header: Sequence[Hashable], body: list[Row]) -> bool:
    """Whether, as from R's write.table, each row starts with a name that has no heading."""
    if not (
        header[0] != ""
        and all(len(cells) == len(header) + 1 for _, cells in body)
        and any(cells[-1] != "" for _, cells in body)
    ):
        return False
    lines: dict[Hashable, int] = {}
    for line, (name, *_) in body:
        if lines.setdefault(name, line) != line:
            raise GriceError(
                f"{source}, row {line}, column 1: {brief(name)} is repeated from row "
                f"{lines[name]}. The header is one cell short, so this column should name each row "
                "once. Rename the row, add the missing heading, or quote cells with decimal commas."
            )
    return True
