"""The ways of summing large tables, at their real thresholds, against dense long doubles."""

import math
import pickle
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from grice import Dist, Game, Table, World
from grice.maths.powers import exp_by_table, exponentiate


def normalised(weights, axis):
    totals = weights.sum(axis, keepdims=True)
    return weights / np.where(totals > 0, totals, 1)


def softmax(accuracy, alpha, cost):
    """Over the first axis, from the hearer's probabilities for the truth."""
    costs = cost.reshape(-1, *[1] * (accuracy.ndim - 1))
    return normalised(accuracy**alpha * np.exp(-alpha * costs.astype(np.longdouble)), 0)


def assert_same(table, expected):
    got, expected = np.nan_to_num(table.array), expected.astype(float)
    np.testing.assert_allclose(got, expected, rtol=1e-10, atol=1e-290)
    assert got.max() <= 1


def labelled(array, *names):
    return Table(array, **dict(zip(names, map(range, array.shape), strict=True)))


@pytest.mark.parametrize("scale", [1e-6, 1, 30, 700])
def test_the_table_of_exponentials_is_right_to_a_few_roundings(scale):
    logs = np.random.default_rng(0).uniform(-scale, scale, 20_000)
    expected = [math.exp(x) for x in logs]
    np.testing.assert_allclose(exp_by_table(logs / 2), expected, rtol=1.2e-15)


def test_exponentials_are_exact_at_0_and_where_they_underflow():
    assert exp_by_table(np.array([0, -747, -1e8]) / 2).tolist() == [1, 0, 0]
    logs = np.tile([0, -np.inf, -1e300, -800], 5000)
    assert exponentiate(logs, 2.0, 0, -np.inf).tolist() == [1, 0, 0, 0] * 5000


@pytest.mark.parametrize(("words", "states"), [(701, 811), (37, 15_013), (9001, 61)])
@pytest.mark.parametrize("density", [0.01, 0.5])
def test_a_boolean_game_of_any_shape(words, states, density):
    random = np.random.default_rng(words)
    meaning, prior = random.random((words, states)) < density, random.random(states)
    cost = random.random(words)
    game = Game(
        Dist(range(states), prior), labelled(meaning, "utterance", "state"), alpha=2, cost=cost
    )
    hearer = normalised(meaning * prior.astype(np.longdouble), 1)
    for _ in range(2):
        hearer = normalised(prior * softmax(hearer, 2, cost), 1)
    assert_same(game.L(2).table("state"), hearer)


@pytest.mark.parametrize("shape", [(3, 500, 400), (21, 1100, 26), (70, 9, 1000)])
@pytest.mark.parametrize("alpha", [2, 900])
def test_uncertain_meanings_of_any_shape(shape, alpha):
    if alpha > 100 and np.finfo(np.longdouble).tiny > np.finfo(float).tiny / 2:
        pytest.skip("long double has no more range than double here")
    random = np.random.default_rng(shape)
    meaning, cost = random.random(shape) < 0.4, random.random(shape[0])
    world = World(lexicon=range(shape[1]), state=range(shape[2]))
    table = labelled(meaning, "utterance", "lexicon", "state")
    game = Game(world, table, literal_knows="lexicon", alpha=alpha, cost=cost)
    speaker = softmax(normalised(meaning.astype(np.longdouble), 2), alpha, cost)
    assert_same(game.L(1).table("state"), normalised(speaker.sum(1), 1))


@pytest.mark.parametrize(
    ("words", "infos", "states"), [(40, 3000, 9), (900, 300, 12), (60, 500, 70)]
)
@pytest.mark.parametrize("alpha", [1.5, None])
def test_a_partly_informed_speaker_of_any_shape(words, infos, states, alpha):
    random = np.random.default_rng(infos)
    meaning, cost = random.random((words, states)) < 0.5, random.random(words)
    credence = random.random((infos, states)) * (random.random((infos, states)) < 4 / states)
    credence[np.arange(infos), random.integers(states, size=infos)] = 1
    credence = normalised(credence, 1)
    world = World(info=range(infos), state=labelled(credence, "info", "state"))
    table = labelled(meaning, "utterance", "state")
    game = Game(world, table, knows="info", alpha=alpha, cost=cost)
    hearer = normalised(meaning * credence.sum(0), 1)
    for _ in range(2):
        safe = (hearer == 0) @ credence.T == 0
        utility = np.log(hearer + (hearer == 0)) @ credence.T - cost[:, None]
        top = np.where(safe, utility, -1e9).max(0)
        weights = utility >= top - 1e-10 if alpha is None else np.exp(alpha * utility)
        hearer = normalised(normalised(safe * weights, 0) @ credence, 1)
    assert_same(game.L(2).table("state"), hearer)


@pytest.mark.parametrize(("words", "states"), [(400, 700), (700, 400)])
def test_questions_whose_answers_are_many_or_few(words, states):
    random = np.random.default_rng(words)
    meaning, cost = random.random((words, states)) < 2 / states, random.random(words)
    widths = [1, 7, states // 2]
    questions = {width: (lambda state, width=width: state // width) for width in widths}
    world = World(state=range(states), qud={1: 1, 7: 2, states // 2: 3})
    table = labelled(meaning, "utterance", "state")
    game = Game(world, table, about=lambda qud: questions[qud], alpha=2, cost=cost)
    literal, said = normalised(meaning * 1.0, 1), 0
    for weight, width in enumerate(widths, 1):
        answers = np.arange(states) // width
        said = said + weight * softmax(literal @ (answers[:, None] == answers), 2, cost)
    assert_same(game.L(1).table("state"), normalised(said, 1))


def test_a_large_game_gives_the_same_bits_again_in_threads_and_after_pickling():
    meaning = np.random.default_rng(1).random((800, 700)) < 0.3
    game = Game(range(700), labelled(meaning, "utterance", "state"))

    def answer(alpha, game=game):
        return game.replace(alpha=alpha).L(2).table("state").array.tobytes()

    first = [answer(alpha) for alpha in (1.5, 2.5)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(answer, (1.5, 2.5) * 3)) == first * 3
    assert answer(1.5, pickle.loads(pickle.dumps(game))) == first[0]


def test_questions_about_two_variables_on_either_side_of_the_utterances():
    """Axes sort by size. One question has two answers, and the others have many."""
    meaning = np.zeros((90, 4, 100), bool)
    for word in range(90):
        meaning[word, word % 4, word : word + 3] = True
    questions = [lambda a, c: a < 2, *(lambda a, c, k=k: 99 * a + (c + k) // 2 for k in range(19))]
    world = World(a=range(4), c=range(100), qud=range(20))
    table = labelled(meaning, "utterance", "a", "c")
    game = Game(world, table, about=lambda qud: questions[qud], alpha=1)
    literal, said = normalised(meaning.reshape(90, -1) * 1.0, 1), 0
    for question in questions:
        answers = question(*np.indices((4, 100))).reshape(-1)
        said = said + normalised(literal @ (answers[:, None] == answers), 0)
    assert_same(game.L(1).table("a", "c"), normalised(said, 1).reshape(90, 4, 100))


def test_truth_values_count_as_1_whatever_their_bytes():
    meaning = np.array([[255, 1], [0, 7]], np.uint8).view(bool)
    game = Game(range(2), labelled(meaning, "utterance", "state"), alpha=1)
    assert_same(game.L(1).table("state"), np.array([[0.75, 0.25], [0, 1]]))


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
