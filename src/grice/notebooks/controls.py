"""Sliders and menus that stay where the reader left them, and errors without grice's frames."""

import inspect
import json
from collections.abc import Callable, Iterable
from pathlib import Path
from types import ModuleType, TracebackType
from typing import Any, Literal, get_args, get_origin

import marimo as mo

from grice import Game, WordByWord
from grice.errors import GriceError
from grice.files import write_file
from grice.notebooks import positions_file
from grice.probability.functions import read_signature
from grice.sheets import labels
from grice.sheets.figures import is_number

__all__ = ["Controls", "adjustable", "shorten_errors"]


class Controls:
    """Makes a notebook's sliders and menus, and keeps their positions in a file beside it.

    marimo puts a control back to its default whenever its cell runs. A cell that exports a table
    would then overwrite it, on each opening, with the table for the defaults.
    """

    def __init__(self, notebook: str | Path) -> None:
        self._path = positions_file(Path(notebook))
        try:
            self._positions = dict(json.loads(self._path.read_bytes()))
        except FileNotFoundError:
            self._positions = {}
        except (OSError, TypeError, ValueError) as error:
            raise GriceError(f"Cannot read {self._path}: {error}. Delete it.") from None

    def slider(
        self, label: str, start: float, stop: float, step: float, value: float, of: str = ""
    ) -> mo.ui.slider:
        """A slider that starts at `value`. Sliders of one label are told apart by `of`."""
        name = f"{of}{label}: {start} to {stop} by {step}, at first {value}"
        position = self._positions.get(name, value)
        return mo.ui.slider(
            start,
            stop,
            step,
            position,
            show_value=True,
            label=_as_text(label),
            on_change=lambda moved: self._keep(name, moved),
        )

    def menu(self, label: str, values: Iterable[Any], value: Any, of: str = "") -> mo.ui.dropdown:
        """A menu that starts at `value` or, if that is none of the values, at the first."""
        values = list(values)
        texts = labels(values)
        first = texts[values.index(value) if value in values else 0]
        name = f"{of}{label}: at first {value}"
        chosen = self._positions.get(name)
        return mo.ui.dropdown(
            dict(zip(texts, values, strict=True)),
            chosen if chosen in texts else first,
            allow_select_none=False,
            label=_as_text(label),
            on_change=lambda picked: self._keep(name, texts[values.index(picked)]),
        )

    def parameters(self, model: Callable[..., Any], of: str = "") -> mo.ui.dictionary:
        """A control for each parameter of a function that has a `Literal` for its annotation, or a
        number or a tuple of numbers for its default. Its `value` holds the function's arguments.
        """
        controls: dict[str, Any] = {}
        for name, parameter in read_signature(model).parameters.items():
            default, kind = parameter.default, parameter.annotation
            if get_origin(kind) is Literal:
                controls[name] = self.menu(name, get_args(kind), default, of)
            elif isinstance(default, bool):
                controls[name] = self.menu(name, [False, True], default, of)
            elif is_number(default):
                controls[name] = self._around(name, default, kind is int, of)
            elif isinstance(default, tuple) and default and all(map(is_number, default)):
                whole = int in get_args(kind)
                controls[name] = mo.ui.array(
                    [self._around(f"{name}[{n}]", x, whole, of) for n, x in enumerate(default)]
                )
        return mo.ui.dictionary(controls)

    def _around(self, label: str, value: float, whole: bool, of: str) -> mo.ui.slider:
        """A slider whose range holds `value`. One between 0 and 1 may be a probability."""
        if whole:
            return self.slider(label, min(value, 1), max(2 * value, 5), 1, value, of)
        if 0 < value < 1:
            return self.slider(label, 0, 1, 0.01, value, of)
        return self.slider(label, min(2 * value, 0), max(2 * value, 10), 0.05, value, of)

    def _keep(self, name: str, position: object) -> None:
        self._positions[name] = position
        write_file(self._path, json.dumps(self._positions, indent=2, ensure_ascii=False).encode())

    def __deepcopy__(self, memo: object) -> Controls:
        return self  # marimo copies the controls that it groups


def adjustable(example: ModuleType) -> dict[str, Callable[..., Any]]:
    """By name, the functions of a gallery example that need no arguments: those that make a
    game, or else one of α for each game that it has; and last its `predictions`.
    """

    def makes_game(function: Callable[..., Any]) -> bool:
        signature = read_signature(function)
        free = all(each.default is not each.empty for each in signature.parameters.values())
        return free and signature.return_annotation in (Game, WordByWord)

    def of_alpha(game: Game) -> Callable[..., Game]:
        return lambda alpha=game.alpha: game.replace(alpha=alpha)

    names = vars(example).items()
    makers = {name: it for name, it in names if inspect.isfunction(it) and makes_game(it)}
    games = {name: of_alpha(it) for name, it in names if isinstance(it, Game)}
    return {**(makers or games), "predictions": example.predictions}


def _as_text(label: str) -> str:
    """marimo reads a label as Markdown."""
    return "".join(char if char.isalnum() or char == " " else f"&#{ord(char)};" for char in label)


def shorten_errors() -> None:
    """In this process, show under a `GriceError` only the lines of the user's own code."""
    whole: Any = vars(BaseException)["__traceback__"]

    def own(error: GriceError) -> TracebackType | None:
        def without_ours(link: TracebackType | None) -> TracebackType | None:
            if link is None:
                return None
            rest = without_ours(link.tb_next)
            if link.tb_frame.f_globals.get("__name__", "").startswith("grice."):
                return rest
            return TracebackType(rest, link.tb_frame, link.tb_lasti, link.tb_lineno)

        return without_ours(whole.__get__(error))

    GriceError.__traceback__ = property(own, whole.__set__)  # type: ignore[assignment]
