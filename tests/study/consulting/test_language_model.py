"""`consult` against a local server that throttles, hangs and talks nonsense."""

import base64
import io
import json
import threading
import traceback

import numpy as np
import pandas as pd
import pytest
from chat_server import ChatServer, Response, completion, error, naming
from painting import SHAPES, UNSEEING, paint
from PIL import Image

from askless import AsklessError, LanguageModel


def by_income(call):
    return naming("good" if float(call.row["income"]) > 0 else "bad")


@pytest.fixture
def server(monkeypatch):
    monkeypatch.delenv("ASKLESS_API_KEY", raising=False)
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    with ChatServer(by_income) as server:
        yield server


@pytest.fixture
def said():
    return []


@pytest.fixture
def consult(server, said):
    def consult(study, budget, **options):
        return study.consult(LanguageModel("tiny", server.url, **options), budget, say=said.append)

    return consult


def test_it_says_what_will_go_where_and_sends_no_more(start, loans, server, consult, said):
    table = loans.reset_index().assign(name="Ann", old="bad", risk=None, vector=list(np.eye(300)[:, :4]))
    options = {"id": "loan", "label": "risk", "ignore": ["name"], "hint": "old"}
    study = start(table, descriptions={"bad": "Will default"}, **options)
    said_before = []
    server.respond = lambda call: said_before.append(len(said)) or by_income(call)
    result = consult(study, 25)

    assert said == [
        f"Up to 25 rows will go to 'tiny' at {server.url}, with the classes and the columns 'income', 'debt', "
        "'region'. The model does not see 'vector'."
    ]
    assert said_before == [1] * 25
    assert {tuple(row) for row in server.rows} == {("income", "debt", "region")}
    body = server.calls[0].body
    assert '"bad": Will default' in body["messages"][0]["content"]
    assert body["response_format"]["json_schema"]["schema"]["properties"]["class"]["enum"] == ["good", "bad"]
    assert (result.hints, result.prompt_tokens, result.reply_tokens) == (25, 750, 125)

    sent = table[table["income"].isin([float(row["income"]) for row in server.rows])].set_index("loan")
    expected = (sent["income"] > 0).map({True: "good", False: "bad"})
    assert str(study.hint(expected, source="tiny")).endswith("25 rows left unchanged.")


def test_python_is_told_too(start, server, caplog):
    start().consult(LanguageModel("tiny", server.url), 1)
    assert f"Up to 1 row will go to 'tiny' at {server.url}" in caplog.text


def test_a_few_calls_are_under_way_at_a_time(start, server, consult):
    together = threading.Barrier(3, timeout=20)
    server.respond = lambda call: (together.wait(), by_income(call))[1]
    assert consult(start(), 9, concurrency=3).hints == 9
    assert len(server.calls) == 9


def test_rows_that_read_the_same_get_one_call(start, server, consult):
    vectors = list(np.random.default_rng(0).normal(size=(90, 4)))
    study = start(pd.DataFrame({"income": np.tile([-1, 1, 2], 30), "vector": vectors}))
    assert consult(study, 50).calls == len(server.calls) == 3


def test_throttling_is_waited_out(start, server, consult, said):
    server.respond = lambda call: error(429, "Slow down") if call.number % 3 < 2 else by_income(call)
    result = consult(start(), 6, concurrency=1)
    assert (result.hints, result.failed, len(server.calls)) == (6, 0, 18)
    assert said[1:] == ["The server limits the rate of calls. Waiting as it asks."]


def test_a_row_that_hangs_is_tried_twice_and_costs_no_other(start, server, consult):
    server.respond = lambda call: server.hang() if call.row == server.rows[0] else by_income(call)
    result = consult(start(), 8, timeout=1)
    assert (result.hints, result.failed) == (7, 1)
    assert server.rows.count(server.rows[0]) == 2
    assert "gave no reply in 1 seconds" in str(result)


