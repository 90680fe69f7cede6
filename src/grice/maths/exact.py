"""An exact product's numbers, as a user gets them: fractions, decimals or a claim's unknowns."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from grice.errors import GriceError
from grice.maths.arrays import Array
from grice.maths.axes import Axes
from grice.maths.cells import dense
from grice.maths.factor import Factored
from grice.maths.formula import Formula
from grice.maths.logspace import IMPOSSIBLE
from grice.maths.logsums import masked, total
from grice.maths.precision import certified


def numbers(product: Sequence[Formula], axes: Axes) -> Array:
    return _read(product, axes, lambda arithmetic, log: arithmetic.number(log))


def amounts(product: Sequence[Formula], axes: Axes, strict: bool) -> Array:
    def amount(arithmetic: Any, log: Any) -> Any:
        return log if log == IMPOSSIBLE else arithmetic.amount(log, strict)

    return _read(product, axes, amount)


def _read(product: Sequence[Formula], axes: Axes, convert: Any) -> Array:
    if any(formula.traced for formula in product):
        raise GriceError("An exact game cannot take numbers that JAX is tracing.")

    def read(arithmetic: Any, table: Factored) -> Array:
        cells, target = table.layout(axes), dense(axes)
        whole = total(arithmetic, table.factors, cells)
        logs = masked(target.take(cells, whole.logs[:1]), target, table.masks)
        return np.frompyfunc(partial(convert, arithmetic), 1, 1)(target.full(logs))[0, ...]

    return certified(product, read)
