"""Sheets as data for other programs, at full precision."""

import csv
import io
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from grice.sheets.figures import Probability, in_full
from grice.sheets.labels import labels
from grice.sheets.layout import header, spell_rows
from grice.sheets.sheet import Sheet

if TYPE_CHECKING:
    from pandas import DataFrame, Index

# Counting apostrophes already in front keeps the labels =x and '=x apart.
_FORMULA = re.compile(r"[\s']*[=+\-@＝＋－＠]")
_NUMERAL = re.compile(r"-[0-9.]+(e[+-]?[0-9]+)?")


def csv_text(sheet: Sheet) -> str:
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(map(_inert, header(sheet)))
    writer.writerows(spell_rows(sheet, _inert, in_full))
    return out.getvalue()


def _inert(text: str) -> str:
    """Text that no spreadsheet will run."""
    return "'" + text if _FORMULA.match(text) and not _NUMERAL.fullmatch(text) else text


def data_frame(sheet: Sheet) -> "DataFrame":
    import pandas as pd

    keys = [pandas_index(sheet.column(n), sheet.columns[n]) for n in range(sheet.labels)]
    figures = {
        n: [float(cell) if isinstance(cell, Probability) else cell for cell in sheet.column(n)]
        for n in range(sheet.labels, len(sheet.columns))
    }
    frame = pd.DataFrame(figures, index=pd.RangeIndex(len(sheet.rows)))
    frame.columns = pandas_index(sheet.columns[sheet.labels :], None)
    if keys:
        frame.index = keys[0] if len(keys) == 1 else pd.MultiIndex.from_arrays(keys)
    return frame


def pandas_index(values: Sequence[object], name: object) -> "Index":
    """The user's own values or, where one cannot be hashed and so cannot index, their labels."""
    import pandas as pd

    keys = list(values)
    try:
        hash(tuple(keys))
    except TypeError:
        keys = list(labels(keys))
    # With mixed types pandas would make 1 a float, and None a missing value.
    mixed = len(set(map(type, keys))) > 1
    index: Index = pd.Index(keys, dtype=object if mixed else None, name=name, tupleize_cols=False)
    return index
