"""The first steps of a climb, by the BHHH method.

The differences that give the gradient also give each trial's *score*, the slope of its log
probability. The scores' outer product estimates the curvature, so Newton's step costs no more calls
of the model than a gradient does. Steps are damped as by Levenberg and Marquardt.
"""

from collections.abc import Iterator
from math import inf
from typing import NamedTuple

import numpy as np
lazy from scipy.optimize import lsq_linear

from grice.fitting.objective import Objective, Point
from grice.maths.arrays import Array

_MOST_STEPS, _MOST_TRIES = 30, 4
_LEVEL = 0.1  # a gain in log density
_ABSURD = -10.0  # a log probability, below which a squared score overstates the curvature


class Scored(NamedTuple):
    """The state of a point whose height is Σ counts · logs."""

    logs: Array
    counts: Array


def newton_steps(objective: Objective, point: Point) -> Iterator[tuple[Point, Array]]:
    """Ever higher points, each with rough standard errors, until the climb levels off."""
    caution, reach = 0.5, objective.size(point.x)
    for _ in range(_MOST_STEPS):
        logs, counts = point.state
        discount, size = np.maximum(logs / _ABSURD, 1), objective.size(point.x)
        scores = _scores(objective, point, 1e-7 * reach)
        gradient, weighted = scores @ counts, scores * np.sqrt(counts / discount)
        errors = 1 / np.linalg.norm(weighted, axis=1)
        reach = np.minimum(errors * counts.sum() ** 0.5, size)  # as far as one trial can tell
        if not (0 < (steepness := np.linalg.norm(gradient * reach)) < inf and reach.all()):
            return
        # The best step is the regression of ones on the scores, which QR makes a small problem.
        table = np.vstack([weighted * reach[:, None], np.sqrt(counts * discount)])
        small: Array = np.linalg.qr(table.T, "r")
        root, target = small[:, :-1], np.r_[small[:, -1], 0 * reach]
        bounds = (objective.low - point.x) / reach, (objective.high - point.x) / reach
        for _ in range(_MOST_TRIES):
            damping = (caution * steepness) ** 0.5 * np.eye(len(reach))
            step = lsq_linear(np.vstack([root, damping]), target, bounds, "bvls").x
            trial = objective.at(point.x + step * reach * (1 + 1e-9))  # to land on a bound
            if trial.height > point.height or not step.any():
                break
            caution = max(4 * caution, 1 / abs(step).max())
        if not (gain := trial.height - point.height) > 0:
            return
        kept = gain / (gradient * reach @ step - ((root @ step) ** 2).sum() / 2)
        caution *= 1 / 3 if kept > 0.5 else 2 if kept < 0.1 else 1
        while kept > 1.3 and (further := objective.at(2 * trial.x - point.x)).height > trial.height:
            trial = further
        yield trial, np.minimum(errors, size)
        if trial.height < point.height + _LEVEL:
            return
        point = trial


def _scores(objective: Objective, point: Point, steps: Array) -> Array:
    """Over [coordinate, trial]; 0 along a coordinate in which the data soon become impossible."""
    logs = point.state.logs
    scores = np.zeros((len(steps), len(logs)))
    for at, step in enumerate(np.where(point.x + steps > objective.high, -steps, steps)):
        moved = objective.moved(point, at, point.x[at] + step)
        if moved.height > -inf and len(moved.state.logs) == len(logs):
            scores[at] = (moved.state.logs - logs) / step
    return scores
