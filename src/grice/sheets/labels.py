"""How a user's value reads in a cell or on an axis."""

import dataclasses
import unicodedata
from collections.abc import Iterable, Mapping, Set
from enum import Enum
from math import inf
from numbers import Rational
from typing import Any

from grice.sheets.figures import is_number, rounded

_UNSEEN = {"Cc", "Cf", "Cs", "Zl", "Zp"}  # control, format and surrogate codes; line breaks
_JOINERS = "\u200c\u200d"  # part of the spelling in Persian, Indic scripts and emoji


def label(value: object) -> str:
    """A value as one line of plain text.

    >>> [label(value) for value in ["some", frozenset({3, 2}), {"roll": 0.1 + 0.2}, (1, "a")]]
    ['some', '{2, 3}', 'roll=0.3', '(1, a)']
    """
    return visible(_spell(value, exact=False, outermost=True))


def labels(values: Iterable[object]) -> list[str]:
    """The label of each value, such that unequal values never read alike.

    >>> labels([1, "1", "one", 1])
    ['1', '"1"', 'one', '1']
    """
    values = list(values)
    distinct = {id(value): value for value in values}
    if len(distinct) < len(values):  # a column of a joint distribution repeats a few values
        known = dict(zip(distinct, labels(distinct.values()), strict=True))
        return [known[id(value)] for value in values]
    texts = [label(value) for value in values]
    for rows in _clashes(values, texts):
        for row in rows:
            texts[row] = visible(_spell(values[row], exact=True, outermost=True))
    while clashes := _clashes(values, texts):
        for rows in clashes:
            for row, rank in rows.items():
                texts[row] += f" #{rank + 1}"
    return texts


def keys(values: Iterable[object]) -> list[str]:
    """Values for another program: text as it is, and a mixture by its labels."""
    values = list(values)
    texts = [str(value) for value in values if isinstance(value, str)]
    return texts if len(texts) == len(values) else labels(values)


def visible(text: str) -> str:
    r"""Text with line breaks, terminal escapes and other unseen codes written out, as in \n."""
    if text.isprintable():
        return text
    return "".join(
        ascii(char)[1:-1]
        if unicodedata.category(char) in _UNSEEN and char not in _JOINERS
        else char
        for char in text
    )


def _clashes(values: list[object], texts: list[str]) -> list[dict[int, int]]:
    """The groups of rows that look alike but differ: each row with its value's rank there."""
    looks = [unicodedata.normalize("NFC", text.strip()) for text in texts]
    if len(set(looks)) == len(looks):
        return []
    alike: dict[str, list[int]] = {}
    for row, look in enumerate(looks):
        alike.setdefault(look, []).append(row)
    groups = (_ranks(values, rows) for rows in alike.values() if len(rows) > 1)
    return [ranks for ranks in groups if any(ranks.values())]


def _ranks(values: list[object], rows: list[int]) -> dict[int, int]:
    try:
        seen: dict[object, int] = {}
        return {row: seen.setdefault(values[row], len(seen)) for row in rows}
    except TypeError:  # unhashable values can only be compared
        distinct: list[object] = []
        for row in rows:
            if values[row] not in distinct:
                distinct.append(values[row])
        return {row: distinct.index(values[row]) for row in rows}


def _spell(value: object, *, exact: bool, outermost: bool = False) -> str:
    """A value's text. The exact one quotes strings and keeps every digit."""

    if type(value) is int or (type(value) is str and not exact and value.strip()):
        return str(value)

    def inner(item: object) -> str:
        return _spell(item, exact=exact)

    def fields(pairs: Iterable[tuple[object, object]]) -> str:
        text = ", ".join(f"{_spell(name, exact=False)}={inner(item)}" for name, item in pairs)
        return text if outermost and text else f"({text})"

    if isinstance(value, Enum):
        return f"{type(value).__name__}.{value.name}" if exact else str(value.name)
    if isinstance(value, str):
        return f'"{value}"' if exact or not value.strip() else str(value)
    if is_number(value) and not isinstance(value, Rational):
        if abs(value) == inf:
            return "∞" if value > 0 else "-∞"
        return repr(float(value)) if exact else f"{value + 0.0:.12g}"
    if isinstance(value, Mapping):
        return fields((name, value[name]) for name in value)
    if hasattr(type(value), "outcomes"):  # a distribution, which this layer cannot name
        dist: Any = value
        chances = (f"{inner(v)}: {inner(p) if exact else rounded(p)}" for v, p in dist.items())
        return "{" + ", ".join(chances) + "}"
    if isinstance(value, Set):
        numbers = sorted(item for item in value if is_number(item))
        others = sorted(inner(item) for item in value if not is_number(item))
        return "{" + ", ".join([*map(inner, numbers), *others]) + "}"
    if isinstance(value, tuple):
        if hasattr(value, "_fields"):
            return fields(zip(value._fields, value, strict=True))
        return "(" + ", ".join(map(inner, value)) + ")"
    if isinstance(value, list):
        return "[" + ", ".join(map(inner, value)) + "]"
    if dataclasses.is_dataclass(value) and type(value).__str__ is object.__str__:
        shown = (field.name for field in dataclasses.fields(value) if field.repr)
        text = fields((name, getattr(value, name)) for name in shown)
        return f"{type(value).__name__} {text}" if exact else text
    return str(getattr(value, "__name__", value) if callable(value) else value)
