"""Texts as vectors, by a pretrained sentence model.

A study stores its model as one name, which says exactly what to load:

    owner/name@commit#onnx/model.onnx    that network of the Hub's model, run by ONNX Runtime
    owner/name@commit                    the Hub's model, run by sentence-transformers
    /full/path@digest[#model.onnx]       the same for a folder, with a hash of its files

Studies from before format 3 have a bare name or path.
"""

from __future__ import annotations

import hashlib
import json
import os
import re
import threading
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import closing
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np

from askless.errors import AsklessError
from askless.features.pretrained import download
from askless.features.pretrained.cache import VectorCache
from askless.features.pretrained.sentence_library import LibraryRunner, library_files
from askless.features.pretrained.sentence_onnx import OnnxRunner, onnx_files
from askless.features.pretrained.sentence_settings import SentenceSettings, read_settings
from askless.progress import Progress, silent

DEFAULT_NAME = "Xenova/all-MiniLM-L6-v2"
# Its 8-bit network is a quarter of the size of the full one, and three times as fast: see benchmarks/embedding.py.
DEFAULT_MODEL = f"{DEFAULT_NAME}@751bff37182d3f1213fa05d7196b954e230abad9#onnx/model_quantized.onnx"

_REMEDY = f"Give --text-model a sentence-transformers model or its folder, or {DEFAULT_NAME}, or none."
_NETWORKS = ("model.onnx", "onnx/model.onnx")
_NAME = re.compile(r"(?P<source>.*?)(?:@(?P<revision>[0-9a-f]{32,40}))?(?:#(?P<network>[^#]+\.onnx))?", re.DOTALL)
_LONG_WORD = re.compile(r"[^\W\d_]{4,}")  # Shorter words of any language are often in an English vocabulary too.


class Runner(Protocol):
    def vectors(self, texts: list[str]) -> Generator[np.ndarray]:
        """A vector for each text, in order. None depends on the other texts."""


class _Name(NamedTuple):
    source: str
    revision: str | None
    network: str | None

    @classmethod
    def parse(cls, name: str) -> _Name:
        parts = _NAME.fullmatch(name)
        assert parts is not None  # Every text matches.
        return cls(**parts.groupdict())

    def __str__(self) -> str:
        return self.source + (f"@{self.revision}" if self.revision else "") + self.network_suffix

    @property
    def network_suffix(self) -> str:
        return f"#{self.network}" if self.network else ""

    @property
    def pinned(self) -> str:
        """The model as `download` knows it."""
        if download.is_folder(self.source):
            return self.source
        return download.pinned(str(self._replace(network=None)), _REMEDY)


def short_name(name: str) -> str:
    """A stored name without its revision and its network."""
    return _Name.parse(name).source


def checked_name(given: str | os.PathLike[str], note: Callable[[str], None] | None = None) -> str:
    """The name to store for a model that the user gave, once the model has been fetched and seen to work."""
    name = DEFAULT_MODEL if given in (DEFAULT_NAME, DEFAULT_MODEL) else _exact_name(given, note)
    sentence_model(name).compute("A test.")
    return name


def share_of_known_words(texts: Iterable[str]) -> float:
    """The share of the words of these texts that are in the default model's vocabulary. 1 if there is no word."""
    folder = download.fetch(_Name.parse(DEFAULT_MODEL).pinned, ["tokenizer.json"], _REMEDY)
    vocabulary = json.loads((folder / "tokenizer.json").read_bytes())["model"]["vocab"]
    words = _LONG_WORD.findall(" ".join(texts).lower())
    return sum(word in vocabulary for word in words) / len(words) if words else 1.0


@lru_cache(maxsize=1)
def sentence_model(name: str) -> SentenceModel:
    return SentenceModel(name)


