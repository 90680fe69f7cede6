"""Spaces of records, and the partitions that questions make of them."""

from collections.abc import Callable, Collection, Iterable, Mapping
from functools import reduce
from itertools import product
from typing import Any

from grice import limits
from grice.errors import GriceError, brief
from grice.probability.dist import Dist, Weighted, as_dist
from grice.probability.domain import Domain, as_list
from grice.probability.functions import apply
from grice.probability.values import FrozenList, Record, Value, freeze, freeze_all


def cross(*atoms: str, **fields: Iterable[Value]) -> list[Record]:
    """Every combination of values, as records. An atom is a field that is True or False.

    >>> cross("apple", size=[1, 2])[1]
    {'apple': True, 'size': 2}
    """
    for atom in atoms:
        if not isinstance(atom, str):
            raise GriceError(f"cross takes names, or name=values, not {brief(atom)}.")
    Domain.distinct([*atoms, *fields], "The fields of cross")
    columns: dict[str, Collection[Value]] = dict.fromkeys(atoms, (True, False))
    for name, values in fields.items():
        columns[name] = Domain.unique(as_list(values, f"The field {name!r}")).values
    return _records(columns, "cross")


def joint(**fields: Weighted) -> Dist:
    """Independent distributions as one over records: P(x, y) = P(x) · P(y)."""
    if not fields:
        raise GriceError("joint needs at least one field, as in joint(roll=die).")
    dists = {name: as_dist(values, f"The field {name!r}") for name, values in fields.items()}
    records = _records({name: dist.domain.values for name, dist in dists.items()}, "joint")
    logs = reduce(lambda a, b: (a[:, None] + b).reshape(-1), [d.logs for d in dists.values()])
    return Dist.of(Domain(records), logs)


def _records(columns: Mapping[str, Collection[Value]], name: str) -> list[Record]:
    sizes = {field: len(values) for field, values in columns.items()}
    limits.check("values", name, sizes, "Use fewer fields, or make them variables of a World")
    return [Record(zip(columns, row, strict=True)) for row in product(*columns.values())]


def partition(question: Callable[[Value], Any], states: Iterable[Value]) -> list[Collection[Value]]:
    """The cells of states that answer a question alike.

    >>> [sorted(cell) for cell in partition(lambda n: n % 2, [1, 2, 3])]
    [[1, 3], [2]]
    """
    members = as_list(states, "The states")
    answers, codes = Domain.of(freeze_all(apply(question, members)))
    cells: list[list[Value]] = [[] for _ in answers]
    for state, code in zip(members, codes, strict=True):
        cells[code].append(state)
    return [_as_event(cell) for cell in cells]


def cell(
    question: Callable[[Value], Any], state: Value, states: Iterable[Value]
) -> Collection[Value]:
    """The states that answer a question as this one does."""
    members = as_list(states, "The states")
    answer, *answers = freeze_all(apply(question, [freeze(state), *members]))
    return _as_event([s for s, other in zip(members, answers, strict=True) if other == answer])


def _as_event(states: list[Value]) -> Collection[Value]:
    """A set, unless the states cannot be in one, or are sets, among which a set is one value."""
    if any(isinstance(state, frozenset) for state in states):
        return FrozenList(states)
    try:
        return frozenset(states)
    except TypeError:
        return FrozenList(states)
