"""From a model's beliefs and choices to what a participant does: endorse, rate, slide or lapse."""

from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from math import inf, log, pi
from typing import Any

import numpy as np
lazy import jax
lazy from scipy.special import log_ndtr

from grice.errors import GriceError, brief
from grice.maths import logspace
from grice.maths.arrays import Array, blank, constant, exp, is_jax, namespace, stack
from grice.maths.traced import at_edges
from grice.probability.dist import Dist
from grice.probability.domain import Domain, as_list
from grice.probability.numbers import Kind, is_number, number
from grice.probability.table import Table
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
        if self.lapses and self.high - self.low == inf:
            raise GriceError("A lapse lands anywhere on the slider, so both ends must be finite.")

    def scores(self, responses: Array) -> Array:
        """The log density or, at an end, the log probability of each response."""
        at_end, given = (responses == self.low) | (responses == self.high), self._numbers
        inside = score_inside(responses, *given)
        return namespace(inside).where(at_end, score_end(responses, *given), inside)

    def expect(self) -> float:
        """The mean response, which the ends pull away from `mean`."""
        return float(expect_slider(*self._numbers))

    def draw(self, generator: np.random.Generator, size: int) -> Array:
        return draw_slider(generator, *(np.full(size, number) for number in self._numbers))

    @property
    def _numbers(self) -> tuple[Array, ...]:
        return self.mean, self.sd, self.lapse, self.low, self.high

    @property
    def lapses(self) -> bool:
        return bool(is_jax(self.lapse) or self.lapse)


def score_inside(
    responses: Array, mean: Array, sd: Array, lapse: Array, low: Array, high: Array
) -> Array:
    """The log density of responses between the ends of their sliders."""
    xp = namespace(mean, sd, lapse)
    logs = -(((responses - mean) / sd) ** 2) / 2 - xp.log(sd) - log(2 * pi) / 2
    return _mix(logs, -np.log(high - low), lapse) if is_jax(lapse) or np.any(lapse) else logs


def score_end(
    responses: Array, mean: Array, sd: Array, lapse: Array, low: Array, high: Array
) -> Array:
    """The log probability of responses at an end of their sliders."""
    z = np.where(responses == low, 1, -1) * (responses - mean) / sd
    return _log_cdf(z) + namespace(lapse).log1p(-lapse)


def expect_slider(mean: Array, sd: Array, lapse: Array, low: Array, high: Array) -> Array:
    def overshoot(z: Array) -> Array:
        z = np.maximum(z, -40)
        return sd * (z * np.exp(_log_cdf(z)) + np.exp(-z * z / 2) / (2 * pi) ** 0.5)

    stopped = mean + overshoot((low - mean) / sd) - overshoot((mean - high) / sd)
    middle = (np.where(lapse > 0, low, 0) + np.where(lapse > 0, high, 0)) / 2
    return stopped + lapse * (middle - stopped)


def draw_slider(
    generator: np.random.Generator, mean: Array, sd: Array, lapse: Array, low: Array, high: Array
) -> Array:
    responses = np.clip(generator.normal(mean, sd), low, high)
    if lapse.any():
        lapsed = generator.random(len(lapse)) < lapse
        responses[lapsed] = generator.uniform(low[lapsed], high[lapsed])
    return responses


type Prediction = Dist | Slider


