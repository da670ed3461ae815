"""From the blend's log odds to probabilities that hold: a temperature, and a floor under each class."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from askless.numerics.softmax import softmax_in_place

# The four terms of the log of the inverse temperature. They were fitted by least squares to the gap between implied
# and true error, on the sets that benchmarks/calibration.py tunes on.
_INTERCEPT = -0.07
_HELD_OUT_GAIN = 1.3
_FEW_LABELS = 6.0  # Divided by the number of labels.
_CROWDING_GAIN = 0.17
# Set by hand before that fit, and not swept.
_FEWEST_LABELS = 25  # Fewer count as this many, since the fit saw hardly any.
_LOG_FACTORS = np.linspace(-1.5, 1.5, 21)  # The inverse temperatures that the held-out scores are tried at.
_LOG_FACTOR_DEVIATION = 0.5  # Of their prior.
_SLIP_RATE = 0.02  # The chance of any label at all, so that one wrong label cannot set the temperature.
_NARROW_MARGIN = 0.3  # As a share of the median margin.
# The three parts of a floor. They were chosen among about 25 candidates on the same sets, as the lowest floors under
# which no set had over 2% of mistakes among its rows at 0.99 or more.
_UNFORESEEN = 0.5  # The share of the expected mistakes that fall on any row, up to a chance of:
_MOST_UNFORESEEN = 0.02
_WITHOUT_SKILL = 0.02  # The chance of a mistake on any row, if the held-out scores do no better than a guess.
_UNTOUCHED = 0.6  # Divided by the number of labels: the chance that a row lies in a pocket that none has touched.
# These were chosen on those sets, and on four pools with a class of 1% that costs 100 to miss.
_SCARCE = 0.25  # A class is scarce with under this part of an equal share of the labels.
_EARLY_LABELS = 50  # Up to this many, no class is known to be scarce.


@dataclass(frozen=True)
class Calibration:
    """softmax(factor · scores), with no class below its floor. The floors leave larger probabilities almost alone.

    Attributes:
        factor: The inverse temperature.
        floors: For each class, the least probability that a row has of it, before the row is normalised again.
    """

    factor: float
    floors: np.ndarray

    @classmethod
    def fit(cls, held_out: np.ndarray, codes: np.ndarray, pool: np.ndarray, n_labels: int) -> Calibration:
        """From the held-out scores of some labelled rows, their classes, and the scores of a sample of the pool.

        Labelled rows lie near the boundary, so they say little about how sure to be elsewhere. The pool says more:
        classes that overlap crowd it along the boundary, and classes that lie apart leave a gap there.
        """
        if pool.shape[1] == 1:
            return cls(1.0, np.zeros(1))
        log_factor = (
            _INTERCEPT
            + _HELD_OUT_GAIN * held_out_log_factor(held_out, codes)
            - _FEW_LABELS / max(n_labels, _FEWEST_LABELS)
            - _CROWDING_GAIN * _log_crowding(pool)
        )
        factor = float(np.exp(log_factor))
        return cls(factor, _floors(softmax_in_place(factor * pool.T), held_out, codes, n_labels))

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        """n by K, from the blend's n by K scores."""
        by_class = self.without_floors(scores).T
        by_class = np.sqrt(by_class**2 + self.floors[:, None] ** 2)  # a smooth maximum, which keeps the rows' order
        by_class /= by_class.sum(axis=0)
        return by_class.T

    def without_floors(self, scores: np.ndarray) -> np.ndarray:
        """softmax(factor · scores), n by K."""
        return softmax_in_place(np.multiply(scores.T, self.factor, order="C")).T


def held_out_log_factor(held_out: np.ndarray, codes: np.ndarray) -> float:
    """The posterior mean of the log of the inverse temperature, given the held-out scores."""
    scores = np.ascontiguousarray(held_out.T)
    log_posterior = -((_LOG_FACTORS / _LOG_FACTOR_DEVIATION) ** 2) / 2
    for place, log_factor in enumerate(_LOG_FACTORS):
        of_label = softmax_in_place(np.exp(log_factor) * scores)[codes, np.arange(len(codes))]
        log_posterior[place] += np.log((1 - _SLIP_RATE) * of_label + _SLIP_RATE / len(scores)).sum()
    return float(softmax_in_place(log_posterior) @ _LOG_FACTORS)


def _log_crowding(scores: np.ndarray) -> float:
    """How crowded the boundary is. It is about 0 where the margins between the two best classes are spread evenly."""
    second, best = np.partition(scores, -2, axis=1)[:, -2:].T
    margins = best - second
    narrow = np.mean(margins <= _NARROW_MARGIN * np.median(margins))
    if_even = _NARROW_MARGIN / 2
    return float(np.log((narrow + 0.02) / if_even))  # The addend keeps an empty boundary from counting without end.


def _floors(pool: np.ndarray, held_out: np.ndarray, codes: np.ndarray, n_labels: int) -> np.ndarray:
    """Each class's floor, from the K by n probabilities of the pool and the held-out scores of the labelled rows.

    Some rows are not what their surroundings suggest: they are mislabelled, or lie in a pocket that no label has
    touched. They are commoner on a hard table and with few labels.
    """
    n_classes = len(pool)
    n_others = n_classes - 1
    shares = pool.mean(axis=1)
    counts = np.bincount(codes, minlength=n_classes) + 1
    # Each ratio is an error over the error of always deciding the commonest class.
    implied_ratio = min((1 - pool.max(axis=0).mean()) / max(1 - shares.max(), 1e-9), 1)
    held_out_ratio = min(np.sum(held_out.argmax(axis=1) != codes) / (counts.sum() - counts.max()), 1)
    unforeseen = np.minimum(_UNFORESEEN * implied_ratio * shares, _MOST_UNFORESEEN / n_others)
    without_skill = _WITHOUT_SKILL * held_out_ratio**2 / n_others
    untouched = _UNTOUCHED / n_labels / n_others
    # A class that is scarce even among the labels is absent from most rows. Its floor must stay far below its share,
    # or a high cost of missing it would give it every row.
    presence = np.minimum(counts / counts.mean() / _SCARCE, 1) ** 3
    while_few_labels = untouched * min(_EARLY_LABELS / n_labels, 1) ** 3
    floors = np.maximum((unforeseen + without_skill + untouched) * presence, while_few_labels)
    return np.minimum(floors, 0.5 / n_classes)
