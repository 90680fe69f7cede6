"""The conditions of a task: the values that the model is given for each row of the data."""

import inspect
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from types import SimpleNamespace
from typing import Any, NamedTuple, get_type_hints

import numpy as np

from grice.errors import GriceError, UnknownValueError, facts
from grice.fitting.columns import Column, Reading
from grice.fitting.responses import Prediction, as_prediction
from grice.fitting.trials import Trials, alike
from grice.maths.arrays import Array
from grice.probability.domain import Domain
from grice.probability.functions import read_signature
from grice.probability.values import Value, freeze
from grice.sheets import label
from grice.sheets.reading import Vocabulary

Condition = tuple[Value, ...]
_MOST_REPORTED = 5
_MOST_RESPELLINGS = 64  # of one condition


class Conditions(NamedTuple):
    """The distinct conditions of a task."""

    names: tuple[str, ...]
    values: tuple[Condition, ...]
    codes: Array
    """The condition of each row of the data."""
    readings: tuple[Reading, ...]
    positional: int = 0
    """How many of them the function takes by position alone, as `hearer.learn` does."""

    def ask(self, function: Callable[..., Any], condition: Condition) -> Any:
        named = zip(self.names[self.positional :], condition[self.positional :], strict=True)
        return function(*condition[: self.positional], **dict(named))


class Unanswered(GriceError):
    """Rows that the model could not answer. It may do better at other values of its parameters."""

    def __init__(self, message: str, answered: int = 0) -> None:
        super().__init__(message)
        self.answered = answered


def from_labels(trials: Trials, axes: Mapping[str, Sequence[Value]]) -> Conditions:
    """Match each column with the labels of a table's axis."""
    columns = [trials.condition(name) for name in axes]
    firsts, groups = alike([column.codes for column in columns], trials.rows)
    read, readings = [], []
    for column, (name, labels) in zip(columns, axes.items(), strict=True):
        known = Vocabulary(labels, f"a value of {name!r}")
        values = trials.read(column, partial(column.match, labels=known))
        read.append([values[code] for code in column.codes[firsts]])
        matched = column.respelt((column.cells[code], value) for code, value in values.items())
        readings.append(Reading(column.heading, "labels", matched))
    rows = list(zip(*read, strict=True)) or [()]
    kept, codes = _merged(trials, rows, groups)
    return Conditions(tuple(axes), tuple(rows[at] for at in kept), codes, tuple(readings))


def from_function(
    trials: Trials, function: Callable[..., Any], reserved: Sequence[str]
) -> tuple[Conditions, list[Prediction]]:
    """Read the columns that a function names, and get its answer to each condition."""
    arguments = [
        argument
        for argument in read_signature(function).parameters.values()
        if argument.kind not in (argument.VAR_POSITIONAL, argument.VAR_KEYWORD)
        and (
            argument.default is argument.empty
            or (argument.name not in reserved and trials.offers(argument.name))
        )
    ]
    columns = [trials.condition(argument.name) for argument in arguments]
    firsts, groups = alike([column.codes for column in columns], trials.rows)
    kinds, read = [], []
    for column, argument in zip(columns, arguments, strict=True):
        kind, reader = column.reader(_annotation(function, argument), argument.default)
        values = trials.read(column, reader)
        kinds.append(kind)
        read.append([values[code] for code in column.codes[firsts]])
    positional = sum(argument.kind is argument.POSITIONAL_ONLY for argument in arguments)
    asking = Conditions(tuple(argument.name for argument in arguments), (), None, (), positional)

    rows, answers, errors = [], [], []
    for row, condition in zip(firsts, list(zip(*read, strict=True)) or [()], strict=True):
        try:
            accepted, answer = _accepted(partial(asking.ask, function), condition, columns, row)
            rows.append(accepted)
            answers.append(answer)
        except Exception as error:
            given = facts(dict(zip(asking.names, condition, strict=True))) or "it"
            cause = _cause(error, columns, kinds)
            errors.append(
                (f"{trials.grid.place(row)}: the model cannot answer {given}: {cause}", error)
            )
            if len(errors) > _MOST_REPORTED:
                errors[-1] = "There are more such rows.", error
                break
    if errors:
        raise Unanswered("\n".join(line for line, _ in errors), len(rows)) from errors[0][1]
    readings = []
    for at, (column, kind) in enumerate(zip(columns, kinds, strict=True)):
        cells = [column.cell(row) for row in firsts]
        matched = _matched(column, kind, cells, read[at], [row[at] for row in rows])
        readings.append(Reading(column.heading, kind, matched))
    kept, codes = _merged(trials, rows, groups)
    distinct = Conditions(
        asking.names, tuple(rows[at] for at in kept), codes, tuple(readings), positional
    )
    return distinct, [answers[at] for at in kept]


