"""Why a hearer believes what he does: Bayes' rule, row by row."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from grice.maths import logspace
from grice.maths.arrays import Array
from grice.maths.axes import Axis, union
from grice.maths.logspace import IMPOSSIBLE, short_of_certain
from grice.maths.product import Product
from grice.probability.dist import Dist
from grice.probability.domain import Domain
from grice.probability.exact import ExactDist
from grice.probability.table import Table
from grice.probability.values import Value
from grice.sheets import Displayable, ExactProbability, Part, Probability, Sheet, label
from grice.sheets.figures import rounded

_ROWS = 16
_RIVALS = 2


class Rivals(NamedTuple):
    """P(utterance | state) for the speaker whom a hearer models, over the two axes given."""

    table: Product
    states: Axis
    options: Axis
    utterances: Domain
    heading: str = "she would say instead"

    def at(self, state: int) -> Array:
        axes = union([[self.states, self.options]])
        return self.table.part({self.states: np.array([state])}, axes).reshape(-1)

    def figure(self, state: int, option: int) -> Probability:
        if not self.table.exact:
            return Probability.from_log(self.at(state)[option])
        entry = self.table.select({self.states: state, self.options: option})
        return ExactProbability(entry.numbers(()).item())

    def without(self, state: int, option: int | None) -> Dist | None:
        """Her choice in a state among the other options; None if she would take none."""
        others = np.arange(self.options.size) != option
        weights = self.table.select({self.states: state}) * Product.of((self.options,), others)
        if weights.exact:
            if weights.vanishes:
                return None
            return ExactDist(self.utterances, weights, self.options, "utterance")
        logs = np.where(others, self.at(state), IMPOSSIBLE)
        if logs.max() == IMPOSSIBLE:
            return None
        return Dist.of(self.utterances, logspace.normalise(logs), "utterance")


@dataclass(frozen=True, repr=False)
class Explanation(Displayable):
    """The `prior`, `likelihood` and `posterior` of each state, after one utterance.

    The posterior is None if the hearer thought the utterance impossible.
    """

    title: str
    utterance: Value
    topic: str
    prior: Dist
    _likelihood: Array
    """Logarithms or, in an array of objects, exact numbers."""
    posterior: Dist | None
    _rivals: Rivals | None = None
    _remarks: tuple[str, ...] = ()

    @property
    def likelihood(self) -> Table:
        """The chance of the utterance in each state."""
        make = Table.of_exact if self._likelihood.dtype == object else Table.from_log
        return make(self._likelihood, **{self.topic: self.prior.domain})

    def instead(self, state: Value) -> Dist | None:
        """What the speaker says in that state when she does not say this; None if nothing."""
        if self._rivals is None:
            return None
        own = self._rivals.utterances.find(self.utterance)
        return self._rivals.without(self.prior.domain.position(state, "a state"), own)

    def sheet(self, limit: int | None = None) -> Sheet:
        prior = self.prior.logs
        posterior = np.full(len(prior), np.nan) if self.posterior is None else self.posterior.logs
        prior, posterior = short_of_certain(prior), short_of_certain(posterior)
        shown, notes = np.flatnonzero((prior != IMPOSSIBLE) | (posterior > IMPOSSIBLE)), []
        if limit is not None and len(shown) > min(limit, _ROWS):
            kept = shown[np.argsort(-posterior[shown], kind="stable")]
            kept = kept[posterior[kept] > IMPOSSIBLE]
            lost = np.setdiff1d(shown, kept)
            lost = lost[np.argsort(-prior[lost], kind="stable")]
            room = min(limit, _ROWS)
            top = kept[: max(room - len(lost), room * 2 // 3)]
            shown = np.concatenate([top, lost[: room - len(top)]])
            notes.append(
                f"Shown, likeliest first: {len(top)} of the {len(kept):,} that stay possible, and "
                f"{len(shown) - len(top)} of the {len(lost):,} that are ruled out."
            )
        columns: tuple[str, ...] = (self.topic, "prior", "likelihood", "posterior")
        columns += (self._rivals.heading,) if self._rivals else ()
        figure = ExactProbability if self._likelihood.dtype == object else Probability.from_log
        rows = zip(
            [self.prior.domain.values[at] for at in shown.tolist()],
            self.prior.figures(shown),
            map(figure, self._likelihood[shown].tolist()),
            ["undefined"] * len(shown) if self.posterior is None else self.posterior.figures(shown),
            map(self._rivals_text, shown.tolist()),
            strict=True,
        )
        return Sheet(self.title, columns, tuple(r[: len(columns)] for r in rows), 1, tuple(notes))

    def parts(self, limit: int | None = None) -> list[Part]:
        return [self.sheet(limit), *self._remarks]

    def _rivals_text(self, state: int) -> str:
        if self._rivals is None:
            return ""
        logs, words = self._rivals.at(state), self._rivals.utterances
        if logs.max() == IMPOSSIBLE:
            return "(she is silent)"
        own = words.find(self.utterance)
        ranked = [at for at in np.argsort(-logs, kind="stable")[: _RIVALS + 2] if at != own]
        texts = [
            f"{label(words.values[at])} ({rounded(self._rivals.figure(state, int(at)))})"
            for at in ranked
            if logs[at] != IMPOSSIBLE
        ]
        return ", ".join(texts[:_RIVALS] + ["…"] * (len(texts) > _RIVALS))
