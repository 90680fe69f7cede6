"""The likelihood of the data, on NumPy's numbers or JAX's."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import partial
from importlib.util import find_spec
from typing import Any

import numpy as np
lazy import jax

from grice.errors import brief, facts
from grice.fitting.links import Link
from grice.fitting.observations import Cells, Observations, Seen
from grice.fitting.parameters import plain
from grice.fitting.space import Space, Values, pick
from grice.fitting.tasks import Tasks, part_for
from grice.fitting.trials import alike, members
from grice.maths.arrays import Array, is_jax, namespace
from grice.maths.traced import interior
lazy from grice.fitting.batches import batched
lazy from grice.fitting.merging import merged

Model = Callable[..., Any]
Rows = dict[Hashable, Array]
"""For each task, the model's rows over [query, response]."""


class Calls:
    """The sets of arguments that the model is called with: one for each combination of the labels
    by which its parameters vary."""

    def __init__(self, tasks: Tasks, space: Space) -> None:
        varying = set(space.takes) - {block.name for block in space.discrete}
        self.by = {name: by for name, by in space.by.items() if name in varying}
        levels = {by: space.grouping.joined(by) for by in self.by.values()}
        total = sum(len(trials.rows) for trials in tasks.values())
        firsts, codes = alike(list(levels.values()), np.arange(total))
        self.count = len(firsts)
        self.levels = {name: levels[by][firsts] for name, by in self.by.items()}
        self.of_row = {task: np.zeros(len(t.counts), np.intp) for task, t in tasks.items()}
        for task, trials in tasks.items():
            self.of_row[task][trials.rows], codes = np.split(codes, [len(trials.rows)])


