"""The page's requests, over real HTTP but without a browser."""

import http.client
import json
from urllib.parse import urlencode, urlsplit


def call(address, path, body=None, *, query=None, headers=None, connect=None):
    """The response, with its text. `query` replaces the token."""
    parts = urlsplit(address)
    connection = connect() if connect else http.client.HTTPConnection(parts.netloc)
    target = f"{path}{'&' if '?' in path else '?'}{parts.query if query is None else query}"
    headers = {"Content-Type": "application/json"} | (headers or {})
    connection.request("GET" if body is None else "POST", target, None if body is None else json.dumps(body), headers)
    response = connection.getresponse()
    response.text = response.read().decode(errors="replace")
    connection.close()
    return response


class Caller:
    """The holder of a link. Each request must get the `status` that is expected, and returns the reply."""

    def __init__(self, link, connect=None):
        self.link = link
        self._connect = connect

    def get(self, name, status=200, **fields):
        return self._reply(f"/api/{name}?{urlencode({'tab': 't'} | fields)}", None, status)

    def post(self, name, /, status=200, **fields):
        return self._reply(f"/api/{name}", {"tab": "t"} | fields, status)

    def _reply(self, path, body, status):
        headers = {"Origin": self.link.partition("/?")[0]}
        response = call(self.link, path, body, headers=headers, connect=self._connect)
        assert response.status == status, response.text
        return json.loads(response.text) if response.getheader("Content-Type") == "application/json" else response.text
