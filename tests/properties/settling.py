"""`Game.convergence`, against a plain search through the oracle's levels."""

from dataclasses import replace
from math import prod

from properties.compare import AGREED, differ, excuse, tower_for
from properties.oracle import Oracle


def plain_search(agents):
    """The last level that brings anything new, and the period after it; None if there is none."""
    for level in range(len(agents) // 2):
        for period in range(2, level + 2, 2):
            later = range(level + 1, len(agents))
            if not any(differ(agents[n], agents[n - period]) for n in later):
                return level, period
    return None, None


def check_convergence(model, seed):
    """Maximisers repeat exactly, so there the level must be the first. Any claim must be true."""
    model = replace(model, stacked={}, bottom="speaker" if model.speaks(0) else "hearer")
    oracle = Oracle(model)
    found = tower_for(oracle, seed).game.convergence(model.depth // 2 - 1, bottom=model.bottom)

    def table(level):
        told = model.told(level)
        untold = tuple(name for name in model.variables if name not in told)
        return "table", model.known(level) if model.speaks(level) else untold

    agents = [oracle.answer(level, table(level)) for level in range(model.depth + 1)]
    level, period = plain_search(agents)
    later = range(found.level + 1, len(agents)) if found.period else ()
    right = not any(differ(agents[n], agents[n - found.period]) for n in later)
    if model.setting("alpha") is None and level is not None and level < found.checked - 2 * period:
        # What she says in a position of prior 0 is left open, and may be the last thing to change.
        free = [v.size for v in model.variables.values() if not v.derived]
        earliest = found.level == level or len(oracle.prior) < prod(free)
        right = right and earliest and found.period == period
    if right:
        return AGREED
    reasons = filter(None, (excuse(model, n, table(n)) for n in range(2, model.depth + 1, 5)))
    reason = next(reasons, None)
    assert reason, f"{found!r}, but a plain search finds level {level} and period {period}"
    return reason
