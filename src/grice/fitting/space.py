"""All of a model's parameters: the continuous ones as one vector, the discrete ones as cases."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from graphlib import CycleError, TopologicalSorter
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from grice import limits
from grice.errors import GriceError, brief, listed, suggest
from grice.fitting.observations import FLOOR
from grice.fitting.parameters import (
    Block,
    Estimates,
    Given,
    by_level,
    declared,
    own_dists,
)
from grice.fitting.priors import Bounds, Prior, read_prior
from grice.fitting.tasks import Grouping
from grice.maths.arrays import Array, is_jax, namespace
from grice.maths.logspace import logsumexp, normalise
from grice.probability.dist import Dist

Values = dict[str, Array]
"""Each continuous parameter, over [level, *shape]."""
Case = dict[str, int]
"""The position of each discrete parameter's value."""

_MOST_TRIED = 50  # values of the parameters that a prior asks for, until it can be made
_MOST_FIXED_EFFECTS = 10  # levels with bounds for a prior, beside effects that are integrated out


class Draws(NamedTuple):
    """Weighted values of all the parameters: a posterior's draws, or a fit's estimates."""

    values: Values
    """Over [draw, level, *shape]."""
    weights: Array
    """The log probability of each draw and branch together, over [draw, branch]."""
    types: Array
    """The log probability of each type given those, over [draw, branch, type, unit]."""

    def at(self, draw: int) -> Values:
        return {name: each[draw] for name, each in self.values.items()}

    def means(self) -> Values:
        weights = np.exp(logsumexp(self.weights)[:, 0])
        return {name: np.average(each, 0, weights) for name, each in self.values.items()}

    def thinned(self, most: int) -> Draws:
        """Evenly spaced draws. A fit's are one for each branch, so none can stand for another."""
        if np.count_nonzero(self.weights > -np.inf) <= self.weights.shape[1]:
            most = len(self.weights)
        picks = np.unique(np.linspace(0, len(self.weights) - 1, most).astype(int))
        weights = normalise(self.weights[picks].ravel()).reshape(len(picks), -1)
        return Draws({n: v[picks] for n, v in self.values.items()}, weights, self.types[picks])


