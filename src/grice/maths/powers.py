"""exp(power · x) for an array x, as a game needs at every level."""

from functools import cache

import numpy as np

from grice.maths.arrays import Array
from grice.maths.parallel import SMALL, in_blocks

UNDERFLOW = -746
"""The exponential of anything less is 0."""

_OVERFLOW = 710
_STEPS = 256  # rows of the table of exponentials in each unit
_ROUNDER = 1.5 * 2**51 / _STEPS  # adding it rounds a number to half a step


def exponentiate(logs: Array, power: float, top: float, least: float) -> Array:
    """exp(power · (logs − top)). No entry of `logs` is under `least`."""
    if logs.size <= SMALL:
        return np.exp((logs - top) * power if top else logs * power)
    flat, result = logs.reshape(-1), np.empty(logs.size)
    lowest = power * (least - top)

    def work(block: slice) -> None:
        source, part = flat[block] - top if top else flat[block], result[block]
        if lowest > UNDERFLOW or (lowest > -1e9 and share_above(source, UNDERFLOW / power) > 0.5):
            _exp(source, power, part)
        else:  # deep in a tower most entries underflow
            live = np.flatnonzero(source > UNDERFLOW / power)
            part.fill(0)
            part[live] = _exp(source[live], power, np.empty(len(live)))

    in_blocks(work, logs.size, 5)
    return result.reshape(logs.shape)


def share_above(flat: Array, least: float) -> float:
    """About how many of the entries are that large. A prime step samples every row and column."""
    return float(np.mean(flat[::257] >= least))


def _exp(logs: Array, power: float, out: Array) -> Array:
    """NumPy's exponential, unless it would take the numbers one at a time."""
    if not _one_at_a_time():
        return np.exp(np.multiply(logs, power, out=out), out=out)
    return exp_by_table(np.multiply(logs, power / 2, out=out))


def exp_by_table(halves: Array) -> Array:
    """Overwrite each x/2 with exp(x), for −10⁹ < x < 709, in passes that NumPy vectorises.

    With x = step + t and |t| ≤ 2⁻⁹, exp(step) is looked up. The Taylor polynomial of degree 4,
    which misses exp(t) by under 3 · 10⁻¹⁶, is ⅔ · ((s² + ¾)² + s) at s = (1 + t) / 2.
    """
    table, first = _table()
    spare = halves + _ROUNDER
    rows = spare.view(np.int64) - first
    spare -= _ROUNDER + 0.5
    halves -= spare
    np.square(halves, out=spare)
    spare += 0.75
    halves += np.square(spare, out=spare)
    halves *= table.take(rows, mode="clip", out=spare)
    return halves


@cache
def _table() -> tuple[Array, int]:
    """⅔ · exp(step) for every step, and the bits of the first one once it has been rounded."""
    units = np.arange(UNDERFLOW, _OVERFLOW, dtype=float)
    table = np.outer(np.exp(units), np.exp(np.arange(_STEPS) / _STEPS) / 1.5)
    return table.reshape(-1), int(np.float64(_ROUNDER + UNDERFLOW / 2).view(np.int64))


@cache
def _one_at_a_time() -> bool:
    """On x86, NumPy vectorises the float64 exponential only with AVX-512."""
    from numpy.lib.introspect import opt_func_info

    targets = opt_func_info("^exp$", "float64").get("exp", {}).get("dd", {})
    return any(name in targets.get("current", "") for name in ("X86_V3", "AVX2"))
