"""Exact inference: a stochastic function is run once for every way its draws can fall."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import wraps
from itertools import count
from sys import _getframe
from time import perf_counter
from types import CodeType
from typing import Any

from grice import limits
from grice.errors import GriceError, ZeroProbabilityError, brief, listed, note_call
from grice.maths.arrays import Array, is_jax, stack
from grice.maths.logspace import IMPOSSIBLE
from grice.probability.dist import Dist, Weighted, as_dist
from grice.probability.functions import read_signature
from grice.probability.numbers import Kind, number
from grice.probability.replay import generator_states, offers_same, same_result, unfaithful
from grice.probability.values import Value, freeze, key

_REPEATS, _REPEAT_SECONDS = 40, 0.5  # for a function that seems to have its own source of chance
_FIRST_RUNS = 256  # how far to look for the first result of any other


class _RuledOut(BaseException):
    """Ends a run. It is no `Exception`, so that a user's handler cannot swallow it."""


class _Run:
    """The draws of the current run: what each could be, and which it is."""

    def __init__(self, of_agent: bool) -> None:
        self.outer, self.of_agent = _current.get(), of_agent
        self.menus: list[Sequence[tuple[Value, Array]]] = []
        self.choices: list[int] = []
        self.sources: dict[int, tuple[CodeType, Any, Dist]] = {}
        """For each draw: the function that made it, what that gave `sample`, and its `Dist`."""
        self.at = self.draws = self.replayed = 0
        self.checked = self._first_check = limits.draws // 100
        self.score: Array = 0.0
        self.used = False
        self.memo: dict[Hashable, Any] | None = None

    def check_draw(self, source: Weighted, caller: CodeType) -> None:
        """Refuse a draw that is not the one that earlier runs made at this point."""
        maker, before, dist = self.sources[self.at]
        if caller != maker:
            raise self._missed()
        if not offers_same(source, before, dist):
            raise unfaithful(f"a draw in {maker.co_name}, among {listed(dist)}, had other chances")

    def _missed(self) -> GriceError:
        return unfaithful(f"a draw in {self.sources[self.at][0].co_name} was not made again")

    def advance(self) -> bool:
        """Move on to the next run. If there is none, get ready for another function."""
        at, menus, choices = self.at, self.menus, self.choices
        self.draws += at
        if self.draws > self.checked:
            self._check_size()
        if at < len(choices):
            raise self._missed()
        self.at, self.score, self.memo = 0, 0.0, None
        while choices:
            choices[-1] += 1
            if choices[-1] < len(menus[-1]):
                return True
            del menus[-1], choices[-1]
            if self.replayed > len(choices):
                self.replayed -= 1
        self.draws, self.checked, self.used = 0, self._first_check, False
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
    run = _current.get() or _running("sample")
    at, menus, run.used = run.at, run.menus, True
    if at == len(menus):
        if at >= limits.depth:
            problem = "A stochastic function keeps calling sample in one run, and may never end"
            raise limits.refusal("depth", problem, "Bound its loop or recursion")
        drawn = dist if type(dist) is Dist else as_dist(dist, "sample")
        source = dist if dist is drawn or not isinstance(dist, (list, dict)) else dist.copy()
        run.sources[at] = _getframe(1).f_code, source, drawn
        menus.append(drawn.outcomes)
        run.choices.append(0)
    elif at >= run.replayed:  # each draw is checked once, in the first run that replays it
        maker, _, drawn = run.sources[at]
        if dist is not drawn or _getframe(1).f_code is not maker:
            run.check_draw(dist, _getframe(1).f_code)
        run.replayed = at + 1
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


