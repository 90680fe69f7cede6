"""A sheet: the plain rows and columns in which every result shows and exports itself."""

import os
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from os import PathLike

lazy from pandas import DataFrame
lazy from rich.console import RenderableType

lazy from grice.files import write_file
lazy from grice.sheets.data import csv_text, data_frame
lazy from grice.sheets.html import html
lazy from grice.sheets.latex import latex
lazy from grice.sheets.markdown import markdown
lazy from grice.sheets.terminal import Printout, plain_text

Cell = object
type Part = Sheet | str
"""A piece of a result: a sheet, or a line of prose."""

_ROWS_SHOWN = 40
_FIGURES_SHOWN = 40


class Displayable(ABC):
    """A result that shows as a table in a terminal or notebook, and exports itself.

    A subclass gives `sheet`, and `parts` too if it shows as more than that sheet. A dataclass
    needs `repr=False`. Displays are cut short; exports hold everything.
    """

    __slots__ = ()

    @abstractmethod
    def sheet(self, limit: int | None = None) -> Sheet:
        """The result in at most `limit` rows, with a note of whatever that leaves out."""

    def parts(self, limit: int | None = None) -> Sequence[Part]:
        """The sheets and lines of prose that show the result, in order."""
        return [self.sheet(limit)]

    def __repr__(self) -> str:
        return plain_text(self.parts(_ROWS_SHOWN))

    def __rich__(self) -> RenderableType:
        return Printout(self.parts(_ROWS_SHOWN))

    def _repr_html_(self) -> str:
        return html(self.parts(_ROWS_SHOWN))

    def to_pandas(self) -> DataFrame:
        """A DataFrame at full precision, indexed by the values that name the rows."""
        sheet = self.sheet()
        columns = [sheet.column(n) for n in range(len(sheet.columns))]
        return data_frame(sheet.columns, columns, sheet.labels)

    def to_csv(self, path: str | PathLike[str] | None = None) -> str:
        """CSV at full precision, also written to `path` if given.

        Text that a spreadsheet would take for a formula gets an apostrophe in front.
        """
        text = csv_text(self.sheet())
        # Excel reads a file as UTF-8 only if it starts with a byte-order mark.
        return _saved(text, path, "utf-8" if text.isascii() else "utf-8-sig")

    def to_markdown(self, path: str | PathLike[str] | None = None) -> str:
        """Markdown with pipe tables, also written to `path` if given."""
        return _saved(markdown(self.parts()), path)

    def to_latex(
        self, path: str | PathLike[str] | None = None, *, caption: str | None = None
    ) -> str:
        """LaTeX that needs only the booktabs package, also written to `path` if given.

        `caption` is plain text, which takes the place of the first table's title.
        """
        parts = list(self.parts())
        for at, part in enumerate(parts):
            if caption is not None and isinstance(part, Sheet):
                parts[at] = replace(part, title=caption)
                break
        return _saved(latex(parts), path)


@dataclass(frozen=True, repr=False)
class Sheet(Displayable):
    """Rows under a header. The first `labels` columns name a row; the others hold its figures.

    A figure is a `Probability`, another number (NaN where undefined), or a user's value.
    """

    title: str
    columns: tuple[Cell, ...]
    rows: tuple[tuple[Cell, ...], ...]
    labels: int = 1
    notes: tuple[str, ...] = ()
    undefined: str = "undefined"
    """What a row whose figures are all NaN shows in their place, such as 'never said'."""

    def sheet(self, limit: int | None = None) -> Sheet:
        if limit is None:
            return self
        width = self.labels + _FIGURES_SHOWN
        cuts = (("rows", limit, len(self.rows)), ("columns", width, len(self.columns)))
        notes = [f"The first {n:,} of {total:,} {what}." for what, n, total in cuts if total > n]
        return replace(
            self,
            columns=self.columns[:width],
            rows=tuple(row[:width] for row in self.rows[:limit]),
            notes=(*self.notes, *notes),
        )

    def column(self, position: int) -> list[Cell]:
        """The cells under one heading."""
        return [row[position] for row in self.rows]


def _saved(text: str, path: str | PathLike[str] | None, encoding: str = "utf-8") -> str:
    if path is not None:
        write_file(path, text.replace("\n", os.linesep).encode(encoding))
    return text
