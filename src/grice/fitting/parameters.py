"""A model's parameters, laid out as one vector of coordinates."""

import inspect
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, NamedTuple

import numpy as np

from grice.errors import GriceError, brief, suggest
from grice.fitting.priors import Prior, read_prior
from grice.maths.arrays import Array
from grice.sheets import label


@dataclass(frozen=True)
class Parameter:
    """A parameter that needs more than bounds or a distribution, its `prior`.

    With `shape` the model is given an array. With `by`, the name of a column, the parameter has a
    value for each label in that column, and the model is called once for each. `start` is a value
    to search from, besides the random ones.
    """

    prior: Any
    _: KW_ONLY
    shape: int | tuple[int, ...] = ()
    by: str | None = None
    start: Any = None


class Block(NamedTuple):
    """One free parameter."""

    name: str
    prior: Prior
    by: str | None
    levels: tuple[Hashable, ...]
    """The labels of the column `by`; without one, just None."""
    places: Array
    """Where its coordinates are in the whole vector, over [level, coordinate]."""
    start: Array

    def labels(self) -> list[str]:
        """A name for each number in it: `alpha`, `cost[2]`, `alpha[ann]`."""
        levels = [[] if self.by is None else [label(level)] for level in self.levels]
        indexes = [[*a, *map(str, b)] for a in levels for b in np.ndindex(self.prior.shape)]
        return [f"{self.name}[{', '.join(index)}]" if index else self.name for index in indexes]

    def named(self, values: Array) -> Any:
        """Numbers over [level, *shape] as the user sees them: a float or array, or one a level."""
        each = [value if self.prior.shape else float(value) for value in values]
        return each[0] if self.by is None else dict(zip(self.levels, each, strict=True))


class Space:
    """The free parameters, and the values of the fixed ones."""

    def __init__(
        self, params: Mapping[str, Any], levels: Callable[[str], Sequence[Hashable]]
    ) -> None:
        self.names = tuple(params)
        self.fixed: dict[str, Any] = {}
        self.blocks: list[Block] = []
        self.size = 0
        for name, spec in params.items():
            try:
                self._add(name, spec if isinstance(spec, Parameter) else Parameter(spec), levels)
            except GriceError as error:
                raise GriceError(f"The parameter {name!r}: {error}") from None
        self.low = self._tiled([block.prior.low for block in self.blocks])
        self.high = self._tiled([block.prior.high for block in self.blocks])
        self.start = self._tiled([block.start for block in self.blocks])

    def draw(self, generator: np.random.Generator, count: int) -> Array:
        """Points worth trying, in each of which all levels of a parameter have one value."""
        draws = [np.tile(b.prior.draw(generator, count), len(b.levels)) for b in self.blocks]
        return np.concatenate([np.empty((count, 0)), *draws], axis=1)

    def arguments(self, coordinates: Array) -> dict[str, Any]:
        """What to call the model with, given the coordinates of one level of each parameter."""
        arguments, start = dict(self.fixed), 0
        for block in self.blocks:
            end = start + block.places.shape[1]
            value = block.prior.value(coordinates[start:end])
            arguments[block.name] = np.array(value) if block.prior.shape else float(value)
            start = end
        return arguments

    def values(self, point: Array) -> dict[str, Array]:
        """Each free parameter over [level, *shape]."""
        return {b.name: np.array([b.prior.value(c) for c in point[b.places]]) for b in self.blocks}

    def named(self, values: Mapping[str, Array]) -> dict[str, Any]:
        """All parameters as the user sees them, in the order given."""
        found = self.fixed | {block.name: block.named(values[block.name]) for block in self.blocks}
        return {name: found[name] for name in self.names}

    def _tiled(self, vectors: Sequence[Array]) -> Array:
        tiles = [np.tile(v, len(b.levels)) for v, b in zip(vectors, self.blocks, strict=True)]
        return np.concatenate([np.empty(0), *tiles])

    def _add(self, name: str, spec: Parameter, levels: Callable[[str], Sequence[Hashable]]) -> None:
        shape = tuple(np.atleast_1d(spec.shape).tolist())
        if not all(isinstance(size, int) and size > 0 for size in shape):
            raise GriceError(f"a shape is made of whole numbers above 0, not {brief(spec.shape)}.")
        try:
            prior = read_prior(spec.prior, shape)
        except ValueError as error:
            raise GriceError(f"its prior does not fit the shape {shape}: {error}") from None
        if prior is None:
            if shape or spec.by is not None or spec.start is not None:
                raise GriceError("a Parameter needs bounds or a distribution.")
            self.fixed[name] = spec.prior
            return
        labels = (None,) if spec.by is None else tuple(levels(spec.by))
        places = self.size + np.arange(len(labels) * len(prior.low)).reshape(len(labels), -1)
        self.blocks.append(Block(name, prior, spec.by, labels, places, _start(prior, spec.start)))
        self.size += places.size


def _start(prior: Prior, value: Any) -> Array:
    if value is None:
        return np.full(len(prior.low), np.nan)
    try:
        start = prior.coordinates(np.asarray(value, float))
    except (TypeError, ValueError):
        raise GriceError(f"the start {brief(value)} does not have its shape.") from None
    if not ((prior.low <= start) & (start <= prior.high)).all():
        raise GriceError(f"the start {brief(value)} lies outside its bounds.")
    return start


def check_names(model: Callable[..., Any], params: Mapping[str, Any]) -> None:
    """Refuse parameters that the model does not take, and a model that lacks one."""
    if not callable(model) or not isinstance(params, Mapping):
        raise GriceError(
            "A model is a function of its parameters, and params a dict with an entry for each, "
            'as in fit(lambda alpha: ..., data, response=..., params={"alpha": (0, 10)}).'
        )
    arguments = inspect.signature(model).parameters.values()
    named = [a for a in arguments if a.kind not in (a.VAR_KEYWORD, a.VAR_POSITIONAL)]
    takes = [argument.name for argument in named]
    if not any(argument.kind is argument.VAR_KEYWORD for argument in arguments):
        for name in params:
            if name not in takes:
                raise GriceError(f"The model has no parameter {name!r}. {suggest(name, takes)}")
    for argument in named:
        if argument.default is argument.empty and argument.name not in params:
            raise GriceError(
                f"The model's parameter {argument.name!r} is missing from params. Give it bounds, "
                "a prior or a fixed value. The data's columns go to the function that it returns."
            )
