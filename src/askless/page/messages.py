"""What the browser and the server say to each other.

The browser knows a row by an opaque key, and a class by its id. A class's name and position can both change while an
answer is on its way, but its id cannot.

A labeller's keys are sealed, so whatever the route, they can name only the rows that were given to them.
"""

from __future__ import annotations

import hmac
import json
from collections.abc import Callable, Hashable
from types import UnionType
from typing import TYPE_CHECKING, Any, Literal, TypeVar, get_args

from flask import abort, request

from askless.page.visitors import SEAL_LENGTH, visitor
from askless.tables import from_json, to_json

if TYPE_CHECKING:
    from askless.study import Study

Reply = dict[str, Any]
Result = TypeVar("Result")

_LONGEST_TAB_NAME = 40  # characters; the page's own names have about ten


class OutdatedError(Exception):
    """The study is not as the browser took it to be, so the user has to choose what to do.

    Attributes:
        about: What stands in the request's way. The browser offers its choices by this.
        stored: The class id or the note that the study holds instead.
    """

    def __init__(
        self,
        about: Literal["label", "skip", "note", "class", "undo", "audit", "paused"],
        message: str,
        stored: Any = None,
    ) -> None:
        super().__init__(message)
        self.about = about
        self.stored = stored


def field(name: str, kind: type | UnionType) -> Any:
    """A field of the request, which must be of this kind."""
    fields = request.args if request.method == "GET" else request.get_json()
    return field_of(fields, name, kind)


def field_of(fields: Any, name: str, kind: type | UnionType) -> Any:
    """A field of one object in the request, which must be of this kind."""
    value = fields.get(name) if isinstance(fields, dict) else None
    kinds = get_args(kind) or [kind]
    if type(value) not in kinds:  # isinstance would take true for a number
        abort(400, f"The request lacks a proper {name!r}.")
    return value


def row_key(row_id: Hashable) -> str:
    """The id as text that keeps its type. As a JavaScript number, a long id would become its neighbour's."""
    text = json.dumps(to_json(row_id))
    return visitor().seal(text) + text


def row_id_of(key: str) -> Hashable:
    """The id that `row_key` made this key of."""
    text = key if visitor().is_owner else key[SEAL_LENGTH:]
    if not hmac.compare_digest(ascii(key), ascii(visitor().seal(text) + text)):
        abort(404, "This row was not given to you.")
    try:
        row_id = from_json(json.loads(text))
        hash(row_id)
    except (ValueError, TypeError, LookupError):
        abort(400, "The request lacks a proper 'id'.")
    return row_id


def given_row() -> Hashable:
    """The id of the row that the request is about."""
    return row_id_of(field("id", str))


def given_asker() -> str:
    """The asker that stands for the request's tab. Each tab is an asker of its own."""
    return f"tab {field('tab', str)[:_LONGEST_TAB_NAME]}"


def class_name(study: Study, class_id: int) -> Hashable:
    """The present name of a class. Use it within the same transaction, since another writer may change it."""
    for name, known_id in study.class_ids.items():
        if known_id == class_id:
            return name
    raise OutdatedError("class", "That class was merged or removed meanwhile.")


def with_class_ids(study: Study, read: Callable[[], Result]) -> tuple[Result, dict[Hashable, int]]:
    """What `read` returns, and the id of each class by the name that it had then."""
    while True:
        class_ids = study.class_ids
        result = read()
        if list(study.class_ids.items()) == list(class_ids.items()):
            return result, class_ids
