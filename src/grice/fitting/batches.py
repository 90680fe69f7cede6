"""Many calls of a model at once, under JAX, and why a model cannot be run that way."""

import traceback
from collections.abc import Callable, Hashable, Iterator, Mapping
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
lazy from scipy.sparse import coo_array
lazy from scipy.sparse.csgraph import connected_components

from grice import limits
from grice.errors import GriceError
from grice.fitting.observations import Observations
from grice.fitting.space import Values
from grice.fitting.trials import members
from grice.maths.arrays import Array

Asked = Mapping[Hashable, Array]
"""Some conditions of each task."""

_LIBRARIES = tuple(str(Path(file).parents[1]) for file in (__file__, np.__file__, jax.__file__))
_REMEDIES: dict[type[Exception], str] = {
    jax.errors.TracerBoolConversionError: (
        "it branches on a parameter, with if, and, or, min or max. Use jax.numpy.where, "
        "jax.numpy.minimum or jax.numpy.maximum"
    ),
    jax.errors.TracerArrayConversionError: (
        "it hands a parameter to NumPy or SciPy. Use the same function of jax.numpy or jax.scipy"
    ),
    jax.errors.TracerIntegerConversionError: (
        "it uses a parameter as a whole number. Give that parameter a Dist of its values as a prior"
    ),
    jax.errors.ConcretizationTypeError: (
        "it turns a parameter into a plain number, as math.exp, float and int do. Use arithmetic, "
        "or the same function of jax.numpy"
    ),
}


def batched(
    rows: Callable[[Values, Asked], list[Array]],
    shared: Values,
    own: Values,
    tasks: Mapping[Hashable, Observations],
) -> dict[Hashable, Array]:
    """The rows of every query. `own` holds the arguments that differ, over [call, *shape]."""
    if not own:
        every = {task: observed.conditions for task, observed in tasks.items()}
        return dict(zip(tasks, rows(shared, every), strict=True))
    batches = list(_batches(tasks))
    # Batches of nearly one size are made up to the same, so that they can be merged.
    bands = [round(3 * np.log2(len(calls))) for calls, _ in batches]
    widest = dict(sorted(zip(bands, (len(calls) for calls, _ in batches), strict=True)))
    found: dict[Hashable, list[Array]] = {task: [] for task in tasks}
    places = {task: np.zeros(len(observed.calls), np.intp) for task, observed in tasks.items()}
    for band, (calls, asked) in zip(bands, batches, strict=True):
        for task, conditions in asked.items():
            sizes = {"calls": len(calls), "conditions": len(conditions)}
            sizes["responses"] = tasks[task].link.width
            limits.check("cells", "The model's table", sizes, "Return a function, not a Table")
        answers = jax.vmap(lambda each, asked=asked: rows(shared | each, asked))(
            {name: _take(each, np.resize(calls, widest[band])) for name, each in own.items()}
        )
        for (task, conditions), answer in zip(asked.items(), answers, strict=True):
            observed = tasks[task]
            here = np.isin(observed.calls, calls) & np.isin(observed.conditions, conditions)
            places[task][here] = (
                sum(map(len, found[task]))
                + np.searchsorted(calls, observed.calls[here]) * len(conditions)
                + np.searchsorted(conditions, observed.conditions[here])
            )
            found[task].append(answer.reshape(-1, answer.shape[-1]))
    return {
        task: _take(jnp.concatenate(list(map(tasks[task].link.padded, parts))), places[task])
        for task, parts in found.items()
    }


def _batches(tasks: Mapping[Hashable, Observations]) -> Iterator[tuple[Array, Asked]]:
    """Calls that are made together, and the conditions that they all answer.

    Calls that share conditions form a batch. If each of them needs only a few of its conditions,
    as when effects by participant and by item cross, each condition is a batch of its own.
    """
    owners = np.concatenate([np.full(len(o.calls), at) for at, o in enumerate(tasks.values())])
    calls = np.concatenate([o.calls for o in tasks.values()])
    conditions = np.concatenate([o.conditions for o in tasks.values()])
    whole = np.array([o.link.is_table for o in tasks.values()])[owners]
    kinds = np.unique(np.where(whole, 0, conditions) * len(tasks) + owners, return_inverse=True)[1]
    size = calls.max() + kinds.max() + 2
    edges = coo_array((np.ones(len(calls)), (calls, size - 1 - kinds)), (size, size))
    for queries in members(connected_components(edges, directed=False)[1][calls]):
        per_call = len({*zip(calls[queries], kinds[queries], strict=True)}) / len({*calls[queries]})
        codes = np.unique(kinds[queries], return_inverse=True)[1]
        for part in (
            [queries] if codes.max() < per_call**2 else [queries[m] for m in members(codes)]
        ):
            asked = {
                t: np.unique(conditions[part[owners[part] == at]]) for at, t in enumerate(tasks)
            }
            yield np.unique(calls[part]), {task: own for task, own in asked.items() if len(own)}


def _take(array: Array, places: Array) -> Array:
    return array if np.array_equal(places, np.arange(len(array))) else array[places]


def undifferentiable(error: Exception) -> GriceError:
    """Why a model that works on plain numbers does not work on JAX's."""
    cause = next((remedy for kind, remedy in _REMEDIES.items() if isinstance(error, kind)), None)
    if cause is None and "unhashable" in str(error):
        cause = "it uses a parameter as a key or a label, as a cache does. Remove the cache"
    first_line = str(error).partition("\n")[0].rstrip(".")
    cause = cause or f"given JAX's traced numbers, it raised {type(error).__name__}: {first_line}"
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if not frame.filename.startswith(_LIBRARIES)]
    where = f" See line {own[-1].lineno} of {own[-1].filename}: {own[-1].line}" if own else ""
    return GriceError(
        f"The model cannot be differentiated: {cause}. fit(...) needs no gradients.{where}"
    )
