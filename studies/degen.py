"""Degen, Hawkins, Graf, Kreiss and Goodman (2020), experiment 1: redundant adjectives.

In the condition size32, size suffices, there are 3 distractors, and 2 of them differ from the
target in size alone; the rest differ in colour too. A word has the value x if it fits an object and
1 − x if not, with one x for colour and one for size. A pair of words multiplies them.

    L0(o | u) ∝ exp(value(u, o))
    S1(u | o) ∝ exp(α log L0(o | u) − the costs of the words)

The speaker chooses among the words and pairs that fit some object there. The expected figures come
from a separate fit in NumPy and SciPy.
"""

from itertools import product
from pathlib import Path

import numpy as np

from grice import Game, Table, World, fit
from studies.figures import Report, near

# For size and for colour: 1 is the target's, -1 the other one, and 0 is not mentioned.
UTTERANCES = {
    "size": (1, 0),
    "color": (0, 1),
    "size_color": (1, 1),
    "other size": (-1, 0),
    "other color": (0, -1),
    "other size_color": (-1, 1),
    "size_other color": (1, -1),
    "other size_other color": (-1, -1),
}
CONTEXTS = {
    f"{feature}{distractors}{alike}": [
        (1, 1),
        *[differs] * alike,
        *[(-1, -1)] * (distractors - alike),
    ]
    for (feature, differs), distractors in product(
        [("size", (-1, 1)), ("color", (1, -1))], [2, 3, 4]
    )
    for alike in range(1, distractors + 1)
}
PLACES, TARGET = range(5), 0

words = np.array(list(UTTERANCES.values()))
objects = np.array([[*there, *[(0, 0)] * (5 - len(there))] for there in CONTEXTS.values()])
present = objects.any(axis=-1)
fits = words[None, :, None] == objects[:, None]  # [context, utterance, object, feature]
said = (words != 0)[None, :, None]
offered = ((fits | ~said).all(axis=-1) & present[:, None]).any(axis=-1)

world = World(condition=list(CONTEXTS), state=Table(present, condition=CONTEXTS, state=PLACES))
params = {
    "alpha": (0, 40),
    "x_color": (0, 1),
    "x_size": (0, 1),
    "cost_color": (0, 2),
    "cost_size": (0, 2),
}
PUBLISHED = {"alpha": 31.4, "x_color": 0.88, "x_size": 0.79, "cost_color": 0.03, "cost_size": 0.02}


def model(alpha, x_color, x_size, cost_color, cost_size):
    x = np.array([x_size, x_color])
    value = np.where(said, np.where(fits, x, 1 - x), 1).prod(axis=-1)
    weight = offered * np.exp(-(abs(words) @ [cost_size, cost_color]))
    game = Game(
        world,
        Table.from_log(value, condition=CONTEXTS, utterance=UTTERANCES, state=PLACES),
        common="condition",
        alpha=alpha,
        salience=Table(weight, condition=CONTEXTS, utterance=UTTERANCES),
    )
    return game.S(1).table("condition", "state").at(state=TARGET)


def reproduce(folder: Path) -> Report:
    trials = folder / "degen_2020_exp1_trials.csv"
    best = fit(model, trials, response="response", params=params)
    published = fit(model, trials, response="response", params=PUBLISHED)
    expected = {"alpha": "33.72", "x_color": "0.8710", "x_size": "0.7765"}
    expected |= {"cost_color": "0.0000", "cost_size": "0.0000"}
    return [best], [
        near("log-likelihood at the published values", published.log_likelihood, "-869.142"),
        near("maximum log-likelihood", best.log_likelihood, "-865.032"),
        *(near(name, best.params[name], digits) for name, digits in expected.items()),
    ]
