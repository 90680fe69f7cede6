"""NumPy or JAX, chosen from the arguments. JAX is never imported unless the user has done so."""

import sys
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np

from grice.errors import GriceError

Array: TypeAlias = Any
"""A NumPy array, a JAX array or a number."""


_SHORT = 4096
_PLAIN = frozenset({np.ndarray, float, np.float64, int, bool, np.bool_, type(None)})


def is_jax(array: object) -> bool:
    return type(array) not in _PLAIN and type(array).__module__.startswith("jax")


def is_traced(array: object) -> bool:
    """Whether this is a placeholder under `jit`, `vmap` or `grad`."""
    return is_jax(array) and isinstance(array, sys.modules["jax"].core.Tracer)


def namespace(*arrays: Array) -> Any:
    """`jax.numpy` if any argument is a JAX array, otherwise `numpy`."""
    for array in arrays:
        if type(array) not in _PLAIN and is_jax(array):
            return sys.modules["jax"].numpy
    return np


def constant(array: Array) -> Array:
    """The same numbers, with no gradient."""
    return sys.modules["jax"].lax.stop_gradient(array) if is_jax(array) else array


def unless(condition: Array, result: Array, otherwise: Callable[[], Array]) -> Array:
    """A JAX result, or another that is computed only if a traced condition holds."""
    jax = sys.modules["jax"]
    try:  # under grad alone the condition is known, and cond would compile at every call
        needed = bool(condition)
    except jax.errors.TracerBoolConversionError:
        return jax.lax.cond(condition, jax.checkpoint(otherwise), lambda: result)
    return otherwise() if needed else result


def accept(array: Array) -> Array:
    """A user's number or array as a NumPy array, unless JAX is tracing it.

    So what does not depend on a traced value is computed once, checked, and safe to cache.
    """
    if not is_jax(array):
        return np.asarray(array)
    jax = sys.modules["jax"]
    traced = is_traced(array)
    narrow = jax.numpy.issubdtype(array.dtype, np.floating) and array.dtype != np.float64
    if narrow or (traced and jax.dtypes.canonicalize_dtype(np.float64) != np.float64):
        raise GriceError(
            f"grice computes in float64, but got a JAX array of {array.dtype}. To turn on 64 bits, "
            "wrap the whole computation, outside jit and grad, in `with jax.enable_x64(True):`, "
            "or first call jax.config.update('jax_enable_x64', True)."
        )
    return array.astype(np.float64) if traced else np.asarray(array)


def stack(numbers: Sequence[Array]) -> Array:
    """A float64 vector of numbers, of which any may be a JAX scalar."""
    if _PLAIN.issuperset(map(type, numbers)) or not any(map(is_jax, numbers)):
        return np.array(numbers, dtype=np.float64)
    accepted = [accept(number).astype(np.float64) for number in numbers]
    return namespace(*accepted).stack(accepted)


def least(array: Array) -> float:
    """The least entry of a NumPy array, or NaN. For a short one, `min` is several times slower."""
    return float(array.item(array.argmin()) if array.size < _SHORT else array.min())


def greatest(array: Array) -> float:
    """The greatest entry of a NumPy array, or NaN."""
    return float(array.item(array.argmax()) if array.size < _SHORT else array.max())


def scalar(array: Array) -> Array:
    """A Python float, unless the number is JAX's."""
    return array if is_jax(array) else float(array)


def blank(array: Array, undefined: Array) -> Array:
    """The array with NaN wherever it is undefined."""
    return namespace(array, undefined).where(undefined, np.nan, array)


def unblank(array: Array, otherwise: float) -> Array:
    """Under tracing an agent answers NaN where it would raise: put what that would have meant."""
    return namespace(array).where(array != array, otherwise, array) if is_jax(array) else array
