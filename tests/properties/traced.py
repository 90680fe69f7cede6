"""A game under `jax.jit` and `jax.grad`, against the same game on NumPy."""

from dataclasses import replace
from math import inf

import jax
import numpy as np
from properties.compare import AGREED, TOLERANCE, excuse
from properties.model import Fn
from properties.spelling import Spelling, Tower

from grice import Table

PARAMETERS = 4


class Tilted(Spelling):
    """α, the weights and every table move with θ, in directions that keep impossible things so."""

    def __init__(self, model, seed, theta):
        self.theta, self.directions = theta, np.random.default_rng(seed)
        super().__init__(model, seed)

    def tilt(self, shape=()):
        return self.directions.random(shape) * self.theta[self.directions.integers(PARAMETERS)]

    def table(self, fn):
        axes = {name: self.domains.get(name, self.labels[name]) for name in fn.names}
        array = self.array(fn, axes).astype(float)
        if fn.logs:
            return Table.from_log(array + self.tilt(array.shape), **axes)
        return Table(array * (1 + self.tilt(array.shape)), **axes)

    def quantity(self, fn, as_dict=False):
        if isinstance(fn, Fn):
            return self.table(fn)
        return fn if fn is None or isinstance(fn, str) else fn * (1 + self.tilt())

    def variable(self, name, weights, derived=False):
        return super().variable(name, weights, derived) if derived else self.table(weights)

    def meanings(self):
        boolean = set(self.model.meaning.cells.values()) <= {0, 1}
        return super().meanings() if boolean else (self.table(self.model.meaning), None)

    def settings(self, settings):
        spelt = super().settings(settings)
        if spelt.get("alpha") not in (None, inf):
            spelt["alpha"] = self.quantity(spelt["alpha"])
        return spelt


def smooth(model):
    """Whether finite differences can be trusted: nobody maximises, and no number is extreme."""
    levels = range(1, model.depth + 1)
    alphas = [model.setting("alpha", n) for n in levels if model.speaks(n)]
    parts = [part for n in levels for part in model.setting("utility", n)]
    alphas += [part.of.alpha for part in parts if part.kind == "Payoff"]
    return (
        all(alpha is not None and alpha <= 10 for alpha in alphas)
        and not any(model.setting("guess", n) for n in levels)
        and all(abs(x) < 100 or x == -inf for fn in model.functions() for x in fn.cells.values())
    )


def check_jax(model, seed):
    model = replace(model, bottom="speaker" if model.speaks(0) else "hearer")
    query = ("table", ("state",))

    def predict(theta):
        return Tower(Tilted(model, seed, theta)).level(model.depth).table("state").array

    origin = np.zeros(PARAMETERS)
    expected = predict(origin)
    defined = ~np.isnan(expected)
    mixture = np.random.default_rng(seed).random(expected.shape)[defined]

    def summary(theta):
        table = predict(theta)
        return table[defined] @ mixture, table

    with jax.enable_x64(True):
        (_, got), gradient = jax.jit(jax.value_and_grad(summary, has_aux=True))(origin)
    got, gradient = np.asarray(got), np.asarray(gradient)
    if not np.allclose(got, expected, rtol=0, atol=TOLERANCE, equal_nan=True):
        reason = excuse(model, model.depth, query)
        assert reason, f"JAX gives\n{got}\nand NumPy\n{expected}"
        return reason
    normal = 1e-300  # XLA flushes subnormal numbers to 0
    assert (got[expected > normal] > 0).all() and (expected[got > normal] > 0).all()
    assert np.isfinite(gradient).all(), f"The gradient is {gradient}"
    if smooth(model):
        step = 1e-5
        slopes = [
            sum(
                weight * summary(k * step * axis)[0]
                for k, weight in [(-2, 1), (-1, -8), (1, 8), (2, -1)]
            )
            / (12 * step)
            for axis in np.eye(PARAMETERS)
        ]
        np.testing.assert_allclose(gradient, slopes, rtol=1e-6, atol=1e-7)
    return AGREED
