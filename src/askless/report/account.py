"""The one account of a study's rows, from which every total in its report is taken."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from askless.study.exports import OVERRULED, TOLD

if TYPE_CHECKING:
    import pandas as pd

    from askless.study import Study
    from askless.study.results import Status


@dataclass(frozen=True)
class Account:
    """Each row is labelled, decided, referred or undecided.

    A row that the current audit has checked stays with the decided ones, under the audit's label: the audit's figures
    describe it too.

    Attributes:
        status: The study at the moment of the account.
        labelled: The labelled rows, by class.
        sources: The same rows, by how they were chosen.
        decided: The decided rows, by class. Empty while the study cannot decide.
        referred: How many rows the goal leaves to people.
        audited: How many decided rows the current audit describes, or 0.
        checked: The decided rows that it has labelled, by class.
        overruled: How many labelled rows have another class in the decisions.
    """

    status: Status
    labelled: Counter[Hashable]
    sources: Counter[str]
    decided: Counter[Hashable]
    referred: int
    audited: int
    checked: Counter[Hashable]
    overruled: int

    @classmethod
    def of(cls, study: Study) -> Account:
        while True:
            status = study.status()
            labels = study.labels()
            history = study.history()
            if study.revision != status.revision:
                continue
            predicted, overruled = _count_predictions(study) if study.can_decide else (Counter(), 0)
            # A label that came in before the predictions began would leave its row out of both counts.
            adds_up = predicted.total() + len(labels) == status.rows
            if adds_up or study.revision == status.revision:
                return cls._from_counts(status, labels, history, predicted, overruled)

    @property
    def undecided(self) -> int:
        return self.status.rows - self.labelled.total() - self.decided.total() - self.referred

    @property
    def outside_audit(self) -> int:
        """Decided rows that the current audit could not have drawn."""
        return self.decided.total() - self.audited

    @classmethod
    def _from_counts(
        cls, status: Status, labels: pd.Series, history: pd.DataFrame, predicted: Counter[Hashable], overruled: int
    ) -> Account:
        audited = checked = 0
        if status.quality and not status.quality.stale:
            audited = status.quality.rows
            checked = status.quality.answered
        # Any other label would have made the audit stale, so its labels are the newest.
        before_audit = labels.iloc[: len(labels) - checked]
        in_audit = labels.iloc[len(before_audit) :]
        sources = history.loc[history["action"].isin(["label", "final"]), "source"]
        latest_sources = sources[~sources.index.duplicated(keep="last")]
        referred = predicted.pop(None, 0)
        return cls(
            status=status,
            labelled=Counter(before_audit.tolist()),
            sources=Counter(latest_sources.loc[before_audit.index].tolist()),
            decided=predicted + Counter(in_audit.tolist()),
            referred=referred,
            audited=audited,
            checked=Counter(in_audit.tolist()),
            overruled=overruled,
        )


def _count_predictions(study: Study) -> tuple[Counter[Hashable], int]:
    """How many rows without a label are decided to be of each class, and how many labels are overruled.

    Referred rows count under None.
    """
    label_column = study.own_name("label")
    source_column = study.own_name("source")
    counts: Counter[Hashable] = Counter()
    overruled = 0
    for block in study.export():
        overruled += int((block[source_column] == OVERRULED).sum())
        decisions = block.loc[~block[source_column].isin([TOLD, OVERRULED]), label_column]
        counts.update(decisions.value_counts().to_dict())
        counts[None] += int(decisions.isna().sum())
    return counts, overruled
