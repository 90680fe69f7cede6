"""The variables that a declaration may name, and functions tabulated over just those they do."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice, product, starmap
from operator import add, itemgetter
from typing import Any

import numpy as np

from grice import limits
from grice.errors import GriceError, brief, facts, note_call, suggest
from grice.games.memory import Arguments, Memory
from grice.games.variable import Variable, combine, interdependent
from grice.maths.arrays import Array, compress, is_jax, namespace
from grice.maths.axes import Axes, Axis, canonical, shape, size, union, without
from grice.maths.product import Product
from grice.probability.enumeration import no_sampling
from grice.probability.functions import Signature
from grice.probability.numbers import Kind, vector
from grice.probability.values import Value

_CHUNK = 1 << 16


@dataclass(frozen=True)
class Scope:
    """Variables by name, and the `structure` that says which of their values can go together."""

    variables: Mapping[str, Variable]
    structure: Product
    memory: Memory | None = None
    """Where the functions that are tabulated in this scope keep their results."""
    hidden: Collection[str] = ()
    """Names that are variables too, though a function here cannot ask for them."""
    parents: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The variables that each was declared to depend on."""

    def adding(self, variable: Variable) -> Scope:
        return replace(self, variables={**self.variables, variable.name: variable})

    def matches(self, other: Scope) -> bool:
        """Whether both have the very same values, and plainly allow every combination of them."""
        if self.structure.terms or other.structure.terms:
            return False
        return list(self.variables) == list(other.variables) and all(
            map(Variable.matches, self.variables.values(), other.variables.values(), strict=True)
        )

    def variable(self, name: object, asker: str) -> Variable:
        """The variable of that name; `asker` is the part of the model that names it."""
        if not isinstance(name, str) or name not in self.variables:
            raise GriceError(
                f"{asker} names {brief(name)}, which is not a variable here. "
                f"{suggest(name, self.variables)}"
            )
        return self.variables[name]

    def names(self, names: object, asker: str) -> tuple[str, ...]:
        """A setting that is one variable's name, or several, as a tuple of them."""
        several = isinstance(names, Iterable) and not isinstance(names, str)
        listed: Any = () if names is None else names if several else [names]
        return tuple(dict.fromkeys(self.variable(name, asker).name for name in listed))

    def along(self, axes: Collection[Axis]) -> list[Variable]:
        """The variables that have those axes."""
        return [variable for variable in self.variables.values() if variable.axis in axes]

    def possible(self, axes: Axes) -> Array:
        """Which points of those axes can occur."""
        return self.structure.anywhere(without(self.structure.axes, axes)).possible(axes)

    def pin(self, values: Mapping[str, Value], asker: str) -> tuple[dict[Any, int], Product]:
        """Given values, as positions on the axes of free variables and a mask for the others."""
        index, mask = {}, Product()
        for name, value in values.items():
            variable = self.variables.get(name) or self.variable(name, asker)
            if (position := variable.domain.find(value)) is None:
                position = variable.domain.position(value, f"a value of {name!r}")
            if variable.coding is None:
                index[variable.axis] = position
            else:
                mask = mask * variable.among(np.arange(variable.axis.size) == position)
        return index, mask


class Calls:
    """The calls that tabulate a function: one for each possible combination of its variables."""

    def __init__(self, scope: Scope, function: Callable[..., Any], what: str) -> None:
        self.what = what
        self._declared, self._memory = function, scope.memory or Memory()
        signature = Signature.of(function)
        if signature is None:
            raise GriceError(
                f"The function for {what} has no parameter names to match with variables. "
                "Wrap it, as in lambda utterance: len(utterance)."
            )
        signature.check_defaults([*scope.variables, *scope.hidden], f"The function for {what}")
        self.names, self._function = signature.required, signature.in_order(function)
        named = [scope.variable(name, f"The function for {what}") for name in self.names]
        linked = interdependent(named)
        loose = [v for v in named if v.axis in scope.structure.axes or v in linked]
        axes = union([variable.axes for variable in loose])
        possible = scope.possible(axes) if loose else None
        if possible is not None and not possible.all():
            linked = loose
        self._slots = [variable for variable in named if variable not in linked]
        self._grid = [Arguments([v.name], v.domain.values) for v in self._slots]
        self._order = None
        if linked:
            reached = possible if linked is loose else None
            self._order = [[*self._slots, *linked].index(variable) for variable in named]
            self._slots.append(combine(", ".join(v.name for v in linked), linked, reached))
            rows = self._slots[-1].domain.values
            values = rows if len(linked) > 1 else tuple(value for (value,) in rows)
            self._grid.append(Arguments([v.name for v in linked], values))
        self.axes = tuple(variable.axis for variable in self._slots)
        self.free = not linked
        """Whether the calls run over every combination of free variables."""
        sizes = {axis.name: axis.size for axis in self.axes}
        way_out = "Let it name fewer variables, use fewer values, or give a Table instead"
        limits.check("calls", f"The function for {what}", sizes, way_out)

    def results(self) -> list[Any]:
        """What each call returns."""

        def tabulate() -> Array:
            return np.fromiter(chain.from_iterable(chunk for _, chunk in self._chunks()), object)

        return list(self._memory.recall(self._declared, None, self._grid, tabulate).tolist())

    def numbers(self, kind: Kind) -> Array:
        """The same as a vector, where each call must return a number of that kind."""

        def checked(start: int, results: list[Any]) -> Array:
            part = vector(results, kind, lambda at: self.entry(start + at), exact=True)
            return part if is_jax(part) else compress(part)

        def tabulate() -> Array:
            parts = list(starmap(checked, self._chunks()))
            return parts[0] if len(parts) == 1 else namespace(*parts).concatenate(parts)

        return self._memory.recall(self._declared, kind.name, self._grid, tabulate)

    def _chunks(self) -> Iterator[tuple[int, list[Any]]]:
        """The results in order, some at a time, each lot with the number that went before."""
        arguments = self._arguments()
        for start in range(0, size(self.axes), _CHUNK):
            results: list[Any] = []
            try:
                with no_sampling():
                    results.extend(starmap(self._function, islice(arguments, _CHUNK)))
            except Exception as error:
                name = getattr(self._function, "__name__", "a function")
                note_call(error, name, self._at(start + len(results)), f", for {self.what}")
                raise
            yield start, results

    def entry(self, position: int) -> str:
        """One call, for a message."""
        where = facts(self._at(position))
        return f"The result for {self.what}{where and ' at '}{where}"

    def lay_out(self, results: Array, last: Axes = ()) -> tuple[Axes, Array]:
        """One result for each call, or one row over `last`, as a table over free variables."""
        axes, array = canonical(results.reshape(shape(self.axes + last)), self.axes + last)
        coding = self._slots[-1].coding if self._slots else None
        return (axes, array) if coding is None else coding.gather(array, axes)

    def _arguments(self) -> Iterator[Sequence[Value]]:
        return self._crossed([variable.domain.values for variable in self._slots])

    def _crossed(self, columns: Sequence[Sequence[Value]]) -> Iterator[Sequence[Value]]:
        """The arguments for every combination of some values of each slot."""
        if self._order is None:
            return product(*columns)
        rows = starmap(add, product(product(*columns[:-1]), columns[-1]))
        return map(itemgetter(*self._order), rows) if len(self._order) > 1 else rows

    def _at(self, position: int) -> dict[str, Value]:
        index = np.unravel_index(position, shape(self.axes)) if self.axes else ()
        row = [[slot.domain.values[at]] for slot, at in zip(self._slots, index, strict=True)]
        return dict(zip(self.names, next(self._crossed(row)), strict=True))
