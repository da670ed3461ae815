"""A tiny sentence model, and a local server that hands it out as the Hugging Face Hub does."""

import hashlib
import http.server
import json
import threading
from contextlib import contextmanager
from urllib.parse import urlsplit

import numpy as np
import pandas as pd

WORDS = ["[CLS]", "[UNK]", "cat", "kitten", "truck", "lorry"]
VECTORS = np.array([[0, 0, 1], [0, 0, 1], [9, 0, 0], [9, 1, 0], [0, 9, 0], [1, 9, 0]], "<f4")
NOTES = pd.DataFrame({"note": [f"a {word} was seen on day {day}" for day in range(15) for word in ("cat", "truck")]})
MEAN = {"pooling_mode_mean_tokens": True, "pooling_mode_cls_token": False}
TOKENIZER = {
    "version": "1.0",
    "pre_tokenizer": {"type": "WhitespaceSplit"},
    "post_processor": {
        "type": "TemplateProcessing",
        "single": [{"SpecialToken": {"id": "[CLS]", "type_id": 0}}, {"Sequence": {"id": "A", "type_id": 0}}],
        "pair": [{"Sequence": {"id": "A", "type_id": 0}}, {"Sequence": {"id": "B", "type_id": 1}}],
        "special_tokens": {"[CLS]": {"id": "[CLS]", "ids": [0], "tokens": ["[CLS]"]}},
    },
    "model": {"type": "WordLevel", "vocab": {word: id for id, word in enumerate(WORDS)}, "unk_token": "[UNK]"},
}


def message(*fields):
    """A protocol buffer of (number, value) pairs, each shorter than 16,384 bytes, which spares us the onnx package."""

    def varint(number):
        return bytes([number] if number < 128 else [number % 128 + 128, number // 128])

    return b"".join(
        varint(8 * key) + varint(value) if isinstance(value, int) else varint(8 * key + 2) + varint(len(value)) + value
        for key, value in fields
    )


def save_model(folder, vectors=VECTORS):
    """A sentence model whose network only looks up each token's vector."""
    (folder / "onnx").mkdir(parents=True, exist_ok=True)
    (folder / "tokenizer.json").write_text(json.dumps(TOKENIZER))
    node = message((1, b"table"), (1, b"input_ids"), (2, b"states"), (4, b"Gather"))
    table = message((1, len(vectors)), (1, 3), (2, 1), (8, b"table"), (9, vectors.tobytes()))
    ids, states = (
        message((1, name), (2, message((1, message((1, kind)))))) for name, kind in [(b"input_ids", 7), (b"states", 1)]
    )
    graph = message((1, node), (2, b"lookup"), (5, table), (11, ids), (12, states))
    (folder / "onnx" / "model.onnx").write_bytes(message((1, 8), (7, graph), (8, message((2, 13)))))
    return folder


def save_settings(folder, pooling=MEAN, layers=(), max_tokens=256, **general):
    """The files in which sentence-transformers says how a model is run."""
    paths = {"Transformer": "", "Pooling": "1_Pooling"} | {layer: f"2_{layer}" for layer in layers}
    files = {
        "modules.json": [
            {"path": path, "type": f"sentence_transformers.models.{kind}"} for kind, path in paths.items()
        ],
        "1_Pooling/config.json": pooling,
        "sentence_bert_config.json": {"max_seq_length": max_tokens},
        "config_sentence_transformers.json": general,
    }
    (folder / "1_Pooling").mkdir(exist_ok=True)
    for name, content in files.items():
        (folder / name).write_text(json.dumps(content))
    return folder


@contextmanager
def local_hub(commits):
    """Serves `commits`, a dict of folders whose last is the latest. Gives its address, and its paths and agents."""
    requests = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append((self.path, self.headers["User-Agent"]))
            path = urlsplit(self.path).path
            commit = next((commit for commit in commits if commit in path), list(commits)[-1])
            folder = commits[commit]
            if "/resolve/" in path:
                content = (folder / path.partition("/resolve/")[2].partition("/")[2]).read_bytes()
            elif "/tree/" in path:
                sizes = {file.relative_to(folder).as_posix(): file.stat().st_size for file in folder.rglob("*.*")}
                listed = [{"type": "file", "path": name, "size": size, "oid": "0"} for name, size in sizes.items()]
                content = json.dumps(listed).encode()
            else:
                content = json.dumps({"id": "some/model", "sha": commit}).encode()
            self.send_response(200)
            self.send_header("X-Repo-Commit", commit)
            self.send_header("ETag", hashlib.sha256(content).hexdigest())
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            if self.command == "GET":
                self.wfile.write(content)

        do_HEAD = do_POST = do_GET

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", requests
        finally:
            server.shutdown()
