"""Sweeps, in this process and on executors that fail, and tipping points."""

import os
import threading
import weakref
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import nullcontext
from functools import partial
from itertools import count
from math import log
from multiprocessing import get_context

import pytest

from grice import Dist, Game, GriceError, sweep, tipping_point
from grice.analysis import progress

MEANINGS = {"some": {"part", "all"}, "all": {"all"}}
processes = partial(ProcessPoolExecutor, mp_context=get_context("spawn"))


@pytest.mark.parametrize("pool", [nullcontext, ThreadPoolExecutor, partial(processes, 1)])
def test_a_failing_point_loses_no_other(pool):
    game, alphas = Game(["part", "all"], MEANINGS), [0.5, -1, 2, None]
    with pool() as executor:
        frame = sweep(
            lambda alpha, word: game.replace(alpha=alpha).L(1).learn(word()).marginal("state"),
            {"alpha": alphas, "word": [lambda: "some"]},
            executor=executor,
        )
    assert list(frame) == ["alpha", "word", "part", "all", "error"]
    assert list(frame.alpha) == alphas
    assert list(frame.error.notna()) == list(frame.part.isna()) == [False, True, False, False]
    assert frame.error[1].startswith("GriceError: ")
    expected = [(2**alpha + 1) / (2**alpha + 2) for alpha in (0.5, 2)]
    assert list(frame.part.dropna()) == pytest.approx([*expected, 1])


def test_columns(capsys):
    frame = sweep(lambda a, b: a + b, {"a": range(2), "b": (n for n in [10, 20])})
    assert frame.to_dict("list") == {
        "a": [0, 0, 1, 1],
        "b": [10, 20] * 2,
        "value": [10, 20, 11, 21],
    }
    assert sweep(lambda a, b: a + b, frame[["a", "b"]]).equals(frame)
    frame = sweep(lambda n: {"n": -n, "p": Dist([n, 3])}, [{"n": 1}, {"n": 3}])
    assert frame.to_dict("list") == {
        "n": [1, 3],
        "n_": [-1, -3],
        "p: 1": [0.5, 0],
        "p: 3": [0.5, 1],
    }
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize("pool", [nullcontext, partial(ThreadPoolExecutor, 1)])
def test_an_interrupt_keeps_the_finished_points(pool, capsys):
    def square(n):
        if n >= 3:
            raise KeyboardInterrupt
        return n * n

    with pool() as executor:
        frame = sweep(square, {"n": range(5000)}, executor=executor)
    assert list(frame.value.dropna()) == [0, 1, 4]
    assert set(frame.error[3:]) == {"Not reached: the sweep was interrupted"}
    assert "3 of 5,000" in capsys.readouterr().err


def test_a_broken_pool_loses_no_finished_point():
    with processes(1) as pool:
        frame = sweep(lambda n: os._exit(1) if n == 5 else n, {"n": range(2000)}, executor=pool)
    assert list(frame.value.dropna()) == [0, 1, 2, 3, 4]
    assert frame.error[5:].str.contains("BrokenProcessPool").all()


def test_what_cannot_be_pickled_fails_alone():
    lock = threading.Lock()
    with processes(1) as pool:
        frame = sweep(lambda x: x or threading.Lock(), {"x": [lock, 0, 1]}, executor=pool)
    assert "A setting cannot be sent" in frame.error[0]
    assert "The result cannot be sent" in frame.error[1]
    assert frame.value[2] == 1
    with ThreadPoolExecutor() as pool:
        assert sweep(lambda x: lock.locked(), {"x": [1]}, executor=pool).value.tolist() == [False]


def test_a_dask_cluster_that_loses_workers(tmp_path):
    dask, distributed = pytest.importorskip("dask"), pytest.importorskip("distributed")
    marker = tmp_path / "killed"

    def square(key):
        if key == 0 and not marker.exists():
            marker.touch()
            os._exit(1)
        if key == 11:
            os._exit(1)
        return key * key

    settings = {"distributed.scheduler.allowed-failures": 0, "temporary-directory": str(tmp_path)}
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with dask.config.set(settings), distributed.Client(n_workers=2, **local) as client:
        frame = sweep(square, {"key": [*range(12), 2]}, executor=client.get_executor())
    assert marker.exists()
    assert list(frame.value.dropna()) == [*(n * n for n in range(11)), 4]
    assert "KilledWorker" in frame.error[11]


@pytest.mark.parametrize("pool", [nullcontext, partial(ThreadPoolExecutor, 1)])
def test_no_point_keeps_its_model_alive(pool):
    class Model:
        pass

    alive = weakref.WeakSet()

    def point(n):
        alive.add(model := Model())
        if n % 2:
            raise ValueError(model)
        return len(alive)

    with pool() as executor:
        assert sweep(point, {"n": range(4000)}, executor=executor).value.max() == 1


def test_a_long_sweep_shows_progress_on_stderr(monkeypatch, capsys):
    monkeypatch.setattr(progress, "LONG", 0)
    sweep(lambda n: print(n), {"n": range(3)})
    out, err = capsys.readouterr()
    assert out == "0\n1\n2\n"
    assert "3/3" in err
    sweep(lambda n: n, {"n": range(3)}, progress=False)
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize(
    ("grid", "message"),
    [
        ({"alpah": [1]}, "Did you mean 'alpha'"),
        ({"alpha": "ab"}, "list of values"),
        ({"alpha": []}, "no values"),
        ({}, "needs settings"),
        ([1, 2], "dict of lists"),
        ([{"alpha": 1}, {"beta": 1}], "Every point"),
        ({"alpha": range(10**12)}, "limits.values"),
        ({"alpha": count()}, "limits.values"),
        ({"alpha": range(10**4), "beta": range(10**4)}, "limits.values"),
    ],
)
def test_bad_grids(grid, message):
    with pytest.raises(GriceError, match=message):
        sweep(lambda alpha: alpha, grid)


def test_tipping_points():
    game = Game({"part": 1, "all": 3}, MEANINGS)
    found = tipping_point(
        lambda a: game.replace(alpha=a).L(1).learn("some").prob("part") > 0.5, 0, 9
    )
    assert found == pytest.approx(log(2) / log(4 / 3), rel=1e-10)
    assert tipping_point(lambda x: x < 3e-15, 0, 1) == pytest.approx(3e-15, rel=1e-10, abs=0)
    assert tipping_point(lambda x: x > 0, 0, 1) == 0
    assert tipping_point(lambda n: len(range(n)) >= 777, 0, 1000, whole=True) == 777


@pytest.mark.parametrize(
    ("claim", "high", "message"),
    [
        (lambda x: x > 20, 10, "does not flip between 0 and 10: it is false"),
        (lambda x: 2 < x < 3, 10, "flips 2 times between 0 and 10: at 2.0, 3.0"),
        (lambda x: x / 10, 10, "True or False"),
        (lambda x: x > 1, -1, "lower first"),
        (lambda x: x > 1, float("inf"), "finite"),
    ],
)
def test_no_single_tipping_point(claim, high, message):
    with pytest.raises(GriceError, match=message):
        tipping_point(claim, 0, high)
