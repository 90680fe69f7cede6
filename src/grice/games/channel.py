"""Noise between a speaker and a hearer."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from grice.errors import GriceError, brief, listed
from grice.games.declaration import declare
from grice.games.scope import Calls, Scope
from grice.games.variable import Variable
from grice.maths.arrays import is_jax
from grice.maths.product import Product
from grice.probability.dist import Dist, as_dist
from grice.probability.domain import Domain
from grice.probability.table import Table
from grice.probability.values import Value, freeze_all

_SLACK = 1e-6


@dataclass(eq=False)
class Channel:
    """N(heard | said), which may also depend on the variables in `names`."""

    said: Variable
    heard: Variable
    weights: Product
    names: tuple[str, ...] = ()

    @staticmethod
    def clear(said: Variable) -> Channel:
        """What is said is what is heard."""
        return Channel(said, said, Product())

    @property
    def noisy(self) -> bool:
        return self.heard is not self.said

    def position(self, heard: Value) -> int:
        what = "something that the channel delivers" if self.noisy else "an utterance"
        return self.heard.domain.position(heard, what)

    def deliver(self, likelihood: Product) -> Product:
        """Σ_u likelihood(u) · N(h | u)."""
        return (likelihood * self.weights).sum(self.said.axes) if self.noisy else likelihood

    def expect(self, utility: Product) -> Product:
        """Σ_h N(h | u) · utility(h)."""
        if not self.noisy:
            return utility
        inside, outside = utility.split(self.heard.axes)
        for term in inside.terms:
            outside = outside * Product([term]).expect(self._credence, self.heard.axes)
        return outside

    @cached_property
    def _credence(self) -> Product:
        return self.weights.as_credence(self.heard.axes)


def read_channel(world: Scope, said: Variable, spec: Any) -> Channel:
    """A function of `utterance` and any variables, a dict by utterance, or a `Table`."""
    if spec is None:
        return Channel.clear(said)
    if "heard" in world.variables:
        raise GriceError("A channel uses the name 'heard'. Give that variable another name.")
    scope = world.adding(said)
    if isinstance(spec, Mapping):
        rows = _rows(said.domain, spec)
        spec = lambda utterance: rows[said.domain.position(utterance, "an utterance")]  # noqa: E731
    if isinstance(spec, Table):
        values = _check_table(spec)
    elif callable(spec):
        results = Calls(scope, spec, "the channel").results()
        each = [r.domain.values if isinstance(r, Dist) else freeze_all([r]) for r in results]
        values = Domain.unique([value for row in each for value in row])
    else:
        raise GriceError(
            f"The channel must be a function, a dict or a Table, not {brief(spec)}. Say what is "
            "heard for each utterance, as in channel=lambda utterance: Dist(...)."
        )
    words = [word for word in said.domain if values.find(word) is not None]
    heard = Variable.free("heard", Domain.unique([*words, *values]))
    _, weights, _, names = declare(scope, "heard", spec, heard, "the channel")
    return Channel(said, heard, weights, tuple(name for name in names if name != "utterance"))


def _rows(words: Domain, spec: Mapping[Any, Any]) -> list[Any]:
    rows = {words.position(word, "an utterance, in the channel"): row for word, row in spec.items()}
    if absent := [word for at, word in enumerate(words) if at not in rows]:
        raise GriceError(f"The channel does not say what is heard for {listed(absent)}.")
    for at, row in rows.items():
        if isinstance(row, dict):
            where = f"utterance={brief(words.values[at])}"
            rows[at] = as_dist(row, f"The channel at {where}")
            _check_total(sum(row.values()), where)
    return [rows[at] for at in range(len(words))]


def _check_table(table: Table) -> Domain:
    if not {"utterance", "heard"} <= table.domains.keys():
        raise GriceError(
            "The table for the channel needs axes called 'utterance' and 'heard', but has "
            f"{listed(table.domains)}."
        )
    others = {name: domain for name, domain in table.domains.items() if name != "heard"}
    totals = table.array.sum(axis=list(table.domains).index("heard"))
    if not is_jax(totals):
        worst = int(np.argmax(abs(totals - 1)))
        _check_total(totals.flat[worst], Table(totals, **others).entry(worst))
    return table.domains["heard"]


def _check_total(total: Any, where: str) -> None:
    """Rows that do not add up are the mark of a table that is the wrong way round."""
    if not is_jax(total) and not abs(total - 1) <= _SLACK:
        raise GriceError(
            f"The channel's probabilities at {where} add up to {float(total):g}, not 1. Each row "
            "says what is heard when one utterance is said. For mere weights, give a Dist."
        )
