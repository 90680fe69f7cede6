"""Where further reasoning changes nothing, or goes round in a cycle."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import repeat

import numpy as np

from grice.games.hearer import Hearer
from grice.games.speaker import Speaker
from grice.maths.arrays import Array
from grice.maths.axes import union
from grice.maths.logspace import IMPOSSIBLE
from grice.maths.product import Product

_CLEARLY = 1e3  # the members of a cycle differ by this many tolerances


@dataclass(frozen=True, repr=False)
class Convergence:
    """`level` is the last one that brings anything new; None if the tower has not repeated.

    Every later agent is like the one `period` levels below: 2 if the tower has settled.
    """

    level: int | None
    period: int | None
    checked: int

    @property
    def settled(self) -> bool:
        return self.period == 2

    @property
    def cycle(self) -> tuple[int, ...]:
        """The levels that repeat for ever, in order; none if the tower has not repeated."""
        if self.level is None or self.period is None:
            return ()
        return tuple(range(self.level - self.period + 1, self.level + 1))

    def __repr__(self) -> str:
        if self.level is None:
            return f"The reasoning has not settled by level {self.checked}."
        if self.settled:
            return f"Reasoning beyond level {self.level} changes nothing."
        return f"The reasoning cycles: levels {self.cycle[0]} to {self.level} repeat for ever."


def find_convergence(
    speaker: Callable[[int], Speaker],
    hearer: Callable[[int], Hearer],
    first: int,
    up_to: int,
    tolerance: float,
) -> Convergence:
    """Look for a speaker who is like an earlier one, and so is to the hearer above her."""

    def habits(level: int) -> list[Product]:
        agent = speaker(level)
        rules, policy = agent.rules, agent.solved()
        tables = [policy.choices, *([policy.likelihood(rules.menus)] if rules.menus else [])]
        return [table * rules.world.joint.support.keep(table.axes).support for table in tables]

    def beliefs(level: int) -> Product:
        solution = hearer(level).solved()
        return solution.posterior([v for v in solution.scope.variables.values() if not v.coding])

    levels = range(first, up_to + 1, 2)
    marks = np.empty(len(levels))
    for at, level in enumerate(levels):
        tables = habits(level)
        marks[at] = _mark(tables[0])
        for earlier in np.flatnonzero(np.abs(marks[:at] - marks[at]) <= 2 * tolerance)[::-1]:
            before = levels[earlier]
            if not all(map(_alike, habits(before), tables, repeat(tolerance))):
                continue
            if not _alike(beliefs(before + 1), beliefs(level + 1), tolerance):
                continue  # the belief after a rare utterance is still moving
            step = max(map(_gap, habits(level - 2), tables))
            if level - before > 2 and step <= _CLEARLY * tolerance:
                continue  # an oscillation that is dying down
            same_hearer = (
                before > 0
                and hearer(before - 1).told == hearer(level - 1).told
                and _alike(beliefs(before - 1), beliefs(level - 1), tolerance)
            )
            return Convergence(level - 1 - same_hearer, level - before, level)
    return Convergence(None, None, up_to)


def _mark(table: Product) -> float:
    """A weighted mean of the entries, so that tables which are alike are quick to find."""
    mean: Array = table.exp(table.axes)
    for axis in reversed(table.axes):
        weights = np.random.default_rng(axis.size).random(axis.size)
        mean = mean @ (weights / weights.sum())
    return float(mean)


def _gap(old: Product, new: Product) -> float:
    axes = union([old.axes, new.axes])
    return float(np.abs(old.exp(axes) - new.exp(axes)).max())


def _alike(old: Product, new: Product, tolerance: float) -> bool:
    """The same up to the tolerance, with the same zeros, and no tiny entry on its way up."""
    axes = union([old.axes, new.axes])
    before, after = old.logs(axes), new.logs(axes)
    return (
        _gap(old, new) <= tolerance
        and bool(((before == IMPOSSIBLE) == (after == IMPOSSIBLE)).all())
        and bool((after <= before + np.sqrt(tolerance)).all())
    )
