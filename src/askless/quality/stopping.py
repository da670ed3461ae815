"""When to stop: what the last labels bought, carried forward.

A label saves in two ways. Its own row is no longer decided wrongly, which the recent questions show directly.
And the model learns: judged by the latest probabilities, the decisions of an earlier snapshot cost more than the
latest ones. What is left to learn shrinks as 1/n, so the learning from m to n labels sets the pace beyond n.
Both draw on the mistakes that are left, and slow down as those run out.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from askless.costs import cheapest, expected_costs
from askless.errors import AsklessError
from askless.notebook import summary
from askless.wording import counted, rounded

WATCHED = 2_000  # rows whose probabilities each snapshot keeps
AHEAD = 50
SHORTEST_HISTORY = 30  # asked labels between the two snapshots compared
# Without a price, labels are worth their trouble while the next 50 spare the cheapest mistake in this share of rows.
# A dear mistake is no yardstick: decisions avoid it by making cheap ones, so those bound all that can be saved.
WORTHWHILE = 0.005


@dataclass(frozen=True)
class Snapshot:
    """What the model believed when some questions were asked.

    Attributes:
        labels: How many labels it was fitted on.
        asked: How many of those answered a question. Only these are history: the others came in no useful order.
        pool: How many rows the study had.
        positions: Rows without a label, from a uniform sample that is the same in every snapshot.
        probabilities: Theirs, a column for each class.
        step: The study's revision when it was kept. The study's store fills in this and the recipe.
        recipe: That of the model which gave the probabilities.
    """

    labels: int
    asked: int
    pool: int
    positions: np.ndarray
    probabilities: np.ndarray
    step: int = 0
    recipe: object = None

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

    def _repr_html_(self) -> str:
        return summary("Advice", self.reason)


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
        reason = "Go on: it takes a few more rounds of questions to tell what further labels would bring."
        return Advice(False, reason, None, ahead, price)
    earlier, latest = pair
    # Labels that answered no question count as having come first, so a run of dull ones cannot slow the pace.
    before = max(latest.labels - (latest.asked - earlier.asked), 1)
    pace = _learning(earlier, latest, costs) / (1 / before - 1 / latest.labels)
    learning = pace * (1 / labels - 1 / (labels + ahead)) * (remaining - ahead)
    questions, answers = questions[-AHEAD:], answers[-AHEAD:]
    regrets = costs - costs.min(axis=0)  # what a decision costs beyond the right one
    decided, foreseen = cheapest(questions, regrets)
    corrected = regrets[decided, answers].mean()
    # A model that is far surer than its questions bear out has more mistakes left than it thinks.
    unforeseen = max(0, corrected - 2 * foreseen.mean())
    left = remaining * (_regret(latest, regrets) + unforeseen)
    gain = -left * math.expm1(-(learning + ahead * corrected) / left) if left else 0.0

    mistakes = costs[~np.eye(len(costs), dtype=bool)]
    plain = np.array_equal(costs, 1 - np.eye(len(costs)))
    saving = f"about {counted(round(gain), 'mistake')}" if plain else f"a cost of about {rounded(gain)}"
    outlook = f"the next {counted(ahead, 'label')} should save {saving} among the {counted(remaining, 'row')} left"
    if price is None:
        stop = gain < WORTHWHILE * remaining * min(mistakes[mistakes > 0], default=0)
        reason = f"{outlook}. Give the price of a label to weigh that exactly"
    else:
        stop = gain < price * ahead
        reason = f"{outlook}, and would cost {rounded(price * ahead)}"
    return Advice(bool(stop), f"{'Stop' if stop else 'Go on'}: {reason}.", float(gain), ahead, price)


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


def _regret(snapshot: Snapshot, regrets: np.ndarray) -> float:
    """What a row's decision costs beyond the right one, on average, by the model's own account."""
    expected = cheapest(snapshot.probabilities.astype(float), regrets)[1]
    return float(expected.mean()) if len(expected) else 0.0
