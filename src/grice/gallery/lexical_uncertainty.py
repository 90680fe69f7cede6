"""Lexical uncertainty: why 'Anne or both' differs from 'Anne', although it is equivalent.

Anne alone came (A), or Bob alone (B), or both (AB). The speaker's belief b is a set of these
states, and small sets are likelier. In the exhaustive lexicon l, a name excludes the other guest.

    L0(w | u, l) ∝ ⟦u⟧ˡ(w)
    S1(u | b, l) ∝ exp(α (mean of log L0(w | u, l) over w in b − C(u)))
    L1(b, l | u) ∝ P(b) S1(u | b, l)

In a variant, she chooses the lexicon along with the utterance: S1(u, l | b), with the same terms.

Source: chapter 8 of the problang textbook (Scontras, Tessler & Franke), after
Bergen, Levy & Goodman (2016).
"""

from itertools import combinations
from math import exp

from grice import Agent, Dist, Game, World, condition, cross, infer, sample
from grice.sheets import Displayable

states = ["A", "B", "AB"]
beliefs = [frozenset(b) for size in (1, 2, 3) for b in combinations(states, size)]
lexica = {
    "plain": {"Anne": {"A", "AB"}, "Bob": {"B", "AB"}, "both": {"AB"}},
    "exhaustive": {"Anne": {"A"}, "Bob": {"B"}, "both": {"AB"}},
}
disjunctions = ["Anne or Bob", "Anne or both", "Bob or both", "Anne or Bob or both"]
costs = {u: 0.2 * u.count(" or ") + 0.1 * ("both" in u) for u in [*lexica["plain"], *disjunctions]}
alpha = 5

world = World(
    knowledge=[0, 1, 2, 3],
    belief=lambda knowledge: Dist({b: exp(-knowledge * len(b)) for b in beliefs}),
    state=lambda belief: Dist([w for w in states if w in belief]),
    lexicon=list(lexica),
)
game = Game(
    world,
    lambda utterance, state, lexicon: any(
        state in lexica[lexicon][word] for word in utterance.split(" or ")
    ),
    utterances=list(costs),
    knows="belief",
    literal_knows="lexicon",
    alpha=alpha,
    cost=costs,
)


def choosing_speaker(belief: frozenset[str]) -> Agent:
    return Agent(
        options=cross(utterance=costs, lexicon=lexica),
        credence=belief,
        utility=lambda act, w: (
            game.L(0).learn(act.utterance, lexicon=act.lexicon).marginal("state").score(w)
            - costs[act.utterance]
        ),
        alpha=alpha,
    )


def hearer_of_choice(utterance: str) -> Dist:
    def explain() -> dict[str, object]:
        belief = sample(world.prior.marginal("belief"))
        act = sample(choosing_speaker(belief).choice())
        condition(act.utterance == utterance)
        return {"belief": belief, "lexicon": act.lexicon}

    return infer(explain)


def predictions() -> dict[str, Displayable]:
    return {
        "'Anne' suggests that she came alone; 'Anne or both', that the speaker is unsure.": (
            game.L(1).table("belief")
        ),
        "The same holds for 'Anne or both' if the speaker chooses her lexicon.": (
            hearer_of_choice("Anne or both").marginal("belief")
        ),
    }
