"""Rows that lack their picture. Their zeros are unlike any picture's vector, and a model may be wrongly sure."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from askless.features import TableEncoder
from askless.features.kinds.picture import PictureColumn
from askless.study.pool.features import Features

_PRIOR_ROWS = 4  # With no labelled row like them, the model keeps a quarter of its say. Set by hand.


@dataclass(frozen=True, eq=False)
class Pictureless:
    """Draws the probabilities of rows with no usable picture toward equal ones.

    Attributes:
        is_of_picture: Which features come from pictures.
        trust: The weight of the model's probabilities. It is 0 if the study has nothing but pictures, and otherwise
            grows with the labelled rows that have no picture, from which the model learns what the other columns say.
    """

    is_of_picture: np.ndarray
    trust: float

    @classmethod
    def of(cls, features: Features, labelled: np.ndarray) -> Pictureless | None:
        """None for a study that does not learn from pictures."""
        encoder = features.encoder
        if not isinstance(encoder, TableEncoder):
            return None
        is_of_picture = np.array([isinstance(column, PictureColumn) for column in encoder.columns_])[encoder.origins_]
        if not is_of_picture.any():
            return None
        if is_of_picture.all():
            return cls(is_of_picture, 0.0)
        seen = np.sum(_lack_pictures(features.at(labelled), is_of_picture))
        return cls(is_of_picture, float((seen + 1) / (seen + _PRIOR_ROWS)))

    def tempered(self, probabilities: np.ndarray, features: np.ndarray) -> np.ndarray:
        doubted = self.trust * probabilities + (1 - self.trust) / probabilities.shape[1]
        return np.where(_lack_pictures(features, self.is_of_picture)[:, None], doubted, probabilities)


def _lack_pictures(features: np.ndarray, is_of_picture: np.ndarray) -> np.ndarray:
    return np.count_nonzero(features[:, is_of_picture], axis=1) == 0
