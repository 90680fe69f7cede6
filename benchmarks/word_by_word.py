"""The CPU time of a word-by-word speaker's whole table, from declaring the game to its numbers.

An object has one value of each feature. An utterance names the last feature and any of the others,
in order. A word is true to a degree, as in Waldon and Degen (2021).
"""

from itertools import product
from math import prod
from statistics import median
from time import process_time

import numpy as np
from grice import Game, Table, WordByWord
from grice.sheets import Sheet

DEGREES = (0.8, 0.95, 0.99)  # of a size, a colour and any later feature


def language(sizes: tuple[int, ...]) -> tuple[list[tuple[str, ...]], list[str], dict[str, float]]:
    """The objects, the utterances, and how true each word is of what it names."""
    features = [[f"{'abcdef'[at]}{n}" for n in range(size)] for at, size in enumerate(sizes)]
    slots = [["", *values] for values in features[:-1]] + features[-1:]
    degree = {word: DEGREES[min(at, 2)] for at, values in enumerate(features) for word in values}
    return list(product(*features)), [" ".join(filter(None, u)) for u in product(*slots)], degree


def small() -> np.ndarray:
    """Its meanings are a Python function, which is called for each pair."""
    objects, utterances, degree = language((2, 4, 3))

    def meaning(utterance: str, state: tuple[str, ...]) -> float:
        return prod(degree[w] if w in state else 1 - degree[w] for w in utterance.split())

    game = Game(objects, meaning, utterances=utterances, alpha=7)
    return WordByWord(game, word_cost=0.1).S(1).table().array


def large(last: int) -> tuple[str, float]:
    """Its meanings are a `Table`, which is made before the clock starts."""
    objects, utterances, degree = language((9, 9, 9, 9, last))
    objects = objects[:: len(objects) // 24][:24]
    logs = {w: np.log([d if w in each else 1 - d for each in objects]) for w, d in degree.items()}
    rows = [sum(logs[word] for word in utterance.split()) for utterance in utterances]
    meanings = Table.from_log(np.array(rows), utterance=utterances, state=objects)
    size = f"24 × {len(utterances):,}"
    return size, timed(lambda: WordByWord(Game(objects, meanings, alpha=7)).S(1).table().array)


def sparse() -> float:
    """A hearer of random utterances, each of which is true in 20 random states."""
    generator, texts = np.random.default_rng(0), dict[str, None]()
    while len(texts) < 100_000:
        texts[" ".join(map(str, generator.integers(30, size=generator.integers(2, 7))))] = None
    meanings = {text: set(generator.integers(10_000, size=20).tolist()) for text in texts}
    steps = WordByWord(Game(range(10_000), meanings, alpha=3))
    return timed(lambda: steps.L(1).whole.learn(next(iter(texts))).marginal("state"))


def timed(job) -> float:
    start = process_time()
    job()
    return process_time() - start


if __name__ == "__main__":
    rows = [("24 × 45, the first time", timed(small))]
    rows.append(("24 × 45, median of 50 more", median(timed(small) for _ in range(50))))
    rows += [large(1), large(10), large(30), ("10,000 × 100,000, sparse", sparse())]
    print(Sheet("", ("objects × utterances", "ms"), tuple((n, round(1000 * t)) for n, t in rows)))
