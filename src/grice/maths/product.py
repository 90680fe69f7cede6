"""Non-negative numbers over named axes, kept as a product and worked out only when they are read.

Bayes' rule and a softmax only multiply, raise to a power and divide by a sum, so they leave the
large factors alone. Read in logarithms, a product is also a sum of utilities.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import partial
from math import inf
from typing import Any

import numpy as np

from grice.maths import algebra, exact, reading
from grice.maths.arrays import Array, in_batch, is_jax, runs_in
from grice.maths.axes import (
    SMALL,
    Axes,
    Axis,
    Coding,
    among,
    canonical,
    reorder,
    size,
    union,
    within_limit,
    without,
)
from grice.maths.factor import Factored
from grice.maths.formula import Formula, ancestors
from grice.recalls import Recalls

_WHOLE = 1 << 18
"""Up to this size, reading one row from a whole table is quicker than working it out alone."""


class Product(Recalls):
    """A product of formulas. Along an axis that it lacks, it is constant.

    Nothing is computed before `logs`, `probabilities`, `possible` or `row` is called. Those are
    within 10⁻⁹ of the true values, with the same zeros, or else raise `PrecisionError`.
    """

    _whole: tuple[tuple[Axes, Axes], Array] | None = None
    _reached: tuple[Axes, Array] | None = None

    def __init__(self, terms: Iterable[Formula] = ()) -> None:
        self.terms = terms = tuple(terms)
        self.axes = terms[0].axes if len(terms) == 1 else union([term.axes for term in terms])

    @staticmethod
    def of(axes: Sequence[Axis], weights: Array, places: Array = None) -> Product:
        """From weights or truth values, over axes in any order, or at sorted flat `places`."""
        return _leaf(axes, weights, places, False)

    @staticmethod
    def from_log(axes: Sequence[Axis], logs: Array, places: Array = None) -> Product:
        """From logarithms, or from the terms of a utility."""
        return _leaf(axes, logs, places, True)

    @staticmethod
    def exponent(numbers: Array, axes: Axes = ()) -> Product:
        """Finite numbers, to serve as a power, a weight or an α."""
        numbers = numbers if is_jax(numbers) else np.asarray(numbers)
        formula = Formula(partial(algebra.load_exponent, axes, numbers), (), axes)
        return Product([_holding(formula, numbers)])

    @staticmethod
    def mark(digits: float, suspects: Sequence[tuple[str, str]] = ()) -> Product:
        """The number 1. What is made from it is `exact`: to so many digits, or, at ∞, wholly."""
        formula = Formula(algebra.one, (), ())
        formula.digits, formula.suspects = digits, suspects
        formula.positive, formula.boolean = False, True  # so that no support leaves it out
        return Product([formula])

    @staticmethod
    def concatenate(pieces: Sequence[tuple[Axis, Product]], axis: Axis) -> Product:
        """Products laid end to end along a new axis, which takes the place of each one's own."""
        axes = union([*(without(piece.axes, [own]) for own, piece in pieces), [axis]])
        operation = partial(algebra.concatenate, axes, axis, [own for own, _ in pieces])
        return Product([Formula(operation, [piece.terms for _, piece in pieces], axes)])

    @staticmethod
    def interleave(pieces: Sequence[tuple[Axis, Product]], places: Array, axis: Axis) -> Product:
        """The same, with their entries, in order, moved to those places on the new axis."""
        joined = Axis(axis.size, f"{axis.name}, piece by piece")
        order = Coding(joined, (axis,), np.argsort(places))
        return Product.concatenate(pieces, joined).substitute(order)

    @staticmethod
    def stack(products: Sequence[Product], axis: Axis) -> Product:
        """One product at each position of a new axis."""
        own = Axis(1, "the one product")
        return Product.concatenate([(own, product) for product in products], axis)

    @staticmethod
    def add(products: Sequence[Product]) -> Product:
        """The sum of products, entry by entry."""
        if len(products) == 1:
            return products[0]
        axis = Axis(len(products), "the addend")
        return Product.stack(products, axis).sum([axis])

    @property
    def trivial(self) -> bool:
        """Whether it has no terms, and so is 1."""
        return not self.terms

    @property
    def floats(self) -> Formula | None:
        """Its one formula, if all that that does is to load floats, with no zeros."""
        if len(self.terms) != 1 or not (term := self.terms[0]).positive:
            return None
        return term if type(term.numbers) is np.ndarray and term.numbers.dtype == float else None

    @property
    def variable(self) -> bool:
        """Whether it is of NumPy's floats, and its zeros do not depend on ties."""
        return not any(term.ties or term.batch or term.digits for term in self.terms)

    @property
    def traced(self) -> bool:
        """Whether it depends on a number that JAX is tracing, so that no error can depend on it."""
        return any(term.traced for term in self.terms)

    @property
    def exact(self) -> bool:
        """Whether it has a `mark`, or a claim's parameters, so that it has `numbers`."""
        return any(term.digits for term in self.terms)

    @property
    def marks(self) -> Product:
        """The number 1, as exact as this product is."""
        mark = Product.mark(max([term.digits for term in self.terms], default=0))
        mark.terms[0].runs = frozenset().union(*[term.runs for term in self.terms])
        return mark

    def __mul__(self, other: Product) -> Product:
        if self.trivial or other.trivial:
            return self if other.trivial else other
        return Product(self.terms + other.terms)

    def __reduce__(self) -> tuple[Any, ...]:
        """Inputs come first, since pickling a tall tower from the top would exhaust the stack."""
        return _restore, (ancestors(self.terms), self.terms)

    @property
    def support(self) -> Product:
        """1 where the product is positive, and 0 elsewhere."""
        terms = [term for term in self.terms if not term.positive]
        return Product([term if term.boolean else _support(Product([term])) for term in terms])

    def complement(self, within: Product | None = None) -> Product:
        """1 where the product is 0 and another, if given, is not; 0 elsewhere."""
        within = within or Product()
        axes = union([self.axes, within.axes])
        formula = Formula(algebra.complement, [self.terms, within.terms], axes)
        formula.positive, formula.boolean = False, True
        return Product([formula])

    def reciprocal(self) -> Product:
        """1/x, with 1/0 taken as 0."""
        return self._each(algebra.reciprocal)

    def weighed(self, weight: Product) -> Product:
        """A utility times an `exponent`. Where that is 0 so is the result, even for −∞."""
        return self._each(algebra.weigh, weight)

    def linear(self) -> Product:
        """Probabilities themselves as a utility."""
        return _apply(algebra.linear, (), self)

    def select(self, index: Mapping[Axis, int]) -> Product:
        """The slice at the given positions."""
        if not index:
            return self
        terms = []
        for term in self.terms:
            codings = [Coding(a, (), np.intp(at)) for a, at in index.items() if a in term.axes]
            operation, axes = partial(algebra.substitute, codings), without(term.axes, index)
            terms.append(Formula(operation, [[term]], axes) if codings else term)
            terms[-1].boolean = term.boolean
        return Product(terms)

    def substitute(self, coding: Coding) -> Product:
        """The same numbers, over the axes that `coding` makes one of these from."""
        terms = list(self.terms)
        for at, term in enumerate(terms):
            if coding.axis in term.axes:
                operation = partial(algebra.substitute, [coding])
                terms[at] = Formula(operation, [[term]], coding.target(term.axes))
                terms[at].coding, terms[at].boolean = coding, term.boolean
        return Product(terms)

    def split(self, axes: Collection[Axis]) -> tuple[Product, Product]:
        """The terms that vary along any of the axes, and the others."""
        apart = set(axes).isdisjoint
        inside = [term for term in self.terms if not apart(term.axes)]
        if len(inside) == len(self.terms):
            return self, Product()
        return Product(inside), Product([term for term in self.terms if apart(term.axes)])

    def sum(self, over: Collection[Axis]) -> Product:
        """Sum out some axes."""
        return self._reduce(algebra.add_up, union([over]))

    def anywhere(self, over: Collection[Axis]) -> Product:
        """1 where the product is positive at some point of some axes, and 0 elsewhere."""
        support = self.support
        return support._reduce(algebra.anywhere, among(support.axes, tuple(over)))

    def _reduce(self, operation: Callable[..., Factored], over: Axes) -> Product:
        """Terms that share none of the axes are reduced apart."""
        product = self
        while over:
            summed: Axes = ()
            linked = over[:1]
            while linked != summed:
                inside, outside = product.split(summed := linked)
                linked = among(over, (*summed, *inside.axes))
            product, over = (
                outside * inside._reduce_linked(operation, summed),
                without(over, summed),
            )
        return product

    def _reduce_linked(self, operation: Callable[..., Factored], over: Axes) -> Product:
        """Rows that a large substitution would repeat are taken once, weighted by their repeats."""
        for term in self.terms:
            coding = term.coding
            summed = coding and not set(coding.parents).isdisjoint(over)
            large = summed and size(term.axes) > max(8 * SMALL, size(term.below[0].axes))
            if coding and large and coding.axis not in self.axes:
                return self.along(coding)._reduce(operation, union([over, [coding.axis]]))
        (formula,) = _apply(partial(operation, over), over, self, drops=True).terms
        formula.boolean = operation is algebra.anywhere
        return Product([formula])

    def along(self, coding: Coding) -> Product:
        """The product with one more axis, off whose coded positions it is 0."""
        axes, places = coding.graph
        sources = Product([term.below[0] if term.coding is coding else term for term in self.terms])
        return sources * Product.of(axes, np.ones(len(places), bool), places)

    def keep(self, axes: Collection[Axis]) -> Product:
        """Sum out every other axis, up to a constant."""
        return self.sum(without(self.axes, axes))

    def normalise(self, over: Collection[Axis], level: int | None = None) -> Product:
        """Divide by the sum over some axes. Where that is 0, the result is 0.

        The result is a distribution of the agent at that `level`, if one is given.
        """
        inside, outside = self.split(over)
        axes = union([over])
        normalised = _apply(
            partial(algebra.normalise, axes, level), axes, inside, level=level, whole=True
        )
        return normalised * outside._zeros()

    def choose(
        self, over: Axes, alpha: Product | None, salience: Product, level: int | None = None
    ) -> Product:
        """P(option) ∝ salience · exp(α · utility); with no α, its limit, which maximises."""
        inside, outside = self.split(over)
        if alpha is None:
            operation, inputs = partial(algebra.maximise, over, level), [inside, salience]
        else:
            operation, inputs = partial(algebra.softmax, over, level), [inside, alpha, salience]
        choices = _apply(operation, over, *inputs, level=level, whole=True, ties=alpha is None)
        return choices * outside._zeros()

    def _zeros(self) -> Product:
        """The support as a single term, so that terms do not pile up from level to level."""
        support = self.support
        return Product([_support(support)]) if len(support.terms) > 1 else support

    def as_credence(self, over: Axes) -> Product:
        """Normalised over some axes, and made ready for `expect`."""
        return _apply(partial(algebra.multiply_out, over), over, self.normalise(over))

    def expect(self, credence: Product, over: Axes) -> Product:
        """A utility's expectation, under what `as_credence` gave for the same axes."""
        return _apply(partial(algebra.expectation, over), over, self, credence, drops=True)

    def logs(self, axes: Axes | None = None, over: Axes = ()) -> Array:
        """The logarithms, over the product's own axes or more.

        If it is normalised `over` some, what is certain has logarithm 0 exactly.
        """
        return reading.logs(self.terms, within_limit(self.axes if axes is None else axes), over)

    def probabilities(self, axes: Axes, over: Axes) -> Array:
        """Distributions `over` some axes, in a new array over axes in any order; NaN if empty."""
        return reading.probabilities(self.terms, within_limit(axes), over)

    def numbers(self, axes: Axes) -> Array:
        """An `exact` product's entries: `Fraction`s, `Decimal`s or `Unknown`s."""
        return exact.numbers(self.terms, within_limit(axes))

    def amounts(self, axes: Axes, *, strict: bool = False) -> Array:
        """Their logarithms. One that is no fraction is a float, or if `strict` an error."""
        return exact.amounts(self.terms, within_limit(axes), strict)

    def possible(self, axes: Axes | None = None) -> Array:
        """Whether each entry is positive."""
        return reading.possible(self.terms, within_limit(self.axes if axes is None else axes))

    @property
    def vanishes(self) -> bool:
        """Whether it is known that every entry is 0."""
        return bool(self.terms) and not self.traced and reading.vanishes(self.terms)

    def vanishes_at(self, index: Mapping[Axis, int]) -> bool:
        """The same for the slice at some positions. In a small table all are looked up at once."""
        axes = tuple([axis for axis in self.axes if axis in index])
        reached = self._reached
        if reached is None or reached[0] != axes:
            if self.traced or size(axes) > _WHOLE:
                return self.support.select(index).vanishes
            reached = self._reached = axes, self.anywhere(without(self.axes, axes)).possible(axes)
        return not reached[1][tuple([index[axis] for axis in axes])]

    def part(self, index: Mapping[Axis, Array], axes: Axes, over: Axes = ()) -> Array:
        """`logs` at some positions on some axes. A small table is worked out whole, once."""
        if size(axes) <= _WHOLE:
            logs = self._all(axes, over)
            for at, axis in enumerate(axes):
                logs = logs.take(index[axis], axis=at) if axis in index else logs
            return logs
        product, named = self.cut(index, axes)
        logs = product.logs(union([named]), over if index.keys().isdisjoint(over) else ())
        return reorder(logs, union([named]), named)

    def cut(self, index: Mapping[Axis, Array], axes: Sequence[Axis]) -> tuple[Product, list[Axis]]:
        """The product at some positions on some axes, and what becomes of each of `axes`."""
        short = {axis: Axis(len(positions), axis.name) for axis, positions in index.items()}
        product = self
        for axis, positions in index.items():
            product = product.substitute(Coding(axis, (short[axis],), positions))
        return product, [short.get(axis, axis) for axis in axes]

    def flattened(self, axes: Sequence[Axis], axis: Axis, places: Array = None) -> Product:
        """The same numbers along one new axis: all of them, or those at some flat `places`."""
        places = np.arange(axis.size) if places is None else places
        product, sizes = self, [each.size for each in axes]
        for each, codes in zip(axes, np.unravel_index(places, sizes or 1), strict=False):
            product = product.substitute(Coding(each, (axis,), codes))
        return product

    def row(
        self, index: Mapping[Axis, int], over: Axes, alone: Callable[[], Product] | None = None
    ) -> Array:
        """The logarithms of one of the distributions `over` some axes.

        In a large table it is worked out from what `alone` gives, if there is such a shorter way.
        """
        axes = union([self.axes, over])
        if size(axes) > _WHOLE:
            return (alone() if alone else self.select(index)).logs(over, over)
        return self._all(axes, over)[tuple([index.get(axis, slice(None)) for axis in axes])]

    def _all(self, axes: Axes, over: Axes) -> Array:
        whole = self._whole
        if whole is None or whole[0] != (axes, over):
            whole = self._whole = (axes, over), self.logs(axes, over)
        return whole[1]

    def _each(self, operation: Callable[..., Factored], *others: Product) -> Product:
        each = [_apply(operation, (), Product([term]), *others) for term in self.terms]
        return Product([term for product in each for term in product.terms])


