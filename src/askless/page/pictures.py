"""The pictures of the study's rows. A request names a row, never a file, and gets only pixels that were drawn anew."""

from __future__ import annotations

from collections.abc import Hashable
from typing import TYPE_CHECKING

from flask import Blueprint, Response, abort, request

from askless.page.messages import Reply, field, given_row
from askless.page.visitors import for_labellers
from askless.tables.pictures.picture import Picture, UnusablePicture

if TYPE_CHECKING:
    from askless.study import Study

# Pixels on the longest side: for a list, to fill a fine screen, and for zooming in. Round figures.
SIZES = {"thumbnail": 160, "large": 2_000, "full": 8_000}


def picture_routes(study: Study) -> Blueprint:
    routes = Blueprint("pictures", __name__)

    @routes.get("/picture")
    @for_labellers
    def picture() -> Response:
        """The row's picture in a `column`, which counts the columns of pictures from 0."""
        size = field("size", str)
        column = request.args.get("column", 0, int)
        pictures = study.pictures([given_row()]).to_numpy()[0]
        if size not in SIZES or not 0 <= column < len(pictures) or pictures[column] is None:
            abort(404, "This row has no such picture.")
        try:
            return Response(pictures[column].as_jpeg(SIZES[size]).data, mimetype="image/jpeg")
        except UnusablePicture as error:
            abort(404, f"The file {error}.")

    return routes


def described_picture(column: Hashable, cell: str, picture: Picture | None) -> Reply:
    """What the browser must know of one of a row's pictures."""
    caption = {"name": str(column), "cell": cell}
    if picture is None:
        return caption | {"fingerprint": None, "fault": "This row has no picture."}
    fault = picture.fault and f"The file {picture.path} {picture.fault}."
    return caption | {"fingerprint": picture.fingerprint, "fault": fault}
