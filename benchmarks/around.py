"""Time what users pay around the arithmetic, in CPU time: `python around.py [SIDE]`.

The first table follows one Boolean game. The second has other calls at two sizes, so that any that
grows faster than its input shows.
"""

import subprocess
import sys
import tempfile
import time
from math import isqrt
from pathlib import Path
from statistics import median

import numpy as np
from grice import Dist, Game, Table, World, sweep
from grice.cli.truth_table import read_truth_table
from grice.fitting import Trials
from tabulate import tabulate

import inputs

IMPORT = "import time, numpy; t = time.process_time(); import grice; print(time.process_time() - t)"


def steps(side: int, seed: int) -> dict[str, float]:
    """The seconds that each step takes, on a new game."""
    arrays, labels = inputs.boolean(np.random.default_rng(seed), side, side), range(side)
    seconds = {
        "import, after NumPy": float(subprocess.check_output([sys.executable, "-c", IMPORT]))
    }

    def timed(name, step):
        start = time.process_time()
        result = step()
        seconds[name] = time.process_time() - start
        return result

    def declare():
        meanings = Table(arrays["meaning"], utterance=labels, state=labels)
        return Game(Dist(labels, arrays["prior"]), meanings, alpha=1.5, cost=arrays["cost"])

    def tabulate_function():
        return Game(labels, lambda utterance, state: state >= utterance, utterances=labels)

    timed("declaring it with a function", tabulate_function)
    game = timed("declaring it with a Table", declare)
    timed("the first learn at L1, with a marginal", lambda: game.L(1).learn(1).marginal("state"))
    hearer = timed("replace", lambda: game.replace(alpha=2)).L(1)
    timed("that learn at the new α", lambda: hearer.learn(1).marginal("state"))
    belief = timed("another learn, with a marginal", lambda: hearer.learn(2).marginal("state"))
    timed("printing that belief", lambda: str(belief))
    timed("printing the hearer", lambda: str(hearer))
    return seconds


def calls(count: int, folder: Path) -> dict[str, float]:
    """The seconds that each call takes on so many values, cells, points or rows."""
    labels, weights = range(isqrt(count)), np.random.default_rng(0).random(count)
    square = weights[: len(labels) ** 2].reshape(len(labels), -1)
    degrees = {word: dict(enumerate(row)) for word, row in enumerate(square.tolist())}
    pairs, rows = [divmod(n, 100) for n in range(count)], square.tolist()
    whole, half = (Dist(map(frozenset, zip(range(n)))) for n in (count, count // 2))
    hearer = Game(labels, degrees, alpha=2).L(1)
    Table(square, utterance=labels, state=labels).to_csv(folder / "truth.csv")
    (folder / "trials.csv").write_text("who,said\n" + "".join(f"p{a},w{b}\n" for a, b in pairs))
    jobs = {
        "a Dist of pairs": lambda: Dist(pairs, weights),
        "kl, with half the values absent": lambda: whole.kl(half),
        "a Table from lists": lambda: Table(rows, utterance=labels, state=labels),
        "a Game from dicts of degrees": lambda: Game(labels, degrees),
        "a World with a function of two variables": lambda: World(
            a=labels, b=labels, c=lambda a, b: a + b
        ),
        "a hearer's to_csv": hearer.to_csv,
        "to_markdown": hearer.to_markdown,
        "to_latex": hearer.to_latex,
        "reading a graded truth table": lambda: read_truth_table(folder / "truth.csv"),
        "reading trials": lambda: Trials(folder / "trials.csv", response="said"),
        "sweep, beside its function": lambda: sweep(
            lambda a, b: a, {"a": labels, "b": labels}, progress=False
        ),
    }
    seconds = {}
    for name, job in jobs.items():
        start = time.process_time()
        job()
        seconds[name] = time.process_time() - start
    return seconds


if __name__ == "__main__":
    runs = [steps(int(sys.argv[1]) if sys.argv[1:] else 2000, seed) for seed in range(5)]
    rows = [(name, 1000 * median(run[name] for run in runs)) for name in runs[0]]
    print(tabulate(rows, ["step", "ms"], tablefmt="github", floatfmt=".3g"), end="\n\n")
    with tempfile.TemporaryDirectory() as folder:
        _, small, large = (calls(count, Path(folder)) for count in (100, 10_000, 1_000_000))
    rows = [(name, 1000 * small[name], 1000 * large[name]) for name in small]
    print(tabulate(rows, ["call", "10,000, ms", "1,000,000, ms"], "github", floatfmt=",.0f"))
