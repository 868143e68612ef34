"""The scored essays nearest to an essay, and their mean score."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.utils.extmath import row_norms, safe_sparse_dot

from sklearn_lsa.arrays import Scores
from sklearn_lsa.cosines import (
    cutoff_for_largest,
    divide_rows,
    largest,
    row_batches,
    unit_rows,
)

# Cosines this close differ by rounding alone.
_COSINE_TOLERANCE = 1e-9
_MAX_MOMENT_DIMENSIONS = 1024


class ScoredEssays:
    """Float64 vectors, dense or CSR, with their scores."""

    #: What each essay's vote is multiplied by; None for 1.
    weights: Scores | None = None

    def __init__(
        self, vectors: Any, scores: Scores, weights: Scores | None = None
    ) -> None:
        self.weights = weights
        self.lengths = row_norms(vectors)
        # Unit vectors. Pickles of 0.1.0 fix these attributes' names.
        self.directions = divide_rows(vectors, self.lengths)
        self.scores = scores
        # Sparse or wide vectors would make the second moments too large to keep.
        is_narrow = (
            not sparse.issparse(vectors) and vectors.shape[1] <= _MAX_MOMENT_DIMENSIONS
        )
        self.moments = vectors.T @ vectors if is_narrow else None

    def nearest(self, vectors: Any, n: int) -> tuple[Scores, NDArray[np.intp]]:
        """Return the cosines, best first, and rows of the ``n`` nearest essays."""
        found = []
        for _, cosines in self._cosines(unit_rows(vectors)):
            rows = largest(cosines, n)
            found.append((np.take_along_axis(cosines, rows, axis=1), rows))
        cosines, rows = map(np.concatenate, zip(*found, strict=True))
        return np.clip(cosines, -1, 1), rows

    def quality(self, vectors: Any, n: int) -> Scores:
        """Average the ``n`` nearest scores by cosine; NaN where none is positive."""
        first, copies = _distinct_rows(vectors)
        found = self._cosines(unit_rows(vectors[first]))
        means = [self._mean_score(cosines, n) for _, cosines in found]
        return np.concatenate(means)[copies]

    def held_out_quality(
        self, chosen: NDArray[np.intp], n: int
    ) -> tuple[Scores, NDArray[np.intp], NDArray[np.intp]]:
        """Find the chosen scored essays' quality without themselves or their copies.

        Also returns how many times each essay occurs, and the row of its first copy.
        """
        first, repeats = _distinct_rows(
            divide_rows(self.directions[chosen], 1 / self.lengths[chosen])
        )
        chosen = chosen[first]
        quality, copies, firsts = [], [], chosen.copy()
        # The product of an array with itself is symmetric, which saves NumPy work.
        is_all = np.array_equal(chosen, np.arange(len(self.scores)))
        directions = self.directions if is_all else self.directions[chosen]
        for start, cosines in self._cosines(directions):
            rows, others = _nonzero(cosines > 1 - _COSINE_TOLERANCE)
            is_copy = np.isclose(
                self.lengths[chosen[start + rows]], self.lengths[others], atol=0
            )
            cosines[rows[is_copy], others[is_copy]] = -1
            quality.append(self._mean_score(cosines, n))
            copies.append(np.bincount(rows[is_copy], minlength=len(cosines)))
            np.minimum.at(firsts, start + rows[is_copy], others[is_copy])
        return (
            np.concatenate(quality)[repeats],
            np.concatenate(copies)[repeats],
            firsts[repeats],
        )

    def weighted_lengths(
        self, vectors: Any, self_weight: Scores | None = None
    ) -> Scores:
        """Return ``sqrt(|C x|)``, with ``C`` the mean of the scored essays' ``x xᵀ``.

        A training essay is part of ``C``, which a new essay is not. To compare them
        fairly, ``self_weight`` says how many copies of each row to leave out of it.
        """
        own = np.zeros(vectors.shape[0]) if self_weight is None else self_weight
        own_terms = own * row_norms(vectors, squared=True)
        width = (
            max(self.directions.shape) if self.moments is None else len(self.moments)
        )
        norms = []
        for rows in row_batches(vectors.shape[0], width):
            batch = (
                vectors[rows].toarray() if sparse.issparse(vectors) else vectors[rows]
            )
            if self.moments is None:
                weighted = batch @ self.directions.T * self.lengths**2 @ self.directions
            else:
                weighted = batch @ self.moments
            norms.append(row_norms(weighted - own_terms[rows, np.newaxis] * batch))
        return np.sqrt(np.concatenate(norms) / np.maximum(len(self.scores) - own, 1))

    def _cosines(self, directions: Any) -> Iterator[tuple[int, Scores]]:
        for rows in row_batches(directions.shape[0], len(self.scores)):
            batch = directions[rows]
            yield (
                rows.start,
                safe_sparse_dot(batch, self.directions.T, dense_output=True),
            )

    def _mean_score(self, cosines: Scores, n: int) -> Scores:
        n_essays, n = len(cosines), min(n, len(self.scores))
        floor = cutoff_for_largest(cosines, n) - _COSINE_TOLERANCE
        rows, others = _nonzero(cosines > floor.clip(min=_COSINE_TOLERANCE))
        weights = cosines[rows, others]
        # Packing each row's few candidates to the left is quicker than sorting them.
        ranks = np.arange(len(rows)) - rows.searchsorted(np.arange(n_essays))[rows]
        packed = np.zeros((n_essays, max(n, ranks.max(initial=0) + 1)))
        packed[rows, ranks] = weights
        last = np.partition(packed, -n)[:, -n]
        near = weights > last[rows] - _COSINE_TOLERANCE
        rows, others, weights = rows[near], others[near], weights[near]

        # Essays tied for the last place share it, so row order never matters.
        tied = weights <= last[rows] + _COSINE_TOLERANCE
        places = n - np.bincount(rows[~tied], minlength=n_essays)
        n_tied = np.bincount(rows[tied], minlength=n_essays)
        weights[tied] *= places[rows[tied]] / n_tied[rows[tied]]
        if self.weights is not None:
            weights *= self.weights[others]

        total = np.bincount(rows, weights, n_essays)
        points = np.bincount(rows, weights * self.scores[others], n_essays)
        return points / np.where(total > 0, total, np.nan)


def _distinct_rows(vectors: Any) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Return the first of each set of equal rows, and each row's place among those.

    Most short answers are repeats. Only equal rows have equal random projections.
    """
    keys = vectors @ np.random.default_rng(0).standard_normal((vectors.shape[1], 2))
    _, first, places = np.unique(keys @ [1, 1j], return_index=True, return_inverse=True)
    return np.sort(first), first.argsort().argsort()[places]


def _nonzero(mask: NDArray[np.bool_]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Do what ``nonzero`` does, several times as fast."""
    return np.divmod(np.flatnonzero(mask), mask.shape[1])
