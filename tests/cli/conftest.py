import json
import sys
from typing import NamedTuple

import pytest

from grice.cli import main


def _refuse(constant):
    raise AssertionError(f"{constant} is not JSON")


def _distinct(pairs):
    assert len(dict(pairs)) == len(pairs), "a key is repeated"
    return dict(pairs)


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out, parse_constant=_refuse, object_pairs_hook=_distinct)

    @property
    def error(self):
        """The message of a command that failed as it should: in one line, with no output."""
        assert self.status != 0 and not self.out
        (line,) = self.err.splitlines()
        assert line.startswith("Error: ")
        return line


@pytest.fixture
def grice(capsys, monkeypatch, tmp_path):
    """Runs the command in an empty folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setenv("COLUMNS", "100")

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Outcome(stop.value.code, *capsys.readouterr())

    return run
