"""A user's values and priors as JSON, from which they come back without running any code."""

import sys
from collections.abc import Callable, Mapping, Set
from contextlib import suppress
from dataclasses import fields
from datetime import date, datetime, time
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from importlib import import_module
from math import isfinite
from typing import Any

import numpy as np
lazy import jax
lazy from scipy import stats

from grice.fitting.parameters import Estimates, Parameter
from grice.maths.arrays import is_jax
from grice.probability.dist import Dist
from grice.probability.domain import Domain
from grice.probability.values import Record
from grice.sheets import label


class Unsaved(str):
    """What is left of an object that a file cannot hold, such as a function: its label."""

    __slots__ = ()


def encode(value: Any) -> Any:
    """Plain values stand for themselves, and any other is a dict of one tag and its parts."""
    if isinstance(value, np.generic) and value.dtype.kind in "biufU":
        value = value.item()
    if isinstance(value, Enum | Unsaved):
        return {"unsaved": label(value)}
    if value is None or isinstance(value, bool | int | str):
        return value
    if isinstance(value, float):
        return value if isfinite(value) else {"float": repr(value)}
    if isinstance(value, list):
        return list(map(encode, value))
    if isinstance(value, np.ndarray) or is_jax(value):
        array = np.asarray(value)
        if array.dtype.kind in "biuf":
            return {"array": [array.dtype.kind, list(array.shape), encode(array.ravel().tolist())]}
    for tag, kind in _TEXTS.items():
        if isinstance(value, kind):
            return {tag: value.isoformat() if hasattr(value, "isoformat") else str(value)}
    if parts := _parts(value):
        return {parts[0]: encode(list(parts[1]))}
    return {"unsaved": label(value)}


def decode(coded: Any) -> Any:
    if isinstance(coded, list):
        return list(map(decode, coded))
    if not isinstance(coded, dict):
        return coded
    ((tag, parts),) = coded.items()
    if tag in _TEXTS:
        return getattr(_TEXTS[tag], "fromisoformat", _TEXTS[tag])(parts)
    return _MAKERS[tag](decode(parts))


def is_whole(value: Any) -> bool:
    """Whether nothing in a value was lost on its way through a file."""

    def lost(coded: Any) -> bool:
        if isinstance(coded, dict):
            return "unsaved" in coded or any(map(lost, coded.values()))
        return isinstance(coded, list) and any(map(lost, coded))

    return not lost(encode(value))


def _parts(value: Any) -> tuple[str, Any] | None:
    if isinstance(value, Estimates):
        return "estimates", [dict(value), value.by, value.unused, value.fixed]
    if isinstance(value, Mapping):
        return "record" if isinstance(value, Record) else "dict", [[k, value[k]] for k in value]
    if isinstance(value, tuple) and not hasattr(value, "_fields"):
        return "tuple", value
    if isinstance(value, Set):
        return "set", value
    if isinstance(value, range):
        return "range", [value.start, value.stop, value.step]
    if isinstance(value, Dist):
        return "dist", [list(value.domain), np.asarray(value.logs)]
    if isinstance(value, Parameter):
        return "parameter", [getattr(value, field.name) for field in fields(value)]
    library = type(value).__module__
    if library.startswith("scipy.stats") and hasattr(value, "dist"):
        named = type(getattr(sys.modules["scipy.stats"], value.dist.name, None)) is type(value.dist)
        return ("scipy", [value.dist.name, value.args, value.kwds]) if named else None
    if library.startswith("numpyro") and type(value).__name__ in _NUMPYRO:
        names = _NUMPYRO[type(value).__name__]
        return "numpyro", [type(value).__name__, {name: getattr(value, name) for name in names}]
    return None


def _scipy(parts: Any) -> Any:
    name, arguments, keywords = parts
    if not isinstance(family := getattr(stats, name), stats.rv_continuous):
        raise ValueError(f"{name!r} is no distribution")
    return family(*arguments, **keywords)


def _numpyro(parts: Any) -> Any:
    name, keywords = parts
    given = {argument: np.asarray(keywords[argument], float) for argument in _NUMPYRO[name]}
    with suppress(ImportError):
        family = getattr(import_module("numpyro.distributions"), name)
        with jax.enable_x64(True):
            return family(**given)
    return Unsaved(name)


def _array(parts: Any) -> Any:
    kind, shape, numbers = parts
    return np.array(numbers, {"b": bool, "f": float}.get(kind, int)).reshape(shape)


_NUMPYRO = {
    **dict.fromkeys(("Normal", "LogNormal", "Cauchy", "Laplace", "Logistic"), ("loc", "scale")),
    **dict.fromkeys(("HalfNormal", "HalfCauchy"), ("scale",)),
    **dict.fromkeys(("Uniform", "LogUniform"), ("low", "high")),
    **dict.fromkeys(("Gamma", "InverseGamma"), ("concentration", "rate")),
    "Beta": ("concentration1", "concentration0"),
    "Dirichlet": ("concentration",),
    "Exponential": ("rate",),
    "StudentT": ("df", "loc", "scale"),
}
_TEXTS: dict[str, Any] = {
    "datetime": datetime,
    "date": date,
    "time": time,
    "fraction": Fraction,
    "decimal": Decimal,
}
_MAKERS: dict[str, Callable[[Any], Any]] = {
    "unsaved": Unsaved,
    "float": float,
    "array": _array,
    "tuple": tuple,
    "set": frozenset,
    "dict": dict,
    "record": Record,
    "range": lambda parts: range(*parts),
    "estimates": lambda parts: Estimates.of(*parts),
    "dist": lambda parts: Dist.of(Domain(parts[0]), parts[1]),
    "parameter": lambda parts: Parameter(
        **dict(zip((field.name for field in fields(Parameter)), parts, strict=True))
    ),
    "scipy": _scipy,
    "numpyro": _numpyro,
}
