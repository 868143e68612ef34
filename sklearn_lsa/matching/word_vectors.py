"""Give words vectors: of their letters, and of their meaning."""

from collections.abc import Collection
from itertools import repeat
from operator import add
from typing import Any

import numpy as np
from scipy import sparse

from sklearn_lsa.embedding import unit_vectors
from sklearn_lsa.text.sequences import TokenizedTexts, WordSequences

# Anything longer is matched whole, so that it costs one column.
_MAX_NGRAM_LETTERS = 40


class NgramColumns(dict[str, int]):
    """The column of each character n-gram. A new one gets the next column."""

    def __missing__(self, ngram: str) -> int:
        self[ngram] = column = len(self)
        return column


def spell(words: list[str], columns: dict[str, int]) -> sparse.csr_array:
    """Give each word a unit vector of its character 3-grams and 4-grams.

    N-grams that a plain dict of ``columns`` lacks are left out.
    """
    ngrams: list[str] = []
    bounds = [0]
    for word in words:
        ngrams += _ngrams(word)
        bounds.append(len(ngrams))
    if isinstance(columns, NgramColumns):
        indices = np.fromiter(map(columns.__getitem__, ngrams), np.int32)
    else:
        indices = np.fromiter(map(columns.get, ngrams, repeat(-1)), np.int32)
    sizes = np.diff(bounds)
    values = np.repeat(sizes**-0.5, sizes) * (indices >= 0)
    cells = values, indices.clip(0), np.array(bounds, np.int32)
    return sparse.csr_array(cells, shape=(len(words), len(columns)))


def one_each(words: list[str]) -> WordSequences:
    """Make each word a text of its own."""
    positions = np.arange(len(words) + 1)
    return WordSequences(words, positions[:-1].astype(np.int32), positions)


def word_vectors(vectorizer: Any, words: list[str]) -> Any:
    """Return the vectorizer's unit vector of each word, without splitting it again."""
    if vectorizer is None:
        return np.zeros((len(words), 0))
    return unit_vectors(vectorizer, TokenizedTexts(words, one_each(words)))


def _ngrams(word: str) -> Collection[str]:
    # 1000 is not nearly 10000, nor CO nearly CO2.
    has_digit = not word.isalpha() and any(map(str.isdigit, word))
    if has_digit or not 1 < len(word) <= _MAX_NGRAM_LETTERS:
        return [f"<{word}>"]
    # Only the start is marked, because endings are what inflection changes most.
    marked = "<" + word
    triples = list(map(add, map(add, marked, word), word[1:]))
    return dict.fromkeys([*triples, *map(add, triples, word[2:])])
