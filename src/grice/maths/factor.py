"""Numbers: a table as a product of masks, which hold its zeros, and positive factors."""

from collections.abc import Sequence
from functools import cached_property, reduce
from math import log
from typing import NamedTuple

import numpy as np

from grice.maths.arrays import Array, greatest, is_jax, larger, least, namespace, scalar
from grice.maths.axes import Axes, Coding, union
from grice.maths.blocks import exponentials
from grice.maths.cells import Cells, Mask, holds, layout, masks_of, substitute
from grice.maths.tape import step


class Base:
    """Positive numbers, given by their logarithms or as `weights` · exp(`shift`).

    Where a mask makes the table 0 they are arbitrary, but finite.
    """

    _masked: tuple[tuple[Mask, ...], Array] | None = None

    def __init__(self, logs: Array = None, weights: Array = None, shift: Array = 0.0) -> None:
        self.weights, self.shift = weights, shift
        self.stored = weights if logs is None else logs
        if logs is not None:
            self.logs = logs

    @cached_property
    def logs(self) -> Array:
        logs = namespace(self.weights).log(self.weights)
        return logs if type(self.shift) is float and not self.shift else logs + self.shift

    @cached_property
    def extremes(self) -> tuple[Array, Array]:
        """The least and the greatest of the stored numbers."""
        return _extremes(self.stored)

    @cached_property
    def range(self) -> tuple[Array, Array]:
        """The least and the greatest logarithm."""
        return self.extremes if self.weights is None else _in_logs(*self.extremes, self.shift)

    @cached_property
    def unshifted(self) -> Base:
        return Base(None, self.weights)

    @cached_property
    def kernel(self) -> tuple[Array, Array]:
        """The numbers as moderate weights, and the logarithm of what to multiply those by."""
        if self.weights is not None:
            return self.weights, self.shift
        return exponentials(self.logs, 1.0, self.range[1]), self.range[1]

    def masked(self, cells: Cells, masks: tuple[Mask, ...]) -> Array:
        """The weights of its `kernel`, with 0 wherever some masks do not hold."""
        latest = self._masked
        if latest is None or latest[0] != masks:
            latest = self._masked = masks, self.kernel[0] * holds(cells, *masks)
        return latest[1]


class Factor:
    """base ** power, on some cells. The power copies nothing, so all levels can share one base.

    `size` bounds its absolute logarithms. Each is off by at most `error`, plus `relative` times its
    own size.
    `detail` is the logarithm of how much smaller than the whole the least part is that went into
    it: see `Arithmetic`.
    """

    def __init__(
        self,
        cells: Cells,
        base: Base,
        power: Array = 1.0,
        error: Array = 0.0,
        detail: Array = 0.0,
        size: Array = None,
        relative: Array = 0.0,
    ) -> None:
        self.cells, self.axes, self.base, self.power = cells, cells.axes, base, power
        self.error, self.relative, self.detail = error, relative, detail
        if size is not None:
            self.size = size

    def has_power(self, power: float) -> bool:
        return not is_jax(self.power) and bool(self.power == power)

    @property
    def logs(self) -> Array:
        return self.base.logs if self.has_power(1) else self.base.logs * self.power

    @cached_property
    def range(self) -> tuple[Array, Array]:
        """The least and the greatest logarithm."""
        return self.base.range if self.has_power(1) else _scaled(*self.base.range, self.power)

    @cached_property
    def size(self) -> Array:
        low, high = self.range
        return larger(-low, high)

    def reciprocal(self) -> Factor:
        return self._like(self.cells, self.base, -self.power)

    def unscaled(self) -> Factor:
        """The same up to a constant, which a tower would otherwise raise to ever higher powers."""
        base = self.base
        if base.weights is None or is_jax(base.shift) or not base.shift:
            return self
        error = self.error + self.relative * abs(self.power * base.shift)
        return Factor(
            self.cells, base.unshifted, self.power, error, self.detail, None, self.relative
        )

    def with_logs(self, logs: Array) -> Factor:
        """The same factor, but for entries that a mask hides."""
        return self._like(self.cells, Base(logs), 1.0)

    def _like(self, cells: Cells, base: Base, power: Array) -> Factor:
        size = vars(self).get("size")
        return Factor(cells, base, power, self.error, self.detail, size, self.relative)

    def moved(self, cells: Cells, stored: Array) -> Factor:
        """The same factor, with the stored numbers of its base rearranged."""
        if self.base.weights is None:
            base = Base(stored)
        else:  # a cell that is new holds 0
            base = Base(
                None, stored + (stored == 0) if self.cells.sparse else stored, self.base.shift
            )
        return self._like(cells, base, self.power)


