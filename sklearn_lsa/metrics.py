"""Agreement between two sets of scores."""

from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike
from sklearn.metrics import make_scorer

from sklearn_lsa.arrays import Scores
from sklearn_lsa.parameters import check_choice, check_sample_weight
from sklearn_lsa.rating_scale import check_ratings, check_scores
from sklearn_lsa.rating_scale.paired_scores import (
    pair_traits,
    round_traits,
    weighted_prmse,
)

__all__ = [
    "adjacent_agreement",
    "adjacent_agreement_scorer",
    "exact_agreement",
    "exact_agreement_scorer",
    "prmse",
    "quadratic_weighted_kappa",
    "qwk_scorer",
    "rounded_kappa",
    "smd_scorer",
    "standardized_mean_difference",
]

Multioutput = Literal["uniform_average", "raw_values"]


def quadratic_weighted_kappa(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    levels: Any = None,
    sample_weight: ArrayLike | None = None,
    multioutput: Multioutput = "uniform_average",
) -> Any:
    """Measure agreement beyond chance, with large gaps counting most.

    This is ``2 cov / (var_true + var_pred + mean_gap ** 2)``. It equals Cohen's
    weighted kappa on whole scores, but also takes continuous ones, and a level that
    nobody used keeps its distance.

    Parameters
    ----------
    y_true : array-like of shape (n_essays,) or (n_essays, n_traits)
        The raters' scores, with NaN for "not rated".
    y_pred : array-like of the same shape
        The other scores, taken as they are. ``qwk_scorer`` rounds them first.
    levels : sequence or dict, default=None
        The scale from worst to best, as numbers or names; for traits, also a dict
        by column. An ordered Categorical does the same.
    sample_weight : array-like of shape (n_essays,), default=None
        How much each essay counts.
    multioutput : {"uniform_average", "raw_values"}, default="uniform_average"
        For traits, their mean or a value for each.

    Returns
    -------
    kappa : float or ndarray of shape (n_traits,)
        1 is full agreement and 0 is chance. NaN if all scores in both are the same.

    Examples
    --------
    >>> from sklearn_lsa.metrics import quadratic_weighted_kappa
    >>> round(quadratic_weighted_kappa([1, 2, 4, 4], [2, 1, 4, 2]), 2)
    0.52
    """
    traits = pair_traits(y_true, y_pred, levels, sample_weight)
    return _average([pair.kappa() for pair in traits], multioutput)


def rounded_kappa(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    step: float | None = None,
    score_range: tuple[float, float] | None = None,
    levels: Any = None,
    sample_weight: ArrayLike | None = None,
    multioutput: Multioutput = "uniform_average",
) -> Any:
    """Measure quadratic weighted kappa after rounding to the raters' scale.

    Parameters
    ----------
    y_true : array-like of shape (n_essays,) or (n_essays, n_traits)
        The raters' scores, with NaN for "not rated".
    y_pred : array-like of the same shape
        The other scores, which are clipped and rounded to the raters' scale.
    step : float, default=None
        The distance between two levels. Name it, or ``levels``, when a few essays
        may not show it.
    score_range : (float, float), default=None
        The ends of the scale; by default, read from ``y_true``.
    levels, sample_weight, multioutput
        As for ``quadratic_weighted_kappa``.

    Returns
    -------
    kappa : float or ndarray of shape (n_traits,)
        As from ``quadratic_weighted_kappa``.

    Examples
    --------
    >>> from sklearn_lsa.metrics import rounded_kappa
    >>> rounded_kappa([1, 2, 4], [1.3, 1.8, 4.4])
    1.0
    """
    traits = round_traits(y_true, y_pred, levels, sample_weight, step, score_range)
    return _average([pair.kappa() for pair, _ in traits], multioutput)


def exact_agreement(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    step: float | None = None,
    score_range: tuple[float, float] | None = None,
    levels: Any = None,
    sample_weight: ArrayLike | None = None,
    multioutput: Multioutput = "uniform_average",
) -> Any:
    """Find the share of essays that get the same level from both.

    Parameters
    ----------
    y_true, y_pred, step, score_range, levels, sample_weight, multioutput
        As for ``rounded_kappa``.

    Returns
    -------
    share : float or ndarray of shape (n_traits,)
        From 0 to 1. NaN on a continuous scale, which has no levels.

    Examples
    --------
    >>> from sklearn_lsa.metrics import exact_agreement
    >>> exact_agreement([1, 2, 3, 4], [1.2, 2.6, 3.0, 2.0])
    0.5
    """
    traits = round_traits(y_true, y_pred, levels, sample_weight, step, score_range)
    return _average(
        [pair.share_within(0, scale) for pair, scale in traits], multioutput
    )


