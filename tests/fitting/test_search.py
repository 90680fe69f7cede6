"""The default search finds the highest maximum of awkward likelihoods.

Each data set has exactly its model's proportions, so the maximum is known: minus their entropy.
"""

from math import inf, sqrt

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit

from grice import Table, fit
from grice.fitting import Parameter, Slider

X = np.linspace(-3, 3, 13)
TRIALS = 100_000


def fitted(chances, truth, params, seed=0):
    yes = np.round(TRIALS * chances(**truth))
    counts = np.stack([yes, TRIALS - yes], axis=1)
    data = {"x": np.repeat(range(13), 2), "said": [True, False] * 13, "n": counts.ravel()}

    def model(**values):
        p = chances(**values)
        return Table(np.stack([p, 1 - p], axis=1), x=range(13), said=[True, False])

    result = fit(model, data, response="said", count="n", params=params, seed=seed)
    return result, (counts * np.log(counts / TRIALS)).sum()


def line(a, b):
    return expit(a * X + b)


CASES = {
    "unbounded": (line, {"a": -1.5, "b": 2}, {"a": (-inf, inf), "b": (None, None)}),
    "far too wide": (line, {"a": 0.7, "b": 0.3}, {"a": (0, 1e9), "b": (-1e6, 1e6)}),
    "badly scaled": (
        lambda a, b: line(a * 1e5, b * 1e-5),
        {"a": 1e-5, "b": 1e5},
        {"a": (-inf, inf), "b": (-inf, inf)},
    ),
    "many peaks": (
        lambda w, p: 0.5 + 0.4 * np.sin(w * X + p),
        {"w": 3.1, "p": 1},
        {"w": (0, 6), "p": (0, 6.2)},
    ),
    "a needle in a plateau": (
        lambda m, s, h: 0.05 + h * np.exp(-(((X - (m - 500) / 10) / s) ** 2)),
        {"m": 515, "s": 0.7, "h": 0.8},
        {"m": (0, 1000), "s": (0.01, 10), "h": (0, 0.95)},
    ),
    "a threshold": (
        lambda t, low, high: np.where(t < X, high, low),
        {"t": 1.2, "low": 0.2, "high": 0.8},
        {"t": (-10, 10), "low": (0, 1), "high": (0, 1)},
    ),
    "a kink": (
        lambda a, b: expit(abs(a * X - b) - 1),
        {"a": 1, "b": 0.5},
        {"a": (0, 10), "b": (-10, 10)},
    ),
    "mostly raising": (
        lambda a, b: line(sqrt(a - 2), sqrt(1 - b * b)),
        {"a": 3, "b": 0.5},
        {"a": (-10, 10), "b": (-5, 5)},
    ),
    "mostly impossible": (
        lambda a, b: np.clip(a * X + b, 0, 1),
        {"a": 0.1, "b": 0.5},
        {"a": (-1, 1), "b": (-1, 2)},
    ),
}


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("case", CASES)
def test_the_global_maximum_is_found(case, seed):
    result, best = fitted(*CASES[case], seed)
    assert result.log_likelihood == pytest.approx(best, abs=0.01)
    assert result.converged


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.floats(-1.5, 1.5), st.floats(-2, 2), st.integers(-4, 4), st.integers(1, 8))
def test_neither_units_nor_the_width_of_bounds_matter(a, b, unit, width):
    scale, bounds = 10.0**unit, (-(10.0 ** (unit + width)), 10.0 ** (unit + width))
    truth = {"a": a * scale, "b": b}
    result, _ = fitted(lambda a, b: line(a / scale, b), truth, {"a": bounds, "b": (-inf, inf)})
    assert result.params["a"] / scale == pytest.approx(a, abs=1e-3)
    assert not result.unidentified


def test_the_edge_of_where_the_model_raises_acts_as_a_bound():
    def guarded(a, b):
        if 0.5 < a < 1:
            raise ValueError("too steep")
        return line(a, b)

    bounded, _ = fitted(line, {"a": 1, "b": 1}, {"a": (0, 0.5), "b": (-5, 5)})
    walled, _ = fitted(guarded, {"a": 1, "b": 1}, {"a": (0, 0.9), "b": (-5, 5)})
    assert walled.params == pytest.approx(bounded.params, abs=1e-5)
    assert walled.standard_errors["b"] == pytest.approx(bounded.standard_errors["b"], 1e-3)
    assert "too steep" in " ".join(walled.sheet().notes)


def test_a_start_finds_a_region_too_small_for_chance():
    def narrow(a, b):
        return line(1 + 0 * sqrt(1e-6 - abs(a - 123.456)), b)

    params = {"a": Parameter((0, 1000), start=123.456), "b": (-5, 5)}
    result, _ = fitted(narrow, {"a": 123.456, "b": 1}, params)
    assert result.params["b"] == pytest.approx(1, abs=1e-3)


def test_a_seed_fixes_the_result():
    assert fitted(*CASES["many peaks"], 5)[0].params == fitted(*CASES["many peaks"], 5)[0].params


def test_a_start_at_which_the_data_are_all_but_impossible_is_soon_left():
    calls = []

    def model(mean, sd):
        calls.append(sd)
        return Slider(mean, sd, -inf, inf)

    params = {"mean": (-5, 5), "sd": Parameter((0, 5), start=1e-9)}
    result = fit(model, {"r": [1, 3]}, response="r", params=params, starts=1)
    assert result.params == pytest.approx({"mean": 2, "sd": 1}, 1e-5) and len(calls) < 600


def test_a_slanting_ridge_is_climbed_in_few_calls():
    calls = []

    def cubic(a, b, c, d):
        calls.append(a)
        return expit(np.polyval([a, b, c, d], (X + 6) / 6))

    truth = {"a": 1, "b": -2, "c": 1, "d": 0.5}
    result, best = fitted(cubic, truth, dict.fromkeys(truth, (-5, 5)))
    assert result.log_likelihood == pytest.approx(best, abs=0.01) and len(calls) < 800