class Space:
    """`cases` runs over [branch, type]. A branch is a combination of the discrete parameters that
    everybody shares. A type is one of those that vary by the column `unit`, such as participant.
    """

    def __init__(self, params: Mapping[str, Any], takes: Sequence[str], grouping: Grouping) -> None:
        self.names, self.takes, self.grouping = tuple(params), tuple(takes), grouping
        self.fixed: dict[str, Any] = {}
        self.listed: dict[str, list[Any]] = {}
        """The parameters that have a fixed value for each level."""
        self.by: dict[str, str] = {}
        free: dict[str, Block] = {}
        for name, spec in params.items():
            with _about(name):
                if name in getattr(params, "fixed", ()):
                    self.fixed[name] = spec
                elif block := self._declare(name, spec):
                    free[name] = block
        self.order = self._sorted(free)
        self._free = free
        self._find_examples()
        self.blocks = [block for block in free.values() if not block.is_discrete]
        self.discrete = [block for block in free.values() if block.is_discrete]
        self.size = 0
        for block in self.blocks:
            count = len(block.levels) * len(block.prior.low)
            block.places = self.size + np.arange(count).reshape(len(block.levels), -1)
            self.size += count
        self._starts = {block.name: self._start(block) for block in self.blocks}

    def cases(self) -> list[list[Case]]:
        if len(columns := {block.by for block in self.discrete} - {None}) > 1:
            raise GriceError(
                f"Discrete parameters vary by {listed(sorted(map(str, columns)))}, but can be "
                "summed out by only one column. Make the others continuous, or shared."
            )
        sizes = {block.name: len(block.values) for block in self.discrete}
        way_out = "Give them fewer values, or make one continuous"
        limits.check("cases", "The sum over the discrete parameters", sizes, way_out)
        shared, own = (
            [dict(zip(names, c, strict=True)) for c in product(*(range(sizes[n]) for n in names))]
            for names in ([n for n in sizes if (n in self.by) is by] for by in (False, True))
        )
        return [[branch | kind for kind in own] for branch in shared]

    @property
    def unit(self) -> str | None:
        return next((block.by for block in self.discrete if block.by), None)

    def effects(self) -> frozenset[str]:
        """The individual effects, which a search for the other parameters integrates out."""
        found = [b for b in self.blocks if b.asks or (b.by and not isinstance(b.prior, Bounds))]
        if found:
            found += [b for b in self.blocks if len(b.levels) > _MOST_FIXED_EFFECTS]

        def is_spread(block: Block) -> bool:
            """Whether it describes a population of other effects, and so is not one itself."""
            asked = any(block.name in other.asks for other in found)
            if not np.isfinite(block.prior.low).any():
                return asked and not block.asks
            finer = (o.by for o in found if o.by and len(o.levels) > len(block.levels))
            return asked or any(self.grouping.within(by, block.by) is not None for by in finer)

        effects = frozenset(block.name for block in found if not is_spread(block))
        alone = len(effects) == len(self.blocks) and not self.discrete
        return frozenset() if alone and not any(b.asks for b in self.blocks) else effects

    def given(self, block: Block, values: Values, case: Case) -> Given:
        """The values of the parameters that a block's prior asks for."""
        given = Given({}, {}, {})
        for name in block.asks:
            if name in case:
                given.discrete[name] = self._free[name].values.values[case[name]]
            elif name in self.fixed:
                given.discrete[name] = self.fixed[name]
            elif name not in self.by:
                given.shared[name] = values[name][0]
            else:
                places = self.grouping.within(block.by, self.by[name])
                given.own[name] = pick(self.listed.get(name) or values[name], places)
        return given

    def constants(self, case: Case) -> dict[str, Any]:
        """The model's arguments that are fixed or discrete."""
        chosen = {name: self._free[name].values.values[at] for name, at in case.items()}
        return {name: value for name, value in (self.fixed | chosen).items() if name in self.takes}

    def evaluate(
        self, x: Array, cases: Sequence[Case], free: Collection[str]
    ) -> tuple[Values, Values]:
        """The values at a point, and each parameter's log prior over [case, level].

        The parameters that are `free` have unbounded coordinates.
        """
        values: Values = {}
        priors: Values = {}
        for block in self.order:
            found: dict[tuple[int, ...], Array] = {}
            rows = []
            for case in cases:
                asked = tuple(case[name] for name in block.asks if name in case)
                if asked not in found:
                    given = self.given(block, values, case)
                    if block.is_discrete:
                        found[asked] = block.chances(given)
                    else:
                        both = block.evaluate(block.own(x), given, block.name in free)
                        values[block.name], found[asked] = both
                rows.append(
                    found[asked][:, case[block.name]] if block.is_discrete else found[asked]
                )
            priors[block.name] = rows[0][None] if len(rows) == 1 else namespace(*rows).stack(rows)
        return values, priors

    def draw(self, generator: np.random.Generator, count: int, free: Collection[str]) -> Array:
        """Points worth trying, in each of which all levels of a parameter have one value.

        Parameters whose priors ask for others are left as NaN, for `complete`.
        """
        x = np.full((count, self.size), np.nan)
        for block in self.blocks:
            if not block.asks:
                drawn = block.prior.draw(generator, count)
                x[:, block.places] = (
                    block.prior.unbounded(drawn) if block.name in free else drawn
                )[:, None]
        return x

    def complete(self, x: Array, case: Case, free: Collection[str], start: bool = False) -> Array:
        """A point with the middle of each prior for NaN and, if asked, every `start` in place."""
        x = x.copy()
        values: Values = {}
        for block in self.order:
            if block.is_discrete:
                continue
            given, own = self.given(block, values, case), x[block.places]
            begin = self._starts[block.name] if start else None
            unbounded = bool(block.asks) or block.name in free
            if begin is not None:
                own = block.each(_coordinates, given, begin)[unbounded]
            elif np.isnan(own).any():
                own = block.each(middle, given, own)[0]
            x[block.places] = own
            if any(block.name in other.asks for other in self.order):
                values[block.name] = block.evaluate(np.asarray(own), given, block.name in free)[0]
        return x

    def unbounded(self, x: Array, free: Collection[str]) -> Array:
        """A point with unbounded coordinates for all parameters, from one with them for some."""
        x = x.copy()
        for block in self.blocks:
            if not block.asks and block.name not in free:
                x[block.places] = block.prior.unbounded(x[block.places])
        return x

    def bounded(self, x: Array, free: Collection[str]) -> Array:
        """The inverse of `unbounded`."""
        x = x.copy()
        for block in self.blocks:
            if not block.asks and block.name not in free:
                x[block.places] = block.prior.bounded(x[block.places])[0]
        return x

    def sample(self, generator: np.random.Generator) -> Estimates:
        """A fixed value for each parameter, drawn from the priors."""
        drawn: dict[str, list[Any]] = dict(self.listed)
        for block in self.order:
            own = {}
            for name in block.asks:
                if name in self.by:
                    own[name] = pick(drawn[name], self.grouping.within(block.by, self.by[name]))
            shared = {n: drawn[n][0] if n in drawn else self.fixed.get(n) for n in block.asks}
            given = Given({n: v for n, v in shared.items() if n not in own}, {}, own)
            if block.is_discrete:
                logs = block.chances(given)
                picks = (logs + generator.gumbel(size=logs.shape)).argmax(axis=1)
                drawn[block.name] = [block.values.values[at] for at in picks]
            else:
                drawn[block.name] = list(block.sample(given, generator))
        found = self._named(drawn)
        found.fixed = tuple(name for name in self.names if name not in self.by)
        return found

    def named(self, values: Values, draws: Draws, cases: Sequence[Sequence[Case]]) -> Estimates:
        """All parameters as the user sees them: these values, and a `Dist` for a discrete one."""
        found = dict(values)
        joint = draws.weights[:, :, None, None] + draws.types
        joint = logsumexp(joint.transpose(3, 1, 2, 0))[..., 0].reshape(joint.shape[-1], -1)
        for block in self.discrete:
            codes = np.array([case[block.name] for branch in cases for case in branch])
            logs = [logsumexp(joint[:, codes == at]) for at in range(len(block.values))]
            rows = normalise(np.concatenate(logs, axis=1))[: len(block.levels)]
            rows[rows < FLOOR / 2] = -np.inf
            found[block.name] = [Dist.of(block.values, row, block.name) for row in rows]
        return self._named(self.listed | found)

    def by_label(self, name: str, each: Sequence[Any] | Array) -> Any:
        """A parameter's value at each level as the user sees it: one, or a dict by label."""
        each = [v.item() if isinstance(v, np.floating) else v for v in each]
        if name not in self.by:
            return each[0]
        levels = self.grouping.levels(self.by[name]).labels
        return Estimates.of(zip(levels, each, strict=True), self.by[name], self._unused)

    @property
    def _unused(self) -> list[str]:
        return [name for name in self.names if name not in self.takes]

    def _named(self, values: Mapping[str, Any]) -> Estimates:
        found = self.fixed | {name: self.by_label(name, each) for name, each in values.items()}
        priors = [n for n, value in self.fixed.items() if isinstance(value, Dist | tuple | list)]
        return Estimates.of({name: found[name] for name in self.names}, None, self._unused, priors)

    def _declare(self, name: str, given: Any) -> Block | None:
        if (spec := declared(given)) is None or spec.fixed:
            self.fixed[name] = given if spec is None else spec.prior
            return None
        levels: Sequence[Any] = (None,)
        if spec.by is not None:
            self.by[name], levels = spec.by, self.grouping.levels(spec.by).labels
        block = Block(name, spec, levels)
        if not block.asks:
            block.prior = own_dists(spec, levels) or read_prior(spec.prior, block.shape)
        if block.asks or block.prior is not None:
            return block
        if spec.by is not None and isinstance(spec.prior, Mapping):
            self.listed[name] = by_level(spec.prior, levels, spec.by)
        elif not block.shape and spec.by is None and spec.start is None:
            self.fixed[name] = spec.prior
        else:
            raise GriceError("a Parameter needs bounds or a distribution.")
        return None

    def _sorted(self, free: Mapping[str, Block]) -> list[Block]:
        """Each parameter after those that its prior asks for."""
        for block in free.values():
            with _about(block.name):
                for name in block.asks:
                    if name not in self.names:
                        hint = suggest(name, self.names)
                        raise GriceError(f"its prior asks for {name!r}, no parameter. {hint}")
                    if name in self.by and self.grouping.within(block.by, self.by[name]) is None:
                        raise GriceError(
                            f"its prior asks for {name!r}, which varies by {self.by[name]!r}. It "
                            "must then vary by that too, or by something nested in that."
                        )
        try:
            order = TopologicalSorter({name: b.asks for name, b in free.items()}).static_order()
            return [free[name] for name in order if name in free]
        except CycleError as error:
            circle = listed(error.args[1][1:])
            raise GriceError(f"The priors of {circle} ask for each other in a circle.") from None

    def _find_examples(self) -> None:
        """Make each prior that asks for others once, to learn its kind and its shape."""
        examples: dict[str, Sequence[Any]] = {n: [value] for n, value in self.fixed.items()}
        examples |= self.listed
        generator = np.random.default_rng(0)
        for block in self.order:
            with _about(block.name):
                if block.asks:
                    self._exemplify(block, examples)
            if not any(block.name in other.asks for other in self.order):
                continue
            if block.is_discrete:
                examples[block.name] = block.values.values
            else:
                drawn = np.asarray(block.prior.value(block.prior.draw(generator, _MOST_TRIED)))
                examples[block.name] = [each if each.ndim else float(each) for each in drawn]

    def _exemplify(self, block: Block, examples: Mapping[str, Sequence[Any]]) -> None:
        errors = []
        for turn in range(_MOST_TRIED):
            given = {name: examples[name][turn % len(examples[name])] for name in block.asks}
            try:
                block.prior = block.prior_given(given)
                break
            except Exception as error:
                errors.append(error)
        else:
            raise errors[0]
        for name in block.asks:
            if name not in self._free or not self._free[name].is_discrete:
                continue
            others = []
            for value in examples[name]:
                with suppress(Exception):
                    others.append(block.prior_given(given | {name: value}))
            if block.is_discrete:
                block.prior = type(block.prior)([d for other in others for d in other.dists])
            elif any(_box(other) != _box(block.prior) for other in others):
                raise GriceError(f"its prior must have the same bounds whatever {name!r} is.")

    def _start(self, block: Block) -> Array:
        """The value to search from, over [level, *shape]."""
        if (start := block.spec.start) is None:
            return None
        with _about(block.name):
            each = [start] * len(block.levels)
            if block.by and isinstance(start, Mapping):
                each = by_level(start, block.levels, block.by)
            try:
                values = np.stack(
                    [np.broadcast_to(np.asarray(v, float), block.prior.shape) for v in each]
                )
            except TypeError, ValueError:
                raise GriceError(f"the start {brief(start)} does not have its shape.") from None
            x, prior = block.prior.coordinates(values), block.prior
            if not block.asks and not ((prior.low <= x) & (x <= prior.high)).all():
                raise GriceError(f"the start {brief(start)} lies outside its bounds.")
        return values


def pick(values: Any, places: Array) -> Any:
    """Some levels of an array, or of a list of the user's own values."""
    return [values[at] for at in places] if isinstance(values, list) else values[places]


def middle(prior: Prior, like: Array) -> tuple[Array, ...]:
    """A prior's `location`, for each of some levels."""
    found = prior.location() or (0.0, 1.0)
    xp = namespace(*found) if is_jax(like) else np
    return tuple(xp.broadcast_to(part, like.shape) for part in found)


def _coordinates(prior: Prior, values: Array) -> tuple[Array, Array]:
    x = prior.coordinates(values)
    return x, np.asarray(prior.unbounded(x))


def _box(prior: Prior) -> object:
    return prior.low.tolist(), prior.high.tolist()


@contextmanager
def _about(name: str) -> Iterator[None]:
    try:
        yield
    except GriceError as error:
        raise GriceError(f"The parameter {name!r}: {error}") from None
