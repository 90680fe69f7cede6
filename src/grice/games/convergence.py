"""Where further reasoning changes nothing, or goes round in a cycle."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import repeat

import numpy as np

from grice.errors import PrecisionError
from grice.games.hearer import Hearer
from grice.games.speaker import Speaker
from grice.maths.arrays import Array
from grice.maths.axes import union, without
from grice.maths.logspace import IMPOSSIBLE
from grice.maths.product import Product

_CLEARLY = 1e3  # the members of a cycle differ by this many tolerances


@dataclass(frozen=True, repr=False)
class Convergence:
    """`level` is the last one that brings anything new; None if the tower has not repeated.

    Every later agent, up to the level `checked`, is like the one `period` levels below: 2 if the
    tower has settled.
    """

    level: int | None
    period: int | None
    checked: int

    @property
    def settled(self) -> bool:
        return self.period == 2

    @property
    def cycle(self) -> tuple[int, ...]:
        """The levels that repeat, in order; none if the tower has not repeated."""
        if self.level is None or self.period is None:
            return ()
        return tuple(range(self.level - self.period + 1, self.level + 1))

    def __repr__(self) -> str:
        if self.level is None:
            return f"The reasoning has not settled by level {self.checked}."
        if self.settled:
            return (
                f"Reasoning beyond level {self.level} changes nothing, up to level {self.checked}."
            )
        return (
            f"The reasoning cycles: levels {self.cycle[0]} to {self.level} repeat, up to level "
            f"{self.checked}."
        )


def find_convergence(
    speaker: Callable[[int], Speaker],
    hearer: Callable[[int], Hearer],
    first: int,
    up_to: int,
    tolerance: float,
) -> Convergence:
    """Find the cycle that the highest levels are in, and the lowest level that stays in it."""

    def habits(level: int) -> list[Product]:
        agent = speaker(level)
        rules, policy, prior = agent.rules, agent.solved(), agent.rules.world.joint
        tables = [policy.choices, *([policy.likelihood(rules.menus)] if rules.menus else [])]
        return [table * prior.anywhere(without(prior.axes, table.axes)) for table in tables]

    def beliefs(level: int) -> Product:
        solution = hearer(level).solved()
        return solution.posterior([v for v in solution.scope.variables.values() if not v.coding])

    def alike(earlier: int, later: int) -> bool:
        """Whether two speakers are alike, and so are the hearers above them."""
        return (
            abs(marks[earlier] - marks[later]) <= 2 * tolerance
            and all(map(_alike, habits(earlier), habits(later), repeat(tolerance)))
            and _alike(beliefs(earlier + 1), beliefs(later + 1), tolerance)
        )

    marks: dict[int, float] = {}
    checked = up_to
    try:
        for level in range(first, up_to + 1, 2):
            marks[level] = _mark(habits(level)[0])
            maximises = speaker(level).rules.alpha is None
            if maximises and any(alike(earlier, level) for earlier in range(level - 2, 0, -2)):
                break  # she repeats herself exactly, and so for ever
    except PrecisionError:
        checked = marks.popitem()[0] - 1 if marks else 0
    top = max(marks, default=first)
    period = next((top - level for level in range(top - 2, -1, -2) if alike(level, top)), None)
    if period is None:
        return Convergence(None, None, checked)
    if (
        period > 2
        and max(map(_gap, habits(top - 2), habits(top), strict=True)) <= _CLEARLY * tolerance
    ):
        return Convergence(None, None, checked)  # an oscillation that is dying down
    unlike = [level for level in marks if not alike(level, top - (top - level) % period)]
    start = unlike[-1] + 2 if unlike else first
    if start + period > top:
        return Convergence(None, None, checked)
    same_hearer = (
        start > 0
        and hearer(start - 1).told == hearer(start + period - 1).told
        and _alike(beliefs(start - 1), beliefs(start + period - 1), tolerance)
    )
    return Convergence(start + period - 1 - same_hearer, period, checked)


def _mark(table: Product) -> float:
    """A weighted mean of the entries, so that tables which are alike are quick to find."""
    mean: Array = table.probabilities(table.axes, ())
    for axis in reversed(table.axes):
        weights = np.random.default_rng(axis.size).random(axis.size)
        mean = mean @ (weights / weights.sum())
    return float(mean)


def _gap(old: Product, new: Product) -> float:
    axes = union([old.axes, new.axes])
    return float(np.abs(old.probabilities(axes, ()) - new.probabilities(axes, ())).max())


def _alike(old: Product, new: Product, tolerance: float) -> bool:
    """The same up to the tolerance, with the same zeros, and no tiny entry on its way up."""
    axes = union([old.axes, new.axes])
    before, after = old.part({}, axes), new.part({}, axes)
    return (
        bool(np.abs(np.exp(before) - np.exp(after)).max() <= tolerance)
        and bool(((before == IMPOSSIBLE) == (after == IMPOSSIBLE)).all())
        and bool((after <= before + np.sqrt(tolerance)).all())
    )
