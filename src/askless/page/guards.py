"""Any website open in the user's browser can send requests to localhost. These checks keep the study private."""

from __future__ import annotations

import hmac
from collections.abc import Callable

from flask import Flask, Response, abort, g, request

from askless.page.visitors import OWNER, Visitor, is_for_labellers

LARGEST_REQUEST = 4 * 2**20  # bytes; the largest real one is a file of classes
# Any port is accepted, so that an SSH tunnel works. Another name means that a site has pointed its own at this machine.
HOSTS = ("127.0.0.1", "localhost")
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

Door = Callable[[str], Visitor | None]  # whose a token is, if it is anybody's


def door(owner_token: str) -> Door:
    def admit(token: str) -> Visitor | None:
        return OWNER if hmac.compare_digest(token.encode(), owner_token.encode()) else None

    return admit


def guard(app: Flask, admit: Door) -> None:
    """Answer only requests that name this machine, come from no other site, and carry a token for their route."""
    app.config.update(TRUSTED_HOSTS=list(HOSTS), MAX_CONTENT_LENGTH=LARGEST_REQUEST)

    @app.before_request
    def check() -> None:
        host = request.host  # Refuses a name that is not trusted.
        if request.origin not in (None, f"http://{host}"):
            abort(403, "This request came from another site.")
        if request.endpoint in PUBLIC:
            return
        g.visitor = admit(request.args.get("token", ""))
        if g.visitor is None:
            abort(403, "This address lacks the current token. Open the whole address that `askless label` printed.")
        if request.endpoint and not g.visitor.is_owner and not is_for_labellers(app.view_functions[request.endpoint]):
            abort(403, "Only the study's owner can do this.")

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(HEADERS)
        return response
