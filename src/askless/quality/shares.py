"""Each class's share of the table, from rows that were drawn with known chances.

Each draw gives an unbiased estimate: the known rows, plus the model's total for the others, plus the model's error on
the drawn row times its weight. So every answer both teaches the model and measures (Zrnic and Candès, 2024).
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from askless.numerics.rows import row_blocks
from askless.quality.draws import Draws, by_draw, drawn_rows, estimates
from askless.quality.estimates import UNANSWERED, Estimate
from askless.quality.ledger import Ledger
from askless.quality.sequence import Steps

# Earlier draws say nothing of rows that were added since. They are kept while those are no more than this share.
_FEW_ADDED = 0.01
_CLASSES_AT_ONCE = 128  # A bound on the memory.
_RECENCY = 0.7  # A draw weighs in the estimate as this power of the labels before it, since the model improves.
_MODEL_WEIGHT = 1 / 3  # On 26 tables, a quarter and a half both cut the squared error by a tenth.
# Bets aim no further ahead than this many times the draws so far, or than so many draws. Set by hand.
_LOOK_AHEAD, _FIRST_HORIZON = 2, 400


class _Totals(NamedTuple):
    """Draws by classes, as shares of the table: what each draw's estimate was expected to be, and what it added."""

    centres: np.ndarray
    surprises: np.ndarray


def usable_draws(ledger: Ledger) -> list[Draws]:
    return [batch for batch in ledger.draws if batch.table_rows >= (1 - _FEW_ADDED) * ledger.rows]


def class_shares(ledger: Ledger, confidence: float, margin: float, *, centred: bool = True) -> list[Estimate]:
    """Each class's share, with an interval that holds at every look. It narrows fastest near this `margin`."""
    classes = len(ledger.classes)
    least = np.bincount(np.fromiter(ledger.labels.values(), np.intp), minlength=classes) / ledger.rows
    most = least + 1 - len(ledger.labels) / ledger.rows
    batches = usable_draws(ledger)
    if not batches:
        return [Estimate(None if low < high else low, low, high) for low, high in zip(least, most, strict=True)]
    blocks = [np.arange(classes)[block] for block in row_blocks(classes, _CLASSES_AT_ONCE)]
    values, lows, highs = np.hstack([_shares(ledger, batches, codes, confidence, margin) for codes in blocks])
    lows = np.clip(lows, least, most)
    highs = np.clip(highs, lows, most)
    # Where the interval is narrow enough, a `centred` estimate is put within the margin of both ends.
    reach = np.where(centred & (highs - lows <= 2 * margin), margin, 1)
    values = np.clip(values, np.maximum(lows, highs - reach), np.minimum(highs, lows + reach))
    return [Estimate(*map(float, figures)) for figures in zip(values, lows, highs, strict=True)]


def _shares(
    ledger: Ledger, batches: Sequence[Draws], codes: np.ndarray, confidence: float, margin: float
) -> np.ndarray:
    """The estimates, the lower bounds and the upper bounds of some classes. Each bound takes the worst case."""
    variances = by_draw(batches, [batch.variances for batch in batches])[:, codes] / ledger.rows**2
    variances = np.maximum(variances, 1e-12)
    alpha = (1 - confidence) / 2
    # A margin that is far off would call for timid bets, and leave the intervals wide until it is near.
    horizons = np.maximum(_LOOK_AHEAD * np.arange(len(variances)), _FIRST_HORIZON)[:, None]
    bets = np.maximum(margin / variances, np.sqrt(-2 * np.log(alpha) / (variances * horizons)))
    drifts = by_draw(batches, [[batch.drift] for batch in batches]) / ledger.rows**2
    falls = by_draw(batches, [batch.falls for batch in batches])[:, codes] / ledger.rows
    rises = by_draw(batches, [[batch.heaviest] for batch in batches]) / ledger.rows
    fewest = _totals(ledger, batches, codes, unanswered=0.0)
    most = _totals(ledger, batches, codes, unanswered=1.0)
    lows = Steps(fewest.centres, fewest.surprises, falls, bets, drifts).lower_bounds(alpha)[-1]
    highs = -Steps(-most.centres, -most.surprises, rises, bets, drifts).lower_bounds(alpha)[-1]

    return np.array([_estimate(ledger, batches, codes), lows, highs])


def _estimate(ledger: Ledger, batches: Sequence[Draws], codes: np.ndarray) -> np.ndarray:
    """A weighted mean of the draws' estimates, moved a little toward the latest model's own total.

    That total has learnt from all the earlier answers, and is steadier. It may be biased, so the move is bounded.
    """
    centres, surprises = _totals(ledger, batches, codes, unanswered=None)
    is_answered = ledger.answers(drawn_rows(batches)) != UNANSWERED
    rows_before = ledger.outside_totals(batches, np.ones_like) + [len(batch.rows) / 2 for batch in batches]
    weights = by_draw(batches, rows_before) ** _RECENCY * (is_answered if is_answered.any() else 1)
    weights /= weights.sum()
    mean = weights @ (centres + surprises)
    standard_error = np.sqrt(weights**2 @ (centres + surprises - mean) ** 2)
    gap = centres[-1] - mean
    most = np.linalg.norm(standard_error) / 2  # For all classes at once, so that the shares still sum to 1.
    return mean + gap * min(_MODEL_WEIGHT, most / max(np.linalg.norm(gap), 1e-12))


def _totals(ledger: Ledger, batches: Sequence[Draws], codes: np.ndarray, unanswered: float | None) -> _Totals:
    """A row with no answer counts as `unanswered` of a row for each class or, for None, as the model guesses."""
    latest = batches[-1].totals
    typical = latest[codes] / latest.sum()

    def memberships(rows: np.ndarray, guesses: np.ndarray = typical) -> np.ndarray:
        answers = ledger.answers(rows)[:, None]
        return np.where(answers == UNANSWERED, guesses if unanswered is None else unanswered, answers == codes)

    added = {size: memberships(np.arange(size, ledger.rows)).sum(axis=0) for size in {b.table_rows for b in batches}}
    outside = ledger.outside_totals(batches, memberships) + [added[batch.table_rows] for batch in batches]
    totals = np.array([batch.totals for batch in batches])[:, codes]
    guesses = np.concatenate([batch.probabilities for batch in batches])[:, codes]
    known, weighted = estimates(batches, memberships(drawn_rows(batches), guesses) - guesses)
    return _Totals((by_draw(batches, outside + totals) + known) / ledger.rows, weighted / ledger.rows)