def rating(mean: Any, sd: Any, scale: Iterable[Value] | Mapping[Value, float]) -> Dist:
    """A rating: the point of the `scale` nearest to a normal draw around `mean`.

    A scale of words stands at 1, 2, 3 and so on, or where a dict puts each word.

    >>> round(rating(1 + 6 * 0.5, sd=1, scale=range(1, 8)).prob(4), 4)
    0.3829
    >>> round(rating(2, sd=1, scale=["bad", "so-so", "good"]).prob("so-so"), 4)
    0.3829
    """
    domain = Domain.distinct(
        list(scale) if isinstance(scale, Mapping) else scale, "A rating's scale"
    )
    places: Sequence[Any] = list(scale.values()) if isinstance(scale, Mapping) else domain.values
    if not isinstance(scale, Mapping | Set) and not any(map(is_number, places)):
        places = range(1, len(domain) + 1)
    points = stack(places) if all(map(is_number, places)) else np.zeros(0)
    if len(points) < 2 or (not is_jax(points) and not (np.diff(points) > 0).all()):
        raise GriceError(
            "A rating's scale is two or more rising numbers, such as range(1, 8); or words in "
            f"their order; or a dict of words and rising numbers. It is not {brief(scale)}."
        )
    centre = number(mean, Kind.FINITE, "A rating's mean")
    cuts = ((points[1:] + points[:-1]) / 2 - centre) / _noise(sd)
    xp = namespace(cuts)
    # Each interval is measured in the lower tail, mirrored if need be, where nothing cancels.
    mirrored = cuts[:-1] + cuts[1:] > 0
    far = _log_cdf(xp.where(mirrored, -cuts[1:], cuts[:-1]))
    near = _log_cdf(xp.where(mirrored, -cuts[:-1], cuts[1:]))
    inner = near + logspace.log(-xp.expm1(far - near))
    return Dist.of(domain, xp.concatenate([_log_cdf(cuts[:1]), inner, _log_cdf(-cuts[-1:])]))


def with_lapse(prediction: Any, rate: Any, among: Iterable[Value] | None = None) -> Any:
    """A participant who responds at random on some trials: (1 − rate) · P(r) + rate / n.

    She then picks evenly `among` the n responses on offer: by default all of the distribution's
    values, those of probability 0 included. In a `Table`, the responses are the last axis.

    >>> round(with_lapse(Dist({"a": 1, "b": 0}), 0.1).prob("b"), 9)
    0.05
    """
    rate = number(rate, Kind.PROBABILITY, "The lapse rate")
    if isinstance(prediction, Table):
        *_, (name, responses) = prediction.domains.items()
        responses, logs = _lapsed(responses, prediction.log, rate, among)
        return Table.from_log(logs, **prediction.axes | {name: responses.values})
    prediction = as_prediction(prediction)
    if isinstance(prediction, Slider):
        if among is not None:
            raise GriceError("A lapse lands anywhere on a slider, so leave out among=.")
        return replace(prediction, lapse=rate + (1 - rate) * prediction.lapse)
    if among is not None and len(fields := prediction.domain.fields) == 1:
        among = as_list(among, "The responses on offer")
        prediction = prediction if Domain(among).fields else prediction.marginal(str(fields[0]))
    return Dist.of(*_lapsed(prediction.domain, prediction.logs, rate, among))


def _lapsed(
    domain: Domain, logs: Array, rate: Array, among: Iterable[Value] | None
) -> tuple[Domain, Array]:
    """The responses and their log probabilities, along the last axis, with lapses mixed in."""
    if among is None:
        return domain, _mix(logs, -log(len(domain)), rate)
    if not (offered := as_list(among, "The responses on offer")):
        raise GriceError("A lapse needs at least one response to land on.")
    known, (domain, codes) = len(domain), Domain.of([*domain, *offered])
    padding = np.full((*logs.shape[:-1], len(domain) - known), -inf)
    even = logspace.log(np.bincount(codes[known:], minlength=len(domain)) / len(offered))
    return domain, _mix(namespace(logs).concatenate([logs, padding], axis=-1), even, rate)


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
    weights = stack([yes, 1 - yes])
    return Dist.of(YES_OR_NO, at_edges(logspace.log(weights), [weights]))


def _mix(logs: Array, others: Array, share: Array) -> Array:
    """log((1 − share) · exp(logs) + share · exp(others))"""
    if (xp := namespace(logs, others, share)) is np:
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.logaddexp(logs + np.log1p(-share), others + np.log(share))
    kept, added = logs + logspace.log(1 - share), others + logspace.log(share)
    top = logspace.finite(constant(xp.maximum(kept, added)))
    return at_edges(top + logspace.log(exp(kept - top) + exp(added - top)), [share, 1 - share])


def _noise(sd: object) -> Array:
    checked = number(sd, Kind.FINITE, "sd")
    if not is_jax(checked) and checked <= 0:
        raise GriceError(f"sd is {checked:g}, but must be above 0.")
    return blank(checked, checked <= 0) if is_jax(checked) else checked


def _log_cdf(z: Array) -> Array:
    """log Φ(z)"""
    if is_jax(z):
        return jax.scipy.special.log_ndtr(z)
    return log_ndtr(z)
