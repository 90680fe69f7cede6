"""Which values an event covers. An event of the wrong kind raises: it never just covers none."""

from collections.abc import Callable, Collection, Iterable, Mapping, Set
from numbers import Number
from typing import Any

import numpy as np

from grice.errors import GriceError, UnknownValueError, brief, listed, nearly, suggest
from grice.maths.arrays import Array
from grice.probability.domain import Domain, form
from grice.probability.functions import ask
from grice.probability.values import FrozenList, Record, Value, freeze

type Event = Any
"""A value, a set or list of values, a partial record, or a predicate."""


def covered(domain: Domain, event: Event, possible: Array, *, declared: bool) -> Array:
    """For each value, whether the event covers it. A predicate sees only `possible` values.

    If the domain is `declared` in full, a word that is not in it is taken for a misspelling.
    """
    mask = np.zeros(len(domain), bool)
    position = domain.find(event)
    if names_several(domain, event) and len(domain.fields) == 1 and not _has_records(event):
        return covered(domain, {domain.fields[0]: event}, possible, declared=declared)
    if names_several(domain, event):
        mask = _members(domain, event, possible, declared=declared)
    elif position is not None:
        mask[position] = True
    elif callable(event):
        mask[possible] = _test(event, domain, possible)
    elif domain.fields:
        mask[:] = True
        for name, part in field_events(domain.fields, event).items():
            column, codes = domain.column(name)
            reached = np.bincount(codes, possible, len(column)) > 0
            mask &= covered(column, part, reached, declared=declared)[codes]
    else:
        check_absent(domain, event, declared=declared)
    return mask


def check_absent(domain: Domain, event: Value, *, declared: bool) -> None:
    """Refuse a value that is none of the domain's, if it looks like a slip."""
    if not domain.kinds.fits(freeze(event)):
        raise _wrong_kind(event, domain)
    if (declared and _has_unknown_word(event, domain)) or _rounded_away(event, domain):
        message = f"{brief(event)} is not a value here. {suggest(event, domain)}"
        raise UnknownValueError(message, event, domain.values)


def _members(domain: Domain, event: Collection[Value], possible: Array, *, declared: bool) -> Array:
    """A collection may hold things that are not values, but not a value's misspelling."""
    if isinstance(event, range) and len(event) > len(domain) and domain.kinds.fits(0):
        whole = [isinstance(v, int | float) and v % 1 == 0 and int(v) in event for v in domain]
        return np.array(whole)
    mask = np.zeros(len(domain), bool)
    strangers = []
    for member in event:
        if (position := domain.find(member)) is not None:
            mask[position] = True
        elif domain.fields and isinstance(member, Mapping):
            mask |= covered(domain, member, possible, declared=False)
        else:
            strangers.append(freeze(member))
    alone = 0 < len(strangers) == len(event)
    if alone and not any(domain.kinds.fits(stranger) for stranger in strangers):
        raise _wrong_kind(event, domain)
    words = {word.strip().casefold() for word in domain.kinds.words} if strangers else set()
    for member in strangers:
        misspelt = isinstance(member, str) and (alone or member.strip().casefold() in words)
        if (declared and misspelt) or _rounded_away(member, domain):
            raise GriceError(f"{brief(member)} is not a value here. {suggest(member, domain)}")
    return mask


def _has_records(event: Iterable[Value]) -> bool:
    return not isinstance(event, range) and any(isinstance(member, Mapping) for member in event)


def _has_unknown_word(event: Event, domain: Domain) -> bool:
    if not isinstance(event, tuple):
        return isinstance(event, str)
    parts = domain.kinds.parts(tuple).words
    return any(isinstance(part, str) and part not in parts for part in event)


def names_several(domain: Domain, event: Event) -> bool:
    """Whether a collection lists values, rather than being one."""
    if not isinstance(event, Set | list | range | FrozenList | np.ndarray):
        return False
    if isinstance(event, np.ndarray) and not event.ndim:
        return False
    if len(domain.fields) == 1 and not _has_records(event):
        return names_several(domain.column(domain.fields[0])[0], event)
    if isinstance(event, Set):
        return frozenset not in domain.kinds.present
    if tuple not in domain.kinds.present:
        return True
    several = len(event) > 0 and all(domain.find(member) is not None for member in event)
    if domain.find(event) is None:
        return several or all(domain.kinds.fits(freeze(member)) for member in event)
    if several:
        raise GriceError(
            f"{brief(event)} is one of the values, and also a list of them. "
            "Write a tuple for the one value, or a set for the several."
        )
    return False


def field_events(fields: Collection[object], event: Event) -> Record:
    """An event on records as an event on each field that it mentions."""
    if isinstance(event, Mapping) and (len(fields) > 1 or all(name in fields for name in event)):
        for name in event:
            if name not in fields:
                raise GriceError(f"There is no field {brief(name)}. {suggest(name, fields)}")
        return Record({name: event[name] for name in event})
    if len(fields) == 1:
        return Record(dict.fromkeys(fields, event))
    raise GriceError(
        f"{brief(event)} does not say which of the fields {listed(fields)} it is about. "
        "Write {field: value}, or take that field's marginal first."
    )


def _test(predicate: Callable[[Value], Any], domain: Domain, possible: Array) -> list[bool]:
    answers = ask(predicate, [domain.values[at] for at in np.flatnonzero(possible)], domain.fields)
    if all(answer is None for answer in answers):
        raise GriceError("An event's predicate returned None. Does it lack a return statement?")
    return [bool(answer) for answer in answers]


def _rounded_away(event: Event, domain: Domain) -> bool:
    """Whether an event misses a value only by rounding, as 0.3 misses 0.1 + 0.2."""
    if not isinstance(event, Number | tuple) or form(event) in domain.plain_forms:
        return False
    return domain.kinds.borders(event) and any(nearly(event, value) for value in domain)


def _wrong_kind(event: Event, domain: Domain) -> GriceError:
    return UnknownValueError(
        f"{brief(event)} is not an event on values such as {listed(domain, 3)}. "
        "An event is a value, a list of values, a partial record or a predicate.",
        event,
        domain.values,
    )
