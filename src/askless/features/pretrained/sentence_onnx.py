"""Running a sentence model's network with ONNX Runtime, which needs no PyTorch."""

from __future__ import annotations

import json
from collections.abc import Collection, Generator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from askless.features.pretrained.sentence_settings import SentenceSettings
from askless.features.pretrained.telemetry import disable_telemetry


def onnx_files(files: Collection[str], network: str) -> list[str]:
    """Those of a model's files that this network needs. A large one has its weights in `model.onnx_data`."""
    return [file for file in files if file == "tokenizer.json" or file.startswith(network)]


class OnnxRunner:
    """The mean of the vectors of a text's tokens.

    Each text runs alone, and each core runs a text of its own. In a batch, a text's vector would depend on the others:
    an 8-bit network takes its scales from the whole batch.
    """

    def __init__(self, folder: Path, network: str, settings: SentenceSettings) -> None:
        disable_telemetry()
        import onnxruntime

        onnxruntime.disable_telemetry_events()  # Windows' own tracing does not heed the environment.
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(folder / network, options, ["CPUExecutionProvider"])
        self._inputs = [wanted.name for wanted in self._session.get_inputs()]
        self._tokenizer = _tokenizer(folder / "tokenizer.json", settings.max_tokens)
        self._prompt = settings.prompt

    def vectors(self, texts: list[str]) -> Generator[np.ndarray]:
        from joblib import cpu_count  # It heeds a container's share of the cores.

        threads = ThreadPoolExecutor(cpu_count())
        try:
            yield from threads.map(self._vector, texts)
        finally:
            threads.shutdown(cancel_futures=True)  # so that Ctrl-C does not wait for the rest

    def _vector(self, text: str) -> np.ndarray:
        tokens = self._tokenizer.encode(self._prompt + text)
        given = {"input_ids": tokens.ids, "attention_mask": tokens.attention_mask, "token_type_ids": tokens.type_ids}
        inputs = {name: np.array([given[name]], np.int64) for name in self._inputs}
        states = self._session.run(None, inputs)[0]
        if states.shape[:-1] != (1, len(tokens.ids)):
            raise ValueError("its first output is not a vector for each token")
        return states[0].mean(axis=0)


def _tokenizer(path: Path, max_tokens: int) -> Any:
    from tokenizers import Tokenizer

    truncation = {"max_length": max_tokens, "direction": "Right", "strategy": "LongestFirst", "stride": 0}
    stored = json.loads(path.read_bytes())
    tokenizer = Tokenizer.from_str(json.dumps(stored | {"padding": None, "truncation": truncation}))
    # From version 1 a tokenizer must be compiled, and sentence-transformers still needs an earlier version.
    return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer
