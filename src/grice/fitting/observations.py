"""The responses of one task, scored by a model's rows."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from math import inf
from typing import NamedTuple

import numpy as np

from grice.errors import GriceError, brief
from grice.fitting.columns import Reading
from grice.fitting.links import Ends, Link, is_yes_or_no
from grice.fitting.responses import draw_slider, score_end, score_inside
from grice.fitting.trials import Trials, alike
from grice.maths.arrays import Array, is_jax, namespace
from grice.probability.domain import Domain
from grice.probability.values import Value

FLOOR = -1e5
"""Stands in for the logarithm of 0 where it has to be subtracted again."""

Seen = list[tuple[Array, Array]]
"""Collects the log probabilities that make up a likelihood, and how often each counts."""


class Cells:
    """A task's trials, pooled. Those in one *setting* share their condition and the labels by which
    parameters vary. Those in one *cell* share their response too."""

    def __init__(self, trials: Trials, codes: Sequence[Array]) -> None:
        responses = [trials.column(column).codes for column in trials.response]
        self.rows, self.cell_of_row = alike([*codes, *responses], trials.rows)
        self.counts = np.bincount(self.cell_of_row, trials.counts[trials.rows])
        self.setting_rows, self.settings = alike(codes, self.rows)
        self.sizes = np.bincount(self.settings, self.counts)


class _Part(NamedTuple):
    """Cells that are scored by one formula."""

    cells: Array
    settings: Array
    counts: Array
    responses: Array
    """Positions, or numbers on a slider."""


class Observations:
    """The cells as one link sees them. The model gives a row for each *query*: a call of the
    model, with one set of arguments, and a condition."""

    def __init__(self, link: Link, cells: Cells, call_of_row: Array) -> None:
        self.link, self.cells, self._version = link, cells, -1
        rows, self.query_of_setting = alike([link.read.codes, call_of_row], cells.setting_rows)
        self.calls, self.conditions = call_of_row[rows], link.read.codes[rows]

    def totals(self, rows: Array, floor: Array = None, seen: Seen | None = None) -> Array:
        """The log likelihood of each setting's trials. An impossible one may count as `floor`."""
        self.match()
        # Without lapses, the sum over a slider's trials needs only their mean and variance.
        count, total = len(self.cells.sizes), 0.0
        for part, logs in self._scores(rows, self._inside if self.link.lapses else self._pooled):
            logs = logs if floor is None else floored(logs, floor)
            total = total + add_up(logs * part.counts, part.settings, count)
            if seen is not None:
                seen.append((logs, part.counts))
        return total

    def logs(self, rows: Array) -> Array:
        """The log probability of one trial in each cell."""
        self.match()
        logs = np.empty(len(self.cells.counts))
        for part, scores in self._scores(rows, self._inside):
            logs[part.cells] = scores
        return logs

    def draw(self, rows: Array, settings: Array, generator: np.random.Generator) -> Array:
        """A response for each of some trials: its position, or its number on a slider."""
        self.find_sliders()
        queries = self.query_of_setting[settings]
        if (undefined := np.isnan(rows).any(axis=1)[queries]).any():
            row = self.cells.setting_rows[settings[undefined][0]]
            raise GriceError(f"The model's answer is undefined{self.link.describe(row)}.")
        slid, drawn = self.slides[settings], np.empty(len(settings))
        chances = np.exp(np.where(self._slides[self.conditions, None], 0, rows)).cumsum(axis=1)
        shares = generator.random(np.count_nonzero(~slid))
        for start in range(0, len(shares), step := max(10**7 // rows.shape[1], 1)):
            some = np.flatnonzero(~slid)[start : start + step]
            own = chances[queries[some]]
            drawn[some] = (own <= shares[start : start + step, None] * own[:, -1:]).sum(axis=1)
        if slid.any():
            drawn[slid] = draw_slider(
                generator, *rows[queries[slid], :3].T, *self.ends[settings[slid]].T
            )
        return drawn

    def spelt(self, drawn: Array, settings: Array) -> list[tuple[Value, ...]]:
        """Those responses as the data would record them."""
        offers = [self.link.offers[at] for at in self.conditions[self.query_of_setting[settings]]]
        values = {
            offer: self.link.split(offer) for offer in set(offers) if isinstance(offer, Domain)
        }
        return [
            (response,) if isinstance(offer, Ends) else values[offer][int(response)]
            for offer, response in zip(offers, drawn.tolist(), strict=True)
        ]

    def complaints(self, rows: Array) -> Iterator[str]:
        """Why each impossible cell is so, and what to do about it."""
        for cell in np.flatnonzero(~(self.logs(rows) > -inf)):
            others = np.count_nonzero(self.cells.cell_of_row == cell) - 1
            more = f" ({others:,} more like it.)" if others else ""
            undefined = np.isnan(rows[self.query_of_setting[self.cells.settings[cell]]]).any()
            yield self.complaint(self.cells.rows[cell], undefined) + more

    def readings(self) -> Iterator[Reading]:
        """How the columns of the response were read."""
        self.match()
        link, kinds = self.link, dict[str, None]()
        for offer in set(link.offers):
            truths = isinstance(offer, Domain) and is_yes_or_no(offer)
            kinds[
                "numbers" if isinstance(offer, Ends) else "truth values" if truths else "labels"
            ] = None
        chosen = self._chosen
        values = self.spelt(chosen.responses, chosen.settings) if chosen else []
        rows = self.cells.rows[chosen.cells] if chosen else []
        for at, column in enumerate(link.columns):
            pairs = ((column.cell(row), value[at]) for row, value in zip(rows, values, strict=True))
            yield Reading(column.heading, " or ".join(sorted(kinds)), column.respelt(pairs))

    def find_sliders(self) -> None:
        """Note for each setting whether it `slides`, and between which `ends`."""
        offers, conditions = self.link.offers, self.conditions[self.query_of_setting]
        self._slides = np.array([isinstance(offer, Ends) for offer in offers])
        ends = [offer if isinstance(offer, Ends) else (np.nan, np.nan) for offer in offers]
        self.slides, self.ends = self._slides[conditions], np.array(ends, float)[conditions]

    def match(self) -> None:
        """Find each cell's response among the model's, unless that has been done."""
        link, cells = self.link, self.cells
        if self._version == link.version:
            return
        self._version = link.version
        self.find_sliders()
        slid, (low, high) = self.slides[cells.settings], self.ends[cells.settings].T
        self.responses = found = np.full(len(slid), np.nan)
        if slid.any() and len(link.columns) == 1:
            numbers = link.columns[0].numbers[link.columns[0].codes[cells.rows]]
            valid = (low <= numbers) & (numbers <= high) & np.isfinite(numbers)
            found[valid] = numbers[valid]
        if not slid.all():
            offers = Domain.of(link.offers)[1][link.read.codes]
            rows, same = alike([offers, *(c.codes for c in link.columns)], cells.rows[~slid])
            positions = np.full(len(rows), np.nan)
            for at, row in enumerate(rows):
                with suppress(GriceError):
                    positions[at] = link.position(row)
            found[~slid] = positions[same]

        def part(mask: Array, responses: Array = found) -> _Part | None:
            at = np.flatnonzero(mask)
            return (
                _Part(at, cells.settings[at], cells.counts[at], responses[at]) if len(at) else None
            )

        known, at_end = ~np.isnan(found), (found == low) | (found == high)
        self.unknown = part(~known)
        self._chosen = part(known & ~slid, np.where(known & ~slid, found, 0).astype(np.intp))
        self._at_end, self._inside = part(slid & at_end), part(known & slid & ~at_end)
        self._pooled = self._inside and _three_points(self._inside)

    def _scores(self, rows: Array, inside: _Part | None) -> Iterator[tuple[_Part, Array]]:
        queries = self.query_of_setting
        if self._chosen:
            places = queries[self._chosen.settings] * rows.shape[1] + self._chosen.responses
            yield self._chosen, rows.reshape(-1)[places]
        for part, score in ((self._at_end, score_end), (inside, score_inside)):
            if part:
                own, at = queries[part.settings], part.settings
                lapse = rows[:, 2][own] if self.link.lapses else 0.0
                numbers = rows[:, 0][own], rows[:, 1][own], lapse
                yield (
                    part,
                    score(part.responses, *numbers, self.ends[:, 0][at], self.ends[:, 1][at]),
                )
        if self.unknown:
            yield self.unknown, np.full(len(self.unknown.cells), -inf)

    def complaint(self, row: int, undefined: bool) -> str:
        link = self.link
        place, offer = link.trials.grid.place(row), link.offers[link.read.codes[row]]
        if undefined:
            return (
                f"{place}: the model's answer is undefined{link.describe(row)}: that is never "
                "said, or she has nothing to say there. Correct the row, or the meanings."
            )
        try:
            response = (
                link.number(row) if isinstance(offer, Ends) else offer.values[link.position(row)]
            )
        except GriceError as error:
            return str(error)
        return (
            f"{place}: the model gives {brief(response)} probability 0{link.describe(row)}. "
            "Correct the row or the meanings, or allow for slips with with_lapse(prediction, rate)."
        )


def add_up(numbers: Array, codes: Array, count: int) -> Array:
    """The sum of the numbers that share each code, along the last axis."""
    if is_jax(numbers):
        if len(codes) == count and (codes == np.arange(count)).all():
            return numbers
        return namespace(numbers).zeros((*numbers.shape[:-1], count)).at[..., codes].add(numbers)
    if numbers.ndim == 1:
        return np.bincount(codes, numbers, count)
    return np.array([add_up(row, codes, count) for row in numbers])


def floored(logs: Array, floor: Array = FLOOR) -> Array:
    return namespace(logs, floor).where(logs == -inf, floor, logs)


def _three_points(part: _Part) -> _Part:
    """For each setting, three responses with the mean and the variance of all its responses.

    They have a normal's kurtosis too, so that their scores tell the curvature in the sd.
    """
    settings, codes = np.unique(part.settings, return_inverse=True)
    counts = np.bincount(codes, part.counts)
    means = np.bincount(codes, part.counts * part.responses) / counts
    sds = np.sqrt(np.bincount(codes, part.counts * (part.responses - means[codes]) ** 2) / counts)
    responses = (means + np.outer([-1, 0, 1], 3**0.5 * sds)).ravel()
    return _Part(None, np.tile(settings, 3), np.outer([1, 4, 1], counts / 6).ravel(), responses)
