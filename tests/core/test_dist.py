import enum
import math
import pickle
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
import pytest
from checks import assert_dist
from hypothesis import given, settings
from hypothesis import strategies as st

from grice import (
    Dist,
    GriceError,
    Record,
    ZeroProbabilityError,
    brier_accuracy,
    cell,
    cross,
    joint,
    log_accuracy,
    partition,
)

die = Dist([1, 2, 3, 4, 5, 6])
weather = Dist({"rain": 2, "sun": 8})
day = joint(weather=weather, roll=die)


@pytest.mark.parametrize(
    ("event", "sixths"),
    [(3, 1), (3.0, 1), ({1, 2}, 2), ([1, 2], 2), (range(3, 9), 4), ({6, 7}, 1), (7, 0), (set(), 0)],
)
def test_an_event_is_a_value_or_several(event, sixths):
    assert die.prob(event) == pytest.approx(sixths / 6)


def test_updates_and_expectations():
    assert die.prob(lambda n: n > 4) == pytest.approx(1 / 3)
    assert die.score(3) == pytest.approx(-math.log(6))
    assert_dist(die.given({2, 3}), {2: 0.5, 3: 0.5})
    assert_dist(die.jeffrey({2, 3}, 0.9), {2: 0.45, 3: 0.45} | dict.fromkeys([1, 4, 5, 6], 0.025))
    assert_dist(die.jeffrey({2, 3}, 1), {2: 0.5, 3: 0.5})
    assert die.expect(lambda n: n * n) == pytest.approx(91 / 6)
    assert die.expect() == day.expect("roll") == pytest.approx(3.5)


def test_a_sure_event_has_probability_exactly_one():
    assert Dist(range(7), np.arange(1, 8) / 3).prob(lambda n: n < 9) == 1


def test_impossible_updates_raise():
    with pytest.raises(ZeroProbabilityError, match="7"):
        die.given(7)
    with pytest.raises(ZeroProbabilityError, match="certain"):
        die.jeffrey(range(9), 0.5)
    with pytest.raises(GriceError, match="from 0 to 1"):
        die.jeffrey(1, 1.5)


def test_a_function_is_called_only_on_possible_values():
    rates = Dist({0: 0, 2: 1})
    assert rates.expect(lambda n: 1 / n) == 0.5
    assert rates.prob(lambda n: 1 / n < 1) == 1
    assert_dist(rates.marginal(lambda n: 1 / n), {0.5: 1})


def test_records_and_marginals():
    record = day.support[0]
    assert record.weather == record["weather"] == "rain"
    assert record == {"roll": 1, "weather": "rain"}
    assert day.prob({"weather": "rain", "roll": {1, 2}}) == pytest.approx(0.2 / 3)
    assert day.prob([{"roll": 1}, {"weather": "sun"}]) == pytest.approx(0.8 + 0.2 / 6)
    assert day.marginal("weather", "roll").prob(("sun", 2)) == pytest.approx(0.8 / 6)
    assert_dist(day.marginal(lambda r: r.roll % 2), {0: 0.5, 1: 0.5})
    with pytest.raises(AttributeError, match="Did you mean 'roll'"):
        _ = record.rol


def test_a_field_may_share_its_name_with_a_method():
    (record,) = cross(items=[3], values=[4])
    assert (record.items, record.values) == (3, 4)
    assert "items" in repr(Dist([record]))


def test_on_one_field_a_bare_value_means_that_field():
    rolls = joint(roll=die)
    assert rolls.prob(3) == rolls.prob({"roll": 3}) == pytest.approx(1 / 6)
    assert rolls.prob({3, 4}) == rolls.prob([3, 4]) == pytest.approx(1 / 3)
    assert rolls.given(3).score(3) == 0


def test_among_sets_a_set_is_one_value_and_a_list_names_several():
    seen = Dist([{1}, {1, 2}, {2}])
    assert seen.prob({1, 2}) == pytest.approx(1 / 3)
    assert seen.prob([{1}, {2}]) == pytest.approx(2 / 3)
    assert seen.prob({3}) == 0


@pytest.mark.parametrize(
    ("dist", "event"),
    [
        (die, "3"),
        (die, {"3"}),
        (die, (1, 2)),
        (die, None),
        (die, {"roll": 3}),
        (die, lambda n: None),
        (day, "rain"),
        (day, {"rain"}),
        (day, {"wether": "rain"}),
        (day, {"roll": "3"}),
        (day.marginal("weather", "roll"), (3, "rain")),
        (day.marginal("weather", "roll"), "rain"),
        (Dist([{1}, {1, 2}]), 1),
        (Dist([{1}, {1, 2}]), [1, 2]),
        (Dist([{1}, {1, 2}]), {frozenset({1}), frozenset({1, 2})}),
        (Dist([0.1 + 0.2, 0.5]), 0.3),
        (joint(weather=weather), lambda w: w == "rain"),
    ],
)
def test_an_event_of_the_wrong_kind_is_never_probability_zero(dist, event):
    with pytest.raises(GriceError):
        dist.prob(event)


