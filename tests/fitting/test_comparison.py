"""Evidence against closed forms and quadrature, and the table of models."""

from math import inf, log

import numpy as np
import pytest
from fitting.urn import ALPHA, BEST, PICKED, PICKS, hearer, square
from scipy import stats
from scipy.integrate import quad
from scipy.special import betaln

from grice import Dist, GriceError, fit
from grice.fitting import Parameter, compare


def tosses(model, heads, tails, **params):
    data = {"heads": [True, False], "n": [heads, tails]}
    return fit(model, data, response="heads", count="n", params=params)


def agrees(evidence, expected, most_error):
    return abs(evidence.log - expected) < 4 * evidence.error < 4 * most_error


@pytest.mark.parametrize(("heads", "tails"), [(7, 3), (40, 0), (600_000, 400_000)])
@pytest.mark.parametrize(("prior", "a", "b"), [((0, 1), 1, 1), (stats.beta(3, 5), 3, 5)])
def test_the_evidence_for_a_coin_is_a_beta_function(heads, tails, prior, a, b):
    evidence = tosses(lambda p: p, heads, tails, p=prior).evidence(1024)
    assert agrees(evidence, betaln(heads + a, tails + b) - betaln(a, b), 0.02)
    assert evidence.means["p"] == pytest.approx((heads + a) / (heads + tails + a + b), abs=0.003)


def test_the_evidence_counts_both_of_two_peaks():
    evidence = tosses(lambda x: x * x, 700, 300, x=(-1, 1)).evidence(1024)
    assert agrees(evidence, betaln(700.5, 301) - log(2), 0.02)


def test_the_evidence_follows_a_ridge():
    peak = 70 * log(0.7) + 30 * log(0.3)
    area = quad(lambda p: -log(p) * np.exp(70 * log(p) + 30 * log(1 - p) - peak), 0, 1)[0]
    evidence = tosses(lambda a, b: a * b, 70, 30, a=(0, 1), b=(0, 1)).evidence(2048)
    assert agrees(evidence, peak + log(area), 0.05)


def test_evidence_that_cannot_be_had_is_refused():
    with pytest.raises(GriceError, match="proper prior, but 'alpha'"):
        fit(hearer, PICKS, **PICKED, params={"alpha": (0, inf)}).evidence()
    many = tosses(lambda p: p.mean(), 70, 30, p=Parameter((0, 1), shape=25))
    with pytest.raises(GriceError, match="cannot be estimated reliably: in 25 dimensions"):
        many.evidence(256)


def test_one_table_ranks_several_fits():
    def likelihood(alpha):
        return square(alpha) ** 70 * (1 - square(alpha)) ** 30

    fits = {
        "fixed": fit(hearer, PICKS, **PICKED, params={"alpha": 0}),
        "free": fit(square_or_circle, PICKS, **PICKED, params=ALPHA),
    }
    table = compare(fits, by=["AIC", "evidence"]).to_pandas()
    assert list(table.index) == ["free", "fixed"] and list(table.parameters) == [1, 0]
    assert table["ΔAIC"].tolist() == pytest.approx([0, 200 * log(2) - 2 + 2 * BEST])
    expected = [log(quad(likelihood, 0, 10, epsabs=0)[0] / 10), -100 * log(2)]
    assert table["log evidence"].tolist() == pytest.approx(expected, abs=0.01)
    assert table["log Bayes factor"].tolist() == pytest.approx([0, np.diff(expected)[0]], abs=0.01)


def square_or_circle(alpha):
    return Dist({"Blue Square": square(alpha), "Blue Circle": 1 - square(alpha)})


def test_only_fits_to_the_same_responses_are_compared():
    first = fit(hearer, PICKS, **PICKED, params={"alpha": 1})
    second = fit(hearer, {**PICKS, "n": [30, 70]}, **PICKED, params={"alpha": 1})
    with pytest.raises(GriceError, match="not fitted to the same rows"):
        compare({"first": first, "second": second})
    with pytest.raises(GriceError, match="Did you mean 'evidence'"):
        compare({"first": first}, by="evidenc")
    with pytest.raises(GriceError, match="Name the results"):
        compare([first, second])
