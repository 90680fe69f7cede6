"""Variables. One that is a function of others adds no axis to any table: it is a partition."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from grice import limits
from grice.maths.arrays import Array
from grice.maths.axes import Axes, Axis, Coding, fill, shape, union, without
from grice.maths.product import Product
from grice.probability.domain import Domain
from grice.probability.values import identical


@dataclass(frozen=True, eq=False)
class Variable:
    """A name and its values. Tables run over the `axis` of a variable that has no `coding`."""

    domain: Domain
    axis: Axis
    coding: Coding | None = None

    @staticmethod
    def free(name: str, domain: Domain) -> Variable:
        return Variable(domain, Axis(len(domain), name))

    @staticmethod
    def derived(name: str, domain: Domain, parents: Axes, codes: Array) -> Variable:
        axis = Axis(len(domain), name)
        return Variable(domain, axis, Coding(axis, parents, np.asarray(codes)))

    @property
    def name(self) -> str:
        return self.axis.name

    @property
    def axes(self) -> Axes:
        """The axes of a table that depends on this variable."""
        return (self.axis,) if self.coding is None else self.coding.parents

    def codes(self, axes: Axes) -> Array:
        """The position of the variable's value, at every point of those axes."""
        own = np.arange(self.axis.size) if self.coding is None else self.coding.codes
        return fill(own, self.axes, axes)

    def matches(self, other: Variable) -> bool:
        """Whether both have the very same values, at the same places."""
        return self is other or (
            identical(self.domain.values, other.domain.values)
            and self.axes == other.axes
            and np.array_equal(self.codes(self.axes), other.codes(self.axes))
        )

    def among(self, mask: Array) -> Product:
        """1 where the variable has a value that the mask marks."""
        return Product.of(self.axes, mask[self.codes(self.axes)])


def interdependent(variables: Collection[Variable]) -> list[Variable]:
    """The derived variables, and the free ones that they are derived from."""
    parents = union([variable.axes for variable in variables if variable.coding])
    return [variable for variable in variables if variable.coding or variable.axis in parents]


def combine(name: str, variables: Sequence[Variable], possible: Array = None) -> Variable:
    """One variable whose values are the tuples of values that these take together.

    Only the points that `possible` marks count; the code elsewhere is arbitrary.
    """
    axes = union([variable.axes for variable in variables])
    sizes = {axis.name: axis.size for axis in axes}
    limits.check("calls", f"The list of the values of {name}", sizes, "Use fewer values")
    reached = np.ones(shape(axes), bool) if possible is None else possible
    columns = [variable.codes(axes)[reached] for variable in variables]
    combined = np.zeros(len(columns[0]), np.intp)
    for variable, column in zip(variables, columns, strict=True):
        pairs = combined * variable.axis.size + column
        _, first, combined = np.unique(pairs, return_index=True, return_inverse=True)
    values = [
        [variable.domain.values[at] for at in column[first].tolist()]
        for variable, column in zip(variables, columns, strict=True)
    ]
    codes = np.zeros(shape(axes), np.intp)
    codes[reached] = combined
    return Variable.derived(name, Domain(zip(*values, strict=True)), axes, codes)


def compact(name: str, variables: Collection[Variable]) -> list[Variable]:
    """Variables that make the same distinctions as these, on as few cells as can be."""
    free = {variable.axis for variable in variables if not variable.coding}
    needed = [v for v in dict.fromkeys(variables) if not (v.coding and free.issuperset(v.axes))]
    linked = interdependent(needed)
    if len(linked) < 2:
        return needed
    return [*(variable for variable in needed if variable not in linked), combine(name, linked)]


def project(
    product: Product, variables: Collection[Variable], counting: Collection[Axis] = ()
) -> Product:
    """Sum out all but some variables, each of which gets its own axis.

    The sum runs over the product's own axes, and those in `counting` along which it is constant.
    """
    product, others = _with_own_axes(product, variables)
    return product.sum({*others, *without(counting, [v.axis for v in variables])})


def occurring(product: Product, variables: Collection[Variable]) -> Product:
    """1 for those values of some variables at which the product is positive somewhere."""
    product, others = _with_own_axes(product.support, variables)
    return product.anywhere(others)


def _with_own_axes(product: Product, variables: Collection[Variable]) -> tuple[Product, Axes]:
    """The product with an axis for each derived variable, and its axes that are no variable's."""
    for variable in variables:
        if variable.coding:
            product = product.along(variable.coding)
    return product, without(product.axes, [variable.axis for variable in variables])


def expand(product: Product, variables: Collection[Variable]) -> Product:
    """Rewrite a table over derived variables' own axes as one over what they derive from."""
    for variable in variables:
        if variable.coding:
            product = product.substitute(variable.coding)
    return product
