"""The experiment over again, with responses drawn from a fitted model."""

from collections.abc import Hashable, Iterator, Sequence

import numpy as np
lazy from pandas import DataFrame

from grice import limits
from grice.errors import GriceError, check_whole, listed
from grice.fitting.likelihood import Likelihood, Rows
from grice.fitting.problem import Problem
from grice.fitting.space import Draws
from grice.fitting.trials import Trials, series
from grice.maths.arrays import Array
from grice.maths.logspace import logsumexp
from grice.probability.values import Value

Answer = tuple[Likelihood, Rows, Array]
"""What the model gives in one case, and the log probability that each unit is of that case."""


def pick_cases(draws: Draws, picks: Array, generator: np.random.Generator) -> tuple[Array, Array]:
    """For each of some draws a branch, and a type for each unit."""
    weights = draws.weights[picks]
    branches = (weights + generator.gumbel(size=weights.shape)).argmax(axis=1)
    types = draws.types[picks, branches]
    return branches, (types + generator.gumbel(size=types.shape)).argmax(axis=1)


def replications(
    problem: Problem, draws: Draws, count: int, generator: np.random.Generator
) -> Iterator[list[Answer]]:
    """The model's answers at so many random draws, in each of which a unit is of one case."""
    shares = np.exp(logsumexp(draws.weights)[:, 0])
    picks = np.sort(generator.choice(len(shares), count, p=shares / shares.sum()))
    rows: dict[Likelihood, Rows] = {}
    for turn, (branch, types) in enumerate(zip(*pick_cases(draws, picks, generator), strict=True)):
        if turn and picks[turn] != picks[turn - 1]:
            rows = {}
        answers = []
        for kind in np.unique(types):
            likelihood = problem.likelihood(problem.cases[branch][kind])
            if likelihood not in rows:
                rows[likelihood] = likelihood.rows(draws.at(int(picks[turn])))
            answers.append((likelihood, rows[likelihood], np.where(types == kind, 0, -np.inf)))
        yield answers


def replicate(
    problem: Problem, draws: Draws, task: Hashable, count: int, seed: int | None
) -> DataFrame:
    if task not in problem.tasks:
        raise GriceError(f"Say which task to replicate, with task=: {listed(problem.tasks)}.")
    generator, trials = seeded(seed), problem.tasks[task]
    rows, settings = each_trial(problem, task, count)
    units, responses = problem.units(task)[settings], []
    for answers in replications(problem, draws, count, generator):
        own = np.empty(len(rows), object)
        for likelihood, found, weights in answers:
            observed, at = likelihood.tasks[task], np.flatnonzero(weights[units] == 0)
            drawn = observed.spelt(
                observed.draw(found[task], settings[at], generator), settings[at]
            )
            own[at] = np.fromiter(drawn, object, len(at))
        responses += own.tolist()
    frame = with_responses(trials, np.tile(rows, count), responses)
    frame.insert(0, "draw_" if "draw" in frame else "draw", np.arange(count).repeat(len(rows)))
    return frame


def each_trial(problem: Problem, task: Hashable, repeats: int = 1) -> tuple[Array, Array]:
    """The row of the data and the setting of each of a task's trials."""
    trials, cells = problem.tasks[task], problem.cells[task]
    counts = trials.counts[trials.rows]
    if len(broken := trials.rows[counts % 1 > 0]):
        place = trials.grid.place(broken[0], trials.count)
        raise GriceError(f"{place}: Trials can be drawn only in whole numbers. Round the counts.")
    sizes = {"trials": int(counts.sum())} | ({"draws": repeats} if repeats > 1 else {})
    limits.check("values", "This table of trials", sizes, "Ask for fewer")
    whole = counts.astype(int)
    return trials.rows.repeat(whole), cells.settings[cells.cell_of_row].repeat(whole)


def with_responses(
    trials: Trials, rows: Array, responses: Sequence[tuple[Value, ...]]
) -> DataFrame:
    """Some rows of a table, each as one trial, with these responses."""
    frame = trials.to_pandas(rows)
    for at, column in zip(trials.response, zip(*responses, strict=True), strict=True):
        frame.isetitem(at, series(column))
    return frame.iloc[:, [at for at in range(frame.shape[1]) if at != trials.count]].copy()


def seeded(seed: int | None) -> np.random.Generator:
    """Without a seed, each call draws anew."""
    if seed is not None:
        check_whole(0, seed=seed)
    return np.random.default_rng(seed)
