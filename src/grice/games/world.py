"""The variables of a game and their prior."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from typing import Any

from grice.errors import GriceError, brief, listed
from grice.games.belief import Belief
from grice.games.declaration import declare, is_array
from grice.games.memory import Memory
from grice.games.quantity import snapshot
from grice.games.scope import Scope
from grice.maths.product import Product
from grice.portable import Portable
from grice.probability.dist import Dist
from grice.probability.domain import Domain
from grice.probability.numbers import is_number
from grice.probability.values import freeze_all
from grice.sheets import Displayable, Sheet, label

_RESERVED = ("utterance", "options")


class World(Displayable, Portable):
    """Variables, in order, and how likely their values are. Each one is given as

    - a list or range: equally likely values;
    - a dict of weights, or a `Dist`;
    - a function of earlier variables, named as its parameters, that returns a value or a `Dist`;
    - a `Table` of weights over the variable itself and earlier ones;
    - a speaker of another game: what she says, given the earlier variables of the same names.

    >>> world = World(state=[1, 2, 3], odd=lambda state: state % 2 == 1)
    >>> round(world.prior.prob({"odd": True}), 3)
    0.667
    """

    def __init__(self, /, **variables: Any) -> None:
        if not variables:
            raise GriceError("A World needs at least one variable, as in World(state=[1, 2, 3]).")
        self._declare({name: snapshot(spec) for name, spec in variables.items()}, (), {})

    @staticmethod
    def of(spec: Any) -> World:
        """A game's world. A belief has its own variables; other values are those of "state"."""
        if not isinstance(spec, Belief):
            return spec if isinstance(spec, World) else World(state=spec)
        variables, joint = spec.as_variables()
        world = World(**variables)
        world.joint = joint
        return world

    def _declare(
        self, declared: Mapping[str, Any], opened: Collection[str], memories: Mapping[str, Memory]
    ) -> None:
        self._declared = declared
        self._memories = {name: memories.get(name, Memory()).copy() for name in declared}
        self.scope = Scope({}, Product())
        self.parents: dict[str, tuple[str, ...]] = {}
        self._weights: dict[str, Product] = {}
        self._structure: dict[str, Product] = {}
        for name, spec in declared.items():
            if name in _RESERVED:
                raise GriceError(f"A variable cannot be called {name!r}: games use that name.")
            scope = replace(self.scope, memory=self._memories[name], hidden=declared)
            variable, weights, structure, self.parents[name] = declare(scope, name, spec)
            self._weights[name] = weights
            self._structure[name] = Product() if name in opened else structure
            variables = self.scope.adding(variable).variables
            self.scope = Scope(
                variables, self.scope.structure * self._structure[name], parents=self.parents
            )
        self.joint = _product(self._weights.values())

    @property
    def variables(self) -> dict[str, tuple[Any, ...]]:
        """Each variable's values."""
        return {name: variable.domain.values for name, variable in self.scope.variables.items()}

    @property
    def prior(self) -> Dist:
        """The prior, over records of all the variables."""
        return Belief(self.scope, lambda: self.joint)

    def replace(self, /, **variables: Any) -> World:
        """The same world, with some variables declared otherwise or added.

        The function of another variable is called again only if it meets new values.
        """
        fresh = {name: snapshot(spec) for name, spec in variables.items()}
        kept = {name: memory for name, memory in self._memories.items() if name not in fresh}
        world = World.__new__(World)
        world._declare({**self._declared, **fresh}, (), kept)
        return world

    def ancestors(self, names: Iterable[str]) -> set[str]:
        """Those variables, and all that they depend on."""
        found = set(names)
        for name in reversed(self.parents):
            if name in found:
                found.update(self.parents[name])
        return found

    def determined(self, names: Iterable[str]) -> tuple[str, ...]:
        """Those variables, and all that are functions of them."""
        found = set(names)
        for name, variable in self.scope.variables.items():
            if variable.coding and found.issuperset(self.parents[name]):
                found.add(name)
        return tuple(name for name in self.parents if name in found)

    def opened(self, names: Collection[str]) -> World:
        """The same world, with every value of these variables allowed for, if at probability 0."""
        if not any(self._structure[name].terms for name in names):
            return self
        world = World.__new__(World)
        world._declare(self._declared, names, self._memories)
        return world

    def reweighted(
        self, specs: Mapping[str, Any], what: str, memory: Memory | None = None
    ) -> tuple[Product, set[str]]:
        """The prior with other weights for some variables, and the names that those depend on."""
        weights, used = dict(self._weights), set(specs)
        for name, spec in specs.items():
            if self.scope.variables[name].coding:
                raise GriceError(
                    f"{what} is for {name!r}, which is a function of "
                    f"{listed(self.parents[name])}. Give a prior for those instead."
                )
            if isinstance(spec, list | tuple) or is_array(spec):
                _check_not_weights(spec, name, what)
            allowed = {
                n: v for n, v in self.scope.variables.items() if name not in self.ancestors([n])
            }
            scope = Scope(allowed, self.scope.structure, memory, hidden=self.parents)
            known = self.scope.variables[name]
            _, weights[name], _, parents = declare(scope, name, spec, known)
            used.update(parents)
        return _product(weights.values()), used

    def sheet(self, limit: int | None = None) -> Sheet:
        rows = []
        for name, variable in self.scope.variables.items():
            values = [label(value) for value in variable.domain.values[: limit and 6]]
            more = [f"… ({len(variable.domain):,} in all)"] * (len(values) < len(variable.domain))
            rows.append(
                (name, ", ".join(self.parents[name]) or "nothing", "; ".join(values + more))
            )
        return Sheet("World", ("variable", "depends on", "values"), tuple(rows), labels=3)


def _check_not_weights(spec: Any, name: str, what: str) -> None:
    """A list holds values, so one that repeats a number was probably meant as their weights."""
    if hasattr(spec, "items") or not all(map(is_number, spec)):
        return
    if len(Domain.unique(freeze_all(spec))) < len(spec):
        raise GriceError(
            f"{what} is {brief(spec)}, which looks like weights, but a list holds equally likely "
            f"values of {name!r}. Give a dict of weights, or Dist(values, weights)."
        )


def _product(products: Iterable[Product]) -> Product:
    return Product(term for product in products for term in product.terms)
