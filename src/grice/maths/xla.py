"""A sum of products as one primitive of JAX's, so that its derivatives are such sums too.

Left to itself, XLA on a CPU stores the whole product before it sums, forwards and in reverse.
"""

from collections.abc import Sequence
from functools import partial, reduce
from itertools import chain, permutations
from operator import add, mul
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.extend.core import Primitive
from jax.interpreters import ad, batching, mlir

from grice.maths.arrays import Array
from grice.maths.arrays import exp as exponential
from grice.maths.axes import SMALL, Axes, Axis, align, among, reorder, shape, size, union, without

_SLICES = 16
"""A sum is written out as at most so many additions, which XLA fuses with the products."""

_primitive = Primitive("sum_of_products")


def contract(operands: Sequence[tuple[Axes, Array]], kept: Axes) -> Array:
    """Σ Π operands, over the axes that are not `kept`. Each array has the runs in front."""
    runs = Axis(max(len(array) for _, array in operands), "the run")
    given = tuple([own if len(x) == 1 else (runs, *own) for own, x in operands])
    arrays = [x[0] if len(x) == 1 else x for _, x in operands]
    if runs.size == 1:
        return _primitive.bind(*arrays, given=given, kept=kept)[None]
    return _primitive.bind(*arrays, given=given, kept=(runs, *kept))


def exp(logs: Array) -> Array:
    """The exponential of a table. XLA vectorises it only along the last axis."""
    if logs.size <= SMALL or logs.shape[-1] > _SLICES:
        return exponential(logs)
    return exponential(jax.lax.optimization_barrier(logs.ravel())).reshape(logs.shape)


def _sum(*arrays: Array, given: Sequence[Axes], kept: Axes, few: int = 0) -> Array:
    """A matrix product, or a sum of a `few` slices, or else a reduction."""
    arrays = tuple([jnp.asarray(x, float) for x in arrays])
    # The largest operand is read in the order in which it is stored.
    axes = tuple(dict.fromkeys(chain(*sorted(given, key=size, reverse=True))))
    summed, rest = without(axes, kept), among(axes, kept)
    sides = [size(without(*pair)) for pair in permutations(given) if len(given) == 2]
    if not summed or (size(summed) <= few and min(sides, default=1) <= few and size(axes) > SMALL):
        terms = []
        for point in np.ndindex(shape(summed)):
            index = dict(zip(summed, point, strict=True))
            slices = [
                x[tuple([index.get(axis, slice(None)) for axis in own])]
                for x, own in zip(arrays, given, strict=True)
            ]
            terms.append(_product(slices, [without(own, summed) for own in given], kept))
        return jnp.broadcast_to(reduce(add, terms), shape(kept))
    if sides and (min(sides) > 1 or set(summed) == set(given[0]) & set(given[1])):
        left, right, out = ([axes.index(axis) for axis in own] for own in (*given, rest))
        sums = jnp.einsum(arrays[0], left, arrays[1], right, out)
    else:  # a broadcast that two sums share would be stored
        arrays = jax.lax.optimization_barrier(arrays)
        sums = _product(arrays, given, axes).sum([axes.index(axis) for axis in summed])
    return _sum(sums, given=[rest], kept=kept)


def _product(arrays: Sequence[Array], given: Sequence[Axes], axes: Axes) -> Array:
    aligned = [
        align(reorder(x, own, among(axes, own)), among(axes, own), axes)
        for x, own in zip(arrays, given, strict=True)
    ]
    return reduce(mul, aligned)


def _jvp(arrays: Sequence[Array], changes: Sequence[Array], **axes: Any) -> tuple[Array, Array]:
    terms = [
        _primitive.bind(*arrays[:at], change, *arrays[at + 1 :], **axes)
        for at, change in enumerate(changes)
        if type(change) is not ad.Zero
    ]
    return _primitive.bind(*arrays, **axes), reduce(add, terms)


def _transpose(result: Array, *arrays: Array, given: Sequence[Axes], kept: Axes) -> list[Array]:
    """It is linear in one operand, which changes places with the result."""
    (at,) = [at for at, x in enumerate(arrays) if ad.is_undefined_primal(x)]
    results: list[Array] = [None] * len(arrays)
    if type(result) is not ad.Zero:
        others, own = [*arrays[:at], *arrays[at + 1 :]], (*given[:at], *given[at + 1 :])
        results[at] = _primitive.bind(result, *others, given=(kept, *own), kept=given[at])
    return results


def _batched(
    arrays: Sequence[Array], places: Sequence[int | None], given: Sequence[Axes], kept: Axes
) -> tuple[Array, int]:
    """The batch is one more axis, which in the result stands where its length puts it."""
    length = next(x.shape[at] for x, at in zip(arrays, places, strict=True) if at is not None)
    batch = Axis(length, f"the batch beside {len(union([*given, kept]))} axes")
    given = tuple(
        own if at is None else (*own[:at], batch, *own[at:])
        for own, at in zip(given, places, strict=True)
    )
    at = len(kept) if all(axis.size <= length for axis in kept) else 0
    return _primitive.bind(*arrays, given=given, kept=(*kept[:at], batch, *kept[at:])), at


_primitive.def_impl(_sum)
_primitive.def_abstract_eval(lambda *_, given, kept: jax.core.ShapedArray(shape(kept), float))
ad.primitive_jvps[_primitive] = _jvp
ad.primitive_transposes[_primitive] = _transpose
batching.primitive_batchers[_primitive] = _batched
mlir.register_lowering(_primitive, mlir.lower_fun(_sum, multiple_results=False))
mlir.register_lowering(
    _primitive, mlir.lower_fun(partial(_sum, few=_SLICES), multiple_results=False), "cpu"
)
