"""NumPy or JAX, chosen from the arguments. JAX is never imported unless the user has done so."""

from collections.abc import Callable, Sequence
from functools import cache
from math import prod
from typing import Any

import numpy as np
lazy import jax

from grice.errors import GriceError
from grice.maths.tape import step

type Array = Any
"""A NumPy array, a JAX array or a number."""


_SHORT = 4096
_VALID = {"mode": "promise_in_bounds", "wrap_negative_indices": False}
_PLAIN = frozenset({np.ndarray, float, np.float64, int, bool, np.bool_, type(None)})


class Symbol:
    """A number that depends on the parameters of a claim, in one `run` of that claim."""

    run: Any


def runs_in(numbers: Array) -> frozenset[Any]:
    """The runs that the symbols in an array belong to."""
    if numbers.dtype != object:
        return frozenset()
    return frozenset([number.run for number in numbers.flat if isinstance(number, Symbol)])


def is_jax(array: object) -> bool:
    return type(array) not in _PLAIN and type(array).__module__.startswith("jax")


def is_traced(array: object) -> bool:
    """Whether this is a placeholder under `jit`, `vmap` or `grad`."""
    return is_jax(array) and isinstance(array, jax.core.Tracer)


def namespace(*arrays: Array) -> Any:
    """`jax.numpy` if any argument is a JAX array, otherwise `numpy`."""
    for array in arrays:
        if type(array) not in _PLAIN and is_jax(array):
            return jax.numpy
    return np


def constant(array: Array) -> Array:
    """The same numbers, with no gradient."""
    return jax.lax.stop_gradient(array) if is_jax(array) else array


def unless(condition: Array, result: Array, otherwise: Callable[[], Array]) -> Array:
    """A JAX result, or another that is computed only if a traced condition holds."""
    # Under grad alone the condition is known, and cond would compile at every call.
    needed = condition.to_concrete_value() if is_traced(condition) else condition
    if needed is None:
        return jax.lax.cond(in_batch(condition)[0], jax.checkpoint(otherwise), lambda: result)
    return otherwise() if needed else result


def in_batch(condition: Array) -> tuple[Array, int]:
    """Whether a traced condition holds for any member of `vmap`'s batch, and how many there are.

    A `cond` on a condition that differs between the members would run both branches.
    """
    sizes = []
    anywhere = jax.custom_batching.custom_vmap(lambda condition: condition)

    def batched(size: int, _: object, condition: Array) -> tuple[Array, bool]:
        sizes.append(size)
        return anywhere(condition.any()), False

    anywhere.def_vmap(batched)
    return anywhere(condition), prod(sizes)


def accept(array: Array) -> Array:
    """A user's number or array as a NumPy array, unless JAX is tracing it.

    So what does not depend on a traced value is computed once, checked, and safe to cache.
    """
    if not is_jax(array):
        return np.asarray(array)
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


def least(array: Array) -> Array:
    """The least entry, or NaN. For a short NumPy array, `min` is several times slower."""
    short = type(array) is np.ndarray and array.size < _SHORT
    return array.item(array.argmin()) if short else scalar(constant(array).min())


def greatest(array: Array) -> Array:
    """The greatest entry, or NaN."""
    short = type(array) is np.ndarray and array.size < _SHORT
    return array.item(array.argmax()) if short else scalar(constant(array).max())


@step
def larger(one: Array, other: Array) -> Array:
    """The larger of two numbers."""
    if type(one) is float and type(other) is float:
        return max(one, other)
    return namespace(one, other).maximum(one, other)


def exp(logs: Array) -> Array:
    """The exponential. Under JAX its slope at −∞ is tiny, not 0, so that `at_edges` shows."""
    return _traced_exp()(logs) if is_jax(logs) else np.exp(logs)


@cache
def _traced_exp() -> Any:
    function = jax.custom_jvp(jax.numpy.exp)
    function.defjvps(lambda change, result, logs: change * (result + 1e-200 * (logs == -np.inf)))
    return function


def take(array: Array, places: Array, axis: int) -> Array:
    """The entries at some valid places along an axis."""
    if not is_jax(array):
        return array.take(places, axis=axis)
    return _at(array, places, axis).get(**_VALID)


def scatter(how: str, values: Array, places: Array, axis: int, length: int, empty: float) -> Array:
    """JAX's values, moved to some places along an axis. Those that meet there "add" or "max"."""
    shape = list(values.shape)
    shape[axis] = length
    whole = namespace(values).full(shape, empty, values.dtype)
    rising = bool((places[1:] >= places[:-1]).all())
    return getattr(_at(whole, places, axis), how)(values, indices_are_sorted=rising, **_VALID)


def _at(array: Array, places: Array, axis: int) -> Any:
    short = places.astype(np.int32) if array.shape[axis] < 1 << 31 else places
    return array.at[(*[slice(None)] * (axis % array.ndim), short)]


@step
def spread(values: Array, places: Array, length: int) -> Array:
    """Rows of that length, with the values at some distinct places and 0 elsewhere."""
    if is_jax(values):
        return scatter("max" if values.dtype == bool else "add", values, places, 1, length, 0)
    whole = np.zeros((len(values), length), values.dtype)
    whole[:, places] = values
    return whole


@step
def scalar(array: Array) -> Array:
    """A Python float, unless the number is JAX's."""
    return array if is_jax(array) else float(array)


def blank(array: Array, undefined: Array) -> Array:
    """The array with NaN wherever it is undefined."""
    return namespace(array, undefined).where(undefined, np.nan, array)


def unblank(array: Array, otherwise: float) -> Array:
    """Under tracing an agent answers NaN where it would raise: put what that would have meant."""
    return namespace(array).where(array != array, otherwise, array) if is_jax(array) else array


def compress(numbers: Array) -> Array:
    """The same NumPy array, as truth values if all its numbers are 0 or 1."""
    if numbers.dtype == bool or runs_in(numbers):
        return numbers
    parts = (numbers.flat[:64], numbers)
    return numbers != 0 if all(((part == 0) | (part == 1)).all() for part in parts) else numbers
