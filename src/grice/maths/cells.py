"""Structure: the cells that a table is stored on, and masks that say where it is positive.

Structure is concrete and equal structures are one object, so whatever is worked out from it is
`remembered`, and serves every level, parameter value and arithmetic. Every array here has one
unnamed axis in front, for the runs of an arithmetic that computes several versions side by side.
"""

from collections.abc import Callable, Hashable, Sequence
from functools import cached_property, lru_cache, wraps
from itertools import count
from typing import Any, cast
from weakref import WeakValueDictionary

import numpy as np

from grice import limits
from grice.errors import GriceError
from grice.maths.arrays import Array, is_jax, namespace, spread, take
from grice.maths.axes import (
    SMALL,
    Axes,
    Axis,
    Coding,
    align,
    among,
    reorder,
    shape,
    size,
    union,
    within_limit,
    without,
)
from grice.maths.groups import Groups, Segments

_SPARSE = 8
"""A large table is stored by its entries if at most one cell in so many is positive."""

_serials = count()
_interned: WeakValueDictionary[Hashable, Any] = WeakValueDictionary()


class Structure:
    """Something that results can be remembered on."""

    traced = False

    def __init__(self) -> None:
        self.serial = next(_serials)
        self.memory: dict[Hashable, Any] = {}


def remembered[F: Callable[..., Any]](function: F) -> F:
    """Keep each result on the newest structure among the arguments, so that it goes with that."""

    @wraps(function)
    def recall(*arguments: Any) -> Any:
        home = None
        for each in arguments:
            if isinstance(each, Structure):
                if each.traced:
                    return function(*arguments)
                if home is None or each.serial > home.serial:
                    home = each
        if home is None:
            return function(*arguments)
        key = (function, *arguments)
        if key not in home.memory:
            home.memory[key] = function(*arguments)
        return home.memory[key]

    return cast(F, recall)


class Cells(Structure):
    """All the cells over some axes or, in a sparse table, those at sorted flat `places`."""

    def __init__(self, axes: Axes, places: Array = None) -> None:
        super().__init__()
        self.axes, self.places, self.sparse = axes, places, places is not None
        self.count: int = len(places) if self.sparse else size(axes)
        self.shape = (self.count,) if self.sparse else shape(axes)
        if not self.sparse:
            self.serial = -1  # these last for ever, so they must not hold on to the others

    def take(self, source: Cells, array: Array) -> Array:
        """An array on other cells, laid out to broadcast on these. It is 0 where it has no cell."""
        if source is self:
            return array
        if self.sparse:
            return take(array.reshape(len(array), -1), _index(self, source), 1)
        own = among(self.axes, source.axes)
        if source.sparse:
            places = source.offsets(own)
            array = spread(array, places, size(own)).reshape(-1, *shape(own))
        elif own != source.axes:
            array = reorder(array, source.axes, own)
        return align(array, own, self.axes)

    def full(self, array: Array) -> Array:
        """An array that broadcasts on these cells, with an entry for each."""
        if array.shape[1:] == self.shape:
            return array
        return namespace(array).broadcast_to(array, (len(array), *self.shape))

    def offsets(self, axes: Sequence[Any], target: Axes | None = None) -> Array:
        """What each sparse cell's positions on some axes add to a flat position over `target`."""
        target = tuple(axes) if target is None else target
        if target == self.axes and len(axes) == len(target):
            return self.places
        if len(axes) == len(target) == 1:
            return self._positions[target[0]]
        total = np.zeros(self.count, np.intp)
        for axis in axes:
            total += self._positions[axis] * size(target[target.index(axis) + 1 :])
        return total

    @cached_property
    def _positions(self) -> dict[Axis, Array]:
        positions, rest = {}, self.places
        for axis in reversed(self.axes[1:]):
            before = rest // axis.size
            positions[axis], rest = rest - before * axis.size, before
        return positions | dict.fromkeys(self.axes[:1], rest)

    @remembered
    def groups(self, over: Axes) -> tuple[Cells, Groups]:
        """The cells that are left when some axes are summed out, and the groups that make them."""
        kept = without(self.axes, over)
        if not self.sparse:
            along = [at + 1 for at, axis in enumerate(self.axes) if axis in over]
            return dense(kept), Groups(tuple(along))
        codes = self.offsets(kept)
        if size(kept) <= max(SMALL, _SPARSE * self.count):
            return dense(kept), Segments(codes, size(kept))
        places, codes = np.unique(codes, return_inverse=True)
        return sparse(kept, places), Segments(codes, len(places))


