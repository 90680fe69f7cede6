"""A log density as a sum of terms, each of a few coordinates, and its numerical derivatives."""

from collections.abc import Callable, Sequence
from itertools import combinations
from math import inf, isfinite
from typing import NamedTuple

import numpy as np

from grice.maths.arrays import Array

# Steps for differences, as shares of a coordinate's `reach`.
_FIRST_STEP, _SECOND_STEP = 1e-7, 3e-4
_ABSURD = 10.0  # minus a log probability


class Term(NamedTuple):
    """weights · logs(x[places]), where `logs` has a log probability for each kind of trial."""

    places: Array
    logs: Callable[[Array], Array]
    weights: Array
    is_data: bool = True


class Point(NamedTuple):
    x: Array
    height: float
    """The objective there: −∞ if anything is impossible or undefined."""
    logs: Sequence[Array]


class Slopes(NamedTuple):
    gradient: Array
    information: Array
    """The scores' outer product, which near a maximum estimates minus the Hessian (BHHH)."""
    reach: Array
    """How far each coordinate moves before a typical log probability changes by 1."""


class Objective:
    """Only the terms that a move touches are computed again, so that many participants, each with
    parameters of her own, cost no more apiece than one."""

    def __init__(self, terms: Sequence[Term], low: Array, high: Array) -> None:
        self.terms, self.low, self.high = terms, low, high

    def at(self, x: Array, near: Point | None = None) -> Point:
        x = np.clip(x, self.low, self.high)
        moved = None if near is None else x != near.x
        logs = [
            near.logs[n] if near and not moved[term.places].any() else term.logs(x[term.places])  # type: ignore[index]
            for n, term in enumerate(self.terms)
        ]
        height = float(sum(t.weights @ part for t, part in zip(self.terms, logs, strict=True)))
        return Point(x, height if isfinite(height) else -inf, logs)

    def along(self, point: Point, coordinate: int, value: float) -> Point:
        """The point with one coordinate changed."""
        x = point.x.copy()
        x[coordinate] = value
        return self.at(x, point)

    def size(self, x: Array) -> Array:
        """What counts as a long way, for each coordinate."""
        return np.minimum(self.high - self.low, np.maximum(abs(x), 1))

    def slopes(self, point: Point, reach: Array) -> Slopes:
        """One-sided differences, taken on whichever side is possible."""
        count = len(point.x)
        gradient, information, trials = np.zeros(count), np.zeros((count, count)), np.zeros(count)
        steps = np.maximum(_FIRST_STEP * reach, 1e-12 * abs(point.x))
        for term, logs in zip(self.terms, point.logs, strict=True):
            scores = np.zeros((len(term.places), len(logs)))
            for at, place in enumerate(term.places):
                for step in (steps[place], -steps[place]):
                    x = point.x[term.places]
                    x[at] += step
                    if self.low[place] <= x[at] <= self.high[place]:
                        change = term.logs(x) - logs
                        if np.isfinite(change).all():
                            scores[at] = change / (x[at] - point.x[place])
                            break
            gradient[term.places] += scores @ term.weights
            # Where a trial is all but impossible, its squared score far overstates the curvature.
            weights = term.weights / np.maximum(-logs / _ABSURD, 1)
            information[np.ix_(term.places, term.places)] += scores * weights @ scores.T
            trials[term.places] += (scores != 0) @ term.weights
        spread = np.sqrt(np.diag(information) / np.maximum(trials, 1))
        return Slopes(gradient, information, 1 / np.maximum(spread, 1 / self.size(point.x)))

    def curvature(self, point: Point, reach: Array, free: Array) -> Array:
        """Minus the Hessian in the `free` coordinates; not finite next to the impossible."""
        steps = np.minimum(_SECOND_STEP * reach, (self.high - self.low) / 8)
        inward = free * steps * (1.0 * (point.x - steps < self.low) - (point.x + steps > self.high))
        if not inward.any():
            return self._curvature(point.x, steps, free)
        near, far = (self._curvature(point.x + n * inward, steps, free) for n in (1, 2))
        return 2 * near - far

    def _curvature(self, x: Array, steps: Array, free: Array) -> Array:
        total = np.zeros((len(x), len(x)))
        for term in self.terms:
            own = np.flatnonzero(free[term.places])
            places, centre = term.places[own], x[term.places]
            moves = np.diag(steps[term.places])[own]
            middle = 2 * term.logs(centre)

            def bend(
                move: Array, term: Term = term, centre: Array = centre, middle: Array = middle
            ) -> float:
                ends = term.logs(centre + move) + term.logs(centre - move)
                return float(term.weights @ (middle - ends))

            bends = np.diag([bend(move) for move in moves]).reshape(len(own), len(own))
            for i, j in combinations(range(len(own)), 2):
                both = bend(moves[i] + moves[j])
                bends[i, j] = bends[j, i] = (both - bends[i, i] - bends[j, j]) / 2
            total[np.ix_(places, places)] += bends / np.outer(steps[places], steps[places])
        return total
