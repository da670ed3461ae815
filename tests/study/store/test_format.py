"""The file's format: a study of each format stays readable, and docs/format.md describes the present one.

`python tests/study/store/test_format.py` writes the study of a new format. A released one is never made again.
"""

import contextlib
import re
import shutil
import sqlite3
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from askless import Costs, Study
from askless.models.registry import MODELS
from askless.study.store.database import FORMAT

FORMATS = Path(__file__).with_name("formats")
LOANS = pd.DataFrame(
    {
        "loan": [f"{row:03}" for row in range(1, 25)],
        "income": np.arange(24) * 100.5,
        "region": ["Zürich", "NA", None] * 8,
        "opened": pd.date_range("2024-01-01", periods=24, freq="17D"),
        "clerk": ["a", "b"] * 12,
        "risk": ["bad", *[None] * 18, "good", None, None, None, "good"],
    }
)


def make(path):
    """A study with something in each of its tables."""

    class First:
        def choose(self, round, count):
            return round.candidates[:count]

    options = {"id": "loan", "label": "risk", "model": "logistic", "costs": Costs.miss({"bad": 5}), "seed": 7}
    with Study.create(path, LOANS[:20], strategy=First(), **options) as study:
        study.ask(4)
        study.tell({"002": "bad", "003": "good"}, skip=["004"])
        study.tell({"003": "bad"}, asker="tab")
        study.tell({"015": "good"})
        study.undo()
        study.note("004", "Call first.")
        study.add(LOANS[20:])
        study.set(add_classes=["unsure"], ignore=["clerk"], price=0.5)
        study.audit(100)
        study.tell({"005": "bad", "019": "good"})


def stored_version(path):
    with contextlib.closing(sqlite3.connect(path)) as connection:
        return connection.execute("SELECT json_extract(json, '$.model.built_in[0].version') FROM recipes").fetchone()[0]


def schema(path):
    with contextlib.closing(sqlite3.connect(path)) as connection:
        tables = [name for (name,) in connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        return {name: [column[1:] for column in connection.execute(f"PRAGMA table_info({name})")] for name in tables}


@pytest.mark.parametrize("format", range(1, FORMAT + 1))
def test_a_study_of_each_format_is_read_and_goes_on(format, tmp_path):
    with Study.open(shutil.copy(FORMATS / f"{format}.study", tmp_path)) as study:
        labels = {"001": "bad", "020": "good", "002": "bad", "003": "bad", "024": "good", "005": "bad", "019": "good"}
        assert list(study.labels().items()) == list(labels.items())
        assert (study.skipped().tolist(), study.notes().to_dict()) == (["004"], {"004": "Call first."})
        assert (study.classes, study.costs) == (["bad", "good", "unsure"], Costs.miss({"bad": 5}))
        assert (study.ignored, study.price) == (["clerk"], 0.5)
        assert [column.kind for column in study.columns] == ["number", "category", "date"]
        cells = LOANS.set_index("loan").drop(columns="risk")
        pd.testing.assert_frame_equal(study.rows(cells.index), cells, check_dtype=False, check_index_type=False)
        history = study.history()
        assert history["action"].tolist() == [*["label"] * 4, "skip", "label", "label", "undo", *["label"] * 3]
        sources = [*["imported"] * 2, *["asked"] * 4, *["volunteered"] * 2, "imported", "audit", "audit"]
        assert history["source"].tolist() == sources
        status = study.status()
        same_model = MODELS["logistic"].version == stored_version(study.path)
        assert (status.quality.answered, status.quality.stale) == (2, not same_model)
        assert status.audit.open == 16 * same_model
        decided = study.predict()
        assert decided["label"][decided["source"] == "told"].to_dict() == labels
        assert study.undo(asker="tab").corrected == {"003": "good"}
        assert study.quality().stale


def test_the_tables_have_not_changed_without_a_new_format_and_are_documented(tmp_path):
    make(tmp_path / "new.study")
    tables = schema(tmp_path / "new.study")
    assert tables == schema(FORMATS / f"{FORMAT}.study")
    Study.open(shutil.copy(FORMATS / "1.study", tmp_path)).close()
    assert tables == schema(tmp_path / "1.study")
    page = (Path(__file__).parents[3] / "docs" / "format.md").read_text(encoding="utf-8")
    documented = dict(re.findall(r"^\| `(\w+)` \| `([\w, ]+)` \|", page, re.MULTILINE))
    assert documented == {name: ", ".join(column[0] for column in columns) for name, columns in tables.items()}


if __name__ == "__main__":
    make(FORMATS / f"{FORMAT}.study")
