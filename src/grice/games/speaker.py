"""A game's speaker."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any, Never

import numpy as np

from grice.agents.agent import Agent
from grice.agents.matrix import DecisionMatrix
from grice.errors import GriceError, NoOptionError, facts
from grice.games.carry import Chooser, Solved
from grice.games.handwritten import Addressee, Ruled
from grice.games.interpretation import Interpretation
from grice.games.lapse import by_role
from grice.games.level import Level
from grice.games.policy import Policy
from grice.games.position import Position
from grice.games.prior import Evidence
from grice.games.rules import SPEAKER_SETTINGS, Rules
from grice.games.usage import usage
from grice.games.variable import occurring, project
from grice.maths.arrays import Array
from grice.maths.axes import Axis, Coding
from grice.maths.product import Product
from grice.probability.conditional import Conditional
from grice.probability.dist import Dist
from grice.probability.domain import as_list
from grice.probability.exact import as_distribution
from grice.probability.table import Table
from grice.probability.values import Value
from grice.sheets import Sheet


class Speaker(Level[Policy], Chooser):
    """A speaker who models a hearer: S(u) ∝ salience(u) · exp(α · (E[utility(u)] − cost(u))).

    The settings `alpha`, `knows`, `unsure_of`, `credence`, `about`, `utility`, `cost`, `salience`
    and `lapse` are as for `Game`; those omitted come from the game below. She reckons with her
    hearer's channel. To address a hand-written `Agent`, she needs either the `game` to take her
    world and settings from, or just her `utterances`.
    """

    role = "speaker"

    def __init__(
        self,
        hearer: Level[Interpretation] | Agent,
        /,
        *,
        game: Ruled | None = None,
        utterances: Iterable[Value] | None = None,
        **settings: Any,
    ) -> None:
        below: Level[Any]
        if isinstance(hearer, Agent):
            below = Addressee(hearer, None if game is None else game.rules, utterances)
        elif (
            isinstance(hearer, Level)
            and hearer.role == "hearer"
            and game is None
            and utterances is None
        ):
            below = hearer
        else:
            raise GriceError(
                "A Speaker addresses a game's hearer, as in Speaker(game.L(1)), or an Agent, as "
                "in Speaker(agent, game=game) or Speaker(agent, utterances=[...])."
            )
        if "lapse" in settings:
            settings["lapse"] = by_role(settings["lapse"], "speaker")
        rules = below.game_rules.replace(settings, SPEAKER_SETTINGS, "A Speaker")
        super().__init__(below, rules, below.game_rules)

    def given(self, evidence: Evidence, about: Collection[str]) -> Speaker:
        """The same speaker, who is unsure of some variables, and has this evidence."""
        changes = {"unsure_of": (*self.rules.unsure_of, *about), "evidence": evidence}
        speaker = self._again()
        speaker.rules = Rules({**self.rules.declared, **changes}, self.rules, changes)
        return speaker

    def choice(
        self, /, *unnamed: Never, options: Iterable[Value] | None = None, **known: Value
    ) -> Dist:
        """Her choice when she knows these values, among all utterances or among `options`.

        A variable that makes no difference to her may be left out.
        """
        if unnamed:
            name = next(iter(self.rules.knowledge.names), "state")
            raise GriceError(f"Name what she knows, as in choice({name}={unnamed[0]!r}).")
        position, policy = self._position(known), self.solved()
        choices = policy.choices if options is None else self._among(options, position.index)
        return self._spoken(position.choice(choices), known)

    def decision_matrix(self, /, **known: Value) -> DecisionMatrix:
        """Her decision when she knows these values: each term, the cost and the total."""
        rules, position, policy = self.rules, self._position(known), self.solved()
        if self.below is None:
            terms = [("truth", policy.utility)]
        else:
            terms = [*rules.goals.terms(self.below.solved()), ("cost", rules.cost.reciprocal())]
        names = [name for name, _ in terms]
        names = [name + "′" * names[:at].count(name) for at, name in enumerate(names)]
        words, axes = {"utterance": rules.utterance.domain}, rules.utterance.axes
        exact, mark = policy.choices.exact, policy.choices.marks
        make = Table.of_exact if exact else Table

        def utilities(term: Product) -> Array:
            if exact:
                return position.exact_row(term * mark).amounts(axes)
            return position.row(term) + 0.0

        def weights(table: Product, normalised: bool) -> Table:
            if exact:
                return make(position.exact_row(table * mark).numbers(axes), **words)
            return Table.from_log(position.row(table, normalised=normalised), **words)

        columns = np.stack([utilities(term) for _, term in terms], axis=1)
        if self.below is not None:
            costs = columns[:, -1]
            costs[costs == -np.inf] = np.inf
        return DecisionMatrix(
            make(columns, **words, term=names),
            make(utilities(policy.utility), **words),
            choice=weights(policy.choices, True),
            salience=weights(policy.salience, False) if policy.salience.terms else None,
            title=f"{self._name}, who knows {facts(known) or 'nothing'}",
        )

    def says(self, /, **given: Value) -> Dist:
        """What an onlooker who knows only these values expects her to say, if she speaks.

        It averages her choices over the other variables, by the world's prior.
        """
        position, prior = Position(self.rules, given, self._name), self.rules.world.joint
        position.check_possible(prior)
        weights = (prior * position.mask * self.solved().choices).select(position.index)
        words = self.rules.utterance
        said = as_distribution(words.domain, weights.keep(words.axes), words.axis, "utterance")
        return self._spoken(said, given)

    def table(self, /, *variables: str) -> Table:
        """Her choices over [*variables, utterance]; by default, over what she knows and heeds.

        Any other variable is averaged over, as in `says`. A row in which she is silent is NaN.
        """
        rules, choices = self.rules, self.solved().choices
        scope, utterance = rules.world.scope, rules.utterance
        names = scope.names(variables, "table") or rules.knowledge.heeded(choices)
        rows = [scope.variables[name] for name in names]
        own = {variable.axis for variable in rows if not variable.coding}
        if len(own) == len(rows) and own.issuperset(set(choices.axes) - {utterance.axis}):
            positions = occurring(rules.knowledge.positions, rows)
            table = choices * positions
        else:
            positions = occurring(rules.world.joint, rows)
            table = project(rules.world.joint * choices, [*rows, utterance])
            table = table.normalise(utterance.axes)
        return Conditional(
            table,
            table.anywhere(utterance.axes),
            {variable.axis: variable.domain for variable in rows},
            {utterance.axis: utterance.domain},
            f"{self._title}: P(utterance | {', '.join(names)})",
            "silent",
            positions,
        )

    def sheet(self, limit: int | None = None) -> Sheet:
        return self.table().sheet(limit)

    def to_pandas(self) -> Any:
        """The `table` as a DataFrame."""
        return self.table().rows_to_pandas()

    def as_variable(self) -> Solved:
        rules = self.rules
        choices = self.solved().choices * rules.knowledge.conceivable
        sources = rules.scope.along(choices.axes)
        return Solved(rules.utterance, sources, tuple(v.name for v in sources), choices)

    def _solve(self) -> Policy:
        rules, options = self.rules, self.rules.utterance.axis
        knowledge, lapse = rules.knowledge, rules.lapses.get("speaker")
        speaks = Product() if knowledge.prior is rules.world.joint else knowledge.conceivable
        if self.below is None:
            truth = knowledge.expect(rules.language.meanings) * speaks
            return Policy(options, truth, Product.exponent(1.0), Product(), 0, lapse)
        utility = rules.goals.value(self.below.solved()) * rules.cost * speaks
        salience = rules.salience * self._usage() if rules.follows_usage else rules.salience
        return Policy(options, utility, rules.alpha, salience, self.level, lapse)

    def _usage(self) -> Product:
        assert self.below is not None
        rules, previous = self.rules, self.below.below or Speaker.literal(self.game_rules)
        common = [rules.scope.variables[n] for n in rules.common if n in rules.knowledge.names]
        return usage(rules.world.joint, previous.solved().choices, rules.utterance, common)

    def _position(self, known: Mapping[str, Value]) -> Position:
        position = Position(self.rules, known, self._name)
        position.check_known()
        return position

    def _among(self, options: Iterable[Value], index: dict[Axis, int]) -> Product:
        """Her choice among some utterances, with 0 for the others."""
        utterance = self.rules.utterance
        words = as_list(options, "The options")
        places = np.unique([utterance.domain.position(word, "an utterance") for word in words])
        if not len(places):
            raise GriceError("A choice needs at least one option.")
        axis, choices = self.solved().among(places, index)
        every = np.arange(utterance.axis.size)
        back = Coding(
            axis, utterance.axes, np.searchsorted(places, every).clip(max=len(places) - 1)
        )
        return choices.substitute(back) * Product.of(utterance.axes, np.isin(every, places))

    def _spoken(self, choice: Dist | None, known: Mapping[str, Value]) -> Dist:
        if choice is None:
            raise NoOptionError(
                f"{self._name} has no option when she knows {facts(known) or 'nothing'}: every "
                "utterance has utility −∞. Add a null utterance, one that is always true, and "
                "check that the hearer's prior allows for the truth."
            )
        return choice
