import io
import random
import subprocess
import sys
import zipfile
from contextlib import suppress
from datetime import date
from math import inf

import numpy as np
import openpyxl
import pandas as pd
import pytest

from grice import limits
from grice.errors import GriceError
from grice.sheets.reading import Vocabulary, read_degree, read_number, read_table, read_truth

CLEAN = ",none,NA\nnull,0.5,TRUE\nsome,1.125,0\n"
ROWS = [[None, "none", "NA"], ["null", 0.5, True], ["some", 1.125, 0]]
MEANT = (("", "none", "NA"), ("null", "some"), [[0.5, 1], [1.125, 0]])


@pytest.fixture
def read(tmp_path):
    def read(content, name="t.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(tmp_path / name)

    return read


def workbook(*sheets, hidden=(), **cells):
    book, out = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        sheet.sheet_state = "hidden" if rows is hidden else "visible"
        for row in rows:
            sheet.append(row)
        for address, value in cells.items():
            sheet[address] = value
    book.save(out)
    return out.getvalue()


def truth_table(grid):
    rows, columns = range(len(grid.lines)), range(1, len(grid.header))
    return grid.header, grid.columns[0], [[degree(grid, r, c) for c in columns] for r in rows]


def degree(grid, row, column):
    mark = "," if grid.separator == ";" or any("0,5" in cells for cells in grid.columns) else None
    return grid.located(row, column, read_degree, grid.cells(column)[row], mark)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", ",,\n\n,,\n"),
        CLEAN.replace(",", ",,"),
        "My study\n" + CLEAN,
        "My study,,\n,,\n" + CLEAN,
        "sep=|\n" + CLEAN.replace(",", "|"),
        ";none;NA\nnull;0,5;true\nsome;1,125;False\n",
        "sep=;\nStudy 1, May\n;none;NA\nnull;50%;T\nsome;9/8;0\n",
        "Study 1, May\n;none;NA\nnull;0,5;1\nsome;1,125;0\n",
        ',none,NA\nnull,"0,5",TRUE\nsome,"1,125",0\n',
        '"", "none", "NA"\n"null", 0.5, TRUE\n"some", 1.125, 0',
        '"none","NA"\n"null",0.5,TRUE\n"some",1.125,0\n',
        '"none";"NA"\n"null";0,5;TRUE\n"some";1,125;0\n',
        "none;NA\nnull;0,5;TRUE\nsome;1,125;0\n",
    ],
)
def test_untidy_files_read_as_the_clean_one(read, text):
    assert truth_table(read(text)) == MEANT


def test_workbooks_and_frames_read_as_the_clean_file(read):
    offset = [["Title"], [], *([None, *row] for row in ROWS)]
    notes = [["notes"]]
    for content in (workbook(ROWS), workbook(offset), workbook(notes, ROWS, hidden=notes)):
        assert truth_table(read(content, "t.XLSX")) == MEANT
    frame = pd.DataFrame({"none": [0.5, 1.125], "NA": [True, False]}, index=["null", "some"])
    assert truth_table(read_table(frame)) == MEANT
    assert read(workbook(offset), "t.xlsx").place(1, 0).endswith("row 5, column 2")


@pytest.mark.parametrize(
    ("text", "header", "first"),
    [
        ("word\nnone\nNA\n", ("word",), ("none", "NA")),
        (",only\nsome,1\n", ("", "only"), ("some",)),
        ("Title\n\n,only\nsome,1\n", ("", "only"), ("some",)),
        ("Exported,May\n\na,b,c,d\n1,2,3,4\n", ("a", "b", "c", "d"), ("1",)),
        ("a,b\n\n1,2\n", ("a", "b"), ("1",)),
        ("a,b\n1,2,\n3,4,\n", ("a", "b"), ("1", "3")),
        ("context,n\nx;y;z,1\nx;z;y,2\n", ("context", "n"), ("x;y;z", "x;z;y")),
        ("a,b,c\n1\nnote\n", ("a", "b", "c"), ("1", "note")),
    ],
)
def test_the_header_is_found_and_no_row_is_lost(read, text, header, first):
    grid = read(text)
    assert (grid.header, grid.columns[0]) == (header, first)


