"""The operations that games are made of. Each is written once, for any arithmetic."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from grice.maths import logspace
from grice.maths.arithmetic import Arithmetic
from grice.maths.arrays import Array, is_jax, namespace, runs_in
from grice.maths.axes import Axes, Axis, Coding, reorder, size, union, without
from grice.maths.cells import (
    Cells,
    concrete,
    dense,
    every,
    holds,
    layout,
    masks_of,
    meet,
    remembered,
    scattered,
    sparse,
)
from grice.maths.contraction import kernels, sum_out
from grice.maths.einsum import Operand, einsum, einsum_at, reach
from grice.maths.factor import Base, Factored, joined
from grice.maths.logspace import IMPOSSIBLE
from grice.maths.logsums import masked, total
from grice.maths.supports import any_out, everywhere


def load(
    axes: Axes, places: Array, numbers: Array, in_logs: bool, arithmetic: Arithmetic
) -> Factored:
    """A user's weights, truth values or logarithms: one for each cell, or for sorted `places`."""
    cells, numbers = dense(axes) if places is None else sparse(axes, places), numbers[None]
    if numbers.dtype == bool:
        return Factored(masks_of(cells, numbers))
    possible = numbers != (IMPOSSIBLE if in_logs else 0)
    masks = masks_of(cells, possible if is_jax(possible) or not possible.all() else None)
    if is_jax(numbers):
        arithmetic.edges += [] if in_logs else [numbers]
        numbers = namespace(numbers).where(possible, numbers, 0.0 if in_logs else 1.0)
    elif masks:
        if not possible.any():
            return Factored(masks)
        own = layout(axes, *[mask.cells for mask in masks])
        possible, numbers, cells = own.take(cells, possible), own.take(cells, numbers), own
        if not possible.all():
            filler = 1 if runs_in(numbers) else numbers[possible].max()
            numbers = np.where(possible, numbers, filler)
    if (
        not is_jax(numbers)
        and not runs_in(numbers)
        and numbers.item(0) == (not in_logs)
        and (numbers == (not in_logs)).all()
    ):
        return Factored(masks)
    return Factored(masks, (arithmetic.load(cells, numbers, in_logs),))


def load_exponent(axes: Axes, numbers: Array, arithmetic: Arithmetic) -> Factored:
    """Finite numbers, as the logarithms of exactly one factor."""
    return Factored((), (arithmetic.load(dense(axes), numbers[None], True),))


def one(_: Arithmetic) -> Factored:
    return Factored()


def support(_: Arithmetic, table: Factored) -> Factored:
    """1 where the table is positive."""
    return Factored(table.masks)


def complement(_: Arithmetic, table: Factored, within: Factored) -> Factored:
    """1 where the table is 0, and the other is not."""
    cells = Factored(within.masks).layout(Factored(table.masks + within.masks).axes)
    possible, inside = holds(cells, *table.masks), holds(cells, *within.masks)
    zero = np.zeros(1, bool) if possible is None else ~possible
    return Factored(masks_of(cells, zero if inside is None else zero & inside))


def reciprocal(_: Arithmetic, table: Factored) -> Factored:
    """1/x, with 1/0 taken as 0."""
    return Factored(table.masks, tuple([factor.reciprocal() for factor in table.factors]))


def substitute(codings: Sequence[Coding], _: Arithmetic, table: Factored) -> Factored:
    for coding in codings:
        table = table.substitute(coding)
    return table


def add_up(over: Axes, arithmetic: Arithmetic, table: Factored) -> Factored:
    return sum_out(arithmetic, table, over)


def anywhere(over: Axes, _: Arithmetic, table: Factored) -> Factored:
    return Factored(any_out(over, table.masks))


def multiply_out(over: Axes, arithmetic: Arithmetic, table: Factored) -> Factored:
    """Probabilities as a single factor, which has those axes too.

    It is 1 where they are 0, since any larger number there would make the others underflow.
    """
    cells = table.layout(union([table.axes, over]))
    whole, possible = total(arithmetic, table.factors, cells), holds(cells, *table.masks)
    if possible is not None and whole.base.stored.dtype != object:
        whole = whole.with_logs(namespace(whole.logs, possible).where(possible, whole.logs, 0.0))
    return Factored(table.masks, (whole,))


