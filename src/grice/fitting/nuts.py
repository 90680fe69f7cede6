"""NumPyro's No-U-Turn sampler, compiled once and run with a thread for each chain."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, NamedTuple

import jax
import numpy as np
from numpyro.infer import NUTS
from numpyro.infer.util import ParamInfo
from rich.console import Console
from rich.progress import track

from grice.errors import GriceError, listed
from grice.fitting.density import Density, undifferentiable
from grice.fitting.problem import Problem
from grice.maths.arrays import Array

_STAGES = 50  # between which the progress is shown, and Ctrl-C is heard
_DRAWS_A_CHAIN = 32
_MOST_DENSE = 100  # coordinates, for a mass matrix that learns their correlations


class Settings(NamedTuple):
    draws: int = 1000
    warmup: int = 1000
    chains: int = 4
    target_accept: float = 0.8
    progress: bool = True


def sample(problem: Problem, settings: Settings) -> tuple[dict[str, Array], dict[str, Array]]:
    """The parameters over [chain, draw, level, *shape], and the sampler's statistics."""
    density = Density(problem)
    potential = jax.jit(density.potential)
    kernel = NUTS(
        potential_fn=potential,
        dense_mass=problem.space.size <= min(_MOST_DENSE, settings.warmup // 10),
        target_accept_prob=settings.target_accept,
    )
    starts = _starts(problem, density, jax.jit(jax.value_and_grad(potential)), settings.chains)
    keys = jax.random.split(jax.random.PRNGKey(problem.seed), settings.chains)
    begin = jax.jit(lambda key, start: kernel.init(key, settings.warmup, start))
    states = [begin(key, start) for key, start in zip(keys, starts, strict=True)]

    def step(state: Any, _: None) -> tuple[Any, Any]:
        state = kernel.sample(state, (), {})
        statistics = {
            "diverging": state.diverging,
            "energy": state.energy,
            "lp": -state.potential_energy,
            "n_steps": state.num_steps,
            "acceptance_rate": state.accept_prob,
        }
        return state, (density.values(state.z)[0], statistics)

    total = settings.warmup + settings.draws
    length = -(-total // _STAGES)
    advance = (
        jax.jit(partial(jax.lax.scan, step, xs=None, length=length)).lower(states[0]).compile()
    )

    def stage(state: Any) -> Any:
        with jax.enable_x64(True):
            state, drawn = advance(state)
            return state, jax.device_get(drawn)

    stages = []
    with ThreadPoolExecutor(min(settings.chains, os.cpu_count() or 1)) as pool:
        steps, console = range(0, total, length), Console(stderr=True)
        for _ in track(steps, "Sampling", console=console, disable=not settings.progress):
            states, drawn = map(list, zip(*pool.map(stage, states), strict=True))
            stages.append(jax.tree.map(lambda *chains: np.stack(chains), *drawn))
    kept = slice(settings.warmup, total)
    values, statistics = jax.tree.map(lambda *parts: np.concatenate(parts, 1)[:, kept], *stages)
    return {block.name: values[block.name] for block in problem.space.blocks}, statistics


def _starts(
    problem: Problem, density: Density, slope: Callable[[Array], Any], chains: int
) -> list[ParamInfo]:
    """For each chain, the best of its own random points: good, but apart, so that R-hat tells."""
    space = problem.space
    points = space.draw(np.random.default_rng([problem.seed, 3]), chains * _DRAWS_A_CHAIN)
    unconstrain = jax.jit(density.coordinates)

    def start(point: Array) -> ParamInfo:
        free = unconstrain(space.values(point))
        try:
            return ParamInfo(free, *slope(free))
        except GriceError:
            raise
        except Exception as error:
            raise undifferentiable(error) from error

    def height(start: ParamInfo) -> float:
        usable = np.isfinite(start.potential_energy) and np.isfinite(start.z_grad).all()
        return -float(start.potential_energy) if usable else -np.inf

    known = start(problem.known)
    starts = [max(map(start, handful), key=height) for handful in np.split(points, chains)]
    starts[0] = max(starts[0], known, key=height)
    best = max(starts, key=height)
    if height(best) == -np.inf:
        names = [b.name for b in space.blocks if not np.isfinite(known.z_grad)[b.places].all()]
        raise GriceError(
            f"The model cannot be differentiated: its gradient in {listed(names or space.names)} "
            "is not finite, as when it takes a root or a logarithm of 0, or raises 0 to a power. "
            "Keep such entries out of that step, or use fit(...), which needs no gradients."
        )
    return [each if height(each) > -np.inf else best for each in starts]