def adjacent_agreement(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    step: float | None = None,
    score_range: tuple[float, float] | None = None,
    levels: Any = None,
    sample_weight: ArrayLike | None = None,
    multioutput: Multioutput = "uniform_average",
) -> Any:
    """Find the share of essays whose two scores are at most one level apart.

    Parameters
    ----------
    y_true, y_pred, step, score_range, levels, sample_weight, multioutput
        As for ``rounded_kappa``.

    Returns
    -------
    share : float or ndarray of shape (n_traits,)
        From 0 to 1, exact agreement included. NaN on a continuous scale.

    Examples
    --------
    >>> from sklearn_lsa.metrics import adjacent_agreement
    >>> adjacent_agreement([1, 2, 3, 4], [1.2, 2.6, 3.0, 2.0])
    0.75
    """
    traits = round_traits(y_true, y_pred, levels, sample_weight, step, score_range)
    return _average(
        [pair.share_within(1, scale) for pair, scale in traits], multioutput
    )


def standardized_mean_difference(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    levels: Any = None,
    sample_weight: ArrayLike | None = None,
    multioutput: Multioutput = "uniform_average",
) -> Any:
    """Measure how much higher one set of scores runs, in standard deviations.

    This is ``(mean_pred - mean_true) / sqrt((var_true + var_pred) / 2)``, with
    sample variances.

    Parameters
    ----------
    y_true : array-like of shape (n_essays,) or (n_essays, n_traits)
        The raters' scores, with NaN for "not rated".
    y_pred : array-like of the same shape
        The other scores, taken as they are. ``smd_scorer`` rounds them first.
    levels, sample_weight, multioutput
        As for ``quadratic_weighted_kappa``.

    Returns
    -------
    difference : float or ndarray of shape (n_traits,)
        Positive when ``y_pred`` is higher or, with ``levels``, better. NaN if neither
        set varies.

    Examples
    --------
    >>> from sklearn_lsa.metrics import standardized_mean_difference
    >>> standardized_mean_difference([1, 2, 3], [1.5, 2.5, 3.5])
    0.5
    """
    traits = pair_traits(y_true, y_pred, levels, sample_weight)
    return _average([pair.smd() for pair in traits], multioutput)


def prmse(
    ratings: ArrayLike, y_pred: ArrayLike, *, sample_weight: ArrayLike | None = None
) -> float:
    """Measure the share of true-score variance that predictions explain.

    An essay's true score is the mean that endless raters would give it. Essays with
    several ratings show how large the raters' own error is, and the proportional
    reduction in mean squared error (PRMSE) leaves that error out.

    Parameters
    ----------
    ratings : array-like of shape (n_essays, n_raters)
        A column for each rater, with NaN for a missing rating. An essay with no
        rating is left out.
    y_pred : array-like of shape (n_essays,)
        Predictions on the scale of a single rating.
    sample_weight : array-like of shape (n_essays,), default=None
        How much each essay counts.

    Returns
    -------
    prmse : float
        1 is perfect, and 0 is no better than the mean. As an estimate it can pass
        1 in a small sample. NaN if no essay has two ratings, or if the raters' error
        accounts for all differences between essays.

    Examples
    --------
    >>> from sklearn_lsa.metrics import prmse
    >>> ratings = [[1, 2], [3, 3], [4, None], [5, 6]]
    >>> round(prmse(ratings, [2.5, 3.0, 4.0, 4.5]), 3)
    0.875
    """
    predicted = check_scores(y_pred, "y_pred")
    table = check_ratings(ratings, len(predicted))
    weights = check_sample_weight(sample_weight, len(predicted))
    return float(weighted_prmse(table, predicted, weights))


def _average(by_trait: list[Scores], multioutput: Multioutput) -> Any:
    """Average over the traits whose measure is defined."""
    check_choice(multioutput, "multioutput", get_args(Multioutput))
    values = np.array(by_trait)
    if multioutput == "raw_values":
        return values
    return np.nan if np.isnan(values).all() else float(np.nanmean(values))


def _absolute_smd(
    y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: ArrayLike | None = None
) -> float:
    traits = round_traits(y_true, y_pred, None, sample_weight)
    return _average([abs(pair.smd()) for pair, _ in traits], "uniform_average")


#: For ``scoring=``: kappa after rounding predictions to the raters' own scale.
qwk_scorer = make_scorer(rounded_kappa)
#: For ``scoring=``: the share of essays given the raters' level.
exact_agreement_scorer = make_scorer(exact_agreement)
#: For ``scoring=``: the share of essays within one level of the raters'.
adjacent_agreement_scorer = make_scorer(adjacent_agreement)
#: For ``scoring=``: minus the size of the rounded predictions' SMD, so 0 is best.
smd_scorer = make_scorer(_absolute_smd, greater_is_better=False)
