"""A sparse matrix of floats times a dense one: by SciPy, once that repays its loading."""

from copy import copy
from functools import cached_property
from typing import Any

import numpy as np

from grice.maths.arrays import Array
from grice.maths.groups import Segments
from grice.maths.libraries import SPARSE
from grice.maths.tape import step

_WIDE = 8
_CALL = 2000  # a round of a loop in Python takes as long as so many cells


class SparseMatrix:
    """The places of a matrix's entries: the row and the column of each."""

    def __init__(self, rows: Segments, columns: Array, width: int) -> None:
        self._rows, self._columns, self._width = rows, columns, width

    @step
    def times(self, entries: Array, table: Array) -> Array:
        """The product in each run, with these entries, or with 1 for each."""
        entries = self._ones if entries is None else entries
        sums = [
            self._times(*[np.asarray(x[run % len(x)], float) for x in (entries, table)])
            for run in range(max(len(entries), len(table)))
        ]
        return np.stack(sums) if sums[1:] else sums[0][None]

    def _times(self, entries: Array, table: Array) -> Array:
        rows, columns, wide = self._rows, self._columns, table.shape[1] >= _WIDE
        SPARSE.offer(len(columns) * table.shape[1] + _CALL * wide * rows.count)
        if SPARSE.load_if_repaid():
            matrix = copy(self._pattern)
            matrix.data = entries
            return matrix @ table
        if not wide:
            return np.stack([rows.sum(each[columns] * entries) for each in table.T], axis=1)
        order = np.argsort(rows.codes, kind="stable")
        members = np.split(order, rows.codes[order].searchsorted(np.arange(1, rows.count)))
        return np.array([entries[own] @ table[columns[own]] for own in members])

    @cached_property
    def _ones(self) -> Array:
        return np.ones((1, len(self._columns)))

    @cached_property
    def _pattern(self) -> Any:
        places, shape = (self._rows.codes, self._columns), (self._rows.count, self._width)
        return SPARSE.load_if_repaid().coo_array((self._ones[0], places), shape)
