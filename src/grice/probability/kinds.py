"""What some values are like, to tell one that is just absent from one that is a slip."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import chain
from numbers import Number, Real
from typing import Any

from grice.errors import nearly
from grice.probability.values import Value
from grice.sheets import Displayable


class Kinds:
    """Each part is worked out once, so that later questions do not go through the values."""

    def __init__(self, values: Sequence[Value]) -> None:
        self._values = values
        self.present = frozenset(map(_kind, set(map(type, values))))
        self._parts: dict[type, Kinds] = {}

    def fits(self, value: Value) -> bool:
        """Whether a value is of the same kind as some of these, down to its parts."""
        kind = _kind(value.__class__)
        if kind not in self.present or kind not in (tuple, frozenset):
            return kind in self.present
        if kind is tuple and (columns := self._columns) is not None:
            return len(value) == len(columns) and all(map(Kinds.fits, columns, value, strict=True))
        parts = self.parts(kind)
        return not value or not parts.present or any(map(parts.fits, value))

    def parts(self, kind: type) -> Kinds:
        """The members of those values that are tuples, or sets."""
        if kind not in self._parts:
            self._parts[kind] = Kinds([*chain.from_iterable(self._of(kind))])
        return self._parts[kind]

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(self._of(str))

    def borders(self, value: Value) -> bool:
        """Whether a number in a value differs from a number in these, but only by rounding."""
        known = self._numbers
        return any(
            nearly(number, known[at])
            for number in _leaves(value)
            if isinstance(number, Real)
            for at in (bisect_left(known, number) - 1, bisect_right(known, number))
            if 0 <= at < len(known)
        )

    def _of(self, kind: type) -> list[Value]:
        return [value for value in self._values if isinstance(value, kind)]

    @cached_property
    def _columns(self) -> list[Kinds] | None:
        """What stands at each place of the tuples, if they are plain and of one length."""
        rows = self._of(tuple)
        alike = set(map(type, rows)) == {tuple} and len(set(map(len, rows))) == 1
        return list(map(Kinds, zip(*rows, strict=True))) if alike else None

    @cached_property
    def _numbers(self) -> list[Value]:
        return sorted({n for n in _leaves(self._values) if isinstance(n, float | int) and n == n})


@lru_cache(maxsize=256)
def _kind(own: Any) -> Any:
    kinds = str, Number, tuple, frozenset, Displayable
    return next((kind for kind in kinds if issubclass(own, kind)), own)


def _leaves(value: Value) -> Iterator[Value]:
    if isinstance(value, tuple | list):
        yield from chain.from_iterable(map(_leaves, value))
    elif not isinstance(value, float | int | str) and isinstance(value, Mapping):
        yield from _leaves([value[name] for name in value])
    else:
        yield value
