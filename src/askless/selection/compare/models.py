"""Which model suits a table, and how good the winner really is."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, clone

from askless.errors import AsklessError
from askless.models.base import NoEvidence
from askless.models.registry import MODELS, make_model
from askless.progress import Progress, silent
from askless.selection.compare.luck import corrected_error, winning_luck
from askless.selection.compare.splits import Rows
from askless.selection.evidence import log_evidence
from askless.selection.fitting import code_labels, fitted
from askless.selection.forward import MOST_LUCK
from askless.selection.labelled import ACTIVELY_CHOSEN, Labelled, fair_log_losses, majority_error
from askless.selection.leave_one_out import group_folds
from askless.selection.losses import held_out_shares, row_losses
from askless.tables import read_table
from askless.wording import listing

MOST_ROWS = 5_000
BASELINE = "majority"
FIGURES = ["error", "log_loss", "log_evidence"]


def compare_models(
    X: Any,
    y: ArrayLike,
    models: Iterable[str] | Mapping[str, BaseEstimator] = tuple(MODELS),
    *,
    test: tuple[Any, ArrayLike] | None = None,
    groups: ArrayLike | None = None,
    kinds: Mapping[Hashable, str] | None = None,
    actively_chosen: bool = False,
    seed: int = 0,
    progress: Progress = silent,
) -> pd.DataFrame:
    """Rank models on left-out rows and on their evidence, beside the rule of always deciding the commonest class.

    The result has a row for each model, the best first, with `rank`, `evidence_rank`, `error`, `log_loss`,
    `log_evidence` and a `note` on anything missing. Its `attrs` hold the `winner`, the `corrected_error` to expect of
    it once its having been chosen is allowed for, the `luck` of so good a score, and a `summary` in words.

    Args:
        X: Any table that askless reads, without the label column.
        models: Names of built-in models, or scikit-learn classifiers by name. Each is given the encoded features.
        test: Other rows and their labels. Adds `training_error` and `test_error`.
        groups: A value for each row. Rows that share one, such as a patient's visits, are left out together.
        kinds: The kinds of misjudged columns, such as {"zip": "category"}.
        actively_chosen: Whether a strategy picked these rows, as in a study. Then they give ranks and no error.
        progress: Called as progress(task, done, total).
    """
    rng, table = np.random.default_rng(seed), read_table(X)
    data = Labelled.read(table, y, kinds, MOST_ROWS, rng)
    rows = Rows(data.features, data.codes, _group_codes(groups, len(table))[data.rows])
    trial = _Trial(rows, None if test is None else _read_test(data, *test), seed)
    entrants = _entrants(models, data, seed) if data.features.size else {}

    lines, mistakes = {BASELINE: trial.baseline()}, {}
    for done, (name, model) in enumerate(entrants.items(), 1):
        try:
            lines[name], mistakes[name] = trial.enter(model)
        except AsklessError as refusal:  # one model that cannot take this table is no reason to refuse the others
            lines[name] = {"note": f"Left out. {refusal}"}
        progress("Comparing models", done, len(entrants))
    tested = [] if test is None else ["training_error", "test_error"]
    frame = pd.DataFrame(lines.values(), pd.Index(lines, name="model")).reindex(columns=[*FIGURES, *tested, "note"])
    frame = frame.sort_values(["error", "log_loss"], key=lambda figures: figures.round(12))
    frame.insert(0, "rank", frame["error"].rank(method="first").astype("Int64"))
    frame.insert(1, "evidence_rank", frame["log_evidence"].rank(method="min", ascending=False).astype("Int64"))

    winner, baseline = frame.index[0], lines[BASELINE]["error"]
    corrected = luck = None
    if actively_chosen:
        frame = frame.drop(columns=[*FIGURES, "training_error"], errors="ignore")
        verdict = f"By leave-one-out, {winner!r} ranks first. {ACTIVELY_CHOSEN}"
    elif winner == BASELINE:
        corrected, luck = baseline, 1.0
        verdict = f"No model beats always deciding the commonest class, which gets {baseline:.1%} wrong."
    else:
        error = frame["error"].iloc[0]
        corrected = max(error, corrected_error([*mistakes.values(), np.full(len(rows.codes), baseline)], rows, rng))
        luck = winning_luck([entrants[name] for name in mistakes], rows, baseline - error, rng, progress)
        verdict = _verdict(winner, error, corrected, baseline, luck)
    frame.attrs = {
        "winner": winner,
        "corrected_error": corrected,
        "luck": luck,
        "summary": " ".join([verdict, *data.remarks]),
    }
    return frame


@dataclass(frozen=True)
class _Trial:
    """The same rows, folds and test for every model."""

    rows: Rows
    test: tuple[np.ndarray, np.ndarray] | None
    seed: int

    def enter(self, model: BaseEstimator) -> tuple[dict[str, Any], np.ndarray]:
        """The model's figures, and which rows it gets wrong when they are left out."""
        features, codes = self.rows.features, self.rows.codes
        folds = self.rows.folds(model, np.random.default_rng(self.seed))
        held_out = self.rows.held_out(model, folds)
        mistakes, notes = row_losses(codes, held_out, "0/1"), []
        line = {"error": mistakes.mean(), "log_loss": fair_log_losses(held_out, codes).mean()}
        if folds.max() < self.rows.groups.max():
            notes.append(f"Refitted in {folds.max() + 1} folds.")
        if self.rows.grouped:
            notes.append("No evidence, which takes rows to be independent.")
        else:
            try:
                line["log_evidence"] = log_evidence(model, features, codes)
            except NoEvidence:
                notes.append("Has no evidence here.")
            # A loss above the floor of `fair_log_losses`, on average, comes from a few rows, such as a rare category's.
            if line.get("log_evidence", 0) < -len(codes) * np.log(len(codes) + held_out.shape[1]):
                notes.append("Its evidence is ruled by a few rows on which it was sure and wrong.")
        if self.test is not None:
            whole = fitted(clone(model), features, codes)
            line["training_error"] = np.mean(whole.predict(features) != codes)
            line["test_error"] = np.mean(whole.predict(self.test[0]) != self.test[1])
        return line | {"note": " ".join(notes)}, mistakes

    def baseline(self) -> dict[str, Any]:
        codes = self.rows.codes
        counts = np.bincount(codes)
        shares = held_out_shares(codes, len(counts))
        line = {"error": majority_error(codes), "log_loss": fair_log_losses(shares, codes).mean(), "note": ""}
        if not self.rows.grouped:
            line["log_evidence"] = log_evidence("logistic", self.rows.features[:, :0], codes)
        if self.test is not None:
            line["training_error"] = np.mean(codes != counts.argmax())
            line["test_error"] = np.mean(self.test[1] != counts.argmax())
        return line


