"""'At least two' implicates ignorance, with no check for innocent exclusion.

'Two' and 'at least two' are both true of two or more. The hearer asks why the speaker chose her
utterance from among its alternatives: a bare numeral competes only with bare numerals, and any
other utterance with all. She probably knows the number; otherwise she has it down to two.

Source: Schwarz (2023), "RSA models with partially informed speakers", section 4.
"""

from grice import Agent, Dist, Record, choices, joint, sample
from grice.sheets import Displayable

states = [1, 2, 3, 4]
numerals = ["one", "two", "three", "four"]
meanings = {}
for n, numeral in enumerate(numerals, 1):
    meanings[numeral] = meanings[f"at least {numeral}"] = {s for s in states if s >= n}
    meanings[f"exactly {numeral}"] = {n}

alternatives = {u: numerals if u in numerals else list(meanings) for u in meanings}

hearer0 = Agent(credence=states, kinematics=lambda u, s: s in meanings[u])


def speaker1(seen: set[int], options: list[str]) -> Agent:
    return Agent(
        options=options,
        credence=Dist(states).given(seen),
        utility=lambda u, s: hearer0.learn(u).score(s),
    )


def observe(s: Record) -> set[int]:
    return {s.state} if s.access == "full" else {s.state, s.state + sample(Dist([-1, -2, 1, 2]))}


hearer2 = Agent(
    credence=joint(state=states, access={"full": 0.9, "partial": 0.1}),
    kinematics=lambda u, s: sample(speaker1(observe(s), alternatives[u]).choice()) == u,
)


def predictions() -> dict[str, Displayable]:
    heard = ["two", "at least two", "exactly two"]
    return {
        "'At least two' tells the level-2 hearer that the speaker is only partly informed.": (
            hearer2.table(heard, "access")
        ),
        "So he takes 'two' to mean exactly two, but not 'at least two'.": (
            hearer2.table(heard, "state")
        ),
        "Among the bare numerals, she says 'two' whether or not she can rule out three.": (
            choices(lambda seen: speaker1(seen, numerals), [{2}, {2, 3}])
        ),
        "Among all utterances, she says 'exactly two' if she knows that there are two.": (
            speaker1({2}, list(meanings)).choice()
        ),
        "She says 'at least two' only if she is unsure, here between two and three.": (
            speaker1({2, 3}, list(meanings)).choice()
        ),
    }
