"""Find near copies: pairs of texts that share much of their distinctive wording."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from sklearn_lsa.arrays import Hashes, Indices
from sklearn_lsa.text.ngram_index import NgramCounts, NgramIndex, shorten, with_text

#: The share of its n-grams that a near copy has from one other text.
MIN_COPY_SHARE = 0.35
# A passage in this many texts, none a near copy of another, is no one writer's own.
_MIN_PASSAGE_DF = 3
# One other n-gram in about 2 to this power matches some fingerprint by chance.
_SPARE_BITS = 8


def near_copies(
    index: NgramIndex, max_df: int = 9, min_shared: int = 7
) -> sparse.coo_array:
    """Give each text a row, with an entry for each text that it is a near copy of.

    An n-gram in over ``max_df`` texts is the task's own wording. Leaving those out also
    keeps the work linear. Short texts share under ``min_shared`` n-grams by chance.
    """
    shared = index.postings[(index.counts > 1) & (index.counts <= max_df)]
    pairs = sparse.coo_array(shared.T @ shared)
    needed = np.maximum(MIN_COPY_SHARE * index.sizes(), min_shared)
    pairs.data *= (pairs.data >= needed[pairs.row]) & (pairs.row != pairs.col)
    pairs.eliminate_zeros()
    return pairs


def originals(index: NgramIndex) -> Indices:
    """Choose the first text of each group of near copies, such as drafts."""
    groups = connected_components(near_copies(index), connection="strong")[1]
    return np.unique(groups, return_index=True)[1]


def shared_passages(index: NgramIndex) -> NgramCounts:
    """Count the n-grams that several writers use, and forget all others."""
    counts = index.postings @ np.isin(range(index.postings.shape[1]), originals(index))
    return NgramCounts(index.hashes, counts, index.n_bits).at_least(_MIN_PASSAGE_DF)


def fingerprint(hashes: Hashes, texts: Indices, n_texts: int) -> NgramIndex:
    """Index a sample of the texts' n-grams by short hashes.

    Several matches show a copy. Millions of phrases have each hash, so it cannot be
    turned back into words.
    """
    n_bits = len(hashes).bit_length() + _SPARE_BITS
    return NgramIndex.from_keys(
        with_text(shorten(hashes, n_bits), texts), n_texts, n_bits
    )
