"""A history, kept as how often each kind of turn has occurred.

The belief is worked out afresh from these counts. So no rounding builds up from turn to turn, and
the work does not grow with the history.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from grice.conversations.partner import Form, Likelihood
from grice.maths.arrays import Array, is_jax, namespace
from grice.maths.axes import Axes, shape, union
from grice.maths.product import Product

_FAINTEST = 1e-200  # however old a turn is, what it ruled out stays ruled out


class _Counts(NamedTuple):
    """The `weights` have a row for each conversation, and a column for each kind of turn.

    A kind is a flat position on the likelihood's axes.
    """

    likelihood: Likelihood
    kinds: Array
    weights: Array

    def evidence(self, cases: Axes) -> Product:
        own, weights = self.likelihood.axes, self.weights
        rows, columns = np.nonzero(np.ones(weights.shape) if is_jax(weights) else weights)
        index = dict(zip(own, np.unravel_index(self.kinds[columns], shape(own)), strict=True))
        index |= dict.fromkeys(cases, rows)
        axes, over = union([index]), union([own])
        places = np.ravel_multi_index([index[axis] for axis in axes], shape(axes))
        order = np.argsort(places)
        shares = Product.of(axes, weights[rows[order], columns[order]], places[order])
        total = Product.exponent(weights.sum(axis=1).reshape(shape(cases)), cases)
        return self.likelihood.table.expect(shares.as_credence(over), over).weighed(total)


@dataclass(frozen=True)
class Tally:
    """The histories of some conversations that run side by side."""

    counts: Mapping[Form, _Counts] = field(default_factory=dict)

    def adding(self, form: Form, likelihood: Likelihood, turns: Array, discount: Array) -> Tally:
        """With one more turn in each conversation: a row of positions on the likelihood's axes."""
        latest = np.ravel_multi_index(tuple(turns.T), shape(likelihood.axes))
        _, kinds, weights = self.counts.get(form, (None, latest[:0], np.zeros((len(turns), 0))))
        new = np.setdiff1d(latest, kinds)
        kinds, xp = np.concatenate([kinds, new]), namespace(weights)
        weights = xp.concatenate([weights, xp.zeros((len(turns), len(new)))], axis=1)
        counts = _Counts(likelihood, kinds, weights + (kinds == latest[:, None]))
        every = {**self.counts, form: counts}.items()
        return Tally({f: c._replace(weights=_faded(c.weights, discount)) for f, c in every})

    def take(self, rows: Array) -> Tally:
        """The conversations at those positions."""
        return Tally({f: c._replace(weights=c.weights[rows]) for f, c in self.counts.items()})

    def evidence(self, cases: Axes = ()) -> Product:
        """Π likelihood(kind) ^ weight(kind). `cases` has an axis for the conversations, if many."""
        return Product(term for each in self.counts.values() for term in each.evidence(cases).terms)


def _faded(weights: Array, discount: Array) -> Array:
    if isinstance(discount, Fraction):
        return np.frompyfunc(Fraction, 1, 1)(weights) * discount
    xp = namespace(weights, discount)
    return xp.where(weights > 0, xp.maximum(weights * discount, _FAINTEST), 0.0)
