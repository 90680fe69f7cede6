"""The prefixes of a list of utterances, in layers that are made when they are needed."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain

import numpy as np

from grice import limits
from grice.errors import GriceError, brief
from grice.games.variable import Variable
from grice.maths.arrays import Array
from grice.maths.axes import Axis, Coding
from grice.maths.product import Product
from grice.probability.domain import Domain
from grice.probability.values import Value
from grice.sequences.conventions import STOP
from grice.sequences.step import REMEMBERED


@dataclass(eq=False)
class Layer:
    """Prefixes of one `length`, as the values of `options`. Those of one parent stand together.

    `words` holds each one's last word, and `parents` its position in the layer before, if the last
    word is dropped. The utterances at the positions `members` begin with those at `owners`.
    """

    length: int
    options: Variable
    words: Array
    parents: Array
    members: Array
    owners: Array

    @cached_property
    def open(self) -> Array:
        """The positions in the layer before that are parents."""
        return np.unique(self.parents)

    @cached_property
    def prefixes(self) -> Coding:
        """Each option's parent, on an axis of just the parents."""
        axis = Axis(len(self.open), f"what precedes {self.options.name}")
        return Coding(axis, self.options.axes, np.searchsorted(self.open, self.parents))

    @cached_property
    def stops(self) -> Array:
        """Which of the members end here."""
        return self.words[self.owners] == 0

    def mean(self, table: Product, utterance: Axis) -> Product:
        """A table over the utterances, averaged over the completions of each prefix."""
        if not table.terms:
            return table
        if len(self.members) < utterance.size:
            members = Axis(len(self.members), "the completion")
            table = table.substitute(Coding(utterance, (members,), self.members))
            utterance = members
        completions = Product().along(Coding(self.options.axis, (utterance,), self.owners))
        counts = Product.of(self.options.axes, np.bincount(self.owners))
        return (table * completions).sum([utterance]) * counts.reciprocal()


class Trie:
    """Every utterance ends with `STOP`, which is the first of the `words`."""

    def __init__(self, utterances: Sequence[Value]) -> None:
        self._rows = rows = [_words(utterance) for utterance in utterances]
        lengths = np.fromiter(map(len, rows), np.intp, len(rows))
        way_out = "Use fewer or shorter utterances"
        limits.check("calls", "The list of words", {"words": int(lengths.sum())}, way_out)
        limits.check("depth", "An utterance", {"words": int(lengths.max()) - 1}, way_out)
        distinct, codes = Domain.of(rows)
        if len(distinct) < len(rows):
            one, other = np.flatnonzero(codes == np.bincount(codes).argmax())[:2].tolist()
            raise GriceError(
                f"The utterances {brief(utterances[one])} and {brief(utterances[other])} have "
                "the same words, so word by word they are one. Keep one of them."
            )
        self.words, self._codes = Domain.of([STOP, *chain.from_iterable(rows)])
        self._starts = np.cumsum(lengths) - lengths
        nothing, every = np.full(1, -1), np.arange(len(rows))
        empty = Variable.free("no word", Domain([()]))
        self.root = Layer(0, empty, nothing, nothing, every, np.zeros_like(every))
        self.after = lru_cache(REMEMBERED)(self._after)

    def _after(self, layer: Layer, parent: int | None) -> Layer:
        """The prefixes that are a word longer than one of a layer's or, for None, than any."""
        longer = ~layer.stops if parent is None else layer.owners == parent
        length, members = layer.length + 1, layer.members[longer]
        pairs = layer.owners[longer] * len(self.words) + self._codes[self._starts[members] + length]
        pairs, first, owners = np.unique(pairs, return_index=True, return_inverse=True)
        parents, words = np.divmod(pairs, len(self.words))
        prefixes = Domain([self._rows[at][:length] for at in members[first].tolist()])
        options = Variable.free(f"word {length}", prefixes)
        return Layer(length, options, words, parents, members, owners)


def _words(utterance: Value) -> tuple[Value, ...]:
    if isinstance(utterance, str):
        return (*utterance.split(), STOP)
    if isinstance(utterance, tuple) and not any(word is STOP for word in utterance):
        return (*utterance, STOP)
    raise GriceError(
        f"The utterance {brief(utterance)}, of type {type(utterance).__name__}, cannot be said "
        "word by word. It must be a str, which is split at spaces, or a tuple without STOP."
    )
