"""Games that plain float64 gets wrong, and games on which a solver could get lost or stuck."""

import os
import subprocess
import sys
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from math import comb, isnan
from random import Random

import numpy as np
import pytest
from checks import assert_dist
from flint import arb, ctx
from properties.model import Fn, Pick, Variable, simple
from properties.oracle import Oracle

from grice import Dist, Game, Table, World, limits

SOME_AND_ALL = {"some": {"part", "all"}, "all": {"all"}}
UNSTABLE = {"null": set(range(6)), "a": {2, 3, 4}, "b": {0, 2}, "c": {2, 3, 5}, "d": {1, 2}}


def close(expected):
    return pytest.approx(expected, rel=0, abs=1e-9)


def shuffled(values, seed):
    return Random(seed).sample(list(values), len(values))


def assert_as_the_oracle(game, words, model):
    oracle, hearer = Oracle(model), game.hearer(model.depth)
    for u, word in enumerate(words):
        belief = oracle.answer(model.depth, ("marginal", u, (), ("state",)))
        assert_dist(hearer.learn(word).marginal("state"), {s: p for (s,), p in belief.items()})


@pytest.fixture
def jax():
    jax = pytest.importorskip("jax")
    with jax.enable_x64(True):
        yield jax


def test_a_tower_that_loses_every_digit_by_level_60():
    meanings = {"a": {1}, "b": True, "c": {0, 1, 3}}
    game = Game({0: 4, 1: 2, 2: 4, 3: 1}, meanings, alpha=5, cost=[0, 1, 3])
    assert game.hearer(60).learn("c").prob({"state": 3}) == close(0.2)


def test_sums_that_are_nearly_equal_stay_different():
    meanings = {0: {0, 1, 2, 3}, 1: {0, 2}, 2: {2, 3}, 3: {1, 2, 3, 4}}
    game = Game(range(5), meanings, alpha=20, cost=[3, 0, 0, 1])
    assert game.L(16).learn(1).prob({"state": 0}) == close(1)


@pytest.mark.parametrize("seed", range(5))
def test_an_unstable_tower_in_any_order_of_states_and_utterances(seed):
    game = Game(shuffled(range(6), seed), dict(shuffled(UNSTABLE.items(), seed)), alpha=5)
    assert game.L(25).learn("a").prob({"state": 4}) == close(0.6582525960103905)
    assert_as_the_oracle(game, UNSTABLE, simple(UNSTABLE.values(), [1] * 6, 50, alpha=5))


def test_an_unstable_tower_under_jit_is_right_or_nan(jax):
    def table(alpha):
        return Game(range(6), UNSTABLE, alpha=alpha).L(25).table("state").array

    got = np.asarray(jax.jit(table)(5.0))
    assert np.where(np.isnan(got), table(5), got) == close(table(5))


@pytest.mark.parametrize("seed", range(5))
def test_a_symmetry_among_questions_holds_in_any_order_of_states(seed):
    extensions = [{2, 3}, {1, 4}, {1, 3}, {2, 4}, {0, 3, 4, 5}, {0, 2, 5}]
    questions = ["state", lambda state: state in {0, 4}, lambda state: state in {3, 5}]
    world = World(state=shuffled(range(6), seed), qud=range(3))
    meanings = dict(zip("abcdef", extensions, strict=True))
    game = Game(world, meanings, about=lambda qud: questions[qud], alpha=20)
    after_e, after_f = (game.L(25).learn(word).marginal("state") for word in "ef")
    assert after_e.prob(3) == close(after_e.prob(4))
    assert after_f.prob(0) == close(after_f.prob(5))

    polar = [(Fn(("state",), {(s,): int(ask(s)) for s in range(6)}),) for ask in questions[1:]]
    about = Pick(Fn(("qud",), {(q,): q for q in range(3)}), (("state",), *polar))
    model = simple(extensions, [1] * 6, 50, alpha=20, about=about)
    qud = Variable(3, Fn(("qud",), {(q,): 1 for q in range(3)}))
    assert_as_the_oracle(game, meanings, replace(model, variables=model.variables | {"qud": qud}))


