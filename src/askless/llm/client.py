"""One row's call through the `openai` client, which does the retrying and obeys Retry-After."""

from __future__ import annotations

import json
import logging
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError
from typing import Any

import openai

from askless.errors import AsklessError
from askless.llm.endpoint import OPENAI
from askless.llm.language_model import LanguageModel
from askless.llm.prompt import Prompt, Row, structured_value
from askless.llm.replies import Failure, Fault, Reply

_RETRIES = 5  # The client's pauses double from 0.5 s to 8 s, so these outlast about 15 s of throttling.
_CONNECT_SECONDS = 5  # the client's own default
_QUOTED_CHARACTERS = 300  # of a server's message
_HTTP_LOG = logging.getLogger("httpx2")  # It records each URL, with its query.
_PLAIN_HEADERS = ("accept", "content-type", "user-agent")
_REFUSED = (400, 413, 422)  # the statuses that blame the request
# What a server may refuse, and what follows from leaving it out.
_OPTIONS = {
    "response_format": "The server refuses structured replies, so they are asked for in words alone.",
    "temperature": "The server refuses a temperature of 0, so the model keeps its own.",
    "max_completion_tokens": "The server refuses the limit on a reply's tokens, so its own limit holds.",
}


class Client:
    """Threads may share it. `say` is told, once each, what the user should know about the server."""

    def __init__(self, model: LanguageModel, prompt: Prompt, say: Callable[[str], None]) -> None:
        endpoint = model.endpoint
        if endpoint.address == OPENAI and endpoint.authorization is None:
            raise AsklessError(
                f"{OPENAI} needs a key. Set OPENAI_API_KEY, or give the endpoint of another server, such as "
                "http://localhost:11434/v1 for Ollama."
            )
        self._model = model
        self._prompt = prompt
        self._say = say
        self._said: set[str] = set()
        self._lock = threading.Lock()
        self._is_stopping = False
        self._has_reply = False
        self._options: dict[str, Any] = {
            "response_format": prompt.response_format,
            "temperature": 0,
            "max_completion_tokens": model.max_tokens,
        }
        self._openai = openai.OpenAI(
            base_url=endpoint.address,
            api_key="unused",  # Without one the client would take OPENAI_API_KEY. The real one is in `_headers`.
            default_query=endpoint.query,
            timeout=openai.Timeout(model.timeout, connect=_CONNECT_SECONDS),
            max_retries=_RETRIES,
            on_retry=self._before_retry,
            # Rows go to the address that was announced: not where it redirects, nor to a proxy if it is this machine.
            http_client=openai.DefaultHttpxClient(follow_redirects=False, trust_env=not endpoint.is_local),
        )
        self._headers: dict[str, Any] = {}
        if not endpoint.is_default:  # The client fills headers from the OPENAI_* variables.
            own = [name for name in self._openai.default_headers if name.lower() not in _PLAIN_HEADERS]
            self._headers = dict.fromkeys(own, openai.omit)
        self._headers["Authorization"] = endpoint.authorization or openai.omit
        _HTTP_LOG.addFilter(self._hide_secrets)

    def ask(self, row: Row) -> Reply | Failure:
        """If the server refuses an option, the call is made again without it, which costs no tokens."""
        options = self._options
        while True:
            try:
                return self._reply(self._post(row, options), options)
            except openai.APIStatusError as error:
                refused = self._refused_option(error, options)
                if refused is None or self._is_stopping:
                    return self._status_failure(error)
                options = {name: value for name, value in options.items() if name != refused}
            except (openai.APITimeoutError, CancelledError):
                cause = (
                    f"gave no reply in {self._model.timeout:g} seconds. Give a longer timeout, or fewer calls at once"
                )
                return self._failure(Fault.SERVER, cause)
            except openai.APIConnectionError as error:
                cause = f"cannot be reached ({self._quoted(error.__cause__)}). Check that the server is running"
                return self._failure(Fault.SERVER, cause)

    def stop(self) -> None:
        """Let the calls under way finish, but repeat none."""
        self._is_stopping = True

    def close(self) -> None:
        self.stop()
        self._openai.close()
        _HTTP_LOG.removeFilter(self._hide_secrets)

    def _post(self, row: Row, options: dict[str, Any]) -> str:
        """The response as text, since the client does not check that it has the protocol's form."""
        response = self._openai.chat.completions.with_raw_response.create(
            model=self._model.model, messages=self._prompt.messages(row), extra_headers=self._headers, **options
        )
        return response.http_response.text

    def _reply(self, body: str, options: dict[str, Any]) -> Reply | Failure:
        try:
            completion = json.loads(body)
            choice = completion["choices"][0]
            content = choice["message"].get("content")
        except (ValueError, LookupError, TypeError, AttributeError):
            cause = f"sent something that is no chat completion ({self._quoted(body)}). Check the endpoint"
            return self._failure(Fault.SERVER, cause)
        self._keep(options)
        text = content if isinstance(content, str) else ""
        if choice.get("finish_reason") == "length":
            self._say_once(f"A reply was cut off, and is no hint. The limit is {self._model.max_tokens:,} tokens.")
            return Reply(self._quoted(text), None, _tokens(completion))
        if text and "response_format" in options and structured_value(text) is None:
            self._say_once("The server does not enforce structured replies. Only one that is just a class is a hint.")
        return Reply(self._quoted(text), self._prompt.named_class(text), _tokens(completion))

    def _keep(self, options: dict[str, Any]) -> None:
        """These options have had a reply, so later calls leave out the others."""
        with self._lock:
            self._has_reply = True
            self._options = {name: value for name, value in self._options.items() if name in options}
        for name, consequence in _OPTIONS.items():
            if name not in options:
                self._say_once(consequence)

    def _refused_option(self, error: openai.APIStatusError, options: dict[str, Any]) -> str | None:
        """The one that the message names. Before the first reply, a refusal that names none may be of the schema."""
        is_refusal = error.status_code in _REFUSED
        named = [name for name in options if name in error.message]
        if named and (is_refusal or error.status_code >= 500):
            return named[0]
        return "response_format" if is_refusal and "response_format" in options and not self._has_reply else None

    def _status_failure(self, error: openai.APIStatusError) -> Failure:
        status = error.status_code
        body = error.body
        message = body.get("message") or body.get("detail") or body if isinstance(body, dict) else body
        answered = f"answered with status {status} ({self._quoted(message)})"
        if status in (401, 403):
            variable = self._model.endpoint.key_variable
            return self._failure(Fault.SETUP, f"{answered}. Put a key for this server and model in {variable}")
        if status in _REFUSED:
            return self._failure(Fault.ROW, f"{answered}. Check the model's name, and that a row fits in its context")
        if status == 429:
            return self._failure(Fault.SERVER, f"{answered}. Check your quota, or make fewer calls at once")
        if status >= 500 or status in (408, 409):
            return self._failure(Fault.SERVER, f"{answered}. See the server's log, or try again later")
        if status < 400:
            return self._failure(Fault.SETUP, "redirects, and rows are not sent on. Give the final address")
        return self._failure(
            Fault.SETUP, f"{answered}. Check the model's name, and the endpoint, which often ends in /v1"
        )

    def _failure(self, fault: Fault, cause: str) -> Failure:
        return Failure(fault, f"{self._model.endpoint.address} {cause}.")

    def _before_retry(self, event: openai.RetryEvent) -> None:
        # A call that timed out may be billed all the same, so it is repeated only once.
        if self._is_stopping or (event.reason == "timeout" and event.attempt > 1):
            raise CancelledError  # the one exception that the client lets through
        if event.status_code == 429:
            self._say_once("The server limits the rate of calls. Waiting as it asks.")
        else:
            self._say_once(f"A call failed ({event.status_code or event.reason}). Trying it again.")

    def _say_once(self, message: str) -> None:
        with self._lock:
            if message not in self._said:
                self._said.add(message)
                self._say(message)

    def _hide_secrets(self, record: logging.LogRecord) -> bool:
        record.msg = self._model.endpoint.without_secrets(record.getMessage())
        record.args = ()
        return True

    def _quoted(self, said: object) -> str:
        """The start of what a server said, fit to be shown."""
        text = " ".join(self._model.endpoint.without_secrets(str(said)).split())
        return repr(text[:_QUOTED_CHARACTERS])


def _tokens(completion: dict[str, Any]) -> tuple[int, int] | None:
    match completion.get("usage"):
        case {"prompt_tokens": int(prompt), "completion_tokens": int(reply)}:
            return prompt, reply
    return None
