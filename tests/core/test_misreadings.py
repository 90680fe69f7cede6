"""Input that could be taken for something else is read as meant, or refused."""

import copy
import enum
import itertools
import pickle
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from checks import assert_dist

from grice import (
    Agent,
    Dist,
    Game,
    GriceError,
    Record,
    Table,
    World,
    cell,
    cross,
    fit,
    infer,
    joint,
    sample,
)

B = {"some": {"part", "all"}, "all": {"all"}}
one = Game(["part", "all"], B, alpha=1).L(1).learn("some")
two = World(state=[1, 2, 3], theta=[1, 2]).prior


def test_a_function_of_a_belief_may_name_its_variables():
    assert one.prob(lambda state: state != "part") == pytest.approx(0.25)
    assert one.expect(lambda state: "p" in state) == pytest.approx(0.75)
    assert two.prob(lambda state: state in {1, 2}) == pytest.approx(2 / 3)
    assert two.prob(lambda theta, state: state > theta) == pytest.approx(0.5)
    assert two.prob(lambda r: r.theta == 1) == pytest.approx(0.5)
    assert two.prob(lambda r: r == {"state": 1, "theta": 1}) == pytest.approx(1 / 6)
    assert one.given("all").prob(lambda r: r != {"state": "all"}) == 0
    assert World(state=[1, 3]).prior.expect() == pytest.approx(2)


@pytest.mark.parametrize(
    "ask",
    [
        lambda: one.prob(lambda s: s != "part"),
        lambda: one.marginal(lambda s: "p" in s),
        lambda: one.expect(lambda s: s in {"part"}),
        lambda: two.given(lambda s: s != 3),
        lambda: infer(lambda: sample(one) == "part"),
        lambda: Agent(options=[1], credence=one, utility=lambda _, s: s == "part").choice(),
    ],
)
def test_a_record_does_not_pass_for_its_field(ask):
    with pytest.raises(GriceError, match="marginal"):
        ask()


@pytest.mark.parametrize(
    "ask",
    [
        lambda: one.prob(["prat"]),
        lambda: one.prob({"Part", "all"}),
        lambda: World(a=["x"], b=[1]).prior.marginal("a", "b").prob(("y", 1)),
        lambda: Dist(np.linspace(0, 1, 11)).prob([0.2, 0.3]),
        lambda: Dist([1, 2], {1: 0.9, 2: 0.1}),
        lambda: Dist({"z", "a"}, [9, 1]),
        lambda: Dist(pd.Series([10, 20])),
        lambda: Dist([1, 2], itertools.repeat(1)),
        lambda: Game(range(3), {"some": True}, cost=10**400),
        lambda: Game(range(3), {"some": [False, True, True]}),
        lambda: Game(range(3), {"some": [0, 1, 1]}),
        lambda: Game(range(3), {"some": True}, prior=[1, 2, 3]),
        lambda: Agent(credance=[1]),
        lambda: Agent(options=[1], utility=lambda o, _: Dist([2]).given(o).score(2)).choice(),
        lambda: Agent(options=range(10**5), credence=range(10**5), utility=max).choice(),
    ],
)
def test_what_would_be_misread_is_refused(ask):
    with pytest.raises(GriceError):
        ask()


@pytest.mark.parametrize("weights", [[1, Fraction(1, 10**400)], [10**400, 1]])
def test_exact_weights_may_be_beyond_the_range_of_a_float(weights):
    assert Dist([1, 2], weights).score(2) == pytest.approx(-400 * np.log(10))


def test_events_that_hold_more_than_values():
    assert one.prob({"part", "none"}) == pytest.approx(0.75)
    assert Dist([1, 2, 3]).prob(range(2, 10**9)) == pytest.approx(2 / 3)
    juices = cross("apple")
    assert Dist(juices).prob(cell(lambda s: s.apple, juices[0], juices)) == pytest.approx(0.5)
    assert Dist([{1: "a"}, {1: "b"}]).prob("a") == pytest.approx(0.5)


