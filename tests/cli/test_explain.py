import json
from pathlib import Path

import pytest


@pytest.fixture
def sizes(askless):
    lengths = [id * 17 % 24 + 0.5 for id in range(48)]
    labels = [("large" if length > 12 else "small") if id < 20 else "" for id, length in enumerate(lengths)]
    lines = [f"{id:03},{lengths[id]},{'abc'[id % 7 % 3]},{labels[id]}" for id in range(48)]
    Path("sizes.csv").write_text("\n".join(["id,length,shop,size", *lines]))
    askless("start", "sizes.csv", "--id", "id", "--label", "size", "--model", "logistic")
    return "sizes.study"


def test_it_prints_the_reasons_and_the_similar_rows(askless, sizes):
    shown = askless("explain", sizes, "045").stdout
    assert shown.startswith("Row 045 is decided 'large'.")
    assert shown.splitlines()[3].endswith("length = 21.5")
    assert "The most similar labelled rows" in shown


def test_it_prints_json(askless, sizes):
    found = json.loads(askless("explain", sizes, "045", "--json").stdout)
    assert (found["id"], found["label"], found["source"], found["words"]) == ("045", "large", "predicted", [])
    assert found["columns"][0]["column"] == "length"
    assert set(found["similar"][0]) == {"id", "label", "similarity", "cells"}


def test_an_unknown_id_is_refused(askless, sizes):
    assert "No row has the id '99'" in askless.refuses("explain", sizes, "99")
