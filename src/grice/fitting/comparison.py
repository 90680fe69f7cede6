"""Several models of the same data, in one table."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from grice.errors import GriceError, brief, listed, suggest
from grice.fitting.diagnostics import Loo, leave_one_out, summed
from grice.fitting.estimate import Fit
from grice.fitting.problem import Problem, computing
from grice.fitting.result import Result
from grice.fitting.sampling import Posterior
from grice.sheets import Sheet

Columns = dict[str, Sequence[Any]]


def compare(results: Mapping[Any, Result], by: str | Iterable[str] | None = None) -> Sheet:
    """Compare named results `by` "aic", "loo", "evidence" or several, best first on the first.

    The default is "loo" if all are posteriors, and otherwise "aic". What a criterion needs and a
    result lacks, a maximum or draws, is computed with the default settings.
    """
    if not isinstance(results, Mapping) or not results:
        raise GriceError('Name the results to compare, as in compare({"literal": fit1, ...}).')
    for name, result in results.items():
        if not isinstance(result, Result):
            raise GriceError(f"{brief(name)} is not a result of fit(...) or posterior(...).")
    if by is None:
        by = "loo" if all(isinstance(r, Posterior) for r in results.values()) else "aic"
    criteria = [str(name).lower() for name in ([by] if isinstance(by, str) else by)] or [""]
    for name in criteria:
        if name not in _CRITERIA:
            raise GriceError(f"There is no criterion {name!r}. {suggest(name, _CRITERIA)}")
    _check_same_data({name: result.problem for name, result in results.items()})

    notes: list[str] = []
    fits = {} if set(criteria) == {"loo"} else {n: _maximised(r) for n, r in results.items()}
    columns: Columns = {"parameters": [r.problem.space.size for r in results.values()]}
    for criterion in criteria:
        if criterion == "loo":
            drawn = {name: _drawn(result) for name, result in results.items()}
            found = {name: _loo(result) for name, result in drawn.items()}
            columns |= _by_loo(list(found.values()))
            notes += _doubts(drawn, found)
        else:
            columns |= (_by_aic if criterion == "aic" else _by_evidence)(list(fits.values()))
    if "aic" in criteria and (modes := [n for n, fit in fits.items() if fit.problem.has_priors]):
        notes.append(f"AIC and BIC are taken at the posterior mode for {listed(modes)}.")
    rows = list(zip(results, *columns.values(), strict=True))
    order = np.argsort(np.abs(columns[_CRITERIA[criteria[0]]]), kind="stable")
    title = f"Models of {next(iter(results.values())).problem.trials:,} trials, the best first"
    return Sheet(title, ("model", *columns), tuple(rows[at] for at in order), notes=tuple(notes))


_CRITERIA = {"aic": "ΔAIC", "loo": "Δelpd", "evidence": "log Bayes factor"}
"""Each criterion, and its column of differences from the best model."""


def _by_aic(fits: Sequence[Fit]) -> Columns:
    best = min(fit.aic for fit in fits)
    return {
        "log-likelihood": [fit.log_likelihood for fit in fits],
        "AIC": [fit.aic for fit in fits],
        "ΔAIC": [fit.aic - best for fit in fits],
        "BIC": [fit.bic for fit in fits],
    }


def _by_evidence(fits: Sequence[Fit]) -> Columns:
    found = [fit.evidence() for fit in fits]
    best = max(evidence.log for evidence in found)
    return {
        "log evidence": [evidence.log for evidence in found],
        "evidence error": [evidence.error for evidence in found],
        "log Bayes factor": [evidence.log - best for evidence in found],
    }


def _maximised(result: Result) -> Fit:
    if isinstance(result, Fit):
        return result
    result.problem.check_unchanged()
    return Fit(result.problem)


def _drawn(result: Result) -> Result:
    """A posterior, unless there is no parameter to draw."""
    if isinstance(result, Posterior):
        return result
    result.problem.check_unchanged()
    return Posterior(result.problem) if result.problem.space.size else result


def _loo(result: Result) -> Loo:
    """A model without free parameters learns nothing from the other trials."""
    if isinstance(result, Posterior):
        return result.loo()
    with computing():
        logs = np.concatenate(result.problem.objective().at(result.problem.known).logs)
    return leave_one_out(result.problem, logs[None, None], {})


def _by_loo(found: Sequence[Loo]) -> Columns:
    best = max(found, key=lambda loo: loo.elpd)
    differences = [summed(loo.by_row - best.by_row, best.counts) for loo in found]
    return {
        "elpd": [loo.elpd for loo in found],
        "elpd error": [loo.error for loo in found],
        "Δelpd": [difference for difference, _ in differences],
        "Δelpd error": [error for _, error in differences],
    }


def _doubts(results: Mapping[Hashable, Result], found: Mapping[Hashable, Loo]) -> list[str]:
    notes = []
    if shaky := [name for name, result in results.items() if not result.converged]:
        notes.append(f"The sampler's diagnostics are poor for {listed(shaky)}.")
    if rough := [name for name, loo in found.items() if loo.unreliable]:
        notes.append(f"elpd is unreliable for {listed(rough)}: some Pareto k exceed 0.7.")
    return notes


def _check_same_data(problems: Mapping[Hashable, Problem]) -> None:
    """Likelihoods can be compared only if they are of the same responses, row for row."""

    def responses(problem: Problem) -> dict[Hashable, object]:
        return {task: trials.responses() for task, trials in problem.tasks.items()}

    (first, problem), *others = problems.items()
    expected = responses(problem)
    for name, other in others:
        if responses(other) != expected:
            raise GriceError(
                f"{brief(first)} ({problem.trials:,} trials) and {brief(name)} ({other.trials:,}) "
                "were not fitted to the same rows of responses, so they cannot be compared. Fit "
                "both to one table."
            )
