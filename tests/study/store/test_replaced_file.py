"""Another version of a study is put in the place of one that is open."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

from askless import AsklessError, Study
from askless.study.store.file import StudyFile


def with_the_same_times(source, target, monkeypatch):
    """As on a file system whose clock has not ticked since the last write."""
    signature = StudyFile(target, None)._look()
    monkeypatch.setattr(StudyFile, "_look", lambda _: signature)
    shutil.copyfile(source, target)


WAYS = {
    "in place": lambda source, target, _: shutil.copyfile(source, target),
    "in place, unseen by the clock": with_the_same_times,
    "by renaming": lambda source, target, _: source.replace(target),
}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("look_first", [False, True])
def test_the_other_versions_labels_are_kept(start, loans, truth, tmp_path, monkeypatch, way, look_first):
    ours, ids = start(loans[:100], tmp_path / "ours.study"), loans.index
    ours.tell(truth[:20])
    with Study.open(shutil.copy(ours.path, tmp_path / "theirs.study")) as theirs:
        for study, rows, label in [(theirs, loans[200:250], "bad"), (ours, loans[100:150], "good")]:
            study.add(rows)
            study.tell({rows.index[0]: label, ids[50]: label})
        expected, decisions = theirs.labels().to_dict(), theirs.predict()
    assert not ours.predict().equals(decisions)
    WAYS[way](theirs.path, ours.path, monkeypatch)
    if look_first:
        pd.testing.assert_frame_equal(ours.predict(), decisions)
    ours.tell({ids[201]: "good"})
    with pytest.raises(AsklessError, match="No row has the id"):
        ours.tell({ids[100]: "good"})
    with Study.open(ours.path) as again:
        assert again.labels().to_dict() == ours.labels().to_dict() == expected | {ids[201]: "good"}


def test_a_study_of_an_earlier_format_and_then_a_file_that_is_none(start, tmp_path):
    study = start(path=tmp_path / "s.study")
    study.path.write_text("a,b\n" * 1000)
    with pytest.raises(AsklessError, match="is not an askless study"):
        study.labels()
    shutil.copyfile(Path(__file__).with_name("formats") / "1.study", study.path)
    study.tell({"010": "unsure"})
    assert (len(study), len(study.labels())) == (24, 8)
