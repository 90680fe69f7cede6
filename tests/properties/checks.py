"""The comparisons, each made on the random model of a seed. Each returns its verdict, or fails."""

import operator
from dataclasses import replace
from random import Random

from properties.by_hand import check_agents, fits_agents
from properties.compare import check_game, large_paths
from properties.dense import SIZES, check_dense, random_dense
from properties.generate import deep_model, random_model
from properties.layouts import check_layout
from properties.settling import check_convergence


def game(seed, thorough=True):
    """A quick check asks less below the top two levels, and stops most towers at level 3."""
    model = random_model(seed)
    if thorough:
        return check_game(model, seed)
    depth = min(model.depth, 3) if seed % 4 else model.depth
    return check_game(replace(model, depth=depth), seed, extra=0.3, share=0.15)


def large_game(seed, thorough=True):
    with lowered(seed):
        return game(seed, thorough)


def deep_game(seed):
    return check_game(deep_model(seed), seed, share=0.03)


def large_deep_game(seed):
    with lowered(seed):
        return deep_game(seed)


def layout(seed):
    with lowered(seed):
        return check_layout(seed)


def agents(seed):
    return check_agents(without_huge_costs(random_model, seed))


def deep_agents(seed):
    return check_agents(without_huge_costs(deep_model, seed))


def convergence(seed):
    return check_convergence(deep_model(seed, 40, [None, None, None, 1, 5][seed % 5]), seed)


def jax(seed):
    from properties.traced import check_jax

    return check_jax(random_model(seed), seed)


def large_jax(seed):
    with large_paths(quicker=lambda *_: True):
        return jax(seed)


def dense(seed, scale=1.0, depth=50):
    return check_dense(random_dense(list(SIZES)[seed % len(SIZES)], seed, scale), depth)


def lowered(seed):
    """Thresholds at which all tables count as large, or only some of them do.

    The ways that suit sparse or Boolean tables are taken as usual, always, or at random.
    """
    pick = Random(seed).choice
    sizes = pick([1, 1, 2, 4, 12]), pick([1, 3, 8, 64, 1 << 18]), pick([0, 0, 12])
    return large_paths(*sizes, pick([operator.lt, lambda *_: True, lambda *_: pick([True, False])]))


def without_huge_costs(generate, seed):
    while not fits_agents(model := generate(seed)):
        seed += 1 << 40
    return model