def _leaf(axes: Sequence[Axis], numbers: Array, places: Array, in_logs: bool) -> Product:
    numbers = numbers if is_jax(numbers) else np.asarray(numbers)
    axes, numbers = canonical(numbers, axes) if places is None else (tuple(axes), numbers)
    if places is not None and not len(places):
        places, numbers = np.zeros(1, np.intp), np.zeros(1, bool)
    formula = Formula(partial(algebra.load, axes, places, numbers, in_logs), (), axes)
    _holding(formula, numbers).boolean = numbers.dtype == bool
    complete = not (formula.traced or formula.runs) and numbers.size == size(axes)
    formula.positive = complete and bool(numbers.min() > (-np.inf if in_logs else 0))
    return Product([] if formula.positive and formula.boolean else [formula])


def _holding(formula: Formula, numbers: Array) -> Formula:
    """A formula that loads some numbers, with a note of what they depend on."""
    formula.numbers = numbers
    if is_jax(numbers):
        formula.batch = in_batch(numbers.ravel()[0] == 0)[1]
    elif runs := runs_in(numbers):
        formula.digits, formula.runs = inf, runs
    return formula


def _support(product: Product) -> Formula:
    (formula,) = _apply(algebra.support, (), product).terms
    formula.boolean = True
    return formula


