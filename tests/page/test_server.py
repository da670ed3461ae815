"""The guards and the requests, over real HTTP but without a browser."""

import json
import shutil
import socket
from urllib.parse import urlsplit

import numpy as np
import pandas as pd
import pytest
from browsing import loans, serving, small_study
from calling import call

from askless import AsklessError, Study
from askless.page.app import identity, make_app
from askless.page.costs import parse_amount
from askless.page.guards import LARGEST_REQUEST, PUBLIC, Door
from askless.page.server import Server
from askless.page.spreads import BINS, Spread

ANSWER = {"tab": "t", "id": "120", "label": 0}
MISS = {"truth": 1, "decision": 0, "cost": "5"}


@pytest.fixture(scope="module")
def served():
    """A study that no test may change."""
    with small_study(None, labels=6) as study, serving(study) as address:
        revision = study.revision
        yield study, address
        assert study.revision == revision


@pytest.mark.parametrize("query", ["", "token=", "token=wrong", "token=%C3%A9"])
def test_every_route_needs_the_token(served, query):
    study, address = served
    rules = [rule for rule in make_app(study, Door("")).url_map.iter_rules() if rule.endpoint not in PUBLIC]
    assert len(rules) > 10
    for rule in rules:
        path = rule.build({"extension": "csv"}, append_unknown=False)[1]
        assert call(address, path, ANSWER if "POST" in rule.methods else None, query=query).status == 403, path


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "example.com"}, 400),
        ({"Host": "127.0.0.1.example.com"}, 400),
        ({"Origin": "http://example.com"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Content-Type": "text/plain"}, 415),
        ({"Content-Length": str(LARGEST_REQUEST + 1)}, 413),
    ],
)
def test_a_foreign_or_oversized_request_is_refused_despite_the_token(served, headers, status):
    assert call(served[1], "/api/answer", ANSWER, headers=headers).status == status


def test_the_page_is_on_loopback_under_a_strict_policy_and_works_through_a_tunnel(served):
    address = served[1]
    assert urlsplit(address).hostname == "127.0.0.1"
    response = call(address, "/", headers={"Host": "localhost:9", "Origin": "http://localhost:9"})
    assert response.status == 200
    policy = response.getheader("Content-Security-Policy")
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("answer", []),
        *[("answer", ANSWER | {"label": label}) for label in (True, "good")],
        *[("answer", ANSWER | {"id": row}) for row in (120, "999", "{", "{}", "[[]]")],
        ("costs", {"changes": [MISS | {"cost": "-1"}]}),
        ("costs", {"changes": [[0, 1]]}),
        ("costs", {"changes": [MISS], "price": "-1"}),
        ("add-class", {"tab": "t", "name": " ", "description": ""}),
        ("edit-class", {"tab": "t", "class": 0, "name": "BAD"}),
        ("merge-class", {"tab": "t", "class": 0, "into": 0}),
        ("remove-class", {"tab": "t", "class": 0}),
        ("classes-file", {"tab": "t", "name": "classes.csv", "content": "not Base64"}),
        ("classes-file", {"tab": "t", "name": "classes.csv", "content": ""}),
        ("questions", {"tab": "t", "watched": [{}]}),
        ("audit", {"tab": "t", "size": -3}),
        ("undo", {"tab": "t"}),
        ("history?view=other&search=", None),
    ],
)
def test_a_bad_request_gets_a_plain_message_and_changes_nothing(served, path, body):
    response = call(served[1], f"/api/{path}", body)
    assert (response.status, response.getheader("Content-Type")) == (400, "text/plain; charset=utf-8")


@pytest.mark.parametrize(
    ("path", "body", "about"),
    [
        ("answer", ANSWER | {"label": 2}, "class"),
        ("answer", ANSWER | {"label": -1}, "class"),
        ("answer", ANSWER | {"id": "101"}, "label"),
        ("answer", ANSWER | {"id": "101", "label": None}, "skip"),
        ("note", {"tab": "t", "id": "101", "text": "new", "seen": "old"}, "note"),
        ("undo", {"tab": "t", "step": 2}, "undo"),
        ("costs", {"changes": [MISS, MISS | {"truth": 7}]}, "class"),
    ],
)
def test_an_outdated_request_says_what_is_in_its_way_and_changes_nothing(served, path, body, about):
    response = call(served[1], f"/api/{path}", body)
    assert (response.status, json.loads(response.text)["about"]) == (409, about)


@pytest.mark.parametrize(
    ("typed", "amount"),
    [("2,5", 2.5), (" 2.5 ", 2.5), (",5", 0.5), ("0,125", 0.125), ("1.125", 1.125), ("1000", 1000), ("1e-7", 1e-7)],
)
def test_an_amount_takes_a_decimal_point_or_comma(typed, amount):
    assert parse_amount(typed) == amount


@pytest.mark.parametrize("typed", ["1,000", "1.000", "2,125", "1,000.5", "1 000", "$5", "-1", "inf", "nan", "", "٣"])
def test_an_amount_that_could_be_misread_is_refused(typed):
    with pytest.raises(AsklessError, match="Write"):
        parse_amount(typed)


