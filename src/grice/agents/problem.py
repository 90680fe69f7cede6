"""An agent's decision problem: utilities, expected utilities and choice."""

from collections.abc import Callable
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np

from grice import limits
from grice.agents.matrix import DecisionMatrix
from grice.errors import ZeroProbabilityError, brief
from grice.maths.arrays import Array, stack, unblank
from grice.maths.decision import choice
from grice.maths.logspace import IMPOSSIBLE, finite, vanishes
from grice.probability.dist import Dist
from grice.probability.domain import Domain
from grice.probability.enumeration import evaluate
from grice.probability.numbers import Kind, vector
from grice.probability.table import Table
from grice.probability.values import Value

_SURPRISE = (ZeroProbabilityError, IMPOSSIBLE)  # what a hearer cannot learn is worth −∞


class Problem:
    """Options, and the utility of each in every state that has some credence."""

    def __init__(
        self, options: Domain, credence: Dist, utility: Callable[[Value, Value], Any], alpha: Array
    ) -> None:
        self._options, self._belief, self._alpha = options, credence, alpha
        states = credence.support
        shape = len(options.values), len(states)
        if shape[0] * shape[1] > limits.calls:
            sizes = dict(zip(("options", "states"), shape, strict=True))
            limits.check(
                "calls", "The agent's decision problem", sizes, "Write the model as a Game"
            )
        calls = product(options.values, states)
        entries, drawn = evaluate(utility, calls, "utility", ("option", "state"), _SURPRISE)
        for at, results in drawn.items():
            entries[at] = _average(results)

        def entry(at: int) -> str:
            option, state = divmod(at, len(states))
            return f"utility({brief(options.values[option])}, {brief(states[state])})"

        matrix = vector(entries, Kind.UTILITY, entry).reshape(shape)
        self._matrix = matrix = unblank(matrix, IMPOSSIBLE)
        self._expected = credence.average(matrix)

    @cached_property
    def choice(self) -> Dist | None:
        """The agent's choice; None if every option has utility −∞."""
        logs = self._choose(self._alpha)
        return None if vanishes(logs) else Dist.of(self._options, logs, "option")

    @property
    def best(self) -> list[Value]:
        """The options that tie for the highest expected utility."""
        return [self._options.values[at] for at in np.flatnonzero(self._choose(None) != IMPOSSIBLE)]

    def matrix(self) -> DecisionMatrix:
        options = self._options.values
        return DecisionMatrix(
            Table(self._matrix, option=options, state=self._belief.support),
            Table(self._expected, option=options),
            credence=self._belief,
        )

    def _choose(self, alpha: Array) -> Array:
        size = self._belief.average(abs(finite(self._matrix))) if alpha is None else None
        return choice(self._expected, size, alpha)


def _average(results: list[tuple[Value, Array]]) -> Array:
    """The expectation of a utility that calls `sample`; −∞ if it has no value."""
    if not results:
        return IMPOSSIBLE
    if len(results) == 1:
        return results[0][0]
    chances = Dist.pooled(range(len(results)), stack([score for _, score in results]))
    return chances.expect(lambda at: results[at][0])
