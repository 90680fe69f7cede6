import math
import pickle

import numpy as np
import pytest
from checks import assert_dist

from grice import Agent, Dist, GriceError, choices, joint, sample

STATES = ["Blue Square", "Blue Circle", "Green Square"]
WORDS = ["Blue", "Green", "Circle", "Square"]
hearer0 = Agent(credence=STATES, kinematics=lambda utterance, state: utterance in state)


def speaker1(seen):
    return Agent(options=WORDS, credence=[seen], utility=lambda u, s: hearer0.learn(u).score(s))


hearer2 = Agent(credence=STATES, kinematics=lambda u, s: sample(speaker1(s).choice()) == u)


def test_the_urn():
    assert_dist(hearer2.learn("Square"), {"Blue Square": 1})
    assert speaker1("Blue Circle").best_option() == "Circle"
    assert speaker1("Blue Square").best_option() is None


def test_kinematics_may_give_a_likelihood_and_draw():
    def kinematics(utterance, state):
        return 0.5 if state == "a" else sample({0.1: 1, 0.3: 1})

    assert_dist(
        Agent(credence=["a", "b"], kinematics=kinematics).learn("x"), {"a": 5 / 7, "b": 2 / 7}
    )


def test_a_utility_that_draws_is_averaged_on_its_own():
    def gambler():
        gains = {"bet": {0: 3, 8: 1}, "keep": [1]}
        return Agent(options=gains, utility=lambda option, _: sample(gains[option]), alpha=1)

    odds = math.exp(2 - 1)
    watcher = Agent(credence=[1], kinematics=lambda u, _: sample(gambler().choice()) == u)
    assert gambler().choice().prob("bet") == pytest.approx(odds / (1 + odds))
    assert watcher.explain("bet").likelihood.at(state=1) == pytest.approx(odds / (1 + odds))


def test_without_kinematics_an_agent_conditions():
    assert_dist(Agent(credence=[1, 2, 3]).learn({2, 3}), {2: 0.5, 3: 0.5})


def test_the_decision_matrix():
    gains = {
        ("umbrella", "rain"): 2,
        ("umbrella", "sun"): 1,
        ("hat", "rain"): -5,
        ("hat", "sun"): 3,
    }
    matrix = Agent(
        options=["umbrella", "hat"],
        credence={"rain": 1, "sun": 3},
        utility=lambda o, s: gains[o, s],
    ).decision_matrix()
    assert matrix.utilities.at(option="hat", state="rain") == -5
    np.testing.assert_allclose(matrix.expected, [1.25, 1])
    assert "expected utility" in repr(matrix)


def test_tables_of_beliefs_and_choices():
    table = hearer2.table([*WORDS, "Red"])
    np.testing.assert_allclose(table, [[1, 0, 0], [0, 0, 1], [0, 1, 0], [1, 0, 0], [np.nan] * 3])
    assert "never said" in repr(table)
    np.testing.assert_allclose(
        choices(speaker1, STATES), [[0.5, 0, 0, 0.5], [0, 0, 1, 0], [0, 1, 0, 0]]
    )
    two = Agent(credence=joint(a=[1, 2], b=[1, 2]), kinematics=lambda u, s: s.a + s.b >= u)
    np.testing.assert_allclose(two.table([3], "a"), [[1 / 3, 2 / 3]])


def test_an_explanation_says_what_she_would_have_said():
    explanation = hearer2.explain("Square", WORDS)
    np.testing.assert_allclose(explanation.likelihood, [0.5, 0, 0])
    assert_dist(explanation.instead("Green Square"), {"Green": 1})
    assert "Green (1)" in repr(explanation)


def test_a_misspelt_state_is_not_just_impossible():
    with pytest.raises(GriceError, match="Did you mean 'Blue Square'"):
        hearer2.learn("Square").prob("Blue square")


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (
            lambda: Agent(credence=[1], kinematics=lambda u, s: None).learn("x"),
            r"\('x', 1\) is None",
        ),
        (lambda: Agent(credence=[1], kinematics=lambda u, s: -1).learn("x"), "is -1"),
        (lambda: Agent(options=["a"], utility=lambda u, s: math.nan).choice(), r"utility\('a'"),
        (lambda: Agent(options=["a"], utility=lambda u, s: math.inf).choice(), "is inf"),
        (lambda: Agent(credence=[1]).choice(), "needs options"),
        (lambda: Agent(options=["a"], alpha=-1), "alpha is -1"),
        (lambda: Agent(options="ab"), "list of values"),
        (lambda: Agent(utility=3), "function"),
    ],
)
def test_mistakes_are_named(ask, message):
    with pytest.raises(GriceError, match=message):
        ask()


def test_a_failed_update_inside_a_hearer_is_not_taken_for_surprise():
    faulty = Agent(credence=[1, 2], kinematics=lambda u, s: Dist([1]).given(s).prob(1))
    with pytest.raises(GriceError, match=r"(?s)Cannot condition on 2.*state=2"):
        Agent(options=["u"], credence=[1], utility=lambda u, s: faulty.learn(u).score(s)).choice()


def test_an_agent_survives_pickling():
    assert_dist(pickle.loads(pickle.dumps(hearer2)).learn("Blue"), {"Blue Square": 1})