def mem[**P, T](function: Callable[P, T]) -> Callable[P, T]:
    """A stochastic function that, within one run, gives the same answer to the same arguments.

    >>> height = mem(lambda person: sample(["short", "tall"]))
    >>> infer(lambda: height("Ann") == height("Ann")).prob(True)
    1.0
    >>> infer(lambda: height("Ann") == height("Bo")).prob(True)
    0.5
    """
    if not callable(function):
        raise GriceError(f"mem takes a function, not {brief(function)}.")
    signature = read_signature(function)

    @wraps(function)
    def persistent(*args: P.args, **kwargs: P.kwargs) -> T:
        if kwargs or len(args) != len(signature.parameters):
            bound = signature.bind(*args, **kwargs)
            bound.apply_defaults()
            args, kwargs = bound.args, bound.kwargs  # type: ignore[assignment]
        call = persistent, key(freeze((args, kwargs) if kwargs else (args,)))
        return _persistent(call, lambda: function(*args, **kwargs))

    return persistent


def _persistent[T](call: Hashable, compute: Callable[[], T]) -> T:
    """The answer that this run, or one around it, has had to a call; or else a new one."""
    own = run = _current.get()
    if own is None:
        return compute()
    own.used, agent_between = True, False
    while run is not None:
        if run.memo is not None and call in run.memo:
            if agent_between:
                raise GriceError(
                    "An Agent asks a function made by mem for something that was already drawn "
                    "outside the agent, who might or might not know it. If she does, pass her the "
                    "value. If not, give her a mem of her own."
                )
            answer: T = run.memo[call]
            return answer
        agent_between, run = agent_between or run.of_agent, run.outer
    answer = compute()
    own.memo = own.memo or {}
    own.memo[call] = answer
    return answer


type Results = list[tuple[Value, Array]]
"""What each run returns, with its log weight."""


def evaluate(
    function: Callable[..., Any],
    calls: Iterable[Sequence[Value]],
    name: str,
    parameters: Sequence[str] = (),
    instead: tuple[Any, Value] = ((), None),
) -> tuple[list[Any], dict[int, Results]]:
    """Call a function that may be stochastic on each list of arguments.

    An agent's function has `parameters`. This gives each call's result, and apart, by position,
    all the runs of those calls that drew, conditioned or factored. A run that raises `instead[0]`
    returns `instead[1]`.
    """
    run, drawn = _Run(bool(parameters)), {}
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
                    results.append((result if type(result) is bool else freeze(result), run.score))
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
    outermost = _current.get() is None  # to replay inner calls too would take exponential time
    generators = generator_states() if outermost else ()
    plain, drawn = evaluate(function, [()], name)
    results = drawn.get(0, [(freeze(plain[0]), 0.0)])
    if outermost:
        _replay(function, results, suspect=not drawn or generators != generator_states())
    if not results:
        raise ZeroProbabilityError(f"No run of {name} meets its conditions.")
    values, scores = zip(*results, strict=True)
    return Dist.pooled(values, stack(scores))


def _replay(function: Callable[[], Any], results: Results, *, suspect: bool) -> None:
    """Check the first result again; or, if the function is `suspect`, all of them many times."""
    deadline = perf_counter() + _REPEAT_SECONDS
    for _ in range(_REPEATS if suspect else 1):
        again = _rerun(function, whole=suspect)
        if len(again) > len(results) or (suspect and len(again) < len(results)):
            raise unfaithful("other runs met its conditions")
        for now, before in zip(again, results, strict=False):
            if not same_result(now, before):
                raise unfaithful(
                    f"it returned {brief(before[0])} with log weight {brief(before[1])}, and then "
                    f"{brief(now[0])} with {brief(now[1])}"
                )
        if perf_counter() > deadline:
            break


def _rerun(function: Callable[[], Any], *, whole: bool) -> Results:
    run = _Run(of_agent=False)
    results: Results = []
    token = _current.set(run)
    try:
        for _ in count() if whole else range(_FIRST_RUNS):
            with suppress(_RuledOut):
                results.append((freeze(function()), run.score))
            if (results and not whole) or not run.advance():
                break
    finally:
        _current.reset(token)
    return results


@contextmanager
def no_sampling() -> Iterator[None]:
    """Keep a function that must not draw from joining an enumeration that is under way."""
    token = _current.set(None)
    try:
        yield
    finally:
        _current.reset(token)
