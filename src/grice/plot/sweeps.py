"""The DataFrame of a sweep, as lines or as a map of two settings."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator
lazy from pandas import DataFrame

from grice import Dist
from grice.errors import GriceError, brief, listed, suggest
from grice.plot import text
from grice.plot.canvas import COLOURS, MISSING, axes, hatch_background, line_style, open_frame
from grice.sheets import label, labels
from grice.sheets.figures import is_number, is_undefined

_MOST_KEYS = 14  # in a legend
_FEW = 8  # so many values of a setting each get a tick on a map
_PHASES = (COLOURS[1], COLOURS[0], *COLOURS[2:])


def sweep(
    frame: DataFrame, x: Hashable = None, y: Hashable = None, *, ax: Axes | None = None
) -> Axes:
    """Results against the setting `x`, with a line for each value of the other settings.

    By default `x` is the setting with the most values, and every result is drawn; `y` picks one.
    A point that failed leaves a gap.
    """
    points = _Points(frame)
    x = max(points.settings, key=points.variety) if x is None else points.checked(x)
    results = points.results if y is None else [points.checked(y)]
    others = points.varying(but=[x, *results])
    scale = _Scale(points.column(x))
    groups, codes = points.grouped(others)
    lines = [(group, result) for group in range(len(groups)) for result in results]
    names = _line_names(_short_labels(groups) if others else [], labels(results))
    heights = {result: points.numbers(result) for result in results}

    key = text.text_width(text.wrapped(names[:200])) + 0.7 if len(lines) > 1 else 0
    ax = axes(ax, 5 + key, 3.6 + scale.slant)
    handles: list[Artist] = []
    for index, (group, result) in enumerate(lines):
        rows = np.flatnonzero(codes == group)
        rows = rows[np.argsort(scale.codes[rows], kind="stable")]
        style = line_style(index, len(rows))
        if len(lines) > len(COLOURS):
            style = {"color": colormaps["viridis"](0.9 * index / (len(lines) - 1)), "marker": "."}
        if np.isnan(heights[result][rows]).any():
            style["markevery"] = 1  # or a point between two gaps would not show
        handles += ax.plot(scale.places[scale.codes[rows]], heights[result][rows], **style)
    text.name_axes(ax, label(x), label(results[0]) if len(results) == 1 else "")
    if len(lines) > 1:
        keys = np.linspace(0, len(lines) - 1, min(len(lines), _MOST_KEYS)).round().astype(int)
        title = ", ".join(labels(others))
        title += f" ({len(keys)} of {len(lines):,} lines)" * (len(keys) < len(lines))
        text.legend(ax, [handles[at] for at in keys], [names[at] for at in keys], title)
    scale.mark_x(ax)
    open_frame(ax)
    return ax


def phase_map(
    frame: DataFrame,
    x: Hashable = None,
    y: Hashable = None,
    value: Hashable = None,
    *,
    ax: Axes | None = None,
) -> Axes:
    """One result over the plane of two settings: by default, the two that vary.

    Numbers get a colour scale; truth values and other results get a colour each. A point that
    failed, or is not in the sweep, is hatched.
    """
    points = _Points(frame)
    if value is None and len(points.results) > 1:
        raise GriceError(f"Say which result to map, with value=: {listed(points.results)}.")
    value = points.results[0] if value is None else points.checked(value)
    given = [points.checked(name) for name in (x, y) if name is not None]
    spare = points.varying(but=[*given, value])
    if len(given) + len(spare) != 2:
        raise GriceError(
            f"A map needs just two settings that vary, but here they are {listed(given + spare)}. "
            "Select some of the frame's rows, or draw lines with plot.sweep."
        )
    x, y = (spare.pop(0) if name is None else name for name in (x, y))
    across, up = _Scale(points.column(x), _FEW), _Scale(points.column(y), _FEW)
    cells = [cell for cell in points.column(value) if not is_undefined(cell)]
    rows = np.flatnonzero([not is_undefined(cell) for cell in points.column(value)])
    phases = None if all(map(is_number, cells)) else _Scale(cells)
    grid = np.full((len(up.places), len(across.places)), np.nan)
    grid[up.codes[rows], across.codes[rows]] = cells if phases is None else phases.codes
    names = [] if phases is None else labels(phases.values)
    if len(names) > len(_PHASES):
        raise GriceError(
            f"The result {brief(value)} has {len(names):,} values, and a map can tell only "
            f"{len(_PHASES)} apart. Return a number, or fewer kinds of result."
        )

    margins = sum(text.text_width(text.wrapped(each)) for each in (names, up.names))
    ax = axes(ax, 5.4 + margins, 4 + across.slant)
    colours: dict[str, Any] = {"cmap": "cividis"}
    if names:
        colours = {"cmap": ListedColormap(_PHASES), "vmin": -0.5, "vmax": len(_PHASES) - 0.5}
    mesh = ax.pcolormesh(across.edges, up.edges, np.ma.masked_invalid(grid), **colours)
    handles: list[Artist] = [Patch(color=colour) for colour in _PHASES[: len(names)]]
    if not np.isfinite(grid).all():
        hatch_background(ax)
        handles.append(Patch(**MISSING))
    if not names:
        ax.figure.colorbar(mesh, ax=ax).set_label(label(value), **text.plain())
    text.name_axes(ax, label(x), label(y))
    if names:
        text.legend(ax, handles, [*names, "no result"][: len(handles)], label(value))
    elif handles:
        text.corner_key(ax, handles[0], "no result")
    up.mark_y(ax)
    across.mark_x(ax)
    return ax


def _short_labels(values: Sequence[Any]) -> list[str]:
    """Labels with floats cut to three digits, if that tells them apart."""

    def short(value: Any) -> Any:
        if type(value) is tuple:
            return tuple(map(short, value))
        return float(f"{value:.3g}") if isinstance(value, float) and abs(value) < 100 else value

    names = labels(map(short, values))
    return names if len(set(names)) == len(names) else labels(values)


def _line_names(groups: Sequence[str], results: Sequence[str]) -> list[str]:
    if groups and len(results) > 1:
        return [f"{group}: {result}" for group in groups for result in results]
    return list(groups or results)


class _Points:
    """A sweep's columns: first the settings, then the results, and perhaps `error`."""

    def __init__(self, frame: DataFrame) -> None:
        if len(getattr(frame, "columns", ())) < 2 or frame.empty:
            raise GriceError("Give the DataFrame that sweep(...) returns, with at least one row.")
        self._frame = frame
        names: list[Hashable] = list(frame.columns)
        if names[-1] == "error" and frame["error"].dtype.kind not in "fi":
            names.pop()
        self.settings = [name for name in frame.attrs.get("settings", ()) if name in names]
        self.settings = self.settings or self._leading(names)
        self.results = [name for name in names if name not in self.settings]
        if not self.results:
            raise GriceError(f"The frame has only the settings {listed(names)}, and no result.")
        if frame[self.results].isna().all(axis=None):
            cause = f" The first error: {frame['error'].iloc[0]}" if "error" in frame else ""
            raise GriceError(f"No point of the sweep has a result.{cause}")

    def _leading(self, names: list[Hashable]) -> list[Hashable]:
        """The columns before `value`, or else as many as it takes to tell the rows apart."""
        if "value" in names[1:]:
            return names[: names.index("value")]
        prefixes = (names[:count] for count in range(1, len(names)))
        distinct = (each for each in prefixes if len(self.grouped(each)[0]) == len(self._frame))
        return next(distinct, names[:-1])

    def checked(self, name: Hashable) -> Hashable:
        if name not in self._frame.columns:
            hint = suggest(name, self._frame.columns)
            raise GriceError(f"The sweep has no column {brief(name)}. {hint}")
        return name

    def column(self, name: Hashable) -> list[Any]:
        return list(self._frame[name].tolist())

    def numbers(self, name: Hashable) -> np.ndarray:
        cells = self.column(name)
        for cell in cells:
            if not (is_number(cell) or cell is None or isinstance(cell, bool)):
                raise GriceError(
                    f"The result {brief(name)} holds {brief(cell)}, which is not a number. Pick "
                    "another with y=, or draw it with plot.phase_map."
                )
        return np.array(cells, float)

    def grouped(self, names: Sequence[Hashable]) -> tuple[Sequence[Any], np.ndarray]:
        """The combinations of values in some columns, and each row's position among them."""
        if not names:
            return [()], np.zeros(len(self._frame), int)
        rows = zip(*map(self.column, names), strict=True)
        scale = _Scale([row if len(names) > 1 else row[0] for row in rows])
        return scale.values, scale.codes

    def variety(self, name: Hashable) -> int:
        return len(self.grouped([name])[0])

    def varying(self, but: Sequence[Hashable]) -> list[Hashable]:
        return [name for name in self.settings if name not in but and self.variety(name) > 1]


