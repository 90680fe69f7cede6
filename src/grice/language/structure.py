"""A sentence's structural alternatives: what it becomes by steps that make it no more complex."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations, product
from math import prod
from typing import Any

from grice import limits
from grice.errors import GriceError, brief
from grice.language.formula import JUNCTIONS, MODALS
from grice.language.quantifiers import Quantified, Quantifier, neighbours
from grice.language.sentence import Sentence, as_sentence, join, may, must
from grice.probability.domain import Domain


class Scales:
    """The words that may take each other's place: atoms, quantifiers, or `may` and `must`."""

    def __init__(self, scales: Iterable[Iterable[Any]]) -> None:
        self._given: dict[tuple[type, str], list[Any]] = {}
        for scale in _listed(scales, "scales takes a list of scales"):
            words = [_word(each) for each in _listed(scale, "A scale is a list of words")]
            if len({kind for kind, _ in words}) > 1:
                raise GriceError(
                    f"The scale {brief([word for _, word in words])} mixes kinds of words. It "
                    "must hold only atoms, only quantifiers, or only may and must."
                )
            for kind, word in words:
                others = [other for _, other in words if other is not word]
                self._given.setdefault((kind, _name(word)), []).extend(others)

    def words(self, sentence: Sentence, polarity: int) -> list[Any]:
        """A sentence's main word, or an atom itself, and then whatever may take its place.

        A word that is on no given scale is replaced only where that could make the whole stronger.
        """
        own: Any = sentence.connective
        weaker: Sequence[Any] = ()
        stronger: Sequence[Any] = ()
        if own in JUNCTIONS:
            return [own, *(word for word in JUNCTIONS if word != own)]
        if isinstance(sentence, Quantified):
            own, (weaker, stronger) = sentence.quantifier, neighbours(sentence.quantifier)
        elif own in MODALS:
            weaker, stronger = ((), ["must"]) if own == "may" else (["may"], ())
        elif own is None:
            given = self._given.get((Sentence, sentence.text), [])
            return list(dict.fromkeys([sentence, *given, *sentence.rivals()]))
        usual = [*(stronger if polarity >= 0 else ()), *(weaker if polarity <= 0 else ())]
        kind = str if isinstance(own, str) else Quantifier
        return list(Domain.unique([own, *self._given.get((kind, _name(own)), usual)]))


@dataclass(eq=False)
class Position:
    """A part of a sentence, and the parts just `below` it."""

    sentence: Sentence
    polarity: int
    """1 if strengthening it strengthens the whole, −1 if that weakens the whole, and else 0."""
    below: list[Position] = field(default_factory=list)


def positions(sentence: Sentence, *, flat: bool) -> list[Position]:
    """The whole sentence and its parts, each before those below it.

    If `flat`, all the disjuncts of a long disjunction are just below it, and likewise conjuncts.
    """
    found = [Position(as_sentence(sentence), 1)]
    for position in found:
        whole = position.sentence
        parts = _juncts(whole) if flat and whole.connective in JUNCTIONS else whole.parts
        signs = [-1 if whole.connective == "not" else 1] * len(parts)
        if isinstance(whole, Quantified):
            signs = list(whole.quantifier.monotonicity[-len(parts) :])
        position.below = [
            Position(part, position.polarity * sign)
            for part, sign in zip(parts, signs, strict=True)
        ]
        found += position.below
    return found


def compose(like: Sentence, word: Any, parts: Sequence[Sentence]) -> Sentence:
    """A sentence that is built like another, from a main word and parts."""
    if isinstance(like, Quantified):
        return like.rebuilt(word, *parts)
    if word not in JUNCTIONS:
        return join(word, *parts)
    whole = parts[0]
    for part in parts[1:]:
        whole = join(word, whole, part)
    return whole


def alternatives(sentence: Sentence, scales: Iterable[Iterable[Any]] = ()) -> list[Sentence]:
    """The sentence, then what it becomes by steps that make its structure no more complex.

    A step drops some of the parts of a conjunction or disjunction, however they are grouped, or
    joins them by the other word. Or it replaces a modal or quantifier by a neighbour on its usual
    scale, unless that must weaken the sentence. A word on one of the `scales` is replaced instead
    by every other on it. 'Not', modals and quantifiers are never deleted.

    >>> alternatives(Sentence("A") | Sentence("B"))
    ['A or B', 'A and B', 'A', 'B']
    """
    return variants(sentence, Scales(scales))


def variants(sentence: Sentence, scales: Scales) -> list[Sentence]:
    """`alternatives`, with the scales read already."""
    places = positions(sentence, flat=True)[::-1]
    words = {place: scales.words(place.sentence, place.polarity) for place in places}
    counts: dict[Position, int] = {}
    for place in places:
        below = [counts[part] for part in place.below]
        if place.sentence.connective in JUNCTIONS:
            counts[place] = 2 * (prod(count + 1 for count in below) - 1) - sum(below)
        else:
            counts[place] = len(words[place]) * prod(below)
        if counts[place] > limits.values:
            problem = f"{brief(sentence)} has too many structural alternatives"
            raise limits.refusal("values", problem, "Use a shorter sentence or shorter scales")
    built: dict[Position, list[Sentence]] = {}
    for place in places:
        parts = [built.pop(part) for part in place.below]
        others = _rebuilt(place.sentence, words[place], parts) if parts else iter(words[place])
        next(others)  # the sentence itself, perhaps grouped otherwise
        built[place] = list(dict.fromkeys([place.sentence, *others]))
    return built[places[-1]]


def _rebuilt(whole: Sentence, words: list[Any], parts: list[list[Sentence]]) -> Iterator[Sentence]:
    fewest = 1 if whole.connective in JUNCTIONS else len(parts)
    for size in range(len(parts), fewest - 1, -1):
        for kept in combinations(parts, size):
            for word in words:
                yield from (compose(whole, word, choice) for choice in product(*kept))


def _juncts(whole: Sentence) -> list[Sentence]:
    found, stack = [], [whole]
    while stack:
        part = stack.pop()
        if part.connective == whole.connective:
            stack += reversed(part.parts)
        else:
            found.append(part)
    return found


def _listed(things: Any, rule: str) -> list[Any]:
    if isinstance(things, str) or not isinstance(things, Iterable):
        raise GriceError(f"{rule}, as in scales=[[some, most, all_]], not {brief(things)}.")
    return sorted(things, key=repr) if isinstance(things, set | frozenset) else list(things)


def _word(given: Any) -> tuple[type, Any]:
    """A word on a scale, after its kind."""
    if given is may or given is must:
        return str, given.__name__
    if isinstance(given, Quantifier):
        return Quantifier, given
    if as_sentence(given).parts:
        raise GriceError(f"A scale holds atoms, quantifiers or modals, but {given!r} has parts.")
    return Sentence, given


def _name(word: Any) -> str:
    return word.word if isinstance(word, Quantifier) else str(word)
