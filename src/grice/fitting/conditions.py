"""Reading the columns of conditions as the model means them.

A file's cells are text, and only the model knows whether "1" is a number or a word, and that
"BLUE" is its "Blue". A table lists its labels. A function is tried on each plausible reading.
"""

import inspect
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice, product
from typing import Any, NamedTuple

import numpy as np

from grice.errors import GriceError, facts, listed
from grice.fitting.mentions import mentions
from grice.fitting.responses import Slider, as_prediction
from grice.fitting.trials import Trials, alike
from grice.lazy import lazy
from grice.maths.arrays import Array
from grice.probability.domain import Domain
from grice.probability.values import Value, key
from grice.sheets import label
from grice.sheets.reading import Vocabulary, is_blank, read_number, read_truth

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
    labels = _Labels(function)
    columns = [
        _Column(trials, argument, labels)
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


class _Labels:
    """What a function mentions."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._all = mentions(function)
        self.texts = {text for text in self._all if type(text) is str}
        self._caseless: dict[str, list[str]] = {}
        for text in self._all:
            if type(text) is str:
                self._caseless.setdefault(_fold(text), []).append(text)

    def spellings(self, text: str) -> list[str]:
        """The text if it is mentioned; otherwise those that differ from it in case or spaces."""
        exact = [spelling for spelling in (text, text.strip()) if spelling in self.texts]
        return exact or self._caseless.get(_fold(text), [])

    @lazy
    def others(self) -> Vocabulary:
        return Vocabulary(value for value in self._all if type(value) is not str)


class _Column:
    """The ways to read the cells of one column, the likeliest first."""

    def __init__(self, trials: Trials, argument: inspect.Parameter, labels: _Labels) -> None:
        self.positional = argument.kind is argument.POSITIONAL_ONLY
        self.name, self.position = argument.name, trials.position(argument.name)
        self.optional, self._default = argument.default is not argument.empty, argument.default
        self.labels, self._grid = labels, trials.grid
        texts = [c for c in trials.coded(self.position)[0] if type(c) is str and not is_blank(c)]
        numbers = {text: n for text in texts if (n := self._number(text)) is not None}
        self._converted: Mapping[str, Value] = numbers
        if not numbers:
            with suppress(GriceError):
                self._converted = {text: read_truth(text) for text in texts}
        self.convertible = bool(self._converted)
        self.converts = not any(map(labels.spellings, self._converted))

    def first(self, cell: Value) -> Value:
        if is_blank(cell):
            return self._default if self.optional else cell
        if type(cell) is not str:
            return cell
        if self.converts and cell in self._converted:
            return self._converted[cell]
        spellings = self.labels.spellings(cell)
        return spellings[0] if spellings and _agree(spellings) else cell.strip()

    def every(self, cell: Value) -> list[Value]:
        readings = [self.first(cell)]
        if is_blank(cell):
            return readings if self.optional else [*readings, ""]
        text = cell if isinstance(cell, str) else label(cell)
        spellings = self.labels.spellings(text)
        readings += [self._number(cell), cell, text.strip()]
        if _agree(spellings):
            text = " ".join(text.split())
            readings += [*spellings, text.lower(), text.title(), text.capitalize(), text.upper()]
        with suppress(GriceError):
            readings.append(self.labels.others.match(cell, self._grid.decimal))
        with suppress(GriceError):
            readings.append(read_truth(cell))
        return list({(type(r), key(r)): r for r in readings if r is not None}.values())

    def _number(self, cell: Value) -> float | None:
        if isinstance(cell, str) and cell.isascii() and cell.strip().isdigit() and len(cell) < 99:
            return int(cell)
        try:
            number = read_number(cell, self._grid.decimal)
        except GriceError:
            return None
        return int(number) if number.is_integer() else number


def _fold(text: str) -> str:
    return " ".join(text.split()).casefold()


def _agree(spellings: Sequence[str]) -> bool:
    return len({spelling.strip() for spelling in spellings}) <= 1


def _read_rows(
    trials: Trials, function: Callable[..., Any], columns: Sequence[_Column], rows: Array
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
    trials: Trials, function: Callable[..., Any], columns: Sequence[_Column], row: int
) -> tuple[tuple[Value, ...], Hashable]:
    """The first reading that the function accepts, and a fingerprint of its answer."""
    cells = [trials.cell(row, column.position) for column in columns]

    def answer(reading: Sequence[Value]) -> Any:
        condition = {column.name: value for column, value in zip(columns, reading, strict=True)}
        return ask(function, condition, sum(column.positional for column in columns))

    errors = []
    for reading in islice(_readings(columns, cells), _MOST_READINGS):
        try:
            answered = answer(reading)
            break
        except Exception as error:
            errors.append(error)
    else:
        raise errors[0]
    # That the function accepts an empty cell shows nothing if it accepts nonsense too.
    for at, column in enumerate(columns):
        if is_blank(cells[at]) and not column.optional:
            try:
                answer([*reading[:at], "\0", *reading[at + 1 :]])
            except Exception:
                continue
            raise GriceError("A cell is empty.")
    prediction = as_prediction(answered)
    if isinstance(prediction, Slider):
        return reading, (prediction.mean, prediction.sd)
    return reading, (key(prediction.domain.values), prediction.logs.tobytes())


def _readings(columns: Sequence[_Column], cells: Sequence[Value]) -> Iterator[tuple[Value, ...]]:
    """Readings of a row: the likeliest, then those that depart from it in ever more columns."""
    pairs = list(zip(columns, cells, strict=True))
    yield tuple(column.first(cell) for column, cell in pairs)
    options = [column.every(cell) for column, cell in pairs]
    for depth in range(2, max(map(len, options), default=0) + 1):
        for ranks in product(*(range(min(depth, len(each))) for each in options)):
            if depth - 1 in ranks:
                yield tuple(each[rank] for each, rank in zip(options, ranks, strict=True))


def _complaint(trials: Trials, columns: Sequence[_Column], row: int, error: Exception) -> str:
    cells = {column.name: trials.cell(row, column.position) for column in columns}
    for column in columns:
        if is_blank(cells[column.name]) and not column.optional:
            try:
                trials.grid.match(row, column.position, Vocabulary((), "a condition"))
            except GriceError as empty:
                return f"{empty} If it is empty by design, give {column.name!r} a default."
    cause = str(error)
    if not isinstance(error, GriceError):
        cause = f"{type(error).__name__}: {error}. Correct the row, or have the model allow for it."
    for column in columns:
        cell = cells[column.name]
        if isinstance(cell, str) and not _agree(spellings := column.labels.spellings(cell)):
            cause = f"it could be any of {listed(spellings)}. Write it just as one of them."
    return f"{trials.grid.place(row)}: the model cannot answer {facts(cells) or 'it'}: {cause}"
