"""The checks that keep a study private. Any website open in the user's browser can send requests to localhost.

So can a proxy, on behalf of anybody. Only the token says who is asking, and never where a request comes from.
"""

from __future__ import annotations

import hmac
from dataclasses import dataclass
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from flask import Flask, Response, abort, g, request

from askless.page.visitors import OWNER, Visitor, is_for_labellers
from askless.study.addresses import LOCAL_HOSTS
from askless.tables import name_key

if TYPE_CHECKING:
    from askless.study import Study

LARGEST_REQUEST = 4 * 2**20  # bytes; the largest real one is a file of classes
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
# The page's own scripts and styles hold nothing of the study.
PUBLIC = ("static", "theme")
_NO_LINK = (
    "This link is incomplete, or no longer valid. If you were invited, ask the study's owner for a new one. "
    "If you are the owner, open the whole address that `askless label` printed."
)


@dataclass(frozen=True)
class Door:
    """Knows the owner's token, which lasts as long as the server, and reads a study's invitations anew each time."""

    owner_token: str
    study: Study | None = None

    def is_owners(self, token: str) -> bool:
        return hmac.compare_digest(token.encode(), self.owner_token.encode())

    def admit(self, token: str) -> Visitor | None:
        if self.is_owners(token):
            return OWNER
        if self.study is None or (name := self.study.invited(token)) is None:
            return None
        return Visitor(name, secret=f"{self.study.uid} {name_key(name)}")

    def shared_hosts(self) -> set[str | None]:
        addresses = [] if self.study is None else self.study.invitations()["address"]
        return {urlsplit(address).hostname for address in addresses}


def guard(app: Flask, door: Door) -> None:
    """Answer only requests that come from no other site, name a host of ours, and carry a token for their route."""
    app.config.update(MAX_CONTENT_LENGTH=LARGEST_REQUEST)

    @app.before_request
    def check() -> None:
        if request.origin not in (None, f"{request.scheme}://{request.host}"):
            abort(403, "This request came from another site, or through a proxy that changed its Host header.")
        if request.endpoint in PUBLIC:
            return
        g.visitor = door.admit(request.args.get("token", ""))
        if g.visitor is None:
            abort(403, _NO_LINK)
        _check_host(door)
        if request.endpoint and not g.visitor.is_owner and not is_for_labellers(app.view_functions[request.endpoint]):
            abort(403, "Only the study's owner can do this.")

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(HEADERS)
        return response


def _check_host(door: Door) -> None:
    """Any port is accepted, so that an SSH tunnel works. An unknown name may be one that a site has pointed here."""
    host = request.host.partition(":")[0].lower()
    if host in LOCAL_HOSTS:
        return
    if host not in door.shared_hosts():
        abort(400, "The study is not shared at this address. Its owner gives the address with `askless invite`.")
    if not request.is_secure:
        abort(400, "The study is shared over HTTPS only. The proxy must say so in the header X-Forwarded-Proto.")
