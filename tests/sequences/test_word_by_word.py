"""Sequences as users meet them: other games, fits, gradients, plots, sizes and mistakes."""

import pickle
from itertools import product
from math import exp, log

import matplotlib.pyplot as plt
import numpy as np
import pytest

from grice import (
    STOP,
    Brier,
    Dist,
    Game,
    GriceError,
    Hearer,
    Speaker,
    StepByStep,
    Table,
    Truth,
    WordByWord,
    World,
    fit,
    limits,
    plot,
)
from grice.gallery import incremental_word_order, token_decoding
from grice.gallery.incremental_dress import game, steps

DRESS = {"state": "red dress"}


def spanish(alpha, cost):
    return incremental_word_order.model("Spanish", alpha, cost)


def test_surprisal_adds_up_to_that_of_the_whole_utterance():
    surprisal = steps.L(1).surprisal("red dress" + STOP)
    red = (4 / 7 + 0 + 1) / 3
    np.testing.assert_allclose(surprisal.array, [-log(red), -log(8 / 21 / 3 / red), 0], atol=1e-12)
    assert exp(-surprisal.array.sum()) == pytest.approx(steps.S(1).says().prob("red dress"))
    assert steps.L(1).surprisal("red dress").axes == {"heard": ("red", "red dress")}


@pytest.mark.parametrize(
    "settings",
    [
        {"knows": "seen"},
        {"knows": ["seen", "sharp"], "alpha": "sharp", "common": "sharp"},
        {"knows": "seen", "utility": Brier() + Truth(), "literal_prior": {0: 1, 1: 5, 2: 2}},
        {"knows": "state", "about": "odd", "salience": {"a": 1, "b": 2, "c": 3}, "guess": "state"},
        {"knows": "state", "alpha": None, "surprise": "literal"},
        {"knows": "state", "literal_knows": "seen", "unsure_of": "seen"},
    ],
)
def test_with_utterances_of_one_word_it_is_the_game(settings):
    world = World(
        state={0: 1, 1: 2, 2: 3},
        seen=lambda state: Dist([state, "nothing"]),
        odd=lambda state: state % 2,
        sharp=[1, 3],
    )
    whole = Game(world, {"a": True, "b": {1, 2}, "c": {2}}, **{"alpha": 2, **settings})
    parts = WordByWord(whole, word_cost={"b": 0.3})
    whole = whole.replace(cost={"b": 0.3})
    for level, role in product(range(4), ["speaker", "hearer"]):
        found, expected = (getattr(each, role)(level).table() for each in (parts, whole))
        assert found.axes == expected.axes
        np.testing.assert_allclose(found.array, expected.array, rtol=1e-9)


def test_a_word_may_cost_what_she_knows():
    by_state = WordByWord(game, word_cost=lambda word, state: (word in state) * log(2))
    assert by_state.S(1).next_word("red", **DRESS).prob("dress") == pytest.approx(1 / 2)


def test_speakers_and_hearers_of_whole_utterances_stack_on_those_of_words():
    """After 'dress' the hearer gives the red dress 3/10, and after 'red object' 4/25."""
    choice = Speaker(steps.L(1).whole, cost={"red dress": log(2)}).choice(**DRESS)
    assert choice.prob("dress") == pytest.approx(0.3 / (0.3 + 1 / 2 + 0.16))
    hearer = Hearer(steps.S(1).whole, alternatives={"dress": ["red dress"]})
    assert hearer.learn("dress").prob("blue dress") == pytest.approx(1 / (1 + 9 / 17))


def test_the_word_stop_is_a_word_and_silence_is_an_utterance():
    said = WordByWord(Game([1], {"": True, "STOP": True}, alpha=1), word_cost=log(3)).S(1)
    assert dict(said.next_word(state=1).items()) == pytest.approx({STOP: 0.75, "STOP": 0.25})


def test_a_greedy_speaker_misses_what_a_wider_beam_finds():
    assert steps.S(1).best(beam=1, **DRESS).axes == {"utterance": ("red dress",)}
    best = steps.S(1).best(5, **DRESS)
    assert best.axes == {"utterance": ("dress", "red dress", "red object")}
    np.testing.assert_allclose(best.array, [3 / 7, 8 / 21, 4 / 21])


def test_fits_recover_a_cost_from_utterances_and_from_words():
    def whole(cost):
        return lambda: spanish(1, cost).S(1).choice(**DRESS)

    def by_word(cost):
        return lambda prefix: spanish(1, cost).S(1).next_word(prefix, **DRESS)

    for model, said in [(whole, ["vestido", "vestido rojo"]), (by_word, [STOP, "rojo"])]:
        data = {"prefix": ["vestido"] * 2, "said": said, "n": [80, 20]}
        result = fit(model, data, response="said", count="n", params={"cost": (0, 5)})
        assert result.params["cost"] == pytest.approx(log(4), abs=1e-4)


