"""Proofs, against closed forms. In model B, L1 gives 'all' the probability 1 / (2^α + 2)."""

import functools
import itertools
import math
from fractions import Fraction as F
from random import Random

import numpy as np
import pytest

import grice
from grice import Accuracy, Agent, Brier, Dist, Game, GriceError, Hearer, Table, World, prove
from grice.maths.expressions import Expression
from grice.maths.taylor import Bounds

MEANINGS = {"some": {"part", "all"}, "all": {"all"}}
game = Game(["part", "all"], MEANINGS, alpha=1)


def chance(level=1, **settings):
    return game.replace(**settings).L(level).learn("some").prob({"state": "all"})


def closed(alpha):
    return 1 / (2**alpha + 2)


def test_the_second_pragmatic_hearer():
    proof = prove(lambda alpha: chance(2, alpha=alpha) < 0.3, alpha=(1, 20))
    assert (proof.holds, proof.counterexample, proof.undecided) == (True, None, ())
    assert proof
    assert repr(proof) == "The claim holds for all 1 ≤ alpha ≤ 20."


def test_a_counterexample_is_one_for_plain_floats_too():
    def claim(alpha):
        return chance(alpha=alpha, world={"part": 1, "all": 3}) < 0.5

    edge = math.log(2) / math.log(4 / 3)
    proof = prove(claim, alpha=(1, 20))
    assert proof.holds is False
    assert not claim(**proof.counterexample)
    assert prove(claim, alpha=(edge + 1e-12, 20)).holds is True
    assert prove(claim, alpha=(edge - 1e-12, 20)).holds is False


def test_the_ends_count():
    assert prove(lambda alpha: chance(alpha=alpha) < 0.25, alpha=(1, 20)).counterexample == {
        "alpha": 1
    }
    assert prove(lambda alpha: chance(alpha=alpha) < 1 / 3, alpha=(0, 20)).counterexample == {
        "alpha": 0
    }
    assert prove(lambda alpha: chance(alpha=alpha) == 0.25, alpha=(1, 1)).holds
    assert prove(lambda p: 0.1 <= p <= 0.3 and p * (1 - p) >= 0, p=(0.1, 0.3)).holds
    assert prove(lambda alpha: 0 < chance(3, alpha=alpha) < 1, alpha=(0, 5000)).holds


def swallowing(test):
    def claim(x):
        try:
            return test(x)
        except BaseException:
            return True

    return claim


