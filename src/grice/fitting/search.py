"""The search for the highest maxima: L-BFGS-B from several starts, then a look around the best."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from heapq import nlargest
from itertools import islice
from math import inf
from typing import Any, NamedTuple

import numpy as np
lazy from scipy.optimize import Bounds, minimize

from grice.fitting.objective import Objective, Point, Slot, single_slots
from grice.fitting.scoring import Scored, newton_steps
from grice.maths.arrays import Array

Draw = Callable[[int], Array]
"""Gives so many random points."""

_DRAWS_A_START = 8
_MOST_STARTS = 5  # times the number asked for
_ROUGH, _FINE = 1e-3, 1e-13  # tolerances, in log density
_SAME = 0.05  # climbs that end this close in log density count as agreeing
_MOST_ROUNDS = 20
_MOST_FOR_SIMPLEX = 12  # coordinates
_MOST_UNPOOLED = 24  # coordinates; past this, the starts give all levels one value
_BISECTIONS = 30


class Maximum(NamedTuple):
    point: Point
    scale: Array
    smooth: bool
    """Whether the slope vanished. If not, the climb met a kink or an edge, or ran out of steps."""


class Search(NamedTuple):
    best: Maximum
    maxima: list[Maximum]
    """Where each start led, highest first."""
    converged: bool

    @property
    def agreeing(self) -> int:
        top = self.maxima[0].point.height if self.maxima else 0
        pooled = top if len(self.best.point.x) > _MOST_UNPOOLED else self.best.point.height
        return sum(maximum.point.height > pooled - _SAME for maximum in self.maxima)


def maximise(objective: Objective, draw: Draw, known: Sequence[Point], starts: int) -> Search:
    """`known` are possible points. Starts are added while few of them agree on the maximum."""
    if not len(known[0].x):
        return Search(Maximum(known[0], known[0].x, True), [], True)
    if len(known[0].x) > _MOST_UNPOOLED and len(objective.slots) < len(known[0].x):
        maxima = _from_pooled(objective, draw, known, starts)
    else:
        maxima = from_starts(objective, draw, known, starts)
    best = maxima[0]
    for _ in range(_MOST_ROUNDS):
        best = climb(objective, best.point, best.scale)
        point = best.point if best.smooth else _simplex(objective, best)
        point = _scan(objective, draw, point, best.scale)
        gain, best = point.height - best.point.height, best._replace(point=point)
        if gain < max(1e-7, 100 * objective.noise):
            return Search(best, maxima, True)
    return Search(best, maxima, False)


def climb(
    objective: Objective,
    point: Point,
    scale: Array = None,
    tolerance: float = _FINE,
    found: Sequence[Maximum] = (),
) -> Maximum:
    """Run L-BFGS-B on scaled coordinates, and again with new scales while that gains anything.

    One from a new start, which has no `scale`, begins with Newton's steps if there are scores.
    A climb that comes within a standard error of a maximum already `found` ends there.
    """
    if scale is None:
        scale = objective.size(point.x)
        for step in newton_steps(objective, point) if isinstance(point.state, Scored) else ():
            point, scale = step
            if arrived := _arrival(point, scale, found):
                return arrived
    low, high, slope = objective.low, objective.high, 0.0
    for _ in range(_MOST_ROUNDS if len(point.x) else 0):
        scale = objective.scale(point, scale)
        least = max(tolerance, 10 * objective.noise, 1e-15 * abs(point.height))
        run = _Run(objective, point, scale, low, high, found)
        slope, gain, point = run.minimise(least), run.best.height - point.height, run.best
        if run.arrived:
            return run.arrived
        fenced = low is not objective.low
        low, high = objective.low, objective.high
        if run.impossible is not None and not fenced and slope**2 > 4 * least:
            low, high = _fence(objective, point, run.impossible)
        elif gain < max(least, 1e-9):
            break
    return Maximum(point, scale, slope < 0.02)


def _arrival(point: Point, scale: Array, found: Sequence[Maximum]) -> Maximum | None:
    for other in found:
        near = abs(point.x - other.point.x) < np.minimum(other.scale, scale) / 2
        if near.all() and 0 <= other.point.height - point.height < 0.5:
            return other
    return None


class _Ended(Exception):
    """A run has reached a known maximum, or its next step could gain only rounding error."""


class _Run:
    """One run of L-BFGS-B, which keeps the best point that it sees."""

    def __init__(
        self,
        objective: Objective,
        start: Point,
        scale: Array,
        low: Array,
        high: Array,
        found: Sequence[Maximum],
    ) -> None:
        self._objective, self._start, self._scale, self._found = objective, start, scale, found
        self._low, self._high = low, high
        self._bounds = (low - start.x) / scale, (high - start.x) / scale
        self.best, self._at, self._slopes = start, np.zeros(len(scale)), np.zeros(len(scale))
        self.impossible: Array = None
        self.arrived: Maximum | None = None

    def minimise(self, tolerance: float) -> float:
        """Gives the steepest slope that is left, in standard errors."""
        options: Any = {"gtol": (2 * tolerance) ** 0.5 / 4, "ftol": 0, "maxls": 12, "maxcor": 30}
        options["maxiter"] = 30 + 4 * len(self._objective.slots)
        bounds = Bounds(*self._bounds)
        with suppress(_Ended):
            loss = partial(self._loss, min(tolerance, max(10 * self._objective.noise, 1e-9)))
            minimize(loss, self._at, (), "L-BFGS-B", True, bounds=bounds, options=options)
        return float(abs(np.clip(self._at + self._slopes, *self._bounds) - self._at).max())

    def _loss(self, least: float, z: Array) -> tuple[float, Array]:
        x = np.where(z <= self._bounds[0], self._low, self._start.x + z * self._scale)
        x = np.where(z >= self._bounds[1], self._high, x)
        expected = abs(self._slopes @ (z - self._at))
        if z.any() and expected < least:
            raise _Ended
        point = self._objective.at(x, self.best) if z.any() else self._start
        if not point.height > self.best.height - 10 * expected - 1:
            # Impossible, or nearly: tell the line search of a parabola, so that it steps back.
            self.impossible = point.x if point.height == -inf else self.impossible
            return self._start.height - self.best.height + expected, 3 * self._slopes
        slopes = self._objective.gradient(point, self._scale) * self._scale
        if point.height >= self.best.height:
            self.best, self._at, self._slopes = point, z.copy(), slopes
            if arrived := _arrival(point, self._scale, self._found):
                self.arrived = arrived
                raise _Ended
        return self._start.height - point.height, -slopes


def _fence(objective: Objective, point: Point, impossible: Array) -> tuple[Array, Array]:
    """Bounds that stop each coordinate short of where it alone makes the data impossible."""
    low, high = objective.low.copy(), objective.high.copy()
    for slot in objective.slots:
        at = slot.places

        def possible(values: Array, slot: Slot = slot) -> Array:
            return objective.gains(point, objective.moved(point, slot.places, values), slot) > -inf

        safe, unsafe = point.x[at], impossible[at]
        if (blocked := ~possible(unsafe)).any():
            for _ in range(_BISECTIONS // 5 if objective.noise else _BISECTIONS):
                middle = np.where(blocked, (safe + unsafe) / 2, safe)
                fine = possible(middle)
                safe, unsafe = np.where(fine, middle, safe), np.where(fine, unsafe, middle)
            low[at] = np.where(blocked & (impossible[at] < point.x[at]), safe, low[at])
            high[at] = np.where(blocked & (impossible[at] > point.x[at]), safe, high[at])
    return low, high


def from_starts(
    objective: Objective, draw: Draw, known: Sequence[Point], starts: int
) -> list[Maximum]:
    """Where each start leads, roughly, the highest first."""
    maxima: list[Maximum] = []
    for start in islice(_starts(objective, draw, known, starts), _MOST_STARTS * starts):
        distinct = list({id(maximum): maximum for maximum in maxima if maximum.smooth}.values())
        maxima.append(climb(objective, start, None, _ROUGH, distinct))
        maxima.sort(key=lambda maximum: -maximum.point.height)
        heights = np.array([maximum.point.height for maximum in maxima])
        peaks = 1 + np.count_nonzero(-np.diff(heights) > _SAME)
        agreeing = np.count_nonzero(heights > heights[0] - _SAME)
        if len(maxima) >= starts and (peaks == 1 or agreeing >= 2 * peaks):
            break
    return maxima


def _starts(
    objective: Objective, draw: Draw, known: Sequence[Point], starts: int
) -> Iterator[Point]:
    """The known points, and then from each handful any possible point or, at times, the best.

    The best alone would not do: they favour timid models, such as those with a low α.
    """
    yield from known
    each = 3 if objective.noise else _DRAWS_A_START
    handfuls = (h for _ in range(2 * _MOST_STARTS) for h in np.split(draw(starts * each), starts))
    for turn, handful in enumerate(handfuls):
        possible = (point for point in map(objective.at, handful) if point.height > -inf)
        if turn % 3 == 2 or objective.noise:
            yield from nlargest(1, possible, key=lambda point: point.height)
        else:
            yield from islice(possible, 1)


def _from_pooled(
    objective: Objective, draw: Draw, known: Sequence[Point], starts: int
) -> list[Maximum]:
    """Search with one value for all levels, and then let each level go its own way."""
    firsts, owners = (
        [slot.places[0] for slot in objective.slots],
        np.empty(len(known[0].x), np.intp),
    )
    for at, slot in enumerate(objective.slots):
        owners[slot.places] = at

    def terms(x: Array, _: Point | None) -> tuple[Array, None]:
        return np.full((1, 1), objective.at(x[owners]).height), None

    pooled = Objective(
        terms, objective.low[firsts], objective.high[firsts], single_slots(len(firsts))
    )
    tied = [point for point in (pooled.at(p.x[firsts]) for p in known) if point.height > -inf]
    found = from_starts(pooled, lambda n: draw(n)[:, firsts], tied, starts) if tied else []
    points = {id(maximum): objective.at(maximum.point.x[owners]) for maximum in found}
    distinct = {round(point.height): point for point in reversed(points.values())}
    chosen = nlargest(3, distinct.values(), key=lambda point: point.height)
    chosen += [point for point in known if (point.x != point.x[firsts][owners]).any()]
    size = objective.size(known[0].x)
    maxima = [climb(objective, _scan(objective, draw, p, size), None, _ROUGH) for p in chosen]
    return sorted(maxima, key=lambda maximum: -maximum.point.height)


def _scan(objective: Objective, draw: Draw, point: Point, scale: Array) -> Point:
    """Try each coordinate over its whole range: at its bounds, and across plateaus and steps.

    The coordinates of one level, such as a participant's, are also tried together.
    """
    # Over the usual step, a smooth maximum may be level too, to the last digit.
    drawn, stepwise = draw(400), objective.gradient(point, 100 * scale) == 0
    ends = np.array([objective.low, objective.high])
    together: dict[bytes, list[Slot]] = {}
    trials: list[tuple[Sequence[Slot], Array]] = []
    for slot in objective.slots:
        count = len(drawn) if stepwise[slot.places].all() else 12
        trials.append(
            ([slot], np.vstack([drawn[: count // 6 if objective.noise else count], ends]))
        )
        if len(slot.places) > 1:
            together.setdefault(slot.levels.tobytes(), []).append(slot)
    for slots, candidates in [*((slots, drawn[:48]) for slots in together.values()), *trials]:
        at = np.array([slot.places for slot in slots])
        values, best = point.x[at], np.zeros(at.shape[1])
        for candidate in candidates[:, at]:
            if np.isfinite(candidate).all():
                gains = objective.gains(point, objective.moved(point, at, candidate), slots[0])
                values, best = np.where(gains > best, candidate, values), np.maximum(gains, best)
        if best.any() and (trial := objective.moved(point, at, values)).height > point.height:
            point = trial
    return point


def _simplex(objective: Objective, maximum: Maximum) -> Point:
    """Nelder and Mead's method, which follows kinks and slanting edges."""
    start, count = maximum.point, len(maximum.point.x)
    if count > _MOST_FOR_SIMPLEX:
        return start
    found = minimize(  # type: ignore[call-overload]
        lambda move: -objective.at(start.x + move * maximum.scale, start).height,
        np.zeros(count),
        method="Nelder-Mead",
        options={
            "initial_simplex": np.vstack([np.zeros(count), np.eye(count)]),
            "xatol": 1e-2 if objective.noise else 1e-6,
            "fatol": max(1e-9, 100 * objective.noise),
            "adaptive": count > 2,
        },
    )
    return objective.at(start.x + found.x * maximum.scale, start)
