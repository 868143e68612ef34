"""Compare essays by their wording: character n-grams, and skip-grams of word stems.

Character n-grams survive misspelling and inflection, and need no word boundaries.
Skip-grams catch a point that is made in another order.
"""

from collections.abc import Iterator
from functools import partial, reduce
from operator import iadd

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import gen_batches

from sklearn_lsa.grading.essays import TokenizedEssays
from sklearn_lsa.grading.ngram_index import (
    Indices,
    NgramIndex,
    essays_in,
    find_hashes,
    sorted_distinct,
    with_essay,
)
from sklearn_lsa.rating_scale import Scores
from sklearn_lsa.text.batches import batch_by_size
from sklearn_lsa.text.ngrams import Hashes, character_tokens, hash_ngrams
from sklearn_lsa.text.words import normalize
from sklearn_lsa.threads import thread_map

# Sizes 3 and 5 would double the time, and add no accuracy.
_NGRAM_SIZES = (1, 2, 4)
_STEM_LETTERS = 4
_MAX_SKIP = 3
# The n-grams of this much text fit in the processor's cache.
_CACHED_CHARACTERS = 40_000
# A dense product is quicker for n-grams in more than this share of the essays.
_DENSE_SHARE = 0.06
_DENSE_ROWS = 2048
_MAX_BYTE = 255


def index_wording(essays: TokenizedEssays) -> NgramIndex:
    """Index the character n-grams and the skip-grams of essays together."""
    texts = [f" {normalize(text)} " for text in essays.texts]
    batches = list(batch_by_size(map(len, texts), _CACHED_CHARACTERS))
    keys = thread_map(partial(_character_ngrams, texts), batches)
    return NgramIndex(np.concatenate([*keys, *_skip_grams(essays)]), essays.n_essays)


def _character_ngrams(texts: list[str], rows: slice) -> Hashes:
    tokens, owners = character_tokens(texts[rows])
    owners += rows.start
    ngrams = hash_ngrams(tokens, owners, _NGRAM_SIZES)
    keys = [with_essay(hashes, owners)[whole] for hashes, whole in ngrams]
    return sorted_distinct(np.concatenate(keys))


def _skip_grams(essays: TokenizedEssays) -> Iterator[Hashes]:
    # NumPy cuts and pads the words. A blank at the end mixes in the last letter.
    width = _STEM_LETTERS + 1
    letters = np.array(essays.vocabulary, f"U{_STEM_LETTERS}").astype(f"U{width}")
    tokens = letters.view(np.uint32).astype(np.uint64)
    ((hashes, _),) = hash_ngrams(tokens, tokens, [width])
    stems = hashes[width - 1 :: width][essays.word_ids]
    owners = essays.word_essays
    for gap in range(1, _MAX_SKIP + 1):
        # A sum forgets the order of the two words.
        keys = with_essay(stems[gap:] + stems[:-gap], owners[gap:])
        yield keys[owners[gap:] == owners[:-gap]]


class WordingKernel:
    """The squared cosine between essays' sets of n-grams and the scored essays'."""

    def __init__(self, scored: NgramIndex) -> None:
        is_common = scored.counts > _DENSE_SHARE * scored.postings.shape[1]
        self.common_hashes = scored.hashes[is_common]
        self.common = scored.postings[is_common].toarray().view(bool)
        self.rare_hashes = scored.hashes[~is_common]
        self.rare = scored.postings[~is_common]
        self.sizes = scored.sizes()

    def __call__(self, essays: NgramIndex) -> Scores:
        """Return a row for each essay and a column for each scored essay."""
        shared = np.square(self.count_shared(essays), dtype=float)
        shared /= essays.sizes()[:, np.newaxis]
        shared /= self.sizes
        return shared

    def count_shared(self, essays: NgramIndex) -> NDArray[np.number]:
        """Count shared n-grams: whole numbers, so exact however essays are batched."""
        rows, common = find_hashes(self.common_hashes, essays.hashes)
        others = np.delete(np.arange(len(essays.hashes)), rows)
        rare_rows, rare = find_hashes(self.rare_hashes, essays.hashes[others])
        if essays.postings.shape[1] == 1:
            return self._count_for_one(common, rare)[np.newaxis]

        def count(part: slice | None) -> NDArray[np.float32]:
            if part is None:
                left = essays.postings[others[rare_rows]].T.tocsr().astype(np.float32)
                return (left @ self.rare[rare].astype(np.float32)).toarray()
            left = essays.postings[rows[part]].toarray().astype(np.float32)
            right = self.common[common[part]]
            # Scored essays against themselves make a cheaper, symmetric product.
            is_same = right.shape == left.shape and np.array_equal(right, left)
            return left.T @ (left if is_same else right.astype(np.float32))

        parts = [None, *gen_batches(max(len(rows), 1), _DENSE_ROWS)]
        return reduce(iadd, thread_map(count, parts))

    def _count_for_one(self, common: Indices, rare: Indices) -> Indices:
        counts = np.bincount(essays_in(self.rare, rare), minlength=len(self.sizes))
        # Sums that fit in a byte are several times as quick.
        for start in range(0, len(common), _MAX_BYTE):
            rows = self.common.take(common[start : start + _MAX_BYTE], axis=0)
            counts += rows.view(np.uint8).sum(axis=0, dtype=np.uint8)
        return counts