class _Scale:
    """Where a column's values go on an axis.

    Numbers keep their distances, on a log scale if each is a multiple of the last, unless there
    are only `few` of them. Any other values stand evenly, in the order of the sweep.
    """

    def __init__(self, cells: Sequence[Any], few: int = 0) -> None:
        domain = Dist(cells).domain
        self.codes = np.array([domain.position(cell, "in the sweep") for cell in cells])
        self.values = domain.values
        if all(is_number(value) or isinstance(value, bool) for value in self.values):
            order = np.argsort(np.array(self.values, float))
            self.values = tuple(self.values[at] for at in order)
            self.codes = np.argsort(order)[self.codes]
        self._measured = len(self.values) > few and all(
            is_number(value) and np.isfinite(float(value)) for value in self.values
        )
        self.places = np.array(self.values if self._measured else range(len(self.values)), float)
        self._log = self._measured and _is_geometric(self.places)

    @property
    def names(self) -> list[str]:
        return [] if self._measured else _short_labels(self.values)

    @property
    def slant(self) -> float:
        """The inches of height that the names take on an x axis, beyond one line."""
        width = text.text_width(text.wrapped(self.names))
        return 0.7 * width if width * len(self.names) > 4 else 0

    @property
    def edges(self) -> np.ndarray:
        places = np.log(self.places) if self._log else self.places
        if len(places) == 1:
            return np.array([places[0] - 0.5, places[0] + 0.5])
        padded = np.pad(places, 1, "reflect", reflect_type="odd")
        edges = (padded[1:] + padded[:-1]) / 2
        return np.asarray(np.exp(edges) if self._log else edges)

    def mark_x(self, ax: Axes) -> None:
        if self._log:
            ax.set_xscale("log")
        elif not self._measured:
            text.label_columns(ax, self.names)
        elif all(isinstance(value, int) for value in self.values):
            ax.xaxis.set_major_locator(MaxNLocator(integer=True))

    def mark_y(self, ax: Axes) -> None:
        if self._log:
            ax.set_yscale("log")
        elif not self._measured:
            text.label_rows(ax, self.names)


def _is_geometric(numbers: np.ndarray) -> bool:
    """Whether positive numbers span orders of magnitude, and are spaced more evenly in logs."""
    if len(numbers) < 3 or numbers[0] <= 0 or numbers[-1] < 50 * numbers[0]:
        return False
    steps, ratios = np.diff(numbers), np.diff(np.log(numbers))
    return bool(ratios.max() / ratios.mean() < steps.max() / steps.mean())
