"""The division of pragmatic labour: a costly form comes to mean the unusual state.

Two messages differ only in cost. In a lexicon l, each denotes some non-empty set of states w.
With one lexicon nothing tells them apart. With all nine, the costly one picks out the rare state.

    L0(w | u, l) ∝ ⟦u⟧ˡ(w) P(w)
    S1(u | w, l) ∝ exp(α (log L0(w | u, l) − C(u)))
    L1(w, l | u) ∝ P(w) S1(u | w, l)

Higher speakers address Lₙ(w | u). The anxious hearer replaces L1 with K(l | u) L1(w | u, l), where
K(l | u) ∝ Σ_w S1(u | w, l). An expert speaker also wants him to learn her lexicon.

Source: Potts' pypragmods, after Bergen, Goodman & Levy (2012), with the anxiety of
Smith, Goodman & Frank (2013) and the expertise of Levy & Potts (2015).
"""

from grice import Accuracy, Agent, Game, Hearer, Record, Speaker, World, cross
from grice.sheets import Displayable

states = {"normal": 2 / 3, "abnormal": 1 / 3}
denotations = [{"normal", "abnormal"}, {"normal"}, {"abnormal"}]
lexica = cross(cheap=denotations, costly=denotations)


def model(alpha: float = 3, lexica: list[Record] = lexica) -> Game:
    return Game(
        World(state=states, lexicon=lexica),
        lambda utterance, state, lexicon: utterance == "null" or state in lexicon[utterance],
        utterances=["cheap", "costly", "null"],
        literal_knows="lexicon",
        alpha=alpha,
        cost={"cheap": 1, "costly": 2, "null": 5},
    )


def anxious_hearer(game: Game) -> Agent:
    def weight(u: str, s: Record) -> float:
        k = sum(game.S(1).choice(state=w, lexicon=s.lexicon).prob(u) for w in states)
        return float(k * game.L(1).learn(u).given({"lexicon": s.lexicon}).prob({"state": s.state}))

    return Agent(credence=cross(state=states, lexicon=lexica), kinematics=weight)


def anxious_speaker(game: Game, n: int, expertise: float = 0) -> Speaker:
    """Sₙ, for n ≥ 2, in the tower above the anxious hearer."""
    utility = Accuracy("state") + expertise * Accuracy("lexicon")
    speaker = Speaker(anxious_hearer(game), game=game, utility=utility)
    for _ in range(n - 2):
        speaker = Speaker(Hearer(speaker), utility=utility)
    return speaker


game = model()


def predictions() -> dict[str, Displayable]:
    return {
        "With one lexicon, in which all is true, no message tells the hearer anything.": (
            model(lexica=lexica[:1]).L(3).table()
        ),
        "With lexical uncertainty, L4 takes the costly message for the abnormal state.": (
            game.L(4).table()
        ),
        "So does L4 above an anxious hearer.": Hearer(anxious_speaker(game, 4)).table(),
        "The effect is weaker if the speakers also want to convey their lexicon.": (
            Hearer(anxious_speaker(game, 4, expertise=1)).table()
        ),
    }
