"""Reading what the browser sends. It knows a row by an opaque key, and a class by its position."""

from __future__ import annotations

import json
from collections.abc import Hashable
from types import UnionType
from typing import TYPE_CHECKING, Any, get_args

from flask import abort, request

from askless.tables import from_json, to_json

if TYPE_CHECKING:
    from askless.study import Study


def field(name: str, kind: type | UnionType) -> Any:
    """A field of the request, which must be of this kind."""
    fields = request.args if request.method == "GET" else request.get_json()
    value = fields.get(name) if isinstance(fields, dict) else None
    if type(value) not in (get_args(kind) or [kind]):  # isinstance would take true for a number
        abort(400, f"The request lacks a proper {name!r}.")
    return value


def key(row_id: Hashable) -> str:
    """The id as text that keeps its type. As a JavaScript number, a long id would become its neighbour's."""
    return json.dumps(to_json(row_id))


def given_row() -> Hashable:
    """The id of the row that the request is about."""
    try:
        row_id = from_json(json.loads(field("id", str)))
        hash(row_id)
    except (ValueError, TypeError, LookupError):
        abort(400, "The request lacks a proper 'id'.")
    return row_id


def given_asker() -> str:
    """Each tab is an asker of its own."""
    return f"tab {field('tab', str)[:40]}"


def positions(study: Study) -> dict[Hashable, int]:
    """Each class's position."""
    return {name: position for position, name in enumerate(study.classes)}
