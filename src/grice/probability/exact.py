"""A distribution whose probabilities are fractions, certified decimals or a claim's unknowns."""

from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from grice.errors import ZeroProbabilityError, brief
from grice.maths.arrays import Array
from grice.maths.axes import Axis, Coding
from grice.maths.logspace import IMPOSSIBLE, vanishes
from grice.maths.product import Product
from grice.probability.dist import Dist, Weighted, as_dist
from grice.probability.domain import Domain
from grice.probability.events import Event
from grice.probability.numbers import Kind, vector
from grice.probability.values import Value
from grice.sheets import ExactProbability, Probability


class ExactDist(Dist):
    """A `Dist` that keeps its formula. Each question is another formula, with no rounding.

    `shares` are the probabilities, over an `axis` that has a position for each value.
    """

    def __init__(
        self, domain: Domain, weights: Product, axis: Axis, *names: str, declared: bool = False
    ) -> None:
        self.domain, self.axis, self._declared = domain, axis, declared
        self.shares = weights.normalise([axis])
        self._names = names or Dist._names

    @cached_property
    def axis(self) -> Axis:
        return new_axis(self.domain)

    @cached_property
    def shares(self) -> Product:
        return Product.of((self.axis,), self.weights).normalise([self.axis])

    @cached_property
    def logs(self) -> Array:
        return self.shares.logs((self.axis,), (self.axis,))

    @cached_property
    def weights(self) -> Array:
        return self._numbers

    @cached_property
    def _numbers(self) -> Array:
        return self.shares.numbers((self.axis,))

    @cached_property
    def _scores(self) -> dict[Hashable, float]:
        return {}

    @cached_property
    def possible(self) -> Array:
        return self.shares.possible((self.axis,))

    @cached_property
    def support(self) -> tuple[Value, ...]:
        return tuple([self.domain.values[at] for at in np.flatnonzero(self.possible)])

    def prob(self, event: Event) -> Any:
        return self._score(event).numbers(()).item()

    def score(self, value: Value) -> Any:
        return self._score(value, one=True).amounts(()).item()

    def __contains__(self, value: object) -> bool:
        return bool(self._score(value, one=True).possible(()))

    def given(self, event: Event) -> Dist:
        inside = self._covered(event)
        if not (inside & self.possible).any():
            raise ZeroProbabilityError(f"Cannot condition on {brief(event)}: its probability is 0.")
        return self._reweighted(self._within(inside))

    def jeffrey(self, event: Event, probability: Any) -> Dist:
        (chance,) = vector(
            [probability], Kind.PROBABILITY, lambda _: "The new probability", exact=True
        )
        inside, sides = self._covered(event), []
        for side, weight, word in (
            (inside, chance, "impossible"),
            (~inside, 1 - chance, "certain"),
        ):
            if weight and not (side & self.possible).any():
                raise ZeroProbabilityError(
                    f"Cannot give {brief(event)} probability {probability}: it is {word}."
                )
            sides.append(self._within(side).normalise([self.axis]) * Product.of((), weight))
        return self._reweighted(Product.add(sides))

    def entropy(self) -> Any:
        return self._expected(self.shares).reciprocal().amounts(()).item()

    def kl(self, other: Weighted) -> Any:
        rival = as_dist(other, "kl")
        if not all(value in rival for value in self.support):
            return -IMPOSSIBLE
        axis, weights = weights_of(rival)
        places = np.array([rival.domain.find(value) or 0 for value in self.domain])
        weights = weights.normalise([axis]).substitute(Coding(axis, (self.axis,), places))
        return self._expected(self.shares * weights.reciprocal()).amounts(()).item()

    def items(self) -> list[tuple[Value, Any]]:
        return list(zip(self.support, self._numbers[self.possible].tolist(), strict=True))

    def figures(self, positions: Array) -> list[Probability]:
        return list(map(ExactProbability, self._numbers[positions]))

    def _copy_to(self, copy: Dist) -> None:
        copy.__class__ = ExactDist
        vars(copy).update(domain=self.domain, axis=self.axis, shares=self.shares)

    def _probabilities(self) -> Array:
        return self._numbers

    def _mean(self, numbers: Sequence[Any], entry: Any) -> Any:
        amounts = vector(numbers, Kind.UTILITY, entry, exact=True)
        every = np.zeros(self.axis.size, amounts.dtype)
        every[self.possible] = amounts
        return self._expected(Product.from_log((self.axis,), every)).amounts((), strict=True).item()

    def _modes(self) -> list[Value]:
        best = self.shares.choose((self.axis,), None, Product()).possible((self.axis,))
        return [self.domain.values[at] for at in np.flatnonzero(best)]

    def _at(self, position: int) -> Product:
        return self.shares.select({self.axis: position})

    def _nothing(self) -> Product:
        return self._share(np.zeros(self.axis.size, bool))

    def _share(self, inside: Array) -> Product:
        return self._within(inside).sum([self.axis])

    def _pooled(
        self, domain: Domain, reached: Array, codes: Array, *names: str, declared: bool
    ) -> Dist:
        every, axis = np.zeros(self.axis.size, np.intp), new_axis(domain, self.axis)
        every[reached] = codes
        weights = self.shares.along(Coding(axis, (self.axis,), every)).sum([self.axis])
        return ExactDist(domain, weights, axis, *names, declared=declared)

    def _relabelled(self, domain: Domain) -> Dist:
        return ExactDist(domain, self.shares, self.axis, declared=True)

    def _within(self, inside: Array) -> Product:
        return self.shares * Product.of((self.axis,), inside)

    def _reweighted(self, weights: Product) -> Dist:
        return ExactDist(self.domain, weights, self.axis, *self._names, declared=self._declared)

    def _expected(self, utility: Product) -> Product:
        return utility.expect(self.shares.as_credence((self.axis,)), (self.axis,))


def as_distribution(domain: Domain, weights: Product, axis: Axis, name: str) -> Dist | None:
    """The distribution in proportion to some weights, exact if they are; None if all are 0."""
    if weights.exact:
        return None if weights.vanishes else ExactDist(domain, weights, axis, name, declared=True)
    logs = weights.normalise([axis]).logs((axis,), (axis,))
    return None if vanishes(logs) else Dist.of(domain, logs, name, declared=True)


def new_axis(domain: Domain, other: Axis | None = None) -> Axis:
    """An axis for some values that is not the `other`, nor any variable's."""
    return Axis(len(domain), "the value" + "′" * (other is not None and other.name == "the value"))


def weights_of(dist: Dist) -> tuple[Axis, Product]:
    """Any distribution's weights, over an axis for its values."""
    if isinstance(dist, ExactDist):
        return dist.axis, dist.shares
    axis = new_axis(dist.domain)
    if dist.weights is None:
        return axis, Product.from_log((axis,), dist.logs)
    return axis, Product.of((axis,), dist.weights)
