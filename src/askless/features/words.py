"""The main directions of a pool's words. Importing this loads scikit-learn."""

from __future__ import annotations

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from askless.tables.cells import UNSPACED

DIMENSIONS = 100  # What scikit-learn's TruncatedSVD recommends for this analysis. benchmarks/text.py measures it.
_MAX_TERMS = 50_000  # Bounds the time and the memory of a fit. A round figure, not tuned.
_POWER_ITERATIONS = 4  # What randomized_svd takes by itself when many directions are wanted; its other choice is 7.
_NEGLIGIBLE = 1e-4  # Well above the rounding of float32.
# A mark such as ! is a word, but a comma or a full stop is none. \w would cut Indian scripts at their vowel signs.
WORD = rf"[^\s!-/:-@\[-`{{-¿\u2000-\u303f\U0001f000-\U0001faff{UNSPACED}]+|[^\s.,]"


class Topics:
    """Latent semantic analysis (Deerwester and others, 1990) of words and pairs of words, with TF-IDF weights.

    Attributes:
        size: How many directions were found, which may be none.
    """

    def __init__(self, documents: list[str], seed: int) -> None:
        # A term of one row says nothing about any other, but a small table has little else.
        min_rows = 2 if len(documents) > DIMENSIONS else 1
        self._terms = TfidfVectorizer(
            token_pattern=WORD,
            ngram_range=(1, 2),
            binary=True,
            min_df=min_rows,
            max_features=_MAX_TERMS,
            dtype=np.float32,
        )
        try:
            weighted = self._terms.fit_transform(documents)
        except ValueError:  # No term is in enough rows.
            self.size = 0
            return
        _, singular_values, components = randomized_svd(
            weighted, DIMENSIONS, n_iter=_POWER_ITERATIONS, random_state=seed
        )
        directions = components[singular_values > _NEGLIGIBLE * singular_values[0]].T
        # Where texts follow a template, one direction can be the same in all of them but for rounding.
        varying = np.ptp(weighted @ directions, axis=0) > _NEGLIGIBLE
        self._directions = np.ascontiguousarray(directions[:, varying])
        self.size = self._directions.shape[1]

    def transform(self, documents: list[str]) -> np.ndarray:
        """Documents by directions, each row at unit length."""
        return normalize(self._terms.transform(documents) @ self._directions)
