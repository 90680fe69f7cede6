"""Excel workbooks, through calamine."""

import io
import re
import unicodedata
from bisect import bisect_left
from collections.abc import Hashable
from dataclasses import replace
from typing import Any
from zipfile import ZipFile

from python_calamine import CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from grice import limits
from grice.errors import GriceError, listed
from grice.sheets.reading.grid import UNCOMPUTED, Grid
from grice.sheets.reading.rows import Row, check_gaps, find_table

Range = tuple[tuple[int, int], tuple[int, int]]

_FILLED_CELL = re.compile(rb' r="([A-Z]{1,7})([0-9]{1,10})"[^<>/]*>')
_RECALCULATE = re.compile(rb'fullCalcOnLoad="(?:1|true)"')
_FORMULA = rb'(<c r="\w+")(?![^<>]*t="str")[^<>]*><f[^<>]*>(?:[^<]*</f>)?(?:<v ?/>|<v>%s</v>)?</c>'


def read_workbook(source: str, content: bytes) -> Grid:
    try:
        sheets = _filled_sheets(_prepared(source, content))
    except GriceError, KeyboardInterrupt, SystemExit, MemoryError:
        raise
    except BaseException as error:  # a panic in calamine's Rust code is not an Exception
        raise GriceError(
            f"{source} cannot be opened as a workbook ({error}). Save it again as xlsx, without a "
            "password, or as CSV."
        ) from error
    # Beside a sheet with a table, one that holds only lines of text is a note about it.
    tables = [name for name, (rows, _) in sheets.items() if sum(r.filled > 1 for r in rows) > 1]
    names = tables or list(sheets)
    if len(names) > 1:
        raise GriceError(
            f"{source} has several filled sheets: {listed(names)}. Hide or delete all but the "
            "one with the table, or save that one as CSV."
        )
    rows, merged = sheets[names[0]] if names else ([], [])
    return _unmerged(find_table(source, rows), rows, merged)


def _prepared(source: str, content: bytes) -> io.BytesIO:
    """The workbook, if it fits in memory, with a mark on each formula that has no result.

    Such a formula is stored with no value, or with 0 and a request to calculate it on opening.
    """
    with ZipFile(io.BytesIO(content)) as archive:
        size = sum(member.file_size for member in archive.infolist())
        if size > limits.file_bytes:
            problem = f"{source} unpacks to {size:,} bytes"
            raise limits.refusal("file_bytes", problem, "Save the table alone as CSV")
        parts = {m.filename: archive.open(m).read(m.file_size + 1) for m in archive.infolist()}
    formula = _FORMULA % (b"0?" if _RECALCULATE.search(parts.get("xl/workbook.xml", b"")) else b"")
    mark = rb'\1 t="str"><v>%s</v></c>' % UNCOMPUTED.encode()
    with ZipFile(prepared := io.BytesIO(), "w") as archive:
        for name, xml in parts.items():
            if b"sheetData" in xml and (cells := _FILLED_CELL.findall(xml)):
                height = max(int(row) for _, row in cells)
                width = max(map(_column_number, {letters for letters, _ in cells}))
                check_gaps(source, height, width, len(cells))
            archive.writestr(name, re.sub(formula, mark, xml) if b"</f>" in xml else xml)
    return io.BytesIO(prepared.getvalue())


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters[::-1]))


def _filled_sheets(file: io.BytesIO) -> dict[str, tuple[list[Row], list[Range]]]:
    """The rows and the merged ranges of each visible sheet that holds anything."""
    workbook = CalamineWorkbook.from_filelike(file)
    sheets = {}
    for sheet in workbook.sheets_metadata:
        if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible:
            loaded = workbook.get_sheet_by_name(sheet.name, load_merged_cells=True)
            table: list[list[Any]] = loaded.to_python(skip_empty_area=False, preserve_errors=True)
            rows = [Row(line, list(map(_cell, cells))) for line, cells in enumerate(table, 1)]
            if any(row.filled for row in rows):
                sheets[sheet.name] = rows, loaded.merged_cell_ranges
    return sheets


def _cell(cell: Hashable) -> Hashable:
    """A cell as the user sees it: 3 rather than 3.0, and an error as its text, such as #N/A."""
    if isinstance(cell, str):
        return unicodedata.normalize("NFC", cell.strip())
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53:
        return int(cell)
    return cell.value if isinstance(cell, CellError) else cell


def _unmerged(grid: Grid, rows: list[Row], merged: list[Range]) -> Grid:
    """Below the header, give every cell of a merged range the value that the range shows."""
    columns = dict(zip(grid.column_numbers, map(list, grid.columns), strict=True))
    for (top, left), (bottom, right) in merged:  # these count from 0, and the grid from 1
        if (grid.header_line or 0) <= top < len(rows) and left < len(rows[top].cells):
            start, stop = bisect_left(grid.lines, top + 1), bisect_left(grid.lines, bottom + 2)
            for number in (n for n in columns if left < n <= right + 1):
                columns[number][start:stop] = [rows[top].cells[left]] * (stop - start)
    return replace(grid, columns=tuple(map(tuple, columns.values())))
