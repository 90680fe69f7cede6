"""A distribution over the variables of a world, kept factored until its records are asked for."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, partial
from itertools import product
from typing import Any

import numpy as np

from grice import limits
from grice.errors import ZeroProbabilityError, brief
from grice.games.carry import Solved
from grice.games.scope import Scope
from grice.games.variable import Variable, expand, project
from grice.maths import logspace
from grice.maths.arrays import Array, is_jax
from grice.maths.axes import Axes, Axis, align, reorder, shape, size, union, without
from grice.maths.product import Product
from grice.probability.dist import Dist, Question, share
from grice.probability.domain import Domain
from grice.probability.events import Event, covered, field_events
from grice.probability.exact import ExactDist, new_axis
from grice.probability.functions import Signature
from grice.probability.values import FrozenList, Record, Sole, Value
from grice.sheets import Sheet

_MOST_RANKED = 1_000_000

Shortcut = Callable[[Sequence[Variable], Callable[[], Product]], Array]
"""Gives the marginal of some variables from a table that is at hand, or else None."""


class Belief(Dist):
    """A `Dist` over records, in proportion to a product of factors.

    The variables of `fixed` have the value at that position, and the product lacks their axes.
    """

    _declared = True

    def __new__(
        cls, scope: Scope, weights: Callable[[], Product], fixed: Any = None, shortcut: Any = None
    ) -> Belief:
        return super().__new__(ExactBelief if shortcut is None and weights().exact else cls)

    def __init__(
        self,
        scope: Scope,
        weights: Callable[[], Product],
        fixed: Mapping[Axis, int] | None = None,
        shortcut: Shortcut | None = None,
    ) -> None:
        self._scope, self._weigh, self._shortcut = scope, weights, shortcut
        self._fixed = fixed or {}
        self._scores = {}  # its records are built only on demand

    @cached_property
    def product(self) -> Product:
        return self._weigh()

    def given(self, event: Event) -> Dist:
        weights = self.product
        if names := self._named(event):
            variables = [self._scope.variables[name] for name in names]
            own = [variable.axis for variable in variables]
            inside = Product.of(own, self._narrowed(names)._covered(event).reshape(shape(own)))
            weights = weights * expand(inside, variables).select(self._fixed)
        elif (masks := self._masks(event)) is not None:
            for variable, mask in masks.items():
                weights = weights * variable.among(mask).select(self._fixed)
        else:
            kept = np.zeros(size(self._free), bool)
            kept[self._places] = self._covered(event)
            weights = weights * Product.of(self._free, kept.reshape(shape(self._free)))
        if weights.vanishes:
            raise ZeroProbabilityError(f"Cannot condition on {brief(event)}: its probability is 0.")
        return Belief(self._scope, lambda: weights, self._fixed)

    def expect(self, quantity: Question | None = None) -> Any:
        names = self._named(quantity)
        return self._narrowed(names).expect(quantity) if names else super().expect(quantity)

    def sheet(self, limit: int | None = None) -> Sheet:
        if limit is None or size(self._free) <= _MOST_RANKED:
            return super().sheet(limit)
        names = list(self._scope.variables)
        each = {name: self.marginal(name) for name in names}
        rows = [
            (name, dist.domain.values[at], figure)
            for name, dist in each.items()
            for best in [np.argsort(-dist.logs, kind="stable")[: max(limit // len(names), 1)]]
            for at, figure in zip(best, dist.figures(best), strict=True)
        ]
        note = f"The likeliest values of each variable; they make {size(self._free):,} records."
        return Sheet("", ("variable", "value", "probability"), tuple(rows), 2, (note,))

    def as_variables(self) -> tuple[dict[str, Solved], Product]:
        """Each variable given the earlier ones, to declare a world with, and their joint.

        Given values that are ruled out, a variable is even over the values that it can take.
        """
        scope, joint = self._scope, self._pinned(self._fixed)
        variables, structure = scope.variables, scope.structure
        solved, marginal = {}, joint * structure
        for name, variable in reversed(list(variables.items())):
            if variable.coding:
                solved[name] = Solved(variable, scope.along(variable.axes), scope.parents[name])
                continue
            own = variable.axes
            allowed, structure = structure.split(own)
            weights = marginal.split(own)[0]
            marginal = marginal.sum(own) if weights.terms else marginal
            if len(weights.axes) > 1:
                weights = Product.add([weights, weights.anywhere(own).complement() * allowed])
            sources = scope.along(without(weights.axes, own))
            weights = weights.normalise(own) if weights.terms else weights
            solved[name] = Solved(
                variable, sources, tuple(v.name for v in sources), weights, allowed
            )
        whole = joint.normalise(joint.axes) if joint.terms else joint
        return {name: solved[name] for name in variables}, whole

    def _pinned(self, axes: Iterable[Axis]) -> Product:
        """The product, with those of the given axes that are fixed put back."""
        weights = self.product
        for axis in axes:
            if axis in self._fixed:
                weights = weights * Product.of((axis,), np.arange(axis.size) == self._fixed[axis])
        return weights

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (self._scope, self.product, self._fixed)

    @cached_property
    def logs(self) -> Array:
        places = self._places
        logs = self.product.normalise(self._free).logs(self._free)
        return logspace.normalise(logs.reshape(-1)[places])

    @cached_property
    def domain(self) -> Domain:  # type: ignore[override]
        return Domain(self._records(np.arange(len(self._places))))

    @cached_property
    def outcomes(self) -> tuple[tuple[Value, Array], ...]:
        positions = np.flatnonzero(self.possible)
        scores = self.logs if is_jax(self.logs) else self.logs[positions].tolist()
        return tuple(zip(self._records(positions), scores, strict=True))

    @cached_property
    def _free(self) -> Axes:
        axes = union([variable.axes for variable in self._scope.variables.values()])
        return tuple(axis for axis in axes if axis not in self._fixed)

    @cached_property
    def _places(self) -> Array:
        """The flat positions of the combinations that can occur, in the order of declaration."""
        sizes = {axis.name: axis.size for axis in self._free}
        limits.check("calls", "The list of this belief's records", sizes, "Take a marginal first")
        possible = self._scope.structure.select(self._fixed).possible(self._free)
        order = [v.axis for v in self._scope.variables.values() if v.axis in self._free]
        flat = np.arange(possible.size).reshape(possible.shape)
        return reorder(flat, self._free, order)[reorder(possible, self._free, order)]

    def _records(self, positions: Array) -> list[Record]:
        way_out = "Take the marginal of some variables first"
        limits.check("values", "This distribution", {"records": len(positions)}, way_out)
        names, rows = self._labels(positions)
        kind = Sole if len(names) == 1 else Record
        return [kind(zip(names, row, strict=True)) for row in rows]

    def _labels(self, positions: Array) -> tuple[Sequence[object], list[Sequence[Value]]]:
        found = np.unravel_index(self._places[positions], shape(self._free) or (1,))
        index = {**dict(zip(self._free, found, strict=False)), **self._fixed}
        columns = []
        for variable in self._scope.variables.values():
            codes = variable.codes(variable.axes)[tuple(index[axis] for axis in variable.axes)]
            values = variable.domain.values
            columns.append([values[at] for at in np.broadcast_to(codes, len(positions)).tolist()])
        return list(self._scope.variables), list(zip(*columns, strict=True))

    def _table(self, variables: Sequence[Variable]) -> Array:
        """The log probabilities of some variables, with an axis for each, in their order."""
        own = [variable.axis for variable in variables]
        axes, alone = tuple(sorted(own)), partial(self._joint, variables)
        logs = self._shortcut(variables, alone) if self._shortcut else None
        logs = alone().logs(axes, axes) if logs is None else logs
        return logs if len(own) == 1 else reorder(logs, axes, own)

    def _joint(self, variables: Sequence[Variable]) -> Product:
        weights = self._pinned(union([variable.axes for variable in variables]))
        return project(weights, variables).normalise([variable.axis for variable in variables])

    def _over(self, variables: Sequence[Variable], domain: Domain) -> Dist:
        """The marginal of some variables, whose combinations are the `domain`."""
        names = [variable.name for variable in variables]
        return Dist.of(domain, self._table(variables).reshape(-1), *names, declared=True)

    def _share_of(self, variables: Sequence[Variable], inside: Array) -> Array:
        return share(self._table(variables), inside)

    def _named(self, *functions: object) -> list[str]:
        """The variables that some functions or names ask for, unless one needs whole records."""
        names: list[str] = []
        for function in functions:
            signature = Signature.of(function) if callable(function) else None
            if isinstance(function, str) and len(functions) > 1:
                names.append(function)
            elif signature and signature.required:
                names += signature.required + [
                    n for n in signature.optional if n in self._scope.variables
                ]
            else:
                return []
        names = list(dict.fromkeys(names))
        return names if set(names) < set(self._scope.variables) else []

    def only(self, names: Sequence[str]) -> Dist:
        """The marginal of one variable, or over records of several."""
        return self._narrowed(names) if len(names) > 1 else self.marginal(*names)

    def _narrowed(self, names: Sequence[str]) -> Dist:
        """The same belief over records of just some variables, which are far fewer."""
        marginal = self.marginal(*names)
        rows = marginal.domain.values if len(names) > 1 else zip(marginal.domain.values)
        records = Domain([Record(zip(names, row, strict=True)) for row in rows])
        return marginal._relabelled(records)

    def _marginal(self, questions: Sequence[Question]) -> Dist:
        if any(callable(q) for q in questions) and (asked := self._named(*questions)):
            return self._narrowed(asked)._marginal(questions)
        if any(callable(q) for q in questions) or len(set(questions)) < len(questions):
            return super()._marginal(questions)
        variables = [self._scope.variable(name, "The marginal") for name in questions]
        domain = variables[0].domain
        if len(variables) > 1:
            sizes = {variable.name: variable.axis.size for variable in variables}
            limits.check("values", "This marginal", sizes, "Ask the hearer for a table instead")
            domain = Domain(product(*(variable.domain.values for variable in variables)))
        return self._over(variables, domain)

    def _parts(self, event: Event) -> Record | None:
        """An event on each variable; None if the event has to look at whole records."""
        several = isinstance(event, set | frozenset | list | FrozenList)
        if callable(event) or (several and any(isinstance(member, Mapping) for member in event)):
            return None
        return field_events(self._scope.variables, event) or None

    def _masks(self, event: Event) -> dict[Variable, Array] | None:
        parts = self._parts(event)
        if parts is None:
            return None
        return {
            self._scope.variables[name]: covered(
                self._scope.variables[name].domain,
                parts[name],
                self.marginal(name).possible,
                declared=True,
            )
            for name in parts
        }

    def _score(self, event: Event, *, one: bool = False) -> Array:
        if names := self._named(event):
            return self._narrowed(names)._score(event, one=one)
        parts = self._parts(event)
        if parts is not None and len(parts) == 1:
            (name,) = parts
            return self.marginal(name)._score(parts[name], one=one)
        masks = self._masks(event)
        if masks is None:
            return super()._score(event, one=one)
        own = tuple(variable.axis for variable in masks)
        inside = np.ones(shape(own), bool)
        for variable, mask in masks.items():
            inside &= align(mask, (variable.axis,), own)
        return self._share_of(list(masks), inside)


class ExactBelief(Belief, ExactDist):
    """The belief that an exact product makes."""

    @cached_property
    def axis(self) -> Axis:
        return Axis(len(self._places), "the record")

    @cached_property
    def shares(self) -> Product:
        return self.product.normalise(self._free).flattened(self._free, self.axis, self._places)

    def _over(self, variables: Sequence[Variable], domain: Domain) -> Dist:
        axis, own = new_axis(domain), [variable.axis for variable in variables]
        weights = self._joint(variables).flattened(own, axis)
        return ExactDist(domain, weights, axis, *[v.name for v in variables], declared=True)

    def _share_of(self, variables: Sequence[Variable], inside: Array) -> Product:
        own = [variable.axis for variable in variables]
        return (self._joint(variables) * Product.of(own, inside)).sum(own)


def _restore(scope: Scope, weights: Product, fixed: Mapping[Axis, int]) -> Belief:
    return Belief(scope, lambda: weights, fixed)
