"""'Some apples are red': the implicature weakens if the speaker may not have seen them all.

Each of three apples is red (R) or green (G). The speaker has seen the first one, two or three, and
maximises the hearer's expected accuracy; '-' is silence. He infers both the state and her access.
A speaker modelled by planning as inference goes wrong: she acts as if her best case were true.

Source: Schwarz (2023), "RSA models with partially informed speakers", section 1, after
Goodman & Stuhlmüller (2013).
"""

from collections.abc import Callable

from grice import Agent, Dist, choices, condition, cross, factor, infer, sample
from grice.sheets import Displayable

states = ["RRR", "RRG", "RGR", "GRR", "RGG", "GRG", "GGR", "GGG"]
meanings: dict[str, Callable[[str], bool]] = {
    "all": lambda state: "G" not in state,
    "some": lambda state: "R" in state,
    "none": lambda state: "R" not in state,
    "-": lambda state: True,
}


def observation(state: str, access: int) -> set[str]:
    return {s for s in states if s[:access] == state[:access]}


hearer0 = Agent(credence=states, kinematics=lambda u, s: meanings[u](s))


def speaker1(seen: set[str]) -> Agent:
    return Agent(
        options=list(meanings),
        credence=Dist(states).given(seen),
        utility=lambda u, s: hearer0.learn(u).score(s),
    )


hearer2 = Agent(
    credence=cross(state=states, access=[1, 2, 3]),
    kinematics=lambda u, s: sample(speaker1(observation(s.state, s.access)).choice()) == u,
)


def planner(seen: set[str], alpha: float = 10) -> Dist:
    """Planning as inference: she infers an utterance and a state, given that things go well."""

    def plan() -> str:
        utterance: str = sample(Dist(list(meanings)))
        state = sample(Dist(states))
        condition(state in seen)
        factor(alpha * hearer0.learn(utterance).score(state))
        return utterance

    return infer(plan)


def predictions() -> dict[str, Displayable]:
    two_red, two_green = observation("RRR", 2), observation("GGG", 2)
    return {
        "Having seen two red apples she says 'some'; having seen two green ones, nothing.": (
            choices(speaker1, [two_red, two_green])
        ),
        "After 'some', the level-2 hearer no longer rules out that all three are red.": (
            hearer2.table(meanings, "state")
        ),
        "'All' and 'none' tell him that she has seen all three.": hearer2.table(meanings, "access"),
        "Planning as inference wrongly has her say 'all' after seeing two red apples.": (
            planner(two_red)
        ),
    }
