"""What a study holds, in a form that the last release of format 1 can give too."""


def contents(study):
    """Through the documented interface only, and as text, so that any release can be asked the same."""
    history = study.history()[["step", "time", "action", "label", "source", "asker"]]
    quality = study.quality()
    return {
        "uid": study.uid,
        "revision": study.revision,
        "classes": repr(study.classes),
        "costs": study.costs.matrix(study.classes).tolist(),
        "price": study.price,
        "columns": [[column.name, column.kind] for column in study.columns],
        "source_column": study.own_name("source"),
        "cells": study.rows(study.sample())[["income", "debt"]].astype(float).sum().round(6).tolist(),
        "labels": repr(list(study.labels().astype(object).items())),
        "skipped": repr(study.skipped().tolist()),
        "notes": repr(list(study.notes().items())),
        "history": [" | ".join(map(str, line)) for line in history.itertuples()],
        "open": sorted(map(str, study.open_rows())),
        "audit": {name: getattr(quality, name) for name in ("rows", "answered", "unanswered")},
        "figure": {name: getattr(quality, name) for name in ("error", "low", "high", "cost")},
        "stale": quality.stale,
    }
