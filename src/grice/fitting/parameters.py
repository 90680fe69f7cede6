"""One parameter: how it is declared, and its prior given the parameters that it asks for."""

import inspect
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
lazy import jax

from grice.errors import GriceError, brief, note_call, suggest
from grice.fitting.priors import Bounds, Categorical, NumPyroPrior, Prior, SciPyPrior, read_prior
from grice.fitting.trials import alike, members
from grice.maths.arrays import Array, is_jax, namespace
from grice.probability.dist import Dist
from grice.probability.domain import Domain
from grice.probability.functions import read_signature
from grice.probability.values import Value
from grice.sheets import labels


@dataclass(frozen=True)
class Parameter:
    """A parameter that needs more than bounds or a distribution, its `prior`.

    The prior may be a function that asks for other parameters by name, and gives a distribution.
    With `shape` the model is given an array. With `by`, the name of a column, the parameter has a
    value for each label in that column, and the model is given one of them at a time; a dict in
    place of the prior then fixes them. `start` is a value to search from, besides the random ones.
    With `fixed`, a list or a distribution is the parameter's value, and no prior.
    """

    prior: Any
    _: KW_ONLY
    shape: int | tuple[int, ...] = ()
    by: str | None = None
    start: Any = None
    fixed: bool = False


class Estimates(dict[Any, Any]):
    """A dict of estimates that can go back into `params`: by name, or by the labels of a column."""

    by: str | None = None
    fixed: tuple[str, ...] = ()
    """The parameters whose values are not to be taken for priors."""
    unused: tuple[str, ...] = ()
    """The parameters that only priors asked for, and that the model therefore need not take."""

    @staticmethod
    def of(
        items: Any, by: str | None, unused: Iterable[str], fixed: Iterable[str] = ()
    ) -> Estimates:
        estimates = Estimates(items)
        estimates.by, estimates.unused, estimates.fixed = by, tuple(unused), tuple(fixed)
        return estimates


class Given(NamedTuple):
    """The values of the parameters that a prior asks for."""

    discrete: dict[str, Value]
    """Those that are fixed or discrete."""
    shared: dict[str, Array]
    own: dict[str, Array]
    """Those with a value for each level."""


