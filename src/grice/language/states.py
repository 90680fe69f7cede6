"""States, and the sets of them that a speaker may have been unable to rule out."""

from collections.abc import Iterable, Iterator, Sequence, Set
from itertools import combinations
from math import comb
from typing import Any

from grice import limits
from grice.errors import GriceError, check_whole
from grice.games.world import World
from grice.probability.dist import as_dist
from grice.probability.domain import as_list


def as_states(states: Any) -> tuple[Any, ...]:
    """The states in a list, dict or `Dist`, or the values of a `World`'s variable "state"."""
    if not isinstance(states, World):
        return as_dist(states, "The states").domain.values
    if "state" not in states.variables:
        raise GriceError(
            "This world has no variable called 'state'. Give a list of states instead, such as "
            f"world.variables[{next(iter(states.variables))!r}]."
        )
    return states.variables["state"]


def as_set(states: Iterable[Any], what: str) -> frozenset[Any]:
    """Some states, frozen, as a set."""
    if isinstance(states, Set):
        return frozenset(states)
    try:
        return frozenset(as_list(states, what))
    except TypeError as error:
        raise GriceError(
            f"{what}: these states cannot be put in a set ({error}). If they are dataclasses, "
            "declare them with frozen=True."
        ) from None


def information_states(states: Any, *, largest: int | None = None) -> list[frozenset[Any]]:
    """Every non-empty set of states, the smallest first; or those with at most `largest`.

    >>> [sorted(seen) for seen in information_states([1, 2])]
    [[1], [2], [1, 2]]
    """
    members = as_states(states)
    as_set(members, "Information states")
    if largest is not None:
        check_whole(1, largest=largest)
    sizes = range(1, min(largest or len(members), len(members)) + 1)
    total = 0
    for size in sizes:
        total += comb(len(members), size)
        if total > limits.values:
            problem = f"{len(members):,} states have too many information states to list"
            raise limits.refusal("values", problem, "Use fewer states, or give largest=")
    return list(subsets(members, sizes))


def subsets(members: Sequence[Any], sizes: Iterable[int]) -> Iterator[frozenset[Any]]:
    return (frozenset(some) for size in sizes for some in combinations(members, size))
