import functools
import hashlib
import http.server
import os
import pickle
import shutil
import subprocess
import sys
import threading

import huggingface_hub
import numpy as np
import pandas as pd
import pytest
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from askless import AsklessError, Study
from askless.features import Column, TableEncoder
from askless.features.pretrained import sentences
from askless.features.pretrained.sentences import SentenceModel, checked_name

WORDS = ["[CLS]", "[UNK]", "cat", "kitten", "truck", "lorry"]
VECTORS = np.array([[0, 0, 1], [0, 0, 1], [9, 0, 0], [9, 1, 0], [0, 9, 0], [1, 9, 0]], "<f4")
NOTES = pd.DataFrame({"note": [f"a {word} was seen on day {day}" for day in range(15) for word in ("cat", "truck")]})


def message(*fields):
    """A protocol buffer of (number, value) pairs, each shorter than 16,384 bytes, which spares us the onnx package."""

    def varint(number):
        return bytes([number] if number < 128 else [number % 128 + 128, number // 128])

    return b"".join(
        varint(8 * key) + varint(value) if isinstance(value, int) else varint(8 * key + 2) + varint(len(value)) + value
        for key, value in fields
    )


def save_model(folder, vectors=VECTORS):
    """A sentence model whose network only looks up each token's vector."""
    (folder / "onnx").mkdir(parents=True, exist_ok=True)
    tokenizer = Tokenizer(models.WordLevel({word: number for number, word in enumerate(WORDS)}, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    tokenizer.post_processor = processors.TemplateProcessing([{"ids": [0]}, {"seq": "A"}])
    tokenizer.save(str(folder / "tokenizer.json"))
    node = message((1, b"table"), (1, b"input_ids"), (2, b"states"), (4, b"Gather"))
    table = message((1, len(vectors)), (1, 3), (2, 1), (8, b"table"), (9, vectors.tobytes()))
    ids, states = (
        message((1, name), (2, message((1, message((1, kind)))))) for name, kind in [(b"input_ids", 7), (b"states", 1)]
    )
    graph = message((1, node), (2, b"lookup"), (5, table), (11, ids), (12, states))
    (folder / "onnx" / "model.onnx").write_bytes(message((1, 8), (7, graph), (8, message((2, 13)))))
    return folder


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    own = functools.partial(huggingface_hub.cached_assets_path, assets_dir=tmp_path / "cache")
    monkeypatch.setattr(huggingface_hub, "cached_assets_path", own)
    return tmp_path / "cache"


@pytest.fixture
def folder(tmp_path):
    return save_model(tmp_path / "model")


def encoded(pool, later, model=None):
    encoder = TableEncoder([Column("note", "text", text_model=model)]).fit(pd.DataFrame({"note": pool}))
    return pickle.loads(pickle.dumps(encoder)).transform(pd.DataFrame({"note": later}))


@pytest.mark.parametrize(
    "texts", [["很好吃的汤", "送货太慢了", "好吃"], ["बहुत अच्छा खाना", "देर से आया", "अच्छा"], ["yum😋", "late😡", "😋"]]
)
def test_words_are_found_in_any_script(texts):
    first, second, probe = encoded(texts[:2], texts)
    assert probe @ first > 0.9 > 0.1 > probe @ second


def test_texts_from_a_template_give_no_feature_that_is_only_rounding():
    assert encoded(NOTES["note"], NOTES["note"]).std(axis=0).min() > 0.01


def test_a_text_column_with_no_word_in_common_leaves_the_others_to_learn_from():
    pool = pd.DataFrame({"note": [f"w{row}" for row in range(200)], "size": np.arange(200.0)})
    assert TableEncoder([Column("note", "text"), Column("size", "number")]).fit(pool).names_ == ["size"]


def test_texts_that_share_words_lie_close():
    pool = ["the soup was cold", "cold soup again", "a fast delivery", "delivery was fast"]
    soup, other_soup, delivery, unknown = encoded(pool, ["cold soup", "soup, cold", "fast delivery", "zebra"])
    assert soup @ other_soup > 0.8 > 0.2 > soup @ delivery
    assert np.linalg.norm(soup) == pytest.approx(1)
    assert not unknown.any()


def test_the_way_that_a_text_was_typed_or_saved_makes_no_difference():
    plain = 'It\'s a "fine" café - 10 out of 10'
    saved = [plain, "IT’S a “ﬁne”\u00a0cafe\u0301 –\r\n１０ out of 10 ", None, "N/A"]
    features = encoded([plain, "it's no café", "n a fine - out"], saved)
    assert features[0].any()
    np.testing.assert_array_equal(features[0], features[1])
    assert not features[2:].any()


def test_a_vector_is_the_mean_of_its_tokens_at_unit_length(folder):
    texts = ["cat truck", "", "kitten", "cat " * 255 + "truck " * 99, "kitten"]
    sums = np.array([[9, 9, 1], [0, 0, 1], [9, 1, 1], [9 * 255, 0, 1], [9, 1, 1]])
    expected = sums / np.linalg.norm(sums, axis=1, keepdims=True)
    np.testing.assert_allclose(SentenceModel(str(folder)).embed(texts), expected, atol=1e-3)
    np.testing.assert_allclose(encoded(NOTES["note"], texts, str(folder))[:, -3:], expected, atol=1e-3)


def test_a_text_is_embedded_once_for_each_model(folder, monkeypatch):
    first = SentenceModel(str(folder)).embed(["cat", "truck"])
    later, computed = SentenceModel(str(folder)), []
    monkeypatch.setattr(later, "compute", lambda text: computed.append(text) or np.ones(3, np.float16))
    np.testing.assert_array_equal(later.embed(["truck", "new", "cat", "new"])[[2, 0]], first)
    assert computed == ["new"]
    changed = SentenceModel(str(save_model(folder, -VECTORS)))
    np.testing.assert_array_equal(changed.embed(["cat", "truck"]), -first)


@pytest.mark.skipif(os.name != "posix", reason="Windows has no such modes")
def test_the_cache_holds_no_text_and_is_closed_to_other_users(folder, cache):
    SentenceModel(str(folder)).embed(["a secret kitten"])
    (stored,) = cache.rglob("*.sqlite")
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


def test_a_cache_that_cannot_be_written_is_reported(folder, cache):
    cache.write_text("in the way")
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
        assert study.columns[0].text_model == str(folder.resolve())
        kitten, lorry = study.predict(unseen)["p_pet"]
        assert kitten > lorry
        study.set(text_model="none")
        assert study.predict(unseen)["p_pet"].nunique() == 1


def test_a_model_that_has_gone_is_refused_and_can_be_replaced(folder, tmp_path):
    Study.create(tmp_path / "s.study", NOTES, classes=["pet", "car"], strategy="random", text_model=folder).close()
    shutil.move(folder, tmp_path / "moved")
    sentences.sentence_model.cache_clear()
    with Study.open(tmp_path / "s.study") as study:
        study.tell({0: "pet", 1: "car"})
        with pytest.raises(AsklessError, match="no text model in"):
            study.predict()
        study.set(text_model=tmp_path / "moved")
        assert len(study.predict()) == len(NOTES)


def test_a_refusal_names_its_cause_and_makes_no_study(folder, tmp_path, monkeypatch):
    def refused(cause, table=NOTES, **options):
        sentences.sentence_model.cache_clear()
        with pytest.raises(AsklessError, match=cause):
            Study.create(tmp_path / "s.study", table, classes=["a", "b"], text_model=folder, **options)
        assert not (tmp_path / "s.study").exists()

    refused("No column was taken as text", [[1.5], [2.5]])
    refused("part of the default encoder", [[1.5], [2.5]], encoder=None)
    (folder / "onnx" / "model.onnx").write_text("cut short")
    refused("cannot be run")
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    refused("pip install .*onnxruntime")


def test_a_model_from_the_hub_works_offline_once_fetched(tmp_path):
    fetched = tmp_path / "hub" / "models--some--model"
    save_model(fetched / "snapshots" / ("0" * 40))
    (fetched / "refs").mkdir()
    (fetched / "refs" / "main").write_text("0" * 40)
    code = f"import sys; from {sentences.__name__} import *; [print(checked_name(n)) for n in sys.argv[1:]]"
    offline = os.environ | {"HF_HUB_CACHE": str(tmp_path / "hub"), "HF_HUB_OFFLINE": "1"}
    command = [sys.executable, "-c", code, "some/model", "other/model"]
    result = subprocess.run(command, env=offline, capture_output=True, text=True)
    assert result.stdout == "some/model\n"
    assert "other/model is no folder, and could not be fetched" in result.stderr


@pytest.fixture
def hub(folder):
    """A local server that hands out the model as the Hub does. It keeps the path and the agent of each request."""
    requests = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append((self.path, self.headers["User-Agent"]))
            file = folder / self.path.partition("/resolve/")[2].partition("/")[2]
            content = file.read_bytes() if file.is_file() else b"{}"
            self.send_response(200)
            self.send_header("X-Repo-Commit", "0" * 40)
            self.send_header("ETag", hashlib.sha256(content).hexdigest())
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            if self.command == "GET":
                self.wfile.write(content)

        do_HEAD = do_POST = do_GET

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", requests
        server.shutdown()


@pytest.mark.skipif(os.name != "posix", reason="HOME does not move Windows' folders")
def test_fetching_and_running_a_model_reports_nothing_and_stores_no_device_id(hub, tmp_path):
    address, requests = hub
    home = tmp_path / "home"
    home.mkdir()
    # A bare environment, because ONNX Runtime keeps quiet by itself where it sees that CI is set.
    environment = {"HOME": str(home), "HF_HOME": str(tmp_path / "hf"), "HF_ENDPOINT": address}
    environment["PYTHONPATH"] = os.pathsep.join(sys.path)
    code = f"import huggingface_hub.constants, {sentences.__name__} as s; s.sentence_model('some/model').embed(['cat'])"
    subprocess.run([sys.executable, "-c", code], env=environment, check=True)
    assert list(home.rglob("*")) == []
    assert {path.rpartition("/")[2] for path, _ in requests} == {"tokenizer.json", "model.onnx"}
    assert not any("agent/" in agent or "torch/" in agent for _, agent in requests)


@pytest.mark.skipif(not os.environ.get("CI"), reason="downloads 90 MB")
def test_the_recommended_model_knows_synonyms():
    try:
        model = SentenceModel("Xenova/all-MiniLM-L6-v2")
    except AsklessError:
        pytest.skip("the hub cannot be reached")
    broken, faulty, tasty = model.embed(["My car broke down.", "The vehicle has an engine fault.", "A tasty soup!"])
    assert broken @ faulty > 0.4 > 0.2 > broken @ tasty
    assert checked_name(model.name) == model.name
