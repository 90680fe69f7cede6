"""Politeness: a speaker who wants to seem both kind and honest says 'not terrible'.

A performance deserves s hearts. S1 gives weight φ to informing, and the rest to pleasing. S2 also
wants the hearer to think that she has a certain φ, and weighs her three goals by ω.

    L0(s | u)    ∝ ⟦u⟧(s)
    S1(u | s, φ) ∝ exp(α₁ (φ log L0(s | u) + (1 − φ) E_L0[s | u] − C(u)))
    L1(s, φ | u) ∝ S1(u | s, φ)
    S2(u | s, φ) ∝ exp(α₂ (ω_inf log L1(s | u) + ω_soc E_L1[s | u] + ω_pres log L1(φ | u) − C(u)))

Source: Yoon, Tessler, Goodman & Frank (2020), with the meanings and weights of chapter 9 of the
problang textbook (Scontras, Tessler & Franke).
"""

from grice import Accuracy, Expectation, Game, Speaker, Table, World
from grice.sheets import Displayable

states = [0, 1, 2, 3]
degrees = {
    "terrible": [0.9999, 0.3142, 0.0708, 0.0198],
    "bad": [0.9999, 0.8777, 0.1759, 0.005],
    "good": [0.0145, 0.1126, 0.9893, 0.9999],
    "amazing": [0.0004, 0.0002, 0.1048, 0.9788],
    "not terrible": [0.2749, 0.5285, 0.728, 0.9203],
    "not bad": [0.0967, 0.365, 0.7597, 0.9174],
    "not good": [0.9909, 0.736, 0.2552, 0.2228],
    "not amazing": [0.9652, 0.9857, 0.7873, 0.0018],
}

game = Game(
    World(state=states, phi=[n / 20 for n in range(20)]),
    Table(list(degrees.values()), utterance=degrees, state=states),
    utility="phi" * Accuracy() + (lambda phi: 1 - phi) * Expectation("state"),
    alpha=4,
    cost=lambda utterance: 0.35 if utterance.startswith("not ") else 0,
)


def self_presenter(inf: float, soc: float, pres: float, alpha: float = 4) -> Speaker:
    utility = inf * Accuracy("state") + soc * Expectation("state") + pres * Accuracy("phi")
    return Speaker(game.L(1), utility=utility, alpha=alpha)


def predictions() -> dict[str, Displayable]:
    return {
        "The hearer discounts praise, which may be mere kindness.": game.L(1).table("state"),
        "A speaker who cares little for pleasing is mostly blunt about zero hearts.": (
            self_presenter(inf=0.35, soc=0.05, pres=0.6).choice(state=0, phi=0.5)
        ),
        "One who wants to be both kind and informative turns to negation.": (
            self_presenter(inf=0.35, soc=0.1, pres=0.55).choice(state=0, phi=0.35)
        ),
    }
