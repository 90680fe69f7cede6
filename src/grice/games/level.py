"""What speakers and hearers share: a place in a tower, solved from the bottom up, on demand."""

import threading
import weakref
from abc import abstractmethod
from collections import OrderedDict
from typing import Any, Generic, Protocol, TypeVar

from grice.games.rules import Rules
from grice.portable import Portable
from grice.sheets import Displayable

_LIGHT = 1 << 14  # bytes: a smaller solution is simply kept
_BUDGET = 1 << 28  # bytes of larger solutions kept, over all games
_ALWAYS_KEPT = 4


class _Solution(Protocol):
    @property
    def nbytes(self) -> int: ...


S = TypeVar("S", bound=_Solution)


class Level(Displayable, Portable, Generic[S]):
    """An agent of a game, who reasons about the one `below`."""

    _role: str

    def __init__(self, below: "Level[Any] | None", rules: Rules, game: Rules) -> None:
        self.below, self.rules, self.game_rules = below, rules, game
        self.level: int = 0 if below is None else below.level + 1
        self._solution: S | None = None
        self._bottom: str = self._role if below is None else below._bottom

    @property
    def _name(self) -> str:
        if self._bottom == "agent":
            return f"The {self._role} at step {self.level} above the agent"
        return f"The level-{self.level} {self._role}"

    @property
    def _title(self) -> str:
        """The name, with the literature's, which only a tower on the literal hearer has."""
        if self._bottom != "hearer":
            return self._name
        return f"{self._name} ({'LS'[self.level % 2]}{(self.level + 1) // 2})"

    @abstractmethod
    def _solve(self) -> S:
        """Compute this level, from the solution of the one below."""

    def solved(self) -> S:
        """This level's tables, after those of any level below that is not solved yet."""
        solution = self._solution
        if solution is not None:
            return solution
        pending = []
        level: Level[Any] | None = self
        while level is not None and level._solution is None:
            pending.append(level)
            level = level.below
        solved: Any = self._solution
        for level in reversed(pending):
            solved = level._solution = level._solve()
            _shelve(level, solved.nbytes)
        return self.solved() if solved is None else solved

    def _pack(self) -> Any:
        """The tower as a list, since a chain of thousands would exhaust the stack."""
        tower = []
        level: Level[Any] | None = self
        while level is not None:
            tower.append((type(level), {**vars(level), "below": None, "_solution": None}))
            level = level.below
        return tower

    def _unpack(self, state: Any) -> None:
        levels = [self, *(kind.__new__(kind) for kind, _ in state[1:])]
        for level, (_, own), below in zip(levels, state, [*levels[1:], None], strict=True):
            vars(level).update(own, below=below)


_shelf: "OrderedDict[weakref.ref[Level[Any]], int]" = OrderedDict()
_shelf_lock = threading.Lock()
_shelved = 0


def _shelve(level: Level[Any], size: int) -> None:
    """Note a large solution, and drop the oldest ones: a tall tower must not fill memory."""
    global _shelved
    if size <= _LIGHT:
        return
    with _shelf_lock:
        entry = weakref.ref(level)
        _shelved += size - _shelf.pop(entry, 0)
        _shelf[entry] = size
        while _shelved > _BUDGET and len(_shelf) > _ALWAYS_KEPT:
            oldest, freed = _shelf.popitem(last=False)
            _shelved -= freed
            if (dropped := oldest()) is not None:
                dropped._solution = None
