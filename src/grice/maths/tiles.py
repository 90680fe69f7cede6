"""A matrix product of numbers whose range is too wide for floats, given as logarithms."""

from itertools import product

import numpy as np

from grice.maths import logspace
from grice.maths.arrays import Array
from grice.maths.blocks import BLOCK
from grice.maths.groups import Groups

TINY = 1e-200
"""A sum of at least this size is right even if some of its terms underflowed."""

_FLOOR = -510.0
_CANCELLED = 500
ROUNDINGS = (2 * _CANCELLED) ** 2
"""Scaling a tile adds as much error as adding up so many more terms would."""


def exp(logs: Array) -> Array:
    """The exponential, but for what cannot show beside `TINY`. NumPy's is slow to underflow."""
    floored = np.maximum(logs, _FLOOR)
    return np.exp(floored, out=floored)


def logsumexp(logs: Array, groups: Groups) -> Array:
    """log Σ exp(logs) for each group of floats, quickly even if most underflow."""
    peaks = groups.max(logs)
    return peaks + np.log(groups.sum(exp(logs - groups.spread(logspace.finite(peaks)))))


def log_product(left: Array, right: Array) -> Array:
    """log(exp(left) @ exp(right)), for matrices with one run, or with several that differ little.

    Neighbouring entries mostly draw on the same terms. So a tile is scaled to suit its middle
    entry and multiplied on ordinary numbers. Those that underflow even so go to smaller tiles.
    """
    shape = left.shape[1], right.shape[2]
    result = np.full((max(len(left), len(right)), *shape), logspace.IMPOSSIBLE)
    one, other = (each[0] != logspace.IMPOSSIBLE for each in (left, right))
    full = one.all() and other.all()
    wanted = np.ones(shape, bool) if full else np.matmul(one, other, dtype=np.float32) > 0
    right = np.ascontiguousarray(right.swapaxes(1, 2))
    waiting = _quarters(np.arange(shape[0]), np.arange(shape[1]), wanted)
    while waiting:
        rows, columns, wanted = waiting.pop()
        down, across = wanted.any(axis=1), wanted.any(axis=0)
        rows, columns, wanted = rows[down], columns[across], wanted[down][:, across]
        if wanted.sum() <= max(4 * (len(rows) + len(columns)), 64):
            at_row, at_column = np.nonzero(wanted)
            for start in range(0, len(at_row), step := BLOCK // left.shape[2] + 1):
                one, other = (
                    rows[at_row[start : start + step]],
                    columns[at_column[start : start + step]],
                )
                result[:, one, other] = logsumexp(left[:, one] + right[:, other], Groups())[..., 0]
            continue
        if found := _tile(left, right, rows, columns, wanted):
            logs, done = found
            places = (rows[:, None] * shape[1] + columns)[done]
            for run, own in zip(result, logs, strict=True):
                run.put(places, own[done])
            wanted &= ~done
        waiting += _quarters(rows, columns, wanted)
    return result


def _quarters(rows: Array, columns: Array, wanted: Array) -> list[tuple[Array, Array, Array]]:
    halves = [(slice(len(each) // 2), slice(len(each) // 2, None)) for each in (rows, columns)]
    return [(rows[a], columns[b], wanted[a, b]) for a, b in product(*halves) if wanted[a, b].any()]


def _tile(
    left: Array, right: Array, rows: Array, columns: Array, wanted: Array
) -> tuple[Array, Array] | None:
    """log Σ exp(left + right) for some pairs of rows, and which are right, unless few are."""
    halves = [left[0, rows], right[0, columns]]
    middles = [each[len(each) // 2] for each in halves]
    tilt = np.nan_to_num((middles[1] - middles[0]) / 2, nan=0, posinf=0, neginf=0)
    halves[0] += tilt
    halves[1] -= tilt
    peaks = [logspace.peak(each) for each in halves]
    for half, peak in zip(halves, peaks, strict=True):
        half -= peak
    shown = np.flatnonzero(halves[0].max(axis=0) + halves[1].max(axis=0) > _FLOOR)
    weights = [exp(half.take(shown, axis=1)) for half in halves]
    sums, shift = weights[0] @ weights[1].T, peaks[0] + peaks[1].T
    logs = np.log(sums) + shift
    done = wanted & (sums >= TINY) & (abs(peaks[0]) + abs(peaks[1].T) <= _CANCELLED + 2 * abs(logs))
    if len(left) == len(right) == 1:
        return logs[None], done
    if 2 * done.sum() < wanted.sum():
        return None
    for at, (runs, own) in enumerate([(left, rows), (right, columns)]):
        if len(runs) > 1:
            given = runs[:, own].take(shown, axis=2)
            moved = np.fmax(given[1:] - given[0], -1)  # NaN where it is impossible
            weights[at] = weights[at] * (1 + np.minimum(moved, 1))
    others = np.log(weights[0] @ weights[1].swapaxes(-1, -2)) + shift
    return np.concatenate([logs[None], others]), done
