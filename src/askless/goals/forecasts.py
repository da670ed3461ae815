"""Guessing how a check would go. These guesses only steer the questions: no claim rests on them."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from askless.quality.estimates import UNANSWERED
from askless.quality.ledger import Ledger, Move, Standing

# A model's log odds of a mistake are corrected by a line, which has a normal prior on this grid. All are set by hand.
_SHIFTS, _SLOPES = (axis.ravel() for axis in np.meshgrid(np.linspace(-2, 2, 11), np.linspace(0.2, 2.6, 13)))
_SHIFT_DEVIATION = 0.5
_SLOPE_DEVIATION = 0.35
_PIVOT = -0.5  # The log odds about which the slope turns: a typical question's.
_RECENT = 400  # Answers that the correction is fitted on.
_SUREST = 1e-4  # No chance of a mistake is taken to be lower.
# A quarter more labels that teach are taken to leave this part of each chance of a mistake. On recorded runs of
# 28 sets, 0.84 took fewer labels in all than 0.91 did.
_MORE_LABELS, _LEFT_OF_A_CHANCE = 0.25, 0.84
_FEWEST_TO_FREEZE = 60  # Labels. Models on fewer were often sure and wrong.
# Until its course shows more, a model's error is taken to fall as this power of the labels where it is near 0, and
# not at all where it is this high. Both are set by hand.
_LEARNING_POWER, _HARD_ERROR = 0.8, 0.2


def mistake_chances(confidences: np.ndarray, ledger: Ledger, slope: float = 1.0) -> np.ndarray:
    """The chances that decisions of these confidences are wrong, going by how the checks' guesses turned out.

    Questions that teach are no guide: they lie at the boundary, where any model is wrong about as often as right.
    """
    log_posterior = -((_SHIFTS / _SHIFT_DEVIATION) ** 2 + ((_SLOPES - slope) / _SLOPE_DEVIATION) ** 2) / 2
    guesses = [move.guesses for move in ledger.moves if move.guesses]
    if guesses:
        rows, decisions, earlier = (np.concatenate(field)[-_RECENT:] for field in zip(*guesses, strict=True))
        answers = ledger.answers(rows)
        answered = answers != UNANSWERED
        signs = np.where(answers == decisions, -1, 1)[answered]
        log_odds = _corrected(earlier[answered], _SHIFTS[:, None], _SLOPES[:, None])
        log_posterior -= np.logaddexp(0, -signs * log_odds).sum(axis=1)
    posterior = np.exp(log_posterior - log_posterior.max())
    shift, slope = (np.average(grid, weights=posterior) for grid in (_SHIFTS, _SLOPES))
    return 1 / (1 + np.exp(-_corrected(confidences, shift, slope)))


def teaching_pays(labels: int, chances: np.ndarray, labels_to_finish: Callable[[np.ndarray], float]) -> bool:
    """Whether more labels that teach should shorten the rest of the job by more than they take."""
    if labels < _FEWEST_TO_FREEZE:
        return True
    return labels_to_finish(chances) - labels_to_finish(_LEFT_OF_A_CHANCE * chances) > _MORE_LABELS * labels


def forecast_while_teaching(
    ledger: Ledger, chances: np.ndarray, labels_to_finish: Callable[[np.ndarray], float]
) -> float:
    """The labels still needed, if the error goes on falling as a power of the labels for as long as that pays."""
    labels = len(ledger.labels)
    error = chances.mean()
    power = _LEARNING_POWER * max(1 - error / _HARD_ERROR, 0)
    halfway = earlier_standing(ledger.moves, labels / 2)
    if halfway and halfway.expected is not None and halfway.labels:
        earlier_error = (1 - halfway.expected) * ledger.rows / (ledger.rows - halfway.labels)
        seen = np.log(max(earlier_error, _SUREST) / error) / np.log(labels / halfway.labels)
        seen = np.clip(seen, 0, 1.2)
        power = max(seen, (power + seen) / 2)
    return min((times - 1) * labels + labels_to_finish(chances * times**-power) for times in (1, 1.5, 2, 3, 5, 8))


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
