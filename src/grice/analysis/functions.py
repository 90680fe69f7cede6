"""Checks on the function that an analysis calls again and again, and on what it returns."""

from collections.abc import Callable, Collection
from typing import Any

from grice.errors import GriceError, brief, listed, suggest
from grice.probability.functions import read_signature


def check_parameters(function: Callable[..., Any], settings: Collection[str]) -> None:
    """Refuse at once a function that would fail at every value of the settings."""
    try:
        signature = read_signature(function)
    except ValueError:  # a built-in, which does not tell
        return
    try:
        signature.bind(**dict.fromkeys(settings))
    except TypeError as error:
        unknown = [name for name in settings if name not in signature.parameters]
        hint = f" {suggest(unknown[0], signature.parameters)}" if unknown else ""
        raise GriceError(
            f"The function cannot be called with the settings {listed(settings)}: {error}.{hint}"
        ) from None


def truth_value(verdict: Any, where: str = "") -> bool:
    """What a claim returned, if that is True or False."""
    if getattr(verdict, "ndim", None) == 0:
        verdict = verdict.item()
    if not isinstance(verdict, bool):
        raise GriceError(
            f"A claim must be True or False, but{where} it is {brief(verdict)}. Compare it "
            "with something, as in lambda alpha: probability(alpha) > 0.5."
        )
    return verdict
