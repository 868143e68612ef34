"""Describe essays by their wording: character n-grams, and skip-grams of word stems.

Character n-grams survive misspelling and inflection, and need no word boundaries.
Skip-grams catch a point that is made in another order.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy import sparse

from sklearn_lsa.arrays import Hashes
from sklearn_lsa.grading.essays import Essays, essay_batches
from sklearn_lsa.grading.frequencies import WordFrequencies
from sklearn_lsa.text.batches import batch_by_size
from sklearn_lsa.text.ngram_index import (
    NgramIndex,
    find_hashes,
    sorted_distinct,
    with_text,
)
from sklearn_lsa.text.ngrams import character_tokens, hash_ngrams
from sklearn_lsa.text.words import normalize
from sklearn_lsa.threads import thread_map

#: An n-gram of fewer essays than this is their writers' own, and is never kept.
MIN_DF = 3
#: The vocabulary is that of the first essays, up to this many.
MAX_LANDMARKS = 2500
# Sizes 3 and 5 would double the time, and add no accuracy.
_NGRAM_SIZES = (1, 2, 4)
_MAX_SKIP = 3
# The n-grams of this much text fit in the processor's cache.
_CACHED_CHARACTERS = 40_000


class Wording:
    """A CSR column of 0 or 1 for each known n-gram, and a last that counts the rest."""

    def fit_transform(
        self, essays: Essays, frequencies: WordFrequencies
    ) -> sparse.csr_array:
        """Learn the n-grams that several essays share."""
        is_large = essays.n_essays > MAX_LANDMARKS
        index = index_wording(
            essays.take(np.arange(MAX_LANDMARKS)) if is_large else essays
        )
        # No n-gram has the last hash, whose low bits are set.
        self.hashes_ = np.append(index.hashes[index.counts >= MIN_DF], ~np.uint64(0))
        if not is_large:
            return self._columns(index)
        rows = np.arange(essays.n_essays)
        batches = (essays.take(rows[batch]) for batch in essay_batches(essays.texts))
        return sparse.vstack([self._columns(index_wording(b)) for b in batches], "csr")

    def transform(
        self, essays: Essays, frequencies: WordFrequencies
    ) -> sparse.csr_array:
        """Tell which known n-grams each essay has."""
        return self._columns(index_wording(essays))

    def _columns(self, index: NgramIndex) -> sparse.csr_array:
        rows, columns = find_hashes(self.hashes_, index.hashes)
        known = index.postings[rows].T.tocsr()
        ends = known.indptr[1:]
        n_others = index.sizes() - np.diff(known.indptr)
        entries = (
            np.insert(known.data, ends, n_others),
            np.insert(
                columns.astype(np.int32)[known.indices], ends, len(self.hashes_) - 1
            ),
            known.indptr + np.arange(len(ends) + 1, dtype=np.int32),
        )
        return sparse.csr_array(entries, (len(ends), len(self.hashes_)))


def index_wording(essays: Essays) -> NgramIndex:
    """Index the character n-grams and the skip-grams of essays together."""
    texts = [f" {normalize(text)} " for text in essays.texts]
    batches = list(batch_by_size(map(len, texts), _CACHED_CHARACTERS))
    keys = thread_map(partial(_character_ngrams, texts), batches)
    return NgramIndex.from_keys(
        np.concatenate([*keys, *_skip_grams(essays)]), essays.n_essays
    )


def _character_ngrams(texts: list[str], rows: slice) -> Hashes:
    tokens, owners = character_tokens(texts[rows])
    owners += rows.start
    ngrams = hash_ngrams(tokens, owners, _NGRAM_SIZES)
    keys = [with_text(hashes, owners)[whole] for hashes, whole in ngrams]
    return sorted_distinct(np.concatenate(keys))


def _skip_grams(essays: Essays) -> Iterator[Hashes]:
    stems, owners = essays.stems, essays.word_essays
    for gap in range(1, _MAX_SKIP + 1):
        # A sum forgets the order of the two words.
        keys = with_text(stems[gap:] + stems[:-gap], owners[gap:])
        yield keys[owners[gap:] == owners[:-gap]]
