"""A model's predictions against the data."""

from collections.abc import Sequence
from itertools import product

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from grice.errors import GriceError
from grice.maths.arrays import Array
from grice.plot import text
from grice.plot.canvas import COLOURS, axes, open_frame
from grice.sheets.figures import rounded
from grice.sheets.labels import label, visible
lazy from grice.fitting import Fit, Posterior, Predictions

_MOST_LABELS = 40


def predictions(fit: Fit | Posterior | Predictions, *, ax: Axes | None = None) -> Axes:
    """Observed shares against predicted ones, a point for each response in each condition.

    It takes a fit or a posterior, or its `predictions()`. A perfect model's lie on the diagonal.
    Predictive intervals are drawn as bars. Points are labelled where there is room, those furthest
    from the diagonal first.
    """
    table = fit.predictions() if isinstance(fit, Fit | Posterior) else fit
    if not isinstance(table, Predictions):
        raise GriceError(f"predictions takes the result of fit(...), not {type(fit).__name__}.")
    frame = table.to_pandas()
    ax = axes(ax, 5, 5)
    ax.axline((0, 0), slope=1, color="0.6", linewidth=1, linestyle="--", zorder=1)
    ax.scatter(frame["predicted"], frame["observed"], color=COLOURS[0], alpha=0.7, linewidths=0)
    r2 = ax.text(0.05, 0.95, f"r² = {rounded(table.r2)}", transform=ax.transAxes, va="top")
    ends = ["low", "high"] if table.interval else []
    if table.interval:
        bars = ax.vlines(frame["predicted"], frame["low"], frame["high"], "0.7", zorder=0.5)
        text.corner_key(ax, bars, f"{100 * table.interval:g}% predictive interval")
    figures = frame[["predicted", "observed", *ends]].to_numpy(float)
    least, most = figures.min(), figures.max()
    if least >= 0 and most <= 1:  # shares, and not the mean responses on a slider
        least, most = 0, 1
    span = (least - 0.03 * (most - least), most + 0.03 * (most - least))
    ax.set(xlim=span, ylim=span, aspect="equal")
    text.name_axes(ax, "predicted", "observed")
    open_frame(ax)
    sheet = table.sheet()
    names = [", ".join(map(label, row[: sheet.labels])) for row in sheet.rows]
    _label_points(ax, figures[:, :2], names, r2)
    return ax


def _label_points(ax: Axes, points: Array, names: Sequence[str], *clear: Artist) -> None:
    """Put each name beside its point, if it stays in the frame and covers no name or point."""
    ax.figure.figure.draw_without_rendering()
    dots, margin = ax.transData.transform(points), 3 * ax.figure.figure.dpi / 72
    taken = [artist.get_window_extent() for artist in clear]
    order = np.argsort(-abs(points[:, 0] - points[:, 1]), kind="stable")[:_MOST_LABELS]
    for at, name in zip(order, text.wrapped([visible(names[at]) for at in order], 1), strict=True):
        note = ax.annotate(name, points[at], (0, 0), textcoords="offset points", **text.plain())
        note.set(fontsize="x-small", va="center", in_layout=False)
        side = 1 if points[at, 0] > points[at, 1] else -1  # away from the diagonal
        for rise, across in product((0, -8 * side, 8 * side), (side, -side)):
            note.set(position=(6 * across, rise), ha="left" if across > 0 else "right")
            box = note.get_window_extent()
            inside = ax.bbox.contains(*box.min) and ax.bbox.contains(*box.max)
            if inside and not box.count_overlaps(taken) + box.padded(margin).count_contains(dots):
                taken.append(box)
                break
        else:
            note.remove()
