"""How many rows of a class a search has missed: an upper bound that holds however often it is looked at.

Suppose that j of the N rows left are of the class, and that the next question finds one with a chance of at least
h = b · j / N. A row drawn at random has j / N, so b is the ranking's *advantage*. A bet against finds multiplies
a gambler's wealth by exp((1 - θ) h) at each question, and by θ at each find. That wealth cannot be expected to grow. A
size of the class at which it reaches 1/α is ruled out: by Ville's inequality, wrongly with a chance of at most α.

This is the question that Callaghan and Müller-Hansen (2020) ask of a screening, put as a bet. The bets of
`sequence.py` are on one mean throughout. These are placed only once few rows are left, which differs for each size.
"""

from __future__ import annotations

import math
from bisect import bisect_left
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from askless.quality.estimates import UNANSWERED
from askless.quality.ledger import Ledger

SOURCE = "Callaghan and Müller-Hansen, 2020, doi:10.1186/s13643-020-01521-4"

# What each gambler keeps at a find (θ), and their part of the money. One who keeps nothing wins soonest where no more
# is found, and the others outlast a late find. Chosen among six settings on recorded searches.
_KEPT = np.array([[1e-300], [0.2], [0.5]])
_STAKES = np.array([[0.8], [0.15], [0.05]])
# Nearly all bets begin when the rows left are just enough to fail the goal. The share that begins at x times as many,
# or earlier, is x to minus this power. Chosen with the stakes.
_STEEPNESS = 3
_LATE = 0.02  # The share that begins with fewer rows left, and so can show more than the goal asks. Set by hand.
# Two limits on the advantage that is assumed, since the last rows of a class may be unlike the first. The second is
# 1 + this / √(missed rows): the larger the class, the more surely too high an advantage would end in
# a wrong claim, and the less it saves. Both were chosen on recorded searches and on classes with an invisible part.
_MOST_ADVANTAGE = 2
_DOUBT = 3
_LATEST = 20  # Finds, whose advantage is a limit too. From 15 to 30 it matters little.
# In a forecast, each doubling of the questions brings at most this share of the finds of the one before. Tuned on
# recorded searches, from 0.3 to 0.9.
_FADING = 0.4


