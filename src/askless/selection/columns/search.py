"""One forward search for the columns that carry some labels."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np
from sklearn.base import BaseEstimator, clone

from askless.models.classical.logistic.fit import LogisticFit, contrasts
from askless.models.classical.logistic.optimise import fit_logistic
from askless.numerics.rows import stratified_folds
from askless.selection.columns.terms import Term, Terms, columns_of
from askless.selection.evidence import log_evidence
from askless.selection.fitting import fitted
from askless.selection.forward import climb
from askless.selection.labelled import fair_log_losses
from askless.selection.leave_one_out import leave_one_out

Chosen = tuple[Term, ...]

PENALTY = 1.0  # a term moves the log odds by about 1 for each standard deviation
MOST_TERMS = 40


@dataclass
class Search:
    """Terms are judged by the evidence of a logistic model on them, less their price."""

    terms: Terms
    labels: np.ndarray
    n_classes: int
    _evidences: dict[Chosen, float] = field(default_factory=dict)
    _weights: dict[Chosen, np.ndarray] = field(default_factory=dict)

    def run(self) -> Chosen:
        """The best set of terms other than the empty one, which it may or may not beat."""
        chosen = climb(self.evidence, self._propose, self.terms.price)[-1].chosen
        # A column that came first as a stand-in for later ones is no longer needed.
        while rests := [rest for column in columns_of(chosen) if (rest := without(chosen, column))]:
            if self.net(rest := max(rests, key=self.net)) <= self.net(chosen):
                break
            chosen = rest
        return chosen

    def net(self, chosen: Chosen) -> float:
        """The log odds of these terms against none."""
        return self.evidence(chosen) - self.evidence(()) - self.terms.price(chosen)

    def evidence(self, chosen: Chosen) -> float:
        if chosen not in self._evidences:
            self._evidences[chosen] = self._judge(chosen)
        return self._evidences[chosen]

    def decide(self, chosen: Chosen, others: Terms) -> np.ndarray:
        """The class of each of some other rows."""
        return (contrasts(self.n_classes) @ self._fit(chosen).weights @ others.design(chosen).T).argmax(axis=0)

    def _judge(self, chosen: Chosen) -> float:
        return self._fit(chosen).log_evidence()

    def _propose(self, chosen: Chosen) -> list[Chosen]:
        return [(term,) for term in self._promising(chosen, 3 if len(self.labels) <= 500 else 2)]

    def _promising(self, chosen: Chosen, count: int) -> list[Term]:
        if len(chosen) >= MOST_TERMS or not self.terms.width:
            return []
        return self.terms.promising(chosen, self._fit(chosen).probabilities.T, self.labels, PENALTY, count)

    def _fit(self, chosen: Chosen) -> LogisticFit:
        design = self.terms.design(chosen)
        start = np.zeros((self.n_classes - 1, design.shape[1]))
        if (known := self._weights.get(chosen, self._weights.get(chosen[:-1]))) is not None:
            start[:, : known.shape[1]] = known
        fit = fit_logistic(design, self.labels, self.n_classes, PENALTY, start)
        self._weights[chosen] = fit.weights
        return fit


@dataclass(kw_only=True)
class ModelSearch(Search):
    """The logistic model draws up a shortlist, and the user's model judges it: by evidence, or on held-out rows."""

    model: BaseEstimator

    def decide(self, chosen: Chosen, others: Terms) -> np.ndarray:
        if not chosen:
            return super().decide(chosen, others)
        columns = columns_of(chosen)
        return fitted(clone(self.model), self.terms.encoded(columns), self.labels).predict(others.encoded(columns))

    def _judge(self, chosen: Chosen) -> float:
        if not chosen:
            return super()._judge(chosen)
        features = self.terms.encoded(columns_of(chosen))
        if hasattr(self.model, "log_evidence"):
            return log_evidence(self.model, features, self.labels)
        folds = (
            None if hasattr(self.model, "leave_one_out") else stratified_folds(self.labels, np.random.default_rng(0))
        )
        return -float(
            fair_log_losses(leave_one_out(self.model, features, self.labels, groups=folds), self.labels).sum()
        )

    def _propose(self, chosen: Chosen) -> list[Chosen]:
        """Whole columns, whatever shape got them on the shortlist: the model finds its own."""
        known = set(columns_of(chosen))
        moves = dict.fromkeys(frozenset(term.columns) - known for term in self._promising(chosen, 30))
        return [tuple(Term("straight", (column,)) for column in sorted(new)) for new in moves if new][:5]


def without(chosen: Chosen, column: int) -> Chosen:
    """The terms that do not use a column."""
    return tuple(term for term in chosen if column not in term.columns)
