"""The classes as the page lists them."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from typing import TYPE_CHECKING

from askless.page.messages import Reply
from askless.plots.style import colour, marker
from askless.tables import cell_text

if TYPE_CHECKING:
    from askless.study import Study


def listed_classes(study: Study, class_ids: Mapping[Hashable, int], counts: Mapping[Hashable, int]) -> list[Reply]:
    descriptions = study.descriptions
    return [
        {
            "id": class_id,
            "name": cell_text(name),
            "description": descriptions.get(name, ""),
            "count": counts[name],
            "colour": colour(position),
            "marker": marker(position),
        }
        for position, (name, class_id) in enumerate(class_ids.items())
    ]
