"""What a speaker wants the hearer to get right: a question, or one that she picks."""

from collections.abc import Callable, Sequence
from typing import Any

from grice.errors import GriceError, brief, suggest
from grice.games.knowledge import Knowledge
from grice.games.scope import Calls, Scope
from grice.games.variable import Variable, compact
from grice.maths.axes import Axis, Coding
from grice.maths.product import Product, concatenate
from grice.probability.domain import Domain
from grice.probability.values import FrozenList, freeze_all

Question = Sequence[Variable]
"""Variables whose values, together, answer a question."""


class Topic:
    """`about`: a variable, a list of them, or a function that picks a question.

    A question, in turn, is a variable, a function of variables, or a list of those.
    """

    def __init__(self, scope: Scope, knowledge: Knowledge, about: Any) -> None:
        self._scope = scope
        self._pick: Coding | None = None
        self.names: set[str] = set()
        if not callable(about):
            self.questions = [self._question(about)]
            self.description = ", ".join(_name(part) for part in _parts(about))
            return
        calls = Calls(scope, about, "about")
        picks = calls.results()
        for at, pick in enumerate(picks):
            if not all(
                callable(p) or (isinstance(p, str) and p in scope.variables) for p in _parts(pick)
            ):
                hint = f" {suggest(pick, scope.variables)}" if isinstance(pick, str) else ""
                raise GriceError(
                    f"{calls.entry(at)} is {brief(pick)}. A function given as about picks a "
                    f"question, so it must return a variable's name, a function, or a list of "
                    f"those.{hint} To make the function itself the question, put it in a list."
                )
        knowledge.require(calls.names, "The choice of question")
        distinct, codes = Domain.of([FrozenList(_parts(pick)) for pick in picks])
        self.questions = [self._question(question) for question in distinct]
        self._pick = Coding(Axis(len(distinct), "her question"), *calls.lay_out(codes))
        self.names.update(calls.names)
        self.description = f"the question that she picks by {', '.join(calls.names) or 'herself'}"

    def each(self, score: Callable[[Question], Product]) -> Product:
        """A table for each question, put together so that each speaker gets her own."""
        if self._pick is None or len(self.questions) == 1:
            return score(self.questions[0])
        one = Axis(1, "one question")
        stacked = concatenate(
            [(one, score(question)) for question in self.questions], self._pick.axis
        )
        return stacked.substitute(self._pick)

    def _question(self, question: Any) -> Question:
        variables = []
        for at, part in enumerate(_parts(question)):
            if callable(part):
                calls = Calls(self._scope, part, "a question")
                answers, codes = Domain.of(freeze_all(calls.results()))
                name = f"answer {at + 1} to her question"
                variables.append(Variable.derived(name, answers, *calls.lay_out(codes)))
                self.names.update(calls.names)
            else:
                variables.append(self._scope.variable(part, "The topic (about=)"))
                self.names.add(part)
        if not variables:
            raise GriceError("The topic (about=) must name at least one variable.")
        return compact("the answer to her question", variables)


def _parts(question: Any) -> Sequence[Any]:
    return question if isinstance(question, list | tuple) else [question]


def _name(part: Any) -> str:
    return part if isinstance(part, str) else getattr(part, "__name__", "a function")
