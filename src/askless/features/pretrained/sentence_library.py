"""Running any sentence-transformers model with that library. This needs the `text` extra, which brings PyTorch."""

from __future__ import annotations

import threading
from collections.abc import Collection, Generator
from importlib.util import find_spec
from pathlib import Path, PurePosixPath

import numpy as np

from askless.errors import AsklessError
from askless.features.pretrained.quiet import quietly
from askless.features.pretrained.sentence_settings import SentenceSettings
from askless.features.pretrained.telemetry import disable_telemetry
from askless.wording import install_command

_SETTINGS_AND_WEIGHTS = (".json", ".txt", ".model", ".jinja", ".safetensors")
_OTHER_RUNTIMES = ("onnx", "openvino", "coreml")


def library_files(files: Collection[str]) -> list[str]:
    """Those of a model's files that the library reads. Many models have their weights in several forms."""
    with_safetensors = {PurePosixPath(file).parent for file in files if file.endswith(".safetensors")}

    def is_read(file: PurePosixPath) -> bool:
        if file.parts[0] in _OTHER_RUNTIMES or file.parts[0].startswith("."):
            return False
        if file.name.startswith("pytorch_model"):
            return file.parent not in with_safetensors
        return file.suffix in _SETTINGS_AND_WEIGHTS

    return [file for file in files if is_read(PurePosixPath(file))]


class LibraryRunner:
    """The library knows each model's pooling and further layers. Code that comes with a model is never run."""

    @staticmethod
    def check_installed(name: str) -> None:
        if find_spec("sentence_transformers") is None:
            raise AsklessError(
                f"The text model {name} needs sentence-transformers, which is in the text extra. "
                f"Give --text-model another model or none, or install it: {install_command('text')}"
            )

    def __init__(self, folder: Path, settings: SentenceSettings) -> None:
        disable_telemetry()
        from sentence_transformers import SentenceTransformer

        with quietly():
            self._model = SentenceTransformer(str(folder), device="cpu", local_files_only=True, trust_remote_code=False)
        self._prompt = settings.prompt
        self._lock = threading.Lock()  # The library's tokenizer cannot be shared by threads.

    def vectors(self, texts: list[str]) -> Generator[np.ndarray]:
        for text in texts:  # In a padded batch, a text's last digits would depend on the others.
            with self._lock:
                vector = self._model.encode(text, prompt=self._prompt, show_progress_bar=False)
            yield vector