def _entrants(
    models: Iterable[str] | Mapping[str, BaseEstimator], data: Labelled, seed: int
) -> dict[str, BaseEstimator]:
    if isinstance(models, Mapping):
        if BASELINE in models:
            raise AsklessError(f"{BASELINE!r} is the name of the baseline. Give your model another.")
        return dict(models)
    names = [models] if isinstance(models, str | BaseEstimator) else list(models)
    if not all(isinstance(name, str) for name in names):
        raise AsklessError('Give your own models by name, such as {"forest": RandomForestClassifier()}.')
    built = {name: make_model(name, seed) for name in names}
    for model in built.values():
        if "groups" in model.get_params():
            model.set_params(groups=data.groups)
    return built


def _group_codes(groups: ArrayLike | None, rows: int) -> np.ndarray:
    if groups is None:
        return np.arange(rows)
    values = np.asarray(groups, dtype=object)
    if values.shape != (rows,) or pd.isna(values).any():
        raise AsklessError(f"{np.sum(~pd.isna(values)):,} groups are given for {rows:,} rows. Give each row its group.")
    return group_folds(values, rows)


def _read_test(data: Labelled, X: Any, y: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """The test's features and codes. A class that training never saw is -1, which every model gets wrong."""
    table = read_table(X)
    classes, codes = code_labels(y, len(table))
    known = {name: code for code, name in enumerate(data.classes.tolist())}
    if not any(name in known for name in classes.tolist()):
        raise AsklessError(
            f"The test's classes are {listing(classes)}, and the table's {listing(known)}. Name them in the same way."
        )
    return data.encode(table), np.array([known.get(name, -1) for name in classes.tolist()])[codes]


def _verdict(winner: str, error: float, corrected: float, baseline: float, luck: float) -> str:
    if luck > MOST_LUCK:
        return (
            f"No model clearly beats always deciding the commonest class, which gets {baseline:.1%} wrong. "
            f"{winner!r} scores {error:.1%}, but shuffled labels give so good a winner {luck:.0%} of the time. "
            f"Allowing for its having been chosen, it scores {corrected:.1%}."
        )
    return (
        f"{winner!r} wins, with {error:.1%} of left-out rows wrong. Allowing for its having been chosen, expect "
        f"{corrected:.1%}, against {baseline:.1%} for the commonest class. "
        f"Shuffled labels give so good a winner at most {luck:.0%} of the time."
    )
