"""A table kept as a product of factors, and multiplied out only on request.

Bayes' rule and a softmax only multiply, raise to a power and divide by a sum, so they leave the
large factors alone. Read in logarithms, a product is also a sum of utilities.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence

import numpy as np

from grice.maths import logspace
from grice.maths.arrays import Array, blank, namespace
from grice.maths.axes import (
    Axes,
    Axis,
    Coding,
    afford,
    align,
    cells,
    fill,
    shape,
    union,
)
from grice.maths.cells import Cells, SomeCells
from grice.maths.contraction import contract
from grice.maths.exact import multiply, total
from grice.maths.factor import Factor, cancels, in_range, on_jax
from grice.maths.forms import Weights
from grice.maths.groups import MOST_SETTLED, settle
from grice.maths.parallel import SMALL
from grice.maths.plain import plain_product
from grice.maths.powers import exponentiate
from grice.maths.repeated import Repeated

_ONE_OR_NAN = np.array([1, np.nan])


class Product:
    """Non-negative numbers over named axes. Along an axis that it lacks, a product is constant."""

    __slots__ = ("_axes", "factors")

    def __init__(self, factors: Iterable[Factor] = ()) -> None:
        self.factors = tuple([f for f in factors if not (f.base.boolean and f.base.full)])
        self._axes: Axes | None = None

    @property
    def axes(self) -> Axes:
        if self._axes is None:
            self._axes = union([factor.axes for factor in self.factors])
        return self._axes

    @staticmethod
    def of(axes: Axes, logs: Array) -> "Product":
        """One factor, from logarithms or truth values over sorted axes."""
        return Product([Factor(axes, logs)])

    @property
    def jax(self) -> bool:
        return on_jax(self.factors)

    @property
    def nbytes(self) -> int:
        return sum([factor.base.nbytes for factor in self.factors])

    @property
    def support(self) -> "Product":
        """1 where the product is positive and 0 elsewhere."""
        return Product([factor.support for factor in self.factors if not factor.base.full])

    @property
    def vanishes(self) -> bool:
        """Whether it is known that every entry is 0."""
        if not self.factors:
            return False
        support = self.support
        return not support.jax and not support.sum(support.axes).possible()

    def __mul__(self, other: "Product") -> "Product":
        if not (self.factors and other.factors):
            return self if self.factors else other
        return Product(self.factors + other.factors)

    def __pow__(self, power: Array) -> "Product":
        return Product([factor**power for factor in self.factors])

    def reciprocal(self) -> "Product":
        """1/x, with 1/0 taken as 0."""
        return Product([factor.reciprocal() for factor in self.factors])

    def peeled(self, along: Axes) -> "Product":
        """The same product, with any large offset along some axes in a factor of its own.

        That factor cancels exactly in a sum over the other axes, instead of swamping their digits.
        """
        return Product([part for factor in self.factors for part in _peel(factor, along)])

    def select(self, index: Mapping[Axis, int]) -> "Product":
        """The slice at the given positions."""
        return Product([factor.select(index) for factor in self.factors])

    def substitute(self, coding: Coding) -> "Product":
        """The same numbers over the axes that `coding` makes one of these from."""
        return Product([factor.substitute(coding) for factor in self.factors])

    def split(self, axes: Collection[Axis]) -> tuple["Product", "Product"]:
        """The factors that vary along any of the axes, and the others."""
        inside: list[Factor] = []
        outside: list[Factor] = []
        apart = set(axes).isdisjoint
        for factor in self.factors:
            (outside if apart(factor.axes) else inside).append(factor)
        return Product(inside), Product(outside)

    def sum(self, over: Collection[Axis]) -> "Product":
        """Sum out axes, the cheapest first, touching only the factors that have them."""
        pending = set(over)
        factors = list(self.factors)
        factors += [Factor((a,), np.ones(a.size, bool)) for a in pending if a not in self.axes]
        while pending:
            if len(pending) == 1 or cells(union([f.axes for f in factors])) <= SMALL:
                chosen = pending
            else:
                chosen = {min(sorted(pending), key=lambda axis: _reach(factors, axis))}
            inside = [factor for factor in factors if not chosen.isdisjoint(factor.axes)]
            factors = [factor for factor in factors if chosen.isdisjoint(factor.axes)]
            summed = pending.difference(*[factor.axes for factor in factors])
            factors += contract(inside, tuple(sorted(summed)))
            pending = pending - summed
        return Product(factors)

    def keep(self, axes: Collection[Axis]) -> "Product":
        """Sum out every other axis, up to a constant."""
        return self.sum([axis for axis in self.axes if axis not in axes])

    def normalise(self, over: Collection[Axis]) -> "Product":
        """Divide by the sum over some axes. Where that is 0, the result is 0.

        A factor that is constant along those axes cancels exactly, however large it is.
        """
        inside, outside = self.split(over)
        return inside * inside.sum(over).reciprocal() * outside.support

    def tidy(self) -> "Product":
        """The same product, fit for another round of reasoning.

        Factors over the same axes merge. Once they have grown so large that they would cancel
        each other's digits, all fold into one table, as in stabilised Sinkhorn scaling.
        """
        if len(self.factors) < 2:
            return self
        if self.jax or cancels(self.factors):
            entries = Cells.that_matter(self.factors, afford(self.axes))
            return Product([entries.factor(total(self.factors, entries))])
        alike: dict[Axes, list[Factor]] = {}
        for factor in self.factors:
            alike.setdefault(factor.axes, []).append(factor)
        return Product([_merge(family) for family in alike.values()])

    def sharpen(self, over: Collection[Axis]) -> "Product":
        """A normalised product as one table whose logarithms are right even when close to 0."""
        entries = Cells.that_matter(self.factors, afford(union([self.axes, over])))
        logs = total(self.factors, entries)
        return Product([entries.factor(logspace.normalise(logs, entries.along(over)))])

    def settled(self) -> "Product":
        """The same product, with a factor's logarithms identical if only rounding parts them."""
        return Product(
            Factor(f.axes, settle(f.logs)) if f.base.size <= MOST_SETTLED else f
            for f in self.factors
        )

    def logs(self, axes: Axes | None = None) -> Array:
        """The logarithms, multiplied out over the product's own axes or more."""
        return total(self.factors, Cells(self.axes if axes is None else axes))

    def parts(self, axes: Axes) -> tuple[Array, Array | None]:
        """The logarithms and, if they are large, what rounding took from them."""
        return multiply(self.factors, Cells(axes))

    def possible(self, axes: Axes | None = None) -> Array:
        """Whether each entry is positive."""
        target = afford(self.axes if axes is None else axes)
        result: Array = np.ones(shape(target), bool)
        for factor in self.factors:
            result = result & align(factor.base.mask, factor.axes, target)
        return result

    def probabilities(self, axes: Axes, defined: "Product") -> Array:
        """Like `exp`, but rounding takes no entry past 1, and it is NaN where `defined` is 0."""
        undefined = ~defined.possible()
        if self.jax or defined.jax or self.axes != axes or not in_range(self.factors):
            numbers = self.exp(axes)
            numbers = numbers if self.jax else np.minimum(numbers, 1)
            return blank(numbers, align(undefined, defined.axes, axes))
        gaps = [(defined.axes, _ONE_OR_NAN.take(undefined))] if defined.factors else []
        return plain_product(self.factors, afford(axes), gaps, 1.0)

    def exp(self, axes: Axes) -> Array:
        """The numbers themselves, multiplied out, in a new array."""
        if self.jax or not self.factors or not in_range(self.factors):
            logs = self.logs(axes)
            return namespace(logs).exp(logs) if self.jax else exponentiate(logs, 1, 0, -np.inf)
        numbers = plain_product(self.factors, afford(self.axes))
        return numbers if axes == self.axes else fill(numbers, self.axes, axes).copy()


