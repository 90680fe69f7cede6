"""How close a belief is to the truth."""

from typing import Any

from grice.maths.arrays import namespace, scalar
from grice.maths.decision import brier
from grice.probability.dist import Dist
from grice.probability.values import Value


def log_accuracy(belief: Dist, truth: Value) -> Any:
    """log P(truth): 0 at best, and −∞ if the belief rules the truth out."""
    return belief.score(truth)


def brier_accuracy(belief: Dist, truth: Value) -> Any:
    """−Σ_x (P(x) − [x = truth])²: 0 at best and −2 at worst (Brier's score, negated).

    >>> brier_accuracy(Dist(["rain", "sun"]), "rain")
    -0.5
    """
    xp = namespace(belief.logs)
    return scalar(brier(xp.exp(belief.score(truth)), xp.exp(2 * belief.logs).sum()))
