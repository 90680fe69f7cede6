"""A log density as a sum of terms, and its numerical derivatives.

A *slot* is one coordinate of a parameter at all its levels. Each term depends on at most one of
those levels, so one evaluation gives the slope at all of them: 200 participants with a parameter of
their own cost no more evaluations than one.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations
from math import inf, isfinite
from typing import Any, NamedTuple

import numpy as np
lazy from scipy.sparse import coo_array

from grice.fitting.observations import FLOOR, add_up, floored
from grice.maths.arrays import Array, namespace
from grice.maths.logspace import logsumexp, normalise


class Point(NamedTuple):
    x: Array
    height: float
    """The objective there: −∞ if anything is impossible or undefined."""
    terms: Array
    state: Any = None
    """Whatever else its evaluation found."""


class Slot(NamedTuple):
    places: Array
    """Its coordinate at each level."""
    levels: Array
    """The level on which each term depends; one past the last for none."""


class Mixture(NamedTuple):
    """Σ over units of log Σ over types of exp Σ over the unit's terms."""

    units: Array
    """The unit of each term. Terms outside all units are in one more, and count once."""
    size: int
    """How many units there are."""

    def joint(self, terms: Array) -> Array:
        """Over [unit, type], from terms over [type, term]."""
        once = np.zeros((self.size + 1, len(terms)))
        once[-1, 1:] = -inf
        return add_up(terms, self.units, self.size + 1).T + once

    def total(self, terms: Array) -> Array:
        if len(terms) == 1:
            return terms.sum()
        undefined = namespace(terms).where((terms != terms).any(), np.nan, 0.0)
        return logsumexp(self.joint(terms)).sum() + undefined


_UNMIXED = Mixture(np.zeros(1, np.intp), 0)


