"""Data as they come: every cell reaches the model as meant, or is reported by its row."""

import random
from dataclasses import dataclass
from enum import Enum
from functools import partial
from math import log, sqrt
from types import SimpleNamespace
from typing import Literal

import pandas as pd
import pytest
from fitting.urn import ALPHA, BEST, PICKED, PICKS, URN, hearer

from grice import Dist, Game, GriceError, Table, World, fit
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


def given(cells, tmp_path, annotation=None, separator=",", **default):
    """The values that a function gets for a file's column."""
    seen = []

    def function(x):
        seen.append(x)
        return 0.5

    function.__annotations__ = {} if annotation is None else {"x": annotation}
    function.__defaults__ = tuple(default.values())
    score(function, f"x{separator}said\n" + "".join(f"{c}{separator}T\n" for c in cells), tmp_path)
    return seen[: len(cells)]


@pytest.mark.parametrize(
    ("cells", "annotation", "values"),
    [
        (["1", "2"], None, [1, 2]),
        (["0.0", "1"], None, [0, 1]),
        (["0.1", "30%", "2"], None, [0.1, 0.3, 2.0]),
        (['"0,5"', '"1,5"'], None, [0.5, 1.5]),
        (
            ["12345678901234567891", "12345678901234567892"],
            None,
            [12345678901234567891, 12345678901234567892],
        ),
        (["FALSE", "True"], None, [False, True]),
        (["WAHR", "FALSCH"], None, [True, False]),
        (["VRAI", "FAUX"], None, [True, False]),
        (["011", "11"], None, ["011", "11"]),
        (["1/2", "2/4"], None, ["1/2", "2/4"]),
        (['"1,2"', '"1,3"'], None, ["1,2", "1,3"]),
        (["3", "many"], None, ["3", "many"]),
        (["1", "none"], None, ["1", "none"]),
        (["some", "SOME"], None, ["some", "SOME"]),
        (["null", "NA", "some"], None, ["null", "NA", "some"]),
        (["1", "2", ""], str, ["1", "2", ""]),
        (["TRUE", "NA"], str, ["TRUE", "NA"]),
        (["no", "Y", "0"], bool, [False, True, False]),
        (["011", "2"], int, [11, 2]),
        (["1/2", "2"], float, [0.5, 2.0]),
        (["3", "many"], str | int, [3, "many"]),
        (["3", "NA", ""], int | None, [3, None, None]),
        (["BLUE", "1", "true"], Literal["Blue", "1", "true"], ["Blue", "1", "true"]),
        (["a", "A"], Literal["a", "A"], ["a", "A"]),
        (['"(1, a)"'], Literal[((1, "a"), (2, "b"))], [(1, "a")]),
        (["small", "2"], Size, [Size.SMALL, Size.LARGE]),
        (["small", "LARGE"], "Size", [Size.SMALL, Size.LARGE]),
        (["1", "2"], "NotDefinedAnywhere", [1, 2]),
    ],
)
def test_a_files_column_is_typed_by_its_cells_or_an_annotation(cells, annotation, values, tmp_path):
    assert repr(given(cells, tmp_path, annotation)) == repr(values)


@pytest.mark.parametrize("gap", ["", "NA", "null", "NaN", "#N/A", "None"])
@pytest.mark.parametrize(("cell", "value"), [("FALSE", False), ("FALSCH", False), ("2", 2)])
def test_a_gap_never_changes_the_type_of_a_column(cell, value, gap, tmp_path):
    with pytest.raises(GriceError, match=r"row 3, column 'x'.*(empty|gap)"):
        given([cell, gap], tmp_path)
    assert repr(given([cell, gap], tmp_path, default="-")) == repr([value, "-"])


def test_a_gap_in_a_dataframe_is_not_false():
    frame = pd.DataFrame({"primed": [True, None, False], "said": [True] * 3})
    with pytest.raises(GriceError, match=r"row 2, column 'primed'.*empty"):
        fit(lambda: lambda primed: 0.9 if primed else 0.5, frame, response="said", params={})


