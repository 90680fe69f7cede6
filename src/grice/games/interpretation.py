"""A hearer's beliefs after every utterance at once."""

from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from typing import Any, TypeVar

from grice.errors import GriceError, listed
from grice.games.belief import Belief
from grice.games.scope import Scope
from grice.games.variable import Variable, compact, expand, project
from grice.lazy import lazy
from grice.maths.arrays import Array
from grice.maths.axes import Axes, Axis, cells, union
from grice.maths.decision import choose
from grice.maths.joining import either
from grice.maths.logspace import IMPOSSIBLE
from grice.maths.product import Product

T = TypeVar("T")

_REMEMBERED = 16
WHOLE = 1 << 18
"""Up to this size, answering one question from a whole table is quicker than answering it alone."""


class Interpretation:
    """P(variables | utterance, what he is told), in proportion to prior × likelihood.

    There is a product for the utterances that he expects, and may be one for those that surprise
    him. `covers` limits the axes that he has any opinion about.
    """

    def __init__(
        self,
        scope: Scope,
        utterance: Variable,
        told: Sequence[str],
        branches: Sequence[Product],
        covers: Collection[Axis] | None = None,
    ) -> None:
        self.scope, self.utterance, self.branches, self._covers = scope, utterance, branches, covers
        self.told = [scope.variables[name] for name in told]
        self._memory: dict[Hashable, Any] = {}

    @classmethod
    def by_bayes(
        cls,
        scope: Scope,
        utterance: Variable,
        told: Sequence[str],
        prior: Product,
        likelihood: Product,
    ) -> "Interpretation":
        return cls(scope, utterance, told, [_given(prior, scope, told) * likelihood])

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_memory": {}}

    @property
    def nbytes(self) -> int:
        return sum([branch.nbytes for branch in self.branches])

    def recall(self, key: Hashable, compute: Callable[[], T]) -> T:
        """What `compute` gives, reused if it was asked for lately."""
        memory = self._memory
        result: T | None = memory.get(key)
        if result is None:
            result = compute()
            if len(memory) >= _REMEMBERED:
                self._memory = memory = {}
            memory[key] = result
        return result

    def unknown(self, topic: Collection[Variable]) -> Axes:
        """The own axes of those variables that he is not told."""
        return tuple(sorted([variable.axis for variable in topic if variable not in self.told]))

    def posterior(self, topic: Sequence[Variable], *, sharp: bool = False) -> Product:
        """P(topic | utterance, told), over those variables' own axes; 0 after a surprise.

        If `sharp`, it is one table, in which a probability close to 1 keeps its digits.
        """

        if sharp:
            return self.recall(("sharp", *topic), lambda: self._sharpen(topic))
        return self._conditioned(topic)[0]

    def defined(self, topic: Sequence[Variable]) -> Product:
        """1 for an utterance that he can interpret: `expected`, as a posterior shows it."""
        return self._conditioned(topic)[1]

    def _sharpen(self, topic: Sequence[Variable]) -> Product:
        table = self.posterior(topic).sharpen(self.unknown(topic))
        return table if table.jax else table.settled()

    def _conditioned(self, topic: Sequence[Variable]) -> tuple[Product, Product]:
        def compute() -> tuple[Product, Product]:
            self._check_covered(topic)
            variables = dict.fromkeys([self.utterance, *self.told, *topic])
            over = self.unknown(topic)
            parts = [project(branch, variables).normalise(over) for branch in self.branches]
            totals = [part.split(over)[1].support for part in parts]
            return either(parts).tidy(), either(totals).support

        return self.recall(tuple(topic), compute)

    def narrowed(self, topics: Sequence[Variable]) -> "Interpretation":
        """The same hearer, with all that no topic turns on summed out once, if that saves work."""
        known = [variable.axes for variable in (self.utterance, *self.told)]
        kept = union([*known, *(topic.axes for topic in topics)])
        if cells(kept) > 2 * max([cells(union([*known, topic.axes])) for topic in topics]):
            return self
        return self.recall(
            ("narrowed", kept), lambda: self._with([branch.keep(kept) for branch in self.branches])
        )

    def _with(self, branches: Sequence[Product]) -> "Interpretation":
        told = [variable.name for variable in self.told]
        return Interpretation(self.scope, self.utterance, told, branches, self._covers)

    def of_truth(self, table: Product, topic: Sequence[Variable] = ()) -> Product:
        """A table over a topic's answers, rewritten as one over the world, at the true answer."""
        return expand(table, dict.fromkeys([*topic, *self.told]))

    @lazy
    def expected(self) -> Product:
        """1 for an utterance that he can interpret, given what he is told."""
        variables = [self.utterance, *self.told]
        totals = [project(branch.support, variables).support for branch in self.branches]
        total = either(totals)
        return Product.of(total.axes, total.possible())

    def or_else(self, prior: Product, likelihood: Product) -> "Interpretation":
        """The same hearer, who falls back on another belief when an utterance surprises him."""
        if not self.expected.factors:
            return self
        told = [variable.name for variable in self.told]
        surprised = self.of_truth(Product.of(self.expected.axes, ~self.expected.possible()))
        fallback = _given(prior, self.scope, told) * likelihood * surprised
        return self._with([*self.branches, fallback])

    def guessing(self, names: Sequence[str]) -> "Interpretation":
        """The same hearer, who then commits to the likeliest values of some variables."""
        topic = compact("his guess", [self.scope.variables[name] for name in names])
        belief = self.posterior(topic, sharp=True)
        guess = choose(belief, belief, Product(), self.unknown(topic), None)
        shift = self.of_truth((guess * belief.reciprocal()).tidy(), topic)
        return self._with([branch * shift for branch in self.branches])

    def belief(self, heard: int, index: Mapping[Axis, int], mask: Product) -> Belief | None:
        """His belief after an utterance, given some values; None if he thought that impossible."""
        where = {self.utterance.axis: heard, **index}

        def weights() -> Product:
            rows = [(branch * mask).select(where) for branch in self.branches]
            return either(rows if len(rows) == 1 else [r for r in rows if not r.vanishes] or rows)

        def row(topic: Sequence[Variable]) -> Array:
            axes = union([self.unknown(topic), where])
            if any(variable in self.told for variable in topic) or cells(axes) > WHOLE:
                return None
            table = self.recall(
                ("rows", *topic), lambda: self.posterior(topic, sharp=True).logs(axes)
            )
            return table[tuple([where.get(axis, slice(None)) for axis in axes])]

        told_just_that = len(index) == len(self.told) and all(v.axis in index for v in self.told)
        if not (self._small and told_just_that and not mask.factors):
            belief = Belief(self.scope, weights, index)
            return None if belief.weights.vanishes else belief
        expected = self.expected.select(where)
        if expected.factors and not expected.jax and expected.logs() == IMPOSSIBLE:
            return None
        return Belief(self.scope, weights, index, row)

    @lazy
    def _small(self) -> bool:
        """Whether it is quick to multiply his tables out."""
        return cells(union([branch.axes for branch in self.branches])) <= WHOLE

    def _check_covered(self, topic: Sequence[Variable]) -> None:
        covers = self._covers
        if covers is not None and any(axis not in covers for v in topic for axis in v.axes):
            raise GriceError(
                f"The speaker cares about {listed(v.name for v in topic)}, but the agent whom she "
                f"addresses has beliefs only about {listed(axis.name for axis in covers)}."
            )


def _given(prior: Product, scope: Scope, told: Sequence[str]) -> Product:
    """The prior without its factors for what he is told: those cancel, even where they are 0."""
    if not told:
        return prior
    known = {scope.variables[name].axis for name in told}
    return Product([factor for factor in prior.factors if not known.issuperset(factor.axes)])
