"""What is known of a parameter before the data: bounds, or a distribution."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from math import inf, prod
from typing import Any

import numpy as np
lazy import jax
lazy from numpyro.distributions import biject_to, constraints

from grice.errors import GriceError, brief
from grice.maths.arrays import Array, is_jax, is_traced, namespace
from grice.probability.dist import Dist
from grice.probability.domain import Domain

Shape = tuple[int, ...]
_SHARES, _DECADES = (0, 0.1, 0.55, 0.85, 1), (-8, 0, 1, 2, 6)
"""The share of draws that are kept within each power of ten from 0."""
_VAGUE = 20.0  # a prior whose draws spread wider says little about where to search


@contextmanager
def computing() -> Iterator[None]:
    """JAX's 64 bits, if JAX is in use. A search visits absurd values, so overflow is no news."""
    with np.errstate(all="ignore"):
        if "jax" in sys.modules:
            with jax.enable_x64(True):
                yield
        else:
            yield


class Prior(ABC):
    """A continuous prior over values of some `shape`, each given by coordinates in a box.

    Its methods take and give several values at once, along the first axis.
    """

    shape: Shape
    low: Array
    high: Array
    proper = True

    def value(self, coordinates: Array) -> Array:
        return coordinates.reshape(len(coordinates), *self.shape)

    def coordinates(self, values: Array) -> Array:
        return values.reshape(len(values), -1)

    def log_volume(self, coordinates: Array) -> Array:
        """What to add to `logs` for the log density of the coordinates."""
        return 0.0

    @abstractmethod
    def logs(self, values: Array) -> Array:
        """The log density."""

    @abstractmethod
    def sample(self, seed: Array, count: int) -> Array:
        """Values drawn from the prior, if it is proper."""

    def location(self) -> tuple[Array, Array] | None:
        """Roughly the middle and the spread of the unbounded coordinates, if they are known."""
        return None

    def draw(self, generator: np.random.Generator, count: int) -> Array:
        """Coordinates worth trying: a little wider than the prior, and some at all scales.

        They are not the prior's own draws, since JAX takes seconds to compile some samplers.
        """
        anywhere = _at_all_scales(self.low, self.high, generator, count)
        if not self.proper or (location := self.location()) is None:
            return anywhere
        middle, spread = map(np.asarray, location)
        drawn = self.bounded(generator.logistic(middle, 0.8 * spread, anywhere.shape))[0]
        vague = np.ptp(np.quantile(drawn, [0.25, 0.75], axis=0), axis=0) > _VAGUE
        stuck = ~((drawn - self.low > 1e-8) & (self.high - drawn > 1e-8))
        strays = generator.random((count, 1)) < np.where(vague, 0.5, 0.1)
        return np.where(stuck | strays, anywhere, drawn)

    def bounded(self, free: Array) -> tuple[Array, Array]:
        """Coordinates in the box from unbounded ones, and the logarithm of each one's slope."""
        xp = namespace(free, self.low, self.high)
        low, high, below, above = self._ends()
        if xp is np or not is_jax(below):
            if not (below | above).any():
                return free, 0.0 * free
            if (below & ~above).all():
                return low + xp.exp(free), free
        both, one = below & above, below != above
        logs = -xp.logaddexp(0.0, -free), -xp.logaddexp(0.0, free)
        width, far = xp.where(both, high - low, 1.0), xp.exp(xp.where(one, free, 0.0))
        ended = xp.where(below, low + far, high - far)
        return (
            xp.where(both, low + width * xp.exp(logs[0]), xp.where(one, ended, free)),
            xp.where(both, xp.log(width) + logs[0] + logs[1], xp.where(one, free, 0.0)),
        )

    def unbounded(self, coordinates: Array) -> Array:
        """The inverse of `bounded`, for which a point on a bound lies just inside it."""
        xp = namespace(coordinates, self.low, self.high)
        low, high, below, above = self._ends()
        least = 1e-9 * xp.where(below & above, high - low, 1.0)
        up = xp.log(xp.where(below, xp.maximum(coordinates - low, least), 1.0))
        down = xp.log(xp.where(above, xp.maximum(high - coordinates, least), 1.0))
        return xp.where(below, up - down, xp.where(above, down, coordinates))

    def _ends(self) -> tuple[Array, Array, Array, Array]:
        """The bounds, with 0 for an infinite one, and which of them are finite."""
        xp = namespace(self.low, self.high)
        below, above = xp.isfinite(self.low), xp.isfinite(self.high)
        return xp.where(below, self.low, 0.0), xp.where(above, self.high, 0.0), below, above

    def _flat(self, number: Array) -> Array:
        xp = namespace(number)
        return xp.broadcast_to(xp.asarray(number, float), self.shape).ravel()

    def _about(self, middle: Array, sd: Array) -> tuple[Array, Array]:
        """`location`, from the middle and the spread of the values."""
        centre = self.unbounded(self._flat(middle))
        xp = namespace(centre, sd)
        spread = self._flat(sd) * xp.exp(-self.bounded(centre)[1])
        usable = xp.isfinite(centre) & xp.isfinite(spread)
        return xp.where(usable, centre, 0.0), xp.where(usable, spread, 1.0)


