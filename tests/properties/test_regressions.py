"""Small cases of what the random comparisons have caught, with answers in closed form."""

from math import e

import numpy as np
import pytest
from properties import checks
from properties.compare import AGREED

from grice import Agent, Game, LogScores, Speaker, Success, Table, World, sample

TAUTOLOGIES = {"cheap": {"x", "y"}, "dear": {"x", "y"}}


def close(expected):
    return pytest.approx(expected, rel=0, abs=1e-9)


def test_log_scores_of_0_and_1_are_not_truth_values():
    meanings = {"a": LogScores(lambda state: 0), "b": LogScores(lambda state: 1)}
    assert Game([1, 2], meanings).meanings.array == close(np.array([[1, 1], [e, e]]))
    game = Game(["x", "y"], TAUTOLOGIES, salience=LogScores({"cheap": 1, "dear": 0}))
    assert game.S(1).choice(state="x").prob("dear") == close(1 / (1 + e))


@pytest.mark.parametrize("cost", [1e9, 1e20])
def test_a_huge_cost_leaves_the_posterior_whole(cost):
    game = Game({"x": 1, "y": 3}, TAUTOLOGIES, alpha=1, cost={"cheap": 0, "dear": cost})
    assert [p for _, p in game.L(1).learn("dear").items()] == close([0.25, 0.75])
    assert game.L(1).table("state").array[1] == close([0.25, 0.75])


@pytest.mark.parametrize("cost", [1e9, 1e20])
def test_a_huge_cost_leaves_an_agents_posterior_whole(cost):
    costs = {"cheap": 0, "dear": cost}
    speaker = Agent(options=costs, credence=[0], utility=lambda u, s: -costs[u], alpha=1)
    hearer = Agent(credence={"x": 1, "y": 3}, kinematics=lambda u, s: sample(speaker.choice()) == u)
    assert hearer.learn("dear").prob("x") == close(0.25)


def test_a_huge_cost_beside_costs_that_depend_on_the_state():
    cost = Table([[1, 0], [1e20, 1e20]], utterance=["cheap", "dear"], state=["x", "y"])
    game = Game(["x", "y"], TAUTOLOGIES, alpha=1, cost=cost)
    assert game.L(1).learn("dear").prob("x") == close(e / (1 + e))


def test_a_meaning_times_1e_minus_200_is_a_synonym():
    tiny = 1e-200
    meanings = {
        "any": {0, 1, 2, 3},
        "a": {0: 0.01, 1: 0.01, 2: 0.01, 3: tiny},
        "b": {0: tiny, 1: tiny, 2: tiny},
        "c": {1: tiny, 2: tiny, 3: tiny},
    }
    world = World(state={0: 0.7, 1: 0.7, 2: 0.3, 3: 0.2}, care={2: 2, 0: 1})
    game = Game(world, meanings, alpha=1000, utility="care" * Success())
    assert game.S(2).choice(state=0, care=2).prob("a") == close(0.5)


def test_an_addressed_agent_knows_a_common_variable_that_is_derived():
    world = World(state=[1, 2, 3], big=lambda state: state > 1)
    meanings = {"a": {1, 2}, "b": {2, 3}}
    game = Game(world, meanings, common="big", knows="state", alpha=1)
    hearer = Agent(credence=world.prior, kinematics=lambda u, s: s.state in meanings[u])
    assert Speaker(hearer, game=game).choice(state=2, big=True).prob("a") == close(2 / 3)


@pytest.mark.parametrize("level", [199, 205, 299])
def test_options_keep_their_order_when_their_logs_pass_the_range_of_floats(level):
    meanings = Table([[1, 2, 3], [3, 1, 2], [2, 3, 1]], utterance=["a", "b", "c"], state=[0, 1, 2])
    speaker = Game([0, 1, 2], meanings, alpha=1000).speaker(level)
    assert speaker.choice(state=0, options=["a", "c"]).prob("c") == close(1)


def test_convergence_waits_for_her_choice_among_all_utterances():
    meanings = {"a": {0: 0.5, 1: 0.5}, "b": {0: 0.5, 1: 1}}
    assert Game([0, 1], meanings, alternatives={"a": [], "b": []}).convergence().level == 3


def test_convergence_waits_for_the_belief_after_a_rare_utterance():
    meanings = {"null": {0, 1}, "rare": {0: 1, 1: 2}}
    game = Game([0, 1], meanings, alpha=0.5, cost={"null": 0, "rare": 100})
    level = game.convergence().level
    assert game.hearer(level + level % 2).learn("rare").prob(0) == close(0.5)


def test_a_huge_cost_that_all_utterances_share_in_a_state_changes_nothing_there():
    cost = Table([[1, 1e20], [0, 1e20]], utterance=["dear", "cheap"], state=["x", "y"])
    game = Game(["x", "y"], TAUTOLOGIES, alpha=1, cost=cost)
    assert game.S(1).choice(state="y").prob("dear") == close(0.5)


def test_meanings_that_are_multiples_of_each_other_stay_synonyms():
    scores = [[score] * 4 for score in (0, 0, -2, -np.inf)]
    meanings = Table.from_log(scores, utterance=range(4), state=range(4))
    world = World(state=Table([3, 2, 2, 3], state=range(4)))
    game = Game(world, meanings, alpha=1000, surprise="prior")
    assert game.speaker(7).choice(state=0).prob(0) == close(0.25)


def test_a_huge_cost_leaves_the_posterior_whole_beside_a_surprise():
    meanings = TAUTOLOGIES | {"barred": {"x"}}
    costs = {"dear": 1e20, "barred": np.inf}
    game = Game({"x": 1, "y": 3}, meanings, alpha=1, cost=costs, surprise="literal")
    assert [p for _, p in game.L(1).learn("dear").items()] == close([0.25, 0.75])


@pytest.mark.parametrize("seed", [11724, 19903, 21760, 36952, 51245, 58070, 76332])
def test_random_models_whose_rounding_is_amplified(seed):
    assert checks.game(seed, thorough=False) == AGREED


def test_a_deep_random_model_in_which_rounding_split_two_synonyms():
    assert checks.deep_game(51873) == AGREED


def test_a_deep_random_model_whose_hearer_is_too_large_to_multiply_out():
    assert checks.large_deep_game(203931) == AGREED


def test_a_huge_traced_cost_cancels_too():
    pytest.importorskip("jax")
    assert checks.jax(91) == AGREED