def test_a_file_names_stopping_as_it_prints(tmp_path):
    (tmp_path / "words.csv").write_text("prefix,said,n\nvestido,STOP,3\nvestido,rojo,1\n")

    def model(cost):
        return lambda prefix: spanish(1, cost).S(1).next_word(prefix, **DRESS)

    result = fit(model, tmp_path / "words.csv", response="said", count="n", params={"cost": (0, 5)})
    assert result.params["cost"] == pytest.approx(log(3), abs=1e-4)


def test_gradients_agree_with_differences():
    jax = pytest.importorskip("jax")

    def figures(alpha, cost, degree):
        meanings = Table([[degree, 1, 0], [1, 0, 0], [1, 0, 1]], **game.meanings.axes)
        model = steps.replace(alpha=alpha, word_cost=cost, meanings=meanings)
        return (
            model.S(2).choice(**DRESS).prob("dress")
            + model.L(1).learn("red").prob("red hat")
            + model.L(1).surprisal("red object").array.sum()
            + model.S(1).next_word("red", state="blue dress").prob("dress")
            + token_decoding.model(alpha, "pragmatic").S(1).prob("a red", state="red bus")
        )

    at = np.array([2.0, 0.3, 0.8])
    with jax.enable_x64(True):
        program = jax.jit(jax.value_and_grad(lambda x: figures(*x))).lower(at)
        value, gradient = program.compile({"xla_backend_optimization_level": 0})(at)
    assert value == pytest.approx(figures(*at), rel=1e-9)
    differences = [(figures(*(at + h)) - figures(*(at - h))) / 2e-6 for h in np.eye(3) * 1e-6]
    np.testing.assert_allclose(gradient, differences, atol=1e-7)


def test_a_hundred_thousand_utterances():
    """Every word is as true as any other but the first, so only that is not chosen at random."""
    utterances = list(product(range(10), repeat=5))
    truth = np.arange(10**5)[:, None] // 10**4 <= np.arange(10)
    large = WordByWord(
        Game(range(10), Table(truth, utterance=utterances, state=range(10)), alpha=1)
    )
    first = 1 / (10 - np.arange(3))
    choice = large.S(1).choice(state=2)
    assert choice.prob((1, 2, 3, 4, 5)) == pytest.approx(first[1] / first.sum() / 10**4, rel=1e-9)
    assert len(choice.support) == 30_000
    assert large.S(1).best(state=2).axes["utterance"][0][0] == 2
    assert large.L(1).learn((9, 0, 0)).prob(9) == 1


@pytest.mark.parametrize("belief", ["carried", "reset", "pragmatic"])
def test_in_a_large_language_one_prefix_is_answered_as_in_the_whole_table(belief):
    random = np.random.default_rng(0)
    utterances = [words for n in range(1, 6) for words in product(range(5), repeat=n)]
    degrees = random.random((len(utterances), 80)) * (random.random((len(utterances), 80)) < 0.3)
    meanings = Table(degrees, utterance=utterances, state=range(80))
    large = WordByWord(Game(range(80), meanings, alpha=2), word_cost=0.5, belief=belief)
    hearer, choice = large.L(1).table(), large.S(2).choice(state=7)
    for words in utterances[::500]:
        belief = large.L(1).learn((*words, STOP)).marginal("state")
        np.testing.assert_allclose(belief.logs, hearer.at(utterance=words).log, atol=1e-9)
        chance = large.S(2).prob((*words, STOP), state=7)
        assert chance == pytest.approx(choice.prob(words), rel=1e-9, abs=0)


def test_a_question_about_one_prefix_needs_no_table_of_all(monkeypatch):
    monkeypatch.setattr(limits, "cells", 500_000)
    names = {f"{n // 100} {n % 100} x": {n} for n in range(5000)}
    assert WordByWord(Game(range(5000), names)).L(1).learn("7 8").prob(708) == 1


def test_a_prefix_is_not_repeated_for_the_words_that_are_false(monkeypatch):
    monkeypatch.setattr(limits, "cells", 500_000)
    names = {f"a {n % 4} {n}": {n} for n in range(3000)}
    choice = WordByWord(Game(range(3000), names, alpha=2)).S(1).choice(state=709)
    assert choice.prob("a 1 709") == 1


