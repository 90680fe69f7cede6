"""Quantifiers: words that say of how many individuals a predicate is true."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from math import inf
from typing import Any

from grice.errors import GriceError, brief, check_whole
from grice.language.formula import QUANTIFIER, Counting, Finder
from grice.language.sentence import Sentence, as_sentence, embedded
from grice.probability.values import freeze

_NUMBERS = "zero one two three four five six seven eight nine ten eleven twelve"


@dataclass(frozen=True, repr=False)
class Quantifier:
    """A word, and whether it `holds(k, n)` when a predicate is true of k among n individuals.

    Call it on a noun and a predicate. A predicate is a sentence about an individual, and a state
    is a tuple or set of individuals.

    >>> many = Quantifier("many", lambda k, n: k > 0.6 * n)
    >>> sentence = many("players", Sentence("won", {"W"}))
    >>> sentence, sentence.meaning(("W", "W", "L"))
    ('many players won', True)
    """

    word: str
    holds: Callable[[int, int], Any]
    monotonicity: tuple[int, int] = field(default=(0, 0), kw_only=True)
    """In the noun and in the predicate: 1 if upward, −1 if downward, 0 if neither."""

    def __post_init__(self) -> None:
        if not (isinstance(self.word, str) and self.word.strip() and callable(self.holds)):
            raise GriceError(
                "A quantifier needs a word and a function of two counts, as in Quantifier('half', "
                f"lambda k, n: 2 * k == n), not {brief((self.word, self.holds))}."
            )
        if self.monotonicity not in [(a, b) for a in (1, -1, 0) for b in (1, -1, 0)]:
            raise GriceError(
                f"monotonicity must be a pair of 1, -1 or 0, not {brief(self.monotonicity)}."
            )

    def __call__(
        self,
        noun: str | Sentence,
        predicate: Sentence,
        *,
        of: Finder = None,
    ) -> Quantified:
        """The sentence. A `noun` that is a predicate restricts it; one that is a text does not.

        `of` finds the individuals if they are not the state's own members: it is a field's name, a
        dict by state, or a function.
        """
        if not (isinstance(noun, Sentence) or (isinstance(noun, str) and noun.strip())):
            raise GriceError(
                f"{self.word!r} needs a noun, as text or a Sentence, not {brief(noun)}."
            )
        if not (of is None or isinstance(of, str | Mapping) or callable(of)):
            raise GriceError(f"of must be a field's name, a dict or a function, not {brief(of)}.")
        return Quantified(self, noun, as_sentence(predicate), freeze(of))

    def __repr__(self) -> str:
        return repr(self.word)


class Quantified(Sentence):
    """A quantifier, a noun and a predicate. Its `parts` end with the predicate."""

    __slots__ = ("noun", "quantifier")

    def __init__(
        self, quantifier: Quantifier, noun: str | Sentence, scope: Sentence, of: Finder
    ) -> None:
        head = Sentence(noun) if isinstance(noun, str) else noun
        name = f"{quantifier.word} {embedded(head, head.phrase)}"
        verb = embedded(scope, scope.phrase)
        self.text = f"{name} {verb}"
        plain = scope.connective in (None, QUANTIFIER) or verb is not scope.phrase
        self.phrase = f"{verb} {name}" if plain else f"({verb}) {name}"
        self.length = len(quantifier.word.split()) + head.length + scope.length
        self.connective, self.sense = QUANTIFIER, Counting(quantifier.holds, of)
        self.parts = (noun, scope) if isinstance(noun, Sentence) else (scope,)
        self.quantifier, self.noun = quantifier, noun

    def rebuilt(self, quantifier: Quantifier, *parts: Sentence) -> Quantified:
        """The same construction with another quantifier and other parts."""
        noun = parts[0] if len(parts) == 2 else self.noun
        return Quantified(quantifier, noun, parts[-1], self.sense.of)


@dataclass(frozen=True)
class _Between:
    least: int
    most: float

    def __call__(self, k: int, n: int) -> bool:
        return self.least <= k <= self.most


def _all(k: int, n: int) -> bool:
    return k == n


def _not_all(k: int, n: int) -> bool:
    return k < n


def _most(k: int, n: int) -> bool:
    return 2 * k > n


none = Quantifier("none", _Between(0, 0), monotonicity=(-1, -1))
some = Quantifier("some", _Between(1, inf), monotonicity=(1, 1))
most = Quantifier("most", _most, monotonicity=(0, 1))
all_ = Quantifier("all", _all, monotonicity=(-1, 1))
not_all = Quantifier("not all", _not_all, monotonicity=(1, -1))


def numeral(n: int) -> Quantifier:
    """The bare numeral, true of n or more. `exh` makes it exact.

    >>> numeral(2), at_least(2), at_most(2), exactly(20)
    ('two', 'at least two', 'at most two', 'exactly 20')
    """
    return Quantifier(_spelt(n), _Between(n, inf), monotonicity=(1, 1))


def at_least(n: int) -> Quantifier:
    """True of n or more."""
    return Quantifier(f"at least {_spelt(n)}", _Between(n, inf), monotonicity=(1, 1))


def at_most(n: int) -> Quantifier:
    """True of n or fewer."""
    return Quantifier(f"at most {_spelt(n)}", _Between(0, n), monotonicity=(-1, -1))


def exactly(n: int) -> Quantifier:
    """True of n, and no more."""
    return Quantifier(f"exactly {_spelt(n)}", _Between(n, n))


def _spelt(n: int) -> str:
    check_whole(0, n=n)
    words = _NUMBERS.split()
    return words[n] if n < len(words) else str(n)


_NEIGHBOURS: dict[str, tuple[list[Quantifier], list[Quantifier]]] = {
    "some": ([], [all_]),
    "most": ([some], [all_]),
    "all": ([some], []),
    "not all": ([], [none]),
    "none": ([not_all], []),
}


def neighbours(quantifier: Quantifier) -> tuple[list[Quantifier], list[Quantifier]]:
    """The weaker and the stronger words on its usual scale. A user's own quantifier has none."""
    if quantifier in (some, most, all_, not_all, none):
        return _NEIGHBOURS[quantifier.word]
    if not isinstance(quantifier.holds, _Between) or quantifier.monotonicity == (0, 0):
        return [], []
    if quantifier.holds.most < inf:
        n = int(quantifier.holds.most)
        return [at_most(n + 1)], [at_most(n - 1), exactly(n)] if n else []
    n = quantifier.holds.least
    if quantifier == numeral(n):
        return [numeral(n - 1)] if n > 1 else [], [numeral(n + 1)]
    return [at_least(n - 1)] if n > 1 else [], [at_least(n + 1), exactly(n)]
