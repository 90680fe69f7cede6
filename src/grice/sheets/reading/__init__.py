"""The one reader of users' tables: CSV, TSV and xlsx files, DataFrames and dicts of columns."""

from grice.sheets.reading.cells import Vocabulary, is_blank, read_degree, read_number, read_truth
from grice.sheets.reading.grid import Grid
from grice.sheets.reading.sources import read_bytes, read_table

__all__ = [
    "Grid",
    "Vocabulary",
    "is_blank",
    "read_bytes",
    "read_degree",
    "read_number",
    "read_table",
    "read_truth",
]
