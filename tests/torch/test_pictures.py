"""Learning from pictures: with the default model, and with tiny untrained ones where the weights do not matter."""

import json
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
import transformers
from click.testing import CliRunner
from painting import SHAPES, paint, photos
from PIL import Image

from askless import AsklessError, Study
from askless.cli import main
from askless.features.pretrained.pictures import DEFAULT_MODEL, checked_name, picture_model
from askless.goals import Route
from askless.tables.pictures.picture import Picture

TINY = {
    "transformer": transformers.ViTConfig(
        hidden_size=16, num_hidden_layers=1, num_attention_heads=2, intermediate_size=16, image_size=32, patch_size=8
    ),
    "convolutional": transformers.ResNetConfig(embedding_size=8, hidden_sizes=[8, 16], depths=[1, 1]),
}


def save_model(folder, kind="transformer"):
    torch.manual_seed(0)
    transformers.AutoModel.from_config(TINY[kind]).save_pretrained(folder)
    config = {"size": 32, "image_mean": [0.5] * 3, "image_std": [0.5] * 3}
    (folder / "preprocessor_config.json").write_text(json.dumps(config))
    return folder


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    return save_model(tmp_path_factory.mktemp("model"))


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("huggingface_hub.utils._cache_assets.HF_ASSETS_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("HF_ASSETS_CACHE", str(tmp_path / "cache"))
    picture_model.cache_clear()
    return photos(tmp_path / "photos", 30)


def askless(*words):
    result = CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
    assert result.exit_code == 0, result.stderr
    return result.output


def shapes_of(paths):
    return [Path(path).parent.name for path in paths]


def labelled(table, model, count=10, **options):
    study = Study.create(None, table, classes=SHAPES, picture_model=model, **options)
    ids = np.linspace(0, 29, count).astype(int)
    study.tell(dict(zip(ids, shapes_of(study.rows(ids).iloc[:, 0]), strict=True)))
    return study


def test_the_default_model_gives_the_vector_that_transformers_does(folder):
    path = folder / "disc" / "00.png"
    processor = transformers.AutoImageProcessor.from_pretrained(DEFAULT_MODEL, backend="pil")
    whole = {"size": {"height": 224, "width": 224}, "do_center_crop": False}
    with Image.open(path) as image, torch.inference_mode():
        inputs = processor(image, return_tensors="pt", **whole)
        (states,) = transformers.AutoModel.from_pretrained(DEFAULT_MODEL)(**inputs).last_hidden_state
    halves = torch.nn.functional.normalize(torch.stack([states[0], states[1:].std(0, correction=0)]))
    (vector,) = picture_model(checked_name(DEFAULT_MODEL)).embed([Picture.at(path, None)])
    np.testing.assert_allclose(vector, halves.flatten() / 2**0.5, atol=5e-4)


def test_from_a_folder_to_decisions_in_the_shell(tmp_path):
    photos(tmp_path / "pets", 10)
    assert f"embedded by {DEFAULT_MODEL}" in askless("start", "pets/", "--classes", "disc,square")
    askless("ask", "pets.study", "-n", 6, "-o", "questions.xlsx")
    questions = pd.read_excel("questions.xlsx", engine="openpyxl")
    questions.assign(label=shapes_of(questions["picture"])).to_excel("questions.xlsx", index=False)
    askless("tell", "pets.study", "questions.xlsx")
    photos(tmp_path / "april", 4, seed=100)
    askless("predict", "pets.study", "april", "-o", "april.csv")
    decisions = pd.read_csv("april.csv")
    assert decisions["label"].tolist() == shapes_of(decisions["picture"])
    askless("report", "pets.study", "-o", "report.html")
    assert "square" in Path("report.html").read_text(encoding="utf-8")
    with Study.open("pets.study") as study:
        assert len(study.columns[0].picture_model.removeprefix(f"{DEFAULT_MODEL}@")) == 40
    Path("pets/disc/00.png").unlink()
    assert "00.png is missing" in askless("status", "pets.study")


@pytest.mark.parametrize("kind", TINY)
def test_a_vector_has_unit_length_and_goes_by_content_alone(folder, tmp_path, kind):
    shutil.copy(folder / "disc" / "00.png", folder / "square" / "a square.png")
    (folder / "square" / "broken.png").write_text("no picture")
    study = Study.create(None, folder, classes=SHAPES, picture_model=save_model(tmp_path / kind, kind))
    overview = study.overview()
    features = pd.DataFrame(overview.features, overview.ids).sort_index().to_numpy()
    np.testing.assert_allclose(np.linalg.norm(features, axis=1), [1] * 31 + [0], atol=2e-3)
    np.testing.assert_array_equal(features[0], features[30])


def test_a_copy_takes_its_twins_label_and_an_unusable_file_takes_none(folder, tiny, caplog):
    shutil.copy(folder / "disc" / "00.png", folder / "x copy.png")
    for name in ("y.png", "z.png"):
        (folder / name).write_text("no picture")
    study = labelled(folder, tiny)
    study.tell({0: "square", 31: "disc"})
    decisions = study.predict()
    assert decisions.loc[30, "label"] == "square"
    assert decisions.loc[32, "p_disc"] == 0.5
    assert "z.png is not a JPEG" in caplog.text


def test_route_refers_a_row_without_its_picture(folder, tiny):
    photos(folder, 150)
    (folder / "z.png").write_text("no picture")
    study = Study.create(None, folder, classes=SHAPES, picture_model=tiny, goal=Route(0.8))
    study.skip([150])
    study.run(lambda rows: shapes_of(rows["picture"]), budget=120)
    assert study.outcome().reached
    sources = study.predict()["source"]
    assert sources[150] == "referred"
    assert (sources == "predicted").any()


def test_beside_other_columns_those_decide_a_row_without_its_picture_unsurely(folder, tiny):
    paths = sorted(folder.rglob("*.png"))
    table = pd.DataFrame({"photo": [*paths, folder / "gone.png"], "weight": np.random.default_rng(0).normal(size=31)})
    decisions = labelled(table, tiny, 16).predict()
    assert decisions["label"][:30].tolist() == shapes_of(paths)
    assert decisions.loc[30, "p_disc"] == pytest.approx(0.5, abs=0.125)


def test_a_moved_study_decides_alike_without_loading_pytorch_and_stops_without_its_folder(tiny):
    paint(Path("photos/unsorted.png"), "disc", 99)
    askless("start", "photos", "--label", "folder", "--picture-model", tiny)
    askless("predict", "photos.study", "-o", "before.csv")
    Path("moved").mkdir()
    shutil.move("photos.study", "moved")
    shutil.move("photos", "moved")
    program = "import sys, askless; print(askless.Study.open('moved/photos.study').predict()['p_disc'][31])"
    program += "; assert 'torch' not in sys.modules"
    printed = subprocess.run([sys.executable, "-c", program], check=True, stdout=subprocess.PIPE).stdout
    assert float(printed) == pytest.approx(pd.read_csv("before.csv")["p_disc"][30], abs=1e-4)
    shutil.rmtree("moved/photos")
    with Study.open("moved/photos.study") as study, pytest.raises(AsklessError, match="back or beside the study"):
        study.ask()


def test_a_study_keeps_its_model_until_it_is_changed(folder, tiny, tmp_path):
    study = labelled(pd.DataFrame({"photo": sorted(folder.rglob("*.png")), "age": [1.5, 2, 7] * 10}), tiny)
    study.set(ignore=["photo"])
    study.set(ignore=[])
    study.add(pd.DataFrame({"photo": [paint(tmp_path / "new.png", "disc", 99)], "age": [2]}, index=[30]))
    assert study.columns[0].picture_model == str(tiny)
    before = study.predict()
    study.set(picture_model=save_model(tmp_path / "other", "convolutional"))
    assert not study.predict().equals(before)


def test_a_pickled_classifier_takes_a_folder_where_the_study_had_a_column(folder, tiny, tmp_path):
    study = labelled(pd.DataFrame({"photo": sorted(folder.rglob("*.png"))}), tiny)
    classifier = pickle.loads(pickle.dumps(study.classifier()))
    assert classifier.predict(photos(tmp_path / "april", 4, seed=100)).tolist() == ["disc"] * 2 + ["square"] * 2


def test_simulate_takes_a_folder(folder, tiny):
    photos(folder, 60)
    options = ["--budget", 10, "--repeats", 2, "--strategy", "margin", "--json"]
    askless("simulate", folder, "--label", "folder", "--picture-model", tiny, *options, "-o", "curves.csv")
    assert pd.read_csv("curves.csv")["error"].max() < 0.2


def test_what_is_no_picture_model_is_refused_at_the_start(folder, tmp_path):
    with pytest.raises(AsklessError, match=r"no picture model: it has no config\.json"):
        Study.create("a.study", folder, classes=SHAPES, picture_model=tmp_path)
    assert not Path("a.study").exists()


def test_a_model_that_lacks_some_of_its_weights_is_refused(folder, tmp_path):
    config = save_model(tmp_path / "model") / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"num_hidden_layers": 2}))
    with pytest.raises(AsklessError, match="lacks the weights"):
        Study.create(None, folder, classes=SHAPES, picture_model=config.parent)
