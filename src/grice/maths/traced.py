"""Formulas under JAX. Traced code cannot start again with more digits, so it answers NaN."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, reduce
from operator import mul, or_
from typing import Any

import numpy as np
lazy import jax

from grice.errors import GriceError
from grice.maths.arithmetic import Arithmetic, Doubt
from grice.maths.arrays import Array, blank, constant, is_jax, namespace, unless
from grice.maths.axes import SMALL, size
from grice.maths.factor import Factored
from grice.maths.formula import Formula, ancestors, evaluate, rewritten
from grice.maths.precision import certified, is_large
lazy from grice.maths.perturbed import Perturbed

Read = Callable[[Arithmetic, Factored], Array]

_FACTORED = 10
"""Above this level, factors grow so large that they would cancel each other's digits."""

_inside = ContextVar("the parameters are inside their ranges", default=False)


@contextmanager
def interior() -> Iterator[None]:
    """Promise that no parameter is at the edge of its range, so a weight of 0 stays 0 nearby."""
    token = _inside.set(True)
    try:
        yield
    finally:
        _inside.reset(token)


class Traced(Arithmetic):
    """Float64 under JAX, where `vmap` makes `batch` copies of each table. It never gives up."""

    def __init__(self, ties: bool, batch: int) -> None:
        super().__init__(ties)
        self._batch = batch

    def doubt(self, condition: Array) -> None:
        if is_jax(condition) or condition:
            self.doubts.append(condition)

    def vouch(self, table: Factored) -> bool:
        return False

    def plain(self, table: Factored) -> bool:
        """Logarithms are slower, but need no second way to be compiled."""
        return size(table.axes) * self._batch > SMALL

    def multiplies_out(self, table: Factored, level: int | None) -> bool:
        return table.traced and (not self.plain(table) or (level or 0) > _FACTORED)


def trusted(product: Sequence[Formula], read: Read) -> Array:
    """The logarithms that `read` makes of a product, or NaN.

    Where a bound on their error is too large, they must agree with a second opinion.
    """
    formulas, arithmetic = ancestors(product), on_jax(product)
    with arithmetic.scope():
        table = evaluate(arithmetic, product)
        arithmetic.doubts.clear()
        logs = read(arithmetic, table)
    notes = [
        formula.notes[arithmetic.key] for formula in formulas if arithmetic.key in formula.notes
    ]
    doubts = [*arithmetic.doubts, *(doubt for doubts, _ in notes for doubt in doubts)]
    xp = jax.numpy

    def lost() -> Array:
        found = constant(read(arithmetic, table))  # again, so that the result need not be stored
        again = _on_host(product, read, found) if is_large(formulas) else _perturbed(product, read)
        close = abs(found - again) <= arithmetic.tolerance / 2 * (1 + abs(again))
        return ~xp.where(xp.isinf(again), found == again, close).all()

    if doubts:
        logs = logs * xp.where(unless(reduce(or_, doubts), xp.asarray(False), lost), np.nan, 1.0)
    return at_edges(logs, [edge for _, edges in notes for edge in edges])


def _perturbed(product: Sequence[Formula], read: Read) -> Array:
    """The logarithms by compiled, perturbed runs; NaN if those are in doubt."""
    perturbed = Perturbed(any(formula.ties for formula in product))
    try:
        with perturbed.scope():
            logs = read(perturbed, evaluate(perturbed, product, keep=False))
    except Doubt:
        return np.nan
    return blank(logs, reduce(or_, perturbed.doubts, False))


def _on_host(product: Sequence[Formula], read: Read, like: Array) -> Array:
    """The logarithms as NumPy finds them, or NaN. Compiled runs would claim their memory always."""
    leaves = [formula for formula in ancestors(product) if formula.traced and not formula.inputs]

    def answer(*arguments: Array) -> Array:
        arrays = [np.array(each, order="C") for each in arguments]
        arrays = [x.view(np.float64)[..., 0] if x.dtype == np.uint32 else x for x in arrays]
        copies = {leaf: leaf.loading(x) for leaf, x in zip(leaves, arrays, strict=True)}
        try:
            logs = certified(rewritten(product, copies), read)
        except GriceError, ValueError:  # among them, numbers that are NaN
            logs = np.full(shape.shape[:-1], np.nan)
        return np.array(logs, np.float64, order="C")[..., None].view(np.uint32)

    # Floats travel as pairs of words: JAX may call from a thread that would cut them to 32 bits.
    cast, shape = jax.lax.bitcast_convert_type, jax.ShapeDtypeStruct((*like.shape, 2), np.uint32)
    numbers = [constant(formula.numbers) for formula in leaves]
    words = [x if x.dtype == bool else cast(x.astype(np.float64), np.uint32) for x in numbers]
    return cast(jax.pure_callback(answer, shape, *words, vmap_method="sequential"), np.float64)


def on_jax(product: Sequence[Formula]) -> Arithmetic:
    """The arithmetic for a product that depends on traced numbers."""
    return Traced(any(f.ties for f in product), max(formula.batch for formula in product))


def at_edges(result: Array, weights: Sequence[Array]) -> Array:
    """The same result, whose derivative with respect to any of the weights that are 0 is NaN.

    A derivative taken through logarithms would lose the share of such a weight without a trace.
    """
    weights = [each for each in weights if is_jax(each)]
    if not weights or _inside.get():
        return result
    # Unequal shares, since a later normalisation would cancel equal ones.
    shares = namespace(*weights).sqrt(2.0 + namespace(*weights).arange(result.size))
    return result + sum(map(_edge(), weights)) * shares.reshape(result.shape)


@cache
def _edge() -> Any:
    @jax.custom_jvp
    def zero(weights: Array) -> Array:
        return jax.numpy.zeros(())

    @zero.defjvp
    def derivative(primals: tuple[Array], tangents: tuple[Array]) -> tuple[Array, Array]:
        """∞ − ∞ for a weight of 0 that moves, and 0 for any other, forwards and in reverse."""
        at_edge = primals[0] == 0
        change = jax.numpy.where(at_edge, tangents[0], 0.0)
        up, down = (reduce(mul, [at_edge * huge] * 4, change) for huge in (1e290, -2e290))
        return zero(*primals), (up - down).sum()

    return zero
