"""The user's values, frozen so that they cannot change and told apart by equality."""

import dataclasses
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence, Set
from copy import copy, deepcopy
from itertools import chain, repeat
from math import copysign
from types import SimpleNamespace
from typing import Any, NoReturn

import numpy as np

from grice.errors import GriceError, suggest
from grice.maths.arrays import is_jax, is_traced

type Value = Any
"""A state, an utterance, an option: anything that can be compared for equality."""


class Record(Mapping[Any, Value]):
    """Named fields, read as `r.weather` or `r["weather"]`. It equals a dict with the same items."""

    __slots__ = ("__dict__", "__hash")

    def __init__(self, fields: Mapping[Any, Value] | Iterable[tuple[Any, Value]]) -> None:
        own = self.__dict__
        own.update(fields)
        if not _FROZEN.issuperset(map(type, own.values())):
            own.update({name: freeze(value) for name, value in own.items()})

    def __getitem__(self, name: Any) -> Value:
        return self.__dict__[name]

    def __iter__(self) -> Iterator[Any]:
        return iter(self.__dict__)

    def __len__(self) -> int:
        return len(self.__dict__)

    def __getattr__(self, name: str) -> Value:
        hint = "" if name.startswith("_") else f" {suggest(name, self)}"
        raise AttributeError(f"This record has no field {name!r}.{hint}")

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("A record cannot be changed.")

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Record):
            return self.__dict__ == other.__dict__
        return self.__dict__ == other

    def __hash__(self) -> int:
        try:
            known: int = self.__hash
        except AttributeError:
            items = [(name, key(value)) for name, value in self.__dict__.items()]
            # Like its only field, so that looking it up among such values reaches Sole.__eq__.
            known = hash(items[0][1] if len(items) == 1 else frozenset(items))
            object.__setattr__(self, "_Record__hash", known)
        return known

    def __reduce__(self) -> tuple[type[Record], tuple[dict[Any, Value]]]:
        return Record, (self.__dict__,)

    def __repr__(self) -> str:
        return repr(self.__dict__)


class MistakenRecordError(GriceError, TypeError):
    """A record that is used as one of its fields. To a dictionary, it is no possible key."""

    def __init__(self, record: Record) -> None:
        field = next(iter(record))
        which = f"its {field!r}" if len(record) == 1 else "one of its fields"
        super().__init__(
            f"{record!r} is a record, but is used as {which}. Write r.{field}, or name a "
            f"function's parameter {field}, or take marginal({field!r}) first."
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return GriceError, self.args


class Sole(Record):
    """A game's record of one variable. It prints like that value, so it refuses to pass for it."""

    __slots__ = ()
    __hash__ = Record.__hash__

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Mapping) and self._mistaken_for(other):
            raise MistakenRecordError(self)
        return super().__eq__(other)

    def __contains__(self, name: object) -> bool:
        fields = vars(self)
        if name in fields or len(fields) > 1:
            return name in fields
        if all(isinstance(value, str | tuple | frozenset) for value in fields.values()):
            raise MistakenRecordError(self)
        return False

    def _mistaken_for(self, other: object) -> bool:
        return type(other) in map(type, vars(self).values())


lookups = [0]
"""How often any `Whole` has been hashed, which is quicker to ask than each of them."""


class Whole(Sole):
    """Any record, while a function that is given only records looks at it."""

    __slots__ = ()

    def __hash__(self) -> int:
        lookups[0] += 1
        return super().__hash__()

    @staticmethod
    def of(records: Sequence[Record]) -> list[Whole]:
        """Views of records, which share their fields."""
        views = list(map(Whole.__new__, repeat(Whole, len(records))))
        share = vars(Record)["__dict__"].__set__
        deque(map(share, views, map(vars, records), strict=True), maxlen=0)
        return views

    @property
    def _looked_up(self) -> bool:
        """Whether a set or a dict has been searched for it."""
        return hasattr(self, "_Record__hash")

    def _hashed_like(self, value: Value) -> Whole:
        """The same record, which a set or a dict that holds this value will compare with it."""
        (view,) = Whole.of([self])
        object.__setattr__(view, "_Record__hash", hash(key(value)))
        return view

    def __contains__(self, name: object) -> bool:
        kinds = (str, tuple, frozenset) if isinstance(name, str) else (tuple, frozenset)
        fields = vars(self)
        if name not in fields and any(isinstance(v, kinds) and name in v for v in fields.values()):
            raise MistakenRecordError(self)
        return super().__contains__(name)

    def _mistaken_for(self, other: object) -> bool:
        return other is not None


