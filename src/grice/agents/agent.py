"""A Bayesian agent: one kind of thing for speakers and hearers alike."""

from collections.abc import Callable, Hashable, Iterable
from functools import cached_property, partial
from itertools import repeat
from typing import Any, Never

import numpy as np

from grice.agents.explanation import Explanation, Rivals
from grice.agents.matrix import DecisionMatrix
from grice.agents.problem import Problem
from grice.agents.tables import tabulate_dists
from grice.errors import (
    GriceError,
    NoOptionError,
    ZeroProbabilityError,
    brief,
    check_settings,
    listed,
)
from grice.maths import logspace
from grice.maths.arrays import Array, stack, unblank
from grice.maths.axes import Axis
from grice.maths.groups import Segments
from grice.maths.logspace import IMPOSSIBLE
from grice.maths.product import Product
from grice.portable import Portable
from grice.probability.dist import Dist, Weighted, as_dist
from grice.probability.domain import Domain, as_list
from grice.probability.enumeration import evaluate
from grice.probability.numbers import Kind, rationality, vector
from grice.probability.table import Table
from grice.probability.values import Value, freeze, key
from grice.sheets import Displayable, Part, Sheet

_SETTINGS = ("credence", "options", "utility", "alpha", "kinematics", "name")
_SILENCE = (NoOptionError, False)  # a speaker who has no option says nothing