@pytest.mark.parametrize("cells", ["yes no", "T F", "TRUE FALSE FLASE", "1 0 ?", "wahr falsch"])
def test_a_word_for_false_never_passes_for_true(cells, tmp_path):
    yes, *others = cells.split()
    text = "x,said\n" + "".join(f"{cell},T\n" for cell in (yes, *others))
    with pytest.raises(GriceError, match=r"row 3.*read as text.*primed: bool"):
        score(lambda x: 0.9 if x else 0.5, text, tmp_path)
    expected = log(0.9 * 0.5 ** len(others))
    assert score(lambda x: 0.9 if x == yes else 0.5, text, tmp_path) == pytest.approx(expected)


@pytest.mark.parametrize("wrap", [dict, pd.DataFrame])
@pytest.mark.parametrize(
    "cells",
    [["yes", "no"], ["011", "11"], ["Blue", "BLUE", " Blue", ""], [True, 1, "1"], [[1], [2]]],
)
def test_values_in_memory_reach_the_model_untouched(cells, wrap):
    seen = []

    def function(x):
        seen.append(x)
        return URN.L(0).learn("Blue").prob("Blue Square")

    fit(lambda: function, wrap({"x": cells, "r": [1] * len(cells)}), response="r", params={})
    assert [(type(x), x) for x in seen[: len(cells)]] == [(type(x), x) for x in cells]


@pytest.mark.parametrize("from_file", [False, True])
def test_stress_is_not_merged_away(from_file, tmp_path):
    data = frame = pd.DataFrame({"word": ["some", "SOME"], "yes": [40, 90], "no": [60, 10]})
    if from_file:
        frame.to_csv(data := tmp_path / "counts.csv", index=False)

    def model(boost):
        return lambda word: 0.4 + boost * (word == "SOME")

    result = fit(model, data, count=["yes", "no"], params={"boost": (0, 0.6)})
    assert result.params["boost"] == pytest.approx(0.5, 1e-5) and result.trials == 200
    assert "Matched" not in repr(result) and "no difference" not in repr(result)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("yes;n;rt;version\nyes;2.000;0,5;7.3\nno;500;0,7;7.3", "row 2, column 'n'.*2 or 2000"),
        ("yes;n;version\nyes;2.000;7.3\nno;500;7.3", "row 2, column 'n'.*2 or 2000"),
        ("yes\tn\nyes\t2.000\nno\t500", "row 2, column 'n'.*2 or 2000"),
        ("yes\tn\trt\nyes\t2.125\t0,5\nno\t1.125\t0,7", "row 2, column 'n'.*2125"),
        ("yes;n;version\nyes;2.000;7.3\nno;500,5;7.3", "row 2, column 'n'.*2 or 2000"),
        ("yes;n;version\nyes;2,5;7.3\nno;1,250;7.3", 3.75),
        ("yes;n\nyes;2,125\nno;1,125", 3.25),
        ("yes,n\nyes,2.000\nno,1.500", 3.5),
    ],
)
def test_no_other_column_settles_a_decimal_mark(text, expected, tmp_path):
    (path := tmp_path / "counts.csv").write_text(text)
    if isinstance(expected, str):
        with pytest.raises(GriceError, match=expected):
            fit(lambda: 0.5, path, response="yes", count="n", params={})
    else:
        assert fit(lambda: 0.5, path, response="yes", count="n", params={}).trials == expected


def test_a_thousand_is_not_true(tmp_path):
    with pytest.raises(GriceError, match=r"row 2, column 'x'.*1 or 1000"):
        score(lambda x: 0.5, "x;rt;said\n1.000;0,5;T\n", tmp_path)


