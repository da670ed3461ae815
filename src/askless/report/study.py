"""The report of a study: what was decided, how well, and on what grounds."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from askless.costs import Costs
from askless.goals.stated import LevelGoal
from askless.plots.course import plot_course
from askless.plots.pool import plot_overview
from askless.quality.audit import not_measured
from askless.quality.estimates import Estimate
from askless.report.account import Account
from askless.report.cost_tables import classes_by_miss_cost, cost_grid
from askless.report.document import drawn, render

if TYPE_CHECKING:
    from askless.study import Study
    from askless.study.results import Status

LONGEST_LIST = 10  # lines of columns, models or doubts
SMALLEST_SHARE = 0.0005  # below this a share would be shown as 0.0%
SOURCES = {
    "asked": "chosen by askless, to learn from",
    "random": "drawn at random",
    "audit": "drawn for an earlier audit",
    "imported": "labelled in the table already",
    "volunteered": "labelled without being asked for",
}
MEMBERS = {
    "process": "Likeness in texts and pictures, the classes' names, and hints",
    "additive": "A score with a curve for each column",
    "relevance": "Likeness to labelled rows, in the columns that matter",
    "forest": "Many sets of yes-or-no rules, voting",
    "clusters": "Groups that the rows form",
    "graph": "Chains of similar rows",
}


def study_report(study: Study, title: str | None = None) -> str:
    """One page of HTML that explains the study's result. It shows no cells, and so nothing of an ignored column."""
    account = Account.of(study)
    status = account.status
    overview = study.overview()
    return render(
        "study.html",
        title or (study.path.stem if study.path else "Study"),
        account=account,
        status=status,
        goal=status.goal if status.goal.is_stated else None,
        course=drawn(plot_course, status.goal, height=3) if status.goal.is_stated else None,
        sources={SOURCES[source]: count for source, count in account.sources.most_common()},
        has_level=isinstance(study.goal, LevelGoal),
        descriptions=study.descriptions,
        leaks=study.leaks(),
        grounds=_grounds(study, overview.member_weights) if study.can_decide and account.labelled else None,
        map=drawn(plot_overview, overview, status.classes, height=3.8),
        **_audit(status),
        **(_people(study) if status.people else {"agreement": None}),
        **_costs(study.costs, status.classes),
    )


def _audit(status: Status) -> dict[str, Any]:
    """What there is to say of audits. One that is under way has no figures yet."""
    progress = status.audit
    under_way = progress is not None and progress.open > 0 and not progress.stale
    quality = None if under_way else status.quality
    return {
        "under_way": under_way,
        "quality": quality,
        "error": quality and Estimate(quality.error, quality.low, quality.high),
        "cost": quality and Estimate(quality.cost, quality.cost_low, quality.cost_high),
        "not_measured": not_measured(status.unanswered),
    }


def _people(study: Study) -> dict[str, Any]:
    agreement = study.agreement()
    confusions = agreement.confusions.head(LONGEST_LIST)
    return {"agreement": agreement, "confusions": list(confusions.itertuples(index=False))}


def _costs(costs: Costs, classes: list[Any]) -> dict[str, Any]:
    matrix = costs.matrix(classes)
    misses = classes_by_miss_cost(matrix, classes)
    return {
        "has_costs": not np.array_equal(matrix, Costs().matrix(classes)),
        "misses": misses,
        "grid": None if misses else cost_grid(matrix, classes),
    }


def _grounds(study: Study, member_weights: Mapping[str, float] | None) -> dict[str, Any]:
    """What the decisions rest on: the columns, the kinds of model, and the labels that may be wrong."""
    importance = study.importance()["importance"]
    columns = _largest(importance.to_dict())
    members = {MEMBERS.get(name, name): weight for name, weight in (member_weights or {}).items()}
    doubts = study.doubts()
    listed_doubts = doubts.head(LONGEST_LIST)
    return {
        "columns": columns,
        "other_columns": len(importance) - len(columns),
        "members": _largest(members),
        "doubt_count": len(doubts),
        "doubts": listed_doubts,
        "notes": {id: note for id, note in study.notes().items() if id in listed_doubts.index},
    }


def _largest(weights: Mapping[Any, float]) -> dict[Hashable, float]:
    """The largest few, as shares of all."""
    total = sum(weights.values())
    largest = Counter(weights).most_common(LONGEST_LIST)
    return {name: weight / total for name, weight in largest if weight > SMALLEST_SHARE * total}
