"""Small cases of what the random comparisons have caught, most with answers in closed form."""

import pickle
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from math import e

import numpy as np
import pytest
from properties.checks import check_jax
from properties.compare import AGREED, UNCHECKED, check_game
from properties.dense import check_dense, dense_model
from properties.generate import Generator, without_agent

from grice import Agent, Dist, Expectation, Game, LogScores, Speaker, Success, Table, World, sample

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
    assert check_game(without_agent(Generator(seed).model()), seed) == AGREED


@pytest.mark.parametrize("seed", [51873, 203931])
def test_random_models_at_alpha_1000_and_300_levels(seed):
    model = without_agent(Generator(seed, symmetric=0.5, stacked=0, worlds=12).model())
    model = replace(model, depth=300, settings={**model.settings, "alpha": 1000})
    assert check_game(model, seed) == AGREED


def test_a_large_game_keeps_small_costs_beside_huge_ones():
    labels, costs = range(120), [0.1, *np.geomspace(1e9, 1e14, 119)]
    game = Game(labels, {n: {n} for n in labels}, alpha=1, cost=costs)
    assert game.S(3).table("state").array == close(np.eye(120))


def test_a_large_game_of_800_observations_at_alpha_1000():
    assert check_dense(replace(dense_model(118), depth=16), 118) == AGREED


def test_a_huge_traced_cost_is_right_or_nan():
    pytest.importorskip("jax")
    assert check_jax(without_agent(Generator(91).model()), 91) != UNCHECKED


def test_a_large_game_gives_the_same_bits_again_in_threads_and_after_pickling():
    meaning = np.random.default_rng(1).random((800, 700)) < 0.3
    game = Game(range(700), Table(meaning, utterance=range(800), state=range(700)))

    def answer(alpha, game=game):
        return game.replace(alpha=alpha).L(2).table("state").array.tobytes()

    first = [answer(alpha) for alpha in (1.5, 2.5)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(answer, (1.5, 2.5) * 3)) == first * 3
    assert answer(1.5, pickle.loads(pickle.dumps(game))) == first[0]


def test_truth_values_count_as_1_whatever_their_bytes():
    meaning = np.array([[255, 1], [0, 7]], np.uint8).view(bool)
    game = Game(range(2), Table(meaning, utterance=range(2), state=range(2)), alpha=1)
    assert game.L(1).table("state").array == close(np.array([[0.75, 0.25], [0, 1]]))


def test_noisy_observations_on_a_fine_grid_take_little_memory():
    size = 5000
    tracemalloc.start()
    try:
        world = World(state=range(size), seen=lambda state: Dist([state, state + 1]))
        meanings = {"low": range(size // 2), "any": range(size)}
        speaker = Game(world, meanings, knows="seen", alpha=1).S(1)
        said = speaker.table("seen")
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert said.at(seen=size // 2 - 1, utterance="low") == pytest.approx(2 / 3)
    assert said.at(seen=size // 2, utterance="low") == 0
    assert peak < 4 * size**2


def test_a_huge_degree_of_an_impossible_state_does_not_upset_an_expectation():
    degrees = LogScores({"a": {1: 800, 2: -1001, 3: -1001}, "b": {1: 0, 2: 0}})
    game = Game({1: 0, 2: 1, 3: 1}, degrees, utility=Expectation("state"), alpha=1)
    assert game.S(1).choice(state=2).prob("a") == close(1 / (1 + e**-0.5))


def test_equal_huge_costs_never_hide_a_difference():
    """With some costs, rounding makes the two utilities equal in all the perturbed runs."""
    meanings = {"some": {"part", "all"}, "all": {"all"}, "part": {"part"}}
    game = Game(["part", "all"], meanings, alpha=1)
    for cost in np.geomspace(1e17, 1e22, 30):
        speaker = game.replace(cost={"some": cost, "all": cost}).S(1)
        assert speaker.choice(state="all").prob("all") == close(2 / 3)
