"""The density of the shared parameters, with the individual effects integrated out.

    ∫ p(data, θ, u) du ≈ p(data, θ, û) · (2π)^(n/2) / √det H

where û maximises it given θ, and H is the curvature there (Laplace's approximation). If all
effects belong to participants who have types, that is done under each type, and the types are then
summed out. If others cross them, the types are summed out first.
"""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from functools import partial
from math import inf, pi
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
lazy from scipy.linalg import cho_factor, cho_solve
lazy from scipy.sparse import diags_array
lazy from scipy.sparse.linalg import splu

from grice import limits
from grice.fitting.density import Density
from grice.fitting.objective import Objective, Point, single_slots
from grice.fitting.observations import FLOOR, add_up
from grice.fitting.search import Maximum, Search, from_starts, maximise
from grice.maths.arrays import Array
from grice.maths.logspace import logsumexp, normalise

_NOISE = 1e-7
_STEP = 1e-2  # for differences, in standard errors
_MOST_STEPS = 60
_MOST_FOLLOWED = 4


class Effects(NamedTuple):
    """The likeliest effects, given the other parameters."""

    point: Point
    scale: Array
    curvature: Any
    widths: Array
    """What each one adds to the log density when it is integrated out."""
    height: float
    """The log density then."""
    types: Array = None
    parts: Sequence[Any] = ()
    """The same under each type."""


_VECTORS = attrgetter("point.x"), attrgetter("scale"), attrgetter("widths")


class Marginal:
    """`objective` is over the coordinates `outer`: all but those of the effects."""

    def __init__(self, density: Density, effects: Collection[str]) -> None:
        self.density, blocks = density, density.space.blocks
        self.effects = [block for block in blocks if block.name in effects]
        self.inner = density.places(self.effects)
        self.outer = density.places([block for block in blocks if block.name not in effects])
        if not self.effects:
            self.objective = density.objective()
            return
        sizes = dict.fromkeys(("effects", "effects again"), len(self.inner))
        limits.check("cells", "The covariance of the effects", sizes, "Fit fewer of them")
        self._slots = density.slots(self.effects)
        self._alone = [density.of_type(at) for at in range(len(density.cases))]
        self._units = np.concatenate(
            [density.units(block).repeat(block.places.shape[1]) for block in self.effects]
        )
        self._nested = bool((self._units < density.mixture.size).all())
        low, high = (end[self.outer] for end in density.box)
        self.objective = Objective(self._terms, low, high, single_slots(len(low)), noise=_NOISE)

    def draw(self, generator: np.random.Generator, count: int) -> Array:
        density, space = self.density, self.density.space
        points = space.draw(generator, count, density.free)
        for x in points if np.isnan(points[0, self.outer]).any() else ():
            try:
                x[:] = space.complete(x, density.cases[0], density.free)
            except Exception:
                x[np.isnan(x)] = 0
        return points[:, self.outer]

    def search(self, known: Sequence[Point], starts: int, generator: np.random.Generator) -> Search:
        """Each value here takes a search of its own, so the many starts are made with every
        effect at the middle of its prior, and only the places to which they lead are followed up.
        """
        draw = partial(self.draw, generator)
        if self.effects and (found := self._pooled(starts, generator)):
            given = any(block.spec.start is not None for block in self.density.space.blocks)
            known = [*found, *known[0 if given else 1 :]]
            return maximise(self.objective, draw, known, len(known))
        return maximise(self.objective, draw, known, starts)

    def first_possible(self, points: Sequence[Array]) -> Point | None:
        tried = (self.objective.at(x[self.outer]) for x in points)
        return next((point for point in tried if point.height > -inf), None)

    def whole(self, point: Point) -> Array:
        """All the coordinates."""
        return self._joined(point.x, point.state.point.x) if self.effects else point.x

    def types(self, point: Point) -> Array:
        """The log probability of each type, over [type, unit]."""
        found = point.state.types if self.effects else None
        return self.density.types(self.whole(point)) if found is None else found

    def covariance(self, point: Point, outer: Array) -> Array:
        """That of all the coordinates, from that of the outer ones."""
        if not self.effects:
            return outer
        slopes = np.zeros((self.density.space.size, len(self.outer)))
        for at, error in enumerate(np.sqrt(np.diag(outer))):
            for step in (0.1 * error, -0.1 * error):
                moved = self.objective.moved(point, at, point.x[at] + step)
                if moved.height > -inf and moved.x[at] != point.x[at]:
                    slopes[:, at] = (self.whole(moved) - self.whole(point)) / (moved.x - point.x)[
                        at
                    ]
                    break
        covariance = slopes @ outer @ slopes.T
        covariance[np.ix_(self.inner, self.inner)] += np.linalg.inv(point.state.curvature.toarray())
        return covariance

    def _pooled(self, starts: int, generator: np.random.Generator) -> list[Point]:
        """That search is in unbounded coordinates, where a spread's own prior keeps it off 0."""
        space, first = self.density.space, self.density.cases[0]
        omitted = [b.name for b in space.blocks if b in self.effects or not b.prior.proper]
        names = [block.name for block in space.blocks]
        density = Density(self.density.problem, self.density.branch, names, omitted)

        def whole(outer: Array) -> Array:
            return space.complete(self._joined(outer, np.nan), first, names)

        def terms(outer: Array, _: Point | None) -> tuple[Array, Any]:
            with suppress(Exception):
                return density.scored(whole(outer))
            return np.full((1, 1), -inf), None

        def draw(count: int) -> Array:
            return np.nan_to_num(space.draw(generator, count, names)[:, self.outer])

        ends = np.full(len(self.outer), inf)
        pooled = Objective(terms, -ends, ends, single_slots(len(ends)))
        found: list[Maximum] = []
        for one in from_starts(pooled, draw, [], starts) if len(ends) else ():
            if all((abs(one.point.x - o.point.x) > one.scale + o.scale).any() for o in found):
                found.append(one)
        points = [space.bounded(whole(each.point.x), self.density.free) for each in found]
        tried = (self.objective.at(x[self.outer]) for x in points[:_MOST_FOLLOWED])
        return [point for point in tried if point.height > -inf]

    def _joined(self, outer: Array, inner: Array) -> Array:
        x = np.empty(self.density.space.size)
        x[self.outer], x[self.inner] = outer, inner
        return x

    def _terms(self, outer: Array, near: Point | None) -> tuple[Array, Effects | None]:
        before, found = near and near.state, None
        if len(self._alone) > 1 and (self._nested or not before):
            before = self._by_type(outer, before)
        if len(self._alone) > 1 and self._nested:
            found = before
        else:
            found = self._likeliest(self.density, outer, before, None)
        return np.full((1, 1), found.height if found else -inf), found

    def _likeliest(
        self, density: Density, outer: Array, before: Effects | None, floor: float | None
    ) -> Effects | None:
        ends = np.full(len(self.inner), inf)
        inner = Objective(
            lambda u, _: (density.terms(self._joined(outer, u), floor), None),
            -ends,
            ends,
            self._slots,
            density.mixture,
        )
        if before and (found := _newton(inner, inner.at(before.point.x), before.scale)):
            return found
        try:
            x = density.space.complete(self._joined(outer, np.nan), density.cases[0], density.free)
        except Exception:
            return None
        return _newton(inner, inner.at(x[self.inner]), np.full(len(ends), 0.1))

    def _by_type(self, outer: Array, before: Effects | None) -> Effects | None:
        """Integrate under each type, and keep for each unit the effects of its likeliest type."""
        mixture, parts = self.density.mixture, []
        for at, density in enumerate(self._alone):
            start = before.parts[at] if before and before.parts else None
            if not (part := self._likeliest(density, outer, start, FLOOR)):
                return None
            parts.append(part)
        joint = mixture.joint(np.concatenate([part.point.terms for part in parts]))
        joint += add_up(np.array([part.widths for part in parts]), self._units, len(joint)).T
        if (joint[:-1].max(axis=1) < FLOOR / 2).any():  # a unit that no type can produce
            return None
        own = joint.argmax(axis=1)[self._units] == np.arange(len(parts))[:, None]
        x, scale, widths = ((own * [getter(p) for p in parts]).sum(axis=0) for getter in _VECTORS)
        masks = [diags_array(1.0 * mask) for mask in own]
        curvature = sum(m @ part.curvature @ m for m, part in zip(masks, parts, strict=True))
        height, types = float(logsumexp(joint).sum()), normalise(joint[:-1]).T
        return Effects(Point(x, height, None), scale, curvature, widths, height, types, parts)