class SentenceModel:
    """A text's vector, at unit length (Reimers and Gurevych, 2019). The model is loaded when a text is new."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._name = _Name.parse(name)
        self._lock = threading.Lock()
        self._runner: Runner | None = None

    def embed(self, texts: Sequence[str], progress: Progress = silent) -> np.ndarray:
        """A vector for each text. Texts that were embedded before, in any process, are only looked up."""
        distinct = list(dict.fromkeys(texts))
        with closing(VectorCache(self._fingerprint)) as cache:
            vectors = dict(zip(distinct, cache.get_many(distinct), strict=True))
            missing = [text for text, vector in vectors.items() if vector is None]
            with closing(self.computed(missing)) as computed:
                for done, (text, vector) in enumerate(zip(missing, computed, strict=True), 1):
                    vectors[text] = vector
                    cache.put(text, vector)
                    progress("Embedding", done, len(missing))
        return np.array([vectors[text] for text in texts], np.float16).astype(float)

    def compute(self, text: str) -> np.ndarray:
        (vector,) = self.computed([text])
        return vector

    def computed(self, texts: list[str]) -> Generator[np.ndarray]:
        """The vectors of these texts as the cache would keep them, without the cache."""
        if not texts:
            return
        try:
            with closing(self._loaded().vectors(texts)) as vectors:
                for vector in vectors:
                    yield (vector / (np.linalg.norm(vector) or 1)).astype(np.float16)
        except AsklessError:
            raise
        except Exception as error:  # The libraries have no class of their own for their errors.
            raise AsklessError(f"The text model {self._name.source} cannot be run ({error}). {_REMEDY}") from None

    def _loaded(self) -> Runner:
        with self._lock:
            if self._runner is None:
                self._runner = self._load()
            return self._runner

    def _load(self) -> Runner:
        name = self._name
        is_folder = download.is_folder(name.source)
        if is_folder and not name.revision:
            name = _Name.parse(_exact_name(name.source))
        model = name.pinned
        if self.name == DEFAULT_MODEL or not name.revision:
            network = name.network or "onnx/model.onnx"
            folder = download.fetch(model, ["tokenizer.json", network], _REMEDY)
            return OnnxRunner(folder, network, SentenceSettings())
        files = download.file_sizes(model, _REMEDY)
        settings = read_settings(model, files, _REMEDY)
        if name.network:
            return OnnxRunner(download.fetch(model, onnx_files(files, name.network), _REMEDY), name.network, settings)
        LibraryRunner.check_installed(name.source)  # before a download that would be of no use
        return LibraryRunner(download.fetch(model, library_files(files), _REMEDY), settings)

    @cached_property
    def _fingerprint(self) -> str:
        """A hash of everything that a text's vector depends on."""
        name = self._name
        if not download.is_folder(name.source):
            return hashlib.sha256((name.pinned + name.network_suffix).encode()).hexdigest()[:32]
        digest = _digest(name.source, name.network)
        if name.revision not in (None, digest):
            raise AsklessError(
                f"The text model in {name.source} has changed since the study was given it. Put the old files back, "
                "or take the new ones by giving the folder to `askless set` with --text-model. Your labels stay."
            )
        return digest


def _exact_name(given: str | os.PathLike[str], note: Callable[[str], None] | None = None) -> str:
    """ONNX Runtime gets a model only if it has a network and takes the plain mean. The library gets all others."""
    wanted = _Name.parse(os.fspath(given))
    is_path = isinstance(given, os.PathLike)
    model = download.pinned(Path(wanted.source), _REMEDY) if is_path else wanted.pinned
    source = download.short_name(model)
    files = download.file_sizes(model, _REMEDY)
    settings = read_settings(model, files, _REMEDY)
    networks = [file for file in ([wanted.network] if wanted.network else _NETWORKS) if file in files]
    network = networks[0] if networks and "tokenizer.json" in files and settings.is_plain_mean else None
    if wanted.network and not network:
        raise AsklessError(
            f"The text model {source} has no {wanted.network} with a tokenizer.json, or its vector is not the plain "
            f"mean of its tokens'. Leave out {wanted.network_suffix}."
        )
    if not network and not {"modules.json", "config.json"} & set(files):
        raise AsklessError(
            f"There is no text model in {source}: it needs modules.json, or tokenizer.json and model.onnx. {_REMEDY}"
        )
    if note and "modules.json" not in files:
        note(
            f"The text model {source} has no modules.json to say how its tokens are pooled, so their mean is taken. "
            "If it was trained for another pooling, give --text-model its sentence-transformers original."
        )
    revision = _digest(model, network) if download.is_folder(model) else model.partition("@")[2]
    return str(_Name(source, revision, network))


def _digest(folder: str, network: str | None) -> str:
    """A hash of the files of a folder that its model is made of."""
    files = download.file_sizes(folder, _REMEDY)
    used = onnx_files(files, network) if network else [*library_files(files), *filter(files.get, _NETWORKS)]
    digest = hashlib.sha256(read_settings(folder, files, _REMEDY).prompt.encode())
    for name in sorted(used):
        with Path(folder, name).open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:32]
