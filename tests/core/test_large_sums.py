"""The ways that large sums take, each against the plain formula."""

from fractions import Fraction
from string import ascii_letters

import numpy as np
import pytest
from flint import arb, ctx
from scipy import sparse
from scipy.special import logsumexp

from grice import Dist, Game, Table, World
from grice.maths import blocks, buffers, limbs, matrices, tiles
from grice.maths.axes import Axis, shape
from grice.maths.cells import dense
from grice.maths.einsum import Operand
from grice.maths.groups import Segments


@pytest.fixture(params=["numpy", "numba"])
def loops(request, monkeypatch):
    fused = None
    if request.param == "numba":
        pytest.importorskip("numba")
        from grice.maths import fused
    monkeypatch.setattr(blocks.FUSED, "offer", lambda work: fused)


@pytest.mark.parametrize("seed", range(40))
def test_a_pass_in_blocks_is_the_sum_of_the_product(loops, seed):
    random = np.random.default_rng(seed)
    sizes = [[700, 900], [3, 400, 500], [2, 5, 9, 7001]][seed % 3]
    axes = tuple(map(Axis, sizes, ascii_letters, strict=False))

    def some():
        return tuple(axis for axis in axes if random.random() < 0.5)

    operands = [
        (own, random.random(shape(own))) for own in [axes, *(some() for _ in range(seed % 4))]
    ]
    operands = [(own, np.asarray(x < 0.6 if random.random() < 0.4 else x)) for own, x in operands]
    summed = some()
    letters = ["".join(axis.name for axis in own) for own, _ in operands]
    kept = "".join(axis.name for axis in axes if axis not in summed)
    expected = np.einsum(f"{','.join(letters)}->{kept}", *[x * 1.0 for _, x in operands])
    np.testing.assert_allclose(blocks.contract(operands, axes, summed), expected, rtol=1e-12)


@pytest.mark.parametrize("library", [None, sparse])
@pytest.mark.parametrize("width", [1, 5, 40])
def test_a_sparse_matrix_times_a_dense_one(monkeypatch, library, width):
    monkeypatch.setattr(matrices.SPARSE, "load_if_repaid", lambda: library)
    random = np.random.default_rng(width)
    whole = random.random((30, 50)) * (random.random((30, 50)) < 0.04)
    columns, rows = np.nonzero(whole.T)
    matrix = matrices.SparseMatrix(Segments(rows, 30), columns, 50)
    table = random.random((2, 50, width))
    np.testing.assert_allclose(matrix.times(whole[rows, columns][None], table), whole @ table)
    np.testing.assert_allclose(matrix.times(None, table), (whole > 0) @ table)


def test_a_sampled_matrix_product(loops):
    random = np.random.default_rng(0)
    left, right = random.random((300, 9)), random.random((9, 4000))
    places = np.flatnonzero(random.random((300, 4000)) < random.random((300, 1)) ** 9)
    np.testing.assert_allclose(blocks.product_at(left, right, places), (left @ right).take(places))


def test_memory_is_used_again_only_when_every_view_has_gone():
    kept = []
    for number in range(6):
        array = buffers.empty((1500, 1500))
        array.fill(number)
        kept.append(array.T[::7] if number % 2 else array[0, 0].item())
    assert [np.unique(each).tolist() for each in kept] == [[n] for n in range(6)]


def test_a_large_table_has_nan_for_what_is_never_said(loops):
    labels, degrees = range(500), np.tri(500) * np.linspace(0.5, 1, 500)
    degrees[7] = 0
    game = Game(labels, Table(degrees, utterance=labels, state=labels), alpha=2)
    for alpha in 1.5, 2, 2.5, 3:
        blank = np.isnan(game.replace(alpha=alpha).L(1).table("state").array)
        assert blank[7].all() and blank.sum() == 500


def test_exponentials_are_right_to_the_last_places(loops):
    logs = np.linspace(-350, 0, 600_000)
    np.testing.assert_allclose(blocks.exponentials(logs, 2.0, 0.0), np.exp(2 * logs), rtol=5e-16)
    assert not blocks.exponentials(logs - 1e200, 1.0, 0.0).any()


