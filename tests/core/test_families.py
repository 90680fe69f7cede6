"""Games that differ only in numbers share a plan, and still answer as new games would."""

import gc
import pickle
import weakref
from concurrent.futures import ThreadPoolExecutor
from math import exp, inf, log
from random import Random

import numpy as np
import pytest
from properties.checks import any_model
from properties.compare import queries
from properties.generate import without_agent
from properties.oracle import Oracle
from properties.rich import rich_model
from properties.spelling import Spelling, Tower

from grice import Game, GriceError, Hearer, Table, World
from grice.maths import algebra
from grice.maths.tape import Tape, Unrepeatable

SCALAR = Game(["part", "all"], {"some": {"part", "all"}, "all": {"all"}})


def part(alpha, cost=0.0):
    """P(part | "some") at L1, where "all" has a cost."""
    return 1 / (1 + 1 / (1 + exp(alpha * (log(2) - cost))))


def new(game, **settings):
    return Game(**{**game.rules.declared, **settings})


def test_each_setting_gets_its_own_answer():
    for cost in 0.3, 0, 2.0, -1.5:
        for alpha in 1.5, 2, 0, 1, 3.25, 0.1, 200, 1, 7.0:
            hearer = SCALAR.replace(alpha=alpha).replace(cost={"all": cost}).L(1)
            assert hearer.learn("some").prob("part") == pytest.approx(part(alpha, cost), abs=1e-12)
            assert hearer.table().array[0, 0] == pytest.approx(part(alpha, cost), abs=1e-12)


def test_a_setting_that_moves_zeros_or_ties_is_solved_anew():
    for cost in 0.1, 0.2, 0.3, 0.4, inf, 0.5:
        hearer = SCALAR.replace(alpha=1, cost={"all": cost}).L(1)
        assert np.isnan(hearer.table().array[1, 0]) == (cost == inf)
    for cost in 0.1, 0.2, 0.3, 0.4, 0.9, log(2), 0.5:
        hearer = SCALAR.replace(cost={"all": cost}).L(1)
        expected = 1 if cost < log(2) else 0.5 if cost > log(2) else 2 / 3
        assert hearer.learn("some").prob("part") == pytest.approx(expected)


def test_answers_are_not_shared_and_travel():
    games = [SCALAR.replace(alpha=alpha) for alpha in (2, 3, 4, 5, 6)]
    arrays = [game.L(1).table().array for game in games]
    arrays[-1][:] = 0
    assert [array[0, 0] for array in arrays[:-1]] == pytest.approx([part(a) for a in (2, 3, 4, 5)])
    last = games[-1]
    for hearer in last.L(1), Hearer(last.S(1)), pickle.loads(pickle.dumps(last.L(1))):
        belief = pickle.loads(pickle.dumps(hearer.learn("some")))
        assert belief.prob("part") == pytest.approx(part(6))
    assert pickle.loads(pickle.dumps(last.L(1).table())).array[0, 0] == pytest.approx(part(6))


def test_threads_share_a_family():
    game, alphas = new(SCALAR), np.linspace(0, 9, 400).tolist()
    with ThreadPoolExecutor(4) as pool:
        found = pool.map(lambda a: game.replace(alpha=a).L(1).learn("some").prob("part"), alphas)
        assert list(found) == pytest.approx([part(alpha) for alpha in alphas], abs=1e-12)


@pytest.mark.parametrize("density", [0.02, 0.4, 1])
def test_large_games(density):
    random, labels = np.random.default_rng(0), range(400)
    degrees = random.random((400, 400)) * (random.random((400, 400)) < density) + np.eye(400)
    seen = Table(np.eye(400) + np.eye(400, k=1), state=labels, seen=labels)
    meanings = Table(degrees, utterance=labels, state=labels)
    for game in (
        Game(labels, meanings),
        Game(World(state=labels, seen=seen), meanings, knows="seen"),
    ):
        for alpha in 1.5, 2, 2.5, 3, 40, 3.5:
            got, expected = (
                g.L(2).table("state").array
                for g in (game.replace(alpha=alpha), new(game, alpha=alpha))
            )
            np.testing.assert_allclose(got, expected, rtol=0, atol=1e-9)