class Bounds(Prior):
    """Uniform between bounds."""

    def __init__(self, bounds: Any, shape: Shape) -> None:
        try:
            low, high = (
                np.asarray(end if bound is None else bound, float)
                for bound, end in zip(bounds, (-inf, inf), strict=True)
            )
            self.shape = np.broadcast_shapes(low.shape, high.shape, shape)
        except TypeError, ValueError:
            if any(map(is_traced, bounds)):
                raise GriceError("give Uniform(low, high) for bounds that vary.") from None
            raise GriceError(
                f"{brief(bounds)} is not a pair of bounds, (low, high). For a vector give "
                "Parameter((low, high), shape=n); to fix one, a NumPy array."
            ) from None
        self.low, self.high = self._flat(low), self._flat(high)
        if not (self.low < self.high).all():
            raise GriceError(
                f"in {brief(bounds)} the lower bound must come first and lie below the upper. To "
                "fix a parameter, give just its value."
            )
        widths = self.high - self.low
        self.proper = bool(np.isfinite(widths).all())
        self._log = -np.log(widths[np.isfinite(widths)]).sum()

    def logs(self, values: Array) -> Array:
        return np.full(len(values), self._log)

    def sample(self, seed: Array, count: int) -> Array:
        generator = np.random.default_rng(seed)
        return self.value(generator.uniform(self.low, self.high, (count, len(self.low))))


class SciPyPrior(Prior):
    """A frozen continuous distribution of `scipy.stats`."""

    def __init__(self, distribution: Any, shape: Shape) -> None:
        self.distribution = distribution
        low, high = distribution.support()
        self.shape = np.broadcast_shapes(np.shape(low), shape)
        self.low, self.high = self._flat(low), self._flat(high)
        if not (self.low < self.high).all():
            raise GriceError("the distribution's own parameters are not valid.")

    def logs(self, values: Array) -> Array:
        return self.distribution.logpdf(values).reshape(len(values), -1).sum(axis=1)

    def sample(self, seed: Array, count: int) -> Array:
        return self.distribution.rvs((count, *self.shape), np.random.default_rng(seed))

    def location(self) -> tuple[Array, Array]:
        lower, middle, upper = map(self.distribution.ppf, (0.16, 0.5, 0.84))
        return self._about(middle, (upper - lower) / 2)


