"""The user's choice of a language model."""

from __future__ import annotations

import math
from numbers import Integral, Real
from typing import Any

from askless.errors import AsklessError
from askless.limits import CALLS_AT_ONCE
from askless.llm.endpoint import Endpoint


class LanguageModel:
    """A model behind OpenAI's chat protocol, for `Study.consult`. Making one sends nothing.

    >>> LanguageModel("llama3.2", "http://localhost:11434/v1")
    LanguageModel('llama3.2', 'http://localhost:11434/v1')

    Args:
        model: Its name on the server.
        endpoint: The server's URL. By default, that in OPENAI_BASE_URL or else OpenAI's.
        api_key: By default, that in ASKLESS_API_KEY. OPENAI_API_KEY is used only for the default server.
        pictures: Whether it is sent the study's pictures. Give False for a model that reads only text.
        concurrency: How many calls are under way at a time.
        timeout: Seconds to wait for a reply.
        max_tokens: The most tokens in a reply, with any reasoning.
    """

    def __init__(
        self,
        model: str,
        endpoint: str | None = None,
        *,
        api_key: str | None = None,
        pictures: bool = True,
        concurrency: int = 4,
        timeout: float = 60,
        max_tokens: int = 2048,
    ) -> None:
        if not isinstance(model, str) or not model.strip():
            raise AsklessError(f"The language model is {model!r}. Give its name on the server, such as 'llama3.2'.")
        _check_numbers(concurrency, timeout, max_tokens)
        self.model = model.strip()
        self.endpoint = Endpoint.of(endpoint, api_key)
        self.pictures = pictures
        self.concurrency = int(concurrency)
        self.timeout = float(timeout)
        self.max_tokens = int(max_tokens)

    def __repr__(self) -> str:
        return f"LanguageModel({self.model!r}, {self.endpoint.address!r})"


def _check_numbers(concurrency: Any, timeout: Any, max_tokens: Any) -> None:
    if not (isinstance(concurrency, Integral) and 1 <= int(concurrency) <= CALLS_AT_ONCE):
        raise AsklessError(f"The concurrency is {concurrency!r}. Give a whole number from 1 to {CALLS_AT_ONCE}.")
    if not (isinstance(timeout, Real) and 0 < float(timeout) < math.inf):
        raise AsklessError(f"The timeout is {timeout!r}. Give a number of seconds above 0.")
    if not (isinstance(max_tokens, Integral) and int(max_tokens) >= 1):
        raise AsklessError(f"The most tokens in a reply are {max_tokens!r}. Give a whole number, 1 or more.")
