"""Assertions that several test files share."""

import pytest


def assert_dist(dist, expected):
    """The same possible values, with the same probabilities to 1e-9."""
    found = dict(dist.items())
    assert set(found) == set(expected)
    for value, probability in expected.items():
        assert found[value] == pytest.approx(probability, rel=0, abs=1e-9), value
