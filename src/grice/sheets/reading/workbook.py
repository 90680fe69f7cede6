"""Excel workbooks, through calamine."""

import io
import re
import unicodedata
from collections.abc import Hashable
from typing import Any
from zipfile import ZipFile

from python_calamine import CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from grice import limits
from grice.errors import GriceError, listed
from grice.sheets.reading.grid import Grid
from grice.sheets.reading.rows import Row, check_gaps, find_table

_FILLED_CELL = re.compile(rb' r="([A-Z]{1,7})([0-9]{1,10})"[^<>/]*>')
_UNCOMPUTED = re.compile(
    rb'<c r="(\w+)"(?![^<>]*t="str")[^<>]*><f[^<>]*>[^<]*</f>(?:<v ?/>|<v></v>)?</c>'
)


def read_workbook(source: str, content: bytes) -> Grid:
    try:
        _inspect(source, content)
        sheets = _filled_sheets(content)
    except (GriceError, KeyboardInterrupt, SystemExit, MemoryError):
        raise
    except BaseException as error:  # a panic in calamine's Rust code is not an Exception
        raise GriceError(
            f"{source} cannot be opened as a workbook ({error}). Save it again as xlsx, without a "
            "password, or as CSV."
        ) from error
    # Beside a sheet with a table, one that holds only lines of text is a note about it.
    tables = {name: rows for name, rows in sheets.items() if sum(r.filled > 1 for r in rows) > 1}
    sheets = tables or sheets
    if len(sheets) > 1:
        raise GriceError(
            f"{source} has several filled sheets: {listed(sheets)}. Hide or delete all but the "
            "one with the table, or save that one as CSV."
        )
    return find_table(source, next(iter(sheets.values()), []))


def _inspect(source: str, content: bytes) -> None:
    """Refuse what calamine would fill the memory with, or would read as empty cells."""
    with ZipFile(io.BytesIO(content)) as archive:
        size = sum(member.file_size for member in archive.infolist())
        if size > limits.file_bytes:
            problem = f"{source} unpacks to {size:,} bytes"
            raise limits.refusal("file_bytes", problem, "Save the table alone as CSV")
        for member in archive.infolist():
            with archive.open(member) as part:
                xml = part.read(member.file_size + 1)
            if b"sheetData" not in xml:
                continue
            if cells := _FILLED_CELL.findall(xml):
                height = max(int(row) for _, row in cells)
                width = max(map(_column_number, {letters for letters, _ in cells}))
                check_gaps(source, height, width, len(cells))
            if b"</f>" in xml and (formula := _UNCOMPUTED.search(xml)):
                raise GriceError(
                    f"{source}, cell {formula[1].decode()}: The formula has never been computed. "
                    "Open the workbook in a spreadsheet program and save it."
                )


def _column_number(letters: bytes) -> int:
    number = 0
    for letter in letters:
        number = 26 * number + letter - ord("A") + 1
    return number


def _filled_sheets(content: bytes) -> dict[str, list[Row]]:
    """The rows of each visible sheet that holds anything."""
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
    sheets = {}
    for sheet in workbook.sheets_metadata:
        if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible:
            loaded = workbook.get_sheet_by_name(sheet.name, load_merged_cells=False)
            table: list[list[Any]] = loaded.to_python(skip_empty_area=False, preserve_errors=True)
            rows = [Row(line, list(map(_cell, cells))) for line, cells in enumerate(table, 1)]
            if any(row.filled for row in rows):
                sheets[sheet.name] = rows
    return sheets


def _cell(cell: Hashable) -> Hashable:
    """A cell as the user sees it: 3 rather than 3.0, and an error as its text, such as #N/A."""
    if isinstance(cell, str):
        return unicodedata.normalize("NFC", cell.strip())
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53:
        return int(cell)
    return cell.value if isinstance(cell, CellError) else cell
