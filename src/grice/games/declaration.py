"""One variable and its weights, from a list, a dict, a function, a `Table` or another game."""

from collections.abc import Iterator, MappingView
from enum import EnumType
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from grice.errors import GriceError, brief, facts
from grice.games.carry import Chooser, Solved, carry, codings
from grice.games.quantity import Quantity, quantity
from grice.games.scope import Calls, Scope
from grice.games.variable import Variable
from grice.maths.arrays import Array, is_jax, namespace, runs_in
from grice.maths.axes import shape, union, within_limit, without
from grice.maths.logspace import IMPOSSIBLE
from grice.maths.product import Product
from grice.probability.dist import Dist, as_dist
from grice.probability.domain import Domain
from grice.probability.exact import ExactDist
from grice.probability.numbers import Kind
from grice.probability.table import Table
from grice.probability.values import freeze_all

_SEVERAL = (list, dict, range, Iterator, MappingView)

Declared = tuple[Variable, Product, Product, tuple[str, ...]]
"""A variable, its weights, the values that can occur, and the variables that it depends on."""


def declare(
    scope: Scope, name: str, spec: Any, known: Variable | None = None, what: str = ""
) -> Declared:
    """Read a declaration. If the variable is `known` already, its values stay as they are."""
    what = what or f"the variable {name!r}"
    if isinstance(spec, Table):
        return _from_table(scope, name, spec, known, what)
    if isinstance(spec, Chooser | Solved):
        return _from_game(scope, name, spec, known, what)
    if callable(spec) and not isinstance(spec, EnumType):
        return _from_function(Calls(scope, spec, what), name, known)
    dist = as_dist(spec, f"The variable {name!r}")
    variable = known or Variable.free(name, dist.domain)
    if isinstance(dist, ExactDist) and known is None:
        return variable, dist.shares.flattened([dist.axis], variable.axis), Product(), ()
    _, columns, numbers, in_logs = _entries([dist], variable)
    whole = len(columns) == variable.axis.size
    if whole and not is_jax(numbers) and not runs_in(numbers) and (numbers == numbers[0]).all():
        return variable, Product(), Product(), ()
    row = _scattered(shape(variable.axes), (columns,), numbers, in_logs)
    return variable, Quantity(variable.axes, row, (), in_logs).as_weights(), Product(), ()


def _from_game(
    scope: Scope, name: str, spec: Chooser | Solved, known: Variable | None, what: str
) -> Declared:
    solved = spec.as_variable() if isinstance(spec, Chooser) else spec
    old, parents = solved.variable, solved.parents
    source, asker = f"the game that {what} comes from", f"The game that {what} comes from"
    pairs = [(v, scope.variable(v.name, asker)) for v in solved.sources]
    if old.coding:
        axes, codes = old.axes, old.coding.codes
        for coding in codings(pairs, source):
            axes, codes = coding.gather(codes, axes)
        return Variable.derived(name, old.domain, axes, codes), Product(), Product(), parents
    variable = known or Variable.free(name, old.domain)
    steps = codings([*pairs, (old, variable)], source)
    weights = carry(solved.weights, steps)
    concrete = isinstance(spec, Chooser) and not weights.traced
    if concrete and (row := _empty_row(scope, weights, variable)):
        raise GriceError(f"The speaker who is {what} has no option{row}")
    return variable, weights, carry(solved.structure, steps), parents


def _empty_row(scope: Scope, weights: Product, variable: Variable) -> str:
    """The end of a sentence that says where no value has any weight; empty if that is nowhere."""
    given = without(weights.axes, variable.axes)
    empty = ~weights.anywhere(variable.axes).possible(given) & scope.possible(given)
    if not empty.any():
        return ""
    index = zip(given, np.argwhere(empty)[0], strict=True)
    row = facts({a.name: scope.variables[a.name].domain.values[at] for a, at in index})
    return f"{row and ' at '}{row}."


def _from_table(
    scope: Scope, name: str, table: Table, known: Variable | None, what: str
) -> Declared:
    if name not in table.domains:
        raise GriceError(f"The table for the variable {name!r} needs an axis called {name!r}.")
    variable = known or Variable.free(name, table.domains[name])
    read = quantity(scope.adding(variable), table, Kind.WEIGHT, what)
    weights = read.as_weights()
    if weights.traced:
        structure = Product()
    else:
        structure = weights.support if len(read.axes) > 1 else Product()
        if row := _empty_row(scope, weights, variable):
            raise GriceError(f"In the table for {name!r}, every weight is 0{row}")
    parents = tuple(other for other in read.names if other != name)
    return variable, weights.normalise(variable.axes), structure, parents


