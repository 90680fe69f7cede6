"""One factor of a table: non-negative numbers over named axes, to a power, kept as logarithms."""

from collections.abc import Mapping, Sequence

import numpy as np

from grice.lazy import lazy
from grice.maths import logspace
from grice.maths.arrays import Array, is_jax
from grice.maths.axes import Axes, Axis, Coding, canonical
from grice.maths.kernel import Base
from grice.maths.logspace import IMPOSSIBLE, LARGEST


class Factor:
    """exp(power · base), where a Boolean base stands for 1 and 0 and is its own power.

    Raising a factor to a power copies nothing, so every level of a game can share one base.
    """

    def __init__(self, axes: Axes, base: Base | Array, power: float = 1.0) -> None:
        self.axes = axes
        self.base = base if isinstance(base, Base) else Base(base)
        self.power = power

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

    @lazy
    def support(self) -> "Factor":
        """1 where this factor is positive and 0 elsewhere."""
        return Factor(self.axes, self.base.support)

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
        return self if self.base.boolean else Factor(self.axes, logspace.reciprocal(self.logs))

    def select(self, index: Mapping[Axis, int]) -> "Factor":
        """The slice at the given positions."""
        axes = tuple([axis for axis in self.axes if axis not in index])
        if len(axes) == len(self.axes):
            return self
        where = tuple([index.get(axis, slice(None)) for axis in self.axes])
        return Factor(axes, self.base.array[where], self.power)

    def substitute(self, coding: Coding) -> "Factor":
        """The same factor over the axes that `coding` makes one of its own from."""
        if coding.axis not in self.axes:
            return self
        return Factor(*coding.gather(self.base.array, self.axes), self.power)


def weights_factor(axes: Axes, weights: Array) -> Factor:
    """A factor from plain weights: Boolean if it can be, since that is much cheaper."""
    if not is_jax(weights) and (weights.dtype == bool or ((weights == 0) | (weights == 1)).all()):
        return Factor(axes, weights.astype(bool, copy=False))
    return Factor(axes, logspace.log(weights))


def logs_factor(axes: Axes, logs: Array) -> Factor:
    """A factor from logarithms: Boolean if it can be."""
    if not is_jax(logs) and not np.any(logspace.finite(logs)):
        return Factor(axes, logs != IMPOSSIBLE)
    return Factor(axes, logs)
