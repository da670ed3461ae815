"""The goal of finding nearly all the rows of one class."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

from askless.costs import plain_name
from askless.errors import AsklessError
from askless.goals.levels import percent, read_level
from askless.goals.stated import Finding, Scene, StatedGoal
from askless.quality import sequence
from askless.quality.estimates import Estimate
from askless.quality.ledger import Ledger, Move, Standing
from askless.quality.recall import SOURCE, Search
from askless.wording import counted

# Once this share of the evidence for stopping is in, this share of the questions explores. Both were set by hand.
_NEARLY_DONE = 0.25
_EXPLORING = 0.2
# Answers. Both were set by hand.
_FEWEST_TO_FORECAST = 30
_FEWEST_TO_WARN = 100


@dataclass(frozen=True, init=False, repr=False)
class Find(StatedGoal):
    """The labelled rows hold at least the share `recall` of the class called `name`.

    The likeliest rows are asked first. The claim assumes that a row of the class that is still unfound is at least so
    many times as likely to be asked as by chance, and the outcome's statement says how many.

    Attributes:
        sought: The class. It follows a renaming or a merge.
    """

    name = "find"
    sought: Hashable
    recall: float

    def __init__(self, name: Hashable, recall: float | str = 0.95, *, confidence: float | str = 0.95) -> None:
        if name is None or not isinstance(name, Hashable):
            raise AsklessError(f"The class to find is {name!r}. Give the name of one class.")
        self._set("sought", plain_name(name))
        self._set("recall", read_level(recall, "share of the class to find"))
        self._set("confidence", confidence)
        self.__post_init__()

    def __repr__(self) -> str:
        return f"Find({self.sought!r}, recall={self.recall}, confidence={self.confidence})"

    def parameters(self) -> dict[str, Any]:
        return {"name": self.sought, "recall": self.recall, "confidence": self.confidence}

    def seeking(self, name: Hashable) -> Find:
        """The same goal for a class of another name."""
        return Find(name, self.recall, confidence=self.confidence)

    @property
    def title(self) -> str:
        return f"Find {percent(self.recall)} of the class {self.sought!r}"

    @property
    def picture(self) -> tuple[str, float]:
        return "Share of the class found", self.recall

    def move(self, scene: Scene, count: int) -> Move:
        ledger = scene.ledger
        search = self._search(ledger)
        # Where the ranking is sure that there is nothing, nothing else would ever show it to be wrong.
        exploring = int(scene.rng.binomial(count, _EXPLORING)) if search.progress > _NEARLY_DONE else 0
        rows, shortlist = scene.search(ledger.classes.index(self.sought), exploring)
        return Move(self.name, rows, _standing(search, ledger), shortlist=shortlist)

    def judge(self, ledger: Ledger) -> Finding:
        search = self._search(ledger)
        standing = _standing(search, ledger)
        figures = {}
        if standing.shown is not None:
            figures["recall"] = Estimate(standing.expected, standing.shown, 1.0)
        shown = self._shown(search)
        return Finding(search.is_reached, standing, figures, shown, self._statement(search, ledger), _obstacle(search))

    def _search(self, ledger: Ledger) -> Search:
        return Search.of(ledger, ledger.classes.index(self.sought), self.recall, self.confidence)

    def _shown(self, search: Search) -> str:
        unknown = ""
        if search.unknown:
            unknown = f", with the {counted(search.unknown, 'row')} skipped or passed over counted as missed"
        if not search.found:
            rest = f"at most {counted(search.most_missed, 'row')} can have it" if search.most_missed else "none has it"
            return f"no row of the class {self.sought!r} has been found, and {rest}{unknown}"
        least = _least(search.found, search.most_missed)
        return f"at least {least} of the class {self.sought!r} is found ({counted(search.found, 'row')}){unknown}"

    def _statement(self, search: Search, ledger: Ledger) -> str:
        read = f"Of {counted(ledger.rows, 'row')}, {len(ledger.labels):,} were labelled"
        if search.most_missed == search.unknown + search.unread:
            return f"{read}; {self._shown(search)}. This counts every row without a label as one that was missed."
        assumed = "as likely to be asked next as by chance."
        if search.advantage > 1:
            cautious = _least(search.found, search.most_missed_at(1))
            assumed = f"{search.advantage:g} times {assumed} If it was only as likely, the bound is {cautious}."
        return (
            f"{read}, the likeliest first. With {percent(self.confidence)} confidence, at whatever time the labelling "
            f"was stopped, {self._shown(search)}. This assumes that a row of the class that was still unfound was at "
            f"least {assumed} The number of missed rows was tested against the latest answers ({SOURCE}), by a "
            f"betting confidence sequence ({sequence.SOURCE})."
        )


def _standing(search: Search, ledger: Ledger) -> Standing:
    labels = len(ledger.labels)
    if not search.found:
        return Standing(labels)
    if search.asked < _FEWEST_TO_FORECAST:
        return Standing(labels, search.least_recall)
    return Standing(labels, search.least_recall, search.expected_recall, search.labels_needed())


def _obstacle(search: Search) -> str:
    is_under_way = search.asked >= _FEWEST_TO_WARN
    # While finds keep coming, a few skips are no obstacle, since the goal allows more as more is found.
    is_ending = search.most_missed - search.unknown <= search.allowed or (is_under_way and search.is_fading)
    if search.unknown > search.allowed and is_ending:
        return "Those rows could be of the class, so no other answer can make up for them. Label them."
    if is_under_way and not search.found:
        return "To show that there is none takes nearly every row. If you know a row of the class, label it."
    return ""


def _least(found: int, missed: int) -> str:
    """The recall, rounded down."""
    return percent(1000 * found // max(found + missed, 1) / 1000)
