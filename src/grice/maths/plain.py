"""Sums and products taken on ordinary numbers, each factor shifted to peak at about 1."""

from collections.abc import Sequence
from math import exp

import numpy as np

from grice.maths.arrays import Array
from grice.maths.axes import Axes
from grice.maths.einsum import Operand, einsum
from grice.maths.factor import Factor, operands
from grice.maths.packed import packed_sum
from grice.maths.parallel import BLOCK, SMALL
from grice.maths.repeated import Repeated
from grice.maths.sparse import repeated_sum, sparse_sum


def plain_sum(factors: Sequence[Factor], kept: Axes) -> Array:
    """The sum of a product that is in range."""
    return shifted_sum(factors, kept, exp(sum(shifts(factors))))


def plain_product(
    factors: Sequence[Factor], axes: Axes, more: Sequence[Operand] = (), most: float | None = None
) -> Array:
    """A product that is in range, times `more`, with no entry past `most`."""
    arrays = [*[(f.axes, f.base.kernel(f.power)) for f in factors], *more]
    if shift := sum(shifts(factors)):
        arrays.append(((), np.array(exp(shift))))
    return einsum(arrays, axes, most)


def shifts(factors: Sequence[Factor]) -> list[float]:
    return [factor.base.shift(factor.power) for factor in factors]


def shifted_sum(factors: Sequence[Factor], kept: Axes, scale: float = 1.0) -> Array:
    """The sum of the shifted factors, times a number, in the way that suits the largest."""
    *others, largest = sorted(factors, key=lambda factor: factor.base.size)
    sums = None
    if isinstance(largest.base, Repeated):
        sums = repeated_sum(largest, others, kept)
    elif largest.base.size > SMALL:
        sums = sparse_sum(factors, kept)
        if sums is None and largest.base.boolean and largest.base.size > BLOCK:
            sums = packed_sum(largest, others, kept)
    if sums is not None:
        return sums if scale == 1 else sums * scale
    arrays = [*operands(others), (largest.axes, largest.base.kernel(largest.power))]
    return einsum(arrays if scale == 1 else [((), np.array(scale)), *arrays], kept)
