"""Games that differ only in α, costs or saliences. They share the formulas of their levels."""

from collections.abc import Collection, Hashable, Sequence
from typing import Any

from grice.games.rules import NUMERIC, Rules
from grice.maths.formula import Formula
from grice.maths.variation import Variation

Solutions = dict[Hashable, Any]


class Member:
    """One game of a family. The game that last had to solve a level is the family's model."""

    def __init__(self) -> None:
        self._models: dict[Hashable, tuple[Sequence[Formula], Solutions]] = {}
        self._varied: Collection[str] = ()
        self._kind: Hashable = None
        self._leaves: Sequence[Formula] = ()
        self._solutions: Solutions = {}
        self._variation: tuple[Sequence[Formula], Variation] | None = None

    def relative(self, rules: Rules, changed: Collection[str]) -> Member:
        """The member with other rules, in which some settings have changed."""
        member, varied = Member(), [n for n in NUMERIC if n in changed or n in self._varied]
        if not varied or not set(changed).issubset(varied):
            return member
        leaves = [(product := getattr(rules, name)) and product.floats for name in varied]
        if all(leaves):
            names = rules.alpha_names, rules.cost_names, rules.salience_names, rules.follows_usage
            member._kind = (*varied, *[leaf.axes for leaf in leaves], names)
            member._models, member._varied, member._leaves = self._models, varied, leaves
        return member

    def recall(self, level: Hashable) -> Any:
        """The model's solution of a level, with this game's numbers; None if it has none."""
        if not self._leaves:
            return None
        leaves, solutions = self._models.get(self._kind) or ((), {})
        if level not in solutions:
            self._models[self._kind] = self._leaves, self._solutions
            return None
        if (known := self._variation) is None or known[0] is not leaves:
            pairs = dict(zip(leaves, self._leaves, strict=True))
            known = self._variation = leaves, Variation(pairs)
        return solutions[level].varied(known[1])

    def keep(self, level: Hashable, solution: Any) -> None:
        """Offer a solution to the others, unless its very zeros may depend on the numbers."""
        if self._leaves and solution.variable:
            self._solutions[level] = solution
