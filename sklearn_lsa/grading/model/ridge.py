"""Kernel ridge regression, with held-out predictions in closed form."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg
from sklearn.utils import gen_batches

from sklearn_lsa.arrays import Indices, Scores

_ROWS_PER_BATCH = 4096
# The weight of an unrated essay, and the share added to a singular system's diagonal.
_TINY = 1e-9


@dataclass(frozen=True)
class RidgeFit:
    """A column for each trait. Predict with ``kernel @ coefficients``."""

    coefficients: Scores
    #: Each essay's prediction without itself; each landmark's without its whole group.
    held_out: Scores
    group_held_out: Scores


def fit_ridge(
    kernel: Scores,
    targets: Scores,
    weights: Scores,
    alpha: float,
    groups: Indices | None = None,
) -> RidgeFit:
    """Regress centred ``targets``, NaN where unrated, on similarities to landmarks.

    The landmarks are the first essays. When that is all of them, this is exact kernel
    ridge; past that it is Nyström's, whose cost is linear in essays.
    """
    n_essays, n = kernel.shape
    coefficients, group_held_out = np.zeros((2, n, targets.shape[1]))
    held_out = np.zeros(targets.shape)
    # Traits that are rated for the same essays share one factorisation.
    patterns, pattern_of = np.unique(np.isnan(targets), axis=1, return_inverse=True)
    for number, unrated in enumerate(patterns.T):
        traits = pattern_of.ravel() == number
        y, w = np.nan_to_num(targets[:, traits]), np.where(unrated, _TINY, weights)
        if n_essays == n or groups is not None:
            root = _inverse_root(kernel[:n] + np.diag(alpha / w[:n]))
            coefficients[:, traits] = dual = root.T @ (root @ y[:n])
            precisions = np.einsum("ij,ij->j", root, root)[:, np.newaxis]
            held_out[:n, traits] = y[:n] - dual / precisions
        if groups is not None:
            for group in np.unique(groups[:n]):
                rows = np.flatnonzero(groups[:n] == group)
                errors = np.linalg.solve(root[:, rows].T @ root[:, rows], dual[rows])
                group_held_out[np.ix_(rows, traits)] = y[rows] - errors
        if n_essays > n:
            coefficients[:, traits], held_out[:, traits] = _nystrom(kernel, y, w, alpha)
    return RidgeFit(coefficients, held_out, group_held_out)


def _nystrom(
    kernel: Scores, targets: Scores, weights: Scores, alpha: float
) -> tuple[Scores, Scores]:
    n = kernel.shape[1]
    batches = list(gen_batches(len(kernel), _ROWS_PER_BATCH))
    system = alpha * kernel[:n]
    for rows in batches:
        weighted = kernel[rows] * np.sqrt(weights[rows, np.newaxis])
        system += weighted.T @ weighted
    system[np.diag_indices(n)] += _TINY * system.diagonal().mean()
    factor = np.linalg.cholesky(system)
    coefficients = linalg.cho_solve(
        (factor, True), (kernel.T @ (targets.T * weights).T)
    )
    leverage = weights.copy()
    for rows in batches:
        whitened = linalg.solve_triangular(factor, kernel[rows].T, lower=True)
        leverage[rows] *= np.einsum("ij,ij->j", whitened, whitened)
    errors = (targets - kernel @ coefficients) / (1 - leverage[:, np.newaxis])
    return coefficients, targets - errors


def _inverse_root(system: Scores) -> Scores:
    """Return ``R`` such that ``Rᵀ R`` is the inverse of ``system``."""
    factor = linalg.cholesky(system, lower=True, overwrite_a=True, check_finite=False)
    return linalg.lapack.dtrtri(factor, lower=True, overwrite_c=True)[0]
