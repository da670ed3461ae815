"""Requests about the whole study: its figures, the remarks on its columns, and its map."""

from __future__ import annotations

from typing import TYPE_CHECKING

from flask import Blueprint, Response, jsonify, request

from askless.page.audits import audit_rows_open, live_audit
from askless.page.class_list import listed_classes
from askless.page.costs import new_class_remarks
from askless.page.goals import describe_goal
from askless.page.labellers import labeller_summary
from askless.page.messages import Reply, given_asker, with_class_ids
from askless.page.recent import recent_steps
from askless.page.visitors import for_labellers, visitor
from askless.plots.projection import project
from askless.quality.audit import not_measured

if TYPE_CHECKING:
    from askless.study import Study


def panel_routes(study: Study) -> Blueprint:
    routes = Blueprint("panel", __name__)

    @routes.get("/summary")
    @for_labellers
    def summary() -> Response:
        """Null if nothing has changed `since` that revision, which is cheap enough for every tab to keep asking."""
        if request.args.get("since") == str(study.revision):
            return jsonify(None)
        if not visitor().is_owner:
            return jsonify(labeller_summary(study))
        status, class_ids = with_class_ids(study, study.status)
        quality = {"text": str(status.quality), "stale": status.quality.stale} if status.quality else None
        return jsonify(
            revision=status.revision,
            rows=status.rows,
            labelled=status.labelled,
            skipped=status.skipped,
            classes=listed_classes(study, class_ids, status.counts),
            instructions=study.instructions,
            has_words=any(column.is_prose for column in study.columns),
            can_decide=study.can_decide,
            rests_on=status.rests_on,
            goal=describe_goal(status.goal, class_ids),
            advice={"stop": status.advice.stop, "reason": status.advice.reason},
            hints=[{"source": known.source, "text": known.summary} for known in status.hints],
            quality=quality,
            not_measured=not_measured(status.unanswered),
            has_live_audit=live_audit(study) is not None,
            audit_open=audit_rows_open(study),
            cost_remarks=new_class_remarks(study, status),
            recent=recent_steps(study, given_asker()),
        )

    @routes.get("/leaks")
    def leaks() -> list[str]:
        """Apart from the summary, which follows every answer and must not have to read the table."""
        return study.leaks()

    @routes.get("/map")
    def pool_map() -> list[Reply]:
        """A point's `label` is null if it has no label and no decision, as when it is referred."""
        (overview, labels), class_ids = with_class_ids(study, lambda: (study.overview(), study.labels().to_dict()))
        if overview.decisions is None:
            decisions = [labels.get(row_id) for row_id in overview.ids]
        else:
            decisions = overview.decisions.tolist()
        points = project(overview.features).round(3).tolist()
        return [
            {"x": x, "y": y, "label": class_ids.get(decision), "told": told}
            for (x, y), decision, told in zip(points, decisions, overview.told.tolist(), strict=True)
        ]

    return routes
