"""A language: its utterances, and how true each is at every value of the variables it names."""

from collections.abc import Collection, Mapping, Set
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from grice.errors import GriceError, brief, capital
from grice.games.alternatives import check_alternatives, read_menu
from grice.games.quantity import LogScores, Quantity, as_table, quantity
from grice.games.scope import Scope
from grice.games.variable import Variable, occurring
from grice.maths.arrays import Array, is_jax, namespace
from grice.maths.axes import fill, shape, union, within_limit
from grice.maths.numbers import logarithms
from grice.maths.product import Product
from grice.probability.domain import Domain
from grice.probability.numbers import Kind, vector
from grice.probability.table import Table
from grice.probability.values import Value

Menu = tuple[Array, Array]
"""The positions of some alternatives, and of the utterances whose alternatives they are."""

_EXTENSIONS = (Set, list, tuple, range, np.ndarray)


@dataclass(eq=False)
class Language:
    """The variable `utterance`, and `meanings` that depend on the variables in `names`."""

    utterance: Variable
    meanings: Product
    names: tuple[str, ...]
    structure: Product

    @cached_property
    def true_nowhere(self) -> list[Value]:
        """The utterances that are false in every state, whatever the prior."""
        true = occurring(self.meanings * self.structure, [self.utterance])
        somewhere = true.possible(self.utterance.axes)
        nowhere: Array = [] if is_jax(somewhere) else np.flatnonzero(~somewhere)
        return [self.utterance.domain.values[at] for at in nowhere]


def read_language(world: Scope, meanings: Any, utterances: Any, subject: str) -> Language:
    """Extensions and dicts of degrees are about the variable `subject`."""
    if isinstance(meanings, Language):
        return meanings
    in_logs = isinstance(meanings, LogScores)
    spec = meanings.scores if in_logs else meanings
    if hasattr(spec, "columns"):
        spec = as_table(world, spec, subject)
    utterance = Variable.free("utterance", _utterances(spec, utterances))
    if isinstance(spec, Mapping):
        table, names = _by_word(world, spec, utterance, subject, in_logs)
        return Language(utterance, table, ("utterance", *names), world.structure)
    if isinstance(spec, list | tuple | np.ndarray) or is_jax(spec):
        states = world.variable(subject, "An array of meanings").domain
        spec = Table(spec, **{"utterance": utterance.domain, subject: states})
    spec = LogScores(spec) if in_logs else spec
    read = quantity(world.adding(utterance), spec, Kind.WEIGHT, "the meanings")
    if "utterance" not in read.names:
        raise GriceError("The meanings must depend on a parameter or axis called 'utterance'.")
    return Language(utterance, read.as_weights(), read.names, world.structure)


def read_menus(words: Domain, alternatives: Any) -> list[Menu]:
    """The distinct sets of alternatives; none if every utterance has them all."""
    if alternatives is None:
        return []
    check_alternatives(alternatives)
    menu_of = dict.fromkeys(range(len(words)), frozenset(range(len(words))))
    for word, others in alternatives.items():
        menu_of[words.position(word, "an utterance")] = read_menu(words, word, others)
    owners: dict[frozenset[int], list[int]] = {}
    for own, menu in menu_of.items():
        owners.setdefault(menu, []).append(own)
    return [(np.array(sorted(menu)), np.array(own)) for menu, own in owners.items()]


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


def _by_word(
    world: Scope, meanings: Mapping[Any, Any], utterance: Variable, subject: str, in_logs: bool
) -> tuple[Product, Collection[str]]:
    """A table with a meaning for each word. One that lists states is stored by just those."""
    own = {word: meanings[word] for word in utterance.domain}
    listing = [isinstance(m, (*_EXTENSIONS, dict, bool, np.bool_)) for m in own.values()]
    states = world.variables.get(subject)
    if (
        all(listing)
        and states
        and not (states.coding or in_logs or set(map(type, own.values())) <= {bool})
    ):
        places, degrees = zip(*[_listed(states, m, word) for word, m in own.items()], strict=True)
        rows = np.repeat(np.arange(len(own)), list(map(len, places)))
        axes, index = union([utterance.axes, states.axes]), np.concatenate(places)
        flat = np.ravel_multi_index(
            [rows if a == utterance.axis else index for a in axes], shape(axes)
        )
        flat, first = np.unique(flat, return_index=True)
        return Product.of(axes, _joined(degrees)[first], flat), [subject]
    read = [_row(world, meaning, word, subject, in_logs) for word, meaning in own.items()]
    axes = union([row.axes for row in read])
    within_limit((utterance.axis, *axes))
    in_logs = any(row.in_logs for row in read)
    arrays = [logarithms(row.array) if in_logs and not row.in_logs else row.array for row in read]
    table = _joined([fill(x, row.axes, axes)[None] for x, row in zip(arrays, read, strict=True)])
    names = dict.fromkeys(name for row in read for name in row.names)
    return (Product.from_log if in_logs else Product.of)((utterance.axis, *axes), table), names


def _joined(arrays: Collection[Array]) -> Array:
    xp = namespace(*arrays)
    return xp.concatenate(arrays if xp is np else [array.astype(float) for array in arrays])


def _row(world: Scope, meaning: Any, word: Value, subject: str, in_logs: bool) -> Quantity:
    what = f"the meaning of {brief(word)}"
    if isinstance(meaning, bool | np.bool_):
        return Quantity((), np.bool_(meaning))
    if isinstance(meaning, _EXTENSIONS):
        variable = world.variable(subject, f"The extension of {brief(word)}")
        mask = np.zeros(variable.axis.size, bool)
        mask[_listed(variable, meaning, word)[0]] = True
        return Quantity(variable.axes, mask[variable.codes(variable.axes)], (variable.name,))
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


def _listed(variable: Variable, meaning: Any, word: Value) -> tuple[Array, Array]:
    """The positions of the values that a meaning lists, and how true it is at each."""
    if isinstance(meaning, bool | np.bool_):
        return np.arange(variable.axis.size * bool(meaning)), np.ones(
            variable.axis.size * bool(meaning), bool
        )

    def what() -> str:
        return f"the meaning of {brief(word)}"

    found = variable.domain.positions(meaning, lambda: f"a value of {variable.name!r}, in {what()}")
    places = np.array(found, np.intp)
    if isinstance(meaning, dict):
        members, degrees = list(meaning), list(meaning.values())
        return places, vector(
            degrees, Kind.WEIGHT, lambda at: f"In {what()}, {brief(members[at])}", exact=True
        )
    if not isinstance(meaning, Set) and len(places) == variable.axis.size:
        # True and False equal 1 and 0, so a row of a truth table could pass for a list of states.
        truths = all(isinstance(member, bool | np.bool_) for member in meaning)
        if truths != all(isinstance(value, bool) for value in variable.domain) or (
            len(set(places)) < len(places) and all(member in (0, 1) for member in meaning)
        ):
            raise GriceError(
                f"{capital(what())} looks like a row of truth values, but an extension lists the "
                "states where it is true. Give all the rows as one array, with utterances=."
            )
    return places, np.ones(len(places), bool)
