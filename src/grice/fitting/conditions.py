"""Reading the columns of conditions as the model means them.

A file's cells are text, and only the model knows whether "1" is a number or a word, and that
"BLUE" is its "Blue". A table lists its labels. A function is tried on each plausible reading.
"""

import inspect
from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from grice.errors import GriceError, facts, listed
from grice.fitting.readings import Column, Labels, agree, readings_of
from grice.fitting.responses import Prediction, Slider, as_prediction
from grice.fitting.trials import Trials, alike
from grice.maths.arrays import Array
from grice.probability.domain import Domain
from grice.probability.values import Value, key
from grice.sheets.reading import Vocabulary

_MOST_READINGS = 300  # tried for one condition
_MOST_REPORTED = 5


class Conditions(NamedTuple):
    """The distinct conditions of a task, in the model's own values."""

    names: tuple[str, ...]
    values: tuple[tuple[Value, ...], ...]
    codes: Array
    """The condition of each row of the data."""
    positional: int = 0
    """How many of them the function takes by position alone, as `hearer.learn` does."""


def ask(function: Callable[..., Any], condition: dict[str, Value], positional: int) -> Any:
    if not positional:
        return function(**condition)
    pairs = list(condition.items())
    return function(*(value for _, value in pairs[:positional]), **dict(pairs[positional:]))


class Misread(GriceError):
    """Rows that the model could not answer. It may do better at other values of its parameters."""

    def __init__(self, message: str, answered: int = 0) -> None:
        super().__init__(message)
        self.answered = answered


def from_labels(trials: Trials, axes: Mapping[str, Sequence[Value]]) -> Conditions:
    """Match each column with the labels of a table's axis."""
    columns = [trials.position(name) for name in axes]
    known = [Vocabulary(labels, f"a value of {name!r}") for name, labels in axes.items()]
    firsts, groups = alike([trials.coded(column)[1] for column in columns], trials.rows)
    values = [
        tuple(trials.grid.match(row, *pair) for pair in zip(columns, known, strict=True))
        for row in firsts
    ]
    return _merged(trials, tuple(axes), values, groups)


def from_function(
    trials: Trials, function: Callable[..., Any], reserved: Sequence[str]
) -> Conditions:
    """Find the reading of each row that a function accepts.

    Where it accepts a column both as text and as numbers or truth values, the reading stands under
    which it tells more conditions apart: `state == 1` is false of every text.
    """
    labels = Labels(function)
    columns = [
        Column(trials, argument, labels)
        for argument in inspect.signature(function).parameters.values()
        if argument.kind not in (argument.VAR_POSITIONAL, argument.VAR_KEYWORD)
        and (
            argument.default is argument.empty
            or (argument.name not in reserved and trials.offers(argument.name))
        )
    ]
    firsts, groups = alike([trials.coded(c.position)[1] for c in columns], trials.rows)
    values, answers = _read_rows(trials, function, columns, firsts)
    for column in columns:
        if column.convertible:
            column.converts = not column.converts
            with suppress(Misread):
                others, other_answers = _read_rows(trials, function, columns, firsts)
                if len(other_answers) > len(answers):
                    values, answers = others, other_answers
                    continue
            column.converts = not column.converts
    read = _merged(trials, tuple(column.name for column in columns), values, groups)
    return read._replace(positional=sum(column.positional for column in columns))


def _merged(
    trials: Trials, names: tuple[str, ...], values: Sequence[tuple[Value, ...]], groups: Array
) -> Conditions:
    """Rows that were spelt differently but mean the same are one condition."""
    distinct, merged = Domain.of(values)
    codes = np.zeros(len(trials.counts), np.intp)
    codes[trials.rows] = merged[groups]
    return Conditions(names, distinct.values, codes)


def _read_rows(
    trials: Trials, function: Callable[..., Any], columns: Sequence[Column], rows: Array
) -> tuple[list[tuple[Value, ...]], set[Hashable]]:
    """The reading of each row, and the distinct answers that the function gave."""
    values, answers = [], set()
    failures: list[tuple[int, Exception]] = []
    for row in rows:
        try:
            reading, answer = _read_row(trials, function, columns, row)
        except Exception as error:
            failures.append((row, error))
            if len(failures) > _MOST_REPORTED:
                break
        else:
            values.append(reading)
            answers.add(answer)
    if failures:
        lines = [_complaint(trials, columns, *failure) for failure in failures[:_MOST_REPORTED]]
        more = ["There are more such rows."] * (len(failures) > _MOST_REPORTED)
        raise Misread("\n".join(lines + more), len(values)) from failures[0][1]
    return values, answers


def _read_row(
    trials: Trials, function: Callable[..., Any], columns: Sequence[Column], row: int
) -> tuple[tuple[Value, ...], Hashable]:
    """The first reading that the function accepts, and a fingerprint of its answer."""
    cells = [trials.cell(row, column.position) for column in columns]

    def answer(reading: Sequence[Value]) -> Any:
        condition = {column.name: value for column, value in zip(columns, reading, strict=True)}
        return ask(function, condition, sum(column.positional for column in columns))

    def is_choosy(reading: Sequence[Value], at: int) -> bool:
        """If the function takes nonsense in a column, that it takes a reading shows nothing."""
        try:
            answer([*reading[:at], "\0", *reading[at + 1 :]])
        except Exception:
            return True
        return False

    likeliest = [column.first(cell) for column, cell in zip(columns, cells, strict=True)]
    errors: list[Exception] = []
    for reading in islice(readings_of(columns, cells), _MOST_READINGS):
        try:
            answered = answer(reading)
        except Exception as error:
            errors.append(error)
            continue
        mistyped = errors and isinstance(errors[0], TypeError | AttributeError)
        doubtful = (
            at
            for at, column in enumerate(columns)
            if column.lacks(cells[at])
            or (repr(reading[at]) != repr(likeliest[at]) and not mistyped)
        )
        if all(is_choosy(reading, at) for at in doubtful):
            return reading, _fingerprint(as_prediction(answered))
    raise errors[0] if errors else GriceError("A cell is empty.")


def _fingerprint(prediction: Prediction) -> Hashable:
    if isinstance(prediction, Slider):
        return prediction.mean, prediction.sd
    return key(prediction.domain.values), prediction.logs.tobytes()


def _complaint(trials: Trials, columns: Sequence[Column], row: int, error: Exception) -> str:
    cells = {column.name: trials.cell(row, column.position) for column in columns}
    for column in columns:
        if column.lacks(cells[column.name]):
            try:
                trials.grid.match(row, column.position, Vocabulary((), "a condition"))
            except GriceError as empty:
                return f"{empty} If it is empty by design, give {column.name!r} a default."
    cause = str(error)
    if not isinstance(error, GriceError):
        cause = f"{type(error).__name__}: {error}. Correct the row, or have the model allow for it."
    for column in columns:
        cell = cells[column.name]
        if isinstance(cell, str) and not agree(spellings := column.labels.spellings(cell)):
            cause = f"it could be any of {listed(spellings)}. Write it just as one of them."
    return f"{trials.grid.place(row)}: the model cannot answer {facts(cells) or 'it'}: {cause}"