def test_errors_name_the_users_row_and_column(read):
    grid = read('Title\n\nword,,N ,n2,n2\n"a\nb",,1,1,1\n\nc,,many,1,1\n')
    assert grid.lines == (4, 7)
    with pytest.raises(GriceError, match=r"t\.csv, row 7, column 'N': 'many' is not a number"):
        grid.located(1, column := grid.position("n"), read_number, grid.cells(column)[1])
    with pytest.raises(GriceError, match=r"row 3: 'wrod' is not a column\. Did you mean 'word'"):
        grid.position("wrod")
    with pytest.raises(GriceError, match="row 3, column 5: 'n2' already heads column 4"):
        grid.position("n2")


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("", "t.csv", "is empty"),
        ("a,b\n", "t.csv", "no rows"),
        ("a,b\n1,2\n3,0,5\n", "t.csv", "row 3: '5' lies beyond"),
        ("a,b\nx,1,0\nx,0,1\n", "t.csv", "row 3, column 1: 'x' is repeated from row 2"),
        ('a,b\n1,2\n"3,4\n5,6\n', "t.csv", "row 3: A quotation mark"),
        (CLEAN.encode("utf-16")[:-1], "t.csv", "not plain text.*CSV UTF-8"),
        (CLEAN.encode("utf-16-le"), "t.csv", "CSV UTF-8"),
        ("a," * 9000 + "\n" + "1,2\n" * 9000, "t.csv", "9,000 rows.*file_bytes"),
        (CLEAN, "t.xlsx", "cannot be opened as a workbook"),
        (CLEAN, "t.ods", "Save the table as CSV"),
        (workbook(ROWS, ROWS), "t.xlsx", "several filled sheets: 'Sheet1', 'Sheet2'"),
        (workbook(ROWS, XFD1048576=1), "t.xlsx", "stray cells"),
        (
            workbook(ROWS, B2="=1/2"),
            "t.xlsx",
            "row 2, column 'none': The formula has never been computed",
        ),
        (workbook(ROWS, B2="#N/A"), "t.xlsx", "row 2, column 'none': '#N/A'"),
        (workbook(ROWS, B2=date(2024, 1, 2)), "t.xlsx", "is a date"),
        ("a;b\nx;0,5\ny;1.200\n", "t.csv", r"could be 1\.2 or 1200"),
        ('a,b\nx,3\ny,"1,200"\n', "t.csv", r"could be 1\.2 or 1200"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_refusals(read, content, name, message):
    with pytest.raises(GriceError, match=message):
        truth_table(read(content, name))


def test_paths_that_are_not_files(read, tmp_path):
    read(CLEAN, "trials.csv")
    with pytest.raises(GriceError, match=r"Did you mean 'trials\.csv'"):
        read_table(str(tmp_path / "trails.csv"))
    with pytest.raises(GriceError, match="Cannot read"):
        read_table(tmp_path)


def test_the_size_limit(read, monkeypatch):
    monkeypatch.setattr(limits, "file_bytes", 50_000)
    with pytest.raises(GriceError, match=r"has 80,000 bytes.*file_bytes"):
        read("a,b\n" * 20_000)
    with pytest.raises(GriceError, match=r"unpacks to.*file_bytes"):
        read(workbook([["a", "b"]] * 1000), "t.xlsx")


def test_columns_in_memory():
    grid = read_table({"word": ("none", None), "n": np.array([1, 2]), "seen": [[1], [2]]})
    assert grid.columns == (("none", None), (1, 2), ([1], [2]))
    assert type(grid.columns[1][0]) is int
    frame = pd.DataFrame({"word": ["a", None], "n": pd.array([1, None], "Int64")}, index=[7, 3])
    grid = read_table(frame)
    assert grid.columns == (("a", None), (1, None))
    with pytest.raises(GriceError, match=r"the data, row 2, column 'word'.*keep_default_na"):
        grid.located(1, 0, Vocabulary(["a", "none", "nan"]).match, grid.cells(0)[1])
    assert read_table(frame.set_index("word")).header == ("word", "n")
    for bad in ({"a": [1], "b": [1, 2]}, {"a": "word"}, {"a": 1}, {"a": []}, {}, [1], None):
        with pytest.raises(GriceError):
            read_table(bad)


@pytest.mark.parametrize(
    ("cell", "decimal", "number"),
    [
        *[(cell, None, 0.5) for cell in (" .5", "0,5", "0,500", "5E-1", "50 %", "1/2", "０.５")],
        *[(cell, None, 1234.5) for cell in ("1,234.5", "1.234,5", "1\xa0234,5", "1'234.5")],
        ("1,200", ".", 1200),
        ("1,200", ",", 1.2),
        ("1.200", None, 1.2),
        ("1.200.000", None, 1200000),
        ("−7%", None, -0.07),
        ("-Inf", None, -inf),
        (np.int64(3), None, 3),
    ],
)
def test_numbers(cell, decimal, number):
    assert read_number(cell, decimal) == number


@pytest.mark.parametrize(
    "cell", ["", "NA", "nan", "1,2,3", "1 2", "1_0", "1/0", ".", "1e-400", "1e400", True, 10**400]
)
def test_not_numbers(cell):
    with pytest.raises(GriceError):
        read_number(cell)


def test_truth_values():
    assert all(read_truth(cell) is True for cell in ("TRUE", "true ", "T", "Yes", "1.0", np.True_))
    assert all(read_truth(cell) is False for cell in ("FALSE", "f", "no", "0", 0, False))
    assert read_degree("0,25") == 0.25
    with pytest.raises(GriceError, match="not a truth value"):
        read_truth("0.5")


@pytest.mark.parametrize(
    ("cell", "known", "value"),
    [
        ("1", [1, "1"], "1"),
        (1, ["1", 1], 1),
        ("1", [0, 1], 1),
        ("1,0", [0, 1], 1),
        (1.0, ["0", "1"], "1"),
        ("0.30", [0.1 + 0.2], 0.1 + 0.2),
        (" A", ["a", "A"], "A"),
        ("BLUE\xa0square", ["Blue Square"], "Blue Square"),
        ("NONE", ["none", "null"], "none"),
        ("T", [True, False], True),
        ("{2, 3}", [frozenset({2, 3})], frozenset({2, 3})),
        ({2, 3}, [frozenset({2, 3})], frozenset({2, 3})),
        ("", ["", "a"], ""),
    ],
)
def test_matching(cell, known, value):
    found = Vocabulary(known).match(cell)
    assert (found, type(found)) == (value, type(value))


@pytest.mark.parametrize(
    ("cell", "known", "message"),
    [
        ("Sum", ["some", "all"], "'Sum' is not a known value.*'some'"),
        ("Ab", ["ab", "AB"], "could be any of 'ab', 'AB'"),
        ("1.0", [1, "1"], "could be any of 1, '1'"),
        ("no", [0, 1], "not a known value"),
        ("", ["none", None], "empty"),
    ],
)
def test_mismatches(cell, known, message):
    with pytest.raises(GriceError, match=message):
        Vocabulary(known).match(cell)


def test_reading_csv_imports_no_pandas(read):
    code = (
        "import sys; from grice.sheets.reading import read_table; read_table(sys.argv[1]);"
        "print('pandas' in sys.modules)"
    )
    output = subprocess.check_output([sys.executable, "-c", code, read(CLEAN).source], text=True)
    assert output.strip() == "False"


def mutated(content, rng):
    pieces = [
        *',;\t"\n\r\0 .%e-9/<>',
        "sep=",
        "\ufeff",
        "1e999999999",
        "١",
        "1,200",
        "TRUE",
        "\n\n",
    ]
    content = bytearray(content)
    for _ in range(rng.randint(1, 6)):
        at = rng.randrange(len(content) + 1)
        piece = rng.randbytes(1) if rng.random() < 0.05 else rng.choice(["", *pieces]).encode()
        content[at : at + rng.choice([0, 0, 1, 5])] = piece
    return bytes(content)


def mutated_workbook(content, rng):
    out = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(out, "w") as new:
        target = rng.choice([*old.namelist(), *["xl/worksheets/sheet2.xml"] * 10])
        for name in old.namelist():
            new.writestr(name, mutated(old.read(name), rng) if name == target else old.read(name))
    return out.getvalue()


def fuzz(read, seed, runs):
    """Read damaged files cell by cell, and count those that gave a table."""
    rng, book, known = random.Random(seed), workbook(ROWS), Vocabulary(["some", 1, True])
    tables = 0
    for _ in range(runs):
        (damage, content, name), *_ = rng.choices(
            [
                (mutated, CLEAN.encode(), "t.csv"),
                (mutated, book, "t.xlsx"),
                (mutated_workbook, book, "t.xlsx"),
            ],
            [8, 1, 2],
        )
        try:
            grid = read(damage(content, rng), name)
        except GriceError:
            continue
        tables += 1
        assert {len(column) for column in grid.columns} == {len(grid.lines)}
        for row, column in np.ndindex(len(grid.lines), len(grid.header)):
            with suppress(GriceError):
                degree(grid, row, column)
            with suppress(GriceError):
                known.match(grid.columns[column][row])
    return tables


def test_only_grice_errors_escape(read):
    assert fuzz(read, seed=0, runs=600) > 100


def test_a_plain_numeral_reads_as_it_does_with_a_space_after_it():
    generator = random.Random(0)
    for _ in range(500):
        number = generator.uniform(-2, 2) * 10 ** generator.randint(-30, 30)
        text = generator.choice(["{!r}", "{:.3f}", "{:.0f}", "{:e}"]).format(number)
        assert read_number(text) == read_number(text + " ") == float(text)