class Mask(Structure):
    """Where a table can be positive: on those of the cells that `array`, if there is one, marks."""

    def __init__(self, cells: Cells, array: Array = None) -> None:
        super().__init__()
        self.cells, self.axes, self.array, self.traced = cells, cells.axes, array, is_jax(array)

    @cached_property
    def numbers(self) -> Array:
        """Its truth values as floats. XLA would convert them anew for every sum."""
        return self.array if self.array is None or self.traced else self.array * 1.0

    @remembered
    def on(self, cells: Cells) -> Array:
        """Its truth values, to broadcast on some cells; None if all are true."""
        if self.array is not None:
            return cells.take(self.cells, self.array)
        if cells is self.cells:
            return None
        if not cells.sparse:
            return cells.take(self.cells, np.ones((1, self.cells.count), bool))
        found = self.cells.places[_index(cells, self.cells)] == cells.offsets(self.axes)
        return None if found.all() else found[None]


def _intern(kind: Callable[..., Any], axes: Hashable, array: Array) -> Any:
    if array.nbytes > 1 << 20:
        return kind(axes, array)
    key = (kind, axes, array.tobytes())
    return _interned.get(key) or _interned.setdefault(key, kind(axes, array))


@lru_cache(maxsize=4096)
def _dense(axes: Axes) -> Cells:
    return cast(Cells, _interned.setdefault(axes, Cells(axes)))


def dense(axes: Axes) -> Cells:
    """All the cells, unless they would pass the limit."""
    cells = _dense(axes)
    if cells.count > limits.cells:
        within_limit(axes)
    return cells


def sparse(axes: Axes, places: Array) -> Cells:
    """The cells at some sorted flat places, of which there must be at least one."""
    places = np.asarray(places, np.intp)
    known = _interned.setdefault((axes, len(places), int(places.sum())), new := Cells(axes, places))
    if known is new or np.array_equal(known.places, places):
        return cast(Cells, known)
    return cast(Cells, _intern(Cells, axes, places))


def every(axes: Axes) -> Cells:
    """All the cells, listed one by one."""
    return Cells(axes, np.arange(size(within_limit(axes))))


def scattered(axes: Axes, places: Array) -> tuple[Cells, Array]:
    """The cells at some distinct flat places, and the order that sorts those."""
    order = np.argsort(places, kind="stable")
    return sparse(axes, places[order]), order


def masks_of(cells: Cells, marked: Array = None) -> tuple[Mask, ...]:
    """The masks for those of some cells that are marked, or for all; none if nothing is 0."""
    if is_jax(marked):
        return (*masks_of(cells), Mask(cells, cells.full(marked)))
    if marked is None:
        return _masks_of_all(cells) if cells.sparse else ()
    marked = cells.full(marked)
    positive, total = np.count_nonzero(marked), size(cells.axes)
    if positive == total:
        return ()
    if not positive:
        return (_intern(Mask, dense(()), np.zeros(1, bool)),)
    if total <= SMALL or positive * _SPARSE > total:
        whole = dense(cells.axes)
        return (_intern(Mask, whole, np.ascontiguousarray(whole.take(cells, marked))),)
    if positive < cells.count:
        cells = sparse(
            cells.axes, cells.places[marked[0]] if cells.sparse else np.flatnonzero(marked)
        )
    return (_pattern(cells),)


def concrete(masks: Sequence[Mask]) -> tuple[Mask, ...]:
    """Those that JAX is not tracing. Kept beside the others, they keep a table sparse."""
    return tuple([mask for mask in masks if not mask.traced])


@remembered
def _masks_of_all(cells: Cells) -> tuple[Mask, ...]:
    return masks_of(cells, np.ones((1, cells.count), bool))


@remembered
def _pattern(cells: Cells) -> Mask:
    return Mask(cells)


@remembered
def holds(cells: Cells, *masks: Mask) -> Array:
    """Where all the masks hold, to broadcast on some cells; None if that is everywhere."""
    marked = None
    for mask in masks:
        if (own := mask.on(cells)) is not None:
            marked = own if marked is None else marked & own
    return marked


@remembered
def meet(*masks: Mask) -> tuple[Mask, ...]:
    """The masks as one."""
    cells = layout(union([mask.axes for mask in masks]), *(mask.cells for mask in masks))
    return masks_of(cells, holds(cells, *masks))


