"""Guessing how a check would go. These guesses only steer the questions: no claim rests on them."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from askless.quality.estimates import UNANSWERED
from askless.quality.ledger import Ledger, Move, Standing

# The correction of a model's log odds of a mistake is a line, with a normal prior on a grid. All are set by hand.
_SHIFTS, _SLOPES = (axis.ravel() for axis in np.meshgrid(np.linspace(-2, 3, 21), np.linspace(0, 1.6, 9)))
_LOG_PRIOR = -((_SHIFTS / 0.5) ** 2 + ((_SLOPES - 1) / 0.25) ** 2) / 2
_PIVOT = -1.5  # The log odds about which the slope turns: a typical question's.
_RECENT = 400  # Answers that the correction is fitted on.
_SUREST = 1e-4  # No chance of a mistake is taken to be lower.


def mistake_chances(confidences: np.ndarray, ledger: Ledger, moves: Sequence[Move]) -> np.ndarray:
    """The chances that decisions of these confidences are wrong, going by how the guesses of `moves` turned out."""
    guesses = [move.guesses for move in moves if move.guesses]
    log_posterior = _LOG_PRIOR
    if guesses:
        rows, decisions, earlier = (np.concatenate(field)[-_RECENT:] for field in zip(*guesses, strict=True))
        answers = ledger.answers(rows)
        answered = answers != UNANSWERED
        signs = np.where(answers == decisions, -1, 1)[answered]
        log_odds = _corrected(earlier[answered], _SHIFTS[:, None], _SLOPES[:, None])
        log_posterior = _LOG_PRIOR - np.logaddexp(0, -signs * log_odds).sum(axis=1)
    posterior = np.exp(log_posterior - log_posterior.max())
    shift, slope = (np.average(grid, weights=posterior) for grid in (_SHIFTS, _SLOPES))
    return 1 / (1 + np.exp(-_corrected(confidences, shift, slope)))


def check_growths(chances: np.ndarray, allowed: np.ndarray | float) -> np.ndarray:
    """For each prefix of rows with these chances of a mistake, the log wealth that a draw from it should win.

    The wealth is bet against the prefix holding more than `allowed` mistakes. The excess that is hardest to see raises
    each chance p by about √(2 g p (1 - p)) + g, where g is the growth. This finds the g that uses up the allowance.
    """
    rows = np.arange(1, len(chances) + 1)
    deviations = np.cumsum(np.sqrt(chances * (1 - chances)))
    room = np.maximum(allowed - np.cumsum(chances), 0)
    root = (np.sqrt(deviations**2 + 2 * rows * room) - deviations) / rows
    return np.maximum(root**2 / 2, 1e-9)


def earlier_standing(moves: Sequence[Move], labels: float) -> Standing | None:
    """The last standing with a forecast at no more than so many labels."""
    standings = (move.standing for move in reversed(moves))
    return next((one for one in standings if one.labels <= labels and one.expected is not None), None)


def _corrected(confidences: np.ndarray, shift: np.ndarray | float, slope: np.ndarray | float) -> np.ndarray:
    chances = np.clip(1 - confidences, _SUREST, 1 - _SUREST)
    return _PIVOT + shift + slope * (np.log(chances / (1 - chances)) - _PIVOT)
