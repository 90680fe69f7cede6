"""The long run: `python tests/properties/campaign.py --models 100000 --seed 0`.

Model n of a run has the seed `--seed` + n. Most are compared as games, at the usual thresholds or
at lowered ones; the slower comparisons take one model in so many. `--only` makes one kind alone.
"""

import argparse
import sys
import time
import traceback
import warnings
from collections import Counter, defaultdict
from functools import partial
from pathlib import Path

sys.path[0] = str(Path(__file__).parents[1])

from properties import checks  # noqa: E402

ONE_IN = {  # primes, so that each kind gets seeds of every remainder
    "dense": 19997,
    "jax": 9973,
    "large_jax": 9967,
    "deep_agents": 4993,
    "large_deep_game": 2999,
    "deep_game": 701,
    "convergence": 251,
    "agents": 53,
    "large_game": 11,
    "game": 1,
    "layout": 1,  # only on request: it is no model
}


def run(kind, seed, thorough):
    check = getattr(checks, kind)
    if kind in ("game", "large_game"):
        check = partial(check, thorough=thorough)
    try:
        return check(seed)
    except Exception:
        print(f"FAILED: {kind}, seed {seed}\n{traceback.format_exc(limit=-3)}", flush=True)
        return "FAILED"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", choices=ONE_IN)
    parser.add_argument("--thorough", action="store_true", help="ask more, at every level")
    options = parser.parse_args()
    warnings.filterwarnings("error", category=RuntimeWarning, module="grice")

    verdicts, seconds = defaultdict(Counter), Counter()
    for seed in range(options.seed, options.seed + options.models):
        kind = options.only or next(kind for kind, n in ONE_IN.items() if (seed + 1) % n == 0)
        start = time.process_time()
        verdicts[kind][run(kind, seed, options.thorough)] += 1
        seconds[kind] += time.process_time() - start
    verdicts["all"], seconds["all"] = sum(verdicts.values(), Counter()), seconds.total()
    for kind, counts in verdicts.items():
        tally = ", ".join(f"{count:,} {verdict}" for verdict, count in counts.most_common())
        print(f"{kind:16}{counts.total():8,} models in {seconds[kind]:6.1f} s: {tally}")
    return bool(verdicts["all"]["FAILED"])


if __name__ == "__main__":
    sys.exit(main())
