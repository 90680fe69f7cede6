"""A model's predictions against the data."""

from typing import TYPE_CHECKING

from matplotlib.axes import Axes

from grice.errors import GriceError
from grice.plot import text
from grice.plot.canvas import COLOURS, axes, open_frame

if TYPE_CHECKING:
    from grice.fitting import Fit, Predictions


def predictions(fit: "Fit | Predictions", *, ax: Axes | None = None) -> Axes:
    """Observed shares against predicted ones, a point for each response in each condition.

    It takes a fit, or its `predictions()`. A perfect model would put every point on the diagonal.
    """
    from grice.fitting import Fit, Predictions

    table = fit.predictions() if isinstance(fit, Fit) else fit
    if not isinstance(table, Predictions):
        raise GriceError(f"predictions takes the result of fit(...), not {type(fit).__name__}.")
    frame = table.to_pandas()
    ax = axes(ax, 4, 4)
    ax.axline((0, 0), slope=1, color="0.6", linewidth=1, linestyle="--", zorder=1)
    ax.scatter(frame["predicted"], frame["observed"], color=COLOURS[0], alpha=0.7, linewidths=0)
    ax.text(0.05, 0.95, f"r² = {table.r2:.3f}", transform=ax.transAxes, va="top")
    ax.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03), aspect="equal")
    text.name_axes(ax, "predicted", "observed")
    open_frame(ax)
    return ax
