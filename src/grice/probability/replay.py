"""Telling when a stochastic function, given the same draws, does something else than before."""

import dataclasses
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from enum import Enum
from math import isclose
from numbers import Number
from typing import Any
lazy import random

import numpy as np

from grice.errors import GriceError
from grice.maths.arrays import Array, is_jax
from grice.probability.dist import Dist, as_dist
from grice.probability.values import Value


def unfaithful(what: str) -> GriceError:
    return GriceError(
        f"Given the same draws, a stochastic function did not run as before: {what}. It must draw "
        "only through sample, not with random or NumPy, and keep nothing from one run to the next. "
        "For a draw that should persist, use grice.mem in place of functools.cache."
    )


def offers_same(source: Any, before: Any, dist: Dist) -> bool:
    """Whether `sample` could be drawing again from `dist`, which it made from `before`."""
    kind = type(source)
    if source is before and isinstance(source, Iterator):
        return True
    if kind is type(before) and kind in (list, dict, tuple, range):
        with suppress(TypeError, ValueError):  # it may hold arrays, or traced numbers
            if source == before:
                return True
    now = source if kind is Dist else as_dist(source, "sample")
    if is_jax(now.logs) or is_jax(dist.logs):
        return len(now.logs) == len(dist.logs)
    if now.outcomes == dist.outcomes:
        return True
    return now == dist if all(map(_is_data, dist.support)) else len(now) == len(dist)


def same_result(now: tuple[Value, Array], before: tuple[Value, Array]) -> bool:
    """Whether two runs could have returned the same value with the same log weight."""
    (value, score), (old_value, old_score) = now, before
    if not (is_jax(score) or is_jax(old_score) or isclose(score, old_score, abs_tol=1e-9)):
        return False
    return not (_is_data(value) and _is_data(old_value)) or bool(value == old_value)


def _is_data(value: Value) -> bool:
    """Whether a value is known to equal one that is made again in the same way, as no lambda is."""
    if value is None or isinstance(value, str | int | bytes | Enum):
        return True
    if isinstance(value, float | Number):
        return bool(value == value)
    if isinstance(value, tuple | list | frozenset):
        return all(map(_is_data, value))
    if isinstance(value, Mapping):
        return all(map(_is_data, value.items()))
    if isinstance(value, Dist):
        return not is_jax(value.logs) and all(map(_is_data, value))
    if dataclasses.is_dataclass(value) and type(value).__eq__ is not object.__eq__:
        return all(_is_data(getattr(value, field.name)) for field in dataclasses.fields(value))
    return False


def generator_states() -> Sequence[object]:
    """The states of Python's and NumPy's shared random number generators."""
    states: list[object] = [random.getstate()]
    if "numpy.random" in sys.modules:
        parts = np.random.get_state(legacy=False)["state"].values()  # noqa: NPY002
        states += [part.tobytes() if isinstance(part, np.ndarray) else part for part in parts]
    return states
