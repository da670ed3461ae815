"""One picture file, and the fingerprint by which it is known again."""

from __future__ import annotations

import hashlib
import stat
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from askless import limits
from askless.errors import AsklessError

if TYPE_CHECKING:
    from PIL import Image

SUFFIXES = (".jpg", ".jpeg", ".jfif", ".png", ".webp", ".tif", ".tiff", ".bmp", ".gif")
CHANGED = "has changed since the study took it in"
_FINGERPRINT_DIGITS = 32


class UnusablePicture(AsklessError):
    """A file gives no picture. The message completes a sentence that starts with the file's name."""


class Stamp(NamedTuple):
    """What a file was found to hold: a picture with this `fingerprint`, or none because of a `fault`.

    It is taken to hold the same while it has this size and this time of change, in nanoseconds.
    """

    size: int
    changed_at: int
    fingerprint: str | None
    fault: str | None


class Jpeg(NamedTuple):
    """A picture's bytes, with its width and height."""

    data: bytes
    size: tuple[int, int]


@dataclass(frozen=True)
class Picture:
    """The file that a cell names. It has a `fingerprint` of its content, or else a `fault` such as "is missing"."""

    path: Path
    fingerprint: str | None = None
    fault: str | None = None

    @classmethod
    def at(cls, path: Path, stamp: Stamp | None) -> Picture:
        """The file as it is now. If the `stamp` is of a picture, another content counts as a fault."""
        try:
            size, changed_at = _size_and_time(path)
            if stamp and (size, changed_at) == (stamp.size, stamp.changed_at):
                return cls(path, stamp.fingerprint, stamp.fault)
            if stamp and stamp.fingerprint:
                is_same = size == stamp.size and _fingerprint_at(path, size, changed_at) == stamp.fingerprint
                return cls(path, stamp.fingerprint) if is_same else cls(path, fault=CHANGED)
            examined = _examined(path, size, changed_at)
            return cls(path, examined.fingerprint, examined.fault)
        except UnusablePicture as error:
            return cls(path, fault=str(error))

    def open(self, least_side: int | None = None) -> Image.Image:
        """Upright and in RGB. With `least_side` it may be shrunk, but keeps that many pixels each way."""
        from askless.tables.pictures.decode import decode  # loads Pillow

        if self.fault:
            raise UnusablePicture(self.fault)
        data = _content(self.path)
        if _fingerprint(data) != self.fingerprint:
            raise UnusablePicture(CHANGED)
        return decode(data, least_side)

    def as_jpeg(self, longest_side: int) -> Jpeg:
        """For showing, in a format that every browser and spreadsheet reads. It is shrunk to fit, never enlarged."""
        from askless.tables.pictures.decode import encode_jpeg  # loads Pillow

        image = self.open(longest_side)
        image.thumbnail((longest_side, longest_side))
        return Jpeg(encode_jpeg(image), image.size)

    def __fspath__(self) -> str:
        return str(self.path)

    def __str__(self) -> str:
        return str(self.path)


def stamp_of(path: Path) -> Stamp | None:
    """None if the file cannot be read at all, which may be mended without a change to it."""
    try:
        return _examined(path, *_size_and_time(path))
    except UnusablePicture:
        return None


def _size_and_time(path: Path) -> tuple[int, int]:
    try:
        status = path.stat()
    except (FileNotFoundError, NotADirectoryError, ValueError):
        raise UnusablePicture("is missing") from None
    except OSError as error:
        raise _unreadable(error) from None
    if not stat.S_ISREG(status.st_mode):  # Reading a pipe or a device might never end.
        raise UnusablePicture("is not an ordinary file")
    if status.st_size > limits.PICTURE_BYTES:
        raise UnusablePicture(f"is larger than the limit of {limits.PICTURE_BYTES // 2**20} MiB")
    return status.st_size, status.st_mtime_ns


@lru_cache(maxsize=limits.PICTURES)
def _examined(path: Path, size: int, changed_at: int) -> Stamp:
    """The whole file is decoded, because one that was cut short has a sound header."""
    from askless.tables.pictures.decode import decode  # loads Pillow

    data = _content(path)
    try:
        decode(data, least_side=1)
    except UnusablePicture as error:
        return Stamp(size, changed_at, None, str(error))
    return Stamp(size, changed_at, _fingerprint(data), None)


@lru_cache(maxsize=limits.PICTURES)
def _fingerprint_at(path: Path, size: int, changed_at: int) -> str:
    """The size and the time are arguments so that a change of the file renews the cache."""
    return _fingerprint(_content(path))


def _fingerprint(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:_FINGERPRINT_DIGITS]


def _content(path: Path) -> bytes:
    _size_and_time(path)
    try:
        return path.read_bytes()
    except OSError as error:
        raise _unreadable(error) from None


def _unreadable(error: OSError) -> UnusablePicture:
    return UnusablePicture(f"cannot be read ({error.strerror})")
