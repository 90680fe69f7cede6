"""A hearer's beliefs after every utterance at once."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar

from grice.errors import GriceError, listed
from grice.games.belief import Belief
from grice.games.channel import Channel
from grice.games.guess import Guessing
from grice.games.lapse import Lapse
from grice.games.scope import Scope
from grice.games.variable import Variable, compact, expand, occurring, project
from grice.maths.arrays import Array, is_jax
from grice.maths.axes import Axes, Axis, union
from grice.maths.product import Product
from grice.maths.variation import Variation
from grice.recalls import Recalls


@dataclass(eq=False)
class Interpretation(Recalls):
    """P(variables | utterance, what he is told), in proportion to prior × likelihood.

    There is a branch for the utterances that he expects, and may be one for those that surprise
    him. If they are `shares`, they overlap instead, and add up to his belief. `covers` limits the
    axes that he has any opinion about. Where there is `noise`, the `utterance` is what he hears.
    """

    scope: Scope
    utterance: Variable
    told: Sequence[Variable]
    branches: Sequence[Product]
    level: int
    covers: Collection[Axis] | None = None
    noise: Channel | None = None
    shares: bool = False
    _origin: ClassVar[tuple[Interpretation, Variation] | None] = None

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_memory": {}, "_origin": None}

    @property
    def variable(self) -> bool:
        return all(branch.variable for branch in self.branches)

    def varied(self, variation: Variation) -> Interpretation:
        """The same hearer, with other numbers."""
        hearer = Interpretation.__new__(Interpretation)
        vars(hearer).update(vars(self), _memory={}, _origin=(self, variation))
        hearer.branches = list(map(variation, self.branches))
        hearer.expected = variation(self.expected)
        return hearer

    @cached_property
    def channel(self) -> Channel:
        return self.noise or Channel.clear(self.utterance)

    def unknown(self, topic: Collection[Variable]) -> Axes:
        """The own axes of those variables that he is not told."""
        return tuple(sorted([variable.axis for variable in topic if variable not in self.told]))

    def posterior(self, topic: Sequence[Variable]) -> Product:
        """P(topic | utterance, told), over those variables' own axes; 0 after a surprise."""

        def compute() -> Product:
            if self._origin:
                return self._origin[1](self._origin[0].posterior(topic))
            self._check_covered(topic)
            variables = dict.fromkeys([self.utterance, *self.told, *topic])
            parts = [
                project(b, variables, self._free if self.shares else ()) for b in self.branches
            ]
            parts = [Product.add(parts)] if self.shares else parts
            return Product.add([part.normalise(self.unknown(topic), self.level) for part in parts])

        return self.recall(tuple(topic), compute)

    def expect(self, amounts: Product) -> Product:
        """His expectation of a term of a utility, after each utterance."""
        topic = self.scope.along(amounts.axes)
        over = self.unknown(topic)
        return amounts.expect(self.posterior(topic).as_credence(over), over) if over else amounts

    def of_truth(self, table: Product, topic: Sequence[Variable] = ()) -> Product:
        """A table over a topic's answers, rewritten as one over the world, at the true answer."""
        return expand(table, dict.fromkeys([*topic, *self.told]))

    @cached_property
    def expected(self) -> Product:
        """1 for an utterance that he can interpret, given what he is told."""
        variables = [self.utterance, *self.told]
        return Product.add([occurring(branch, variables) for branch in self.branches]).support

    def or_else(self, prior: Product, likelihood: Product) -> Interpretation:
        """The same hearer, who falls back on another belief when an utterance surprises him."""
        if not is_jax(self._expected) and self._expected.all():
            return self
        fallback = bayes(prior, likelihood, self.told) * self.of_truth(self.expected.complement())
        return replace(self, branches=[*self.branches, fallback])

    def guessing(self, rule: Guessing, prior: Product) -> Interpretation:
        """The same hearer, who then commits to values of some variables.

        If he picks one that he has ruled out, he has his prior about the rest.
        """
        topic = compact("his guess", [self.scope.variables[name] for name in rule.names])
        belief, over = self.posterior(topic), self.unknown(topic)
        if not rule.linear:
            guess = belief.choose(over, rule.alpha, Product(), self.level)
            shift = self.of_truth(guess * belief.reciprocal(), topic)
            return replace(self, branches=[branch * shift for branch in self.branches])
        deaf = self._deaf(prior)
        before = deaf.posterior(topic)
        options = Product.add([belief.support, before.support]).support
        guess = belief.linear().choose(over, rule.alpha, options, self.level)
        kept = self.of_truth(guess * belief.reciprocal(), topic)
        revived = self.of_truth(guess * before.reciprocal() * belief.complement(), topic)
        return self._blend(kept, deaf, revived)

    def lapsing(self, lapse: Lapse, prior: Product) -> Interpretation:
        """The same hearer, who now and then keeps his prior."""
        return self._blend(lapse.rest, self._deaf(prior), lapse.rate)

    def _deaf(self, prior: Product) -> Interpretation:
        branch = bayes(prior, self.of_truth(self.expected), self.told)
        return replace(self, branches=[branch], shares=False)

    def _blend(self, mine: Product, other: Interpretation, theirs: Product) -> Interpretation:
        branches = [*(b * mine for b in self._shares()), *(b * theirs for b in other._shares())]
        return replace(self, branches=branches, shares=True)

    def _shares(self) -> Sequence[Product]:
        """The branches, scaled so that together they sum to 1."""
        if self.shares:
            return self.branches
        given = [self.utterance, *self.told]
        totals = [project(branch, given, self._free) for branch in self.branches]
        pairs = zip(self.branches, totals, strict=True)
        return [branch * self.of_truth(total.reciprocal()) for branch, total in pairs]

    @cached_property
    def _free(self) -> Axes:
        return union([variable.axes for variable in self.scope.variables.values()])

    def belief(self, heard: int, index: Mapping[Axis, int], mask: Product) -> Belief | None:
        """His belief after an utterance, given some values; None if he thought that impossible."""
        where = {self.utterance.axis: heard, **index}

        def weights() -> Product:
            rows = [(branch * mask).select(where) for branch in self.branches]
            rows = rows if len(rows) == 1 else [row for row in rows if not row.vanishes] or rows
            return Product.add(rows)

        def row(topic: Sequence[Variable], alone: Callable[[], Product]) -> Array:
            if any(variable in self.told for variable in topic):
                return None
            return self.posterior(topic).row(where, self.unknown(topic), alone)

        if mask.terms or index.keys() != {variable.axis for variable in self.told}:
            belief = Belief(self.scope, weights, index)
            return None if belief.product.vanishes else belief
        expected = self._expected[tuple([where[axis] for axis in self.expected.axes])]
        if not self.branches[0].traced and not expected:
            return None
        exact = any(branch.exact for branch in self.branches)
        return Belief(self.scope, weights, index, None if exact else row)

    @cached_property
    def _expected(self) -> Array:
        return self.expected.possible()

    def _check_covered(self, topic: Sequence[Variable]) -> None:
        covers = self.covers
        if covers is not None and any(axis not in covers for v in topic for axis in v.axes):
            raise GriceError(
                f"The speaker cares about {listed(v.name for v in topic)}, but the agent whom she "
                f"addresses has beliefs only about {listed(axis.name for axis in covers)}."
            )


def bayes(prior: Product, likelihood: Product, told: Sequence[Variable]) -> Product:
    """prior × likelihood. The prior's terms for what he is told cancel, even where they are 0."""
    known = {variable.axis for variable in told}
    return Product([term for term in prior.terms if not known.issuperset(term.axes)]) * likelihood
