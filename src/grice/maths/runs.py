"""Runs of entries that share a code, cut into pieces of one length so that BLAS can take them."""

from collections.abc import Callable

import numpy as np
from numpy.lib.stride_tricks import as_strided

from grice.maths.arrays import Array
from grice.maths.parallel import in_blocks, quicker

_LONGEST = 128


class Runs:
    """Entry i has `codes[i]`, one of `count`. One piece of each run is padded."""

    def __init__(self, codes: Array, count: int) -> None:
        self._order = None
        if (codes[1:] < codes[:-1]).any():  # NumPy sorts small integers in linear time
            self._order = np.argsort(codes.astype(np.min_scalar_type(count)), kind="stable")
            codes = codes[self._order]
        edges = np.searchsorted(codes, np.arange(count + 1))
        lengths = edges[1:] - edges[:-1]
        filled, longest = int(np.count_nonzero(lengths)), int(lengths.max())
        even = 0 < longest <= _LONGEST and 2 * longest * filled <= 3 * len(codes)
        self.length = longest if even else piece_length(len(codes), filled)
        self._pieces = pieces = -(-lengths // self.length)
        self._owners = np.repeat(np.arange(count), pieces)
        self._firsts = np.cumsum(pieces) - pieces
        steps = np.arange(len(self._owners)) - self._firsts[self._owners]
        starts = edges[self._owners] + steps * self.length
        used = np.minimum(edges[self._owners + 1] - starts, self.length)
        self._edges = np.append(starts, len(codes))
        self._starts = np.minimum(starts, len(codes) - self.length)  # the last ones pad in front
        before = np.tri(self.length + 1, self.length, -1, bool)
        skipped = starts - self._starts
        self.real = before.take(skipped + used, axis=0) > before.take(skipped, axis=0)
        """Which places, over [piece, length], are not padding."""

    def pieces(self, values: Array) -> Callable[[slice], Array]:
        """A number for each entry, for any block of pieces. The padding holds those of others."""
        ranked = values if self._order is None else values.take(self._order)
        last = len(values) - self.length
        windows = as_strided(ranked, (last + 1, self.length), ranked.strides * 2)
        return lambda block: windows[self._starts[block]]

    def inner_products(self, vectors: Array, picks: Array, matrix: Array) -> Array:
        """For each entry, the vector of its code times the row that it picks."""
        ranked = np.empty(self._edges[-1])

        def work(block: slice) -> None:
            rows = matrix.take(picks[block], 0, mode="wrap")
            products = rows @ vectors.take(self._owners[block], 0)[:, :, None]
            entries = slice(self._edges[block.start], self._edges[block.stop])
            ranked[entries] = products[:, :, 0][self.real[block]]

        in_blocks(work, len(picks), 2 * self.length * matrix.shape[1])
        if self._order is None:
            return ranked
        products = np.empty_like(ranked)
        products[self._order] = ranked
        return products

    def combine(self, weights: Callable[[slice], Array], picks: Array, matrix: Array) -> Array:
        """For each code, Σ weight · row, from weights and picks of rows that come in pieces."""
        width = matrix.shape[1]
        parts = np.empty((len(picks), width))

        def work(block: slice) -> None:
            rows = matrix.take(picks[block], 0, mode="wrap")
            if self.length == 1:
                np.multiply(weights(block), rows[:, 0], out=parts[block])
            else:
                np.matmul(weights(block)[:, None], rows, out=parts[block, None])

        in_blocks(work, len(picks), 2 * self.length * width)
        present, most = np.flatnonzero(self._pieces), int(self._pieces.max())
        if most == 1 and len(present) == len(self._pieces):
            return parts
        sums = np.zeros((len(self._pieces), width))
        if quicker(1000 * most, width * len(present)):  # reduceat takes a column at a time
            for step in range(most):
                longer = np.flatnonzero(self._pieces > step)
                sums[longer] += parts[self._firsts[longer] + step]
        else:
            sums[present] = np.add.reduceat(parts, self._firsts[present])
        return sums


def piece_length(entries: int, runs: int) -> int:
    """Long enough to be worth a call of BLAS, and short enough to need little padding."""
    return max(1, min(_LONGEST, entries // (3 * max(runs, 1))))
