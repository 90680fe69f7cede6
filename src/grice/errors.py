"""The errors that grice raises, and the wording they share."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from importlib import import_module
from itertools import islice
from math import isclose
from numbers import Integral, Real
from typing import Any
lazy from difflib import get_close_matches


class GriceError(Exception):
    """A model, a question or a file that grice cannot make sense of."""


class ZeroProbabilityError(GriceError):
    """An update on something that has probability 0; `heard` if that is an utterance."""

    def __init__(self, message: str, heard: bool = False) -> None:
        super().__init__(message)
        self.heard = heard


class UnknownValueError(GriceError):
    """A `value` that is none of the `known` ones."""

    def __init__(self, message: str, value: object = None, known: Iterable[Any] = ()) -> None:
        super().__init__(message)
        self.value, self.known = value, known


class PrecisionError(GriceError):
    """An answer that needs too many digits; `level` is the last that can be trusted, if any."""

    def __init__(self, message: str, level: int | None = None) -> None:
        super().__init__(message)
        self.level = level


class NoOptionError(GriceError):
    """A choice in which every option has utility −∞."""


def brief(value: object, width: int = 120) -> str:
    """A value as a message quotes it: its `repr`, cut short."""
    text = repr(set(value) if isinstance(value, frozenset) else value)
    return text if len(text) <= width else text[: width - 1] + "…"


def capital(text: str) -> str:
    """The text with a capital first letter, and any labels in it as they are."""
    return text[:1].upper() + text[1:]


def listed(values: Iterable[object], most: int = 8) -> str:
    """The first few values, for a message."""
    head = [brief(value) for value in islice(values, most + 1)]
    return ", ".join(head if len(head) <= most else [*head[:most], "…"])


def nearly(wrong: Any, known: Any, tolerance: float = 1e-13) -> bool:
    """Whether two values are equal but for the rounding of floats in them, as 0.3 and 0.1 + 0.2."""
    if isinstance(known, float | int) and isinstance(wrong, float | int | Real):
        if isinstance(known, int) and not isinstance(wrong, float):
            return wrong == known
        with suppress(OverflowError):
            return isclose(wrong, known, rel_tol=tolerance, abs_tol=0 if wrong else 1e-14)
    if isinstance(known, tuple) and isinstance(wrong, tuple | list):
        pairs = zip(wrong, known, strict=False)
        return len(wrong) == len(known) and all(nearly(a, b, tolerance) for a, b in pairs)
    if isinstance(wrong, Mapping) and isinstance(known, Mapping):
        return set(wrong) == set(known) and all(
            nearly(wrong[n], known[n], tolerance) for n in known
        )
    return isinstance(wrong, Mapping) == isinstance(known, Mapping) and (wrong == known) is True


def suggest(wrong: object, known: Iterable[object], most: int = 8) -> str:
    """A sentence that offers the known name nearest to a wrong one, or else lists them."""
    names = list(islice(known, 2_000_000))
    near = [] if isinstance(wrong, str) else [name for name in names if nearly(wrong, name, 1e-6)]
    if near:
        return f"Did you mean {brief(next((n for n in near if nearly(wrong, n)), near[0]))}?"
    # Numbers that are spelt alike need not be near each other.
    words = [n for n in names[:20_000] if not (isinstance(wrong, Real) and isinstance(n, Real))]
    spellings = {str(name).strip().casefold(): name for name in words}
    nearest = get_close_matches(str(wrong).strip().casefold(), spellings, n=1)
    if nearest:
        return f"Did you mean {brief(spellings[nearest[0]])}?"
    return f"The choices are {listed(names, most)}." if names else "There are none."


def facts(values: Mapping[str, object]) -> str:
    """Named values, for a message: `state=2, access='full'`."""
    return ", ".join(f"{name}={brief(value)}" for name, value in values.items())


def note_call(error: Exception, name: str, arguments: Mapping[str, object], more: str = "") -> None:
    """Tell whoever meets an error from their own function what it was called on."""
    if len(getattr(error, "__notes__", ())) < 6:
        error.add_note(f"This happened in {name}({facts(arguments)}){more}.")


def check_settings(given: Iterable[str], allowed: Collection[str], who: str) -> None:
    """Refuse a keyword that is no setting."""
    for name in given:
        if name not in allowed:
            raise GriceError(
                f"{who} has no setting {name!r}. {suggest(name, allowed, len(allowed))}"
            )


def check_choice(setting: str, given: object, choices: Sequence[object]) -> None:
    """Refuse a setting that is none of its few choices."""
    if not isinstance(given, str | None) or given not in choices:
        raise GriceError(f"{setting} cannot be {brief(given)}. {suggest(given, choices)}")


def check_whole(least: int, **settings: object) -> None:
    """Refuse a setting that is not a whole number of at least that size."""
    for name, given in settings.items():
        if not isinstance(given, Integral) or int(given) < least:
            raise GriceError(f"{name} must be a whole number, {least} or more, not {brief(given)}.")


def require(module: str, extra: str, purpose: str) -> Any:
    """Import an optional library, or say how to install it."""
    try:
        return import_module(module)
    except ImportError as error:
        raise GriceError(
            f"{purpose} needs {module}, which comes with the extra {extra!r}. "
            f'In the folder of grice, run: pip install ".[{extra}]". If you installed it from a '
            f"wheel or an address, do so again with [{extra}] after its name."
        ) from error
