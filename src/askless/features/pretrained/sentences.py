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
from typing import Any

import numpy as np
from tqdm import tqdm

from askless.errors import AsklessError
from askless.features.pretrained.cache import VectorCache

TOKENS = 256  # of a text; the rest is not read
_REMEDY = "Give --text-model an ONNX sentence model, such as Xenova/all-MiniLM-L6-v2, or none."


def checked_name(name: str | os.PathLike[str]) -> str:
    """The name to store for a model, a hub's or a folder's full path, once the model has been seen to work."""
    name = str(Path(name).resolve() if isinstance(name, os.PathLike) or Path(name).is_dir() else name)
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
                f"The text model {name} needs the text extra. Run: pip install 'askless[text]', "
                "or give --text-model none."
            )
        self.name = name
        self._files = _in_folder(Path(name)) if Path(name).is_absolute() else _from_hub(name)

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        """A row for each text. Those that were embedded before, in any process, are only looked up."""
        with closing(VectorCache(self._fingerprint)) as cache:
            vectors = {text: cache.get(text) for text in dict.fromkeys(texts)}
            missing = [text for text, vector in vectors.items() if vector is None]
            with closing(self._computed(missing)) as computed:
                for text, vector in zip(missing, computed, strict=True):
                    vectors[text] = vector
                    cache.put(text, vector)
        return np.array([vectors[text] for text in texts], float)

    def compute(self, text: str) -> np.ndarray:
        """One text at a time: in a padded batch its last digits would depend on the others, and a CPU gains little."""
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
            vectors = threads.map(self.compute, texts[1:])
            yield from tqdm(vectors, "Embedding", len(texts), initial=1, leave=False, disable=None, delay=1)
        finally:
            threads.shutdown(cancel_futures=True)  # so that Ctrl-C does not wait for the rest

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        tokenizer = Tokenizer.from_file(str(self._files[0]))
        tokenizer.padding, tokenizer.truncation = None, Truncation(TOKENS)
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        return tokenizer.compile(), onnxruntime.InferenceSession(self._files[1], options, ["CPUExecutionProvider"])

    @cached_property
    def _fingerprint(self) -> bytes:
        digest = hashlib.sha256(str(TOKENS).encode())
        for path in self._files:
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        return digest.digest()


def _in_folder(folder: Path) -> list[Path]:
    network = folder / "model.onnx"
    files = [folder / "tokenizer.json", network if network.exists() else folder / "onnx" / "model.onnx"]
    if not all(map(Path.is_file, files)):
        raise AsklessError(f"There is no text model in {folder}: it needs tokenizer.json and model.onnx. {_REMEDY}")
    return files


def _from_hub(name: str) -> list[Path]:
    """The hub is asked only for files that are not here yet, so a study goes on offline, and with the same model."""
    from huggingface_hub import hf_hub_download

    def files(local: bool) -> list[Path]:
        wanted = ("tokenizer.json", "onnx/model.onnx")
        return [Path(hf_hub_download(name, file, local_files_only=local)) for file in wanted]

    try:
        with suppress(FileNotFoundError):
            return files(local=True)
        return files(local=False)
    except Exception as error:  # the hub's errors, and those of whichever HTTP library it uses
        raise AsklessError(
            f"The text model {name} is no folder, and could not be fetched from the Hugging Face Hub "
            f"({type(error).__name__}). Check the name and the connection. {_REMEDY}"
        ) from error