def power(arithmetic: Arithmetic, table: Factored, exponent: Factored) -> Factored:
    """The table to the power of another's logarithms. 0 to any power is 0."""
    (by,) = exponent.factors
    factors = [
        arithmetic.scaled(layout(union([f.axes, by.axes]), f.cells) if by.axes else f.cells, f, by)
        for f in table.factors
    ]
    return Factored(table.masks, tuple(factors))


def weigh(arithmetic: Arithmetic, term: Factored, weight: Factored) -> Factored:
    """weight · term, in logarithms. A term of weight 0 is left out, even where it is −∞."""
    (by,) = weight.factors
    weighed = power(arithmetic, term, weight)
    if not term.masks or not (is_jax(idle := arithmetic.zeros(by.logs[:1])) or idle.any()):
        return weighed
    arithmetic.edges += [by.logs] if is_jax(idle) else []
    cells = dense(union([Factored(term.masks).axes, by.axes]))
    factors = [total(arithmetic, [factor], dense(factor.axes)) for factor in weighed.factors]
    possible = holds(cells, *term.masks) | cells.take(by.cells, idle)
    return Factored(masks_of(cells, possible), tuple(factors))


def normalise(over: Axes, level: int | None, arithmetic: Arithmetic, table: Factored) -> Factored:
    """Divide by the sum over some axes. Where that is 0, the result is 0.

    A factor that is constant along those axes cancels exactly, however large it is.
    """
    inside, outside = table.split(over)
    inside = _merged(arithmetic, inside)
    masks, axes = inside.masks + outside.masks, union([inside.axes, over])
    if arithmetic.multiplies_out(inside, level):
        cells = inside.layout(axes)
        whole = total(arithmetic, inside.factors, cells)
        logs = logspace.normalise(masked(whole.logs, cells, inside.masks), cells.groups(over)[1])
        base, terms = Base(logspace.finite(logs)), size(over)
        return Factored(
            masks,
            (arithmetic.result(cells, base, [whole, whole.reciprocal()], terms, [whole.logs]),),
        )
    factors = inside.factors + reciprocal(arithmetic, sum_out(arithmetic, inside, over)).factors
    if arithmetic.cancels(factors):
        factors = (total(arithmetic, factors, inside.layout(axes)),)
    return Factored(masks, factors)


def _merged(arithmetic: Arithmetic, table: Factored) -> Factored:
    """The same table with at most two masks and two factors over any axes, so none pile up."""
    if len(table.masks) <= 2 and len(table.factors) <= 2:
        return table
    result = Factored()
    for axes in dict.fromkeys([part.axes for part in table.masks + table.factors]):
        masks = tuple([mask for mask in table.masks if mask.axes == axes])
        factors = tuple([factor for factor in table.factors if factor.axes == axes])
        if len(factors) > 2:
            factors = (total(arithmetic, factors, Factored(masks, factors).layout()),)
        if len(masks) > 2:
            known, traced = concrete(masks), [mask for mask in masks if mask.traced]
            masks = (*(meet(*known) if known else ()), *(meet(*traced) if traced else ()))
        result = result.times(Factored(masks, factors))
    return result


def softmax(
    over: Axes,
    level: int | None,
    arithmetic: Arithmetic,
    utility: Factored,
    alpha: Factored,
    salience: Factored,
) -> Factored:
    """P(option) ∝ salience · exp(α · utility)."""
    inside, outside = utility.split(over)
    inside = Factored(inside.masks, tuple([factor.unscaled() for factor in inside.factors]))
    exponent = Factored((), (arithmetic.rationality(alpha.factors[0], inside),))
    weights = power(arithmetic, inside, exponent).times(Factored(outside.masks), salience)
    return normalise(over, level, arithmetic, weights)


def maximise(
    over: Axes, level: int | None, arithmetic: Arithmetic, utility: Factored, salience: Factored
) -> Factored:
    """P(option) ∝ salience · [no available option has a higher utility]."""
    inside, outside = utility.times(Factored(salience.masks)).split(over)
    inside = arithmetic.showing(inside, over, best=True)
    masks = inside.masks
    if inside.factors:
        cells = inside.layout(union([inside.axes, over]))
        whole = total(arithmetic, inside.factors, cells)
        best = arithmetic.best(whole, holds(cells, *masks), cells.groups(over)[1])
        masks = masks_of(cells, best) + (concrete(masks) if is_jax(best) else ())
    best = Factored().times(Factored(masks), Factored(outside.masks, salience.factors))
    return normalise(over, level, arithmetic, best)


