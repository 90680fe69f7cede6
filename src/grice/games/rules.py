"""A game's settings, checked and tabulated. A change tabulates again only what it touches."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from typing import Any

from grice.errors import GriceError, check_choice, check_settings, listed
from grice.games.channel import read_channel
from grice.games.exactness import suspects
from grice.games.goals import Goals
from grice.games.guess import read_guess
from grice.games.interpretation import Interpretation
from grice.games.knowledge import Knowledge
from grice.games.language import read_language, read_menus
from grice.games.lapse import Lapse, read_lapses
from grice.games.memory import Memory
from grice.games.prior import Evidence, own_prior, read_prior
from grice.games.quantity import Quantity, quantity, snapshot
from grice.games.scope import Scope
from grice.games.topic import TRUE, Topic
from grice.games.usage import Usage
from grice.games.utility import Setting
from grice.games.variable import Variable
from grice.games.world import World
from grice.maths.arrays import Array
from grice.maths.product import Product
from grice.probability.numbers import Kind, is_number, rationality
from grice.probability.values import identical

DEFAULTS: Mapping[str, Any] = {
    **dict.fromkeys(["world", "meanings", "utterances", "alpha", "knows", "utility", "cost"]),
    **dict.fromkeys(["salience", "literal_knows", "literal_prior", "common", "alternatives"]),
    **dict.fromkeys(["surprise", "guess", "channel", "unsure_of", "credence", "lapse"]),
    "about": "state",
}
SPEAKER_SETTINGS = (
    *("alpha", "knows", "unsure_of", "credence"),
    *("about", "utility", "cost", "salience", "lapse"),
)
NUMERIC = ("alpha", "cost", "salience")
HEARER_SETTINGS = ("alternatives", "surprise", "guess", "channel", "lapse")


class Rules:
    """Everything that the levels of a game are computed from. It never changes.

    The variables and their values are the `scope`; then come the `prior`, the `language`, and what
    the speaker knows and wants.
    """

    def __init__(
        self, declared: Mapping[str, Any], old: Rules | None = None, changed: Collection[str] = ()
    ) -> None:
        if old is not None:
            vars(self).update(vars(old))
        stale = set(changed)
        self.declared = declared
        memories = {} if old is None else old._memories
        self._memories: dict[str, Memory] = {n: m for n, m in memories.items() if n not in stale}

        def due(part: str, *inputs: str) -> bool:
            """Whether a part must be built: it is, if a setting or part that it rests on was."""
            if old is None or not stale.isdisjoint(inputs):
                stale.add(part)
            return part in stale

        if old is None or not stale.issubset(NUMERIC):
            self._declare(old, due, stale)
        digits = declared.get("digits")
        if due("costs", "values", "words", "cost"):
            cost = self._tabulated("cost", declared["cost"], Kind.COST, 0)
            self._cost = Product.from_log(cost.axes, -cost.amounts()) if cost else Product()
            self.cost_names = cost.names if cost else ()
        self.cost = self._cost
        if digits:
            self.cost *= Product.mark(digits, list(suspects(declared, self.knowledge)))
        if due("saliences", "values", "words", "salience"):
            spec = declared["salience"]
            self.follows_usage = isinstance(spec, Usage)
            spec = spec.times if self.follows_usage else spec
            salience = self._tabulated("salience", spec, Kind.WEIGHT, None)
            self.salience = salience.as_weights() if salience else Product()
            self.salience_names = salience.names if salience else ()
        if due("rationality", "values", "alpha"):
            self.rationality = self._rationality()
            self.alpha = self.rationality.as_exponent() if self.rationality else None
            self.alpha_names = self.rationality.names if self.rationality else ()
        self.knowledge.require(self.cost_names, "The cost")
        self.knowledge.require(self.salience_names, "The salience")
        self.knowledge.require(self.alpha_names, "α")
        if "speaker" in self.lapses:
            self.knowledge.require(self.lapses["speaker"].names, "The lapse")

    def _declare(self, old: Rules | None, due: Callable[..., bool], stale: set[str]) -> None:
        """Everything but the `NUMERIC` settings."""
        declared = self.declared
        if due("variables", "world"):
            self._world: World = World.of(declared["world"])
            self.subject: str = _subject(
                self._world, declared["about"], old.subject if old else None
            )
        if due("prior", "variables", "literal_prior"):
            memory = self._memory("literal_prior")
            self.prior = read_prior(self._world, declared["literal_prior"], self.subject, memory)
            self.world, self.scope = self.prior.world, self.prior.world.scope
            if old is None or not self.scope.matches(old.scope):
                stale.add("values")
        digits = declared.get("digits")
        self.mark = Product.mark(digits) if digits else Product()
        if due("language", "values", "meanings", "utterances", "digits"):
            scope, words = self._scope("meanings"), declared["utterances"]
            self.language = read_language(scope, declared["meanings"], words, self.subject)
            self.language.meanings *= self.mark
            self.utterance: Variable = self.language.utterance
            if old is None or not identical(
                old.utterance.domain.values, self.utterance.domain.values
            ):
                stale.add("words")
        if due("menus", "words", "alternatives"):
            self.menus = read_menus(self.utterance.domain, declared["alternatives"])
        if due("noise", "language", "channel"):
            self.channel = read_channel(self._scope("channel"), self.utterance, declared["channel"])
        if due("lapses", "values", "lapse"):
            self.lapses = read_lapses(self._scope("lapse"), declared["lapse"])
        if due("hearers", "prior", "common", "literal_knows", "guess", "surprise"):
            self.common = self.scope.names(declared["common"], "common")
            self.literal_knows = self.scope.names(declared["literal_knows"], "literal_knows")
            self.guess = read_guess(self.scope, declared["guess"])
            self.surprise: str | None = declared["surprise"]
            check_choice("surprise", self.surprise, (None, "literal", "prior"))
        if due("literal", "hearers", "noise", "lapses"):
            self.literal: list[Interpretation] = []
            """The literal hearer's solution, once he has one, for all the games that share him."""
        if due("her prior", "prior", "credence"):
            spec, memory = declared["credence"], self._memory("credence")
            self.credence = own_prior(self.world, spec, self.subject, "The credence", memory)
        if due(
            "knowledge", "her prior", "knows", "unsure_of", "common", "literal_knows", "evidence"
        ):
            self.knowledge = self._knowledge()
        if due("topic", "knowledge", "about"):
            self._topic: list[Topic] = []
        if due("goals", "topic", "language", "utility"):
            self.goals = self._goals()

    def replace(self, changes: Mapping[str, Any], allowed: Collection[str], who: str) -> Rules:
        check_game_settings(changes, allowed, who)
        if not changes:
            return self
        fresh = {name: snapshot(value) for name, value in changes.items()}
        return Rules({**self.declared, **fresh}, self, fresh)

    def check_alike(self, other: Rules, who: str) -> None:
        """Refuse another game whose tables do not run over the very same values."""
        mine, theirs = ({**r.scope.variables, "utterance": r.utterance} for r in (self, other))
        for name in {**mine, **theirs}:
            a, b = mine.get(name), theirs.get(name)
            if not (a and b and a.matches(b)):
                raise GriceError(
                    f"{who} need the same utterances and variables, with their values in the same "
                    f"order, but differ in {name!r}. Make them from one game, with replace(...)."
                )

    def check_nothing_idle(self) -> None:
        """A variable such as `seen` can matter only if the speaker knows less than everything."""
        if self.declared["knows"] is not None or self.unsure_of:
            return
        lapses = [name for lapse in self.lapses.values() for name in lapse.names]
        told = (*self.common, *self.literal_knows, *self.guess.names, *self.channel.names, *lapses)
        hers = (*self.goals.names, *self.cost_names, *self.salience_names, *self.alpha_names)
        active = self.world.ancestors({*self.language.names, *self.prior.names, *hers, *told})
        idle = [name for name in self.world.parents if name not in active]
        if idle:
            evidence = [name for name in idle if self.subject in self.world.ancestors([name])]
            example = evidence[-1:] or [name for name in self.world.parents if name not in idle]
            raise GriceError(
                f"{listed(idle)} would have no effect: without knows=, the speaker knows "
                "everything, and no meaning, cost or question depends on it. Say what she knows, "
                f"as in knows={example}."
            )

    def menu(self, word: int) -> Array | None:
        """The positions of an utterance's alternatives; None if the game restricts none."""
        return next((menu for menu, owners in self.menus if word in owners), None)

    def _memory(self, setting: str) -> Memory:
        """What the functions of a setting have returned before."""
        memory = self._memories[setting] = self._memories.get(setting, Memory()).copy()
        return memory

    def _scope(self, setting: str) -> Scope:
        return replace(self.scope, memory=self._memory(setting))

    def hearer_lapse(self, told: Collection[str]) -> Lapse | None:
        lapse = self.lapses.get("hearer")
        if lapse and (hidden := set(lapse.names) - set(self.world.determined(told))):
            raise GriceError(
                f"The hearer's lapse depends on {listed(sorted(hidden))}, which he does not know. "
                "Make it common, or give the lapse to her alone, with lapse={'speaker': ...}."
            )
        return lapse

    def _knowledge(self) -> Knowledge:
        world, knows = self.world, self.declared["knows"]
        self.unsure_of = unsure = self.scope.names(self.declared["unsure_of"], "unsure_of")
        names = {*(self.scope.variables if knows is None else self.scope.names(knows, "knows"))}
        if unsure and knows is None:  # nor does she know what is a function of those
            derived = {name for name in names if self.scope.variables[name].coding}
            names = set(world.determined(names - derived - set(unsure)))
        names = {*names, *self.common, *self.literal_knows} - set(unsure)
        evidence = self.declared.get("evidence", Evidence())
        knowledge = Knowledge(world, names, self.credence * evidence.weights, evidence.cases)
        if certain := [name for name in unsure if name in knowledge.names]:
            raise GriceError(
                f"The speaker cannot be unsure of {listed(certain)}: it follows from "
                f"{listed(world.parents[certain[0]])}, which she knows."
            )
        return knowledge

    def _goals(self) -> Goals:
        scope = self._scope("utility")

        def topic(about: Any, answer: Any = TRUE, apart: bool = False) -> Topic:
            if about is not None or answer is not TRUE or apart:
                about = self.declared["about"] if about is None else about
                return Topic(scope, self.knowledge, about, answer, apart)
            if not self._topic:
                self._topic.append(
                    Topic(self._scope("about"), self.knowledge, self.declared["about"])
                )
            return self._topic[0]

        setting = Setting(scope, self.utterance, self.language.meanings, self.knowledge, topic)
        return Goals(setting, self.declared["utility"])

    def _tabulated(
        self, setting: str, spec: Any, kind: Kind, missing: float | None
    ) -> Quantity | None:
        if spec is None:
            return None
        scope = self._scope(setting).adding(self.utterance)
        return quantity(scope, spec, kind, f"the {setting}", "utterance", missing)

    def _rationality(self) -> Quantity | None:
        spec = self.declared["alpha"]
        if spec is None or (is_number(spec) and rationality(spec) is None):
            return None
        scope = self.scope if is_number(spec) else self._scope("alpha")
        return quantity(scope, spec, Kind.RATIONALITY, "alpha")


def _subject(world: World, about: Any, before: str | None) -> str:
    """The variable that extensions and a literal prior are about. A new topic leaves it so."""
    candidates = ["state", before, about if isinstance(about, str) else None]
    return next((name for name in candidates if name and name in world.scope.variables), "state")


def check_game_settings(changes: Collection[str], allowed: Collection[str], who: str) -> None:
    if "prior" in changes:
        raise GriceError(
            "The prior is part of the world: give weights for it, as in {'rain': 2, 'sun': 8}. "
            "The literal hearer may have another, with literal_prior=, and the speaker with "
            "credence=."
        )
    check_settings(changes, allowed, who)
