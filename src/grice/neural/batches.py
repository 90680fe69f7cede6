"""Running a network on many texts: checked, sorted by length, in batches, and remembered."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from typing import Any

import numpy as np

from grice import limits
from grice.errors import GriceError, brief
from grice.neural.loading import overflow, torch
from grice.probability.domain import Domain
from grice.probability.values import Value
lazy from grice.analysis.progress import ProgressBar

type Texts = Mapping[Any, str] | Iterable[str]
"""A dict from labels to texts, or texts that are their own labels."""

TOKENS = 2048
"""Tokens in a batch, padding included, unless one text has more."""


def read_texts(texts: Texts, what: str) -> tuple[tuple[Value, ...], list[str]]:
    """The labels and their texts."""
    labels = Domain.distinct(list(texts) if isinstance(texts, Mapping) else texts, what).values
    found = list(texts.values() if isinstance(texts, Mapping) else labels)
    if not found:
        raise GriceError(f"{what}: there are none. Give at least one text.")
    for text in found:
        if not isinstance(text, str):
            raise GriceError(f"{what} must be texts, or a dict of texts, but one is {brief(text)}.")
    return labels, found


def check_pairs(utterances: Sequence[str], states: Sequence[str]) -> None:
    sizes = {"utterance": len(utterances), "state": len(states)}
    limits.check("values", "This table of a model's scores", sizes, "Score fewer at a time")


def in_batches[T, R](
    run: Callable[[list[T]], Iterable[R]],
    jobs: Sequence[T],
    shape: Callable[[T], tuple[int, int]],
    progress: bool,
    tokens: int = TOKENS,
) -> list[R]:
    """What `run` gives for each job. A job's `shape` is its number of rows and their length."""
    results: dict[int, R] = {}
    with closing(ProgressBar(len(jobs), progress, "Running the model")) as bar:
        for batch in _batches([shape(job) for job in jobs], tokens):
            with torch().inference_mode():
                results.update(zip(batch, run([jobs[at] for at in batch]), strict=True))
            bar.advance(len(batch))
    return [results[at] for at in range(len(jobs))]


def _batches(shapes: Sequence[tuple[int, int]], tokens: int) -> Iterator[list[int]]:
    """Positions of jobs that have as many rows as each other, and are of about one length."""
    batch: list[int] = []
    for at in sorted(range(len(shapes)), key=shapes.__getitem__):
        rows, length = shapes[at]
        if batch and (rows != shapes[batch[0]][0] or (len(batch) + 1) * rows * length > tokens):
            yield batch
            batch = []
        batch.append(at)
    if batch:
        yield batch


def recall[K: Hashable, R](
    memory: dict[K, R], keys: Sequence[K], find: Callable[[list[K]], list[R]]
) -> list[R]:
    """The numbers for each key. Those that are not in `memory` are found together, and kept."""
    if len(memory) > limits.values:
        memory.clear()
    if new := [key for key in dict.fromkeys(keys) if key not in memory]:
        found = find(new)
        if np.isnan(np.array(found)).any():
            raise overflow()
        memory.update(zip(new, found, strict=True))
    return [memory[key] for key in keys]


def padded(rows: Sequence[Sequence[int]], fill: int, device: Any, side: str) -> tuple[Any, Any]:
    """Rows of tokens as one tensor, and the mask that is 1 where they are not padding."""
    pad, tensor = torch().nn.utils.rnn.pad_sequence, torch().tensor
    tokens = pad([tensor(row, dtype=torch().long) for row in rows], True, fill, side)
    mask = pad([torch().ones(len(row), dtype=torch().long) for row in rows], True, 0, side)
    return tokens.to(device), mask.to(device)
