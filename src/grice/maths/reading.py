"""The numbers of a product of formulas, in an ordinary array, once they can be trusted."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from grice.maths import logspace
from grice.maths.arithmetic import Arithmetic
from grice.maths.arrays import Array, is_jax
from grice.maths.arrays import exp as exponential
from grice.maths.axes import Axes, reorder, union
from grice.maths.cells import Mask, dense, holds
from grice.maths.contraction import RANGE, any_out, kernels
from grice.maths.einsum import Operand, einsum
from grice.maths.factor import Factored
from grice.maths.formula import Formula, evaluate
from grice.maths.groups import Groups
from grice.maths.logsums import masked, total
from grice.maths.precision import certified
from grice.maths.traced import on_jax, trusted


def logs(product: Sequence[Formula], axes: Axes, over: Axes) -> Array:
    result = _read(product, partial(_logs, axes))
    if not over or is_jax(result):
        return result
    return logspace.normalise(result, Groups(tuple([axes.index(axis) for axis in over])))


def probabilities(product: Sequence[Formula], axes: Axes) -> Array:
    """The numbers, over axes in any order. XLA is slow to transpose, and NumPy need not."""
    if any(formula.traced for formula in product):
        return exponential(trusted(product, partial(_logs, axes)))
    own = union([axes])
    return reorder(certified(product, partial(_probabilities, own)), own, axes)


def possible(product: Sequence[Formula], axes: Axes) -> Array:
    cells = dense(axes)
    marked = holds(cells, *_masks(product))
    return np.ones(cells.shape, bool) if marked is None else cells.full(marked)[0]


def vanishes(product: Sequence[Formula]) -> bool:
    table = Factored(tuple([mask for mask in _masks(product) if not mask.traced]))
    return bool(any_out(table.axes, table.masks))


def _read(product: Sequence[Formula], read: Callable[..., Array]) -> Array:
    if any(formula.traced for formula in product):
        return trusted(product, read)
    return certified(product, read)


def _masks(product: Sequence[Formula]) -> Sequence[Mask]:
    if not any(formula.traced for formula in product):
        return certified(product, lambda _, table: table.masks)
    arithmetic = on_jax(product)
    with arithmetic.scope():
        return evaluate(arithmetic, product).masks


def _logs(axes: Axes, arithmetic: Arithmetic, table: Factored) -> Array:
    cells, target = table.layout(union([axes])), dense(axes)
    cells = cells if cells.sparse else target
    if (numbers := arithmetic.accurate(table, cells)) is None:
        whole = total(arithmetic, table.factors, cells)
        arithmetic.check(arithmetic.error(Factored(table.masks, (whole,))), arithmetic.tolerance)
        numbers = arithmetic.floats(whole.logs[:1])
    numbers = target.take(cells, cells.full(numbers))
    return masked(numbers, target, table.masks)[0]


def _probabilities(axes: Axes, arithmetic: Arithmetic, table: Factored) -> Array:
    whole = type(arithmetic) is Arithmetic and table.axes == axes
    if whole and table.span <= RANGE:
        arithmetic.check(arithmetic.error(table), arithmetic.tolerance)
        operands, shift = kernels(arithmetic, table, 0)
        cells, numbers = einsum([Operand(dense(()), np.exp([shift])), *operands], (), most=1)
        return dense(axes).take(cells, numbers)[0]
    return np.exp(np.minimum(_logs(axes, arithmetic, table), 0))
