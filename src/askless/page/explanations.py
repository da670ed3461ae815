"""The request that says why the model guesses as it does. It is the owner's, and is hidden whenever the guess is."""

from __future__ import annotations

from typing import TYPE_CHECKING

from flask import Blueprint

from askless.page.messages import Reply, given_row, row_key, with_class_ids
from askless.page.questions import check_guess_may_show
from askless.tables import cell_text

if TYPE_CHECKING:
    from askless.study import Study


def explanation_routes(study: Study) -> Blueprint:
    routes = Blueprint("explanations", __name__)

    @routes.get("/why")
    def why() -> Reply:
        check_guess_may_show(study)
        explanation, class_ids = with_class_ids(study, lambda: study.explain(given_row()))
        similar = [
            {"id": row_key(row_id), "name": cell_text(row_id), "label": class_ids[label], "cells": cells}
            for row_id, label, _, cells in explanation.similar.itertuples()
        ]
        return {
            "label": class_ids[explanation.label],
            "reasons": explanation.reasons(),
            "similar": similar,
            "notes": explanation.notes,
        }

    return routes
