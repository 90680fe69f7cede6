import numpy as np
import pytest

from grice import Game, GriceError, Table, World, cross


def test_a_table_is_read_by_label():
    table = Table([[1, 2, 3], [4, 5, -6]], row=["a", "b"], column=[(1, 2), {3}, None])
    assert table.at(row="b", column=None) == -6
    np.testing.assert_array_equal(table.at(column={3}), [2, 5])
    assert table.to_pandas().shape == (2, 3)
    assert table.to_xarray().sel(row="b").sum() == 3
    with pytest.raises(GriceError, match="Did you mean 'row'"):
        table.at(rw="a")


def test_a_table_from_logs_keeps_what_floats_cannot():
    table = Table.from_log([-2000, 0], state=[1, 2])
    np.testing.assert_array_equal(table, [0, 1])
    np.testing.assert_array_equal(table.log, [-2000, 0])


@pytest.mark.parametrize(
    "array", [[[1, 2], [3]], [["a", "b"], ["c", "d"]], [1, 2], [[{}, 1], [1, 1]]]
)
def test_what_is_no_table_raises(array):
    with pytest.raises(GriceError, match="row, column"):
        Table(array, row=[1, 2], column=[1, 2])


def test_a_hearers_table_over_several_variables_exports_whole():
    states = cross("apple", "orange")
    game = Game(
        World(state=states, mood=["a", "b"]), {"u": lambda state: state.apple}, knows="state"
    )
    table = game.L(0).table("state", "mood")
    np.testing.assert_allclose(table, [[[0.25, 0.25], [0.25, 0.25], [0, 0], [0, 0]]])
    assert table.to_pandas().shape == (1, 8)
    assert table.to_xarray().dims == ("utterance", "state", "mood")
    assert game.S(1).table().sheet().columns == ("apple", "orange", "u")


def test_a_result_can_declare_another_game():
    game = Game(["part", "all"], {"some": {"part", "all"}, "all": {"all"}}, alpha=1)
    again = game.replace(meanings=game.L(1).table("state"))
    np.testing.assert_allclose(again.L(1).table(), game.L(2).table())


def test_what_is_certain_is_exactly_one():
    game = Game(["part", "all"], {"some": {"part", "all"}, "all": {"all"}, "none": set()}, alpha=1)
    table = game.L(1).table()
    assert (table.log[1, 1], table.array[1, 1]) == (0, 1)
    assert ">0.9999" not in repr(table)


def test_exports_keep_the_labels():
    table = Table([[1, 2], [3, 4]], a=[None, "x"], b=[2.5, 2**60 + 1])
    assert list(table.to_pandas().index) == [None, "x"]
    assert list(table.to_xarray().b.values) == [2.5, 2**60 + 1]
