"""The list of answers, newest first, and its views."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from flask import Blueprint, abort, request

from askless.page.messages import field, key, positions
from askless.page.rows import shown_cells
from askless.tables import cell_text

if TYPE_CHECKING:
    from askless.study import Study

PAGE = 50  # entries in a reply
GLIMPSE = 160  # characters of a row's cells, which is enough to recognise it


def history(study: Study) -> Blueprint:
    routes = Blueprint("history", __name__)

    @routes.get("/history")
    def entries() -> dict[str, Any]:
        """The entries of a `view` whose id, class or note has the text to `search` for, from the one at `start`."""
        steps = study.history().query("action != 'undo'")[::-1]
        steps = steps[~steps.index.duplicated()]
        labels, skipped, notes = study.labels().to_dict(), set(study.skipped()), study.notes().to_dict()
        suggested: dict[Any, Any] = {}
        match field("view", str):
            case "all":
                ids = [id for id in steps.index if id in labels or id in skipped]
            case "doubtful":
                suggested = study.doubts()["suggested"].to_dict() if labels else {}
                ids = list(suggested)
            case "skipped":
                ids = [id for id in steps.index if id in skipped]
            case "noted":
                ids = list(notes)[::-1]
            case _:
                abort(400, "There is no such view.")
        if wanted := field("search", str).strip().lower():
            ids = [id for id in ids if wanted in f"{cell_text(id)}\n{labels.get(id, '')}\n{notes.get(id, '')}".lower()]
        shown, position = ids[request.args.get("start", 0, int) :][:PAGE], positions(study)
        cells, texts = shown_cells(study, shown)
        telling = sorted(cells, key=lambda name: name not in texts)[:20]
        lines = [
            {
                "id": key(id),
                "name": cell_text(id),
                "glimpse": " · ".join(filter(None, line))[:GLIMPSE],
                "label": position.get(labels.get(id)),
                "skipped": id in skipped,
                "note": notes.get(id, ""),
                "suggested": position.get(suggested.get(id)),
                "time": steps["time"][id].isoformat() if id in steps.index else None,
            }
            for id, line in zip(shown, cells[telling].to_numpy(), strict=True)
        ]
        return {"total": len(ids), "entries": lines}

    return routes
