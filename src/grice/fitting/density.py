"""A problem's posterior density in JAX, over unconstrained coordinates."""

import traceback
from collections.abc import Mapping
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
from numpyro.distributions import biject_to

from grice.errors import GriceError
from grice.fitting.problem import Problem
from grice.fitting.tasks import part_for
from grice.maths.arrays import Array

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
        "it uses a parameter as a whole number. Fix that parameter, and compare its values"
    ),
    jax.errors.ConcretizationTypeError: (
        "it turns a parameter into a plain number, as math.exp, float and int do. Use arithmetic, "
        "or the same function of jax.numpy"
    ),
}


class Density:
    """Use it with 64 bits on."""

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self._priors = {b.name: b.prior.for_numpyro(b.name) for b in problem.space.blocks}
        self._transforms = {name: biject_to(prior.support) for name, prior in self._priors.items()}
        self._links = [link for group in problem.groups for link in group.links.items()]
        self.counts = np.concatenate([link.counts for _, link in self._links])

    def values(self, free: Array) -> tuple[dict[str, Array], Array]:
        """Each parameter over [level, *shape], and the log prior density of the coordinates."""
        values, log_prior = {}, jnp.zeros(())
        for block in self._problem.space.blocks:
            transform = self._transforms[block.name]
            own = free[block.places.flat[0] : block.places.flat[-1] + 1]
            own = own.reshape(len(block.levels), *transform.inverse_shape(block.prior.shape))
            value = values[block.name] = transform(own)
            log_prior += self._priors[block.name].log_prob(value).sum()
            log_prior += transform.log_abs_det_jacobian(own, value).sum()
        return values, log_prior

    def coordinates(self, values: Mapping[str, Array]) -> Array:
        parts = [self._transforms[name].inv(value).ravel() for name, value in values.items()]
        return jnp.concatenate(parts)

    def potential(self, free: Array) -> Array:
        """Minus the log posterior density; ∞ where the model is undefined."""
        values, log_prior = self.values(free)
        total = log_prior + self.logs(values) @ self.counts
        return jnp.where(jnp.isnan(total), jnp.inf, -total)

    def logs(self, values: Mapping[str, Array]) -> Array:
        """The log probability of every cell of every group. The model is traced just once."""
        problem, blocks = self._problem, self._problem.space.blocks
        shared = {b.name: values[b.name][0] for b in blocks if b.by is None}
        levels = np.array([group.levels for group in problem.groups]).T
        varying = {
            b.name: values[b.name][own] for b, own in zip(blocks, levels, strict=True) if b.by
        }

        def cells(own: Mapping[str, Array]) -> Array:
            returned = problem.model(**problem.space.fixed, **shared, **own)
            links = problem.links.items()
            return jnp.concatenate([link.logs(part_for(task, returned)) for task, link in links])

        return jax.vmap(cells)(varying)[self._cells_by_group()] if varying else cells({})

    def _cells_by_group(self) -> tuple[Array, Array]:
        """Where each group's cells are in an array over [group, cell of any group]."""
        whole = self._problem.links
        sizes = [len(link.counts) for link in whole.values()]
        starts = dict(zip(whole, np.cumsum(sizes) - sizes, strict=True))
        groups, cells = [], []
        for number, group in enumerate(self._problem.groups):
            for task, link in group.links.items():
                rows: Array = np.searchsorted(whole[task].rows, link.first_rows)
                cells.append(starts[task] + whole[task].cell_of_row[rows])
                groups.append(np.full(len(rows), number))
        return np.concatenate(groups), np.concatenate(cells)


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
