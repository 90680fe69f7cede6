"""A language: its utterances, and how true each is at every value of the variables it names."""

from collections.abc import Collection, Mapping, Set
from typing import Any

import numpy as np

from grice.errors import GriceError, brief, capital
from grice.games.quantity import LogScores, Quantity, as_table, quantity
from grice.games.scope import Scope
from grice.games.variable import Variable
from grice.maths import logspace
from grice.maths.arrays import is_jax, namespace
from grice.maths.axes import afford, canonical, fill, union
from grice.probability.domain import Domain
from grice.probability.numbers import Kind
from grice.probability.table import Table


def read_meanings(
    world: Scope, meanings: Any, utterances: Any, subject: str
) -> tuple[Variable, Quantity]:
    """The variable `utterance` and the table of meanings. Extensions are sets of `subject`."""
    in_logs = isinstance(meanings, LogScores)
    spec = meanings.scores if in_logs else meanings
    if hasattr(spec, "columns"):
        spec = as_table(world, spec, subject)
    utterance = Variable.free("utterance", _utterances(spec, utterances))
    if isinstance(spec, Mapping):
        rows = [_row(world, spec, word, subject, in_logs) for word in utterance.domain]
        return utterance, _stack(rows, utterance)
    if isinstance(spec, list | tuple | np.ndarray) or is_jax(spec):
        states = world.variable(subject, "An array of meanings").domain
        spec = Table(spec, **{"utterance": utterance.domain, subject: states})
    spec = LogScores(spec) if in_logs else spec
    table = quantity(world.adding(utterance), spec, Kind.WEIGHT, "the meanings")
    if "utterance" not in table.names:
        raise GriceError("The meanings must depend on a parameter or axis called 'utterance'.")
    return utterance, table


def _utterances(meanings: Any, given: Any) -> Domain:
    if given is None and isinstance(meanings, Mapping):
        given = list(meanings)
    elif given is None and isinstance(meanings, Table):
        given = meanings.domains.get("utterance")
    if given is None:
        raise GriceError(
            "The meanings do not list the utterances: give utterances=[...], a dict of meanings, "
            "or a Table with an axis called 'utterance'."
        )
    domain = Domain.distinct(given, "The utterances")
    if not len(domain):
        raise GriceError("A game needs at least one utterance.")
    if isinstance(meanings, Mapping) and any(word not in meanings for word in domain):
        known = Domain(meanings)
        for word in domain:
            known.position(word, "an utterance that has a meaning")
    return domain


def _row(
    world: Scope, meanings: Mapping[Any, Any], word: Any, subject: str, in_logs: bool
) -> Quantity:
    meaning, what = meanings[word], f"the meaning of {brief(word)}"
    if isinstance(meaning, bool | np.bool_):
        return Quantity((), np.bool_(meaning))
    if isinstance(meaning, Set | list | tuple | range | np.ndarray):
        return _extension(world.variable(subject, f"The extension of {brief(word)}"), meaning, what)
    if not (
        callable(meaning) or hasattr(meaning, "items") or isinstance(meaning, Table | LogScores)
    ):
        raise GriceError(
            f"The meaning of {brief(word)} is {brief(meaning)}, but must be a set of states, a "
            "dict of degrees, a function, a Table, or True."
        )
    if hasattr(meaning, "items"):
        world.variable(subject, capital(what))
    return quantity(
        world, LogScores(meaning) if in_logs else meaning, Kind.WEIGHT, what, subject, 0
    )


def _extension(variable: Variable, members: Collection[Any], what: str) -> Quantity:
    kind = f"a value of {variable.name!r}, in {what}"
    places = [variable.domain.position(member, kind) for member in members]
    if not isinstance(members, Set) and len(places) == variable.axis.size:
        # True and False equal 1 and 0, so a row of a truth table could pass for a list of states.
        truths = all(isinstance(member, bool | np.bool_) for member in members)
        if truths != all(isinstance(value, bool) for value in variable.domain) or (
            len(set(places)) < len(places) and all(member in (0, 1) for member in members)
        ):
            raise GriceError(
                f"{capital(what)} looks like a row of truth values, but an extension lists the "
                "states where it is true. Give all the rows as one array, with utterances=."
            )
    mask = np.zeros(variable.axis.size, bool)
    mask[places] = True
    return Quantity(variable.axes, mask[variable.codes(variable.axes)], (variable.name,))


def _stack(rows: list[Quantity], utterance: Variable) -> Quantity:
    axes = union([row.axes for row in rows])
    afford((utterance.axis, *axes))
    in_logs = any(row.in_logs for row in rows)
    arrays = [logspace.log(r.array * 1.0) if in_logs and not r.in_logs else r.array for r in rows]
    filled = [fill(array, row.axes, axes) for array, row in zip(arrays, rows, strict=True)]
    table = canonical(namespace(*filled).stack(filled), (utterance.axis, *axes))
    names = dict.fromkeys(name for row in rows for name in row.names)
    return Quantity(*table, ("utterance", *names), in_logs)
