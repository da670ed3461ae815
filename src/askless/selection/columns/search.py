"""One stepwise search for the columns that carry some labels."""

from __future__ import annotations

import numpy as np
from sklearn.base import BaseEstimator, clone

from askless.models.classical.logistic.fit import LogisticFit, contrasts
from askless.models.classical.logistic.optimise import fit_logistic
from askless.numerics.rows import stratified_folds
from askless.selection.columns.screening import shortlist
from askless.selection.columns.terms import Term, Terms, columns_of, straight, without
from askless.selection.evidence import log_evidence
from askless.selection.fitting import fitted
from askless.selection.greedy import greedy_path
from askless.selection.leave_one_out import leave_one_out
from askless.selection.losses import floored_log_losses

Chosen = tuple[Term, ...]

PENALTY = 1.0  # A term moves the log odds by about 1 for each standard deviation, as in `LogisticClassifier`.
# Bounds on the work, set by hand.
MOST_TERMS = 40
FEW_ROWS = 500  # Up to here, fits are cheap and estimates are rough, so more of them are made.
_SCREENED_FOR_A_MODEL = 30
_JUDGED_BY_A_MODEL = 5


class TermSearch:
    """Terms are judged by the evidence of a logistic model on them, less their price."""

    def __init__(self, terms: Terms, codes: np.ndarray, n_classes: int) -> None:
        self.terms = terms
        self.codes = codes
        self.n_classes = n_classes
        self._evidences: dict[Chosen, float] = {}
        self._weights: dict[Chosen, np.ndarray] = {}

    def run(self) -> Chosen:
        """The best set of terms other than the empty one, which it may or may not beat."""
        chosen = greedy_path(self.evidence, self._propose, self.terms.price)[-1].chosen
        # A column that came first as a stand-in for later ones is no longer needed.
        while True:
            smaller_sets = [without(chosen, column) for column in columns_of(chosen)]
            best = max(filter(None, smaller_sets), key=self.log_odds, default=chosen)
            if self.log_odds(best) <= self.log_odds(chosen):
                return chosen
            chosen = best

    def log_odds(self, chosen: Chosen) -> float:
        """The log posterior odds of these terms against none."""
        return self.evidence(chosen) - self.evidence(()) - self.terms.price(chosen)

    def evidence(self, chosen: Chosen) -> float:
        """The log evidence of these terms."""
        if chosen not in self._evidences:
            self._evidences[chosen] = self._judge(chosen)
        return self._evidences[chosen]

    def decide(self, chosen: Chosen, others: Terms) -> np.ndarray:
        """The class of each of some other rows."""
        scores = contrasts(self.n_classes) @ self._fit(chosen).weights @ others.design(chosen).T
        return scores.argmax(axis=0)

    def _judge(self, chosen: Chosen) -> float:
        return self._fit(chosen).log_evidence()

    def _propose(self, chosen: Chosen) -> list[Chosen]:
        count = 3 if len(self.codes) <= FEW_ROWS else 2
        return [(term,) for term in self._shortlist(chosen, count)]

    def _shortlist(self, chosen: Chosen, count: int) -> list[Term]:
        if len(chosen) >= MOST_TERMS or not self.terms.n_columns:
            return []
        return shortlist(self.terms, chosen, self._fit(chosen).probabilities.T, self.codes, PENALTY, count)

    def _fit(self, chosen: Chosen) -> LogisticFit:
        """The logistic fit, started from an earlier one on these terms, or on all but the last."""
        design = self.terms.design(chosen)
        start = np.zeros((self.n_classes - 1, design.shape[1]))
        earlier = self._weights.get(chosen, self._weights.get(chosen[:-1]))
        if earlier is not None:
            start[:, : earlier.shape[1]] = earlier
        fit = fit_logistic(design, self.codes, self.n_classes, PENALTY, start)
        self._weights[chosen] = fit.weights
        return fit


class ModelSearch(TermSearch):
    """The logistic model draws up a shortlist, and the user's model judges it: by evidence, or on held-out rows."""

    def __init__(self, terms: Terms, codes: np.ndarray, n_classes: int, model: BaseEstimator) -> None:
        super().__init__(terms, codes, n_classes)
        self.model = model

    def decide(self, chosen: Chosen, others: Terms) -> np.ndarray:
        if not chosen:
            return super().decide(chosen, others)
        columns = columns_of(chosen)
        model = fitted(clone(self.model), self.terms.encoded(columns), self.codes)
        return model.predict(others.encoded(columns))

    def _judge(self, chosen: Chosen) -> float:
        if not chosen:
            return super()._judge(chosen)
        features = self.terms.encoded(columns_of(chosen))
        if hasattr(self.model, "log_evidence"):
            return log_evidence(self.model, features, self.codes)
        folds = None
        if not hasattr(self.model, "leave_one_out"):
            folds = stratified_folds(self.codes, np.random.default_rng(0))
        held_out = leave_one_out(self.model, features, self.codes, groups=folds)
        return -float(floored_log_losses(held_out, self.codes).sum())

    def _propose(self, chosen: Chosen) -> list[Chosen]:
        """Whole columns, whatever shape got them on the shortlist: the model finds its own."""
        in_use = set(columns_of(chosen))
        additions = []
        for term in self._shortlist(chosen, _SCREENED_FOR_A_MODEL):
            addition = tuple(straight(column) for column in term.columns if column not in in_use)
            if addition and addition not in additions:
                additions.append(addition)
        return additions[:_JUDGED_BY_A_MODEL]
