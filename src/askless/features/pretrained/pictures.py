"""Pictures as vectors, by a pretrained model of the transformers library. This needs the `images` extra."""

from __future__ import annotations

import hashlib
import json
import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cached_property, lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from askless.errors import AsklessError
from askless.features.pretrained import download
from askless.features.pretrained.cache import VectorCache
from askless.features.pretrained.quiet import quietly
from askless.progress import Progress, silent
from askless.tables.pictures.picture import Picture, UnusablePicture
from askless.wording import install_command, listing

if TYPE_CHECKING:
    from PIL import Image

DEFAULT_MODEL = "facebook/dinov2-small"
_FILES = ("config.json", "preprocessor_config.json", "model.safetensors")  # Other formats of weights can run code.
_VERSION = 2  # Of the way from a file to its vector. Raising it keeps earlier vectors from being used.
_BLANK = "a white picture"  # The cache's key of the vector that shows a model to work, and its length.
_REMEDY = f"Give --picture-model a vision model with safetensors weights, such as {DEFAULT_MODEL}, or its folder."


def checked_name(name: str | os.PathLike[str]) -> str:
    """The name to store for a model, with its revision, once the model has been seen to work."""
    _check_installed()
    pinned = download.pinned(name, _REMEDY)
    picture_model(pinned).size  # noqa: B018 (runs the model)
    return pinned


@lru_cache(maxsize=1)
def picture_model(name: str) -> PictureModel:
    return PictureModel(name)


class Preprocessing(NamedTuple):
    """How a model wants its pixels: their width and height, the filter that resizes them, and their scale."""

    size: tuple[int, int]
    resample: int
    factor: float
    mean: np.ndarray
    spread: np.ndarray

    @classmethod
    def of(cls, config: dict[str, Any]) -> Preprocessing:
        """From a model's preprocessor_config.json."""
        size = config["crop_size"] if config.get("do_center_crop") else config["size"]
        if isinstance(size, dict):
            size = size.get("shortest_edge") or (size["width"], size["height"])
        is_normalised = config.get("do_normalize", True)
        return cls(
            size=(size, size) if isinstance(size, int) else size,
            resample=config.get("resample", 3),  # Pillow's number for the bicubic filter
            factor=config.get("rescale_factor", 1 / 255) if config.get("do_rescale", True) else 1,
            mean=np.array(config["image_mean"] if is_normalised else 0, np.float32),
            spread=np.array(config["image_std"] if is_normalised else 1, np.float32),
        )

    def pixels(self, image: Image.Image) -> np.ndarray:
        """Colours by height by width. The picture is squeezed and not cropped, since a defect may lie at its edge."""
        levels = np.asarray(image.resize(self.size, self.resample), np.float32)
        return ((levels * self.factor - self.mean) / self.spread).transpose(2, 0, 1).copy()


class PictureModel:
    """Two halves of the same length: a transformer's class token, and the standard deviation of its patches.

    The first says what a picture shows. The second rises with any small part that is unlike the rest, such as a crack.
    A convolutional network has no class token, and gives its patches' mean. PyTorch is loaded only for a picture whose
    vector is not in the cache.
    """

    def __init__(self, name: str) -> None:
        self.name = name
        self._running = threading.Lock()

    @cached_property
    def size(self) -> int:
        """The length of a vector."""
        from PIL import Image

        with closing(VectorCache(self._fingerprint)) as cache:
            vector = cache.get(_BLANK)
            if vector is None:
                vector = self._compute(Image.new("RGB", (1, 1), "white"))
                cache.put(_BLANK, vector)
        return len(vector)

    def embed(self, pictures: Sequence[Picture], progress: Progress = silent) -> list[np.ndarray | UnusablePicture]:
        """For each picture its vector, or why it has none. Content that was embedded before is only looked up."""
        usable = {picture.fingerprint: picture for picture in pictures if picture.fingerprint}
        with closing(VectorCache(self._fingerprint)) as cache:
            found: dict[Any, Any] = dict(zip(usable, cache.get_many(list(usable)), strict=True))
            missing = [fingerprint for fingerprint in usable if found[fingerprint] is None]
            for done, fingerprint in enumerate(missing, 1):
                try:
                    # With twice the pixels, JPEG's own coarse way of shrinking leaves no trace after the resize.
                    found[fingerprint] = self._compute(usable[fingerprint].open(2 * max(self._preprocessing.size)))
                    cache.put(fingerprint, found[fingerprint])
                except UnusablePicture as error:
                    found[fingerprint] = error
                progress("Embedding pictures", done, len(missing))
        return [UnusablePicture(one.fault) if one.fault else found[one.fingerprint] for one in pictures]

    def _compute(self, image: Image.Image) -> np.ndarray:
        """The vector of one picture. On a CPU, a batch would be no faster."""
        _check_installed()
        import torch

        pixels = torch.from_numpy(self._preprocessing.pixels(image)[None])
        with self._running, self._explaining_failure(), torch.inference_mode():
            (states,) = self._network(pixel_values=pixels).last_hidden_state.numpy()
        is_convolutional = states.ndim == 3
        patches = states.reshape(len(states), -1).T if is_convolutional else states[1:]
        halves = [patches.mean(axis=0) if is_convolutional else states[0], patches.std(axis=0)]
        vector = np.concatenate([half / max(np.linalg.norm(half), 1e-30) for half in halves])
        return (vector / np.linalg.norm(vector)).astype(np.float16)

    @cached_property
    def _folder(self) -> Path:
        folder = download.fetch(self.name, _FILES, _REMEDY)
        for name in _FILES:
            if not (folder / name).is_file():
                raise AsklessError(f"{download.short_name(self.name)} is no picture model: it has no {name}. {_REMEDY}")
        return folder

    @cached_property
    def _preprocessing(self) -> Preprocessing:
        with self._explaining_failure():
            return Preprocessing.of(json.loads((self._folder / "preprocessor_config.json").read_bytes()))

    @cached_property
    def _network(self) -> Any:
        from transformers import AutoModel

        with quietly():
            network, loading = AutoModel.from_pretrained(
                self._folder, dtype="float32", use_safetensors=True, trust_remote_code=False, output_loading_info=True
            )
        # transformers fills these at random. A classifier's file has no pooler, whose output is not used here.
        missing = sorted(key for key in loading["missing_keys"] if "pooler" not in key)
        if missing:
            name = download.short_name(self.name)
            raise AsklessError(f"The picture model {name} lacks the weights {listing(missing, 3)}. {_REMEDY}")
        return getattr(network, "vision_model", network)  # CLIP and its kin read texts too.

    @cached_property
    def _fingerprint(self) -> str:
        """A hash of everything but the picture that a vector depends on. A commit stands for its files."""
        digest = hashlib.sha256(f"pictures {_VERSION}".encode())
        if download.is_folder(self.name):
            for name in _FILES:
                with (self._folder / name).open("rb") as file:
                    digest.update(hashlib.file_digest(file, "sha256").digest())
        else:
            digest.update(self.name.encode())
        return digest.hexdigest()[:32]

    @contextmanager
    def _explaining_failure(self) -> Iterator[None]:
        try:
            yield
        except AsklessError:
            raise
        except Exception as error:  # neither library has a class of its own for its errors
            name = download.short_name(self.name)
            raise AsklessError(f"The picture model {name} cannot be run ({error!r}). {_REMEDY}") from error


def _check_installed() -> None:
    if not all(map(find_spec, ("torch", "transformers"))):
        raise AsklessError(
            "Learning from pictures needs the packages of the images extra. Leave their column out with --ignore, "
            f"or install them:\n  {install_command('images')}"
        )
