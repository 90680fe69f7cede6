"""Each way of declaring a game, against values worked out by hand."""

import math

import numpy as np
import pandas as pd
import pytest
from checks import assert_dist

from grice import (
    Accuracy,
    Agent,
    Brier,
    Dist,
    Expectation,
    Game,
    GriceError,
    Hearer,
    LogScores,
    Payoff,
    Speaker,
    Success,
    Table,
    Truth,
    World,
    ZeroProbabilityError,
    joint,
)

STATES = ["part", "all"]
B = {"some": {"part", "all"}, "all": {"all"}}
URN = ["Blue Square", "Blue Circle", "Green Square"]
WORDS = ["Blue", "Green", "Circle", "Square"]
scalar = Game(STATES, B, alpha=1)
urn = Game(URN, lambda utterance, state: utterance in state, utterances=WORDS)


def softmax(**utilities):
    total = sum(map(math.exp, utilities.values()))
    return {option: math.exp(utility) / total for option, utility in utilities.items()}


@pytest.mark.parametrize(
    "meanings",
    [
        B,
        {"some": True, "all": ["all"]},
        {"some": {"part": 0.3, "all": 0.3}, "all": {"all": 0.5}},
        {"some": lambda: 1, "all": lambda state, wanted="all": state == wanted},
        {"some": LogScores(lambda: -5000), "all": lambda *, state: state == "all"},
        lambda state, utterance: state in B[utterance],
        LogScores(lambda utterance, state: 5000 if state in B[utterance] else -math.inf),
        [[1, 1], [0, 1]],
        np.array([[True, True], [False, True]]),
        Table([[1, 1], [0, 1]], state=["all", "part"], utterance=["all", "some"]),
        Table.from_log([[-900, -900], [-np.inf, 2]], utterance=B, state=STATES),
        pd.DataFrame([[True, True], [False, True]], list(B), STATES),
        pd.DataFrame([[1, 0], [1, 1]], pd.Index(STATES, name="state"), list(B)),
    ],
)
def test_every_spelling_of_the_meanings(meanings):
    game = Game(STATES, meanings, utterances=B, alpha=1)
    np.testing.assert_allclose(game.L(1).table("state"), [[0.75, 0.25], [0, 1]], atol=1e-12)


def test_levels_have_two_names():
    assert scalar.L(2) is scalar.hearer(4)
    assert scalar.S(2) is scalar.speaker(3)
    costly = scalar.replace(alpha=9, cost={"all": 3})
    assert_dist(costly.speaker(0).choice(state="all"), {"some": 0.5, "all": 0.5})
    assert costly.hearer(1).learn("some").prob("part") == pytest.approx(2 / 3)


def test_cost_is_inside_alpha_and_salience_outside():
    game = scalar.replace(alpha=2, cost={"all": 1}, salience={"some": 3, "all": 1})
    expected = softmax(some=math.log(3) + 2 * math.log(0.5), all=-2)
    assert_dist(game.S(1).choice(state="all"), expected)
    tied = urn.replace(salience=[3, 1, 0, 1]).S(1)
    assert_dist(tied.choice(state="Blue Square"), {"Blue": 0.75, "Square": 0.25})
    assert_dist(tied.choice(state="Blue Circle"), {"Blue": 1})


def test_a_stacked_level_takes_omitted_settings_from_the_game():
    game = scalar.replace(cost={"all": 1})
    free = Speaker(game.L(0), alpha=0, cost=0)
    assert_dist(free.choice(state="all"), {"some": 0.5, "all": 0.5})
    above = Speaker(Hearer(free))
    assert_dist(above.choice(state="all"), softmax(some=math.log(1 / 3), all=-1))


def test_alternatives_change_only_the_hearers_likelihood():
    game = scalar.replace(alpha=None, alternatives={"some": []})
    assert_dist(game.L(1).learn("some").marginal("state"), {"part": 0.5, "all": 0.5})
    assert_dist(game.S(1).choice(state="all"), {"all": 1})
    assert_dist(game.S(1).choice(state="all", options=["some"]), {"some": 1})
    assert game.alternatives == {"some": ("some",), "all": ("some", "all")}


