"""The owner's instructions to those who label."""

from __future__ import annotations

from typing import TYPE_CHECKING

from flask import Blueprint

from askless.page.messages import Reply, field

if TYPE_CHECKING:
    from askless.study import Study


def instruction_routes(study: Study) -> Blueprint:
    routes = Blueprint("instructions", __name__)

    @routes.post("/instructions")
    def change() -> Reply:
        study.set(instructions=field("text", str).strip())
        return {}

    return routes
