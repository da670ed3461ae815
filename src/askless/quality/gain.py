"""What further labels would save: what the last ones bought, carried forward.

A label saves in two ways. Its own row is no longer decided wrongly, which the recent questions show directly.
And the model learns: judged by the latest probabilities, the decisions of an earlier snapshot cost more than the
latest ones. What is left to learn shrinks as 1/n, so the learning from m to n labels sets the pace beyond n.
Both draw on the mistakes that are left, and slow down as those run out.
"""

from __future__ import annotations

import math

import numpy as np

from askless.costs import cheapest, expected_costs
from askless.quality.history import AHEAD, History
from askless.quality.snapshots import Snapshot

# Chosen among some twenty pairs, on seeds 20 to 23 of the tables that benchmarks/calibration.py tunes on. With them the
# forecasts were near what the next labels then saved, and under 1% of them exceeded the mistakes that there were.
_WITHIN_REACH = 0.5  # The share of the expected mistakes that labels can save. The rest are noise.
_PACE_FACTOR = 3  # The latest probabilities see only part of what was learnt.
_SHORTEST_HISTORY = 30  # Answers between the two snapshots that are compared. Set by hand.


def forecast_gain(history: History) -> float | None:
    """The cost that the next `history.ahead` labels should save over all rows. None while the history is too short."""
    latest = history.latest
    earlier = None if latest is None else _halfway_snapshot(history, latest)
    if latest is None or earlier is None or not len(history.record.answers):
        return None
    # A regret is what a decision costs beyond the right one.
    regrets = (history.costs - history.costs.min(axis=0))[history.decidable]
    decisions, foreseen = cheapest(history.record.probabilities[-AHEAD:], regrets)
    corrected = regrets[decisions, history.record.answers[-AHEAD:]].mean()
    expected = cheapest(latest.probabilities.astype(float), regrets)[1]
    if not len(expected):
        return 0.0
    # A model that is far surer than its questions bear out has more mistakes than it thinks, on rows like those.
    like_the_questions = np.mean(expected >= np.median(foreseen) - 1e-9)
    unforeseen = like_the_questions * max(0, corrected - 2 * foreseen.mean())
    # An audit's lower bound holds whatever the model believes, and any label then corrects that much.
    audited = max(history.audit.cost_low - history.costs.min(axis=0).max(), 0) if history.audit else 0
    corrected = max(corrected, audited)
    mean_regret = max(expected.mean(), audited)
    on_sure_rows = np.quantile(expected, 0.1)  # Every row has this much risk, and no question can find it.
    # A model whose questions went better than it foresaw has fewer mistakes left than it thinks.
    borne_out = min(corrected / foreseen.mean(), 1) if foreseen.any() else 1
    left = history.remaining * (_WITHIN_REACH * borne_out * (mean_regret - on_sure_rows) + unforeseen)
    at_least = history.remaining * mean_regret * _share_settled(history, latest)
    if left <= 0:
        return float(at_least)
    # The answers since the latest snapshot have corrected some of the mistakes that it expects.
    left *= math.exp(-max(history.labels - latest.labels, 0) * corrected / left)
    # Decisions that change with no skill behind them are no learning.
    pace = _PACE_FACTOR * _learning_pace(earlier, latest, regrets) * (1 - history.skill.guessing)
    learning = pace * (1 / history.labels - 1 / (history.labels + history.ahead)) * (history.remaining - history.ahead)
    ahead = history.ahead * corrected + learning + _discovery(history, regrets)
    gain = -left * math.expm1(-ahead / left) if left else 0.0
    return float(max(gain, at_least))


def _halfway_snapshot(history: History, latest: Snapshot) -> Snapshot | None:
    """Of the snapshots that are old enough, the one nearest to half the latest one's answers."""
    earlier = [snapshot for snapshot in history.snapshots if snapshot.asked <= latest.asked - _SHORTEST_HISTORY]
    return min(earlier, key=lambda snapshot: abs(snapshot.asked - latest.asked / 2), default=None)


def _learning_pace(earlier: Snapshot, latest: Snapshot, regrets: np.ndarray) -> float:
    """c, where a row's decision improves by c (1/m - 1/n) from m to n labels."""
    _, then, now = np.intersect1d(earlier.positions, latest.positions, return_indices=True)
    if not len(now):
        return 0.0
    risks = expected_costs(latest.probabilities[now].astype(float), regrets)
    earlier_decisions = cheapest(earlier.probabilities[then].astype(float), regrets)[0]
    saved_a_row = np.mean(risks[np.arange(len(now)), earlier_decisions] - risks.min(axis=1))
    # Labels that answered no question count as having come first, so a run of dull ones cannot slow the pace.
    labels_then = max(latest.labels - (latest.asked - earlier.asked), 1)
    return float(saved_a_row / (1 / labels_then - 1 / latest.labels))


def _discovery(history: History, regrets: np.ndarray) -> float:
    """What is at stake on the classes not seen yet, times the chance that the next labels turn each one up."""
    shares = history.unknown_shares
    at_stake = history.remaining * shares * regrets.min(axis=0)
    return float(at_stake @ (1 - (1 - shares) ** history.ahead))


def _share_settled(history: History, latest: Snapshot) -> float:
    """The share of the latest snapshot's undecided rows that the next labels settle outright, with their copies."""
    if latest.exhausted_at is None:
        return history.ahead / history.remaining
    return min(history.ahead, latest.exhausted_at - history.asked) / max(latest.exhausted_at - latest.asked, 1)