@pytest.mark.parametrize("cost", [0, 0.1, 7, 1e20])
@pytest.mark.parametrize("n", [5, 33, 60, 200, 1100])
def test_a_maximiser_sees_a_real_gap_however_small(n, cost):
    heads = {k: comb(n, k) for k in range(n + 1)}
    game = Game(heads, {"not all": set(range(n)), "whatever": True}, cost=cost)
    assert_dist(game.L(1).learn("whatever").marginal("state"), {n: 1})


def test_a_tower_that_moves_late_has_not_settled_early():
    meanings = {"A": {"a"}, "long A": {"a"}, "B": {"b"}, "long B": {"b"}, "null": True}
    game = Game(["a", "b"], meanings, alpha=10, cost={"long A": 4, "long B": 3})
    beliefs = [game.L(n).learn("null").prob({"state": "a"}) for n in (10, 14, 15)]
    assert [round(p, 6) for p in beliefs] == [0.500026, 0.736073, 0.999963]
    found = game.convergence()
    assert found.level is None or found.level >= 30
    assert not game.convergence(30).settled


def at_a_prior(x):
    game = Game({"part": x, "all": 1}, SOME_AND_ALL, alpha=1)
    return game.L(1).learn("some").prob({"state": "part"})


def at_a_degree(x):
    meanings = np.array([[1, 1], [0, 1]]) + x * np.array([[0, 0], [1, 0]])
    game = Game(["part", "all"], Table(meanings, utterance=["some", "all"], state=["part", "all"]))
    return game.L(0).learn("all").prob({"state": "part"})


def at_a_salience(x):
    game = Game(["part", "all"], SOME_AND_ALL, alpha=1, salience={"some": x, "all": 1})
    return game.S(1).choice(state="all").prob("some")


@pytest.mark.parametrize(("f", "slope"), [(at_a_prior, 2), (at_a_degree, 1), (at_a_salience, 0.5)])
def test_a_gradient_at_a_weight_of_0_is_right_or_nan(jax, f, slope):
    got = float(jax.jit(jax.grad(f))(0.0))
    assert isnan(got) or got == close(slope)


def test_level_10000_of_a_stable_game():
    """With a prior of 1 : 3, the odds of "part" after "some" go from x to (2 + x) / 3, and to 1."""
    game = Game({"part": 1, "all": 3}, SOME_AND_ALL, alpha=1)
    assert game.hearer(10_000).learn("some").prob({"state": "all"}) == close(0.5)
    game = Game(["part", "all"], SOME_AND_ALL, alpha=1)
    assert game.hearer(10_000).learn("some").prob({"state": "all"}) == close(1 / 10_002)


@pytest.mark.parametrize("alpha", [20, 1000])
def test_a_few_hundred_cells_at_200_levels(alpha):
    random = Random(0)
    extensions = [{s for s in range(18) if random.random() < 0.3} | {u} for u in range(18)]
    game = Game(range(18), dict(enumerate(extensions)), alpha=alpha)
    assert_as_the_oracle(game, range(18), simple(extensions, [1] * 18, 200, alpha=alpha))


def tower(meanings, prior, alpha, levels):
    """The last hearer's logarithms, from the equations on balls."""
    log, exp = (np.frompyfunc(getattr(arb, name), 1, 1) for name in ("log", "exp"))

    def normalised(logs, axis):
        logs = logs - np.frompyfunc(arb.mid, 1, 1)(logs).max(axis, keepdims=True)
        return logs - log(exp(logs).sum(axis, keepdims=True))

    with ctx.workprec(300):
        meanings, prior = (log(np.frompyfunc(arb, 1, 1)(each)) for each in (meanings, prior))
        hearer = normalised(meanings + prior, 1)
        for _ in range(levels):
            hearer = normalised(normalised(hearer * alpha, 0) + prior, 1)
        return hearer.astype(float)


