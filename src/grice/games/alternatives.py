"""The setting `alternatives`: for an utterance, the options that the speaker is taken to have."""

from collections.abc import Mapping
from typing import Any

from grice.errors import GriceError, brief, capital
from grice.probability.domain import Domain, as_list
from grice.probability.values import Value


def check_alternatives(alternatives: object) -> None:
    if not isinstance(alternatives, Mapping | None):
        raise GriceError(
            f"alternatives must be a dict, {{utterance: [...]}}, not {brief(alternatives)}."
        )


def read_menu(words: Domain, word: Value, others: Any) -> frozenset[int]:
    """The positions of an utterance's alternatives, its own among them."""
    own, what = words.position(word, "an utterance"), f"the alternatives of {brief(word)}"
    kind = f"an utterance, in {what}"
    return frozenset([own, *(words.position(u, kind) for u in as_list(others, capital(what)))])