@pytest.mark.parametrize("seed", range(6))
def test_a_matrix_product_of_wide_range(seed):
    random = np.random.default_rng(seed)

    def logs(rows, columns):
        bell = -((np.arange(rows)[:, None] - np.arange(columns)) ** 2) * random.uniform(0.1, 3)
        rough = bell + random.normal(size=bell.shape) * [0, 1, 3000][seed % 3]
        return np.where(random.random(bell.shape) < [0, 0.9][seed % 2], -np.inf, rough)

    left, right = logs(130, 120), logs(120, 150)
    with np.errstate(all="ignore"):
        found = tiles.log_product(left[None], right[None])[0]
    np.testing.assert_allclose(found, logsumexp(left[:, :, None] + right, axis=1), 1e-14, 1e-12)


def test_limbs_hold_the_exact_sums():
    random = np.random.default_rng(0)
    rows, columns = Axis(20, "row"), Axis(300, "column")
    mask, weights = random.random((1, 20, 300)) < 0.3, np.exp(random.normal(0, 40, 300))
    with ctx.workprec(128):
        balls = Operand(dense((columns,)), np.array([[arb(w) / 3 for w in weights]]))
        _, sums = limbs.count([Operand(dense((rows, columns)), mask)], balls, (columns,), 128)
    with ctx.workprec(2000):
        for found, row in zip(sums[0], mask[0], strict=True):
            true = sum(map(Fraction, weights[row])) / 3
            assert found.contains(arb(true.numerator) / true.denominator)
            assert found.rad() < found.mid() * 1e-35


def tower(meanings, prior, alpha, levels):
    """A Boolean tower on balls, from its equations: L(s | u) = meaning · a(u) · b(s)."""
    with ctx.workprec(400):
        prior = b = np.array([arb(p) for p in prior])
        for level in range(levels + 1):
            a = np.array([1 / b[row].sum() for row in meanings])
            if level < levels:
                weights = a**alpha  # b(s) ** alpha cancels in the speaker's choice
                b = prior / np.array([weights[column].sum() for column in meanings.T])
        return np.where(meanings, np.outer(a, b).astype(float), 0)


def sharp_game(side=300):
    random = np.random.default_rng(1)
    meanings, prior = random.random((side, side)) < 0.3, random.uniform(0.5, 1.5, side)
    table = Table(meanings, utterance=range(side), state=range(side))
    return Game(Dist(range(side), prior), table), meanings, prior


@pytest.mark.parametrize("alpha", [10, 30, 1000])
def test_a_large_boolean_game_with_sharp_speakers(alpha):
    game, meanings, prior = sharp_game()
    found = game.replace(alpha=alpha).L(5).table("state").array
    np.testing.assert_allclose(found, tower(meanings, prior, alpha, 5), 0, 1e-9)


def test_a_large_traced_game_in_doubt_is_right_or_nan():
    jax = pytest.importorskip("jax")
    game, meanings, prior = sharp_game()
    with jax.enable_x64(True):
        table = jax.jit(lambda alpha: game.replace(alpha=alpha).L(5).table("state").array)
        np.testing.assert_allclose(table(8.0), tower(meanings, prior, 8, 5), 0, 1e-9)
        assert np.isnan(table(1000.0)).all()
        # While its input is pending, JAX runs it on a thread where 64 bits are not turned on.
        pending = jax.jit(lambda x: (x @ x @ x).sum() * 0 + 10)(np.ones((1000, 1000)))
        np.testing.assert_allclose(table(pending), tower(meanings, prior, 10, 5), 0, 1e-9)


@pytest.mark.parametrize("alpha", [1, 10])
def test_gaussian_observations_and_degrees(alpha):
    labels, apart = range(150), np.arange(150)[:, None] - np.arange(150)
    seen, hearer = -0.5 * (apart / 3) ** 2, -0.5 * (apart / 5) ** 2
    world = World(state=labels, seen=Table.from_log(seen, state=labels, seen=labels))
    degrees = Table.from_log(hearer, utterance=labels, state=labels)
    found = Game(world, degrees, knows="seen", alpha=alpha).L(2).table("state").log

    def normalised(logs):
        return logs - logsumexp(logs, axis=1, keepdims=True)

    seen = normalised(seen)
    for _ in range(2):
        speaker = normalised(alpha * np.exp(normalised(seen.T)) @ normalised(hearer).T)
        hearer = logsumexp(seen + speaker.T[:, None], axis=2)
    np.testing.assert_allclose(found, normalised(hearer), 1e-9, 1e-9)
