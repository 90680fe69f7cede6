"""The settings that a sweep visits."""

from collections.abc import Iterable, Mapping, Set, Sized
from itertools import islice
from math import prod
from numbers import Real
from typing import Any

import numpy as np

from grice import limits
from grice.errors import GriceError, brief, listed
from grice.sheets import label

_WAY_OUT = "Use fewer settings"


class Grid:
    """Every combination of the values in a dict, or the rows of a DataFrame or list of dicts."""

    def __init__(self, grid: Any) -> None:
        crossed = isinstance(grid, Mapping)
        self.values = {
            name: _values(values, f"The setting {brief(name)}")
            for name, values in (grid if crossed else _columns(grid)).items()
        }
        if not self.values or not all(isinstance(name, str) for name in self.values):
            raise GriceError(
                f"A sweep needs settings with names, as in {{'alpha': [1, 2]}}, not {brief(grid)}."
            )
        sizes = {name: len(values) for name, values in self.values.items()}
        if crossed:
            limits.check("values", "This sweep", sizes, _WAY_OUT)
        counts = list(sizes.values())
        self._size = prod(counts) if crossed else counts[0]
        self._strides = {
            name: prod(counts[at + 1 :]) if crossed else 1 for at, name in enumerate(sizes)
        }

    def __len__(self) -> int:
        return self._size

    def __getitem__(self, point: int) -> dict[str, Any]:
        return {name: values[self._place(name, point)] for name, values in self.values.items()}

    def places(self, name: str) -> Any:
        """Which of its values a setting has, at every point."""
        return self._place(name, np.arange(self._size))

    def _place(self, name: str, point: Any) -> Any:
        return point // self._strides[name] % len(self.values[name])


def _columns(points: Any) -> Mapping[Any, Any]:
    if hasattr(points, "columns"):
        return dict(points.items())
    rows = _values(points, "The grid")
    for row in rows:
        if not isinstance(row, Mapping):
            raise GriceError(
                "The grid must be a dict of lists, as in {'alpha': [1, 2]}, or a list of dicts, "
                f"one for each point. It holds {brief(row)}."
            )
        if row.keys() != rows[0].keys():
            raise GriceError(f"Every point needs the settings {listed(rows[0])}, not {brief(row)}.")
    return {name: [row[name] for row in rows] for name in rows[0]}


def _values(values: Any, what: str) -> list[Any]:
    """The values as they are: unlike a variable's, they may repeat, and are not frozen."""
    single = isinstance(values, str | bytes | Mapping) or getattr(values, "ndim", 1) == 0
    if single or not isinstance(values, Iterable):
        raise GriceError(f"{what} must be a list of values, not {brief(values)}.")
    if not isinstance(values, Sized):
        values = list(islice(values, limits.values + 1))
    limits.check("values", what, {"values": len(values)}, _WAY_OUT)
    if not len(values):
        raise GriceError(f"{what} has no values.")
    if isinstance(values, Set) and not isinstance(values, type({}.keys())):
        numeric = all(isinstance(value, Real) for value in values)
        return sorted(values, key=None if numeric else label)
    return list(values.tolist() if getattr(values, "ndim", None) == 1 else values)
