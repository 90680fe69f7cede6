"""Sheets in a terminal, drawn by rich."""

import sys
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from operator import add

from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, RenderResult
from rich.segment import Segment
from rich.style import Style
from rich.text import Text

from grice.sheets.labels import visible
from grice.sheets.layout import Layout, lay_out
from grice.sheets.sheet import Part

_PLAIN_WIDTH = 100
_GAP = 3  # between columns
_NARROWEST = 12  # to which a column of words is squeezed
_ASCII = {
    "∞": "inf",
    "−": "-",
    "∝": "~",
    "…": "...",
    "×": "x",
    "·": "*",
    "≤": "<=",
    "≥": ">=",
    "≈": "~",
}


@dataclass(frozen=True)
class Printout:
    """Parts for a rich console. Columns that do not fit its width continue in a table below."""

    parts: Sequence[Part]

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        spell = partial(_writable, encoding=options.encoding)
        for index, part in enumerate(self.parts):
            if index and not (isinstance(part, str) and isinstance(self.parts[index - 1], str)):
                yield Text()
            if isinstance(part, str):
                yield Text(spell(visible(part)))
                continue
            layout = lay_out(part, spell, spell)
            if layout.title:
                yield Text(layout.title, style="bold")
            yield from _tables(console, options, layout, part.labels)
            for note in layout.notes:
                yield Text(note, style="dim")


def plain_text(parts: Sequence[Part]) -> str:
    """The parts as text without colour codes, in characters that `print` can write."""
    console = Console(width=_PLAIN_WIDTH, force_jupyter=False, legacy_windows=False)
    options = console.options
    options.encoding = (getattr(sys.stdout, "encoding", None) or "utf-8").lower()
    text = "".join(segment.text for segment in console.render(Printout(parts), options))
    return "\n".join(line.rstrip() for line in text.splitlines())


def _writable(text: str, encoding: str) -> str:
    """Text with what the encoding lacks spelt out: α as alpha, and 漢 as its code."""

    def spelt(char: str) -> str:
        if char.encode(encoding, "ignore"):
            return char
        name = unicodedata.name(char, "").split()
        if len(name) == 4 and name[0] == "GREEK" and name[2] == "LETTER":
            letter = name[3].replace("LAMDA", "LAMBDA")
            return letter.title() if char.isupper() else letter.lower()
        return _ASCII.get(char) or ascii(char)[1:-1]

    return text if text.isascii() else "".join(map(spelt, text))


def _tables(console: Console, options: ConsoleOptions, layout: Layout, labels: int) -> RenderResult:
    """The figures in runs of columns that fit, each run led by the labels."""
    start, total = labels, len(layout.header)
    while total:
        stop = min(start + 1, total)
        block = layout.block(labels, start, stop)
        while stop < total:
            wider = layout.block(labels, start, stop + 1)
            if _span(_widths(wider, labels, options.max_width)) > options.max_width:
                break
            block, stop = wider, stop + 1
        widths = _widths(block, labels, options.max_width)
        yield from _lines(console, block, widths, "-" if options.ascii_only else "─")
        if stop == total:
            return
        yield Text()
        start = stop


def _widths(layout: Layout, labels: int, room: int) -> list[int]:
    """Each column's width: its longest cell's or, where words must wrap to fit, less."""
    widths, least = [], []
    for (name, *cells), numeric in zip(layout.columns(), layout.numeric, strict=True):
        body = max(map(cell_len, cells), default=0)
        widths.append(max(body, cell_len(name), 1))
        words = (word for text in (name, *cells) for word in text.split())
        unbroken = min(max(map(cell_len, words), default=1), room // 3)
        floor = body if numeric else max(_NARROWEST, room // (3 * max(labels, 1)))
        least.append(min(widths[-1], max(unbroken, floor)))
    # Headings over numbers wrap first, then the widest columns of words.
    for numeric in (True, False):
        loose = [column for column, kind in enumerate(layout.numeric) if kind == numeric]
        for column in loose:
            widths[column] = max(least[column], min(widths[column], room))
        for _ in range(_span(widths) - room):
            loose = [column for column in loose if widths[column] > least[column]]
            if not loose:
                break
            widths[max(loose, key=widths.__getitem__)] -= 1
    return widths


def _span(widths: list[int]) -> int:
    return sum(widths) + _GAP * (len(widths) - 1)


def _lines(console: Console, layout: Layout, widths: list[int], rule: str) -> Iterator[Segment]:
    """The header, a rule and the rows. A `rich.Table` would take ten times as long."""

    def cell(text: str, width: int, numeric: bool) -> list[str]:
        lines = [text]
        if cell_len(text) > width:
            lines = [line.plain for line in Text(text).wrap(console, width, overflow="fold")]
        lines = [line.rstrip() for line in lines]
        gaps = [" " * (width - cell_len(line)) for line in lines]
        return list(map(add, *((gaps, lines) if numeric else (lines, gaps)), strict=True))

    for at, row in enumerate([layout.header, *layout.padded_rows()]):
        cells = list(map(cell, row, widths, layout.numeric, strict=True))
        height = max(map(len, cells))
        blanks = [[" " * w] * (height - len(own)) for w, own in zip(widths, cells, strict=True)]
        padded = map(add, *((cells, blanks) if at else (blanks, cells)), strict=True)
        for line in zip(*padded, strict=True):
            yield Segment((" " * _GAP).join(line), None if at else Style(bold=True))
            yield Segment.line()
        if not at:
            yield Segment(rule * _span(widths) + "\n")
