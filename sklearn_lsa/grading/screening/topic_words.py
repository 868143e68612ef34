"""Tell from the scored essays alone which words name their topic."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit

from sklearn_lsa.arrays import Hashes, Mask, Scores
from sklearn_lsa.grading.essays import Essays
from sklearn_lsa.grading.frequencies import WordFrequencies
from sklearn_lsa.grading.screening.stretches import is_last
from sklearn_lsa.text.ngrams import hash_strings

# A logistic model of whether a word names the topic. Such a word is in many essays, is
# long, recurs within an essay, and ends sentences more often than it opens them.
_INTERCEPT = -6.3
_PER_LETTER = 0.64
_PER_BURSTINESS = 5.0
_PER_ENDING = 1.5
_PER_OPENING = -1.2
MAX_LETTERS = 9
# A rate is averaged with this many uses at the usual rate, and has this much added.
_PRIOR_USES = 3
_MIN_RATE = 0.1
# Misspellings are looked for of the words in this share of the essays.
_MIN_SPELLED_SHARE = 0.01
_SPELLING_WIDTH = 16
# A word's letters times column i is a hash of the word without its i-th letter.
_MULTIPLIERS = hash_strings(list(map(str, range(_SPELLING_WIDTH))))
_DELETIONS = (np.tril(_MULTIPLIERS, -1) + np.triu(np.roll(_MULTIPLIERS, 1), 1)).T


@dataclass
class TopicWords:
    """The hashes of the scored essays' words, with their odds of naming the topic."""

    #: The model's slope on the logarithm of the share of essays that use a word.
    per_log_share: float = 0.42
    #: A shorter word is too like other words to be known for a misspelling.
    min_spelled_letters: int = 4

    def fit(self, essays: Essays, frequencies: WordFrequencies) -> Self:
        """Weigh each word of the scored essays."""
        used = np.flatnonzero(np.bincount(essays.word_ids))
        used = used[np.argsort(essays.vocabulary_hashes[used])]

        def total(values: np.ndarray | None = None) -> Scores:
            return np.bincount(essays.word_ids, values)[used].astype(float)

        def log_rate(marked: Mask) -> Scores:
            relative = total(marked) / marked.mean() + _PRIOR_USES
            return np.log(relative / (uses + _PRIOR_USES) + _MIN_RATE)

        uses, df, n = total(), total(frequencies.new_word), essays.n_essays
        # The uses that would put a word in as many essays, if they fell at random.
        uses_by_chance = -n * np.log1p(-df / (n + 1))
        ends = is_last(essays.word_sentences)
        self.hashes_ = essays.vocabulary_hashes[used]
        self.log_odds_ = (
            _INTERCEPT
            + _PER_LETTER * (total(essays.word_lengths) / uses).clip(max=MAX_LETTERS)
            + _PER_BURSTINESS * np.log(uses / uses_by_chance)
            + _PER_ENDING * log_rate(ends)
            + _PER_OPENING * log_rate(np.roll(ends, 1))
        )
        common = used[df >= min(_MIN_SPELLED_SHARE * n + 1, df.max())]
        self.spellings_ = np.unique(_deletions(essays, common))
        return self

    def topicality(self, essays: Essays, log_shares: Scores) -> Scores:
        """Tell how surely each word names the topic, if a scored essay has it."""
        rows = self.hashes_.searchsorted(essays.vocabulary_hashes) % len(self.hashes_)
        return expit(
            self.log_odds_[rows][essays.word_ids] + self.per_log_share * log_shares
        )

    def misspelled(self, essays: Essays, unknown: Mask) -> Mask:
        """Mark the ``unknown`` words that are a letter or two from a common one."""
        unknown = unknown & (essays.word_lengths >= self.min_spelled_letters)
        hashes = _deletions(essays, essays.word_ids[unknown])
        nearest = self.spellings_.take(
            self.spellings_.searchsorted(hashes), mode="clip"
        )
        unknown[unknown] = (nearest == hashes).any(axis=1)
        return unknown


def _deletions(essays: Essays, ids: np.ndarray) -> Hashes:
    """Hash each of these words, whole and less each letter in turn, in a row."""
    words = np.array(
        [essays.vocabulary[i] for i in ids.tolist()], f"U{_SPELLING_WIDTH}"
    )
    return words.view(np.uint32).reshape(-1, _SPELLING_WIDTH) @ _DELETIONS
