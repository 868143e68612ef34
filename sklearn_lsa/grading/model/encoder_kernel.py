"""The similarity of essays by a pretrained encoder's vectors and their length."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn.metrics.pairwise import rbf_kernel

from sklearn_lsa.grading.features.surface import LENGTH_MEASURES, comma_rates
from sklearn_lsa.grading.features.transformer import EssayFeatures
from sklearn_lsa.grading.model.kernel import Standardizer
from sklearn_lsa.rating_scale import Scores


@dataclass(eq=False)
class EncoderKernel:
    """A Gaussian kernel on standardised vectors, plus a linear one on length."""

    alpha: float = 1.0
    weight: float = 4.0
    gamma: float = 0.15

    def fit(self, landmarks: EssayFeatures) -> Self:
        """Keep what is needed of the landmark essays."""
        encoded = landmarks.essays.encoded
        rates, _ = comma_rates(landmarks.essays.text)
        design = (rates - rates.mean())[:, np.newaxis]
        self.comma_slopes = np.linalg.lstsq(design, encoded, rcond=None)[0][0]
        self.scaler = Standardizer(encoded)
        self.length_scaler = Standardizer(landmarks.table(LENGTH_MEASURES))
        self.vectors, self.lengths = self._standardize(landmarks)
        return self

    def __call__(self, features: EssayFeatures) -> Scores:
        """Return a row for each essay and a column for each landmark."""
        vectors, lengths = self._standardize(features)
        language = rbf_kernel(vectors, self.vectors, self.gamma / vectors.shape[1])
        return self.weight * language + lengths @ self.lengths.T

    def _standardize(self, features: EssayFeatures) -> tuple[Scores, Scores]:
        lengths = self.length_scaler(features.table(LENGTH_MEASURES))
        # Better essays have more commas, so strewing them about would earn points.
        _, excess = comma_rates(features.essays.text)
        vectors = features.essays.encoded - np.outer(excess, self.comma_slopes)
        return self.scaler(vectors), lengths
