"""Unpacking compressed files and archives, in memory and up to a limit."""

from __future__ import annotations

import bz2
import gzip
import io
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import PurePosixPath
from typing import IO, Any, NamedTuple

import pyarrow as pa

from askless import limits
from askless.errors import AsklessError

ZIP_SIGNATURE = b"PK\x03\x04"
COMPRESSED_SUFFIXES = (".gz", ".bz2", ".xz", ".zst", ".zip", ".tar", ".tgz")
_DECOMPRESSORS: dict[bytes, Callable[[IO[bytes]], Any]] = {  # By the pattern of a file's first bytes.
    rb"\x1f\x8b\x08": gzip.open,
    rb"BZh\d1AY&SY": bz2.open,
    rb"\xfd7zXZ\0": lzma.open,
    rb"\x28\xb5\x2f\xfd": lambda file: pa.CompressedInputStream(file, "zstd"),
}
_TAR_SIGNATURE = re.compile(rb"(?s).{257}ustar( {2})?\0")
_WORKBOOK_PARTS = ("[Content_Types].xml", "xl/", "mimetype")
_PIECE_BYTES = 2**24
_DAMAGE = (OSError, EOFError, RuntimeError, zlib.error, lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile)


class File(NamedTuple):
    """A file's name and content."""

    name: str
    data: bytes


def unpack(file: File) -> list[File]:
    """The files in an archive by name, a compressed file's content, or else the file itself."""
    try:
        if _is_zip_archive(file.data):
            return sorted(_zip_members(file))
        data = _decompressed(file)
        return sorted(_tar_members(File(file.name, data))) if _TAR_SIGNATURE.match(data) else [File(file.name, data)]
    except _DAMAGE as error:
        raise AsklessError(f"Cannot unpack {file.name} ({error}). Give a whole file, with no password.") from None


def _is_zip_archive(data: bytes) -> bool:
    """A workbook is a zip file too."""
    if not data.startswith(ZIP_SIGNATURE) or not zipfile.is_zipfile(io.BytesIO(data)):
        return False
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return not any(name.startswith(_WORKBOOK_PARTS) for name in archive.namelist())


def _zip_members(file: File) -> Iterator[File]:
    with zipfile.ZipFile(io.BytesIO(file.data)) as archive:
        members = [member for member in archive.infolist() if not member.is_dir()]
        limits.check_unpacked(sum(member.file_size for member in members), file.name)
        for member in members:
            with archive.open(member) as stream:
                yield File(member.filename, stream.read(member.file_size))


def _tar_members(file: File) -> Iterator[File]:
    with tarfile.open(fileobj=io.BytesIO(file.data)) as archive:
        members = [member for member in archive if member.isfile()]
        limits.check_unpacked(sum(member.size for member in members), file.name)
        for member in members:
            if stream := archive.extractfile(member):
                yield File(str(PurePosixPath(member.name)), stream.read())


def _decompressed(file: File) -> bytes:
    decompress = next((opener for start, opener in _DECOMPRESSORS.items() if re.match(start, file.data)), None)
    if decompress is None:
        return file.data
    unpacked = io.BytesIO()
    with decompress(io.BytesIO(file.data)) as stream:
        while piece := stream.read(_PIECE_BYTES):  # These formats do not state a size that can be trusted.
            limits.check_unpacked(unpacked.tell() + len(piece), file.name)
            unpacked.write(piece)
    return unpacked.getvalue()
