"""Where sums and expectations are positive, from the masks alone."""

from collections.abc import Sequence

import numpy as np

from grice.maths.axes import Axes, among, reorder, size, union, without
from grice.maths.cells import Mask, concrete, dense, holds, layout, masks_of, remembered
from grice.maths.einsum import Operand, cheapest, einsum
from grice.maths.factor import Factored


@remembered
def support_of(summed: Axes, *masks: Mask) -> tuple[Mask, ...]:
    """Where a sum has a term at which all the masks hold."""
    cells, counts = count(summed, masks)
    return masks_of(cells, counts > 0)


def any_out(over: Axes, masks: tuple[Mask, ...]) -> tuple[Mask, ...]:
    """Where the masks all hold at some point of some axes."""
    table = Factored(masks)
    while over := among(over, table.axes):
        inside, outside = table.split(cheapest(over, *table.cells))
        summed = among(without(over, outside.axes), inside.axes)
        table = outside.times(Factored(support_of(summed, *inside.masks)))
    return table.masks


def count(summed: Axes, masks: Sequence[Mask]) -> Operand:
    """At how many points of some axes all the masks hold."""
    absent = without(summed, union([mask.axes for mask in masks]))
    operands = [Operand(mask.cells, mask.array) for mask in masks]
    times = Operand(dense(()), np.array([float(size(absent))]))
    return einsum([*operands, times] if absent or not masks else operands, without(summed, absent))


@remembered
def everywhere(over: Axes, believed: int, *masks: Mask) -> tuple[Mask, ...]:
    """Where the later masks hold at every point of some axes at which the first so many do."""
    credence, term = masks[:believed], masks[believed:]
    refines = concrete(credence) == credence and concrete(term) not in (term, ())
    bounds = everywhere(over, believed, *concrete(masks)) if refines else ()
    axes = without(union([mask.axes for mask in masks]), over)
    patterns = [mask.cells for mask in bounds if mask.axes == axes]
    if size(over) <= 64 and not any(mask.cells.sparse for mask in masks):
        cells, (own, allowed) = layout(axes, *patterns), _as_bits(over, *term)
        safe = cells.take(*_as_bits(over, *credence)) & cells.take(own, ~allowed) == 0
    else:
        (own, hits), (positions, cases) = count(over, masks), count(over, credence)
        cells = layout(axes, own, *patterns)
        safe = cells.take(own, hits) == cells.take(positions, cases.astype(hits.dtype))
    return masks_of(cells, safe) + bounds


@remembered
def _as_bits(over: Axes, *masks: Mask) -> Operand:
    """Where the masks hold along some axes, as the binary digits of one number."""
    cells = dense(union([over, *[mask.axes for mask in masks]]))
    kept, kind = dense(without(cells.axes, over)), np.min_scalar_type(2 ** size(over) - 1)
    marked = cells.full(holds(cells, *masks) if masks else np.ones(1, bool))
    marked = reorder(marked, cells.axes, kept.axes + over).reshape(1, *kept.shape, -1)
    return Operand(kept, (marked * (1 << np.arange(size(over), dtype=kind))).sum(-1, dtype=kind))
