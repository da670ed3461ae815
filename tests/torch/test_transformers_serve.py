"""`askless consult` against a real server of the protocol. The model is too small for its answers to be judged."""

import json
import socket
import subprocess
import sys
import time

import pandas as pd
import pytest
from click.testing import CliRunner

from askless import AsklessError, LanguageModel, Study
from askless.cli import main

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
REVIEWS = ["I loved this film.", "A dull and dreadful film.", "Wonderful from start to end.", "I loved this film."]


@pytest.fixture(scope="module")
def endpoint(tmp_path_factory):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    log = tmp_path_factory.mktemp("serve") / "log"
    command = [sys.executable, "-m", "transformers.cli.transformers", "serve", MODEL, "--host", "127.0.0.1"]
    with (
        log.open("w") as output,
        subprocess.Popen([*command, "--port", str(port)], stdout=output, stderr=output) as server,
    ):
        try:
            deadline = time.monotonic() + 600
            while not is_listening(port):
                assert server.poll() is None, log.read_text()
                assert time.monotonic() < deadline, log.read_text()
                time.sleep(0.5)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


def is_listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture
def study(tmp_path):
    table = pd.DataFrame({"review": REVIEWS})
    options = {"classes": ["positive", "negative"], "kinds": {"review": "text"}, "text_model": "none"}
    with Study.create(tmp_path / "reviews.study", table, **options) as study:
        yield study


def test_each_distinct_row_is_answered_once_and_its_tokens_counted(study, endpoint):
    words = ["consult", str(study.path), "--llm", MODEL, "--endpoint", endpoint, "--max-tokens", "24", "--json"]
    first, again = (CliRunner().invoke(main, [*words, "--timeout", "300"], catch_exceptions=False) for _ in range(2))
    assert first.exit_code == 0, first.stderr
    figures = json.loads(first.stdout)
    assert (figures["hints"] + figures["unusable"], figures["failed"]) == (3, 0)
    assert figures["prompt_tokens"] > 3 * 50
    assert 3 <= figures["reply_tokens"] <= 3 * 24
    assert "about 0 rows" in again.stderr
    assert study.labels().empty


def test_a_wrong_path_is_named(study, endpoint):
    with pytest.raises(AsklessError, match=r"404.*often ends in /v1"):
        study.consult(LanguageModel(MODEL, endpoint.removesuffix("/v1")), 1)