def check_lookups(function: Callable[[Record], object], records: Sequence[Whole]) -> None:
    """Refuse a function that has looked for records among their fields' values: `r in {1, 2}`.

    A set compares only what hashes alike, so the record had no chance to refuse. It gets one here.
    """
    holders = {key(v): (v, r) for r in records if r._looked_up for v in vars(r).values()}
    for value, record in holders.values():
        try:
            function(record._hashed_like(value))
        except MistakenRecordError:
            raise
        except Exception:  # a dict of records misses it under this hash
            continue


class FrozenList(tuple[Value, ...]):
    """A list that cannot change. It equals a list or a tuple with the same items."""

    __slots__ = ()
    __hash__ = tuple.__hash__

    def __eq__(self, other: object) -> bool:
        return tuple.__eq__(self, tuple(other) if isinstance(other, list) else other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __add__(self, other: Iterable[Value]) -> FrozenList:
        return FrozenList([*self, *other])

    def __radd__(self, other: Iterable[Value]) -> FrozenList:
        return FrozenList([*other, *self])

    def __repr__(self) -> str:
        return repr(list(self))


_FROZEN = frozenset({str, int, float, bool, type(None), frozenset, Record, Sole})


def freeze(value: object) -> Value:
    """An equal value that later changes to the original cannot reach."""
    if type(value) in _FROZEN or (type(value) is tuple and _FROZEN.issuperset(map(type, value))):
        return value
    if type(value) is dict or type(value) is frozendict:
        return Record(value)
    if type(value) is Whole:
        return Record(vars(value))
    if isinstance(value, list | FrozenList):
        return FrozenList(map(freeze, value))
    if isinstance(value, np.datetime64 | np.timedelta64):
        return value
    if isinstance(value, np.ndarray | np.generic) or (is_jax(value) and not is_traced(value)):
        return freeze(np.asarray(value).tolist())
    if isinstance(value, tuple):
        return getattr(value, "_make", tuple)(map(freeze, value))
    if isinstance(value, Hashable):
        return value
    if isinstance(value, Mapping):
        return Record((name, value[name]) for name in value)
    if isinstance(value, Set):
        return frozenset(value)
    if is_jax(value):
        return value
    twin = deepcopy(value)  # unequal if some part of it is compared by identity
    return twin if (twin == value) is True else copy(value)


def freeze_all(values: Iterable[object]) -> list[Value]:
    listed: list[Value] = list(values)
    kinds = set(map(type, listed))
    if kinds == {tuple}:
        kinds = set(map(type, chain.from_iterable(listed)))
    return listed if kinds <= _FROZEN else list(map(freeze, listed))


def identical(first: Any, second: Any) -> bool:
    """Whether no function could tell two values apart, as it could 1 from 1.0.

    They must be equal and of one type, all the way down. In doubt, they are not identical.
    """
    try:
        return _identical(first, second)
    except TypeError, ValueError, KeyError, RecursionError:
        return False


def _identical(first: Any, second: Any) -> bool:
    kind = type(first)
    if first is second:
        return True
    if kind is not type(second):
        return False
    if kind is tuple or kind is list or kind is FrozenList:
        return len(first) == len(second) and all(map(_identical, first, second, strict=True))
    if first != second:
        return False
    if kind is str or kind is int or kind is bytes or kind is float:
        return kind is not float or copysign(1, first) == copysign(1, second)
    if kind is frozenset or kind is set:
        twins = dict(zip(second, second, strict=True))
        return all(_identical(member, twins[member]) for member in first)
    if kind is dict:
        return _identical(set(first), set(second)) and all(
            _identical(value, second[name]) for name, value in first.items()
        )
    return _identical(first.__reduce_ex__(4), second.__reduce_ex__(4))  # what a copy is made from


class _Unhashable:
    """A dictionary key for a value that has equality but no hash, such as a plain dataclass."""

    def __init__(self, value: Value) -> None:
        self.value = value

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Unhashable) and bool(self.value == other.value)

    def __hash__(self) -> int:
        parts = self.value if isinstance(self.value, tuple) else ()
        if isinstance(self.value, SimpleNamespace):
            parts = (vars(self.value),)
        if dataclasses.is_dataclass(self.value):
            fields = dataclasses.fields(self.value)
            parts = tuple(getattr(self.value, field.name) for field in fields if field.compare)
        return hash(tuple(key(freeze(part)) for part in parts))


def key(value: Value) -> Hashable:
    """What stands for a frozen value in a dictionary."""
    try:
        hash(value)
    except TypeError:
        return _Unhashable(value)
    return value  # type: ignore[no-any-return]
