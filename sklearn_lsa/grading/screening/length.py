"""Flag essays whose length is outside what the grader has seen."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from sklearn_lsa.grading.essays import Essays
from sklearn_lsa.grading.frequencies import WordFrequencies
from sklearn_lsa.grading.screening.stretches import Finding

_LONGEST_FACTOR = 1.5
_SHORTEST_FACTOR = 0.4


@dataclass
class LengthCheck:
    """Compare an essay's number of words with the scored essays'."""

    def fit(self, essays: Essays, frequencies: WordFrequencies) -> Self:
        """Learn the limits. The screen applies the lower one to the counted words."""
        n_words = essays.per_essay()
        self.max_words_ = float(_LONGEST_FACTOR * n_words.max())
        self.min_words_ = float(_SHORTEST_FACTOR * n_words[n_words > 0].min())
        return self

    def transform(self, essays: Essays, frequencies: WordFrequencies) -> Finding:
        """Flag, and leave nothing out."""
        none = np.zeros(len(essays.sentences), bool)
        return Finding(none, essays.per_essay() > self.max_words_)
