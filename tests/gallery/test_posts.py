"""Every figure of Schwarz's two posts, from the gallery's Agents and again from Games."""

import pytest
from gallery.figures import assert_matches, load

from grice import Dist, Game, World, ZeroProbabilityError, cell
from grice.gallery import apples, at_least_two, informed_speaker, juices, urn

HEARER_TERMINAL, SPEAKER_TERMINAL = "post 1, hearer-terminal", "post 1, speaker-terminal"
NO_SQUARE = "post 1, section 4, without the option 'Square'"
APPLES, PLANNER = "post 2, section 1", "post 2, section 1, planning as inference"
INFORMED, UNCERTAIN = "post 2, section 2, informed speaker", "post 2, section 2, uncertain access"
AT_LEAST, CHATTINESS = "post 2, section 4", "post 2, section 5"

OPTIONS = {
    "speaker1, one-word options": at_least_two.numerals,
    "speaker1, all options": list(at_least_two.meanings),
}
FIGURES = [(model, figure) for model, rows in load("posts")["models"].items() for figure in rows]


def agent_hears(model, name, utterance):
    renamed = {NO_SQUARE: urn.hearer1_without_square, INFORMED: juices.trusting_hearer2}
    modules = {
        HEARER_TERMINAL: urn,
        SPEAKER_TERMINAL: urn,
        APPLES: apples,
        UNCERTAIN: juices,
        AT_LEAST: at_least_two,
        CHATTINESS: informed_speaker,
    }
    return (renamed[model] if model in renamed else getattr(modules[model], name)).learn(utterance)


def agent_says(model, name, knows):
    if model == PLANNER:
        return apples.planner(set(knows))
    if model == APPLES:
        return apples.speaker1(set(knows)).choice()
    if model == AT_LEAST:
        return at_least_two.speaker1(set(knows), OPTIONS[name]).choice()
    if model == CHATTINESS:
        return informed_speaker.speaker5(frozenset(knows["states"]), knows["chattiness"]).choice()
    return getattr(urn, name)(knows).choice()


def urn_game(words):
    return Game(urn.states, lambda utterance, state: utterance in state, utterances=words)


def numeral_world(errors, **more):
    def seen(state, access):
        return {state} if access == "full" else Dist([{state, state + error} for error in errors])

    return World(state=[1, 2, 3, 4], access={"full": 0.9, "partial": 0.1}, seen=seen, **more)


def game(model):
    if model in (HEARER_TERMINAL, SPEAKER_TERMINAL):
        return urn_game(urn.words)
    if model == NO_SQUARE:
        return urn_game(urn.three_words)
    if model == APPLES:
        world = World(state=apples.states, access=[1, 2, 3], seen=apples.observation)
        return Game(world, apples.meanings, knows="seen")
    if model == INFORMED:
        return Game(
            juices.states,
            lambda utterance, state: juices.meanings[utterance](state),
            utterances=list(juices.meanings),
        )
    if model == UNCERTAIN:
        world = World(
            state=juices.states,
            access=Dist(list(juices.questions), [0.7, 0.1, 0.1, 0.1]),
            seen=lambda state, access: cell(juices.questions[access], state, juices.states),
        )
        return game(INFORMED).replace(world=world, knows="seen")
    if model == AT_LEAST:
        return Game(
            numeral_world([-2, -1, 1, 2]),
            at_least_two.meanings,
            knows="seen",
            alternatives=at_least_two.alternatives,
        )
    return Game(
        numeral_world([-1, 1], chattiness=[0, 1, 2]),
        informed_speaker.meanings,
        knows=["seen", "chattiness"],
        cost=informed_speaker.cost,
    )


def game_hears(model, name, utterance):
    belief = game(model).hearer(int(name.removeprefix("hearer"))).learn(utterance)
    if "seen" not in game(model).world.variables:
        return belief.marginal("state")
    return belief.marginal(lambda r: {field: r[field] for field in r if field != "seen"})


def game_says(model, name, knows):
    if model == APPLES:
        return game(model).speaker(1).choice(seen=set(knows))
    if model == AT_LEAST:
        return game(model).speaker(1).choice(seen=set(knows), options=OPTIONS[name])
    if model == CHATTINESS:
        speaker = game(model).speaker(5)
        return speaker.choice(seen=set(knows["states"]), chattiness=knows["chattiness"])
    return game(model).speaker(int(name.removeprefix("speaker"))).choice(state=knows)


def check(model, figure, hears, says):
    if figure["distribution"] is None:
        with pytest.raises(ZeroProbabilityError, match=figure["hears"]):
            hears(model, figure["agent"], figure["hears"])
    elif "hears" in figure:
        assert_matches(hears(model, figure["agent"], figure["hears"]), figure["distribution"])
    else:
        assert_matches(says(model, figure["agent"], figure["knows"]), figure["distribution"])


@pytest.mark.parametrize(("model", "figure"), FIGURES)
def test_as_agents(model, figure):
    check(model, figure, agent_hears, agent_says)


# Planning as inference is not a choice by expected utility, so it is no game's speaker.
@pytest.mark.parametrize(("model", "figure"), [each for each in FIGURES if each[0] != PLANNER])
def test_as_games(model, figure):
    check(model, figure, game_hears, game_says)
