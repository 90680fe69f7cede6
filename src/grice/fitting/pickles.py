"""The numbers and the data in a `Fit` or `Posterior` that grice 0.1 pickled.

Every class and function that the pickle names is replaced by one that only keeps its arguments, so
nothing in the file is imported or run.
"""

import io
import pickle
from collections.abc import Callable
from datetime import date, datetime, time
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from grice.errors import GriceError
from grice.fitting.encoding import Unsaved
from grice.fitting.parameters import Estimates, Parameter
from grice.fitting.space import Draws
from grice.probability.values import Record

_VALUES: dict[str, Callable[..., Any]] = {
    "set": set,
    "frozenset": frozenset,
    "range": range,
    "date": date,
    "datetime": datetime,
    "time": time,
    "Decimal": Decimal,
    "Fraction": Fraction,
    "Record": Record,
    "Sole": Record,
    "encode": lambda text, _: text.encode("latin1"),  # bytes, in protocol 2
}


class _Inert:
    """Stands in for any object: what it was called with, and the state that it was given."""

    name = ""
    arguments: tuple[Any, ...]
    state: Any = None

    def __new__(cls, *arguments: Any, **_: Any) -> Any:
        if cls.name.startswith("_make_skeleton"):  # a user's class, of which there may be instances
            return type("_Inert", (_Inert,), {"name": str(arguments[1])})
        made = super().__new__(cls)
        made.arguments = arguments
        return made

    def __setstate__(self, state: Any) -> None:
        self.state = state

    def __call__(self, *arguments: Any) -> Any:
        return _Inert(*arguments)

    def __setitem__(self, key: Any, value: Any) -> None:
        """Items are of no use here."""

    def extend(self, items: Any) -> None:
        """Nor are these."""


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        ours = module in ("builtins", "__builtin__", "_codecs", "datetime", "decimal", "fractions")
        if name in _VALUES and (ours or module == "grice.probability.values"):
            return lambda *arguments: _VALUES[name](*arguments)
        return type("_Inert", (_Inert,), {"name": name})


def read_pickle(content: bytes) -> tuple[str, dict[str, Any]]:
    """The kind of result, and the same state that a netCDF file gives."""
    outer = _Unpickler(io.BytesIO(content)).load()
    if getattr(outer, "name", None) not in ("Fit", "Posterior"):
        raise GriceError("This pickle holds something other than one Fit or Posterior.")
    old = _Unpickler(io.BytesIO(outer.state)).load()
    if "weighted" in old:
        raise GriceError(
            "A pickle only carries a result between processes. Keep it with save(...)."
        )
    problem = old["problem"].state
    space, found = problem["space"].state, _plain(old["params"])
    declared, values = _plain(space["fixed"]), {}
    for name, prior, by, levels, *_ in (block.arguments for block in space["blocks"]):
        shape, bounds = (
            tuple(prior.state["shape"]),
            (_plain(prior.state[e]) for e in ("low", "high")),
        )
        spec = (
            tuple(end.reshape(shape) for end in bounds)
            if prior.name == "Bounds"
            else Unsaved("prior")
        )
        declared[name] = Parameter(spec, shape=shape, by=by)
        values[name] = np.array([list(found[name].values()) if by else [found[name]]])
        if by:
            found[name] = Estimates.of(
                zip(_plain(levels), found[name].values(), strict=True), by, ()
            )
    state = {name.lstrip("_"): _plain(old[name]) for name in old if name.lstrip("_") in _FIELDS}
    if outer.name == "Posterior":
        values = {name: each.reshape(-1, *each.shape[2:]) for name, each in state["values"].items()}
        chains, draws = state["statistics"]["lp"].shape
        state |= {"settings": {"chains": chains, "draws": draws}, "notes": (), "totals": ()}
    else:
        priors = any(block.arguments[1].name != "Bounds" for block in space["blocks"])
        state |= {"has_priors": priors, "starts": None, "totals": [state["log_likelihood"]]}
    count = max(map(len, values.values()), default=1)
    return outer.name, state | {
        "params": Estimates.of(found, None, ()),
        "declared": {name: declared[name] for name in found},
        "weighted": Draws(values, np.full((count, 1), -np.log(count)), np.zeros((count, 1, 1, 1))),
        "tasks": {_plain(name): _task(trials.state) for name, trials in problem["tasks"].items()},
        "trials": problem["trials"],
        "seed": _plain(problem["seed"]),
        "free_parameters": space["size"],
        "discrete": (),
        "reading": {},
    }


_FIELDS = (
    *("standard_errors", "log_likelihood", "aic", "bic", "on_bound", "unidentified", "converged"),
    *("rows", "notes", "values", "statistics", "samples", "divergences", "doubts"),
)


def _task(trials: dict[str, Any]) -> dict[str, Any]:
    names = "source", "header", "columns", "lines", "column_numbers", "header_line", "separator"
    grid = {name: _plain(trials["grid"].state[name]) for name in names}
    return {
        "grid": grid,
        "source": "dict" if grid["header_line"] is None else "file",
        "response": trials["response"],
        "count": trials["count"],
        "columns": trials["_renamed"],
    }


def _plain(value: Any) -> Any:
    """A value with its arrays made again, and a label for any other object in it."""
    if isinstance(value, dict | Record):
        return type(value)((_plain(name), _plain(value[name])) for name in value)
    if isinstance(value, list | tuple | set | frozenset):
        return type(value)(map(_plain, value))
    if not isinstance(value, _Inert):
        return Unsaved("object") if callable(value) else value
    if value.name == "FrozenList":
        return list(map(_plain, *value.arguments, strict=True))
    if value.name == "scalar":
        return _array(value.arguments[1], value.arguments[0], (), "C").item()
    if value.name == "_frombuffer":
        return _array(*value.arguments)
    if value.name in ("_reconstruct", "_reconstruct_array"):
        _, shape, kind, fortran, content = value.state or value.arguments[2]
        return _array(content, kind, shape, "F" if fortran else "C")
    return Unsaved(value.name)


def _array(content: Any, kind: _Inert, shape: Any, order: Any, axes: Any = None) -> Any:
    if isinstance(content, list):
        return np.fromiter(map(_plain, content), object, len(content)).reshape(shape)
    dtype = np.dtype(kind.arguments[0]).newbyteorder(kind.state[1])
    flat = np.frombuffer(content, dtype).copy()
    return flat.reshape(shape, order=order) if axes is None else flat.reshape(shape).transpose(axes)
