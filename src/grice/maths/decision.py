"""Expected utility and choice. A utility is a `Product` read in logarithms: a sum of terms."""

from collections.abc import Callable, Collection

import numpy as np

from grice.lazy import lazy
from grice.maths import logspace
from grice.maths.arrays import Array, is_jax, namespace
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
from grice.maths.factor import Factor
from grice.maths.groups import Groups, Segments, last_axis, settle
from grice.maths.logspace import IMPOSSIBLE
from grice.maths.packed import disjoint, words
from grice.maths.parallel import SMALL, quicker
from grice.maths.product import Product
from grice.maths.sparse import products_at, suits_rows, sum_of_rows
from grice.maths.storage import RANGE

TIE = 1e-11
"""Utilities tie if they differ by less than this share of the summed sizes of their terms."""

_OFFSET = 20.0


def expectation(
    weights: Array, possible: Array, utility: Array, total: Callable[[Array, Array], Array]
) -> Array:
    """Σ_s P(s) · U(s). It is −∞ if U is −∞ in any possible state, and 0 · −∞ is 0.

    `total` sums the product of an array over the states with one like the utility.
    """
    doomed = utility == IMPOSSIBLE
    if type(doomed) is np.ndarray and not np.count_nonzero(doomed):
        return settle(total(weights, utility))
    mean = settle(total(weights, namespace(utility).where(doomed, 0.0, utility)))
    return namespace(mean).where(total(possible, doomed) > 0, IMPOSSIBLE, mean)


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

    @lazy
    def _weights(self) -> Array:
        return self._probabilities.exp(self._axes)

    @lazy
    def _inner(self) -> Axes:
        return tuple([axis for axis in self._axes if axis in self._unknown])

    @lazy
    def _rows(self) -> Rows:
        return as_rows(self._weights, self._axes, self._inner)

    @lazy
    def _open(self) -> Array:
        return self._probabilities.possible(self._axes)

    @lazy
    def _few(self) -> SomeCells | None:
        """The possible states in each position, if they are few."""
        if self._probabilities.jax:
            return None
        entries = Cells.that_matter([Factor(self._axes, self._open)], self._axes)
        return entries if isinstance(entries, SomeCells) else None

    @lazy
    def _open_bits(self) -> Operand:
        return words(self._axes, self._open, self._inner)

    def expect(self, factor: Factor) -> Factor:
        """The `expectation` of a term."""
        every = union([self._axes, factor.axes])
        kept = afford(tuple([a for a in every if a not in self._unknown or a in self._parents]))
        axes = kept
        if self._partition is not None:
            axes = union([set(kept) - set(self._parents), [self._partition.axis]])

        def total(weights: Array, values: Array) -> Array:
            few = self._few if not is_jax(values) else None
            if few is not None and suits_rows(few, factor.axes, kept):
                extra = tuple([axis for axis in factor.axes if axis not in self._axes])
                rows = as_rows(values, factor.axes, extra)
                sums = sum_of_rows(few, weights.take(few.support.places) * 1.0, [], rows, kept)
            else:
                sums = einsum([(self._axes, weights), (factor.axes, values)], kept)
            if self._partition is None:
                return sums
            cell, _, codes = self._partition
            outer, flat = flatten(sums, kept, self._parents)
            return canonical(Segments(codes.reshape(-1), cell.size).sum(flat), (*outer, cell))[1]

        plain = self._partition is None and not (factor.base.jax or self._probabilities.jax)
        if plain and cells(kept) > SMALL and not factor.base.full:
            result = self._safe(factor, kept)
            if not factor.base.boolean:
                result = self._expect_where(result, factor, total)
        elif factor.base.boolean:
            result = Factor(axes, total(self._open, ~factor.base.mask) == 0)
        else:
            result = Factor(axes, expectation(self._weights, self._open, factor.logs, total))
        return result if self._partition is None else result.substitute(self._partition)

    def _safe(self, factor: Factor, axes: Axes) -> Factor:
        """Where a term is finite in every possible state. Successive levels often agree on that."""
        finite, last = factor.base.mask, self._last_safe
        if last is None or last[0] != factor.axes or not np.array_equal(last[1], finite):
            risks = words(factor.axes, ~finite, self._inner)
            safe = Factor(axes, disjoint(self._open_bits, risks, axes))
            self._last_safe = last = (factor.axes, finite, safe)
        return last[2]

    def _expect_where(
        self, safe: Factor, factor: Factor, total: Callable[[Array, Array], Array]
    ) -> Factor:
        """A large table of expectations, worked out only where it is finite."""
        amounts = logspace.finite(factor.logs)
        if safe.base.full:
            return Factor(safe.axes, settle(total(self._weights, amounts)))
        entries, mean = SomeCells(safe.axes, safe.base), None
        if self._few is None or not quicker(
            self._few.count / cells(self._axes), entries.count / safe.base.size
        ):
            mean = products_at(entries, self._rows, as_rows(amounts, factor.axes, self._inner))
        if mean is None:
            mean = total(self._weights, amounts).take(safe.base.places)
        return entries.factor(settle(mean))


