"""Runs of entries that share a code, cut into pieces of one length so that BLAS can take them."""

import numpy as np
from numpy.lib.stride_tricks import as_strided

from grice.maths.arrays import Array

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
        self._count, self._present = count, np.flatnonzero(lengths)
        self.length = piece_length(len(codes), len(self._present))
        pieces = -(-lengths // self.length)
        self.owners = np.repeat(np.arange(count), pieces)
        """The code of each piece."""
        self._firsts = np.cumsum(pieces) - pieces
        steps = np.arange(len(self.owners)) - self._firsts[self.owners]
        starts = edges[self.owners] + steps * self.length
        filled = np.minimum(edges[self.owners + 1] - starts, self.length)
        self._starts = np.minimum(starts, len(codes) - self.length)  # the last ones pad in front
        before = np.tri(self.length + 1, self.length, -1, bool)
        skipped = starts - self._starts
        self.real = before.take(skipped + filled, axis=0) > before.take(skipped, axis=0)
        """Which places, over [piece, length], are not padding."""

    def pieces(self, values: Array) -> Array:
        """A number for each entry, over [piece, length]. The padding holds those of others."""
        ranked = values if self._order is None else values.take(self._order)
        last = len(values) - self.length
        windows = as_strided(ranked, (last + 1, self.length), ranked.strides * 2)
        return windows[self._starts]

    def entries(self, pieces: Array) -> Array:
        """The inverse of `pieces`."""
        ranked = pieces[self.real]
        if self._order is None:
            return ranked
        values = np.empty_like(ranked)
        values[self._order] = ranked
        return values

    def add(self, rows: Array) -> Array:
        """From a row for each piece, the sum for each code."""
        sums = np.zeros((self._count, rows.shape[1]))
        sums[self._present] = np.add.reduceat(rows, self._firsts[self._present])
        return sums


def piece_length(entries: int, runs: int) -> int:
    """Long enough to be worth a call of BLAS, and short enough to need little padding."""
    return max(1, min(_LONGEST, entries // (3 * max(runs, 1))))
