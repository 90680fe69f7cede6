"""From a model's beliefs and choices to what a participant does: endorse, rate, slide or lapse."""

import sys
from collections.abc import Iterable
from dataclasses import dataclass, replace
from math import inf, log, pi
from typing import Any, TypeAlias

import numpy as np

from grice.errors import GriceError, brief
from grice.maths import logspace
from grice.maths.arrays import Array, is_jax, namespace, stack
from grice.probability.dist import Dist
from grice.probability.domain import Domain, as_list
from grice.probability.numbers import Kind, is_number, number
from grice.probability.values import Value

YES_OR_NO = Domain((True, False))
_ROUNDING = 1e-12


@dataclass(frozen=True)
class Slider:
    """A response from `low` to `high`: normal around `mean`, and at the end that it overshoots.

    The ends have the probability of the tails beyond them, and other points the normal density.
    Either end may be infinite.
    """

    mean: Any
    sd: Any
    low: float = 0.0
    high: float = 1.0
    lapse: Any = 0.0
    """The share of responses that are uniform from `low` to `high`."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "mean", number(self.mean, Kind.FINITE, "A slider's mean"))
        object.__setattr__(self, "sd", _noise(self.sd))
        object.__setattr__(self, "lapse", number(self.lapse, Kind.PROBABILITY, "The lapse rate"))
        if not self.low < self.high:
            raise GriceError(f"A slider's low end, {self.low}, must be below its high end.")
        if self._lapses and self.high - self.low == inf:
            raise GriceError("A lapse lands anywhere on the slider, so both ends must be finite.")

    def scores(self, responses: Array) -> Array:
        """The log density or, at an end, the log probability of each response."""
        xp = namespace(self.mean, self.sd, self.lapse)
        z = (responses - self.mean) / self.sd
        logs = -(z**2 + log(2 * pi)) / 2 - xp.log(self.sd)
        side = 1.0 * (responses == self.low) - (responses == self.high)
        if side.any():
            logs = xp.where(side == 0, logs, _log_cdf(side * z))
        if self._lapses:
            even = np.where(side == 0, -log(self.high - self.low), -inf)
            logs = _mix(logs, even, self.lapse)
        return logs

    def expect(self) -> float:
        """The mean response, which the ends pull away from `mean`."""

        def overshoot(z: float) -> float:
            density = np.exp(-z * z / 2) / (2 * pi) ** 0.5
            return 0.0 if z == -inf else float(self.sd * (z * np.exp(_log_cdf(z)) + density))

        below, above = (self.low - self.mean) / self.sd, (self.mean - self.high) / self.sd
        mean = self.mean + overshoot(below) - overshoot(above)
        return float(mean + self.lapse * ((self.low + self.high) / 2 - mean if self._lapses else 0))

    def draw(self, generator: np.random.Generator, size: int) -> Array:
        responses = generator.normal(self.mean, self.sd, size).clip(self.low, self.high)
        if self._lapses:
            lapsed = generator.random(size) < self.lapse
            responses[lapsed] = generator.uniform(self.low, self.high, lapsed.sum())
        return responses

    @property
    def _lapses(self) -> bool:
        return bool(is_jax(self.lapse) or self.lapse)


Prediction: TypeAlias = Dist | Slider


def rating(mean: Any, sd: Any, scale: Iterable[float]) -> Dist:
    """A rating: the point of the `scale` nearest to a normal draw around `mean`.

    >>> round(rating(1 + 6 * 0.5, sd=1, scale=range(1, 8)).prob(4), 4)
    0.3829
    """
    domain = Domain.distinct(scale, "A rating's scale")
    if len(domain) < 2 or not all(map(is_number, domain)) or min(np.diff(domain.values)) <= 0:
        raise GriceError(
            f"A rating's scale is two or more rising numbers, such as range(1, 8), not "
            f"{brief(list(domain))}."
        )
    points = np.array(domain.values, float)
    centre = number(mean, Kind.FINITE, "A rating's mean")
    cuts = ((points[1:] + points[:-1]) / 2 - centre) / _noise(sd)
    xp = namespace(cuts)
    # Each interval is measured in the lower tail, mirrored if need be, where nothing cancels.
    mirrored = cuts[:-1] + cuts[1:] > 0
    far = _log_cdf(xp.where(mirrored, -cuts[1:], cuts[:-1]))
    near = _log_cdf(xp.where(mirrored, -cuts[:-1], cuts[1:]))
    inner = near + logspace.log(-xp.expm1(far - near))
    return Dist.of(domain, xp.concatenate([_log_cdf(cuts[:1]), inner, _log_cdf(-cuts[-1:])]))


def with_lapse(prediction: Any, rate: Any, among: Iterable[Value] | None = None) -> Prediction:
    """A participant who responds at random on some trials: (1 − rate) · P(r) + rate / n.

    She then picks evenly `among` the n responses on offer: by default all of the distribution's
    values, those of probability 0 included.

    >>> round(with_lapse(Dist({"a": 1, "b": 0}), 0.1).prob("b"), 9)
    0.05
    """
    rate = number(rate, Kind.PROBABILITY, "The lapse rate")
    prediction = as_prediction(prediction)
    if isinstance(prediction, Slider):
        if among is not None:
            raise GriceError("A lapse lands anywhere on a slider, so leave out among=.")
        return replace(prediction, lapse=rate + (1 - rate) * prediction.lapse)
    if among is None:
        even = np.full(len(prediction.domain), -log(len(prediction.domain)))
        return Dist.of(prediction.domain, _mix(prediction.logs, even, rate))
    offered = as_list(among, "The responses on offer")
    if not offered:
        raise GriceError("A lapse needs at least one response to land on.")
    if len(fields := prediction.domain.fields) == 1 and not Domain(offered).fields:
        prediction = prediction.marginal(str(fields[0]))
    domain, codes = Domain.of([*prediction.domain, *offered])
    known, xp = len(prediction.domain), namespace(prediction.logs)
    logs = xp.concatenate([prediction.logs, np.full(len(domain) - known, -inf)])
    even = logspace.log(np.bincount(codes[known:], minlength=len(domain)) / len(offered))
    return Dist.of(domain, _mix(logs, even, rate))


def as_prediction(answer: object) -> Prediction:
    """What a model says of one condition. A number is the probability of a yes."""
    if isinstance(answer, Dist | Slider):
        return answer
    if not is_number(answer):
        raise GriceError(
            "For each condition the model must give a Dist over the responses, the probability "
            f"of a yes, or a Slider, not {brief(answer)}."
        )
    if isinstance(answer, float) and 1 < answer < 1 + _ROUNDING:
        answer = 1.0
    try:
        yes = number(answer, Kind.PROBABILITY, "The probability of a yes")
    except GriceError as error:
        raise GriceError(f"{error} For other numbers, use rating(...) or Slider(...).") from None
    return Dist.of(YES_OR_NO, logspace.log(stack([yes, 1 - yes])))


def _mix(logs: Array, others: Array, share: Array) -> Array:
    """log((1 − share) · exp(logs) + share · exp(others))"""
    parts = [logs + logspace.log(1 - share), others + logspace.log(share)]
    return logspace.logsumexp(namespace(*parts).stack(parts, axis=-1))[..., 0]


def _noise(sd: object) -> Array:
    checked = number(sd, Kind.FINITE, "sd")
    if not is_jax(checked) and checked <= 0:
        raise GriceError(f"sd is {checked:g}, but must be above 0.")
    return checked


def _log_cdf(z: Array) -> Array:
    """log Φ(z)"""
    if is_jax(z):
        return sys.modules["jax"].scipy.special.log_ndtr(z)
    from scipy.special import log_ndtr

    return log_ndtr(z)
