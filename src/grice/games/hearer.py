"""A game's hearer."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from grice.agents.agent import Agent
from grice.agents.explanation import Explanation
from grice.errors import GriceError, ZeroProbabilityError, brief, check_settings, facts, listed
from grice.games.carry import carry, codings
from grice.games.handwritten import Ruled, Source
from grice.games.interpretation import Interpretation, bayes
from grice.games.lapse import by_role
from grice.games.level import Level
from grice.games.mixture import Mixture
from grice.games.policy import Policy
from grice.games.pooling import check_pooling, pooled
from grice.games.prior import Evidence, own_prior
from grice.games.quantity import snapshot
from grice.games.reasons import Account, explain
from grice.games.rules import HEARER_SETTINGS
from grice.games.variable import Variable
from grice.maths.product import Product
from grice.probability.conditional import Conditional
from grice.probability.dist import Dist
from grice.probability.table import Table
from grice.probability.values import Value, key
from grice.sheets import Sheet

Modelled = Level[Policy] | Agent | Callable[..., Agent | Dist]

_OWN_SETTINGS = ("prior", "unsure_of", "pooling")


class Hearer(Level[Interpretation]):
    """A hearer who models a speaker: L(world | u) ∝ P(world) · S(u | what she knows there).

    The settings `alternatives`, `surprise`, `guess`, `channel` and `lapse` are as for `Game`; those
    omitted come from the game below. These are his alone:

    - `prior`: weights of his own, spelt like `literal_prior`.
    - `unsure_of`: variables that he is not told, even if they are common.
    - `pooling`: "linear" or "logarithmic", if he does not infer those variables, but pools the
      beliefs that he would have at each of their values.

    If he is unsure whom he is hearing, give a dict from speakers to weights. He takes his world and
    settings from the game of the first.

    The speaker may be hand-written. An `Agent` has the options, utility and α, and is taken to
    know the state, or what `game` says that she knows. A function of `game`'s variables may instead
    return the agent who speaks at those values, or her choice.
    """

    role = "hearer"
    unsure_of: tuple[str, ...] = ()
    pooling: str | None = None
    evidence = Evidence()
    _prior: Product | None = None

    def __init__(
        self,
        speaker: Modelled | Mapping[Modelled, Any],
        /,
        *,
        game: Ruled | None = None,
        prior: Any = None,
        unsure_of: str | Iterable[str] | None = None,
        pooling: str | None = None,
        **settings: Any,
    ) -> None:
        below = _modelled(speaker, game)
        if "lapse" in settings:
            settings["lapse"] = by_role(settings["lapse"], "hearer")
        if settings:
            check_settings(settings, [*HEARER_SETTINGS, *_OWN_SETTINGS], "A Hearer")
        rules = below.game_rules.replace(settings, HEARER_SETTINGS, "A Hearer")
        super().__init__(below, rules, below.game_rules)
        if prior is not None:
            self._prior = own_prior(rules.world, snapshot(prior), rules.subject, "The prior", None)
        if unsure_of is not None or pooling is not None:
            self.unsure_of = rules.scope.names(unsure_of, "unsure_of")
            self.pooling = check_pooling(pooling, self.unsure_of, rules.scope)

    def given(self, evidence: Evidence, about: Collection[str]) -> Hearer:
        """The same hearer, who is not told some variables, but has this evidence about them."""
        hearer = self._again()
        hearer.unsure_of, hearer.evidence = (*self.unsure_of, *about), evidence
        return hearer

    @property
    def prior(self) -> Product:
        usual = self.rules.prior.literal if self.below is None else self.rules.world.joint
        return (self._prior or usual) * self.evidence.weights

    def learn(self, utterance: Value, /, **told: Value) -> Dist:
        """His belief after an utterance, over records of all the world's variables.

        Give the values of the variables that he is told: the `common` ones, and for the literal
        hearer `literal_knows`.
        """
        solution = self.solved()
        heard = solution.channel.position(utterance)
        told = {**{v.name: v.domain.values[0] for v in solution.told if v.axis.size == 1}, **told}
        index, mask = solution.scope.pin(told, "learn")
        missing = [variable.name for variable in solution.told if variable.name not in told]
        if missing:
            raise GriceError(
                f"{self._name} is told {listed(missing)}. Give the value, as in "
                f"learn({brief(utterance)}, {missing[0]}=...)."
            )
        belief = solution.belief(heard, index, mask)
        if belief is None:
            if solution.utterance.domain.values[heard] in self._true_nowhere:
                cause = "it is true in no state. Check its meaning"
            elif self.below is None or self.rules.surprise:
                cause = (
                    "it is true in no state that he thinks possible. Check its meaning and the "
                    "prior"
                )
            else:
                cause = (
                    "no speaker he considers would say it. Check its meaning and cost, and what "
                    "she knows, or let him fall back on surprise='literal'"
                )
            setting = f" given {facts(told)}" if told else ""
            message = f"{self._name} cannot interpret {brief(utterance)}{setting}: {cause}."
            raise ZeroProbabilityError(message, heard=True)
        return belief

    def table(self, /, *variables: str, **told: Value) -> Table:
        """His belief about some variables after every utterance, over [utterance, *variables].

        A variable that he is told comes first, unless its value is given. The row of an
        utterance that he thought impossible is NaN.
        """
        solution, scope = self.solved(), self.rules.world.scope
        names = self._topic(variables, told)
        if told and (extra := [n for n in scope.names(told, "table") if n not in self.told]):
            solution = replace(
                solution, told=[*solution.told, *(scope.variables[n] for n in extra)]
            )
        topic = [scope.variables[name] for name in names]
        index = {
            v.axis: v.domain.position(told[v.name], f"a value of {v.name!r}")
            for v in solution.told
            if v.name in told
        }
        heard, steps = solution.utterance, []
        if solution.channel.noisy:
            heard = Variable.free("utterance", heard.domain)
            steps = codings([(solution.utterance, heard)], "the channel")
        rows = [*(v for v in solution.told if v.name not in told), heard]
        conditions = ", ".join([*(v.name for v in reversed(rows)), *filter(None, [facts(told)])])
        defined = carry(solution.expected.select(index), steps)
        table = Conditional(
            carry(solution.posterior(topic).select(index), steps),
            defined,
            {variable.axis: variable.domain for variable in rows},
            {variable.axis: variable.domain for variable in topic},
            f"{self._title}: P({', '.join(names)} | {conditions})",
            "never said",
        )
        if not defined.trivial and not defined.traced:
            nowhere = self._true_nowhere
            table.reasons = {("utterance", key(word)): "true in no state" for word in nowhere}
        return table

    def explain(self, utterance: Value, /, *variables: str, **told: Value) -> Explanation:
        """Prior, likelihood and posterior, and what the speaker would have said instead.

        It is about the state, unless other variables are named.
        """
        names = self._topic(variables, told)
        try:
            posterior = self.learn(utterance, **told).marginal(*names)
        except ZeroProbabilityError:
            posterior = None
        speaker = None if self.below is None else self.below.solved()
        account = Account(self._name, self.rules, self.prior, speaker, self.pooling)
        return explain(account, utterance, names, told, posterior)

    def sheet(self, limit: int | None = None) -> Sheet:
        return self.table().sheet(limit)

    def to_pandas(self) -> Any:
        """The `table` as a DataFrame."""
        return self.table().rows_to_pandas()

    @property
    def told(self) -> list[str]:
        return [variable.name for variable in self.solved().told]

    @property
    def _true_nowhere(self) -> list[Value]:
        return [] if self.rules.channel.noisy else self.rules.language.true_nowhere

    def _topic(self, variables: Sequence[str], given: Collection[str]) -> tuple[str, ...]:
        """The variables asked about: by default the state, or the first that he is not told."""
        rules, told = self.rules, {*self.told, *given}
        unknown = [name for name in rules.world.parents if name not in told]
        default = [rules.subject] if rules.subject in unknown else unknown[:1]
        names = rules.world.scope.names(variables or default, "The question to the hearer")
        if not names or not told.isdisjoint(names):
            known = listed(name for name in names or sorted(told) if name in told)
            raise GriceError(f"{self._name} is told {known}. Ask about another variable.")
        return names

    def likelihood(self) -> Product:
        """The chance of hearing each thing in each world; at level 0, how true it is."""
        rules = self.rules
        if self.below is None:
            return rules.channel.deliver(rules.language.meanings)
        likelihood = self.below.solved().likelihood(rules.menus)
        if self._prior is not None and not isinstance(self.below, Mixture):
            likelihood = likelihood * self.below.rules.knowledge.conceivable
        return rules.channel.deliver(likelihood)

    def _solve(self) -> Interpretation:
        if self.below or self.unsure_of:
            return self._interpret()
        if not self.rules.literal:
            self.rules.literal.append(self._interpret())
        return self.rules.literal[0]

    def _interpret(self) -> Interpretation:
        rules, channel, prior = self.rules, self.rules.channel, self.prior
        names = rules.common if self.below else dict.fromkeys([*rules.common, *rules.literal_knows])
        known = [name for name in names if name not in self.unsure_of]
        told = [*(rules.scope.variables[name] for name in known), *self.evidence.cases]
        likelihood = self.likelihood() * rules.mark
        if self.pooling:
            likelihood = pooled(self.pooling, likelihood, prior, rules, self.unsure_of, told)
        branch = bayes(prior, likelihood, told)
        hearer = Interpretation(
            rules.scope, channel.heard, told, [branch], self.level, None, channel
        )
        if rules.surprise == "prior":
            hearer = hearer.or_else(prior, Product())
        elif rules.surprise and self.below:
            literal = rules.prior.literal * self.evidence.weights
            hearer = hearer.or_else(literal, channel.deliver(rules.language.meanings))
        if rules.guess.names and self.below:
            hearer = hearer.guessing(rules.guess, prior)
        lapse = rules.hearer_lapse(known)
        return hearer.lapsing(lapse, prior) if lapse else hearer


def _modelled(speaker: Any, game: Ruled | None) -> Level[Any]:
    if isinstance(speaker, Level) and speaker.role == "speaker" and game is None:
        return speaker
    if isinstance(speaker, Mapping):
        return Mixture(
            {
                _modelled(each, None if isinstance(each, Level) else game): weight
                for each, weight in speaker.items()
            }
        )
    if isinstance(speaker, Agent) or callable(speaker):
        return Source(speaker, game.rules if game else None)
    raise GriceError(
        "A Hearer models a game's speaker, as in Hearer(game.S(1)), or a hand-written one, "
        f"as in Hearer(agent) or Hearer(function, game=game), not {type(speaker).__name__}."
    )
