"""Embedded implicatures: 'exactly one player hit some of his shots' can mean 'some but not all'.

Each of three players hit none (N), some but not all (S) or all (A) of his shots. The utterance
'Q/R' says that Q players hit R of their shots. The hearer is unsure what set M 'some' denotes.

    L0(w | u, M) ∝ ⟦u⟧ᴹ(w)
    S1(u | w, M) ∝ exp(α (log L0(w | u, M) − C(u)))
    L1(w | u)    ∝ Σ_M S1(u | w, M)

Source: Potts, Lassiter, Levy & Frank, "Embedded implicatures as pragmatic inferences under
compositional lexical uncertainty", as in Potts' pypragmods.
"""

from itertools import combinations_with_replacement

from grice import Game, World
from grice.sheets import Displayable

states = ["".join(players) for players in combinations_with_replacement("NSA", 3)]
subjects = {"every": 3, "exactly one": 1, "no": 0}
utterances = [f"{q}/{r}" for q in subjects for r in ["every", "no", "some"]] + ["null"]
refinements = {
    "fixed": [{"S", "A"}],
    "neo-gricean": [{"S", "A"}, {"S"}],
    "unconstrained": [{"S", "A"}, {"S"}, {"A"}],
}


def meaning(utterance: str, state: str, some: set[str]) -> bool:
    if utterance == "null":
        return True
    q, r = utterance.split("/")
    outcomes = {"every": {"A"}, "no": {"N"}, "some": some}[r]
    return sum(player in outcomes for player in state) == subjects[q]


def model(lexica: str = "neo-gricean", alpha: float = 1, null_cost: float = 5) -> Game:
    return Game(
        World(state=states, some=refinements[lexica]),
        meaning,
        utterances=utterances,
        literal_knows="some",
        alpha=alpha,
        cost={"null": null_cost},
    )


game = model()


def predictions() -> dict[str, Displayable]:
    fixed, refined = model("fixed").L(1), model("neo-gricean").L(1)
    return {
        "With a fixed lexicon, 'exactly one/some' rules out NSA and SAA, where it is false.": (
            fixed.learn("exactly one/some").marginal("state")
        ),
        "If 'some' may mean 'some but not all', the hearer allows for them.": (
            refined.learn("exactly one/some").marginal("state")
        ),
        "After 'no/some', the one state that fits its literal meaning is still the likeliest.": (
            refined.learn("no/some").marginal("state")
        ),
    }
