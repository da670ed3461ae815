"""One model's figures in a comparison."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import BaseEstimator, clone

from askless.models.base import NoEvidence
from askless.selection.compare.splits import GroupedRows, has_shortcut
from askless.selection.evidence import log_evidence
from askless.selection.fitting import fitted
from askless.selection.losses import floored_log_losses, held_out_shares, majority_error, row_losses
from askless.wording import counted

Figures = dict[str, Any]  # One line of the ranking, by column.


class HeldOutTable(NamedTuple):
    """The user's test rows. A class that training never saw has the code -1, which every model gets wrong."""

    features: np.ndarray
    codes: np.ndarray


@dataclass(frozen=True)
class Trial:
    """The same rows, folds and test for every model."""

    rows: GroupedRows
    test: HeldOutTable | None
    seed: int

    def run(self, model: BaseEstimator) -> tuple[Figures, np.ndarray]:
        """The model's figures, and which rows it gets wrong when they are left out."""
        features = self.rows.features
        codes = self.rows.codes
        folds = self.rows.affordable_folds(model, np.random.default_rng(self.seed))
        n_folds = folds.max() + 1
        notes = [f"Refitted in {n_folds} folds."] if n_folds < self.rows.n_groups else []
        on_all_rows = cache(lambda: fitted(clone(model), features, codes))
        fits_once = has_shortcut(model) and self.rows.independent
        if fits_once and hasattr(model, "quick_leave_one_out"):
            held_out, n_rough = on_all_rows().quick_leave_one_out()
            if n_rough:
                notes.append(f"Leave-one-out is approximate on {counted(n_rough, 'row')}.")
        else:
            held_out = on_all_rows().leave_one_out() if fits_once else self.rows.held_out(model, folds)
        mistakes = row_losses(codes, held_out, "0/1")
        figures = {"error": mistakes.mean(), "log_loss": floored_log_losses(held_out, codes).mean()}

        if self.rows.independent:
            try:
                is_at_hand = fits_once and hasattr(model, "log_evidence")
                evidence = on_all_rows().log_evidence() if is_at_hand else log_evidence(model, features, codes)
                figures["log_evidence"] = float(evidence)
            except NoEvidence:
                notes.append("Has no evidence here.")
        else:
            notes.append("No evidence, which takes rows to be independent.")
        figures["note"] = " ".join(notes)

        if self.test is not None:
            figures["training_error"] = np.mean(on_all_rows().predict(features) != codes)
            figures["test_error"] = np.mean(on_all_rows().predict(self.test.features) != self.test.codes)
        return figures, mistakes

    def baseline(self) -> Figures:
        """The figures of always deciding the commonest class."""
        codes = self.rows.codes
        counts = np.bincount(codes)
        shares = held_out_shares(codes, len(counts))
        figures = {"error": majority_error(codes), "log_loss": floored_log_losses(shares, codes).mean(), "note": ""}
        if self.rows.independent:
            no_columns = self.rows.features[:, :0]
            figures["log_evidence"] = log_evidence("logistic", no_columns, codes)
        if self.test is not None:
            commonest = counts.argmax()
            figures["training_error"] = np.mean(codes != commonest)
            figures["test_error"] = np.mean(self.test.codes != commonest)
        return figures
