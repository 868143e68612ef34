"""Tell what the lengths of vectors say of the lengths of their essays."""

from typing import Any

import numpy as np
from sklearn.utils.extmath import row_norms

from sklearn_lsa.arrays import Scores
from sklearn_lsa.rating_scale.inference import rank_correlation

# Sums of word vectors vary in norm by more than this share, and mostly along their
# mean direction. Means of word vectors fail one test or the other.
_MIN_NORM_VARIATION = 0.1
_MIN_NORM_CORRELATION = 0.85


def have_equal_norms(lengths: Scores) -> bool:
    """Tell if all vectors but those of empty essays were normalised."""
    written = lengths[lengths > 0]
    return not written.size or bool(np.ptp(written) <= 1e-5 * written.max())


def essay_lengths(vectors: Any, weights: Scores) -> Scores | None:
    """Estimate each essay's length by its vector's extent along the mean direction.

    That holds for sums of word vectors. Means of them shrink as essays grow, and
    would make marks seem to fall with length, so for those the result is None.
    """
    norms = row_norms(vectors)
    extents = vectors @ (weights / np.where(norms > 0, norms, 1) @ vectors)
    rows = np.flatnonzero(norms * weights)
    varies = rows.size and norms[rows].std() > _MIN_NORM_VARIATION * norms[rows].mean()
    if varies and np.ptp(extents[rows]):
        correlation = rank_correlation(extents[rows], norms[rows])
        if correlation >= _MIN_NORM_CORRELATION:
            return extents.clip(min=0)
    return None