@dataclass(frozen=True, eq=False)
class Search:
    """The answered questions of a search for one class, in the order in which they were asked.

    The *exposure* of some questions is the sum of 1 / N over them: the finds that chance gives for each row left.

    Attributes:
        recall, confidence: The goal's.
        found: How many labels have the class, whoever chose their rows.
        unknown: How many rows were skipped or passed over. All of them might be of the class.
        unread: How many other rows have no label.
        asked: How many questions were answered.
        finds: For each that was a find, its number among them, from 1.
        exposures: For each find, the exposure up to it.
        exposure: The exposure of all the questions.
    """

    recall: float
    confidence: float
    found: int
    unknown: int
    unread: int
    asked: int
    finds: np.ndarray
    exposures: np.ndarray
    exposure: float

    @classmethod
    def of(cls, ledger: Ledger, code: int, recall: float, confidence: float) -> Search:
        """The search of the ledger's moves. Answers that come after an open question count only if that gains."""
        rows, steps = _questions(ledger)
        answers = ledger.answers(rows)
        is_open = (answers == UNANSWERED) & ~np.isin(rows, list(ledger.skipped))
        found = list(ledger.labels.values()).count(code)

        def up_to(end: int) -> Search:
            is_answered = answers[:end] != UNANSWERED
            finds = np.flatnonzero(answers[:end][is_answered] == code) + 1
            exposures = np.cumsum(np.append(0, steps[:end][is_answered]))
            passed_over = int(is_open[:end].sum())
            return cls(
                recall=recall,
                confidence=confidence,
                found=found,
                unknown=len(ledger.skipped) + passed_over,
                unread=ledger.remaining - passed_over,
                asked=len(exposures) - 1,
                finds=finds,
                exposures=exposures[finds],
                exposure=float(exposures[-1]),
            )

        first_open = int(np.append(is_open, True).argmax())
        last_answer = int(np.flatnonzero(np.append(True, ~is_open))[-1])
        return min(map(up_to, sorted({first_open, last_answer})), key=lambda search: search.most_missed)

    @property
    def allowed(self) -> int:
        """How many rows of the class the goal allows to be missed."""
        return math.floor(self.found / self.recall + 1e-9) - self.found

    @property
    def is_reached(self) -> bool:
        return self.most_missed <= self.allowed

    @cached_property
    def most_missed(self) -> int:
        """The upper bound on the rows of the class that have no label."""
        return self.most_missed_at(self.advantage)

    @cached_property
    def advantage(self) -> float:
        """The b that is assumed. Until the goal is reached it is lower, since more rows may be missed."""
        at_the_goal = self._advantage_if(self.allowed + 1)
        return self._advantage_if(max(self.most_missed_at(at_the_goal), self.allowed + 1))

    @property
    def progress(self) -> float:
        """How much of the evidence that the goal needs is in. At 1 it is all there."""
        too_many = self.allowed + 1
        return self.evidence(max(too_many - self.unknown, 1), self._advantage_if(too_many))

    def most_missed_at(self, advantage: float) -> int:
        lefts = range(1, self.unread + 1)
        return self.unknown + bisect_left(lefts, True, key=lambda left: self.evidence(left, advantage) >= 1)

    def evidence(self, left: int, advantage: float) -> float:
        """The log wealth if the unread rows hold `left` of the class, as a share of what it takes to rule that out."""
        on_found, on_each_left = self._by_chance
        later_finds = np.arange(len(on_found))
        gains = (1 - _KEPT) * advantage
        # Finds that came late win money too. But that speaks against the ranking, and is not counted.
        log_wealths = np.minimum(later_finds * np.log(_KEPT) + gains * on_found, 0) + gains * left * on_each_left
        size = self.found + left
        too_many = size - math.ceil(self.recall * size - 1e-9) + 1
        shares = _begun_by(left + later_finds, too_many)
        shares[:-1] -= shares[1:].copy()
        log_wealth = np.logaddexp.reduce(log_wealths + np.log(_STAKES * shares), axis=None)
        return float(log_wealth / -math.log(1 - self.confidence))

    @property
    def is_fading(self) -> bool:
        """Whether the finds have become as rare as the forecast takes them to be."""
        earlier, latest = self._latest_finds
        return latest <= _FADING * earlier

    @property
    def expected_recall(self) -> float | None:
        """A guess at the share that has been found. None while the finds are not yet fading."""
        if not self.is_fading and self.most_missed:
            return None
        return self.found / (self.found + min(self._finds_in(self.unread), self.most_missed))

    @property
    def least_recall(self) -> float:
        return self.found / (self.found + self.most_missed)

    def labels_needed(self) -> int:
        """A forecast of how many more answers reach the goal, if the finds go on fading."""

        def is_enough(more: int) -> bool:
            later = self._continued(more)
            too_many = later.allowed - later.unknown + 1
            return too_many > 0 and (too_many > later.unread or later.progress >= 1)

        return bisect_left(range(self.unread), True, key=is_enough)

    def _advantage_if(self, missed: int) -> float:
        """What the finds bear out, if so many rows are still missed: from 1, for no better than chance, up to a limit.

        A ranking's advantage fades as the likely rows run out. Where the scores of both classes are normal, the square
        root of the advantage so far is a little under what is left of it at a recall of 95%. Where it fades faster,
        the latest finds show that.
        """
        if not self.exposure:
            return 1.0
        finds = np.array([len(self.finds), min(len(self.finds), _LATEST)])
        on_found, on_each_left = self._by_chance
        so_far, lately = finds / np.maximum(on_found[finds] + missed * on_each_left[finds], 1e-300)
        advantage = min(math.sqrt(so_far), lately, _MOST_ADVANTAGE, 1 + _DOUBT / math.sqrt(missed))
        return math.floor(100 * max(advantage, 1)) / 100

    @cached_property
    def _by_chance(self) -> tuple[np.ndarray, np.ndarray]:
        """The finds that chance would have given since the latest find, the one before, and so on back to the start.

        The first part is on account of the rows that have been found since, and the second of each row that is left.
        """
        starts = np.append(self.exposures[::-1], 0)
        return np.cumsum(starts) - np.arange(1, len(starts) + 1) * starts, self.exposure - starts

    def _continued(self, more: int) -> Search:
        """After `more` answers, among which each find comes when it is expected."""
        places = np.unique(np.geomspace(1, max(more, 1), 100).round())
        expected = np.array([self._finds_in(place) for place in places])
        new = np.interp(np.arange(0.5, expected[-1]), expected, places)
        exposures = self.exposure - np.log1p(-np.append(new, more) / (self.unread + 0.5))
        return replace(
            self,
            found=self.found + len(new),
            unread=self.unread - more,
            asked=self.asked + more,
            finds=np.append(self.finds, self.asked + new),
            exposures=np.append(self.exposures, exposures[:-1]),
            exposure=exposures[-1],
        )

    def _finds_in(self, more: float) -> float:
        """The finds expected of `more` questions: each doubling of the questions brings a fixed part of the last's."""
        earlier, latest = self._latest_finds
        fading = min((latest + 0.5) / (earlier + 1), _FADING)
        doublings = math.log2(1 + more / max(self.asked, 1))
        return latest * fading * (1 - fading**doublings) / (1 - fading)

    @cached_property
    def _latest_finds(self) -> list[int]:
        """The finds of the second quarter of the questions, and those of the second half."""
        return np.diff(np.searchsorted(self.finds, np.array([0.25, 0.5, 1]) * self.asked, side="right")).tolist()


def _begun_by(left: np.ndarray, too_many: int) -> np.ndarray:
    """The share of the money that is in play once only `left` rows of the class are unfound."""
    return (1 - _LATE) * np.minimum(too_many / left, 1) ** _STEEPNESS + _LATE / np.log2(1 + left)


def _questions(ledger: Ledger) -> tuple[np.ndarray, np.ndarray]:
    """The rows that the moves asked about, each at its first time, and for each 1 over the rows that were left."""
    sizes = np.array([len(move.rows) for move in ledger.moves], np.intp)
    rows = np.concatenate([np.empty(0, np.intp), *(move.rows for move in ledger.moves)])
    labelled = np.repeat([move.standing.labels for move in ledger.moves], sizes)
    asked_before = np.repeat(np.cumsum(sizes) - sizes, sizes)
    steps = 1 / (ledger.rows - labelled - (np.arange(len(rows)) - asked_before))
    firsts = np.sort(np.unique(rows, return_index=True)[1])
    # Rows whose labels have since been taken back were out of the questions' reach, so those questions show nothing.
    other_labels = len(ledger.labels) - np.sum(ledger.answers(rows[firsts]) != UNANSWERED)
    steps[labelled > other_labels + np.searchsorted(firsts, asked_before)] = 0
    return rows[firsts], steps[firsts]
