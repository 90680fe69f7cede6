"""A quick seeded sample of each comparison. `campaign.py` makes the same ones at length."""

from collections import Counter

import numpy as np
import pytest
from properties import checks
from properties.compare import AGREED, differ, tower_for
from properties.generate import random_model
from properties.oracle import Oracle


def agree(check, seeds, **settings):
    """Every model agrees, bar the very few that the oracle shows to be ill-conditioned."""
    verdicts = Counter()
    for seed in seeds:
        try:
            verdicts[check(seed, **settings)] += 1
        except Exception as error:
            error.add_note(f"This happened in checks.{check.__name__}({seed}).")
            raise
    assert verdicts[AGREED] >= 0.98 * len(seeds), verdicts


def test_games_agree_with_the_oracle():
    agree(checks.game, range(300))


def test_games_agree_on_the_paths_for_large_tables():
    agree(checks.large_game, range(400, 520))


def test_sums_agree_with_whole_arrays_in_every_form_and_order_of_axes():
    agree(checks.layout, range(600))


def test_agents_agree_with_the_oracle():
    agree(checks.agents, range(70))


def test_games_agree_at_alpha_1000_and_300_levels():
    agree(checks.deep_game, range(9))


def test_deep_games_agree_on_the_paths_for_large_tables():
    agree(checks.large_deep_game, range(11, 13))


def test_agents_agree_at_alpha_1000_and_300_levels():
    agree(checks.deep_agents, [0])


def test_convergence_agrees_with_a_plain_search():
    agree(checks.convergence, range(40))


def test_large_games_agree_with_dense_long_doubles():
    if np.finfo(np.longdouble).eps > 1e-18:
        pytest.skip("long double is no more precise than double here")
    agree(checks.dense, [0, 1, 2, 3, 9], scale=0.4, depth=20)


def test_jax_agrees_with_numpy_and_finite_differences():
    pytest.importorskip("jax")
    agree(checks.jax, [16, 40])
    agree(checks.large_jax, [16])


def test_labels_their_order_and_spellings_change_nothing():
    for seed in range(600, 660):
        oracle = Oracle(random_model(seed))
        one, other = tower_for(oracle, seed), tower_for(oracle, seed + 1)
        model = oracle.model
        top = model.depth - model.speaks(model.depth)
        query = ("table", ("state",))
        assert not differ(
            *(oracle.specified(top, query, t.answer(top, query)) for t in (one, other))
        )