def _apply(
    operation: Callable[..., Factored],
    over: Axes,
    *inputs: Product,
    drops: bool = False,
    whole: bool = False,
    ties: bool = False,
    level: int | None = None,
) -> Product:
    """An operation that works along the axes `over`, which it `drops`, or leaves `whole`.

    It is done before a substitution rather than after it, if that gives the same.
    """
    terms = [term for product in inputs for term in product.terms]
    for coding in [term.coding for term in terms if term.coding]:
        others = union([t.below[0].axes if t.coding is coding else t.axes for t in terms] + [over])
        mine = [coding.axis not in t.axes or t.coding is coding for t in terms]
        if (
            coding.parents
            and all(mine)
            and set(coding.parents).isdisjoint(others)
            and coding.axis not in over
        ):
            sources = [
                Product([t.below[0] if t.coding is coding else t for t in product.terms])
                for product in inputs
            ]
            flags = {"drops": drops, "whole": whole, "ties": ties}
            return _apply(operation, over, *sources, level=level, **flags).substitute(coding)
    axes = union([over, *[product.axes for product in inputs]])
    formula = Formula(operation, [p.terms for p in inputs], without(axes, over) if drops else axes)
    if whole:
        formula.normalised, formula.level, formula.ties = True, level, formula.ties or ties
        formula.positive &= not ties
    return Product([formula])


def _restore(_: Sequence[Formula], terms: Sequence[Formula]) -> Product:
    return Product(terms)
