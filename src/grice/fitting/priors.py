"""What is known of a parameter before the data: bounds, or a distribution from SciPy or NumPyro."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from math import prod
from typing import Any

import numpy as np

from grice.errors import GriceError, brief
from grice.lazy import lazy
from grice.maths.arrays import Array

Shape = tuple[int, ...]
_SHARES, _DECADES = (0, 0.1, 0.55, 0.85, 1), (-8, 0, 1, 2, 6)
"""The share of draws that are kept within each power of ten from 0."""


@contextmanager
def float64() -> Iterator[None]:
    """Turn on JAX's 64 bits for this thread and this block, if JAX is in use."""
    if "jax" in sys.modules:
        with sys.modules["jax"].enable_x64(True):
            yield
    else:
        yield


class Prior(ABC):
    """A prior over values of some `shape`, each given by a flat vector of coordinates in a box."""

    shape: Shape
    low: Array
    high: Array

    def value(self, coordinates: Array) -> Array:
        return coordinates.reshape(self.shape)

    def coordinates(self, value: Array) -> Array:
        return np.broadcast_to(value, self.shape).ravel()

    def slopes(self, coordinates: Array) -> Array:
        """The derivatives of the value, over [coordinate, number of the value]."""
        return np.eye(len(coordinates))

    @abstractmethod
    def logs(self, coordinates: Array) -> Array:
        """Terms that add up to the log density of the value."""

    def log_volume(self, coordinates: Array) -> float:
        """What to add to that for the log density of the coordinates."""
        return 0.0

    @abstractmethod
    def draw(self, generator: np.random.Generator, count: int) -> Array:
        """Coordinates worth trying, over [draw, coordinate]."""

    @abstractmethod
    def for_numpyro(self, name: str) -> Any:
        """The prior as a NumPyro distribution."""


class Bounds(Prior):
    """Uniform between bounds."""

    def __init__(self, bounds: Any, shape: Shape) -> None:
        try:
            low, high = (
                np.asarray(end if bound is None else bound, float)
                for bound, end in zip(bounds, (-np.inf, np.inf), strict=True)
            )
            self.shape = np.broadcast_shapes(low.shape, high.shape, shape)
        except (TypeError, ValueError):
            raise GriceError(
                f"{brief(bounds)} is not a pair of bounds, (low, high). For a vector give "
                "Parameter((low, high), shape=n); to fix one, a NumPy array."
            ) from None
        self.low, self.high = self.coordinates(low), self.coordinates(high)
        if not (self.low < self.high).all():
            raise GriceError(
                f"in {brief(bounds)} the lower bound must come first and lie below the upper. To "
                "fix a parameter, give just its value."
            )

    def logs(self, coordinates: Array) -> Array:
        return -np.log(self.high - self.low)

    def draw(self, generator: np.random.Generator, count: int) -> Array:
        """A Latin hypercube. Wide bounds say little, so most draws stay nearer 0, at all scales."""
        size = len(self.low)
        strata = generator.permuted(np.tile(np.arange(count), (size, 1)), axis=1).T
        shares = (strata + generator.random((count, size))) / count
        radius = 10 ** np.interp(generator.random((count, 1)), _SHARES, _DECADES)
        whole = (generator.random((count, 1)) < 0.3) & np.isfinite(self.high - self.low)
        anchor = np.clip(0, self.low, self.high)
        radius = radius * np.maximum(abs(anchor), 1)
        low = np.where(whole, self.low, np.maximum(self.low, anchor - radius))
        high = np.where(whole, self.high, np.minimum(self.high, anchor + radius))
        return low + shares * (high - low)

    def require_finite(self, name: str, purpose: str) -> None:
        if not np.isfinite(self.high - self.low).all():
            raise GriceError(
                f"{purpose} needs a proper prior, but {name!r} has an infinite bound. Give it "
                "finite bounds or a distribution."
            )

    def for_numpyro(self, name: str) -> Any:
        from numpyro.distributions import Uniform

        self.require_finite(name, "A posterior")
        return Uniform(self.value(self.low), self.value(self.high))


class SciPyPrior(Prior):
    """A frozen continuous distribution of `scipy.stats`."""

    def __init__(self, distribution: Any, shape: Shape) -> None:
        self._distribution = distribution
        low, high = distribution.support()
        self.shape = np.broadcast_shapes(np.shape(low), shape)
        self.low, self.high = self.coordinates(low), self.coordinates(high)
        if not (self.low < self.high).all():
            raise GriceError("the distribution's own parameters are not valid.")

    def logs(self, coordinates: Array) -> Array:
        return np.ravel(self._distribution.logpdf(self.value(coordinates)))

    def draw(self, generator: np.random.Generator, count: int) -> Array:
        return self._distribution.rvs((count, *self.shape), generator).reshape(count, -1)

    def for_numpyro(self, name: str) -> Any:
        raise GriceError(
            f"The prior of {name!r} is SciPy's, which NUTS cannot differentiate. Give the same "
            "distribution from numpyro.distributions, or bounds."
        )


