"""A speaker's choices in every position at once."""

from collections.abc import Mapping, Sequence

import numpy as np

from grice.games.interpretation import WHOLE, Interpretation
from grice.games.rules import Menu, Rules
from grice.lazy import lazy
from grice.maths.arrays import Array, is_jax
from grice.maths.axes import Axes, Axis, Coding, cells, union
from grice.maths.decision import choose
from grice.maths.joining import concatenate
from grice.maths.product import Product

_KEEN = 20  # a larger α blows one rounding error up beyond what later sums can settle
_MOST_WEIGHED = 1 << 18  # cells; multiplying out a larger belief would dwarf the rest of a level


class Policy:
    """S(u | what she knows) ∝ salience(u) · exp(α · (E[utility(u)] − cost(u))).

    With no hearer she is the level-0 speaker: S(u | what she knows) ∝ exp E[log ⟦u⟧].
    """

    def __init__(self, rules: Rules, hearer: Interpretation | None) -> None:
        self._axis = rules.utterance.axis
        if hearer is None:
            self._alpha, self._salience = 1.0, Product()
            self.utility = rules.knowledge.expect(rules.meanings)
        else:
            self._alpha, self._salience = rules.alpha, rules.salience
            value = rules.goals.value(hearer, sharp=_keen(rules, hearer))
            self.utility = value * rules.goals.usable(hearer) * rules.cost
        self._size = Product()
        if hearer is not None and self._alpha is None:
            self._size = rules.goals.size(hearer) * rules.cost

    @property
    def nbytes(self) -> int:
        return self.utility.nbytes

    @lazy
    def choices(self) -> Product:
        """Her choice among all utterances. Where she has no option, every entry is 0."""
        return choose(self.utility, self._size, self._salience, (self._axis,), self._alpha)

    def row(self, index: Mapping[Axis, int]) -> Array | None:
        """Her choice in one position, if the table is small and the index settles every axis."""
        axes = self._axes
        if cells(axes) > WHOLE or any(a not in index and a != self._axis for a in axes):
            return None
        return self._whole[tuple([index.get(axis, slice(None)) for axis in axes])]

    @lazy
    def _axes(self) -> Axes:
        return union([self.choices.axes, [self._axis]])

    @lazy
    def _whole(self) -> Array:
        return self.choices.sharpen([self._axis]).logs(self._axes)

    def among(self, options: Array, index: dict[Axis, int] | None = None) -> tuple[Axis, Product]:
        """Her choice among the utterances at some positions, over a new axis for those."""
        axis = Axis(len(options), "utterance among the options")
        coding = Coding(self._axis, (axis,), options)
        utility, size, salience = (
            table.select(index or {}).substitute(coding)
            for table in (self.utility, self._size, self._salience)
        )
        return axis, choose(utility, size, salience, (axis,), self._alpha)

    def likelihood(self, menus: Sequence[Menu]) -> Product:
        """The chance of each utterance when she chooses among its alternatives."""
        if not menus:
            return self.choices
        pieces = []
        for options, owners in menus:
            axis, choices = self.among(options)
            own = Axis(len(owners), "utterance with these alternatives")
            places = np.searchsorted(options, owners)
            pieces.append((own, choices.substitute(Coding(axis, (own,), places))))
        order = np.argsort(np.concatenate([owners for _, owners in menus]))
        stacked = Axis(len(order), "utterance by its alternatives")
        return concatenate(pieces, stacked).substitute(Coding(stacked, (self._axis,), order))


def _keen(rules: Rules, hearer: Interpretation) -> bool:
    """Whether she weighs the hearer's belief as one settled table."""
    if rules.alpha is None or is_jax(rules.alpha) or rules.alpha <= _KEEN:
        return rules.alpha is None
    topic = [v for name, v in hearer.scope.variables.items() if name in rules.goals.names]
    return cells(union([v.axes for v in (hearer.utterance, *hearer.told, *topic)])) <= _MOST_WEIGHED
