"""How each column is read: showing that, and taking the owner's corrections."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import pandas as pd
from flask import Blueprint

from askless.errors import AsklessError
from askless.page.audits import minding_audit
from askless.page.messages import Reply, field, field_of, row_id_of, row_key
from askless.tables import cell_text
from askless.wording import listing

if TYPE_CHECKING:
    from askless.features import Column
    from askless.study import Study

EXAMPLE_ROWS = 20  # the first rows, in which examples are looked for
_EXAMPLES = 3
_EXAMPLE_CHARACTERS = 80
_ROLES = ("id", "label", "hint", "ignored")


@dataclass(frozen=True)
class Roles:
    """What the user chose for some columns: a kind, or one of the roles "id", "label", "hint" and "ignored"."""

    chosen: dict[Hashable, str]

    @classmethod
    def given(cls) -> Roles:
        """The request's `roles`. A column's name travels as a row's id does, since it need not be text."""
        roles = field("roles", dict)
        return cls({row_id_of(key): field_of(roles, key, str) for key in roles})

    @property
    def kinds(self) -> dict[Hashable, str]:
        return {name: role for name, role in self.chosen.items() if role not in _ROLES}

    @property
    def not_learned_from(self) -> list[Hashable]:
        return [name for name, role in self.chosen.items() if role in _ROLES]

    def having(self, role: str) -> list[Hashable]:
        return [name for name, chosen in self.chosen.items() if chosen == role]

    def only(self, role: str) -> Hashable | None:
        names = self.having(role)
        if len(names) > 1:
            raise AsklessError(
                f"Only one column can be the {role}, and these are: {listing(names)}. Change the others."
            )
        return names[0] if names else None


def column_lines(examples: pd.DataFrame, columns: Iterable[Column], roles: dict[Hashable, str]) -> list[Reply]:
    """A line for each column of `examples` that is among `columns` or has a role. One that is left out has no role."""
    read = {column.name: column for column in columns}
    lines = []
    for name, cells in examples.items():
        if name in read:
            column = read[name]
            role = column.kind if column.used else ""
            note = column.summary if column.used else f"{column.kind}: {column.summary}".rstrip(": ")
        elif name in roles:
            role = roles[name]
            note = ""
        else:
            continue
        distinct = dict.fromkeys(cell_text(cell)[:_EXAMPLE_CHARACTERS] for cell in cells)
        shown = " · ".join([text for text in distinct if text][:_EXAMPLES])
        lines.append({"key": row_key(name), "name": cell_text(name), "examples": shown, "role": role, "note": note})
    return lines


def column_routes(study: Study) -> Blueprint:
    routes = Blueprint("columns", __name__)

    @routes.get("/columns")
    def present() -> list[Reply]:
        roles = dict.fromkeys(study.ignored, "ignored") | dict.fromkeys(study.hint_columns, "hint")
        return column_lines(study.rows(study.ids[:EXAMPLE_ROWS], with_hints=True), study.columns, roles)

    @routes.post("/columns")
    def change() -> Reply:
        """Give some columns other `roles`. The rest keep theirs."""
        roles = Roles.given()
        ignored = [name for name in study.ignored if name not in roles.chosen] + roles.having("ignored")
        hints = [name for name in study.hint_columns if name not in roles.chosen] + roles.having("hint")
        with minding_audit(study):
            study.set(ignore=ignored, kinds=roles.kinds, hint=None if hints == list(study.hint_columns) else hints)
            return {"remarks": list(study.remarks)}

    return routes
