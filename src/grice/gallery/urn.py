"""The urn game: 'Blue' comes to mean the blue square, whichever level-0 agent starts the tower.

A speaker draws one of three objects and may say one word. The level-0 hearer conditions on its
truth, and the level-0 speaker says anything true. Each higher hearer asks when the speaker below
would use the word. Each higher speaker maximises the accuracy of the hearer below.

Source: Schwarz (2023), "Exploring the Rational Speech Act framework", after Frank & Goodman (2012).
"""

from collections.abc import Callable

from grice import Agent, choices, sample
from grice.sheets import Displayable

states = ["Blue Square", "Blue Circle", "Green Square"]
words = ["Blue", "Green", "Circle", "Square"]

hearer0 = Agent(credence=states, kinematics=lambda u, s: u in s)


def speaker0(seen: str, options: list[str] = words) -> Agent:
    return Agent(options=options, credence=[seen], utility=lambda u, s: 1 if u in s else 0)


def make_hearer(speaker: Callable[[str], Agent]) -> Agent:
    return Agent(credence=states, kinematics=lambda u, s: sample(speaker(s).choice()) == u)


def make_speaker(hearer: Agent) -> Callable[[str], Agent]:
    return lambda seen: Agent(
        options=words, credence=[seen], utility=lambda u, s: hearer.learn(u).score(s)
    )


# The hearer-terminal tower.
speaker1 = make_speaker(hearer0)
hearer2 = make_hearer(speaker1)
speaker3 = make_speaker(hearer2)

# The speaker-terminal tower.
hearer1 = make_hearer(speaker0)
speaker2 = make_speaker(hearer1)
hearer3 = make_hearer(speaker2)

three_words = ["Blue", "Green", "Circle"]
hearer1_without_square = make_hearer(lambda seen: speaker0(seen, three_words))


def predictions() -> dict[str, Displayable]:
    return {
        "The level-0 hearer takes each word literally.": hearer0.table(words),
        "The level-1 speaker uses a word that singles out her object, if there is one.": (
            choices(speaker1, states)
        ),
        "So the level-2 hearer takes 'Blue' and 'Square' for the blue square.": (
            hearer2.table(words)
        ),
        "The level-3 speaker is like the level-1 speaker.": choices(speaker3, states),
        "The other tower starts from a level-0 speaker, who says anything true.": (
            choices(speaker0, states)
        ),
        "The level-1 hearer learns no more than the literal meaning.": hearer1.table(words),
        "The level-2 speaker is like the level-1 speaker.": choices(speaker2, states),
        "The level-3 hearer is like the level-2 hearer.": hearer3.table(words),
        "Without the word 'Square', even the level-1 hearer reads more into 'Blue'.": (
            hearer1_without_square.table(three_words)
        ),
    }
