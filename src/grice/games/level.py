"""What speakers and hearers share: a place in a tower, solved from the bottom up, on demand."""

from abc import abstractmethod
from numbers import Integral
from typing import Any, Self

from grice import limits
from grice.errors import GriceError, brief
from grice.games.family import Member
from grice.games.rules import Rules
from grice.portable import Portable
from grice.sheets import Displayable


class Level[S](Displayable, Portable):
    """An agent in a tower, who reasons about the one `below`.

    One who hears is solved by an `Interpretation`, and one who speaks by a `Policy`. That is all
    that the next level needs, so a game's agents and hand-written ones can stand in for each other.
    """

    role: str
    handwritten = False
    member: Member | None = None
    """Its game's place in a family, if it is a game's own level."""

    def __init__(self, below: Level[Any] | None, rules: Rules, game: Rules) -> None:
        self.below, self.rules, self.game_rules = below, rules, game
        self.level: int = 0 if below is None else below.level + 1
        self._solution: S | None = None
        self._bottom: str = below._bottom if below else "agent" if self.handwritten else self.role

    @classmethod
    def literal(cls, rules: Rules) -> Self:
        """A game's level 0."""
        level = cls.__new__(cls)
        Level.__init__(level, None, rules, rules)
        return level

    @classmethod
    def above(cls, below: Level[Any], member: Member) -> Self:
        """A game's own next level."""
        level = cls.__new__(cls)
        Level.__init__(level, below, below.rules, below.rules)
        level.member = member
        return level

    @property
    def _name(self) -> str:
        if self._bottom == "agent":
            return f"The {self.role} at step {self.level} above the agent"
        return f"The level-{self.level} {self.role}"

    @property
    def _title(self) -> str:
        """The name, with the literature's, which only a tower on the literal hearer has."""
        if self._bottom != "hearer":
            return self._name
        return f"{self._name} ({'LS'[self.level % 2]}{(self.level + 1) // 2})"

    def _again(self) -> Self:
        """A copy that is yet to be solved, on the same levels below."""
        level = type(self).__new__(type(self))
        vars(level).update(vars(self), _solution=None, member=None)
        return level

    @abstractmethod
    def _solve(self) -> S:
        """Compute this level, from the solution of the one below."""

    def solved(self) -> S:
        """This level's tables, after those of any level below that is not solved yet."""
        if self._solution is not None:
            return self._solution
        pending = []
        level: Level[Any] | None = self
        while level is not None and level._solution is None:
            if level.member and (known := level.member.recall((level.role, level.level))):
                level._solution = known
                break
            pending.append(level)
            level = level.below
        for level in reversed(pending):
            level._solution = level._solve()
            if level.member:
                level.member.keep((level.role, level.level), level._solution)
        assert self._solution is not None
        return self._solution

    def _pack(self) -> Any:
        """The tower as a list, since a chain of thousands would exhaust the stack."""
        tower = []
        level: Level[Any] | None = self
        while level is not None:
            tower.append((type(level), {**vars(level._again()), "below": None}))
            level = level.below
        return tower

    def _unpack(self, state: Any) -> None:
        levels = [self, *(kind.__new__(kind) for kind, _ in state[1:])]
        for level, (_, own), below in zip(levels, state, [*levels[1:], None], strict=True):
            vars(level).update(own, below=below)


def read_level(level: object, name: str, least: int) -> int:
    """A level as a user gives it to the method of that name."""
    if type(level) is int and least <= level <= limits.levels:
        return level
    if isinstance(level, float) and level.is_integer():
        level = int(level)
    if not isinstance(level, Integral) or isinstance(level, bool) or int(level) < least:
        raise GriceError(f"{name} takes a whole number, {least} or more, not {brief(level)}.")
    limits.check("levels", "This level", {"level": int(level)}, "Look for a convergence() first")
    return int(level)
