"""What a study found, next to what it should find."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from grice.sheets import Displayable, Sheet
from grice.sheets.reading import read_table

if TYPE_CHECKING:
    from pandas import DataFrame


class Figure(NamedTuple):
    name: str
    found: str
    expected: str
    reproduced: bool


Report = tuple[list[Displayable], list[Figure]]


def near(name: str, found: float, expected: str, error: float = 0.0) -> Figure:
    """It must round to the expected digits, give or take a Monte Carlo `error`."""
    places = len(expected.partition(".")[2])
    close = abs(found - float(expected)) <= 0.5 * 10**-places + error
    return Figure(name, f"{found:.{places}f}", expected + f" ± {error:.1g}" * bool(error), close)


def checklist(figures: Sequence[Figure]) -> Sheet:
    rows = [(*figure[:3], "yes" if figure.reproduced else "NO") for figure in figures]
    return Sheet("", ("figure", "found", "expected", "reproduced"), tuple(rows))


def read_frame(path: Path, *headings: str) -> DataFrame:
    """Some columns of a table, as text."""
    import pandas as pd

    grid = read_table(path)
    return pd.DataFrame({heading: grid.columns[grid.position(heading)] for heading in headings})
