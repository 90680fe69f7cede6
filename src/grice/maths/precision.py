"""Right or refused: one arithmetic after another is tried, until one has no doubt."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from math import inf
from operator import attrgetter
from typing import Any

from grice import limits
from grice.errors import PrecisionError
from grice.maths.arithmetic import Arithmetic, Doubt, Exhausted
from grice.maths.arrays import Array, larger, scalar
from grice.maths.axes import SMALL, size
from grice.maths.blocks import new_answer
from grice.maths.factor import Factored
from grice.maths.formula import Formula, ancestors, evaluate
lazy from grice.maths.balls import Balls
lazy from grice.maths.extended import Extended
lazy from grice.maths.perturbed import Perturbed
lazy from grice.maths.symbolic import exactly

_MOST_BITS = 1 << 17


def certified[T](product: Sequence[Formula], read: Callable[[Arithmetic, Factored], T]) -> T:
    """What `read` makes of a product, on the quickest arithmetic that has no doubt about it."""
    ties = any(formula.ties for formula in product)
    digits = max([formula.digits for formula in product], default=0)
    if digits == inf:
        return exactly(product, read)
    new_answer()
    for arithmetic in _arithmetics(product, ties, int(digits)):
        try:
            with arithmetic.scope():
                return read(arithmetic, evaluate(arithmetic, product))
        except Doubt, Exhausted:
            continue
    raise _refusal(product)


def _arithmetics(product: Sequence[Formula], ties: bool, digits: int) -> Iterator[Arithmetic]:
    if not digits:
        floats = Arithmetic(ties)
        if not _is_hopeless(floats, product):
            yield floats
        cells = max([size(formula.axes) for formula in ancestors(product)], default=0)
        yield Extended(ties, quick=True) if cells > SMALL else Perturbed(ties)
        if cells > SMALL / 8:  # on fewer, balls are as quick
            yield Extended(ties, quick=False)
    yield from _balls(ties, digits)


def _is_hopeless(floats: Arithmetic, product: Sequence[Formula]) -> bool:
    """Whether the bound at a low level of a large game, times each α above it, is too large."""
    formulas = ancestors(product, _Known(floats.key))
    if not is_large(formulas):
        return False
    formulas = sorted(
        {*formulas, *(each for f in formulas for each in f.below)}, key=attrgetter("serial")
    )
    gains: dict[Formula, Array] = defaultdict(float, dict.fromkeys(product, 1.0))
    for formula in reversed(formulas):
        gain = gains[formula] * _gain(formula)
        for needed in formula.below:
            gains[needed] = larger(gains[needed], gain)
    try:
        with floats.scope():
            for formula in formulas:
                if formula.normalised:
                    error = floats.error(evaluate(floats, [formula]))
                    floats.check(error * gains[formula], floats.tolerance)
    except Doubt:
        return True
    return False


def _gain(formula: Formula) -> Array:
    """About how much it multiplies an error by: a softmax by its α, and a maximiser by 0."""
    if not formula.normalised or len(formula.inputs) == 1:
        return 1.0
    alphas = ancestors(formula.inputs[1]) if len(formula.inputs) == 3 else []
    given = [each.numbers.astype(float) for each in alphas if each.numbers is not None]
    return reduce(larger, [scalar(numbers.max()) for numbers in given], 0.0)


@dataclass
class _Known:
    """The formulas that have a value on some arithmetic."""

    key: Hashable

    def __contains__(self, formula: Any) -> bool:
        return self.key in formula.values


def _balls(ties: bool, digits: int) -> Iterator[Arithmetic]:
    bits, spent = 1 << max(4 * digits, 255).bit_length(), 0.0
    while bits <= _MOST_BITS + 8 * digits and spent <= limits.precision:
        balls = Balls(ties, bits, digits, spent)
        yield balls
        bits, spent = 2 * bits, balls.spent


def is_large(formulas: Iterable[Formula]) -> bool:
    """Whether they hold a table that is too large for many steps on balls."""
    return any(size(formula.axes) > 8 * SMALL for formula in formulas)


def _refusal(product: Sequence[Formula]) -> PrecisionError:
    levels = [(f.level, f.trusted) for f in ancestors(product) if f.level is not None]
    first = min((level for level, trusted in levels if not trusted), default=None)
    last = max((level for level, _ in levels if first is None or level < first), default=None)
    reach = "" if last is None else f" The last level that can be trusted is {last}."
    return PrecisionError(
        "This answer is so sensitive to rounding, or rests on so small a gap between options, that "
        f"finding it would take more than {limits.precision:,} steps on long numbers.{reach} Use a "
        "lower level or a smaller α, or raise grice.limits.precision.",
        last,
    )
