"""Double-doubles, against balls."""

from fractions import Fraction

import numpy as np
import pytest
from flint import arb, ctx, fmpq

from grice.maths import doubles


@pytest.fixture(autouse=True)
def digits():
    with ctx.workprec(300):
        yield


def balls(rows):
    return np.frompyfunc(lambda high, low: arb(high) + arb(low), 2, 1)(*rows[:2])


def each(name, numbers):
    return np.frompyfunc(getattr(arb, name), 1, 1)(numbers)


def assert_within(errors, bound):
    assert np.abs(errors).astype(float).max() <= bound


def drawn(random, size, shape):
    return doubles.add([random.uniform(-size, size, shape)], [random.normal(0, size / 1e16, shape)])


@pytest.mark.parametrize("size", [1e-9, 1e-4, 1, 30, 600])
def test_each_operation_has_the_digits_that_it_promises(size):
    random = np.random.default_rng(0)
    x, y = drawn(random, size, (90, 100)), drawn(random, size, 100)
    assert_within(balls(doubles.add(x, y)) - (balls(x) + balls(y)), 2**-103 * size)
    assert_within(balls(doubles.multiply(x, y)) / (balls(x) * balls(y)) - 1, 2**-103)
    weights = doubles.exp(x)
    assert_within(balls(weights) / each("exp", balls(x)) - 1, 2**-91)
    assert_within(balls(doubles.log(weights)) - each("log", balls(weights)), 2**-91)


@pytest.mark.parametrize("weights", [[5e-324, 1e-300, 0.3, 1, 1e308], [Fraction(1, 3), 10**400, 7]])
def test_logarithms_of_numbers_of_any_size(weights):
    true = [arb(fmpq(*weight.as_integer_ratio())).log() for weight in weights]
    assert_within(balls(doubles.log_of(np.array(weights))) - true, 2**-90)


@pytest.mark.parametrize("spread", [1, 5, 40])
def test_long_sums_keep_their_digits(spread):
    random = np.random.default_rng(spread)
    mask, x = random.random((20, 500)) < 0.02, doubles.exp(drawn(random, spread, 500))
    true = (mask * balls(x)).sum(axis=1)
    _, sums, error = doubles.dot(lambda x: (None, x @ mask.T), [x], 500, float(true.min()))
    assert_within(balls(sums) / true - 1, doubles.ACCURACY)
    assert_within(balls(sums) - true, error + 2**-103 * float(true.max()))

    y = drawn(random, 1, (20, 500))
    _, sums, error = doubles.dot(lambda y, x: (None, (y * x[:, None]).sum(2)), [y, x], 500, x.max())
    assert_within(balls(sums) - balls(y) @ balls(x), error)
    assert error <= doubles.ACCURACY * x.max()


def test_tangents_follow_the_derivative():
    x = np.array([2.0, 0.0, 1.0, -3.0])
    result = doubles.log(doubles.add(doubles.multiply(x, doubles.exp(x)), [1.0]))
    slope = 3 * np.e**2 / (2 * np.e**2 + 1)
    assert result[2:] == pytest.approx([slope, -3 * slope], rel=1e-14)
