"""Meanings and alternatives as a truth table, from a dict of extensions, a `Game` or a `Table`."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, compress
from typing import Any

import numpy as np

from grice import limits
from grice.errors import GriceError, brief, listed
from grice.games.alternatives import check_alternatives, read_menu
from grice.games.game import Game
from grice.language.formula import Truth
from grice.language.lexica import as_lexicon
from grice.language.states import as_set
from grice.probability.domain import Domain
from grice.probability.table import Table

type Meanings = Mapping[Any, Any] | Game | Table
type Alternatives = Mapping[Any, Iterable[Any]] | None

_ROUNDING = 1e-12


@dataclass(frozen=True)
class Language:
    """`truth` is over [utterance, state]; a state is a point on the labelled `axes`."""

    words: Domain
    axes: Mapping[str, Sequence[Any]]
    truth: Truth
    alternatives: Mapping[int, Any]
    """The alternatives of the utterance at a position, unless they are all the utterances."""

    def menu(self, word: int) -> list[int]:
        """The positions of an utterance's alternatives, its own among them."""
        if word not in self.alternatives:
            return list(range(len(self.words)))
        return sorted(read_menu(self.words, self.words.values[word], self.alternatives[word]))

    def contrast(self, utterance: Any) -> tuple[Truth, list[Any], Truth]:
        """Where an utterance is true, its other alternatives, and where each of those is."""
        word = self.words.position(utterance, "an utterance")
        if not self.truth[word].any():
            raise GriceError(f"{brief(utterance)} is true in no state, so it implicates nothing.")
        others = [other for other in self.menu(word) if other != word]
        return self.truth[word], [self.words.values[at] for at in others], self.truth[others]

    def meaning(self, truth: Truth) -> Any:
        """A row of truth values, as a `Game` takes it: a set of states if it can be."""
        if list(self.axes) == ["state"]:
            return as_set(list(compress(self.axes["state"], truth.tobytes())), "An extension")
        sizes = [len(labels) for labels in self.axes.values()]
        return Table(truth.reshape(sizes), **self.axes) if sizes else bool(truth[0])


def read(meanings: Meanings, alternatives: Alternatives) -> Language:
    """A game brings its own alternatives, unless others are given."""
    if isinstance(meanings, Game):
        _check_one_lexicon(meanings)
        if alternatives is None and meanings.rules.menus:
            alternatives = meanings.alternatives
        meanings = meanings.meanings
    words, axes, truth = _tabled(meanings) if isinstance(meanings, Table) else _listed(meanings)
    check_alternatives(alternatives)
    menus = {words.position(u, "an utterance"): menu for u, menu in (alternatives or {}).items()}
    return Language(words, axes, truth, menus)


def _check_one_lexicon(game: Game) -> None:
    rules, variables = game.rules, game.world.scope.variables
    told = {variables[name].axis for name in (*rules.literal_knows, *rules.common)}
    named = [variables[name] for name in rules.language.names if name in variables]
    if names := [v.name for v in named if not told.isdisjoint([v.axis, *v.axes])]:
        raise GriceError(
            f"This game's meanings vary with {listed(names)}, but entailment needs one fixed "
            f"meaning for each utterance. Pick a value, as in game.meanings.at({names[0]}=...), "
            "and pass that table, with alternatives=game.alternatives."
        )


def _listed(meanings: object) -> tuple[Domain, dict[str, Sequence[Any]], Truth]:
    if isinstance(meanings, Mapping):
        for word, meaning in meanings.items():
            if callable(meaning) or isinstance(meaning, bool | Table):
                raise GriceError(
                    f"The meaning of {brief(word)} does not list its states. Give sets of states, "
                    "or pass a Game, which knows the states."
                )
    extensions = as_lexicon(meanings)
    states = list(frozenset().union(*extensions.values()))
    sizes = {"utterances": len(extensions), "states": len(states)}
    limits.check("cells", "This table of meanings", sizes, "Use fewer of either")
    cells = chain.from_iterable(map(each.__contains__, states) for each in extensions.values())
    truth = np.fromiter(cells, bool).reshape(len(extensions), len(states))
    return Domain(extensions), {"state": states}, truth


def _tabled(table: Table) -> tuple[Domain, dict[str, Sequence[Any]], Truth]:
    axes: dict[str, Sequence[Any]] = dict(table.axes)
    if "utterance" not in axes:
        raise GriceError("A table of meanings needs an axis called 'utterance'.")
    if "lexicon" in axes:
        raise GriceError(
            "These meanings vary with 'lexicon', but entailment needs one fixed meaning for each "
            "utterance. Pick one, as in meanings.at(lexicon=...)."
        )
    degrees = np.asarray(table)
    truth = degrees != 0
    if (graded := truth & ~(np.abs(degrees - 1) <= _ROUNDING)).any():
        at = int(graded.argmax())
        raise GriceError(
            f"The meanings are graded: {degrees.flat[at]:g} at {table.entry(at)}. Entailment "
            "needs utterances that are simply true or false; choose a threshold."
        )
    truth = np.moveaxis(truth, list(axes).index("utterance"), 0)
    return Domain(axes.pop("utterance")), axes, truth.reshape(len(truth), -1)
