"""Texts as vectors, by a pretrained sentence model in ONNX form. This needs the `text` extra."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from functools import cached_property, lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from askless.errors import AsklessError
from askless.features.pretrained.cache import VectorCache
from askless.features.pretrained.telemetry import disable_telemetry
from askless.progress import Progress, silent
from askless.wording import install_command

MAX_TOKENS = 256  # Of a text; the rest is not read. It is what sentence-transformers reads with all-MiniLM-L6-v2.
_REMEDY = "Give --text-model an ONNX sentence model, such as Xenova/all-MiniLM-L6-v2, or none."


class _ModelFiles(NamedTuple):
    tokenizer: Path
    network: Path


def checked_name(name: str | os.PathLike[str]) -> str:
    """The name to store for a model, a hub's or a folder's full path, once the model has been seen to work."""
    if isinstance(name, os.PathLike) or Path(name).is_dir():
        name = str(Path(name).resolve())
    sentence_model(name).compute("A test.")
    return name


@lru_cache(maxsize=1)
def sentence_model(name: str) -> SentenceModel:
    return SentenceModel(name)


class SentenceModel:
    """The mean of the vectors of a text's tokens, at unit length (Reimers and Gurevych, 2019)."""

    def __init__(self, name: str) -> None:
        if not all(map(find_spec, ("huggingface_hub", "onnxruntime", "tokenizers"))):
            raise AsklessError(
                f"The text model {name} needs the packages of the text extra. Give --text-model none, "
                f"or install them: {install_command('text')}"
            )
        disable_telemetry()
        self.name = name
        self._files = _in_folder(Path(name)) if Path(name).is_absolute() else _from_hub(name)

    def embed(self, texts: Sequence[str], progress: Progress = silent) -> np.ndarray:
        """A vector for each text. Texts that were embedded before, in any process, are only looked up."""
        with closing(VectorCache(self._fingerprint)) as cache:
            vectors = {text: cache.get(text) for text in dict.fromkeys(texts)}
            missing = [text for text, vector in vectors.items() if vector is None]
            with closing(self._computed(missing)) as computed:
                for done, (text, vector) in enumerate(zip(missing, computed, strict=True), 1):
                    vectors[text] = vector
                    cache.put(text, vector)
                    progress("Embedding", done, len(missing))
        return np.array([vectors[text] for text in texts], float)

    def compute(self, text: str) -> np.ndarray:
        """The vector of one text. In a padded batch its last digits would depend on the other texts."""
        try:
            tokenizer, session = self._loaded
            tokens = tokenizer.encode(text)
            given = {
                "input_ids": tokens.ids,
                "attention_mask": tokens.attention_mask,
                "token_type_ids": tokens.type_ids,
            }
            inputs = {wanted.name: np.array([given[wanted.name]], np.int64) for wanted in session.get_inputs()}
            (states,) = session.run(None, inputs)[0]
            vector = states.reshape(len(tokens.ids), -1).mean(axis=0)
        except Exception as error:  # neither library has a class of its own for its errors
            raise AsklessError(f"The text model {self.name} cannot be run ({error}). {_REMEDY}") from None
        return (vector / np.linalg.norm(vector)).astype(np.float16)

    def _computed(self, texts: list[str]) -> Generator[np.ndarray]:
        yield from map(self.compute, texts[:1])  # loads the model before threads share it
        threads = ThreadPoolExecutor(os.cpu_count())
        try:
            yield from threads.map(self.compute, texts[1:])
        finally:
            threads.shutdown(cancel_futures=True)  # so that Ctrl-C does not wait for the rest

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        tokenizer = Tokenizer.from_file(str(self._files.tokenizer))
        tokenizer.padding = None
        tokenizer.truncation = Truncation(MAX_TOKENS)
        onnxruntime.disable_telemetry_events()  # Windows' own tracing does not heed the environment.
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # Each core runs a text of its own.
        session = onnxruntime.InferenceSession(self._files.network, options, ["CPUExecutionProvider"])
        return tokenizer.compile(), session

    @cached_property
    def _fingerprint(self) -> str:
        """A hash of everything that a text's vector depends on."""
        digest = hashlib.sha256(str(MAX_TOKENS).encode())
        for path in self._files:
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        return digest.hexdigest()[:32]


def _in_folder(folder: Path) -> _ModelFiles:
    network = folder / "model.onnx"
    if not network.exists():
        network = folder / "onnx" / "model.onnx"
    files = _ModelFiles(folder / "tokenizer.json", network)
    if not all(map(Path.is_file, files)):
        raise AsklessError(f"There is no text model in {folder}: it needs tokenizer.json and model.onnx. {_REMEDY}")
    return files


def _from_hub(name: str) -> _ModelFiles:
    """The hub is asked only for files that are not here yet, so a study goes on offline, and with the same model."""
    from huggingface_hub import hf_hub_download

    def files(local: bool) -> _ModelFiles:
        tokenizer = hf_hub_download(name, "tokenizer.json", local_files_only=local)
        network = hf_hub_download(name, "onnx/model.onnx", local_files_only=local)
        return _ModelFiles(Path(tokenizer), Path(network))

    try:
        with suppress(FileNotFoundError):
            return files(local=True)
        return files(local=False)
    except Exception as error:  # the hub's errors, and those of whichever HTTP library it uses
        raise AsklessError(
            f"The text model {name} is no folder, and could not be fetched from the Hugging Face Hub "
            f"({type(error).__name__}). Check the name and the connection. {_REMEDY}"
        ) from error
