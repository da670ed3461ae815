"""Finding rows by their words, and what labels that were found so do to a goal's claim."""

import pandas as pd
import pytest

from askless import AsklessError, Study
from askless.goals import Count
from askless.study.loop import word_search
from askless.tables.files import parquet
from askless.tables.shop_messages import shop_messages

OPTIONS = {"model": "logistic", "strategy": "margin"}


def test_every_word_must_be_in_some_shown_cell_and_is_taken_literally():
    table = pd.DataFrame(
        {
            "text": ["Größe 50% (off)", "a.b", None, "axb"],
            "place": ["ÉVIAN", "Rome", "évian", "Rome"],
            "size": [50, 1, 2, 7],
            "old": ["yes", "no", "yes", "no"],
            "known": ["yes", None, None, "no"],
        }
    )
    study = Study.create(None, table, label="known", hint="old", ignore="text", **OPTIONS)
    study.add(table[:1].assign(text="added", known=None).set_axis([4]))
    wanted = {"évian": [0, 2, 4], "évian  50% (": [0], "a.b": [1], "added": [4], "yes": [], "7": []}
    assert {words: study.search(words).ids.tolist() for words in wanted} == wanted
    for wrong in (" ", "x" * 201, None):
        with pytest.raises(AsklessError, match="Give the words"):
            study.search(wrong)


def test_only_the_first_rows_of_a_parquet_pool_are_searched(tmp_path, monkeypatch):
    table, topics = shop_messages(3000)
    table.to_parquet(tmp_path / "pool.parquet", row_group_size=700)
    monkeypatch.setattr(parquet, "LARGE", 0)
    monkeypatch.setattr(word_search, "SEARCHED_ROWS_ON_DISK", 1500)
    found = Study.create(None, tmp_path / "pool.parquet", classes=set(topics), **OPTIONS).search("smoke")
    assert found.searched == 1500
    assert found.ids.tolist() == table[:1500].query("message.str.contains('Smoke')").index.tolist()


def test_labels_from_a_search_are_not_taken_for_a_random_sample():
    table, topics = shop_messages()
    study = Study.create(None, table, classes=set(topics), goal=Count(0.06), **OPTIONS)
    study.run(lambda rows: topics[rows.index], 20)
    study.tell(topics[study.search("smoke").ids])
    study.run(lambda rows: topics[rows.index], 100, batch=50)
    true_share = (topics == "danger").mean()
    share = study.shares().loc["danger"]
    assert share["low"] <= true_share <= share["high"] < (study.labels() == "danger").mean()
