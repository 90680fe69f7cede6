"""Scope ambiguity: when will a speaker endorse 'every apple isn't red' if some of them are?

Of three apples, s are red. On its surface scope i the sentence says that none is red, and on its
inverse scope that not all are. The question is q. The endorsement speaker S2 knows only s.

    L0(s | u, i)    ∝ ⟦u⟧ⁱ(s)
    S1(u | s, i, q) ∝ L0(q(s) | u, i)^α
    L1(s, i, q | u) ∝ P(s) P(i) P(q) S1(u | s, i, q)
    S2(u | s)       ∝ L1(s | u)

Source: Savinelli, Scontras & Pearl (2017), as in chapter 4 of the problang textbook
(Scontras, Tessler & Franke).
"""

from collections.abc import Sequence

from grice import Dist, Game, Speaker, World
from grice.sheets import Displayable

states = [0, 1, 2, 3]
meanings = {
    "null": True,
    "every-not": lambda state, scope: state == 0 if scope == "surface" else state < 3,
}
questions = {
    "how many?": lambda state: state,
    "all red?": lambda state: state == 3,
    "none red?": lambda state: state == 0,
}


def model(
    alpha: float = 1,
    prior: Sequence[float] = (1, 1, 1, 1),
    scope_prior: Sequence[float] = (1, 1),
    qud_prior: Sequence[float] = (1, 1, 1),
) -> Game:
    world = World(
        state=Dist(states, prior),
        scope=Dist(["surface", "inverse"], scope_prior),
        qud=Dist(list(questions), qud_prior),
    )
    return Game(
        world,
        meanings,
        literal_knows="scope",
        literal_prior=Dist(states),
        about=lambda qud: questions[qud],
        alpha=alpha,
    )


def endorser(game: Game) -> Speaker:
    return Speaker(game.L(1), knows="state", about="state", alpha=1)


game = model()


def predictions() -> dict[str, Displayable]:
    expectant = model(prior=(1, 1, 1, 7), qud_prior=(1, 8, 1))
    return {
        "After the sentence, the hearer is unsure of both the state and the scope.": (
            game.L(1).learn("every-not").marginal("state", "scope")
        ),
        "With two red apples, a speaker endorses it about half of the time.": (
            endorser(game).table("state")
        ),
        "She does so more often if all were expected to be red, and that is the question.": (
            endorser(expectant).table("state")
        ),
    }
