import copy
import csv
import io
import pickle
import re
import shutil
import subprocess
from collections import namedtuple
from dataclasses import dataclass
from enum import Enum
from html import unescape
from math import inf, isnan, log, nan

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from rich.console import Console

from grice import Game, LogScores
from grice.errors import GriceError
from grice.sheets import Displayable, Probability, Sheet, label, labels
from grice.sheets.figures import all_rounded, in_full, probabilities, rounded

P = Probability.from_log
AWKWARD = [
    *["A & B", "<b>", "[red]", "50%", "$x$", "a|b", "=1+1", "-", "@x", ":smile:", "*x*", "_x_"],
    *["a\nb", "\x1b[31m", "α ∧ ¬β", "−∞", "a\\|b", "`x`", "1. x", "# x", "---", "&amp;", "{{ x }}"],
    *["漢 é ą ʃ", "a--b ~^{}", '"x"', "[a](b)", "\\end{table}", "+ x", "> x", "'=1+1"],
]
Colour = Enum("Colour", ["red"])


@dataclass
class Box:
    items: list


def sheet_of(values):
    return Sheet("Title", ("value", "p"), tuple((value, P(log(0.25))) for value in values))


def everywhere(text):
    return Sheet(text, ("value", text), ((text, P(-1)),), notes=(text,))


def texts_in(markup):
    return [unescape(text) for text in re.split("<[^>]*>", markup) if text.strip()]


def csv_rows(sheet):
    return list(csv.reader(io.StringIO(sheet.to_csv())))


@pytest.mark.parametrize(
    ("value", "text"),
    [
        ("some", "some"),
        ("", '""'),
        ("a\nb\x1b", r"a\nb\x1b"),
        (frozenset({10, 3, 2}), "{2, 3, 10}"),
        (frozenset({"b", 1, "a"}), "{1, a, b}"),
        ({"roll": 0.1 + 0.2, "day": {"wet": True}}, "roll=0.3, day=(wet=True)"),
        ((1, "a", None), "(1, a, None)"),
        (namedtuple("Pair", "x y")(1, 2), "x=1, y=2"),
        (Colour.red, "red"),
        (Box([1, 2]), "items=[1, 2]"),
        (np.float64(-2.5), "-2.5"),
        (np.int64(3), "3"),
        (-inf, "-∞"),
    ],
)
def test_label(value, text):
    assert label(value) == text


def test_distinct_values_never_read_alike():
    values = [1, "1", '"1"', 0.3, 0.1 + 0.2, "a", "a ", Colour.red, "red", "a\nb", r"a\nb"]
    values += [(1,), ("1",), Box([1]), Box(["1"]), "=x", "'=x", None, "None"]
    sheet = sheet_of(values)
    assert len({text.strip() for text in labels(values)}) == len(values)
    assert len({row[0] for row in csv_rows(sheet)[1:]}) == len(values)
    assert sheet.to_pandas().index.is_unique
    assert labels(["a", "a", Box([]), Box([])]) == ["a", "a", "items=[]", "items=[]"]


@pytest.mark.parametrize(
    ("number", "text"),
    [
        (P(0), "1"),
        (P(-inf), "0"),
        (P(log(2 / 3)), "0.6667"),
        (P(-1e-30), ">0.9999"),
        (P(-1e5), "3.6e-43430"),  # 1e5 / ln 10 = 43429.448
        (Probability(1e-7), "1.0e-7"),
        (-865.03124, "-865.0312"),
        (1e-9, "1.0e-9"),
        (12, "12"),
    ],
)
def test_rounding(number, text):
    assert rounded(number) == text


@settings(derandomize=True, deadline=None)
@given(st.floats(max_value=0, exclude_max=True, allow_infinity=False).filter(bool))
def test_no_false_zero_or_one(logarithm):
    assert not re.fullmatch(r"[01](\.0*)?(e[+-]?0+)?|0\.0e.*", rounded(P(logarithm)))


@pytest.mark.parametrize("logarithm", [-1e5, -1e-30, -inf])
def test_a_probability_keeps_its_log_when_copied(logarithm):
    assert pickle.loads(pickle.dumps(P(logarithm))).log == logarithm
    assert copy.deepcopy(P(logarithm)).log == logarithm


@pytest.mark.parametrize("text", AWKWARD)
def test_text_stays_text(text):
    sheet, shown = everywhere(text), label(text)
    expected = [shown, "value", shown, shown, "0.3679", shown]
    assert texts_in(sheet._repr_html_()) == expected
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    assert texts_in(parser.render(sheet.to_markdown())) == expected
    assert repr(sheet).count(shown) == 4
    assert "\x1b" not in repr(sheet)


