"""Any website open in the user's browser can send requests to localhost. These checks keep the study private."""

from __future__ import annotations

import hmac

from flask import Flask, Response, abort, request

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


def guard(app: Flask, token: str) -> None:
    """Answer only requests that name this machine, come from no other site, and carry the token."""
    app.config.update(TRUSTED_HOSTS=list(HOSTS), MAX_CONTENT_LENGTH=LARGEST_REQUEST)

    @app.before_request
    def check() -> None:
        host = request.host  # Refuses a name that is not trusted.
        if request.origin not in (None, f"http://{host}"):
            abort(403, "This request came from another site.")
        given = request.args.get("token", "")
        if request.endpoint not in PUBLIC and not hmac.compare_digest(given.encode(), token.encode()):
            abort(403, "This address lacks the current token. Open the whole address that `askless label` printed.")

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(HEADERS)
        return response