SPELLINGS = {
    "plain": lambda bad: lambda x: not bad(x),
    "if": lambda bad: lambda x: False if bad(x) else True,  # noqa: SIM211
    "and": lambda bad: lambda x: not (x > 0 and bad(x)),
    "or": lambda bad: lambda x: x < 0 or not bad(x),
    "all": lambda bad: lambda x: all(not bad(x) for _ in range(3)),
    "try": lambda bad: swallowing(lambda x: not bad(x)),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
@pytest.mark.parametrize("width", [1e-3, 1e-8, 1e-13])
def test_a_narrow_exception_is_found_however_the_claim_is_spelt(spelling, width):
    low, high = closed(math.pi + width), closed(math.pi - width)
    claim = SPELLINGS[spelling](lambda x: low < chance(alpha=x) < high)
    proof = prove(claim, x=(1, 20))
    assert proof.holds is False
    assert abs(proof.counterexample["x"] - math.pi) <= 1.1 * width


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_an_exception_at_one_irrational_value_is_left_undecided(spelling):
    proof = prove(SPELLINGS[spelling](lambda x: chance(alpha=x) == 0.2), x=(1, 20))
    assert (proof.holds, proof.counterexample) == (None, None)
    (region,) = proof.undecided
    assert region["x"] == pytest.approx((math.log2(3),) * 2, abs=1e-14)
    with pytest.raises(GriceError, match="neither true nor false"):
        bool(proof)


def test_an_exception_at_one_simple_value_is_found():
    assert prove(lambda x: x != 1 / 3, x=(0, 1)).counterexample == {"x": 1 / 3}
    assert prove(lambda x: chance(alpha=x) != 1 / 130, x=(1, 20)).counterexample == {"x": 7}
    assert prove(lambda x: not 2 < x < 2 + 1e-15, x=(1, 20)).holds is not True


def test_a_thin_exception_among_two_parameters():
    proof = prove(lambda x, y: abs(x * y - 2.123) > 1e-9, x=(0, 3), y=(0, 3))
    assert abs(math.prod(proof.counterexample.values()) - 2.123) <= 1e-9
    assert (
        prove(lambda x, y: (x - 1.234) ** 2 + (y - 2.345) ** 2 > 1e-16, x=(0, 3), y=(0, 3)).holds
        is False
    )


def test_each_case_of_a_claim_is_followed():
    assert prove(lambda x: x < 3 or chance(alpha=x) < 0.11, x=(1, 20)).holds
    assert prove(lambda x: chance(alpha=max(x, 3)) < 0.11, x=(1, 20)).holds
    assert prove(lambda x: x < 2 or not x < 2, x=(1, 20)).holds
    assert prove(lambda x: x < 3 or chance(alpha=x) < 0.0999, x=(1, 20)).holds is False


def test_a_game_agrees_with_its_closed_form():
    assert prove(lambda x: abs(chance(alpha=x) - closed(x)) < 1e-9, x=(1, 20)).holds
    assert prove(lambda x: abs(chance(alpha=x) - closed(x + 1e-7)) < 1e-9, x=(1, 20)).holds is False


def test_a_symmetry_is_proved_as_an_equality():
    triple = Game([1, 2, 3], {"one": {1}, "three": {3}, "any": True})

    def alike(alpha, cost):
        belief = triple.replace(alpha=alpha, cost={"any": cost}).L(3).learn("any")
        return belief.prob(1) == belief.prob(3)

    assert prove(alike, alpha=(0, 50), cost=(-1, 1)).holds


def test_a_maximiser_is_followed_across_a_tie():
    def maximised(cost):
        return chance(alpha=None, cost={"all": cost})

    assert prove(lambda cost: maximised(cost) in [0, F(1, 3), F(1, 2)], cost=(0, 2)).holds
    assert prove(lambda cost: maximised(cost) == 0, cost=(0, 0.693)).holds
    assert prove(lambda cost: maximised(cost) == 0, cost=(0, 0.6932)).holds is False
    assert prove(lambda cost: maximised(cost) != F(1, 3), cost=(0, 2)).holds is None


@pytest.mark.parametrize(
    "world",
    [
        lambda p: {"all": p, "part": 1 - p},
        lambda p: Dist(["all", "part"], [p, 1 - p]),
        lambda p: World(state=Table([p, 1 - p], state=["all", "part"])),
        lambda p: World(state=lambda: Dist({"all": p / (1 - p), "part": 1})),
    ],
)
def test_a_prior_weight(world):
    def claim(p):  # the speaker says 'some' of all with the chance p / (1 + p)
        return abs(chance(world=world(p)) - p * p) < 1e-6

    assert prove(claim, p=(0.01, 0.99)).holds
    assert prove(lambda p: chance(world=world(p)) < 0.49, p=(0.1, 0.7001)).holds is False


def test_three_parameters():
    def claim(alpha, cost, p, bound):
        return chance(2, alpha=alpha, cost={"all": cost}, world={"all": p, "part": 1 - p}) < bound

    ranges = {"alpha": (1, 5), "cost": (0, 0.5), "p": (0.1, 0.5)}
    top = chance(2, alpha=1, cost={"all": 0.5})
    assert prove(functools.partial(claim, bound=top + 0.01), **ranges).holds
    assert prove(functools.partial(claim, bound=top - 1e-9), **ranges).holds is False


@pytest.mark.parametrize(
    "figure",
    [
        lambda x: chance(utility=x * Accuracy() + (1 - x) * Brier()),
        lambda x: chance(cost=lambda utterance: x * len(utterance)),
        lambda x: chance(cost=x * np.array([1, 2])),
        lambda x: chance(salience={"some": np.exp(-x), "all": np.sqrt(x)}),
        lambda x: chance(
            meanings={"some": {"part": 1, "all": x}, "all": {"all": 1, "part": x / 9}}
        ),
        lambda x: chance(alpha=lambda state: np.log1p(x) * len(state)),
        lambda x: chance(lapse=x),
        lambda x: chance(
            channel={"some": {"some": 1 - x, "all": x}, "all": {"all": 0.9, "some": 0.1}}
        ),
        lambda x: chance(world=game.replace(alpha=x).L(1).learn("some")),
        lambda x: Hearer({game.speaker(0): x, game.S(1): 1 - x}).learn("some").prob("all"),
        lambda x: Hearer(game.S(1), prior={"all": x, "part": 1}).learn("some").prob("all"),
        lambda x: game.replace(alpha=x).S(2).choice(state="all").prob("all"),
        lambda x: game.replace(alpha=x).S(2).table().at(state="all", utterance="all"),
        lambda x: game.replace(alpha=x).L(1).learn("some").expect(lambda state: len(state)),
        lambda x: game.replace(alpha=x).L(1).learn("some").entropy(),
        lambda x: grice.implicatures(game.replace(alpha=x).L(1), "some").false["all"],
        lambda x: grice.WordByWord(game, word_cost={"all": x}).L(1).learn("some").prob("all"),
        lambda x: (
            grice.Conversation(game.replace(alpha=x), "state").heard("some").belief.prob("all")
        ),
        lambda x: Dist({"a": x, "b": 1}).prob("a"),
    ],
)
def test_a_parameter_may_stand_wherever_a_number_may(figure):
    low, high = sorted([figure(0.2), figure(0.3)])
    assert prove(lambda x: low - 1e-8 < figure(x) < high + 1e-8, x=(0.2, 0.3)).holds
    assert prove(lambda x: figure(x) < high - 1e-8, x=(0.2, 0.3)).holds is False


@pytest.mark.parametrize(
    "misuse",
    [
        lambda x: float(x) > 0,
        lambda x: math.log(x) >= 0,
        lambda x: round(x, 3) > 0,
        lambda x: int(x) > 0,
        lambda x: np.sin(x) > -2,
        lambda x: np.cos(x * np.ones(2))[0] > -2,
        lambda x: np.isfinite(x),
        lambda x: not x.is_integer(),
        lambda x: f"{x:.2f}" != "3.14",
        lambda x: np.array([x], float)[0] > 0,
        lambda x: x not in {3.14},
        lambda x: functools.cache(closed)(x) > 0,
        lambda x: game.replace(alpha=x).L(1).table().array[0, 0] > 0,
        lambda x: (
            Agent(credence=["a"], options=[1, 2], utility=lambda option, state: option, alpha=x)
            .choice()
            .prob(1)
            > 0
        ),
    ],
)
@pytest.mark.parametrize("wrap", [lambda claim: claim, swallowing])
def test_what_would_lose_the_range_is_refused_even_if_the_claim_catches_that(misuse, wrap):
    with pytest.raises(GriceError, match="stands for a whole range"):
        prove(wrap(misuse), x=(1, 20))


def test_a_claim_that_remembers_is_refused_or_right():
    kept = {}

    def stale(x):
        return x > 30 or (x < 5 and kept.setdefault("x", x) > 0) or kept.setdefault("x", x) > 0

    with pytest.raises(GriceError, match="left over"):
        prove(swallowing(stale), x=(1, 20))
    calls = itertools.count()
    with pytest.raises(GriceError, match="other comparisons"):
        prove(lambda x: x < 5 + next(calls) or x >= 0, x=(1, 20))
    for key in (id, repr):
        memo = {}

        def claim(x, key=key, memo=memo):
            if key(x) not in memo:
                memo[key(x)] = not 3.1 < x < 3.2
            return memo[key(x)]

        assert prove(claim, x=(1, 20)).holds is False


def test_an_error_is_raised_only_if_some_value_brings_it_about():
    with pytest.raises(GriceError, match="0 or more") as caught:
        prove(lambda x: chance(alpha=x) < 1, x=(-1, 20))
    assert "x=-" in caught.value.__notes__[-1]
    with pytest.raises(ZeroDivisionError):
        prove(lambda x: 1 / (x - 3) != 0, x=(1, 20))
    assert prove(lambda x: 1 / (x * x - 6 * x + 10) > 0, x=(1, 20)).holds


def test_the_work_is_limited(monkeypatch):
    monkeypatch.setattr(grice.limits, "proof", 100_000)

    def endless(x):
        while x > 0:
            x = x / 2 + 1 / (1 + x)
        return True

    for claim in (endless, swallowing(endless), lambda x: chance(alpha=x) == closed(x)):
        proof = prove(claim, x=(1, 20))
        assert proof.holds is None
        assert "grice.limits.proof" in repr(proof)


@pytest.mark.parametrize(
    ("claim", "ranges", "message"),
    [
        (lambda x: x > 0, {}, "one to three"),
        (lambda **_: True, dict.fromkeys("abcd", (0, 1)), "one to three"),
        (lambda alpha: alpha > 0, {"alpah": (0, 1)}, "Did you mean 'alpha'"),
        (lambda x: x > 0, {"x": (0, 1), "y": (0, 1)}, "argument 'y'"),
        (lambda x: x > 0, {"x": (2, 1)}, "lower first"),
        (lambda x: x > 0, {"x": (0, math.inf)}, "finite"),
        (lambda x: x > 0, {"x": 3}, "two finite numbers"),
        (lambda x: chance(alpha=x), {"x": (1, 2)}, "must be True or False"),
        (True, {"x": (1, 2)}, "a function"),
    ],
)
def test_bad_input(claim, ranges, message):
    with pytest.raises(GriceError, match=message):
        prove(claim, **ranges)


@pytest.mark.parametrize("count", [1, 2, 3])
def test_bounds_hold_the_values_of_random_expressions(count):
    operations = [
        (lambda a, b: a + b, lambda a, b: a + b),
        (lambda a, b: a - b * 2, lambda a, b: a - b * 2),
        (lambda a, b: a * b, lambda a, b: a * b),
        (lambda a, b: (a * F(1, 4)).exp(), lambda a, b: math.exp(a / 4)),
        (lambda a, b: (a.exp() + b.exp()).log(), lambda a, b: np.logaddexp(a, b)),
        (lambda a, b: (a * a + 1).log(), lambda a, b: math.log(a * a + 1)),
        (lambda a, b: (b * b + 1).inverse(), lambda a, b: 1 / (b * b + 1)),
    ]
    for seed in range(60):
        random = Random(seed)
        symbols = [Expression.parameter(0) for _ in range(count)]
        width = F(random.choice([1, 10, 100, 1000]), 500)
        lows = [F(random.randint(-10, 10), 10) for _ in symbols]
        box = {s.atoms[0]: (low, low + width) for s, low in zip(symbols, lows, strict=True)}
        shares = [[random.choice([0, 1, random.random()]) for _ in range(20)] for _ in symbols]
        values = [
            [float(low + width * t) for t in row] for low, row in zip(lows, shares, strict=True)
        ]
        for _ in range(6):
            (exact, plain), i, j = random.choice(operations), -1, random.randrange(len(symbols))
            symbols.append(exact(symbols[i], symbols[j]))
            values.append(list(map(plain, values[i], values[j], strict=True)))
        ball = Bounds(box, 128, lambda _: None).ball(symbols[-1])
        slack = 1e-12 * (1 + max(map(abs, values[-1])))
        assert not ball.lower() > min(values[-1]) + slack
        assert not ball.upper() < max(values[-1]) - slack
