"""Short descriptions that set each of several similar texts apart from the others."""

import re
import warnings
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
lazy from scipy.sparse import csr_array

from grice import limits
from grice.errors import GriceError, brief, check_whole
from grice.neural import defaults
from grice.neural.language_model import LanguageModel
from grice.neural.loading import Source
from grice.neural.pragmatic import PragmaticDecoding
from grice.probability.domain import as_list

_PROMPT = "Write a short title for this text: {}"
_BOOSTS = (1, 4, 16)


def distinguish(
    texts: Iterable[str],
    model: LanguageModel | Source = defaults.MODEL,
    *,
    alpha: float = defaults.ALPHA,
    distractors: int = defaults.DISTRACTORS,
    max_tokens: int = defaults.MAX_TOKENS,
    quote: bool | None = None,
    names: Sequence[str] | None = None,
) -> list[str]:
    """A short description of each text, by which a reader can tell it from the others.

    The model is asked for a title, and decodes pragmatically against the `distractors` texts that
    are most like it. Texts that get the same description are described again at 4α, and then at
    16α. If she is to `quote`, she uses only the text's own words. By default she does, unless α is
    0, which is the plain model. `names` are what messages call the texts.
    """
    texts = _checked(as_list(texts, "The texts"))
    check_whole(1, distractors=distractors, max_tokens=max_tokens)
    PragmaticDecoding(1, alpha)  # checks α before a model is fetched
    model = model if isinstance(model, LanguageModel) else LanguageModel(model)
    names = names or [f"Text {number}" for number in range(1, len(texts) + 1)]
    plain = [model.tokens.disarmed(text) for text in texts]
    prompts = [_PROMPT.format(text) for text in plain]
    first: dict[tuple[int, ...], int] = {}
    owners = [
        first.setdefault(tuple(model.read(prompt, max_tokens, names[at])), at)
        for at, prompt in enumerate(prompts)
    ]
    if repeats := [at for at, owner in enumerate(owners) if owner != at]:
        problem = f"{names[repeats[0]]} reads to the model just like {names[owners[repeats[0]]]}"
        if len(first) == 1:
            raise GriceError(f"{problem}. There must be two texts that it can tell apart.")
        warnings.warn(f"{problem}. Such texts get the same description.", stacklevel=2)
    own = list(first.values())
    nearest = _most_alike([texts[at] for at in own], distractors)
    quoting = alpha != 0 if quote is None else quote
    rivals = {at: [own[n] for n in near] for at, near in zip(own, nearest, strict=True)}
    said: dict[Any, str] = {}
    for boost in _BOOSTS if alpha else [1]:
        counts = Counter(text.casefold() for text in said.values())
        if unclear := [at for at in own if at not in said or counts[said[at].casefold()] > 1]:
            said |= model.decode(
                {at: prompts[at] for at in own},
                alpha * boost,
                distractors={at: rivals[at] for at in unclear},
                keep_to={at: plain[at] for at in unclear} if quoting else None,
                max_tokens=max_tokens,
            )
    return [" ".join(said[owner].split()) for owner in owners]


def _checked(texts: list[Any]) -> list[str]:
    for number, text in enumerate(texts, 1):
        if not isinstance(text, str) or not text.strip():
            raise GriceError(f"Text {number} is {brief(text)}, but must be a text with words.")
    texts = [" ".join(text.split()) for text in texts]
    if len(set(texts)) < 2:
        raise GriceError(f"It takes two different texts to tell apart, not {len(set(texts))}.")
    sizes = {"texts": len(texts), "texts to compare with": len(texts)}
    limits.check("cells", "This set of texts", sizes, "Split it into sets of similar texts")
    return texts


def _most_alike(texts: Sequence[str], count: int) -> list[list[int]]:
    """For each text, the positions of the others with the nearest tf–idf vectors, by cosine."""
    column: dict[str, int] = {}
    counts = [Counter(re.findall(r"\w+|\S", text.casefold())) for text in texts]
    cells = [
        (row, column.setdefault(word, len(column)), times)
        for row, found in enumerate(counts)
        for word, times in found.items()
    ]
    rows, columns, times = np.array(cells).T
    weights = times * (1 + np.log(len(texts) / np.bincount(columns)))[columns]
    vectors = csr_array((weights / np.sqrt(np.bincount(rows, weights**2))[rows], (rows, columns)))
    others = vectors.T.tocsr()
    nearest = []
    for at in range(len(texts)):
        order = np.argsort(-(vectors[[at]] @ others).toarray()[0], kind="stable")
        nearest.append(order[order != at][:count].tolist())
    return nearest
