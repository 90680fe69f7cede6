"""A model, its parameters and the data, joined and checked: what every method works from."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from contextlib import suppress
from copy import copy
from functools import cached_property
from itertools import chain, islice
from typing import Any

import numpy as np

from grice.errors import GriceError, note_call
from grice.fitting.account import Account
from grice.fitting.columns import Reading
from grice.fitting.conditions import Unanswered
from grice.fitting.likelihood import Calls, Likelihood, Model
from grice.fitting.links import Link
from grice.fitting.observations import Cells
from grice.fitting.parameters import plain, taken_by
from grice.fitting.priors import Bounds, computing
from grice.fitting.space import Case, Space, Values
from grice.fitting.tasks import Grouping, Tasks, part_for
from grice.maths.arrays import Array

HANDFUL = 8

_COMPILING, _TRACING = 5000, 400  # in plain calls: what JAX takes at least, and for a condition
_MOST_TRIED = 400  # points, in search of one at which the model answers
_MOST_UNANSWERED = 24  # points at which only some rows fail, before the rows are blamed


class Problem:
    """The data are read on construction, at `values` or the first point where the model answers."""

    def __init__(
        self,
        model: Model,
        tasks: Tasks,
        params: Mapping[str, Any],
        seed: int,
        values: Values | None = None,
    ) -> None:
        takes = taken_by(model, params)
        self.model, self.tasks, self.params, self.seed = model, tasks, copy(params), seed
        self.grouping = Grouping(tasks)
        total = float(sum(trials.counts.sum() for trials in tasks.values()))
        self.trials = int(total) if total.is_integer() else total
        with computing():
            self.space = space = Space(params, takes, self.grouping)
            self.cases = space.cases()
            self.calls = Calls(tasks, space)
            self._probes: dict[Hashable, tuple[dict[str, Any], dict[Hashable, Link]]] = {}
            constants = {}
            for case in chain(*self.cases):
                if (name := self._name(case)) not in constants:
                    constants[name] = space.constants(case)
                    self._probes[name] = self._connect(
                        case, chain([values] if values else [], self._tried(case))
                    )
        self.cells = {
            task: Cells(
                trials,
                [links[task].read.codes for _, links in self._probes.values()]
                + [self.grouping.levels(by).codes[task] for by in set(space.by.values())],
            )
            for task, trials in tasks.items()
        }
        self.likelihoods = {
            name: Likelihood(
                model,
                space,
                constants[name],
                self.calls,
                {t: (links[t], self.cells[t]) for t in tasks},
            )
            for name, (_, links) in self._probes.items()
        }

    @property
    def has_priors(self) -> bool:
        effects = self.space.effects()
        return any(
            not isinstance(b.prior, Bounds) for b in self.space.blocks if b.name not in effects
        )

    @property
    def many_calls(self) -> int:
        """From so many calls of the model on, compiling it repays even a single use."""
        links = next(iter(self._probes.values()))[1].values()
        return _COMPILING + _TRACING * sum(len(one.offers) for one in links if not one.is_table)

    def likelihood(self, case: Case) -> Likelihood:
        return self.likelihoods[self._name(case)]

    def compile(self, values: Values, least_calls: int = 0) -> None:
        """Let JAX compute the likelihood, where it can and the model is called so many times."""
        if self.calls.count >= least_calls and (values or self.space.listed):
            for likelihood in self.likelihoods.values():
                likelihood.compile(values)

    def points(self, case: Case, free: Iterable[str]) -> Iterator[Array]:
        """Seeded points to try. The first few have every `start` in place."""
        free, generator = frozenset(free), np.random.default_rng([self.seed, 0])
        drawn = self.space.draw(generator, _MOST_TRIED if self.space.size else 1, free)
        errors = []
        for turn, x in enumerate(drawn):
            try:
                x = self.space.complete(x, case, free, start=turn < HANDFUL)
            except Exception as error:
                errors.append(error)
            else:
                yield x
        if len(errors) == len(drawn):
            raise errors[0]

    def levels(self, by: str | None, of: str = "setting_rows") -> Array:
        """The level in a column of each setting, or of each cell if `of` is "rows"."""
        rows = {task: getattr(cells, of) for task, cells in self.cells.items()}
        if by is None:
            return np.zeros(sum(map(len, rows.values())), np.intp)
        return np.concatenate([self.grouping.levels(by).codes[t][own] for t, own in rows.items()])

    def units(self, task: Hashable) -> Array:
        """For each of a task's settings, the unit whose type it depends on."""
        rows, unit = self.cells[task].setting_rows, self.space.unit
        return (
            self.grouping.levels(unit).codes[task][rows] if unit else np.zeros(len(rows), np.intp)
        )

    def cell_of_each_row(self) -> tuple[Array, Array]:
        """For each row that has trials: its place among the cells of all tasks, and its count."""
        sizes = [len(cells.counts) for cells in self.cells.values()]
        starts = dict(zip(self.cells, np.cumsum(sizes) - sizes, strict=True))
        tasks = sorted(self.tasks.items(), key=lambda pair: repr(pair[0]))
        return (
            np.concatenate([starts[task] + self.cells[task].cell_of_row for task, _ in tasks]),
            np.concatenate([trials.counts[trials.rows] for _, trials in tasks]),
        )

    def check_unchanged(self) -> None:
        """Refuse to go on with a model that no longer answers as it did when it was fitted."""
        for arguments, links in self._probes.values():
            with computing():
                returned = self.model(**arguments)
                for task, link in links.items():
                    rows = link.rows(part_for(task, returned), np.arange(len(link.offers)))
                    if not np.allclose(rows, link.padded(link.first), 1e-9, 1e-9, equal_nan=True):
                        raise GriceError(
                            "The model has changed since it was fitted: something that it refers "
                            "to, such as a loop's variable, has another value now. Fit it again, "
                            "and pass such a thing in params as a fixed value."
                        )

    @cached_property
    def reading(self) -> Account:
        """A column counts as idle only if it is so in every case, at three sets of values."""
        found: dict[Hashable, dict[Hashable, Reading]] = {task: {} for task in self.tasks}
        cases = {self._name(case): case for case in chain(*self.cases)}
        with computing():
            for name, (arguments, links) in self._probes.items():
                returns = [self.model(**arguments)]
                for values in islice(self._tried(cases[name]), HANDFUL, HANDFUL + 2):
                    with suppress(Exception):
                        returns.append(self.model(**self._arguments(cases[name], values)))
                for task, link in links.items():
                    own = [
                        reading._replace(
                            idle=all(link.is_idle(at, part_for(task, r)) for r in returns)
                        )
                        for at, reading in enumerate(link.read.readings)
                    ]
                    for reading in (*own, *self.likelihoods[name].tasks[task].readings()):
                        before = found[task].setdefault(reading.heading, reading)
                        new = [pair for pair in reading.matched if pair not in before.matched]
                        found[task][reading.heading] = before._replace(
                            matched=(*before.matched, *new), idle=before.idle and reading.idle
                        )
        for task, trials in self.tasks.items():
            for by in self.space.by.values():
                reading = self.grouping.levels(by).readings[task]
                before = found[task].setdefault(reading.heading, reading)
                found[task][reading.heading] = before._replace(idle=False)
            if trials.count is not None:
                heading = trials.grid.header[trials.count]
                found[task].setdefault(heading, Reading(heading, "counts"))
        return Account({task: list(own.values()) for task, own in found.items()})

    def _name(self, case: Case) -> Hashable:
        return tuple(at for name, at in case.items() if name in self.space.takes)

    def _tried(self, case: Case) -> Iterator[Values]:
        for x in self.points(case, ()):
            with suppress(GriceError, ValueError, ArithmeticError):
                yield self.space.evaluate(x, [case], ())[0]

    def _arguments(self, case: Case, values: Values) -> dict[str, Any]:
        given = {name: own[0] for name, own in self.space.listed.items()}
        given |= {name: plain(own[0]) for name, own in values.items()}
        return self.space.constants(case) | {n: given[n] for n in self.space.takes if n in given}

    def _connect(
        self, case: Case, tried: Iterable[Values]
    ) -> tuple[dict[str, Any], dict[Hashable, Link]]:
        """Read the conditions, at the first values at which the model answers them all."""
        errors: list[Exception] = []
        unanswered: list[Unanswered] = []
        for values in tried:
            arguments = self._arguments(case, values)
            try:
                returned = self.model(**arguments)
            except Exception as error:
                note_call(error, "model", arguments)
                errors.append(error)
                continue
            try:
                return arguments, {
                    task: Link(trials, part_for(task, returned), self.space.names)
                    for task, trials in self.tasks.items()
                }
            except Unanswered as error:
                unanswered.append(error)
                if sum(each.answered > 0 for each in unanswered) == _MOST_UNANSWERED:
                    break
        if not unanswered:
            raise errors[0] if errors else GriceError("The priors are undefined wherever tried.")
        nearest = max(unanswered, key=lambda error: error.answered)
        raise GriceError(str(nearest)) from nearest.__cause__
