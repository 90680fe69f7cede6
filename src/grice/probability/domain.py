"""The distinct values that something can take, in order."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence, Set, Sized
from itertools import count, islice
from typing import Any

import numpy as np

from grice import limits
from grice.errors import GriceError, brief, suggest
from grice.lazy import lazy
from grice.maths.arrays import Array
from grice.probability.values import Record, Value, freeze, freeze_all, key
from grice.sheets import label


def as_list(values: Any, what: str) -> list[Value]:
    """The frozen members of a collection. A set is sorted, so that every run lists it alike."""
    if type(values) in (list, tuple, range) and len(values) <= limits.values:
        return freeze_all(values)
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


class Domain:
    """Distinct frozen values, each with a position."""

    def __init__(self, values: Iterable[Value]) -> None:
        self.values = tuple(values)
        self._columns: dict[object, tuple[Domain, Array]] = {}

    @staticmethod
    def of(values: Sequence[Value]) -> tuple["Domain", Array]:
        """The distinct ones among frozen values, and each value's position among them."""
        index: dict[Hashable, int]
        try:
            index = dict(zip(dict.fromkeys(values), count()))
            domain = Domain(index)
            codes = range(len(index)) if len(index) == len(values) else [index[v] for v in values]
        except TypeError:
            index = {}
            codes = [index.setdefault(key(value), len(index)) for value in values]
            domain = Domain(dict(zip(codes, values, strict=True)).values())
        domain.__dict__["index"] = index
        return domain, np.arange(len(codes)) if isinstance(codes, range) else np.array(codes)

    @staticmethod
    def distinct(values: object, what: str) -> "Domain":
        """Labels, none of which may repeat."""
        labels = as_list(values, what)
        domain, codes = Domain.of(labels)
        if len(domain) < len(labels):
            again = labels[int(np.argmax(codes != np.arange(len(labels))))]
            raise GriceError(f"{what}: {brief(again)} is listed more than once.")
        return domain

    def __len__(self) -> int:
        return len(self.values)

    def __iter__(self) -> Iterator[Value]:
        return iter(self.values)

    def __reduce__(self) -> tuple[type["Domain"], tuple[tuple[Value, ...]]]:
        return Domain, (self.values,)

    @lazy
    def index(self) -> Mapping[Hashable, int]:
        return {key(value): position for position, value in enumerate(self.values)}

    def find(self, value: object) -> int | None:
        """The position of a value, if it is here."""
        try:
            return self.index.get(value)
        except TypeError:
            return self.index.get(key(freeze(value)))

    def position(self, value: object, what: str) -> int:
        """The position of a value that must be here; `what` says what such a value is."""
        position = self.find(value)
        if position is None:
            raise GriceError(f"{brief(value)} is not {what}. {suggest(value, self)}")
        return position

    @lazy
    def plain_types(self) -> frozenset[type]:
        """Whether the values include whole numbers or words, of which any other is just absent."""
        types = frozenset(map(type, self.values))
        return types & {str} if float in types else types & {int, str}

    @lazy
    def fields(self) -> tuple[object, ...]:
        """The fields that all the values have, if they are records."""
        if not self.values or not all(isinstance(value, Record) for value in self.values):
            return ()
        return tuple(name for name in self.values[0] if all(name in vars(r) for r in self.values))

    @lazy
    def uniform_fields(self) -> tuple[object, ...]:
        """The fields, if the values are records that have no others."""
        fields = self.fields
        return fields if fields and all(len(record) == len(fields) for record in self) else ()

    def column(self, name: object) -> tuple["Domain", Array]:
        """The values of one field of the records, and each record's position among them."""
        if name not in self._columns:
            if name not in self.fields:
                hint = suggest(name, self.fields) if self.fields else "They are not records."
                raise GriceError(f"The values here have no field {brief(name)}. {hint}")
            self._columns[name] = Domain.of([record[name] for record in self.values])
        return self._columns[name]
