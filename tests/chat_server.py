"""A small server of OpenAI's chat protocol on 127.0.0.1, which behaves as badly as a test tells it to."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Call(NamedTuple):
    number: int
    path: str
    headers: dict
    body: dict

    @property
    def row(self):
        return json.loads(self.body["messages"][-1]["content"])


class Response(NamedTuple):
    status: int
    body: object
    headers: tuple = ()


def completion(content, finish_reason="stop", counts_tokens=True):
    choice = {"index": 0, "message": {"role": "assistant", "content": content}, "finish_reason": finish_reason}
    usage = {"usage": {"prompt_tokens": 30, "completion_tokens": 5, "total_tokens": 35}} if counts_tokens else {}
    return Response(200, {"object": "chat.completion", "choices": [choice], **usage})


def naming(name):
    return completion(json.dumps({"class": name}))


def error(status, message, *headers):
    """The client waits a millisecond before it tries again, unless the headers say otherwise."""
    return Response(status, {"error": {"message": message}}, headers or (("retry-after-ms", "1"),))


class ChatServer:
    """`respond(call)` gives each Response, or None to drop the connection. `hang()` lasts until the server stops."""

    def __init__(self, respond):
        self.respond = respond
        self.calls = []
        self._lock = threading.Lock()
        self._stopped = threading.Event()
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.chat = self
        self.url = f"http://127.0.0.1:{self._http.server_port}/v1"

    @property
    def rows(self):
        return [call.row for call in self.calls]

    def record(self, path, headers, body):
        with self._lock:
            self.calls.append(Call(len(self.calls), path, headers, body))
            return self.calls[-1]

    def hang(self):
        self._stopped.wait()

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._stopped.set()
        self._http.shutdown()
        self._http.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        response = self.server.chat.respond(self.server.chat.record(self.path, headers, body))
        if response is None:
            return
        data = (response.body if isinstance(response.body, str) else json.dumps(response.body)).encode()
        self.send_response(response.status)
        for name, value in (("Content-Type", "application/json"), ("Content-Length", len(data)), *response.headers):
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass
