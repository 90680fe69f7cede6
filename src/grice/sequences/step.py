"""The game at one step of a sequence, after one prefix or after several of one length.

Its utterances are the options. It differs from an ordinary game in two ways: the speaker chooses
only among options that follow the same prefix, and a hearer may keep what he has learnt.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from grice.games.hearer import Hearer
from grice.games.level import Level
from grice.games.policy import Policy
from grice.games.rules import Rules
from grice.games.speaker import Speaker
from grice.games.variable import Variable
from grice.maths.arrays import is_jax
from grice.maths.axes import Axis, Coding
from grice.maths.product import Product

REMEMBERED = 256
"""How many steps a model keeps for later questions."""

_MOST_TERMS = 6


def with_options(game: Rules, options: Variable, meanings: Product, **settings: Any) -> Rules:
    """A game's rules for other utterances, whose meanings have been worked out."""
    language = replace(game.language, utterance=options, meanings=meanings)
    settings |= {"meanings": language}
    return game.replace(settings, settings, "A step")


class SolvedSpeaker(Speaker):
    """A speaker of that level whose choices have been worked out."""

    def __init__(self, rules: Rules, level: int, choices: Product) -> None:
        Level.__init__(self, None, rules, rules)
        self.level, self._bottom = level, "hearer" if level % 2 else "speaker"
        self._choices = choices

    def _solve(self) -> Policy:
        options = self.rules.utterance.axis
        policy = Policy(options, self._choices, Product.exponent(1), Product(), self.level)
        policy.choices = self._choices
        return policy


@dataclass(eq=False)
class Link:
    """How a step follows the one `before`.

    `parents` gives each prefix's position among the options there, and `prefixes` each option's
    prefix.
    """

    before: Step
    parents: Coding
    prefixes: Coding

    def inherit(self, table: Product) -> Product:
        """A table over the options of the step before, as one over the prefixes."""
        table = table.substitute(self.parents)
        if len(table.terms) <= _MOST_TERMS:
            return table
        merged = Axis(1, "the merged table")
        return Product.stack([table], merged).select({merged: 0})

    def times(self, earlier: Product, table: Product) -> Product:
        """A table over the prefixes times one over the options, as one over the options.

        Repeating the first for each option would fill cells that the second leaves empty.
        """
        return (earlier * table * self.follows).sum([self.prefixes.axis])

    @cached_property
    def follows(self) -> Product:
        """1 for a prefix and each of its options."""
        return Product().along(self.prefixes)


@dataclass(eq=False)
class Step:
    """The step that has no `link` has one option, the empty sequence."""

    rules: Rules
    link: Link | None = None
    carried: bool = True
    fills_dead_ends: bool = False

    def __post_init__(self) -> None:
        self._hearers = {0: Hearer.literal(self.rules)}
        self._turns: dict[int, Turn] = {}

    def hearer(self, level: int) -> Hearer:
        if level not in self._hearers:
            turn = self.turn(level - 1)
            self._hearers[level] = Hearer(SolvedSpeaker(self.rules, level - 1, turn.likelihood))
        return self._hearers[level]

    def turn(self, level: int) -> Turn:
        """The speaker's. Earlier steps and lower levels come first, in a loop."""
        pending: list[Step] = []
        step: Step | None = self
        while step is not None and level not in step._turns:
            pending.append(step)
            step = step.link.before if step.link else None
        for step in reversed(pending):
            for each in range(level % 2, level + 1, 2):
                if each not in step._turns:
                    speaker = (
                        Speaker(step.hearer(each - 1)) if each else Speaker.literal(step.rules)
                    )
                    step._turns[each] = Turn(step, speaker)
        return self._turns[level]


class Turn:
    """A speaker's choices at one step, and the chance that she has `said` all the words to each."""

    def __init__(self, step: Step, speaker: Speaker) -> None:
        self._step, self._speaker = step, speaker
        self.said = step.rules.mark
        if link := step.link:
            self.said = self._after(link, link.inherit(link.before.turn(speaker.level).said))

    @cached_property
    def choices(self) -> Product:
        """S(option | its prefix, what she knows)."""
        link = self._step.link
        return self._after(link, Product()) if link else Product()

    @property
    def likelihood(self) -> Product:
        """What the next hearer goes by."""
        return self.said if self._step.carried else self.choices

    def _after(self, link: Link, reached: Product) -> Product:
        """Her choices, times the chance of reaching their prefix. Few dead ends are reached."""
        policy = self._speaker.solved()
        choices = replace(policy, utility=policy.utility * link.follows).choices
        if self._step.fills_dead_ends:
            stuck = choices.anywhere([policy.options]).complement(within=reached)
            somewhere = stuck.anywhere(stuck.axes).possible()
            if is_jax(somewhere) or somewhere:
                even = replace(policy, utility=link.follows, salience=policy.salience.support)
                either = [link.times(Product(), choices), link.times(stuck, even.choices)]
                choices = Product.add(either)
        return link.times(reached, choices)