def _from_function(calls: Calls, name: str, known: Variable | None) -> Declared:
    results = calls.results()
    kinds = set(map(type, results))
    suspect = {kind for kind in kinds if issubclass(kind, _SEVERAL) or hasattr(kind, "ndim")}
    for at, result in enumerate(results) if suspect else ():
        if type(result) in suspect and (is_array(result) or isinstance(result, _SEVERAL)):
            raise GriceError(
                f"{calls.entry(at)} is {brief(result)}, which could be one value or several. "
                "Return Dist(...) for a random value, or a tuple or set for a single one."
            )
    parents = tuple(calls.names)
    drawn = any(issubclass(kind, Dist) for kind in kinds)
    certain = not (drawn and any(isinstance(r, Dist) and len(r.domain) > 1 for r in results))
    if certain and parents and known is None:
        if drawn:
            results = [r.domain.values[0] if isinstance(r, Dist) else r for r in results]
        domain, codes = Domain.of(freeze_all(results))
        return Variable.derived(name, domain, *calls.lay_out(codes)), Product(), Product(), parents
    dists = [result if isinstance(result, Dist) else Dist([result]) for result in results]
    domains = dict.fromkeys([dist.domain for dist in dists])
    variable = known or Variable.free(name, Domain.unique([*chain.from_iterable(domains)]))
    rows, columns, numbers, in_logs = _entries(dists, variable)
    positive = (
        np.ones(len(rows), bool) if is_jax(numbers) else numbers != (IMPOSSIBLE if in_logs else 0)
    )
    if calls.free:
        axes = union([calls.axes, variable.axes])
        index: dict[Any, Array] = dict(
            zip(calls.axes, np.unravel_index(rows, shape(calls.axes) or 1), strict=False)
        )
        index[variable.axis] = columns
        places: Array = np.ravel_multi_index([index[axis] for axis in axes], shape(axes))
        order = np.argsort(places)
        weights = (Product.from_log if in_logs else Product.of)(axes, numbers[order], places[order])
        structure = Product.of(axes, positive[order], places[order])
    else:
        within_limit((*calls.axes, variable.axis))
        sizes = len(dists), variable.axis.size
        table = _scattered(sizes, (rows, columns), numbers, in_logs)
        weights = Quantity(*calls.lay_out(table, variable.axes), (), in_logs).as_weights()
        marks = _scattered(sizes, (rows, columns), positive, False)
        structure = Product.of(*calls.lay_out(marks, variable.axes))
    return variable, weights.normalise(variable.axes), structure, parents


def _scattered(
    sizes: tuple[int, ...], index: tuple[Array, ...], numbers: Array, in_logs: bool
) -> Array:
    """An array with some numbers at an index, and no weight elsewhere."""
    array = namespace(numbers).full(sizes, IMPOSSIBLE if in_logs else 0, numbers.dtype)
    if is_jax(array):
        return array.at[index].set(numbers)
    array[index] = numbers
    return array


def _entries(dists: list[Dist], variable: Variable) -> tuple[Array, Array, Array, bool]:
    """The row, column and weight of each value that the distributions list, and whether in logs."""
    what = partial("a value of {!r}".format, variable.name)
    places = {
        domain: range(len(domain))
        if domain is variable.domain
        else variable.domain.positions(domain.values, what)
        for domain in dict.fromkeys(dist.domain for dist in dists)
    }
    each = [places[dist.domain] for dist in dists]
    rows = np.repeat(np.arange(len(dists)), list(map(len, each)))
    columns = np.fromiter(chain.from_iterable(each), np.intp)
    in_logs = any(dist.weights is None for dist in dists)
    tables = [dist.logs if in_logs else dist.weights for dist in dists]
    xp = namespace(*tables)
    tables = tables if xp is np else [table.astype(float) for table in tables]
    return rows, columns, xp.concatenate(tables), in_logs


def is_array(value: Any) -> bool:
    return hasattr(type(value), "ndim") and value.ndim > 0
