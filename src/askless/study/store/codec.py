"""Records as JSON and bytes, and back. The keys here are the file format: docs/format.md lists them."""

from __future__ import annotations

import io
import json
from collections.abc import Callable, Hashable
from typing import Any

import numpy as np

from askless.costs import Costs
from askless.features import Column
from askless.goals import make_goal
from askless.quality.audit import Audit
from askless.quality.draws import Draws
from askless.quality.intervals import Look
from askless.quality.sampling import Strata
from askless.quality.snapshots import Snapshot
from askless.study.store.classes import Classes, ClassRecord
from askless.study.store.move_codec import DRAWS_KEYS
from askless.study.store.records import Origin, Recipe
from askless.study.store.settings import HintColumn, Settings
from askless.tables import Reading, from_json, to_json


def encode_id(id: Hashable) -> str:
    return str(id) if type(id) is int else json.dumps(to_json(id))


def decode_id(text: str) -> Hashable:
    return int(text) if text.isdecimal() else from_json(json.loads(text))


def encode_settings(settings: Settings) -> str:
    classes = settings.classes
    return json.dumps(
        {
            "uid": settings.uid,
            "seed": settings.seed,
            # Only for those who read the file with SQL: what a label of each class id says today.
            "classes": [None if code is None else to_json(classes.names[code]) for code in classes.codes],
            "class_records": [_encode_class(record) for record in classes.records],
            "misses": to_json([[true, cost] for true, cost in settings.costs.misses.items()]),
            "pairs": to_json([[*pair, cost] for pair, cost in settings.costs.pairs.items()]),
            "instructions": settings.instructions,
            "price": to_json(settings.price),
            "overlap": float(settings.overlap),
            "goal": {"name": settings.goal.name, "parameters": _mapped(to_json, settings.goal.parameters())},
            "names": to_json(settings.names),
            "id": to_json(settings.id),
            "id_name": to_json(settings.id_name),
            "label": to_json(settings.label),
            "ignored": to_json(settings.ignored),
            "kinds": to_json([[name, kind] for name, kind in settings.kinds.items()]),
            "columns": [column.to_json() for column in settings.columns],
            "is_text_model_chosen": settings.is_text_model_chosen,
            "model": settings.model,
            "strategy": settings.strategy,
            "encoder": settings.encoder,
            "text_model": settings.text_model,
            "picture_model": settings.picture_model,
            "hint_columns": [_mapped(to_json, vars(column)) for column in settings.hint_columns],
        }
    )


def decode_settings(text: str) -> Settings:
    fields = json.loads(text)
    pairs = {(true, predicted): cost for true, predicted, cost in from_json(fields["pairs"])}
    return Settings(
        uid=fields["uid"],
        seed=fields["seed"],
        classes=Classes(map(_decode_class, fields["class_records"])),
        costs=Costs(dict(from_json(fields["misses"])), pairs),
        instructions=fields.get("instructions", ""),
        price=from_json(fields["price"]),
        overlap=fields.get("overlap", 0.0),
        goal=make_goal(fields["goal"]["name"], _mapped(from_json, fields["goal"]["parameters"])),
        names=from_json(fields["names"]),
        id=from_json(fields["id"]),
        id_name=from_json(fields["id_name"]),
        label=from_json(fields["label"]),
        ignored=from_json(fields["ignored"]),
        kinds=dict(from_json(fields["kinds"])),
        columns=[Column.from_json(column) for column in fields["columns"]],
        is_text_model_chosen=fields.get("is_text_model_chosen", True),
        model=fields["model"],
        strategy=fields["strategy"],
        encoder=fields["encoder"],
        text_model=fields["text_model"],
        picture_model=fields.get("picture_model"),
        hint_columns=tuple(HintColumn(**_mapped(from_json, column)) for column in fields.get("hint_columns", ())),
    )


def _mapped(convert: Callable[[Any], Any], parameters: dict[str, Any]) -> dict[str, Any]:
    return {name: convert(value) for name, value in parameters.items()}


def encode_origin(origin: Origin) -> str:
    reading = origin.reading
    return json.dumps(
        {
            "rows": origin.rows,
            "first_id": origin.first_id,
            "path": origin.path,
            "fingerprint": origin.fingerprint,
            # The other options of a reading are about text files and workbooks, and this one is of a Parquet pool.
            "reading": None if reading is None else {"decimal": reading.decimal, "dates": reading.dates},
            "names": to_json(list(origin.names)),
            "more_paths": list(origin.more_paths),
        }
    )


