"""Exact inference: a stochastic function is run once for every way its draws can fall."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeAlias

from grice import limits
from grice.errors import GriceError, ZeroProbabilityError, brief, listed, note_call
from grice.maths.arrays import Array, is_jax, stack
from grice.maths.logspace import IMPOSSIBLE
from grice.probability.dist import Dist, Weighted, as_dist
from grice.probability.numbers import Kind, number
from grice.probability.values import Value, freeze


class _RuledOut(BaseException):
    """Ends a run. It is no `Exception`, so that a user's handler cannot swallow it."""


class _Run:
    """The draws of the current run: what each could be, and which it is."""

    __slots__ = ("at", "checked", "choices", "draws", "menus", "score", "used")

    def __init__(self) -> None:
        self.menus: list[Sequence[tuple[Value, Array]]] = []
        self.choices: list[int] = []
        self.at = self.draws = self.checked = 0
        self.score: Array = 0.0
        self.used = False

    def advance(self) -> bool:
        """Move on to the next run. If there is none, get ready for another function."""
        at, menus, choices = self.at, self.menus, self.choices
        self.draws += at
        if self.draws > self.checked:
            self._check_size()
        if at < len(choices):
            del menus[at:], choices[at:]
        self.at, self.score = 0, 0.0
        while choices:
            choices[-1] += 1
            if choices[-1] < len(menus[-1]):
                return True
            del menus[-1], choices[-1]
        self.draws, self.checked, self.used = 0, 0, False
        return False

    def _check_size(self) -> None:
        """Refuse once past the limit, or as soon as it is plain that the runs will far pass it."""
        self.checked = min(self.draws + (1 << 16), limits.draws)
        hopeless = (
            50 * self.draws > limits.draws and self.draws > 1e3 * limits.draws * self._progress()
        )
        if hopeless or self.draws > limits.draws:
            sizes = brief([len(menu) for menu in self.menus])
            problem = f"A stochastic function has too many runs: it draws from {sizes} values"
            way_out = "Draw less, or split it into nested calls of infer"
            raise limits.refusal("draws", problem, way_out)

    def _progress(self) -> float:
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
    run.used = True
    return run


def sample(dist: Weighted) -> Value:
    """Draw from a `Dist`, a dict of weights or a list. Every possible value gets its own run."""
    run = _running("sample")
    at, menus = run.at, run.menus
    if at == len(menus):
        if at >= limits.depth:
            problem = "A stochastic function keeps calling sample in one run, and may never end"
            raise limits.refusal("depth", problem, "Bound its loop or recursion")
        menus.append(as_dist(dist, "sample").outcomes)
        run.choices.append(0)
    value, score = menus[at][run.choices[at]]
    run.at, run.score = at + 1, run.score + score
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


Results: TypeAlias = list[tuple[Value, Array]]
"""What each run returns, with its log weight."""


def evaluate(
    function: Callable[..., Any],
    calls: Iterable[Sequence[Value]],
    name: str,
    parameters: Sequence[str] = (),
    instead: tuple[Any, Value] = ((), None),
) -> tuple[list[Any], dict[int, Results]]:
    """Call a function that may be stochastic on each list of arguments.

    This gives each call's result, and apart, by position, all the runs of those calls that drew,
    conditioned or factored. A run that raises `instead[0]` returns `instead[1]`.
    """
    run, drawn = _Run(), {}
    plain: list[Any] = []
    results: Results = []
    expected, substitute = instead
    arguments: Sequence[Value] = ()
    token = _current.set(run)
    try:
        for arguments in calls:
            while True:
                try:
                    result = function(*arguments)
                except _RuledOut:
                    result = _RuledOut
                except expected as error:
                    if isinstance(error, ZeroProbabilityError) and not error.heard:
                        raise
                    result = substitute
                if not run.used:
                    break
                if result is not _RuledOut:
                    results.append((freeze(result), run.score))
                if not run.advance():
                    drawn[len(plain)], result, results = results, 0.0, []
                    break
            plain.append(result)
    except RecursionError as error:
        raise GriceError(
            "The reasoning is nested too deeply, and may never end. Check that every recursion "
            "stops. In a very tall tower of agents, ask the lower ones first, or use a Game."
        ) from error.with_traceback(None)
    except Exception as error:
        values = dict(zip(parameters, arguments, strict=False))
        drew = [menu[at][0] for menu, at in zip(run.menus[: run.at], run.choices, strict=False)]
        note_call(error, name, values, f", after drawing {listed(drew)}" if drew else "")
        raise
    finally:
        _current.reset(token)
    return plain, drawn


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
    name = getattr(function, "__name__", "the function")
    plain, drawn = evaluate(function, [()], name)
    results = drawn.get(0, [(plain[0], 0.0)])
    if not results:
        raise ZeroProbabilityError(f"No run of {name} meets its conditions.")
    values, scores = zip(*results, strict=True)
    return Dist.pooled(values, stack(scores))


@contextmanager
def no_sampling() -> Iterator[None]:
    """Keep a function that must not draw from joining an enumeration that is under way."""
    token = _current.set(None)
    try:
        yield
    finally:
        _current.reset(token)
