"""Passes over a large dense table of floats, in blocks that fit the cache, on several threads."""

import os
from collections.abc import Callable, Sequence
from functools import cache, lru_cache, reduce
from string import ascii_letters
from typing import Any
lazy from concurrent.futures import ThreadPoolExecutor

import numpy as np

from grice.maths.arrays import Array, namespace
from grice.maths.axes import Axes, align, among, fill, reorder, shape, size, without
from grice.maths.buffers import empty
from grice.maths.libraries import FUSED
from grice.maths.tape import step

BLOCK = 1 << 16
"""How many numbers fit the processor's cache."""

_MOST_THREADS = 8


def new_answer() -> None:
    """Note that an answer starts. No answer loads Numba on account of its own work."""
    FUSED.load_if_repaid()


def exponentials(logs: Array, power: float, shift: float) -> Array:
    """exp(power · logs − shift)."""
    if (xp := namespace(logs, power, shift)) is not np or logs.size <= BLOCK:
        return xp.exp(logs * power - shift)
    return _exponentials(logs, power, shift)


@step
def _exponentials(logs: Array, power: float, shift: float) -> Array:
    flat, out, fused = np.ravel(logs), empty((logs.size,)), FUSED.offer(7 * logs.size)

    def run(part: range) -> None:
        if fused:
            whole = slice(part.start, part.stop)
            return fused.exponentials(flat[whole], power, shift, out[whole])  # type: ignore[no-any-return]
        for block in _blocks(part, BLOCK):
            np.exp(flat[block] * power - shift, out=out[block])

    in_parallel(run, logs.size, 7 * logs.size)
    return out.reshape(logs.shape)


