"""The posterior over a model's parameters, with ArviZ's diagnostics."""

import warnings
from collections.abc import Hashable, Iterator, Mapping
from functools import cached_property
from math import prod
from typing import Any

import numpy as np
lazy import pandas as pd
lazy from pandas import DataFrame

from grice import limits
from grice.errors import GriceError, brief, check_whole, listed, require
from grice.fitting.diagnostics import import_arviz, inference_data, summary
from grice.fitting.evidence import Evidence, by_bridge, exactly
from grice.fitting.likelihood import Model
from grice.fitting.parameters import number_names
from grice.fitting.predictions import Predictions
from grice.fitting.priors import Bounds, SciPyPrior, computing
from grice.fitting.problem import Problem
from grice.fitting.replicates import pick_cases
from grice.fitting.result import Result, check_level, interval_sheet
from grice.fitting.scores import Score, leave_one_out, pointwise
from grice.fitting.space import Draws
from grice.fitting.tasks import Tasks, read_tasks
from grice.fitting.trials import Counts, Headings, series
from grice.maths.arrays import Array
from grice.sheets import Sheet
lazy from grice.fitting.gradients import UNTRUSTED
lazy from grice.fitting.nuts import Run, sample

_MOST_R_HAT, _LEAST_ESS = 1.01, 400  # Vehtari and others' advice
_DEFAULTS = {"draws": 1000, "warmup": 1000, "chains": 4, "target_accept": 0.8, "progress": True}


def posterior(
    model: Model,
    data: Any,
    *,
    response: Headings = None,
    count: Counts = None,
    params: Mapping[str, Any],
    columns: Mapping[str, Hashable] | None = None,
    draws: int = 1000,
    warmup: int = 1000,
    chains: int = 4,
    target_accept: float = 0.8,
    seed: int = 0,
    progress: bool = True,
) -> Posterior:
    """Draw from the posterior with NumPyro's NUTS, in float64. It needs the extra `fit`.

    The model and data are as for `fit`. Bounds stand for a uniform prior, and any other continuous
    prior is a distribution of NumPyro. A search for the modes comes first. Each of the `chains`
    then gives so many `draws`, after its `warmup`, and visits each mode as often as its mass says.
    """
    check_whole(4, draws=draws)
    check_whole(1, chains=chains)
    check_whole(0, warmup=warmup, seed=seed)
    if not 0 < target_accept < 1:
        raise GriceError(f"target_accept must lie between 0 and 1, not {brief(target_accept)}.")
    require("numpyro", "fit", "A posterior")
    tasks = read_tasks(data, response=response, count=count, columns=columns)
    result = Posterior(
        Problem(model, tasks, params, seed),
        draws=draws,
        warmup=warmup,
        chains=chains,
        target_accept=target_accept,
        progress=progress,
    )
    if result.doubts:
        warnings.warn(" ".join(result.doubts), stacklevel=2)
    return result