def test_a_table_follows_the_labels_of_what_it_is_given():
    frame = pd.DataFrame([[1, 2], [3, 4]], ["b", "a"], ["y", "x"])
    table = Table(frame, row=["a", "b"], column=["x", "y"])
    np.testing.assert_array_equal(table, [[4, 3], [2, 1]])
    np.testing.assert_array_equal(Table(table, column=["y", "x"], row=["a", "b"]), [[3, 1], [4, 2]])


def test_a_new_topic_leaves_extensions_as_they_were():
    world = World(x=[1, 2], y=[1, 2])
    game = Game(world, {"p": {1}, "q": True}, about="x", knows=["x", "y"]).replace(about="y")
    assert_dist(game.L(0).learn("p").marginal("x"), {1: 1})


def test_a_variables_name_and_kind_do_not_matter():
    def belief(name, values):
        costs = Table([[0, 1], [2, 0]], utterance=B, **{name: values})
        world = World(state=["part", "all"], **{name: values})
        game = Game(world, B, alpha=1, cost=costs, alternatives={"some": ["all"]})
        return game.L(1).table(name).array

    np.testing.assert_allclose(belief("option", enum.Enum("Mood", "a b")), belief("mood", [1, 2]))
    assert "items" in repr(World(state=cross("items")).prior)
    assert "a, b" in repr(joint(**{"a, b": [1]}).marginal("a, b"))


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda thing: pickle.loads(pickle.dumps(thing))])
def test_a_copy_of_a_game_answers_alike(clone):
    world = World(state=[1, 2, 3], g={"x": 0.8, "y": 0.2}, big=lambda state: state > 1)
    meanings = {"a": lambda state, g: state > 1 or g == "x", "b": {3}, "c": True}
    game = Game(world, meanings, alpha=2, common=["g", "big"], about=["state", "g"])
    expected = game.S(2).table("state", "g").array
    for speaker in clone(game).S(2), clone(game.S(2)):
        np.testing.assert_allclose(speaker.table("state", "g"), expected)


def test_values_are_frozen_all_the_way_down():
    @dataclass
    class Bag:
        things: list

    bag, inner = Bag([1]), [1]
    dist = Dist([bag, Record({"xs": inner})])
    bag.things.append(2)
    inner.append(2)
    assert dist.prob(Bag([1])) == dist.prob({"xs": [1]}) == pytest.approx(0.5)


def test_a_table_of_counts_does_not_pass_for_trials():
    counts = {"picked": ["part", "all"], "count": [70, 30]}
    with pytest.raises(GriceError, match="count='count'"):
        fit(lambda: lambda: one, counts, response="picked", params={})


@pytest.mark.parametrize(
    "mistake",
    [
        lambda s: s == 1,
        lambda s: s in {1, 2},
        lambda s: s not in {"RG"},
        lambda s: s in {1, 2} or s.seen == "RG",
        lambda s: s.seen == "RG" or s in {2},
        lambda s: {1: True}.get(s, False),
        lambda s: "R" in s,
    ],
)
def test_a_record_of_several_fields_does_not_pass_for_one(mistake):
    belief = World(state=[1, 2, 3], seen=["RG", "GG"]).prior
    for ask in (belief.prob, belief.given, belief.marginal, belief.expect):
        with pytest.raises(GriceError, match="name a function's parameter state"):
            ask(mistake)


def test_records_are_still_found_among_records():
    belief = World(state=[1, 2, 3], seen=["RG", "GG"]).prior
    everything, worth = set(belief.support), dict.fromkeys(belief.support, 2)
    assert belief.given({"state": 1}).prob(lambda s: s in {belief.support[-1]}) == 0
    assert belief.prob(lambda s: s in everything) == pytest.approx(1)
    assert belief.expect(lambda s: worth[s]) == pytest.approx(2)
    assert belief.prob(lambda s: "theta" in s) == 0
