"""Whether a claim holds at every value in a range of parameters."""

from collections import deque
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import cycle, product
from math import isfinite, prod
from numbers import Real
from typing import Any

from grice.analysis.cases import Cases, Outcome, OutOfSteps, Signs
from grice.analysis.functions import check_parameters
from grice.errors import GriceError, brief, facts
from grice.maths.arithmetic import Exhausted
from grice.maths.expressions import Atom, Expression, substituted
from grice.maths.meant import simplest
from grice.maths.taylor import SIGNS, Bounds, Box, difference
from grice.maths.unknown import as_written

type Ranges = dict[str, tuple[Any, Any]]

_MOST_PARAMETERS = 3
_BITS = (128, 512, 2048, 8192)
_NARROWEST = Fraction(1, 2**56)  # as a share of the whole range
_PATIENCE = 5
"""After so many halvings at which not even a single value could be decided, a region is left."""


@dataclass(frozen=True, repr=False)
class Proof:
    """`holds` is True if the claim was proved, False if it has a `counterexample`, or else None.

    Then it holds everywhere but perhaps in the regions that are `undecided`.
    """

    holds: bool | None
    ranges: Ranges
    counterexample: dict[str, Any] | None = None
    undecided: tuple[Ranges, ...] = ()
    exhausted: bool = False
    """Whether the work reached `limits.proof`."""

    def __bool__(self) -> bool:
        if self.holds is None:
            raise GriceError(f"This proof is neither true nor false. {self}")
        return self.holds

    def __repr__(self) -> str:
        if self.holds:
            return f"The claim holds for all {_spelt(self.ranges)}."
        if self.counterexample is not None:
            return f"The claim fails at {facts(self.counterexample)}."
        regions = [_spelt(region) for region in self.undecided[:3]]
        if more := len(self.undecided) - len(regions):
            regions.append(f"{more:,} more regions")
        rest = "" if self.undecided == (self.ranges,) else " It holds elsewhere."
        limit = " To go on for longer, raise grice.limits.proof." if self.exhausted else ""
        return f"The claim is undecided for {'; '.join(regions)}.{rest}{limit}"


def prove(claim: Callable[..., Any], /, **ranges: tuple[Any, Any]) -> Proof:
    """Decide a claim for every real value of one to three parameters, the ends included.

    The claim is a function of the parameters, by name, that returns True or False. It may compute
    with them, compare them, and put them in a game wherever a number may stand.

    >>> prove(lambda p: p * (1 - p) < 0.26, p=(0, 1))
    The claim holds for all 0 ≤ p ≤ 1.
    >>> prove(lambda p: p * (1 - p) < 0.25, p=(0, 1)).counterexample
    {'p': 0.5}
    """
    _check_claim(claim, ranges)
    return _Search(claim, {name: _ends(name, ends) for name, ends in ranges.items()}).proof()


@dataclass
class _Region:
    box: Box
    depth: int = 0
    bits: int = _BITS[0]
    blind: int = 0
    """For how many halvings no single value could be decided."""
    signs: Mapping[Expression, Signs] = field(default_factory=dict)
    """What is known from the regions that it is part of."""


