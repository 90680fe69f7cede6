"""Sums of a table of `tangents`, each by the cheapest way that has the range and the digits."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import combinations
from math import ceil, log, sqrt

import numpy as np

from grice.maths import doubles, tangents
from grice.maths.arithmetic import Arithmetic, Doubt, above
from grice.maths.arrays import Array
from grice.maths.axes import SMALL, Axes, size, without
from grice.maths.blocks import BLOCK
from grice.maths.cells import Cells, Mask, dense, holds
from grice.maths.contraction import RANGE
from grice.maths.einsum import Operand, einsum, reach
from grice.maths.factor import Base, Factor, Factored
from grice.maths.logsums import as_matrix_product, is_matrix_product, leading
from grice.maths.supports import support_of
from grice.maths.tangents import FINE, ROUGH, Tangents
from grice.maths.tiles import ROUNDINGS, TINY

Lot = tuple[Cells, Sequence[Factor]]
"""Some factors, and the cells that they are multiplied out on."""

_DEARER = 32
"""A precise step on one number costs about as much as so many terms of a sum in floats."""

_LISTED = 1 << 25
"""The most terms of a matrix product that are taken one by one."""


def log_sums(steps: Tangents, table: Factored, summed: Axes) -> Operand:
    """The logarithms of the sums. They are arbitrary where a sum has no term."""
    terms, matrices, lots = reach(table.cells), is_matrix_product(table), _lots(table)
    cheap, shown = max(SMALL, terms / _DEARER), None
    light = sum([cells.count for cells, _ in lots], terms / size(summed)) <= cheap and not matrices
    precise = light or not steps.quick
    if not matrices and size(summed) > _DEARER and table.span > 2 * RANGE:
        shown = _showing(table, summed)
        if shown.count <= (cheap if steps.quick or light else terms / 4):
            return _term_by_term(steps, table, shown, summed, True)
    if (sums := _summed(steps, table.masks, lots, summed, precise)) is not None:
        return sums
    if matrices and steps.quick and (sums := _in_tiles(steps, table.masks, lots, summed)):
        return sums
    if matrices and terms > _LISTED:
        raise Doubt
    shown = shown or _showing(table, summed)
    return _term_by_term(steps, table, shown, summed, not steps.quick or shown.count <= cheap)


def total_by(
    dot: Callable[..., Operand], masks: Sequence[Mask], cells: Sequence[Cells]
) -> Callable[..., Operand]:
    """The sum by `dot` of some masks times arrays on some cells, as a function of the arrays."""
    operands = [Operand(mask.cells, mask.array) for mask in masks]
    return lambda *arrays: dot([*operands, *map(Operand, cells, arrays, strict=True)])


def _showing(table: Factored, summed: Axes) -> Cells:
    slack = log(16 * size(summed) / FINE) + 2 * tangents.risk(table)
    return leading(tangents.as_floats(table), summed, slack)


def _term_by_term(
    steps: Tangents, table: Factored, cells: Cells, summed: Axes, precise: bool
) -> Operand:
    masks = table.masks if cells.count == table.layout().count else ()
    if (sums := _summed(steps, masks, [(cells, table.factors)], summed, precise, True)) is None:
        raise Doubt
    return sums


def _lots(table: Factored) -> list[Lot]:
    """The factors in one lot if their product is small, or else in the two that are cheapest."""
    lots = [[factor] for factor in table.factors]

    def cost(pair: tuple[int, int]) -> float:
        return reach([factor.cells for at in pair for factor in lots[at]])

    while len(lots) > 1:
        first, second = min(combinations(range(len(lots)), 2), key=cost)
        if len(lots) == 2 and 4 * cost((first, second)) > reach(table.cells):
            break
        lots[first] += lots.pop(second)
    return [(Factored((), tuple(lot)).layout() if lot[1:] else lot[0].cells, lot) for lot in lots]


def _scaled(
    steps: Tangents, masks: Sequence[Mask], lot: Lot, summed: Axes, precise: bool
) -> tuple[Array, Operand] | None:
    """A lot's logarithms less the largest that a sum meets, and those; if the tangents hold."""
    cells, factors = lot
    kept, groups = cells.groups(summed)
    possible = holds(cells, *[mask for mask in masks if set(mask.axes) <= set(cells.axes)])
    rows, peaks = tangents.behind(steps.product(factors, cells), possible, groups, precise)
    found = rows, Operand(kept, peaks.reshape(-1, *kept.shape))
    return found if tangents.is_linear(rows) else None


