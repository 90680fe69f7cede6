"""log Σ Π factors: fast where floats have the range for it, and in logarithms where not.

If the factors span too many orders of magnitude, terms may underflow as ordinary numbers, but they
can matter only to a sum that comes out tiny. Just those sums are taken again in logarithms.
"""

from collections.abc import Sequence
from functools import reduce
from math import floor, log
from operator import add

import numpy as np

from grice.maths import logspace
from grice.maths.arrays import Array, namespace, unless
from grice.maths.axes import Axes, afford, align, cells, shape, union
from grice.maths.cells import Cells
from grice.maths.einsum import einsum
from grice.maths.exact import multiply, sum_all, sum_logs, sum_some
from grice.maths.factor import Factor, cancels, in_range, on_jax
from grice.maths.forms import Logs, Places, Sparse, Weights
from grice.maths.groups import Groups, settle
from grice.maths.parallel import BLOCK, SMALL, quicker
from grice.maths.plain import plain_sum, shifted_sum, shifts
from grice.maths.powers import UNDERFLOW, share_above
from grice.maths.repeated import Repeated
from grice.maths.storage import Storage

_TINY = 1e-240
_TINY_TRACED = 1e-100  # a second derivative divides by the square


def contract(factors: Sequence[Factor], summed: Axes) -> list[Factor]:
    """Sum a product over some of its axes. A result too large for one float comes in two parts."""
    for at, factor in enumerate(factors):
        if isinstance(base := factor.base, Repeated):
            others = [*factors[:at], *factors[at + 1 :]]
            if set(base.coding.parents).isdisjoint(union([summed, *(f.axes for f in others)])):
                distinct = Factor(base.source_axes, base.source, factor.power)
                return [
                    part.substitute(base.coding) for part in contract([distinct, *others], summed)
                ]
    axes = union([factor.axes for factor in factors])
    kept = afford(tuple([axis for axis in axes if axis not in summed]))
    if in_range(factors) and not on_jax(factors):
        return [Factor(kept, Weights(settle(plain_sum(factors, kept))))]
    if cells(axes) > SMALL and not on_jax(factors):
        return as_factors(Cells(kept), *_contract_wide(factors, kept, summed))
    if cells(axes) > SMALL and quicker(4 * max([f.base.size for f in factors]), cells(axes)):
        return [Factor(kept, _contract_traced(factors, kept, summed))]
    return as_factors(Cells(kept), *_contract_in_logs(factors, kept, summed))


def as_factors(entries: Cells, *logs: Array) -> list[Factor]:
    """The parts of a logarithm as factors: one, unless that would lose digits."""
    parts = [entries.factor(part) for part in logs]
    if len(parts) > 1 and in_range(parts):
        return [entries.factor(reduce(add, logs))]
    return parts


def _contract_in_logs(factors: Sequence[Factor], kept: Axes, summed: Axes) -> list[Array]:
    axes = union([kept, summed])
    parts = sum_logs(*multiply(factors, Cells(axes)), Groups.along(summed, axes))
    return [part.reshape(shape(kept)) for part in parts]


def _contract_traced(factors: Sequence[Factor], kept: Axes, summed: Axes) -> Array:
    """A matrix product under JAX. The compiled program takes it again in logarithms if it must."""
    folded, rows = _fold(factors, summed)
    sums = einsum([(f.axes, namespace(f.logs).exp(f.logs)) for f in folded], kept)
    possible = einsum([(f.axes, f.base.mask) for f in folded], kept) > 0
    doubtful = possible & (sums < _TINY_TRACED)
    logs = logspace.log(namespace(sums).where(doubtful, 1.0, sums))
    logs = sum((align(row.logs, row.axes, kept) for row in rows), logs)
    return unless(doubtful.any(), logs, lambda: _contract_in_logs(factors, kept, summed)[0])


def _contract_wide(factors: Sequence[Factor], kept: Axes, summed: Axes) -> tuple[Array, Array]:
    size = max([factor.base.size for factor in factors])
    large = [factor for factor in factors if factor.base.size == size]
    small = [factor for factor in factors if factor.base.size < size]
    folded, rows = (small, []) if in_range(small) else _fold(small, summed)
    folded = [*folded, *large]
    whole = kept and size == cells(kept) * cells(summed) and 8 * large[0].base.count > size
    if cancels(folded):
        if whole:
            return sum_all(factors, kept, summed)
        folded, rows = _fold(factors, summed)
    sums = shifted_sum([_trimmed(factor) for factor in folded], kept)
    doubtful = sums < _TINY
    if doubtful.any():
        doubtful &= plain_sum([factor.support for factor in factors], kept) > 0
    places = np.flatnonzero(doubtful)
    if whole and 4 * len(places) > sums.size:
        return sum_all(factors, kept, summed)
    terms = [np.zeros(shape(kept)), *shifts(folded), *(align(r.logs, r.axes, kept) for r in rows)]
    high, low = logspace.add_exactly(terms)
    high, low = np.array(high), np.asarray(low + logspace.log(settle(sums)))
    if len(places):
        high.flat[places], low.flat[places] = sum_some(factors, kept, summed, places)
    return high, low


def _trimmed(factor: Factor) -> Factor:
    """The factor without the entries that underflow, if that leaves few, as it does deep down."""
    base = factor.base
    if base.size <= BLOCK or factor.span < -UNDERFLOW or not isinstance(base, Logs | Weights):
        return factor
    lower_power = 4.0 ** floor(log(factor.power, 4))  # so that one trim serves several levels
    least = base.bounds[1] + UNDERFLOW / lower_power

    def trim() -> Storage | None:
        flat = base.logs.reshape(-1)
        if not quicker(8 * share_above(flat, least), 1):
            return None
        places = np.flatnonzero(flat >= least)
        return Sparse(Places(base.shape, places), flat.take(places))

    return Factor(factor.axes, base.derived("trimmed", trim, least) or base, factor.power)


def _fold(factors: Sequence[Factor], summed: Axes) -> tuple[list[Factor], list[Factor]]:
    """Let each factor cancel within one that has all its axes; then shift each row to peak at 0."""
    families: dict[Axes, list[Factor]] = {}
    for factor in sorted(factors, key=lambda factor: -len(factor.axes)):
        home = next((axes for axes in families if set(factor.axes) <= set(axes)), factor.axes)
        families.setdefault(home, []).append(factor)
    folded, peaks = [], []
    for axes, family in families.items():
        entries = Cells.that_matter(family, axes)
        high, low = multiply(family, entries)
        rows = tuple(axis for axis in axes if axis not in summed)
        along = entries.along(summed)
        for part in (0.0,) if low is None else (0.0, low):
            high = high + part
            top = logspace.peak(high, along)
            high -= along.spread(top)
            peaks.append(Factor(rows, top.reshape(shape(rows))))
        folded.append(entries.factor(high))
    return folded, peaks
