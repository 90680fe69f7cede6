"""Errors and warnings as single lines."""

import click

from grice.errors import GriceError
from grice.sheets.labels import visible


def describe(error: BaseException) -> str:
    """What went wrong, with the notes that say in which call of the user's function."""
    text = error.msg if isinstance(error, SyntaxError) else str(error)
    if not isinstance(error, GriceError):
        text = ": ".join(filter(None, [type(error).__name__, text]))
    sentences = [text.strip(), *getattr(error, "__notes__", ())]
    return " ".join(s if s.endswith((".", "?", "!", '"')) else f"{s}." for s in sentences)


def report(message: str) -> None:
    """Write one line to stderr, whatever line breaks or terminal codes the message quotes."""
    click.echo(visible(" ".join(line.strip() for line in message.splitlines())), err=True)
