import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from askless.cli import main
from askless.tables import read_table, write_table


class Shell:
    """The command line, run in this process, in an empty folder."""

    def __call__(self, *words):
        result = CliRunner().invoke(main, list(map(str, words)), prog_name="askless", catch_exceptions=False)
        assert result.exit_code == 0, result.stderr
        return result

    def refuses(self, *words):
        """The message of a command that must be refused, and must leave every file as it was."""
        before = self._files()
        result = CliRunner().invoke(main, list(map(str, words)), prog_name="askless", catch_exceptions=False)
        assert (result.exit_code, result.stdout) == (2, ""), result.stderr
        assert result.stderr.count("Error: ") == 1
        assert self._files() == before
        return result.stderr

    def table(self, *words):
        return self.read(io.StringIO(self(*words).stdout))

    def status(self, study="loans.study"):
        return json.loads(self("status", study, "--json").stdout)

    def labels(self, study="loans.study"):
        from askless import Study

        with Study.open(study) as opened:
            return opened.labels().to_dict()

    @staticmethod
    def read(file):
        return pd.read_csv(file, dtype=str, keep_default_na=False)

    @staticmethod
    def _files():
        return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.fixture
def askless(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Shell()


@pytest.fixture
def truth(askless):
    """Writes loans.csv, and gives each id's true class."""
    rng, rows = np.random.default_rng(0), 120
    income = rng.uniform(100, 2000, rows).round(3)
    table = pd.DataFrame(
        {
            "id": [f"{number:03}" for number in range(1, rows + 1)],
            "income": income,
            "region": rng.choice(["Zürich", "Genève", "NA"], rows),
            "years": rng.choice(["0-4", "5-9", "10-14"], rows),
            "opened": np.datetime64("2024-01-01") + rng.integers(0, 365, rows),
        }
    )
    table.to_csv("loans.csv", index=False)
    return dict(zip(table["id"], np.where(income < 800, "bad", "good").tolist(), strict=True))


@pytest.fixture
def study(askless, truth):
    """loans.study, with no labels, and with a model and a strategy that take no time."""
    askless("start", "loans.csv", "--classes", "good,bad", "--id", "id", "--model", "logistic", "--strategy", "margin")
    return "loans.study"


@pytest.fixture
def tell(askless, study):
    """Tells a mapping of ids to labels through a plain file."""

    def tell(labels, *options):
        pd.DataFrame(labels.items(), columns=["id", "label"]).to_csv("answers.csv", index=False)
        return askless("tell", study, "answers.csv", *options)

    return tell


class Sheet:
    """A file that askless wrote, as a person edits it. Cells are given by the row's id and the column's name."""

    def __init__(self, name):
        self.name = name
        self.cells = read_table(name, escaped=True).cells.astype(object)

    def __getitem__(self, place):
        row, column = place
        return self.cells.loc[self.cells.iloc[:, 0] == row, column].iloc[-1]

    def type(self, column, texts):
        if column not in self.cells:
            self.cells[column] = None
        for row, text in texts.items():
            self.cells.loc[self.cells.iloc[:, 0] == row, column] = text
        return self

    def save(self):
        write_table(self.cells, self.name)
        return self.name


@pytest.fixture
def sheet():
    return Sheet


@pytest.fixture
def taught(askless, study, tell, truth):
    """Tells the first 20 labels, and gives them."""
    labels = dict(list(truth.items())[:20])
    tell(labels)
    return labels
