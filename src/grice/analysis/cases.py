"""A claim as a tree of the comparisons that it makes, unfolded only as far as is needed.

The claim is called with symbols for its parameters. When it compares two numbers it is told an
answer, and the question is noted. To learn what it does on the other answer, it is called again.
So its own code never meets a comparison that is undecided, and every case that can occur is seen.
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NoReturn

from grice import limits
from grice.analysis.functions import truth_value
from grice.errors import GriceError
from grice.maths.expressions import Expression
from grice.maths.taylor import SIGNS, difference
from grice.maths.unknown import Unknown

type Signs = frozenset[int]
type Judge = Callable[[Expression], Signs]
"""Gives the signs that an expression may have in some region."""

type Outcome = bool | Exception | None
"""What a claim returns or raises in one case; None if there were too many cases to follow."""

_CALL = 2000  # steps


class OutOfSteps(BaseException):
    """The proof has reached `limits.proof`."""


class _TooManyCases(BaseException):
    pass


@dataclass(eq=False)
class _Question:
    """Whether an expression has one of some signs."""

    expression: Expression
    signs: Signs
    after: dict[bool, _Question | bool | Exception] = field(default_factory=dict)

    def answers(self, possible: Signs) -> list[bool]:
        return [answer for answer in (False, True) if possible & self.leaves(answer)]

    def leaves(self, answer: bool) -> Signs:
        return self.signs if answer else SIGNS - self.signs


type Path = Sequence[tuple[_Question, bool]]


class Cases:
    """All that is known of a claim's cases, and the work that has gone into the proof."""

    def __init__(self, claim: Callable[..., Any], parameters: Mapping[str, Expression]) -> None:
        self.claim, self.parameters = claim, parameters
        self.steps = 0.0
        self.fault: GriceError | None = None
        self.unknowns: list[Unknown] = []
        """They are kept, so that no two calls' parameters have one `id`."""
        self._root = _Question(Expression.of(1), frozenset([1]))

    def spend(self, steps: float) -> None:
        self.steps += steps
        if self.steps > limits.proof:
            raise OutOfSteps

    def outcomes(self, judge: Judge, forks: int) -> Iterator[Outcome]:
        """The outcome of each case that may occur in a region, if it has at most so many forks."""
        waiting: list[tuple[Path, Mapping[Expression, Signs], int]] = [
            ([(self._root, True)], {}, forks)
        ]
        while waiting:
            start, said, room = waiting.pop()
            path, known = list(start), dict(said)
            while True:
                question, answer = path[-1]
                if answer not in question.after:
                    _Run(self, path, judge, room).call()
                node = question.after[answer]
                if not isinstance(node, _Question):
                    yield node
                    break
                self.spend(3)
                possible = judge(node.expression) & known.get(node.expression, SIGNS)
                answer, *others = node.answers(possible)
                if others:
                    if (room := room - 1) < 0:
                        yield None
                        break
                    other = {**known, node.expression: possible & node.leaves(True)}
                    waiting.append(([*path, (node, True)], other, room))
                    known[node.expression] = possible & node.leaves(False)
                path.append((node, answer))


class _Run:
    """One call of the claim, which follows a path and then adds to the tree."""

    def __init__(self, cases: Cases, path: Path, judge: Judge, room: int) -> None:
        self._cases, self._judge, self._room = cases, judge, room
        self._script, self._last = list(reversed(path[1:])), path[0]
        self._known: dict[Expression, Signs] = {}
        self._over = False
        self._interruption: BaseException | None = None

    def call(self) -> None:
        cases = self._cases
        unknowns = {name: Unknown(symbol, self) for name, symbol in cases.parameters.items()}
        cases.unknowns += unknowns.values()
        cases.spend(_CALL)
        outcome: bool | Exception
        try:
            verdict = cases.claim(**unknowns)
        except Exception as error:
            outcome = error
        except _TooManyCases:
            outcome = False
        else:
            outcome = False if self._interruption or cases.fault else truth_value(verdict)
        finally:
            self._over = True
        if cases.fault:
            raise cases.fault
        if isinstance(self._interruption, _TooManyCases):
            return
        if self._interruption:
            raise self._interruption
        if self._script:
            self._inconstant()
        question, answer = self._last
        question.after[answer] = outcome

    def ask(self, expression: Expression, signs: Collection[int]) -> bool:
        self.spend(20 + 5 * len(expression.terms))
        lead, expression = difference(expression)
        if not expression.terms or expression.positive:
            return lead * bool(expression.terms) in signs
        question = _Question(expression, frozenset([lead * sign for sign in signs]))
        possible = self._known.get(expression, SIGNS)
        answer, *others = question.answers(possible)
        if not others:
            return answer
        if self._script:
            asked, answer = self._script.pop()
            if (asked.expression, asked.signs) != (expression, question.signs):
                self._inconstant()
            question = asked
        else:
            self._last[0].after[self._last[1]] = question
            answer, *others = question.answers(possible & self._guarded(self._judge, expression))
            self._room -= len(others)
            if self._room < 0:
                self._interruption = _TooManyCases()
                raise self._interruption
        self._known[expression], self._last = possible & question.leaves(answer), (question, answer)
        return answer

    def check(self) -> None:
        if self._over:
            self.refuse(
                "The claim uses a number or a game that is left over from an earlier call, as a "
                "cache would keep it. Let the claim make all that depends on its parameters afresh."
            )
        if self._interruption:
            raise self._interruption

    def refuse(self, problem: str) -> NoReturn:
        error = GriceError(problem)
        self._cases.fault = self._cases.fault or error
        raise error

    def spend(self, steps: float) -> None:
        self.check()
        self._guarded(self._cases.spend, steps)

    def _guarded(self, action: Callable[[Any], Any], argument: Any) -> Any:
        """Whatever goes wrong in the proof's own work is kept, in case the claim catches it."""
        try:
            return action(argument)
        except BaseException as error:
            self._interruption = error
            raise

    def _inconstant(self) -> NoReturn:
        self.refuse(
            "The claim made other comparisons when it was called again. It must depend on its "
            "parameters alone: not on chance, and not on what it remembers from earlier calls."
        )
