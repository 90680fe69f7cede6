"""JAX's sum of products agrees with `einsum`, and so do its batches and derivatives."""

import numpy as np
import pytest

from grice.maths.axes import Axis

jax = pytest.importorskip("jax")


@pytest.mark.parametrize("seed", range(24))
def test_random_sums(seed):
    from grice.maths.xla import contract

    random = np.random.default_rng(seed)
    sizes = dict(zip("abcd", [*random.choice([1, 2, 3, 20], 3).tolist(), 300], strict=True))

    def some(letters):
        return "".join(random.permutation(list(letters))[: random.integers(len(letters) + 1)])

    given = [some("abcd") for _ in range(random.integers(1, 4))]
    kept = some(sorted(set("".join(given))))
    first, *rest = (random.random([sizes[letter] for letter in own]) for own in given)
    rest = [x > 0.3 if random.random() < 0.3 else x for x in rest]

    def ours(*arrays):
        *axes, out = (tuple(Axis(sizes[x], x) for x in own) for own in [*given, kept])
        return contract([(own, x[None]) for own, x in zip(axes, arrays, strict=True)], out)[0]

    def theirs(*arrays):
        return jax.numpy.einsum(f"{','.join(given)}->{kept}", *[x * 1.0 for x in arrays])

    def figures(summing, powers):
        def score(power):
            others = [x if x.dtype == bool else x * power for x in rest]
            return jax.numpy.sin(summing(first**power, *others) / 100).sum()

        ways = score, jax.grad(score), jax.jacfwd(score), jax.hessian(score)
        return [jax.vmap(jax.vmap(way))(powers) for way in ways]

    with jax.enable_x64(True):
        powers = random.uniform(1, 2, (2, 2))
        got, expected = (jax.jit(figures, static_argnums=0)(f, powers) for f in (ours, theirs))
    np.testing.assert_allclose(got, expected, rtol=1e-8, atol=1e-9)