class NumPyroPrior(Prior):
    """A continuous distribution of NumPyro. On a simplex, say, its coordinates are NumPyro's."""

    def __init__(self, distribution: Any, shape: Shape) -> None:
        import jax
        from numpyro.distributions import biject_to

        if distribution.support.is_discrete:
            raise GriceError("the prior must be continuous. Fit each discrete value, and compare.")
        with float64():
            widened = jax.tree.map(_widen, distribution)
            self.shape = np.broadcast_shapes(widened.shape(), shape)
            batch = self.shape[: len(self.shape) - widened.event_dim]
            self._distribution = widened.expand(batch)
            support = widened.support
            while hasattr(support, "base_constraint"):
                support = support.base_constraint
            self._transformed = bool(support.event_dim)
            self._transform = biject_to(widened.support)
        self._free = self._transform.inverse_shape(self.shape) if self._transformed else self.shape
        ends = getattr(support, "lower_bound", -np.inf), getattr(support, "upper_bound", np.inf)
        self.low, self.high = (np.broadcast_to(e, self._free).astype(float).ravel() for e in ends)

    def value(self, coordinates: Array) -> Array:
        return (
            self._call("_value", coordinates) if self._transformed else super().value(coordinates)
        )

    def coordinates(self, value: Array) -> Array:
        if not self._transformed:
            return super().coordinates(value)
        with float64():
            return np.ravel(self._transform.inv(np.broadcast_to(value, self.shape)))

    def slopes(self, coordinates: Array) -> Array:
        with float64():
            jacobian = sys.modules["jax"].jacfwd(self._value)(coordinates.reshape(self._free))
        return np.reshape(jacobian, (-1, len(coordinates))).T

    def logs(self, coordinates: Array) -> Array:
        return self._call("_logs", coordinates)

    def log_volume(self, coordinates: Array) -> float:
        return float(self._call("_log_volume", coordinates)) if self._transformed else 0.0

    def draw(self, generator: np.random.Generator, count: int) -> Array:
        """Draws from the prior; where it cannot be sampled or is transformed, from the box."""
        if not self._transformed:
            with float64(), suppress(NotImplementedError):
                key = sys.modules["jax"].random.key(generator.integers(2**31))
                return np.array(self._distribution.sample(key, (count,))).reshape(count, -1)
            return Bounds((self.low, self.high), ()).draw(generator, count)
        return generator.uniform(-2, 2, (count, prod(self._free)))

    def for_numpyro(self, name: str) -> Any:
        return self._distribution

    def __getstate__(self) -> dict[str, Any]:
        return {name: part for name, part in vars(self).items() if name != "_compiled"}

    def _call(self, method: str, coordinates: Array) -> Array:
        if method not in self._compiled:
            self._compiled[method] = sys.modules["jax"].jit(getattr(self, method))
        with float64():
            return np.asarray(self._compiled[method](coordinates.reshape(self._free)))

    @lazy
    def _compiled(self) -> dict[str, Callable[[Array], Array]]:
        return {}

    def _value(self, free: Array) -> Array:
        return self._transform(free) if self._transformed else free

    def _logs(self, free: Array) -> Array:
        return self._distribution.log_prob(self._value(free)).ravel()

    def _log_volume(self, free: Array) -> Array:
        return self._transform.log_abs_det_jacobian(free, self._value(free)).sum()


def _widen(leaf: Any) -> Any:
    """A distribution made before 64 bits were turned on holds float32."""
    return np.asarray(leaf, float) if getattr(leaf, "dtype", None) == np.float32 else leaf


def read_prior(spec: Any, shape: Shape) -> Prior | None:
    """The prior that a specification gives, or None if it is a fixed value."""
    if isinstance(spec, tuple | list):
        return Bounds(spec, shape)
    if hasattr(spec, "log_prob"):
        return NumPyroPrior(spec, shape)
    if hasattr(spec, "logpdf") and hasattr(spec, "dist"):
        return SciPyPrior(spec, shape)
    if type(spec).__module__.startswith(("scipy.stats", "numpyro")) or isinstance(spec, type):
        raise GriceError(
            "a prior is a continuous distribution with its own parameters filled in, such as "
            "scipy.stats.gamma(2) or numpyro.distributions.Gamma(2, 1)."
        )
    return None
