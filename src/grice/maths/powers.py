"""exp(power · x) for an array x, as a game needs at every level."""

import numpy as np

from grice.maths.arrays import Array
from grice.maths.parallel import BLOCK, in_parallel, slices

_UNDERFLOW = -746.0


def exponentiate(logs: Array, power: float, top: float) -> Array:
    """exp(power · (logs − top))."""
    if 4 * logs.size <= BLOCK:
        return np.exp((logs - top) * power if top else logs * power)
    flat, result = logs.reshape(-1), np.empty(logs.size)

    def work(block: slice) -> None:
        part = np.multiply(flat[block] - top if top else flat[block], power, out=result[block])
        if np.mean(part[::64] > _UNDERFLOW) > 0.5:
            np.exp(part, out=part)
        else:  # deep in a tower most entries underflow, which is exp's slowest case
            live = np.flatnonzero(part > _UNDERFLOW)
            values = np.exp(part[live])
            part.fill(0)
            part[live] = values

    in_parallel(work, slices(logs.size, max(2 * logs.size, BLOCK + 1)))
    return result.reshape(logs.shape)
