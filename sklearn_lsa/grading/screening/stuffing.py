"""Flag essays that have long words dropped in between the writer's own."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from sklearn_lsa.arrays import Scores
from sklearn_lsa.grading.essays import Essays
from sklearn_lsa.grading.frequencies import WordFrequencies
from sklearn_lsa.grading.screening.stretches import Finding, learn_limit

# The share of real essays that may pass the limit, and the least limit, in standard
# deviations.
_TAIL_SHARE = 0.005
_FLOOR = 2.5


@dataclass
class StuffingCheck:
    """Count the words that split a known bigram, and fit with neither of its words."""

    def fit(self, essays: Essays, frequencies: WordFrequencies) -> Self:
        """Learn how often honest writers have such words."""
        self.rate_ = float(frequencies.is_intruder.mean())
        self.limit_ = learn_limit(
            self._excess(essays, frequencies), _TAIL_SHARE, _FLOOR
        )
        return self

    def transform(self, essays: Essays, frequencies: WordFrequencies) -> Finding:
        """Flag, and leave nothing out."""
        none = np.zeros(len(essays.sentences), bool)
        return Finding(none, self._excess(essays, frequencies) > self.limit_)

    def _excess(self, essays: Essays, frequencies: WordFrequencies) -> Scores:
        expected = self.rate_ * essays.per_essay()
        return (essays.per_essay(frequencies.is_intruder) - expected) / np.sqrt(
            expected + 1
        )
