"""'You may have tea or coffee' grants both: by iterated best response, and by exhaustifying twice.

A state is the set of worlds that are permitted. Literally, the sentence needs only one of the two
drinks to be permitted.

Franke (2011): the speaker says a true thing that gives the hearer the best chance to guess the
state. He guesses the likeliest one, and takes a surprising utterance literally. Once 'may tea' has
come to mean 'only tea', the disjunction is all that is left for a speaker who permits both.

Fox (2007): exhaustifying once turns the alternative 'may tea' into 'may tea and not may coffee'.
The second time, that is denied, and so is its mirror image.

Sources: Franke (2011), "Quantity implicatures, exhaustive interpretation, and rational
conversation"; Fox (2007), "Free choice and the theory of scalar implicatures".
"""

from grice import Game, Success, Truth, cross
from grice.language import alternatives, atoms, extensions, information_states, may
from grice.neogricean import exh
from grice.sheets import Displayable, Sheet

tea, coffee = atoms("tea", "coffee")
offer = may(tea | coffee)

# Franke tells states apart only by which alternatives are true in them.
just_tea, just_coffee = {"tea": True, "coffee": False}, {"tea": False, "coffee": True}
permitted = {
    "only tea": [just_tea],
    "only coffee": [just_coffee],
    "either": [just_tea, just_coffee],
}
best_response = Game(
    list(permitted),
    lambda utterance, state: utterance.meaning(permitted[state]),
    utterances=[may(tea), may(coffee), offer],
    utility=Success() + Truth(),
    guess="state",
    surprise="literal",
)

# Fox's operator works on all the ways that permission might be.
states = information_states(cross("tea", "coffee"))
once = exh(offer, states, alternatives(offer))
twice = exh(once, states)


def predictions() -> dict[str, Displayable]:
    readings, claims = [offer, once, twice], [may(tea), may(coffee), may(tea & coffee)]
    true = extensions(readings + claims, states)

    def verdict(reading: object, claim: object) -> str:
        if true[reading] <= true[claim]:
            return "true"
        return "open" if true[reading] & true[claim] else "false"

    rows = tuple((reading, *(verdict(reading, claim) for claim in claims)) for reading in readings)
    return {
        "The level-2 hearer reads 'may tea' as 'only tea', and is surprised by the disjunction.": (
            best_response.hearer(2).table()
        ),
        "From level 4 on, best responses give free choice.": best_response.hearer(4).table(),
        "Exhaustifying once rules out having both drinks; twice gives free choice.": (
            Sheet("What each reading settles", ("reading", *claims), rows)
        ),
    }
