"""Searching all rows by their words, which is how a rare class gets its first labels."""

from __future__ import annotations

from typing import TYPE_CHECKING

from flask import Blueprint

from askless.page.history import PAGE, cells_text_first, glimpse
from askless.page.messages import Reply, field
from askless.page.rows import Rows, Standings
from askless.page.visitors import for_labellers

if TYPE_CHECKING:
    from askless.study import Study


def search_routes(study: Study, rows: Rows) -> Blueprint:
    routes = Blueprint("search", __name__)

    @routes.get("/search")
    @for_labellers
    def search() -> Reply:
        """A page of the rows that have the `words`, each with a `glimpse`. Those without an answer come first."""
        words = field("words", str)
        found = study.search(words)
        standings = Standings.of(study)
        is_answered = found.ids.isin([*standings.labels, *standings.skipped])
        ids = list(found.ids[is_answered.argsort(kind="stable")[:PAGE]])
        reply = rows.describe(ids, audit=False, standings=standings)
        first_word = words.split()[0].lower()
        for row, cells in zip(reply["rows"], cells_text_first(study, ids) if ids else [], strict=True):
            row["glimpse"] = glimpse(cells, first_word)
        return reply | {"total": len(found.ids), "searched": found.searched if found.searched < len(study) else None}

    return routes
