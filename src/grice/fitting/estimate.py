"""Maximum likelihood, or the posterior mode."""

from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from math import inf, log
from statistics import NormalDist
from typing import Any

import numpy as np

from grice.errors import GriceError, check_whole, listed
from grice.fitting.density import Density, possible_branches
from grice.fitting.evidence import Evidence, by_importance
from grice.fitting.laplace import Marginal
from grice.fitting.likelihood import Model
from grice.fitting.objective import Objective, Point, Summed
from grice.fitting.predictions import Predictions, predict
from grice.fitting.priors import SciPyPrior, computing
from grice.fitting.problem import Problem
from grice.fitting.result import Result, check_level, interval_sheet
from grice.fitting.sampling import Posterior
from grice.fitting.search import Maximum, Search, climb
from grice.fitting.space import Draws
from grice.fitting.tasks import Tasks, read_tasks
from grice.fitting.trials import Counts, Headings
from grice.fitting.uncertainty import Estimate, Uncertainty, assess
from grice.maths.arrays import Array
from grice.sheets import Sheet

_LEAST_STARTS = 8
_WORTH_COMPILING = 40  # calls of the model for one likelihood; a tenth of that with effects
_MOST_FOR_IMPORTANCE = 12  # coordinates of a hierarchy


def fit(
    model: Model,
    data: Any,
    *,
    response: Headings = None,
    count: Counts = None,
    params: Mapping[str, Any],
    columns: Mapping[str, Hashable] | None = None,
    starts: int | None = None,
    seed: int = 0,
) -> Fit:
    """The parameter values that make the data likeliest or, given priors, the posterior mode.

    `model` takes the parameters by name. It returns a function that takes the data's columns by
    name and gives a `Dist` over the responses, the probability of a yes, or a `Slider`. It may
    return a `Table` over the conditions and the response instead.

    `data`, `response`, `count` and `columns` are as for `Trials`. For several tasks, `data` is a
    dict of `Trials`, and the model returns a dict with the same keys.

    `params` gives each parameter bounds `(low, high)`, a distribution from SciPy or NumPyro, a
    `Dist` of its values, a `Parameter`, or a fixed value. Discrete parameters are summed out, and
    individual effects are integrated out. The search climbs from at least `starts` seeded random
    points: by default 8, or one for every two numbers that the model is given.

    >>> from grice import Dist
    >>> tosses = {"side": ["heads", "tails"], "n": [7, 3]}
    >>> coin = lambda p: Dist({"heads": p, "tails": 1 - p})
    >>> round(fit(coin, tosses, response="side", count="n", params={"p": (0, 1)}).params["p"], 4)
    0.7
    """
    if starts is not None:
        check_whole(1, starts=starts)
    check_whole(0, seed=seed)
    tasks = read_tasks(data, response=response, count=count, columns=columns)
    return Fit(Problem(model, tasks, params, seed), starts)