def test_csv_disarms_formulas_but_not_negative_numbers():
    sheet = Sheet("", ("=a", "@b"), (("=1+1", -2.5), ("-", 1 / 3), (-1, "+x"), (" =1", nan)))
    assert csv_rows(sheet) == [
        ["'=a", "'@b"],
        ["'=1+1", "-2.5"],
        ["'-", "0.3333333333333333"],
        ["-1", "'+x"],
        ["' =1", "NaN"],
    ]


def test_an_undefined_row():
    rows = (("none", P(nan), P(nan)), ("all", P(-inf), P(0)))
    sheet = Sheet("L1", ("utterance", "part", "all"), rows, undefined="never said")
    for text in (repr(sheet), sheet._repr_html_(), sheet.to_markdown(), sheet.to_latex()):
        assert text.count("never said") == 1
        assert "NaN" not in text
    assert csv_rows(sheet)[1:] == [["none", "NaN", "NaN"], ["all", "0.0", "1.0"]]
    assert isnan(sheet.to_pandas().loc["none", "part"])


def test_pandas_is_indexed_by_the_values_themselves():
    values = [(1, 2), (1, 3), frozenset({2}), 1, "1", None]
    frame = sheet_of(values).to_pandas()
    assert list(frame.index) == values
    assert frame["p"].dtype == float
    frame = Sheet("", ("a", "b", 1, "1"), (("x", (1, 2), P(log(1 / 3)), 2),), labels=2).to_pandas()
    assert frame.index.names == ["a", "b"]
    assert list(frame.index) == [("x", (1, 2))]
    assert frame.to_dict("list") == {1: [float(P(log(1 / 3)))], "1": [2]}


def test_bars_for_one_probability_column_and_shading_for_several():
    assert "left/25.00%" in sheet_of("a")._repr_html_()
    markup = Sheet("", ("u", "a", "b"), (("x", P(-1), P(-2)),))._repr_html_()
    assert "gradient" not in markup
    assert markup.count("background:rgba") == 2


@pytest.mark.parametrize("width", [10, 40, 80])
def test_a_narrow_terminal_breaks_no_number(width):
    figures = [P(-1e5 * n) for n in range(1, 13)]
    header = ("utterance", *(f"a long name for state {n}" for n in range(12)))
    console = Console(width=width, file=io.StringIO())
    console.print(Sheet("", header, (("word " * 30, *figures),)), crop=False)
    text = console.file.getvalue()
    assert all(rounded(figure) in text.split() for figure in figures)
    assert width == 10 or max(map(len, text.splitlines())) <= width


def test_displays_are_cut_short_and_exports_are_not():
    sheet = sheet_of(range(1000, 1500))
    assert "The first 40 of 500 rows." in repr(sheet)
    assert "1499" not in repr(sheet) + sheet._repr_html_()
    assert all("1499" in text for text in (sheet.to_csv(), sheet.to_markdown(), sheet.to_latex()))


def test_a_result_of_several_parts():
    @dataclass(frozen=True, repr=False, slots=True)
    class Story(Displayable):
        def sheet(self, limit=None):
            return sheet_of("a")

        def parts(self, limit=None):
            return ["Before.", self.sheet(limit), "Between.", sheet_of("b")]

    story = Story()
    for text in (str(story), story._repr_html_(), story.to_markdown(), story.to_latex()):
        assert re.findall("Before|Title|Between", text) == ["Before", "Title", "Between", "Title"]
    assert csv_rows(story) == [["value", "p"], ["a", "0.25"]]


@pytest.mark.parametrize(
    "sheet",
    [
        Sheet("", ("alone", "p"), ()),
        Sheet("", ("alone",), (("x",),)),
        Sheet("", ("alone",), ((P(-1),),), labels=0),
    ],
)
def test_sheets_without_rows_figures_or_labels(sheet):
    texts = [repr(sheet), sheet._repr_html_(), sheet.to_csv(), sheet.to_markdown()]
    assert all("alone" in text for text in [*texts, sheet.to_latex()])
    assert len(sheet.to_pandas()) == len(sheet.rows)


def test_exports_write_files(tmp_path):
    sheet, path = sheet_of("α"), tmp_path / "out"
    assert sheet.to_markdown(path) == path.read_text("utf-8")
    assert "\ufeff" + sheet.to_csv(path) == path.read_text("utf-8")
    with pytest.raises(GriceError, match="Cannot write"):
        sheet.to_latex(tmp_path / "missing" / "out")


