"""A probability distribution over finitely many values."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import islice
from math import exp, isclose, log, pi
from operator import itemgetter
from typing import Any

import numpy as np
lazy from pandas import DataFrame

from grice.errors import GriceError, ZeroProbabilityError, brief, listed
from grice.maths import logspace
from grice.maths.arrays import Array, blank, is_jax, namespace, runs_in, scalar, stack
from grice.maths.arrays import exp as exponential
from grice.maths.decision import expectation
from grice.maths.groups import Segments
from grice.maths.logspace import IMPOSSIBLE
from grice.maths.numbers import logarithms
from grice.maths.traced import at_edges
from grice.probability.domain import Domain, as_list, form
from grice.probability.events import Event, check_absent, covered, names_several
from grice.probability.functions import ask
from grice.probability.numbers import Kind, number, vector
from grice.probability.values import Value, freeze_all, key
from grice.sheets import Displayable, Sheet
from grice.sheets.figures import probabilities
lazy from grice.probability.exact import ExactDist
lazy from grice.sheets.data import data_frame

type Weighted = Mapping[Any, Any] | Iterable[Any]
"""A `Dist`, a dict of weights, or a list of equally likely values."""

type Question = str | Callable[[Value], Any]
"""The name of a field, or a function of the value."""

_ROUNDING = 1e-12  # probabilities that differ by a smaller share than this are equal
_BINS = 1e6 / pi  # irrational, so that no simple fraction lies on the edge between two bins


class Dist(Displayable):
    """A probability distribution: `Dist({"rain": 2, "sun": 8})`, `Dist(values, weights)`, or
    `Dist(values)` for indifference. A value that is listed twice gets both its weights.

    Distributions are equal if they give the same values the same probabilities, up to rounding.

    >>> die = Dist([1, 2, 3, 4, 5, 6])
    >>> round(die.given(lambda n: n > 2).prob({1, 3}), 9)
    0.25
    """

    domain: Domain
    """The values, with those that have been ruled out."""
    weights: Array = None
    """The weights as they were given, exact if they were; None if only `logs` are known."""
    _names: Sequence[str] = ("value",)
    _declared = False
    _inferred = False

    def __init__(self, values: Weighted, weights: Iterable[Any] | None = None) -> None:
        if type(values) is not list:
            if isinstance(values, Dist) and weights is None:
                values._copy_to(self)
                return
            values, weights = _values_and_weights(values, weights)
        listed = as_list(values, "A distribution's values")
        if not listed:
            raise GriceError("A distribution needs at least one value.")
        self.domain = Domain.unique(listed)
        distinct = len(self.domain.values) == len(listed)
        if weights is None and distinct:
            self.weights, self.logs = _even(len(listed))
            self.support = self.domain.values
            return
        given = np.ones(len(listed)) if weights is None else _weights(listed, weights)
        if not distinct:
            given = Segments(Domain.of(listed)[1], len(self.domain)).sum(given)
        self.weights = given
        if is_jax(given):  # it must not outlast this trace
            self.logs = at_edges(self.logs, [given])
        elif runs_in(given):  # a claim's parameters make no floats
            self.__class__ = ExactDist

    def _copy_to(self, copy: Dist) -> None:
        copy.domain, copy.logs, copy.weights = self.domain, self.logs, self.weights

    @cached_property
    def logs(self) -> Array:
        """The log probability of each value."""
        return logspace.normalise(logarithms(self.weights))

    @staticmethod
    def of(domain: Domain, logs: Array, *names: str, declared: bool = False) -> Dist:
        """A distribution from log probabilities that are already normalised."""
        dist = Dist.__new__(Dist)
        dist.domain, dist.logs, dist._declared = domain, logs, declared
        dist._names = names or Dist._names
        return dist

    @staticmethod
    def pooled(values: Sequence[Value], logs: Array) -> Dist:
        """A distribution from values, which may repeat, and their log weights."""
        domain, codes = Domain.of(freeze_all(values))
        dist = Dist.of(domain, _pool(logs, codes, len(domain)))
        dist._inferred = True
        return dist

    def updated(self, logs: Array) -> Dist:
        """A posterior over the same values. It takes any other word for a misspelling."""
        return Dist.of(self.domain, logs, "state", declared=not self._inferred)

    def prob(self, event: Event) -> Any:
        """The probability of a value, a set or list of values, a partial record or a predicate."""
        try:
            score = self._scores.get(event)
        except TypeError:
            score = None
        if score is not None:
            return exp(score)
        score = self._score(event)
        return exp(score) if type(score) is float else exponential(score)

    def score(self, value: Value) -> Any:
        """The log probability of one value: −∞ if it is impossible."""
        try:
            score = self._scores.get(value)
        except TypeError:
            score = None
        return self._score(value, one=True) if score is None else score

    def given(self, event: Event) -> Dist:
        """Bayesian conditioning: P(x | E) ∝ P(x) · [x ∈ E]."""
        logs = logspace.condition(self.logs, logspace.indicator(self._covered(event)))
        if logspace.vanishes(logs):
            raise ZeroProbabilityError(f"Cannot condition on {brief(event)}: its probability is 0.")
        return self._with(logs)

    def jeffrey(self, event: Event, probability: Any) -> Dist:
        """Jeffrey conditioning: P'(x) = p · P(x | E) + (1 − p) · P(x | not E)."""
        probability = number(probability, Kind.PROBABILITY, "The new probability")
        sides = Segments(self._covered(event).astype(np.intp), 2)
        shares = logspace.log(namespace(probability).asarray([1 - probability, probability]))
        if not is_jax(self.logs) and not is_jax(shares):
            stranded = (sides.max(self.logs) == IMPOSSIBLE) & (shares != IMPOSSIBLE)
            if stranded.any():
                raise ZeroProbabilityError(
                    f"Cannot give {brief(event)} probability {probability:g}: "
                    f"it is {'impossible' if stranded[1] else 'certain'}."
                )
        return self._with(logspace.normalise(self.logs, sides) + sides.spread(shares))

    def marginal(self, *questions: Question) -> Dist:
        """The distribution of a field or a function; of a tuple, if there are several."""
        try:
            return self._marginals[questions]
        except KeyError, TypeError:
            pass
        if len(questions) == 1 and isinstance(questions[0], list | tuple):
            questions = tuple(questions[0])
        if not questions:
            raise GriceError("Say which marginal you want: a field's name, or a function.")
        marginal = self._marginal(questions)
        if all(isinstance(question, str) for question in questions):
            self._marginals[questions] = marginal
        return marginal

    def expect(self, quantity: Question | None = None) -> Any:
        """The expectation of a function or a field, or of the value itself: Σ P(x) · f(x)."""
        if isinstance(quantity, str):
            return self.marginal(quantity).expect()
        if quantity is None and len(self.domain.fields) == 1:
            return self.marginal(itemgetter(self.domain.fields[0])).expect()
        values = self.support
        numbers = values if quantity is None else ask(quantity, values, self.domain.fields)
        return self._mean(numbers, lambda at: f"The quantity at {brief(values[at])}")

    def _mean(self, numbers: Sequence[Any], entry: Callable[[int], str]) -> Any:
        return scalar(self._defined(self.average(vector(numbers, Kind.UTILITY, entry)[None])[0]))

    def entropy(self) -> Any:
        """−Σ P(x) · log P(x), in nats."""
        logs = logspace.finite(self.logs[self.possible])
        return scalar(self._defined(0.0 - self.average(logs[None])[0]))

    def kl(self, other: Weighted) -> Any:
        """The Kullback–Leibler divergence Σ P(x) · log(P(x) / Q(x)), in nats, with `other` as Q.

        It is ∞ if `other` rules out a value that is possible here.
        """
        rival = as_dist(other, "kl")
        places = [rival.domain.find(value) for value in self.support]
        scores = [
            rival.score(value) if at is None else rival.logs[at]
            for value, at in zip(self.support, places, strict=True)
        ]
        ratios = stack(scores) - logspace.finite(self.logs[self.possible])
        divergence = 0.0 - self.average(ratios[None])[0]
        divergence = namespace(divergence).where(divergence < 0, 0.0, divergence)
        return scalar(rival._defined(self._defined(divergence)))

    def mode(self) -> Value:
        """The likeliest value. A tie raises."""
        modes = self._modes()
        if len(modes) > 1:
            raise GriceError(
                f"There is no one mode: {listed(modes)} are equally likely. If any of them will "
                "do, write max(dist, key=dist.prob)."
            )
        return modes[0]

    def _modes(self) -> list[Value]:
        if is_jax(self.logs):
            raise GriceError("A distribution that JAX is tracing has no mode. Use prob or expect.")
        best = self.logs.max() - _ROUNDING
        return [value for value, score in self.outcomes if score >= best]

    def average(self, rows: Array) -> Array:
        """The expectation of each row of an array that has a column for each possible value."""
        if rows.shape[1] == 1:
            return rows[:, 0]
        return expectation(*self._chances, rows)

    def items(self) -> list[tuple[Value, Any]]:
        """The possible values and their probabilities."""
        logs = self._defined(self.logs[self.possible])
        chances = exponential(logs)
        numbers = list(chances) if is_jax(logs) else chances.tolist()
        return list(zip(self.support, numbers, strict=True))

    @cached_property
    def support(self) -> tuple[Value, ...]:
        """The possible values, however unlikely. Under JAX tracing, all values."""
        return tuple([value for value, _ in self.outcomes])

    @cached_property
    def outcomes(self) -> tuple[tuple[Value, Array], ...]:
        """The possible values and their log probabilities."""
        if is_jax(self.logs):
            return tuple(zip(self.domain, self.logs, strict=True))
        scores = self.logs.tolist()
        pairs = zip(self.domain.values, scores, strict=True)
        return tuple([p for p in pairs if p[1] != IMPOSSIBLE] if IMPOSSIBLE in scores else pairs)

    def __iter__(self) -> Iterator[Value]:
        return iter(self.support)

    def __len__(self) -> int:
        return len(self.support)

    def __contains__(self, value: object) -> bool:
        return bool(self.score(value) != IMPOSSIBLE)

    def __getitem__(self, value: Value) -> Any:
        return self.prob(value)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Dist):
            return NotImplemented
        if self is other or is_jax(self.logs) or is_jax(other.logs):
            return self is other
        if self._binned != other._binned:
            return False
        theirs = {key(value): score for value, score in other.outcomes}
        return all(
            isclose(score, theirs[key(value)], rel_tol=1e-15, abs_tol=_ROUNDING)
            for value, score in self.outcomes
        )

    def __hash__(self) -> int:
        return object.__hash__(self) if is_jax(self.logs) else hash(self._binned)

    @cached_property
    def _binned(self) -> frozenset[tuple[Hashable, int]]:
        """The possible values, with their probabilities so coarse that rounding hardly shows."""
        return frozenset([(key(v), round(exp(score) * _BINS)) for v, score in self.outcomes])

    def sheet(self, limit: int | None = None) -> Sheet:
        """An export lists every value. A display lists the possible ones, or the likeliest."""
        if is_jax(self.logs):
            return Sheet(f"A traced distribution over {len(self.logs)} values", (), (), 0)
        shown, notes = np.arange(len(self.logs)), []
        if limit is not None:
            shown = np.flatnonzero(self.logs != IMPOSSIBLE)
            if len(shown) > limit:
                notes.append(f"The {limit:,} likeliest of {len(shown):,} possible values.")
                shown = shown[np.argsort(-self.logs[shown], kind="stable")[:limit]]
        names, labels = self._labels(shown)
        figures = self.figures(shown)
        rows = tuple([(*label, figure) for label, figure in zip(labels, figures, strict=True)])
        return Sheet("", (*names, "probability"), rows, len(names), tuple(notes))

    def to_pandas(self) -> DataFrame:
        """A DataFrame with the probability of every value, indexed by the values."""
        names, labels = self._labels(np.arange(len(self.logs)))
        columns = [[label[n] for label in labels] for n in range(len(names))]
        return data_frame((*names, "probability"), [*columns, self._probabilities()], len(names))

    def figures(self, positions: Array) -> Sequence[float]:
        """The probabilities at some positions, for a sheet."""
        logs = logspace.short_of_certain(self.logs)[positions]
        return probabilities(logs.tolist())

    def _probabilities(self) -> Array:
        return np.exp(self.logs)

    def _labels(self, positions: Array) -> tuple[Sequence[object], list[Sequence[Value]]]:
        values = [self.domain.values[at] for at in positions.tolist()]
        if fields := self.domain.uniform_fields:
            return fields, [tuple([record[name] for name in fields]) for record in values]
        names = self._names
        return names, values if len(names) > 1 else list(zip(values))

    @cached_property
    def possible(self) -> Array:
        """For each value of the domain, whether it is in the support."""
        return np.ones(len(self.logs), bool) if is_jax(self.logs) else self.logs != IMPOSSIBLE

    @cached_property
    def _chances(self) -> tuple[Array, Array]:
        """The probabilities of the support, and which are positive: all, unless JAX traces them."""
        logs = self.logs[self.possible]
        return exponential(logs), logs != IMPOSSIBLE

    @cached_property
    def _scores(self) -> dict[Hashable, float]:
        """Each value's log probability, for the questions that agents ask millions of times."""
        logs = self.logs
        return {} if is_jax(logs) else dict(zip(self.domain.keys, logs.tolist(), strict=True))

    @cached_property
    def _marginals(self) -> dict[tuple[Question, ...], Dist]:
        return {}

    def _with(self, logs: Array) -> Dist:
        return Dist.of(self.domain, logs, *self._names, declared=self._declared)

    def _defined(self, result: Array) -> Array:
        """Under JAX tracing a distribution may turn out to have no weight: its figures are NaN."""
        return blank(result, self.logs.max() == IMPOSSIBLE) if is_jax(self.logs) else result

    def _covered(self, event: Event) -> Array:
        return covered(self.domain, event, self.possible, declared=self._declared)

    def _score(self, event: Event, *, one: bool = False) -> Array:
        kind = form(event)
        worded = self._declared and (kind is str or (type(kind) is tuple and str in kind))
        if self._scores and not worded and kind in self.domain.plain_forms:
            return self._scores.get(event, IMPOSSIBLE)
        position = None if isinstance(event, list) and not one else self.domain.find(event)
        if position is not None:
            return self._at(position)
        if one and (callable(event) or names_several(self.domain, event)):
            raise GriceError(f"score takes one value, not {brief(event)}. For an event, use prob.")
        if self.domain.fields or not one:
            return self._share(self._covered(event))
        check_absent(self.domain, event, declared=self._declared)
        return self._nothing()

    def _nothing(self) -> Array:
        return self._defined(IMPOSSIBLE)

    def _at(self, position: int) -> Array:
        return scalar(self._defined(self.logs[position]))

    def _share(self, inside: Array) -> Array:
        return share(self.logs, inside) if inside.any() else self._nothing()

    def _marginal(self, questions: Sequence[Question]) -> Dist:
        columns = [self._answers(question) for question in questions]
        domain, codes = columns[0]
        reached = np.logical_and.reduce([codes >= 0 for _, codes in columns])
        if len(columns) > 1:
            answers = [[domain.values[at] for at in codes[reached]] for domain, codes in columns]
            domain, codes = Domain.of(list(zip(*answers, strict=True)))
        else:
            codes = codes[reached]
        named = all(isinstance(question, str) for question in questions)
        names = [getattr(question, "__name__", str(question)) for question in questions]
        names = names if named or all(map(str.isidentifier, names)) else []
        return self._pooled(domain, reached, codes, *names, declared=self._declared and named)

    def _pooled(
        self, domain: Domain, reached: Array, codes: Array, *names: str, declared: bool
    ) -> Dist:
        logs = _pool(self.logs[reached], codes, len(domain))
        return Dist.of(domain, logs, *names, declared=declared)

    def _relabelled(self, domain: Domain) -> Dist:
        return Dist.of(domain, self.logs, declared=True)

    def _answers(self, question: Question) -> tuple[Domain, Array]:
        """The answers, and each value's position among them; −1 where it was not asked."""
        if not callable(question):
            return self.domain.column(question)
        domain, asked = Domain.of(freeze_all(ask(question, self.support, self.domain.fields)))
        codes = np.full(len(self.possible), -1)
        codes[self.possible] = asked
        return domain, codes


