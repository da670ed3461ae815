"""Where a study's page is found, and the tokens in its links."""

from __future__ import annotations

import re
import secrets
import zlib
from pathlib import Path

from askless.errors import AsklessError

LOOPBACK = "127.0.0.1"
LOCAL_HOSTS = (LOOPBACK, "localhost")
PORTS = range(20_000, 30_000)  # below those that systems hand out for outgoing connections
_TOKEN_BYTES = 24  # 192 bits, far more than can be guessed
_ADDRESS = re.compile(r"(?:(?P<scheme>https?)://)?(?P<host>[a-z0-9][a-z0-9.-]*)(?P<port>:[0-9]{1,5})?/?")


def file_identity(uid: str, path: Path | None) -> int:
    """What a browser knows the study by. A copy of its file has another, so it never gets the original's answers."""
    place = path.resolve() if path else None
    return zlib.crc32(ascii((uid, place)).encode())


def port_of(identity: int) -> int:
    return PORTS[identity % len(PORTS)]


def new_token() -> str:
    return secrets.token_urlsafe(_TOKEN_BYTES)


def path_with(token: str) -> str:
    return f"/?token={token}"


def checked_address(typed: str) -> str:
    """The scheme, host and port of an address at which nothing crosses a network unencrypted."""
    parts = _ADDRESS.fullmatch(str(typed).strip().lower())
    if not parts:
        raise AsklessError(
            f"{typed!r} is not an address for the page. Give a host with no path, such as https://label.example.org."
        )
    is_local = parts["host"] in LOCAL_HOSTS
    scheme = parts["scheme"] or ("http" if is_local else "https")
    if scheme == "http" and not is_local:
        raise AsklessError(
            f"At {typed} the rows and the link would cross the network unencrypted. "
            "Put an HTTPS proxy in front of the page, and give its address, which starts with https://."
        )
    return f"{scheme}://{parts['host']}{parts['port'] or ''}"