class NumPyroPrior(Prior):
    """A continuous distribution of NumPyro, each of whose numbers lies in an interval."""

    def __init__(self, distribution: Any, shape: Shape) -> None:
        self.distribution = distribution
        self.shape = np.broadcast_shapes(distribution.shape(), shape)
        support, inner = _support(distribution), distribution
        while inner is not None:
            self.proper &= type(inner).__name__ not in ("ImproperUniform", "MaskedDistribution")
            inner = getattr(inner, "base_dist", None)
        ends = getattr(support, "lower_bound", -inf), getattr(support, "upper_bound", inf)
        self.low, self.high = (self._flat(e if is_traced(e) else np.asarray(e)) for e in ends)

    def logs(self, values: Array) -> Array:
        return self.distribution.log_prob(values).reshape(len(values), -1).sum(axis=1)

    def sample(self, seed: Array, count: int) -> Array:
        key = jax.random.key(seed)
        batch = self.shape[: len(self.shape) - self.distribution.event_dim]
        return self.distribution.expand(batch).sample(key, (count,))

    def location(self) -> tuple[Array, Array] | None:
        inner = self.distribution
        while type(inner).__name__ in ("Independent", "ExpandedDistribution"):
            inner = inner.base_dist
        if type(inner).__name__ in ("Normal", "StudentT", "Cauchy", "LogNormal"):
            return self._flat(inner.loc), self._flat(inner.scale)
        with suppress(NotImplementedError):
            if type(inner).__name__ != "HalfCauchy":  # which has no mean
                return self._about(inner.mean, inner.variance**0.5)
        with suppress(NotImplementedError, ImportError):
            return self._about(inner.icdf(0.5), (inner.icdf(0.84) - inner.icdf(0.16)) / 2)
        return None


class SimplexPrior(NumPyroPrior):
    """Weights that add up to 1. Each coordinate is a weight's share of what the earlier ones left,
    so that a weight of 0 is on a bound."""

    def __init__(self, distribution: Any, shape: Shape) -> None:
        super().__init__(distribution, shape)
        size = prod(self.shape[:-1]) * (self.shape[-1] - 1)
        self.low, self.high = np.zeros(size), np.ones(size)

    def value(self, coordinates: Array) -> Array:
        shares, left = self._stick(coordinates)
        return namespace(left).concatenate([shares * left[..., :-1], left[..., -1:]], axis=-1)

    def coordinates(self, values: Array) -> Array:
        left = np.cumsum(values[..., ::-1], axis=-1)[..., :0:-1]
        shares = np.where(left > 0, values[..., :-1] / np.where(left > 0, left, 1), 0.5)
        return shares.reshape(len(values), -1)

    def log_volume(self, coordinates: Array) -> Array:
        left = self._stick(coordinates)[1][..., :-1]
        return namespace(left).log(left).reshape(len(left), -1).sum(axis=1)

    def location(self) -> tuple[Array, Array]:
        even = -np.log(np.arange(self.shape[-1] - 1, 0, -1))
        return np.resize(even, len(self.low)), np.ones(len(self.low))

    def _stick(self, coordinates: Array) -> tuple[Array, Array]:
        xp = namespace(coordinates)
        shares = coordinates.reshape(len(coordinates), *self.shape[:-1], -1)
        kept = xp.concatenate([xp.ones_like(shares[..., :1]), 1 - shares], axis=-1)
        return shares, xp.cumprod(kept, axis=-1)


class TransformedPrior(NumPyroPrior):
    """On any other support, such as correlation matrices. The coordinates are NumPyro's."""

    def __init__(self, distribution: Any, shape: Shape) -> None:
        super().__init__(distribution, shape)
        self._transform = biject_to(distribution.support)
        self._free = self._transform.inverse_shape(self.shape)
        self.low, self.high = (np.full(prod(self._free), end) for end in (-inf, inf))

    def value(self, coordinates: Array) -> Array:
        return self._transform(coordinates.reshape(-1, *self._free))

    def coordinates(self, values: Array) -> Array:
        return np.reshape(self._transform.inv(values), (len(values), -1))

    def log_volume(self, coordinates: Array) -> Array:
        free = coordinates.reshape(-1, *self._free)
        logs = self._transform.log_abs_det_jacobian(free, self._transform(free))
        return logs.reshape(len(free), -1).sum(axis=1)

    def location(self) -> tuple[Array, Array]:
        return np.zeros(len(self.low)), np.ones(len(self.low))


