"""Sheets as data for other programs, at full precision."""

import csv
import io
import re
from collections.abc import Sequence
from typing import Any, cast

import numpy as np
lazy import pandas as pd
lazy from pandas import DataFrame, Index

from grice.sheets.figures import ExactProbability, in_full
from grice.sheets.labels import labels
from grice.sheets.layout import header, spell_rows
from grice.sheets.sheet import Sheet

# Counting apostrophes already in front keeps the labels =x and '=x apart.
_FORMULA = re.compile(r"[\s']*[=+\-@＝＋－＠]")
_NUMERAL = re.compile(r"-[0-9.]+(e[+-]?[0-9]+)?")


def csv_text(sheet: Sheet) -> str:
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(map(_inert, header(sheet)))
    writer.writerows(spell_rows(sheet, _inert, lambda figures: list(map(in_full, figures))))
    return out.getvalue()


def _inert(text: str) -> str:
    """Text that no spreadsheet will run."""
    return "'" + text if _FORMULA.match(text) and not _NUMERAL.fullmatch(text) else text


def data_frame(headings: Sequence[object], columns: Sequence[Any], labels: int) -> DataFrame:
    """Lists or arrays under their headings. The first `labels` of them make the index."""
    keys = [pandas_index(columns[n], headings[n]) for n in range(labels)]
    rows = pd.RangeIndex(len(columns[0]) if columns else 0)
    frame = pd.DataFrame(dict(enumerate(map(_plain, columns[labels:]))), index=rows)
    frame.columns = pandas_index(headings[labels:], None)
    if keys:
        frame.index = keys[0] if len(keys) == 1 else _multi_index(keys)
    return frame


def _multi_index(keys: Sequence[Index]) -> Index:
    """pandas sorts each level, which it cannot do with tuples that differ in length."""

    def arranged(key: Index) -> pd.MultiIndex:
        cells = key if key.dtype == object and len(key) and isinstance(key[0], tuple) else ()
        if len({len(cell) if isinstance(cell, tuple) else None for cell in cells}) < 2:
            return pd.MultiIndex.from_arrays([key])
        codes, level = pd.factorize(key.to_numpy())
        return pd.MultiIndex(cast(Any, [pandas_index(list(level), None)]), cast(Any, [codes]))

    parts = list(map(arranged, keys))
    levels, codes = [part.levels[0] for part in parts], [part.codes[0] for part in parts]
    return pd.MultiIndex(cast(Any, levels), cast(Any, codes), names=[key.name for key in keys])


def _plain(cells: Any) -> Any:
    """A column whose probabilities are ordinary floats, unless they are exact."""
    if isinstance(cells, np.ndarray):
        return cells if cells.dtype == object else np.asarray(cells, float)
    cells = [cell.exact if isinstance(cell, ExactProbability) else cell for cell in cells]
    if cells and all(isinstance(cell, float) for cell in cells):
        return np.asarray(cells, float)
    return [float(cell) if isinstance(cell, float) else cell for cell in cells]


def pandas_index(values: Sequence[object], name: object) -> Index:
    """The user's own values or, where one cannot be hashed and so cannot index, their labels."""
    keys = list(values)
    try:
        hash(tuple(keys))
    except TypeError:
        keys = list(labels(keys))
    # With mixed types pandas would make 1 a float, and None a missing value.
    mixed = len(set(map(type, keys))) > 1
    index: Index = pd.Index(keys, dtype=object if mixed else None, name=name, tupleize_cols=False)
    return index
