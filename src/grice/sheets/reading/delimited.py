"""Text files whose cells are parted by commas, semicolons, tabs or spaces."""

import csv
import io
import re
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, takewhile

from grice.errors import GriceError
from grice.sheets.reading.cells import is_numeral, is_truth_word
from grice.sheets.reading.grid import Grid
from grice.sheets.reading.lines import decode
from grice.sheets.reading.rows import ROWS_SAMPLED, Row, find_table

_DECLARED = re.compile(r'"?sep=([^"\w\r\n ])"?[\t;, ]*(?=[\r\n])', re.IGNORECASE)
_SPACED = re.compile(r'"[^"]*" "')
_COLUMN_LIST = "# Columns below this comment are as follows:\n"
_CELL_LIMIT = threading.Lock()  # the csv module has one limit for the whole process


def read_delimited(source: str, content: bytes) -> Grid:
    text = decode(content)
    declared = _DECLARED.match(text)
    lines = io.StringIO(text[declared.end() if declared else 0 :], newline=None).readlines()
    with _CELL_LIMIT:
        usual = csv.field_size_limit(max(len(text), csv.field_size_limit()))
        try:
            rows, separator = _read(source, lines, declared[1] if declared else None)
        finally:
            csv.field_size_limit(usual)
    return find_table(source, rows, separator)


def _read(source: str, lines: list[str], separator: str | None) -> tuple[list[Row], str]:
    """The rows, less the comments of a file that opens with some, and what parts their cells."""
    top = sum(1 for _ in takewhile(lambda line: line.isspace() or line[0] == "#", lines))
    first = top - 1 if 0 < top < len(lines) else 0  # the last line with a # may be the header
    sample = lines[first : first + 10 * ROWS_SAMPLED]
    separator = separator or _separator(source, sample)
    if _COLUMN_LIST in lines[:top] and re.match(r"\d+,", "".join(lines[top : top + 1])):
        raise GriceError(
            f"{source} is PCIbex's log of events, whose columns are named in comments. Keep the "
            "rows that hold a response, under one row of headings."
        )
    above = max((n + 1 for n in range(top) if lines[n].isspace()), default=0)
    one_column = set(_widths(sample[1:], separator)) == {1}  # then any comment has a row's layout
    candidates = range(above if one_column else 0, top)
    start = next((n for n in candidates if _is_header(lines[n], sample[1:], separator)), top)
    if above < start == top:
        _check_header_is_left(source, top, lines[top - 1 : top + 2], separator)
    commented, lines = "".join(lines[:start]).strip(), ["\n"] * start + lines[start:]
    try:
        rows = list(_rows(source, lines, separator))
    except GriceError as error:
        try:  # R writes \" for a quotation mark inside a cell
            rows = list(_rows(source, [line.replace('\\"', '""') for line in lines], separator))
        except GriceError:
            raise error from None
    if commented:  # a later line that starts with # is a row, if it has as many cells as one
        full = {len(row.cells) for row in rows[:2] if len(row.cells) > 1}
        rows[1:] = [
            r for r in rows[1:] if len(r.cells) in full or not re.match(r"#\s", lines[r.line - 1])
        ]
    return rows, separator


def _is_header(line: str, below: list[str], separator: str) -> bool:
    """Whether a line that starts with # is laid out as the rows below it, and not as prose."""
    first, _, rest = line.partition(separator)
    if first == "#":  # it heads the rows' numbers
        return separator != " " and bool(rest.strip(f"\n{separator}"))
    prose = [f"{separator} " in re.sub('"[^"]*"', "", each) for each in (line, *below[:1])]
    if ":" in first or prose == [True, False]:
        return False
    widths = set(_widths(below or [line], separator)) - {1} or {1}
    return not widths.isdisjoint(_widths([line], separator))


def _check_header_is_left(source: str, row: int, lines: list[str], separator: str) -> None:
    """Refuse a comment, the first of these lines, that may be the header of the figures below."""
    comment, *rows = [next(csv.reader([line], delimiter=separator), []) for line in lines]
    figures = [[is_numeral(cell) or is_truth_word(cell) for cell in cells] for cells in rows]
    alike = len(figures) == 2 and figures[0] == figures[1] and any(figures[0])
    if alike and (all(figures[0]) or len(comment) == len(rows[0])):
        raise GriceError(
            f"{source}, row {row}: This line starts with # as a comment does, but it may be the "
            f"header, since row {row + 1} holds figures. If it is the header, put quotes around "
            "its first cell. If it is a comment, put an empty line under it."
        )


def _separator(source: str, sample: list[str]) -> str:
    """The character that splits the most rows, and of those the most into as many cells.

    `csv.Sniffer` cannot do this job: titles, R's short header and decimal commas all mislead it.
    """

    def fit(separator: str) -> tuple[int, int]:
        widths = Counter(width for width in _widths(sample, separator) if width > 1)
        # With nothing to split, the file is one column of a plain CSV file.
        return widths.total(), max(widths.values(), default=int(separator == ","))

    best = max("\t;,", key=fit)  # the likelier a character is inside a cell, the later it comes
    # R's write.table parts cells by spaces. Without its quotes, a CSV file's spaces are text.
    if any(map(_SPACED.match, sample)):
        return max(best, " ", key=fit)
    named = source.lower().endswith((".csv", ".tsv"))
    return " " if not (named or fit(best)[0]) and min(_widths(sample, " "), default=0) > 1 else best


def _widths(lines: list[str], separator: str) -> list[int]:
    widths = []
    with suppress(GriceError):
        for row in islice(_rows("", lines, separator), ROWS_SAMPLED):
            widths.append(len(row.cells))
    return widths


def _rows(source: str, lines: list[str], separator: str) -> Iterator[Row]:
    """The rows that hold anything, each with the line on which it starts."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    start = width = 0
    try:
        for cells in reader:
            # Two stray quotes make one cell of all between them, though each stands in a full row.
            if reader.line_num > start + 1 and separator != " ":
                ends = lines[start], lines[reader.line_num - 1]
                prose = f"{separator} " if separator != "\t" else "\0"
                splits = min(line.count(separator) - line.count(prose) for line in ends)
                if splits >= max(min(width or len(cells), len(cells)) - 1, 1):
                    raise csv.Error(f"it joins this row to row {reader.line_num}")
            if any(stripped := tuple(map(str.strip, cells))):
                width = max(width, len(cells))
                yield Row(start + 1, stripped)
            start = reader.line_num
    except csv.Error as error:
        raise GriceError(
            f"{source}, row {start + 1}: A quotation mark is not closed, or is out of place "
            f'({error}). Put quotes around the whole cell, and write a quote inside it twice: "a '
            '""b"" c".'
        ) from None
