"""Expected utility: the mean of each term under what an agent believes."""

from collections.abc import Callable, Collection
from functools import partial

import numpy as np

from grice.lazy import lazy
from grice.maths import logspace
from grice.maths.arrays import Array, namespace
from grice.maths.axes import (
    Axes,
    Axis,
    Coding,
    Rows,
    afford,
    as_rows,
    canonical,
    cells,
    flatten,
    union,
)
from grice.maths.cells import Cells, SomeCells
from grice.maths.einsum import Operand, einsum
from grice.maths.exact import total
from grice.maths.factor import Factor
from grice.maths.groups import Segments, settle
from grice.maths.logspace import IMPOSSIBLE
from grice.maths.packed import disjoint, words
from grice.maths.parallel import SMALL, quicker
from grice.maths.product import Product
from grice.maths.sparse import products_at, suits_rows, sum_of_rows

Sum = Callable[[Array, Array], Array]
"""Sums the product of an array over the states with one like a utility."""


def expectation(weights: Array, possible: Array, utility: Array, add: Sum) -> Array:
    """Σ_s P(s) · U(s). It is −∞ if U is −∞ in any possible state, and 0 · −∞ is 0."""
    doomed = utility == IMPOSSIBLE
    if type(doomed) is np.ndarray and not np.count_nonzero(doomed):
        return settle(add(weights, utility))
    mean = settle(add(weights, namespace(utility).where(doomed, 0.0, utility)))
    return namespace(mean).where(add(possible, doomed) > 0, IMPOSSIBLE, mean)


class Credence:
    """A distribution over the `unknown` axes, for each position on the others.

    With a `partition`, the agent also knows which of its cells obtains, and `probabilities` sum
    to 1 within each cell.
    """

    def __init__(
        self, probabilities: Product, unknown: Collection[Axis], partition: Coding | None = None
    ) -> None:
        self._parents = () if partition is None else partition.parents
        self._axes = union([probabilities.axes, unknown, self._parents])
        self._probabilities = probabilities
        self._unknown = unknown
        self._partition = partition
        self._last_safe: tuple[Axes, Array, Factor] | None = None

    def expect(self, factor: Factor) -> Factor:
        """The `expectation` of a term."""
        every = union([self._axes, factor.axes])
        kept = afford(tuple([a for a in every if a not in self._unknown or a in self._parents]))
        axes = kept
        if self._partition is not None:
            axes = union([set(kept) - set(self._parents), [self._partition.axis]])
        traced = factor.base.jax or self._probabilities.jax
        few = None if traced else self._few
        if few is not None and not suits_rows(few, factor.axes, kept):
            few = None
        weights, possible = self._whole if few is None else self._listed
        add = partial(self._add, few, factor.axes, kept)

        def safe() -> Factor:
            return Factor(axes, add(possible, ~factor.base.mask) == 0)

        if self._partition is None and not traced and cells(kept) > SMALL and not factor.base.full:
            result = self._safe(factor, safe if few else partial(self._safe_by_bits, factor, kept))
            if not factor.base.boolean:
                result = self._expect_where(result, factor, few, partial(add, weights))
        elif factor.base.boolean:
            result = safe()
        else:
            result = Factor(axes, expectation(weights, possible, factor.logs, add))
        return result if self._partition is None else result.substitute(self._partition)

    def _add(
        self, few: SomeCells | None, axes: Axes, kept: Axes, weights: Array, values: Array
    ) -> Array:
        """Σ weights · values in each position. The weights are whole, or listed at a `few`."""
        if few is None:
            sums = einsum([(self._axes, weights), (axes, values)], kept)
        else:
            extra = tuple([axis for axis in axes if axis not in self._axes])
            sums = sum_of_rows(few, weights * 1.0, [], as_rows(values, axes, extra), kept)
        if self._partition is None:
            return sums
        cell, _, codes = self._partition
        outer, flat = flatten(sums, kept, self._parents)
        return canonical(Segments(codes.reshape(-1), cell.size).sum(flat), (*outer, cell))[1]

    def _safe(self, factor: Factor, find: Callable[[], Factor]) -> Factor:
        """Where a term is finite in every possible state. Successive levels often agree on that."""
        finite, last = factor.base.mask, self._last_safe
        if last is None or last[0] != factor.axes or not np.array_equal(last[1], finite):
            self._last_safe = last = (factor.axes, finite, find())
        return last[2]

    def _safe_by_bits(self, factor: Factor, axes: Axes) -> Factor:
        risks = words(factor.axes, ~factor.base.mask, self._inner)
        return Factor(axes, disjoint(self._open_bits, risks, axes))

    def _expect_where(
        self, safe: Factor, factor: Factor, few: SomeCells | None, mean: Callable[[Array], Array]
    ) -> Factor:
        """A large table of expectations, worked out only where it is finite."""
        amounts = logspace.finite(factor.logs)
        if safe.base.full:
            return Factor(safe.axes, settle(mean(amounts)))
        entries, means = SomeCells(safe.axes, safe.base), None
        terms = entries.count * cells(self._inner) + 4 * cells(self._axes)  # with the rows to make
        if few is None or quicker(terms, 20 * safe.base.size):
            means = products_at(entries, self._rows, as_rows(amounts, factor.axes, self._inner))
        if means is None:
            means = mean(amounts).take(safe.base.places)
        return entries.factor(settle(means))

    @lazy
    def _whole(self) -> tuple[Array, Array]:
        """The probabilities, and which are positive."""
        return self._probabilities.exp(self._axes), self._probabilities.possible(self._axes)

    @lazy
    def _few(self) -> SomeCells | None:
        """The possible states in each position, if they are few."""
        entries = Cells.that_matter(self._probabilities.factors, self._axes)
        return entries if isinstance(entries, SomeCells) else None

    @lazy
    def _listed(self) -> tuple[Array, Array]:
        """`_whole`, at just those few."""
        assert self._few is not None
        logs = total(self._probabilities.factors, self._few)
        return np.exp(logs), logs != IMPOSSIBLE

    @lazy
    def _inner(self) -> Axes:
        return tuple([axis for axis in self._axes if axis in self._unknown])

    @lazy
    def _rows(self) -> Rows:
        return as_rows(self._whole[0], self._axes, self._inner)

    @lazy
    def _open_bits(self) -> Operand:
        return words(self._axes, self._whole[1], self._inner)
