"""The ways in which a cell might be meant by a function, the likeliest first."""

import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import product
from typing import Any

from grice.errors import GriceError
from grice.fitting.mentions import mentions
from grice.fitting.trials import Trials
from grice.lazy import lazy
from grice.probability.values import Value, key
from grice.sheets import label
from grice.sheets.reading import Vocabulary, is_blank, read_number, read_truth


class Labels:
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


class Column:
    """The ways to read the cells of one column, the likeliest first."""

    def __init__(self, trials: Trials, argument: inspect.Parameter, labels: Labels) -> None:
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

    def lacks(self, cell: Value) -> bool:
        return is_blank(cell) and not self.optional

    def first(self, cell: Value) -> Value:
        if is_blank(cell):
            return self._default if self.optional else cell
        if type(cell) is not str:
            return cell
        if self.converts and cell in self._converted:
            return self._converted[cell]
        spellings = self.labels.spellings(cell)
        return spellings[0] if spellings and agree(spellings) else cell.strip()

    def every(self, cell: Value) -> list[Value]:
        readings = [self.first(cell)]
        if is_blank(cell):
            return readings if self.optional else [*readings, ""]
        text = cell if isinstance(cell, str) else label(cell)
        spellings = self.labels.spellings(text)
        readings += [self._number(cell), cell, text.strip()]
        if agree(spellings):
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


def agree(spellings: Sequence[str]) -> bool:
    return len({spelling.strip() for spelling in spellings}) <= 1


def readings_of(columns: Sequence[Column], cells: Sequence[Value]) -> Iterator[tuple[Value, ...]]:
    """Readings of a row: the likeliest, then those made of ever less likely cells."""
    pairs = list(zip(columns, cells, strict=True))
    yield tuple(column.first(cell) for column, cell in pairs)
    options = [column.every(cell) for column, cell in pairs]
    for depth in range(2, max(map(len, options), default=0) + 1):
        for ranks in product(*(range(min(depth, len(each))) for each in options)):
            if depth - 1 in ranks:
                yield tuple(each[rank] for each, rank in zip(options, ranks, strict=True))
