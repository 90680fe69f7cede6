"""Sheets in a notebook.

Styles are inline, and tints are translucent under the page's own text colour, so that a table
suits light and dark themes. The two classes keep MathJax from typesetting a label such as $x$.
"""

from collections.abc import Sequence
from html import escape

from grice.sheets.figures import Probability
from grice.sheets.labels import visible
from grice.sheets.layout import lay_out
from grice.sheets.sheet import Part, Sheet

_TINT = "rgba(66,146,230,{:.3f})"
_CELL = "padding:0.2em 0.7em;border:0;color:inherit;"
_WORDS = _CELL + "text-align:left;white-space:pre-wrap;"
_NUMBER = _CELL + "text-align:right;white-space:nowrap;"
_HEADING = "font-weight:600;vertical-align:bottom;border-bottom:1px solid currentColor;"
_TABLE = (
    "border-collapse:collapse;width:auto;table-layout:auto;margin:0;color:inherit;"
    "font-size:inherit;font-variant-numeric:tabular-nums"
)
_ROW = '<tr style="background:none">{}</tr>'


def html(parts: Sequence[Part]) -> str:
    body = "".join(
        _line(escape(visible(part))) if isinstance(part, str) else _table(part) for part in parts
    )
    return f'<div class="tex2jax_ignore mathjax_ignore">{body}</div>'


def _table(sheet: Sheet) -> str:
    layout = lay_out(sheet, escape, escape)
    styles = [_NUMBER if numeric else _WORDS for numeric in layout.numeric]
    tinted = [
        position
        for position in range(sheet.labels, len(sheet.columns))
        if any(isinstance(cell, Probability) for cell in sheet.column(position))
    ]
    paint = _bar if len(tinted) == 1 else _shade
    head = "".join(
        f'<th scope="col" style="{style}{_HEADING}white-space:pre-wrap">{name}</th>'
        for name, style in zip(layout.header, styles, strict=True)
    )
    rows = []
    for texts, values in zip(layout.rows, sheet.rows, strict=False):
        cells = []
        for position, (text, value) in enumerate(zip(texts, values, strict=False)):
            if position < sheet.labels:
                cells.append(f'<th scope="row" style="{_WORDS}font-weight:normal">{text}</th>')
            elif len(texts) < len(values):
                span, style = len(values) - position, "text-align:center;font-style:italic"
                cells.append(f'<td colspan="{span}" style="{_CELL}{style}">{text}</td>')
            else:
                tint = paint(value) if isinstance(value, Probability) and value > 0 else ""
                cells.append(f'<td style="{styles[position]}{tint}">{text}</td>')
        rows.append(_ROW.format("".join(cells)))
    return (
        '<div style="margin:0.5em 0;overflow-x:auto">'
        + _line(layout.title, "font-weight:600")
        + f'<table style="{_TABLE}"><thead>{_ROW.format(head)}</thead>'
        + f"<tbody>{''.join(rows)}</tbody></table>"
        + "".join(_line(note, "font-size:0.9em;opacity:0.75") for note in layout.notes)
        + "</div>"
    )


def _line(text: str, style: str = "") -> str:
    return f'<div style="margin:0.25em 0;white-space:pre-wrap;{style}">{text}</div>' if text else ""


def _bar(probability: float) -> str:
    tint = _TINT.format(0.55)
    fill = f"linear-gradient({tint},{tint}) left/{probability:.2%} 80% no-repeat"
    return f"min-width:10em;background:{fill}"


def _shade(probability: float) -> str:
    return f"background:{_TINT.format(0.06 + 0.6 * probability)}"