def expectation(over: Axes, arithmetic: Arithmetic, term: Factored, credence: Factored) -> Factored:
    """Σ credence · log(term), where 0 · log 0 is 0. The credence is multiplied out."""
    inside, result = term.split(over)
    (weights,), believed = credence.factors, credence.masks
    safe = everywhere(over, len(believed), *believed, *inside.masks) if inside.masks else ()
    operands, shift = kernels(arithmetic, credence, size(union([term.axes, credence.axes])))
    factors = []
    for factor in inside.factors:
        arithmetic.spend(reach([weights.cells, factor.cells]) / 4)
        kept = without(union([credence.axes, factor.axes]), over)
        dot = partial(_dot, over, kept, [m.cells for m in safe if m.axes == kept])
        if (own := arithmetic.means(credence, factor, over, dot)) is not None:
            factors.append(own)
            continue
        needed, sums = dot([*operands, Operand(factor.cells, factor.logs)])
        sums = sums if type(shift) is float and not shift else sums * namespace(shift).exp(shift)
        factors.append(arithmetic.averaged(needed, sums, weights, factor, size(over)))
    return result.times(Factored(safe, tuple(factors)))


def _dot(over: Axes, kept: Axes, patterns: Sequence[Cells], operands: Sequence[Operand]) -> Operand:
    """Σ Π operands, at least on the cells that all the patterns have."""
    if any(operand.cells.sparse for operand in operands):
        cells, sums = einsum(operands, over)
        needed = layout(kept, cells, *patterns)
        return Operand(needed, needed.take(cells, sums))
    needed = layout(kept, *patterns)
    return Operand(needed, einsum_at(operands, over, needed))


def linear(arithmetic: Arithmetic, table: Factored) -> Factored:
    """A table of probabilities as logarithms, so that they can be a term of a utility."""
    cells = dense(table.axes)
    whole = total(arithmetic, table.factors, cells)
    numbers = arithmetic.exp(masked(whole.logs, cells, table.masks))
    unit = arithmetic.load(dense(()), np.ones(1), True)
    return Factored((), (arithmetic.averaged(cells, numbers, whole, unit, 1),))


def concatenate(
    axes: Axes, axis: Axis, own: Sequence[Axis], arithmetic: Arithmetic, *pieces: Factored
) -> Factored:
    """Lay tables end to end along an axis, which takes the place of each one's `own`."""
    others = without(axes, [axis])
    layouts = [p.layout(union([others, [each]])) for each, p in zip(own, pieces, strict=True)]
    listed, order = None, None
    if any(each.sparse for each in layouts):
        listed, order = _end_to_end(axes, axis, tuple(own), *layouts)
    cells = listed if listed and 4 * listed.count < size(axes) else dense(axes)

    def join(arrays: Sequence[Array]) -> Array:
        xp, runs = namespace(*arrays), max(map(len, arrays))
        whole = [xp.broadcast_to(x, (runs, *c.shape)) for x, c in zip(arrays, layouts, strict=True)]
        if listed:
            flat = xp.concatenate([array.reshape(runs, -1) for array in whole], axis=1)
            return cells.take(listed, flat.take(order, axis=1))
        at = axes.index(axis)
        targets = [(*axes[:at], each, *axes[at + 1 :]) for each in own]
        return xp.concatenate(
            list(map(reorder, whole, [c.axes for c in layouts], targets, strict=True)), at + 1
        )

    marks = [holds(each, *piece.masks) for each, piece in zip(layouts, pieces, strict=True)]
    masks = masks_of(cells, join([np.ones(1, bool) if m is None else m for m in marks]))
    if not any(piece.factors for piece in pieces):
        return Factored(masks)
    wholes = [total(arithmetic, p.factors, each) for each, p in zip(layouts, pieces, strict=True)]
    logs, own_cells = (
        join([whole.logs for whole in wholes]),
        layout(axes, *[m.cells for m in masks]),
    )
    base = Base(own_cells.take(cells, logs))
    return Factored(masks, (arithmetic.result(own_cells, base, [joined(own_cells, base, wholes)]),))


@remembered
def _end_to_end(axes: Axes, axis: Axis, own: Axes, *layouts: Cells) -> tuple[Cells, Array]:
    step, start, places = size(axes[axes.index(axis) + 1 :]), 0, []
    for each, cells in zip(own, layouts, strict=True):
        listed = cells if cells.sparse else every(cells.axes)
        along = (start + listed.offsets([each])) * step
        places.append(along + listed.offsets(without(cells.axes, [each]), axes))
        start += each.size
    return scattered(axes, np.concatenate(places))
