"""The inner loops of `blocks.py`, compiled by Numba. That module has them in plain NumPy too."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from numba import njit, types

from grice.maths.arrays import Array

SUM, ADD, WRITE = range(3)
"""What becomes of a row: it is summed into one entry, added to a row, or written out."""

_LN2 = (0.6931471803691238, 1.9082149292705877e-10)  # the first part ends in 21 zero bits
_ROUNDER = 1.5 * 2**52
_TERMS = tuple(np.cumprod([1, *(1 / np.arange(1, 13))]).tolist())
_FLOAT = types.float64


def _compiled[F](*arguments: Any, reorder: bool = False) -> Callable[[F], F]:
    flags = {"contract", "reassoc", "nsz"} if reorder else {"contract"}
    compiler = njit(types.void(*arguments), nogil=True, cache=True, fastmath=flags)
    return cast(Callable[[F], F], compiler)


def _given(kind: Any, dimensions: int) -> Any:
    return types.Array(kind, dimensions, "C", readonly=True)


@_compiled(_given(_FLOAT, 1), _FLOAT, _FLOAT, _FLOAT[::1])
def exponentials(logs: Array, power: float, shift: float, out: Array) -> None:
    """exp(power · logs − shift) to two last places. Unlike a call of `exp`, this is vectorised."""
    for at in range(len(logs)):
        x = logs[at] * power - shift
        rounded = x * 1.4426950408889634 + _ROUNDER
        doublings = rounded - _ROUNDER
        r, c = x - doublings * _LN2[0] - doublings * _LN2[1], _TERMS
        r2 = r * r  # Taylor's series in Estrin's order, whose steps need not wait for each other
        low = c[1] + c[2] * r + (c[3] + c[4] * r) * r2
        middle = c[5] + c[6] * r + (c[7] + c[8] * r) * r2
        high = c[9] + c[10] * r + (c[11] + c[12] * r) * r2
        series = 1 + r * (low + r2 * r2 * (middle + r2 * r2 * high))
        scale = np.int64((np.float64(rounded).view(np.int64) + 1023) << 52).view(np.float64)
        out[at] = series * scale if x > -708 else 0.0


@_compiled(
    *(_given(types.uint8, 2), _given(_FLOAT, 2), _given(_FLOAT, 2), _given(_FLOAT, 1)),
    *(_given(types.intp, 2), types.intp, _FLOAT, _FLOAT[:, ::1]),
    reorder=True,
)
def contract(
    masks: Array,
    ones: Array,
    others: Array,
    scales: Array,
    rows: Array,
    action: int,
    most: float,
    out: Array,
) -> None:
    """Do the `action` with each row of mask · one · other · scale.

    Each entry of `rows` says which row to take of the three tables, and of `out`. A table of
    numbers with no columns is left out, by a test that the compiler moves out of the loop.
    """
    first, second = ones.shape[1] > 0, others.shape[1] > 0
    for step in range(len(rows)):
        row, scale, total = rows[step], scales[step], 0.0
        mask, one, other, target = masks[row[0]], ones[row[1]], others[row[2]], out[row[3]]
        if action == SUM:
            for at in range(len(mask)):
                term = (one[at] if first else 1.0) * (other[at] if second else 1.0)
                total += term if mask[at] else 0.0
            target[0] += total * scale
        elif action == ADD:
            for at in range(len(mask)):
                term = scale * (one[at] if first else 1.0) * (other[at] if second else 1.0)
                target[at] += term if mask[at] else 0.0
        else:
            for at in range(len(mask)):
                term = scale * (one[at] if first else 1.0) * (other[at] if second else 1.0)
                target[at] = min(mask[at] * term, most)


@_compiled(_given(_FLOAT, 2), _given(_FLOAT, 2), _given(types.intp, 1), _FLOAT[::1], reorder=True)
def product_at(rows: Array, columns: Array, places: Array, out: Array) -> None:
    """The entries of a matrix product at some sorted flat places."""
    row = start = 0
    for step, place in enumerate(places):
        while place >= start + len(columns):
            row, start = row + 1, start + len(columns)
        one, other, total = rows[row], columns[place - start], 0.0
        for at in range(len(one)):
            total += one[at] * other[at]
        out[step] = total