def decode_origin(text: str) -> Origin:
    fields = json.loads(text)
    reading = fields["reading"]
    return Origin(
        rows=fields["rows"],
        first_id=fields["first_id"],
        path=fields["path"],
        fingerprint=fields["fingerprint"],
        reading=None if reading is None else Reading(decimal=reading["decimal"], dates=reading["dates"]),
        names=tuple(from_json(fields["names"])),
        more_paths=tuple(fields.get("more_paths", ())),
    )


def encode_recipe(recipe: Recipe) -> str:
    return json.dumps({"model": recipe.model, "strategy": recipe.strategy, "encoder": recipe.encoder})


def decode_recipe(text: str) -> Recipe:
    fields = json.loads(text)
    return Recipe(model=fields["model"], strategy=fields["strategy"], encoder=fields["encoder"])


def encode_plan(plan: Audit) -> bytes:
    return _encode_arrays(
        positions=plan.positions,
        decisions=plan.decisions,
        costs=plan.costs,
        expected=plan.expected,
        rows=plan.rows,
        luck=plan.look.luck,
        **{f"draws_{key}": getattr(plan.draws, key) for key in DRAWS_KEYS},
    )


def decode_plan(data: bytes, drawn: int) -> Audit:
    """The plan of an audit whose first step drew so many places."""
    arrays = _decode_arrays(data)
    positions, decisions, costs = arrays["positions"], arrays["decisions"], arrays["costs"]
    draws: Draws | Strata
    if "strata" in arrays:  # Formats 1 and 2 kept neither the model's expectations nor a random number.
        draws = Strata(arrays["strata"], arrays["shares"])
        expected = np.diag(np.bincount(decisions, minlength=len(costs)) / len(decisions))
        luck = np.random.default_rng(positions).random()
    else:
        stored = {key: arrays[f"draws_{key}"] for key in DRAWS_KEYS}
        fields: dict[str, Any] = {key: array if array.ndim else array.item() for key, array in stored.items()}
        draws = Draws(**fields)
        expected = arrays["expected"]
        luck = float(arrays["luck"])
    return Audit(positions, decisions, draws, costs, expected, int(arrays["rows"]), Look(drawn, luck))


def encode_snapshot(snapshot: Snapshot) -> bytes:
    """Its step and its recipe have columns of their own."""
    return _encode_arrays(
        labels=snapshot.labels,
        asked=snapshot.asked,
        positions=snapshot.positions,
        probabilities=snapshot.probabilities,
        **({} if snapshot.exhausted_at is None else {"exhausted_at": snapshot.exhausted_at}),
    )


def decode_snapshot(data: bytes, step: int, recipe: Recipe) -> Snapshot:
    arrays = _decode_arrays(data)
    return Snapshot(
        labels=int(arrays["labels"]),
        asked=int(arrays["asked"]),
        positions=arrays["positions"],
        probabilities=arrays["probabilities"],
        exhausted_at=int(arrays["exhausted_at"]) if "exhausted_at" in arrays else None,
        step=step,
        recipe=recipe,
    )


def encode_probabilities(probabilities: np.ndarray) -> bytes:
    return probabilities.astype("<f8").tobytes()


def decode_probabilities(data: bytes) -> np.ndarray:
    return np.frombuffer(data, "<f8")


def _encode_class(record: ClassRecord) -> dict[str, Any]:
    return {
        "name": to_json(record.name),
        "description": record.description,
        "former_names": to_json(list(record.former_names)),
        "merged_into": record.merged_into,
        "removed": record.removed,
    }


def _decode_class(fields: dict[str, Any]) -> ClassRecord:
    return ClassRecord(
        name=from_json(fields["name"]),
        description=fields["description"],
        former_names=tuple(from_json(fields["former_names"])),
        merged_into=fields["merged_into"],
        removed=fields["removed"],
    )


def _encode_arrays(**arrays: Any) -> bytes:
    buffer = io.BytesIO()
    np.savez_compressed(buffer, **arrays)
    return buffer.getvalue()


def _decode_arrays(data: bytes) -> dict[str, np.ndarray]:
    with np.load(io.BytesIO(data), allow_pickle=False) as arrays:
        return dict(arrays)
