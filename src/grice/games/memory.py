"""What a declaration's functions returned, so that `replace` need not call them again."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from grice.maths.arrays import Array
from grice.probability.domain import Domain
from grice.probability.values import Value, identical


class Arguments(NamedTuple):
    """One axis of a table of calls: some parameters, and their values at each position."""

    names: Sequence[str]
    values: Sequence[Value]
    """Tuples, if there are several parameters."""

    def rows(self) -> Iterable[tuple[Value, ...]]:
        return self.values if len(self.names) > 1 else zip(self.values)


class _Entry(NamedTuple):
    function: Callable[..., Any]
    form: Hashable
    grid: Sequence[Arguments]
    results: Array


class Memory:
    """The latest table of each function of one declaration. A copy leaves the original as it is.

    A table is reused only if it holds every call that is needed, on the very same values.
    Otherwise all the calls are made afresh, so no table mixes old answers with new ones.
    """

    def __init__(self, entries: Iterable[_Entry] = ()) -> None:
        self._entries = {(id(entry.function), entry.form): entry for entry in entries}

    def __reduce__(self) -> tuple[Any, ...]:
        return Memory, (list(self._entries.values()),)

    def copy(self) -> Memory:
        return Memory(self._entries.values())

    def recall(
        self,
        function: Callable[..., Any],
        form: Hashable,
        grid: Sequence[Arguments],
        tabulate: Callable[[], Array],
    ) -> Array:
        """The function's results over a grid, flat, in the `form` that `tabulate` gives them."""
        old = self._entries.get((id(function), form))
        results = None if old is None else _look_up(old, grid)
        if results is None:
            results = tabulate()
            self._entries[id(function), form] = _Entry(function, form, grid, results)
        return results


def _look_up(old: _Entry, grid: Sequence[Arguments]) -> Array | None:
    if identical([tuple(axis) for axis in old.grid], [tuple(axis) for axis in grid]):
        return old.results
    flat = np.zeros([1] * len(grid), np.intp)
    for axis in old.grid:
        positions = _positions(axis, grid)
        if positions is None:
            return None
        flat = flat * len(axis.values) + positions
    return old.results[flat.reshape(-1)]


def _positions(old: Arguments, grid: Sequence[Arguments]) -> Array | None:
    """Where each call of a grid lies on an old axis; None if some call does not."""
    known = Domain(old.rows())
    involved = [not set(old.names).isdisjoint(axis.names) for axis in grid]
    axes = [axis for axis, used in zip(grid, involved, strict=True) if used]
    names = [name for axis in axes for name in axis.names]
    order = [names.index(name) for name in old.names]
    positions = []
    for parts in product(*(axis.rows() for axis in axes)):
        values = sum(parts, ())
        row = tuple([values[at] for at in order])
        position = known.find(row)
        if position is None or not identical(row, known.values[position]):
            return None
        positions.append(position)
    sizes = [len(axis.values) if used else 1 for axis, used in zip(grid, involved, strict=True)]
    return np.reshape(positions, sizes)