def _reach(factors: Sequence[Factor], axis: Axis) -> int:
    return cells(union([factor.axes for factor in factors if axis in factor.axes]))


def _peel(factor: Factor, along: Axes) -> list[Factor]:
    axes = factor.axes
    others = tuple([axis for axis in axes if axis not in along])
    if not (0 < len(others) == len(axes) - len(along) and 100 < factor.span < np.inf):
        return [factor]
    if isinstance(base := factor.base, Repeated) and set(base.source_axes).issuperset(along):
        distinct = _peel(Factor(base.source_axes, base.source, factor.power), along)
        return [part.substitute(base.coding) for part in distinct]
    entries = Cells.that_matter([factor], axes)

    def peaks() -> Array:
        logs = entries.logs(Factor(axes, factor.base))
        return logspace.peak(logs, entries.along(others)).reshape(shape(along))

    top = factor.power * factor.base.derived(("peaks", axes, along), peaks)
    if np.abs(top).max() <= 100:
        return [factor]
    rest = multiply([factor, Factor(along, -top)], entries)
    parts = [entries.factor(part) for part in rest if part is not None]
    return [*(part if part.span else part.support for part in parts), Factor(along, top)]


def _merge(family: Sequence[Factor]) -> Factor:
    if len(family) == 1:
        return family[0]
    axes = family[0].axes
    entries = Cells.that_matter(family, axes) if len(axes) > 1 else Cells(axes)
    if all(factor.base.boolean for factor in family):
        return Factor(axes, Product(family).possible(axes))
    if in_range(family) and not isinstance(entries, SomeCells):
        return Factor(axes, Weights(plain_product(family, axes)))
    return entries.factor(total(family, entries))
