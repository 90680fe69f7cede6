"""Fox's (2007) innocent exclusion, and the operator that denies whatever it excludes."""

from collections.abc import Iterable, Sequence
from itertools import compress
from typing import Any

import numpy as np

from grice import limits
from grice.errors import GriceError, brief, check_whole
from grice.language import alternatives as structural_alternatives
from grice.language.semantics import Model, Truth
from grice.language.sentence import Sentence, as_sentence, as_sentences
from grice.language.states import as_set, as_states
from grice.lazy import lazy
from grice.neogricean.minimal import Exclusion
from grice.neogricean.reading import Alternatives, Language, Meanings, read


def innocently_excludable(
    utterance: Any, meanings: Meanings, alternatives: Alternatives = None
) -> frozenset[Any]:
    """The alternatives that are in every maximal set that can be denied, given the utterance.

    >>> either = {"A or B": {"a", "b", "ab"}, "A": {"a", "ab"}, "B": {"b", "ab"}, "A and B": {"ab"}}
    >>> innocently_excludable("A or B", either)
    frozenset({'A and B'})
    """
    return excluded(utterance, read(meanings, alternatives))


def exhaustify(
    meanings: Meanings, alternatives: Alternatives = None, *, times: int = 1
) -> dict[Any, Any]:
    """The lexicon in which each utterance also denies its innocently excludable alternatives.

    Each further time, it competes with the readings that its alternatives got the time before.

    >>> exhaustify({"some": {1, 2}, "all": {2}})
    {'some': frozenset({1}), 'all': frozenset({2})}
    """
    check_whole(0, times=times)
    language = read(meanings, alternatives)
    owners: dict[tuple[int, ...], list[int]] = {}
    for word in range(len(language.words)):
        owners.setdefault(tuple(language.menu(word)), []).append(word)
    readings = language.truth.copy()
    for menu, words in owners.items() if times else ():
        rows = language.truth[list(menu)]
        for _ in range(times - 1):
            rows, before = _strengthen(rows, rows), rows
            if (rows == before).all():
                break
        readings[words] = _strengthen(rows[np.searchsorted(menu, words)], rows)
    return dict(zip(language.words, map(language.meaning, readings), strict=True))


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
    others = structural_alternatives(sentence) if alternatives is None else alternatives
    return _Exhaustified(sentence, _Rivalry(as_sentences(others), as_states(states)))


class _Rivalry:
    """Some alternatives, and where they are true."""

    def __init__(self, sentences: list[Sentence], states: Sequence[Any]) -> None:
        sizes = {"alternatives": len(sentences), "states": len(states)}
        limits.check("cells", "This exhaustification", sizes, "Use fewer alternatives or states")
        as_set(states, "Exhaustification")
        self._sentences, self._states = sentences, states
        self.places = {state: at for at, state in enumerate(states)}
        model = Model(states, complete=True)
        rows = [model.truth(sentence) for sentence in sentences]
        self._exclusion = Exclusion(np.array(rows, bool).reshape(len(sentences), len(states)))

    def reading(self, sentence: Sentence) -> Truth:
        return self._exclusion.strengthen(Model(self._states, complete=True).truth(sentence))

    @lazy
    def exhaustified(self) -> list[Sentence]:
        return [_Exhaustified(sentence, self) for sentence in self._sentences]


class _Exhaustified(Sentence):
    """Its own alternatives are those of the sentence inside, exhaustified as it is."""

    __slots__ = ("_rivalry", "_truth")

    def __init__(self, inside: Sentence, rivalry: _Rivalry) -> None:
        super().__init__(f"exh({inside})", self._holds, length=inside.length)
        self._rivalry, self._truth = rivalry, rivalry.reading(inside)

    def rivals(self) -> list[Sentence]:
        return self._rivalry.exhaustified

    def _holds(self, state: Any) -> bool:
        if state not in self._rivalry.places:
            raise GriceError(f"{self!r} was made for other states than {brief(state)}.")
        return bool(self._truth[self._rivalry.places[state]])


def excluded(utterance: Any, language: Language) -> frozenset[Any]:
    true, others, rows = language.contrast(utterance)
    return frozenset(compress(others, Exclusion(rows).innocent(true)))


def _strengthen(sentences: Truth, alternatives: Truth) -> Truth:
    return np.array(list(map(Exclusion(alternatives).strengthen, sentences)))
