"""A sequence with a game at each step, whose options need not be listed beforehand."""

from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import Any, Never

import numpy as np

from grice import limits
from grice.errors import GriceError, brief, check_settings, check_whole, note_call
from grice.games.game import Game
from grice.games.rules import Rules
from grice.games.variable import Variable
from grice.maths.axes import Axis, Coding
from grice.maths.product import Product
from grice.probability.domain import Domain
from grice.probability.values import Value
from grice.sequences.conventions import quoted
from grice.sequences.levels import Sequential
from grice.sequences.step import REMEMBERED, Link, Step, with_options
from grice.sequences.tree import Options, Prefix, checked_rules
from grice.sheets import Sheet

_SETTINGS = ("belief", "dead_end", "longest")
_PREFIX = Axis(1, "the prefix")


class StepByStep(Sequential):
    """A speaker who plays one game after another: for tokens, teaching examples or turns.

    `step` takes the tuple of what she has said so far, and returns the `Game` whose utterances she
    chooses among next. A `Game` in its place is played at every step. `STOP` ends the sequence.

    - `belief`: what a hearer makes of the earlier steps. If it is "carried", he multiplies the
      game's prior by their likelihood. If it is "reset", he forgets them. With "pragmatic", the
      literal hearer takes up L₁'s belief before each step, and the others carry their own.
    - `dead_end`: where no option will do, she is "silent", or her choice is "uniform".
    - `longest`: the number of steps after which `best` looks no further.

    >>> game = Game(["part", "all"], {"some": True, "all": {"all"}}, alpha=1)
    >>> round(StepByStep(game).L(1).learn("some some").prob("part"), 4)
    0.9
    """

    def __init__(
        self,
        step: Game | Callable[[tuple[Value, ...]], Game],
        *,
        belief: str = "carried",
        dead_end: str = "silent",
        longest: int = 50,
        **unknown: Never,
    ) -> None:
        check_settings(unknown, _SETTINGS, "StepByStep")
        super().__init__(belief, dead_end)
        check_whole(1, longest=longest)
        limits.check("depth", "A sequence", {"steps": longest}, "Make it shorter")
        if not (isinstance(step, Game) or callable(step)):
            raise GriceError(f"StepByStep takes a Game or a function, not {brief(step)}.")
        self._game, self.longest = step, longest
        self._after = lru_cache(REMEMBERED)(self._build)

    def sheet(self, limit: int | None = None) -> Sheet:
        rows = (("belief", self.belief), ("at a dead end", self.dead_end))
        return Sheet("Step by step", ("convention", "setting"), rows, labels=2)

    def _pack(self) -> Any:
        return self._game, {name: getattr(self, name) for name in _SETTINGS}

    def _unpack(self, state: Any) -> None:
        StepByStep.__init__(self, state[0], **state[1])

    @cached_property
    def _first(self) -> Rules:
        return self._rules(())

    @cached_property
    def _start(self) -> Step:
        nothing = Variable.free("utterance", Domain([()]))
        cleared = dict.fromkeys(["utility", "cost", "salience"])
        return Step(with_options(self._first, nothing, Product(), **cleared))

    def _rules(self, words: tuple[Value, ...]) -> Rules:
        try:
            game = self._game if isinstance(self._game, Game) else self._game(words)
        except Exception as error:
            note_call(error, getattr(self._game, "__name__", "a function"), {"prefix": words})
            raise
        return checked_rules(game, f"The game after {quoted(words)}" if words else "The first game")

    def _options(self, prefix: Prefix) -> Options:
        step = self._after(prefix.step, prefix.at)
        return Options(step.rules.utterance.domain, step, 0)

    def _build(self, before: Step, at: int) -> Step:
        words = _words(before, at)
        limits.check("depth", "A sequence", {"steps": len(words) + 1}, "Make it shorter")
        rules = self._rules(words) if words else self._first
        if _variables(rules) != _variables(self._first):
            raise GriceError(
                f"The game after {quoted(words)} has other variables or values than the "
                "first. Every step must be about the same ones, in the same order."
            )
        parent = Coding(before.rules.utterance.axis, (_PREFIX,), np.array([at]))
        options = rules.utterance
        link = Link(before, parent, Coding(_PREFIX, options.axes, np.zeros(options.axis.size, int)))
        if self.belief != "reset":
            carried = self.belief == "carried"
            learnt = before.rules.language.meanings if carried else before.turn(1).said
            meanings = link.times(link.inherit(learnt), rules.language.meanings)
            rules = with_options(rules, options, meanings)
        return Step(rules, link, **self._conventions)


def _words(step: Step, at: int) -> tuple[Value, ...]:
    """What has been said, once a step's option at that position is."""
    words = []
    while link := step.link:
        words.append(step.rules.utterance.domain.values[at])
        step, at = link.before, link.parents.codes[0]
    return tuple(reversed(words))


def _variables(rules: Rules) -> list[tuple[Any, ...]]:
    return [(v.name, v.domain.keys, v.axes) for v in rules.scope.variables.values()]
