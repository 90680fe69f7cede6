"""What a speaker can care about. The parts add up, and take weights:

    "phi" * Accuracy() + (lambda phi: 1 - phi) * Expectation("state")

A weight is a number, a variable's name, a `Table` or a function of what she knows. A plain
function or `Table` of the utterance and any variables may be added as a part, too.
"""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from grice.errors import GriceError
from grice.games.average import Average
from grice.games.interpretation import Interpretation
from grice.games.knowledge import Knowledge
from grice.games.quantity import quantity, snapshot
from grice.games.scope import Scope
from grice.games.topic import TRUE, Believer, Question, Topic
from grice.games.variable import Variable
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
    topic: Callable[..., Topic]


@dataclass(frozen=True, eq=False)
class Term:
    """A part of a utility, tabulated for one game.

    `value(hearer)` is its worth for each utterance and true state of the world.
    """

    label: str
    names: Collection[str]
    value: Callable[[Interpretation], Product]


class Utility:
    """A weighted sum of things that a speaker cares about."""

    __array_ufunc__ = None  # so that a NumPy number times a utility is left to __rmul__

    def __init__(self, parts: Iterable[tuple[tuple[Any, ...], Part]]) -> None:
        self.parts = tuple(parts)

    def __add__(self, other: Any) -> Utility:
        return Utility(self.parts + as_utility(other).parts)

    def __radd__(self, other: Any) -> Utility:
        return self if isinstance(other, int) and other == 0 else as_utility(other) + self

    def __sub__(self, other: Any) -> Utility:
        return self + -as_utility(other)

    def __rsub__(self, other: Any) -> Utility:
        return as_utility(other) - self

    def __neg__(self) -> Utility:
        return self * -1

    def __mul__(self, weight: Any) -> Utility:
        if isinstance(weight, Utility):
            raise GriceError("Utilities can be added and weighted, but not multiplied together.")
        return Utility(((*weights, snapshot(weight)), part) for weights, part in self.parts)

    __rmul__ = __mul__

    def __truediv__(self, number: Any) -> Utility:
        return self.__mul__(1 / number)


class Part(Utility):
    """One thing that a speaker cares about."""

    @property
    def parts(self) -> tuple[tuple[tuple[Any, ...], Part], ...]:  # type: ignore[override]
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
        value = table.as_utility()
        return Term("utility", table.names, lambda _: value)


class Truth(Part):
    """log ⟦u⟧: 0 for a true utterance and −∞ for a false one. It needs no hearer."""

    def term(self, setting: Setting) -> Term:
        meanings = setting.meanings
        return Term("truth", (), lambda _: meanings)


class _Score(Part):
    """A scoring rule for the hearer's belief about a topic: the game's, unless one is given.

    An `answer`, which is a value or a function of variables, is scored in place of the true one.
    If she is unsure what he will believe, she takes the expectation of the score or, with
    `average`, scores his average belief.
    """

    _label: str

    def __init__(self, about: Any = None, *, answer: Any = TRUE, average: bool = False) -> None:
        self._about, self._answer, self.average = snapshot(about), snapshot(answer), average

    def _score(self, hearer: Believer, question: Question) -> Product:
        """The score, over the question's own axes, if each answer were the true one."""
        raise NotImplementedError

    def term(self, setting: Setting) -> Term:
        topic, knowledge = setting.topic(self._about, self._answer, self.average), setting.knowledge

        def value(hearer: Interpretation) -> Product:
            return topic.of_truth(
                Average(hearer, knowledge) if self.average else hearer, self._score
            )

        whose = " of his average belief" if self.average else ""
        return Term(f"{self._label}{whose} about {topic.description}", topic.names, value)


class Accuracy(_Score):
    """log L(true answer | u): the standard RSA utility."""

    _label = "accuracy"

    def _score(self, hearer: Believer, question: Question) -> Product:
        return hearer.posterior(question)


class Success(_Score):
    """L(true answer | u): the chance that the hearer gets it right."""

    _label = "success"

    def _score(self, hearer: Believer, question: Question) -> Product:
        return hearer.posterior(question).linear()


class Brier(_Score):
    """−Σ_x (L(x | u) − [x is the true answer])²: accuracy that is never −∞."""

    _label = "Brier accuracy"

    def _score(self, hearer: Believer, question: Question) -> Product:
        belief, over = hearer.posterior(question), hearer.unknown(question)
        two, minus_one = Product.exponent(2.0), Product.from_log((), -1.0)
        squares = belief.weighed(two).sum(over)
        return belief.linear().weighed(two) * squares.linear().reciprocal() * minus_one


class Expectation(Part):
    """Σ_x L(x | u) · f(x): how large the hearer expects a quantity to be, whatever the truth.

    The quantity is a variable's name, a function of variables, or a `Table`.
    """

    def __init__(self, of: Any) -> None:
        self._of = snapshot(of)

    def term(self, setting: Setting) -> Term:
        table = quantity(setting.world, self._of, Kind.FINITE, "the expectation")
        amounts = table.as_utility()

        def value(hearer: Interpretation) -> Product:
            return hearer.of_truth(hearer.expect(amounts))

        return Term(f"expectation of {', '.join(table.names)}", table.names, value)


class Payoff(Part):
    """What she gains when the hearer acts on his belief: Σ_a P(a | u) · payoff(a, true state).

    `payoff` is a function or `Table` of `action` and any variables. The hearer chooses among the
    `actions` by his expectation of `hearer_payoff` (by default the same), with his own `alpha`.
    With `by_hearer`, the payoff is the one that he expects, whatever the true state.
    """

    def __init__(
        self,
        payoff: Any,
        actions: Iterable[Value],
        *,
        hearer_payoff: Any = None,
        alpha: Any = None,
        by_hearer: bool = False,
    ) -> None:
        self._payoff, self._hearer_payoff, self._by_hearer = payoff, hearer_payoff, by_hearer
        self._action = Variable.free("action", Domain.distinct(actions, "The actions"))
        self._alpha = None if rationality(alpha) is None else alpha

    def term(self, setting: Setting) -> Term:
        if "action" in setting.world.variables:
            raise GriceError("A Payoff uses the name 'action'. Give that variable another name.")
        scope, action = setting.world.adding(self._action), self._action.axes
        hers = quantity(scope, self._payoff, Kind.UTILITY, "the payoff")
        his = hers
        if self._hearer_payoff is not None:
            his = quantity(scope, self._hearer_payoff, Kind.UTILITY, "the hearer's payoff")
        her_gain, his_gain = hers.as_utility(), his.as_utility()
        alpha = None
        if self._alpha is not None:
            alpha = quantity(scope, self._alpha, Kind.RATIONALITY, "alpha").as_exponent()

        def value(hearer: Interpretation) -> Product:
            acts = hearer.of_truth(hearer.expect(his_gain).choose(action, alpha, Product()))
            gain = hearer.of_truth(hearer.expect(her_gain)) if self._by_hearer else her_gain
            return gain.expect(acts.as_credence(action), action)

        label = "payoff that he expects" if self._by_hearer else "payoff"
        return Term(label, {*hers.names, *his.names} - {"action"}, value)
