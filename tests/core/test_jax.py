import math

import numpy as np
import pytest

from grice import Accuracy, Agent, Dist, Expectation, Game, GriceError, Table, World, sample

jax = pytest.importorskip("jax")
jnp = jax.numpy

STATES = ["part", "all"]
B = {"some": {"part", "all"}, "all": {"all"}, "none": set()}
game = Game(STATES, B)


@pytest.fixture
def x64():
    with jax.enable_x64(True):
        yield


def by_game(alpha):
    return game.replace(alpha=alpha).S(1).choice(state="all").prob("all")


def by_agents(alpha):
    literal = Agent(credence=STATES, kinematics=lambda u, s: s in B[u])
    return (
        Agent(
            options=B, credence=["all"], utility=lambda u, s: literal.learn(u).score(s), alpha=alpha
        )
        .choice()
        .prob("all")
    )


@pytest.mark.parametrize("model", [by_game, by_agents])
def test_jit_vmap_and_grad_match_the_closed_form(x64, model):
    alphas = np.array([0, 0.5, 1, 2000])
    np.testing.assert_allclose(jax.jit(jax.vmap(model))(alphas), 1 / (1 + 2.0**-alphas), rtol=1e-12)
    assert jax.grad(model)(1.0) == pytest.approx(2 * math.log(2) / 9)
    assert jax.jit(jax.grad(model))(0.0) == pytest.approx(math.log(2) / 4)
    assert model(1.0) == pytest.approx(2 / 3)  # no tracer was left in a cache


def test_an_undefined_row_is_nan_and_spoils_no_gradient(x64):
    def table(alpha):
        return jnp.asarray(game.replace(alpha=alpha).L(1).table("state"))

    np.testing.assert_allclose(jax.jit(table)(1.0), [[0.75, 0.25], [0, 1], [np.nan, np.nan]])
    assert jax.grad(lambda alpha: table(alpha)[0, 0])(1.0) == pytest.approx(math.log(2) / 8)
    assert np.isnan(jax.jit(lambda a: game.replace(alpha=a).L(1).learn("none").prob("all"))(1.0))


def everything_traced(x):
    world = World(
        state=Dist(range(3), [x[0], 1, 2]),
        seen=lambda state: Dist({state: x[1], None: 1 - x[1]}),
        odd=lambda state: state % 2,
    )
    meanings = Table(
        [[1, x[2], 0], [0, 1, x[2]], [1, 1, 1], [0, 0, 0]], utterance=range(4), state=range(3)
    )
    utility = Accuracy() + x[3] * Accuracy("odd") + x[3] * Expectation("state")
    game = Game(
        world,
        meanings,
        knows="seen",
        utility=utility,
        cost=lambda utterance: x[4] * utterance,
        alpha=x[5],
        alternatives={0: [2]},
        surprise="prior",
    )
    return game.L(2).learn(0).score({"state": 1}) + game.S(2).choice(seen=1).score(1)


def tower_of_agents(x):
    def speaker(hearer):
        return lambda state: Agent(
            options=B, credence=[state], alpha=x[5], utility=lambda u, s: hearer.learn(u).score(s)
        )

    def hearer(speaker):
        prior = Dist(STATES, [x[0], 1])
        return Agent(credence=prior, kinematics=lambda u, s: sample(speaker(s).choice()) == u)

    literal = Agent(credence=STATES, kinematics=lambda u, s: s in B[u])
    return hearer(speaker(hearer(speaker(literal)))).learn("some").score("all")


@pytest.mark.parametrize("model", [everything_traced, tower_of_agents])
def test_gradients_match_finite_differences(x64, model):
    x = np.array([1.5, 0.7, 0.4, 0.3, 0.2, 2.0])
    value, gradient = jax.jit(jax.value_and_grad(model))(x)
    steps = 1e-6 * np.eye(len(x))
    assert value == pytest.approx(model(x), abs=1e-12)
    np.testing.assert_allclose(
        gradient, [(model(x + h) - model(x - h)) / 2e-6 for h in steps], atol=1e-7
    )


def test_float32_raises_with_the_remedy_and_no_setting_changes():
    with pytest.raises(GriceError, match="enable_x64"):
        jax.jit(by_game)(1.0)
    with pytest.raises(GriceError, match="enable_x64"):
        Table(jnp.ones(2), state=STATES)
    assert not jax.config.jax_enable_x64


def test_a_traced_speaker_with_no_option_gives_likelihood_zero(x64):
    def belief(alpha):
        speaker = Game(STATES, {"all": {"all"}}, alpha=1, cost=alpha).S(1)
        return Agent(credence=STATES, kinematics=lambda u, s: speaker.choice(state=s).prob(u))

    assert jax.jit(lambda alpha: belief(alpha).learn("all").prob("all"))(1.0) == 1


@pytest.mark.parametrize("alpha", [1.5, 300.0])
def test_a_large_matrix_product_agrees_with_numpy_even_where_terms_underflow(x64, alpha):
    random = np.random.default_rng(0)
    credence = random.random((60, 12)) * (random.random((60, 12)) < 0.3) + np.eye(60, 12)
    credence[:, 0] += 0.01
    world = World(info=range(60), state=Table(credence, info=range(60), state=range(12)))
    meanings = Table(random.random((20, 12)) ** 8, utterance=range(20), state=range(12))
    large = Game(world, meanings, knows="info")

    def logs(alpha):
        return large.replace(alpha=alpha).L(1).table("state").log

    np.testing.assert_allclose(jax.jit(logs)(alpha), logs(alpha), rtol=1e-10, atol=1e-10)
    slope = (logs(alpha + 1e-5) - logs(alpha - 1e-5)).sum() / 2e-5
    gradient = jax.grad(lambda alpha: logs(alpha).sum())
    np.testing.assert_allclose([gradient(alpha), jax.jit(gradient)(alpha)], slope, rtol=1e-6)