def test_the_result_tells_how_each_column_was_read(tmp_path):
    path = tmp_path / "trials.csv"
    path.write_text(
        "word,cond,picked\nBLUE,1,blue square\nSquare,2.0,Blue Square\nBlue,2,Blue Circle"
    )

    def model(alpha):
        return lambda word, cond: hearer(alpha + (cond == "2"))(word)

    result = fit(model, path, response="picked", params=ALPHA)
    assert result.reading.sheet().rows == (
        ("word", "text", "'BLUE' to 'Blue'", False),
        ("cond", "numbers", "'2.0' to 2", True),
        ("picked", "labels", "'blue square' to 'Blue Square'", False),
    )
    notes = " ".join(result.sheet().notes)
    assert "'BLUE' to 'Blue'" in notes and "'cond', read as numbers, made no difference" in notes


def test_a_column_that_goes_with_another_is_not_called_idle():
    data = {"a": [1, 2], "b": [1, 2], "r": [True, True]}
    result = fit(lambda: lambda a, b: 0.5 + (a - b) / 4, data, response="r", params={})
    assert "no difference" not in repr(result)


def test_counts_may_have_a_column_for_each_response(tmp_path):
    (path := tmp_path / "wide.csv").write_text("word,target,foil,other\nBlue,70,30,0\n")
    count = {"Blue Square": "target", "Blue Circle": "foil", "Green Square": "other"}
    assert fit(hearer, path, count=count, params=ALPHA).log_likelihood == pytest.approx(BEST)
    wide = {"word": ["Blue"], "Blue Square": [35.35], "Blue Circle": [15.15]}
    result = fit(hearer, wide, count=list(wide)[1:], params=ALPHA)
    assert result.log_likelihood == pytest.approx(0.505 * BEST) and result.trials == 50.5
    for mistaken in ("picked", ["target", "foil"], None):
        with pytest.raises(GriceError, match=r"own column of counts.*count=\["):
            fit(hearer, path, response=mistaken, params=ALPHA)
    with pytest.raises(GriceError, match="row 1, column 'Blue Circle'"):
        fit(hearer, wide | {"Blue Circle": [-1]}, count=list(wide)[1:], params=ALPHA)


BOOSTED = None


@pytest.mark.parametrize("seed", range(12))
def test_equivalent_spellings_of_a_model_give_one_fit(seed, tmp_path, monkeypatch):
    generator = random.Random(seed)
    pools = [["some", "SOME", "Some"], ["yes", "no"], [1, 2, 10], [0.5, 1.5], [True, False]]
    labels = [*pools, ["011", "11", "101"]][seed % 6]
    special = generator.choice(labels)
    yes = [generator.randint(55, 95) if x == special else 40 for x in labels]
    columns = {"x": labels * 2, "n": yes + [100 - n for n in yes]}
    columns["said"] = [True] * len(labels) + [False] * len(labels)
    frame = pd.DataFrame(columns).sample(frac=1, random_state=seed)
    frame.to_csv(tmp_path / "t.csv", index=False)
    frame.to_excel(tmp_path / "t.xlsx", index=False)
    monkeypatch.setitem(globals(), "BOOSTED", special)
    holder, table = SimpleNamespace(label=special), {x: x == special for x in labels}
    models = [
        lambda boost: lambda x: 0.4 + boost if x == special else 0.4,
        lambda boost: lambda x: 0.4 + boost * table[x],
        lambda boost: lambda x: 0.4 + {special: boost}.get(x, 0),
        lambda boost: lambda x: 0.4 + boost * (x == BOOSTED),
        lambda boost: lambda x: 0.4 + boost * (x == holder.label),
        lambda boost: partial(lambda b, x: 0.4 + b * (repr(x) == repr(special)), boost),
        lambda boost: Table(
            [[0.4 + boost * table[x], 0.6 - boost * table[x]] for x in labels],
            x=labels,
            said=[True, False],
        ),
    ]
    for model in models:
        for data in generator.sample([columns, frame, tmp_path / "t.csv", tmp_path / "t.xlsx"], 2):
            result = fit(model, data, response="said", count="n", params={"boost": (0, 0.59)})
            assert result.params["boost"] == pytest.approx(max(yes) / 100 - 0.4, abs=1e-5)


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


