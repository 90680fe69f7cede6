"""Results that are kept for the next time that they are asked for."""

from collections.abc import Callable, Hashable

_REMEMBERED = 16


class Recalls:
    """An object that keeps its latest few results."""

    def recall[T](self, key: Hashable, compute: Callable[[], T]) -> T:
        """What `compute` gives, reused if it was asked for lately."""
        memory: dict[Hashable, T] = vars(self).setdefault("_memory", {})
        result = memory.get(key)
        if result is None:
            result = compute()
            if len(memory) >= _REMEMBERED:
                memory.clear()
            memory[key] = result
        return result
