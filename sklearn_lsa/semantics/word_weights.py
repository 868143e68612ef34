"""Weighted words for exact matching, with a vocabulary that grows."""

from typing import Any

import numpy as np
from scipy import sparse

from sklearn_lsa.space.cosines import unit_rows
from sklearn_lsa.space.vectorizer import LSAVectorizer
from sklearn_lsa.space.weighting import LogEntropyTransformer
from sklearn_lsa.text.counter import WordCounter
from sklearn_lsa.text.tally import read_words


class WordWeights:
    """Log-entropy weights of every word of some documents, in the space or not.

    Names and rare terms, which a space blurs or lacks, are what users search for.
    """

    def __init__(self, vectorizer: Any, documents: list[str]) -> None:
        is_lsa = isinstance(vectorizer, LSAVectorizer)
        counter = vectorizer.counter_ if is_lsa else WordCounter()
        self.tokenizer = counter.tokenizer
        self.stop_words = set(counter._stop_words())
        found = read_words(documents, self.tokenizer)
        self.columns: dict[str, int] = {}
        self.weights = np.empty(0)
        self._learn(found.words)
        if self.columns:
            # This formula leaves some weight to a word that all documents share.
            weighting = LogEntropyTransformer("gensim").fit(found.counts(self.columns))
            self.weights = weighting.global_weights_

    def directions(self, texts: list[str], *, learn: bool = False) -> sparse.csr_array:
        """Return float32 unit rows; ``learn`` gives new words a column first."""
        found = read_words(texts, self.tokenizer)
        if learn:
            self._learn(found.words)
        rows = found.counts(self.columns).astype(np.float32)
        rows.data = np.log1p(rows.data) * self.weights[rows.indices].astype(np.float32)
        return unit_rows(rows)

    def _learn(self, words: list[str]) -> None:
        """Add words at weight 1, that of a word found in a single document."""
        for word in words:
            if word not in self.stop_words:
                self.columns.setdefault(word, len(self.columns))
        n_new = len(self.columns) - len(self.weights)
        self.weights = np.concatenate([self.weights, np.ones(n_new)])
