"""Right or refused: one arithmetic after another is tried, until one has no doubt."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from math import inf
from typing import TypeVar

from grice import limits
from grice.errors import PrecisionError
from grice.maths.arithmetic import Arithmetic, Doubt, Exhausted
from grice.maths.axes import SMALL, size
from grice.maths.blocks import new_answer
from grice.maths.factor import Factored
from grice.maths.formula import Formula, ancestors, evaluate
from grice.maths.perturbed import Perturbed

T = TypeVar("T")

_MOST_BITS = 1 << 17


def certified(product: Sequence[Formula], read: Callable[[Arithmetic, Factored], T]) -> T:
    """What `read` makes of a product, on the quickest arithmetic that has no doubt about it."""
    ties = any(formula.ties for formula in product)
    digits = max([formula.digits for formula in product], default=0)
    if digits == inf:
        from grice.maths.symbolic import exactly

        return exactly(product, read)
    new_answer()
    for arithmetic in _arithmetics(product, ties, int(digits)):
        try:
            with arithmetic.scope():
                return read(arithmetic, evaluate(arithmetic, product))
        except (Doubt, Exhausted):
            continue
    raise _refusal(product)


def _arithmetics(product: Sequence[Formula], ties: bool, digits: int) -> Iterator[Arithmetic]:
    if not digits:
        yield Arithmetic(ties)
        formulas = ancestors(product)
        large, steps = is_large(formulas), [each for each in formulas if each.normalised]
        leaves = [each for each in formulas if not each.inputs]
        dear = is_large([f for f in leaves if not f.boolean]) or any(f.dear for f in leaves)
        if large and len(steps) <= 24 and not dear:  # then balls are the quicker
            steps_left = min(sum([size(step.axes) for step in steps]) / 8, limits.precision / 3)
            yield from _balls(ties, digits, limits.precision - steps_left, quick=True)
            for leaf in leaves:
                leaf.dear = True
        yield Perturbed(ties, large)
    yield from _balls(ties, digits, 0)


def _balls(ties: bool, digits: int, spent: float, quick: bool = False) -> Iterator[Arithmetic]:
    from grice.maths.balls import Balls

    bits = 1 << max(4 * digits, 127 if quick and not ties else 255).bit_length()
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
