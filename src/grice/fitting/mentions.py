"""The labels that a user's function knows, found in its code and in whatever it refers to."""

from collections import deque
from collections.abc import Hashable, Iterable, Mapping
from contextlib import suppress
from enum import Enum, EnumType
from functools import partial
from itertools import chain
from types import CodeType, FunctionType, MethodType, ModuleType

from grice import limits
from grice.probability.values import Record

_LONGEST = 32  # a longer tuple or set lists labels, and is not one


def mentions(function: object) -> list[Hashable]:
    """Texts, enum members, fractions, records, and short tuples and sets; the nearest first."""
    found: dict[Hashable, None] = {}
    seen, queue = {id(function): function}, deque([function])
    while queue and len(seen) < limits.values:
        item = queue.popleft()
        short = isinstance(item, tuple | frozenset | Record) and len(item) <= _LONGEST
        if short or isinstance(item, str | Enum | float):
            with suppress(TypeError):
                found[item] = None
        for part in _parts(item):
            if id(part) not in seen:
                seen[id(part)] = part
                queue.append(part)
    return list(found)


def _parts(item: object) -> Iterable[object]:
    if isinstance(item, Mapping):
        return chain(item, item.values()) if isinstance(item, dict | Record) else ()
    if isinstance(item, list | tuple | set | frozenset | EnumType):
        return item
    if isinstance(item, CodeType):
        return item.co_consts
    if isinstance(item, FunctionType):
        return _references(item)
    if isinstance(item, MethodType):
        return item.__func__, item.__self__
    if isinstance(item, partial):
        return item.func, item.args, item.keywords
    if isinstance(item, ModuleType | type | Enum):
        return ()
    # Of another library's object, such as a DataFrame, only a function that it wraps is followed.
    attributes = getattr(item, "__dict__", {})
    foreign = type(item).__module__.partition(".")[0] in ("pandas", "jax", "jaxlib", "functools")
    return [attributes.get("__wrapped__")] if foreign else list(attributes.values())


def _references(function: FunctionType) -> list[object]:
    found: list[object] = [function.__defaults__, function.__kwdefaults__]
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # a variable that has no value yet
            found.append(cell.cell_contents)
    codes = [function.__code__]
    for code in codes:
        codes.extend(inner for inner in code.co_consts if isinstance(inner, CodeType))
        found.extend(function.__globals__.get(name) for name in code.co_names)
    return [function.__code__, *found]
