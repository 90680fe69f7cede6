"""The oracle gives known closed forms, and excuses only what it should."""

from dataclasses import replace

import pytest
from properties.compare import ILL_CONDITIONED, OPEN_TIE, compare, excuse, tower_for
from properties.model import Fn, Model, Variable
from properties.oracle import Oracle


def small(meanings, prior, depth=2, **settings):
    state = Variable(len(prior), Fn(("state",), {(s,): p for s, p in enumerate(prior)}))
    cells = {(u, s): x for u, row in enumerate(meanings) for s, x in enumerate(row)}
    meaning = Fn(("utterance", "state"), cells)
    return Model({"state": state}, len(meanings), meaning, settings, depth=depth)


def costs(*amounts):
    return Fn(("utterance",), {(u,): amount for u, amount in enumerate(amounts)})


SOME_AND_ALL = [[1, 1], [0, 1]]
TAUTOLOGIES = [[1, 1], [1, 1]]


@pytest.mark.parametrize("alpha", [0, 0.1, 1, 130])
def test_scalar_implicature(alpha):
    oracle = Oracle(small(SOME_AND_ALL, [1, 1], alpha=alpha))
    assert oracle.answer(1, ("choice", (0,))) == {0: 1}
    assert oracle.answer(1, ("choice", (1,)))[1] == pytest.approx(1 / (1 + 2**-alpha), rel=1e-14)
    belief = oracle.answer(2, ("learn", 0, ()))
    assert belief[1,] == pytest.approx(1 / (2**alpha + 2), rel=1e-13)


def test_an_exact_symmetry_survives_300_unstable_levels():
    model = small([[1, 1, 0], [0, 1, 1], [1, 0, 1]], [1, 1, 1], depth=300, alpha=1000)
    query = ("learn", 0, ())
    assert Oracle(model).answer(300, query) == {(0,): 0.5, (1,): 0.5}
    assert excuse(model, 300, query) is None


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"cost": costs(1, 1)}, None),
        ({"cost": costs(1, 1 + 1e-8)}, None),
        ({"cost": costs(1, 1 + 1e-11)}, OPEN_TIE),
        ({"cost": costs(1e20, 1e20), "alpha": 1}, None),
        ({"cost": costs(1e9, 1e9 + 1), "alpha": 1}, ILL_CONDITIONED),
    ],
)
def test_what_is_set_aside(settings, reason):
    assert excuse(small(TAUTOLOGIES, [1, 3], **settings), 1, ("choice", (0,))) == reason


def test_a_slightly_different_game_fails():
    model = small(SOME_AND_ALL, [1, 1], alpha=1)
    other = tower_for(Oracle(replace(model, settings={"alpha": 1 + 1e-7})), 0)
    with pytest.raises(AssertionError, match="level 2"):
        compare(Oracle(model), other, [(2, ("table", ("state",)))])
