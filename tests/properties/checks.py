"""The kinds of comparison. Each draws the model of a seed, and gives a verdict on it or fails."""

from dataclasses import replace
from functools import partial
from itertools import count
from random import Random

from properties.by_hand import check_agents
from properties.compare import check_game
from properties.dense import check_dense, dense_model
from properties.generate import (
    deep_model,
    is_ordinary,
    is_smooth,
    plain_model,
    random_model,
    without_agent,
)
from properties.large import check_large, large_model
from properties.oracle import GreyZone
from properties.replies import can_answer, check_reply
from properties.rich import conversation_model, is_traceable, next_turn_model, rich_model
from properties.settling import check_convergence


def seeds_from(seed):
    return count(seed, 1 << 40)


def such_that(condition, draw):
    return lambda seed: next(filter(condition, map(draw, seeds_from(seed))))


def at_most(depth, model):
    return replace(model, depth=min(depth, model.depth))


def traced_model(seed):
    return without_agent(at_most(Random(seed).choice([6, 12, 24]), any_model(seed)))


def any_model(seed):
    return [plain_model, random_model, random_model, deep_model][seed % 4](seed)


def like_levels(seed):
    model = replace(at_most(40, deep_model(seed)), stacked={})
    return replace(model, settings={**model.settings, "alpha": [None, 1, 5, 10][seed % 4]})


def sharp_model(seed):
    """A model to inflate, with so high an α and so many levels that floats seldom do."""
    random, model = Random(seed), large_model(seed, ["plain", "wide"][seed % 3 == 0])
    settings = {**model.settings, "alpha": random.choice([3, 10, 30, 100, 1000])}
    return replace(model, depth=random.choice([6, 9, 12, 25]), settings=settings)


def check_jax(model, seed, from_zero=False):
    from properties import traced

    return traced.check_jax(model, seed, from_zero)


def ordinary_or_maximising(model):
    """Only these are asked of the largest tables, for grice limits its work on more digits."""
    return is_ordinary(model) or model.maximises(1)


def check_largest(model, seed, **settings):
    return check_large(model, seed, Random(seed).choice([300, 1000]), **settings)


def never_maximises(model):
    return not model.maximises(1) and "guess" not in model.settings


def check_sharp(model, seed):
    return check_large(model, seed, Random(seed).choice([100, 200, 400]))


KINDS = {
    "game": (random_model, check_game),
    "deep_game": (deep_model, check_game),
    "exact": (lambda seed: without_agent(any_model(seed)), partial(check_game, digits=20)),
    "jax": (traced_model, check_jax),
    "jax_from_zero": (
        such_that(is_smooth, lambda seed: at_most(3, without_agent(plain_model(seed)))),
        partial(check_jax, from_zero=True),
    ),
    "large_game": (partial(large_model, numbers="wide"), partial(check_large, side=100)),
    "sharp_game": (such_that(never_maximises, sharp_model), check_sharp),
    "large_exact": (large_model, partial(check_large, side=100, arithmetic="exact")),
    "largest_game": (such_that(ordinary_or_maximising, large_model), check_largest),
    "large_jax": (such_that(is_ordinary, large_model), partial(check_largest, arithmetic="traced")),
    "rich_game": (rich_model, check_game),
    "rich_deep": (partial(rich_model, deep=True), check_game),
    "rich_exact": (rich_model, partial(check_game, digits=20)),
    "rich_jax": (such_that(is_traceable, partial(rich_model, numbers="plain")), check_jax),
    "conversation": (conversation_model, check_game),
    "conversation_exact": (conversation_model, partial(check_game, digits=20)),
    "conversation_jax": (such_that(is_traceable, conversation_model), check_jax),
    "next_turn": (next_turn_model, check_game),
    "reply": (such_that(can_answer, partial(rich_model, numbers="plain")), check_reply),
    "dense": (dense_model, check_dense),
    "convergence": (like_levels, check_convergence),
    "agents": (plain_model, check_agents),
}


def run(kind, seed, **settings):
    """The verdict, and how many models were drawn again for a gap in the grey zone of ties."""
    draw, check = KINDS[kind]
    for redrawn, own in enumerate(seeds_from(seed)):
        try:
            return check(draw(own), own, **settings), redrawn
        except GreyZone:
            continue
        except Exception as error:
            error.add_note(f"campaign.py --only {kind} --models 1 --seed {own} --shrink")
            raise
