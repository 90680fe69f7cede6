"""The distinct values that something can take, in order."""

from collections.abc import (
    Callable,
    Collection,
    Hashable,
    Iterable,
    Iterator,
    Mapping,
    Sequence,
    Set,
    Sized,
)
from functools import cached_property
from itertools import count, islice, repeat
from typing import Any

import numpy as np

from grice import limits
from grice.errors import GriceError, UnknownValueError, brief, suggest
from grice.maths.arrays import Array
from grice.probability.kinds import Kinds
from grice.probability.values import Record, Value, freeze, freeze_all, key
from grice.sheets import label

_ATOMS = frozenset({int, bool, str})


def as_list(values: Any, what: str) -> list[Value]:
    """The frozen members of a collection. A set is sorted, so that every run lists it alike."""
    kind = type(values)
    if (kind is list or kind is tuple or kind is range) and len(values) <= limits.values:
        return list(values) if kind is range else freeze_all(values)
    if kind is np.ndarray and values.ndim and values.dtype.kind in "biufU":
        limits.check("values", what, {"values": len(values)}, "Use fewer values")
        return freeze_all(values.tolist())
    if isinstance(values, str | bytes) or not isinstance(values, Iterable):
        raise GriceError(f"{what} must be a list of values, not {brief(values)}.")
    if isinstance(values, Set) and not isinstance(values, type({}.keys())):
        numeric = all(isinstance(value, int | float) for value in values)
        values = sorted(values, key=None if numeric else label)
    if not isinstance(values, Sized):
        values = list(islice(values, limits.values + 1))
    if len(values) > limits.values:
        limits.check("values", what, {"values": len(values)}, "Use fewer values")
    return freeze_all(values)


def form(value: Value) -> Any:
    """A value's type, or those of a tuple's parts."""
    return tuple(map(type, value)) if type(value) is tuple else type(value)


class Domain:
    """Distinct frozen values, each with a position."""

    def __init__(self, values: Iterable[Value]) -> None:
        self.values = tuple(values)

    @staticmethod
    def unique(values: Sequence[Value]) -> Domain:
        """The distinct ones among frozen values."""
        try:
            domain = Domain(dict.fromkeys(values))
            domain.keys = domain.values
        except TypeError:
            firsts: dict[Hashable, Value] = {}
            for value in values:
                firsts.setdefault(key(value), value)
            domain = Domain(firsts.values())
        return domain

    @staticmethod
    def of(values: Sequence[Value]) -> tuple[Domain, Array]:
        """The distinct ones among frozen values, and each value's position among them."""
        domain = Domain.unique(values)
        if len(domain.values) == len(values):
            return domain, np.arange(len(values))
        keys = values if domain.keys is domain.values else map(key, values)
        return domain, np.fromiter(map(domain.index.__getitem__, keys), np.intp, len(values))

    @staticmethod
    def distinct(values: object, what: str) -> Domain:
        """Labels, none of which may repeat."""
        if type(values) is Domain:
            return values
        labels = as_list(values, what)
        if len(domain := Domain.unique(labels)) < len(labels):
            again = labels[int(np.argmax(Domain.of(labels)[1] != np.arange(len(labels))))]
            raise GriceError(f"{what}: {brief(again)} is listed more than once.")
        return domain

    def __len__(self) -> int:
        return len(self.values)

    def __iter__(self) -> Iterator[Value]:
        return iter(self.values)

    def __reduce__(self) -> tuple[type[Domain], tuple[tuple[Value, ...]]]:
        return Domain, (self.values,)

    @cached_property
    def keys(self) -> tuple[Hashable, ...]:
        """What stands for each value in a dictionary."""
        try:
            hash(self.values)
        except TypeError:
            return tuple(map(key, self.values))
        return self.values

    @cached_property
    def index(self) -> Mapping[Hashable, int]:
        return dict(zip(self.keys, count()))

    def find(self, value: object) -> int | None:
        """The position of a value, if it is here."""
        if callable(value) and self.fields:  # a predicate, for which no records need an index
            return None
        try:
            return self.index.get(value)
        except TypeError:
            if self.fields and not isinstance(value, Mapping):
                return None
            return self.index.get(key(freeze(value)))

    def position(self, value: object, what: str) -> int:
        """The position of a value that must be here; `what` says what such a value is."""
        position = self.find(value)
        if position is None:
            message = f"{brief(value)} is not {what}. {suggest(value, self)}"
            raise UnknownValueError(message, value, self.values)
        return position

    def positions(self, values: Collection[object], what: Callable[[], str]) -> list[int]:
        """The same for several values."""
        try:
            return list(map(self.index.__getitem__, values))
        except KeyError, TypeError:
            kind = what()
        return [self.position(value, kind) for value in values]

    @cached_property
    def kinds(self) -> Kinds:
        return Kinds(self.values)

    @cached_property
    def plain_forms(self) -> frozenset[object]:
        """The `form`s of the values, where another value of that form is just absent."""
        types = set(map(type, self.values))
        tuples = [form(value) for value in self.values if type(value) is tuple]
        atoms = types & ({str} if float in types else _ATOMS)
        exact = all(map(_ATOMS.issuperset, tuples))
        return frozenset([*atoms, *(tuples if exact else ())])

    @cached_property
    def fields(self) -> tuple[object, ...]:
        """The fields that all the values have, if they are records."""
        if not self.values or not all(map(isinstance, self.values, repeat(Record))):
            return ()
        layouts = set(map(tuple, map(vars, self.values)))
        return tuple(name for name in self.values[0] if all(name in own for own in layouts))

    @cached_property
    def uniform_fields(self) -> tuple[object, ...]:
        """The fields, if the values are records that have no others."""
        fields = self.fields
        return fields if fields and all(len(record) == len(fields) for record in self) else ()

    @cached_property
    def _columns(self) -> dict[object, tuple[Domain, Array]]:
        return {}

    def column(self, name: object) -> tuple[Domain, Array]:
        """The values of one field of the records, and each record's position among them."""
        if name not in self._columns:
            if name not in self.fields:
                hint = suggest(name, self.fields) if self.fields else "They are not records."
                raise GriceError(f"The values here have no field {brief(name)}. {hint}")
            self._columns[name] = Domain.of([record[name] for record in self.values])
        return self._columns[name]