def test_a_taken_port_is_named_unless_the_choice_was_ours(served):
    study = served[0]
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(AsklessError, match="--port"):
        Server(study, taken.getsockname()[1])
    with serving(study, port=None) as first, serving(study, port=None) as second:
        assert urlsplit(first).port != urlsplit(second).port
        assert urlsplit(first).query != urlsplit(second).query


@pytest.mark.parametrize(
    "ids",
    [[2**60 + n for n in range(4)], ["007", "7", "a/b?c", "é"], list(pd.date_range("2020-01-01", periods=4))],
)
def test_ids_and_classes_keep_their_type_through_the_browser(ids):
    with small_study(None, loans(4).assign(id=ids), classes=[10, 20]) as study, serving(study) as address:
        for row in json.loads(call(address, "/api/questions", {"tab": "t"}).text)["rows"]:
            assert call(address, "/api/answer", ANSWER | {"id": row["id"], "label": 1}).status == 200
        assert study.labels().to_dict() == dict.fromkeys(ids, 20)


def test_a_correction_replaces_only_the_label_that_was_seen():
    with small_study(None, classes=["a", "b", "c"]) as study, serving(study) as address:
        study.tell({120: "c"})
        assert call(address, "/api/answer", ANSWER | {"seen": 1}).status == 409
        assert study.labels()[120] == "c"
        assert call(address, "/api/answer", ANSWER | {"seen": 2}).status == 200
        assert study.labels()[120] == "a"


def test_a_vector_is_shown_as_its_length_on_the_card_and_in_the_history():
    vectors = list(np.random.default_rng(0).normal(size=(40, 64)))
    table = loans().assign(embedding=[None, *vectors[1:]])
    with small_study(None, table, labels=2) as study, serving(study) as address:
        cards = [json.loads(call(address, f"/api/row?id={row}").text)["rows"][0] for row in (100, 101)]
        assert [card["cells"][-1] for card in cards] == ["", "64 numbers"]
        entries = json.loads(call(address, "/api/history?view=all&search=").text)["entries"]
        assert entries[0]["glimpse"] == " · ".join(cards[1]["cells"])
        assert json.loads(call(address, "/api/history?view=skipped&search=").text)["entries"] == []


def test_a_long_note_is_kept_whole():
    with small_study(None) as study, serving(study) as address:
        note = {"tab": "t", "id": "120", "text": "why " * 2000, "seen": ""}
        for _ in range(2):  # It is sent again if the reply is lost.
            assert call(address, "/api/note", note).status == 200
        assert study.notes()[120] == "why " * 2000


def test_a_browser_tells_a_study_from_its_copy(tmp_path):
    with small_study(tmp_path / "loans.study") as study:
        copy = shutil.copy(study.path, tmp_path / "copy.study")
        with Study.open(study.path) as again, Study.open(copy) as other:
            assert identity(study) == identity(again) != identity(other)


def test_an_audit_begun_elsewhere_is_shared_by_the_tabs_and_keeps_the_guess_secret():
    with small_study(None, labels=6) as study, serving(study) as address:
        assert call(address, "/api/guess?id=120").status == 200
        drawn = study.audit(6).index
        replies = [json.loads(call(address, "/api/questions", {"tab": tab}).text) for tab in "abc"]
        assert sorted(int(row["name"]) for reply in replies for row in reply["rows"]) == sorted(drawn)
        assert replies[2]["why_none"]["title"] == "The last rows are open elsewhere"
        assert call(address, f"/api/guess?id={drawn[0]}").status == 400

        assert call(address, "/api/costs", {"changes": [MISS | {"cost": "1"}], "price": "2"}).status == 200
        assert not study.status().audit.stale


def test_a_spread_places_outliers_gaps_and_constants():
    spread = Spread(np.array([*np.arange(999) + 0.5, 1e300, np.nan, np.inf]))
    assert sum(spread.histogram["bars"]) == 1000
    assert max(spread.histogram["bars"]) < 2 * 1000 / BINS
    assert spread.place(510.00001) == {"bar": BINS // 2, "below": 0.51}
    assert [spread.place(value)["bar"] for value in (-1e300, 1e308)] == [0, BINS - 1]
    assert spread.place(np.nan) is None
    assert Spread(np.ones(3)).histogram == {"bars": [3], "ends": ["1", "1"]}


def test_the_ends_of_a_histogram_have_no_exponent_where_a_word_will_do():
    assert Spread(np.array([-2_989_626.88, 434_130_000_000_017])).histogram["ends"] == ["-2.99 million", "434 trillion"]
    assert Spread(np.array([5.0721e9, 5.0744e9])).histogram["ends"] == ["5.072 billion", "5.074 billion"]


def test_a_narrow_float_gains_no_digits():
    table = loans().assign(share=np.float32(0.1) * np.ones(40, np.float32))
    with small_study(None, table) as study, serving(study) as address:
        assert json.loads(call(address, "/api/row?id=100").text)["rows"][0]["cells"][-1] == "0.1"


def test_equally_common_whole_numbers_get_bars_of_one_height():
    assert Spread(np.arange(2000.0, 2036)).histogram == {"bars": [2] * 18, "ends": ["2000", "2035"]}