def layout(axes: Axes, *others: Cells) -> Cells:
    """Cells over some axes, enough for a table that is 0 off each of the others."""
    patterns = dict.fromkeys([cells for cells in others if cells.sparse])
    if not patterns or size(axes) <= SMALL:
        return dense(axes)
    return _join(axes, *patterns) or sparse(axes, np.zeros(1))


@remembered
def _join(axes: Axes, *patterns: Cells) -> Cells | None:
    """The cells that agree with one of each pattern, if any: a database's natural join."""
    if size(axes) >= 1 << 63:
        raise GriceError(f"A table over {', '.join(a.name for a in axes)} has too many cells.")
    waiting = sorted(patterns, key=lambda cells: cells.count)
    joined = waiting.pop(0)
    while waiting or joined.axes != axes:
        if waiting:
            other = min(waiting, key=lambda cells: len(without(cells.axes, joined.axes)))
            waiting.remove(other)
        else:
            other = every(without(axes, joined.axes))
        if other.count > joined.count:  # only the other is sorted
            joined, other = other, joined
        extra, both = without(other.axes, joined.axes), union([joined.axes, other.axes])
        order, stops, matches = _matches(joined, other)
        total = int(matches.sum())
        if not total:
            return None
        if not waiting and total * size(without(axes, both)) * _SPARSE > 2 * size(axes):
            return dense(axes)
        sizes = {f"positive cells over {', '.join(axis.name for axis in both)}": total}
        limits.check("cells", "A table that this model needs", sizes, "Use fewer values")
        partners = np.arange(total) + np.repeat(stops - matches.cumsum(), matches)
        places = np.repeat(joined.offsets(joined.axes, both), matches)
        places += other.offsets(extra, both)[order][partners]
        places.sort()
        joined = sparse(both, places)
    return joined


def _matches(one: Cells, other: Cells) -> tuple[Array, Array, Array]:
    """An order of the other's cells; and for each of the one's, its partners' end and count."""
    shared = among(one.axes, other.axes)
    theirs, ours = other.offsets(shared), one.offsets(shared)
    order = np.argsort(theirs, kind="stable")
    if size(shared) <= _SPARSE * max(one.count, other.count):
        counts = np.bincount(theirs, minlength=size(shared))
        return order, counts.cumsum()[ours], counts[ours]
    stops = theirs[order].searchsorted(ours, "right")
    return order, stops, stops - theirs[order].searchsorted(ours, "left")


@remembered
def pairs(one: Cells, other: Cells) -> int:
    """How many cells the product of two sparse tables has."""
    one, other = (one, other) if one.count > other.count else (other, one)
    return one.count if one is other else int(_matches(one, other)[2].sum())


@remembered
def extended(rows: Cells, columns: Axes) -> tuple[Cells, Array]:
    """The cells of a matrix that has sparse rows and all columns, and their order."""
    axes = union([rows.axes, columns])
    across = every(columns).offsets(columns, axes)
    return scattered(axes, (rows.offsets(rows.axes, axes)[:, None] + across).ravel())


@remembered
def _index(cells: Cells, source: Cells) -> Array:
    """Where each sparse cell finds its entry in a flattened array on other cells."""
    places = cells.offsets(source.axes)
    return (
        source.places.searchsorted(places).clip(max=source.count - 1) if source.sparse else places
    )


def substitute(cells: Cells, array: Array, coding: Coding) -> tuple[Cells, Array]:
    """An array on some cells, rewritten over the parents of one of their axes."""
    if not cells.sparse:
        axes, array = coding.gather(array, cells.axes)
        return dense(axes), array
    target = coding.target(cells.axes)
    if not coding.parents:
        index = np.flatnonzero(cells.offsets([coding.axis]) == coding.codes)
        places = Cells(cells.axes, cells.places[index]).offsets(target)
    elif (both := _join(union([target, [coding.axis]]), cells, sparse(*coding.graph))) is None:
        index = places = np.arange(0)
    elif both.sparse:
        index, places = _index(both, cells), both.offsets(target)
    else:
        whole = dense(cells.axes)
        return substitute(whole, whole.take(cells, array), coding)
    if not len(places):
        return dense(()), array[:, 0] * np.False_
    moved, order = scattered(target, places)
    array = array.take(index[order], axis=1)
    if size(target) <= SMALL:
        return dense(target), dense(target).take(moved, array)
    return moved, array