def _summed(
    steps: Tangents,
    masks: Sequence[Mask],
    lots: Sequence[Lot],
    summed: Axes,
    precise: bool,
    whole: bool = False,
) -> Operand | None:
    """On ordinary numbers, unless some sum is too small beside the largest of those."""
    weights, peaks, terms, noise = [], [], size(summed), 0.0
    for lot in lots:
        first, *others = lot[1]
        if not (others or whole or tangents.drifts(first)) and abs(first.range[1]) < 1e12:
            top = float(ceil(first.range[1] - 1e-3))
            weights.append(steps.weights(first, top, precise))
            peaks.append(Operand(dense(()), np.array([top])))
            noise += 0 if precise else ROUGH * abs(top)
        elif scaled := _scaled(steps, masks, lot, summed, precise):
            weights.append(tangents.exp(scaled[0], precise))
            peaks.append(scaled[1])
        else:
            return None
    total = total_by(partial(_einsum, summed), masks, [cells for cells, _ in lots])
    enough = doubles.least_total(len(lots), terms) if precise else TINY
    least = 1.0 if whole else weights[0][0].min() if precise and len(lots) == 1 else 0.0
    if not (precise and least >= max(enough, 1e-12)):
        cells, sums = total(*[each[:1] for each in weights])
        if not whole:
            possible = holds(cells, *support_of(summed, *masks))
            least = sums.min(where=True if possible is None else possible, initial=np.inf)
        if not least >= enough:
            return None
    if precise:
        cells, sums, error = doubles.dot(total, weights, terms, least)
        logs, noise = doubles.log(sums), error / sums[0]
    else:
        logs = np.zeros((4, *cells.shape))
        np.log(sums, out=logs[:1])
        if any(len(each) > 1 for each in weights):
            logs[2:] = total(*[each[-2:] for each in weights]).array / sums - 1
        noise = noise + ROUGH * (1 + sqrt(terms) / 8 + abs(logs[0]))
    precise = precise or steps.is_precise(cells, sum([abs(x[0]).max() for _, x in peaks]))
    addends = [*(cells.take(*peak) for peak in peaks), logs]
    return Operand(cells, steps.add(cells, addends, precise, noise))


def _einsum(summed: Axes, operands: Sequence[Operand]) -> Operand:
    """The usual `einsum`, but with one pass over a matrix for all the runs of a vector."""
    (cells, matrix), *others = sorted(operands, key=lambda operand: -operand.cells.count)
    plain = not cells.sparse and len(cells.axes) == 2 and cells.count > BLOCK and len(matrix) == 1
    kept = without(cells.axes, summed)
    if not plain or len(kept) != 1 or [each.cells for each in others] != [dense(summed)]:
        return einsum(operands, summed)
    vectors = others[0].array
    sums, step = np.zeros((len(vectors), size(kept))), BLOCK // 2 // cells.shape[1] + 1
    for start in range(0, cells.shape[0], step):
        block, own = np.asarray(matrix[0, start : start + step], float), slice(start, start + step)
        if kept == cells.axes[:1]:
            sums[:, own] = (block @ vectors.T).T
        else:
            sums += vectors[:, own] @ block
    return Operand(dense(kept), sums)


def _in_tiles(
    steps: Tangents, masks: Sequence[Mask], lots: Sequence[Lot], summed: Axes
) -> Operand | None:
    factors = []
    for cells, own in lots:
        rows = steps.product(own, cells)
        if not tangents.is_linear(rows):
            return None
        factors.append(Factor(cells, Base(tangents.as_runs(rows))))
    table = Factored(tuple(masks), tuple(factors))
    if (found := as_matrix_product(Arithmetic(False), table, summed)) is None:
        return None
    cells, runs = found
    sizes = sqrt(size(summed) + ROUNDINGS) / 8 + sum(map(above, factors))
    return Operand(cells, steps.from_runs(cells, runs, sizes + abs(runs[0])))
