"""grice from R: the manual's page, and each of R's spellings against a known answer."""

import os
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

HERE = Path(__file__).parent
NEEDED = 'stopifnot(packageVersion("reticulate") >= "1.40", requireNamespace("ggplot2"))'


@pytest.fixture
def rscript(tmp_path):
    def run(*command):
        environment = {**os.environ, "RETICULATE_PYTHON": sys.executable, "LC_ALL": "C.UTF-8"}
        return subprocess.run(
            command,
            cwd=tmp_path,
            env=environment,
            capture_output=True,
            encoding="utf-8",
        )

    if not shutil.which("R") or run("R", "-e", NEEDED).returncode:
        pytest.skip("needs R on PATH, with reticulate and ggplot2")
    if run("R", "-e", "reticulate::py_config()").returncode:
        return partial(run, "R", "CMD", sys.executable, HERE / "embedded.py")
    return partial(run, "R", "--no-echo", "--no-restore", "-f")


def test_the_page_runs_and_prints_what_it_shows(rscript, tmp_path):
    page = MarkdownIt().parse((HERE.parents[1] / "docs" / "r.md").read_text("utf-8"))
    code, shown = ("".join(t.content for t in page if t.info == kind) for kind in ("r", "text"))
    (tmp_path / "page.R").write_text(code, "utf-8")
    run = rscript("page.R")
    assert run.returncode == 0, run.stderr
    assert run.stdout.splitlines() == shown.splitlines()
    assert (tmp_path / "r-fit.png").read_bytes().startswith(b"\x89PNG")


def test_spellings(rscript):
    run = rscript(HERE / "spellings.R")
    assert (run.returncode, run.stdout.strip()) == (0, "done"), run.stderr
