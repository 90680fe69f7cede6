"""The command `grice`. Whatever goes wrong ends in one line on stderr and a non-zero exit."""

import io
import sys
import warnings
from collections.abc import Sequence
from typing import NoReturn

import click

from grice.cli.commands import grice
from grice.cli.messages import describe, report

_INTERRUPTED = 130  # as shells report a process that Ctrl-C ended


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    """Run the command line, and exit."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: report(f"Warning: {message}")
            status = grice.main(arguments, prog_name="grice", standalone_mode=False)
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "grice"
        report(f"Error: {error.format_message()} See '{command} --help'.")
        status = error.exit_code
    except click.Abort:
        status = _INTERRUPTED
    except Exception as error:
        report(f"Error: {describe(error)}")
        status = 1
    sys.exit(status or 0)
