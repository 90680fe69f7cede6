"""Work on large arrays, cut into blocks that fit the cache and shared among the cores.

BLAS is held to one thread meanwhile. Its own threads wait for each other many times in a call,
which is up to a hundred times slower when another process is using a core.
"""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

if TYPE_CHECKING:
    from concurrent.futures import ThreadPoolExecutor

B = TypeVar("B")
T = TypeVar("T")

SMALL = 8192
"""Up to this many numbers, the count of array operations matters more than their length."""

BLOCK = 1 << 19
"""How many numbers are worked on at once."""

_HELPERS = min(os.cpu_count() or 1, 8) - 1


def quicker(special: float, plain: float) -> bool:
    """Whether to take a special way, by estimates of the time. Tests turn each way on here."""
    return special < plain


def slices(length: int, cells: int) -> list[slice]:
    """Cut an axis of that length so that an array of so many cells falls into blocks."""
    count = -(-cells // BLOCK)
    count = min(length, count + count % 2 if count > 1 else count)  # an odd one leaves a core idle
    return [slice(length * at // count, length * (at + 1) // count) for at in range(count)]


def in_blocks(work: Callable[[slice], T], length: int, width: int = 1) -> list[T]:
    """The work done on the rows of an array of that length and width, a block at a time."""
    _reuse_memory()
    if length * width <= BLOCK:
        return [work(slice(0, length))]
    return in_parallel(work, slices(length, length * width))


def in_parallel(work: Callable[[B], T], blocks: Sequence[B]) -> list[T]:
    """The work done on every block, by this thread and by any other that is free."""
    _reuse_memory()
    results: list[Any] = [None] * len(blocks)
    waiting = iter(range(len(blocks)))

    def drain() -> None:
        for at in waiting:
            results[at] = work(blocks[at])

    with _serial_blas():
        helpers = [_pool(os.getpid()).submit(drain) for _ in range(min(_HELPERS, len(blocks) - 1))]
        drain()
        for helper in helpers:
            if not helper.cancel():
                helper.result()
    return results


@cache
def _reuse_memory() -> None:
    """glibc maps fresh pages for any array larger than the largest freed so far, up to 32 MiB.

    Freeing one of that size, never touched, lets blocks reuse their memory: see mallopt(3).
    """
    np.empty(4_000_000)


@cache
def _pool(process: int) -> "ThreadPoolExecutor":
    """One for each process, since threads do not survive a fork."""
    from concurrent.futures import ThreadPoolExecutor

    return ThreadPoolExecutor(_HELPERS, "grice")


@cache
def _blas() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


_lock = threading.Lock()
_users = 0
_limit: Any = None


@contextmanager
def _serial_blas() -> Iterator[None]:
    """The first thread to come sets the limit, and the last to leave restores what was there."""
    global _users, _limit
    with _lock:
        if not _users:
            _limit = _blas().limit(limits=1)
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                _limit.restore_original_limits()
