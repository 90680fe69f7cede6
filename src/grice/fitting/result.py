"""What a fit and a posterior share."""

from abc import abstractmethod
from collections.abc import Hashable, Iterable, Mapping, Sequence
from os import PathLike
from typing import Any, Self

import numpy as np
lazy from pandas import DataFrame

from grice.errors import GriceError, brief, check_whole, listed
from grice.fitting.account import Account
from grice.fitting.evidence import Evidence
from grice.fitting.predictions import Predictions
from grice.fitting.priors import computing
from grice.fitting.problem import Problem
from grice.fitting.replicates import replicate
from grice.fitting.scores import Score, held_out
from grice.fitting.space import Draws
from grice.fitting.tasks import Tasks, read_tasks
from grice.fitting.trials import Counts, Headings
from grice.portable import Portable
from grice.probability.dist import Dist
from grice.sheets import Displayable, Probability, Sheet
from grice.sheets.sheet import Part
lazy from grice.fitting.storage import save


class Result(Displayable, Portable):
    """It keeps its model and data, and travels between processes even if the model is a lambda."""

    params: dict[str, Any]
    """Each parameter: a float, an array or a `Dist`; or a dict of those, by label."""
    converged: bool
    trials: float
    free_parameters: int
    """How many numbers were estimated, besides those that were summed or integrated out."""
    reading: Account
    """How each column of the data was read."""

    tasks: Tasks
    weighted: Draws
    _problem: Problem | None = None
    _declared: Mapping[str, Any]
    _seed: int
    _discrete: tuple[str, ...] = ()
    _unsaved: tuple[str, ...] = ()
    """The parameters whose priors a loaded result lacks."""
    _totals: Sequence[float] = ()
    """The log likelihood in each case at the first draw, by which to recognise the model."""

    @property
    def problem(self) -> Problem:
        if self._problem is None:
            raise GriceError("This needs the model. Give it again, with load(path, model=model).")
        return self._problem

    @property
    def data(self) -> DataFrame | dict[Hashable, DataFrame]:
        """The data as a DataFrame, or one for each task."""
        frames = {task: trials.to_pandas() for task, trials in self.tasks.items()}
        return frames.get(None, frames)

    @abstractmethod
    def intervals(self, level: float = 0.95) -> Sheet:
        """Each continuous parameter's estimate, and the ends of a central interval."""

    @abstractmethod
    def evidence(self, draws: int = 4096) -> Evidence:
        """The log marginal likelihood, with its error."""

    @abstractmethod
    def refitted(self, tasks: Tasks) -> Self:
        """The same model, fitted in the same way to other trials."""

    def predictions(self, interval: float | None = None) -> Predictions:
        """Predicted against observed responses, with r².

        With `interval`, such as 0.95, it also shows where the observed figure falls in that share
        of replications of the experiment.
        """
        if interval is not None:
            check_level(interval)
        with computing():
            return Predictions(self.checked(), self.weighted, interval)

    def replicate(
        self, draws: int = 100, *, task: Hashable = None, seed: int | None = None
    ) -> DataFrame:
        """The trials so many times over, with responses drawn from the fitted model.

        The column `draw` numbers the replications. A posterior gives each its own parameters.
        """
        check_whole(1, draws=draws)
        with computing():
            return replicate(self.checked(), self.weighted, task, draws, seed)

    def score(
        self,
        data: Any,
        *,
        response: Headings = None,
        count: Counts = None,
        columns: Mapping[str, Hashable] | None = None,
        by: str | None = None,
    ) -> Score:
        """The log probability of other data: of each trial, or of all with one label in `by`.

        New participants or items are drawn from their population, and each is scored as a whole.
        """
        tasks = read_tasks(data, response=response, count=count, columns=columns)
        return self.score_tasks(tasks, by)

    def score_tasks(self, tasks: Tasks, by: str | None) -> Score:
        with computing():
            return held_out(self.checked(priors=True), self.weighted, tasks, by)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the estimates, any draws and the data to a netCDF file, which `load` opens."""
        save(self, path)

    def parts(self, limit: int | None = None) -> Sequence[Part]:
        parts: list[Part] = [self.sheet(limit)]
        for name in self._discrete:
            found = self.params[name]
            each = {"probability": found} if isinstance(found, Dist) else found
            values = next(iter(each.values())).domain.values
            rows = [(at, *map(Probability.from_log, d.logs.tolist())) for at, d in each.items()]
            heading = getattr(found, "by", name)
            parts.append(
                Sheet(f"The probabilities of {name}", (heading, *values), tuple(rows)).sheet(limit)
            )
        return parts

    def checked(self, priors: bool = False) -> Problem:
        """The problem, if its model still answers as it did and, if need be, has its priors."""
        problem = self.problem
        if priors and self._unsaved:
            raise GriceError(
                f"This needs the priors of {listed(self._unsaved)}, which a file cannot hold. Give "
                "them again, with load(path, model=model, params=params)."
            )
        problem.check_unchanged()
        self._compile()
        return problem

    def _for_evidence(self, draws: int) -> Problem:
        """The problem, if its evidence is defined and can be estimated from so many draws."""
        check_whole(256, draws=draws)
        problem = self.checked(priors=True)
        for block in problem.space.blocks:
            block.require_proper("Evidence")
        return problem

    def _compile(self) -> None:
        self.problem.compile(self.weighted.at(0), self.problem.many_calls)

    def _keep(self, problem: Problem, draws: Draws) -> None:
        self._problem, self.tasks, self.weighted = problem, problem.tasks, draws
        self._declared, self._seed = problem.params, problem.seed
        self.trials, self.reading = problem.trials, problem.reading
        self._discrete = tuple(block.name for block in problem.space.discrete)
        self._totals = self._likelihoods()

    def _likelihoods(self) -> list[float]:
        with computing():
            self.problem.compile(self.weighted.at(0), self.problem.many_calls)
            totals = [
                each.totals(self.weighted.at(0)) for each in self.problem.likelihoods.values()
            ]
        return [float(each[np.isfinite(each)].sum()) for each in totals]


def check_level(level: object) -> None:
    if not isinstance(level, float) or not 0 < level < 1:
        raise GriceError(f"An interval covers a share such as 0.95, not {brief(level)}.")


def interval_sheet(level: float, rows: Iterable[tuple[Any, ...]]) -> Sheet:
    """Rows of a name, an estimate and two ends, as `intervals` gives them."""
    columns = ("parameter", "estimate", "low", "high")
    return Sheet(f"{100 * level:g}% intervals", columns, tuple(rows))
