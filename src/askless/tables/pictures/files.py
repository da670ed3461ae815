"""Where the pictures that a table names are, also after they have moved with their study."""

from __future__ import annotations

import math
import os
import posixpath
import unicodedata
import warnings
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from askless.progress import Progress
from askless.tables.pictures.picture import Picture, Stamp, stamp_of

_TRIED_FILES = 200  # Looked for, to tell whether a folder is the right one. A round figure, not tuned.
_MOST_THREADS = 4  # Each may hold a picture of the largest size, which takes about 1 GB to decode.

Move = tuple[str, str] | None  # an old folder and a new one, or None for staying


@dataclass
class PictureFiles:
    """What a table knows of the files that its cells name. All parts of the table share one.

    Attributes:
        folder: Where relative paths start. Folders are written with `/` on every system.
        study_folder: Where the study was when it took the table in, if it has a file.
        stamps: What each file held at that time, by its cell.
        moves: How the files may have moved since. There are several only while no fingerprint tells which it was.
    """

    folder: str = "."
    study_folder: str | None = None
    stamps: dict[str, Stamp] = field(default_factory=dict)
    moves: Sequence[Move] = (None,)

    @classmethod
    def starting_at(cls, folder: Path) -> PictureFiles:
        return cls(folder.resolve().as_posix())

    def path(self, cell: str) -> Path:
        written = cell.strip().replace("\\", "/")
        # A Mac writes an accent apart from its letter, and finds the file either way. Other systems do not.
        spellings = dict.fromkeys([written, *(unicodedata.normalize(form, written) for form in ("NFC", "NFD"))])
        places = [_moved(Path(self.folder, spelling), move) for move in self.moves for spelling in spellings]
        return places[0] if len(places) == 1 else next(filter(os.path.isfile, places), places[0])

    def picture(self, cell: str) -> Picture:
        return Picture.at(self.path(cell), self.stamps.get(cell))

    def look_for(self, cells: Sequence[str]) -> bool:
        """Whether any of these files exists. A new table whose paths start in the working folder is pointed there."""
        if self._has_any(cells):
            return True
        working = PictureFiles.starting_at(Path())
        if self.study_folder is not None or self.stamps or not working._has_any(cells):
            return False
        self.folder = working.folder
        return True

    def record(self, cells: Sequence[str], progress: Progress) -> None:
        """Note what these files hold now, unless that has been noted before."""
        new = [cell for cell in dict.fromkeys(cells) if cell not in self.stamps]
        threads = ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS))
        try:
            with warnings.catch_warnings(action="ignore"):  # Pillow's name no file, and the stamps say what matters.
                stamps = threads.map(stamp_of, map(self.path, new))
                for done, (cell, stamp) in enumerate(zip(new, stamps, strict=True), 1):
                    if stamp:
                        self.stamps[cell] = stamp
                    progress("Reading pictures", done, len(new))
        finally:
            threads.shutdown(cancel_futures=True)  # so that Ctrl-C does not wait for the rest

    def follow(self, study_folder: Path) -> None:
        """Look for the files where they would be had they moved with the study, where they were, and beside it."""
        if self.study_folder is None:
            return
        now = study_folder.as_posix()
        moved_along = [] if now == self.study_folder else [(self.study_folder, now)]
        moves = list(dict.fromkeys([*moved_along, None, (self.folder, now)]))
        known = [cell for cell, stamp in self.stamps.items() if stamp.fingerprint]
        for move in moves:
            self.moves = [move]
            if any(self.picture(cell).fingerprint for cell in _some(known)):
                return
        self.moves = moves

    def to_json(self) -> dict[str, Any]:
        return {"folder": self.folder, "study_folder": self.study_folder, "stamps": self.stamps}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> PictureFiles:
        stamps = {cell: Stamp(*fields) for cell, fields in stored["stamps"].items()}
        return cls(stored["folder"], stored["study_folder"], stamps)

    def _has_any(self, cells: Sequence[str]) -> bool:
        # Path.is_file would raise for a name that is too long.
        return any(os.path.isfile(self.path(cell)) for cell in _some(cells))  # noqa: PTH113


def _some(cells: Sequence[str]) -> Sequence[str]:
    return cells[:: math.ceil(len(cells) / _TRIED_FILES) or 1]


def _moved(path: Path, move: Move) -> Path:
    if move is None:
        return path.absolute()
    old, new = move
    return Path(posixpath.normpath(posixpath.join(new, posixpath.relpath(path.as_posix(), old))))