class Posterior(Result):
    """Draws of a model's parameters, with their means in `params`.

    It has `converged` if there are no divergences, no R-hat above 1.01 and no ESS below 400, and
    the draws reach every mode that matters.
    """

    samples: dict[str, Array]
    """Each free parameter over [chain, draw], then the labels of its column, then its shape."""
    divergences: int
    doubts: tuple[str, ...]
    """Why it has not converged."""

    _run: Run | None = None
    _notes: tuple[str, ...] = ()

    def __init__(self, problem: Problem, **settings: Any) -> None:
        require("numpyro", "fit", "A posterior")
        import_arviz()
        space, self._settings = problem.space, _DEFAULTS | settings
        shape = int(self._settings["chains"]), int(self._settings["draws"])
        _check_priors(problem, shape[0], shape[1] + int(self._settings["warmup"]))
        with computing():
            if space.size:
                self._run = sample(problem, **self._settings)  # type: ignore[arg-type]
                draws, self._statistics = self._run.draws, self._run.statistics
            else:
                _, weights, types = exactly(problem)[1]
                weights, types = (np.repeat(a, prod(shape), axis=0) for a in (weights, types))
                draws = Draws({}, weights - np.log(prod(shape)), types)
                self._statistics = {"diverging": np.zeros(shape, bool)}
            self.params = space.named(draws.means(), draws, problem.cases)
            self._keep(problem, draws)
        self.samples = _samples(problem, draws, shape)
        effects = space.effects()
        self.free_parameters = sum(b.places.size for b in space.blocks if b.name not in effects)
        self.divergences = int(self._statistics["diverging"].sum())
        names = sorted(draws.values, key=effects.__contains__)
        self._rows = tuple(summary(*pair) for name in names for pair in self._numbers(name))
        self.doubts = tuple(self._diagnose())
        self.converged = not self.doubts
        if self._run and any(len(branch.modes) > 1 for branch in self._run.branches):
            shares = sorted(self._run.shares[:, 0], reverse=True)
            if shares[1] > 0.005:
                text = ", ".join(f"{share:.0%}" for share in shares if share > 0.005)
                self._notes = (f"There are separate modes, with {text} of the mass.",)

    def predictions(self, interval: float | None = None) -> Predictions:
        """Predicted against observed responses, averaged over 200 evenly spaced draws.

        With `interval`, such as 0.95, it also shows that posterior predictive interval.
        """
        return self._predictions if interval is None else super().predictions(interval)

    def intervals(self, level: float = 0.95) -> Sheet:
        check_level(level)
        numbers = dict(pair for name in self.weighted.values for pair in self._numbers(name))
        ends = (1 - level) / 2, (1 + level) / 2
        rows = tuple(
            (name, mean, *np.quantile(numbers[name], ends).tolist())
            for name, mean, *_ in self._rows
        )
        return interval_sheet(level, rows)

    def loo(self) -> Score:
        """Leave-one-out cross-validation over trials, by ArviZ. Like trials are computed once."""
        return self._loo

    def evidence(self, draws: int = 4096) -> Evidence:
        """The log marginal likelihood and its error, by bridge sampling with so many new draws."""
        problem = self._for_evidence(draws)
        if not problem.space.size:
            with computing():
                return Evidence(exactly(problem)[0], 0.0, self.params)
        if self._run is None:  # a file keeps the draws, but not the sampler's coordinates
            self._run = Posterior(problem, **self._settings)._run
        assert self._run is not None
        with computing():
            return Evidence(*by_bridge(self._run, draws, problem.seed), self.params)

    def refitted(self, tasks: Tasks) -> Posterior:
        problem = self.checked(priors=True)
        again = Problem(problem.model, tasks, problem.params, problem.seed)
        return Posterior(again, **self._settings | {"progress": False})

    def draws(self) -> DataFrame:
        """A row for each draw: its chain, its number, and the value of each parameter."""
        chains, draws = np.indices(self._statistics["diverging"].shape).reshape(2, -1)
        columns = {name: each.ravel() for own in self.samples for name, each in self._numbers(own)}
        index = {f"{n}_" if n in columns else n: v for n, v in (("chain", chains), ("draw", draws))}
        return pd.DataFrame(index | columns)

    def to_arviz(self, *, log_likelihood: bool = False) -> Any:
        """The draws and the sampler's statistics and, if asked for, each trial's log likelihood."""
        groups = {"posterior": self.samples, "sample_stats": self._statistics}
        shape = self._statistics["diverging"].shape
        if log_likelihood:
            cells, counts = self.checked().cell_of_each_row()
            if (counts % 1).any():
                raise GriceError(
                    "A fractional count is no list of trials. Use loo(), which weighs it."
                )
            sizes = {"draws": prod(shape), "trials": int(counts.sum())}
            way_out = "Use loo(), which computes like trials once"
            limits.check("cells", "The table of log likelihoods", sizes, way_out)
            with computing():
                logs = pointwise(self.problem, self.weighted).reshape(*shape, -1)
            groups["log_likelihood"] = {"response": logs[..., cells.repeat(counts.astype(int))]}
        varying = {n: self.params[n] for n in self.samples if getattr(self.params[n], "by", None)}
        return inference_data(
            groups,
            coords={each.by: list(each) for each in varying.values()},
            dims={name: [each.by] for name, each in varying.items()} | {"response": ["trial"]},
        )

    def sheet(self, limit: int | None = None) -> Sheet:
        chains, draws = self._statistics["diverging"].shape
        columns = ("parameter", "mean", "sd", "2.5%", "97.5%", "bulk ESS", "tail ESS", "R-hat")
        note = f"{chains} × {draws:,} draws; {self.divergences:,} divergences."
        notes = (note, *self._notes, *self.doubts, *self.reading.notes())
        return Sheet("Posterior", columns, self._rows, notes=notes).sheet(limit)

    def _numbers(self, name: str) -> Iterator[tuple[str, Array]]:
        """Each number of a parameter, with its draws over [chain, draw]."""
        each, estimate = self.samples[name], self.params[name]
        levels = list(estimate) if getattr(estimate, "by", None) else None
        names = number_names(name, levels, each.shape[2 + bool(levels) :])
        return zip(names, np.moveaxis(each.reshape(*each.shape[:2], -1), -1, 0), strict=True)

    def _diagnose(self) -> Iterator[str]:
        if self.divergences:
            yield (
                f"{self.divergences:,} transitions diverged. Raise target_accept, or keep the "
                f"priors to values at which the model is defined and smooth. {UNTRUSTED}."
            )
        if apart := [row[0] for row in self._rows if not row[-1] <= _MOST_R_HAT]:
            yield f"The chains may disagree on {listed(apart)}. Run more of them, for longer."
        if few := [row[0] for row in self._rows if not min(row[-3:-1]) >= _LEAST_ESS]:
            yield f"There are under {_LEAST_ESS} effective draws of {listed(few)}. Draw more."
        if self._run is not None:
            drawn, expected = self._run.shares.T
            missed = (expected > expected.max() / 3) & (drawn < expected / 20)
            if missed.any() or any(branch.more for branch in self._run.branches):
                yield (
                    "The search found a mode with much of the mass, which the chains hardly reach. "
                    "Sample each mode alone, with bounds or priors that single it out."
                )

    def _compile(self) -> None:
        self.problem.compile(self.weighted.at(0))

    @cached_property
    def _predictions(self) -> Predictions:
        return super().predictions()

    @cached_property
    def _loo(self) -> Score:
        continuous = {name: self.samples[name] for name in self.weighted.values}
        with computing():
            return leave_one_out(self.checked(), self.weighted, continuous)


