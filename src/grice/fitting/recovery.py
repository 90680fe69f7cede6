"""Parameter recovery and power: what a planned design can show."""

import warnings
from collections.abc import Callable, Hashable, Iterator, Mapping
from concurrent.futures import Executor
from typing import Any

import numpy as np
lazy import pandas as pd
lazy from pandas import DataFrame

from grice.analysis import sweep
from grice.errors import GriceError, check_whole, suggest
from grice.fitting.estimate import fit
from grice.fitting.likelihood import Model
from grice.fitting.parameters import Parameter, number_names
from grice.fitting.result import Result, check_level
from grice.fitting.simulation import draw_trials, read_design
from grice.fitting.trials import Headings
from grice.sheets import Displayable, Sheet

_COLUMNS = ("repeat", "parameter", "level", "true", "estimate", "low", "high", "converged")


def recover(
    model: Model,
    design: Any,
    *,
    response: Headings,
    count: Hashable | None = None,
    params: Mapping[str, Any],
    truth: Mapping[str, Any],
    columns: Mapping[str, Hashable] | None = None,
    method: Callable[..., Result] = fit,
    repeats: int = 100,
    interval: float = 0.9,
    null: Mapping[str, float] | None = None,
    executor: Executor | None = None,
    seed: int = 0,
    progress: bool = True,
) -> Recovery:
    """Simulate a design so many times, and fit each set of trials with `params`.

    `truth` gives the values to simulate from, and the other parameters are drawn anew from their
    priors each time. `method` is `fit`, `posterior`, or a function that is called as they are.
    Power is the share of intervals that leave out a parameter's value in `null`, by default 0.
    """
    check_whole(1, repeats=repeats)
    check_whole(0, seed=seed)
    check_level(interval)
    for name in null or ():
        if name not in params:
            raise GriceError(f"null names {name!r}, which is no parameter. {suggest(name, params)}")
    planned = read_design(design, response, count, columns)
    priors = {n: Parameter(p) if isinstance(p, tuple | list) else p for n, p in params.items()}

    def run(repeat: int) -> tuple[Any, ...]:
        generator = np.random.default_rng([seed, repeat])
        trials, true = draw_trials(model, planned, None, priors | dict(truth), generator)
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # see `converged`
            result = method(model, trials, response=response, params=params, columns=columns)
        return tuple((repeat, *row, result.converged) for row in _compared(result, true, interval))

    draw_trials(model, planned, None, priors | dict(truth), np.random.default_rng([seed, 0]))
    runs = sweep(run, {"repeat": range(repeats)}, executor=executor, progress=progress)
    errors = runs["error"].dropna().tolist() if "error" in runs else []
    if len(errors) == repeats:
        raise GriceError(f"No simulated study could be fitted. {errors[0]}")
    rows = [row for own in runs["value"] if isinstance(own, tuple) for row in own]
    return Recovery(rows, interval, null or {}, errors)


class Recovery(Displayable):
    """A row for each parameter, over all repeats and levels: the mean true value and estimate, the
    root mean squared error, how often the interval covers the truth, and how often it leaves out
    the null value. For a discrete parameter, the estimate is the probability of its true value."""

    runs: DataFrame
    """Each estimate in each repeat."""

    def __init__(
        self,
        rows: list[tuple[Any, ...]],
        interval: float,
        null: Mapping[str, float],
        errors: list[str],
    ) -> None:
        self.runs = pd.DataFrame(rows, columns=list(_COLUMNS))
        table = []
        for name, own in self.runs.groupby("parameter", sort=False):
            figures = [np.nan, float(own.estimate.mean()), np.nan, np.nan, np.nan]
            if own.low.notna().any():
                true, value = own.true.astype(float), null.get(str(name).partition("[")[0], 0)
                figures[0], figures[2] = true.mean(), ((own.estimate - true) ** 2).mean() ** 0.5
                figures[3] = ((own.low <= true) & (true <= own.high)).mean()
                figures[4] = ((value < own.low) | (own.high < value)).mean()
            table.append((name, *map(float, figures)))
        converged = self.runs.groupby("repeat").converged.all()
        notes = [f"{len(converged):,} simulated studies, with {100 * interval:g}% intervals."]
        if not converged.all():
            notes.append(f"{(~converged).sum():,} of them did not converge.")
        if errors:
            notes.append(f"{len(errors):,} more could not be fitted. The first: {errors[0]}")
        columns = ("parameter", "true", "estimate", "RMSE", "coverage", "power")
        self._sheet = Sheet("Recovery", columns, tuple(table), notes=tuple(notes))

    def sheet(self, limit: int | None = None) -> Sheet:
        return self._sheet.sheet(limit)


def _compared(
    result: Result, truth: Mapping[str, Any], interval: float
) -> Iterator[tuple[Any, ...]]:
    """Each number's name, level, true value, estimate and interval."""
    intervals = {name: figures for name, *figures in result.intervals(interval).rows}
    for block in result.problem.space.order:
        given, found = truth[block.name], result.params[block.name]
        names = iter(block.labels())
        for level in block.levels:
            true = given[level] if block.by and isinstance(given, Mapping) else given
            if block.is_discrete:
                dist = found[level] if block.by else found
                chance = 0.0 if dist.domain.find(true) is None else float(np.exp(dist.score(true)))
                yield block.name, level, true, chance, np.nan, np.nan
                continue
            numbers = np.broadcast_to(true, block.prior.shape).ravel().tolist()
            for name, number in zip(
                number_names(block.name, None, block.prior.shape), numbers, strict=True
            ):
                yield name, level, number, *intervals[next(names)]
