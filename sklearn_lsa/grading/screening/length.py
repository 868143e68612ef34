"""Flag essays whose length is outside what the grader has seen."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from sklearn_lsa.grading.essays import Essays
from sklearn_lsa.grading.frequencies import WordFrequencies
from sklearn_lsa.grading.screening.stretches import Finding

_MARGIN = 1.5


@dataclass
class LengthCheck:
    """Compare an essay's number of words with the longest scored essay's."""

    def fit(self, essays: Essays, frequencies: WordFrequencies) -> Self:
        """Learn the limit."""
        self.max_words_ = float(_MARGIN * essays.per_essay().max())
        return self

    def transform(self, essays: Essays, frequencies: WordFrequencies) -> Finding:
        """Flag, and leave nothing out."""
        none = np.zeros(len(essays.sentences), bool)
        return Finding(none, essays.per_essay() > self.max_words_)
