"""Large arrays whose memory is used again. A fresh page costs more than a pass over it."""

import weakref
from collections import deque
from contextlib import suppress
from math import prod
from typing import Any

import numpy as np

from grice.maths.arrays import Array

_KEPT = range(1 << 24, 1 << 28)  # bytes
_spare: deque[Array] = deque(maxlen=2)

# Smaller arrays are left to malloc. By mallopt(3), glibc's gives their pages back to the system
# unless it has once freed a larger block. This one is never touched, so it costs nothing.
np.empty(_KEPT.start, np.uint8)


def empty(shape: tuple[int, ...], dtype: Any = float) -> Array:
    """Like NumPy's, but on the memory of a like array that has gone, if there is one."""
    length = prod(shape) * np.dtype(dtype).itemsize
    if length not in _KEPT:
        return np.empty(shape, dtype)
    memory: Array = ()
    with suppress(IndexError):
        memory = _spare.pop()
    own: Array = memory if len(memory) == length else np.empty(length, np.uint8)
    array = np.frombuffer(memoryview(own), dtype)  # every view of this keeps it alive
    weakref.finalize(array, _spare.append, own).atexit = False
    return array.reshape(shape)