def _newton(objective: Objective, point: Point, scale: Array) -> Effects | None:
    """The nearest maximum."""
    found, before = None, inf
    for _ in range(_MOST_STEPS if point.height > -inf else 0):
        gradient, curvature = objective.derivatives(
            point, np.maximum(_STEP * scale, 1e-12 * abs(point.x))
        )
        if not (np.isfinite(curvature.data).all() and curvature.diagonal().all()):
            return None
        curvature, solve, pivots = _factorise(curvature)
        guess, scale = scale, curvature.diagonal() ** -0.5
        step = solve(gradient)
        promise, widths = gradient @ step, np.log(2 * pi / pivots) / 2
        found = Effects(point, scale, curvature, widths, point.height + widths.sum())
        settled = (abs(np.log(scale / guess)) < 0.2).all()
        if settled and (promise < 1e-14 * len(step) or before / 2 < promise < 1e-6):
            break
        before = promise
        for _ in range(30):
            trial = objective.at(point.x + step)
            if trial.height > point.height - 1e-6:
                break
            step = step / 2
        else:
            break
        if settled and promise > 1e-3 and trial.height < point.height + 1e-6:
            break
        point = trial
    return found


def _factorise(curvature: Any) -> tuple[Any, Callable[[Array], Array], Array]:
    """The curvature, damped until it is positive definite; its solver; its pivots."""
    diagonal, damped, damping = diags_array(abs(curvature.diagonal())), curvature, 0.01
    while (found := _cholesky(damped)) is None:
        damped, damping = curvature + damping * diagonal, damping * 4
    return damped, *found


def _cholesky(matrix: Any) -> tuple[Callable[[Array], Array], Array] | None:
    """The solver of a positive definite matrix, and pivots that multiply to its determinant."""
    with suppress(np.linalg.LinAlgError, RuntimeError):
        if matrix.nnz > matrix.shape[0] ** 2 / 20:  # as when effects cross
            root = cho_factor(matrix.toarray())
            return partial(cho_solve, root), root[0].diagonal() ** 2
        # With no pivoting, the pivots are positive just if the matrix is positive definite.
        factors = splu(matrix.tocsc(), "MMD_AT_PLUS_A", 0, options={"SymmetricMode": True})
        if ((pivots := factors.U.diagonal()) > 0).all():
            return factors.solve, pivots[factors.perm_c]
    return None
