"""Real models of sentence-transformers, against that library's own vectors."""

import shutil

import numpy as np
import pandas as pd
import pytest
from huggingface_hub import hf_hub_download
from sentence_models import save_settings
from sentence_transformers import SentenceTransformer

from askless import Study
from askless.features.pretrained import download
from askless.features.pretrained.sentences import DEFAULT_MODEL, DEFAULT_NAME, SentenceModel, checked_name

pytestmark = pytest.mark.usefixtures("vector_cache")

ORIGINAL = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
TEXTS = ["My car broke down.", "Mein Auto ist kaputt.", "", "The soup was tasty, and hot. " * 90]


def reference(name, texts=TEXTS):
    return SentenceTransformer(str(name), device="cpu").encode(texts, normalize_embeddings=True)


def test_a_model_without_a_network_for_onnx_is_run_with_its_prompt(capfd):
    model = SentenceModel(checked_name("intfloat/e5-small-v2"))
    capfd.readouterr()
    vectors = model.embed(TEXTS)
    assert capfd.readouterr() == ("", "")
    np.testing.assert_allclose(vectors, reference("intfloat/e5-small-v2", [f"query: {t}" for t in TEXTS]), atol=1e-3)
    np.testing.assert_array_equal(vectors[0], model.compute(TEXTS[0]))


def test_a_multilingual_model_carries_labels_to_other_languages():
    english = ["My car broke down", "The engine will not start", "The soup was tasty", "We ate a lovely dinner"]
    table = pd.DataFrame({"note": english, "topic": ["a", "a", "b", "b"]})
    study = Study.create(None, table, label="topic", kinds={"note": "text"}, model="logistic", text_model=MULTILINGUAL)
    others = pd.DataFrame(
        {"note": ["Mein Auto ist kaputt", "这个汤很好喝", "El motor no arranca", "Le repas était bon"]}
    )
    assert study.predict(others)["label"].tolist() == ["a", "b", "a", "b"]
    assert study.columns[0].text_model.startswith(f"{MULTILINGUAL}@")


def test_the_default_agrees_with_the_original():
    agreement = np.sum(SentenceModel(DEFAULT_MODEL).embed(TEXTS) * reference(ORIGINAL), axis=1)
    assert agreement.min() > 0.97


@pytest.mark.parametrize(("mode", "is_onnx"), [("mean_tokens", True), ("cls_token", False)])
def test_a_model_with_both_forms_gets_the_librarys_vectors_under_either_pooling(mode, is_onnx, tmp_path):
    fetched = download.fetch(download.pinned(ORIGINAL, ""), ["*.json", "*.txt", "model.safetensors"], "")
    folder = shutil.copytree(fetched, tmp_path / "model", ignore=shutil.ignore_patterns("onnx"))
    shutil.copy(hf_hub_download(DEFAULT_NAME, "onnx/model.onnx"), folder)
    pooling = {"word_embedding_dimension": 384, "pooling_mode_mean_tokens": False} | {f"pooling_mode_{mode}": True}
    save_settings(folder, pooling, max_tokens=64)
    shutil.copy(fetched / "modules.json", folder)
    name = checked_name(folder)
    assert name.endswith("#model.onnx") == is_onnx
    np.testing.assert_allclose(SentenceModel(name).embed(TEXTS), reference(folder), atol=1e-3)
