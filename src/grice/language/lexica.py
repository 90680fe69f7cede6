"""Lexica: rival assignments of extensions to the same utterances."""

from collections.abc import Iterable, Mapping, Set
from itertools import product
from typing import Any

import numpy as np

from grice import limits
from grice.errors import GriceError, brief, listed, suggest
from grice.language.states import as_set, as_states, subsets
from grice.probability.domain import as_list
from grice.probability.table import Table

Lexicon = dict[Any, frozenset[Any]]


def refinements(lexicon: Mapping[Any, Any], only: Iterable[Any] | None = None) -> list[Lexicon]:
    """Every lexicon that narrows each word to a non-empty part of its extension, this one first.

    Words that are not among `only`, if that is given, keep their meaning.

    >>> [sorted(lexicon["some"]) for lexicon in refinements({"some": {1, 2}, "all": {2}})]
    [[1, 2], [1], [2]]
    """
    base = as_lexicon(lexicon)
    refined = base if only is None else dict.fromkeys(as_list(only, "only"))
    total = 1
    for word in refined:
        if word not in base:
            raise GriceError(f"{brief(word)} is not in the lexicon. {suggest(word, base)}")
        total *= max(2 ** len(base[word]) - 1, 1)
        if total > limits.values:
            way_out = "Name the words to refine with only=, or use fewer states"
            raise limits.refusal("values", "The lexicon has too many refinements", way_out)
    sizes = {"lexica": total, "words": len(base)}
    limits.check("calls", "This list of lexica", sizes, "Leave out the words that do not vary")
    choices = [
        list(subsets(as_list(extension, "An extension"), range(len(extension), 0, -1)))
        if extension and word in refined
        else [extension]
        for word, extension in base.items()
    ]
    return [dict(zip(base, choice, strict=True)) for choice in product(*choices)]


def lexicon_table(lexica: Mapping[Any, Any] | Iterable[Any], states: Any) -> Table:
    """The meanings for a game with a variable `lexicon`: a table over [lexicon, utterance, state].

    `lexica` is a dict of lexica by name, or a list of them, numbered from 0.
    """
    named = lexica if isinstance(lexica, Mapping) else dict(enumerate(lexica))
    if not named:
        raise GriceError("A table of lexica needs at least one lexicon.")
    members = as_states(states)
    known, words = as_set(members, "A lexicon"), as_lexicon(next(iter(named.values())))
    sizes = {"lexicon": len(named), "utterance": len(words), "state": len(members)}
    limits.check("cells", "This table of lexica", sizes, "Use fewer lexica")
    truth = np.empty(tuple(sizes.values()), bool)
    rows: dict[frozenset[Any], Any] = {}
    for at, (name, lexicon) in enumerate(named.items()):
        meanings = as_lexicon(lexicon)
        if odd := meanings.keys() ^ words.keys():
            raise GriceError(
                f"Every lexicon needs the same utterances, but the lexicon {brief(name)} and the "
                f"first differ over {listed(sorted(odd, key=repr))}."
            )
        for word, extension in meanings.items():
            if extension not in rows:
                if strays := extension - known:
                    raise GriceError(
                        f"In the lexicon {brief(name)}, {brief(word)} is true of "
                        f"{listed(sorted(strays, key=repr))}, but that is not among the states."
                    )
                rows[extension] = np.array([state in extension for state in members])
        truth[at] = [rows[meanings[word]] for word in words]
    return Table(truth, lexicon=list(named), utterance=list(words), state=members)


def as_lexicon(lexicon: object) -> Lexicon:
    """A dict of extensions, checked."""
    if not isinstance(lexicon, Mapping) or not lexicon:
        raise GriceError(
            f"A lexicon is a dict from utterances to sets of states, not {brief(lexicon)}."
        )
    return {word: _extension(word, meaning) for word, meaning in lexicon.items()}


def _extension(word: object, meaning: object) -> frozenset[Any]:
    if isinstance(meaning, frozenset):
        return meaning
    what = f"The meaning of {brief(word)}"
    if isinstance(meaning, Set | list | tuple | range):
        return as_set(meaning, what)
    if not isinstance(meaning, Mapping):
        raise GriceError(
            f"{what} must be a set of states here, not {brief(meaning)}. List the states in which "
            "it is true."
        )
    for state, degree in meaning.items():
        if degree not in (0, 1):
            raise GriceError(
                f"{what} is graded: {brief(degree)} in {brief(state)}. Here an utterance must be "
                "simply true or false; choose a threshold."
            )
    return frozenset(state for state, degree in meaning.items() if degree)
