from pathlib import Path

import pytest

B = 'game = Game(["part", "all"], {"some": {"part", "all"}, "all": {"all"}}, alpha=1)'


@pytest.fixture
def run(grice):
    def run(source, *options):
        Path("model.py").write_text(f"from grice import Game, World, cross\n{source}\n", "utf-8")
        return grice("run", "model.py", *options)

    return run


def test_a_game_keeps_its_alpha_unless_given_another(run):
    def part(*options):
        return run(B, "--json", *options).json["hearer"]["some"]["part"]

    assert part() == pytest.approx(3 / 4)
    assert part("--alpha", "3") == pytest.approx(9 / 10)
    assert part("--alpha", "inf") == 1
    assert "α = 1" in run(B).out


def test_the_file_may_print_and_import_its_neighbours(run):
    Path("neighbour_of_model.py").write_text("STATES = [1, 2]")
    source = """
from dataclasses import dataclass
from neighbour_of_model import STATES
@dataclass(frozen=True)
class Count:
    n: "int"
print("building")
game = Game([Count(n) for n in STATES], {"any": True})
if __name__ == "__main__":
    raise SystemExit("the script part ran")
"""
    outcome = run(source, "--json")
    assert outcome.json["hearer"] == {"any": {"n=1": 0.5, "n=2": 0.5}}
    assert outcome.err == "building\n"


def test_a_latent_variable_is_averaged_over(run):
    source = """
world = World(state=[1, 2], sure=[True, False], seen=lambda state, sure: state if sure else None)
game = Game(world, {"some": {1, 2}, "all": {2}}, knows="seen")
"""
    answer = run(source, "--json").json
    assert answer["speaker"]["2"] == pytest.approx({"some": 1 / 2, "all": 1 / 2})
    assert answer["hearer"]["some"] == pytest.approx({"1": 2 / 3, "2": 1 / 3})
    assert "Averaged over sure, seen." in run(source).out


TALL = """
game = Game(World(state=[1, 2], bar=[1, 2]), {{"tall": lambda state, bar: state >= bar, "-": True}},
            alpha=1, {}="bar")
"""


def test_a_common_variable_joins_the_row_names(run):
    answer = run(TALL.format("common"), "--json", "--plot", "p.png").json
    assert answer["hearer"]["bar=2, utterance=-"] == pytest.approx({"1": 3 / 4, "2": 1 / 4})
    assert answer["speaker"]["bar=2, state=2"] == pytest.approx({"tall": 2 / 3, "-": 1 / 3})
    assert len(answer["hearer"]) == len(answer["speaker"]) == 4


def test_only_the_literal_hearer_is_told_what_he_alone_knows(run):
    source = TALL.format("literal_knows")
    assert run(source, "--json").json["hearer"]["tall"] == pytest.approx({"1": 0.3, "2": 0.7})
    literal = run(source, "--json", "--level", "0").json["hearer"]
    assert literal["bar=2, utterance=tall"] == {"1": 0, "2": 1}


def test_a_topic_need_not_be_called_state(run):
    source = 'game = Game(World(price=[1, "1"]), {"low": {1}, "any": True}, about="price")'
    assert run(source, "--json").json["hearer"]["any"] == {"1": 0, '"1"': 1}


@pytest.mark.parametrize(
    ("source", "messages"),
    [
        ("game = Game(", ["model.py, line 2: SyntaxError"]),
        ("\ngame = Gam()", ["model.py, line 3: NameError", "'Gam'"]),
        (
            "def half(state):\n    return 1 / state\ngame = Game([1, 0], {'x': half})",
            ["model.py, line 3: ZeroDivisionError", "the meaning of 'x'", "state=0"],
        ),
        ("game = Game(['all'], {'x': {'al'}})", ["line 2: 'al' is not", "Did you mean 'all'?"]),
        ("raise ValueError('a\\nb\\x1b[2J')", [r"line 2: ValueError: a b\x1b[2J"]),
        ("def f(): f()\nf()", ["line 2: RecursionError"]),
        ("raise SystemExit(0)", ["line 2: SystemExit"]),
        ("import absent_module", ["line 2: ModuleNotFoundError"]),
        ("x = 1", ["defines no 'game'"]),
        (B.replace("game", "urn"), ["game = urn"]),
        (B + ".L(1)", ["has a Hearer as its 'game'"]),
    ],
)
def test_an_error_in_the_file_is_one_line_with_its_place(run, source, messages):
    line = run(source).error
    assert all(message in line for message in messages), line