def test_nonsense_is_no_hint_and_is_not_paid_for_again(start, server, consult, said):
    replies = [
        completion("As an assistant, I find this loan good"),
        completion('{"class": "free money"}'),
        completion(None),
        completion("good", finish_reason="length"),
        completion("Bad.", counts_tokens=False),
    ]
    server.respond = lambda call: replies[call.number % 5]
    study = start()
    result = consult(study, 10)
    assert (result.hints, result.unusable, result.prompt_tokens) == (2, 8, 240)
    assert "no count of tokens for 2 calls" in str(result)
    assert any("does not enforce structured replies" in message for message in said)
    assert any("cut off" in message for message in said)
    consult(study, 10)
    assert len(set(map(json.dumps, server.rows))) == 20


def test_nothing_but_nonsense_stops_the_run(start, server, consult):
    server.respond = lambda call: completion("Lovely weather")
    result = consult(start(), 200)
    assert 50 <= result.unusable == len(server.calls) < 55
    assert "replies in a row with no class" in str(result)
    assert "'Lovely weather'" in str(result)


@pytest.mark.parametrize(
    ("option", "refusal"),
    [
        ("response_format", error(400, "Unsupported")),
        ("response_format", error(500, "response_format must be text")),
        ("temperature", error(400, "'temperature' does not support 0 with this model")),
        ("max_completion_tokens", error(422, "Unexpected fields: max_completion_tokens")),
    ],
)
def test_a_refused_option_is_left_out_and_the_user_told(start, server, consult, said, option, refusal):
    server.respond = lambda call: refusal if option in call.body else by_income(call)
    assert consult(start(), 5, concurrency=1).hints == 5
    assert [option in call.body for call in server.calls[-6:]] == [True] + [False] * 5
    assert len(server.calls[-1].body) == 4
    assert sum("The server refuses" in message for message in said) == 1


def test_a_refused_row_costs_only_itself(start, server, consult, said):
    server.respond = lambda call: error(400, "Too long") if call.row == server.rows[0] else by_income(call)
    result = consult(start(), 5, concurrency=1)
    assert (result.hints, result.failed) == (4, 1)
    assert "response_format" in server.calls[-1].body
    assert "'Too long'" in str(result)


@pytest.mark.parametrize(
    ("response", "cause", "rows"),
    [
        (error(401, "Bad key"), "401 .'Bad key'.. Put a key for this server and model in ASKLESS_API_KEY", 1),
        (error(404, "No model tiny"), "No model tiny.*Check the model's name", 1),
        (error(429, "Out of credit"), "Out of credit.*Check your quota", 4),
        (error(429, "Come back tomorrow", ("Retry-After", 86400)), "Come back tomorrow", 4),
        (error(503, "Out of memory"), "503.*Out of memory", 4),
        (error(400, "No chat template"), "No chat template", 20),
        (Response(200, "<html>Sign in</html>"), "no chat completion.*Sign in", 4),
        (Response(200, {"choices": []}), "no chat completion", 4),
    ],
)
def test_a_server_that_keeps_failing_stops_the_run(start, server, consult, said, response, cause, rows):
    server.respond = lambda call: by_income(call) if call.number < 3 else response
    study = start()
    with pytest.raises(AsklessError, match=cause):
        consult(study, 100, concurrency=1)
    assert len(set(map(json.dumps, server.rows))) == 3 + rows
    assert "3 hints saved" in said[-1]
    assert study.consult(lambda rows: [None] * len(rows), 1000, source="tiny").calls == 297


def test_a_server_that_is_gone_is_named(start, server, consult, monkeypatch):
    monkeypatch.setattr("askless.llm.client._RETRIES", 1)
    server.respond = lambda call: None
    with pytest.raises(AsklessError, match=f"{server.url} cannot be reached"):
        consult(start(), 2)


def test_rows_follow_neither_a_redirect_nor_a_proxy(start, server, consult, monkeypatch):
    with ChatServer(by_income) as elsewhere:
        monkeypatch.setenv("http_proxy", elsewhere.url.removesuffix("/v1"))
        monkeypatch.setenv("no_proxy", "")
        server.respond = lambda call: error(307, "", ("Location", f"{elsewhere.url}/chat/completions"))
        with pytest.raises(AsklessError, match="redirects"):
            consult(start(), 2)
        assert elsewhere.calls == []


