"""The marginal likelihood, ∫ P(data | θ) p(θ) dθ: by importance sampling, or from a posterior."""

from collections.abc import Sequence
from math import inf, log, pi
from typing import Any, NamedTuple

import numpy as np
lazy from scipy.optimize import brentq
lazy from scipy.special import expit
lazy from scipy.stats import chi2, multivariate_t, norm, qmc

from grice.errors import GriceError
from grice.fitting.density import Density, possible_branches
from grice.fitting.diagnostics import import_arviz
from grice.fitting.modes import Branch, find_modes
from grice.fitting.problem import Problem
from grice.fitting.space import Draws
from grice.maths.arrays import Array
from grice.maths.logspace import logsumexp, normalise
lazy from grice.fitting.nuts import Run
lazy from grice.fitting.target import Target

_TAILS = 4  # degrees of freedom
_REPEATS = 8
_STARTS = 4  # besides the maxima that a fit has found
_MOST_ROUNDS = 8
_LEAST_EFFECTIVE = 100
_MOST_ERROR = 0.5


class Evidence(NamedTuple):
    log: float
    """The log marginal likelihood."""
    error: float
    """Its Monte Carlo standard error."""
    means: dict[str, Any]
    """The posterior mean of each parameter, from the same draws; for a discrete one, a `Dist`."""


class _Proposal(NamedTuple):
    """A Student's t distribution, and its share of the mixture from which points are drawn."""

    centre: Array
    spread: Array
    share: float


def exactly(problem: Problem) -> tuple[float, Draws]:
    """The log evidence and the posterior of a model with no continuous parameter."""
    samples = [
        (density, *points, density.height(points[0]))
        for density, points in possible_branches(problem, (), ())
    ]
    _, weights, types = _weighted(problem, samples)
    owners = weights.argmax(axis=0)
    found = Draws({}, weights.max(axis=0)[None], types[owners, 0][None])
    return float(_total(np.array([sample[-1] for sample in samples]))), found


def by_importance(problem: Problem, maxima: Sequence[Array], draws: int) -> Evidence:
    """Draw from a mixture of t distributions: one as wide as the prior, one on each mode, and
    more fitted to trial draws. The final draws are scrambled Sobol points, in independent sets
    whose spread gives the error."""
    space = problem.space
    if not space.size:
        total, found = exactly(problem)
        return Evidence(total, 0.0, space.named({}, found, problem.cases))
    generator = np.random.default_rng([problem.seed, 2])
    branches = find_modes(problem, _STARTS + min(len(maxima), _STARTS), maxima[: 2 * _STARTS])
    heaviest = max(branch.modes[0].mass for branch in branches)
    sets, samples = np.full(_REPEATS, -inf), []
    for branch in branches:
        density, count = branch.density, draws // _REPEATS
        if branch.modes[0].mass < heaviest - 20:  # it hardly counts, so its approximation will do
            sets = np.logaddexp(sets, branch.modes[0].mass)
            samples.append((density, branch.modes[0].centre, branch.modes[0].mass))
            continue
        proposals = _first_proposals(branch, generator)
        for _ in range(_MOST_ROUNDS):
            points, logs = _sample(density, proposals, count, generator)
            proposals = _adapted(proposals, points, logs)
            if _effective(logs) > len(logs) / 3:
                break
        for at in range(_REPEATS):
            points, logs = _sample(density, proposals, count, generator)
            sets[at] = np.logaddexp(sets[at], _total(logs))
            samples += [
                (density, x, own - log(_REPEATS)) for x, own in zip(points, logs, strict=True)
            ]
    if not (effective := _effective(np.array([s[-1] for s in samples]))) >= _LEAST_EFFECTIVE:
        raise GriceError(
            f"The evidence cannot be estimated reliably: in {space.size} dimensions, {draws:,} "
            f"draws are worth only {effective:.0f}. Ask for more with evidence(draws=...), or take "
            "the evidence() of a posterior."
        )
    total = float(_total(sets)) - log(_REPEATS)
    found = _weighted(problem, [sample for sample in samples if sample[-1] > total - 60])
    error = float(np.std(np.exp(sets - total), ddof=1) / _REPEATS**0.5)
    return Evidence(total, error, space.named(found.means(), found, problem.cases))


