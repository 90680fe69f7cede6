"""Sums and tests on truth tables, with several truth values packed into each number."""

from collections.abc import Sequence
from functools import cache
from math import prod

import numpy as np

from grice.maths.arrays import Array
from grice.maths.axes import Axes, Axis, align, cells, fill, flatten, reorder, shape, union, within
from grice.maths.einsum import Operand
from grice.maths.factor import Factor, kernel_product
from grice.maths.forms import Places
from grice.maths.parallel import in_blocks, in_parallel, quicker, slices
from grice.maths.repeated import Repeated
from grice.maths.storage import Storage

_MOST_BITS = 8


def packed_sum(truths: Factor, others: Sequence[Factor], kept: Axes) -> Array | None:
    """Σ truths · weights, by the method of the Four Russians; None if that is no quicker.

    The terms fall into groups of a few. Where many sums share their weights, each subset of a
    group is added up just once, and every sum looks up the subsets that its truth values spell.
    """
    own, weighted = truths.axes, union([factor.axes for factor in others])
    if not set(own).issuperset(weighted) or any(isinstance(f.base, Repeated) for f in others):
        return None
    summed = tuple([axis for axis in own if axis not in kept])
    batch = tuple([axis for axis in kept if axis in weighted])
    terms, sharing = cells(summed), cells(kept) // cells(batch)

    def cost(bits: int) -> float:  # in nanoseconds, for one set of weights
        return -(-terms // bits) * (10 + 0.3 * (1 << bits) + sharing)

    bits = min(range(1, _MOST_BITS + 1), key=cost)
    if not quicker(cost(bits), 0.5 * terms * sharing):
        return None
    packing = truths.base.derived(
        ("packed", own, kept, batch), lambda: _Packing(truths, summed, kept, batch, bits)
    )
    axes = union([summed, batch])
    weights = reorder(kernel_product(others, axes), axes, summed + batch)
    return packing.sum(weights.reshape(terms, *shape(batch)))


class _Packing:
    """For each group and each sum, where its subset stands among those of one block.

    Of n groups, group g holds the terms g, g + n, g + 2n and so on.
    """

    def __init__(self, truths: Factor, summed: Axes, kept: Axes, batch: Axes, bits: int) -> None:
        mask = reorder(truths.base.mask, truths.axes, summed + kept).reshape(-1, *shape(kept))
        group = Axis(-(-len(mask) // bits), "")
        codes = np.zeros_like(mask[: group.size], np.uint8)
        for bit in range(bits):
            part = mask[bit * group.size : (bit + 1) * group.size].view(np.uint8)
            codes[: len(part)] += part * np.uint8(2**bit)
        self._bits, self._group, self._kept = bits, group, kept
        self._axes, self._sharing = (group, *kept), (group, *batch)
        work = 3 * max(codes.size, cells(self._sharing) << bits)
        self._cut = max(self._sharing)
        if self._cut.size < len(slices(work, work)):
            self._cut = max(self._axes)

        def rows(block: slice) -> tuple[slice, Array]:
            part = codes[within(self._axes, self._cut, block)]
            lengths = zip(self._axes, part.shape, strict=True)
            sizes = [length if axis in self._sharing else 1 for axis, length in lengths]
            last = prod(sizes) << bits
            firsts = np.arange(0, last, 1 << bits, dtype=np.min_scalar_type(last)).reshape(sizes)
            return block, np.add(part, firsts, order="C")

        self._blocks = in_parallel(rows, slices(self._cut.size, work))

    def sum(self, weights: Array) -> Array:
        """The sums, from weights over [term, *batch]."""
        group, cut, bits = self._group, self._cut, self._bits
        padded = np.zeros((bits * group.size, *weights.shape[1:]))
        padded[: len(weights)] = weights
        grouped = padded.reshape(bits, group.size, *weights.shape[1:])
        sums = np.empty(shape(self._kept))

        def work(job: tuple[slice, Array]) -> Array:
            block, rows = job
            some = grouped[:, *within(self._sharing, cut, block)]
            subsets = (some.reshape(bits, -1).T @ _subsets(bits)).reshape(-1)
            terms = subsets.take(rows, mode="wrap")
            part = terms[0] if len(terms) == 1 else np.add.reduce(terms)
            if cut == group:
                return part
            sums[within(self._kept, cut, block)] = part
            return None

        parts = in_parallel(work, self._blocks)
        return sum(parts[1:], parts[0]) if cut == group else sums


@cache
def _subsets(bits: int) -> Array:
    """Over [member, subset]: 1 where the subset has that member."""
    return (np.arange(2**bits) >> np.arange(bits)[:, None] & 1).astype(np.float64)


def words(axes: Axes, mask: Array, packed: Axes) -> Operand:
    """The other axes, and over [word, *those] the truth values along `packed`, as bits."""
    every = union([axes, packed])
    others, rows = flatten(fill(mask, axes, every), every, packed)
    dtype = np.min_scalar_type(2 ** min(cells(packed), 64) - 1)
    octets = np.packbits(rows, axis=-1)
    padded = np.zeros((*shape(others), -(-octets.shape[-1] // dtype.itemsize)), dtype)
    padded.view(np.uint8)[..., : octets.shape[-1]] = octets
    return others, np.ascontiguousarray(np.moveaxis(padded, -1, 0))


def disjoint(left: Operand, right: Operand, axes: Axes) -> Storage:
    """Whether two tables of `words` have no bit in common, over the axes of both."""
    cut, step = axes[0], cells(axes[1:])

    def work(block: slice) -> Array:
        one, other = (
            [align(word, own, axes)[block if cut in own else ...] for word in table]
            for own, table in (left, right)
        )
        common = one[0] & other[0]
        for first, second in zip(one[1:], other[1:], strict=True):
            common |= first & second
        return np.flatnonzero(common == 0) + block.start * step

    places = in_blocks(work, cut.size, step * left[1].itemsize // 4 + 1)
    return Places(shape(axes), np.concatenate(places))
