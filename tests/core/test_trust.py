"""Limits, errors, interrupts, mutation, pickling and threads."""

import ast
import pickle
import subprocess
import sys
import tracemalloc
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import suppress
from itertools import count
from multiprocessing import get_context
from operator import methodcaller
from pathlib import Path

import numpy as np
import pytest
from checks import assert_dist

import grice
from grice import Agent, Dist, Game, GriceError, Table, World, cross, infer, limits, sample

STATES = ["part", "all"]
B = {"some": {"part", "all"}, "all": {"all"}}


def endless_loop():
    while sample([False, True]):
        pass


def endless_recursion():
    return sample([True, False]) and endless_recursion()


thousands = {name: range(10_000) for name in ("state", "theta", "mood")}


@pytest.mark.parametrize(
    ("job", "message"),
    [
        (lambda: infer(endless_loop), "never end.*limits.depth"),
        (lambda: infer(endless_recursion), "never end"),
        (
            lambda: infer(lambda: sum(sample([0, 1]) for _ in range(40))),
            "too many runs.*limits.draws",
        ),
        (lambda: cross(*(f"p{n}" for n in range(40))), r"p0 \(2\).*limits.values"),
        (lambda: World(state=range(10**12)), "'state'.*limits.values"),
        (
            lambda: Game(World(**thousands), {"u": lambda state, theta, mood: True}),
            r"'u'.*state \(10,000\) × theta \(10,000\) × mood \(10,000\).*limits.calls",
        ),
        (lambda: World(**thousands).prior.items(), "marginal first.*limits.calls"),
        (lambda: Game(STATES, B).hearer(10**9), "limits.levels"),
    ],
)
def test_past_a_limit_the_refusal_takes_no_memory(job, message):
    tracemalloc.start()
    try:
        with pytest.raises(GriceError, match=message):
            job()
        assert tracemalloc.get_traced_memory()[1] < 50e6
    finally:
        tracemalloc.stop()


def test_a_limit_can_be_moved(monkeypatch):
    monkeypatch.setattr(limits, "values", 7)
    assert len(cross("a", "b")) == 4
    with pytest.raises(GriceError, match="limit is 7"):
        cross("a", "b", "c")


def test_level_ten_thousand():
    hearer = Game(STATES, B, alpha=1).hearer(10_000)
    expected = 1 / (2 * 5_000 + 2)  # at α = 1, Lₙ(all | some) = 1 / (2n + 2)
    assert hearer.learn("some").prob("all") == pytest.approx(expected, rel=1e-9)
    assert pickle.loads(pickle.dumps(hearer)).level == 10_000


def test_a_tower_of_fifty_hearers():
    def above(hearer):
        def speaker(state):
            return Agent(
                options=B, credence=[state], alpha=1, utility=lambda u, s: hearer.learn(u).score(s)
            )

        return Agent(credence=STATES, kinematics=lambda u, s: sample(speaker(s).choice()) == u)

    hearer = Agent(credence=STATES, kinematics=lambda u, s: s in B[u])
    for _ in range(50):
        hearer = above(hearer)
    assert hearer.learn("some").prob("all") == pytest.approx(1 / 102)


def test_a_tall_tower_of_large_tables_keeps_few_of_them(monkeypatch):
    monkeypatch.setattr("grice.maths.formula._BUDGET", 1 << 20)
    degrees = np.random.default_rng(0).random((150, 150))
    game = Game(range(150), degrees, utterances=range(150), alpha=1000)
    second = np.asarray(game.L(2).table())
    tracemalloc.start()
    try:
        game.L(100).learn(0)
        assert tracemalloc.get_traced_memory()[1] < 40 * degrees.nbytes
    finally:
        tracemalloc.stop()
    np.testing.assert_array_equal(game.L(2).table(), second)


@pytest.mark.parametrize(
    ("job", "values"),
    [
        (lambda: World(a=[1, 0], b=lambda a: 1 / a), "a=0.*'b'"),
        (lambda: Game([1, 0], {"u": lambda state: 1 / state}), "state=0.*'u'"),
        (
            lambda: Game([1], {1: True, 0: True}, cost=lambda utterance: 1 / utterance),
            "utterance=0",
        ),
        (lambda: Agent(credence=[1, 0], kinematics=lambda u, s: 1 / s).learn("u"), "'u', state=0"),
        (lambda: Agent(options=[1, 0], utility=lambda u, s: 1 / u).choice(), "option=0"),
        (lambda: Dist([1, 0]).expect(lambda n: 1 / n), "value=0"),
    ],
)
def test_a_users_exception_comes_with_the_values(job, values):
    with pytest.raises(ZeroDivisionError, match=values):
        job()


