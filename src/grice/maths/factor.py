"""One factor of a table: non-negative numbers over named axes, to a power."""

from collections.abc import Mapping, Sequence

import numpy as np

from grice.maths import logspace
from grice.maths.arrays import Array, is_jax
from grice.maths.axes import Axes, Axis, Coding, Rows, align, as_rows, canonical, cells, shape
from grice.maths.einsum import Operand
from grice.maths.forms import Logs, Truths, Weights
from grice.maths.logspace import LARGEST
from grice.maths.parallel import BLOCK
from grice.maths.repeated import Repeated
from grice.maths.storage import RANGE, Storage


class Factor:
    """base ** power. A plain array as the base holds truth values or logarithms.

    Raising a factor to a power copies nothing, so every level of a game can share one base.
    """

    __slots__ = ("axes", "base", "power")

    def __init__(self, axes: Axes, base: Storage | Array, power: float = 1.0) -> None:
        self.axes, self.power = axes, power
        if not isinstance(base, Storage):
            base = Truths(base) if base.dtype == bool else Logs(base)
        self.base: Storage = base

    @staticmethod
    def over(axes: Sequence[Axis], array: Array) -> "Factor":
        """A factor from logarithms or truth values whose axes come in any order."""
        return Factor(*canonical(array, axes))

    @property
    def span(self) -> float:
        """The width of the range that holds 0 and the finite logarithms."""
        return self.power * self.base.span

    @property
    def logs(self) -> Array:
        return self.base.logs if self.power == 1 else self.base.logs * self.power

    @property
    def support(self) -> "Factor":
        """1 where this factor is positive and 0 elsewhere."""
        return self if self.base.boolean else Factor(self.axes, self.base.support)

    def rows(self, inner: Axes) -> Rows:
        """The kernel, with a row over `inner` for each position on the other axes."""

        def make() -> Rows:
            return as_rows(self.base.kernel(self.power), self.axes, inner)

        return self.base.derived(("rows", self.axes, inner), make) if self.power == 1 else make()

    def __pow__(self, power: Array) -> "Factor":
        """0 to any power is 0."""
        if self.base.boolean:
            return self
        if not is_jax(power):
            if power == 0:
                return self.support
            combined = self.power * float(power)
            if 1 / LARGEST < combined < LARGEST / max(self.base.span, 1):
                return Factor(self.axes, self.base, combined)
        return Factor(self.axes, logspace.scale(self.logs, power))

    def reciprocal(self) -> "Factor":
        """1/x, with 1/0 taken as 0."""
        if self.base.boolean:
            return self
        if isinstance(self.base, Weights) and self.power == 1 and self.span <= RANGE:
            return Factor(self.axes, self.base.reciprocal())
        return Factor(self.axes, logspace.reciprocal(self.logs))

    def select(self, index: Mapping[Axis, int]) -> "Factor":
        """The slice at the given positions."""
        axes = tuple([axis for axis in self.axes if axis not in index])
        if len(axes) == len(self.axes):
            return self
        where = tuple([index.get(axis, slice(None)) for axis in self.axes])
        return Factor(axes, self.base.select(where), self.power)

    def substitute(self, coding: Coding) -> "Factor":
        """The same factor over the axes that `coding` makes one of its own from."""
        if coding.axis not in self.axes:
            return self
        target = coding.target(self.axes)
        apart = len(target) == len(self.axes) - 1 + len(coding.parents)
        plain = not (self.base.jax or isinstance(self.base, Repeated))
        if apart and plain and cells(target) > max(BLOCK, self.base.size):
            return Factor(target, Repeated(self.base, self.axes, coding), self.power)
        base = self.base.rearranged(lambda array: coding.gather(array, self.axes)[1])
        return Factor(target, base, self.power)


def on_jax(factors: Sequence[Factor]) -> bool:
    return True in [factor.base.jax for factor in factors]


def in_range(factors: Sequence[Factor]) -> bool:
    """Whether ordinary numbers have the range for their product."""
    return sum([factor.power * factor.base.span for factor in factors]) <= RANGE


def cancels(factors: Sequence[Factor]) -> bool:
    """Whether large logarithms could offset each other, which takes two of them."""
    return sum(sorted([factor.span for factor in factors])[:-1]) > RANGE


def operands(factors: Sequence[Factor]) -> list[Operand]:
    """The factors' kernels, with those over the same axes multiplied together."""
    merged: dict[Axes, Array] = {}
    apart = []
    for factor in factors:
        axes, kernel = factor.axes, factor.base.kernel(factor.power)
        if isinstance(factor.base, Repeated):
            apart.append((axes, kernel))
        else:
            merged[axes] = merged[axes] * kernel if axes in merged else kernel
    return [*merged.items(), *apart]


def kernel_product(factors: Sequence[Factor], axes: Axes) -> Array:
    """The product of the factors' kernels, as a new contiguous array over those axes."""
    product = np.ones(shape(axes))
    for own, kernel in operands(factors):
        product *= align(kernel[...], own, axes)
    return product


def weights_factor(axes: Axes, weights: Array) -> Factor:
    """A factor from plain weights: Boolean if it can be, since that is much cheaper."""
    if is_jax(weights):
        return Factor(axes, logspace.log(weights))
    weights = compress(weights)
    return Factor(axes, weights if weights.dtype == bool else Weights(weights))


def logs_factor(axes: Axes, logs: Array) -> Factor:
    """A factor from logarithms: Boolean if it can be."""
    factor = Factor(axes, logs)
    return factor.support if factor.span == 0 else factor


def compress(numbers: Array) -> Array:
    """The same numbers, as truth values if all are 0 or 1."""
    if numbers.dtype == bool:
        return numbers
    parts = (numbers.flat[:64], numbers)
    return numbers != 0 if all(((part == 0) | (part == 1)).all() for part in parts) else numbers