class Categorical:
    """A prior over finitely many `values`: one `Dist`, or one for each level."""

    def __init__(self, dists: Sequence[Dist]) -> None:
        self.dists = dists
        self.values = Domain.unique([value for dist in dists for value in dist.domain])

    def logs(self, values: Domain) -> Array:
        """The log probability of each of these values, over [level, value]."""
        rows = []
        for dist in self.dists:
            if dist.domain.values == values.values:
                rows.append(dist.logs)
                continue
            if strangers := [value for value in dist.domain if values.find(value) is None]:
                raise GriceError(
                    f"its prior lists {brief(strangers[0])} only at times. List the same values "
                    "always, with weight 0 where need be."
                )
            places = [-1 if (at := dist.domain.find(v)) is None else at for v in values]
            rows.append(namespace(dist.logs).append(dist.logs, -inf)[np.array(places)])
        return namespace(*rows).stack(rows)


def read_prior(spec: Any, shape: Shape) -> Prior | Categorical | None:
    """The prior that a specification gives, or None if it is a fixed value."""
    if isinstance(spec, Dist):
        if shape:
            raise GriceError("a Dist takes no shape. Give by=, or a parameter for each number.")
        return Categorical([spec])
    try:
        if isinstance(spec, tuple | list):
            return Bounds(spec, shape)
        if hasattr(spec, "log_prob") and not isinstance(spec, type):
            return _from_numpyro(spec, shape)
        if hasattr(spec, "logpdf") and hasattr(spec, "dist"):
            return SciPyPrior(spec, shape)
    except ValueError as error:
        raise GriceError(f"its prior does not fit the shape {shape}: {error}") from None
    if type(spec).__module__.startswith(("scipy.stats", "numpyro")) or isinstance(spec, type):
        raise GriceError(
            "a prior is a Dist, or a continuous distribution with its own parameters filled in, "
            "such as scipy.stats.gamma(2) or numpyro.distributions.Gamma(2, 1)."
        )
    return None


def _from_numpyro(distribution: Any, shape: Shape) -> Prior:
    if distribution.support.is_discrete:
        raise GriceError("NumPyro's prior must be continuous. For a discrete one, give a Dist.")
    distribution = jax.tree.map(_widen, distribution)
    support = _support(distribution)
    if isinstance(support, type(constraints.simplex)):
        return SimplexPrior(distribution, shape)
    return (TransformedPrior if support.event_dim else NumPyroPrior)(distribution, shape)


def _support(distribution: Any) -> Any:
    support = distribution.support
    while hasattr(support, "base_constraint"):
        support = support.base_constraint
    return support


def _widen(leaf: Any) -> Any:
    """A distribution made before 64 bits were turned on holds float32."""
    return np.asarray(leaf, float) if getattr(leaf, "dtype", None) == np.float32 else leaf


def _at_all_scales(low: Array, high: Array, generator: np.random.Generator, count: int) -> Array:
    """A Latin hypercube. Wide bounds say little, so most draws stay nearer 0, at all scales."""
    strata = generator.permuted(np.tile(np.arange(count), (len(low), 1)), axis=1).T
    shares = (strata + generator.random((count, len(low)))) / count
    radius = 10 ** np.interp(generator.random((count, 1)), _SHARES, _DECADES)
    whole = (generator.random((count, 1)) < 0.3) & np.isfinite(high - low)
    anchor = np.clip(0, low, high)
    radius = radius * np.maximum(abs(anchor), 1)
    least = np.where(whole, low, np.maximum(low, anchor - radius))
    most = np.where(whole, high, np.minimum(high, anchor + radius))
    return least + shares * (most - least)
