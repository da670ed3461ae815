"""The list of answers, newest first, with its views and its search."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from typing import TYPE_CHECKING

from flask import Blueprint, request
from werkzeug.exceptions import BadRequest

from askless.page.messages import Reply, field, row_key, with_class_ids
from askless.page.rows import Standings, prose_columns, shown_cells
from askless.page.visitors import for_labellers, visitor
from askless.tables import cell_text

if TYPE_CHECKING:
    from askless.study import Study

PAGE = 50  # entries in a reply, unless it asks for more
GLIMPSE = 160  # characters of a row's cells, which is more than one line of the list holds
LEAD_IN = 30  # characters that a glimpse keeps before the text that was searched for
BLOCK = 10_000  # rows whose cells a search holds in memory at a time


def history_routes(study: Study) -> Blueprint:
    routes = Blueprint("history", __name__)

    @routes.get("/history")
    @for_labellers
    def entries() -> Reply:
        """The rows of a `view` that have the text to `search` for: `count` of them, from the one at `start`."""
        view = field("view", str)
        wanted = field("search", str).strip().lower()
        start = request.args.get("start", 0, int)
        count = max(request.args.get("count", 0, int), PAGE)

        standings = Standings.of(study)
        steps = study.history(by=visitor().name).query("action in ('label', 'skip', 'final')")[::-1]
        times = steps["time"][~steps.index.duplicated()]  # of each row's last answer, newest first
        suggestions = _suggestions(study) if view == "doubtful" and visitor().is_owner else {}
        ids = _rows_in_view(view, list(times.index), standings, suggestions)
        if wanted:
            ids = list(_search(study, ids, standings, wanted))

        shown = ids[start:][:count]
        has_pictures = any(column.kind == "picture" for column in study.columns)
        lines = [
            {
                "id": row_key(row_id),
                "name": cell_text(row_id),
                "glimpse": glimpse(cells, wanted),
                "has_picture": has_pictures,
                "suggested": suggestions.get(row_id),
                "time": times[row_id].isoformat() if row_id in times.index else None,
                **standings.of_row(row_id),
            }
            for row_id, cells in zip(shown, cells_text_first(study, shown), strict=True)
        ]
        return {"revision": standings.revision, "total": len(ids), "entries": lines}

    return routes


def _suggestions(study: Study) -> dict[Hashable, int]:
    """For each doubtful label, the most doubtful first, the id of the class that the model suggests."""
    doubts, class_ids = with_class_ids(study, study.doubts)
    return {row_id: class_ids[name] for row_id, name in doubts["suggested"].items()}


def _rows_in_view(
    view: str, answered: list[Hashable], standings: Standings, suggestions: dict[Hashable, int]
) -> list[Hashable]:
    match view:
        case "all":
            return [row_id for row_id in answered if row_id in standings.labels or row_id in standings.skipped]
        case "doubtful":
            return list(suggestions)
        case "skipped":
            return [row_id for row_id in answered if row_id in standings.skipped]
        case "noted":
            return list(reversed(standings.notes))
    raise BadRequest("There is no such view.")


def _search(study: Study, ids: list[Hashable], standings: Standings, wanted: str) -> Iterator[Hashable]:
    """The rows whose id, class, note or any cell has the wanted text."""
    for start in range(0, len(ids), BLOCK):
        block = ids[start : start + BLOCK]
        for row_id, cells in zip(block, cells_text_first(study, block), strict=True):
            label = cell_text(standings.labels.get(row_id))
            note = standings.notes.get(row_id, "")
            if wanted in "\n".join([cell_text(row_id), label, note, *cells]).lower():
                yield row_id


def cells_text_first(study: Study, ids: Sequence[Hashable]) -> Iterator[tuple[str, ...]]:
    """Each row's cells. Running text comes first, since a person recognises a row by it."""
    cells = shown_cells(study, study.values(ids))
    text_columns = prose_columns(study)
    names = sorted(cells, key=lambda name: name not in text_columns)
    return zip(*(cells[name] for name in names), strict=True)


def glimpse(cells: Sequence[str], wanted: str) -> str:
    """One line of a row's cells, which starts near the wanted text if the cells have it."""
    line = " · ".join(cell for cell in cells if cell)
    start = max(0, line.lower().find(wanted) - LEAD_IN)
    end = start + GLIMPSE
    before = "…" if start else ""
    after = "…" if end < len(line) else ""
    return f"{before}{line[start:end]}{after}"
