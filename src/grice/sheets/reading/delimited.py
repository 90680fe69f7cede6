"""CSV and TSV files."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from grice.errors import GriceError
from grice.sheets.reading.grid import Grid
from grice.sheets.reading.rows import Row, find_table

_SEPARATORS = "\t;,"  # the likelier a character is inside a cell, the later it comes
_DECLARED = re.compile(r'"?sep=([^"\w\r\n ])"?[\t;, ]*(?=[\r\n])', re.IGNORECASE)
_ROWS_SAMPLED = 100
_CHARACTERS_SAMPLED = 1_000_000


def read_delimited(source: str, content: bytes) -> Grid:
    remedy = "Save it as 'CSV UTF-8' or as xlsx."
    try:
        text = unicodedata.normalize("NFC", content.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        line = len(error.object[: error.start + 1].splitlines())
        raise GriceError(f"{source}, row {line}: This is not UTF-8 text. {remedy}") from None
    if "\0" in text:
        raise GriceError(f"{source} holds null characters, so it is not plain text. {remedy}")
    if declared := _DECLARED.match(text):
        separator, text = declared[1], text[declared.end() :]
    else:
        sample = text[:_CHARACTERS_SAMPLED]
        separator = max(_SEPARATORS, key=lambda candidate: _fit(sample, candidate))
    return find_table(source, list(_rows(source, text, separator)), separator)


def _fit(sample: str, separator: str) -> tuple[int, int]:
    """How many of the first rows a separator splits, and how many into the same number of cells.

    `csv.Sniffer` cannot do this job: titles, R's short header and decimal commas all mislead it.
    """
    widths: Counter[int] = Counter()
    with suppress(GriceError):
        for row in islice(_rows("", sample, separator), _ROWS_SAMPLED):
            if len(row.cells) > 1:
                widths[len(row.cells)] += 1
    # With nothing to split, the file is one column of a plain CSV file.
    return widths.total(), max(widths.values(), default=int(separator == ","))


def _rows(source: str, text: str, separator: str) -> Iterator[Row]:
    """The rows that hold anything, each with the line on which it starts."""
    lines = io.StringIO(text, newline=None)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            if any(stripped := [cell.strip() for cell in cells]):
                yield Row(line, stripped)
            line = reader.line_num + 1
    except csv.Error as error:
        raise GriceError(
            f"{source}, row {line}: A quotation mark is not closed, or is out of place ({error}). "
            'Put quotes around the whole cell, and write a quote inside it twice: "a ""b"" c".'
        ) from None
