"""What ArviZ says of some draws: their diagnostics, and leave-one-out cross-validation."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from grice.errors import require
from grice.fitting.problem import Problem
from grice.maths.arrays import Array

_MOST_PARETO_K = 0.7


@dataclass(frozen=True, eq=False)
class Loo:
    """How well each trial is predicted from the others (Pareto-smoothed importance sampling)."""

    elpd: float
    """The expected log predictive density, summed over trials."""
    error: float
    unreliable: int
    """How many trials have a Pareto k above 0.7."""
    by_row: Array = field(repr=False)
    """The elpd of one trial, for each row that has any."""
    counts: Array = field(repr=False)


def leave_one_out(problem: Problem, logs: Array, samples: Mapping[str, Array]) -> Loo:
    """`logs` is over [chain, draw, cell]. Each trial of a cell is predicted alike."""
    scores, shapes = logs[0, 0].copy(), np.zeros(logs.shape[-1])
    # A cell that no parameter affects has no weights to smooth.
    if (varies := np.ptp(logs, axis=(0, 1)) > 1e-12).any():
        groups = {"posterior": samples, "log_likelihood": {"response": logs[..., varies]}}
        with warnings.catch_warnings(action="ignore"):  # `unreliable` says the same
            found = import_arviz().loo(inference_data(groups), pointwise=True)
        scores[varies] = found.elpd_i if hasattr(found, "elpd_i") else found.loo_i
        shapes[varies] = found.pareto_k
    cells, counts = problem.cell_of_each_row()
    unreliable = int(counts @ (shapes[cells] > _MOST_PARETO_K))
    return Loo(*summed(scores[cells], counts), unreliable, scores[cells], counts)


def summed(scores: Array, counts: Array) -> tuple[float, float]:
    """The sum of a score over trials, and its standard error."""
    total = counts @ scores
    return float(total), float(counts @ (scores - total / counts.sum()) ** 2) ** 0.5


def summary(name: str, draws: Array) -> tuple[Any, ...]:
    """The name, mean, sd, 95% interval, bulk and tail ESS, and R-hat of draws over [chain, draw].

    A lone chain is compared with itself, half against half.
    """
    arviz = import_arviz()
    chains = draws if len(draws) > 1 else draws[:, : draws.size // 2 * 2].reshape(2, -1)
    with np.errstate(all="ignore"):
        bulk, tail = arviz.ess(draws), arviz.ess(draws, method="tail", prob=(0.05, 0.95))
        r_hat = float(arviz.rhat(chains))
    figures = draws.mean(), draws.std(ddof=1), *np.quantile(draws, [0.025, 0.975])
    return name, *map(float, figures), float(np.round(bulk)), float(np.round(tail)), r_hat


def inference_data(groups: Mapping[str, Mapping[str, Array]], **labels: Any) -> Any:
    """ArviZ's own container: an InferenceData before version 1, and a DataTree from then on."""
    arviz = import_arviz()
    if arviz.__version__.startswith("0."):
        return arviz.from_dict(**groups, **labels)
    return arviz.from_dict(groups, **labels)


def import_arviz() -> Any:
    with warnings.catch_warnings(action="ignore", category=FutureWarning):  # 0.23 announces 1.0
        return require("arviz", "fit", "A posterior")
