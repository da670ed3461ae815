import pandas as pd
import pytest


def test_rows_numbered_from_one_cannot_be_laid_over_a_frame_from_zero(start, loans, truth, tmp_path):
    loans.assign(label=truth.to_numpy()).to_csv(tmp_path / "t.csv", index=False)
    study = start(tmp_path / "t.csv", label="label", count_from=1)
    frame = pd.read_csv(tmp_path / "t.csv")
    for column in (study.predict()["label"], study.predict().query("p_bad > 0.5")["label"], study.labels()):
        with pytest.raises(TypeError, match="count from 1"):
            frame["decision"] = column
    with pytest.raises(TypeError, match="count from 1"):
        frame[["decision", "source"]] = study.predict()[["label", "source"]]
    frame.index += 1
    frame["decision"] = study.predict()["label"]
    assert frame["decision"].tolist() == truth.tolist()
