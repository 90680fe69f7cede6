"""Where sentences are true."""

from collections.abc import Hashable, Iterable, Mapping, Sequence, Set
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from grice import limits
from grice.errors import GriceError, brief, suggest
from grice.language.formula import (
    MODALS,
    QUANTIFIER,
    Counting,
    Formula,
    Tabulated,
    Truth,
    fold,
    read_sense,
)
from grice.probability.domain import Domain, as_list
from grice.probability.values import freeze_all, key


class Members(NamedTuple):
    """The individuals or worlds in some states, and every pair of a state and one of them."""

    model: Model
    owners: NDArray[np.intp]
    members: NDArray[np.intp]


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
        self.states, self._complete = Domain(states), complete
        self.lexicon = {
            word: read_sense(word, meaning) for word, meaning in (lexicon or {}).items()
        }
        self.met: dict[str, None] = {}
        """The texts of the sentences and parts that have been evaluated."""
        self._done: dict[int, tuple[Formula, Truth]] = {}
        self._members: dict[Hashable, Members] = {}
        self._places: dict[Domain, NDArray[np.intp]] = {}

    def truth(self, sentence: Formula) -> Truth:
        """Whether the sentence is true, for each state."""
        return fold(sentence, self._step, self._below, self._done)

    def within(self, sentence: Formula) -> Model:
        """The model for a sentence's parts: under a modal or quantifier, the states' members."""
        if sentence.connective in (*MODALS, QUANTIFIER):
            return self._among(sentence).model
        return self

    def _below(self, sentence: Formula) -> Sequence[Formula]:
        if sentence.text in self.lexicon or sentence.connective in (*MODALS, QUANTIFIER):
            return []
        return [sentence.sense] if isinstance(sentence.sense, Formula) else sentence.parts

    def _step(self, sentence: Formula, parts: list[Truth]) -> Truth:
        self.met[sentence.text] = None
        if sentence.text in self.lexicon:
            return self._leaf(sentence.text, self.lexicon[sentence.text])
        match sentence.connective:
            case None:
                return parts[0] if parts else self._leaf(sentence.text, sentence.sense)
            case "not":
                return ~parts[0]
            case "and":
                return parts[0] & parts[1]
            case "or":
                return parts[0] | parts[1]
        return self._quantify(sentence)

    def _leaf(self, text: str, sense: Any) -> Truth:
        states = self.states.values
        if isinstance(sense, Formula):  # from the lexicon, and perhaps in terms of the word itself
            return Model(states, complete=self._complete).truth(sense)
        if isinstance(sense, bool):
            return np.full(len(states), sense)
        if isinstance(sense, Tabulated):
            return sense.truth[self._places_among(sense.states, text)]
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

    def _places_among(self, others: Domain, text: str) -> NDArray[np.intp]:
        if others not in self._places:
            places = list(map(others.find, self.states))
            if None in places:
                stray = self.states.values[places.index(None)]
                raise GriceError(f"{text!r} was made for other states than {brief(stray)}.")
            self._places[others] = np.array(places, np.intp)
        return self._places[others]

    def _quantify(self, sentence: Formula) -> Truth:
        """Count the members that the noun is true of, and those that the predicate is too."""
        model, owners, members = self._among(sentence)
        *restrictor, scope = map(model.truth, sentence.parts)
        if restrictor:
            counted = restrictor[0][members]
            owners, members = owners[counted], members[counted]
        total = np.bincount(owners, minlength=len(self.states))
        true = np.bincount(owners[scope[members]], minlength=len(self.states))
        if sentence.connective in MODALS:
            verdicts: Truth = true > 0 if sentence.connective == "may" else true == total
            return verdicts
        base = total.max(initial=0) + 1
        cases, which = np.unique(true * base + total, return_inverse=True)
        counts = [divmod(case, int(base)) for case in cases.tolist()]
        holds = sentence.sense.holds
        return np.array([_holds(sentence.text, lambda c: holds(*c), c) for c in counts], bool)[
            which
        ]

    def _among(self, sentence: Formula) -> Members:
        of = sentence.sense.of if isinstance(sentence.sense, Counting) else None
        if key(of) not in self._members:
            groups = [_group(sentence, of, state) for state in self.states]
            sizes = list(map(len, groups))
            way_out = "Use fewer or smaller states"
            limits.check("calls", "The list of the states' members", {"all": sum(sizes)}, way_out)
            flat = list(chain.from_iterable(groups))
            # The same few objects recur, and telling those apart by identity is far quicker.
            ids = np.fromiter(map(id, flat), np.intp, len(flat))
            _, firsts, which = np.unique(ids, return_index=True, return_inverse=True)
            order = np.argsort(firsts)
            distinct, codes = Domain.of(freeze_all([flat[at] for at in firsts[order].tolist()]))
            model = Model(distinct.values, self.lexicon)
            model.met = self.met
            owners = np.repeat(np.arange(len(groups)), sizes)
            self._members[key(of)] = Members(model, owners, codes[np.argsort(order)][which])
        return self._members[key(of)]


def _group(sentence: Formula, of: Any, state: Any) -> Sequence[Any] | Set[Any]:
    """What a modal or a quantifier ranges over in a state."""
    if of is None or callable(of):
        group = state if of is None else of(state)
    elif isinstance(of, str):
        group = _field(of, state)
    elif state in of:
        group = of[state]
    else:
        raise GriceError(f"In {sentence.text!r}, of= lacks {brief(state)}. {suggest(state, of)}")
    if isinstance(group, frozenset | tuple):
        return group
    if isinstance(group, Iterable) and not isinstance(group, str | Mapping):
        return as_list(group, "The members of a state")
    if sentence.connective in MODALS:
        raise GriceError(
            "'may' and 'must' need states that are sets of worlds, as from "
            f"information_states(worlds), not {brief(state)}."
        )
    raise GriceError(
        f"{sentence.text!r} needs a tuple or set of individuals, not {brief(group)}. Make that the "
        "state, or give the quantifier of=, a field's name, a dict or a function that finds them."
    )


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
    elif isinstance(state, Set) or type(state) is tuple:
        hint = "To speak of its members, put the sentence under may or must, or a quantifier."
    elif not isinstance(state, str | int | float) and hasattr(state, text):
        return getattr(state, text)
    else:
        hint = f"Give the sentence a meaning, as in Sentence({text!r}, {{...}})."
    raise GriceError(f"The state {brief(state)} has no field {text!r}. {hint}")
