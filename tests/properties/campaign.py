"""The long run: `python tests/properties/campaign.py --models 20000 --seed 0`.

Model n of a run has the seed `--seed` + n. Most are shallow games; the slower comparisons take one
model in so many. `--only` makes one kind alone.
"""

import argparse
import sys
import time
import traceback
import warnings
from collections import Counter, defaultdict
from pathlib import Path
from pprint import pprint

sys.path[0] = str(Path(__file__).parents[1])

from properties import checks  # noqa: E402
from properties.compare import AGREED  # noqa: E402
from properties.shrink import shrunk  # noqa: E402

ONE_IN = {  # primes, so that each kind gets seeds of every remainder
    "dense": 1999,
    "large_jax": 997,
    "large_exact": 991,
    "largest_game": 401,
    "jax_from_zero": 397,
    "jax": 199,
    "large_game": 197,
    "sharp_game": 211,
    "conversation_jax": 389,
    "rich_jax": 193,
    "conversation_exact": 191,
    "rich_exact": 103,
    "convergence": 101,
    "rich_deep": 97,
    "reply": 59,
    "agents": 53,
    "exact": 29,
    "next_turn": 23,
    "conversation": 13,
    "deep_game": 11,
    "rich_game": 3,
    "game": 1,
}


def shrink(kind, seed, settings):
    """Print the smallest model found that fails with the same kind of error."""
    draw, check = checks.KINDS[kind]

    def failure(model):
        try:
            check(model, seed, **settings)
        except Exception as error:
            return error

    if first := failure(draw(seed)):
        model = shrunk(draw(seed), lambda model: type(failure(model)) is type(first))
        pprint(model, width=100, compact=True, sort_dicts=False)
        print(failure(model))


def run(kind, seed, options):
    quick = kind in ("game", "deep_game", "exact", "rich_deep") and not options.thorough
    settings = {"thorough": False} if quick else {}
    if options.show:
        pprint(checks.KINDS[kind][0](seed), width=100, compact=True, sort_dicts=False)
    try:
        verdict, redrawn = checks.run(kind, seed, **settings)
    except Exception:
        print(f"FAILED: {kind}, seed {seed}\n{traceback.format_exc(limit=-3)}", flush=True)
        if options.shrink:
            shrink(kind, seed, settings)
        return "FAILED", 0
    if verdict != AGREED:
        print(f"{kind}, seed {seed}: {verdict}", flush=True)
    return verdict, redrawn


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", choices=ONE_IN)
    parser.add_argument("--thorough", action="store_true", help="ask more, at more levels")
    parser.add_argument("--show", action="store_true", help="print each model")
    parser.add_argument("--shrink", action="store_true", help="print each failure, made smaller")
    options = parser.parse_args()
    warnings.filterwarnings("error", category=RuntimeWarning, module="grice")

    verdicts, seconds, redrawn = defaultdict(Counter), Counter(), 0
    for seed in range(options.seed, options.seed + options.models):
        kind = options.only or next(kind for kind, n in ONE_IN.items() if (seed + 1) % n == 0)
        start = time.process_time()
        verdict, again = run(kind, seed, options)
        verdicts[kind][verdict] += 1
        redrawn += again
        seconds[kind] += time.process_time() - start
    verdicts["all"], seconds["all"] = sum(verdicts.values(), Counter()), seconds.total()
    for kind, counts in verdicts.items():
        tally = "; ".join(f"{count:,} {verdict}" for verdict, count in counts.most_common())
        print(f"{kind:20}{counts.total():8,} models in {seconds[kind]:6.1f} s: {tally}")
    print(f"{redrawn:,} drawn again, because the rule for ties leaves their answer open")
    return bool(verdicts["all"]["FAILED"])


if __name__ == "__main__":
    sys.exit(main())
