"""A tab's latest steps, as the study holds them. The page lists these, and its undo takes back the first."""

from __future__ import annotations

from collections.abc import Hashable
from typing import TYPE_CHECKING

from askless.page.messages import Reply, row_key, with_class_ids
from askless.page.visitors import visitor
from askless.tables import cell_text

if TYPE_CHECKING:
    from askless.study import Study
    from askless.study.results import Step

STEPS = 6  # twice as many as the page lists, since it lists a row only once


def recent_steps(study: Study, asker: str) -> Reply:
    """The `steps`, newest first, at this `revision` of the study or a later one."""
    revision = study.revision
    steps, class_ids = with_class_ids(study, lambda: study.undoable(STEPS, by=visitor().name, asker=asker))
    return {"revision": revision, "steps": [_describe(step, class_ids) for step in steps]}


def row_of(step: Step) -> Hashable | None:
    """The id of the one row that a tab's step is about. None for a change of the classes."""
    if step.changes:
        return None
    return next(iter([*step.told, *step.skipped, *step.unchanged]), None)


def _describe(step: Step, class_ids: dict[Hashable, int]) -> Reply:
    row_id = row_of(step)
    if row_id is None:
        return {"number": step.number, "row": None, "text": str(step)}
    return {
        "number": step.number,
        "row": {"id": row_key(row_id), "name": cell_text(row_id)},
        "label": class_ids.get(step.told.get(row_id)),
        "stands": not step.unchanged,
    }