class _Search:
    """Splits the range until every case that may occur in each part makes the claim true."""

    def __init__(
        self, claim: Callable[..., Any], ranges: Mapping[str, tuple[Fraction, Fraction]]
    ) -> None:
        symbols = {
            name: Expression.parameter(float(low + (high - low) * Fraction(3, 7)))
            for name, (low, high) in ranges.items()
        }
        self._names = {symbol.atoms[0]: name for name, symbol in symbols.items()}
        self._whole: Box = dict(zip(self._names, ranges.values(), strict=True))
        self._cases = Cases(claim, symbols)
        self._tried: dict[tuple[Fraction, ...], int | None] = {}
        self._counterexample: dict[str, Any] | None = None

    def proof(self) -> Proof:
        """Two searches take turns: one takes the widest region, and one dives for narrow faults."""
        wide, deep = deque([_Region(self._whole)]), deque[_Region]()
        left: list[Box] = []
        region = None
        with suppress(OutOfSteps):
            for queue in cycle([wide, deep]):
                if self._counterexample is not None or not (wide or deep):
                    break
                region = deep.pop() if queue is deep and deep else (wide or deep).popleft()
                parts = self._examine(region)
                left += [region.box] if parts is None else []
                queue.extend(parts or [])
                region = None
        ranges = self._ranges(self._whole)
        if self._counterexample is not None:
            return Proof(False, ranges, self._counterexample)
        left += [each.box for each in [*wide, *deep, region] if each]
        undecided = tuple(map(self._ranges, _joined(left)))
        return Proof(None if left else True, ranges, None, undecided, region is not None)

    def _examine(self, region: _Region) -> list[_Region] | None:
        """What is still to be shown: nothing, or two parts; None if the region must be left."""
        bounds, signs = Bounds(region.box, region.bits, self._cases.spend), dict(region.signs)
        judged: dict[Expression, Signs] = {}

        def judge(expression: Expression) -> Signs:
            if expression not in judged:
                known = signs.get(expression, SIGNS)
                judged[expression] = known & bounds.signs(expression) if len(known) > 1 else known
            return judged[expression]

        outcomes = self._cases.outcomes(judge, min(2 + region.depth // 2, 12))
        if all(outcome is True for outcome in outcomes):
            return []
        middle = {atom: _middle(*ends) for atom, ends in region.box.items()}
        bits = self._try(middle)
        for corner in product(*region.box.values()) if not region.depth else ():
            self._try(dict(zip(region.box, corner, strict=True)))
        if bits and all(low == high for low, high in region.box.values()):
            return []
        blind = 0 if bits else region.blind + 1
        unsure = [expression for expression, each in judged.items() if len(each) > 1]
        atom = self._side(region.box, middle, bounds, unsure)
        if atom is None or blind > _PATIENCE:
            self._try({atom: _plainest(*ends) for atom, ends in region.box.items()})
            return None
        (low, high), signs = region.box[atom], {**signs, **judged}
        return [
            _Region({**region.box, atom: ends}, region.depth + 1, bits or region.bits, blind, signs)
            for ends in ((low, middle[atom]), (middle[atom], high))
        ]

    def _side(
        self, box: Box, middle: Mapping[Atom, Fraction], bounds: Bounds, unsure: list[Expression]
    ) -> Atom | None:
        """The parameter to split: the widest of those that the open questions turn on."""

        def width(atom: Atom) -> Fraction:
            (low, high), (least, most) = box[atom], self._whole[atom]
            return (high - low) / (most - least) if low < middle[atom] < high else Fraction(0)

        felt = {atom for expression in unsure for atom in bounds.most_felt(expression)}
        atom = max([atom for atom in box if atom in felt], key=width, default=None)
        return atom if atom and width(atom) > _NARROWEST else None

    def _try(self, point: Mapping[Atom, Fraction]) -> int | None:
        """Try the claim at one point. The result is how many bits decided it there, if any did."""
        key = tuple(point.values())
        if key not in self._tried and self._counterexample is None:
            values = {self._names[atom]: _plain(value) for atom, value in point.items()}
            outcome, self._tried[key] = self._at(point)
            if isinstance(outcome, Exception):
                outcome.add_note(f"This happened when the claim was tried at {facts(values)}.")
                raise outcome
            if outcome is False:
                self._counterexample = values
        return self._tried.get(key)

    def _at(self, point: Mapping[Atom, Fraction]) -> tuple[Outcome, int | None]:
        box, most = {atom: (value, value) for atom, value in point.items()}, _BITS[0]
        ladder = [Bounds(box, bits, self._cases.spend) for bits in _BITS]

        def judge(expression: Expression) -> Signs:
            nonlocal most
            for bounds in ladder:
                if len(signs := bounds.signs(expression)) == 1:
                    most = max(most, bounds.bits)
                    break
                with suppress(Exhausted):  # only exact numbers can show that two are equal
                    if bounds is ladder[0] and self._vanishes(expression, point):
                        return frozenset([0])
            return signs

        outcome = next(self._cases.outcomes(judge, 0))
        return outcome, None if outcome is None else most

    def _vanishes(self, expression: Expression, point: Mapping[Atom, Fraction]) -> bool:
        return not difference(substituted(expression, point, self._cases.spend))[1].terms

    def _ranges(self, box: Box) -> Ranges:
        return {self._names[atom]: (_plain(low), _plain(high)) for atom, (low, high) in box.items()}


def _check_claim(claim: Any, ranges: Mapping[str, Any]) -> None:
    if not callable(claim):
        raise GriceError(f"A claim is a function of its parameters, not {brief(claim)}.")
    if not 1 <= len(ranges) <= _MOST_PARAMETERS:
        raise GriceError(
            f"prove takes the ranges of one to three parameters, as in alpha=(1, 20), but got "
            f"{len(ranges)}. Give any others a fixed value inside the claim."
        )
    check_parameters(claim, ranges)


def _ends(name: str, ends: Any) -> tuple[Fraction, Fraction]:
    pair: Any = ends if isinstance(ends, tuple | list) and len(ends) == 2 else (None, None)
    if not (all(isinstance(end, Real) and isfinite(end) for end in pair) and pair[0] <= pair[1]):
        raise GriceError(
            f"The range of {name} needs two finite numbers, the lower first, not {brief(ends)}."
        )
    return as_written(pair[0]), as_written(pair[1])


def _plain(number: Fraction) -> float | Fraction:
    """The float that stands for a number, if one does."""
    return float(number) if as_written(float(number)) == number else number


def _plainest(low: Fraction, high: Fraction) -> Fraction:
    """A simple number in a range: if possible, one that a float stands for."""
    number = simplest(low, high)
    return near if low <= (near := as_written(float(number))) <= high else number


def _middle(low: Fraction, high: Fraction) -> Fraction:
    """A simple number near the middle; the lower end if there is no float between them."""
    number = as_written(float(simplest((5 * low + 3 * high) / 8, (3 * low + 5 * high) / 8)))
    return number if low < number < high else low


def _joined(boxes: list[Box]) -> list[Box]:
    """The same region, with neighbours merged, the largest first."""
    for atom in list(boxes[0] if boxes else ()) * 2:
        rows: dict[tuple[Any, ...], list[Box]] = {}
        for box in sorted(boxes, key=lambda box: box[atom]):
            row = rows.setdefault(tuple([ends for a, ends in box.items() if a is not atom]), [])
            if row and row[-1][atom][1] == box[atom][0]:
                row[-1] = {**box, atom: (row[-1][atom][0], box[atom][1])}
            else:
                row.append(box)
        boxes = [box for row in rows.values() for box in row]
    return sorted(boxes, key=lambda box: -prod([(high - low) or 1 for low, high in box.values()]))


def _spelt(ranges: Ranges) -> str:
    def number(end: Any) -> str:
        return str(end).removesuffix(".0")

    return " and ".join(
        f"{number(low)} ≤ {name} ≤ {number(high)}" for name, (low, high) in ranges.items()
    )
