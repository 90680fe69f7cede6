"""What a sequence is made of, and the choices in which models of sequences differ."""

from collections.abc import Sequence
from enum import Enum

from grice.errors import GriceError, brief, check_choice
from grice.probability.values import Value, freeze_all

type Words = str | Sequence[Value]
"""A text, which is split at spaces, or a tuple or list of words."""


class Stop(Enum):
    """The choice to say no more. It is no text, so no word can be mistaken for it.

    >>> "red dress" + STOP
    ('red', 'dress', STOP)
    """

    STOP = "STOP"

    def __radd__(self, words: Words) -> tuple[Value, ...]:
        return (*split(words), self)

    def __repr__(self) -> str:
        return self.name

    __str__ = __repr__


STOP = Stop.STOP


def split(words: object) -> tuple[Value, ...]:
    if isinstance(words, str):
        return tuple(words.split())
    if isinstance(words, tuple | list):
        return tuple(freeze_all(words))
    if words is STOP:
        return (words,)
    raise GriceError(f"Words are given as a text, a tuple or a list, not as {brief(words)}.")


def quoted(words: Sequence[Value]) -> str:
    """Some words, for a message."""
    plain = all(isinstance(word, str) and word.split() == [word] for word in words)
    return brief(" ".join(words) if plain else tuple(words))


def check_belief(belief: str) -> str:
    """What a hearer starts from at each step: his own belief so far, the prior, or L1's belief."""
    check_choice("belief", belief, ("carried", "reset", "pragmatic"))
    return belief


def check_dead_end(dead_end: str) -> str:
    """What a speaker does where no option will do: choose any of them, or nothing."""
    check_choice("dead_end", dead_end, ("uniform", "silent"))
    return dead_end
