"""The rival theories, against their definitions by brute force and against the literature."""

import random
from itertools import combinations

import numpy as np
import pytest

from grice import Dist, Game, GriceError, Table, World, cross
from grice.language import Sentence, atoms, extensions, information_states, lexicon_table, may
from grice.neogricean import compare, exh, exhaustify, innocently_excludable, naive, sauerland

EITHER = {"A or B": {"a", "b", "ab"}, "A": {"a", "ab"}, "B": {"b", "ab"}, "A and B": {"ab"}}
A, B, C = atoms("A", "B", "C")


def powerset(items):
    return [set(some) for size in range(len(items) + 1) for some in combinations(items, size)]


def by_fox(true, others):
    deniable = [s for s in powerset(others) if true.difference(*(others[word] for word in s))]
    return set(others).intersection(*(s for s in deniable if not any(s < t for t in deniable)))


def exhaustified(lexicon):
    return {
        word: true.difference(*(lexicon[other] for other in by_fox(true, lexicon)))
        for word, true in lexicon.items()
    }


def by_sauerland(true, others):
    primary = {word for word in others if others[word] < true}

    def satisfiable(denied):
        return any(
            seen
            and not any(seen <= others[word] for word in primary)
            and not any(seen & others[word] for word in denied)
            for seen in powerset(true)
        )

    secondary = {word for word in primary if satisfiable([word])}
    return primary, secondary, satisfiable(secondary)


@pytest.mark.parametrize("seed", range(150))
def test_every_theory_agrees_with_its_definition(seed):
    rng = random.Random(seed)
    states, density = range(rng.randint(1, 7)), rng.choice([0.3, 0.5, 0.7])
    lexicon = {f"u{n}": {s for s in states if rng.random() < density} for n in range(6)}
    lexicon["u0"] |= set(rng.sample(states, len(states) // 2 + 1))
    menus = {"u0": rng.sample(list(lexicon), rng.randint(0, 6))} if seed % 2 else {}
    game = Game(states, lexicon, alternatives=menus)
    for word, true in lexicon.items():
        menu = {other: lexicon[other] for other in [word, *menus.get(word, lexicon)]}
        others = {other: menu[other] for other in menu if other != word}
        for given in [(lexicon, menus), (game,)]:
            assert exhaustify(*given)[word] == exhaustified(menu)[word]
            assert exhaustify(*given, times=2)[word] == exhaustified(exhaustified(menu))[word]
            if not true:
                continue
            assert innocently_excludable(word, *given) == by_fox(true, others)
            steps, rule = sauerland(word, *given), naive(word, *given)
            assert (steps.primary, steps.secondary, steps.consistent) == by_sauerland(true, others)
            assert rule.denied == steps.primary
            assert rule.consistent == bool(true.difference(*map(others.get, rule.denied)))


def test_disjunction():
    steps = sauerland("A or B", EITHER)
    assert (steps.primary, steps.secondary) == ({"A", "B", "A and B"}, {"A and B"})
    assert steps.consistent
    assert "known false" in repr(steps)
    assert "contradicts" in repr(naive("A or B", EITHER))
    assert innocently_excludable("A or B", EITHER) == {"A and B"}


def test_ten_thousand_incomparable_maximal_exclusions():
    """Half the states are minimal; only their twins, which are not, make the last one true."""
    rng = np.random.default_rng(0)
    half = rng.permuted(np.tile(np.arange(199) < 150, (10_000, 1)), axis=1).T
    truth = np.vstack([np.hstack([half, half]), np.arange(20_000) >= 10_000, np.ones(20_000)])
    table = Table(truth, utterance=[*range(199), "twin", "u"], state=range(20_000))
    assert innocently_excludable("u", table) == {"twin"}
    assert sauerland("u", table).primary == {*range(199), "twin"}


def test_exh_inside_a_sentence():
    states = cross("A", "B", "C")
    hurford = exh(A | B, states) | (A & B & C)
    true = extensions([hurford], states)["exh(A or B) or (A and B and C)"]
    assert true == {s for s in states if s.A != s.B or (s.A and s.B and s.C)}
    assert hurford.length == 9
    with pytest.raises(GriceError, match="other states"):
        exh(A | B, states).meaning({"A": True, "B": True})


def test_exhaustifying_twice_gives_free_choice_either_way():
    states = information_states(cross("A", "B"))
    lexicon = extensions([may(A | B), may(A), may(B), may(A & B)], states)
    free = (lexicon["may A"] & lexicon["may B"]) - lexicon["may (A and B)"]
    assert exhaustify(lexicon)["may (A or B)"] > free
    assert exhaustify(exhaustify(lexicon))["may (A or B)"] == free
    twice = exh(exh(may(A | B), states, lexicon), states)
    assert extensions([twice], states)[twice] == free


def test_readings_serve_as_lexica():
    states, some, every = [0, 1, 2], Sentence("some", {1, 2}), Sentence("all", {2})
    lexica = {
        "literal": extensions([some, every], states),
        "local": extensions([some, every], states, {some: exh(some, states, [every])}),
    }
    world = World(state=states, lexicon=list(lexica))
    game = Game(world, lexicon_table(lexica, states), literal_knows="lexicon", alpha=1)
    assert game.L(1).learn("some").prob({"state": 1}) == pytest.approx(2 / (2 + 1 / 3))
    with pytest.raises(GriceError, match=r"vary with 'lexicon'"):
        sauerland("some", game)
    assert sauerland("some", game.meanings.at(lexicon="literal")).secondary == {"all"}


def test_a_context_that_changes_only_the_prior_is_no_obstacle():
    priors = {"calm": Dist({1: 9, 2: 1}), "busy": Dist([1, 2])}
    world = World(day=list(priors), state=lambda day: priors[day])
    game = Game(world, {"some": {1, 2}, "all": {2}}, literal_knows="day")
    assert sauerland("some", game).secondary == {"all"}


def test_a_world_of_several_variables():
    meanings = {"or": lambda a, b: a or b, "a": lambda a: a, "b": lambda b: b}
    meanings["and"] = lambda a, b: a and b
    game = Game(World(a=[False, True], b=[False, True]), meanings, about=["a", "b"])
    assert innocently_excludable("or", game) == {"and"}
    exclusive = game.replace(meanings=exhaustify(game)).L(0).learn("or")
    assert exclusive.prob(lambda r: r.a != r.b) == pytest.approx(1)


def test_compare_says_when_the_game_has_no_verdict():
    sheet = compare("A or B", Game(["a", "b", "ab"], EITHER))
    assert "thought this utterance impossible" in repr(sheet)
    assert sheet.rows == compare("A or B", EITHER).rows
    assert sheet.rows[-1] == ("A and B", "false", "known false", "false")


@pytest.mark.parametrize("theory", [naive, sauerland, innocently_excludable, compare])
@pytest.mark.parametrize(
    ("meanings", "message"),
    [
        ({"tall": {1: 0.5, 2: 1}}, "graded"),
        (Game([1, 2], {"tall": {1: 0.5, 2: 1}}), "graded"),
        ({"tall": lambda state: state > 1}, "pass a Game"),
        ({"tall": set()}, "true in no state"),
        ({"Tall": {1}}, "Did you mean 'Tall'"),
        ({"tall": "ab"}, "set of states"),
        (["tall"], "dict from utterances"),
    ],
)
def test_bad_meanings(theory, meanings, message):
    with pytest.raises(GriceError, match=message):
        theory("tall", meanings)
