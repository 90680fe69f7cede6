"""Numbers that depend on variables, however the user spells them: meanings, costs, weights."""

from collections.abc import Iterator, Mapping, MappingView
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from grice.errors import GriceError, brief, capital, listed, suggest
from grice.games.scope import Calls, Scope
from grice.games.variable import Variable
from grice.maths.arrays import Array, is_jax, namespace, runs_in
from grice.maths.axes import Axes, canonical
from grice.maths.product import Product
from grice.probability.domain import as_list
from grice.probability.numbers import Kind, check, is_number, vector
from grice.probability.table import Table
from grice.probability.values import FrozenList, freeze


@dataclass(frozen=True)
class LogScores:
    """A meaning or a salience given in logarithms: `LogScores(lambda state: -state**2)`."""

    scores: Any


class Quantity(NamedTuple):
    """Numbers over free variables, and the names of the variables that they were declared on."""

    axes: Axes
    array: Array
    names: tuple[str, ...] = ()
    in_logs: bool = False

    @property
    def number(self) -> float | None:
        """Its one value, unless it depends on variables or parameters."""
        varies = self.names or is_jax(self.array) or runs_in(self.array)
        return None if varies else float(self.amounts())

    @property
    def description(self) -> str:
        """That value, or what it depends on."""
        source = ", ".join(self.names) or "a parameter"
        return f"by {source}" if self.number is None else f"{self.number:g}"

    def as_weights(self) -> Product:
        """The numbers as a factor of a probability."""
        return (Product.from_log if self.in_logs else Product.of)(self.axes, self.array)

    def amounts(self) -> Array:
        if self.in_logs:
            return namespace(self.array).exp(self.array.astype(float))
        return self.array * 1.0 if self.array.dtype == bool else self.array

    def as_utility(self) -> Product:
        """The numbers as a term of a utility."""
        return Product.from_log(self.axes, self.amounts())

    def as_exponent(self) -> Product:
        """The numbers as a weight or an α."""
        return Product.exponent(self.amounts(), self.axes)


def quantity(
    scope: Scope, spec: Any, kind: Kind, what: str, over: str = "", missing: float | None = None
) -> Quantity:
    """Tabulate a number, a variable's name, a function, a `Table` or a DataFrame.

    A dict or a list gives a number for each value of the variable `over`; what a dict leaves out
    is `missing`.
    """
    if type(spec) is float and kind.low <= spec <= kind.high:
        return Quantity((), np.array(spec))
    if isinstance(spec, LogScores):
        scores = quantity(
            scope, spec.scores, Kind.UTILITY, what, over, None if missing is None else -np.inf
        )
        return scores._replace(array=scores.amounts(), in_logs=True)
    if is_number(spec):
        return Quantity((), vector([spec], kind, lambda _: capital(what), exact=True).reshape(()))
    if isinstance(spec, str):
        variable = scope.variable(spec, capital(what))
        values = vector(
            variable.domain.values, kind, lambda _: f"A value of {spec!r} in {what}", exact=True
        )
        return Quantity(variable.axes, values[variable.codes(variable.axes)], (spec,))
    if hasattr(spec, "columns"):
        spec = as_table(scope, spec)
    if isinstance(spec, Table):
        return _from_table(scope, spec, kind, what)
    if callable(spec):
        calls = Calls(scope, spec, what)
        return Quantity(*calls.lay_out(calls.numbers(kind)), tuple(calls.names))
    if over and hasattr(spec, "items"):
        return _from_dict(scope.variables[over], dict(spec.items()), kind, what, missing)
    if over and (isinstance(spec, list | tuple | np.ndarray) or is_jax(spec)):
        return _from_table(scope, Table(spec, **{over: scope.variables[over].domain}), kind, what)
    raise GriceError(f"{capital(what)} must be a number, a function or a Table, not {brief(spec)}.")


def as_table(scope: Scope, frame: Any, columns: str = "state") -> Table:
    """A DataFrame has utterances down and states across, unless its axes name other variables."""
    names = [
        index.name if index.name in scope.variables else usual
        for index, usual in ((frame.index, "utterance"), (frame.columns, columns))
    ]
    if frame.index.name == columns or frame.columns.name == "utterance":
        names = [frame.index.name if frame.index.name in scope.variables else columns, "utterance"]
    return Table.from_pandas(frame, *names)


def _from_dict(
    variable: Variable, entries: Mapping[Any, Any], kind: Kind, what: str, missing: float | None
) -> Quantity:
    numbers: list[Any] = [missing] * variable.axis.size
    places = variable.domain.positions(entries, lambda: f"a value of {variable.name!r}, in {what}")
    for at, amount in zip(places, entries.values(), strict=True):
        numbers[at] = amount
    absent = [v for v, amount in zip(variable.domain, numbers, strict=True) if amount is None]
    if absent:
        raise GriceError(f"{capital(what)} gives no number for {listed(absent)}.")
    values = vector(
        numbers, kind, lambda at: f"In {what}, {brief(variable.domain.values[at])}", exact=True
    )
    return Quantity(variable.axes, values[variable.codes(variable.axes)], (variable.name,))


def _from_table(scope: Scope, table: Table, kind: Kind, what: str) -> Quantity:
    variables = [scope.variable(name, f"The table for {what}") for name in table.domains]
    array = check(
        table.numbers,
        Kind.UTILITY if table.in_logs else kind,
        lambda at: f"In the table for {what}, the entry at {table.entry(at)}",
    )
    for at, variable in enumerate(variables):
        labels = table.domains[variable.name]
        if labels.values == variable.domain.values:
            continue
        where = f"On the axis {variable.name!r} of the table for {what}"
        for label in labels:
            if variable.domain.find(label) is None:
                hint = suggest(label, variable.domain)
                raise GriceError(f"{where}, {brief(label)} is not a value of the variable. {hint}")
        places = [labels.find(value) for value in variable.domain]
        if None in places:
            absent = brief(variable.domain.values[places.index(None)])
            raise GriceError(f"{where}, {absent} is missing.")
        array = array.take(np.array(places), axis=at)
    axes, array = canonical(array, [variable.axis for variable in variables])
    for variable in variables:
        if variable.coding:
            axes, array = variable.coding.gather(array, axes)
    return Quantity(axes, array, tuple(table.domains), table.in_logs)


def snapshot(spec: Any) -> Any:
    """A declaration, copied deeply enough that changing the original changes nothing."""
    if type(spec) is float:
        return spec
    if isinstance(spec, LogScores):
        return LogScores(snapshot(spec.scores))
    if isinstance(spec, dict | frozendict):
        if {bool, int, float}.issuperset(map(type, spec.values())):
            return dict(spec)
        return {name: snapshot(entry) for name, entry in spec.items()}
    if type(spec) is tuple:
        return freeze(spec)
    if isinstance(spec, set):
        return frozenset(spec)
    if isinstance(spec, list | Iterator | MappingView):
        return FrozenList(as_list(spec, "A declaration"))
    return spec.copy() if isinstance(spec, np.ndarray) or hasattr(spec, "to_numpy") else spec
