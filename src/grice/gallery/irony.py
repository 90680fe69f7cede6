"""Verbal irony: where bad weather is rare, 'terrible' can mean that it is amazing.

The weather s gives the speaker a valence v and an arousal a. She wants to convey just one of the
three, her question q. Terrible and amazing weather are both arousing, so either word conveys that.

    L0(s, v, a | u)    = [s = u] P(v | s) P(a | s)
    S1(u | s, v, a, q) ∝ L0(q(s, v, a) | u)^α
    L1(s, v, a | u)    ∝ P(s) P(v | s) P(a | s) Σ_q S1(u | s, v, a, q)

Source: Kao & Goodman (2015), as in chapter 3 of the problang textbook (Scontras, Tessler & Franke).
"""

from collections.abc import Sequence

from grice import Dist, Game, World
from grice.sheets import Displayable

weather = ["terrible", "ok", "amazing"]
negative = {"terrible": 0.99, "ok": 0.5, "amazing": 0.01}
aroused = {"terrible": 0.9, "ok": 0.1, "amazing": 0.9}


def model(alpha: float = 1, prior: Sequence[float] = (1, 50, 50)) -> Game:
    world = World(
        state=Dist(weather, prior),
        valence=lambda state: Dist({-1: negative[state], 1: 1 - negative[state]}),
        arousal=lambda state: Dist({"high": aroused[state], "low": 1 - aroused[state]}),
        qud=["state", "valence", "arousal"],
    )
    return Game(world, {word: {word} for word in weather}, about=lambda qud: qud, alpha=alpha)


game = model()


def predictions() -> dict[str, Displayable]:
    hearer = game.L(1)
    return {
        "The hearer hardly believes 'terrible'.": hearer.table("state"),
        "He may well take it to express high arousal at amazing weather.": (
            hearer.learn("terrible").marginal("state", "valence", "arousal")
        ),
    }
