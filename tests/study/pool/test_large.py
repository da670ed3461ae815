"""A Parquet pool that stays in its file, and a real Dask cluster. Limits are lowered so that small files will do."""

import os
import shutil
import signal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster

from askless import AsklessError, Study
from askless.study.learning.dask import run_blocks
from askless.study.loop import view
from askless.study.pool import features, parts
from askless.tables import write_table
from askless.tables.cells import TEXT
from askless.tables.files import parquet

ROWS = 12_000


@pytest.fixture(autouse=True)
def small_limits(monkeypatch):
    monkeypatch.setattr(parquet, "LARGE", 1000)
    monkeypatch.setattr(parquet, "BLOCK_BYTES", 1000)
    monkeypatch.setattr(parquet, "_REMEMBERED_BYTES", 10_000)
    monkeypatch.setattr(features, "SAMPLE_ROWS", 500)
    monkeypatch.setattr(features, "UNLABELLED_ROWS", 200)
    monkeypatch.setattr(view, "VIEW_ROWS", 300)
    monkeypatch.setattr(parts, "BLOCK_ROWS", 1000)


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"id": pd.array([f"k{row:05}" for row in range(ROWS)], TEXT), "x": rng.normal(size=ROWS)})
    frame["count"] = pd.array(rng.integers(9, size=ROWS), "Int64")
    frame.loc[7000, "count"] = None
    frame["risk"] = np.where(frame["x"] > 0, "good", "bad")
    frame["risk"] = frame["risk"].where(frame.index % 500 == 0)
    return frame.assign(site=np.repeat(["east", "west"], ROWS // 2))


@pytest.fixture
def file(table, tmp_path):
    table.to_parquet(tmp_path / "pool.parquet", row_group_size=700)
    return tmp_path / "pool.parquet"


@pytest.fixture(scope="module")
def client():
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(**options) as cluster, Client(cluster) as client:
        yield client


def work(study, table):
    signs = table.set_index("id")["x"] > 0
    study.run(lambda rows: np.where(signs[rows.index], "good", "bad"), 20)
    return study.labels().to_dict(), study.audit(10).index.tolist(), study.predict()


@pytest.mark.parametrize("layout", ["file", "one row group", "folder", "file and more"])
def test_a_pool_left_in_its_file_gives_what_a_loaded_one_does(start, table, file, tmp_path, layout):
    first = ROWS - 100 if layout == "file and more" else ROWS
    if layout == "folder":
        table.to_parquet(file := tmp_path / "parts", partition_cols=["site"])
    elif layout != "file":
        table[:first].to_parquet(file)
    options = {"id": "id", "label": "risk"}
    start(file, tmp_path / "s.study", **options).close()
    start(table[:3], tmp_path / "tiny.study", **options).close()
    assert (tmp_path / "s.study").stat().st_size < (tmp_path / "tiny.study").stat().st_size + 10_000
    with Study.open(tmp_path / "s.study") as study:
        if first < ROWS:
            study.add(table[first:])
        *questions, decided = work(study, table)
        write_table(study.export(), tmp_path / "out.parquet")
    *expected_questions, expected = work(start(table, **options), table)
    assert questions == expected_questions
    pd.testing.assert_frame_equal(decided, expected)
    written = pd.read_parquet(tmp_path / "out.parquet")
    assert written["label"].tolist() == expected["label"].tolist()
    pd.testing.assert_frame_equal(written[["id", "x", "count"]], table[["id", "x", "count"]], check_dtype=False)


def test_a_pool_may_move_but_not_change(start, table, file, tmp_path):
    path = tmp_path / "s.study"
    study = start(file, path, label="risk")
    expected = study.predict()
    (moved := tmp_path / "moved").mkdir()
    file.rename(moved / file.name)
    with Study.open(path) as lost:
        assert lost.status().labelled == 24
        with pytest.raises(AsklessError, match=r"pool\.parquet, which is missing"):
            lost.predict()
    with Study.open(path, pool=moved / file.name) as told, Study.open(shutil.copy(path, moved)) as beside:
        assert told.predict().equals(expected)
        assert beside.predict().equals(expected)
        assert moved / file.name in beside.sources
    # Two rows change places, which leaves the size of the file and its statistics as they were.
    table.assign(x=table["x"].to_numpy()[[1, 0, *range(2, ROWS)]]).to_parquet(file, row_group_size=700)
    with Study.open(path) as reopened:
        for changed in (study, reopened):
            with pytest.raises(AsklessError, match="has changed"):
                changed.predict()


def test_faults_in_a_large_pool_are_named(start, table, file):
    table.assign(id=table["id"].replace("k11000", "k00003")).to_parquet(file)
    with pytest.raises(AsklessError, match=r"k00003 in row 11001 of pool\.parquet is also in row 4"):
        start(file, id="id")
    file.write_bytes(file.read_bytes()[:-100])
    with pytest.raises(AsklessError, match="as Parquet"):
        start(file)


def test_ids_that_pandas_saved_as_a_note(start, table, file):
    table.set_axis(pd.RangeIndex(5, 5 + 2 * ROWS, 2, name="key")).to_parquet(file, row_group_size=700)
    assert start(file, id="key").rows([2005])["id"].tolist() == ["k01000"]


@pytest.mark.parametrize("where", ["file", "memory"])
def test_a_cluster_gives_the_same_decisions(start, table, file, client, where):
    source, heard = file if where == "file" else table, []
    alone = start(source, label="risk")
    shared = start(source, label="risk", client=client, progress=lambda *call: heard.append(call))
    before = tasks_done(client)
    pd.testing.assert_frame_equal(shared.predict(), alone.predict())
    assert tasks_done(client) - before >= 6
    assert heard[-1] == ("Deciding", ROWS, ROWS)
    pd.testing.assert_frame_equal(pd.concat(shared.export(source)), pd.concat(alone.export(source)))


def tasks_done(client):
    return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


def test_a_workers_error_reaches_the_caller(client):
    with pytest.raises(ZeroDivisionError):
        list(run_blocks(divmod, [2, 1, 0], shared=[7], client=client))
    with pytest.raises(AsklessError, match=r"No module named 'absent'\. Check .* each worker has"):
        list(run_blocks(__import__, ["absent"], client=client))


def test_a_worker_killed_midway_changes_no_decision(start, table, file, client, tmp_path):
    class Fragile:
        """Takes the first worker to get two blocks into the job down with it."""

        def __init__(self, mark):
            self.mark, self.home, self.calls = mark, os.getpid(), 0

        def fit(self, X, y):
            self.classes_ = np.unique(y)

        def predict(self, X):
            self.calls += 1
            if self.calls > 2 and os.getpid() != self.home and not Path(self.mark).exists():
                Path(self.mark).touch()
                os.kill(os.getpid(), signal.SIGKILL)
            return self.classes_[(X[:, 0] > 0).astype(int)]

    options = {"id": "id", "label": "risk", "model": Fragile(str(tmp_path / "killed"))}
    survived = start(file, client=client, **options).predict()
    assert (tmp_path / "killed").exists()
    pd.testing.assert_frame_equal(survived, start(file, **options).predict())
