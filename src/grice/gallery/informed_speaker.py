"""'Two' signals an informed speaker, to a level-6 hearer who is unsure how chatty she is.

'Two' and 'at least two' are both true of two or more. The speaker probably knows the number;
otherwise she has it down to two neighbours. She weighs the hearer's accuracy against the length
of her utterance, by her chattiness: at 2 she does not mind length at all.

Only a chatty speaker says 'at least two', and she would have said 'exactly two' had she known
that. Higher speakers exploit the difference, until the two forms divide the labour.

Source: Schwarz (2023), "RSA models with partially informed speakers", section 5.
"""

from collections.abc import Callable
from functools import cache

from grice import Agent, Dist, Record, joint, sample
from grice.sheets import Displayable

states = [1, 2, 3, 4]
meanings = {}
for n, numeral in enumerate(["one", "two", "three", "four"], 1):
    meanings[numeral] = meanings[f"at least {numeral}"] = {s for s in states if s >= n}
    meanings[f"exactly {numeral}"] = {n}

prior = joint(state=states, access={"full": 0.9, "partial": 0.1}, chattiness=[0, 1, 2])


def cost(utterance: str, chattiness: int) -> float:
    complexity = 3 if " " in utterance else 1
    return (2 - chattiness) * complexity / 3


def observe(s: Record) -> frozenset[int]:
    other = s.state if s.access == "full" else s.state + sample(Dist([-1, 1]))
    return frozenset({s.state, other})


def make_speaker(hearer: Agent) -> Callable[[frozenset[int], int], Agent]:
    @cache
    def speaker(seen: frozenset[int], chattiness: int) -> Agent:
        return Agent(
            options=list(meanings),
            credence=Dist(states).given(seen),
            utility=lambda u, s: hearer.learn(u).marginal("state").score(s) - cost(u, chattiness),
        )

    return speaker


def make_hearer(speaker: Callable[[frozenset[int], int], Agent]) -> Agent:
    return Agent(
        credence=prior,
        kinematics=lambda u, s: sample(speaker(observe(s), s.chattiness).choice()) == u,
    )


hearer0 = Agent(credence=prior, kinematics=lambda u, s: s.state in meanings[u])
speaker1 = make_speaker(hearer0)
hearer2 = make_hearer(speaker1)
speaker3 = make_speaker(hearer2)
hearer4 = make_hearer(speaker3)
speaker5 = make_speaker(hearer4)
hearer6 = make_hearer(speaker5)


def predictions() -> dict[str, Displayable]:
    return {
        "After 'two', the level-6 hearer is 95% sure that the speaker knows the number.": (
            hearer6.learn("two")
        ),
        "After 'at least two', he is certain that she does not.": hearer6.learn("at least two"),
        "So the two forms, which have one literal meaning, tell him different things.": (
            hearer6.table(["two", "at least two", "exactly two"], "state")
        ),
    }
