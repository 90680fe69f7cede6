"""Exact inference: a stochastic function is run once for every way its draws can fall."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from grice import limits
from grice.errors import GriceError, ZeroProbabilityError, brief
from grice.maths.arrays import Array, is_jax, stack
from grice.maths.logspace import IMPOSSIBLE
from grice.probability.dist import Dist, Weighted, as_dist
from grice.probability.numbers import Kind, number
from grice.probability.values import Value, freeze


class _RuledOut(BaseException):
    """Ends a run. It is no `Exception`, so that a user's handler cannot swallow it."""


class _Run:
    """The draws of the current run: what each could be, and which it is."""

    __slots__ = ("at", "choices", "menus", "score")

    def __init__(self) -> None:
        self.menus: list[Sequence[tuple[Value, Array]]] = []
        self.choices: list[int] = []
        self.at = 0
        self.score: Array = 0.0

    def advance(self) -> bool:
        """Move on to the next run, if there is one."""
        del self.menus[self.at :], self.choices[self.at :]
        while self.choices:
            self.choices[-1] += 1
            if self.choices[-1] < len(self.menus[-1]):
                self.at, self.score = 0, 0.0
                return True
            del self.menus[-1], self.choices[-1]
        return False

    def progress(self) -> float:
        """The share of all runs that are done, if the branches are of even size."""
        done, share = 0.0, 1.0
        for menu, choice in zip(self.menus, self.choices, strict=True):
            share /= len(menu)
            done += choice * share
        return done + share


_current: ContextVar[_Run | None] = ContextVar("grice run", default=None)


def _running(name: str) -> _Run:
    run = _current.get()
    if run is None:
        raise GriceError(
            f"{name} works only inside infer, or an Agent's kinematics or utility. "
            "In a World, return the Dist instead."
        )
    return run


def sample(dist: Weighted) -> Value:
    """Draw from a `Dist`, a dict of weights or a list. Every possible value gets its own run."""
    run = _running("sample")
    if run.at == len(run.menus):
        if run.at >= limits.depth:
            problem = "A stochastic function keeps calling sample in one run, and may never end"
            raise limits.refusal("depth", problem, "Bound its loop or recursion")
        run.menus.append(as_dist(dist, "sample").outcomes)
        run.choices.append(0)
    value, score = run.menus[run.at][run.choices[run.at]]
    run.at += 1
    run.score = run.score + score
    return value


def condition(holds: object) -> None:
    """Keep only the runs in which this is true."""
    _running("condition")
    if callable(holds):
        raise GriceError(f"condition takes a truth value, not the function {brief(holds)}.")
    if not holds:
        raise _RuledOut


def factor(score: Any) -> None:
    """Multiply this run's weight by exp(score)."""
    run = _running("factor")
    score = number(score, Kind.UTILITY, "The score given to factor")
    if not is_jax(score) and score == IMPOSSIBLE:
        raise _RuledOut
    run.score = run.score + score


def runs(
    function: Callable[..., Any],
    arguments: Sequence[Value] = (),
    ruled_out: tuple[type[Exception], ...] = (),
) -> list[tuple[Value, Array]]:
    """What each run returns, with its log weight. A run that raises `ruled_out` has none."""
    run, results, draws, next_check = _Run(), [], 0, limits.draws // 50
    token = _current.set(run)
    try:
        while True:
            try:
                results.append((freeze(function(*arguments)), run.score))
            except _RuledOut:
                pass
            except ruled_out:
                pass
            if not run.choices:
                return results
            draws += run.at
            if draws > next_check:
                _check_size(run, draws)
                next_check += limits.draws // 50
            if not run.advance():
                return results
    except RecursionError as error:
        raise GriceError(
            "The reasoning is nested too deeply, and may never end. Check that every recursion "
            "stops. In a very tall tower of agents, ask the lower ones first, or use a Game."
        ) from error.with_traceback(None)
    finally:
        _current.reset(token)


def _check_size(run: _Run, draws: int) -> None:
    if draws > limits.draws or draws > 20 * limits.draws * run.progress():
        sizes = brief([len(menu) for menu in run.menus])
        problem = f"A stochastic function has too many runs: it draws from {sizes} values"
        raise limits.refusal("draws", problem, "Draw less, or split it into nested calls of infer")


def infer(function: Callable[[], Any]) -> Dist:
    """The exact distribution of what a function returns, given its conditions and factors.

    >>> def two_coins():
    ...     first, second = sample([0, 1]), sample([0, 1])
    ...     condition(first or second)
    ...     return first
    >>> round(infer(two_coins).prob(1), 3)
    0.667
    """
    if not callable(function):
        raise GriceError(f"infer takes a function of no arguments, not {brief(function)}.")
    results = runs(function)
    if not results:
        name = getattr(function, "__name__", "the function")
        raise ZeroProbabilityError(f"No run of {name} meets its conditions.")
    return Dist.pooled([value for value, _ in results], stack([score for _, score in results]))


@contextmanager
def no_sampling() -> Iterator[None]:
    """Keep a function that must not draw from joining an enumeration that is under way."""
    token = _current.set(None)
    try:
        yield
    finally:
        _current.reset(token)
