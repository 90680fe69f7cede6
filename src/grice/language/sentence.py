"""Sentences: their text, length and structure."""

from collections.abc import Iterable, Sequence
from functools import total_ordering
from numbers import Real
from typing import Any, NoReturn

from grice.errors import GriceError, brief
from grice.language.formula import JUNCTIONS, Formula, read_sense
from grice.language.semantics import Model
from grice.probability.values import freeze


@total_ordering
class Sentence(Formula):
    """A text with a meaning and a length. Join sentences with `~`, `&`, `|`, `may` and `must`.

    The meaning is a set of states, a function of the state, another sentence, or True. Without
    one, the sentence is true where the state's field of that name is. The length is the number
    of words, unless it is given. A sentence equals its text, so either names the utterance.

    >>> A, B = atoms("A", "B")
    >>> ~(A | B), (~(A | B)).length, Sentence("neither", ~(A | B)).length
    ('not (A or B)', 4, 1)
    """

    __slots__ = ("length", "phrase")

    parts: tuple[Sentence, ...]
    length: float
    phrase: str
    """Its wording as a predicate, in which a quantifier follows the verb."""

    def __init__(self, text: str, meaning: Any = None, *, length: float | None = None) -> None:
        if not isinstance(text, str) or not text.strip():
            raise GriceError(f"A sentence needs a text, not {brief(text)}.")
        if length is not None and not (isinstance(length, Real) and 0 <= length < float("inf")):
            raise GriceError(f"The length of {text!r} must be 0 or more, not {brief(length)}.")
        self.text, self.length = text, len(text.split()) if length is None else length
        self.phrase, self.connective, self.parts = text, None, ()
        self.sense = read_sense(text, meaning)

    def meaning(self, state: Any) -> bool:
        """Whether it is true in a state. For many states, `extensions` is quicker."""
        return bool(Model([freeze(state)]).truth(self)[0])

    def rivals(self) -> Iterable[Sentence]:
        """What may take this atom's place in an alternative, whatever the scales."""
        return ()

    def __invert__(self) -> Sentence:
        return join("not", self)

    def __and__(self, other: Sentence) -> Sentence:
        return join("and", self, other)

    def __or__(self, other: Sentence) -> Sentence:
        return join("or", self, other)

    def __bool__(self) -> NoReturn:
        raise GriceError(
            f"Python's own and, or and not cannot join sentences such as {self.text!r}. "
            "Write A & B, A | B and ~A."
        )

    def __eq__(self, other: object) -> bool:
        return self.text == (other.text if isinstance(other, Sentence) else other)

    def __lt__(self, other: Sentence | str) -> bool:
        return self.text < str(other)

    def __hash__(self) -> int:
        return hash(self.text)

    def __str__(self) -> str:
        return self.text

    def __format__(self, spec: str) -> str:
        return format(self.text, spec)

    def __repr__(self) -> str:
        return repr(self.text)


def atoms(*names: str) -> list[Sentence]:
    """A sentence for each name, true where that field of the state is, as in `cross(*names)`."""
    return [Sentence(name) for name in names]


def may(sentence: Sentence) -> Sentence:
    """True in a state, which is a set of worlds, if the sentence is true in some of them."""
    return join("may", sentence)


def must(sentence: Sentence) -> Sentence:
    """True in a state, which is a set of worlds, if the sentence is true in all of them."""
    return join("must", sentence)


def join(connective: str, *parts: Sentence) -> Sentence:
    """A connective, which counts as one word, applied to sentences."""
    first, last = as_sentence(parts[0]), as_sentence(parts[-1])
    whole = Sentence.__new__(Sentence)
    whole.text = whole.phrase = _worded(connective, parts, first.text, last.text)
    if first.phrase is not first.text or last.phrase is not last.text:
        whole.phrase = _worded(connective, parts, first.phrase, last.phrase)
    whole.length = first.length + 1 + (last.length if len(parts) > 1 else 0)
    whole.connective, whole.parts, whole.sense = connective, parts, None
    return whole


def _worded(connective: str, parts: Sequence[Sentence], first: str, last: str) -> str:
    if len(parts) == 1:
        return f"{connective} {embedded(parts[0], first)}"
    left = first if parts[0].connective == connective else embedded(parts[0], first)
    return f"{left} {connective} {embedded(parts[1], last)}"


def embedded(part: Sentence, wording: str) -> str:
    """Its wording, in brackets if it has an 'and' or 'or' that could be read with wider scope."""
    if part.connective is not None:
        return f"({wording})" if part.connective in JUNCTIONS else wording
    depth = 0
    for word in wording.split():
        if word in JUNCTIONS and not depth:
            return f"({wording})"
        depth += word.count("(") - word.count(")")
    return wording


def as_sentence(value: object) -> Sentence:
    if not isinstance(value, Sentence):
        raise GriceError(
            f"{brief(value)} is not a Sentence. Make some with atoms('A', 'B') or "
            "Sentence(text, meaning), and join them with ~, & and |."
        )
    return value


def as_sentences(values: object) -> list[Sentence]:
    """A collection of sentences as a list, in an order that is the same on every run."""
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise GriceError(f"This takes a list of sentences, not {brief(values)}.")
    listed = [as_sentence(value) for value in values]
    return sorted(listed) if isinstance(values, set | frozenset) else listed
