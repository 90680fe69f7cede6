"""'Apple or orange': an informed speaker never says it, so it implicates ignorance.

A speaker tells which of two juices are on offer. If she is known to be fully informed, she always
has something better to say than the disjunction, and the hearer cannot interpret it. If he is
unsure which question she can answer, it tells him that she knows no more than she says.

Source: Schwarz (2023), "RSA models with partially informed speakers", section 2.
"""

from collections.abc import Callable, Collection

from grice import Agent, Dist, Record, cell, cross, joint, sample
from grice.sheets import Displayable

states = cross("apple", "orange")
meanings: dict[str, Callable[[Record], bool]] = {
    "have apple": lambda s: s.apple,
    "not have apple": lambda s: not s.apple,
    "have orange": lambda s: s.orange,
    "not have orange": lambda s: not s.orange,
    "have apple and orange": lambda s: s.apple and s.orange,
    "have apple or orange": lambda s: s.apple or s.orange,
    "have no juice": lambda s: not s.apple and not s.orange,
}
questions: dict[str, Callable[[Record], object]] = {
    "apple? orange?": lambda s: s,
    "apple?": lambda s: s.apple,
    "orange?": lambda s: s.orange,
    "apple or orange?": lambda s: s.apple or s.orange,
}

hearer0 = Agent(credence=states, kinematics=lambda u, s: meanings[u](s))


def speaker1(seen: Collection[Record]) -> Agent:
    return Agent(
        options=list(meanings),
        credence=Dist(states).given(seen),
        utility=lambda u, s: hearer0.learn(u).score(s),
    )


# He takes her to know the state.
trusting_hearer2 = Agent(
    credence=states, kinematics=lambda u, s: sample(speaker1([s]).choice()) == u
)

# He is unsure which question she knows the answer to.
hearer2 = Agent(
    credence=joint(state=states, access=Dist(list(questions), [0.7, 0.1, 0.1, 0.1])),
    kinematics=lambda u, s: (
        sample(speaker1(cell(questions[s.access], s.state, states)).choice()) == u
    ),
)


def predictions() -> dict[str, Displayable]:
    return {
        "A hearer who takes the speaker to be informed cannot interpret 'or'.": (
            trusting_hearer2.table(meanings)
        ),
        "If he is unsure of her access, 'or' tells him that she knows only the disjunction.": (
            hearer2.table(meanings, "access")
        ),
        "After 'have apple', he is then only 82% sure that there is no orange juice.": (
            hearer2.learn("have apple").marginal("state")
        ),
    }
