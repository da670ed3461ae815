"""Forward selection: add the column that helps most, until none does."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator

from askless.costs import Costs
from askless.errors import AsklessError
from askless.models.base import Classifier
from askless.notebook import summary
from askless.selection.evidence import log_evidence
from askless.selection.fitting import as_model, as_rows, code_labels
from askless.selection.greedy import Items, ScoredSet, best_of, greedy_path, log_sets
from askless.selection.leave_one_out import leave_one_out
from askless.selection.losses import held_out_shares, loss_for_codes, row_losses
from askless.selection.luck import FEWEST_SHUFFLES, MOST_LUCK, shuffle_test
from askless.wording import listing, suggestion

SCORES = ("evidence", "leave-one-out")


@dataclass(frozen=True)
class ForwardSelection:
    """What forward selection found.

    Attributes:
        columns: The chosen columns, in order of choice: names for a frame or for groups, otherwise positions.
        path: Every column that the search added, including those that did not earn their place.
        scores: The log evidence, or the mean loss, of the first 0, 1, 2, ... columns of the path. The search chose by
            these very losses, so they are lower than the error on new rows.
        luck: How often the same search does as well on shuffled labels. None without shuffles.
    """

    columns: list[Hashable]
    path: list[Hashable]
    scores: list[float]
    luck: float | None

    def __str__(self) -> str:
        found = f"Chose {listing(self.columns)}." if self.columns else "No column does better than luck."
        return found if self.luck is None else f"{found} Shuffled labels do as well with probability {self.luck:.2g}."

    def _repr_html_(self) -> str:
        return summary("Forward selection", str(self))


def forward_selection(
    model: BaseEstimator | str,
    X: Any,
    y: ArrayLike,
    *,
    score: Literal["evidence", "leave-one-out"] = "evidence",
    loss: str | Costs = "squared",
    size: int | None = None,
    groups: ArrayLike | None = None,
    shuffles: int = 39,
    seed: int = 0,
) -> ForwardSelection:
    """Choose columns of the numeric table X for a model, one at a time.

    The chosen set must beat the empty one, after paying, if by evidence, for the number of sets on offer. The search
    is then rerun on shuffled labels, and nothing is chosen if they do as well more than 1 time in 20.

    Args:
        loss: What leave-one-out is scored by, as in `mean_loss`.
        size: Choose exactly this many columns, whatever their score and luck.
        groups: A name for each column of X. Those that share one, such as a category's indicators, count as one column.
        shuffles: 19 or more, or 0 to leave luck unmeasured.
    """
    if score not in SCORES:
        raise AsklessError(f"There is no score {score!r}. {suggestion(score, SCORES)}")
    if shuffles and shuffles < FEWEST_SHUFFLES:
        raise AsklessError(
            f"{shuffles} shuffles cannot show that luck is under {MOST_LUCK}. Give {FEWEST_SHUFFLES} or more, or 0."
        )
    table = as_rows(X)
    classes, codes = code_labels(y, table.shape[0])
    features_of = _features_by_column(table, groups)
    n_columns = len(features_of)
    if size is not None and not 1 <= size <= n_columns:
        raise AsklessError(f"size is {size}, and there are {n_columns:,} columns. Give a number from 1 to that.")
    by_evidence = score == "evidence"
    scorer = _Scorer(model, table, classes, by_evidence, loss_for_codes(loss, classes))

    def propose(chosen: Items) -> list[Items]:
        return [(name,) for name in features_of if name not in chosen]

    def price(chosen: Items) -> float:
        return log_sets(n_columns, len(chosen)) if by_evidence else 0.0

    def search(codes: np.ndarray) -> list[ScoredSet]:
        def score_of(chosen: Items) -> float:
            return scorer.score([position for name in chosen for position in features_of[name]], codes)

        return greedy_path(score_of, propose, price, steps=size)

    def result_of(path: list[ScoredSet]) -> ScoredSet:
        return path[-1] if size else best_of(path)

    def gain_over_none(path: list[ScoredSet]) -> float:
        return result_of(path).net_score - path[0].net_score

    path = search(codes)
    columns = result_of(path).chosen
    luck = None
    if shuffles:
        rng = np.random.default_rng(seed)
        enough = max(5, shuffles // 10)  # Matches that put the luck well over the limit.
        observed = gain_over_none(path)
        luck = shuffle_test(search, codes, observed, rng, shuffles=shuffles, enough=enough, score=gain_over_none).luck
        if luck > MOST_LUCK and not size:
            columns = ()
    scores = [visited.score if by_evidence else -visited.score for visited in path]
    return ForwardSelection(list(columns), list(path[-1].chosen), scores, luck)


class _Scorer:
    """Scores a model on some features of a table."""

    def __init__(
        self, model: BaseEstimator | str, table: Any, classes: np.ndarray, by_evidence: bool, loss: str | np.ndarray
    ) -> None:
        self._model = as_model(model)
        self._classes = classes
        self._by_evidence = by_evidence
        self._loss = loss
        try:
            self._rows = np.asarray(table, dtype=np.float64)
        except (TypeError, ValueError) as error:
            raise AsklessError(f"Forward selection takes numbers ({error}). select_columns takes any table.") from error
        # scikit-learn's checks would take most of the time, and askless's own models can do without them.
        has_shortcut = hasattr(self._model, "log_evidence" if by_evidence else "leave_one_out")
        self._skip_checks = isinstance(self._model, Classifier) and has_shortcut and np.isfinite(self._rows).all()

    def score(self, positions: list[int], codes: np.ndarray) -> float:
        """The log evidence, or minus the mean held-out loss, on the features at these positions."""
        rows = self._rows[:, positions]
        if self._by_evidence:
            return self._log_evidence(rows, codes)
        return -float(row_losses(codes, self._held_out(rows, codes), self._loss).mean())

    def _log_evidence(self, rows: np.ndarray, codes: np.ndarray) -> float:
        if self._skip_checks:
            return self._model.fit_codes(rows, codes, len(self._classes)).log_evidence()
        return log_evidence(self._model, rows, self._classes[codes])

    def _held_out(self, rows: np.ndarray, codes: np.ndarray) -> np.ndarray:
        if not rows.shape[1]:  # With no columns, all that the other rows offer is their classes' shares.
            return held_out_shares(codes, len(self._classes))
        if self._skip_checks:
            return self._model.fit_codes(rows, codes, len(self._classes)).leave_one_out()
        return leave_one_out(self._model, rows, self._classes[codes])


def _features_by_column(table: Any, feature_groups: ArrayLike | None) -> dict[Hashable, list[int]]:
    """The positions in the table of each column on offer."""
    count = table.shape[-1]
    if feature_groups is None:
        names = getattr(table, "columns", range(count))
    else:
        names = np.asarray(feature_groups, dtype=object)
    if len(names) != count:
        raise AsklessError(f"X has {count:,} columns, and groups has {len(names):,} names. Give one for each column.")
    positions: dict[Hashable, list[int]] = {}
    for position, name in enumerate(names):
        positions.setdefault(name, []).append(position)
    return positions
