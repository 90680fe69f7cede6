"""The numbers of a product of formulas, in an ordinary array, once they can be trusted."""

from collections.abc import Sequence
from functools import partial, reduce
from operator import add

import numpy as np

from grice.maths import logspace
from grice.maths.arithmetic import Arithmetic
from grice.maths.arrays import Array, blank, is_jax
from grice.maths.axes import SMALL, Axes, reorder, size, union
from grice.maths.cells import Mask, concrete, dense, holds, remembered
from grice.maths.contraction import RANGE, kernels
from grice.maths.einsum import Operand, einsum
from grice.maths.factor import Factored
from grice.maths.formula import Formula, evaluate
from grice.maths.groups import Groups
from grice.maths.logsums import masked, total
from grice.maths.precision import certified
from grice.maths.supports import any_out
from grice.maths.traced import Traced, on_jax, trusted
lazy from grice.maths import xla


def logs(product: Sequence[Formula], axes: Axes, over: Axes) -> Array:
    """The logarithms. In distributions `over` some axes, what is certain has 0 exactly."""
    if any(formula.traced for formula in product):
        return trusted(product, partial(_logs, axes))
    return certified(product, partial(_log_shares, axes, over) if over else partial(_logs, axes))


def probabilities(product: Sequence[Formula], axes: Axes, over: Axes) -> Array:
    """The numbers, over axes in any order, with NaN in a distribution `over` some that is empty."""
    own = union([axes])
    if any(formula.traced for formula in product):  # XLA is slow to transpose, and NumPy need not
        numbers = xla.exp(trusted(product, partial(_logs, axes)))
        return _blanked(numbers, axes, _blanks(over, *_masks(product)))
    return reorder(certified(product, partial(_probabilities, own, over)), own, axes)


def possible(product: Sequence[Formula], axes: Axes) -> Array:
    cells = dense(axes)
    marked = holds(cells, *_masks(product))
    return np.ones(cells.shape, bool) if marked is None else cells.full(marked)[0]


def vanishes(product: Sequence[Formula]) -> bool:
    table = Factored(concrete(_masks(product)))
    return bool(any_out(table.axes, table.masks))


def _masks(product: Sequence[Formula]) -> Sequence[Mask]:
    if not any(formula.traced for formula in product):
        return certified(product, lambda _, table: table.masks)
    arithmetic = on_jax(product)
    with arithmetic.scope():
        return evaluate(arithmetic, product).masks


def _logs(axes: Axes, arithmetic: Arithmetic, table: Factored) -> Array:
    cells, target = table.layout(union([axes])), dense(axes)
    cells = cells if cells.sparse else target
    if isinstance(arithmetic, Traced) and table.factors and not cells.sparse:
        arithmetic.check(arithmetic.error(table), arithmetic.tolerance)
        parts = [xla.contract([(factor.axes, factor.logs)], axes) for factor in table.factors]
        return masked(reduce(add, parts), target, table.masks)[0]
    if (numbers := arithmetic.accurate(table, cells)) is None:
        whole = total(arithmetic, table.factors, cells)
        arithmetic.check(arithmetic.error(Factored(table.masks, (whole,))), arithmetic.tolerance)
        numbers = arithmetic.floats(whole.logs[:1])
    numbers = target.take(cells, cells.full(numbers))
    return masked(numbers, target, table.masks)[0]


def _log_shares(axes: Axes, over: Axes, arithmetic: Arithmetic, table: Factored) -> Array:
    operands = _operands(axes, arithmetic, table) if size(axes) <= SMALL else None
    logs = np.log(_product(axes, operands[1:])) if operands else _logs(axes, arithmetic, table)
    return logspace.normalise(logs, _groups(axes, over))


def _probabilities(axes: Axes, over: Axes, arithmetic: Arithmetic, table: Factored) -> Array:
    blanks, operands = _blanks(over, *table.masks), _operands(axes, arithmetic, table)
    small = over and size(axes) <= SMALL  # it is normalised again, so that certainty is 1 exactly
    if not operands:
        read = partial(_log_shares, axes, over) if small else partial(_logs, axes)
        return _blanked(np.exp(np.minimum(read(arithmetic, table), 0)), axes, blanks)
    if small:
        numbers = _product(axes, operands[1:])
        return numbers / _groups(axes, over).sum(numbers)
    if blanks and not any(cells.sparse for cells in table.cells):
        operands, blanks = [*operands, blanks], None
    return _blanked(_product(axes, operands, most=1), axes, blanks)


def _operands(axes: Axes, arithmetic: Arithmetic, table: Factored) -> list[Operand] | None:
    """A scale and other ordinary numbers whose product is the table, if they have the range."""
    if type(arithmetic) is not Arithmetic or table.axes != axes or not table.span <= RANGE:
        return None
    arithmetic.check(arithmetic.error(table), arithmetic.tolerance)
    operands, shift = kernels(arithmetic, table, 0)
    fits = table.factors and abs(shift) <= RANGE / 2
    return [Operand(dense(()), np.exp(shift).reshape(1)), *operands] if fits else None


def _product(axes: Axes, operands: Sequence[Operand], most: float = np.inf) -> Array:
    return dense(axes).take(*einsum(operands, (), most))[0]


def _groups(axes: Axes, over: Axes) -> Groups:
    return Groups(tuple([axes.index(axis) for axis in over]))


@remembered
def _blanks(over: Axes, *masks: Mask) -> Operand | None:
    """NaN for the distributions that are empty, if there are any, and 1 for the others."""
    if not over or not (rows := any_out(over, masks)):
        return None
    cells = dense(Factored(rows).axes)
    return Operand(cells, cells.full(blank(1.0, ~holds(cells, *rows))))


def _blanked(numbers: Array, axes: Axes, blanks: Operand | None) -> Array:
    if not blanks:
        return numbers
    marks = dense(axes).take(*blanks)[0]
    return blank(numbers, marks != 1) if is_jax(numbers) else numbers * marks