def test_one_plan_serves_a_range_of_alphas(monkeypatch):
    """A branch on α anywhere in the core would make sweeps several times slower."""
    labels, solved = range(300), []
    large = Game(labels, Table(np.tri(300) + 0.1, utterance=labels, state=labels))
    for game in large, new(SCALAR):
        for at, alpha in enumerate([1.5, 1.6, 1.7, 1.02, 2.9, 0.3, 1.2, 2.2]):
            with monkeypatch.context() as patch:
                if at > 2:
                    patch.setattr(algebra, "sum_out", lambda *given: solved.append(given))
                hearer = game.replace(alpha=alpha).L(3)
                assert hearer.table().array.sum(axis=1) == pytest.approx(1)
    assert not solved


def outcome(tower, game, asked):
    tower.game, tower.levels = game, []
    try:
        return [tower.answer(*each) for each in asked]
    except GriceError as error:
        return [{type(error).__name__: 1}]


@pytest.mark.parametrize("seed", range(60))
def test_random_games(seed):
    random, model = Random(seed), without_agent([any_model, rich_model][seed % 2](seed))
    tower, oracle = Tower(Spelling(model, seed)), Oracle(model, 0)
    level = random.randint(1, model.depth or 1)
    asked = [(level, query) for query in queries(oracle, tower, level, random, 1)]
    game, names = tower.game, random.sample(["alpha", "cost", "salience"], random.randint(1, 3))
    for _ in range(7):
        scale = random.choice([0, 1, 3, 3, 3, 3, 100])
        numbers = {name: {u: scale * random.random() for u in game.utterances} for name in names}
        settings = {n: scale * random.random() if n == "alpha" else numbers[n] for n in names}
        try:
            games = game.replace(**settings), new(game, **settings)
        except GriceError:  # a variable that only the old setting heeded
            with pytest.raises(GriceError):
                new(game, **settings)
            continue
        got, expected = (outcome(tower, each, asked) for each in games)
        assert got == [pytest.approx(each, abs=1e-9) for each in expected]


def test_a_tape_repeats_only_what_took_the_same_branches():
    def function(x):
        return np.exp(x).sum() * 2 if x.max() > 0 else x.min() - 1

    tape = Tape(function, [np.array([0.0, 1.0])])
    assert tape.repeat(np.array([2.0, -1.0])) == pytest.approx(2 * (exp(2) + exp(-1)))
    with pytest.raises(Unrepeatable):
        tape.repeat(np.array([-2.0, -1.0]))


@pytest.mark.parametrize(
    "leak",
    [
        *[np.asarray, np.unique, np.where, list, lambda x: x[x > 0], lambda x: float(x.max())],
        *[lambda x: np.add(x, 1, out=np.ones(2)), lambda x: x.tolist(), lambda x: np.ones(2)],
    ],
)
def test_no_number_leaves_a_tape_unseen(leak):
    with pytest.raises(Unrepeatable):
        Tape(leak, [np.array([0.0, 1.0])])


def test_no_game_keeps_all_the_earlier_ones_alive():
    """Her level is shared, but his is not, since he maximises."""
    game, speakers = new(SCALAR, guess="state"), []
    for alpha in np.linspace(1, 5, 40).tolist():
        own = game.replace(alpha=alpha)
        assert own.S(1).choice(state="all").prob("some") == pytest.approx(1 / (1 + 2**alpha))
        assert own.L(1).learn("some").prob("part") == 1
        speakers.append(weakref.ref(own.S(1).solved().choices))
    gc.collect()
    assert sum(speaker() is not None for speaker in speakers) <= 3
