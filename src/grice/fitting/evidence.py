"""The marginal likelihood, ∫ P(data | θ) p(θ) dθ, by importance sampling."""

from collections.abc import Sequence
from math import inf, log
from typing import Any, NamedTuple

import numpy as np

from grice.errors import GriceError
from grice.fitting.climb import Summit
from grice.fitting.objective import Objective
from grice.fitting.priors import Bounds
from grice.fitting.problem import Problem, computing
from grice.maths.arrays import Array
from grice.maths.logspace import logsumexp

_TAILS = 4  # degrees of freedom
_REPEATS = 8
_MOST_PEAKS = 6
_MOST_ROUNDS = 8
_LEAST_EFFECTIVE = 100


class Evidence(NamedTuple):
    log: float
    """The log marginal likelihood."""
    error: float
    """Its Monte Carlo standard error."""
    means: dict[str, Any]
    """The posterior mean of each parameter, from the same draws."""


class _Bump(NamedTuple):
    """A Student's t distribution, and its share of the mixture from which points are drawn."""

    centre: Array
    spread: Array
    share: float


def integrate(problem: Problem, summits: Sequence[Summit], draws: int) -> Evidence:
    """Draw from a mixture of t distributions: one as wide as the prior, one on each peak, and
    more fitted to trial draws. The final draws are scrambled Sobol points, in independent sets
    whose spread gives the error."""
    space = problem.space
    for block in space.blocks:
        if isinstance(block.prior, Bounds):
            block.prior.require_finite(block.name, "Evidence")
    if not space.size:
        return Evidence(summits[0].point.height, 0.0, space.named({}))
    generator = np.random.default_rng([problem.seed, 2])
    with computing():
        objective = problem.objective()
        bumps = _first_bumps(objective, summits, space.draw(generator, 256))
        for _ in range(_MOST_ROUNDS):
            points, logs = _sample(problem, objective, bumps, draws // _REPEATS, generator)
            bumps = _adapted(bumps, points, logs)
            if _effective(logs) > len(logs) / 3:
                break
        sets = [
            _sample(problem, objective, bumps, draws // _REPEATS, generator)
            for _ in range(_REPEATS)
        ]
        points, logs = map(np.concatenate, zip(*sets, strict=True))
        if not (effective := _effective(logs)) >= _LEAST_EFFECTIVE:
            raise GriceError(
                f"The evidence cannot be estimated reliably: in {space.size} dimensions, "
                f"{len(logs):,} draws are worth only {effective:.0f}. Ask for more with "
                "evidence(draws=...), or compare the models by leave-one-out."
            )
        total = float(_total(logs))
        ratios = [np.exp(_total(own) - total) * _REPEATS for _, own in sets]
        weights = np.exp(logs - total)
        values = [space.values(point) for point in points[weights > 0]]
    means = {
        name: np.average([each[name] for each in values], 0, weights[weights > 0])
        for name in values[0]
    }
    error = float(np.std(ratios, ddof=1) / _REPEATS**0.5)
    return Evidence(total - log(len(logs)), error, space.named(means))


def _first_bumps(objective: Objective, summits: Sequence[Summit], prior: Array) -> list[_Bump]:
    bounded = np.isfinite(objective.high - objective.low)
    lower, middle, upper = np.quantile(prior, [0.1, 0.5, 0.9], axis=0)
    middle = np.where(bounded, (objective.low + objective.high) / 2, middle)
    widths = np.where(bounded, (objective.high - objective.low) / 3, (upper - lower) / 2)
    peaks: list[tuple[Array, Array]] = []
    for point, reach, _ in summits:
        apart = all((point.x - x) @ precision @ (point.x - x) > 9 for x, precision in peaks)
        if apart and len(peaks) < _MOST_PEAKS and point.height > summits[0].point.height - 20:
            peaks.append(
                (point.x, objective.slopes(point, reach).information + np.diag(widths**-2))
            )
    bumps = [_Bump(x, np.linalg.inv(precision), 0.75 / len(peaks)) for x, precision in peaks]
    return [_Bump(middle, np.diag(widths**2), 0.25), *bumps]


def _adapted(bumps: Sequence[_Bump], points: Array, logs: Array) -> list[_Bump]:
    """Move each bump to the weighted draws that it accounts for. The wide one stays, and gets a
    companion for whatever it alone has found."""
    if logs.max() == -inf:
        return list(bumps)
    densities = _densities(bumps, points)
    claims = np.exp(densities - _total(densities)[:, None] + (logs - _total(logs))[:, None])
    moved = []
    for bump, claim in zip(bumps, claims.T, strict=True):
        if (mass := claim.sum()) > (0.05 if bump is bumps[0] else 1e-6):
            weights = claim / mass
            trust = 1 / (1 + len(bump.centre) * weights @ weights)  # near 1 if many draws count
            centre = weights @ points
            spread = (points - centre).T * weights @ (points - centre)
            spread = trust * 0.8 * spread + (1 - trust) * bump.spread
            moved.append(_Bump(centre, spread, max(mass, 0.05)))
    total = sum(bump.share for bump in moved)
    return [
        bumps[0]._replace(share=0.1),
        *(bump._replace(share=0.9 * bump.share / total) for bump in moved),
    ]


def _sample(
    problem: Problem,
    objective: Objective,
    bumps: Sequence[_Bump],
    count: int,
    generator: np.random.Generator,
) -> tuple[Array, Array]:
    """About so many points, and their log importance weights."""
    from scipy.stats import chi2, norm, qmc

    sizes = [max(round(count * bump.share), 1) for bump in bumps]
    parts = []
    for bump, size in zip(bumps, sizes, strict=True):
        sobol = qmc.Sobol(len(bump.centre) + 1, seed=generator)
        shares = sobol.random_base2(size.bit_length())[:size].clip(1e-12, 1 - 1e-12)
        normal = norm.ppf(shares[:, 1:]) @ np.linalg.cholesky(bump.spread).T
        parts.append(bump.centre + normal / np.sqrt(chi2.ppf(shares[:, :1], _TAILS) / _TAILS))
    points = np.concatenate(parts)
    drawn = [b._replace(share=n / len(points)) for b, n in zip(bumps, sizes, strict=True)]
    joint = np.array([_log_joint(problem, objective, x) for x in points])
    return points, joint - _total(_densities(drawn, points))


def _log_joint(problem: Problem, objective: Objective, x: Array) -> float:
    if (x < objective.low).any() or (x > objective.high).any():
        return -inf
    return objective.at(x).height + sum(
        block.prior.logs(own).sum()
        if isinstance(block.prior, Bounds)
        else block.prior.log_volume(own)
        for block in problem.space.blocks
        for own in x[block.places]
    )


def _densities(bumps: Sequence[_Bump], points: Array) -> Array:
    """log(share · density), over [point, bump]."""
    from scipy.stats import multivariate_t

    columns = []
    for centre, spread, share in bumps:
        root = np.linalg.cholesky(spread)
        standard = np.linalg.solve(root, (points - centre).T).T
        logs = multivariate_t(np.zeros(len(centre)), df=_TAILS).logpdf(standard)
        columns.append(logs - np.log(np.diag(root)).sum() + log(share))
    return np.stack(columns, axis=1)


def _effective(logs: Array) -> float:
    """Kish's effective sample size."""
    return 0.0 if logs.max() == -inf else float(np.exp(2 * _total(logs) - _total(2 * logs)))


def _total(logs: Array) -> Array:
    return logsumexp(logs)[..., 0]
