"""A computation on NumPy's arrays, recorded once and then repeated on other numbers.

Only the steps that depend on those numbers are kept, so all planning drops out. Each branch that
depends on them is checked again, so a repetition does exactly what the code would, or nothing.
"""

import operator
from collections.abc import Callable, Hashable, Sequence
from functools import partial, wraps
from typing import Any, NoReturn, cast

import numpy as np

_LARGE = 1 << 13
_MOST_STEPS = 20_000  # beyond that, compiling a tape takes too long
_SHAPE = frozenset({"shape", "ndim", "size", "dtype", "nbytes"})
# What these return has a shape that does not depend on the numbers, and they change no array.
_FUNCTIONS = frozenset({np.where, np.einsum, np.broadcast_to, np.concatenate, np.stack})
_METHODS = frozenset(
    {"all", "any", "astype", "clip", "item", "max", "min", "sum"}
    | {"ravel", "reshape", "swapaxes", "take", "transpose"}
)

_recording: list[Tape] = []


class Unrepeatable(Exception):
    """A step cannot be recorded, or other numbers take another branch."""


class Tape:
    """A function's `result` on some arrays, and the function that will `repeat` its steps."""

    def __init__(self, function: Callable[..., Any], arrays: Sequence[Any]) -> None:
        self._constants: dict[str, Any] = {}
        self._steps: list[tuple[str, list[str]]] = []
        self._known: dict[Hashable, Taped] = {}
        given = [Taped(self, f"x{at}", array) for at, array in enumerate(arrays)]
        self.heavy = False
        """Whether it makes large arrays, so that planning was the lesser part of its time."""
        _recording.append(self)
        try:
            result = function(*given)
        finally:
            _recording.remove(self)
            self._known.clear()
        if type(result) is not Taped:
            raise Unrepeatable
        self.result, self.repeat = result.value, self._compiled(given, result.name)

    def record(self, function: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
        """Take a step, unless it has been taken."""
        given = [self._taped(each) for each in (function, *arguments, *options.values())]
        names = [each.name for each in given]
        first = len(names) - len(options)
        keywords = [f"{key}={name}" for key, name in zip(options, names[first:], strict=True)]
        call = f"{names[0]}({', '.join(names[1:first] + keywords)})"
        if (result := self._known.get(call)) is None:
            if len(self._steps) >= _MOST_STEPS:
                raise Unrepeatable
            value = function(*[each.value for each in given[1:first]], **options)
            result = Taped(self, f"x{len(self._steps)}_", value)
            self._steps.append((call, names))
            if getattr(value, "size", 0) > _LARGE:
                self.heavy = True
            else:
                self._known[call] = result
        return result

    def _taped(self, argument: Any) -> Taped:
        if type(argument) is Taped:
            return argument
        if _tape_of(argument):
            return cast(Taped, self.record(_pack, *argument))
        key = repr(argument) if type(argument) in (float, int) else id(argument)
        name = f"c{len(self._constants)}"
        if key not in self._known:
            self._constants[name], self._known[key] = argument, Taped(self, name, argument)
        return self._known[key]

    def _compiled(self, given: Sequence[Taped], result: str) -> Callable[..., Any]:
        """The steps that the result or a branch needs. A value goes after its last use."""
        needed, lines = {result}, [f"return {result}"]
        for at, (call, names) in reversed(list(enumerate(self._steps))):
            if f"x{at}_" in needed or self._constants[names[0]] is _branch:
                spent = sorted(set(names) - needed - self._constants.keys())
                lines += [f"del {name}" for name in spent] + [f"x{at}_ = {call}"]
                needed.update(names)
        scope = {name: self._constants[name] for name in needed & self._constants.keys()}
        head = f"def repeat({', '.join([each.name for each in given])}):"
        exec("\n    ".join([head, *reversed(lines)]), scope)  # it holds only the names made here
        return np.errstate(all="ignore")(cast(Callable[..., Any], scope.pop("repeat")))


class Taped:
    """An array or a number on a tape. Its `value` can reach no code that the tape does not see."""

    __slots__ = ("name", "tape", "value")

    def __init__(self, tape: Tape, name: str, value: Any) -> None:
        self.tape, self.name, self.value = tape, name, value

    def __bool__(self) -> bool:
        self.tape.record(_branch, self, taken := bool(self.value))
        return taken

    def __len__(self) -> int:
        return len(self.value)

    def __getitem__(self, index: Any) -> Any:
        return self._refuse() if _tape_of(index) else self._apply(operator.getitem, self, index)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        if name in _SHAPE:
            return getattr(self.value, name)
        if name not in _METHODS:
            self._refuse()
        return partial(self._apply, getattr(type(self.value), name), self)

    def __array_ufunc__(self, ufunc: Any, method: str, *arguments: Any, **options: Any) -> Any:
        return self._apply(ufunc, *arguments, **options) if method == "__call__" else self._refuse()

    def __array_function__(self, function: Any, _: Any, arguments: Any, options: Any) -> Any:
        known = function in _FUNCTIONS and (function is not np.where or arguments[1:])
        return self._apply(function, *arguments, **options) if known else self._refuse()

    def _apply(self, function: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
        if "out" in options or _tape_of(list(options.values())):
            self._refuse()
        return self.tape.record(function, *arguments, **options)

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise Unrepeatable

    __array__ = __float__ = __index__ = __iter__ = __setitem__ = _refuse


def _define(name: str, reflected: bool = False) -> None:
    function = getattr(operator, f"__{name}__")

    def method(self: Taped, *other: Any) -> Any:
        return self.tape.record(function, *((*other, self) if reflected else (self, *other)))

    setattr(Taped, f"__{'r' * reflected}{name}__", method)


for _name in "add", "sub", "mul", "truediv", "matmul", "and", "or":
    _define(_name)
    _define(_name, reflected=True)
for _name in "lt", "le", "eq", "ne", "ge", "gt", "neg", "abs", "invert":
    _define(_name)


def step[F: Callable[..., Any]](function: F) -> F:
    """Let a tape take a pure function as one step. Its result's shape must not vary."""

    @wraps(function)
    def call(*arguments: Any) -> Any:
        if not _recording or (tape := _tape_of(arguments)) is None:
            return function(*arguments)
        result = tape.record(function, *arguments)
        several = type(result.value) is tuple
        return tuple([result[at] for at in range(len(result))]) if several else result

    return cast(F, call)


def _tape_of(argument: Any) -> Tape | None:
    if isinstance(argument, list | tuple):
        return next(filter(None, map(_tape_of, argument)), None)
    return argument.tape if type(argument) is Taped else None


def _pack(*items: Any) -> tuple[Any, ...]:
    return items


def _branch(condition: Any, taken: bool) -> None:
    if bool(condition) is not taken:
        raise Unrepeatable
