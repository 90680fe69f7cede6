"""Choice by expected utility. A utility is a `Product` read in logarithms: a sum of terms."""

import numpy as np

from grice.maths import logspace
from grice.maths.arrays import Array, is_jax
from grice.maths.axes import (
    Axes,
    afford,
    union,
)
from grice.maths.cells import Cells
from grice.maths.factor import Factor
from grice.maths.groups import Groups, last_axis
from grice.maths.logspace import IMPOSSIBLE
from grice.maths.parallel import SMALL
from grice.maths.product import Product
from grice.maths.storage import RANGE

TIE = 1e-11
"""Utilities tie if they differ by less than this share of the summed sizes of their terms."""

_OFFSET = 20.0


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
