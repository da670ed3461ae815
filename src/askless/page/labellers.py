"""What a labeller is told of the whole study. None of it follows from what others have answered."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING

from askless.goals import StatedGoal
from askless.page.audits import audit_rows_open, live_audit
from askless.page.class_list import listed_classes
from askless.page.messages import Reply, given_asker
from askless.page.recent import recent_steps
from askless.page.rows import Standings

if TYPE_CHECKING:
    from askless.study import Study

NOTHING_TO_LABEL = {
    "title": "There is nothing for you to label now",
    "text": "Thank you. More rows appear here if the study needs them. You can correct your answers in the history.",
    "offers": [],
}


def labeller_summary(study: Study) -> Reply:
    """The counts are those of the labeller's own answers."""
    own = Standings.of(study)
    return {
        "revision": own.revision,
        "rows": len(study),
        "labelled": len(own.labels),
        "skipped": len(own.skipped),
        "classes": listed_classes(study, own.class_ids, Counter(own.labels.values())),
        "instructions": study.instructions,
        "has_live_audit": live_audit(study) is not None,
        "audit_open": audit_rows_open(study),
        "recent": recent_steps(study, given_asker()),
    }


def is_job_done(study: Study) -> bool:
    """Whether a stated goal is reached, or no label can help it. Only the owner can choose how to go on."""
    if not isinstance(study.goal, StatedGoal):
        return False
    outcome = study.outcome()
    return outcome.reached or outcome.dead_end
