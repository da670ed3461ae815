"""The report of a study: what was decided, how well, and on what grounds."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Mapping
from typing import TYPE_CHECKING, Any

from askless.costs import Costs
from askless.plots.pool import plot_overview
from askless.quality.audit import not_measured
from askless.report.document import drawn, render
from askless.tables import cell_text

if TYPE_CHECKING:
    from askless.study import Study

MOST = 10  # lines in a list of columns, models or doubts
SOURCES = {
    "asked": "Chosen by askless",
    "random": "Drawn at random",
    "audit": "Drawn for an audit",
    "imported": "Labelled in the table already",
    "volunteered": "Labelled without being asked for",
}


def study_report(study: Study, title: str | None = None) -> str:
    """One page of HTML that explains the study's result. It shows no cells, and so nothing of an ignored column."""
    status = study.status()
    history = study.history()
    given = history[history["action"] == "label"]
    sources = given["source"][~given.index.duplicated(keep="last")].loc[study.labels().index]
    overview, costs = study.overview(), study.costs.matrix(status.classes)
    predicted = _predicted(study) if status.labelled else Counter()
    return render(
        "study.html",
        title or (study.path.stem if study.path else "Study"),
        status=status,
        unlabelled=status.rows - status.labelled,
        predicted=predicted,
        totals=(predicted + Counter(status.counts)).most_common(),
        not_measured=not_measured(status.unanswered),
        costs=None if (costs == Costs().matrix(status.classes)).all() else costs.T.tolist(),
        decided=[f"decided “{cell_text(name)}”" for name in status.classes],
        models=_heaviest(overview.member_weights),
        columns=_heaviest(overview.column_weights),
        map=drawn(plot_overview, overview, status.classes, height=4),
        doubts=study.doubts() if status.labelled else None,
        most=MOST,
        sources={SOURCES[source]: count for source, count in sources.value_counts().items() if count},
    )


def _predicted(study: Study) -> Counter[Hashable]:
    """How many rows without a label are decided to be of each class, counted block by block."""
    label, source = study.own_name("label"), study.own_name("source")
    counts: Counter[Hashable] = Counter()
    for block in study.export():
        counts.update(block[label][block[source] == "predicted"].value_counts().to_dict())
    return counts


def _heaviest(weights: Mapping[Any, float] | None) -> dict[Hashable, float]:
    """The largest few, as shares of all."""
    total = sum(weights.values()) if weights else 0
    return {name: weight / total for name, weight in Counter(weights).most_common(MOST) if weight > total / 2000}
