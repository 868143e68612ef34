"""Find the stretches in which an essay says again what it has said."""

from dataclasses import dataclass
from typing import Self

from sklearn_lsa.grading.essays import Essays
from sklearn_lsa.grading.frequencies import WordFrequencies
from sklearn_lsa.grading.screening.stretches import (
    Finding,
    find_stretches,
    share_of_words,
)


@dataclass
class RepeatCheck:
    """Compare each sentence's bigrams with those before it."""

    #: A stretch is a repeat when more than this share of its bigrams were used before,
    #: with ``cost`` bigrams to spare.
    min_used_share: float = 0.5
    cost: float = 3.0
    #: An essay with more of its words in repeats is flagged.
    max_share: float = 0.25

    def fit(self, essays: Essays, frequencies: WordFrequencies) -> Self:
        """Learn nothing: an essay is compared with itself."""
        return self

    def transform(self, essays: Essays, frequencies: WordFrequencies) -> Finding:
        """Find the repeats."""
        used_before = frequencies.is_bigram & ~frequencies.new_bigram
        evidence = essays.per_sentence(used_before - self.min_used_share)
        repeated = find_stretches(essays, evidence, self.cost)
        return Finding(repeated, share_of_words(essays, repeated) > self.max_share)
