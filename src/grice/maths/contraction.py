"""Sums of products of factors: on ordinary numbers where those have the range, else in logs."""

from collections.abc import Sequence
from copy import copy

import numpy as np

from grice.maths.arithmetic import Arithmetic
from grice.maths.arrays import Array, is_jax, namespace, unless
from grice.maths.axes import SMALL, Axes, size, without
from grice.maths.cells import Cells, Mask, concrete, dense, holds, masks_of
from grice.maths.einsum import Operand, cheapest, reach
from grice.maths.factor import Base, Factor, Factored
from grice.maths.logspace import IMPOSSIBLE
from grice.maths.logsums import as_matrix_product, in_logs
from grice.maths.supports import support_of
from grice.maths.tiles import ROUNDINGS, TINY

RANGE = 400.0
"""Logarithms that span no more than this make ordinary numbers that are not `TINY`."""

_TINY_TRACED = 1e-100  # a second derivative divides by the square


def sum_out(arithmetic: Arithmetic, table: Factored, over: Axes) -> Factored:
    """Sum over some axes, the cheapest first, touching only the factors that have them."""
    if absent := without(over, table.axes):
        count = arithmetic.load(dense(()), np.array([float(size(absent))]), False)
        table, over = table.times(Factored((), (count,))), without(over, absent)
    while over:
        inside, outside = table.split(cheapest(over, *table.cells))
        summed = without(over, outside.axes)
        inside = _confined(inside, summed, outside.masks)
        table, over = outside.times(_contract(arithmetic, inside, summed)), without(over, summed)
    return table


def _confined(table: Factored, summed: Axes, masks: Sequence[Mask]) -> Factored:
    """A table that is to be summed, times a mask on the sums that leaves only a few terms."""
    for mask in masks:
        if mask.cells.sparse and mask.axes == without(table.axes, summed):
            few = 2 * mask.cells.count + size(mask.axes) / 16
            if reach([*table.cells, mask.cells]) <= few:
                return table.times(Factored((mask,)))
    return table


def _contract(arithmetic: Arithmetic, table: Factored, summed: Axes) -> Factored:
    for factor in table.factors:
        if factor.cells.sparse:
            table = table.times(Factored(masks_of(factor.cells)))
    support = None if any(m.traced for m in table.masks) else support_of(summed, *table.masks)
    if support is not None and (own := arithmetic.sums(table, summed, support)) is not None:
        return own
    table, terms = arithmetic.showing(table, summed), size(summed)
    if not arithmetic.plain(table):
        cells, logs = in_logs(arithmetic, table, summed)
    else:
        operands, shift = kernels(arithmetic, table, size(table.axes))
        cells, sums = arithmetic.einsum(operands, summed)
        sums = sums.astype(float) if sums.dtype == np.float32 else sums  # of masks alone
        if support is not None and (possible := holds(cells, *support)) is not None:
            sums = sums + ~possible
        base = Base(None, sums, shift)
        if is_jax(sums):
            logs = _traced_logs(table, summed, cells, base)
        elif support is not None and (sums.dtype == object or base.extremes[0] >= TINY):
            return Factored(support, (arithmetic.result(cells, base, table.factors, terms),))
        elif product := as_matrix_product(arithmetic, table, summed):
            (cells, logs), terms = product, terms + ROUNDINGS
        else:
            cells, logs = in_logs(arithmetic, table, summed)
    if support is None:
        support = masks_of(cells, logs[:1] != IMPOSSIBLE)
        support += support_of(summed, *concrete(table.masks))
    if (possible := holds(cells, *support)) is not None:
        logs = namespace(logs).where(possible, logs, 0.0)
    return Factored(support, (arithmetic.result(cells, Base(logs), table.factors, terms),))


def _traced_logs(table: Factored, summed: Axes, cells: Cells, sums: Base) -> Array:
    """The logarithms of plain sums. The compiled program takes them again if one is too small."""
    small, xp = sums.extremes[0] < _TINY_TRACED, namespace(sums.weights)
    logs = xp.log(xp.maximum(sums.weights, _TINY_TRACED)) + sums.shift
    if any(mask.traced for mask in table.masks):  # a sum of 0 may be right
        small &= table.span > RANGE / 2
        logs = xp.where(sums.weights == 0, IMPOSSIBLE, logs)

    def again() -> Array:
        # Copies, since what they cache inside this branch must not be used outside it.
        own = tuple([Factor(f.cells, copy(f.base), f.power, size=0.0) for f in table.factors])
        return cells.full(
            cells.take(*in_logs(Arithmetic(False), Factored(table.masks, own), summed))
        )

    return unless(small, logs, again)


def kernels(arithmetic: Arithmetic, table: Factored, terms: int) -> tuple[list[Operand], Array]:
    """The table as ordinary numbers, and the logarithm of what their product is to be scaled by.

    A factor that is small beside so many `terms` takes in its masks, once for all levels.
    """
    operands, masks, shift = [], list(table.masks), 0.0
    for factor in table.factors:
        weights, own = arithmetic.kernel(factor)
        cells = factor.cells
        if SMALL < cells.count < terms / 8 and factor.has_power(1) and weights.dtype == float:
            inner = [m for m in masks if m.cells is cells and not (m.traced or cells.sparse)]
            weights = factor.base.masked(cells, tuple(inner)) if inner else weights
            masks = [mask for mask in masks if mask not in inner]
        operands.append(Operand(cells, weights))
        shift = shift + own
    traced = terms > SMALL and table.traced
    return [*(Operand(m.cells, m.numbers if traced else m.array) for m in masks), *operands], shift
