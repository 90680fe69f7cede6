"""Scalar implicature: from a fully informed speaker, 'some' suggests 'not all'.

The state s is the number of red apples among three. The literal hearer ignores the prior.

    L0(s | u) ∝ ⟦u⟧(s)
    S1(u | s) ∝ exp(α (log L0(s | u) − C(u)))
    L1(s | u) ∝ P(s) S1(u | s)

Source: Goodman & Stuhlmüller (2013), as in chapter 2 of the problang textbook
(Scontras, Tessler & Franke).
"""

from collections.abc import Sequence

from grice import Dist, Game
from grice.sheets import Displayable

states = [0, 1, 2, 3]
meanings = {"all": {3}, "some": {1, 2, 3}, "none": {0}}


def model(
    alpha: float = 1, prior: Sequence[float] = (1, 1, 1, 1), costs: Sequence[float] = (1, 1, 1)
) -> Game:
    return Game(
        Dist(states, prior),
        meanings,
        literal_prior=Dist(states),
        alpha=alpha,
        cost=dict(zip(meanings, costs, strict=True)),
    )


game = model()


def predictions() -> dict[str, Displayable]:
    return {
        "When all three apples are red, the speaker prefers 'all' to 'some'.": game.S(1).table(),
        "So after 'some', the hearer doubts that all three are red.": game.L(1).table(),
    }
