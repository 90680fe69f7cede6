"""Products and sums of factors in logarithms, which have any range."""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from itertools import starmap
from math import log
from operator import add

import numpy as np

from grice.maths import logspace
from grice.maths.arithmetic import Arithmetic
from grice.maths.arrays import Array, namespace
from grice.maths.axes import SMALL, Axes, Axis, Coding, reorder, shape, size, union, without
from grice.maths.blocks import BLOCK
from grice.maths.cells import Cells, Mask, dense, holds, masks_of, sparse
from grice.maths.einsum import reach
from grice.maths.factor import Base, Factor, Factored
from grice.maths.logspace import IMPOSSIBLE
from grice.maths.tiles import log_product, logsumexp

_AT_ONCE = 1 << 22


def total(arithmetic: Arithmetic, factors: Sequence[Factor], cells: Cells) -> Factor:
    """The factors multiplied out on some cells."""
    if (own := arithmetic.product(factors, cells)) is not None:
        return own
    if len(factors) == 1 and factors[0].cells is cells:
        return factors[0]
    arithmetic.spend(cells.count * len(factors) / 4)
    ranked = sorted(factors, key=lambda factor: factor.cells.count)
    addends = [cells.take(factor.cells, factor.logs) for factor in ranked]
    logs = reduce(add, addends) if addends else np.zeros((1, *[1] * len(cells.shape)))
    return arithmetic.result(cells, Base(cells.full(logs)), factors, addends=addends)


def masked(logs: Array, cells: Cells, masks: Sequence[Mask]) -> Array:
    """Logarithms on some cells, with −∞ where a mask does not hold."""
    return only(logs, holds(cells, *masks))


def only(logs: Array, possible: Array) -> Array:
    """Finite logarithms, with −∞ where they are not possible, if that is anywhere."""
    if possible is None:
        return logs
    if type(logs) is type(possible) is np.ndarray and logs.dtype == float and logs.size > SMALL:
        return logs + (1 - np.float32(1) / possible)  # np.where is slow on an irregular pattern
    return namespace(logs, possible).where(possible, logs, IMPOSSIBLE)


def leading(table: Factored, over: Axes, slack: float, share: float = 1 / 6) -> Cells:
    """Cells for the entries that come within a `slack` of the largest in their group, in any run.

    The table is of floats. If those entries are none, or over a `share` of a dense table, the
    cells are all of its own.
    """
    cells = table.layout(axes := union([table.axes, over]))
    groups, possible = cells.groups(over)[1], holds(cells, *table.masks)
    factors = sorted(table.factors, key=lambda factor: factor.cells.count)
    addends = [(cells.take(f.cells, f.base.logs), f.power) for f in factors]
    near = np.empty((1, *cells.shape), bool)
    for part in _parts(cells, over):
        logs = reduce(add, [part(logs) * power for logs, power in addends])
        logs = only(logs, possible if possible is None else part(possible))
        peaks = logspace.peak(logs, groups)
        floors = np.fmax(peaks - (slack + 2.0**-48 * abs(peaks)), -np.finfo(float).max)
        part(near)[:] = (logs >= groups.spread(floors)).any(axis=0)
    if not 0 < np.count_nonzero(near) < cells.count * max(share, cells.sparse / 2):
        return cells
    return sparse(axes, cells.places[near[0]] if cells.sparse else np.flatnonzero(near))


def _parts(cells: Cells, over: Axes) -> list[Callable[[Array], Array]]:
    """Ways to cut arrays on some cells into blocks that fit the cache and split no group."""
    kept = [axis for axis in without(cells.axes, over) if cells.count <= 4 * BLOCK * axis.size]
    if cells.sparse or not kept:
        return [lambda array: array]
    at, step = cells.axes.index(kept[0]) + 1, 4 * BLOCK * kept[0].size // cells.count

    def part(start: int, array: Array) -> Array:
        whole = array.shape[at] == 1
        return array if whole else array[(slice(None),) * at + (slice(start, start + step),)]

    return [partial(part, start) for start in range(0, kept[0].size, step)]


def is_matrix_product(table: Factored) -> bool:
    """Whether it has far more entries than any of its masks and factors."""
    return reach(table.cells) > max(16 * max(cells.count for cells in table.cells), _AT_ONCE / 16)


def in_logs(arithmetic: Arithmetic, table: Factored, summed: Axes) -> tuple[Cells, Array]:
    kept = without(table.axes, summed)
    terms = reach(table.cells)
    if terms > _AT_ONCE and kept and kept[-1].size > 1 and not table.traced:
        cut, pieces = kept[-1], []
        for block in np.array_split(np.arange(cut.size), min(cut.size, int(2 * terms / _AT_ONCE))):
            short = Axis(len(block), cut.name)
            cells, logs = in_logs(
                arithmetic, table.substitute(Coding(cut, (short,), block)), summed
            )
            whole = dense(union([kept[:-1], [short]]))
            logs = whole.full(masked(whole.take(cells, logs), whole, masks_of(cells)))
            pieces.append(reorder(logs, whole.axes, (*kept[:-1], short)))
        return dense(kept), np.concatenate(pieces, axis=-1)
    cells = table.layout()
    floats = terms > SMALL and not table.traced and _are_floats(table)
    if floats and table.factors and size(summed) > 32:
        cells = leading(table, summed, 40 + log(size(summed)))
    arithmetic.spend(cells.count)
    logs = masked(total(arithmetic, table.factors, cells).logs, cells, table.masks)
    rows, groups = cells.groups(summed)
    sums = logsumexp(logs, groups) if floats else logspace.logsumexp(logs, groups, arithmetic)
    return rows, sums.reshape(-1, *rows.shape)


def as_matrix_product(
    arithmetic: Arithmetic, table: Factored, summed: Axes
) -> tuple[Cells, Array] | None:
    """The logarithms of the sums, if the table is of floats and falls into two matrices."""
    kept = without(table.axes, summed)
    if not is_matrix_product(table) or not _are_floats(table):
        return None
    for axis in reversed(kept):
        one, other = table.split((axis,))
        if size(without(other.axes, one.axes)) >= 16 <= axis.size and set(summed) <= set(one.axes):
            break
    else:
        return None
    rows, columns = without(one.axes, (*other.axes, *summed)), without(other.axes, one.axes)
    batch, stacks = without(kept, rows + columns), []
    if max(size(one.axes), size(other.axes)) > reach(table.cells):  # a half is sparse
        return None
    for half, parts in (one, (batch, rows, summed)), (other, (batch, summed, columns)):
        cells, own = dense(union(parts)), half.layout(union(parts))
        logs = cells.take(own, total(arithmetic, half.factors, own).logs)
        logs = reorder(cells.full(masked(logs, cells, half.masks)), cells.axes, sum(parts, ()))
        stacks.append(logs.reshape(len(logs), *map(size, parts)))
    order = batch + rows + columns
    pairs = zip(*[each.swapaxes(0, 1) for each in stacks], strict=True)
    logs = np.stack(list(starmap(log_product, pairs)), axis=1)
    return dense(kept), reorder(logs.reshape(len(logs), *shape(order)), order, kept)


def _are_floats(table: Factored) -> bool:
    return all(factor.base.stored.dtype != object for factor in table.factors)
