"""Agreement between two sets of scores."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.metrics import make_scorer

from sklearn_lsa.scale import Scores, check_scores, round_to_scale

__all__ = ["quadratic_weighted_kappa", "qwk_scorer"]


def quadratic_weighted_kappa(y_true: ArrayLike, y_pred: ArrayLike) -> float:
    """Measure agreement beyond chance, with large gaps counting most.

    This is ``2 cov / (var_true + var_pred + mean_gap ** 2)``. It equals Cohen's
    weighted kappa on whole scores, but also takes continuous ones, and a level that
    nobody used keeps its distance.

    Parameters
    ----------
    y_true : array-like of shape (n_essays,)
        One set of scores.
    y_pred : array-like of shape (n_essays,)
        The other, taken as it is. ``qwk_scorer`` rounds it first.

    Returns
    -------
    kappa : float
        1 is full agreement and 0 is chance. NaN if all scores in both are the same.

    Examples
    --------
    >>> from sklearn_lsa.metrics import quadratic_weighted_kappa
    >>> round(quadratic_weighted_kappa([1, 2, 4, 4], [2, 1, 4, 2]), 2)
    0.52
    """
    true, predicted = _check_pair(y_true, y_pred)
    if np.ptp([true, predicted]) == 0:
        return np.nan
    covariance = np.mean((true - true.mean()) * (predicted - predicted.mean()))
    chance = true.var() + predicted.var() + (true.mean() - predicted.mean()) ** 2
    return float(2 * covariance / chance)


def _rounded_kappa(y_true: ArrayLike, y_pred: ArrayLike) -> float:
    true, predicted = _check_pair(y_true, y_pred)
    return quadratic_weighted_kappa(true, round_to_scale(predicted, true))


def _check_pair(y_true: ArrayLike, y_pred: ArrayLike) -> tuple[Scores, Scores]:
    true, predicted = check_scores(y_true, "y_true"), check_scores(y_pred, "y_pred")
    if len(true) != len(predicted) or not len(true):
        raise ValueError(
            f"y_true has {len(true)} scores and y_pred has {len(predicted)}; they "
            "need the same number, and at least one."
        )
    return true, predicted


#: For ``scoring=``: kappa after rounding predictions to the raters' own step.
qwk_scorer = make_scorer(_rounded_kappa)
