"""Published models, one short file each, to run, read and copy.

An example's name is its file's, with hyphens. The first line of the file's docstring is its
summary, and its `predictions()` gives tables, each under a sentence that says what it shows.

>>> "informed-speaker" in names()
True
"""

import ast
import pkgutil
from importlib import import_module, resources

from grice.errors import GriceError, brief, suggest
from grice.sheets import Displayable

__all__ = ["names", "predictions", "source", "summary"]


def names() -> list[str]:
    """The names of all the examples, in alphabetical order."""
    return sorted(module.name.replace("_", "-") for module in pkgutil.iter_modules(__path__))


def source(name: str) -> str:
    """An example's Python file. The model is not run."""
    return (resources.files(__name__) / f"{_module(name)}.py").read_text(encoding="utf-8")


def summary(name: str) -> str:
    """An example in one line. The model is not run."""
    return (ast.get_docstring(ast.parse(source(name))) or "").partition("\n")[0]


def predictions(name: str) -> dict[str, Displayable]:
    """An example's tables, each under a sentence that says what it shows."""
    tables: dict[str, Displayable] = import_module(f"{__name__}.{_module(name)}").predictions()
    return tables


def _module(name: str) -> str:
    known = names()
    if name not in known:
        raise GriceError(f"There is no example called {brief(name)}. {suggest(name, known)}")
    return name.replace("-", "_")
