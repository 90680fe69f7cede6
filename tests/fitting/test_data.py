"""Data as they come: every cell reaches the model as meant, or is reported by its row."""

from dataclasses import dataclass
from enum import Enum
from math import log, sqrt

import pandas as pd
import pytest
from fitting.urn import ALPHA, BEST, PICKED, PICKS, hearer

from grice import Agent, Dist, Game, GriceError, World, fit
from grice.fitting import Parameter, Trials

SCALAR = Game([1, 2], {"some": {1, 2}, "all": {2}}, alpha=1)


class Size(Enum):
    SMALL = 1
    LARGE = 2


def score(function, text, tmp_path):
    path = tmp_path / "trials.csv"
    path.write_text(text, encoding="utf-8")
    return fit(lambda: function, path, response="said", params={}).log_likelihood


@pytest.mark.parametrize("suffix", ["csv", "tsv", "xlsx", "frame"])
def test_every_format_gives_the_same_fit(suffix, tmp_path):
    data = frame = pd.DataFrame(PICKS).rename(columns={"word": "Word "})
    if suffix == "xlsx":
        frame.to_excel(data := tmp_path / "trials.xlsx", index=False)
    elif suffix != "frame":
        frame.to_csv(data := tmp_path / f"trials.{suffix}", sep="\t" if suffix == "tsv" else ",")
    assert fit(hearer, data, **PICKED, params=ALPHA).log_likelihood == pytest.approx(BEST)


CHANCES = {
    "compared with a number": (lambda x: 0.2 if x == 1 else 0.6, "1", "2"),
    "compared with text": (lambda x: 0.2 if x == "1" else 0.6, "1", "2"),
    "a number, though the text is known too": (
        lambda x: {"1": 0.2, "2": 0.6}["1" if x == 1 else "2"],
        "1",
        "2",
    ),
    "arithmetic": (lambda x: 2 * x, "0.1", "30%"),
    "an index": (lambda x: [0.2, 0.6][x], "0.0", "1"),
    "keys that are text": (lambda x: {"01": 0.2, "1": 0.6}[x], "01", "1"),
    "digits that are text": (lambda x: 0.2 * x.count("1"), "100", "111"),
    "numbers and words": (lambda x: {3: 0.2, "many": 0.6}[x], "3", "MANY"),
    "compared with a word": (lambda x: 0.2 if x == "Blue" else 0.6, "BLUE ", "red"),
    "in a set": (lambda x: 0.2 if x in {"darkBlue", "Grey"} else 0.6, "DarkBlue", "red"),
    "with a default": (lambda x: {"Blue": 0.2}.get(x, 0.6), "blue", "red"),
    "told apart by case": (lambda x: {"a": 0.2, "A": 0.6}[x], "a", "A"),
    "a truth value": (lambda x: 0.6 if x else 0.2, "FALSE", "True"),
    "yes and no as truth values": (lambda x: 0.6 if x else 0.2, "no", "yes"),
    "yes and no as words": (lambda x: 0.6 if x == "yes" else 0.2, "no", "Yes"),
    "words that pandas takes for gaps": (lambda x: {"null": 0.2, "NA": 0.6}[x], "null", "NA"),
    "an enum": (lambda x: {Size.SMALL: 0.2, Size.LARGE: 0.6}[x], "small", "LARGE"),
    "a tuple": (lambda x: {(1, "a"): 0.2, (2, "b"): 0.6}[x], '"(1, a)"', '"(2, b)"'),
    "an empty cell with a default": (lambda x="-": {"-": 0.2, "b": 0.6}[x], "", "b"),
    "the empty utterance": (lambda x: {"": 0.2, "b": 0.6}[x], "", "b"),
}


@pytest.mark.parametrize("case", CHANCES)
def test_a_condition_reaches_a_function_as_meant(case, tmp_path):
    function, first, second = CHANCES[case]
    text = f"x,said\n{first},T\n{second},no\n"
    assert score(function, text, tmp_path) == pytest.approx(log(0.2 * 0.4))


@pytest.mark.parametrize("style", ["function", "table"])
def test_states_that_are_numbers_and_utterances_that_are_numerals(style, tmp_path):
    game = Game(
        World(state=[1, 2], heard=["1", "2"]),
        {"1": {1, 2}, "2": {2}},
        knows=["state", "heard"],
        alpha=1,
    )
    speaker = game.S(1)
    predict = {
        "function": lambda state, heard: speaker.choice(state=state, heard=heard),
        "table": speaker.table("state", "heard"),
    }
    text = "state,heard,said\n2,1,2\n2.0,2,1\n"
    assert score(predict[style], text, tmp_path) == pytest.approx(log(2 / 3 * 1 / 3))


def test_labels_inside_games_and_agents_are_known(tmp_path):
    states = ["Blue Square", "Blue Circle"]
    game = Game(states, {"notRound": {states[0]}, "Blue": set(states)})
    agent = Agent(credence=states, kinematics=lambda utterance, state: utterance in state)
    text = "utterance,said\nNOTROUND,blue square\nBLUE,blue  circle\n"
    assert score(game.L(0).learn, text, tmp_path) == pytest.approx(log(0.5))
    text = "word,said\nSQUARE,blue square\nblue,blue circle\n"
    assert score(lambda word: agent.learn(word), text, tmp_path) == pytest.approx(log(0.5))