class Likelihood:
    """The likelihood for one value of each discrete parameter that the model takes."""

    def __init__(
        self,
        model: Model,
        space: Space,
        constants: Mapping[str, Any],
        calls: Calls,
        parts: Mapping[Hashable, tuple[Link, Cells]],
    ) -> None:
        self.model, self.constants, self.calls = model, dict(constants), calls
        self.tasks = {task: Observations(*part, calls.of_row[task]) for task, part in parts.items()}
        self._listed = {name: own for name, own in space.listed.items() if name in space.takes}
        self._names = [block.name for block in space.blocks if block.name in space.takes]
        self._own = [name for name in (*self._names, *self._listed) if name in calls.by]
        self._jitted: Callable[[Values], Sequence[Array]] | None = None
        self.is_compiled = False
        """Whether JAX computes the rows for plain numbers too."""
        self._untraceable = not self._names and not self._listed
        self._plan: tuple[bytes, Any] = b"", None
        self.failure: tuple[dict[str, Any], Exception] | None = None
        """The latest error that the model raised, which was taken to rule the data out."""

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_jitted": None, "is_compiled": False, "failure": None}

    def totals(self, values: Values, floor: Array = None, seen: Seen | None = None) -> Array:
        """The log likelihood of each setting of each task; NaN where the model fails."""
        rows = self.rows(values)
        parts = [observed.totals(rows[task], floor, seen) for task, observed in self.tasks.items()]
        return parts[0] if len(parts) == 1 else namespace(*parts).concatenate(parts)

    def logs(self, values: Values) -> Array:
        """The log probability of one trial in each cell of each task."""
        rows = self.rows(values)
        return np.concatenate([observed.logs(rows[task]) for task, observed in self.tasks.items()])

    def rows(self, values: Values) -> Rows:
        if any(map(is_jax, values.values())):
            return self._by_jax(values)
        if self.is_compiled:
            return {task: np.asarray(rows) for task, rows in self._by_jax(values).items()}
        return self.plain_rows(values)

    def arguments(self, values: Values, call: int = 0) -> dict[str, Any]:
        levels = {name: own[call] for name, own in self.calls.levels.items()}
        found = {name: plain(values[name][levels.get(name, 0)]) for name in self._names}
        return self.constants | found | {n: own[levels[n]] for n, own in self._listed.items()}

    def plain_rows(self, values: Values, only: Array = None) -> Rows:
        """Call the model with plain numbers, once for each distinct set of arguments.

        `only` names the calls to make. The rows of the others, and of any that fails, are NaN.
        """
        calls, places = self._distinct(values)
        found: dict[Hashable, list[Array]] = {task: [] for task in self.tasks}
        for call, asked in calls:
            rows: Rows = {}
            if only is None or call in only:
                arguments = self.arguments(values, call)
                try:
                    returned = self.model(**arguments)
                    rows = {
                        t: self.tasks[t].link.rows(part_for(t, returned), c)
                        for t, c in asked.items()
                    }
                except MemoryError:
                    raise
                except Exception as error:
                    self.failure = arguments, error
            for task, conditions in asked.items():
                width = self.tasks[task].link.width
                found[task].append(
                    rows[task] if rows else np.full((len(conditions), width), np.nan)
                )
        return {
            task: np.concatenate(list(map(self.tasks[task].link.padded, parts)))[places[task]]
            for task, parts in found.items()
        }

    def describe_failure(self) -> str:
        return f"{facts(self.failure[0])}: {brief(self.failure[1], 300)}" if self.failure else ""

    def compile(self, values: Values) -> None:
        """Compute all calls at once from now on, if JAX is there and gives the same at `values`."""
        if not self.is_compiled and not self._untraceable and find_spec("jax"):
            self.is_compiled = True
            try:
                with np.errstate(all="ignore"):
                    self.is_compiled = self.agrees(values)
            except Exception:  # the model cannot be traced
                self.is_compiled, self._untraceable = False, True

    def agrees(self, values: Values) -> bool:
        """Whether plain numbers give the same rows, in the calls with the most extreme arguments.

        Under JAX nothing is checked, and a number that cannot be trusted is NaN.
        """
        if not self.is_compiled:
            return True
        own = [values[n][self.calls.levels[n]] for n in self._own if n in values]
        numbers = np.hstack([n.reshape(len(n), -1) for n in [np.zeros(self.calls.count), *own]])
        only = np.r_[numbers.argmin(axis=0), numbers.argmax(axis=0)]
        compiled = self.rows(values)
        if len(self._distinct(values)[0]) <= len(only):
            only = np.arange(self.calls.count)
        for task, rows in self.plain_rows(values, only).items():
            some = np.isin(self.tasks[task].calls, only)
            ours = self.tasks[task].link.padded(compiled[task])[some]
            if not np.allclose(ours, rows[some], rtol=1e-7, atol=1e-7, equal_nan=True):
                return False
        return True

    def _by_jax(self, values: Values) -> Rows:
        """The model is traced once, whatever is later compiled from it."""
        self._jitted = self._jitted or jax.jit(partial(merged, self._traced))
        with jax.enable_x64(True):
            found = self._jitted({name: values[name] for name in self._names})
        return dict(zip(self.tasks, found, strict=True))

    def _traced(self, values: Values) -> list[Array]:
        shared = {name: values[name][0] for name in self._names if name not in self._own}
        given = {name: np.array(own) for name, own in self._listed.items()} | values
        own = {name: pick(given[name], self.calls.levels[name]) for name in self._own}

        def rows(arguments: Values, asked: Mapping[Hashable, Array]) -> list[Array]:
            returned = self.model(**self.constants, **arguments)
            return [self.tasks[t].link.rows(part_for(t, returned), c) for t, c in asked.items()]

        with interior():
            return list(batched(rows, shared, own, self.tasks).values())

    def _distinct(self, values: Values) -> tuple[list[tuple[int, Rows]], Rows]:
        """The calls that differ, with the conditions that each must answer in each task; and for
        each task, where its queries are among all those answers."""
        codes = []
        for name in self._own:
            if name in values:
                flat = values[name].reshape(len(values[name]), -1)
                same = (flat == flat[0]).all()
                levels = np.zeros(len(flat), np.intp) if same else np.arange(len(flat))
            else:
                levels = np.array([repr(value) for value in self._listed[name]])
                levels = np.unique(levels, return_inverse=True)[1]
            codes.append(levels[self.calls.levels[name]])
        pattern = b"-" + b"".join(code.tobytes() for code in codes)
        if pattern != self._plan[0]:
            firsts, kinds = alike(codes, np.arange(self.calls.count))
            calls: list[tuple[int, Rows]] = [(call, {}) for call in firsts.tolist()]
            places = {}
            for task, observed in self.tasks.items():
                size = len(observed.link.offers)
                asked = kinds[observed.calls] * size + observed.conditions
                asked, places[task] = np.unique(asked, return_inverse=True)
                for kind, own in enumerate(members(asked // size)):
                    if len(own):
                        calls[kind][1][task] = asked[own] % size
            self._plan = pattern, (calls, places)
        return self._plan[1]  # type: ignore[no-any-return]
