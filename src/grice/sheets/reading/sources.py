"""Where a table comes from: a file, a DataFrame or a dict of columns."""

import sys
from collections.abc import Hashable, Iterable, Mapping, Set
from os import PathLike
from pathlib import Path
from typing import Any

from grice import limits
from grice.errors import GriceError, brief, suggest
from grice.sheets.reading.grid import Grid
lazy from grice.sheets.reading.delimited import read_delimited
lazy from grice.sheets.reading.workbook import read_workbook

_WORKBOOKS = {".xlsx", ".xlsm"}
_OTHER_FORMATS = {".xls", ".xlsb", ".ods", ".numbers", ".json", ".parquet", ".rds", ".gz", ".zip"}


def read_table(source: object) -> Grid:
    """Read a path to a CSV, TSV or xlsx file, a DataFrame, or a dict of columns.

    From a file, titles, comments, empty rows and columns, spaces around a cell, and the rows that
    Qualtrics and Gorilla add are left out. Row names, as R and pandas write them, are a first
    column headed ''. No word, be it none, null or NA, counts as missing.
    """
    if isinstance(source, str | PathLike):
        return _read_file(Path(source).expanduser())
    if isinstance(source, Mapping):
        return _from_columns(source.items())
    if "pandas" in sys.modules and isinstance(source, sys.modules["pandas"].DataFrame):
        return _from_frame(source)
    raise GriceError(
        f"A {type(source).__name__} cannot be read as a table. Give a dict of columns, a pandas "
        "DataFrame, or the path to a CSV, TSV or xlsx file."
    )


def read_bytes(path: Path) -> bytes:
    """A user's file, if it is there and within the limit on size."""
    source = str(path)
    try:
        _check_size(source, path.stat().st_size)
        with path.open("rb") as file:
            content = file.read(limits.file_bytes + 1)  # a pipe has no size to check beforehand
    except FileNotFoundError:
        alike = (p.name for p in path.parent.glob("*") if p.suffix.lower() == path.suffix.lower())
        nearest = suggest(path.name, alike)
        advice = nearest if nearest.endswith("?") else "Check its name and folder."
        raise GriceError(f"There is no file {brief(source)}. {advice}") from None
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", error)
        raise GriceError(f"Cannot read {brief(source)}: {cause}.") from None
    _check_size(source, len(content))
    return content


def _read_file(path: Path) -> Grid:
    source, suffix = str(path), path.suffix.lower()
    if suffix in _OTHER_FORMATS:
        raise GriceError(f"{source} is a {suffix} file. Save the table as CSV, TSV or xlsx.")
    content = read_bytes(path)
    if suffix in _WORKBOOKS:
        return read_workbook(source, content)
    try:
        return read_delimited(source, content)
    except UnicodeError as error:
        remedy = "Save it as 'CSV UTF-8' or as xlsx."
        raise GriceError(f"{source} is not plain text: {error}. {remedy}") from None


def _check_size(source: str, size: int) -> None:
    if size > limits.file_bytes:
        way_out = "Keep only the columns that the model needs"
        raise limits.refusal("file_bytes", f"{source} has {size:,} bytes", way_out)


def _from_frame(frame: Any) -> Grid:
    """The columns, after those levels of the index that are more than row numbers."""
    levels = (frame.index.get_level_values(n) for n in range(frame.index.nlevels))
    index = [
        ("" if level.name is None else level.name, level)
        for level in levels
        if level.name not in frame.columns and (level.name is not None or level.dtype.kind != "i")
    ]
    return _from_columns([*index, *frame.items()])


def _from_columns(named: Iterable[tuple[Hashable, object]]) -> Grid:
    pairs = [(name, _cells(name, column)) for name, column in named]
    if not any(cells for _, cells in pairs):
        raise GriceError("The data have no rows. Each column needs a cell for every row.")
    header, columns = zip(*pairs, strict=True)
    for name, cells in pairs:
        if len(cells) != len(columns[0]):
            raise GriceError(
                f"The data's columns differ in length: {brief(header[0])} has {len(columns[0])} "
                f"cells and {brief(name)} has {len(cells)}. Each needs a cell for every row."
            )
    return Grid(
        "the data", header, columns, range(1, len(columns[0]) + 1), range(1, len(pairs) + 1)
    )


def _cells(name: Hashable, column: Any) -> tuple[object, ...]:
    """A copy of a column as plain Python values, with None for those that pandas calls missing."""
    times = getattr(getattr(column, "dtype", None), "kind", "") in ("m", "M")  # tolist counts ns
    cells = column.tolist() if hasattr(column, "tolist") and not times else column
    if isinstance(cells, str | bytes | Mapping | Set) or not isinstance(cells, Iterable):
        raise GriceError(
            f"The data's column {brief(name)} is {brief(column)}. Give a list of its cells."
        )
    if hasattr(column, "isna") and any(gaps := list(column.isna())):
        return tuple(None if gap else cell for cell, gap in zip(cells, gaps, strict=True))
    return tuple(cells)
