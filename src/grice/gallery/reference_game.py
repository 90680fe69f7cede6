"""The reference game: a word picks out the object that has no better description.

    L0(o | u) ∝ ⟦u⟧(o) P(o)
    S1(u | o) ∝ exp(α (log L0(o | u) − C(u)))
    L1(o | u) ∝ P(o) S1(u | o)

Source: Frank & Goodman (2012), as in chapter 1 of the problang textbook
(Scontras, Tessler & Franke).
"""

from collections.abc import Sequence

from grice import Dist, Game
from grice.sheets import Displayable

objects = ["blue square", "blue circle", "green square"]
words = ["blue", "green", "square", "circle"]


def model(
    alpha: float = 1, prior: Sequence[float] = (1, 1, 1), costs: Sequence[float] = (0, 0, 0, 0)
) -> Game:
    return Game(
        Dist(objects, prior),
        lambda utterance, state: utterance in state.split(),
        utterances=words,
        alpha=alpha,
        cost=dict(zip(words, costs, strict=True)),
    )


game = model()


def predictions() -> dict[str, Displayable]:
    return {
        "To the literal hearer, 'blue' and 'square' each fit two objects.": game.L(0).table(),
        "The speaker prefers a word that fits her object alone.": game.S(1).table(),
        "So the pragmatic hearer leans to the blue square after either word.": game.L(1).table(),
    }
