"""Time, in CPU seconds, jobs that could easily cost far more than they need."""

import time
from collections.abc import Callable, Iterator
from functools import reduce
from operator import or_

import numpy as np
from grice import Dist, Game, Table, World, cross
from grice.analysis import sweep
from grice.language import atoms, extensions, information_states, may
from grice.neogricean import exh
from tabulate import tabulate

import inputs

Job = tuple[str, Callable[[], object]]


def at_each_alpha(name: str, game: Game, level: int, alphas: list[float | None]) -> Iterator[Job]:
    for alpha in alphas:
        hearer = game.replace(alpha=alpha).L(level)
        yield f"{name}, L{level}, α = {alpha or '∞'}", lambda h=hearer: h.table("state").array


def sharp_speakers() -> Iterator[Job]:
    labels = range(2000)
    for make, alphas in (inputs.boolean, [2, 10, 30, 1000]), (inputs.graded, [2, 10, 20, 100]):
        arrays = make(np.random.default_rng(0), 2000, 2000)
        meanings = Table(arrays["meaning"], utterance=labels, state=labels)
        game = Game(Dist(labels, arrays["prior"]), meanings, cost=arrays["cost"])
        yield from at_each_alpha(f"{make.__name__}, 2,000 × 2,000", game, 5, alphas)
        yield from at_each_alpha(f"{make.__name__}, 2,000 × 2,000", game, 50, [1.5])


def bell_curves() -> Iterator[Job]:
    labels, apart = range(1000), np.arange(1000)[:, None] - np.arange(1000)
    seen = Table.from_log(-0.5 * (apart / 30) ** 2, state=labels, seen=labels)
    degrees = Table.from_log(-0.5 * (apart / 50) ** 2, utterance=labels, state=labels)
    game = Game(World(state=labels, seen=seen), degrees, knows="seen")
    yield from at_each_alpha("Gaussian observations and degrees, 1,000 states", game, 3, [1, 10])
    prior = Dist(labels, np.exp(-0.5 * np.linspace(-9, 9, 1000) ** 2))
    game = Game(prior, Table(apart <= 0, utterance=labels, state=labels))
    yield from at_each_alpha("1,000 numerals with a Gaussian prior", game, 3, [1, None])


def large_answers() -> Iterator[Job]:
    labels = range(1000)
    meanings = {"tall": lambda state, threshold: state >= threshold, "": True}
    game = Game(World(state=labels, threshold=labels), meanings, literal_knows="threshold", alpha=2)
    belief = game.L(1).learn("tall")
    yield "expect(function) over a million records", lambda: belief.expect(lambda state: state**2)
    meanings = Table(np.tri(1000, dtype=bool), utterance=labels, state=labels)
    hearer = Game(labels, meanings, alpha=2).L(1)
    yield "hearer.to_pandas(), 1,000 × 1,000", hearer.to_pandas
    yield "hearer.to_markdown(), 1,000 × 1,000", hearer.to_markdown

    def vocabulary(n=100_000):
        degrees = {word: {word: 0.9, (word + 1) % n: 0.3} for word in range(n)}
        return Game(range(n), degrees, alpha=2).L(2).learn(0).prob({"state": 0})

    yield "declaring and solving 100,000 words with two degrees each", vocabulary


def free_choice() -> Iterator[Job]:
    states = information_states(cross(*"ABCD"))
    offer = may(reduce(or_, atoms(*"ABCD")))

    def twice():
        return extensions([exh(exh(offer, states), states)], states)

    yield "exh(exh(may(A or B or C or D)))", twice


def many_settings() -> Iterator[Job]:
    meanings, alphas = {"some": {"part", "all"}, "all": {"all"}}, np.linspace(1, 5, 10_000).tolist()
    game = Game(["part", "all"], meanings)

    def part(alpha):
        return game.replace(alpha=alpha).L(1).learn("some").prob("part")

    def at_once():
        world = World(state=["part", "all"], alpha=alphas)
        return game.replace(world=world, common="alpha", alpha="alpha").L(1).table("state").array

    yield "sweep over 10,000 values of α", lambda: sweep(part, {"alpha": alphas})
    yield "the same values as a common variable", at_once


def seconds(job: Callable[[], object]) -> float:
    start = time.process_time()
    job()
    return time.process_time() - start


if __name__ == "__main__":
    groups = many_settings, large_answers, free_choice, bell_curves, sharp_speakers
    rows = [(name, seconds(job)) for group in groups for name, job in group()]
    print(tabulate(rows, ["job", "CPU seconds"], tablefmt="github", floatfmt=".2g"))
