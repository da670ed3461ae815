import os
import pickle
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sentence_models import MEAN, NOTES, VECTORS, local_hub, save_model, save_settings

from askless import AsklessError, Study
from askless.features import Column, TableEncoder
from askless.features.pretrained import sentences
from askless.features.pretrained.sentence_library import library_files
from askless.features.pretrained.sentences import DEFAULT_MODEL, DEFAULT_NAME, SentenceModel, checked_name

pytestmark = pytest.mark.usefixtures("vector_cache")

FIRST, SECOND = "1" * 40, "2" * 40


@pytest.fixture
def folder(tmp_path):
    return save_model(tmp_path / "model")


def run(code, tmp_path, **variables):
    """In a bare environment, because ONNX Runtime keeps quiet by itself where it sees that CI is set."""
    environment = {"HF_HOME": str(tmp_path / "hf"), "PYTHONPATH": os.pathsep.join(sys.path), **variables}
    code = f"from {sentences.__name__} import *; {code}"
    return subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, text=True)


def test_a_vector_is_the_mean_of_its_tokens_at_unit_length(folder):
    texts = ["cat truck", "", "kitten", "cat " * 255 + "truck " * 99, "kitten"]
    sums = np.array([[9, 9, 1], [0, 0, 1], [9, 1, 1], [9 * 255, 0, 1], [9, 1, 1]])
    expected = sums / np.linalg.norm(sums, axis=1, keepdims=True)
    np.testing.assert_allclose(SentenceModel(str(folder)).embed(texts), expected, atol=1e-3)


def test_a_text_is_embedded_once_for_each_model(folder):
    many = [f"cat {number}" for number in range(2_000)]
    first = SentenceModel(str(folder)).embed(["cat", "truck", *many])[:2]
    reports = []
    later = SentenceModel(str(folder)).embed(["truck", "new", "cat", "new", *many], lambda *told: reports.append(told))
    np.testing.assert_array_equal(later[[2, 0]], first)
    assert reports == [("Embedding", 1, 1)]
    changed = SentenceModel(str(save_model(folder, -VECTORS)))
    np.testing.assert_array_equal(changed.embed(["cat", "truck"]), -first)


@pytest.mark.skipif(os.name != "posix", reason="Windows has no such modes")
def test_the_cache_holds_no_text_and_is_closed_to_other_users(folder, vector_cache):
    SentenceModel(str(folder)).embed(["a secret kitten"])
    (stored,) = vector_cache.rglob("*.sqlite")
    assert b"secret" not in stored.read_bytes()
    assert [path.stat().st_mode & 0o777 for path in (stored, stored.parent)] == [0o600, 0o700]


def test_an_encoder_reports_on_embedding_and_can_still_be_pickled(folder):
    tasks = []
    encoder = TableEncoder([Column("note", "text", text_model=str(folder))])
    features = encoder.fit(NOTES, progress=lambda task, done, total: tasks.append(task)).transform(NOTES)
    assert tasks == ["Embedding"] * len(NOTES)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(encoder)).transform(NOTES), features)


def test_embedding_reports_to_its_caller_and_draws_nothing(folder, capfd):
    reports = []
    SentenceModel(str(folder)).embed(["cat", "truck", "cat"], lambda *report: reports.append(report))
    assert reports == [("Embedding", 1, 2), ("Embedding", 2, 2)]
    assert capfd.readouterr() == ("", "")


def test_a_cache_that_cannot_be_written_is_reported(folder, vector_cache):
    vector_cache.write_text("in the way")
    with pytest.raises(AsklessError, match="HF_ASSETS_CACHE"):
        SentenceModel(str(folder)).embed(["cat"])


