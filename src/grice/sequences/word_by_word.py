"""A game whose utterances are said and heard one word at a time."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any, Never, cast
from weakref import WeakKeyDictionary

import numpy as np

from grice.errors import GriceError, check_settings
from grice.games.game import Game
from grice.games.hearer import Hearer
from grice.games.language import Language
from grice.games.quantity import quantity, snapshot
from grice.games.rules import Rules
from grice.games.speaker import Speaker
from grice.games.variable import Variable
from grice.maths.axes import Axis, Coding, size
from grice.maths.product import Product
from grice.probability.domain import Domain
from grice.probability.numbers import Kind
from grice.probability.values import Value
from grice.sequences.levels import Sequential
from grice.sequences.step import REMEMBERED, Link, SolvedSpeaker, Step, with_options
from grice.sequences.tree import Options, Prefix, checked_rules
from grice.sequences.trie import Layer, Trie
from grice.sheets import Part, Sheet

_SETTINGS = ("word_cost", "belief", "dead_end")
_TOGETHER = 1 << 18
"""The most cells of meanings under prefixes that are solved at once, when one is asked about."""

# A game that is changed, as in fitting, mostly keeps its utterances and their meanings.
_tries: WeakKeyDictionary[Domain, Trie] = WeakKeyDictionary()
_meanings: WeakKeyDictionary[Language, WeakKeyDictionary[Layer, Product]] = WeakKeyDictionary()


class WordByWord(Sequential):
    """A game played one word at a time, after Cohn-Gordon, Goodman and Potts (2019).

    Its utterances are texts, which are split at spaces, or tuples. Each ends with `STOP`.

        ⟦p⟧ = the mean of ⟦u⟧ over the utterances u that begin with the prefix p
        L₀(state | p) ∝ P(state) · ⟦p⟧(state)
        S₁(w | p, state) ∝ exp(α · (log L₀(state | p + w) − word_cost(w)))
        L₁(state | w₁ … wₙ) ∝ P(state) · Π S₁(wᵢ | w₁ … wᵢ₋₁, state)

    - `word_cost`: a finite number, a dict, or a function of `word` and what she knows. It takes the
      place of the game's cost. Stopping is free.
    - `belief`: "carried", or "reset", for a hearer above level 0 who goes by the last word alone.
      With "pragmatic", the literal hearer takes up L₁'s belief before each word.
    - `dead_end`: where no next word will do, her choice is "uniform", or she is "silent".

    >>> dress, hat = "red dress", "red hat"
    >>> game = Game([dress, hat], {"dress": {dress}, "red thing": True}, alpha=1)
    >>> round(WordByWord(game).S(1).next_word("", state=dress).prob("dress"), 4)
    0.6667
    """

    listed = True

    def __init__(
        self,
        game: Game,
        *,
        word_cost: Any = None,
        belief: str = "carried",
        dead_end: str = "uniform",
        **unknown: Never,
    ) -> None:
        check_settings(unknown, _SETTINGS, "WordByWord")
        super().__init__(belief, dead_end)
        self._rules = rules = checked_rules(game, "The game of WordByWord")
        self.game, self.word_cost = game, snapshot(word_cost)
        if "utterance" in rules.goals.names:
            raise GriceError(
                "The game's utility depends on the whole utterance, which a speaker who goes word "
                "by word has not chosen yet. Leave that part out, or make it a word_cost."
            )
        if word_cost is None and rules.cost_names:
            raise GriceError(
                "The game has a cost for whole utterances, but word by word she pays for each "
                "word. Give word_cost= to take its place, or word_cost=0 for none."
            )
        if rules.utterance.domain not in _tries:
            _tries[rules.utterance.domain] = Trie(game.utterances)
        self._trie = _tries[rules.utterance.domain]
        self._cost, self._word = self._read_cost()
        self._after = lru_cache(REMEMBERED)(self._build)
        self._wholes: dict[tuple[str, int], Any] = {}

    def replace(self, /, **settings: Any) -> WordByWord:
        """The same model with some of its own settings, or of its game's, changed."""
        own = {name: settings.pop(name, getattr(self, name)) for name in _SETTINGS}
        return WordByWord(self.game.replace(**settings), **own)

    def label(self, prefix: Prefix) -> Value:
        layer = cast(_Layered, prefix.step).layer
        return self.game.utterances[layer.members[np.argmax(layer.owners == prefix.at)]]

    def whole_speaker(self, level: int) -> Speaker:
        if ("speaker", level) not in self._wholes:
            said = self._at_ends(lambda step: step.turn(level).said)
            choices = said.normalise(self._rules.utterance.axes)
            self._wholes["speaker", level] = SolvedSpeaker(self._rules, level, choices)
        speaker: Speaker = self._wholes["speaker", level]
        return speaker

    def whole_hearer(self, level: int) -> Hearer:
        if ("hearer", level) not in self._wholes:
            meanings = self._at_ends(lambda step: step.rules.language.meanings)
            rules = with_options(self._rules, self._rules.utterance, meanings)
            hearer = Hearer.literal(rules)
            if level:
                likelihood = self._at_ends(lambda step: step.turn(level - 1).likelihood)
                hearer = Hearer(SolvedSpeaker(rules, level - 1, likelihood))
            self._wholes["hearer", level] = hearer
        found: Hearer = self._wholes["hearer", level]
        return found

    def sheet(self, limit: int | None = None) -> Sheet:
        rows = {
            "words": f"{len(self._trie.words) - 1:,}",
            "word cost, inside α": "none" if self.word_cost is None else "in place of the game's",
            "belief": self.belief,
            "at a dead end": self.dead_end,
        }
        return Sheet("Word by word", ("convention", "setting"), tuple(rows.items()), labels=2)

    def parts(self, limit: int | None = None) -> list[Part]:
        return [self.sheet(limit), *self.game.parts(limit)]

    def _pack(self) -> Any:
        return self.game, {name: getattr(self, name) for name in _SETTINGS}

    def _unpack(self, state: Any) -> None:
        WordByWord.__init__(self, state[0], **state[1])

    def _read_cost(self) -> tuple[Product, Axis]:
        """The cost as a weight, and its axis, which has every word but `STOP`."""
        rules, word = self._rules, Variable.free("word", Domain(self._trie.words.values[1:]))
        if self.word_cost is None or not word.axis.size:
            return Product(), word.axis
        if isinstance(self.word_cost, list | tuple | np.ndarray) and np.ndim(self.word_cost):
            raise GriceError("The word cost is a number, a dict from words, or a function.")
        scope = rules.scope.adding(word)
        cost = quantity(scope, self.word_cost, Kind.FINITE, "the word cost", "word", 0)
        if "word" in cost.names and "word" in rules.scope.variables:
            raise GriceError("A word cost uses the name 'word'. Give that variable another name.")
        rules.knowledge.require(set(cost.names) - {"word"}, "The word cost")
        return cost.as_exponent(), word.axis

    @cached_property
    def _start(self) -> _Layered:
        layer = self._trie.root
        return _Layered(self._rules_of(layer, self._mean(layer)), layer=layer)

    @cached_property
    def _whole(self) -> list[_Layered]:
        """The steps that choose every first word, every second word, and so on."""
        steps = [self._start]
        while not steps[-1].layer.stops.all():
            steps.append(self._after(steps[-1], None))
        return steps[1:]

    def _options(self, prefix: Prefix) -> Options:
        """Where it is cheap, the step is the one after all prefixes, and serves later questions."""
        before = cast(_Layered, prefix.step)
        worlds = size(self._rules.language.meanings.axes) / self._rules.utterance.axis.size
        alone = len(before.layer.words) > 1 and len(before.layer.members) * worlds > _TOGETHER
        step = self._after(before, prefix.at if alone else None)
        first, last = np.searchsorted(step.layer.parents, [prefix.at, prefix.at + 1]).tolist()
        if first not in step.menus:
            words = self._trie.words.values
            step.menus[first] = Domain([words[at] for at in step.layer.words[first:last].tolist()])
        return Options(step.menus[first], step, first)

    def _build(self, before: _Layered, parent: int | None) -> _Layered:
        layer = self._trie.after(before.layer, parent)
        parents = Coding(before.layer.options.axis, (layer.prefixes.axis,), layer.open)
        link, meanings = Link(before, parents, layer.prefixes), self._mean(layer)
        if self.belief == "pragmatic" and before.link:
            shift = before.turn(1).said * self._mean(before.layer).reciprocal()
            meanings = link.times(link.inherit(shift), meanings)
        return _Layered(self._rules_of(layer, meanings), link, **self._conventions, layer=layer)

    def _mean(self, layer: Layer) -> Product:
        """The meanings of a layer's prefixes."""
        language = self._rules.language
        known = _meanings.setdefault(language, WeakKeyDictionary())
        if layer not in known:
            known[layer] = layer.mean(language.meanings, language.utterance.axis)
        return known[layer]

    def _rules_of(self, layer: Layer, meanings: Product) -> Rules:
        rules = with_options(self._rules, layer.options, meanings, cost=None, salience=None)
        rules.salience = layer.mean(self._rules.salience, self._rules.utterance.axis)
        words = Coding(self._word, layer.options.axes, np.maximum(layer.words - 1, 0))
        if self._cost.terms:
            spoken = Product.from_log(layer.options.axes, -(layer.words > 0).astype(int))
            rules.cost = spoken.weighed(self._cost.substitute(words))
        return rules

    def _at_ends(self, table: Callable[[Step], Product]) -> Product:
        """A table of each step at the options that stop, as one table over the utterances."""
        pieces, members = [], []
        for step in self._whole:
            layer = step.layer
            if count := np.count_nonzero(layer.stops):
                own = Axis(int(count), "an utterance of this length")
                ends = Coding(layer.options.axis, (own,), layer.owners[layer.stops])
                pieces.append((own, table(step).substitute(ends)))
                members.append(layer.members[layer.stops])
        return Product.interleave(pieces, np.concatenate(members), self._rules.utterance.axis)


@dataclass(eq=False, kw_only=True)
class _Layered(Step):
    """A step whose options are a layer. `menus` has the words that follow each prefix."""

    layer: Layer
    menus: dict[int, Domain] = field(default_factory=dict)
