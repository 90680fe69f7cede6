"""log Σ Π factors: fast where floats have the range for it, and in logarithms where not.

A large sum is taken on ordinary numbers, each factor shifted so that its largest entry is 1.
Terms may then underflow, but they can matter only to a sum that comes out tiny. Just those sums
are taken again in logarithms, as small sums and JAX's always are.
"""

from collections.abc import Sequence
from functools import reduce
from operator import add

import numpy as np

from grice.maths import logspace
from grice.maths.arrays import Array
from grice.maths.axes import Axes, afford, align, cells, fill, shape, union
from grice.maths.einsum import Operand, cut, einsum
from grice.maths.factor import Factor
from grice.maths.groups import Along, settle
from grice.maths.kernel import SMALL

RANGE = 600.0
"""Logarithms that add up to no more than this neither overflow nor lose digits that count."""

_TINY = 1e-280
_CHUNK = 1 << 18


def on_jax(factors: Sequence[Factor]) -> bool:
    return any(factor.base.jax for factor in factors)


def in_range(factors: Sequence[Factor]) -> bool:
    return sum([factor.span for factor in factors]) <= RANGE


def cancels(factors: Sequence[Factor]) -> bool:
    """Whether large logarithms could offset each other, which takes two of them."""
    return sum(sorted([factor.span for factor in factors])[:-1]) > RANGE


def multiply(factors: Sequence[Factor], axes: Axes) -> tuple[Array, Array | None]:
    """The logarithm of a product and, if its factors are large enough, what rounding lost."""
    afford(axes)
    ordered = sorted(factors, key=lambda factor: factor.base.array.size)
    terms = [align(factor.logs, factor.axes, axes) for factor in ordered]
    if len(terms) == 1 or on_jax(factors) or in_range(factors):
        return reduce(add, terms), None
    return logspace.add_exactly(terms)


def contract(factors: Sequence[Factor], summed: Axes) -> list[Factor]:
    """Sum a product over some of its axes. A result too large for one float comes in two parts."""
    axes = union([factor.axes for factor in factors])
    kept = afford(tuple([axis for axis in axes if axis not in summed]))
    if cells(axes) > SMALL and not on_jax(factors):
        return _parts(kept, *_contract_large(factors, kept, summed))
    along = Along.named(summed, axes)
    high, low = multiply(factors, axes)
    if low is None and not on_jax(factors) and in_range(factors):
        return [Factor(kept, logspace.log(along.sum(np.exp(high))).reshape(shape(kept)))]
    parts = _sum_logs(high, low, along)
    return _parts(kept, *(part.reshape(shape(kept)) for part in parts))


def _sum_logs(high: Array, low: Array | None, along: Along) -> tuple[Array, ...]:
    if low is None:
        return (logspace.logsumexp(high, along),)
    top = logspace.peak(high, along)
    return top, logspace.logsumexp(high - top + low, along)


def _parts(axes: Axes, *logs: Array) -> list[Factor]:
    parts = [Factor(axes, part) for part in logs]
    if len(parts) > 1 and in_range(parts):
        return [Factor(axes, reduce(add, logs))]
    return parts


def _contract_large(factors: Sequence[Factor], kept: Axes, summed: Axes) -> tuple[Array, ...]:
    if cancels(factors):
        sums, shifts = _linear_sum(*_fold(factors, summed), kept)
    else:
        sums, shifts = _linear_sum(factors, [], kept)
    logs = logspace.log(settle(sums))
    if in_range(factors):
        for shift in shifts:
            logs += shift.logs
        return (logs,)
    high, low = logspace.add_exactly([fill(s.logs, s.axes, kept) for s in shifts])
    high, low = np.array(high), np.asarray(low + logs)
    doubtful = sums < _TINY
    if doubtful.any():
        doubtful &= _linear_sum([factor.support for factor in factors], [], kept)[0] > 0
        _sum_again(factors, kept, summed, np.flatnonzero(doubtful), high, low)
    return high, low


def _fold(factors: Sequence[Factor], summed: Axes) -> tuple[list[Factor], list[Factor]]:
    """Let each factor cancel within one that has all its axes; then shift each row to peak at 0."""
    families: dict[Axes, list[Factor]] = {}
    for factor in sorted(factors, key=lambda factor: -len(factor.axes)):
        home = next((axes for axes in families if set(factor.axes) <= set(axes)), factor.axes)
        families.setdefault(home, []).append(factor)
    folded, shifts = [], []
    for axes, family in families.items():
        high, low = multiply(family, axes)
        rows = tuple(axis for axis in axes if axis not in summed)
        along = Along.named(summed, axes)
        for part in (0.0,) if low is None else (0.0, low):
            high = high + part
            top = logspace.peak(high, along)
            high -= top
            shifts.append(Factor(rows, top.reshape(shape(rows))))
        folded.append(Factor(axes, high))
    return folded, shifts


def _linear_sum(
    factors: Sequence[Factor], shifts: list[Factor], kept: Axes
) -> tuple[Array, list[Factor]]:
    """The sum of the shifted factors, and the shifts that it must be multiplied by."""
    *others, largest = sorted(factors, key=lambda factor: factor.base.array.size)
    operands: list[Operand] = []
    shifts = [*shifts, Factor((), np.float64(largest.power * largest.base.top))]
    for factor in others:
        top = factor.power * factor.base.top
        shifts.append(Factor((), np.float64(top)))
        _absorb(operands, factor.axes, np.exp(factor.logs - top))
    sums = np.zeros(shape(kept))
    for where, piece in largest.base.pieces(largest.power):
        block = dict(zip(largest.axes, where, strict=True))
        parts = [(operand[0], cut(operand, block)) for operand in operands]
        target = cut((kept, sums), block)
        target += einsum([(largest.axes, piece), *parts], kept)
    return sums, shifts


def _absorb(operands: list[Operand], axes: Axes, array: Array) -> None:
    """Add an operand, multiplying into it those earlier ones that it covers."""
    for covered in [operand for operand in operands if set(operand[0]) <= set(axes)]:
        array = array * align(covered[1], covered[0], axes)
    operands[:] = [operand for operand in operands if not set(operand[0]) <= set(axes)]
    operands.append((axes, array))


def _sum_again(
    factors: Sequence[Factor], kept: Axes, summed: Axes, places: Array, high: Array, low: Array
) -> None:
    """Overwrite the sums at the given flat places with ones taken in logarithms."""
    step = max(1, _CHUNK // cells(afford(summed)))
    along = Along(tuple(range(1, len(summed) + 1)))
    for start in range(0, len(places), step):
        chunk = places[start : start + step]
        index = dict(zip(kept, np.unravel_index(chunk, shape(kept)) if kept else (), strict=True))
        terms = []
        for factor in factors:
            outer = [at for at, axis in enumerate(factor.axes) if axis in index]
            rows = np.moveaxis(factor.base.array, outer, range(len(outer)))
            rows = rows[tuple(index[factor.axes[at]] for at in outer)]
            rows = rows.reshape(-1, *(a.size if a in factor.axes else 1 for a in summed))
            terms.append(Factor((), rows, factor.power).logs)
        top, rest = _sum_logs(*logspace.add_exactly(terms), along)
        high.flat[chunk], low.flat[chunk] = top.reshape(-1), rest.reshape(-1)