def by_bridge(run: Run, count: int, seed: int) -> tuple[float, float]:
    """Meng and Wong's bridge between the later draws and a normal fitted to the earlier ones."""
    half, size = run.points.shape[1] // 2, run.points.shape[2]
    early, late = run.points[:, :half].reshape(-1, size), run.points[:, half:]
    centre, spread = early.mean(axis=0), np.atleast_2d(np.cov(early.T))
    root = np.linalg.cholesky(
        spread if len(early) > 50 * size else np.diag(np.diag(spread) + 1e-12)
    )

    def normal(z: Array) -> Array:
        standard = (z - centre) @ np.linalg.inv(root).T
        return -((standard**2).sum(axis=-1) + size * log(2 * pi)) / 2 - np.log(np.diag(root)).sum()

    fresh = centre + np.random.default_rng([seed, 2]).normal(size=(count, size)) @ root.T
    proposed = _total(Target(run.branches).components(fresh)[1]) - normal(fresh)
    drawn = run.statistics["lp"][:, half:] - normal(late)
    odds = log(drawn.size / count)

    def sides(total: float) -> tuple[Array, Array]:
        return expit(proposed - total + odds), expit(total - drawn - odds)

    def imbalance(total: float) -> float:
        return float(sides(total)[0].sum() - sides(total)[1].sum())

    error = total = inf
    if imbalance(lowest := drawn.min() - 100) > 0:
        total = brentq(imbalance, lowest, max(drawn.max(), proposed.max()) + 100)
        first, second = sides(total)
        effective = float(import_arviz().ess(second, method="mean"))
        error = (
            first.var() / first.mean() ** 2 / count + second.var() / second.mean() ** 2 / effective
        ) ** 0.5
    if not error < _MOST_ERROR:
        raise GriceError(
            f"The evidence cannot be estimated reliably from {run.statistics['lp'].size:,} draws "
            f"in {size} dimensions. Draw a longer posterior, or use cross_validate."
        )
    return float(total), float(error)


def _weighted(problem: Problem, samples: Sequence[tuple[Any, ...]]) -> Draws:
    """Draws from points, each with its branch's density and its log weight."""
    values = [density.values(x) for density, x, _ in samples]
    weights = np.full((len(samples), len(problem.cases)), -inf)
    branches = [density.branch for density, _, _ in samples]
    weights[range(len(samples)), branches] = normalise(np.array([s[-1] for s in samples], float))
    types = np.array([density.types(x) for density, x, _ in samples])[:, None]
    stacked = {name: np.array([each[name] for each in values]) for name in values[0]}
    return Draws(stacked, weights, np.broadcast_to(types, (*weights.shape, *types.shape[2:])))


def _first_proposals(branch: Branch, generator: np.random.Generator) -> list[_Proposal]:
    density, modes = branch.density, branch.modes
    drawn = density.space.draw(generator, 256, density.free)
    lower, middle, upper = np.quantile(drawn, [0.2, 0.5, 0.8], axis=0)
    middle, widths = np.where(np.isnan(middle), modes[0].centre, middle), (upper - lower) / 2
    widths = np.fmax(widths, 2 * np.sqrt(np.diag(modes[0].covariance)))
    shares = np.maximum(np.exp(normalise(np.array([mode.mass for mode in modes]))), 0.05)
    shares *= 0.75 / shares.sum()
    proposals = [
        _Proposal(mode.centre, mode.covariance, s) for mode, s in zip(modes, shares, strict=True)
    ]
    return [_Proposal(middle, np.diag(widths**2), 0.25), *proposals]


def _adapted(proposals: Sequence[_Proposal], points: Array, logs: Array) -> list[_Proposal]:
    """Move each proposal to the weighted draws that it accounts for. The wide one stays, and gets a
    companion for whatever it alone has found."""
    if logs.max() == -inf:
        return list(proposals)
    densities = _densities(proposals, points)
    claims = np.exp(densities - _total(densities)[:, None] + (logs - _total(logs))[:, None])
    moved = []
    for proposal, claim in zip(proposals, claims.T, strict=True):
        if (mass := claim.sum()) > (0.05 if proposal is proposals[0] else 1e-6):
            weights = claim / mass
            trust = 1 / (1 + len(proposal.centre) * weights @ weights)  # near 1 if many draws count
            centre = weights @ points
            spread = (points - centre).T * weights @ (points - centre)
            spread = trust * 0.8 * spread + (1 - trust) * proposal.spread
            moved.append(_Proposal(centre, spread, max(mass, 0.05)))
    total = sum(proposal.share for proposal in moved)
    return [
        proposals[0]._replace(share=0.1),
        *(proposal._replace(share=0.9 * proposal.share / total) for proposal in moved),
    ]


def _sample(
    density: Density,
    proposals: Sequence[_Proposal],
    count: int,
    generator: np.random.Generator,
) -> tuple[Array, Array]:
    """About so many points, and their log importance weights, which add up to the evidence."""
    sizes = [max(round(count * proposal.share), 1) for proposal in proposals]
    parts = []
    for proposal, size in zip(proposals, sizes, strict=True):
        sobol = qmc.Sobol(len(proposal.centre) + 1, seed=generator)
        shares = sobol.random_base2(size.bit_length())[:size].clip(1e-12, 1 - 1e-12)
        normal = norm.ppf(shares[:, 1:]) @ np.linalg.cholesky(proposal.spread).T
        parts.append(proposal.centre + normal / np.sqrt(chi2.ppf(shares[:, :1], _TAILS) / _TAILS))
    points = np.concatenate(parts)
    drawn = [b._replace(share=n / len(points)) for b, n in zip(proposals, sizes, strict=True)]
    joint = np.array([density.height(x) for x in points]) - log(len(points))
    return points, joint - _total(_densities(drawn, points))


def _densities(proposals: Sequence[_Proposal], points: Array) -> Array:
    """log(share · density), over [point, proposal]."""
    columns = []
    for centre, spread, share in proposals:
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
