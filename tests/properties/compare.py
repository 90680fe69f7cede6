"""Ask grice and the oracle the same questions, and judge any difference between their answers."""

import operator
import sys
from contextlib import contextmanager
from random import Random

from properties.oracle import Oracle
from properties.spelling import Spelling, Tower

TOLERANCE = 1e-9
AGREED, OPEN_TIE, ILL_CONDITIONED = "agreed", "set aside: open tie", "set aside: ill-conditioned"


def differ(first, second):
    """Whether two answers have other possible outcomes or errors, or are not within tolerance."""
    return first.keys() != second.keys() or not all(
        abs(first[key] - second[key]) <= TOLERANCE for key in first
    )


def excuse(model, level, query):
    """Why no float64 program can be held to this answer, if the oracle itself shows that."""
    exact = Oracle(model, tie=1e-30).answer(level, query)
    if differ(exact, Oracle(model, tie=1e-9).answer(level, query)):
        return OPEN_TIE
    plain = Oracle(model).answer(level, query)
    if any(differ(plain, Oracle(model, noise=seed).answer(level, query)) for seed in range(12)):
        return ILL_CONDITIONED
    return None


def queries(oracle, tower, level, random, extra):
    """The whole table of a level, and on average `extra` questions of other kinds."""
    model, spelling = tower.model, tower.spelling
    words = range(model.words)

    def values(names):
        return tuple(spelling.index[n][random.choice(spelling.domains[n])] for n in names)

    def possible(names):
        return oracle.values(random.choice(list(oracle.prior)), names)

    def some(names, least=1):
        return tuple(random.sample(names, random.randint(least, len(names))))

    everything = tuple(model.variables)
    if model.speaks(level):
        known = model.known(level)
        yield "table", known or ("state",)
        for _ in range(int(extra + random.random())):
            given = some(everything, 0)
            yield random.choice(
                [
                    ("choice", possible(known)),
                    ("choice", possible(known), some(words)),
                    ("says", given, values(given)),
                    ("table", some(everything)),
                ]
            )
    elif level or model.bottom != "agent":
        told = model.told(level)
        untold = tuple(name for name in everything if name not in told)
        yield "table", untold
        for _ in range(int(extra + random.random())):
            heard, names = (random.choice(words), possible(told)), some(everything)
            yield random.choice(
                [
                    ("learn", *heard),
                    ("marginal", *heard, names),
                    ("event", *heard, names, values(names)),
                    ("table", some(untold)),
                ]
            )


def compare(oracle, tower, questions):
    """The verdict on some (level, query) pairs. A difference with no excuse fails."""
    for level, query in questions:
        got = oracle.specified(level, query, tower.answer(level, query))
        expected = oracle.answer(level, query)
        if differ(got, expected):
            reason = excuse(oracle.model, level, query)
            assert reason, f"level {level}, {query}\n   got {got}\n  want {expected}"
            return reason
    return AGREED


def tower_for(oracle, seed):
    return Tower(Spelling(oracle.model, seed), oracle.literal_prior)


def check_game(model, seed, extra=2, share=1.0):
    """Compare a `Game` with the oracle: at the top two levels, and a `share` of the others."""
    oracle, random = Oracle(model), Random(seed)
    tower = tower_for(oracle, seed)
    levels = [n for n in range(model.depth + 1) if n > model.depth - 2 or random.random() < share]
    asked = ((n, query) for n in levels for query in queries(oracle, tower, n, random, extra))
    return compare(oracle, tower, asked)


@contextmanager
def large_paths(small=1, block=3, whole=0, quicker=operator.lt):
    """Lower the sizes at which grice takes a table for large, wherever it has imported them."""
    sizes = {"SMALL": small, "BLOCK": block, "WHOLE": whole, "quicker": quicker}
    core = [m for name, m in sys.modules.items() if name.startswith(("grice.maths", "grice.games"))]
    before = [(m, name, getattr(m, name)) for m in core for name in sizes if hasattr(m, name)]
    assert {name for _, name, _ in before} == set(sizes), "A threshold has been renamed"
    try:
        for module, name, _ in before:
            setattr(module, name, sizes[name])
        yield
    finally:
        for module, name, value in before:
            setattr(module, name, value)
