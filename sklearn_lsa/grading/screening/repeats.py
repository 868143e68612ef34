"""Find the stretches in which an essay says again what it has said."""

from dataclasses import dataclass
from typing import Self

from sklearn_lsa.grading.essays import Essays
from sklearn_lsa.grading.frequencies import WordFrequencies, is_first
from sklearn_lsa.grading.screening.stretches import (
    Finding,
    find_stretches,
    share_of_words,
)
from sklearn_lsa.text.ngrams import hash_ngrams


@dataclass
class RepeatCheck:
    """Compare each sentence's bigrams with those before it."""

    #: A stretch is a repeat when more than this share of its bigrams were used before,
    #: with ``cost`` bigrams to spare.
    min_used_share: float = 0.5
    cost: float = 3.0
    #: Whether words are compared by their stems, so that inflection hides no repeat.
    by_stems: bool = True
    #: A sentence with a new word may be a contrast, so it gives at most this evidence.
    max_evidence_with_new_word: float = 0.7
    #: An essay with more of its words in repeats is flagged.
    max_share: float = 0.25

    def fit(self, essays: Essays, frequencies: WordFrequencies) -> Self:
        """Learn nothing: an essay is compared with itself."""
        return self

    def transform(self, essays: Essays, frequencies: WordFrequencies) -> Finding:
        """Find the repeats."""
        words = (
            essays.stems if self.by_stems else essays.vocabulary_hashes[essays.word_ids]
        )
        ((bigrams, is_bigram),) = hash_ngrams(words, essays.word_essays, [2])
        used_before = is_bigram & ~is_first(bigrams * is_bigram, essays)
        evidence = essays.per_sentence(used_before - self.min_used_share)
        if (evidence > self.max_evidence_with_new_word).any():
            has_new_word = essays.per_sentence(is_first(words, essays)) > 0
            evidence[has_new_word] = evidence[has_new_word].clip(
                max=self.max_evidence_with_new_word
            )
        repeated = find_stretches(essays, evidence, self.cost)
        return Finding(repeated, share_of_words(essays, repeated) > self.max_share)