def test_the_three_policies_for_surprise():
    game = Game({1: 1, 2: 1, 3: 2}, {"one": {1}, "two": {2}, "three": {3}, "more": {2, 3}})
    with pytest.raises(ZeroProbabilityError, match="level-2 hearer cannot interpret 'more'"):
        game.L(1).learn("more")
    assert np.isnan(np.asarray(game.L(1).table("state"))[3]).all()
    assert "never said" in repr(game.L(1))
    assert game.replace(surprise="literal").L(1).learn("more").prob(3) == pytest.approx(2 / 3)
    assert game.replace(surprise="prior").L(1).learn("more").prob(3) == pytest.approx(1 / 2)
    assert Speaker(game.L(1), utility=Brier(), alpha=1).choice(state=3).prob("more") == 0


def test_what_the_literal_hearer_is_told_and_what_is_common():
    world = World(state=[1, 2], threshold=[1, 2])
    meanings = {"tall": lambda state, threshold: state >= threshold, "": True}
    summed = Game(world, meanings, alpha=1)
    assert summed.L(0).learn("tall").prob({"state": 2}) == pytest.approx(2 / 3)
    told = summed.replace(literal_knows="threshold")
    assert told.L(0).learn("tall", threshold=2).prob({"state": 2}) == 1
    assert told.L(1).learn("tall").prob({"threshold": 2}) == pytest.approx(0.4)
    common = summed.replace(common="threshold").L(1)
    assert list(common.table("state").axes) == ["threshold", "utterance", "state"]
    np.testing.assert_allclose(common.table("state", threshold=2), [[0, 1], [0.75, 0.25]])
    with pytest.raises(GriceError, match="is told 'threshold'"):
        common.learn("tall")


def test_a_literal_prior_may_depend_on_a_variable_and_reach_further():
    world = World(group=["a", "b"], state=lambda group: Dist({"part": group == "a", "all": 1}))
    game = Game(world, B, common="group", literal_prior=lambda group: Dist({"part": 3, "all": 1}))
    assert game.L(0).learn("some", group="b").prob({"state": "part"}) == pytest.approx(0.75)
    assert game.L(1).learn("all", group="b").prob({"state": "all"}) == 1


def test_answers_to_different_questions_never_pool():
    questions = {"a?": lambda state: state == 0, "b?": lambda state: state == 2}
    world = World(state=range(3), qud=list(questions))
    game = Game(world, {"low": {0, 1}, "any": True}, about=lambda qud: questions[qud], alpha=1)
    assert game.S(1).choice(state=0, qud="a?").prob("low") == pytest.approx(0.6)
    assert game.S(1).choice(state=1, qud="a?").prob("low") == pytest.approx(3 / 7)
    assert game.S(1).choice(state=2, qud="b?").prob("low") == 0


@pytest.mark.parametrize(
    ("utility", "some", "every"),
    [
        (Accuracy(), math.log(0.5), 0),
        (Brier(), -0.5, 0),
        (Success(), 0.5, 1),
        (Truth(), 0, 0),
        (Expectation(lambda state: 4 * (state == "all")), 2, 4),
        (2 * Accuracy() - np.float64(3) * Brier() + {"some": 1}, 2 * math.log(0.5) + 2.5, 0),
        (Payoff(lambda action, state: 3 * (action == state), STATES), 1.5, 3),
        (Payoff(lambda action: action, [0, 5], hearer_payoff=lambda action: -action), 0, 0),
    ],
)
def test_each_part_of_a_utility(utility, some, every):
    assert_dist(
        scalar.replace(utility=utility).S(1).choice(state="all"), softmax(some=some, all=every)
    )


def test_a_term_of_weight_zero_is_left_out():
    game = Game(World(state=STATES, care=[0, 1]), B, utility="care" * Accuracy(), alpha=1)
    assert_dist(game.S(1).choice(state="part", care=0), {"some": 0.5, "all": 0.5})
    assert_dist(game.S(1).choice(state="part", care=1), {"some": 1})
    assert game.S(1).says(state="part").prob("all") == pytest.approx(0.25)


def test_a_hearer_who_guesses():
    game = Game({"part": 1, "all": 3}, B, alpha=0, guess="state")
    assert_dist(game.L(1).learn("some").marginal("state"), {"all": 1})