def test_a_set_in_a_file_reaches_the_speaker(tmp_path):
    world = World(state=[1, 2, 3], seen=lambda state: {1} if state == 1 else {2, 3})
    speaker = Game(world, {"some": {1, 2, 3}, "several": {2, 3}}, knows="seen", alpha=1).S(1)
    text = 'seen,said\n"{2, 3}",several\n'
    assert score(lambda seen: speaker.choice(seen=seen), text, tmp_path) == pytest.approx(log(0.6))


@pytest.mark.parametrize("cell", ["1", "Blue"])
def test_a_model_that_raises_at_some_parameters_is_not_given_another_reading(cell):
    def model(a):
        return lambda x: sqrt(a - 0.9) if x in (1, "Blue") else 0.9

    data = {"x": [cell] * 2, "said": [True, False], "n": [1, 4]}
    result = fit(model, data, response="said", count="n", params={"a": (0, 1)})
    assert result.params["a"] == pytest.approx(0.94)


def test_values_in_memory_may_be_anything():
    @dataclass
    class Thing:
        name: str

    data = {"scene": [["cup", "hat"], ["cup"], ["cup", "hat"]], "said": [Thing("cup")] * 3}
    result = fit(lambda: lambda scene: Dist(map(Thing, scene)), data, response="said", params={})
    assert result.log_likelihood == pytest.approx(log(0.25))
    assert len(result.predictions().to_pandas()) == 3


def test_numbers_from_pandas_reach_a_model_of_text():
    data = pd.DataFrame({"x": [1.0, 2.0], "said": [10, 20]})
    chances = {"1": Dist(["10", "20"]), "2": Dist(["20"])}
    result = fit(lambda: lambda x: chances[x], data, response="said", params={})
    assert result.log_likelihood == pytest.approx(log(0.5))


@pytest.mark.parametrize("style", ["function", "table"])
def test_every_bad_response_is_reported_by_row_with_its_cause(style):
    def model(alpha):
        speaker = SCALAR.replace(alpha=alpha).S(1)
        return speaker.table() if style == "table" else lambda state: speaker.choice(state=state)

    data = {"state": ["1", 1, 1, 2, 1], "said": ["some", "all", "Sum", "", "all"]}
    with pytest.raises(GriceError) as caught:
        fit(model, data, response="said", params=ALPHA)
    _, impossible, unknown, empty = str(caught.value).splitlines()
    assert "row 2: the model gives 'all' probability 0 given state=1" in impossible
    assert "with_lapse" in impossible and "1 more like it" in impossible
    assert "row 3, column 'said': 'Sum'" in unknown and "'some'" in unknown
    assert "row 4" in empty and "empty" in empty


@pytest.mark.parametrize(
    ("function", "cells", "message"),
    [
        (lambda x: SCALAR.S(1).choice(state=x), ["1", "3"], "row 3.*3 is not a value of 'state'"),
        (lambda x: {"a": SCALAR.S(1).choice(state=1)}[x], ["a", "b"], "row 3.*KeyError: 'b'"),
        (lambda x: SCALAR.S(1).choice(state=1 if x == 1 else 2), ["1", ""], "row 3.*empty"),
        (lambda x: {"ab": Dist(["some"]), "AB": Dist(["some"])}[x], ["ab", "Ab"], "could be any"),
        (lambda x: SCALAR.S(1).choice(state=x), ["1", '"1,000"'], "row 3"),
    ],
)
def test_a_bad_condition_is_reported_by_its_line_in_the_file(function, cells, message, tmp_path):
    with pytest.raises(GriceError, match=f"trials.csv.*{message}"):
        score(function, "x,said\n" + "".join(f"{cell},some\n" for cell in cells), tmp_path)


def test_an_utterance_that_is_never_said_is_reported():
    game = Game([1], {"some": {1}, "none": set()})
    data = {"utterance": ["some", "none"], "said": [1, 1]}
    for model in (lambda: game.L(0).learn, lambda: game.L(0).table()):
        with pytest.raises(GriceError, match=r"row 2.*'none'"):
            fit(model, data, response="said", params={})


@pytest.mark.parametrize("count", [-1, 0.5, "many", None, float("inf")])
def test_a_bad_count_is_reported(count):
    with pytest.raises(GriceError, match="row 2, column 'n'"):
        fit(hearer, {**PICKS, "n": [3, count]}, **PICKED, params=ALPHA)


def test_an_error_names_its_task():
    data = {"first": PICKS, "second": {**PICKS, "picked": ["Blue Square", "Red Square"]}}
    with pytest.raises(GriceError, match="the data for 'second', row 2"):
        fit(lambda alpha: dict.fromkeys(data, hearer(alpha)), data, **PICKED, params=ALPHA)
    with pytest.raises(GriceError, match="Give count= to each Trials"):
        fit(hearer, Trials(PICKS, response="picked"), count="n", params=ALPHA)


@pytest.mark.parametrize(("who", "message"), [("Ann", "may or may not be"), ("", "empty")])
def test_a_doubtful_participant_is_not_guessed(who, message):
    params = {"alpha": Parameter((0, 10), by="who")}
    with pytest.raises(GriceError, match=f"row 2.*{message}"):
        fit(hearer, {**PICKS, "who": ["ann", who]}, **PICKED, params=params)
