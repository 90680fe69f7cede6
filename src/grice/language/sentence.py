"""Sentences: their text, length and structure."""

from collections.abc import Callable, Iterable, Mapping
from functools import total_ordering
from numbers import Real
from typing import Any, NoReturn, TypeVar

from grice.errors import GriceError, brief
from grice.language.states import as_set
from grice.probability.values import freeze

T = TypeVar("T")

JUNCTIONS = ("and", "or")
MODALS = ("may", "must")


@total_ordering
class Sentence:
    """A text with a meaning and a length. Join sentences with `~`, `&`, `|`, `may` and `must`.

    The meaning is a set of states, a function of the state, another sentence, or True. Without
    one, the sentence is true where the state's field of that name is. The length is the number
    of words, unless it is given. A sentence equals its text, so either names the utterance.

    >>> A, B = atoms("A", "B")
    >>> ~(A | B), (~(A | B)).length, Sentence("neither", ~(A | B)).length
    ('not (A or B)', 4, 1)
    """

    __slots__ = ("connective", "length", "parts", "sense", "text")

    text: str
    length: float
    connective: str | None
    """The word that joins the `parts`; None if the sentence has no parts."""
    parts: tuple["Sentence", ...]
    sense: Any
    """What a sentence without parts was given as its meaning."""

    def __init__(self, text: str, meaning: Any = None, *, length: float | None = None) -> None:
        if not isinstance(text, str) or not text.strip():
            raise GriceError(f"A sentence needs a text, not {brief(text)}.")
        if length is not None and not (isinstance(length, Real) and 0 <= length < float("inf")):
            raise GriceError(f"The length of {text!r} must be 0 or more, not {brief(length)}.")
        self.text, self.length = text, len(text.split()) if length is None else length
        self.connective, self.parts, self.sense = None, (), read_sense(text, meaning)

    def meaning(self, state: Any) -> bool:
        """Whether it is true in a state. For many states, `extensions` is quicker."""
        from grice.language.semantics import Model

        return bool(Model([freeze(state)]).truth(self)[0])

    def rivals(self) -> Iterable["Sentence"]:
        """What may take this atom's place in an alternative, whatever the scales."""
        return ()

    def __invert__(self) -> "Sentence":
        return join("not", self)

    def __and__(self, other: "Sentence") -> "Sentence":
        return join("and", self, other)

    def __or__(self, other: "Sentence") -> "Sentence":
        return join("or", self, other)

    def __bool__(self) -> NoReturn:
        raise GriceError(
            f"Python's own and, or and not cannot join sentences such as {self.text!r}. "
            "Write A & B, A | B and ~A."
        )

    def __eq__(self, other: object) -> bool:
        return self.text == (other.text if isinstance(other, Sentence) else other)

    def __lt__(self, other: "Sentence | str") -> bool:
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
    if len(parts) == 1:
        whole.text, whole.length = f"{connective} {_embedded(first)}", first.length + 1
    else:
        left = first.text if first.connective == connective else _embedded(first)
        whole.text = f"{left} {connective} {_embedded(last)}"
        whole.length = first.length + last.length + 1
    whole.connective, whole.parts, whole.sense = connective, parts, None
    return whole


def _embedded(part: Sentence) -> str:
    """Its text, in brackets if it has an 'and' or 'or' that could be read with wider scope."""
    if part.connective is not None:
        return f"({part.text})" if part.connective in JUNCTIONS else part.text
    depth = 0
    for word in part.text.split():
        if word in JUNCTIONS and not depth:
            return f"({part.text})"
        depth += word.count("(") - word.count(")")
    return part.text


def read_sense(text: str, meaning: Any) -> Any:
    """A meaning, checked, with any collection of states made a set."""
    if meaning is None or isinstance(meaning, bool | Sentence) or callable(meaning):
        return meaning
    if isinstance(meaning, str | Mapping) or not isinstance(meaning, Iterable):
        raise GriceError(
            f"The meaning of {text!r} must be a set of states, a function of the state, a "
            f"sentence or True, not {brief(meaning)}."
        )
    return as_set(meaning, f"The meaning of {text!r}")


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


def fold(
    sentence: Sentence,
    step: Callable[[Sentence, list[T]], T],
    below: Callable[[Sentence], Iterable[Sentence]] = lambda sentence: sentence.parts,
    done: dict[int, tuple[Sentence, T]] | None = None,
) -> T:
    """Work out something for a sentence from the same for those below it, at any depth.

    `done` holds what is known already, by identity, since one text may have several meanings.
    """
    done = {} if done is None else done
    stack = [sentence]
    while stack:
        current = stack.pop()
        if id(current) in done:
            continue
        parts = list(below(current))
        if waiting := [part for part in parts if id(part) not in done]:
            stack += [current, *waiting]
        else:
            done[id(current)] = current, step(current, [done[id(part)][1] for part in parts])
    return done[id(sentence)][1]