def test_a_study_keeps_its_model_and_learns_words_that_the_pool_lacked(folder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    unseen = pd.DataFrame({"note": ["a kitten was seen", "a lorry was seen"]})
    with Study.create("s.study", NOTES, classes=["pet", "car"], model="logistic", text_model="model") as study:
        study.tell({row: ["pet", "car"][row % 2] for row in range(10)})
    monkeypatch.chdir(folder)
    with Study.open(tmp_path / "s.study") as study:
        study.add(NOTES.set_axis(range(30, 60)))
        assert study.columns[0].text_model.startswith(f"{folder.resolve()}@")
        kitten, lorry = study.predict(unseen)["p_pet"]
        assert kitten > lorry
        study.set(text_model="none")
        assert np.ptp(study.predict(unseen)["p_pet"]) < (kitten - lorry) / 10


def test_a_model_that_has_gone_is_refused_and_can_be_replaced(folder, tmp_path):
    Study.create(tmp_path / "s.study", NOTES, classes=["pet", "car"], strategy="random", text_model=folder).close()
    shutil.move(folder, tmp_path / "moved")
    sentences.sentence_model.cache_clear()
    with Study.open(tmp_path / "s.study") as study:
        study.tell({0: "pet", 1: "car"})
        with pytest.raises(AsklessError, match="no such folder"):
            study.predict()
        study.set(text_model=tmp_path / "moved")
        assert len(study.predict()) == len(NOTES)


def test_a_refusal_names_its_cause_and_makes_no_study(folder, tmp_path):
    def refused(cause, table=NOTES, **options):
        sentences.sentence_model.cache_clear()
        with pytest.raises(AsklessError, match=cause):
            Study.create(tmp_path / "s.study", table, classes=["a", "b"], text_model=folder, **options)
        assert not (tmp_path / "s.study").exists()

    refused("No column was taken as text", [[1.5], [2.5]])
    refused("part of the default encoder", [[1.5], [2.5]], encoder=None)
    (folder / "onnx" / "model.onnx").write_text("cut short")
    refused("cannot be run")
    (folder / "onnx" / "model.onnx").unlink()
    refused("no text model in")


def test_a_folder_whose_model_has_changed_is_refused(folder):
    name = checked_name(folder)
    save_model(folder, -VECTORS)
    with pytest.raises(AsklessError, match="has changed since"):
        SentenceModel(name).embed(["cat"])
    assert SentenceModel(checked_name(folder)).embed(["cat"])[0, 0] < 0


def test_the_prompt_and_the_length_of_a_model_are_heeded(folder):
    save_settings(folder, max_tokens=3, prompts={"query": "cat ", "Classification": "truck "})
    remarks = []
    (vector,) = SentenceModel(checked_name(folder, remarks.append)).embed(["cat lorry"])
    np.testing.assert_allclose(vector, np.array([9, 9, 1]) / np.sqrt(163), atol=1e-3)
    assert not remarks


def test_a_model_that_does_not_state_its_pooling_gets_a_remark(folder):
    assert "their mean is taken" in Study.create(None, NOTES, classes=["a", "b"], text_model=folder).remarks[0]


@pytest.mark.parametrize(
    "settings",
    [
        {"pooling": {"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}},
        {"pooling": {"pooling_mode": "lasttoken"}},
        {"pooling": MEAN | {"pooling_mode_max_tokens": True}},
        {"pooling": MEAN | {"include_prompt": False}},
        {"layers": ["Dense"]},
    ],
)
def test_a_model_that_is_more_than_a_mean_goes_to_the_library(folder, settings, monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    save_settings(folder, **settings)
    with pytest.raises(AsklessError, match=r"needs sentence-transformers.*pip install"):
        checked_name(folder)
    with pytest.raises(AsklessError, match="not the plain mean"):
        checked_name(f"{folder}#onnx/model.onnx")


def test_the_library_is_fetched_one_form_of_each_layers_weights():
    wanted = ["modules.json", "vocab.txt", "model.safetensors", "2_Dense/pytorch_model.bin"]
    others = ["pytorch_model.bin", "tf_model.h5", "onnx/model.onnx", "onnx/config.json", "README.md", "custom.py"]
    assert library_files(wanted + others) == wanted


def test_a_stored_name_keeps_its_commit_when_the_hub_moves_on_and_offline(folder, tmp_path):
    commits = {FIRST: folder}
    with local_hub(commits) as (address, requests):
        first = run("print(checked_name('some/model'))", tmp_path, HF_ENDPOINT=address)
        assert first.stdout == f"some/model@{FIRST}#onnx/model.onnx\n"
        assert first.stderr.startswith(f"Downloading 1 MB of the model some/model from {address}")
        commits[SECOND] = save_model(tmp_path / "newer", -VECTORS)
        use = f"print(sentence_model({first.stdout.strip()!r}).compute('cat')[0] > 0)"
        assert run(use, tmp_path / "another machine", HF_ENDPOINT=address).stdout == "True\n"
        assert SECOND in run("print(checked_name('some/model@main'))", tmp_path, HF_ENDPOINT=address).stdout
        requests.clear()
        again = run(use, tmp_path, HF_ENDPOINT=address)
        assert (again.stdout, again.stderr, requests) == ("True\n", "", [])
    offline = run(f"{use}; checked_name('other/model')", tmp_path, HF_HUB_OFFLINE="1")
    assert offline.stdout == "True\n"
    assert "other/model is not on this machine, and could not be fetched" in offline.stderr


def test_the_bare_name_of_an_earlier_study_works_offline(tmp_path):
    fetched = tmp_path / "hf" / "hub" / "models--some--model"
    save_model(fetched / "snapshots" / FIRST)
    (fetched / "refs").mkdir()
    (fetched / "refs" / "main").write_text(FIRST)
    assert run("print(sentence_model('some/model').embed(['cat']).shape)", tmp_path, HF_HUB_OFFLINE="1").stdout == (
        "(1, 3)\n"
    )


@pytest.mark.skipif(os.name != "posix", reason="HOME does not move Windows' folders")
def test_fetching_and_running_a_model_reports_nothing_and_stores_no_device_id(folder, tmp_path):
    home = tmp_path / "home"
    home.mkdir()
    with local_hub({FIRST: folder}) as (address, requests):
        code = "import huggingface_hub.constants; checked_name('some/model')"
        assert run(code, tmp_path, HOME=str(home), HF_ENDPOINT=address).returncode == 0
    assert list(home.rglob("*")) == []
    assert all("some/model" in path for path, _ in requests)
    assert not any("agent/" in agent or "torch/" in agent for _, agent in requests)


def test_the_default_model_knows_synonyms_and_agrees_with_its_full_network():
    texts = ["My car broke down.", "The vehicle has an engine fault.", "A tasty soup!"]
    assert checked_name(DEFAULT_NAME) == DEFAULT_MODEL
    broken, faulty, tasty = vectors = SentenceModel(DEFAULT_MODEL).embed(texts)
    assert broken @ faulty > 0.4 > 0.2 > broken @ tasty
    full = SentenceModel(checked_name(f"{DEFAULT_NAME}#onnx/model.onnx")).embed(texts)
    assert np.sum(vectors * full, axis=1).min() > 0.98


def test_a_vector_does_not_depend_on_the_other_texts():
    texts = [*NOTES["note"], "Long and loud! " * 200]
    model = SentenceModel(DEFAULT_MODEL)
    np.testing.assert_array_equal(model.embed(texts), [model.compute(text) for text in texts])
