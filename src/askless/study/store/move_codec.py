"""A goal's move as JSON, and back. The keys here are the file format: docs/format.md lists them."""

from __future__ import annotations

import json
from typing import Any

import numpy as np

from askless.quality.draws import Draws
from askless.quality.ledger import Frozen, Guesses, Move, Standing, Trial, Wager, Walk

# For each part of a move: its type, and its keys. A key has the type of its array's items, or None for a single number.
_PARTS: dict[str, tuple[type, dict[str, type | None]]] = {
    "standing": (Standing, {"labels": None, "shown": None, "expected": None, "labels_needed": None}),
    "frozen": (Frozen, {"rows": np.intp, "codes": np.intp}),
    "trial": (
        Trial,
        dict.fromkeys(["thresholds", "shares", "stakes", "heaviest", "confidences", "weights"], float)
        | dict.fromkeys(["places", "rows", "decisions"], np.intp)
        | {"counted": None},
    ),
    "guesses": (Guesses, {"rows": np.intp, "decisions": np.intp, "confidences": float}),
    "draws": (
        Draws,
        {"rows": np.intp, "toggled": np.intp}
        | dict.fromkeys(["weights", "probabilities", "totals", "variances", "falls"], float)
        | dict.fromkeys(["heaviest", "scale", "table_rows", "drift"]),
    ),
    "walk": (Walk, {"weights": float, "end": None}),
    "wager": (Wager, {"centre": None, "bet": None}),
}
DRAWS_KEYS = list(_PARTS["draws"][1])  # An audit's plan has these too.


def encode_move(move: Move) -> str:
    fields: dict[str, Any] = {"goal": move.goal, "rows": move.rows}
    if move.shortlist is not None:
        fields["shortlist"] = move.shortlist
    for name, (_, keys) in _PARTS.items():
        part = getattr(move, name)
        if part is not None:
            fields[name] = {key: getattr(part, key) for key in keys}
    return json.dumps(fields, default=lambda array: array.tolist())


def decode_move(text: str) -> Move:
    fields = json.loads(text)
    parts: dict[str, Any] = {"shortlist": np.array(fields["shortlist"], np.intp)} if "shortlist" in fields else {}
    for name, (make, keys) in _PARTS.items():
        if name in fields:
            stored = fields[name]
            parts[name] = make(**{key: np.array(stored[key], to) if to else stored[key] for key, to in keys.items()})
    return Move(goal=fields["goal"], rows=np.array(fields["rows"], np.intp), **parts)
