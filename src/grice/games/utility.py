"""What a speaker can care about. The parts add up, and take weights:

    "phi" * Accuracy() + (lambda phi: 1 - phi) * Expectation("state")

A weight is a number, a variable's name, a `Table` or a function of what she knows. A plain
function or `Table` of the utterance and any variables may be added as a part, too.
"""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from grice.errors import GriceError
from grice.games.interpretation import Interpretation
from grice.games.knowledge import Knowledge
from grice.games.quantity import Quantity, quantity, snapshot
from grice.games.scope import Scope
from grice.games.topic import Question, Topic
from grice.games.variable import Variable
from grice.maths.axes import union
from grice.maths.credence import Credence
from grice.maths.decision import absolute, brier, choose
from grice.maths.factor import Factor
from grice.maths.groups import Groups
from grice.maths.product import Product
from grice.probability.domain import Domain
from grice.probability.numbers import Kind, rationality
from grice.probability.values import Value


class Setting(NamedTuple):
    """What a part of a utility may refer to."""

    world: Scope
    utterance: Variable
    meanings: Product
    knowledge: Knowledge
    topic: Callable[[Any], Topic]


@dataclass(frozen=True, eq=False)
class Term:
    """A part of a utility, tabulated for one game.

    `value(hearer, sharp)` is its worth for each utterance and true state of the world. `size`
    adds up the absolute values that went into it; it is None if those all have the same sign.
    """

    label: str
    names: Collection[str]
    value: Callable[[Interpretation, bool], Product]
    size: Callable[[Interpretation], Product] | None = None


class Utility:
    """A weighted sum of things that a speaker cares about."""

    __array_ufunc__ = None  # so that a NumPy number times a utility is left to __rmul__

    def __init__(self, parts: Iterable[tuple[tuple[Any, ...], "Part"]]) -> None:
        self.parts = tuple(parts)

    def __add__(self, other: Any) -> "Utility":
        return Utility(self.parts + as_utility(other).parts)

    def __radd__(self, other: Any) -> "Utility":
        return self if isinstance(other, int) and other == 0 else as_utility(other) + self

    def __sub__(self, other: Any) -> "Utility":
        return self + -as_utility(other)

    def __rsub__(self, other: Any) -> "Utility":
        return as_utility(other) - self

    def __neg__(self) -> "Utility":
        return self * -1

    def __mul__(self, weight: Any) -> "Utility":
        if isinstance(weight, Utility):
            raise GriceError("Utilities can be added and weighted, but not multiplied together.")
        return Utility(((*weights, snapshot(weight)), part) for weights, part in self.parts)

    __rmul__ = __mul__

    def __truediv__(self, number: Any) -> "Utility":
        return self.__mul__(1 / number)


class Part(Utility):
    """One thing that a speaker cares about."""

    @property
    def parts(self) -> tuple[tuple[tuple[Any, ...], "Part"], ...]:  # type: ignore[override]
        return (((), self),)

    def __init__(self) -> None:
        pass

    def term(self, setting: Setting) -> Term:
        raise NotImplementedError


def as_utility(spec: Any) -> Utility:
    return spec if isinstance(spec, Utility) else _Plain(spec)


class _Plain(Part):
    def __init__(self, spec: Any) -> None:
        self._spec = snapshot(spec)

    def term(self, setting: Setting) -> Term:
        scope = setting.world.adding(setting.utterance)
        table = quantity(scope, self._spec, Kind.UTILITY, "the utility", "utterance", 0)
        value = Product([table.as_utility()])
        return Term("utility", table.names, lambda *_: value, lambda _: absolute(value))


class Truth(Part):
    """log ⟦u⟧: 0 for a true utterance and −∞ for a false one. It needs no hearer."""

    def term(self, setting: Setting) -> Term:
        meanings = setting.meanings
        return Term("truth", (), lambda *_: meanings, lambda _: absolute(meanings))


class _Score(Part):
    """A scoring rule for the hearer's belief about a topic: the game's, unless one is given."""

    _label: str
    _size: float | None = None

    def __init__(self, about: Any = None) -> None:
        self._about = snapshot(about)

    def _score(self, hearer: Interpretation, question: Question, sharp: bool) -> Product:
        """The score, over the question's own axes, if each answer were the true one."""
        raise NotImplementedError

    def term(self, setting: Setting) -> Term:
        topic = setting.topic(self._about)

        def value(hearer: Interpretation, sharp: bool) -> Product:
            return topic.of_truth(hearer, partial(self._score, sharp=sharp))

        size = None if self._size is None else lambda _: Product.of((), np.float64(self._size))
        return Term(f"{self._label} about {topic.description}", topic.names, value, size)