def as_dist(values: Weighted, what: str) -> Dist:
    """A `Dist` from any of its spellings; an error says what it was for."""
    if isinstance(values, Dist):
        return values
    try:
        return Dist(values)
    except GriceError as error:
        raise GriceError(f"{what}: {error}") from None


def _values_and_weights(values: Any, weights: Any) -> tuple[Any, Any]:
    """Take a dict of weights apart."""
    if hasattr(values, "items"):
        if type(getattr(values, "index", None)).__name__ == "RangeIndex":
            raise GriceError(
                "A Series without labels could hold values or weights. Give list(series) for "
                "values, or series.to_dict() for weights."
            )
        if weights is not None:
            raise GriceError("Give weights either in a dict or as a list, not both.")
        if type(values) is dict:
            return list(values), list(values.values())
        pairs = list(values.items())
        return [value for value, _ in pairs], [weight for _, weight in pairs]
    if isinstance(values, set | frozenset) and weights is not None:
        raise GriceError("A set has no order for weights to follow. Give a dict of weights.")
    return values, weights


@lru_cache(maxsize=64)
def _even(count: int) -> tuple[Array, Array]:
    return np.broadcast_to(1.0, count), np.broadcast_to(0.0 - log(count), count)


def _weights(values: Sequence[Value], weights: Iterable[Any]) -> Array:
    if isinstance(weights, list):
        numbers = weights
    elif type(weights) is np.ndarray and weights.ndim == 1:
        numbers = weights.tolist()
    elif isinstance(weights, Mapping):
        raise GriceError("Give a dict of weights alone, as in Dist({'rain': 2, 'sun': 8}).")
    else:
        numbers = list(islice(weights, len(values) + 1)) if isinstance(weights, Iterable) else []
    if len(numbers) != len(values):
        raise GriceError(f"{len(values)} values need {len(values)} weights, not {brief(weights)}.")
    array = vector(
        numbers, Kind.WEIGHT, lambda at: f"The weight of {brief(values[at])}", exact=True
    )
    if not is_jax(array) and not np.count_nonzero(array):
        raise GriceError("Every weight is 0; at least one must be positive.")
    return array


def share(logs: Array, inside: Array) -> Array:
    """The log probability of some entries: exactly 0 if the others are impossible."""
    sides = Segments(inside.reshape(-1).astype(np.intp), 2)
    scores = logspace.normalise(logspace.logsumexp(logs.reshape(-1), sides))
    return scalar(blank(scores[1], scores.max() == IMPOSSIBLE))


def _pool(logs: Array, codes: Array, count: int) -> Array:
    """Add up the weights that share a code, and normalise. Codes are in order of first use."""
    if count < len(codes):
        logs = logspace.logsumexp(logs, Segments(codes, count))
    return logspace.normalise(logs)
