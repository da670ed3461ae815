"""Which model suits a table, and how good the winner really is."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator

from askless.errors import AsklessError
from askless.models.pipelines import give_groups
from askless.models.registry import MODELS, make_model
from askless.numerics.threads import serial_blas
from askless.progress import Progress, silent
from askless.selection.compare.splits import GroupedRows
from askless.selection.compare.trial import Figures, HeldOutTable, Trial
from askless.selection.compare.winner import corrected_error, winning_luck
from askless.selection.encoded_table import ACTIVELY_CHOSEN, EncodedTable
from askless.selection.fitting import as_model, code_labels
from askless.selection.leave_one_out import group_folds
from askless.selection.luck import MOST_LUCK
from askless.tables import read_table
from askless.wording import listing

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
            Without groups, a copied row counts once.
        kinds: The kinds of misjudged columns, such as {"zip": "category"}.
        actively_chosen: Whether a strategy picked these rows, as in a study. Then they give ranks and no error.
        progress: Called as progress(task, done, total).
    """
    rng = np.random.default_rng(seed)
    table = read_table(X)
    data = EncodedTable.of(table, y, kinds, rng)
    if groups is None:
        data = data.without_copies()
    rows = GroupedRows(data.features, data.codes, _group_codes(groups, len(table))[data.positions])
    trial = Trial(rows, None if test is None else _read_test(data, *test), seed)
    named_models = _named_models(models, data.feature_groups, seed) if data.features.size else {}

    figures = {BASELINE: trial.baseline()}
    mistakes = {}
    for done, (name, model) in enumerate(named_models.items(), 1):
        try:
            with serial_blas():
                figures[name], mistakes[name] = trial.run(model)
        except AsklessError as refusal:  # One model that cannot take this table is no reason to refuse the others.
            figures[name] = {"note": f"Left out. {refusal}"}
        progress("Comparing models", done, len(named_models))
    ranking = _ranking(figures, tested=test is not None)

    winner = ranking.index[0]
    baseline = figures[BASELINE]["error"]
    if actively_chosen:
        ranking = ranking.drop(columns=[*FIGURES, "training_error"], errors="ignore")
        corrected = luck = None
        verdict = f"By leave-one-out, {winner!r} ranks first. {ACTIVELY_CHOSEN}"
    elif winner == BASELINE:
        corrected = baseline
        luck = 1.0
        verdict = f"No model beats always deciding the commonest class, which gets {baseline:.1%} wrong."
    else:
        error = figures[winner]["error"]
        baseline_mistakes = np.full(len(rows.codes), baseline)
        corrected = max(error, corrected_error([*mistakes.values(), baseline_mistakes], rows, rng))
        with serial_blas():
            luck = winning_luck([named_models[name] for name in mistakes], rows, error, rng, progress)
        verdict = _verdict(winner, error, corrected, baseline, luck)
    ranking.attrs = {
        "winner": winner,
        "corrected_error": corrected,
        "luck": luck,
        "summary": " ".join([verdict, *data.remarks]),
    }
    return ranking


def _ranking(figures: dict[str, Figures], tested: bool) -> pd.DataFrame:
    """A row for each model, the best first."""
    test_columns = ["training_error", "test_error"] if tested else []
    ranking = pd.DataFrame(figures.values(), pd.Index(figures, name="model"))
    ranking = ranking.reindex(columns=[*FIGURES, *test_columns, "note"])
    ranking = ranking.sort_values(["error", "log_loss"], key=lambda column: column.round(12))
    ranking.insert(0, "rank", ranking["error"].rank(method="first").astype("Int64"))
    ranking.insert(1, "evidence_rank", ranking["log_evidence"].rank(method="min", ascending=False).astype("Int64"))
    return ranking


def _named_models(
    models: Iterable[str] | Mapping[str, BaseEstimator], feature_groups: np.ndarray, seed: int
) -> dict[str, BaseEstimator]:
    if isinstance(models, Mapping):
        if BASELINE in models:
            raise AsklessError(f"{BASELINE!r} is the name of the baseline. Give your model another.")
        named = {name: as_model(model) for name, model in models.items()}
    else:
        names = [models] if isinstance(models, str | BaseEstimator) else list(models)
        if not all(isinstance(name, str) for name in names):
            raise AsklessError('Give your own models by name, such as {"forest": RandomForestClassifier()}.')
        named = {name: make_model(name, seed) for name in names}
    for model in named.values():
        give_groups(model, feature_groups)
    return named


def _group_codes(groups: ArrayLike | None, rows: int) -> np.ndarray:
    if groups is None:
        return np.arange(rows)
    values = np.asarray(groups, dtype=object)
    missing = pd.isna(values)
    if values.shape != (rows,) or missing.any():
        raise AsklessError(f"{np.sum(~missing):,} groups are given for {rows:,} rows. Give each row its group.")
    return group_folds(values, rows)


def _read_test(data: EncodedTable, X: Any, y: ArrayLike) -> HeldOutTable:
    table = read_table(X)
    test_classes, test_codes = code_labels(y, len(table))
    code_of = {name: code for code, name in enumerate(data.classes.tolist())}
    training_codes = np.array([code_of.get(name, -1) for name in test_classes.tolist()])
    if training_codes.max() < 0:
        raise AsklessError(
            f"The test's classes are {listing(test_classes)}, and the table's {listing(code_of)}. "
            "Name them in the same way."
        )
    return HeldOutTable(data.encode(table), training_codes[test_codes])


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
