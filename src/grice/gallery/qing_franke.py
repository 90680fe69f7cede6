"""A reference game fitted to speakers' and hearers' choices.

Qing and Franke (2015), "Variations on a Bayesian theme: comparing Bayesian models of referential
reasoning". The counts are their participants', as given in Scontras, Tessler and Franke's
"Probabilistic language understanding" (problang.org).

    L0(o | u) ∝ ⟦u⟧(o) · P(o)
    S1(u | o) ∝ exp(α (log L0(o | u) − c · [u is a colour word]))
    L1(o | u) ∝ salience(o) · S1(u | o)

Salience is how often each object was picked when no word was heard. Does the speaker take her
hearer to be guided by it (P is salience), or not (P is uniform)? And does she prefer nouns (c > 0)?
Production and comprehension are fitted together, with α uniform on (0, 10) and c on (−4, 4).
"""

from collections.abc import Callable

from grice import Game, Table, fit
from grice.fitting import Trials, compare
from grice.sheets import Displayable

salience = {"blue circle": 71, "green square": 139, "blue square": 30}
words = ["blue", "green", "circle", "square"]

production = {
    "state": ["blue circle"] * 2 + ["green square"] * 2 + ["blue square"] * 2,
    "said": ["blue", "circle", "green", "square", "blue", "square"],
    "n": [9, 135, 119, 25, 63, 81],
}
comprehension = {
    "utterance": ["blue", "blue", "square", "square"],
    "picked": ["blue circle", "blue square", "green square", "blue square"],
    "n": [65, 115, 117, 62],
}
data = {
    "production": Trials(production, response="said", count="n"),
    "comprehension": Trials(comprehension, response="picked", count="n"),
}
params = {"alpha": (0, 10), "c": (-4, 4)}

salient = Game(salience, lambda utterance, state: utterance in state, utterances=words)
uniform = salient.replace(literal_prior=list(salience))


def model(game: Game) -> Callable[..., dict[str, Table]]:
    def tasks(alpha: float, c: float) -> dict[str, Table]:
        players = game.replace(alpha=alpha, cost={"blue": c, "green": c})
        return {"production": players.S(1).table(), "comprehension": players.L(1).table()}

    return tasks


def predictions() -> dict[str, Displayable]:
    fits = {
        "uniform": fit(model(uniform), data, params=params),
        "uniform, c = 0": fit(model(uniform), data, params=params | {"c": 0}),
        "salience": fit(model(salient), data, params=params),
        "salience, c = 0": fit(model(salient), data, params=params | {"c": 0}),
    }
    return {
        "The speaker is best taken to ignore salience, and to prefer nouns.": compare(fits),
        "Her preference for nouns is small, but over three standard errors.": fits["uniform"],
        "The best model follows both speakers and hearers.": fits["uniform"].predictions(),
    }
