"""Requests that change the classes. Each is one step of its tab, which the tab's undo takes back."""

from __future__ import annotations

import base64
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

from flask import Blueprint, abort
from werkzeug.utils import secure_filename

from askless.errors import AsklessError
from askless.exchange.classes_file import read_classes
from askless.page.audits import changing
from askless.page.messages import Reply, class_name, field, given_asker

if TYPE_CHECKING:
    from askless.study import Study


def class_routes(study: Study) -> Blueprint:
    routes = Blueprint("classes", __name__)

    @routes.post("/add-class")
    def add() -> Reply:
        name = field("name", str).strip()
        description = field("description", str).strip()
        with changing(study):
            study.set(add_classes=[name], descriptions={name: description} if description else {}, asker=given_asker())
        return {}

    @routes.post("/edit-class")
    def edit() -> Reply:
        """Give the class a new `name` or `description`. What the user left as it was is null."""
        new_name = field("name", str | None)
        description = field("description", str | None)
        with changing(study):
            name = class_name(study, field("class", int))
            renames = {} if new_name is None else {name: new_name.strip()}
            descriptions = {} if description is None else {renames.get(name, name): description.strip()}
            study.set(rename_classes=renames, descriptions=descriptions, asker=given_asker())
        return {}

    @routes.post("/merge-class")
    def merge() -> Reply:
        with changing(study):
            source = class_name(study, field("class", int))
            target = class_name(study, field("into", int))
            study.merge_class(source, target, asker=given_asker())
            remarks = list(study.remarks)  # the costs that the merged class was given
        return {"remarks": remarks}

    @routes.post("/remove-class")
    def remove() -> Reply:
        with changing(study):
            study.remove_class(class_name(study, field("class", int)), asker=given_asker())
        return {}

    @routes.post("/classes-file")
    def read_file() -> Reply:
        """Add the file's new classes and take its descriptions. Classes that it leaves out stay."""
        remarks: list[str] = []
        listed = _read_upload(field("name", str), field("content", str), remarks)
        descriptions = {name: description for name, description in listed.items() if description}
        with changing(study):
            new = [name for name in listed if not _is_class(study, name)]
            study.set(add_classes=new, descriptions=descriptions, asker=given_asker())
        return {"added": len(new), "described": len(descriptions), "remarks": remarks}

    return routes


def _read_upload(name: str, content: str, remarks: list[str]) -> dict[str, str]:
    """Each class of a file that came as Base64, with its description. The reader's messages use the file's name."""
    try:
        data = base64.b64decode(content, validate=True)
    except ValueError:
        abort(400, "The request lacks a proper 'content'.")
    with tempfile.TemporaryDirectory(prefix="askless-") as folder:
        path = Path(folder) / (secure_filename(name) or "classes")
        path.write_bytes(data)
        return read_classes(path, remarks.append)


def _is_class(study: Study, name: str) -> bool:
    try:
        study.match_class(name)
    except AsklessError:
        return False
    return True