def pdflatex(body, folder):
    """Compile an article, and give its log."""
    (folder / "t.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}{body}\end{{document}}",
        "utf-8",
    )
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "t.tex"]
    run = subprocess.run(command, cwd=folder, capture_output=True, errors="replace")
    assert run.returncode == 0, run.stdout[-800:]
    return run.stdout


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_long_labels_and_a_posteriors_columns_fit_one_table(tmp_path):
    long = "some but not all of the students read some but not all of the books & papers"
    draws = ("parameter", "mean", "sd", "2.5%", "97.5%", "bulk ESS", "tail ESS", "R-hat")
    sheets = [
        Sheet("", ("u", "a", "b", "c"), ((long, 0.5, 0.25, 0.25), ("no", nan, nan, nan))),
        Sheet("", ("u", long, "b", "c"), ((long.replace(" ", "_"), 0.5, 0.25, 0.25),)),
        Sheet(
            "", draws, (("log_alpha[participant 12]", -12.25, 0.5, -13.5, -11.5, 1.5e3, 999, 1.5),)
        ),
    ]
    texts = [sheet.to_latex(caption="α = 2 & more") for sheet in sheets]
    assert [text.count("begin{tabular}") for text in texts] == [1, 1, 1]
    assert all(r"\caption{$\alpha$ = 2 \& more}" in text for text in texts)
    tall = Sheet("Tall", tuple("uabcdefg"), tuple((n, *[P(-9.0 - n)] * 7) for n in range(150)))
    log = pdflatex("\n".join([*texts, tall.to_latex()]), tmp_path)
    assert "Overfull" not in log and "too large" not in log
    assert all(f"\n{n} & " in tall.to_latex() for n in range(150))


def test_nothing_is_certain_beside_a_possible_value():
    game = Game(["part", "all"], {"some": {"part", "all"}, "all": {"all"}}, alpha=10)
    speaker, hearer = game.S(4), game.L(4)
    last = Game(
        {0: 1} | dict.fromkeys(range(1, 19), 0) | {19: 1}, {"u": LogScores({0: 0, 19: -1e4})}
    )
    results = [speaker, hearer, speaker.choice(state="all"), hearer.explain("some"), last.L(0)]
    for result in [*results, speaker.decision_matrix(state="all")]:
        assert ">0.9999" in repr(result)
    assert repr(hearer).splitlines()[-1].split() == ["all", "0", "1"]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_compiles(tmp_path):
    symbols = [*range(0x20, 0x400), *range(0x2010, 0x2300), *map(ord, "□◇◊★♥⟨⟩⟦⟧😀")]
    figures = [P(-1e5), P(-1e-30), P(-1e300), P(nan), -inf, -2.5, 1e20]
    sheets = [
        sheet_of(AWKWARD),
        everywhere(" ".join(AWKWARD)),
        Sheet("", ("[x]", "*"), tuple(("*", figure) for figure in figures)),
        everywhere("".join(map(chr, symbols[:300]))),
        *(sheet_of(map(chr, symbols[n : n + 400])) for n in range(0, len(symbols), 400)),
    ]
    pdflatex("\\clearpage\n".join(sheet.to_latex() for sheet in sheets), tmp_path)
    if shutil.which("pdftotext"):
        text = subprocess.check_output(["pdftotext", "t.pdf", "-"], cwd=tmp_path, errors="replace")
        assert all(word in text for word in ("A & B", "<b>", "[red]", "50%", "$x$", "*x*"))


def test_a_long_column_is_rounded_as_each_of_its_figures_is():
    generator = np.random.default_rng(0)
    halves = [(n + 0.5) * 10.0**-power for n in range(9, 100) for power in (4, 5, 9)]
    edges = np.array([*halves, *10.0 ** -np.arange(320), 0.999, 0, -1e-5, np.nan, np.inf])
    floats = [
        *edges,
        *np.nextafter(edges, 0),
        *np.nextafter(edges, 1),
        *generator.random(3000) ** 9,
    ]
    logs = [-np.inf, -1e-30, -1e5, *(-generator.exponential(9, 3000)).tolist()]
    column = [*map(float, floats), *map(Probability.from_log, logs)]
    assert all_rounded(column) == list(map(rounded, column))
    for spell in rounded, in_full:
        assert list(map(spell, probabilities(logs * 4))) == [*map(spell, column[-len(logs) :])] * 4
