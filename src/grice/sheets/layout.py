"""A sheet turned into text, cell by cell, ready for any format that people read."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from grice.sheets.figures import all_rounded, is_number, is_undefined
from grice.sheets.labels import labels, visible
from grice.sheets.sheet import Sheet

Row = tuple[str, ...]


@dataclass(frozen=True)
class Layout:
    title: str
    header: list[str]
    rows: list[Row]
    """An undefined row is short: its labels, and one cell that stands for all its figures."""
    numeric: list[bool]
    """Which columns hold numbers, to be set flush right and never broken."""
    notes: list[str]

    def padded_rows(self) -> list[Row]:
        width = len(self.header)
        return [row + ("",) * (width - len(row)) for row in self.rows]

    def columns(self) -> list[Row]:
        """Each heading with the cells under it."""
        return list(zip(self.header, *self.padded_rows(), strict=True))

    def block(self, labels: int, start: int, stop: int) -> Layout:
        """The labels and one run of figures. An undefined row says so in every run."""

        def cut[T](cells: Sequence[T]) -> list[T]:
            return [*cells[:labels], *cells[start:stop]]

        width = len(self.header)
        rows = [row[:labels] + row[start:stop] if len(row) == width else row for row in self.rows]
        return replace(self, header=cut(self.header), rows=rows, numeric=cut(self.numeric))


def lay_out(
    sheet: Sheet, text: Callable[[str], str] = str, number: Callable[[str], str] = str
) -> Layout:
    """Spell every cell, and put it in a format's markup with `text` or, if a figure, `number`."""
    markup = cache(number)  # rounded figures recur
    rows = spell_rows(sheet, text, lambda figures: list(map(markup, all_rounded(figures))))
    for at, values in enumerate(sheet.rows):
        figures = values[sheet.labels :]
        if figures and is_undefined(figures[0]) and all(map(is_undefined, figures)):
            reason = getattr(figures[0], "reason", sheet.undefined)
            rows[at] = (*rows[at][: sheet.labels], text(visible(reason)))
    return Layout(
        title=text(visible(sheet.title)),
        header=[text(name) for name in header(sheet)],
        rows=rows,
        numeric=[
            position >= sheet.labels and any(is_number(row[position]) for row in sheet.rows)
            for position in range(len(sheet.columns))
        ],
        notes=[text(visible(note)) for note in sheet.notes],
    )


def header(sheet: Sheet) -> list[str]:
    """The headings. That of a column of labels may be blank."""
    return [
        "" if position < sheet.labels and text == '""' else text
        for position, text in enumerate(labels(sheet.columns))
    ]


def spell_rows(
    sheet: Sheet, text: Callable[[str], str], numbers: Callable[[Sequence[Any]], list[str]]
) -> list[Row]:
    """The rows, with numeric figures put through `numbers` and other cells' labels through `text`.

    Among the figures, an empty string is a cell left blank.
    """

    def words(cells: Sequence[object]) -> list[str]:
        names = labels(cells)
        spelt = {name: text(name) for name in set(names)}
        return [spelt[name] for name in names]

    def figures(cells: Sequence[object]) -> list[str]:
        if all(issubclass(kind, float) for kind in set(map(type, cells))):
            return numbers(cells)
        numerals = iter(numbers([cell for cell in cells if is_number(cell)]))
        others = iter(words([cell for cell in cells if not is_number(cell)]))
        texts = [next(numerals if is_number(cell) else others) for cell in cells]
        return [
            "" if isinstance(c, str) and not c else t for c, t in zip(cells, texts, strict=True)
        ]

    spell = [words] * sheet.labels + [figures] * (len(sheet.columns) - sheet.labels)
    columns = zip(spell, zip(*sheet.rows, strict=False), strict=False)
    return list(zip(*(each(cells) for each, cells in columns), strict=True))
