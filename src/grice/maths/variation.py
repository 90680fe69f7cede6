"""The same formulas with other numbers in a few of them, such as another α."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

from grice.maths.arrays import Array
from grice.maths.axes import Axes, Axis
from grice.maths.blocks import new_answer
from grice.maths.formula import Formula, rewritten
from grice.maths.product import Product
from grice.maths.tape import Tape, Unrepeatable

_REPLAYS = 6
"""Working a small game out, which serves all questions, costs about so many tapes, each for one."""


class Plan:
    """How one question about a product was answered for other numbers."""

    def __init__(self) -> None:
        self.repeat: Callable[..., Array] | None = None
        self.heavy, self._misses, self._due = False, 0, 2

    def answer(self, read: Callable[..., Array], numbers: Sequence[Array]) -> Array:
        """By a tape, or while recording one. That is done ever more rarely, in case it fails."""
        if repeat := self.repeat:
            new_answer()
            try:
                return repeat(*numbers)
            except Unrepeatable:
                pass
        self._misses += 1
        if self._misses < self._due:
            raise Unrepeatable
        self.repeat, self._due = None, 2 * self._misses
        tape = Tape(read, numbers)
        self.repeat, self.heavy = tape.repeat, tape.heavy
        return tape.result


class Variation:
    """Some formulas that load numbers, each with another to take its place.

    All must have floats and no zeros. If nothing depends on ties, all zeros then stay as they are.
    """

    def __init__(self, leaves: Mapping[Formula, Formula]) -> None:
        self._leaves = leaves
        self._copies = dict(leaves)
        self._credit, self._used = _REPLAYS, list[Plan]()

    def __call__(self, product: Product) -> Product:
        return product if product.trivial else _Varied(product, self)

    def terms(self, product: Product) -> tuple[Formula, ...]:
        """The product's new formulas. They keep their values, so any replay was in vain."""
        for plan in self._used:
            plan.repeat = None
        self._credit, self._used = 0, []
        return rewritten(product.terms, self._copies)

    def replay(self, product: Product, read: Callable[..., Array], *arguments: Any) -> Array:
        """What a method of the product gives with the new numbers, unless that needs formulas."""
        if self._credit <= 0:
            raise Unrepeatable

        def on_tape(*numbers: Array) -> Array:
            pairs = zip(self._leaves.items(), numbers, strict=True)
            leaves = {old: new.loading(own) for (old, new), own in pairs}
            return read(Product(rewritten(product.terms, leaves)), *arguments)

        plan: Plan = product.recall((read, *arguments), Plan)
        result = plan.answer(on_tape, [leaf.numbers for leaf in self._leaves.values()])
        self._credit -= _REPLAYS if plan.heavy else 1
        self._used.append(plan)
        return result


class _Varied(Product):
    """A product under a variation. It has formulas of its own only once they are asked for."""

    trivial = traced = exact = False

    def __init__(self, origin: Product, variation: Variation) -> None:
        self._origin, self._variation, self.axes = origin, variation, origin.axes

    def __getattr__(self, name: str) -> Any:
        if name != "terms":
            raise AttributeError(name)
        self.terms = self._variation.terms(self._origin)
        return self.terms

    def anywhere(self, over: Collection[Axis]) -> Product:
        origin, over = self._origin, tuple(over)
        return self._variation(origin.recall(("anywhere", over), lambda: origin.anywhere(over)))

    def possible(self, axes: Axes | None = None) -> Array:
        def read() -> Array:
            return Product(rewritten(self._origin.terms, self._variation._copies)).possible(axes)

        return self._origin.recall(("possible", axes), read)

    def logs(self, axes: Axes | None = None, over: Axes = ()) -> Array:
        return self._read(Product.logs, axes, over)

    def probabilities(self, axes: Axes, over: Axes) -> Array:
        return self._read(Product.probabilities, axes, over)

    def _read(self, read: Callable[..., Array], *arguments: Any) -> Array:
        try:
            return self._variation.replay(self._origin, read, *arguments)
        except Unrepeatable:
            return read(Product(self.terms), *arguments)