def test_a_game_names_its_labels_in_refusing_a_cell(tmp_path):
    states = ["Blue Square", "Blue Circle"]
    game = Game(states, {"notRound": {states[0]}, "Blue": set(states)})
    text = "utterance,said\nNOTROUND,blue square\nBLUE,blue  circle\n"
    assert score(game.L(0).learn, text, tmp_path) == pytest.approx(log(0.5))
    choice = game.S(1).choice(state=states[1])
    assert score(lambda x: choice.prob(x), "x,said\nblue,T\n", tmp_path) == 0


def test_a_set_in_a_file_reaches_the_speaker(tmp_path):
    world = World(state=[1, 2, 3], seen=lambda state: {1} if state == 1 else {2, 3})
    speaker = Game(world, {"some": {1, 2, 3}, "several": {2, 3}}, knows="seen", alpha=1).S(1)
    text = 'seen,said\n"{2, 3}",several\n'
    assert score(lambda seen: speaker.choice(seen=seen), text, tmp_path) == pytest.approx(log(0.6))


@pytest.mark.parametrize("cell", [1, "Blue"])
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


def test_an_annotation_turns_numbers_from_pandas_into_text():
    data = pd.DataFrame({"x": [1.0, 2.0], "said": [10, 20]})
    chances = {"1": Dist(["10", "20"]), "2": Dist(["20"])}

    def predict(x: str):
        return chances[x]

    result = fit(lambda: predict, data, response="said", params={})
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
        (
            lambda x: {"ab": Dist(["some"]), "AB": Dist(["some"])}[x],
            ["ab", "Ab"],
            "KeyError.*as text",
        ),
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


@pytest.mark.parametrize("count", [-1, "many", None, float("inf")])
def test_a_bad_count_is_reported(count):
    with pytest.raises(GriceError, match="row 2, column 'n'"):
        fit(hearer, {**PICKS, "n": [3, count]}, **PICKED, params=ALPHA)


def test_an_error_names_its_task():
    data = {"first": PICKS, "second": {**PICKS, "picked": ["Blue Square", "Red Square"]}}
    with pytest.raises(GriceError, match="the data for 'second', row 2"):
        fit(lambda alpha: dict.fromkeys(data, hearer(alpha)), data, **PICKED, params=ALPHA)
    with pytest.raises(GriceError, match="Give count= to each Trials"):
        fit(hearer, Trials(PICKS, response="picked"), count="n", params=ALPHA)


@pytest.mark.parametrize("who", [["ann", "Ann"], ["1.1", "1.10"], ["012", "12"], [7, 12]])
def test_participants_that_differ_are_kept_apart(who, tmp_path):
    pd.DataFrame({"who": who, "said": [True, False]}).to_csv(path := tmp_path / "t.csv")
    result = fit(lambda p: p, path, response="said", params={"p": Parameter((0, 1), by="who")})
    assert result.params["p"] == dict(zip(who, [1, 0], strict=True))


@pytest.mark.parametrize(("who", "message"), [("7", "may or may not be"), ("", "row 2.*empty")])
def test_a_doubtful_participant_is_not_guessed(who, message):
    params = {"alpha": Parameter((0, 10), by="who")}
    with pytest.raises(GriceError, match=message):
        fit(hearer, {**PICKS, "who": [7, who]}, **PICKED, params=params)


def test_the_cell_that_turns_numbers_into_text_is_named(tmp_path):
    path = tmp_path / "trials.csv"
    path.write_text("weight,response\n0.5,a\n#DIV/0!,b\n1.5,b\n")

    def model(p):
        return lambda weight: Dist({"a": p * weight, "b": 1})

    with pytest.raises(GriceError, match="row 3, column 'weight': '#DIV/0!' is no number"):
        fit(model, path, response="response", params={"p": (0.1, 1)})
