"""Which address and which key a LanguageModel takes. Nothing here connects."""

import pytest

from askless import AsklessError, LanguageModel
from askless.llm.client import Client
from askless.llm.prompt import Prompt


@pytest.fixture(autouse=True)
def environment(monkeypatch):
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    monkeypatch.delenv("ASKLESS_API_KEY", raising=False)
    monkeypatch.setenv("OPENAI_API_KEY", "sk-for-openai\n")


def test_the_default_is_openai_with_its_key():
    for model in (LanguageModel("m"), LanguageModel("m", "https://API.openai.com/v1/")):
        assert model.endpoint.address == "https://api.openai.com/v1"
        assert model.endpoint.authorization == "Bearer sk-for-openai"


def test_openai_without_a_key_is_refused_before_any_call(monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    with pytest.raises(AsklessError, match="needs a key"):
        Client(LanguageModel("m"), Prompt({"a": ""}), print)


@pytest.mark.parametrize("url", ["http://api.openai.com/v1", "https://api.openai.com.example/v1", "http://[::1]:80/v1"])
def test_openais_key_is_for_no_other_server(url, monkeypatch):
    assert LanguageModel("m", url).endpoint.authorization is None
    monkeypatch.setenv("ASKLESS_API_KEY", "its-own")
    assert LanguageModel("m", url).endpoint.authorization == "Bearer its-own"
    assert LanguageModel("m", url, api_key="given").endpoint.authorization == "Bearer given"


def test_openais_key_goes_with_its_base_url(monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:8000/v1")
    endpoint = LanguageModel("m").endpoint
    assert (endpoint.address, endpoint.authorization) == ("http://127.0.0.1:8000/v1", "Bearer sk-for-openai")


@pytest.mark.parametrize(
    "url", ["", "localhost:11434", "ftp://me:hunter2@host", "http://me:hunter2/x@host", "http://me:12/hunter2@host"]
)
def test_what_is_no_web_address_is_refused_without_being_quoted(url):
    with pytest.raises(AsklessError, match="not a web address") as refusal:
        LanguageModel("m", url)
    assert "hunter2" not in str(refusal.value)
    assert refusal.value.__context__ is None


@pytest.mark.parametrize(
    "options", [{"concurrency": 0}, {"concurrency": 65}, {"timeout": 0}, {"max_tokens": 0}, {"api_key": "two\nlines"}]
)
def test_bad_options_are_refused(options):
    with pytest.raises(AsklessError):
        LanguageModel("m", **options)