@dataclass(frozen=True)
class Objective:
    terms: Callable[[Array, Point | None], tuple[Array, Any]]
    """The terms over [type, term] and the state, given a point nearby if there is one."""
    low: Array
    high: Array
    slots: Sequence[Slot]
    mixture: Mixture = _UNMIXED
    noise: float = 0.0
    """The error of a height, if that is more than rounding."""

    def at(self, x: Array, near: Point | None = None) -> Point:
        x = np.minimum(np.maximum(x, self.low), self.high)
        terms, state = self.terms(x, near)
        height = float(self.mixture.total(terms))
        return Point(x, height if isfinite(height) else -inf, terms, state)

    def moved(self, point: Point, places: Array, values: Array) -> Point:
        x = point.x.copy()
        x[places] = values
        return self.at(x, point)

    def size(self, x: Array) -> Array:
        """What counts as a long way, for each coordinate."""
        return np.minimum(self.high - self.low, np.maximum(abs(x), 1))

    def gains(self, point: Point, other: Point, slot: Slot) -> Array:
        """For each level, what the height gains if that level alone takes the other's values."""
        count = len(slot.places)
        if count == 1:
            return np.array([other.height - point.height])
        if len(point.terms) == 1:
            gains = add_up(other.terms[0] - point.terms[0], slot.levels, count + 1)
        else:
            before, after = floored(point.terms), floored(other.terms)
            pairs, codes = np.unique(
                self.mixture.units * (count + 1) + slot.levels, return_inverse=True
            )
            shares = normalise(self.mixture.joint(before))[pairs // (count + 1)]
            changed = logsumexp(shares + add_up(after - before, codes, len(pairs)).T)[:, 0]
            gains = add_up(
                np.where(changed < FLOOR / 2, -inf, changed), pairs % (count + 1), count + 1
            )
        return np.where(np.isfinite(gains), gains, -inf)[:count]

    def gradient(self, point: Point, scale: Array) -> Array:
        """One-sided differences, taken on whichever side is possible."""
        steps = np.maximum(3 * self._noise(point) ** 0.5 * scale, 1e-13 * abs(point.x))
        gradient = np.zeros(len(point.x))
        for slot in self.slots:
            at = slot.places
            step = np.where(point.x[at] + steps[at] > self.high[at], -steps[at], steps[at])
            slopes = self._slopes(point, slot, step)
            if not np.isfinite(slopes).all():
                slopes = np.where(np.isfinite(slopes), slopes, self._slopes(point, slot, -step))
            gradient[at] = np.where(np.isfinite(slopes), slopes, 0)
        return gradient

    def scale(self, point: Point, guess: Array) -> Array:
        """Each coordinate's standard error with the others held still, or else its size."""
        scale, size = guess.copy(), self.size(point.x)
        for slot in self.slots:
            at = slot.places
            for _ in range(8):
                share = max(0.03, self._wide(point))
                step = np.clip(share * scale[at], 1e-11 * abs(point.x[at]), size[at] / 4)
                up, down = (self._slopes(point, slot, side * step) for side in (1, -1))
                bend = (down - up) / step
                if not np.isfinite(bend).all():
                    near, side = (
                        np.where(np.isfinite(up), up, down),
                        np.where(np.isfinite(up), 1, -1),
                    )
                    aside = 2 * (near - self._slopes(point, slot, 2 * side * step)) / step
                    bend = np.where(np.isfinite(bend), bend, aside)
                found = np.where(
                    np.isfinite(bend), np.minimum(abs(bend) ** -0.5, size[at]), scale[at] / 30
                )
                settled = ((scale[at] < 10 * found) & (found < 30 * scale[at])).all()
                scale[at] = found
                if settled:
                    break
        return scale

    def curvature(self, point: Point, scale: Array, free: Array) -> Array:
        """Minus the Hessian in the `free` coordinates; not finite next to the impossible."""
        steps = free * np.minimum(self._wide(point) * scale, (self.high - self.low) / 8)
        inward = steps * (1.0 * (point.x - steps < self.low) - (point.x + steps > self.high))
        if not inward.any():
            return self.derivatives(point, steps)[1].toarray()
        near, far = (
            self.derivatives(self.at(point.x + n * inward, point), steps)[1] for n in (1, 2)
        )
        return (2 * near - far).toarray()

    def derivatives(self, point: Point, steps: Array) -> tuple[Array, Any]:
        """The gradient and the sparse curvature, by central differences. A step of 0 gives 0."""
        steps, size, units = (point.x + steps) - point.x, len(point.x), self.mixture.units
        slots = [slot for slot in self.slots if steps[slot.places].any()]
        mixed = len(point.terms) > 1
        shares = np.exp(normalise(self.mixture.joint(point.terms))).T if mixed else np.ones((1, 1))
        weights = shares[:, units] if mixed else shares

        def differences(*moving: Slot) -> tuple[Array, Array]:
            at = np.concatenate([slot.places for slot in moving])
            up, down = (
                np.where(weights > 0, self.moved(point, at, point.x[at] + s).terms - point.terms, 0)
                for s in (steps[at], -steps[at])
            )
            return (up - down) / 2, -(up + down)

        # Whatever depends on no level of a slot goes to a spare coordinate, which is dropped.
        places = [np.append(slot.places, size)[slot.levels] for slot in slots]
        per_step = np.append(np.where(steps > 0, 1 / np.where(steps > 0, steps, 1), 0), 0)
        firsts, seconds = zip(*map(differences, slots), strict=True) if slots else ((), ())
        entries = [(at, at, second) for at, second in zip(places, seconds, strict=True)]
        for i, j in combinations(range(len(slots)), 2):
            cross = (differences(slots[i], slots[j])[1] - seconds[i] - seconds[j]) / 2
            entries += [(places[i], places[j], cross), (places[j], places[i], cross)]
        if not entries:
            return np.zeros(size), coo_array((size, size)).tocsr()
        rows, columns = (np.concatenate([entry[n] for entry in entries]) for n in (0, 1))
        bends = np.concatenate([(entry[2] * weights).sum(axis=0) for entry in entries])
        factors = per_step[rows] * per_step[columns]
        bends = np.where(factors > 0, bends * factors, 0)
        curvature = coo_array((bends, (rows, columns)), (size + 1, size + 1)).tocsr()
        at = np.concatenate(places)
        slopes = np.where(per_step[at] > 0, np.concatenate(firsts, axis=1) * per_step[at], 0)
        each = np.tile(weights, len(slots)) if mixed else weights
        if mixed:  # less the variance of the slopes over each unit's types
            owners, shape = np.tile(units, len(slots)), (shares.shape[1], size + 1)
            mean = coo_array(((slopes * each).sum(axis=0), (owners, at)), shape).tocsr()
            curvature = curvature + mean.T @ mean
            for slope in slopes * np.sqrt(each):
                own = coo_array((slope, (owners, at)), shape).tocsr()
                curvature = curvature - own.T @ own
        return add_up((slopes * each).sum(axis=0), at, size + 1)[:size], curvature[:size, :size]

    def _slopes(self, point: Point, slot: Slot, step: Array) -> Array:
        """NaN where the step would leave the bounds."""
        at = slot.places
        values = point.x[at] + step
        if not (inside := (self.low[at] <= values) & (values <= self.high[at])).any():
            return np.full(len(at), np.nan)
        gains = self.gains(point, self.moved(point, at, values), slot)
        return np.where(inside, gains / (values - point.x[at]), np.nan)

    def _noise(self, point: Point) -> float:
        return max(self.noise, 1e-15 * max(abs(point.height), 10))

    def _wide(self, point: Point) -> float:
        """The step for a second difference, in standard errors."""
        return float((1e3 * self._noise(point)) ** 0.25)


def single_slots(count: int) -> list[Slot]:
    """For an objective that is one term."""
    return [Slot(np.array([at]), np.zeros(1, np.intp)) for at in range(count)]


@dataclass(frozen=True)
class Summed(Objective):
    """log Σ exp of several objectives of the same coordinates. Its state is their points."""

    parts: Sequence[Objective] = ()

    @staticmethod
    def of(parts: Sequence[Objective]) -> Summed:
        def terms(x: Array, near: Point | None) -> tuple[Array, Any]:
            points = [part.at(x, near and near.state[at]) for at, part in enumerate(parts)]
            return logsumexp(np.array([[point.height for point in points]])), points

        first = parts[0]
        return Summed(terms, first.low, first.high, first.slots, noise=first.noise, parts=parts)

    def gradient(self, point: Point, scale: Array) -> Array:
        return sum(share * part.gradient(own, scale) for share, part, own in self._shares(point))

    def scale(self, point: Point, guess: Array) -> Array:
        _, part, own = max(self._shares(point), key=lambda each: each[0])
        return part.scale(own, guess)

    def curvature(self, point: Point, scale: Array, free: Array) -> Array:
        mean, total = self.gradient(point, scale), 0.0
        for share, part, own in self._shares(point):
            slopes = free * (part.gradient(own, scale) - mean)
            total = total + share * (part.curvature(own, scale, free) - np.outer(slopes, slopes))
        return total

    def _shares(self, point: Point) -> list[tuple[float, Objective, Point]]:
        shares = np.exp([own.height - point.height for own in point.state])
        return [
            each for each in zip(shares, self.parts, point.state, strict=True) if each[0] > 1e-12
        ]
