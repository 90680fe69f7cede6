"""The labels that a user's function knows, found in its code and in whatever it refers to."""

import sys
from collections import deque
from collections.abc import Hashable, Iterable
from contextlib import suppress
from enum import Enum, EnumType
from functools import partial
from itertools import chain
from types import CodeType, FunctionType, MethodType, ModuleType

from grice import limits
from grice.probability.values import Record

_LONGEST = 32  # a longer tuple or set lists labels, and is not one
_LIBRARIES = {*sys.stdlib_module_names, "jax", "jaxlib", "numpy", "numpyro", "pandas", "scipy"}


def mentions(function: object) -> list[Hashable]:
    """Texts, enum members, floats, records, and short tuples and sets; the nearest first."""
    found: dict[Hashable, None] = {}
    seen, queue = {id(function): function}, deque([function])
    while queue and len(seen) < limits.values:
        item = queue.popleft()
        short = isinstance(item, tuple | frozenset | Record) and len(item) <= _LONGEST
        if short or isinstance(item, str | Enum | float):
            with suppress(TypeError):  # it holds something unhashable
                found[item] = None
        for part in _parts(item):
            if id(part) not in seen:
                seen[id(part)] = part
                queue.append(part)
    return list(found)


def _parts(item: object) -> Iterable[object]:
    if isinstance(item, dict | Record):
        return chain(item, (item[name] for name in item))
    if isinstance(item, list | tuple | set | frozenset | EnumType):
        return item
    if isinstance(item, CodeType):
        return item.co_consts
    if isinstance(item, MethodType):
        return item.__func__, item.__self__
    if isinstance(item, partial):
        return item.func, item.args, item.keywords
    if isinstance(item, ModuleType | type | Enum):
        return ()
    if isinstance(item, FunctionType):
        return _references(item)
    attributes = getattr(item, "__dict__", {})
    if type(item).__module__.partition(".")[0] in _LIBRARIES:
        return [attributes.get("__wrapped__")]
    return list(attributes.values())


def _references(function: FunctionType) -> list[object]:
    """What a function has captured and, if it is the user's own, its code and its globals."""
    found: list[object] = []
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # a variable that has no value yet
            found.append(cell.cell_contents)
    module = str(function.__globals__.get("__name__"))
    ours = module.startswith("grice.") and not module.startswith("grice.gallery.")
    if ours or module.partition(".")[0] in _LIBRARIES:
        return found
    codes = [function.__code__]
    for code in codes:
        codes.extend(inner for inner in code.co_consts if isinstance(inner, CodeType))
        found.extend(function.__globals__.get(name) for name in code.co_names)
    return [function.__code__, function.__defaults__, function.__kwdefaults__, *found]