class Fit(Result):
    """The estimates of a model's parameters, in `params`, and how well it fits."""

    standard_errors: dict[str, Any]
    """The same for the continuous ones: NaN on a bound, and infinite if not identified."""
    log_likelihood: float
    """The log probability of the trials, with discrete parameters and effects integrated out."""
    aic: float
    bic: float
    on_bound: tuple[str, ...]
    unidentified: tuple[str, ...]
    has_priors: bool

    _starts: int | None = None
    _maxima: Sequence[Array] = ()
    _predicted: Any = None

    def __init__(self, problem: Problem, starts: int | None = None) -> None:
        space, self._starts = problem.space, starts
        with computing():
            peak = _Peak(problem, starts, compiled=True)
            if not peak.is_trusted():
                peak = _Peak(problem, starts, compiled=False)
            draws, values = peak.draws(), peak.density.values(peak.x)
            each = {b.name: peak.uncertainty.of(b, peak.density, peak.x) for b in space.blocks}
            self.log_likelihood = peak.log_likelihood()
            self.params = space.named(values, draws, problem.cases)
            self._keep(problem, draws)
            self._predicted = list(predict(problem, draws))
            self._maxima = [space.unbounded(x, peak.effects) for x in peak.maxima()]
        self.standard_errors = {
            name: space.by_label(name, np.reshape([e.error for e in own], values[name].shape))
            for name, own in each.items()
        }
        self.free_parameters, self.has_priors = len(peak.best.point.x), problem.has_priors
        self.aic = 2 * self.free_parameters - 2 * self.log_likelihood
        self.bic = log(self.trials) * self.free_parameters - 2 * self.log_likelihood
        self.converged = peak.search.converged
        estimates = [e for name in sorted(each, key=peak.effects.__contains__) for e in each[name]]
        self._rows = tuple((e.name, e.value, e.error) for e in estimates)
        self.on_bound = tuple(e.name for e in estimates if e.on_bound)
        self.unidentified = tuple(e.name for e in estimates if e.unidentified)
        self._notes = tuple(self._remarks(peak, estimates))

    def predictions(self, interval: float | None = None) -> Predictions:
        if interval is not None or self._predicted is None:
            return super().predictions(interval)
        with computing():
            return Predictions(self.problem, self.weighted, None, self._predicted)

    def intervals(self, level: float = 0.95) -> Sheet:
        """Each estimate, less and plus so many standard errors as cover that share of a normal."""
        check_level(level)
        z = NormalDist().inv_cdf((1 + level) / 2)
        rows = tuple((name, x, x - z * error, x + z * error) for name, x, error in self._rows)
        return interval_sheet(level, rows)

    def evidence(self, draws: int = 4096) -> Evidence:
        """The log marginal likelihood with its error. For a hierarchy, it draws a posterior."""
        problem = self._for_evidence(draws)
        space = problem.space
        sampled = not any(isinstance(block.prior, SciPyPrior) for block in space.blocks)
        if sampled and space.effects() and space.size > _MOST_FOR_IMPORTANCE:
            return Posterior(problem, progress=False).evidence(draws)
        with computing():
            return by_importance(problem, self._maxima, draws)

    def refitted(self, tasks: Tasks) -> Fit:
        problem = self.checked(priors=True)
        return Fit(Problem(problem.model, tasks, problem.params, problem.seed), self._starts)

    def sheet(self, limit: int | None = None) -> Sheet:
        title = "Posterior mode" if self.has_priors else "Maximum likelihood"
        columns, notes = ("parameter", "estimate", "standard error"), self.reading.notes()
        return Sheet(title, columns, self._rows, notes=(*self._notes, *notes)).sheet(limit)

    def _remarks(self, peak: _Peak, estimates: Sequence[Estimate]) -> Iterator[str]:
        yield (
            f"Log-likelihood {self.log_likelihood:.3f}, AIC {self.aic:.2f}, BIC {self.bic:.2f}; "
            f"{self.trials:,.12g} trials."
        )
        if peak.effects:
            yield (
                f"Integrated out, by Laplace's approximation: {listed(sorted(peak.effects))}. "
                "Shown are the likeliest values given the other estimates."
            )
        agreeing, starts = peak.search.agreeing, len(peak.search.maxima)
        if agreeing < starts:
            yield f"{agreeing} of {starts} starts led straight here; the others stopped lower."
        if not self.converged:
            yield "The search was still climbing when it stopped. Narrow the bounds."
        if peak.poles:
            yield (
                f"The prior of {listed(peak.poles)} is infinite on a bound. This is the mode "
                "nearest to where the data are likeliest."
            )
        if self.on_bound:
            yield f"On a bound, where a standard error does not apply: {listed(self.on_bound)}."
        if on_edge := [e.name for e in estimates if e.on_edge]:
            yield f"Next to values that rule the data out: {listed(on_edge)}."
        if self.unidentified:
            yield (
                f"The data cannot identify {listed(self.unidentified)}: other values fit as well. "
                "Fix a parameter, or add conditions that tell them apart."
            )
        if peak.failure:
            yield f"Values at which the model raised were ruled out, such as {peak.failure}"


