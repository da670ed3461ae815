"""Which sentence model a study gets, what it says of that, and when rows are embedded."""

import json
import os
import socket
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing
from urllib.request import Request, urlopen

import numpy as np
import pandas as pd
import pytest
from sentence_models import NOTES, local_hub, save_model

from askless import Study, simulate
from askless.features.pretrained.sentences import DEFAULT_MODEL, DEFAULT_NAME
from askless.goals import Accuracy, Count, Find, LowestCost, Route
from askless.limits import EMBEDDED_CHARACTERS
from askless.page.server import Server
from askless.study.loop.view import FIRST_VIEW_ROWS

pytestmark = pytest.mark.usefixtures("default_text_model", "vector_cache")

CLASSES = ["pet", "car"]
MANY = pd.DataFrame({"note": [f"a {word} was seen on day {day}" for day in range(500) for word in ("cat", "truck")]})


@pytest.fixture
def folder(tmp_path):
    return save_model(tmp_path / "model")


def embedded(cache):
    """How many vectors the cache has."""
    count = 0
    for file in cache.rglob("*.sqlite"):
        with closing(sqlite3.connect(file)) as database:
            if database.execute("SELECT 1 FROM sqlite_master").fetchone():
                count += database.execute("SELECT count(*) FROM vectors").fetchone()[0]
    return count


def start(table, tmp_path, *options, **variables):
    """`askless start` on a machine that has no model yet."""
    table.to_csv(tmp_path / "t.csv", index=False)
    command = [sys.executable, "-m", "askless", "start", "t.csv", "--classes", "pet,car", *options]
    environment = os.environ | {"HF_HOME": str(tmp_path / "hf"), **variables}
    return subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=120)


def test_start_says_what_it_downloads_and_the_study_keeps_the_revision(tmp_path):
    result = start(NOTES, tmp_path)
    assert result.stderr.startswith(f"Downloading 24 MB of the model {DEFAULT_NAME} from https://")
    assert f"by the sentence model {DEFAULT_NAME}" in result.stderr
    assert "for English" not in result.stderr
    with Study.open(tmp_path / "t.study") as study:
        assert study.columns[0].text_model == DEFAULT_MODEL


def test_with_a_hub_that_never_answers_the_default_gives_way_and_a_named_model_does_not(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as mute:
        hub = {"HF_ENDPOINT": f"http://127.0.0.1:{mute.getsockname()[1]}", "HF_HUB_ETAG_TIMEOUT": "1"}
        named = start(NOTES, tmp_path, "--text-model", DEFAULT_NAME, **hub)
        assert named.returncode
        assert "could not be fetched" in named.stderr
        default = start(NOTES, tmp_path, **hub)
    assert "words alone" in default.stderr
    assert f"Once you are online, give --text-model {DEFAULT_NAME}" in default.stderr
    with Study.open(tmp_path / "t.study") as study:
        study.add(NOTES)
        assert study.columns[0].text_model is None


@pytest.mark.parametrize(
    ("table", "options"), [(pd.DataFrame({"size": [1.5, 2.5, 4]}), []), (NOTES, ["--text-model", "none"])]
)
def test_without_text_or_with_none_the_hub_is_not_asked(table, options, folder, tmp_path):
    with local_hub({"0" * 40: folder}) as (address, requests):
        result = start(table, tmp_path, *options, HF_ENDPOINT=address)
    assert (result.returncode, requests) == (0, [])
    assert "sentence model" not in result.stderr


def test_too_much_text_for_the_default_is_said_and_a_named_model_is_still_taken():
    texts = pd.DataFrame({"note": [f"day {day} " + "cat " * 250 for day in range(EMBEDDED_CHARACTERS // 1000 + 2000)]})
    study = Study.create(None, texts, classes=CLASSES)
    assert study.columns[0].text_model is None
    assert "about 52 million characters" in study.remarks[0]
    study.set(text_model=DEFAULT_NAME)
    assert study.columns[0].text_model == DEFAULT_MODEL
    assert "slow the first time" in study.remarks[0]


@pytest.mark.parametrize("text", ["Meine Bestellung ist leider nicht angekommen", "我的订单还没有到，请尽快退款"])
def test_another_language_is_pointed_out(text):
    study = Study.create(None, pd.DataFrame({"note": [f"{text} {day}" for day in range(30)]}), classes=CLASSES)
    assert "for English" in study.remarks[-1]
    assert "multilingual" in study.remarks[-1]


@pytest.mark.parametrize(("given", "model"), [(None, DEFAULT_MODEL), ("none", None)])
def test_a_first_text_column_brings_the_default_unless_the_user_said_none(given, model, tmp_path):
    table = NOTES.assign(size=np.arange(len(NOTES)) % 7)
    Study.create(tmp_path / "s.study", table, classes=CLASSES, ignore="note", text_model=given).close()
    with Study.open(tmp_path / "s.study") as study:
        study.set(ignore=[])
        assert study.columns[0].text_model == model


def test_the_quadratic_model_keeps_to_words():
    study = Study.create(None, NOTES, classes=CLASSES, model="quadratic")
    assert "too many features" in study.remarks[0]
    assert len(study.ask(2)) == 2


def test_the_environment_can_name_another_default(folder, monkeypatch):
    monkeypatch.setenv("ASKLESS_TEXT_MODEL", str(folder))
    assert Study.create(None, NOTES, classes=CLASSES).columns[0].text_model.startswith(str(folder))


def test_simulate_uses_the_default_and_says_so(vector_cache):
    table = MANY[:60].assign(kind=CLASSES * 30)
    options = {"repeats": 2, "budget": 10, "strategies": ["margin"], "model": "logistic"}
    assert not simulate(table, "kind", text_model="none", **options).remarks
    assert not embedded(vector_cache)
    (remark,) = simulate(table, "kind", **options).remarks
    assert DEFAULT_NAME in remark
    assert embedded(vector_cache) >= len(table)


@pytest.mark.parametrize("goal", [LowestCost(), Accuracy(0.9), Route(0.9), Find("pet"), Count()])
def test_the_first_questions_wait_for_a_sample_and_do_not_depend_on_the_cache(goal, folder, vector_cache):
    study = Study.create(None, MANY, classes=CLASSES, text_model=folder, goal=goal)
    study.status()
    assert not embedded(vector_cache)
    first = study.ask(10).index.tolist()
    assert embedded(vector_cache) < FIRST_VIEW_ROWS + 10  # A few texts are no rows, such as the classes' names.
    warm = Study.create(None, MANY, classes=CLASSES, text_model=folder, goal=goal)
    warm.embed()
    assert embedded(vector_cache) >= len(MANY)
    assert warm.ask(10).index.tolist() == first


def test_the_page_embeds_the_rest_after_its_first_questions(folder, vector_cache):
    server = Server(Study.create(None, MANY, classes=CLASSES, text_model=folder), port=0)
    thread = threading.Thread(target=server.run)
    thread.start()
    try:
        origin, token = server.address.split("/?token=")
        headers = {"Content-Type": "application/json"}
        assert not embedded(vector_cache)
        request = Request(f"{origin}/api/questions?token={token}", json.dumps({"tab": "one"}).encode(), headers)
        with urlopen(request) as reply:
            assert json.load(reply)["rows"]
        deadline = time.monotonic() + 60
        while embedded(vector_cache) < len(MANY) and time.monotonic() < deadline:
            time.sleep(0.1)
        assert embedded(vector_cache) >= len(MANY)
    finally:
        server.stop()
        thread.join()