def _check_priors(problem: Problem, chains: int, length: int) -> None:
    space = problem.space
    if not space.order:
        raise GriceError("Every parameter is fixed. Give one of them bounds or a prior.")
    for block in space.blocks:
        if isinstance(block.prior, SciPyPrior):
            raise GriceError(
                f"The prior of {block.name!r} is SciPy's, which NUTS cannot differentiate. Give "
                "the same distribution from numpyro.distributions, or bounds."
            )
        if isinstance(block.prior, Bounds):
            block.require_proper("A posterior")
    units = max((len(block.levels) for block in space.discrete), default=0)
    numbers = space.size + units * sum(map(len, problem.cases))
    sizes = {"chains": chains, "draws": length, "parameters": numbers}
    limits.check("cells", "This posterior", sizes, "Ask for fewer draws")


def _samples(problem: Problem, draws: Draws, shape: tuple[int, int]) -> dict[str, Array]:
    """The draws by name, with the discrete parameters drawn given the others."""
    space, found = problem.space, dict(draws.values)
    if space.discrete:
        generator = np.random.default_rng([problem.seed, 5])
        branches, types = pick_cases(draws, np.arange(prod(shape)), generator)
    for block in space.discrete:
        codes = np.array([[case[block.name] for case in branch] for branch in problem.cases])
        values = series(block.values.values).to_numpy()
        found[block.name] = values[codes[branches[:, None], types]]
    shaped = {
        name: found[name].reshape(*shape, *found[name].shape[1:])
        for name in space.names
        if name in found
    }
    return {name: each if name in space.by else each[:, :, 0] for name, each in shaped.items()}
