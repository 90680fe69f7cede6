"""A game's speaker."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from grice.agents.agent import Agent
from grice.errors import GriceError, NoOptionError, ZeroProbabilityError, facts, listed
from grice.games.addressee import Addressee
from grice.games.hearer import Hearer
from grice.games.level import Level
from grice.games.policy import Policy
from grice.games.rules import SPEAKER_SETTINGS, Rules
from grice.games.variable import project
from grice.maths.arrays import Array, is_jax, namespace
from grice.maths.axes import Axis, Coding, flatten, union
from grice.maths.logspace import IMPOSSIBLE
from grice.maths.product import Product
from grice.probability.dist import Dist
from grice.probability.domain import as_list
from grice.probability.table import Conditional, Table
from grice.probability.values import Value
from grice.sheets import Sheet

if TYPE_CHECKING:
    from grice.games.game import Game


class Speaker(Level[Policy]):
    """A speaker who models a hearer: S(u) ∝ salience(u) · exp(α · (E[utility(u)] − cost(u))).

    The settings `alpha`, `knows`, `about`, `utility`, `cost` and `salience` are as for `Game`;
    those omitted come from the game below. To address a hand-written `Agent`, she needs either
    the `game` to take her world and settings from, or just her `utterances`.
    """

    def __init__(
        self,
        hearer: Hearer | Agent,
        /,
        *,
        game: "Game | None" = None,
        utterances: Iterable[Value] | None = None,
        **settings: Any,
    ) -> None:
        below: Level[Any]
        if isinstance(hearer, Agent):
            below = Addressee(hearer, None if game is None else game._rules, utterances)
        elif isinstance(hearer, Hearer) and game is None and utterances is None:
            below = hearer
        else:
            raise GriceError(
                "A Speaker addresses a game's hearer, as in Speaker(game.L(1)), or an Agent, as "
                "in Speaker(agent, game=game) or Speaker(agent, utterances=[...])."
            )
        rules = below._game.replace(settings, SPEAKER_SETTINGS, "A Speaker")
        super().__init__(below, rules, below._game)

    @staticmethod
    def _literal(rules: Rules) -> "Speaker":
        speaker = Speaker.__new__(Speaker)
        Level.__init__(speaker, None, rules, rules)
        return speaker

    def choice(self, /, *, options: Iterable[Value] | None = None, **known: Value) -> Dist:
        """Her choice when she knows these values, among all utterances or among `options`.

        A variable that makes no difference to her may be left out.
        """
        index, mask = self._position(known)
        policy, utterance = self._solved(), self._rules.utterance
        if (
            options is None
            and policy.whole
            and all(a in index or a == utterance.axis for a in policy.whole[0])
        ):
            axes, table = policy.whole
            logs = table[tuple([index.get(axis, slice(None)) for axis in axes])]
        else:
            choices = (
                policy.choices.select(index) if options is None else self._among(options, index)
            )
            logs = self._row(choices.sharpen(utterance.axes), known, index, mask)
        return self._distribution(logs, known)

    def says(self, /, **given: Value) -> Dist:
        """What an onlooker who knows only these values expects her to say, if she speaks.

        It averages her choices over the other variables, by the world's prior.
        """
        index, mask = self._rules.world.scope.pin(given, "says")
        self._check_possible(self._rules.world.joint.support * mask, index, given)
        weights = (self._rules.world.joint * mask * self._solved().choices).select(index)
        axes = self._rules.utterance.axes
        return self._distribution(weights.keep(axes).normalise(axes).sharpen(axes).logs(), given)

    def table(self, /, *variables: str) -> Table:
        """Her choices over [*variables, utterance]; by default, over what she knows and heeds.

        Any other variable is averaged over, as in `says`. A row in which she is silent is NaN.
        """
        rules, choices = self._rules, self._solved().choices
        scope, utterance = rules.world.scope, rules.utterance
        names = scope.names(variables, "table") or self._heeded(choices)
        rows = [scope.variables[name] for name in names]
        own = {variable.axis for variable in rows if not variable.coding}
        if len(own) == len(rows) and own.issuperset(set(choices.axes) - {utterance.axis}):
            table = choices * rules.knowledge.positions.keep(own).support
        else:
            table = project(rules.world.joint * choices, [*rows, utterance]).normalise(
                utterance.axes
            )
        return Conditional(
            table,
            table.support.sum(utterance.axes).support,
            {variable.axis: variable.domain for variable in rows},
            {utterance.axis: utterance.domain},
            f"{self._name}: P(utterance | {', '.join(names)})",
            "silent or impossible",
        )

    def sheet(self, limit: int | None = None) -> Sheet:
        return self.table().sheet(limit)

    @property
    def _name(self) -> str:
        return f"The level-{self.level} speaker"

    def _solve(self) -> Policy:
        return Policy(self._rules, None if self._below is None else self._below._solved())

    def _heeded(self, choices: Product) -> tuple[str, ...]:
        """The variables that she knows and that her choice can depend on, less repeats."""
        world, known = self._rules.world, self._rules.knowledge.names
        names = [n for n in known if n not in world.determined(set(known) - {n})]
        heeded = [n for n in names if any(a in choices.axes for a in world.scope.variables[n].axes)]
        return tuple(heeded or names[:1])

    def _position(self, known: Mapping[str, Value]) -> tuple[dict[Axis, int], Product]:
        knowledge = self._rules.knowledge
        index, mask = self._rules.world.scope.pin(known, "choice")
        if unknown := [name for name in known if name not in knowledge.names]:
            raise GriceError(
                f"{self._name} does not know {listed(unknown)}; she knows "
                f"{listed(knowledge.names) or 'nothing'}. To average over what she might know, "
                "use says(...)."
            )
        self._check_possible(knowledge.positions * mask, index, known)
        return index, mask

    def _check_possible(
        self, weights: Product, index: dict[Axis, int], known: Mapping[str, Value]
    ) -> None:
        if not weights.factors:
            return
        rest = weights.select(index)
        if rest.factors and not rest.jax and not rest.sum(rest.axes).possible():
            raise ZeroProbabilityError(f"By the world's prior, {facts(known)} is impossible.")

    def _among(self, options: Iterable[Value], index: dict[Axis, int]) -> Product:
        """Her choice among some utterances, with 0 for the others."""
        utterance = self._rules.utterance
        words = as_list(options, "The options")
        places = np.unique([utterance.domain.position(word, "an utterance") for word in words])
        if not len(places):
            raise GriceError("A choice needs at least one option.")
        axis, choices = self._solved().among(places, index)
        every = np.arange(utterance.axis.size)
        back = Coding(
            axis, utterance.axes, np.searchsorted(places, every).clip(max=len(places) - 1)
        )
        return choices.substitute(back) * Product.of(utterance.axes, np.isin(every, places))

    def _row(
        self, table: Product, known: Mapping[str, Value], index: dict[Axis, int], mask: Product
    ) -> Array:
        """The one row over utterances that a table has in all positions that fit what is known."""
        knowledge, axes = self._rules.knowledge, self._rules.utterance.axes
        every = union([table.axes, axes])
        others, rows = flatten(table.logs(every), every, axes)
        if not others:
            return rows
        structure = self._rules.world.scope.structure
        positions = structure if knowledge.positions.jax else knowledge.positions
        fitting = (positions * mask).select(index).keep(others).possible(others)
        missing = [n for n in knowledge.names if n not in self._rules.world.determined(known)]
        if not missing:
            return rows[np.unravel_index(np.argmax(fitting), fitting.shape)]
        rows = rows[fitting]
        if is_jax(rows) or not np.allclose(rows, rows[0], rtol=1e-12, atol=1e-12):
            heeded = [name for name in self._heeded(table) if name in missing] or missing
            raise GriceError(
                f"{self._name}'s choice depends on {listed(heeded)}. Give the value, as in "
                f"choice({heeded[0]}=...), or average over it with says(...)."
            )
        return rows[0]

    def _distribution(self, logs: Array, known: Mapping[str, Value]) -> Dist:
        if namespace(logs) is np and logs.max() == IMPOSSIBLE:
            raise NoOptionError(
                f"{self._name} has no option when she knows {facts(known) or 'nothing'}: every "
                "utterance has utility −∞. Add a null utterance, one that is always true."
            )
        return Dist.of(self._rules.utterance.domain, logs, "utterance", declared=True)
