"""The joint density of the data and the continuous parameters, on NumPy's numbers or JAX's."""

from collections.abc import Callable, Collection, Sequence
from copy import copy
from functools import cached_property
from itertools import islice
from math import inf
from typing import Any

import numpy as np

from grice.errors import GriceError, facts
from grice.fitting.objective import Mixture, Objective, Slot, single_slots
from grice.fitting.observations import FLOOR, Seen
from grice.fitting.parameters import Block
from grice.fitting.problem import HANDFUL, Problem
from grice.fitting.scoring import Scored
from grice.fitting.space import Values
from grice.maths.arrays import Array, is_jax, namespace
from grice.maths.logspace import normalise

_MOST_REPORTED = 8
_OPEN = 1e-9  # how far a search stays from a bound at which the prior is 0 or infinite
_LEAST_SPREAD = 1e-5  # likewise, for a parameter that another's prior asks for


class Density:
    """The density in one branch, with each unit's types summed out.

    The parameters that are `free` have unbounded coordinates. The priors of those that are
    `omitted` count for nothing.
    """

    def __init__(
        self, problem: Problem, branch: int, free: Collection[str], omitted: Collection[str] = ()
    ) -> None:
        self.problem, self.space, self.branch = problem, problem.space, branch
        self.cases, self.free, self.omitted = problem.cases[branch], frozenset(free), omitted
        self._likelihoods = [problem.likelihood(case) for case in self.cases]
        self._counted = [block for block in self.space.order if block.name not in omitted]
        unit = self.space.unit
        count = len(problem.grouping.levels(unit).labels) if unit else 0
        self.mixture = Mixture(self._levels(unit, count), count)
        self.failure: str | None = None
        """The first error that the model raised within the bounds, which ruled the data out."""
        self.compiled: Callable[[Array, float], Array] | None = None
        """A quicker way to the `terms`."""

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"compiled": None}

    def values(self, x: Array) -> Values:
        return self.space.evaluate(x, self.cases[:1], self.free)[0]

    def terms(self, x: Array, floor: Array = None, seen: Seen | None = None) -> Array:
        """Over [type, term]: the log likelihood of each setting, and then each log prior."""
        if self.compiled is not None and not is_jax(x):
            return self.compiled(x, -inf if floor is None else floor)
        try:
            values, priors = self.space.evaluate(x, self.cases, self.free)
        except Exception:
            if is_jax(x):
                raise
            return np.full((len(self.cases), len(self.mixture.units)), np.nan)
        totals = {one: one.totals(values, floor, seen) for one in dict.fromkeys(self._likelihoods)}
        xp = namespace(x)
        data = xp.stack([totals[each] for each in self._likelihoods])
        for likelihood in () if self.failure or is_jax(x) else totals:
            failed = likelihood.failure and np.isnan(totals[likelihood]).any()
            if failed and ((self.box[0] < x) & (x < self.box[1])).all():
                self.failure = likelihood.describe_failure()
        return xp.concatenate([data, *(priors[block.name] for block in self._counted)], axis=1)

    def height(self, x: Array) -> Array:
        total = self.mixture.total(self.terms(x))
        return namespace(total).where(namespace(total).isfinite(total), total, -inf)

    def types(self, x: Array) -> Array:
        """The log probability of each type over [type, unit], with a `FLOOR` for each trial."""
        if not self.mixture.size:
            return np.zeros((1, 1))
        return normalise(self.mixture.joint(self.terms(x, FLOOR))[:-1]).T

    def of_type(self, at: int) -> Density:
        """The density if every unit is of one type."""
        alone = copy(self)
        alone.cases, alone._likelihoods = [self.cases[at]], [self._likelihoods[at]]
        return alone

    def units(self, block: Block) -> Array:
        """The unit to which each level of a parameter belongs; one past the last for none."""
        within = self.problem.grouping.within(block.by, self.space.unit)
        return np.full(len(block.levels), self.mixture.size) if within is None else within

    def places(self, blocks: Sequence[Block]) -> Array:
        return np.concatenate([np.empty(0, np.intp), *(block.places.ravel() for block in blocks)])

    def slots(self, blocks: Sequence[Block]) -> list[Slot]:
        """The slots of some parameters, whose coordinates are laid end to end."""
        slots, start = [], 0
        for block in blocks:
            levels = self._levels(block.by, len(block.levels))
            slots += [Slot(own - block.places[0, 0] + start, levels) for own in block.places.T]
            start += block.places.size
        return slots

    def objective(self) -> Objective:
        blocks = self.space.blocks
        if any(len(block.levels) > 1 for block in blocks):
            return Objective(
                lambda x, _: (self.terms(x), None), *self.box, self.slots(blocks), self.mixture
            )

        return Objective(lambda x, _: self.scored(x), *self.box, single_slots(self.space.size))

    def scored(self, x: Array) -> tuple[Array, Scored | None]:
        """The density as one term and, unless there are types, the trials and priors in it."""
        seen: Seen = []
        terms = self.terms(x, None, seen if len(self.cases) == 1 else None)
        height = np.reshape(self.mixture.total(terms), (1, 1))
        if not seen:
            return height, None
        priors = terms[0, sum(len(cells.sizes) for cells in self.problem.cells.values()) :]
        return height, Scored(*np.hstack([*seen, (priors, np.ones(len(priors)))]))

    @cached_property
    def box(self) -> tuple[Array, Array]:
        """The bounds of a search."""
        low, high = np.full((2, self.space.size), [[-inf], [inf]])
        for block in self.space.blocks:
            if block.name not in self.free and not block.asks:
                prior = block.prior
                margin = _OPEN * block.edges[0]
                if any(block.name in other.asks for other in self.space.blocks):
                    margin = np.full((2, 1), _LEAST_SPREAD)
                margin = margin * np.minimum(prior.high - prior.low, 1)
                low[block.places], high[block.places] = (
                    prior.low + margin[0],
                    prior.high - margin[1],
                )
        return low, high

    def possible(self) -> list[Array]:
        """The first few points at which the data are possible, the best first."""
        points = self.problem.points(self.cases[0], self.free)
        while handful := [np.clip(x, *self.box) for x in islice(points, HANDFUL)]:
            heights = np.array([self.height(x) for x in handful])
            if heights.max() > -inf:
                return [handful[at] for at in np.argsort(-heights) if heights[at] > -inf]
        return []

    def impossibility(self) -> GriceError:
        """Why the data are possible nowhere, at the point and for the type that come nearest."""
        points = list(islice(self.problem.points(self.cases[0], self.free), 8 * HANDFUL))
        tried = [self.terms(x)[:, : len(self.problem.levels(None))] for x in points]
        best = int(np.argmin([np.count_nonzero(~(terms > -inf)) for terms in tried]))
        values, failed = self.values(points[best]), ~(tried[best] > -inf)
        undefined = np.isnan(tried[best]).any(axis=1)
        kind = int(undefined.argmax() if undefined.any() else failed.sum(axis=1).argmin())
        likelihood = self._likelihoods[kind]
        likelihood.failure = None
        rows = likelihood.plain_rows(values)
        lines = (
            line for task, seen in likelihood.tasks.items() for line in seen.complaints(rows[task])
        )
        found = list(islice(lines, _MOST_REPORTED + 1))
        if likelihood.failure:
            found = [f"It raised at {likelihood.describe_failure()}"]
        if not found:
            return GriceError("The priors have no finite density anywhere tried. Check them.")
        if len(found) > _MOST_REPORTED:
            found[-1] = "There are more such rows."
        tried_at = " at any parameter values tried" if self.space.order else ""
        chosen = {b.name: b.values.values[self.cases[kind][b.name]] for b in self.space.discrete}
        nearest = f" It comes nearest with {facts(chosen)}." if chosen else ""
        return GriceError(
            "\n".join([f"The model cannot produce these data{tried_at}.{nearest}", *found])
        )

    def _levels(self, by: str | None, count: int) -> Array:
        """For each term, the level in a column on which it depends, or else `count`."""
        parts = [self.problem.levels(by)]
        for block in self._counted:
            within = self.problem.grouping.within(block.by, by)
            parts.append(np.full(len(block.levels), count) if within is None else within)
        return np.concatenate(parts)


def possible_branches(
    problem: Problem, free: Collection[str], omitted: Collection[str]
) -> list[tuple[Density, list[Array]]]:
    """The density of each branch in which the data are possible, and some points where they are."""
    densities = [Density(problem, at, free, omitted) for at in range(len(problem.cases))]
    if found := [(density, points) for density in densities if (points := density.possible())]:
        return found
    raise densities[0].impossibility()
