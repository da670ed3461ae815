"""Requests about the whole study: its figures, its map, and the settings that the page can change."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from flask import Blueprint, Response, jsonify, request

from askless.costs import Costs
from askless.page.answering import audit_rows_open
from askless.page.messages import field, given_asker, positions
from askless.plots.projection import project
from askless.plots.style import colour, marker
from askless.quality.audit import not_measured
from askless.tables import cell_text

if TYPE_CHECKING:
    from askless.study import Study


def panel(study: Study) -> Blueprint:
    routes = Blueprint("panel", __name__)

    @routes.get("/summary")
    def summary() -> Response:
        """Null if nothing has changed `since` that revision, which is cheap enough for every tab to keep asking."""
        if request.args.get("since") == str(study.revision):
            return jsonify(None)
        status = study.status()
        return jsonify(
            revision=status.revision,
            rows=status.rows,
            labelled=status.labelled,
            skipped=status.skipped,
            classes=[
                {"name": cell_text(name), "count": status.counts[name], "colour": colour(at), "marker": marker(at)}
                for at, name in enumerate(status.classes)
            ],
            advice={"stop": status.advice.stop, "reason": status.advice.reason},
            quality=status.quality and {"text": str(status.quality), "stale": status.quality.stale},
            not_measured=not_measured(status.unanswered),
            audit_open=audit_rows_open(status),
        )

    @routes.get("/map")
    def pool_map() -> list[dict[str, Any]]:
        overview = study.overview()
        position = positions(study)
        decisions = [None] * len(overview.told) if overview.decisions is None else overview.decisions
        points = project(overview.features).round(3).tolist()
        return [
            {"x": x, "y": y, "label": position.get(decision), "told": told}
            for (x, y), decision, told in zip(points, decisions, overview.told.tolist(), strict=True)
        ]

    @routes.get("/costs")
    def costs() -> dict[str, Any]:
        """By true class, then by decision."""
        return {"costs": study.costs.matrix(study.classes).T.tolist(), "price": study.price}

    @routes.post("/costs")
    def set_costs() -> dict[str, Any]:
        given = Costs.from_matrix(field("costs", list), study.classes, rows="true")
        # Saving the same grid must not make an audit stale.
        changed = (given.matrix(study.classes) != study.costs.matrix(study.classes)).any()
        price = field("price", int | float | None)
        study.set(costs=given if changed else None, price=price, clear_price=price is None)
        return {}

    @routes.post("/class")
    def add_class() -> dict[str, Any]:
        study.add_class(field("name", str).strip())
        return {}

    @routes.post("/audit")
    def start_audit() -> dict[str, Any]:
        study.audit(field("size", int), asker=given_asker(), lease=0)  # Any tab may answer its rows.
        return {}

    return routes
