"""What truth depends on in a sentence: its tree, and the meanings at the leaves."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grice.errors import GriceError, brief
from grice.language.states import as_set
from grice.probability.domain import Domain

type Truth = NDArray[np.bool_]
type Finder = str | Mapping[Any, Any] | Callable[[Any], Iterable[Any]] | None
"""Where a state's individuals are: in a field, in a dict by state, or by a function."""

JUNCTIONS = ("and", "or")
MODALS = ("may", "must")
QUANTIFIER = "quantifier"


class Formula:
    """A node of the tree."""

    __slots__ = ("connective", "parts", "sense", "text")

    text: str
    connective: str | None
    """What joins the `parts`: "not", a junction, a modal or `QUANTIFIER`. None if it has none."""
    parts: tuple[Formula, ...]
    sense: Any
    """The meaning that a leaf was given, or a quantifier's `Counting`."""


@dataclass(frozen=True)
class Counting:
    """True if `holds(k, n)`, where the scope is true of k among the n individuals that count.

    The individuals are the members of the state, or of what `of` finds for it.
    """

    holds: Callable[[int, int], Any]
    of: Finder = None


@dataclass(frozen=True, eq=False)
class Tabulated:
    """A meaning that is defined only in some states."""

    states: Domain
    truth: Truth


def read_sense(text: str, meaning: Any) -> Any:
    """A meaning, checked, with any collection of states made a set."""
    if meaning is None or isinstance(meaning, bool | Formula | Tabulated) or callable(meaning):
        return meaning
    if isinstance(meaning, str | Mapping) or not isinstance(meaning, Iterable):
        raise GriceError(
            f"The meaning of {text!r} must be a set of states, a function of the state, a "
            f"sentence or True, not {brief(meaning)}."
        )
    return as_set(meaning, f"The meaning of {text!r}")


def fold[T](
    root: Formula,
    step: Callable[[Formula, list[T]], T],
    below: Callable[[Formula], Iterable[Formula]],
    done: dict[int, tuple[Formula, T]],
) -> T:
    """Work out something for a node from the same for those below it, at any depth.

    `done` holds what is known already, by identity, since one text may have several meanings.
    """
    stack = [root]
    while stack:
        current = stack.pop()
        if id(current) in done:
            continue
        parts = list(below(current))
        if waiting := [part for part in parts if id(part) not in done]:
            stack += [current, *waiting]
        else:
            done[id(current)] = current, step(current, [done[id(part)][1] for part in parts])
    return done[id(root)][1]