class Agent(Displayable, Portable):
    """An agent who learns by Bayes' rule and chooses by expected utility.

    - `credence`: a `Dist`, a dict of weights, or a list of equally likely states.
    - `options` and `utility(option, state)`: her decision problem.
    - `alpha`: makes her choice a softmax of expected utility; without it she maximises.
    - `kinematics(utterance, state)`: a truth value or likelihood. It may call `sample`.
    - `name`: what messages and tables call the agent.

    >>> hearer = Agent(credence=["ab", "a", "b"], kinematics=lambda word, state: word in state)
    >>> hearer.learn("a").prob("ab")
    0.5
    """

    def __init__(
        self,
        *,
        credence: Weighted | None = None,
        options: Iterable[Value] | None = None,
        utility: Callable[[Value, Value], Any] | None = None,
        alpha: Any = None,
        kinematics: Callable[[Value, Value], Any] | None = None,
        name: str | None = None,
        **unknown: Never,
    ) -> None:
        if unknown:
            check_settings(unknown, _SETTINGS, "An agent")
        if not (utility is None or callable(utility)):
            raise GriceError(f"An agent's utility must be a function, not {brief(utility)}.")
        if not (kinematics is None or callable(kinematics)):
            raise GriceError(f"An agent's kinematics must be a function, not {brief(kinematics)}.")
        self._credence = as_dist([None] if credence is None else credence, "The agent's credence")
        self._options = () if options is None else tuple(as_list(options, "The agent's options"))
        self._utility, self._kinematics, self._name = utility, kinematics, name
        self._alpha = rationality(alpha)
        self._posteriors: dict[Hashable, Dist | None] = {}

    @property
    def credence(self) -> Dist:
        return self._credence

    @property
    def options(self) -> tuple[Value, ...]:
        return self._options

    @property
    def alpha(self) -> Any:
        """The α of the agent's softmax; None if she maximises."""
        return self._alpha

    def learn(self, utterance: Value) -> Dist:
        """P(state | utterance) ∝ credence(state) · kinematics(utterance, state).

        Without `kinematics`, the agent conditions on what he is told, as an event.
        """
        try:
            if (posterior := self._posteriors[utterance]) is not None:
                return posterior
        except KeyError, TypeError:
            pass
        if self._kinematics is None:
            try:
                return self._credence.given(utterance)
            except ZeroProbabilityError as error:
                raise ZeroProbabilityError(str(error), heard=True) from None
        utterance = freeze(utterance)
        heard = key(utterance)
        if heard not in self._posteriors:
            logs = logspace.condition(self._credence.logs, self._likelihood(utterance))
            unheard_of = logspace.vanishes(logs)
            self._posteriors[heard] = None if unheard_of else self._credence.updated(logs)
        posterior = self._posteriors[heard]
        if posterior is None:
            raise ZeroProbabilityError(
                f"{self._called(self._kinematics)} cannot learn {brief(utterance)}: by his "
                "kinematics it has likelihood 0 in every state that he thinks possible. "
                "(It is called as kinematics(utterance, state); "
                "a speaker's choice() needs sample(...) before it is compared.)",
                heard=True,
            )
        return posterior

    def choice(self) -> Dist:
        """P(option) ∝ exp(α · expected utility), or an even choice among the best options."""
        choice = self._problem.choice
        if choice is None:
            raise NoOptionError(
                f"{self._called(self._utility)}, who knows only that the state is one of "
                f"{listed(self._credence)}, has no option: {listed(self._options)} all have "
                "utility −∞. Add a null utterance, one that is always true."
            )
        return choice

    def best_option(self) -> Value | None:
        """The option of highest expected utility, or None if there is no clear winner."""
        winners = self._problem.best
        return winners[0] if len(winners) == 1 else None

    def decision_matrix(self) -> DecisionMatrix:
        """The utility of each option in each possible state, and its expected utility."""
        return self._problem.matrix()

    def table(self, utterances: Iterable[Value], *fields: str) -> Table:
        """What the agent learns from each utterance: a table over [utterance, state].

        With `fields`, the columns are the marginal of those.
        """

        def belief(utterance: Value) -> Dist:
            posterior = self.learn(utterance)
            return posterior.marginal(*fields) if fields else posterior

        heard = Domain.distinct(utterances, "The utterances")
        columns = self._credence.marginal(*fields) if fields else self._credence
        answers = [partial(belief, utterance) for utterance in heard]
        name = ", ".join(fields) or "state"
        return tabulate_dists(
            answers, {"utterance": heard}, name, columns.domain, ZeroProbabilityError
        )

    def explain(self, utterance: Value, alternatives: Iterable[Value] = ()) -> Explanation:
        """Prior, likelihood and posterior; with `alternatives`, what she would say instead."""
        if self._kinematics is None:
            raise GriceError("To explain what an utterance tells him, an agent needs kinematics.")
        words = Domain.unique(as_list([utterance, *alternatives], "The alternatives"))
        logs = np.stack([self._likelihood(word) for word in words])
        axes = (Axis(len(words), "utterance"), Axis(len(self._credence.domain), "state"))
        rivals = Rivals(Product.from_log(axes, logs), axes[1], axes[0], words)
        return Explanation(
            f"{self._called(self._kinematics)} hears {brief(utterance)}",
            utterance,
            "state",
            self._credence,
            logs[0],
            None if logs[0].max() == IMPOSSIBLE else self.learn(utterance),
            rivals if len(words) > 1 else None,
        )

    def sheet(self, limit: int | None = None) -> Sheet:
        """The agent's decision matrix, or else the credence."""
        return (self._credence if self._utility is None else self.decision_matrix()).sheet(limit)

    def parts(self, limit: int | None = None) -> list[Part]:
        agent = self._called(None)
        if self._utility is None:
            return [f"{agent} has this credence.", self.sheet(limit)]
        how = "maximises" if self._alpha is None else f"chooses by softmax, with α = {self._alpha}"
        return [f"{agent} {how}.", self.sheet(limit)]

    def _pack(self) -> Any:
        return {**vars(self), "_posteriors": {}}

    def _called(self, function: object) -> str:
        if self._name is not None:
            return f"The agent {self._name!r}"
        code = getattr(function, "__code__", None)
        if code is None:
            return "The agent"
        place = code.co_qualname.partition(".<locals>")[0] if "<locals>" in code.co_qualname else ""
        return f"The agent of {place and place + ', '}line {code.co_firstlineno}"

    def _likelihood(self, utterance: Value) -> Array:
        assert self._kinematics is not None
        prior, states = self._credence, self._credence.support
        calls, parameters = zip(repeat(utterance), states), ("utterance", "state")
        answers, drawn = evaluate(self._kinematics, calls, "kinematics", parameters, _SILENCE)
        runs = [(at, *run) for at, runs in drawn.items() for run in runs if run[0] is not False]
        rows = [*range(len(states)), *(at for at, _, _ in runs)]

        def entry(at: int) -> str:
            return f"kinematics({brief(utterance)}, {brief(states[rows[at]])})"

        chances = vector(answers + [answer for _, answer, _ in runs], Kind.WEIGHT, entry)
        logs = logspace.log(unblank(chances, 0.0))
        if not runs and len(states) == len(prior.logs):
            return logs
        logs = logs + stack([0.0] * len(states) + [score for _, _, score in runs])
        places = np.flatnonzero(prior.possible)[rows]
        return logspace.logsumexp(logs, Segments(places, len(prior.logs)))

    @cached_property
    def _problem(self) -> Problem:
        if self._utility is None or not self._options:
            raise GriceError("To choose, an agent needs options and a utility(option, state).")
        return Problem(Domain.unique(self._options), self._credence, self._utility, self._alpha)
