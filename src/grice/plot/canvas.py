"""Where a plot goes, and colours that readers with any kind of colour blindness can tell apart."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.patches import Rectangle
lazy from matplotlib import pyplot

from grice.errors import GriceError

COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#000000", "#F0E442")
"""Okabe and Ito's palette."""

MISSING: dict[str, Any] = {"facecolor": "0.94", "edgecolor": "0.7", "hatch": "///", "linewidth": 0}
"""The look of a place that has no number."""

_MARKERS = "os^Dv<>P"
_DASHES = ("-", "--", "-.", ":")
_MOST_MARKERS = 12


def axes(ax: Axes | None, width: float, height: float) -> Axes:
    """The user's Axes, or those of a new figure of so many inches."""
    if ax is None:
        return pyplot.subplots(figsize=(width, height), layout="constrained")[1]
    if not isinstance(ax, Axes):
        raise GriceError(f"ax must be one Matplotlib Axes, not {type(ax).__name__}.")
    return ax


def line_style(index: int, points: int) -> dict[str, Any]:
    """A line that differs from the others in more than its colour."""
    return {
        "color": COLOURS[index % len(COLOURS)],
        "marker": _MARKERS[index % len(_MARKERS)],
        "linestyle": _DASHES[index % len(_DASHES)],
        "markersize": 5,
        "markevery": max(points // _MOST_MARKERS, 1),
    }


def hatch_background(ax: Axes) -> Rectangle:
    """Let every cell that is left unpainted show as missing."""
    background = Rectangle((0, 0), 1, 1, transform=ax.transAxes, zorder=-1, **MISSING)
    ax.add_artist(background)
    return background


def open_frame(ax: Axes) -> None:
    ax.spines[["top", "right"]].set_visible(False)