def test_agents_and_games_mix():
    literal = Agent(credence=STATES, kinematics=lambda u, s: s in B.get(u, ()))
    records = Agent(credence=joint(state=STATES, x=[1, 2]), kinematics=lambda u, s: s.state in B[u])
    for speaker in (
        Speaker(literal, game=scalar),
        Speaker(literal, utterances=[*B, "none"], alpha=1),
        Speaker(records, utterances=B, alpha=1),
    ):
        assert_dist(speaker.choice(state="all"), {"some": 1 / 3, "all": 2 / 3})
        assert Hearer(speaker).learn("some").prob({"state": "part"}) == pytest.approx(0.75)
    agent = Agent(
        options=B, credence=["all"], alpha=1, utility=lambda u, s: scalar.L(1).learn(u).score(s)
    )
    assert_dist(agent.choice(), {"some": 0.2, "all": 0.8})


def test_convergence_matches_schwarzs_urn():
    assert (urn.convergence().level, urn.convergence(bottom="speaker").level) == (2, 3)
    assert urn.convergence().settled
    assert scalar.convergence(40).level is None
    assert "not settled by level 40" in repr(scalar.convergence(40))


def test_a_speaker_who_wants_to_be_misunderstood_cycles():
    game = Game([0, 1], {"a": {0: 2, 1: 1}, "b": {0: 1, 1: 2}}, utility=-Success())
    found = game.convergence()
    assert (found.settled, found.period) == (False, 4)


def test_explanations():
    explanation = urn.L(1).explain("Square")
    np.testing.assert_allclose(explanation.likelihood, [0.5, 0, 0])
    assert_dist(explanation.instead("Green Square"), {"Green": 1})
    assert "Green (1)" in repr(explanation)
    frame = scalar.replace(cost={"all": 1}).S(1).decision_matrix(state="all").to_pandas()
    assert list(frame.columns) == ["accuracy about state", "cost", "total", "probability"]
    assert list(frame.loc["all"]) == pytest.approx([0, 1, -1, 1 / (1 + math.e / 2)])


def test_an_explanation_averages_over_a_variable_with_an_even_prior():
    game = Game(World(state=STATES, care=[0, 1, 1.0 + 1]), B, utility="care" * Accuracy(), alpha=1)
    expected = [(1 / 2 + 1 + 1) / 3, (1 / 2 + 1 / 3 + 1 / 5) / 3]
    np.testing.assert_allclose(game.L(1).explain("some").likelihood, expected)


def test_a_large_model_shows_briefly():
    size = 1500
    truths = np.random.default_rng(0).random((size, size)) < 0.3
    game = Game(range(size), truths, utterances=range(size), alpha=2)
    hearer, speaker = game.L(1), game.S(1)
    for shown in (
        game,
        hearer,
        speaker,
        hearer.learn(3),
        hearer.explain(3),
        speaker.decision_matrix(state=3),
    ):
        assert 3 < len(repr(shown).splitlines()) < 150


