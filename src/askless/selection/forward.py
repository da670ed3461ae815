"""Forward selection: add the column that helps most, until none does."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterable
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
from askless.selection.leave_one_out import leave_one_out
from askless.selection.losses import held_out_shares, row_losses
from askless.selection.luck import shuffle_test
from askless.wording import listing, suggestion

SCORES = ("evidence", "leave-one-out")
# A choice that luck would match more often than this is no choice.
MOST_LUCK = 0.05


@dataclass(frozen=True)
class Step:
    """A set on the search's path, its score, and that score less the price of the set."""

    chosen: tuple[Any, ...]
    score: float
    net: float


def climb(
    score: Callable[[tuple[Any, ...]], float],
    propose: Callable[[tuple[Any, ...]], Iterable[tuple[Any, ...]]],
    price: Callable[[tuple[Any, ...]], float] = lambda chosen: 0.0,
    steps: int | None = None,
) -> list[Step]:
    """The greedy path from the empty set, which comes first. Its best step is the one with the highest `net`.

    Each step adds the best of the tuples that `propose` offers. The first is always taken, because one column can
    score below none and still lead to a set that scores above. The path ends when no move raises the net score, or,
    if `steps` is given, after exactly that many.
    """

    def visit(chosen: tuple[Any, ...]) -> Step:
        value = score(chosen)
        return Step(chosen, value, value - price(chosen))

    path = [visit(())]
    while steps is None or len(path) <= steps:
        here = path[-1]
        best = max((visit(here.chosen + move) for move in propose(here.chosen)), key=_net, default=None)
        if best is None or (steps is None and here.chosen and best.net <= here.net + 1e-12):
            break
        path.append(best)
    return path


def log_sets(columns: int, size: int) -> float:
    """The price of choosing `size` columns: the log of the number of sets, no larger, that could have been chosen."""
    return math.log(sum(math.comb(columns, smaller) for smaller in range(size + 1)))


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
    if shuffles and shuffles < 1 / MOST_LUCK - 1:
        raise AsklessError(f"{shuffles} shuffles cannot show that luck is under {MOST_LUCK}. Give 19 or more, or 0.")
    table = as_rows(X)
    classes, codes = code_labels(y, table.shape[0])
    members = _members(table, groups)
    if size is not None and not 1 <= size <= len(members):
        raise AsklessError(f"size is {size}, and there are {len(members):,} columns. Give a number from 1 to that.")
    scorer = _Scorer(
        model, table, classes, score == "evidence", loss.matrix(classes) if isinstance(loss, Costs) else loss
    )

    def search(labels: np.ndarray) -> list[Step]:
        return climb(
            lambda chosen: scorer([position for name in chosen for position in members[name]], labels),
            lambda chosen: [(name,) for name in members if name not in chosen],
            lambda chosen: log_sets(len(members), len(chosen)) if scorer.by_evidence else 0.0,
            size,
        )

    def gain(path: list[Step]) -> float:
        return max(step.net for step in path[-1 if size else 0 :]) - path[0].net

    path, luck = search(codes), None
    columns = (path[-1] if size else max(path, key=_net)).chosen
    if shuffles:
        rng, enough = np.random.default_rng(seed), max(5, shuffles // 10)
        luck = shuffle_test(search, codes, gain(path), rng, shuffles=shuffles, enough=enough, score=gain).luck
        columns = columns if size or luck <= MOST_LUCK else ()
    scores = [step.score if scorer.by_evidence else -step.score for step in path]
    return ForwardSelection(list(columns), list(path[-1].chosen), scores, luck)


class _Scorer:
    """A model's score on some columns. Higher is better."""

    def __init__(
        self, model: BaseEstimator | str, table: Any, classes: np.ndarray, by_evidence: bool, loss: str | np.ndarray
    ) -> None:
        self.model, self.classes, self.by_evidence, self.loss = as_model(model), classes, by_evidence, loss
        try:
            self.rows = np.asarray(table, dtype=np.float64)
        except (TypeError, ValueError) as error:
            raise AsklessError(f"Forward selection takes numbers ({error}). select_columns takes any table.") from error
        # scikit-learn's checks would take most of the time, and askless's own models can do without them.
        own_score = hasattr(self.model, "log_evidence" if by_evidence else "leave_one_out")
        self.direct = isinstance(self.model, Classifier) and own_score and bool(np.isfinite(self.rows).all())

    def __call__(self, positions: list[int], codes: np.ndarray) -> float:
        rows = self.rows[:, positions]
        if not positions and not self.by_evidence:  # With no columns, all that the other rows offer is their shares.
            held_out = held_out_shares(codes, len(self.classes))
        elif self.direct:
            model = self.model.fit_codes(rows, codes, len(self.classes))
            if self.by_evidence:
                return model.log_evidence()
            held_out = model.leave_one_out()
        elif self.by_evidence:
            return log_evidence(self.model, rows, self.classes[codes])
        else:
            held_out = leave_one_out(self.model, rows, self.classes[codes])
        return -float(row_losses(codes, held_out, self.loss).mean())


def _members(table: Any, groups: ArrayLike | None) -> dict[Hashable, list[int]]:
    """The positions in the table of each column on offer."""
    count = table.shape[-1]
    names = getattr(table, "columns", range(count)) if groups is None else np.asarray(groups, dtype=object)
    if len(names) != count:
        raise AsklessError(f"X has {count:,} columns, and groups has {len(names):,} names. Give one for each column.")
    members: dict[Hashable, list[int]] = {}
    for position, name in enumerate(names):
        members.setdefault(name, []).append(position)
    return members


def _net(step: Step) -> float:
    return step.net
