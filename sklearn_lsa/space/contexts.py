"""Describe each word by the words near it, which suits the meanings of single words."""

import numpy as np
from scipy import sparse

from sklearn_lsa.text.counter import WordCounter
from sklearn_lsa.text.languages import stop_words_of
from sklearn_lsa.text.sequences import WordSequences

# A rarer word is a poor context, since it is seen beside few others.
_MIN_CONTEXT_USES = 5
# This power smooths the counts, since PMI overrates rare contexts (Levy et al. 2015).
_CONTEXT_SMOOTHING = 0.75
# Columns are scaled by uses / (uses + this), so that rare words shape the SVD less.
_HALF_WEIGHT_USES = 10


def context_weights(
    found: WordSequences, counter: WordCounter, window: int
) -> sparse.csr_array:
    """Return the positive pointwise mutual information of contexts (rows) and words.

    A pair of words in one text counts less the further apart they are.
    """
    vocabulary = counter.vocabulary_
    columns = np.array([vocabulary.get(word, -1) for word in found.words], np.int32)
    ids, n = columns[found.ids], len(vocabulary)
    ids, texts = ids[ids >= 0], found.owners()[ids >= 0]
    counts = sparse.csr_array((n, n), dtype=np.float32)
    for gap in range(1, window + 1):
        is_pair = texts[gap:] == texts[:-gap]
        weights = np.full(is_pair.sum(), window + 1 - gap, np.float32)
        counts += sparse.csr_array(
            (weights, (ids[gap:][is_pair], ids[:-gap][is_pair])), (n, n)
        )
    uses = np.bincount(ids, minlength=n)
    is_context = uses >= min(_MIN_CONTEXT_USES, uses.max())
    if counter.language and counter.stop_words is None:
        is_context[
            counter.transform([" ".join(stop_words_of(counter.language))]).indices
        ] = False
    counts = (counts + counts.T)[is_context]
    by_word, by_context = counts.sum(axis=0), counts.sum(axis=1) ** _CONTEXT_SMOOTHING
    expected = by_word[counts.indices] * by_context.repeat(np.diff(counts.indptr))
    counts.data = np.log(counts.data * by_context.sum() / expected).clip(min=0)
    counts.data *= (uses / (uses + _HALF_WEIGHT_USES))[counts.indices]
    counts.eliminate_zeros()
    if not counts.nnz:
        raise ValueError(
            "The texts are too short for window. Use more text, or leave it out."
        )
    return counts
