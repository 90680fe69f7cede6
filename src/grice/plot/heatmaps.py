"""Speakers, hearers and other tables as grids of shaded cells."""

from collections.abc import Sequence
from itertools import product

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from grice import Hearer, Speaker, Table
from grice.errors import GriceError
from grice.plot import text
from grice.plot.canvas import axes, hatch_background
from grice.sequences import RunningHearer, RunningSpeaker
from grice.sheets import labels

_CELL = (0.6, 0.38)  # inches
_LARGEST = (9.0, 10.0)  # inches, for all the cells
_NARROWEST = 2.4

_Agent = Hearer | Speaker | RunningHearer | RunningSpeaker


def heatmap(table: Table | _Agent, *, ax: Axes | None = None) -> Axes:
    """A table, or a hearer's or speaker's, with its numbers written in if there is room.

    A row that has none, as for an utterance that is never said, is hatched.
    """
    grid = _Grid(table)
    return grid.draw(axes(ax, *grid.size))


def side_by_side(tables: Sequence[Table]) -> Figure:
    """Heatmaps in one figure, which needs no window."""
    grids = [_Grid(table) for table in tables]
    widths, heights = zip(*(grid.size for grid in grids), strict=True)
    figure = Figure((sum(widths), max(heights) + 0.3), layout="constrained")
    panels = figure.subfigures(1, len(grids), squeeze=False, width_ratios=widths)[0]
    for grid, panel in zip(grids, panels, strict=True):
        grid.draw(panel.add_subplot())
    return figure


class _Grid:
    """A table laid flat, as it prints."""

    def __init__(self, table: Table | _Agent) -> None:
        if isinstance(table, _Agent):
            table = table.table()
        if not isinstance(table, Table):
            raise GriceError(
                "heatmap takes a game's hearer or speaker, or a Table such as "
                f"agent.table(utterances), not {type(table).__name__}."
            )
        frame = table.to_pandas()
        names, split = list(table.axes), frame.index.nlevels
        self._table, self._numbers = table, frame.to_numpy(float)
        self._down, self._across = names[:split], names[split:]
        self._rows, self._columns = self._labels(self._down), self._labels(self._across)
        finite = self._numbers[np.isfinite(self._numbers)]
        self._least, self._most = finite.min(initial=0), finite.max(initial=0)
        self._fractions = self._least == 0 and self._most <= 1

    @property
    def size(self) -> tuple[float, float]:
        """In inches, with the labels."""
        left, below = (text.text_width(text.wrapped(t[:200])) for t in (self._rows, self._columns))
        width = max(min(_CELL[0] * len(self._columns), _LARGEST[0]), _NARROWEST)
        height = min(_CELL[1] * len(self._rows), _LARGEST[1])
        slanted = below > width / len(self._columns)
        title = text.text_width([self._table.title[:60]])
        scale = 1.0 * (width == _LARGEST[0] or height == _LARGEST[1])
        return max(width, title) + left + scale + 0.7, height + 0.7 * below * slanted + 1.2

    def draw(self, ax: Axes) -> Axes:
        numbers = np.ma.masked_invalid(self._numbers)
        image = ax.imshow(numbers, cmap="Blues", aspect="auto", interpolation_stage="rgba")
        ax.grid(False)
        ax.set_xticks([])
        ax.set_yticks([])
        ax.tick_params(length=0)
        ax.spines[:].set_color("0.7")
        text.name_axes(ax, ", ".join(self._across), ", ".join(self._down), self._table.title)
        text.label_rows(ax, self._rows)
        text.label_columns(ax, self._columns)
        width, height = np.divide(text.room(ax), numbers.shape[::-1])
        roomy = height >= text.line_height()
        if roomy and width >= text.text_width(["<.01" if self._fractions else "-0.0123"]):
            image.set_clim(self._least, 1 if self._fractions else self._most)
            self._write_numbers(ax, np.ma.filled(image.norm(numbers), 0))
        else:
            image.set_clim(self._least, self._most or float(self._fractions))
            ax.figure.colorbar(image, ax=ax, fraction=0.05, pad=0.02, aspect=30)
            text.label_columns(ax, self._columns)
        text.label_rows(ax, self._rows)
        self._mark_undefined(ax, roomy)
        return ax

    def _labels(self, names: Sequence[str]) -> list[str]:
        parts = product(*(labels(self._table.axes[name]) for name in names))
        return [" · ".join(part) for part in parts]

    def _write_numbers(self, ax: Axes, shades: np.ndarray) -> None:
        logs = self._table.log.reshape(shades.shape) if self._fractions else self._numbers
        for (row, column), number in np.ndenumerate(self._numbers):
            if np.isnan(number):
                continue
            if self._fractions and not np.isinf(number):
                figure = text.probability(float(logs[row, column]))
            else:
                figure = f"{number:.0f}" if 100 <= abs(number) < 1e5 else f"{number:.3g}"
                figure = figure.replace("inf", "∞")
            ink = "white" if shades[row, column] > 0.62 else "0.45" if figure == "0" else "black"
            ax.text(column, row, figure, ha="center", va="center", color=ink, in_layout=False)

    def _mark_undefined(self, ax: Axes, roomy: bool) -> None:
        if np.isfinite(self._numbers).all():
            return
        background = hatch_background(ax)
        undefined = np.flatnonzero(np.isnan(self._numbers).all(axis=1))
        if len(undefined) and not roomy:
            text.corner_key(ax, background, self._table.undefined)
            return
        middle, box = (len(self._columns) - 1) / 2, {"color": "0.94", "pad": 1}
        rows = list(product(*(self._table.axes[name] for name in self._down)))
        for row in undefined.tolist():
            ax.text(
                middle,
                row,
                self._table.reason(zip(self._down, rows[row], strict=True)),
                ha="center",
                va="center",
                style="italic",
                bbox=box,
            )
