"""Where a language model is served, and the credentials that may go there."""

from __future__ import annotations

import os
from base64 import b64encode
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, quote_plus, unquote, urlsplit

from askless.errors import AsklessError

OPENAI = "https://api.openai.com/v1"
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")
_SHORTEST_SECRET = 4  # characters. Hiding a shorter value, such as the 1 of ?v=1, would garble every message.


@dataclass(frozen=True)
class Endpoint:
    """A server of OpenAI's chat protocol.

    Attributes:
        address: The URL without its user, password and query, which may be secret. Only this is ever shown.
        is_default: Whether it is the server that the OPENAI_* environment variables are meant for.
        authorization: The value of that header, if there are credentials.
        secrets: What `without_secrets` hides.
    """

    address: str
    is_default: bool
    authorization: str | None = field(repr=False)
    query: dict[str, str] = field(repr=False)
    secrets: list[str] = field(repr=False)

    @classmethod
    def of(cls, url: str | None, key: str | None) -> Endpoint:
        """Without a URL, the one in OPENAI_BASE_URL or else OpenAI's. OPENAI_API_KEY goes to no other server."""
        default = os.environ.get("OPENAI_BASE_URL") or OPENAI
        url = default if url is None else str(url).strip()
        origin = _origin(url)
        parts = urlsplit(url)
        is_default = origin == _origin(default)
        key = key or os.environ.get("ASKLESS_API_KEY") or (os.environ.get("OPENAI_API_KEY") if is_default else None)
        key = _checked_key(key or "")
        query = dict(parse_qsl(parts.query))
        secrets = [key, *query.values(), *map(quote_plus, query.values())]
        authorization = f"Bearer {key}" if key else None
        if parts.username is not None:
            user = unquote(parts.username)
            password = unquote(parts.password or "")
            token = b64encode(f"{user}:{password}".encode()).decode()
            secrets += [token, password or user]
            authorization = f"Basic {token}"
        path = parts.path.rstrip("/").removesuffix("/chat/completions")
        return cls(origin + path, is_default, authorization, query, secrets)

    @property
    def is_local(self) -> bool:
        return urlsplit(self.address).hostname in _THIS_MACHINE

    @property
    def key_variable(self) -> str:
        """The environment variable in which the user should put this server's key."""
        return "OPENAI_API_KEY" if self.is_default and not os.environ.get("ASKLESS_API_KEY") else "ASKLESS_API_KEY"

    def without_secrets(self, text: str) -> str:
        """A server may quote the credentials in its reply."""
        for secret in sorted(self.secrets, key=len, reverse=True):
            if len(secret) >= _SHORTEST_SECRET:
                text = text.replace(secret, "***")
        return text


def _origin(url: str) -> str:
    """The scheme, host and port. The refusal does not quote the URL, which may hold a password."""
    try:
        parts = urlsplit(url)
        # An @ after the host means that a password's / or ? has cut the URL in the wrong place.
        has_host = parts.hostname and parts.port != 0 and url.count("@") == parts.netloc.count("@")
        if parts.scheme in ("http", "https") and has_host and url.isprintable() and " " not in url:
            return f"{parts.scheme}://{parts.netloc.rpartition('@')[2].lower()}"
    except ValueError:  # a port that is no number
        pass
    raise AsklessError(
        "The endpoint, or OPENAI_BASE_URL, is not a web address. Give one such as http://localhost:11434/v1."
    )


def _checked_key(key: str) -> str:
    """The HTTP library would quote a key that it cannot send."""
    key = key.strip()
    if not (key.isascii() and key.isprintable()):
        raise AsklessError("The API key has a line break or a character that no key has. Copy it again.")
    return key
