"""The answers of the problang textbook's programs and of pypragmods, from the gallery's models.

A query is the distribution `over` some variables of an `agent` who is `given` others, under
`params`. Each function here puts one model's queries in the gallery's words, and answers them.
"""

from math import exp

import pytest
from gallery.figures import assert_matches, frozen, load

from grice import Dist, Hearer, gallery
from grice.gallery import (
    adjectives,
    division_of_labour,
    embedded_scalars,
    hyperbole,
    irony,
    knowledge_expected_utility,
    knowledge_sampled,
    lexical_uncertainty,
    plural_predication,
    politeness_self_presentation,
    reference_game,
    scalar_implicature,
    scope_ambiguity,
)

ANSWERS = {}


def answers(module):
    def register(function):
        ANSWERS[module.__name__.removeprefix(f"{gallery.__name__}.")] = function

    return register


def ask(agent, given, over):
    """A hearer's belief after the given utterance, or a speaker's choice."""
    if "utterance" not in given:
        return agent.choice(**given)
    told = {name: value for name, value in given.items() if name != "utterance"}
    return agent.learn(given["utterance"], **told).marginal(*over)


def level(game, agent):
    return (game.L if agent[0] == "L" else game.S)(int(agent[1:]))


def renamed(given, **names):
    return {names.get(name, name): value for name, value in given.items()}


@answers(reference_game)
def _(agent, given, over, cost_inside_alpha, **params):
    game = reference_game.model(**params)
    if not cost_inside_alpha:
        game = game.replace(cost=0, salience=[exp(-cost) for cost in params["costs"]])
    return ask(level(game, agent), renamed(given, object="state"), ["state"])


@answers(scalar_implicature)
def _(agent, given, over, **params):
    return ask(level(scalar_implicature.model(**params), agent), given, over)


@answers(knowledge_expected_utility)
def _(agent, given, over, **params):
    game = knowledge_expected_utility.model(**params)
    if agent == "belief":
        return game.world.prior.given(given).marginal(*over)
    return ask(level(game, agent), given, over)


@answers(knowledge_sampled)
def _(agent, given, over, **params):
    if agent == "S1":
        return knowledge_sampled.speaker(**given, **params)
    hearer = knowledge_sampled.hearer(given["access"], **params)
    return hearer.learn(given["utterance"]).marginal(sum)


@answers(hyperbole)
def _(agent, given, over, **params):
    names = ["price", "valence", "priceValence", "approxPrice", "approxPriceValence"]
    if "qud" in given:
        given["qud"] = list(hyperbole.questions)[names.index(given["qud"])]
    return ask(level(hyperbole.model(**params), agent), given, over)


@answers(irony)
def _(agent, given, over, **params):
    return ask(level(irony.model(**params), agent), given, over)


@answers(scope_ambiguity)
def _(agent, given, over, **params):
    game = scope_ambiguity.model(**params)
    return ask(scope_ambiguity.endorser(game) if agent == "S2" else level(game, agent), given, over)


@answers(adjectives)
def _(agent, given, over, **params):
    name = given.pop("item")
    if name != "book":
        item = load("adjectives")["items"][name]
        params["prices"] = Dist(item["prices"], item["weights"])
    return ask(level(adjectives.model(**params), agent), given, over)


@answers(plural_predication)
def _(agent, given, over, **params):
    game, given = plural_predication.model(**params), renamed(given, knows="informed")
    return game.S(1).says(**given) if agent == "S1" else ask(level(game, agent), given, over)


@answers(lexical_uncertainty)
def _(agent, given, over, alpha):
    model = lexical_uncertainty
    assert alpha == model.alpha
    if "belief" in given:
        given["belief"] = frozenset(given["belief"].split("|"))
    if agent == "S1":
        return model.game.S(1).choice(**given)
    if agent == "S1_choice":
        return model.choosing_speaker(**given).choice().marginal(*over)
    learn = model.game.L(1).learn if agent == "L1" else model.hearer_of_choice
    return learn(given["utterance"]).marginal(
        lambda r: "|".join(w for w in model.states if w in r.belief), "lexicon"
    )


@answers(politeness_self_presentation)
def _(agent, given, over, alpha1, alpha2):
    model = politeness_self_presentation
    assert alpha1 == alpha2 == 4
    words = {u: u.replace(" ", "_") if " " in u else f"yes_{u}" for u in model.degrees}
    if agent == "L1":
        (utterance,) = [ours for ours, theirs in words.items() if theirs == given["utterance"]]
        return model.game.L(1).learn(utterance).marginal(*over)
    speaker = model.self_presenter(**given.pop("omega")) if agent == "S2" else model.game.S(1)
    return speaker.choice(**given).marginal(words.get)


@answers(division_of_labour)
def _(agent, given, over, model, alpha):
    module, n = division_of_labour, int(agent[1:])
    ours = {"normal-message": "cheap", "abnormal-message": "costly", "null": "null"}
    ours |= {f"{state}-world": state for state in module.states}
    theirs = {our: their for their, our in ours.items()}
    for number, rows in enumerate(load("division_of_labour")["lexica"]):
        cheap, costly, _ = (
            frozenset(w for w, true in zip(module.states, row, strict=True) if true) for row in rows
        )
        theirs[frozen({"cheap": cheap, "costly": costly})] = number

    game = module.model(alpha, module.lexica[:1]) if model == "fixed" else module.model(alpha)
    if model in ("fixed", "uncertainty"):
        asked = level(game, agent)
    elif n == 1:
        asked = module.anxious_hearer(game)
    else:
        speaker = module.anxious_speaker(game, n, expertise=int(model == "expertise"))
        asked = Hearer(speaker) if agent[0] == "L" else speaker

    if agent[0] == "S":
        return asked.choice(state=ours[given["state"]]).marginal(theirs.get)
    told = {"lexicon": module.lexica[0]} if n == 0 else {}
    belief = asked.learn(ours[given["utterance"]], **told)
    return belief.marginal(*[lambda r, name=name: theirs[r[name]] for name in over])


@answers(embedded_scalars)
def _(agent, given, over, model, **params):
    hearer = level(embedded_scalars.model(model, **params), agent)
    return hearer.learn(given["utterance"].replace("_", " ")).marginal(*over)


@pytest.mark.parametrize("name", ANSWERS)
def test_every_query(name):
    queries = load(name)["queries"]
    assert queries
    for query in queries:
        given, over = dict(frozen(query["given"])), query["over"]
        rows = [(values if len(over) > 1 else values[0], p) for values, p in query["distribution"]]
        try:
            assert_matches(ANSWERS[name](query["agent"], given, over, **query["params"]), rows)
        except Exception as error:
            error.add_note(f"{query['agent']} given {query['given']} under {query['params']}")
            raise
