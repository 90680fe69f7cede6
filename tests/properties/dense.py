"""Large random games, against dense tables of logarithms in long double."""

from dataclasses import dataclass

import numpy as np
from properties.compare import AGREED, ILL_CONDITIONED, OPEN_TIE, TOLERANCE

from grice import Game, Table, World

SIZES = {  # lexica, observations (0: she sees the state), states, utterances
    "informed": (1, 0, 1000, 700),
    "question": (1, 0, 900, 400),
    "lexica": (500, 0, 40, 25),
    "observations": (1, 800, 200, 150),
    "lexica and observations": (100, 60, 30, 40),
}


@dataclass
class Dense:
    """Tables of logarithms: prior[s], seen[s, o], lexicon[x] and meaning[u, x, s]."""

    prior: np.ndarray
    seen: np.ndarray | None
    lexicon: np.ndarray
    meaning: np.ndarray
    answers: np.ndarray  # to her question, in each state
    cost: np.ndarray
    alpha: float | None


def log(weights):
    with np.errstate(divide="ignore"):
        return np.log(np.asarray(weights, float))


def random_dense(kind, seed, scale=1.0):
    random = np.random.default_rng(seed)
    lexica, seen, states, words = (int(np.ceil(size * scale)) for size in SIZES[kind])
    shape = (words, lexica, states)
    meaning = log(random.random(shape) < random.choice([0.7, 0.9] if seen else [0.02, 0.2, 0.6]))
    if random.random() < 0.4:
        meaning -= random.choice([1, 30, 2000]) * random.random(shape)
    meaning[0], meaning[1], meaning[2] = 0, -np.inf, meaning[3]  # null, dead and a synonym
    prior = -random.choice([1, 5, 690]) * random.random(states)
    prior[random.integers(states)] = -np.inf
    likelihood = None
    if seen:
        likelihood = log(
            random.random((states, seen)) * (random.random((states, seen)) < 4 / states)
        )
        likelihood[np.arange(states), random.integers(seen, size=states)] = 0
    answers = random.integers(states // 8, size=states) if kind == "question" else np.arange(states)
    cost = random.choice([0, 1, 100]) * random.random(words)
    alpha = [None, 0.5, 1, 1, 3, 30, 1000, 1000][random.integers(8)]
    return Dense(prior, likelihood, -random.random(lexica), meaning, answers, cost, alpha)


def game_of(model):
    words, lexica, states = map(range, model.meaning.shape)
    variables = {
        "state": Table.from_log(model.prior, state=states),
        "lexicon": Table.from_log(model.lexicon, lexicon=lexica),
        "answer": lambda state: int(model.answers[state]),
    }
    if model.seen is not None:
        variables["seen"] = Table.from_log(
            model.seen, state=states, seen=range(model.seen.shape[1])
        )
    axes = {"utterance": words, "lexicon": lexica, "state": states}
    boolean = np.isin(model.meaning, [0, -np.inf]).all()
    return Game(
        World(**variables),
        Table(model.meaning == 0, **axes) if boolean else Table.from_log(model.meaning, **axes),
        alpha=model.alpha,
        knows="state" if model.seen is None else "seen",
        about="state" if len(set(model.answers)) == len(states) else "answer",
        literal_knows="lexicon",
        cost=Table(model.cost, utterance=words),
    )


def split(logs, axis):
    """The largest log along an axis, and log Σ exp(log − largest), however small that is."""
    at = logs.argmax(axis, keepdims=True)
    top = np.take_along_axis(logs, at, axis)
    gaps = logs - np.where(top > -np.inf, top, 0)
    terms = np.exp(gaps, where=gaps > -11000, out=np.zeros_like(gaps))
    np.put_along_axis(terms, at, 0, axis)
    return top, np.log1p(terms.sum(axis, keepdims=True))


def summed(logs, axis):
    return sum(split(logs, axis)).squeeze(axis)


def normalised(logs, axis):
    """A row of impossible things stays so."""
    top, excess = split(logs, axis)
    return logs - np.where(top > -np.inf, top, 0) - excess


def hearers(model, tie=1e-12, noise=0):
    """log L(state | utterance) at levels 2, 4, 6 and so on."""
    prior, lexicon, meaning, cost = (
        np.asarray(a, np.longdouble)
        for a in (model.prior, model.lexicon, model.meaning, model.cost)
    )
    if model.seen is not None:
        seen = normalised(np.asarray(model.seen, np.longdouble), 1)
        credence = np.exp(normalised(prior[:, None] + seen, 0))
    answers, cell = np.unique(model.answers, return_inverse=True)
    belief = normalised(prior + meaning, 2)
    while True:
        if len(answers) < len(prior):
            cells = [summed(belief[:, :, cell == c], 2) for c in range(len(answers))]
            belief = normalised(np.stack(cells, 2), 2)[:, :, cell]
        false = belief == -np.inf
        accuracy = np.where(false, 0, belief)
        if noise:
            accuracy *= 1 + 1e-15 * np.cos(noise * 1e9 * np.frexp(accuracy)[0]).astype(
                np.longdouble
            )
        if model.seen is not None:
            accuracy, false = accuracy @ credence, false @ (credence > 0)
        utility = np.where(false, -np.inf, accuracy - cost[:, None, None])
        if model.alpha is None:  # every term is negative, so its size is that of the sum
            choice = np.where(
                ~false & (utility >= utility.max(0) * (1 + np.longdouble(2 * tie))), 0, -np.inf
            )
        else:
            choice = model.alpha * utility
        speaker = normalised(np.asarray(choice, np.longdouble), 0)
        likelihood = summed(speaker + lexicon[:, None], 1)
        if model.seen is not None:
            likelihood = np.stack([summed(row + seen, 1) for row in likelihood])
        posterior = normalised(prior + likelihood, 1)
        yield posterior
        belief = posterior[:, None, :]


def gap(first, second):
    """How far apart two tables of log probabilities are: ∞ unless they have the same zeros."""
    first, second = (
        np.maximum(logs, -1e300, where=logs > -np.inf, out=logs.copy()) for logs in (first, second)
    )
    if not np.array_equal(first > -np.inf, second > -np.inf):
        return np.inf
    return np.abs(np.exp(first.astype(float)) - np.exp(second.astype(float))).max()


def check_dense(model, depth):
    game = game_of(model)
    for level, expected in zip(range(2, depth + 1, 2), hearers(model), strict=False):
        logs = game.hearer(level).table("state").log
        difference = gap(np.where(np.isnan(logs).all(1, keepdims=True), -np.inf, logs), expected)
        if not difference <= TOLERANCE:
            reason = excuse(model, level, expected)
            assert reason, (
                f"At level {level}, with alpha={model.alpha}, they differ by {difference}"
            )
            return reason
    return AGREED


def excuse(model, level, expected):
    def at_level(**settings):
        levels = hearers(model, **settings)
        return [next(levels) for _ in range(level // 2)][-1]

    if model.alpha is None and gap(at_level(tie=1e-17), at_level(tie=1e-9)) > TOLERANCE:
        return OPEN_TIE
    if any(gap(expected, at_level(noise=noise)) > TOLERANCE for noise in (1, 2, 3)):
        return ILL_CONDITIONED
    return None
