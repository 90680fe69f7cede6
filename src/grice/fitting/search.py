"""The search for the highest maximum: climbs from several starts, then a look around the best."""

from collections.abc import Callable, Iterator
from heapq import nlargest
from itertools import islice
from math import inf
from typing import NamedTuple

import numpy as np

from grice.fitting.climb import Summit, climb
from grice.fitting.objective import Objective, Point
from grice.maths.arrays import Array

Draw = Callable[[int], Array]
"""Gives so many random points."""

_DRAWS_A_START = 8
_MOST_STARTS = 5  # times the number asked for
_ROUGH, _FINE = 1e-3, 1e-14  # tolerances: in log density, and as a share of it
_SAME = 0.05  # climbs that end this close in log density count as agreeing
_MOST_ROUNDS = 20
_MOST_FOR_SIMPLEX = 12  # coordinates


class Search(NamedTuple):
    best: Summit
    summits: list[Summit]
    """Where each start led, highest first."""
    converged: bool

    @property
    def agreeing(self) -> int:
        return sum(summit.point.height > self.best.point.height - _SAME for summit in self.summits)


def maximise(objective: Objective, draw: Draw, known: Point, starts: int) -> Search:
    """`known` is a possible point. Starts are added while few of them agree on the maximum."""
    if not len(known.x):
        return Search(Summit(known, known.x, True), [], True)
    summits: list[Summit] = []
    for start in islice(_starts(objective, draw, known, starts), _MOST_STARTS * starts):
        summits.append(climb(objective, start, _ROUGH))
        summits.sort(key=lambda summit: -summit.point.height)
        heights = np.array([summit.point.height for summit in summits])
        peaks = 1 + np.count_nonzero(-np.diff(heights) > _SAME)
        agreeing = np.count_nonzero(heights > heights[0] - _SAME)
        if len(summits) >= starts and (peaks == 1 or agreeing >= 2 * peaks):
            break
    best = summits[0]
    for _ in range(_MOST_ROUNDS):
        best = climb(objective, best.point, _FINE * max(abs(best.point.height), 1), best.reach)
        point = _scan(objective, draw, best.point if best.smooth else _simplex(objective, best))
        gain, best = point.height - best.point.height, best._replace(point=point)
        if gain < 1e-7:
            return Search(best, summits, True)
    return Search(best, summits, False)


def _starts(objective: Objective, draw: Draw, known: Point, starts: int) -> Iterator[Point]:
    """The known point, and then from each handful any possible point or, at times, the best.

    The best alone would not do: they favour timid models, such as those with a low α.
    """
    yield known
    handfuls = (
        handful
        for _ in range(2 * _MOST_STARTS)
        for handful in np.split(draw(starts * _DRAWS_A_START), starts)
    )
    for turn, handful in enumerate(handfuls):
        possible = (point for point in map(objective.at, handful) if point.height > -inf)
        if turn % 3 == 2:
            yield from nlargest(1, possible, key=lambda point: point.height)
        else:
            yield from islice(possible, 1)


def _scan(objective: Objective, draw: Draw, point: Point) -> Point:
    """Try each coordinate over its whole range: at its bounds, and across plateaus and steps."""
    coarse, fine = draw(12), draw(400)
    stepwise = objective.slopes(point, objective.size(point.x)).gradient == 0
    for at in range(len(point.x)):
        values = [*(fine if stepwise[at] else coarse)[:, at], objective.low[at], objective.high[at]]
        for value in filter(np.isfinite, values):
            trial = objective.along(point, at, value)
            if trial.height > point.height:
                point = trial
    return point


def _simplex(objective: Objective, summit: Summit) -> Point:
    """Nelder and Mead's method, which follows kinks and slanting edges."""
    from scipy.optimize import minimize

    start, count = summit.point, len(summit.point.x)
    if count > _MOST_FOR_SIMPLEX:
        return start
    found = minimize(  # type: ignore[call-overload]
        lambda move: -objective.at(start.x + move * summit.reach, start).height,
        np.zeros(count),
        method="Nelder-Mead",
        options={
            "initial_simplex": np.vstack([np.zeros(count), 0.1 * np.eye(count)]),
            "xatol": 1e-7,
            "fatol": 1e-9,
            "adaptive": count > 2,
        },
    )
    return objective.at(start.x + found.x * summit.reach, start)
