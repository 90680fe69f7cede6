"""One agent's side of a conversation."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

import numpy as np

from grice.conversations.partner import Form, Partner
from grice.conversations.tally import Tally
from grice.errors import GriceError, ZeroProbabilityError, brief, facts, listed
from grice.games.belief import Belief
from grice.games.game import Game
from grice.games.hearer import Hearer
from grice.games.prior import Evidence
from grice.games.speaker import Speaker
from grice.games.variable import Variable
from grice.maths.arrays import Array, is_jax
from grice.maths.meant import meant
from grice.maths.product import Product
from grice.portable import Portable
from grice.probability.dist import Dist
from grice.probability.numbers import Kind, number
from grice.probability.values import Value, freeze, key
from grice.sheets import Displayable, Part, Sheet


class Conversation(Displayable, Portable):
    """An agent who learns about her partner's `lasting` variables. Each turn gives a new one.

    She speaks as `speaker` and listens as `hearer`, by default the game's S(1) and L(1), with what
    she has learnt in place of their prior. Her partner, she thinks, is the level below each.

    - `shared`: lasting variables that have one value for all her partners.
    - `discount`: after each turn, the likelihood of every turn so far is raised to this power.
    - `about`: the variable whose value a hearer picks; by default, the state.

    >>> from grice import World
    >>> game = Game(
    ...     World(state=["cup", "hat"], dax={"cup": 1, "hat": 1}),
    ...     {"dax": lambda state, dax: state == dax, "that": True},
    ...     literal_knows="dax",
    ...     alpha=1,
    ... )
    >>> talk = Conversation(game, lasting="dax").heard("dax", state="hat")
    >>> talk.belief.prob("hat")
    1.0
    """

    def __init__(
        self,
        game: Game,
        lasting: str | Iterable[str],
        *,
        speaker: Speaker | None = None,
        hearer: Hearer | None = None,
        shared: str | Iterable[str] | None = None,
        discount: Any = 1,
        about: str | None = None,
    ) -> None:
        if not isinstance(game, Game):
            raise GriceError(f"A Conversation needs a Game, not {type(game).__name__}.")
        speaker = game.S(1) if speaker is None else speaker
        shared = game.rules.scope.names(shared, "shared")
        lasting = tuple(dict.fromkeys([*game.rules.scope.names(lasting, "lasting"), *shared]))
        if not lasting:
            raise GriceError("Say what lasts from turn to turn, as in lasting='lexicon'.")
        if hearer is None:  # her doubt is about her partner, who does not share it
            doubts = [name for name in game.rules.unsure_of if name not in lasting]
            hers = len(doubts) < len(game.rules.unsure_of)
            hearer = Hearer(Speaker(game.L(0), unsure_of=doubts)) if hers else game.L(1)
        for level, kind in ((speaker, Speaker), (hearer, Hearer)):
            if not isinstance(level, kind):
                raise GriceError(
                    f"The {kind.role} of a Conversation must be a {kind.__name__}, not "
                    f"{type(level).__name__}."
                )
            game.rules.check_alike(level.rules, f"A Conversation's game and {kind.role}")
        scope = hearer.rules.scope
        self.lasting, self.shared = lasting, shared
        self.discount = number(discount, Kind.PROBABILITY, "The discount")
        if not is_jax(self.discount) and not self.discount:
            raise GriceError("The discount must be above 0, or nothing would be learnt.")
        if (speaker.rules.mark * hearer.rules.mark).terms and not is_jax(self.discount):
            self.discount = meant(discount, logarithms=False).fraction
        topic = scope.variable(about or game.rules.subject, "What a hearer picks (about=)")
        self.model = Partner(speaker, hearer, self.lasting, topic)
        self.partner: Value = None
        self.turns, self.tally = 0, Tally()
        self._others: Mapping[Any, tuple[Tally, Product]] = {}
        self._pooled = Product()

    def heard(self, utterance: Value, /, **known: Value) -> Conversation:
        """After her partner's utterance. Give what else she has seen, such as what he meant."""
        heard = self.model.hearer.rules.channel.position(utterance)
        return self._after(False, [heard], known, f"her partner says {brief(utterance)}")

    def said(self, utterance: Value, pick: Value, /, **known: Value) -> Conversation:
        """After her own utterance and her partner's pick. Give what else she has seen."""
        about = self.model.about
        acts = [
            self.model.speaker.rules.utterance.domain.position(utterance, "an utterance"),
            about.domain.position(pick, f"a value of {about.name!r}"),
        ]
        event = f"her partner picks {brief(pick)} after {brief(utterance)}"
        return self._after(True, acts, known, event)

    def meet(self, partner: Value) -> Conversation:
        """With another partner, new or known, under any name. The first one's name is None."""
        others, lessons, partner = dict(self._others), [self._pooled], freeze(partner)
        if self.tally.counts:
            shared = [self.model.scope.variables[name] for name in self.shared]
            lessons += [self.model.average(self.tally.evidence(), shared) if shared else Product()]
            others[key(self.partner)] = self.tally, lessons[-1]
        tally = Tally()
        if key(partner) in others:
            tally, _ = others.pop(key(partner))
            lessons = [lesson for _, lesson in others.values()]
        pooled = Product(term for lesson in lessons for term in lesson.terms)
        pooled = pooled.normalise(pooled.axes) if pooled.terms else pooled
        return self._with(partner=partner, tally=tally, _others=others, _pooled=pooled)

    @cached_property
    def belief(self) -> Dist:
        """Her belief about this partner's lasting variables: records, if there are several."""
        weights = self.model.prior * self._evidence.weights * self.model.hearer.rules.mark
        return Belief(self.model.scope, lambda: weights).only(self.lasting)

    @cached_property
    def speaker(self) -> Speaker:
        """She as a speaker, who is unsure of the lasting variables that her partner is told."""
        return self.speaking(self._evidence)

    @cached_property
    def hearer(self) -> Hearer:
        """She as a hearer, who is told no lasting variable."""
        return self.listening(self._evidence)

    def evidence(self, tally: Tally, cases: Variable | None = None) -> Evidence:
        """What she knows after such a history with her present partner, or after each of many."""
        weights = self._pooled * tally.evidence(cases.axes if cases else ())
        return Evidence(weights, (cases,) if cases else ())

    def speaking(self, evidence: Evidence) -> Speaker:
        speaker = self.model.speaker
        told = [v.name for v in self.model.listening.told] if speaker.below else self.lasting
        return speaker.given(evidence, [name for name in self.lasting if name in told])

    def listening(self, evidence: Evidence) -> Hearer:
        return self.model.hearer.given(evidence, self.lasting)

    def sheet(self, limit: int | None = None) -> Sheet:
        return self.belief.sheet(limit)

    def parts(self, limit: int | None = None) -> list[Part]:
        whom = "" if self.partner is None else f", now with {brief(self.partner)}"
        turns = f"{self.turns:,} turn{'s' * (self.turns != 1)}"
        return [f"Her belief after {turns}{whom}:", self.sheet(limit)]

    @cached_property
    def _evidence(self) -> Evidence:
        return self.evidence(self.tally)

    @cached_property
    def _allowed(self) -> Array:
        """Which values of the lasting variables she still thinks possible."""
        return self.model.possible(self.model.prior * self._evidence.weights)

    def _after(
        self, spoke: bool, acts: list[int], known: Mapping[str, Value], event: str
    ) -> Conversation:
        scope = self.model.scope
        form = Form(spoke, tuple(sorted(scope.names(known, "The turn"))))
        seen = [
            scope.variables[name].domain.position(known[name], f"a value of {name!r}")
            for name in form.known
        ]
        turn, likelihood = [*acts, *seen], self.model.likelihood(form)
        tally = self.tally.adding(form, likelihood, np.array([turn]), self.discount)
        after = self._with(tally=tally, turns=self.turns + 1)
        after._allowed = self._allowed & self.model.possible(likelihood.at(turn))
        if not after._allowed.any():
            raise ZeroProbabilityError(
                f"Turn {after.turns:,} is impossible: at no value of {listed(self.lasting)} that "
                f"she still allows for can it be that {event}{', with ' * bool(known)}"
                f"{facts(known)}. Give the game a lapse=, or graded meanings.",
                heard=True,
            )
        return after

    def _with(self, **changes: Any) -> Conversation:
        after = Conversation.__new__(Conversation)
        vars(after).update(self._pack(), **changes)
        return after

    def _pack(self) -> Any:
        worked_out = ("belief", "speaker", "hearer", "_evidence", "_allowed")
        return {name: value for name, value in vars(self).items() if name not in worked_out}