class Accuracy(_Score):
    """log L(true answer | u): the standard RSA utility."""

    _label = "accuracy"

    def _score(self, hearer: Interpretation, question: Question, sharp: bool) -> Product:
        return hearer.posterior(question, sharp=sharp)


class Success(_Score):
    """L(true answer | u): the chance that the hearer gets it right."""

    _label = "success"

    def _score(self, hearer: Interpretation, question: Question, sharp: bool) -> Product:
        belief = hearer.posterior(question, sharp=sharp)
        return Product.of(belief.axes, belief.exp(belief.axes))


class Brier(_Score):
    """−Σ_x (L(x | u) − [x is the true answer])²: accuracy that is never −∞."""

    _label = "Brier accuracy"
    _size = 1.0

    def _score(self, hearer: Interpretation, question: Question, sharp: bool) -> Product:
        belief, over = hearer.posterior(question, sharp=sharp), hearer.unknown(question)
        axes = union([belief.axes, over])
        chances = belief.exp(axes)
        return Product.of(axes, brier(chances, Groups.along(over, axes).sum(chances**2)))


class Expectation(Part):
    """Σ_x L(x | u) · f(x): how large the hearer expects a quantity to be, whatever the truth.

    The quantity is a variable's name, a function of variables, or a `Table`.
    """

    def __init__(self, of: Any) -> None:
        self._of = snapshot(of)

    def term(self, setting: Setting) -> Term:
        table = quantity(setting.world, self._of, Kind.FINITE, "the expectation")
        amounts = table.as_utility()

        def value(hearer: Interpretation, _: bool) -> Product:
            return hearer.of_truth(_expected_by(hearer, Product([amounts])))

        def size(hearer: Interpretation) -> Product:
            return hearer.of_truth(_expected_by(hearer, absolute(Product([amounts]))))

        return Term(f"expectation of {', '.join(table.names)}", table.names, value, size)


class Payoff(Part):
    """What she gains when the hearer acts on his belief: Σ_a P(a | u) · payoff(a, true state).

    `payoff` is a function or `Table` of `action` and any variables. The hearer chooses among the
    `actions` by his expectation of `hearer_payoff` (by default the same), with his own `alpha`.
    """

    def __init__(
        self, payoff: Any, actions: Iterable[Value], *, hearer_payoff: Any = None, alpha: Any = None
    ) -> None:
        self._payoff, self._hearer_payoff = payoff, hearer_payoff
        self._action = Variable.free("action", Domain.distinct(actions, "The actions"))
        self._alpha = rationality(alpha)

    def term(self, setting: Setting) -> Term:
        if "action" in setting.world.variables:
            raise GriceError("A Payoff uses the name 'action'. Give that variable another name.")
        scope, action = setting.world.adding(self._action), self._action.axes
        hers: Quantity = quantity(scope, self._payoff, Kind.UTILITY, "the payoff")
        his = hers
        if self._hearer_payoff is not None:
            his = quantity(scope, self._hearer_payoff, Kind.UTILITY, "the hearer's payoff")
        her_gain, his_gain = Product([hers.as_utility()]), Product([his.as_utility()])

        def average(hearer: Interpretation, gain: Product) -> Product:
            size = _expected_by(hearer, absolute(his_gain)) if self._alpha is None else Product()
            acts = choose(_expected_by(hearer, his_gain), size, Product(), action, self._alpha)
            return Product(map(Credence(hearer.of_truth(acts), action).expect, gain.factors))

        return Term(
            "payoff",
            {*hers.names, *his.names} - {"action"},
            lambda hearer, _: average(hearer, her_gain),
            lambda hearer: average(hearer, absolute(her_gain)),
        )


def _expected_by(hearer: Interpretation, amounts: Product) -> Product:
    """The hearer's expectation of each term, after each utterance."""

    def expect(factor: Factor) -> Factor:
        topic = [v for v in hearer.scope.variables.values() if v.axis in factor.axes]
        return Credence(hearer.posterior(topic), hearer.unknown(topic)).expect(factor)

    return Product(map(expect, amounts.factors))
