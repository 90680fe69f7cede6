"""`exh` as an operator on sentences, and the readings that it gives at each site."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import product
from typing import Any

import numpy as np

from grice import limits
from grice.errors import check_choice
from grice.language.formula import Tabulated, Truth
from grice.language.quantifiers import Quantified
from grice.language.semantics import Model
from grice.language.sentence import Sentence, as_sentence, as_sentences
from grice.language.states import as_states
from grice.language.structure import Position, Scales, compose, positions, variants
from grice.neogricean.minimal import Exclusion
from grice.probability.domain import Domain

_PLACES = ("everywhere", "words", "root")
_RULES = ("excludable", "stronger")


def exh(
    sentence: Sentence, states: Any, alternatives: Iterable[Sentence] | None = None
) -> Sentence:
    """The sentence, with its innocently excludable alternatives denied, at the same length.

    The alternatives are by default its structural ones. The result is true or false in `states`,
    and can be embedded, or exhaustified again.

    >>> from grice import cross
    >>> either = exh(Sentence("A") | Sentence("B"), cross("A", "B"))
    >>> either, either.meaning({"A": True, "B": True})
    ('exh(A or B)', False)
    """
    as_sentence(sentence)
    others = variants(sentence, Scales(())) if alternatives is None else as_sentences(alternatives)
    model = Model(as_states(states), complete=True)
    return _Rivalry(others, model, "excludable").exhaustify(sentence, model.truth(sentence))


def readings(
    sentence: Sentence,
    states: Any,
    scales: Iterable[Iterable[Any]] = (),
    *,
    at: str = "everywhere",
    deny: str = "excludable",
) -> list[Sentence]:
    """The sentence with `exh` at each set of its sites: at none first, and at all of them last.

    A site is a clause that holds a scalar word: 'and', 'or', a modal, a quantifier, or an atom on
    one of the `scales`. A quantifier with a site below it is one more, for its own scale alone.
    Two parses that mean the same are both listed.

    - `at`: "words" for just those quantifiers and the lowest clauses; "root" for just the whole.
    - `deny`: "stronger" denies those alternatives of the plain clause that are strictly stronger,
      or nothing if that would be contradictory.

    >>> from grice import cross
    >>> readings(~(Sentence("A") | Sentence("B")), cross("A", "B"))
    ['not (A or B)', 'exh(not (A or B))', 'not exh(A or B)', 'exh(not exh(A or B))']
    """
    check_choice("at", at, _PLACES)
    check_choice("deny", deny, _RULES)
    mates, places = Scales(scales), positions(sentence, flat=False)
    sites = _sites(places, mates, at)
    sizes = {"readings": 2 ** sum(map(len, sites.values()))}
    way_out = "Use a shorter sentence, or at='words'"
    limits.check("values", "This list of readings", sizes, way_out)
    sizes["alternatives"] = len(variants(sentence, mates))
    limits.check("values", "This list of readings", sizes, way_out)
    models = {places[0]: Model(as_states(states), complete=True)}
    for place in places:
        models.update(dict.fromkeys(place.below, models[place].within(place.sentence)))
    found: dict[Position, list[Sentence]] = {}
    for place in reversed(places):
        plain, model = place.sentence, models[place]
        word = plain.quantifier if isinstance(plain, Quantified) else plain.connective
        choices = list(product(*(found.pop(part) for part in place.below)))
        parses = [plain, *(compose(plain, word, parts) for parts in choices[1:])]
        if "word" in sites[place]:
            parses = [each for p in parses for each in (p, _at_word(p, model, mates, deny))]
        if "clause" in sites[place]:
            parses = [
                each for p in parses for each in (p, _at_clause(p, plain, model, mates, deny))
            ]
        found[place] = parses
    return found[places[0]]


def _sites(places: Sequence[Position], scales: Scales, at: str) -> dict[Position, list[str]]:
    """Where `exh` may stand: on the main "word" of a part, and on the whole "clause"."""
    scalar: dict[Position, bool] = {}
    sites: dict[Position, list[str]] = {}
    for place in reversed(places):
        sentence, above = place.sentence, any(scalar[part] for part in place.below)
        own = sentence.connective != "not" if place.below else len(scales.words(sentence, 0)) > 1
        scalar[place] = own or above
        word = above and isinstance(sentence, Quantified) and at != "root"
        clause = {"everywhere": True, "words": not above, "root": place is places[0]}[at]
        sites[place] = ["word"] * word + ["clause"] * (clause and scalar[place])
    return sites


def _at_clause(
    parse: Sentence, plain: Sentence, model: Model, scales: Scales, deny: str
) -> Sentence:
    others = variants(plain if deny == "stronger" else parse, scales)
    return _Rivalry(others, model, deny).exhaustify(parse, model.truth(parse))


def _at_word(clause: Sentence, model: Model, scales: Scales, deny: str) -> Sentence:
    """A quantified clause, exhaustified against its own quantifier's scale alone."""
    assert isinstance(clause, Quantified)
    others = [clause.rebuilt(word, *clause.parts) for word in scales.words(clause, 1)]
    meaning = _Rivalry(others, model, deny).reading(model.truth(clause))
    marked = replace(clause.quantifier, word=f"exh({clause.quantifier.word})")
    wording = clause.rebuilt(marked, *clause.parts)
    rivals = partial(_word_rivals, clause, model.states, scales, deny)
    return _Exhaustified(wording.text, wording.phrase, clause.length, meaning, rivals)


def _word_rivals(clause: Sentence, states: Domain, scales: Scales, deny: str) -> list[Sentence]:
    model = Model(states.values)
    return [_at_word(other, model, scales, deny) for other in variants(clause, scales)]


class _Rivalry:
    """Some alternatives, where they are true, and which of them to deny."""

    def __init__(self, sentences: Sequence[Sentence], model: Model, deny: str) -> None:
        shape = len(sentences), len(model.states)
        sizes = dict(zip(("alternatives", "states"), shape, strict=True))
        limits.check("cells", "This exhaustification", sizes, "Use fewer alternatives or states")
        self._sentences, self._states, self._deny = sentences, model.states, deny
        self._truth = np.array(list(map(model.truth, sentences)), bool).reshape(shape)

    def reading(self, true: Truth) -> Tabulated:
        if self._deny == "excludable":
            return Tabulated(self._states, self._exclusion.strengthen(true))
        rows = self._truth
        stronger = ~(rows & ~true).any(1) & (~rows & true).any(1)
        left = true & ~rows[stronger].any(0)
        return Tabulated(self._states, left if left.any() else true)

    def exhaustify(self, inside: Sentence, true: Truth) -> Sentence:
        text, phrase = f"exh({inside.text})", f"exh({inside.phrase})"
        return _Exhaustified(text, phrase, inside.length, self.reading(true), self.rivals)

    def rivals(self) -> list[Sentence]:
        return self._exhaustified

    @cached_property
    def _exclusion(self) -> Exclusion:
        return Exclusion(self._truth)

    @cached_property
    def _exhaustified(self) -> list[Sentence]:
        return list(map(self.exhaustify, self._sentences, self._truth, strict=True))


class _Exhaustified(Sentence):
    """Its own alternatives are those of the sentence inside, exhaustified as it is."""

    __slots__ = ("_rivals",)

    def __init__(
        self,
        text: str,
        phrase: str,
        length: float,
        meaning: Tabulated,
        rivals: Callable[[], list[Sentence]],
    ) -> None:
        super().__init__(text, meaning, length=length)
        self.phrase, self._rivals = phrase, rivals

    def rivals(self) -> list[Sentence]:
        return self._rivals()
