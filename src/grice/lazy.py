"""Values that are computed on first use."""

from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING, Any, Generic, TypeVar

T = TypeVar("T")


_REMEMBERED = 16


class Recalls:
    """An object that keeps its latest few results."""

    def recall(self, key: Hashable, compute: Callable[[], T]) -> T:
        """What `compute` gives, reused if it was asked for lately."""
        memory: dict[Hashable, T] = vars(self).setdefault("_memory", {})
        result = memory.get(key)
        if result is None:
            result = compute()
            if len(memory) >= _REMEMBERED:
                memory.clear()
            memory[key] = result
        return result


class lazy(Generic[T]):
    """`functools.cached_property` without the lock that, on Python 3.11, all instances share.

    Agents call each other while they compute, so threads could deadlock on it. Without it the
    worst case is that two threads compute the same value.
    """

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self._compute, self._name = compute, compute.__name__
        self.__doc__ = compute.__doc__

    def __get__(self, instance: object, owner: type | None = None) -> T:
        if instance is None:
            return self  # type: ignore[return-value]
        value = instance.__dict__[self._name] = self._compute(instance)
        return value

    if TYPE_CHECKING:  # the value may be given beforehand

        def __set__(self, instance: object, value: T) -> None: ...
