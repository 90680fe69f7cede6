"""A speaker's utility, tabulated: the expected worth of each utterance, term by term."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from grice.errors import GriceError
from grice.games.interpretation import Interpretation
from grice.games.quantity import Quantity, quantity
from grice.games.utility import Accuracy, Setting, Term, as_utility
from grice.maths import logspace
from grice.maths.arrays import is_jax, namespace
from grice.maths.axes import align, union
from grice.maths.logspace import IMPOSSIBLE
from grice.maths.product import Product
from grice.probability.numbers import Kind


class _Goal(NamedTuple):
    term: Term
    weight: Quantity | None


class Goals:
    """Σ weight · E[term], with the expectation taken under the speaker's credence."""

    def __init__(self, setting: Setting, utility: Any) -> None:
        parts = (Accuracy() if utility is None else as_utility(utility)).parts
        self._knowledge = setting.knowledge
        self._goals = [_Goal(part.term(setting), _weight(setting, ws)) for ws, part in parts]
        self._shuns_surprise = any(type(part) is Accuracy and not ws for ws, part in parts)
        self.names = {name for goal in self._goals for name in goal.term.names}
        self.names.update(name for goal in self._goals if goal.weight for name in goal.weight.names)

    @property
    def description(self) -> str:
        return " + ".join(_label(goal) for goal in self._goals)

    def terms(self, hearer: Interpretation, *, sharp: bool) -> Iterator[tuple[str, Product]]:
        """Each weighted term's name and expected value."""
        for goal in self._goals:
            value = self._expected(goal.term, hearer, sharp)
            if goal.weight is not None:
                self._check_bounded(goal, value, hearer)
            yield _label(goal), _weigh(value, goal.weight)

    def value(self, hearer: Interpretation, *, sharp: bool) -> Product:
        """The expected utility of each utterance, before its cost."""
        return Product(f for _, term in self.terms(hearer, sharp=sharp) for f in term.factors)

    def usable(self, hearer: Interpretation) -> Product:
        """0 for an utterance that the hearer cannot interpret, if no term sees to that."""
        return Product() if self._shuns_surprise else hearer.of_truth(hearer.expected)

    def size(self, hearer: Interpretation) -> Product:
        """Terms whose absolute values add up to the size of all that went into the utility."""
        total = Product()
        for term, weight in self._goals:
            if term.size is None:
                size = self._expected(term, hearer, True)
            else:
                size = self._knowledge.expect(term.size(hearer))
            total = total * _weigh(size, weight)
        return total

    def _expected(self, term: Term, hearer: Interpretation, sharp: bool) -> Product:
        return hearer.recall(
            (term, sharp), lambda: self._knowledge.expect(term.value(hearer, sharp))
        )

    def _check_bounded(self, goal: _Goal, value: Product, hearer: Interpretation) -> None:
        weight = goal.weight
        if weight is None or is_jax(weight.array) or value.jax or not (weight.array < 0).any():
            return
        doomed = Product.of(value.axes, ~value.possible()) * Product.of(
            weight.axes, weight.array < 0
        )
        doomed = doomed * hearer.of_truth(hearer.expected) * self._knowledge.positions
        if doomed.sum(doomed.axes).possible():
            raise GriceError(
                f"A negative weight on {goal.term.label} makes a utility +∞, where that term is "
                "−∞. Use a bounded part, such as Brier() or Success(), or graded meanings."
            )


def _weight(setting: Setting, specs: Sequence[Any]) -> Quantity | None:
    """The product of a part's weights."""
    if not specs:
        return None
    scope = setting.world.adding(setting.utterance)
    tables = [quantity(scope, spec, Kind.FINITE, "a weight") for spec in specs]
    names = tuple(dict.fromkeys(name for table in tables for name in table.names))
    setting.knowledge.require(names, "A weight in the utility")
    axes, total = union([table.axes for table in tables]), np.float64(1)
    for table in tables:
        total = total * align(table.amounts(), table.axes, axes)
    return Quantity(axes, total, names)


def _weigh(term: Product, weight: Quantity | None) -> Product:
    """weight · term. A term of weight 0 is left out, even where it is −∞."""
    if weight is None:
        return term
    if not weight.axes and not is_jax(weight.array) and weight.array >= 0:
        return term ** float(weight.array) if weight.array else Product()
    axes = union([term.axes, weight.axes])
    logs, factor = term.logs(axes), align(weight.array, weight.axes, axes)
    weighed = logspace.scale(logs, factor)
    if term.support.factors:
        weighed = namespace(weighed).where((factor == 0) & (logs == IMPOSSIBLE), 0.0, weighed)
    return Product.of(axes, weighed)


def _label(goal: _Goal) -> str:
    if goal.weight is None:
        return goal.term.label
    if goal.weight.names or is_jax(goal.weight.array):
        return f"a weight by {', '.join(goal.weight.names) or 'JAX'} × {goal.term.label}"
    return f"{float(goal.weight.array):g} × {goal.term.label}"
