"""The hints that were given to a study, as against those in its table's columns."""

from __future__ import annotations

import numpy as np

from askless.hints import NO_HINT, Hints, find_sorted
from askless.study.store.classes import Classes
from askless.study.store.records import GivenHints


class StoredHints:
    """Each source's latest hint on each row. A step is only noted, and merged with the others when they are read."""

    def __init__(self) -> None:
        self._steps: dict[str, list[GivenHints]] = {}
        self._dropped: dict[int, GivenHints] = {}

    def sources(self) -> list[GivenHints]:
        """By name. A source is the same object for as long as it is unchanged."""
        return [self.of(source) for source in sorted(self._steps)]

    def of(self, source: str) -> GivenHints:
        """All that a source has said, with sorted rows. They include the rows for which it gave no usable class."""
        steps = self._steps.get(source)
        if steps is None:
            return GivenHints.none(source)
        if len(steps) > 1:
            steps[:] = [_merged(steps)]
        return steps[0]

    def add(self, given: GivenHints) -> None:
        self._steps.setdefault(given.source, []).append(given)

    def changes_a_hint(self, given: GivenHints) -> bool:
        """False if all it says is that rows which had no hint still have none."""
        if (given.class_ids != NO_HINT).any():
            return True
        before = self.of(given.source)
        _, places = find_sorted(before.rows, given.rows)
        return bool((before.class_ids[places] != NO_HINT).any())

    def drop(self, source: str, step: int) -> None:
        self._dropped[step] = self.of(source)
        del self._steps[source]

    def restore(self, step: int) -> None:
        """Bring back what a step dropped. What the source has said since then stands."""
        dropped = self._dropped.pop(step)
        self._steps.setdefault(dropped.source, []).insert(0, dropped)

    def forget_rows(self, first_row: int) -> None:
        """The rows from this one on have left the pool. Only dropped sources can have hints on them."""
        self._dropped = {step: given.subset(given.rows < first_row) for step, given in self._dropped.items()}


def in_codes(given: GivenHints, classes: Classes) -> Hints:
    """A hint follows its class through a merge, and is no hint once its class is removed."""
    # The last entry is the one that a class id of NO_HINT picks.
    code_of = np.array([*(NO_HINT if code is None else code for code in classes.codes), NO_HINT])
    codes = code_of[given.class_ids]
    usable = codes != NO_HINT
    return Hints(given.source, given.rows[usable], codes[usable], given.confidences[usable])


def _merged(steps: list[GivenHints]) -> GivenHints:
    joined = GivenHints(
        source=steps[0].source,
        rows=np.concatenate([given.rows for given in steps]),
        class_ids=np.concatenate([given.class_ids for given in steps]),
        confidences=np.concatenate([given.confidences for given in steps]),
    )
    order = np.argsort(joined.rows, kind="stable")
    is_latest = np.diff(joined.rows[order], append=-1) != 0
    return joined.subset(order[is_latest])
