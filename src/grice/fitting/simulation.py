"""Trials drawn from a model."""

from collections.abc import Hashable, Mapping
from dataclasses import replace
from os import PathLike
from typing import Any

import numpy as np
lazy from pandas import DataFrame

from grice.errors import GriceError, note_call
from grice.fitting.likelihood import Model
from grice.fitting.parameters import Estimates, taken_by
from grice.fitting.priors import computing
from grice.fitting.problem import Problem
from grice.fitting.replicates import each_trial, seeded, with_responses
from grice.fitting.space import Space
from grice.fitting.tasks import Grouping
from grice.fitting.trials import Headings, Trials
from grice.sheets.reading import read_table


def simulate(
    model: Model,
    design: Any,
    *,
    response: Headings,
    count: Hashable | None = None,
    params: Mapping[str, Any],
    columns: Mapping[str, Hashable] | None = None,
    task: Hashable = None,
    seed: int | None = None,
) -> DataFrame:
    """A table of trials, one a row, with responses drawn from the model at the values `params`.

    `design` is a table of conditions, with a row for each trial or a `count` of them. Its other
    columns are kept, and `response` is added or replaced. A parameter that has a distribution is
    drawn from it first. `task` picks one of a model's tasks. Without a `seed`, each call differs.
    """
    trials = read_design(design, response, count, columns)
    return draw_trials(model, trials, task, params, seeded(seed))[0]


def read_design(
    design: Any, response: Headings, count: Hashable | None, columns: Mapping[str, Hashable] | None
) -> Trials:
    """The design as trials whose responses are still empty."""
    grid = read_table(design)
    headings = list(response) if isinstance(response, list | tuple) else [response]
    if response is None or not headings:
        raise GriceError("Say what to call the column of responses, with response=.")
    header = (*grid.header, *(heading for heading in headings if heading not in grid.header))
    empty = ("",) * len(grid.lines)
    grid = replace(
        grid,
        header=header,
        columns=tuple(empty if h in headings else grid.columns[at] for at, h in enumerate(header)),
        column_numbers=[*grid.column_numbers, *range(len(grid.header) + 1, len(header) + 1)],
    )
    source: Any = "dict" if isinstance(design, Mapping) else "frame"
    source = "file" if isinstance(design, str | PathLike) else source
    return Trials.of(grid, source, response=headings, count=count, columns=columns)


def draw_trials(
    model: Model,
    design: Trials,
    task: Hashable,
    params: Mapping[str, Any],
    generator: np.random.Generator,
) -> tuple[DataFrame, Estimates]:
    """The trials, and the values of the parameters from which they were drawn."""
    takes, tasks = taken_by(model, params), {task: design}
    fixed = [name for name, spec in params.items() if isinstance(spec, tuple | list)]
    given = Estimates.of(params, None, params, [*fixed, *getattr(params, "fixed", ())])
    with computing():
        truth = Space(given, takes, Grouping(tasks)).sample(generator)
        problem = Problem(model, tasks, truth, 0)
        rows, settings = each_trial(problem, task)
        likelihood = problem.likelihood({})
        observed = likelihood.tasks[task]
        if problem.calls.count == 1:
            answers = observed.link.first[observed.conditions]
        else:
            problem.compile({}, problem.many_calls)
            answers = likelihood.rows({})[task]
        if likelihood.failure:
            note_call(likelihood.failure[1], "model", likelihood.failure[0])
            raise likelihood.failure[1]
        responses = observed.spelt(observed.draw(answers, settings, generator), settings)
    return with_responses(design, rows, responses), truth
