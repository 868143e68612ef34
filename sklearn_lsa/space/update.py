"""Add passages to a fitted space, without the passages that it was fitted on.

The old passages are stood in for by ``k`` rows with the same Gram matrix within the
space (Zha and Simon 1999). Those rows are reweighted and stacked on the new passages.
The stack's leading subspace is then rotated to match the old axes.
"""

import copy
from contextlib import suppress

import numpy as np
from scipy import linalg, sparse
from sklearn.utils import check_random_state
from sklearn.utils.extmath import row_norms

from sklearn_lsa.space.decomposition import LSASpace, column_moments, copy_estimator
from sklearn_lsa.space.solvers.isolated import cooccurrence_graph, isolated_columns
from sklearn_lsa.space.solvers.lanczos import RANK_TOLERANCE, Floats, largest_eigenpairs
from sklearn_lsa.space.solvers.products import gram_product, multiply
from sklearn_lsa.space.storage import Steps
from sklearn_lsa.space.weighting import entropy_sums
from sklearn_lsa.text.counter import WordCounter
from sklearn_lsa.text.sequences import WordSequences

# The old passages also had some weight in each dropped direction. Counting that as 0
# would favour the old axes, so it is taken as this share of the weakest kept one's.
_FLOOR_SHARE = 0.2


def add_passages(steps: Steps, found: WordSequences) -> Steps:
    """Return updated copies of fitted steps; the given ones may be shared."""
    counter, weighting, space = map(copy_estimator, steps)
    old_words, old_weights = counter.words_, weighting.global_weights_
    counter._set_words(np.sort(np.concatenate([old_words, _new_words(counter, found)])))
    positions = np.searchsorted(counter.words_, old_words)

    counts = found.counts(counter.vocabulary_).astype(np.float64)
    sums = entropy_sums(counts)
    sums[:, positions] += weighting._word_sums
    weighting._fit_sums(sums, weighting._n_passages + counts.shape[0])
    weighted = weighting._weigh(counts)

    used = positions[space.columns_]
    reweighting = np.zeros(len(counter.words_))
    reweighting[positions] = 1 / np.where(old_weights > 0, old_weights, np.inf)
    reweighting *= weighting.global_weights_
    vectors = np.zeros((len(counter.words_), space.n_components_))
    vectors[used] = space.column_vectors_
    vectors *= reweighting[:, np.newaxis]
    moments = column_moments(weighted)
    moments[:, used] += space._moments * [reweighting[used], reweighting[used] ** 2]

    _update_axes(space, vectors, weighted)
    space.columns_, space._moments = np.arange(len(vectors)), moments
    space._set_explained_variance(space.singular_values_, weighting._n_passages)
    weighting.n_features_in_ = space.n_features_in_ = len(vectors)
    return counter, weighting, space


def _new_words(counter: WordCounter, found: WordSequences) -> np.ndarray:
    """Choose among the unknown words, as a fit on the new passages alone would."""
    counts = found.counts()
    frequencies = np.bincount(counts.indices, minlength=len(found.words))
    chooser = copy.copy(counter).set_params(max_features=None)
    kept = []
    with suppress(ValueError):  # raised when no word is frequent enough
        chosen = chooser._choose_words(found.words, frequencies, counts.shape[0])
        kept = [i for i in chosen.tolist() if found.words[i] not in counter.vocabulary_]
    if counter.max_features is not None:
        room = counter.max_features - len(counter.words_)
        kept = sorted(kept, key=lambda i: -frequencies[i])[:room]
    return np.array([found.words[i] for i in kept], dtype=object)


def _update_axes(space: LSASpace, vectors: Floats, weighted: sparse.csr_array) -> None:
    """Solve for the stack of ``old_rows @ vectors.T`` and ``weighted``."""
    k, present = space.n_components_, np.unique(weighted.indices)
    by_word = weighted[:, present].T.tocsr()
    gram = np.diag(space.singular_values_**2) if space._gram is None else space._gram
    dropped = max(space._moments[1].sum() - gram.trace(), 0)
    floor = min(_FLOOR_SHARE * linalg.eigvalsh(gram)[0], dropped)
    old_rows = linalg.cholesky(gram - floor * np.eye(k))
    old_old = old_rows @ (vectors.T @ vectors) @ old_rows.T
    new_old = multiply(weighted, vectors) @ old_rows.T

    def product(block: Floats) -> Floats:
        """Multiply by the stack's transpose and then by the stack."""
        old, new = block[:k], block[k:]
        top = old_old @ old + new_old.T @ new
        bottom = new_old @ old + gram_product(by_word, new)
        return np.vstack([top, bottom], dtype=block.dtype)

    rng, size = check_random_state(space.random_state), k + weighted.shape[0]
    left = largest_eigenpairs(product, lambda n: rng.uniform(-1, 1, (size, n)), k)[1]
    image = product(left := left.astype(np.float64))
    squares = np.einsum("ij,ij->j", left, image)
    if squares.min() <= RANK_TOLERANCE * gram.max():
        raise ValueError(
            f"With these passages, the weights leave fewer than {k} dimensions, as "
            "happens when all passages have the same words. Fit a new space."
        )
    values = np.sqrt(squares)
    rotation = linalg.orthogonal_procrustes(image[:k] / values, old_rows)[0]
    mixture = (left / values) @ rotation
    updated = vectors @ (old_rows.T @ mixture[:k])
    updated[present] += multiply(by_word, mixture[k:])

    # A word that had a vector is connected through the old passages.
    lengths = np.where(vectors.any(axis=1), 1, row_norms(updated, squared=True))
    updated[isolated_columns(cooccurrence_graph(weighted, lengths), lengths)] = 0
    space.column_vectors_ = updated
    space._gram = (rotation.T * (squares + floor)) @ rotation
    space.singular_values_ = np.sqrt(space._gram.diagonal())