def test_tiny_chances_need_no_table_of_prefixes_and_words(monkeypatch):
    """Each word is as good as its rivals for the state 0, so she is indifferent there."""
    monkeypatch.setattr(limits, "cells", 2_000_000)
    words = list(product(range(40), range(40), range(8)))
    logs = np.zeros((len(words), 32))
    logs[:, 1:3] = [[[-300, 0], [0, -300]][sum(each) % 2] for each in words]
    logs[:, 3:5] = [[[-300, 0], [0, -300]][each[1] % 2] for each in words]
    game = Game(range(32), Table.from_log(logs, utterance=words, state=range(32)), alpha=3)
    assert WordByWord(game).S(1).choice(state=0).prob(words[77]) == pytest.approx(1 / len(words))


def test_a_long_sequence_keeps_a_small_belief():
    """She says x with a chance of 1/3 in the state 1, and always in the state 0."""
    turns = StepByStep(Game([0, 1], {"x": True, "y": {1}}, alpha=1))
    belief = turns.L(1).learn("x " * 700).marginal("state")
    assert belief.score(1) == pytest.approx(-700 * log(3), rel=1e-9)
    long = WordByWord(Game([0, 1], {"x " * 400 + "a": {0}, "x " * 400 + "b": True}, alpha=1))
    assert long.S(1).choice(state=0).prob("x " * 400 + "a") == pytest.approx(2 / 3)


def test_models_pickle_and_print():
    for model in steps.replace(word_cost=lambda word: len(word)), token_decoding.model():
        hearer = pickle.loads(pickle.dumps(model.L(1)))
        assert hearer.next_word() == model.L(1).next_word()
        assert "carried" in repr(model) and repr(hearer) and repr(model.S(1))
    assert "0.4286" in repr(steps.S(1))


def test_the_plot_has_a_line_for_each_state():
    plt.switch_backend("Agg")
    ax = plot.words(steps.L(1), "red dress" + STOP)
    assert [tick.get_text() for tick in ax.get_xticklabels()] == ["(start)", "red", "dress", "STOP"]
    np.testing.assert_allclose(ax.lines[2].get_ydata(), [1 / 3, 7 / 11, 0, 0])
    assert ".43" in [text.get_text() for text in plot.heatmap(steps.S(1)).texts]
    plt.close("all")


def shrinking(prefix):
    return Game(range(3 - len(prefix)), {"a": True})


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: steps.L(1).learn("red dres"), "cannot follow 'red'. Did you mean 'dress'"),
        (lambda: steps.L(1).learn("hat"), "'hat' cannot come first"),
        (lambda: steps.L(1).learn("dress STOP"), "add grice.STOP"),
        (lambda: steps.L(1).learn(3), "a text, a tuple or a list"),
        (lambda: steps.L(1).surprisal(""), "at least one"),
        (lambda: steps.S(1).next_word("dress" + STOP, **DRESS), "has stopped"),
        (lambda: steps.S(1).next_word("red"), "depends on 'state'"),
        (lambda: steps.S(1).best(3, beam=2, **DRESS), "3 or more"),
        (lambda: steps.S(0), "1 or more"),
        (lambda: WordByWord(game.S(1)), "must be a Game"),
        (lambda: WordByWord(game, wordcost=1), "Did you mean 'word_cost'"),
        (lambda: WordByWord(game, word_cost={"rde": 1}), "Did you mean 'red'"),
        (lambda: WordByWord(game, word_cost=[1, 2, 3]), "a number, a dict"),
        (lambda: WordByWord(game, word_cost=np.nan), "finite"),
        (lambda: WordByWord(game, belief="kept"), "The choices are"),
        (lambda: WordByWord(game.replace(cost={"dress": 1})), "Give word_cost="),
        (lambda: WordByWord(game.replace(alternatives={"dress": []})), "'alternatives'"),
        (
            lambda: WordByWord(game.replace(channel=lambda utterance: Dist([utterance]))),
            "'channel'",
        ),
        (lambda: WordByWord(game.replace(utility=lambda utterance: 1)), "whole utterance"),
        (lambda: WordByWord(Game([1], {"a b": True, ("a", "b"): True})), "the same words"),
        (lambda: WordByWord(Game([1], {7: True})), "7, of type int, cannot be said"),
        (lambda: WordByWord(Game([1], {"a " * (limits.depth + 1): True})), "too large"),
        (lambda: StepByStep(game).S(1).choice(**DRESS), "no list of whole sequences"),
        (lambda: StepByStep(lambda prefix: None).L(0).learn("a"), "must be a Game"),
        (lambda: StepByStep(shrinking).L(0).learn("a a"), "other variables or values"),
    ],
)
def test_a_mistake_is_named(mistake, message):
    with pytest.raises(GriceError, match=message):
        mistake()
