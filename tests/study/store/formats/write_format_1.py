"""Writes the studies in the folder `1`, each beside a JSON file of what that release said that it held.

It runs against the last commit of format 1, and against no other:

    git worktree add ../format-1 0a71667
    PYTHONPATH=../format-1/src:tests python tests/study/store/formats/write_format_1.py
"""

import datetime
import json
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from references.format_1 import contents
from sklearn.linear_model import LogisticRegression

from askless import Costs, Study

FOLDER = Path(__file__).with_name("1")


def loans(rows):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"income": rng.normal(size=rows).round(2), "debt": rng.normal(size=rows).round(2)})
    truth = pd.Series(np.where(table["debt"] - table["income"] + rng.normal(0, 0.6, rows) > 0.4, "bad", "good"))
    return table, truth


def default_model(path):
    """A finished audit of the default model, and open questions."""
    table, truth = loans(120)
    study = Study.create(path, table, classes=["good", "bad"], costs=Costs.miss({"bad": 5}))
    study.run(lambda rows: truth[rows.index], budget=40)
    study.tell(truth[study.audit(30).index])
    study.ask(3)
    return study


def audit_under_way(path):
    """Rows numbered from 1 as in a file, an audit that is half answered, and questions that several askers hold."""
    table, truth = loans(80)
    truth.index += 1
    source = Path(tempfile.gettempdir(), "askless-loans.csv")
    table.to_csv(source, index=False)
    study = Study.create(path, source, classes=["good", "bad"], model="logistic", strategy="margin")
    source.unlink()
    study.run(lambda rows: truth[rows.index], budget=20)
    study.ask(2, asker="tab")
    drawn = study.audit(20).index
    study.tell(truth[drawn[:10]], skip=drawn[10:12])
    return study


def eventful(path):
    """Corrections and undos by two askers, added rows, a class added after an audit, and odd ids and classes."""
    table, truth = loans(50)
    days = [datetime.date(2024, 1, 1) + datetime.timedelta(day) for day in range(50)]
    truth = truth.map({"good": 10, "bad": 2.5}).astype(object).set_axis(days)
    table = table.set_axis(days).assign(risk=truth.where(np.arange(50) % 8 == 0))
    costs = Costs.from_matrix([[0, 2], [7, 0]], [10, 2.5], rows="true")
    study = Study.create(path, table[:40], classes=[10, 2.5], label="risk", costs=costs, model="gaussian", price=0.5)
    study.tell({days[1]: 10, days[2]: 2.5}, skip=[days[3], days[4]])
    study.tell({days[1]: 2.5, days[3]: 10}, asker="tab")
    study.undo()
    study.undo(asker="tab")
    study.tell({days[0]: 2.5, days[5]: 10}, skip=[days[6]], asker="tab")
    for day, text in [(5, "Zürich"), (7, "gone again"), (7, ""), (9, "'; DROP TABLE notes")]:
        study.note(days[day], text)
    study.add(table[40:].assign(source="branch"))
    study.tell(truth[study.audit(12).index])
    study.add_class("unsure")
    study.tell({study.ask(3).index[0]: "unsure"})
    return study


def own_model(path):
    table, truth = loans(60)
    study = Study.create(path, table, classes=["good", "bad"], model=LogisticRegression(C=3), strategy="random")
    study.run(lambda rows: truth[rows.index], budget=20)
    study.tell(truth[study.audit(15).index])
    return study


if __name__ == "__main__":
    assert not hasattr(Study, "rename_class"), "This askless writes a later format."
    for write in (default_model, audit_under_way, eventful, own_model):
        path = FOLDER / f"{write.__name__}.study"
        path.unlink(missing_ok=True)
        with write(path) as study:
            path.with_suffix(".json").write_text(json.dumps(contents(study), indent=1) + "\n")
