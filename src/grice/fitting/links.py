"""The link between what a model returns for a task and the responses in its data."""

from collections.abc import Callable, Hashable, Sequence
from itertools import product
from math import inf
from typing import Any, NamedTuple

import numpy as np

from grice.errors import GriceError, brief, facts, listed
from grice.fitting import conditions
from grice.fitting.conditions import Condition
from grice.fitting.responses import YES_OR_NO, Prediction, Slider, as_prediction
from grice.fitting.trials import WIDE, Trials
from grice.maths.arrays import Array, is_jax, namespace, stack
from grice.probability.dist import Dist
from grice.probability.domain import Domain
from grice.probability.numbers import is_number
from grice.probability.table import Table
from grice.probability.values import Value, freeze, key
from grice.sheets.reading import Vocabulary, read_truth


class Ends(NamedTuple):
    """Those of a slider."""

    low: float
    high: float


class Link:
    """What a model returns, as an array with a row for each condition.

    A row holds the log probability of each response that the condition `offers`, or else a
    slider's mean, sd and lapse rate. Should the model list a new response at other values of its
    parameters, that is added, and `version` goes up.
    """

    offers: list[Domain | Ends]
    first: Array
    """The rows from which the link was made."""
    lapses = False
    """Whether any slider has had a lapse rate."""

    def __init__(self, trials: Trials, returned: Any, reserved: Sequence[str]) -> None:
        self.trials, self.version, self.width = trials, 0, 1
        self.columns = [trials.column(position) for position in trials.response]
        self.is_table = isinstance(returned, Table)
        self._labels: dict[Hashable, tuple[Domain, list[Vocabulary]]] = {}
        self._axes: object = None
        if self.is_table:
            asked = self._response_axes(returned)
            given = {name: labels for name, labels in returned.axes.items() if name not in asked}
            self.read = conditions.from_labels(trials, given)
            self.first = self.rows(returned, np.arange(len(self.read.values)))
            return
        self.read, answers = conditions.from_function(trials, _as_function(returned), reserved)
        self._fields = [self._reported(a) if isinstance(a, Dist) else () for a in answers]
        answers = [self._marginal(at, answer) for at, answer in enumerate(answers)]
        self.offers = [Ends(a.low, a.high) if isinstance(a, Slider) else a.domain for a in answers]
        self.first = self._stacked(range(len(answers)), answers)

    def rows(self, returned: Any, wanted: Array) -> Array:
        """The rows of some conditions, over [condition, response]."""
        if isinstance(returned, Table) != self.is_table:
            raise GriceError("The model must return a Table at all values of a parameter, or none.")
        if self.is_table:
            return self._from_table(returned, wanted)
        function, read, places = _as_function(returned), self.read, wanted.tolist()
        answers = [as_prediction(read.ask(function, read.values[at])) for at in places]
        return self._stacked(places, list(map(self._marginal, places, answers, strict=True)))

    def padded(self, rows: Array) -> Array:
        """Rows from before the link grew, at its present width."""
        if not (missing := self.width - rows.shape[-1]):
            return rows
        padding = np.full((*rows.shape[:-1], missing), -inf)
        return namespace(rows).concatenate([rows, padding], axis=-1)

    def describe(self, row: int) -> str:
        """The condition of a row of the data, for a message."""
        given = facts(
            dict(zip(self.read.names, self.read.values[self.read.codes[row]], strict=True))
        )
        return f" given {given}" if given else ""

    def is_idle(self, at: int, returned: Any) -> bool:
        """Whether each condition gets the same answer with another of one column's values."""
        read = self.read
        values, codes = Domain.of([freeze(condition[at]) for condition in read.values])
        if len(values) < 2:
            return False
        others = read.values[int(np.argmax(codes))][at], read.values[0][at]
        for condition, code in zip(read.values, codes, strict=True):
            swapped = (*condition[:at], others[bool(code)], *condition[at + 1 :])
            try:
                if self._answer(returned, condition) != self._answer(returned, swapped):
                    return False
            except Exception:
                return False
        return True

    def position(self, row: int) -> int:
        """Where the response in a row of the data is among those that its condition offers."""
        domain = self.offers[self.read.codes[row]]
        assert isinstance(domain, Domain)
        cells = tuple(freeze(column.cell(row)) for column in self.columns)
        if is_yes_or_no(domain) and len(cells) == 1:
            try:
                return 0 if read_truth(cells[0]) else 1
            except GriceError as error:
                raise self.columns[0].error(
                    row,
                    f"{error} The model gave the probability of a yes; for other responses give "
                    "a Dist, a rating(...) or a Slider(...).",
                ) from None
        response = cells if len(cells) > 1 else cells[0]
        if (exact := domain.find(response)) is not None:
            return exact
        parts, known = self._vocabularies(domain)
        matched: tuple[Value, ...] = ()
        for column, cell, labels in zip(self.columns, cells, known, strict=True):
            try:
                matched += (column.match(cell, labels),)
            except GriceError as error:
                hint = (
                    f" The model's values are records of {listed(domain.fields)}: take the "
                    "marginal(...) that the participants report."
                )
                raise column.error(row, f"{error}{hint * (len(domain.fields) > 1)}") from None
        position = parts.find(matched)
        if position is None or self._everything().find(response) is not None:
            place = self.trials.grid.place(row)
            raise GriceError(f"{place}: the model lists no {brief(response)}{self.describe(row)}.")
        return position

    def number(self, row: int) -> float:
        """The response in a row of the data, on a slider."""
        (column, *others), (low, high) = self.columns, self.offers[self.read.codes[row]]
        if others:
            raise GriceError("A Slider is for one column of responses.")
        try:
            number = column.number(column.cell(row))
        except GriceError as error:
            raise column.error(row, error) from None
        if not low <= number <= high or abs(number) == inf:
            raise column.error(
                row,
                f"{number:g} is off the slider, which runs from {low:g} to {high:g}. Correct the "
                "row, or give Slider other ends.",
            )
        return number

    def split(self, domain: Domain) -> list[tuple[Value, ...]]:
        """Each value as the data would record it: one entry for each column of the response."""
        width = len(self.columns)
        if width < 2:
            return [(value,) for value in domain]
        if not all(isinstance(value, tuple) and len(value) == width for value in domain):
            raise GriceError(
                f"The response has {width} columns, so the model's values must be tuples of "
                f"{width}, or records with those fields. They are {listed(domain, 3)}. {WIDE}"
            )
        return list(domain)

    def _vocabularies(self, domain: Domain) -> tuple[Domain, list[Vocabulary]]:
        """The responses as tuples with an entry for each column, and each column's values."""
        if domain not in self._labels:
            parts, what = Domain(self.split(domain)), "a response that the model lists there"
            columns = zip(*parts.values, strict=True)
            known = [Vocabulary((v for v in values if key(v) is v), what) for values in columns]
            self._labels[domain] = parts, known
        return self._labels[domain]

    def _everything(self) -> Domain:
        """The responses of all conditions. One of these is never taken for another."""
        if self.version not in self._labels:
            domains = {offer for offer in self.offers if isinstance(offer, Domain)}
            self._labels[self.version] = Domain.unique([v for d in domains for v in d]), []
        return self._labels[self.version][0]

    def _answer(self, returned: Any, condition: Condition) -> object:
        if self.is_table:
            return returned.at(**dict(zip(self.read.names, condition, strict=True))).log.tolist()
        answer = as_prediction(self.read.ask(_as_function(returned), condition))
        return (
            answer if isinstance(answer, Slider) else (answer.domain.values, answer.logs.tolist())
        )

    def _reported(self, dist: Dist) -> tuple[str, ...]:
        """The fields of a distribution over records that make up the response."""
        fields = tuple(map(str, dist.domain.uniform_fields))
        return fields if len(fields) < 2 else self.trials.response_among(fields)

    def _marginal(self, at: int, answer: Prediction) -> Prediction:
        fields = self._fields[at]
        return answer.marginal(*fields) if fields and isinstance(answer, Dist) else answer

    def _stacked(self, places: Sequence[int], answers: Sequence[Prediction]) -> Array:
        rows = list(map(self._row, places, answers, strict=True))
        if (width := max(map(len, rows))) > self.width:
            self.width, self.version = width, self.version + 1
        rows = [row if len(row) == self.width else self.padded(row) for row in rows]
        return namespace(*rows).stack(rows) if any(map(is_jax, rows)) else np.array(rows)

    def _row(self, at: int, answer: Prediction) -> Array:
        offer = self.offers[at]
        if isinstance(answer, Slider) != isinstance(offer, Ends):
            raise GriceError("A condition must get a Slider at all values of a parameter, or none.")
        if isinstance(answer, Slider):
            if offer != (answer.low, answer.high):
                self.offers[at], self.version = Ends(answer.low, answer.high), self.version + 1
            self.lapses |= answer.lapses
            return stack([answer.mean, answer.sd, answer.lapse])
        assert isinstance(offer, Domain)
        if answer.domain is offer or answer.domain.values == offer.values:
            return answer.logs
        self.offers[at], places = self._aligned(offer, answer.domain)
        return namespace(answer.logs).append(answer.logs, -inf)[places]

    def _aligned(self, offer: Domain, domain: Domain) -> tuple[Domain, Array]:
        """The offer with any new responses, and where each of those is in the domain, or −1."""
        if any(offer.find(value) is None for value in domain):
            offer, self.version = Domain.unique([*offer, *domain]), self.version + 1
        return offer, np.array([-1 if (at := domain.find(v)) is None else at for v in offer])

    def _response_axes(self, table: Table) -> tuple[str, ...]:
        """The axes named as the response's columns are, or else the last one."""
        axes = tuple(table.axes)
        return self.trials.response_among(axes) or axes[-1:]

    def _from_table(self, table: Table, wanted: Array) -> Array:
        if table.axes != self._axes:
            self._lay_out(table)
        rows = table.log.transpose(self._order).reshape(-1, self._table_width)
        rows = rows[self._table_rows[wanted]]
        if type(table) is Table and not is_jax(rows):
            totals = np.exp(rows).sum(axis=-1)
            if (wrong := abs(totals - 1) > 1e-6).any():
                raise GriceError(
                    "The model's table must hold probabilities of the response, "
                    f"{listed(self._response_axes(table))}, but a row adds up to "
                    f"{totals[wrong][0]:g}. Normalise it, with the response's axis last."
                )
        if self._table_columns is None:
            return rows
        return namespace(rows).where(self._table_columns < 0, -inf, rows[:, self._table_columns])

    def _lay_out(self, table: Table) -> None:
        """Find the conditions and the responses on a table's axes."""
        given, asked, axes = self.read.names, self._response_axes(table), table.axes
        self._order = [list(axes).index(name) for name in (*given, *asked)]
        places = [
            [table.domains[name].position(c[at], f"a value of {name!r}") for c in self.read.values]
            for at, name in enumerate(given)
        ]
        sizes = [len(axes[name]) for name in given]
        self._table_rows = np.asarray(np.ravel_multi_index(places, sizes) if given else [0])
        domain = Domain(axes[asked[0]] if len(asked) == 1 else product(*(axes[n] for n in asked)))
        offer: Any = domain if self._axes is None else self.offers[0]
        self._table_columns: Array = None
        if offer.values != domain.values:
            offer, self._table_columns = self._aligned(offer, domain)
        self.offers = [offer] * len(self.read.values)
        self.width, self._table_width, self._axes = len(offer), len(domain), axes


def is_yes_or_no(domain: Domain) -> bool:
    return domain.values == YES_OR_NO.values and domain.values[0] is True


def _as_function(returned: Any) -> Callable[..., Any]:
    if callable(returned):
        return returned  # type: ignore[no-any-return]
    if not isinstance(returned, Dist | Slider) and not is_number(returned):
        raise GriceError(
            "The model must return a function of the data's columns, as in `lambda word: "
            f"hearer.learn(word)`, or a Table, not {type(returned).__name__}."
        )
    return lambda: returned
