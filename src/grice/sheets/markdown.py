"""Sheets as Markdown, with the pipe tables of GitHub, Jupyter and Pandoc."""

import re
from collections.abc import Sequence
from html import escape

from tabulate import tabulate  # type: ignore[import-untyped, unused-ignore]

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
    table = tabulate(
        layout.padded_rows(),
        layout.header,
        tablefmt="pipe",
        disable_numparse=True,
        colalign=["right" if n else "left" for n in layout.numeric] if layout.rows else None,
    )
    title = [f"**{layout.title.strip()}**"] if layout.title.strip() else []
    return [*title, table, *map(_paragraph, layout.notes)]


def _text(text: str) -> str:
    return escape(_MARKUP.sub(r"\\\g<0>", text), quote=False)


def _paragraph(text: str) -> str:
    """Escaped text that will not open a list or a code block either."""
    return _LIST_MARK.sub(r"\1\\\2", text.strip())
