"""N-grams of about the same number of words in any script, to match copied text."""

import numpy as np

from sklearn_lsa.arrays import Mask
from sklearn_lsa.grading.essays import Essays
from sklearn_lsa.text.ngram_index import NgramIndex, with_text

# A script without spaces is read as characters and pairs, about this many to a word.
_TOKENS_PER_UNSPACED_WORD = 3
# The pairs overlap, so that together the tokens are far longer than their sentence.
_MIN_UNSPACED_LENGTH_RATIO = 1.5


class WordNgrams:
    """The n-gram of ``n`` words that ends at each token of some essays."""

    def __init__(self, essays: Essays, n: int) -> None:
        self.essays, self.n = essays, n
        characters = np.fromiter(map(len, essays.sentences), np.intp)
        letters = essays.per_sentence(essays.word_lengths)
        unspaced = letters > _MIN_UNSPACED_LENGTH_RATIO * characters
        self.hashes, self.whole = essays.ngrams(n)
        self.tokens_per_word = np.where(unspaced, _TOKENS_PER_UNSPACED_WORD, 1)[
            essays.word_sentences
        ]
        if unspaced.any():
            tokens = unspaced[essays.word_sentences]
            hashes, whole = essays.ngrams(n * _TOKENS_PER_UNSPACED_WORD)
            self.hashes = np.where(tokens, hashes, self.hashes)
            self.whole = np.where(tokens, whole, self.whole)

    def index(self) -> NgramIndex:
        """Index which essays contain each n-gram."""
        keys = with_text(self.hashes, self.essays.word_essays)
        return NgramIndex.from_keys(keys[self.whole], self.essays.n_essays)

    def cover(self, chosen: Mask) -> Mask:
        """Mark the tokens that lie in any of the chosen n-grams."""
        stops = np.flatnonzero(chosen & self.whole) + 1
        starts = stops - self.n * self.tokens_per_word[stops - 1]
        size = len(chosen) + 1
        steps = np.bincount(starts, minlength=size) - np.bincount(stops, minlength=size)
        return np.cumsum(steps[:-1]) > 0
