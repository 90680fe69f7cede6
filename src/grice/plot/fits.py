"""A model's predictions against the data."""

from typing import TYPE_CHECKING

from matplotlib.axes import Axes

from grice.errors import GriceError
from grice.plot import text
from grice.plot.canvas import COLOURS, axes, open_frame
from grice.sheets.figures import rounded

if TYPE_CHECKING:
    from grice.fitting import Fit, Posterior, Predictions


def predictions(fit: "Fit | Posterior | Predictions", *, ax: Axes | None = None) -> Axes:
    """Observed shares against predicted ones, a point for each response in each condition.

    It takes a fit or a posterior, or its `predictions()`. A perfect model's lie on the diagonal.
    """
    from grice.fitting import Fit, Posterior, Predictions

    table = fit.predictions() if isinstance(fit, Fit | Posterior) else fit
    if not isinstance(table, Predictions):
        raise GriceError(f"predictions takes the result of fit(...), not {type(fit).__name__}.")
    frame = table.to_pandas()
    ax = axes(ax, 4, 4)
    ax.axline((0, 0), slope=1, color="0.6", linewidth=1, linestyle="--", zorder=1)
    ax.scatter(frame["predicted"], frame["observed"], color=COLOURS[0], alpha=0.7, linewidths=0)
    ax.text(0.05, 0.95, f"r² = {rounded(table.r2)}", transform=ax.transAxes, va="top")
    figures = frame[["predicted", "observed"]].to_numpy()
    least, most = figures.min(), figures.max()
    if least >= 0 and most <= 1:  # shares, and not the mean responses on a slider
        least, most = 0, 1
    span = (least - 0.03 * (most - least), most + 0.03 * (most - least))
    ax.set(xlim=span, ylim=span, aspect="equal")
    text.name_axes(ax, "predicted", "observed")
    open_frame(ax)
    return ax
