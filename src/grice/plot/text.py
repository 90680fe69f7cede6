"""Users' labels on a plot: as plain text, wrapped, and thinned until they no longer collide."""

import textwrap
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import takewhile
from math import ceil, exp
from typing import Any

from matplotlib import rcParams
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties, fontManager
from rich.cells import cell_len

from grice.sheets.labels import visible

_WIDTH, _WIDEST = 30, 48  # characters in a line of a label
_SLANT = 45
_MORE_SCRIPTS = (  # fonts for the scripts that Matplotlib's own lacks, on Linux, macOS and Windows
    *("Noto Sans CJK JP", "Droid Sans Fallback", "WenQuanYi Zen Hei", "Arial Unicode MS"),
    *("Microsoft YaHei", "Malgun Gothic", "Nirmala UI"),
)


def plain() -> dict[str, Any]:
    """The properties of text that is shown as typed, even if it is $x$."""
    installed = set(fontManager.get_font_names())
    family = [*rcParams["font.family"], *(name for name in _MORE_SCRIPTS if name in installed)]
    return {"parse_math": False, "usetex": False, "fontfamily": family}


def line_height() -> float:
    """In inches, with the space between two labels."""
    return 1.3 * FontProperties(size=rcParams["ytick.labelsize"]).get_size_in_points() / 72


def text_width(texts: Iterable[str]) -> float:
    """About how many inches the longest line takes."""
    longest = max((cell_len(line) for text in texts for line in text.split("\n")), default=0)
    return 0.46 * line_height() * longest


def room(ax: Axes) -> tuple[float, float]:
    """The width and height of the Axes in inches, once the figure has made way for its labels."""
    figure = ax.figure.figure  # the whole figure, if the Axes is in a part of one
    if engine := figure.get_layout_engine():
        engine.execute(figure)
    return ax.bbox.width / figure.dpi, ax.bbox.height / figure.dpi


def wrapped(texts: Sequence[str], lines: int = 2) -> list[str]:
    """Distinct labels in so many lines.

    Those that are too long lose first the words that they share at either end, then their middle.
    """
    long = [text for text in texts if _wrap(text, lines) is None]
    cut = dict(zip(long, _cores(long), strict=True))
    short = [_wrap(cut.get(text, text), lines) or _ends(cut[text], lines) for text in texts]
    counts = Counter(short)
    return [text if counts[text] == 1 else f"{text} #{n}" for n, text in enumerate(short, 1)]


def _wrap(text: str, lines: int) -> str | None:
    """The text in lines that are no wider than they need be, if it fits."""
    for width in range(max(_WIDTH, len(text) // lines), _WIDEST + 1):
        if len(rows := textwrap.wrap(text, width)) <= lines:
            return "\n".join(rows) or " "
    return None


def _cores(texts: Sequence[str]) -> Sequence[str]:
    if len(set(texts)) < 2:
        return texts
    phrases = [text.split() for text in texts]
    start = _shared(phrases)
    end = _shared([words[start:][::-1] for words in phrases])
    return [
        " ".join(["…"] * bool(start) + words[start : len(words) - end] + ["…"] * bool(end))
        for words in phrases
    ]


def _shared(phrases: Sequence[Sequence[str]]) -> int:
    """How many words all the phrases start with."""
    columns = zip(*phrases, strict=False)
    return len(list(takewhile(lambda words: len(set(words)) == 1, columns)))


def _ends(text: str, lines: int) -> str:
    half = _WIDEST // 2 if lines == 1 else _WIDEST - 1
    return text[:half] + ("…" if lines == 1 else "…\n") + text[-half:]


def label_rows(ax: Axes, texts: Sequence[str]) -> None:
    """Name the positions 0, 1, … on the y axis: all of them, or as many as fit in its height."""
    fitting = room(ax)[1] / len(texts) / line_height()
    places = range(0, len(texts), ceil(1 / fitting))
    shown = wrapped([texts[place] for place in places], min(max(int(fitting), 1), 3))
    ax.set_yticks(places, shown, **plain())


def label_columns(ax: Axes, texts: Sequence[str]) -> None:
    """Name the positions 0, 1, … on the x axis: level if they fit, and otherwise at a slant."""
    each = room(ax)[0] / len(texts)
    for level in (texts, [text.replace(" ", "\n") for text in texts]):
        if text_width(level) < 0.95 * each and max(text.count("\n") for text in level) < 3:
            ax.set_xticks(range(len(texts)), level, rotation=0, ha="center", **plain())
            return
    fitting = 0.75 * each / line_height()
    places = range(0, len(texts), ceil(1 / fitting))
    shown = wrapped([texts[place] for place in places], 2 if fitting > 2 else 1)
    ax.set_xticks(places, shown, rotation=_SLANT, ha="right", rotation_mode="anchor", **plain())


def name_axes(ax: Axes, x: object, y: object, title: str = "") -> None:
    ax.set_xlabel(visible(str(x)), **plain())
    ax.set_ylabel(visible(str(y)), **plain())
    if title:
        ax.set_title(textwrap.fill(visible(title), 60), fontsize="medium", **plain())


def legend(ax: Axes, handles: Sequence[Artist], texts: Sequence[str], title: object = "") -> None:
    """A key beside the Axes, where it hides nothing."""
    # Given at once, a label that starts with an underscore would be dropped.
    key = ax.legend(
        handles, ["-"] * len(texts), loc="upper left", bbox_to_anchor=(1.01, 1), frameon=False
    )
    key.set_title(textwrap.fill(visible(str(title)), _WIDTH))
    key.set_alignment("left")
    key.get_title().update(plain())
    for entry, text in zip(key.get_texts(), wrapped(texts), strict=True):
        entry.update({"text": text, **plain()})


def corner_key(ax: Axes, handle: Artist, text: str) -> None:
    """A key of one entry, above the Axes' right-hand corner and so clear of a colour bar."""
    ax.legend(
        [handle], [text], loc="lower right", bbox_to_anchor=(1, 1), frameon=False, borderpad=0
    )
    if ax.get_title():
        ax.set_title(ax.get_title(), fontsize="medium", pad=72 * 1.8 * line_height(), **plain())


def probability(log: float) -> str:
    """Two decimals, but 0 only for the impossible and 1 only for the certain."""
    text = f"{exp(log):.2f}"
    if text == "0.00":
        return "0" if log == float("-inf") else "<.01"
    if text == "1.00":
        return "1" if log >= 0 else ">.99"
    return text.removeprefix("0")
