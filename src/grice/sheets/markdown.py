"""Sheets as Markdown, with the pipe tables of GitHub, Jupyter and Pandoc."""

import re
from collections.abc import Sequence
from html import escape

from rich.cells import cell_len

from grice.sheets.labels import visible
from grice.sheets.layout import lay_out
from grice.sheets.sheet import Part, Sheet

_MARKUP = re.compile(
    r"[\\`*\[\]|$~^@#]"
    r"|(?<![^\W_])_|_(?![^\W_])"  # inside a word, an underscore is plain
    r"|:(?=\S)"  # emoji and links
    r"|(?<=-)-"  # dashes and rules
)
_LIST_MARK = re.compile(r"^(\d*)((?<=\d)[.)](?=\s|$)|(?<!\d)[-+])")


def markdown(parts: Sequence[Part]) -> str:
    blocks = (
        [_paragraph(_text(visible(part)))] if isinstance(part, str) else _table(part)
        for part in parts
    )
    return "\n\n".join(block for group in blocks for block in group) + "\n"


def _table(sheet: Sheet) -> list[str]:
    layout = lay_out(sheet, _text, escape)
    columns = map(_aligned, layout.columns(), layout.numeric, strict=True)
    table = "\n".join(f"|{'|'.join(cells)}|" for cells in zip(*columns, strict=True))
    title = [f"**{layout.title.strip()}**"] if layout.title.strip() else []
    return [*title, table, *map(_paragraph, layout.notes)]


def _aligned(column: Sequence[str], numeric: bool) -> list[str]:
    """A heading, its rule and its cells, all of one width."""
    sizes = {text: len(text) if text.isascii() else cell_len(text) for text in set(column)}
    width = max(sizes[column[0]] + 2, *sizes.values())
    gaps = ((text, " " * (width - size)) for text, size in sizes.items())
    padded = {text: f" {gap}{text} " if numeric else f" {text}{gap} " for text, gap in gaps}
    heading, *cells = map(padded.__getitem__, column)
    rule = "-" * (width + 1)
    return [heading, f"{rule}:" if numeric else f":{rule}", *cells]


def _text(text: str) -> str:
    if text.isalnum():
        return text
    return escape(_MARKUP.sub(r"\\\g<0>", text), quote=False)


def _paragraph(text: str) -> str:
    """Escaped text that will not open a list or a code block either."""
    return _LIST_MARK.sub(r"\1\\\2", text.strip())
