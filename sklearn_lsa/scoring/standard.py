"""The standard essay: the direction in the space that best tells good from weak."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import safe_sparse_dot

from sklearn_lsa.arrays import Indices, Scores
from sklearn_lsa.cosines import divide_rows

# The ridge penalties to try, relative to the mean variance that a dimension holds.
_PENALTIES = np.logspace(-1.5, 2, 8)
# Length gets this many times the spread of the widest dimension, so that it is hardly
# penalised, and the direction has only the rest of a score to explain.
_LENGTH_SPREAD = 3
_ROUNDING_ERROR = 1e-9


class StandardEssay:
    """A ridge regression of the score on an essay's direction and its length.

    ``RidgeCV`` does the same by an SVD, which would double the time of a whole fit.
    """

    def __init__(self, uses_length: bool = True) -> None:
        self.uses_length = uses_length

    def fit_predict(
        self,
        vectors: Any,
        lengths: Scores,
        scores: Scores,
        weights: Scores,
        copies: Indices,
    ) -> Scores:
        """Fit, and predict each essay without its own score or those of its copies.

        ``copies`` has the same number for essays with the same vector.
        """
        _, first, copies = np.unique(copies, return_index=True, return_inverse=True)
        totals = np.bincount(copies, weights)
        y, shares = (
            np.bincount(copies, weights * scores) / totals,
            totals / totals.sum(),
        )
        directions, roots = (
            divide_rows(vectors[first], lengths[first]),
            np.sqrt(lengths[first]),
        )
        variances = (shares @ directions**2 - (shares @ directions) ** 2).clip(0)
        spread = np.sqrt(shares @ (roots - shares @ roots) ** 2)
        varies = self.uses_length and spread > _ROUNDING_ERROR * roots.max()
        self.length_scale = (
            _LENGTH_SPREAD * variances.max() ** 0.5 / spread if varies else 0.0
        )
        X = self._design(vectors[first], lengths[first])
        penalties = _PENALTIES * max(variances.sum() / min(X.shape), _ROUNDING_ERROR)

        # Rows are scaled by their weights. ``fitted`` has a column for each penalty.
        scale, centred = np.sqrt(shares), y - shares @ y
        basis, values = _principal_components(X, shares)
        shrinkage = 1 / (values[:, np.newaxis] + penalties)
        fitted = basis @ (shrinkage * (scale * centred @ basis)[:, np.newaxis])
        residuals = (scale * centred)[:, np.newaxis] - fitted
        errors = residuals / (1 - shares[:, np.newaxis] - basis**2 @ shrinkage).clip(
            1e-12
        )
        best = np.square(errors).sum(axis=0).argmin()
        self.coef = (scale * residuals[:, best] / penalties[best]) @ X
        self.intercept = shares @ (y - X @ self.coef)
        return (y - errors[:, best] / scale)[copies]

    def predict(self, vectors: Any, lengths: Scores) -> Scores:
        """Return the score that each essay's direction and length predict."""
        return self._design(vectors, lengths) @ self.coef + self.intercept

    def _design(self, vectors: Any, lengths: Scores) -> Any:
        blocks = [
            divide_rows(vectors, lengths),
            self.length_scale * np.sqrt(lengths)[:, np.newaxis],
        ]
        return (
            sparse.csr_array(sparse.hstack(blocks))
            if sparse.issparse(vectors)
            else np.hstack(blocks)
        )


def _principal_components(X: Any, shares: Scores) -> tuple[Scores, Scores]:
    """Return the centred, scaled rows in their principal axes, and the variances."""
    scale = np.sqrt(shares)[:, np.newaxis]
    if X.shape[1] < X.shape[0]:
        rows = scale * ((X.toarray() if sparse.issparse(X) else X) - shares @ X)
        values, axes = np.linalg.eigh(rows.T @ rows)
        return rows @ axes, values.clip(0)
    gram = safe_sparse_dot(X, X.T, dense_output=True)
    gram -= shares @ gram
    gram -= (gram @ shares)[:, np.newaxis]
    values, basis = np.linalg.eigh(scale * gram * scale.T)
    return basis * np.sqrt(values.clip(0)), values.clip(0)
