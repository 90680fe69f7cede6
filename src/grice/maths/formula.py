"""A table as a formula that is worked out on demand, on any arithmetic."""

import weakref
from collections import OrderedDict
from collections.abc import Callable, Container, Hashable, Iterable, Sequence
from copy import copy
from functools import partial
from itertools import count
from operator import attrgetter
from typing import Any

from grice.locks import Lock
from grice.maths.arithmetic import Arithmetic, Doubt
from grice.maths.arrays import Array
from grice.maths.axes import Axes, Coding
from grice.maths.factor import Factored

_LIGHT = 1 << 14  # bytes: a smaller value is simply kept
_BUDGET = 1 << 28  # bytes of larger values kept, over all games

_serials = count()
_SERIAL = attrgetter("serial")


class Formula:
    """An operation on products of other formulas. It has no axes but `axes`."""

    batch = 0
    """If it depends on numbers that JAX is tracing, how many versions of them there are."""
    numbers: Array = None
    """The numbers that it loads, if any."""
    ties = False
    """Whether it depends on which of some options are best."""
    digits: float = 0
    """How many certified digits are asked of it, if more than floats have; ∞ for no rounding."""
    runs: frozenset[Any] = frozenset()
    """The runs of claims on whose parameters it depends."""
    suspects: Sequence[tuple[str, str]] = ()
    """The kinds of irrational number that may come in beside it, and from which settings."""
    coding: Coding | None = None
    """Set if all that it does is to rewrite its one input over that coding's parents."""
    boolean = False
    """Whether it is sure to be 0 or 1."""
    normalised = False
    level: int | None = None
    """The level of the agent whose distribution it is."""
    trusted = False
    dear = False
    """Whether balls have already proved slow on a game that loads it."""

    def __init__(
        self, operation: Callable[..., Factored], inputs: Sequence[Sequence[Formula]], axes: Axes
    ) -> None:
        self.operation, self.inputs, self.axes = operation, inputs, axes
        self.serial = next(_serials)
        self.values: dict[Hashable, Factored | None] = {}
        """Its value on each arithmetic; None if that has lost it."""
        self.notes: dict[Hashable, tuple[Sequence[Array], Sequence[Array]]] = {}
        """The `doubts` and `edges` that an arithmetic noted while working it out."""
        self.below = [formula for product in inputs for formula in product]
        self.positive = True
        """Whether it is sure to have no zeros."""
        for formula in self.below:
            self.positive &= formula.positive
            if formula.batch or formula.ties or formula.digits:
                self.batch = max(self.batch, formula.batch)
                self.ties |= formula.ties
                self.digits = max(self.digits, formula.digits)
                self.runs |= formula.runs

    @property
    def traced(self) -> bool:
        return self.batch > 0

    def loading(self, numbers: Array) -> Formula:
        """The same formula with other numbers, which JAX is not tracing."""
        formula, load = copy(self), self.operation
        assert isinstance(load, partial)
        arguments = [numbers if each is self.numbers else each for each in load.args]
        formula.operation = partial(load.func, *arguments)
        formula.numbers, formula.batch = numbers, 0
        return formula

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "values": {}, "notes": {}}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, serial=next(_serials))


def ancestors(formulas: Iterable[Formula], known: Container[Formula] = ()) -> list[Formula]:
    """The formulas and all that they depend on, short of the `known`, each after its inputs."""
    found, waiting = set(), list(formulas)
    while waiting:
        if (formula := waiting.pop()) not in found and formula not in known:
            found.add(formula)
            waiting += formula.below
    return sorted(found, key=_SERIAL)


def rewritten(product: Sequence[Formula], copies: dict[Formula, Formula]) -> tuple[Formula, ...]:
    """A product with some formulas replaced by their `copies`, which then holds all that it met."""
    for formula in ancestors(product, copies):
        if all(copies[each] is each for each in formula.below):
            copies.setdefault(formula, formula)
            continue
        new = copy(formula)
        new.inputs = [[copies[each] for each in terms] for terms in formula.inputs]
        new.below = [each for terms in new.inputs for each in terms]
        new.batch, new.trusted = max(each.batch for each in new.below), False
        copies.setdefault(formula, new)
    return tuple([copies[formula] for formula in product])


def evaluate(arithmetic: Arithmetic, product: Sequence[Formula], keep: bool = True) -> Factored:
    """The product of some formulas, in a loop, since a tower may be too tall for recursion.

    Raises `Doubt` if the arithmetic loses a distribution on the way. Unless it is to `keep` them,
    no traced value outlasts the call.
    """
    key = arithmetic.key
    values: dict[Formula, Factored | None] = {}
    pending, waiting = set(), list(product)
    while waiting:
        formula = waiting.pop()
        if formula not in values and formula not in pending:
            try:
                values[formula] = formula.values[key]
            except KeyError:
                pending.add(formula)
                waiting += formula.below
    order = sorted(pending, key=_SERIAL)
    last_use = {needed: formula for formula in order for needed in formula.below}
    lost = None in values.values()
    for formula in order:
        if not lost:
            try:
                values[formula] = _work_out(arithmetic, formula, values, keep)
            except Doubt:
                lost = True
                values[formula] = formula.values[key] = None
        elif any(values.get(needed, True) is None for needed in formula.below):
            values[formula] = formula.values[key] = None
        for needed in () if lost else formula.below:
            if last_use[needed] is formula and needed not in product:
                values.pop(needed, None)
    if lost:
        raise Doubt
    return _times(product, values)


def _times(product: Sequence[Formula], values: dict[Formula, Any]) -> Factored:
    tables: list[Factored] = [values[formula] for formula in product]
    return tables[0] if len(tables) == 1 else Factored().times(*tables)


def _work_out(
    arithmetic: Arithmetic, formula: Formula, values: dict[Formula, Any], keep: bool
) -> Factored:
    inputs = [_times(product, values) for product in formula.inputs]
    doubts, edges = len(arithmetic.doubts), len(arithmetic.edges)
    value = formula.operation(arithmetic, *inputs)
    if formula.normalised and arithmetic.vouch(value):
        formula.trusted = True
    if keep or not formula.traced:
        formula.values[arithmetic.key] = value
        if (doubts, edges) != (len(arithmetic.doubts), len(arithmetic.edges)):
            formula.notes[arithmetic.key] = arithmetic.doubts[doubts:], arithmetic.edges[edges:]
    if inputs and not formula.traced:
        given = {id(factor.base) for table in inputs for factor in table.factors}
        held = sum([f.base.stored.nbytes for f in value.factors if id(f.base) not in given])
        _shelve(formula, arithmetic.key, held * arithmetic.bytes_per_byte)
    return value


_shelf: OrderedDict[tuple[weakref.ref[Formula], Hashable], int] = OrderedDict()
_shelf_lock = Lock()
_shelved = 0


def _shelve(formula: Formula, key: Hashable, held: int) -> None:
    """Note a large value, and drop the oldest ones: a tall tower must not fill memory."""
    global _shelved
    if held <= _LIGHT:
        return
    with _shelf_lock:
        entry = weakref.ref(formula), key
        _shelved += held - _shelf.pop(entry, 0)
        _shelf[entry] = held
        while _shelved > _BUDGET and len(_shelf) > 4:
            (oldest, key), freed = _shelf.popitem(last=False)
            _shelved -= freed
            if (dropped := oldest()) is not None:
                dropped.values.pop(key, None)
