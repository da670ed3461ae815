"""When to stop: what the last labels bought, carried forward.

A label saves in two ways. Its own row is no longer decided wrongly, which the recent questions show directly.
And the model learns: judged by the latest probabilities, the decisions of an earlier snapshot cost more than the
latest ones. What is left to learn shrinks as 1/n, so the learning from m to n labels sets the pace beyond n.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from askless.costs import cheapest, expected_costs
from askless.errors import AsklessError
from askless.quality.packing import Packed

WATCHED = 2_000  # rows whose probabilities each snapshot keeps
AHEAD = 50
SHORTEST_HISTORY = 30  # asked labels between the two snapshots compared
# Without a price, labels are worth their trouble while the next 50 spare a typical mistake in this share of rows.
WORTHWHILE = 0.005


@dataclass(frozen=True)
class Snapshot(Packed):
    """What the model believed when some questions were asked.

    Attributes:
        labels: How many labels it was fitted on.
        asked: How many of those answered a question. Only these are history: the others came in no useful order.
        pool: How many rows the study had.
        positions: Rows without a label, from a uniform sample that is the same in every snapshot.
        probabilities: Theirs, a column for each class.
    """

    labels: int
    asked: int
    pool: int
    positions: np.ndarray
    probabilities: np.ndarray

    def __post_init__(self) -> None:
        object.__setattr__(self, "probabilities", self.probabilities.astype(np.float16))


@dataclass(frozen=True)
class Advice:
    """Whether to go on labelling.

    Attributes:
        stop: Whether more labels are no longer worth it.
        reason: Why, in plain words.
        gain: The cost that the next `labels` labels should save over all rows: with no costs given, a number of
            mistakes. None until there is a history to judge from.
        labels: 50, or the rows that are left.
        price: That of one label, in the units of the costs, if given.
    """

    stop: bool
    reason: str
    gain: float | None
    labels: int
    price: float | None

    def to_dict(self) -> dict[str, Any]:
        """The same, ready for JSON."""
        return asdict(self)

    def __str__(self) -> str:
        return self.reason


def snapshot_due(last_asked: int | None, asked: int) -> bool:
    """Whether enough questions have been answered since the last snapshot to keep another."""
    return last_asked is None or abs(asked - last_asked) >= max(10, last_asked // 20)


def advise(
    snapshots: Sequence[Snapshot],
    questions: np.ndarray,
    answers: np.ndarray,
    costs: np.ndarray,
    *,
    labels: int,
    asked: int,
    remaining: int,
    price: float | None = None,
) -> Advice:
    """Go on or stop, from what the study has stored.

    Args:
        snapshots: Oldest first.
        questions: m by K, the probabilities of each answered question from when it was asked, oldest first.
        answers: Their classes.
        costs: K by K, the cost of predicting i when the truth is j.
        labels: How many labels there are now.
        asked: How many of them answered a question.
        remaining: How many rows have none.
        price: That of one label.
    """
    if price is not None and not 0 <= price < math.inf:
        raise AsklessError(f"The price of a label is {price!r}. Give a finite number, 0 or more.")
    ahead = min(AHEAD, remaining)
    if not ahead:
        return Advice(True, "Stop: no row is left to label.", 0.0, 0, price)
    pair = _to_compare(snapshots, asked, len(costs))
    if pair is None or not len(answers):
        reason = "Go on: too few questions have been answered to tell what more labels would bring."
        return Advice(False, reason, None, ahead, price)
    earlier, latest = pair
    pace = _learning(earlier, latest, costs) / (1 / (latest.labels - latest.asked + earlier.asked) - 1 / latest.labels)
    learning = pace * (1 / labels - 1 / (labels + ahead)) * (remaining - ahead)
    gain = float(learning + ahead * _corrections(questions, answers, costs))

    mistakes = costs[~np.eye(len(costs), dtype=bool)]
    plain = np.array_equal(costs, 1 - np.eye(len(costs)))
    saving = f"about {gain:,.0f} mistakes" if plain else f"a cost of about {gain:,.3g}"
    outlook = f"the next {ahead} labels should save {saving} among the {remaining:,} rows left"
    if price is None:
        stop = gain < WORTHWHILE * remaining * mistakes.mean()
        reason = f"{outlook}. Give the price of a label to weigh that exactly"
    else:
        stop = gain < price * ahead
        reason = f"{outlook}, and would cost {price * ahead:,.6g}"
    return Advice(bool(stop), f"{'Stop' if stop else 'Go on'}: {reason}.", gain, ahead, price)


def _to_compare(snapshots: Sequence[Snapshot], asked: int, classes: int) -> tuple[Snapshot, Snapshot] | None:
    """The latest snapshot, and the one nearest to half its labels. New rows or classes start the history afresh."""
    alike = [
        snapshot
        for snapshot in snapshots
        if snapshot.asked <= asked
        and snapshot.pool == snapshots[-1].pool
        and snapshot.probabilities.shape[1] == classes
    ]
    earlier = [snapshot for snapshot in alike if snapshot.asked <= alike[-1].asked - SHORTEST_HISTORY]
    if not earlier:
        return None
    return min(earlier, key=lambda snapshot: abs(snapshot.asked - alike[-1].asked / 2)), alike[-1]


def _learning(earlier: Snapshot, latest: Snapshot, costs: np.ndarray) -> float:
    """How much more a row's earlier decision costs than its latest, on average, by the latest probabilities."""
    _, then, now = np.intersect1d(earlier.positions, latest.positions, return_indices=True)
    if not len(now):
        return 0.0
    risks = expected_costs(latest.probabilities[now].astype(float), costs)
    decided = cheapest(earlier.probabilities[then].astype(float), costs)[0]
    return float(np.mean(risks[np.arange(len(now)), decided] - risks.min(axis=1)))


def _corrections(questions: np.ndarray, answers: np.ndarray, costs: np.ndarray) -> float:
    """What a recent answer saved on its own row, on average."""
    answers = answers[-AHEAD:]
    return float(np.mean(costs[cheapest(questions[-AHEAD:], costs)[0], answers] - costs.min(axis=0)[answers]))