def test_what_is_meant_for_openai_goes_to_no_other_server(start, server, consult, monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "for-openai")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "api-key: for-openai\nauthorization: for-openai")
    consult(start(), 1)
    assert "for-openai" not in str(server.calls)
    assert "authorization" not in server.calls[0].headers
    consult(start(), 1, api_key="its-own")
    assert server.calls[1].headers["authorization"] == "Bearer its-own"


@pytest.mark.parametrize("place", ["key", "password", "query"])
def test_a_secret_reaches_the_server_and_nothing_else(start, server, tmp_path, said, caplog, place):
    caplog.set_level("INFO")
    secret = "s3cr3t-t0ken"
    url = {"password": server.url.replace("//", f"//me:{secret}@"), "query": f"{server.url}?key={secret}"}
    model = LanguageModel("tiny", url.get(place, server.url), api_key=secret if place == "key" else None, concurrency=1)
    server.respond = lambda call: completion(secret) if call.number < 1 else error(401, f"{secret} {call.headers}")
    study = start(path=tmp_path / "loans.study")
    with pytest.raises(AsklessError) as refusal:
        study.consult(model, 5, say=said.append)
    call = server.calls[0]
    received = {"key": f"Bearer {secret}", "password": "Basic bWU6czNjcjN0LXQwa2Vu", "query": None}[place]
    assert call.headers.get("authorization") == received
    assert call.path == "/v1/chat/completions" + f"?key={secret}" * (place == "query")
    shown = "".join([*said, *traceback.format_exception(refusal.value), repr(model), repr(vars(model)), caplog.text])
    assert secret not in shown
    assert "bWU6" not in shown
    assert secret.encode() not in study.path.read_bytes()


def test_a_long_cell_is_cut_and_the_user_told(start, server, consult):
    table = pd.DataFrame({"income": [1.5, -2.5, 3.5], "kind": ["a", "a", "b" * 9000]})
    result = consult(start(table, kinds={"kind": "category"}), 3)
    assert max(len(row["kind"]) for row in server.rows) == 8000
    assert "In 1 row, a cell was cut" in str(result)


def test_pictures_go_as_pixels_without_their_names(start, server, consult, said, tmp_path):
    paths = [paint(tmp_path / f"secret-{number}.png", "disc", number, size=(1536, 768)) for number in range(3)]
    lost = [f"secret-lost-{number}.png" for number in range(3)]
    table = pd.DataFrame({"photo": list(map(str, paths)), "back": lost, "income": [1.5, 2.5, 4.0]})
    study = start(table, classes=SHAPES, **UNSEEING)
    paths[2].unlink()
    server.respond = lambda call: naming("disc")
    assert consult(study, 3).hints == 3
    assert "Pictures go at up to 768 pixels" in said[0]
    contents = [call.body["messages"][1]["content"] for call in server.calls]
    assert '{"income": "4"}' in contents
    urls = [content[1]["image_url"]["url"] for content in contents if isinstance(content, list)]
    pictures = [Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))) for url in urls]
    assert [picture.size for picture in pictures] == [(768, 384)] * 2

    study.consult(LanguageModel("blind", server.url, pictures=False), 3)
    assert [list(call.row) for call in server.calls[3:]] == [["income"]] * 3
    assert "secret" not in str(server.calls)


def test_rows_with_nothing_or_too_much_to_send_are_refused(start, server, consult):
    numbers = np.random.default_rng(0).normal(size=(20, 501))
    with pytest.raises(AsklessError, match="no column that a language model can be sent"):
        consult(start(pd.DataFrame({"vector": list(numbers)})), 5)
    with pytest.raises(AsklessError, match="501 columns, and the limit is 500"):
        consult(start(numbers), 5)
    assert server.calls == []