@pytest.mark.parametrize(("alpha", "level"), [(10, 5), (100, 5), (1000, 8), (2.5, 24)])
@pytest.mark.parametrize("bell", [False, True])
def test_a_large_graded_game_needs_no_balls(monkeypatch, bell, alpha, level):
    monkeypatch.setattr(limits, "precision", 0)
    random = np.random.default_rng(level)
    meanings, prior = random.uniform(0.05, 1, (70, 120)), random.uniform(0.5, 1.5, 120)
    if bell:
        meanings = np.exp(-((np.linspace(0, 9, 70)[:, None] - np.linspace(0, 8.7, 120)) ** 2))
    table = Table(meanings, utterance=range(70), state=range(120))
    found = Game(Dist(range(120), prior), table, alpha=alpha).L(level).table("state").log
    np.testing.assert_allclose(found, tower(meanings, prior, alpha, level), 1e-9, 1e-9)


@pytest.mark.parametrize("alpha", [Fraction(3, 2), Fraction(61, 2), Decimal("12.5"), 2**53])
def test_a_large_game_takes_an_alpha_that_is_no_float(alpha):
    """Each pair of states has its own "some" and "all"."""
    labels, odd = range(300), np.diag(np.arange(299) % 2 == 0, 1)
    game = Game(labels, Table(np.eye(300) + odd, utterance=labels, state=labels), alpha=alpha)
    shunned = 0.5 ** float(alpha)
    expected = 1 / (1 + shunned / (1 + shunned))
    assert game.L(1).table("state").array[0, 0] == close(expected)


def test_a_maximiser_of_numerals_sees_the_tail_of_a_bell_curve(monkeypatch):
    """Each "at least n" is more informative than the one before, if only by 10⁻²⁰."""
    monkeypatch.setattr(limits, "precision", 0)
    labels, bell = range(500), np.exp(-0.5 * np.linspace(-9, 9, 500) ** 2)
    at_least = Table(np.tri(500, dtype=bool).T, utterance=labels, state=labels)
    assert np.array_equal(Game(Dist(labels, bell), at_least).L(3).table("state").array, np.eye(500))


def printed(script, **environment):
    """What a script prints in a process of its own."""
    done = subprocess.run(
        [sys.executable, "-c", script],
        env=os.environ | environment,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's processes")

SINGLETONS = """
import resource
resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31))
from grice import Game

for alpha in (None, 2):
    game = Game(range(10**5), {i: {i} for i in range(10**5)}, alpha=alpha)
    print(game.L(1).learn(77).prob({"state": 77}), game.S(2).choice(state=5).prob(5))
"""

LARGE_GAME = """
import numpy as np
from grice import Game, Table

meanings = np.random.default_rng(0).random((800, 700))
game = Game(range(700), Table(meanings, utterance=range(800), state=range(700)))

def solve():
    return game.replace(alpha=2).L(2).learn(0).prob({"state": 0})
"""

FORKS = """
import os, signal, threading, time

expected, done = solve(), threading.Event()

def work():
    while not done.is_set():
        solve()

thread = threading.Thread(target=work)
thread.start()
for n in range(60):
    time.sleep(n / 5000)
    if not os.fork():
        signal.alarm(20)
        os._exit(int(abs(solve() - expected) > 1e-9))
    if status := os.wait()[1]:
        break
done.set()
thread.join()
print(status)
"""

THREADS = """
import os, threading

started = []
threading.settrace(lambda *call: started.append(call))
solve()
print(len(started), len(os.listdir("/proc/self/task")))
"""


@linux
def test_100000_singleton_extensions_are_solved_in_little_memory():
    assert [*map(float, printed(SINGLETONS, OMP_NUM_THREADS="1"))] == close([1] * 4)


@linux
def test_a_fork_while_another_thread_computes_does_not_hang():
    assert printed(LARGE_GAME + FORKS) == ["0"]


@linux
def test_omp_num_threads_of_1_starts_no_second_thread():
    assert printed(LARGE_GAME + THREADS, OMP_NUM_THREADS="1") == ["0", "1"]


@linux
def test_a_process_pinned_to_one_core_starts_no_second_thread():
    pin = "import os; os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])"
    assert printed(pin + LARGE_GAME + THREADS) == ["0", "1"]
