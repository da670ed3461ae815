"""Each class's share of one group of rows, from draws that were made among all rows.

No model helps here, since a batch keeps the model's totals only for the whole table.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from askless.quality.draws import by_draw, drawn_rows, estimates
from askless.quality.estimates import UNANSWERED, possible_range
from askless.quality.intervals import Evidence, widened
from askless.quality.ledger import Ledger


def group_shares(
    ledger: Ledger, is_member: Callable[[np.ndarray], np.ndarray], size: int, unreached: int, confidence: float
) -> np.ndarray:
    """Classes by 3: each share, and bounds that hold at every look. The share is NaN if no drawn member has an answer.

    Args:
        ledger: All of its draws are used.
        is_member: Which of some rows are in the group.
        size: How many rows the group has.
        unreached: How many unlisted rows a batch may have been unable to draw. All of them could be members.
        confidence: Of each interval.
    """
    labelled = np.fromiter(ledger.labels, np.intp)
    members = labelled[is_member(labelled)]
    # The classes that no member has share one interval: that of a class beyond the last.
    codes = np.append(np.unique(ledger.answers(members)), len(ledger.classes))

    def amounts(rows: np.ndarray) -> np.ndarray:
        """Rows by the four amounts of `Evidence` by classes."""
        answers = ledger.answers(rows)[:, None]
        hits = answers == codes
        unknown = np.broadcast_to(answers == UNANSWERED, hits.shape)
        return np.stack([hits, ~hits & ~unknown, unknown, unknown], axis=1) * is_member(rows)[:, None, None] * 1.0

    least, most = possible_range(amounts(members).sum(axis=0), size - len(members))
    if len(members) == size:
        lines = np.column_stack([least] * 3)
    else:
        evidence = _evidence(ledger, amounts, size, unreached)
        bounds = evidence.bounds(1 - confidence)
        shares = np.full(len(codes), np.nan)
        if evidence.drawn[:2].any():
            hits, misses = np.sum(evidence.known + evidence.drawn, axis=1)[:2]
            shares = hits / (hits + misses)
            # Of a large pool, each batch was drawn from a sample.
            drifts = sum(len(batch.rows) * batch.drift for batch in ledger.draws)
            noise = 4 * drifts / (len(evidence.heaviest) ** 2 * ledger.rows * size)
            bounds = widened(bounds, shares, noise, 1 - confidence)
        lines = np.clip([shares, *bounds], least, most).T
    line_of_class = np.full(len(ledger.classes) + 1, -1)
    line_of_class[codes] = np.arange(len(codes))
    return lines[line_of_class[:-1]]


def _evidence(ledger: Ledger, amounts: Callable[[np.ndarray], np.ndarray], size: int, unreached: int) -> Evidence:
    batches = ledger.draws
    known, drawn = (part.swapaxes(0, 1) / ledger.rows for part in estimates(batches, amounts(drawn_rows(batches))))
    known += by_draw(batches, ledger.outside_totals(batches, amounts)).swapaxes(0, 1) / ledger.rows
    known[2:] += min(unreached, size) / ledger.rows
    heaviest = by_draw(batches, [batch.heaviest for batch in batches]) / ledger.rows
    return Evidence(known, drawn, heaviest, np.full(known.shape[-1], size / ledger.rows))
