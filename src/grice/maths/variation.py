"""The same formulas with other numbers in a few of them, such as another α."""

from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from functools import partial
from operator import attrgetter
from typing import Any

from grice.maths.arithmetic import Arithmetic
from grice.maths.arrays import Array
from grice.maths.axes import Axes, Axis
from grice.maths.blocks import new_answer
from grice.maths.factor import Factored
from grice.maths.formula import Formula, rewritten
from grice.maths.product import Product
from grice.maths.tape import Tape, Unrepeatable

_VANISHES = attrgetter("vanishes")
_REPLAYS = 6
"""Working a small game out, which serves all questions, costs about so many tapes, each for one."""


class Plan:
    """How one question about a product was answered for other numbers."""

    def __init__(self) -> None:
        self.repeat: Callable[..., Array] | None = None
        self.heavy, self.misses, self._due = False, 0, 2

    def answer(self, read: Callable[..., Array], numbers: Sequence[Array]) -> Array:
        """By a tape, or while recording one. That costs a dozen answers, so it gets ever rarer."""
        if repeat := self.repeat:
            new_answer()
            try:
                return repeat(*numbers)
            except Unrepeatable:
                pass
        if self.misses + 1 < self._due:
            raise Unrepeatable
        self.repeat, self._due = None, 4 * self.misses + 20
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

    def read(self, product: Product, read: Callable[..., Array], *arguments: Any) -> Array:
        """What a method of the product gives with the new numbers: by a tape, if one will do."""

        def on_tape(*numbers: Array) -> Array:
            pairs = zip(self._leaves.items(), numbers, strict=True)
            leaves = {old: new.loading(own) for (old, new), own in pairs}
            for leaf in leaves.values():
                leaf.operation = partial(_in_floats, leaf.operation)
            return read(Product(rewritten(product.terms, leaves)), *arguments)

        plan: Plan = product.recall((read, *arguments), Plan)
        if self._credit > 0:
            try:
                result = plan.answer(on_tape, [leaf.numbers for leaf in self._leaves.values()])
            except Unrepeatable:
                pass
            else:
                self._credit -= _REPLAYS if plan.heavy else 1
                self._used.append(plan)
                return result
        plan.misses += 1
        return read(Product(self.terms(product)), *arguments)

    def zeros[T](self, product: Product, read: Callable[..., T], *arguments: Any) -> T:
        """The same for a method that looks only at the zeros, which all variations share."""
        return product.recall(
            (read, *arguments),
            lambda: read(Product(rewritten(product.terms, self._copies)), *arguments),
        )


def _in_floats(load: Callable[[Arithmetic], Factored], arithmetic: Arithmetic) -> Factored:
    """Where float64 is in doubt, the branches change with the numbers too often for a tape."""
    if type(arithmetic) is not Arithmetic:
        raise Unrepeatable
    return load(arithmetic)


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

    def select(self, index: Mapping[Axis, int]) -> Product:
        return self._derived(Product.select, tuple(index.items()), index) if index else self

    def sum(self, over: Collection[Axis]) -> Product:
        return self._derived(Product.sum, frozenset(over), over) if over else self

    def anywhere(self, over: Collection[Axis]) -> Product:
        return self._derived(Product.anywhere, frozenset(over), over)

    def normalise(self, over: Collection[Axis], level: int | None = None) -> Product:
        return self._derived(Product.normalise, (frozenset(over), level), over, level)

    @property
    def vanishes(self) -> bool:
        return bool(self._variation.zeros(self._origin, _VANISHES))

    def possible(self, axes: Axes | None = None) -> Array:
        return self._variation.zeros(self._origin, Product.possible, axes)

    def logs(self, axes: Axes | None = None, over: Axes = ()) -> Array:
        return self._variation.read(self._origin, Product.logs, axes, over)

    def probabilities(self, axes: Axes, over: Axes) -> Array:
        return self._variation.read(self._origin, Product.probabilities, axes, over)

    def _derived(self, method: Callable[..., Product], key: Hashable, *arguments: Any) -> Product:
        origin = self._origin
        return self._variation(origin.recall((method, key), lambda: method(origin, *arguments)))
