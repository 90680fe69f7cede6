"""A speaker's choices in every position at once."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from grice.games.language import Menu
from grice.games.lapse import Lapse
from grice.maths.arrays import Array
from grice.maths.axes import Axis, Coding, canonical, size, without
from grice.maths.product import Product
from grice.maths.variation import Variation

_MENU = "the set of alternatives"
_AT_ONCE = 1 << 20  # numbers in a table over menus that are solved together


class Choices(ABC):
    """All that a hearer needs of a speaker."""

    options: Axis

    @cached_property
    @abstractmethod
    def choices(self) -> Product:
        """Her choice among all utterances. Where she has no option, every entry is 0."""

    @abstractmethod
    def among(self, options: Array, index: dict[Axis, int] | None = None) -> tuple[Axis, Product]:
        """Her choice among the utterances at some positions, over a new axis for those.

        Rows of positions give a choice for each menu.
        """

    def likelihood(self, menus: Sequence[Menu]) -> Product:
        """The chance of each utterance when she chooses among its alternatives."""
        if not menus:
            return self.choices
        alike: dict[int, list[Menu]] = {}
        for menu in menus:
            alike.setdefault(len(menu[0]), []).append(menu)
        rows, lots = size(without(self.choices.axes, [self.options])), []
        for length, own in alike.items():
            most = max(_AT_ONCE // (length * rows), 1)
            lots += [own[start : start + most] for start in range(0, len(own), most)]
        owned = np.concatenate([owners for lot in lots for _, owners in lot])
        return Product.interleave([self._chances(lot) for lot in lots], owned, self.options)

    def _chances(self, menus: Sequence[Menu]) -> tuple[Axis, Product]:
        """The chance of each utterance that has one of some menus, which are equally long."""
        axis, choices = self.among(np.stack([options for options, _ in menus]))
        places = np.concatenate([np.searchsorted(*menu) for menu in menus])
        numbers = np.repeat(np.arange(len(menus)), [len(owners) for _, owners in menus])
        own = Axis(len(places), "utterance with these alternatives")
        steps = {axis: places, Axis(len(menus), _MENU): numbers}
        for each in sorted(steps, reverse=True):
            choices = choices.substitute(Coding(each, (own,), steps[each]))
        return own, choices


@dataclass(eq=False)
class Policy(Choices):
    """S(u | what she knows) ∝ salience(u) · exp(α · utility(u)); with no α, she maximises.

    In a `lapse` she picks evenly among all that have any salience, unless she has no option.
    """

    options: Axis
    utility: Product
    alpha: Product | None
    salience: Product
    level: int
    lapse: Lapse | None = None

    @cached_property
    def choices(self) -> Product:
        return self._choose(self.options, lambda table: table)

    @property
    def variable(self) -> bool:
        return self.choices.variable

    def varied(self, variation: Variation) -> Policy:
        """The same speaker, with other numbers."""
        utility, salience = variation(self.utility), variation(self.salience)
        alpha = self.alpha and variation(self.alpha)
        policy = Policy(self.options, utility, alpha, salience, self.level, self.lapse)
        policy.choices = variation(self.choices)
        return policy

    def among(self, options: Array, index: dict[Axis, int] | None = None) -> tuple[Axis, Product]:
        axis = Axis(options.shape[-1], "utterance among the options")
        axes = [Axis(len(options), _MENU), axis][-options.ndim :]
        coding = Coding(self.options, *canonical(options, axes))
        return axis, self._choose(axis, lambda table: table.select(index or {}).substitute(coding))

    def _choose(self, axis: Axis, narrowed: Callable[[Product], Product]) -> Product:
        over, alpha, salience = (
            (axis,),
            self.alpha and narrowed(self.alpha),
            narrowed(self.salience),
        )
        choices = narrowed(self.utility).choose(over, alpha, salience, self.level)
        if self.lapse is None:
            return choices
        at_random = salience.support.normalise(over) * choices.anywhere(over)
        shares = [narrowed(self.lapse.rest) * choices, narrowed(self.lapse.rate) * at_random]
        return Product.add(shares).normalise(over, self.level)
