"""The options that name columns of hints."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from typing import Any

import click

from askless.cli.options import names, together
from askless.errors import AsklessError

hint_options = together(
    click.option(
        "--hint",
        "hints",
        multiple=True,
        callback=names,
        metavar="COL",
        help="A column of guesses at the class, from a rule or another model.",
    ),
    click.option(
        "--hint-confidence",
        "hint_confidences",
        multiple=True,
        callback=names,
        metavar="COL",
        help="The column that says how sure they are. With several hints, one for each, or HINT=COL.",
    ),
)


def hint_arguments(
    hints: list[str], confidences: list[str], present: Mapping[Hashable, Hashable | None] | None = None
) -> dict[str, Any]:
    """`hint` and `hint_confidence` for a study. The options add to the `present` columns of hints."""
    if not hints and not confidences:
        return {}
    present = present or {}
    meant: list[Hashable] = list(hints or present)
    if not meant:
        raise AsklessError("--hint-confidence says how sure some hints are. Name their column too, with --hint.")
    pairs: dict[Hashable, Hashable]
    if all("=" in text for text in confidences):
        pairs = {hint.strip(): column.strip() for hint, _, column in (text.partition("=") for text in confidences)}
    elif len(confidences) == len(meant):
        pairs = dict(zip(meant, confidences, strict=True))
    else:
        raise AsklessError(
            "It is not clear which hints the confidences belong to. Give a --hint-confidence for each --hint, in the "
            f"same order, or name both columns: --hint-confidence {meant[0]}={confidences[0]}."
        )
    return {"hint": [*present, *hints], "hint_confidence": {**present, **pairs}}