@step
def contract(
    operands: Sequence[tuple[Axes, Array]], axes: Axes, summed: Axes, most: float = np.inf
) -> Array:
    """Σ Π operands, for one run. With nothing to sum, no entry passes `most`."""
    fused = FUSED.offer(size(axes)) if any(x.dtype != bool for _, x in operands) else None
    operands = sorted(operands, key=lambda each: each[1].size)
    if fused and (rows := _by_rows(axes, summed, *[(own, x.dtype == bool) for own, x in operands])):
        return rows.contract(fused, [array for _, array in operands], most)
    kept = without(axes, summed)
    cut = next((axis for axis in axes if size(axes) <= 2 * BLOCK * axis.size), axes[-1])
    arrays = [align(array, own, axes) for own, array in operands]
    result, letters = align(empty(shape(kept)), kept, axes), ascii_letters[: len(axes)]
    if summed:
        result.fill(0)
    subscripts = f"{letters},{letters}->{''.join(letters[axes.index(axis)] for axis in kept)}"

    def run(part: range) -> Array:
        out = result if cut in kept else np.zeros_like(result)
        for block in _blocks(part, max(2 * BLOCK * cut.size // size(axes), 1)):
            at = (slice(None),) * axes.index(cut) + (block,)
            *others, last, target = (
                x[at] if x.shape[len(at) - 1] > 1 else x for x in (*arrays, out)
            )
            first = reduce(np.multiply, others) if others else np.ones([1] * len(axes))
            if summed:
                sums = np.einsum(subscripts, first, last, dtype=float)
                target += sums.reshape(target.shape)
            else:
                np.minimum(np.multiply(first, last, out=target), most, out=target)
        return out

    parts = in_parallel(run, cut.size, size(axes))
    return (result if cut in kept else reduce(np.add, parts)).reshape(shape(kept))


@step
def product_at(left: Array, right: Array, places: Array) -> Array:
    """The entries of a matrix product at some sorted flat places."""
    width, out = right.shape[1], np.empty(len(places))
    if fused := FUSED.offer(len(left) * width):
        left, right = np.ascontiguousarray(left, float), np.ascontiguousarray(right.T, float)

    def run(part: range) -> None:
        if fused:
            own = slice(*places.searchsorted([part.start * width, part.stop * width]))
            return fused.product_at(left, right, places[own], out[own])  # type: ignore[no-any-return]
        for rows in _blocks(part, max(2 * BLOCK // width, 25)):
            own = slice(*places.searchsorted([rows.start * width, rows.stop * width]))
            out[own] = (left[rows] @ right).take(places[own] - rows.start * width)

    in_parallel(run, len(left), len(left) * width)
    return out


class _Rows:
    """A contraction row by row along the last axis, which a mask and two tables may have."""

    def __init__(self, axes: Axes, kept: Axes, given: Sequence[Axes], slots: Sequence[int]) -> None:
        self._last, leading = axes[-1], axes[:-1]
        outer = without(kept, [self._last])
        order = outer + without(leading, outer)  # each row of the result is finished in turn
        tables = [*(given[at] if at >= 0 else () for at in slots), kept]
        owns = [among(leading, table) for table in tables]
        self._places = np.stack([_numbered(own, leading, order) for own in owns], axis=1)
        self._scales = [
            (at, _numbered(own, leading, order)) for at, own in enumerate(given) if at not in slots
        ]
        self._axes, self._kept, self._slots = axes, kept, slots
        self._absent = np.ones((1, self._last.size), bool), np.ones((1, 0)), np.ones((1, 0))
        self._shape = size(outer), self._last.size if self._last in kept else 1

    def contract(self, fused: Any, arrays: Sequence[Array], most: float) -> Array:
        places, width, result = self._places, self._last.size, empty(self._shape)
        masks, *tables = (
            np.ascontiguousarray(arrays[at], own.dtype).reshape(-1, width) if at >= 0 else own
            for at, own in zip(self._slots, self._absent, strict=True)
        )
        masks, scales = masks.view(np.uint8), np.ones(len(places))
        for at, index in self._scales:
            scales *= arrays[at].take(index)
        writes = self._kept == self._axes
        action = fused.WRITE if writes else fused.ADD if self._last in self._kept else fused.SUM
        apart = writes or len(result) >= 2 * _MOST_THREADS
        length = len(places) // len(result) if apart else 1

        def run(part: range) -> Array:
            out = result if apart else np.zeros_like(result)
            if apart and not writes:
                out[part.start : part.stop] = 0
            own = slice(part.start * length, part.stop * length)
            fused.contract(masks, *tables, scales[own], places[own], action, most, out)
            return out

        parts = in_parallel(run, len(places) // length, size(self._axes))
        return (result if apart else reduce(np.add, parts)).reshape(shape(self._kept))


@lru_cache(maxsize=64)
def _by_rows(axes: Axes, summed: Axes, *operands: tuple[Axes, bool]) -> _Rows | None:
    """A plan for the compiled kernel, given each operand's axes and whether it is a mask."""
    along = [at for at, (own, _) in enumerate(operands) if axes[-1] in own]
    masks, numbers = ([at for at in along if operands[at][1] == kind] for kind in (True, False))
    numbers += masks[:-1]
    if len(numbers) > 2:
        return None
    slots = [*(masks[-1:] or [-1]), *numbers, -1, -1][:3]
    return _Rows(axes, without(axes, summed), [own for own, _ in operands], slots)


def _numbered(own: Axes, leading: Axes, order: Axes) -> Array:
    """For each point of the leading axes, taken in some order, its flat place among its `own`."""
    places = fill(np.arange(size(own)).reshape(shape(own)), own, leading)
    return reorder(places, leading, order).ravel()


def _blocks(part: range, length: int) -> list[slice]:
    return [slice(start, min(start + length, part.stop)) for start in part[::length]]


def in_parallel[T](run: Callable[[range], T], length: int, work: float) -> list[T]:
    """The results of `run` on a few ranges that make up a length, if the work repays threads."""
    count = max(min(_threads(), length, int(work) // (8 * BLOCK)), 1)
    first, *rest = (range(length * at // count, length * (at + 1) // count) for at in range(count))

    def quietly(part: range) -> T:
        with np.errstate(all="ignore"):
            return run(part)

    try:
        started = [_pool(os.getpid()).submit(quietly, part) for part in rest]
    except RuntimeError:  # Python is shutting down
        return [run(range(length))]
    results = [run(first)]
    for part, future in zip(rest, started, strict=True):  # on a busy machine it may not have begun
        results.append(run(part) if future.cancel() else future.result())
    return results


@cache
def _threads() -> int:
    wanted = os.environ.get("OMP_NUM_THREADS", "")
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return int(wanted) if wanted.isdigit() else min(cores or 1, _MOST_THREADS)


@cache
def _pool(process: int) -> Any:
    """Each process has its own, since threads do not survive a fork."""
    return ThreadPoolExecutor(_threads())