def test_an_interrupt_at_any_point_leaves_no_wrong_answer_behind():
    def models():
        game = Game(STATES, B, alpha=1)
        agent = Agent(
            credence=STATES, kinematics=lambda u, s: sample(game.S(2).choice(state=s)) == u
        )
        return lambda: agent.learn("some").prob("all")

    for stop in count(1, 7):
        ask, calls = models(), count()

        def interrupt(frame, event, argument, calls=calls, stop=stop):
            if event == "call" and frame.f_code.co_name != "<genexpr>" and next(calls) == stop:
                raise KeyboardInterrupt

        with suppress(KeyboardInterrupt):
            sys.setprofile(interrupt)
            ask()
            sys.setprofile(None)
        if next(calls) <= stop:  # it was not interrupted, even in a callback that swallows errors
            break
        assert ask() == pytest.approx(1 / 6)
    assert stop > 300


def test_changing_what_was_handed_over_changes_no_answer():
    states, extension, costs, knows = list(STATES), {"all"}, np.zeros(2), ["state"]
    degrees = np.array([[1, 1], [0, 0.5]])
    games = [
        Game(states, {"some": list(STATES), "all": extension}, cost=costs, knows=knows, alpha=1),
        Game(states, Table(degrees, utterance=B, state=states), alpha=1),
        Game(states, degrees, utterances=B, alpha=1),
    ]
    states.reverse()
    extension.add("part")
    knows.clear()
    costs[0] = degrees[1, 0] = 5
    for game in games:
        for variant in game, game.replace(world=STATES):
            np.asarray(variant.L(1).table("state")).fill(7)
            assert_dist(variant.L(1).learn("some").marginal("state"), {"part": 0.75, "all": 0.25})


def test_games_and_results_go_to_a_worker_and_back():
    world = World(state=STATES, seen=lambda state: state)
    game = Game(world, lambda utterance, state: state in B[utterance], utterances=B, knows="seen")
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        softer = pool.submit(methodcaller("replace", alpha=1, cost=0), game).result()
        belief = pool.submit(methodcaller("learn", "some"), softer.L(1)).result()
        table = pool.submit(methodcaller("table", "state"), softer.L(1)).result()
        explanation = pool.submit(methodcaller("explain", "some"), softer.L(1)).result()
    assert_dist(belief.marginal("seen"), {"part": 0.75, "all": 0.25})
    np.testing.assert_allclose(table, [[0.75, 0.25], [0, 1]])
    assert_dist(explanation.instead("all"), {"all": 1})


def test_threads_share_a_large_game():
    degrees = np.random.default_rng(1).random((600, 600))

    def answer(game, job):
        return np.asarray(game.replace(alpha=1 + job % 3).L(1 + job % 2).table())

    shared = Game(range(600), degrees, utterances=range(600))
    with ThreadPoolExecutor(6) as pool:
        answers = list(pool.map(lambda job: answer(shared, job), range(18)))
    for job, found in enumerate(answers):
        belief = degrees / degrees.sum(1, keepdims=True)
        for _ in range(1 + job % 2):
            choice = belief ** (1 + job % 3) / (belief ** (1 + job % 3)).sum(0)
            belief = choice / choice.sum(1, keepdims=True)
        np.testing.assert_allclose(found, belief, rtol=1e-11)


LAYERS = [
    {"errors", "locks", "portable", "recalls"},
    {"limits", "files"},
    {"maths", "sheets"},
    {"probability"},
    {"agents"},
    {"games"},
    {"language", "sequences", "conversations"},
    {"neogricean", "analysis"},
    {"fitting"},
    {"neural", "r"},
    {"__init__"},
    {"plot"},
    {"gallery"},
    {"notebooks"},
    {"cli", "__main__"},
]


def test_imports_run_one_way():
    rank = {name: at for at, layer in enumerate(LAYERS) for name in layer}
    root = Path(grice.__file__).parent
    for path in root.rglob("*.py"):
        own = path.relative_to(root).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if own == "__init__" and getattr(node, "is_lazy", False):
                continue  # it offers every subpackage as an attribute
            if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("grice"):
                parts = node.module.split(".")[1:2] or [alias.name for alias in node.names]
                for part in parts:
                    assert rank.get(part, rank["__init__"]) <= rank[own], f"{path.name}: {part}"


def test_importing_grice_loads_no_heavy_library():
    code = "import grice, sys; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert not {"pandas", "scipy", "jax", "matplotlib", "rich"} & set(loaded.stdout.split())
