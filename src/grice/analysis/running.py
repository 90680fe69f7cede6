"""Running the points of a sweep on an executor, which may lose workers or break."""

from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future
from functools import cached_property, lru_cache
from queue import Empty, SimpleQueue
from typing import Any
from uuid import uuid4

import cloudpickle

from grice.analysis.grid import Grid
from grice.analysis.outcomes import Outcome, evaluate, failure
from grice.errors import GriceError

_MOST_WAITING = 1_000  # points handed over and not yet back
_MOST_BYTES = 1 << 28  # of the function, in all of those together
_FEWEST_WAITING = 8
_PATIENCE = 0.25  # seconds between signs of life


class ExecutorStopped(Exception):
    """The executor takes no more points."""


class Dispatch:
    """Hands points to an executor, a bounded number at a time, and records each as it returns."""

    def __init__(
        self,
        executor: Executor,
        function: Callable[..., Any],
        grid: Grid,
        record: Callable[[int, Outcome], None],
        tick: Callable[[], None],
    ) -> None:
        self._executor, self._job, self._grid = executor, _Job(function), grid
        self._record, self._tick = record, tick
        self._waiting: dict[Future[Any], int] = {}
        self._returned: SimpleQueue[Future[Any]] = SimpleQueue()
        self._lost: list[int] = []
        self._stopped: Exception | None = None

    def run(self) -> None:
        """Run every point. However this ends, each point that has finished is recorded."""
        try:
            self._run(range(len(self._grid)), alone=False)
            # A point that kills its worker takes its neighbours with it; alone, they come through.
            self._run(sorted(self._lost), alone=True)
        finally:
            for future, point in self._waiting.items():
                if not future.cancel() and future.done() and future.exception() is None:
                    self._record(point, _unpack(future.result()))
        if self._stopped is not None:
            raise ExecutorStopped(failure(self._stopped).error)

    def _run(self, points: Iterable[int], *, alone: bool) -> None:
        for point in points:
            while len(self._waiting) >= (1 if alone else self._job.room):
                self._collect(last_try=alone)
            if self._stopped is not None:
                break
            try:
                future = self._executor.submit(_Call(self._job, self._grid[point]))
            except Exception as error:
                self._stopped = error
                break
            self._waiting[future] = point
            future.add_done_callback(self._returned.put)
        while self._waiting:
            self._collect(last_try=alone)

    def _collect(self, *, last_try: bool) -> None:
        try:
            future = self._returned.get(timeout=_PATIENCE)
        except Empty:
            if isinstance(self._stopped, BrokenExecutor):  # it forgets what came just as it broke
                raise ExecutorStopped(failure(self._stopped).error) from None
            self._tick()
            return
        point = self._waiting[future]
        try:
            self._record(point, _unpack(future.result()))
        except (BrokenExecutor, CancelledError) as error:
            self._stopped = self._stopped or error
        except Exception as error:
            if last_try or isinstance(error, GriceError):
                self._record(point, failure(error))
            else:
                self._lost.append(point)
        del self._waiting[future]


class _Job:
    """The function of a sweep. It is pickled once, and only if it has to leave the process."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function, self.name = function, uuid4().hex
        self.room = _FEWEST_WAITING
        """How many points may wait at once: few, until it is known what each one weighs."""

    @cached_property
    def pickled(self) -> bytes:
        pickled = _pickle(self.function, "The function")
        self.room = min(max(_MOST_BYTES // len(pickled), _FEWEST_WAITING), _MOST_WAITING)
        return pickled


class _Call:
    """One point. Whatever pickles it gets cloudpickle's bytes, so that lambdas can travel."""

    def __init__(self, job: _Job, settings: Mapping[str, Any]) -> None:
        self._job, self._settings = job, settings
        self._name = uuid4().hex  # Dask would merge calls that look alike

    def __call__(self) -> Outcome:
        self._job.room = _MOST_WAITING
        return evaluate(self._job.function, self._settings)

    def __reduce__(self) -> tuple[Any, ...]:
        job, settings = self._job, _pickle(self._settings, "A setting")
        return _SentCall, (job.name, job.pickled, settings, self._name)


class _SentCall:
    """A point in another process. It unpickles only when called: an error then breaks no pool."""

    def __init__(self, job: str, function: bytes, settings: bytes, name: str) -> None:
        self._job, self._function, self._settings, self._name = job, function, settings, name

    def __call__(self) -> bytes:
        try:
            function = _function(self._job, self._function)
            return _pickle(evaluate(function, cloudpickle.loads(self._settings)), "The result")
        except Exception as error:
            return _pickle(failure(error), "The error")


@lru_cache(maxsize=1)
def _function(job: str, pickled: bytes) -> Any:
    """A worker keeps the latest sweep's function, and with it the tables of any game it uses."""
    return cloudpickle.loads(pickled)


def _pickle(thing: object, what: str) -> bytes:
    try:
        return bytes(cloudpickle.dumps(thing))
    except Exception as error:
        raise GriceError(
            f"{what} cannot be sent to another process ({error}). Use threads, or no executor."
        ) from error


def _unpack(result: Outcome | bytes) -> Outcome:
    try:
        outcome: Outcome = cloudpickle.loads(result) if isinstance(result, bytes) else result
    except Exception as error:
        return failure(error)
    return outcome
