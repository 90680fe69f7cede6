import os
import subprocess
import sys
from math import inf, nan
from pathlib import Path

import pytest

from grice import Agent, Dist, Table, gallery
from grice.cli.output import as_data
from grice.sheets import Sheet

COMMAND = [sys.executable, "-m", "grice"]


def test_examples_lists_every_model(grice):
    firsts = {line.split()[0] for line in grice("examples").out.splitlines()}
    assert firsts >= set(gallery.names())


def test_an_example_prints_its_sentences_and_tables(grice):
    status, out, err = grice("example", "informed-speaker")
    assert (status, err) == (0, "")
    assert all(sentence in out for sentence in gallery.predictions("informed-speaker"))
    assert f"{37 / 38:.4f}" in out


def test_an_example_as_json(grice):
    tables = grice("example", "informed-speaker", "--json").json
    (two,) = (table["two"] for table in tables.values() if "two" in table)
    assert two == pytest.approx({"1": 0, "2": 37 / 38, "3": 1 / 38, "4": 0}, abs=1e-12)


def test_the_source_of_an_example_is_its_file(grice):
    assert grice("example", "urn", "--source").out == gallery.source("urn")


def test_no_command_prints_help(grice):
    status, out, _ = grice()
    assert status == 0 and all(name in out for name in ["examples", "notebook", "run"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("example informed_speker", "Did you mean 'informed-speaker'?"),
        ("example", "Missing argument 'NAME'. See 'grice example --help'."),
        ("example urn --json --source", "either --source or --json"),
        ("example urn --jsn", "--json"),
        ("exmple", "No such command 'exmple'"),
        ("run", "Missing argument 'FILE'"),
        ("run absent.csv", "There is no file 'absent.csv'"),
        ("run absent.py", "There is no file 'absent.py'"),
        ("run .", "Cannot read '.'"),
        ("run t.csv --alpha -1", "0 or more"),
        ("run t.csv --alpha nan", "0 or more"),
        ("run t.csv --level -1", "--level"),
        ("run t.csv --level 1.5", "--level"),
        ("run t.csv --latex --json", "either --latex or --json"),
        ("notebook tuor", "'tour'"),
    ],
)
def test_a_mistake_gets_one_line(grice, arguments, message):
    assert message in grice(*arguments.split()).error


def test_json_keeps_labels_that_look_alike():
    assert list(as_data(Dist([1, "1", "a"]))) == ["1", '"1"', "a"]
    assert list(as_data(Dist(["a\nb", "a\\nb", "", " "]))) == ["a\nb", "a\\nb", "", " "]
    table = Table([[[1, 2]], [[3, 4]]], a=[1, "1"], b=["x"], c=[0.3, 0.1 + 0.2])
    rows = as_data(table)
    assert [list(row.values()) for row in rows.values()] == [[1, 2], [3, 4]]


def test_json_has_no_nan_or_infinity():
    table = Table([[-inf, nan], [nan, nan]], a=["x", "y"], b=[1, 2])
    assert as_data(table) == {"x": {"1": "-Infinity", "2": None}, "y": None}
    assert as_data(Table([2, 3], a=["x", "y"])) == {"x": 2, "y": 3}


def test_other_results_are_rows_in_json():
    sheet = Sheet("", ("name", "n"), (("a", inf), ("a", 2), (frozenset({1}), True)))
    rows = [("a", "Infinity"), ("a", 2), ("{1}", True)]
    assert as_data(sheet) == {"columns": ["name", "n"], "rows": rows}
    agent = Agent(credence=["s"], options=["o"], utility=lambda o, s: -inf)
    assert "-Infinity" in as_data(agent.decision_matrix())["rows"][-1]


def test_the_first_example_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "grice", "example", "informed-speaker"]
    run = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    imported = {line.split("|")[-1].strip().split(".")[0] for line in run.stderr.splitlines()}
    assert "rich" in imported
    assert not imported & {"pandas", "scipy", "matplotlib", "jax", "xarray", "jinja2", "marimo"}


def test_output_is_utf8_whatever_the_locale():
    environment = {**os.environ, "PYTHONIOENCODING": "ascii"}
    command = [*COMMAND, "example", "apples", "--source"]
    run = subprocess.run(command, capture_output=True, env=environment, check=True)
    assert run.stdout.decode().splitlines() == gallery.source("apples").splitlines()


@pytest.mark.skipif(os.name != "posix", reason="needs pipes that signal EPIPE")
def test_a_closed_pipe_ends_the_command_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    run = subprocess.run([*COMMAND, "examples"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (run.returncode, run.stderr) == (1, b"")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_gets_one_line():
    with open("/dev/full", "w") as full:
        run = subprocess.run([*COMMAND, "examples"], stdout=full, stderr=subprocess.PIPE, text=True)
    (line,) = run.stderr.splitlines()
    assert run.returncode and "No space left" in line