def test_score_takes_one_value():
    with pytest.raises(GriceError, match="prob"):
        die.score({1, 2})


@dataclass
class Ball:
    size: int
    marks: list


class Alike:
    def __hash__(self):
        return 0

    def __repr__(self):
        return "alike"


def test_values_are_told_apart_by_equality():
    colour = enum.Enum("colour", "red blue")
    values = [
        1,
        "1",
        -1,
        -2,
        (1, "a"),
        colour.red,
        Ball(1, []),
        Ball(2, []),
        Alike(),
        Alike(),
        None,
    ]
    dist = Dist(values)
    assert len(dist) == len(values)
    assert [dist.prob(value) for value in values] == pytest.approx([1 / len(values)] * len(values))
    assert Dist([Ball(1, [2]), Ball(1, [2]), Ball(3, [])]).prob(Ball(1, [2])) == pytest.approx(
        2 / 3
    )


def test_containers_are_frozen():
    inner, weights = [1, 2], [1, 3]
    dist = Dist([{"xs": inner}, {"xs": [3]}], weights)
    inner.append(9)
    weights[0] = 100
    assert dist.prob({"xs": [1, 2]}) == pytest.approx(0.25)
    assert dist.support[0].xs == [1, 2]
    assert dict(pickle.loads(pickle.dumps(dist)).items()) == dict(dist.items())


def test_a_repeated_value_keeps_its_weight():
    assert_dist(Dist(["x", "x", "y"], [1, 1, 2]), {"x": 0.5, "y": 0.5})
    assert_dist(Dist(["x", "x", "y"]), {"x": 2 / 3, "y": 1 / 3})


def test_field_order_is_no_part_of_a_record():
    assert_dist(Dist([{"n": 1, "q": "a"}, {"q": "a", "n": 1}]), {Record({"q": "a", "n": 1}): 1})


@pytest.mark.parametrize("bad", [-1, math.nan, math.inf, "2", None])
def test_a_bad_weight_is_named(bad):
    with pytest.raises(GriceError, match="weight of 'y'"):
        Dist(["x", "y", "z"], [2, bad, 1])


@pytest.mark.parametrize("arguments", [([],), ("abc",), (3,), ([1, 2], [1]), ([1, 2], [0, 0])])
def test_what_is_no_distribution_raises(arguments):
    with pytest.raises(GriceError):
        Dist(*arguments)


def test_cross_cell_and_partition():
    juices = cross("apple", "orange")
    assert juices == [{"apple": a, "orange": o} for a in (True, False) for o in (True, False)]
    assert len(cross(size=[1, 2], hue=["red", "blue", "green"])) == 6
    assert cell(lambda s: s.apple, juices[0], juices) == set(juices[:2])
    assert partition(lambda s: s.apple or s.orange, juices) == [set(juices[:3]), {juices[3]}]
    sets = [{1}, {2}, {1, 2}]
    assert Dist(sets).prob(cell(len, {1}, sets)) == pytest.approx(2 / 3)


def test_accuracy():
    assert log_accuracy(weather, "rain") == pytest.approx(math.log(0.2))
    assert brier_accuracy(weather, "rain") == pytest.approx(-(0.8**2 + 0.8**2))
    assert brier_accuracy(Dist(["sun"]), "rain") == -2


@settings(derandomize=True, deadline=None, max_examples=80)
@given(
    st.lists(st.tuples(st.integers(0, 5), st.integers(1, 9), st.integers(0, 300)), min_size=1),
    st.sets(st.integers(0, 5)),
)
def test_conditioning_agrees_with_fractions(entries, event):
    weights = [digit * 10.0**-power for _, digit, power in entries]
    dist = Dist([value for value, _, _ in entries], weights)
    exact = {}
    for (value, _, _), weight in zip(entries, weights, strict=True):
        if value in event:
            exact[value] = exact.get(value, 0) + Fraction(weight)
    if exact:
        assert_dist(dist.given(event), {v: w / sum(exact.values()) for v, w in exact.items()})
    else:
        assert dist.prob(event) == 0


def test_an_absent_value_is_a_slip_only_if_all_its_parts_nearly_match_one_value():
    pairs = Dist([(0.1 + 0.2, 1), (0.5, 2), (0.3, 3)])
    assert pairs.prob((0.3, 2)) == pairs.prob((0.4, 1)) == pairs.prob((0.5, 3)) == 0
    for slip in (0.3, 1), (0.1 + 0.2, 3), (0.5, 2 + 1e-15):
        with pytest.raises(GriceError, match="Did you mean"):
            pairs.prob(slip)
