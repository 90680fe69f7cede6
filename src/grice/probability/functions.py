"""Calling a user's function on values, or on the fields that its parameters name."""

import inspect
from annotationlib import Format
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import partial, wraps
from typing import Any, NamedTuple

from grice.errors import GriceError, note_call, suggest
from grice.probability.values import Record, Value, Whole, check_lookups, lookups

Function = Callable[..., Any]


def read_signature(function: Function) -> inspect.Signature:
    """A function's signature, whether or not its annotations can be evaluated."""
    return inspect.signature(function, annotation_format=Format.FORWARDREF)


class Signature(NamedTuple):
    """The names of a function's parameters, without and with a default."""

    required: list[str]
    optional: list[str]
    by_keyword: list[str]
    """Those of the required ones that cannot be given by position."""

    @staticmethod
    def of(function: Function) -> Signature | None:
        """None for a built-in that does not say. What `functools.partial` has fixed is left out."""
        try:
            parameters = read_signature(function).parameters.values()
        except ValueError:
            return None
        fixed = function.keywords if isinstance(function, partial) else ()
        named = [
            each
            for each in parameters
            if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD) and each.name not in fixed
        ]
        required = [each for each in named if each.default is each.empty]
        return Signature(
            [each.name for each in required],
            [each.name for each in named if each.default is not each.empty],
            [each.name for each in required if each.kind is each.KEYWORD_ONLY],
        )

    def in_order(self, function: Function) -> Function:
        """The function, taking all its required arguments by position."""
        names, first = self.by_keyword, len(self.required) - len(self.by_keyword)
        if not names:
            return function
        return lambda *values: function(
            *values[:first], **dict(zip(names, values[first:], strict=True))
        )

    def check_defaults(self, variables: Collection[object], who: str) -> None:
        """Refuse a parameter that might be a variable, or might be a constant."""
        for name in self.optional:
            if name in variables:
                raise GriceError(
                    f"{who} has a default for its parameter {name!r}, but {name!r} is also a "
                    "variable. To be given the variable, remove the default. To keep the "
                    "default, give the parameter another name."
                )


def apply(function: Function, values: Iterable[Value]) -> list[Any]:
    """The function on each value."""
    results = []
    for value in values:
        try:
            results.append(function(value))
        except Exception as error:
            note_call(error, getattr(function, "__name__", "the function"), {"value": value})
            raise
    return results


def ask(function: Function, values: Sequence[Value], fields: Collection[object]) -> list[Any]:
    """The same, where the values may be records that have these fields.

    As in a game, parameters that are named after fields are given those fields. One parameter of
    any other name is given the whole record.
    """
    if not fields:
        return apply(function, values)
    signature = Signature.of(function)
    if signature is None or _takes_record(signature, fields):
        records, before = Whole.of(values), lookups[0]
        answers = apply(function, records)
        if lookups[0] > before:
            check_lookups(function, records)
        return answers
    names, in_order = signature.required, signature.in_order(function)

    @wraps(function)
    def by_field(record: Record) -> Any:
        return in_order(*[record[name] for name in names])

    return apply(by_field, values)


def _takes_record(signature: Signature, fields: Collection[object]) -> bool:
    strangers = [name for name in signature.required if name not in fields]
    if strangers and len(signature.required) > 1:
        raise GriceError(
            f"The function has a parameter {strangers[0]!r}, but the records have no such field. "
            f"{suggest(strangers[0], fields)} Name each parameter after a field, or take the whole "
            "record as the only one."
        )
    if not strangers:
        signature.check_defaults(fields, "The function")
    return bool(strangers) or not signature.required