class Block:
    """One free parameter, with all its levels."""

    prior: Any
    """A `Prior` or a `Categorical`. If it asks for others, this is only an example."""
    places: Array
    """Where its coordinates are in the whole vector, over [level, coordinate]."""

    def __init__(self, name: str, spec: Parameter, levels: Sequence[Hashable]) -> None:
        self.name, self.spec, self.by, self.levels = name, spec, spec.by, tuple(levels)
        self.asks = asked_by(spec.prior)
        self.shape = tuple(np.atleast_1d(spec.shape).tolist())
        if not all(isinstance(size, int) and size > 0 for size in self.shape):
            raise GriceError(f"a shape is made of whole numbers above 0, not {brief(spec.shape)}.")
        self._compiled: dict[Hashable, Callable[..., Any]] = {}
        self._made: dict[Hashable, tuple[Any, object]] = {}

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_compiled": {}, "_made": {}}

    @property
    def is_discrete(self) -> bool:
        return isinstance(self.prior, Categorical)

    @property
    def values(self) -> Domain:
        """Those of a discrete parameter."""
        return self.prior.values  # type: ignore[no-any-return]

    @cached_property
    def edges(self) -> tuple[Array, Array]:
        """The bounds where the prior is 0 or ∞, and those where it is ∞, over [end, coordinate]."""
        prior, size = self.prior, len(self.prior.low)
        inside = prior.bounded(np.zeros(size))[0]
        ends = np.array([prior.low, prior.high])
        if isinstance(prior, Bounds) or self.asks or not np.isfinite(ends).any():
            return np.zeros((2, size), bool), np.zeros((2, size), bool)
        near = ends + np.reshape([0, 1e-12, 1e-9], (3, 1, 1)) * (inside - ends)
        points = np.where(np.eye(size, dtype=bool), near[..., None], inside).reshape(-1, size)
        points = np.where(np.isfinite(points), points, inside)
        on, nearest, further = self.evaluate(points, Given({}, {}, {}), False)[1].reshape(3, 2, -1)
        poles = nearest > further + 0.01
        return poles | ~np.isfinite(on), poles

    def own(self, x: Array) -> Array:
        """Its part of the whole vector, over [level, coordinate]."""
        return x[self.places[0, 0] : self.places[-1, -1] + 1].reshape(self.places.shape)

    def labels(self) -> list[str]:
        """A name for each number in it: `alpha`, `cost[2]`, `alpha[ann]`."""
        shape = () if self.is_discrete else self.prior.shape
        return number_names(self.name, None if self.by is None else self.levels, shape)

    def prior_given(self, arguments: Mapping[str, Any]) -> Any:
        if not self.asks:
            return self.prior
        if not isinstance(getattr(self, "prior", None), SciPyPrior):
            return self._make(arguments)
        # SciPy takes a millisecond to make a distribution, and a search often asks for the same.
        name = tuple(v if isinstance(v, float) else (id(v),) for v in arguments.values())
        if name not in self._made:
            if len(self._made) > 4 * len(self.levels):
                self._made.clear()
            self._made[name] = self._make(arguments), arguments
        return self._made[name][0]

    def _make(self, arguments: Mapping[str, Any]) -> Any:
        try:
            spec = self.spec.prior(**arguments)
        except Exception as error:
            note_call(error, f"the prior of {self.name}", arguments)
            raise
        if (prior := read_prior(spec, self.shape)) is None:
            raise GriceError(f"its function must give a distribution, not {brief(spec)}.")
        return prior

    def each(self, function: Callable[..., Any], given: Given, *arrays: Array) -> tuple[Array, ...]:
        """`function(prior, *arrays)`, where the arrays and its results run over the levels."""
        shared = given.discrete | {name: plain(value) for name, value in given.shared.items()}
        if not given.own:
            return tuple(function(self.prior_given(shared), *arrays))
        if any(map(is_jax, [*given.own.values(), *given.shared.values(), *arrays])):

            def one(own: dict[str, Array], *rows: Array) -> tuple[Array, ...]:
                found = function(self.prior_given(shared | own), *(row[None] for row in rows))
                return tuple(part[0] for part in found)

            own = {name: namespace(value).stack(value) for name, value in given.own.items()}
            return tuple(jax.vmap(one)(own, *arrays))
        codes = [Domain.of([repr(v) for v in values])[1] for values in given.own.values()]
        groups, parts = members(alike(codes, np.arange(len(self.levels)))[1]), []
        for group in groups:
            own = {name: plain(values[group[0]]) for name, values in given.own.items()}
            parts.append(function(self.prior_given(shared | own), *(a[group] for a in arrays)))
        order = np.argsort(np.concatenate(groups))
        return tuple(np.concatenate(column)[order] for column in zip(*parts, strict=True))

    def chances(self, given: Given) -> Array:
        """A discrete parameter's log prior, over [level, value]."""

        def logs(prior: Categorical, levels: Array) -> tuple[Array]:
            found = prior.logs(self.values)
            return (namespace(found).broadcast_to(found, (len(levels), len(self.values))),)

        return self.each(logs, given, np.arange(len(self.levels)))[0]

    def evaluate(self, coordinates: Array, given: Given, free: bool) -> tuple[Array, ...]:
        """The value and the log prior at each level.

        If `free`, the coordinates are unbounded and the density is theirs. The coordinates are
        always unbounded where the prior asks for others, on which its bounds may depend.
        """

        def at(prior: Prior, x: Array) -> tuple[Array, Array]:
            x, slopes = prior.bounded(x) if free or self.asks else (x, 0 * x)
            value = prior.value(x)
            logs = prior.logs(value)
            return value, logs + slopes.sum(axis=1) + prior.log_volume(x) if free else logs

        return self._run(free, at, given, coordinates)

    def sample(self, given: Given, generator: np.random.Generator) -> Array:
        """A continuous parameter's value at each level, drawn from its prior."""
        self.require_proper("A draw")
        seeds = generator.integers(2**31, size=len(self.levels))
        return self._run("sample", lambda prior, s: [prior.sample(s[0], len(s))], given, seeds)[0]

    def require_proper(self, purpose: str) -> None:
        if not self.prior.proper:
            raise GriceError(
                f"{purpose} needs a proper prior, but {self.name!r} has an infinite bound, or a "
                "density that does not add up to 1. Give it finite bounds or a distribution."
            )

    def _run(
        self, name: Hashable, function: Callable[..., Any], given: Given, array: Array
    ) -> tuple[Array, ...]:
        """`each`, compiled if the prior is NumPyro's, which is otherwise slow, and if it can be."""

        def run(array: Array, shared: dict[str, Array], own: dict[str, Array]) -> tuple[Array, ...]:
            return self.each(function, Given(given.discrete, shared, own), array)

        arguments = array, given.shared, given.own
        if is_jax(array) or not isinstance(self.prior, NumPyroPrior):
            return run(*arguments)
        if (name := (name, *map(id, given.discrete.values()))) not in self._compiled:
            self._compiled[name] = jax.jit(run)
            try:
                self._compiled[name](*arguments)
            except Exception:
                self._compiled[name] = run
        return tuple(map(np.asarray, self._compiled[name](*arguments)))