def joined(cells: Cells, base: Base, pieces: Sequence[Factor]) -> Factor:
    """A factor each of whose entries comes from one of some others, and so is no further off."""

    def worst(bound: str) -> Array:
        return reduce(larger, [getattr(piece, bound) for piece in pieces])

    size = worst("size") if is_jax(base.stored) else None
    return Factor(cells, base, 1.0, worst("error"), worst("detail"), size, worst("relative"))


class Factored(NamedTuple):
    """Non-negative numbers over named axes. Along an axis that they lack, they are constant.

    A factor on sparse cells has no numbers elsewhere, and the masks make the table 0 there.
    Read in logarithms, the product is also a sum of utilities.
    """

    masks: tuple[Mask, ...] = ()
    factors: tuple[Factor, ...] = ()

    @property
    def axes(self) -> Axes:
        return union([part.axes for part in self.masks + self.factors])

    @property
    def traced(self) -> bool:
        arrays = [each for f in self.factors for each in (f.base.stored, f.power)]
        return any(map(is_jax, arrays)) or any(mask.traced for mask in self.masks)

    @property
    def cells(self) -> list[Cells]:
        """What each of its masks and factors is stored on."""
        return [part.cells for part in self.masks + self.factors]

    @property
    def span(self) -> Array:
        """How far apart its logarithms can be."""
        return sum([factor.range[1] - factor.range[0] for factor in self.factors])

    def times(self, *others: Factored) -> Factored:
        masks, factors = self
        for other in others:
            masks += tuple([mask for mask in other.masks if mask not in masks])
            factors += other.factors
        return Factored(masks, factors)

    def split(self, axes: Axes) -> tuple[Factored, Factored]:
        """The part that varies along any of the axes, and the rest."""
        apart = set(axes).isdisjoint
        masks = [mask for mask in self.masks if apart(mask.axes)]
        factors = [factor for factor in self.factors if apart(factor.axes)]
        if not (masks or factors):
            return self, ONE
        inside = Factored(
            tuple([mask for mask in self.masks if mask not in masks]),
            tuple([factor for factor in self.factors if factor not in factors]),
        )
        return inside, Factored(tuple(masks), tuple(factors))

    def layout(self, axes: Axes | None = None) -> Cells:
        """Enough cells to multiply it out on, over its own axes or more."""
        return layout(self.axes if axes is None else axes, *self.cells)

    def substitute(self, coding: Coding) -> Factored:
        """The same numbers, over the axes that `coding` makes one of these from."""
        inside, result = self.split((coding.axis,))
        for mask in inside.masks:
            marked = np.ones((1, mask.cells.count), bool) if mask.array is None else mask.array
            result = result.times(Factored(masks_of(*substitute(mask.cells, marked, coding))))
        moved = [f.moved(*substitute(f.cells, f.base.stored, coding)) for f in inside.factors]
        return Factored(result.masks, (*result.factors, *moved))


ONE = Factored()


@step
def _extremes(array: Array) -> tuple[Array, Array]:
    return least(array), greatest(array)


@step
def _in_logs(low: Array, high: Array, shift: Array) -> tuple[Array, Array]:
    if type(low) is float and low > 0:
        return log(low) + shift, log(high) + shift
    xp = namespace(low)
    return scalar(xp.log(low)) + shift, scalar(xp.log(high)) + shift


@step
def _scaled(low: Array, high: Array, power: Array) -> tuple[Array, Array]:
    low, high = scalar(low * power), scalar(high * power)
    if is_jax(power):
        return -larger(-low, -high), larger(low, high)
    return (low, high) if power >= 0 else (high, low)
