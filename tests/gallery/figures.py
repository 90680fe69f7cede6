"""The original programs' answers, and what it is to agree with them.

Each file in expected/ names its source. A value that a distribution omits has probability 0.
"""

import json
from pathlib import Path

import pytest

from grice import Record


def load(name):
    return json.loads((Path(__file__).parent / "expected" / f"{name}.json").read_text("utf-8"))


def frozen(value):
    """A JSON value as one of grice's: a list is a tuple, and an object is a record."""
    if isinstance(value, dict):
        return Record({field: frozen(part) for field, part in value.items()})
    return tuple(map(frozen, value)) if isinstance(value, list) else value


def assert_matches(dist, rows):
    """The same values are possible, and each probability is right to nine digits."""
    expected = {frozen(value): probability for value, probability in rows}
    assert dict(dist.items()) == pytest.approx(expected, rel=1e-9, abs=0)