def test_a_derived_variable_adds_no_axis():
    world = World(state=range(30_000), half=lambda state: state // 2, odd=lambda state: state % 2)
    game = Game(world, {"low": lambda half: half < 5, "any": True}, knows="half", alpha=1)
    assert game.S(1).choice(half=2).prob("low") == pytest.approx(3000 / 3001)
    assert_dist(game.L(1).learn("low").marginal("odd"), {0: 0.5, 1: 0.5})


def test_functions_are_called_once_and_only_on_what_can_occur():
    calls = []

    def share(access, observed):
        calls.append((access, observed))
        return observed / access

    world = World(access=[1, 2], observed=lambda access: Dist(range(access + 1)), state=share)
    Game(world, {"u": True}).replace(alpha=3).replace(cost=1).L(2).learn("u")
    assert sorted(calls) == [(1, 0), (1, 1), (2, 0), (2, 1), (2, 2)]


def test_repr_states_the_conventions():
    text = repr(Game(World(state=STATES, mood=[0, 1]), B, alpha=2.5, knows="state"))
    assert "2.5" in text
    assert "accuracy about state" in text
    assert next(line for line in text.splitlines() if "speaker knows" in line).endswith("state")


seeing = World(state=STATES, seen=lambda state: Dist([state, "nothing"]), mood=[0, 1])


@pytest.mark.parametrize(
    ("declare", "message"),
    [
        (lambda: World(), "at least one variable"),
        (lambda: World(state="ab"), "'state'.*list of values"),
        (lambda: World(utterance=[1]), "cannot be called 'utterance'"),
        (lambda: World(a=lambda b: 1, b=[1]), "'a' names 'b'"),
        (lambda: World(a=[1], b=lambda a: [a]), r"'b' at a=1 is \[1\].*Dist"),
        (lambda: World(a=[1, 2], b=Table([[1], [0]], a=[1, 2], b=[0])), "0 at a=2"),
        (lambda: Game(World(price=[1]), {"u": lambda price: True}), "about.*'state'.*'price'"),
        (lambda: Game(STATES, {"some": {"prat"}}), "'prat'.*'some'.*Did you mean 'part'"),
        (lambda: Game(STATES, {"some": "part"}), "meaning of 'some'"),
        (lambda: Game(STATES, {"some": lambda stat: 1}), "'some'.*Did you mean 'state'"),
        (lambda: Game(STATES, {"some": lambda state: None}), "'some' at state='part' is None"),
        (lambda: Game(STATES, {"some": {"all": -1}}), "'some', 'all' is -1"),
        (lambda: Game(STATES, lambda utterance, state: 1), "utterances="),
        (lambda: Game(STATES, B, utterances=["some", "some"]), "'some' is listed more"),
        (lambda: Game(STATES, B, utterances=["sum"]), "'sum'"),
        (
            lambda: Game(STATES, Table([[1, np.nan]], utterance=["u"], state=STATES)),
            "state='all' is nan",
        ),
        (lambda: Game(seeing, B), "'seen', 'mood' would have no effect"),
        (lambda: Game(seeing, B, knows="sen"), "Did you mean 'seen'"),
        (lambda: Game(seeing, B, knows="seen", cost=lambda mood: mood), "cost depends on 'mood'"),
        (lambda: Game(seeing, B, knows="seen", salience="mood"), "salience depends on 'mood'"),
        (
            lambda: Game(seeing, B, knows="seen", about=lambda mood: "state"),
            "question depends on 'mood'",
        ),
        (lambda: Game(seeing, B, knows="seen").S(1).choice(state="all"), "does not know 'state'"),
        (lambda: Game(seeing, B, knows="seen").S(1).choice(), "depends on 'seen'"),
        (
            lambda: Game(seeing, B, knows=["seen", "state"]).S(1).choice(seen="all", state="part"),
            "impossible",
        ),
        (lambda: scalar.replace(about=lambda state: state == "all"), "picks a question"),
        (lambda: scalar.replace(alpah=2), "Did you mean 'alpha'"),
        (lambda: scalar.replace(alpha=math.nan), "alpha is nan"),
        (lambda: scalar.replace(cost={"al": 1}), "Did you mean 'all'"),
        (lambda: scalar.replace(salience={"all": 1}), "no number for 'some'"),
        (lambda: scalar.replace(surprise="literl"), "Did you mean 'literal'"),
        (lambda: scalar.replace(alternatives={"some": ["al"]}), "alternatives of 'some'"),
        (lambda: scalar.replace(utility=-Accuracy()).S(1).table(), "negative weight"),
        (lambda: scalar.L(1).learn("Some"), "Did you mean 'some'"),
        (lambda: scalar.L(1).learn("some").prob("Part"), "Did you mean 'part'"),
        (lambda: scalar.L(1).learn("some").marginal("stat"), "Did you mean 'state'"),
        (lambda: scalar.S(0), "1 or more"),
        (lambda: scalar.hearer(1.5), "whole number"),
        (lambda: Hearer(scalar.L(1)), "models a game's speaker"),
        (lambda: Speaker(scalar.L(1), surprise="prior"), "no setting 'surprise'"),
    ],
)
def test_a_mistake_is_named(declare, message):
    with pytest.raises(GriceError, match=message):
        declare()


def test_log_scores_of_zero_and_one_are_no_truth_values():
    game = Game([1, 2], {"a": LogScores(lambda state: 0), "b": LogScores({1: 1})})
    np.testing.assert_allclose(game.meanings, [[1, 1], [math.e, 0]])


def test_a_speakers_table_shows_only_what_can_occur():
    world = World(access=[1, 2], state=lambda access: Dist(range(access)))
    speaker = Game(
        world, {"u": lambda access, state: True, "v": lambda access, state: state < access - 1}
    ).S(1)
    assert [row[:2] for row in speaker.table("access", "state").sheet().rows] == [
        (1, 0),
        (2, 0),
        (2, 1),
    ]
    assert "(S1)" in repr(speaker)
