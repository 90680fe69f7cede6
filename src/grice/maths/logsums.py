"""Products and sums of factors in logarithms, which have any range."""

from collections.abc import Sequence
from functools import reduce
from itertools import starmap
from operator import add

import numpy as np

from grice.maths import logspace
from grice.maths.arithmetic import Arithmetic
from grice.maths.arrays import Array, namespace
from grice.maths.axes import Axes, Axis, Coding, reorder, shape, size, union, without
from grice.maths.cells import Cells, Mask, dense, holds, masks_of
from grice.maths.einsum import reach
from grice.maths.factor import Base, Factor, Factored
from grice.maths.logspace import IMPOSSIBLE
from grice.maths.tiles import log_product

_AT_ONCE = 1 << 22


def total(arithmetic: Arithmetic, factors: Sequence[Factor], cells: Cells) -> Factor:
    """The factors multiplied out on some cells."""
    if len(factors) == 1 and factors[0].cells is cells:
        return factors[0]
    arithmetic.spend(cells.count * len(factors) / 4)
    ranked = sorted(factors, key=lambda factor: factor.cells.count)
    addends = [cells.take(factor.cells, factor.logs) for factor in ranked]
    logs = reduce(add, addends) if addends else np.zeros((1, *[1] * len(cells.shape)))
    return arithmetic.result(cells, Base(cells.full(logs)), factors, addends=addends)


def masked(logs: Array, cells: Cells, masks: Sequence[Mask]) -> Array:
    """Logarithms on some cells, with −∞ where a mask does not hold."""
    possible = holds(cells, *masks)
    return logs if possible is None else namespace(logs, possible).where(possible, logs, IMPOSSIBLE)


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
    arithmetic.spend(cells.count)
    logs = masked(total(arithmetic, table.factors, cells).logs, cells, table.masks)
    rows, groups = cells.groups(summed)
    return rows, logspace.logsumexp(logs, groups, arithmetic).reshape(-1, *rows.shape)


def as_matrix_product(
    arithmetic: Arithmetic, table: Factored, summed: Axes
) -> tuple[Cells, Array] | None:
    """The logarithms of the sums, if the table is of floats and falls into two matrices."""
    kept = without(table.axes, summed)
    few = reach(table.cells) < _AT_ONCE / 16
    if few or any(factor.base.stored.dtype == object for factor in table.factors):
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
    runs, order = max(map(len, stacks)), batch + rows + columns
    pairs = [zip(*[each[run % len(each)] for each in stacks], strict=True) for run in range(runs)]
    logs = np.array([list(starmap(log_product, each)) for each in pairs])
    return dense(kept), reorder(logs.reshape(runs, *shape(order)), order, kept)