def absolute(utility: Product) -> Product:
    """The absolute value of each term of a utility."""
    terms = [factor for factor in utility.factors if not factor.base.boolean]
    return Product(Factor(term.axes, abs(logspace.finite(term.logs))) for term in terms)


def best(utility: Array, size: Array, groups: Groups) -> Array:
    """Which options are as good as any, up to rounding. None is, if all have utility −∞."""
    slack = TIE * size
    return (utility + slack >= groups.spread(groups.max(utility - slack))) & (utility != IMPOSSIBLE)


def choose(
    utility: Product, terms: Product, salience: Product, options: Axes, alpha: Array
) -> Product:
    """P(option) ∝ salience · exp(α · utility); with α None, its limit, which maximises.

    Ties are judged by the summed absolute values of `terms`: of all that went into the utility.
    """
    if alpha is None:
        available = utility * salience.support
        sized = [factor for factor in terms.factors if not factor.base.boolean]
        axes = afford(union([available.axes, options, *(factor.axes for factor in sized)]))
        entries = Cells.that_matter(available.factors + tuple(f for f in sized if f.base.jax), axes)
        total = entries.total(available.factors)
        if total.size > SMALL and not (is_jax(total) or terms.jax):
            reach = sum([factor.span for factor in sized])
            groups = entries.along(options)  # first drop the options that are far from the best
            floor = logspace.peak(total, groups) - 4 * TIE * reach
            entries = entries.where(total >= groups.spread(floor))
            total = entries.total(available.factors)
        size = sum(abs(logspace.finite(entries.logs(factor))) for factor in sized)
        weights = Product([entries.factor(best(total, size, entries.along(options)))])
    else:
        weights = Product([_centred(factor, options) for factor in utility.factors]) ** alpha
        weights = weights.peeled(options)
    return (weights * salience).normalise(options)


def _centred(factor: Factor, options: Axes) -> Factor:
    """Take a constant off a term before α multiplies it. It would grow with every level."""
    if factor.base.jax:
        if factor.base.boolean or factor.base.size > SMALL:
            return factor
        top = logspace.peak(factor.logs, Groups.along(options, factor.axes))
        return Factor(factor.axes, factor.logs - top)
    offset = abs(factor.power * factor.base.bounds[1]) > RANGE
    if not offset and (factor.span <= _OFFSET or factor.base.size > SMALL):
        return factor
    logs = factor.logs
    top = logspace.peak(logs, Groups.along(options, factor.axes))
    if factor.span > RANGE and top.size > 1:  # a small constant would be lost in the large entries
        top = np.where(np.abs(top) > RANGE, top, 0.0)
    return Factor(factor.axes, logs - top)


def choice(utility: Array, size: Array, alpha: Array) -> Array:
    """`choose` for one agent: log probabilities, from a vector of expected utilities."""
    if alpha is None:
        return logspace.normalise(logspace.indicator(best(utility, size, last_axis(utility))))
    return logspace.normalise(logspace.scale(utility - logspace.peak(utility), alpha))


def brier(right: Array, squares: Array) -> Array:
    """−Σ_x (P(x) − [x is true])², from the probability of the truth and Σ_x P(x)²."""
    return 2 * right - squares - 1
