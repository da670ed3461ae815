"""Records of arrays and numbers as bytes, so that a study can keep them without pickle."""

from __future__ import annotations

import io
from typing import Self

import numpy as np


class Packed:
    """Mixed into a dataclass whose fields are arrays and numbers. Its bytes are a `.npz` file, a field an entry."""

    def to_bytes(self) -> bytes:
        buffer = io.BytesIO()
        np.savez_compressed(buffer, **{name: value for name, value in vars(self).items() if value is not None})
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        with np.load(io.BytesIO(data), allow_pickle=False) as entries:
            return cls(**{name: array if array.ndim else array.item() for name, array in entries.items()})
