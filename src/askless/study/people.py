"""People's names, and the asker that stands for a person."""

from __future__ import annotations

from typing import Any

from askless.errors import AsklessError
from askless.tables import name_key

ANYONE = "*"  # the person of a question that marks its row as drawn for the agreement figure
_LONGEST_NAME = 100  # Characters. Room for any name or e-mail address, and not for a pasted paragraph.
_SEPARATOR = "\t"  # No name has one, since its spacing is tidied.


def person_name(by: Any) -> str:
    """The name with its spacing tidied. Empty if none is given."""
    if by is None or by == "":
        return ""
    name = " ".join(str(by).split())
    if name_key(name) in ("", ANYONE) or not name.isprintable() or len(name) > _LONGEST_NAME:
        shown = str(by)[:_LONGEST_NAME]
        raise AsklessError(
            f"{shown!r} cannot be a person's name. Give one of up to {_LONGEST_NAME} visible characters."
        )
    return name


def asker_for(asker: Any, by: Any) -> str:
    """Who holds questions and undoes steps. Two people never share one, even through the same program."""
    name = person_name(by)
    return f"{asker}{_SEPARATOR}{name_key(name)}" if name else str(asker)


def person_of(asker: str) -> str:
    """The `name_key` of the person that an asker stands for. Empty if there is none."""
    return asker.rpartition(_SEPARATOR)[2] if _SEPARATOR in asker else ""


def without_person(asker: str) -> str:
    return asker.rpartition(_SEPARATOR)[0] if _SEPARATOR in asker else asker
