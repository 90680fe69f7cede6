"""Where sentences are true."""

from collections.abc import Iterable, Mapping, Sequence, Set
from itertools import compress
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from grice import limits
from grice.errors import GriceError, brief, suggest
from grice.language.sentence import MODALS, Sentence, as_sentences, fold, read_sense
from grice.language.states import as_set, as_states
from grice.lazy import lazy

Truth: TypeAlias = NDArray[np.bool_]


def extensions(
    sentences: Iterable[Sentence] | Mapping[Any, Sentence],
    states: Any,
    lexicon: Mapping[Any, Any] | None = None,
) -> dict[Any, frozenset[Any]]:
    """The states in which each sentence is true: the meanings of a `Game`.

    A dict of sentences gives each of its keys the extension of that reading. A `lexicon` gives
    other meanings to some of the atoms, wherever they occur.

    >>> some, every = Sentence("some", {1, 2}), Sentence("all", {2})
    >>> extensions([some & ~every], [0, 1, 2])
    {'some and not all': frozenset({1})}
    """
    listed = as_sentences(sentences.values() if isinstance(sentences, Mapping) else sentences)
    utterances, members = sentences if isinstance(sentences, Mapping) else listed, as_states(states)
    as_set(members, "Extensions")
    sizes = {"sentences": len(listed), "states": len(members)}
    limits.check("calls", "This table of meanings", sizes, "Use fewer sentences or states")
    model = Model(members, lexicon, complete=True)
    found: dict[Any, frozenset[Any]] = {}
    shared: dict[bytes, frozenset[Any]] = {}
    for utterance, sentence in zip(utterances, listed, strict=True):
        truth = model.truth(sentence)
        pattern = truth.tobytes()
        if pattern not in shared:
            shared[pattern] = frozenset(compress(members, pattern))
        if found.setdefault(utterance, shared[pattern]) is not shared[pattern]:
            raise GriceError(f"Two sentences read {sentence!r} but differ in meaning. Reword one.")
    for word in model.lexicon:
        if word not in model.atoms:
            hint = suggest(word, model.atoms)
            raise GriceError(f"The lexicon has {word!r}, which is in none of the sentences. {hint}")
    return found


class Model:
    """Some states, and the truth values of sentences in them, each part worked out once.

    If the states are `complete`, anything else in an extension is taken for a mistake.
    """

    def __init__(
        self,
        states: Sequence[Any],
        lexicon: Mapping[Any, Any] | None = None,
        complete: bool = False,
    ) -> None:
        if not isinstance(lexicon, Mapping | None):
            raise GriceError(f"A lexicon is a dict from atoms to meanings, not {brief(lexicon)}.")
        self._states, self._complete = states, complete
        self.lexicon = {
            word: read_sense(word, meaning) for word, meaning in (lexicon or {}).items()
        }
        self.atoms: dict[str, None] = {}
        """The texts of the sentences without parts that have been met."""
        self._done: dict[int, tuple[Sentence, Truth]] = {}

    def truth(self, sentence: Sentence) -> Truth:
        """Whether the sentence is true, for each state."""
        return fold(sentence, self._step, self._below, self._done)

    def _sense(self, atom: Sentence) -> Any:
        return self.lexicon.get(atom.text, atom.sense)

    def _below(self, sentence: Sentence) -> Sequence[Sentence]:
        if sentence.connective is None:
            return [sentence.sense] if self._paraphrased(sentence) else []
        return [] if sentence.connective in MODALS else sentence.parts

    def _paraphrased(self, atom: Sentence) -> bool:
        return atom.text not in self.lexicon and isinstance(atom.sense, Sentence)

    def _step(self, sentence: Sentence, parts: list[Truth]) -> Truth:
        match sentence.connective:
            case "not":
                return ~parts[0]
            case "and":
                return parts[0] & parts[1]
            case "or":
                return parts[0] | parts[1]
            case "may":
                return self._somewhere(self._worlds[0].truth(sentence.parts[0]))
            case "must":
                return ~self._somewhere(~self._worlds[0].truth(sentence.parts[0]))
        self.atoms[sentence.text] = None
        return parts[0] if parts else self._atom(sentence.text, self._sense(sentence))

    def _atom(self, text: str, sense: Any) -> Truth:
        states = self._states
        if isinstance(sense, Sentence):  # from the lexicon, and perhaps in terms of the atom itself
            return Model(states, complete=self._complete).truth(sense)
        if isinstance(sense, bool):
            return np.full(len(states), sense)
        if isinstance(sense, Set):
            truth = np.array([state in sense for state in states], bool)
            if self._complete and truth.sum() < len(sense):
                stray = min(set(sense).difference(states), key=repr)
                raise GriceError(
                    f"The meaning of {text!r} holds {brief(stray)}, which is not one of the "
                    f"states. {suggest(stray, states)}"
                )
            return truth
        return np.array([_holds(text, sense, state) for state in states], bool)

    @lazy
    def _worlds(self) -> tuple["Model", NDArray[np.intp], NDArray[np.intp]]:
        """The worlds in the states, and each pair of a state's position and one of its worlds'."""
        places: dict[Any, int] = {}
        sizes, worlds = [], []
        for state in self._states:
            if isinstance(state, str | Mapping) or not isinstance(state, Iterable):
                raise GriceError(
                    "'may' and 'must' need states that are sets of worlds, as from "
                    f"information_states(worlds), not {brief(state)}."
                )
            members = as_set(state, "The worlds of a state")
            sizes.append(len(members))
            worlds += [places.setdefault(world, len(places)) for world in members]
        model = Model(list(places), self.lexicon)
        model.atoms = self.atoms
        return model, np.repeat(np.arange(len(sizes)), sizes), np.array(worlds, np.intp)

    def _somewhere(self, in_world: Truth) -> Truth:
        _, states, worlds = self._worlds
        truth = np.zeros(len(self._states), bool)
        truth[states[in_world[worlds]]] = True
        return truth


def _holds(text: str, sense: Any, state: Any) -> bool:
    verdict = _field(text, state) if sense is None else sense(state)
    if not isinstance(verdict, int | float | np.generic) or verdict not in (0, 1):
        raise GriceError(
            f"{text!r} must be true or false, but in the state {brief(state)} it is "
            f"{brief(verdict)}."
        )
    return bool(verdict)


def _field(text: str, state: Any) -> Any:
    if isinstance(state, Mapping):
        if text in state:
            return state[text]
        hint = suggest(text, state)
    elif isinstance(state, Set):
        hint = "In a state that is a set of worlds, put the sentence under may or must."
    elif not isinstance(state, str | int | float) and hasattr(state, text):
        return getattr(state, text)
    else:
        hint = f"Give the sentence a meaning, as in Sentence({text!r}, {{...}})."
    raise GriceError(f"The state {brief(state)} has no field {text!r}. {hint}")