def plain(value: Any) -> Any:
    """A value as the user's function gets it: a float, or an array of its own."""
    if isinstance(value, np.ndarray | np.floating):
        return np.array(value) if value.ndim else value.item()
    return value


def number_names(name: str, levels: Sequence[Hashable] | None, shape: Sequence[int]) -> list[str]:
    heads = [[]] if levels is None else [[text] for text in labels(levels)]
    indexes = [[*head, *map(str, index)] for head in heads for index in np.ndindex(*shape)]
    return [f"{name}[{', '.join(index)}]" if index else name for index in indexes]


def asked_by(prior: Any) -> tuple[str, ...]:
    """The parameters that a prior's function asks for."""
    if not _is_function(prior):
        return ()
    try:
        arguments = read_signature(prior).parameters.values()
    except ValueError:  # a built-in function
        return ()
    variadic = inspect.Parameter.VAR_KEYWORD, inspect.Parameter.VAR_POSITIONAL
    return tuple(a.name for a in arguments if a.default is a.empty and a.kind not in variadic)


def _is_function(prior: Any) -> bool:
    library = type(prior).__module__.startswith(("scipy.stats", "numpyro"))
    return callable(prior) and not (
        library or isinstance(prior, type) or hasattr(prior, "log_prob")
    )


def declared(spec: Any) -> Parameter | None:
    """Any spelling of a parameter as a `Parameter`, or None for one fixed value."""
    if isinstance(spec, Estimates) and spec.by is not None:
        return Parameter(spec, by=spec.by)
    if not isinstance(spec, Parameter):
        return None if read_prior(spec, ()) is None else Parameter(spec)
    if _is_function(spec.prior) and not spec.fixed and not asked_by(spec.prior):
        raise GriceError("a prior's function must ask for other parameters by name.")
    return spec


def by_level(given: Mapping[Any, Any], levels: Sequence[Hashable], by: str) -> list[Any]:
    for level in levels:
        if level not in given:
            raise GriceError(f"it has no value for {by} {brief(level)}. {suggest(level, given)}")
    return [given[level] for level in levels]


def own_dists(spec: Parameter, levels: Sequence[Hashable]) -> Categorical | None:
    """The prior of a discrete parameter that has a `Dist` for each level."""
    if spec.by is None or not isinstance(spec.prior, Mapping):
        return None
    given = by_level(spec.prior, levels, spec.by)
    return Categorical(given) if all(isinstance(each, Dist) for each in given) else None


def taken_by(model: Callable[..., Any], params: Mapping[str, Any]) -> tuple[str, ...]:
    """The parameters that the model takes. One that nothing uses is refused, as is one it lacks."""
    if not callable(model) or not isinstance(params, Mapping):
        raise GriceError(
            "A model is a function of its parameters, and params a dict with an entry for each, "
            'as in fit(lambda alpha: ..., data, response=..., params={"alpha": (0, 10)}).'
        )
    arguments = read_signature(model).parameters.values()
    named = [a for a in arguments if a.kind not in (a.VAR_KEYWORD, a.VAR_POSITIONAL)]
    takes = [argument.name for argument in named]
    if any(argument.kind is argument.VAR_KEYWORD for argument in arguments):
        takes = list(params)
    used = set(takes)
    for spec in (params, *params.values()):
        if isinstance(spec, Parameter) and not spec.fixed:
            spec = spec.prior
            used.update(asked_by(spec))
        if isinstance(spec, Estimates):
            used.update(spec.unused)
    for name in params:
        if name not in used:
            bare = [other for other, spec in params.items() if name in asked_by(spec)]
            hint = suggest(name, sorted(used))
            if bare:
                hint = f"If the function given for {bare[0]!r} is its prior, put it in a Parameter."
            raise GriceError(f"The model has no parameter {name!r}. {hint}")
    for argument in named:
        if argument.default is argument.empty and argument.name not in params:
            raise GriceError(
                f"The model's parameter {argument.name!r} is missing from params. Give it bounds, "
                "a prior or a fixed value. The data's columns go to the function that it returns."
            )
    return tuple(name for name in params if name in takes)
