"""How well a fitted model predicts trials that it has not seen."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from math import inf

import numpy as np

from grice import limits
from grice.errors import GriceError, brief, listed
from grice.fitting.diagnostics import smoothed
from grice.fitting.observations import FLOOR, add_up, floored
from grice.fitting.priors import Bounds
from grice.fitting.problem import Problem
from grice.fitting.space import Case, Draws, Values
from grice.fitting.tasks import Tasks
from grice.fitting.trials import alike
from grice.maths.arrays import Array
from grice.maths.logspace import logsumexp

_MOST_PARETO_K = 0.7
_DRAWS = 1000


@dataclass(frozen=True, eq=False)
class Score:
    """The log probability of trials that the model was not fitted to."""

    elpd: float
    """The (expected) log predictive density, summed over the trials."""
    error: float
    unreliable: int
    """How many trials have a Pareto k above 0.7, or a fit that did not converge."""
    by_row: Array = field(repr=False)
    """The score of one trial, for each row that has any; or of all with each of the `labels`."""
    counts: Array = field(repr=False)
    labels: tuple[Hashable, ...] = field(default=(), repr=False)
    trials: object = field(default=None, repr=False)
    """What was scored, to tell whether two scores can be compared."""

    @staticmethod
    def of(
        tasks: Tasks,
        scores: Array,
        counts: Array,
        unreliable: float = 0,
        labels: Sequence[Hashable] = (),
    ) -> Score:
        trials = {task: own.responses() for task, own in tasks.items()}
        return Score(
            *summed(scores, counts), round(unreliable), scores, counts, tuple(labels), trials
        )


def summed(scores: Array, counts: Array) -> tuple[float, float]:
    """The sum of a score over trials, and its standard error."""
    total = counts @ scores
    with np.errstate(invalid="ignore"):
        return float(total), float(counts @ (scores - total / counts.sum()) ** 2) ** 0.5


def pointwise(problem: Problem, draws: Draws) -> Array:
    """The log probability of one trial in each cell given all other trials, over [draw, cell].

    The other trials tell of the discrete parameters, which are summed out: with l the trial's log
    probability in a case, it is −log Σ P(case | all trials) · exp(−l).
    """
    units = problem.levels(problem.space.unit, "rows")
    sizes = {"draws": len(draws.weights), "trials": len(units)}
    limits.check("cells", "The table of log likelihoods", sizes, "Ask for fewer draws")
    found = np.empty(tuple(sizes.values()))
    for draw, weights in enumerate(draws.weights - logsumexp(draws.weights)):
        values, terms = draws.at(draw), []
        for branch in np.flatnonzero(weights > -inf):
            for case, types in zip(problem.cases[branch], draws.types[draw, branch], strict=True):
                logs = problem.likelihood(case).logs(values)
                terms.append(weights[branch] + types[units] - floored(logs))
        found[draw] = -terms[0] if len(terms) == 1 else -np.logaddexp.reduce(terms)
    return found


def leave_one_out(problem: Problem, draws: Draws, samples: Mapping[str, Array]) -> Score:
    """`samples` are the continuous parameters over [chain, draw]. Without any, it is exact."""
    if samples:
        scores, shapes = smoothed(pointwise(problem, draws), samples)
    else:
        branches = draws.weights.argmax(axis=0)
        types = draws.types[branches, range(len(branches))]
        scores = pointwise(problem, Draws({}, logsumexp(draws.weights.T).T, types[None]))[0]
        shapes = np.zeros(len(scores))
    cells, counts = problem.cell_of_each_row()
    return Score.of(problem.tasks, scores[cells], counts, counts @ (shapes[cells] > _MOST_PARETO_K))


def held_out(fitted: Problem, draws: Draws, tasks: Tasks, by: str | None) -> Score:
    """The score of other trials, averaged over the draws and over the effects of new levels."""
    problem = Problem(fitted.model, tasks, fitted.params, fitted.seed)
    space, known = (
        problem.space,
        _known_levels(problem, fitted, len(draws.weights) > len(fitted.cases)),
    )
    new = [name for name, places in known.items() if (places < 0).any()]
    by = by or next((space.by[name] for name in new), None)
    random = any(block.name in new for block in space.blocks)
    draws = draws.thinned(_DRAWS)
    repeats = max(_DRAWS // len(draws.weights), 1) if random else 1

    cells, counts = problem.cell_of_each_row()
    units, labels = problem.levels(space.unit, "rows"), ()
    scored = np.arange(len(units))
    weights: Array = np.ones(len(units))
    groups = scored
    if by is not None:
        levels, labels = problem.grouping.levels(by), problem.grouping.levels(by).labels
        ordered = sorted(tasks.items(), key=lambda pair: repr(pair[0]))
        of_row = np.concatenate([levels.codes[task][trials.rows] for task, trials in ordered])
        firsts, codes = alike([cells, of_row], np.arange(len(cells)))
        scored, groups, weights = cells[firsts], of_row[firsts], np.bincount(codes, counts)
    # The trials of one group that belong to one unit share its type.
    firsts, parts = alike([groups, units[scored]], np.arange(len(scored)))
    generator, total = np.random.default_rng([fitted.seed, 7]), np.full(groups.max() + 1, -inf)
    for turn, (draw, branch) in enumerate(
        np.argwhere(draws.weights > -inf).repeat(repeats, axis=0).tolist()
    ):
        terms = []
        for case, types in zip(problem.cases[branch], draws.types[draw, branch], strict=True):
            values, types = _carried(problem, known, draws.at(draw), case, types, generator)
            if not turn and (
                len(draws.weights) * repeats > 100 or problem.calls.count >= problem.many_calls
            ):
                problem.likelihood(case).compile(values)
            logs = problem.likelihood(case).logs(values)
            logs = np.where(np.isnan(logs), -inf, logs)[scored] * weights
            terms.append(types[units[scored[firsts]]] + add_up(logs, parts, len(firsts)))
        if not turn:
            _check_matched(problem)
        joint = add_up(np.logaddexp.reduce(terms), groups[firsts], len(total))
        total = np.logaddexp(total, joint + draws.weights[draw, branch] - np.log(repeats))
    if by is None:
        return Score.of(tasks, total[cells], counts)
    return Score.of(tasks, total, np.ones(len(total)), 0, labels)


def _known_levels(problem: Problem, fitted: Problem, bayesian: bool) -> dict[str, Array]:
    """For each free parameter, where each of its levels is among those fitted; or −1."""
    known = {}
    for block, old in zip(problem.space.order, fitted.space.order, strict=True):
        index = {level: at for at, level in enumerate(old.levels)}
        known[block.name] = np.array([index.get(level, -1) for level in block.levels])
        strangers = [level for level in block.levels if level not in index]
        if strangers and isinstance(block.prior, Bounds) and not block.asks and not bayesian:
            raise GriceError(
                f"{brief(block.name)} has no estimate for {block.by} {listed(strangers)}, and no "
                "population to draw one from. Give it a distribution for its prior."
            )
    return known


def _carried(
    problem: Problem,
    known: Mapping[str, Array],
    fitted: Values,
    case: Case,
    types: Array,
    generator: np.random.Generator,
) -> tuple[Values, Array]:
    """The values and a case's log probability for other trials. New levels follow the priors."""
    space, prior, units = problem.space, 0.0, np.zeros(1, np.intp)
    values: Values = {}
    for block in space.order:
        places = known[block.name]
        given = space.given(block, values, case) if (places < 0).any() else None
        if not block.is_discrete:
            values[block.name] = fitted[block.name][places]
            if given is not None:
                values[block.name][places < 0] = block.sample(given, generator)[places < 0]
        elif block.by:
            units = places
            prior += 0.0 if given is None else block.chances(given)[:, case[block.name]]
    return values, np.where(units < 0, prior, np.where(types > FLOOR / 2, types, -inf)[units])


def _check_matched(problem: Problem) -> None:
    """A response that the model lists in no case is a slip, and not just a surprise."""
    for task in problem.tasks:
        each = [likelihood.tasks[task] for likelihood in problem.likelihoods.values()]
        for observed in each:
            observed.match()
        responses = np.stack([observed.responses for observed in each])
        unknown = np.flatnonzero(np.isnan(responses).all(axis=0))
        lines = (each[0].complaint(each[0].cells.rows[cell], False) for cell in unknown)
        if len(unknown):
            raise GriceError("\n".join(islice(lines, 8)))