class _Peak:
    """The highest maximum of a problem. Each branch is searched alone, and then their sum.

    A prior that is infinite on a bound would draw every search there, so it is left out until the
    last climb.
    """

    def __init__(self, problem: Problem, starts: int | None, compiled: bool) -> None:
        self.problem, space = problem, problem.space
        self.effects = effects = space.effects()
        self._outer = [block for block in space.blocks if block.name not in effects]
        self.poles = [block.name for block in self._outer if block.edges[1].any()]
        for likelihood in problem.likelihoods.values():
            likelihood.is_compiled = False
        possible = possible_branches(problem, effects, self.poles)
        if compiled:
            density, points = possible[0]
            problem.compile(density.values(points[0]), _WORTH_COMPILING // (10 if effects else 1))
        numbers = sum(len(block.prior.low) for block in self._outer)
        starts = starts or max(_LEAST_STARTS, numbers // 2)
        self._searches: list[tuple[Marginal, Search]] = []
        for density, points in possible:
            marginal, generator = (
                Marginal(density, effects),
                np.random.default_rng([problem.seed, 1]),
            )
            if known := marginal.first_possible(points):
                self._searches.append((marginal, marginal.search([known], starts, generator)))
        if not self._searches:
            raise GriceError(
                f"The effects {listed(sorted(effects))} cannot be integrated out: their likeliest "
                "values lie where the model fails. Let the model take any value of them, as with "
                "exp(log_alpha) for α, or give them a prior that has the right bounds."
            )
        self.failure = next((d.failure for d, _ in possible if d.failure), None)
        ranked = sorted((s for _, s in self._searches), key=lambda s: -s.best.point.height)
        self.search, self.best = ranked[0], ranked[0].best
        self._marginals, objective = self._summed(())
        if self.poles or len(ranked) > 1:
            climbs = [
                climb(objective, objective.at(s.best.point.x), s.best.scale) for s in ranked[:3]
            ]
            self.best = max(climbs, key=lambda maximum: maximum.point.height)
        self._points = self.best.point.state if len(ranked) > 1 else [self.best.point]
        marginal, point = max(
            zip(self._marginals, self._points, strict=True), key=lambda p: p[1].height
        )
        self.density, self.x = marginal.density, marginal.whole(point)
        self.uncertainty = _assess(objective, self.best, marginal, point)

    def is_trusted(self) -> bool:
        """Whether JAX, if it was used, kept to values at which plain numbers give the same."""
        values, likelihoods = self.density.values(self.x), self.problem.likelihoods.values()
        if self.uncertainty.on_edge.any() and any(each.is_compiled for each in likelihoods):
            return False
        return all(self.problem.likelihood(case).agrees(values) for case in self.density.cases)

    def log_likelihood(self) -> float:
        objective = self._summed([block.name for block in self._outer])[1]
        return objective.at(self.best.point.x, self.best.point).height

    def maxima(self) -> list[Array]:
        """Where the starts led."""
        found = [m.whole(top.point) for m, search in self._searches for top in search.maxima]
        return [self.x, *{x.tobytes(): x for x in found}.values()]

    def draws(self) -> Draws:
        """The estimates in each possible branch, and its probability."""
        pairs = [
            (m, p) for m, p in zip(self._marginals, self._points, strict=True) if p.height > -inf
        ]
        pairs.sort(key=lambda pair: -pair[1].height)
        values = [marginal.density.values(marginal.whole(point)) for marginal, point in pairs]
        types = np.array([marginal.types(point) for marginal, point in pairs])
        weights = np.full((len(pairs), len(self.problem.cases)), -inf)
        for at, (marginal, point) in enumerate(pairs):
            weights[at, marginal.density.branch] = point.height - self.best.point.height
        return Draws(
            {name: np.array([each[name] for each in values]) for name in values[0]},
            weights,
            np.repeat(types[:, None], weights.shape[1], axis=1),
        )

    def _summed(self, omitted: Collection[str]) -> tuple[list[Marginal], Objective]:
        branches = [marginal.density.branch for marginal, _ in self._searches]
        densities = [Density(self.problem, at, self.effects, omitted) for at in branches]
        marginals = [Marginal(density, self.effects) for density in densities]
        objectives = [marginal.objective for marginal in marginals]
        return marginals, objectives[0] if len(objectives) == 1 else Summed.of(objectives)


def _assess(objective: Objective, best: Maximum, marginal: Marginal, point: Point) -> Uncertainty:
    """The uncertainty of all coordinates, the effects' included."""
    covariance, *outer = assess(objective, best)
    flags = np.zeros((3, marginal.density.space.size), bool)
    flags[:, marginal.outer] = outer
    return Uncertainty(marginal.covariance(point, covariance), *flags)
