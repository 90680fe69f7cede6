"""A speaker who is one of several, as far as her hearer knows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from grice.errors import GriceError
from grice.games.level import Level
from grice.games.policy import Choices
from grice.games.quantity import quantity
from grice.maths.arrays import Array
from grice.maths.axes import Axis
from grice.maths.product import Product
from grice.probability.numbers import Kind
from grice.sheets import Sheet


class Mixture(Level[Choices]):
    """S(u | w) = Σᵢ weightᵢ · Sᵢ(u | w), in the game of the first speaker."""

    role = "speaker"

    def __init__(self, speakers: Mapping[Level[Any], Any]) -> None:
        if not speakers:
            raise GriceError("A Hearer's dict of speakers needs at least one.")
        rules = next(iter(speakers)).game_rules
        for speaker in speakers:
            rules.check_alike(speaker.game_rules, "The speakers whom a Hearer considers")
        highest = max(speakers, key=lambda speaker: speaker.level)
        super().__init__(highest, rules, rules)
        self.level, self._bottom = highest.level, "mixture"
        self.speakers = list(speakers)
        weights = [
            quantity(rules.scope, weight, Kind.WEIGHT, "a speaker's weight").as_weights()
            for weight in speakers.values()
        ]
        self._kinds = Axis(len(weights), "the kind of speaker")
        self._weights = Product.stack(weights, self._kinds).normalise([self._kinds])
        nobody = self._weights.anywhere([self._kinds]).complement() * rules.world.joint
        if not nobody.traced and not nobody.vanishes:
            raise GriceError("Every speaker has weight 0; at least one must be positive.")

    def sheet(self, limit: int | None = None) -> Sheet:
        return Sheet(f"One of {len(self.speakers)} speakers", (), (), 0)

    def _solve(self) -> Choices:
        reach = [s.rules.scope.structure * s.rules.knowledge.conceivable for s in self.speakers]
        return _Mixed(
            self.rules.utterance.axis,
            [speaker.solved() for speaker in self.speakers],
            self._weights * Product.stack(reach, self._kinds),
            self._kinds,
        )


@dataclass(eq=False)
class _Mixed(Choices):
    options: Axis
    policies: Sequence[Choices]
    weights: Product
    kinds: Axis

    @cached_property
    def choices(self) -> Product:
        return self._average([policy.choices for policy in self.policies])

    def among(self, options: Array, index: dict[Axis, int] | None = None) -> tuple[Axis, Product]:
        axes, tables = zip(*[policy.among(options) for policy in self.policies], strict=True)
        return axes[0], self._average(tables).select(index or {})

    def _average(self, tables: Sequence[Product]) -> Product:
        shares = [self.weights.select({self.kinds: at}) for at in range(self.kinds.size)]
        return Product.add([share * table for share, table in zip(shares, tables, strict=True)])