def _annotation(function: Callable[..., Any], argument: inspect.Parameter) -> Any:
    """A parameter's annotation, which `from __future__ import annotations` leaves as text."""
    if isinstance(argument.annotation, str):
        inner = inspect.unwrap(getattr(function, "func", function))
        with suppress(Exception):
            names = inspect.getclosurevars(inner if inspect.isroutine(inner) else inner.__call__)
            alone = SimpleNamespace(__annotations__={"it": argument.annotation})
            return get_type_hints(alone, getattr(inner, "__globals__", {}), names.nonlocals)["it"]
    return argument.annotation


def _accepted(
    ask: Callable[[Condition], Any], condition: Condition, columns: Sequence[Column], row: int
) -> tuple[Condition, Prediction]:
    """The condition and its answer. If the model refuses a value and lists the labels it knows,
    the cell stands for the one label that differs from it in spelling alone.
    """
    waiting, errors = deque([condition]), list[Exception]()
    while waiting and len(errors) < _MOST_RESPELLINGS:
        tried = waiting.popleft()
        try:
            return tried, as_prediction(ask(tried))
        except Exception as error:
            errors.append(error)
            for refusal in _refusals(error):
                labels = Vocabulary(refusal.known)
                for at, column in enumerate(columns):
                    if tried[at] is condition[at] and label(tried[at]) == label(refusal.value):
                        with suppress(GriceError):
                            value = column.match(column.cell(row), labels)
                            waiting.append((*tried[:at], value, *tried[at + 1 :]))
    raise errors[-1]


def _refusals(error: BaseException | None) -> Iterator[UnknownValueError]:
    while isinstance(error, GriceError):
        if isinstance(error, UnknownValueError):
            yield error
        error = error.__context__


def _cause(error: Exception, columns: Sequence[Column], kinds: Sequence[str]) -> str:
    if isinstance(error, GriceError):
        return str(error)
    typed = [f"{c.heading!r} as {kind}" for c, kind in zip(columns, kinds, strict=True)]
    how = f" The file was read with {', '.join(typed)}; an annotation says otherwise."
    how += "".join(c.why_text() for c, kind in zip(columns, kinds, strict=True) if kind == "text")
    advice = "Correct the row, or have the model allow for it."
    from_file = any(column.source == "file" for column in columns)
    return f"{type(error).__name__}: {error}. {advice}{how * from_file}"


def _matched(
    column: Column,
    kind: str,
    cells: Sequence[Value],
    read: Sequence[Value],
    accepted: Sequence[Value],
) -> tuple[tuple[Value, Value], ...]:
    """The cells that were matched to a label, and any second spelling of a number."""
    pairs, spellings = [], dict[Value, str]()
    for cell, value, final in zip(cells, read, accepted, strict=True):
        if final is not value or kind != "numbers":
            pairs += [(cell, final)] * (final is not cell)
        elif spellings.setdefault(label(value), label(cell)) != label(cell):
            first = spellings[label(value)]
            pairs += [(cell, final), (first, final)] if column.source == "file" else []
    return column.respelt(pairs)


def _merged(trials: Trials, rows: Sequence[Condition], groups: Array) -> tuple[Array, Array]:
    """Rows that were spelt differently but stand for the same values are one condition.

    Gives the first such row of each condition, and the condition of each row of the data.
    """
    merged = Domain.of([tuple((isinstance(v, bool), freeze(v)) for v in row) for row in rows])[1]
    codes = np.zeros(len(trials.counts), np.intp)
    codes[trials.rows] = merged[groups]
    return np.unique(merged, return_index=True)[1], codes
