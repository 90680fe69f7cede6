"""A speaker's or hearer's DataFrame has the rows that it prints."""

import numpy as np
import pandas as pd
import pytest

from grice import Game, Table, World, cross
from grice.sheets import Displayable

GAMES = [
    Game(
        World(state=[1, 2], k=[1, 2], z=lambda state, k: state + k),
        {"a": {1, 2}, "b": {2}, "c": set()},
        knows=["state", "z"],
        cost=lambda utterance, z: z * (utterance == "a"),
        alpha=1,
    ),
    Game(cross(a=[1, 2], b=["x", "y"]), {"a": lambda state: state.a == 1, "b": True}, alpha=1),
    Game(
        World(a=[1, 2], b=[(1, 2), frozenset([3])]),
        {("a", "b"): lambda a: a == 1, "b": True},
        about=["a", "b"],
    ).exact(),
]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("game", GAMES)
def test_the_frame_is_that_of_the_printed_sheet(game):
    for agent in game.L(1), game.S(1):
        pd.testing.assert_frame_equal(agent.to_pandas(), Displayable.to_pandas(agent))


def test_a_frame_may_be_larger_than_a_text_export():
    labels = range(1500)
    game = Game(labels, Table(np.tri(1500, dtype=bool), utterance=labels, state=labels))
    assert game.L(0).to_pandas().loc[3, 2] == pytest.approx(1 / 4)
