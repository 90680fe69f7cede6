"""What a speaker knows, and her expectations about the rest."""

from collections.abc import Collection
from functools import cached_property

from grice.errors import GriceError, listed
from grice.games.variable import Variable, compact, expand, occurring
from grice.games.world import World
from grice.maths.axes import Axes, union
from grice.maths.product import Product


class Knowledge:
    """A prior, conditioned on the variables in `names` and `cases`, whatever their values are.

    The prior is the world's, unless another is given.
    """

    def __init__(
        self,
        world: World,
        names: Collection[str],
        prior: Product | None = None,
        cases: Collection[Variable] = (),
    ) -> None:
        self.names, self.prior = world.determined(names), prior or world.joint
        variables = world.scope.variables
        known = [*(variables[name] for name in self.names), *cases]
        self.variables = compact("what she knows", known)
        partitions = [v.coding for v in self.variables if v.coding]
        self._partition = partitions[0] if partitions else None
        self._world = world
        self._known = {variable.axis for variable in known if not variable.coding}
        self._unknown = {v.axis for v in variables.values() if not v.coding} - self._known
        self.partial = bool(self._unknown)
        self._credences: dict[Axes, Product] = {}
        # One who has nothing to infer can be asked about a state that has no prior probability.
        self.positions = world.joint.support if self._unknown else world.scope.structure

    def has(self, variable: Variable) -> bool:
        return variable.name in self.names or variable.axis in self._known

    @cached_property
    def conceivable(self) -> Product:
        """1 where her prior allows for what she knows. Elsewhere she has no credence."""
        if not self._unknown:
            return Product()
        return expand(occurring(self.prior, self.variables), self.variables)

    def require(self, names: Collection[str], what: str) -> None:
        """Refuse a setting that depends on something that she does not know."""
        unknown = [name for name in names if name not in self.names and name != "utterance"]
        if unknown:
            raise GriceError(
                f"{what} depends on {listed(unknown)}, which the speaker does not know. She knows "
                f"{listed(self.names) or 'nothing'}: add it to knows=, or "
                "give this speaker a setting that does without it."
            )

    @property
    def independent(self) -> list[str]:
        """The variables that she knows, less those that follow from the rest."""
        return [n for n in self.names if n not in self._world.determined(set(self.names) - {n})]

    def heeded(self, table: Product) -> tuple[str, ...]:
        """Those of the independent variables that a table depends on."""
        names, variables = self.independent, self._world.scope.variables
        heeded = [n for n in names if any(axis in table.axes for axis in variables[n].axes)]
        return tuple(heeded or names[:1])

    def expect(self, utility: Product) -> Product:
        """The expectation of each term, in each position that she can be in."""
        expected = Product()
        for term in utility.terms:
            expected = expected * self._expect(Product([term]))
        return expected

    def _expect(self, term: Product) -> Product:
        hidden = [axis for axis in term.axes if axis in self._unknown]
        if not hidden:
            return term
        partition = self._partition
        over = union([hidden, partition.parents if partition else ()])
        if over not in self._credences:
            weights, _ = self.prior.keep({*over, *self._known}).split(over)
            weights = weights.along(partition) if partition else weights
            self._credences[over] = weights.as_credence(over)
        expected = term.expect(self._credences[over], over)
        return expected.substitute(partition) if partition else expected
