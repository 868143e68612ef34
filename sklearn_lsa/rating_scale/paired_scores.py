"""Pair two sets of scores trait by trait, and compute the measures of agreement."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

import numpy as np

from sklearn_lsa.arrays import Scores
from sklearn_lsa.parameters import check_number, check_sample_weight
from sklearn_lsa.rating_scale.checks import (
    check_score_range,
    check_scores,
    declared_levels,
)
from sklearn_lsa.rating_scale.inference import even_levels
from sklearn_lsa.rating_scale.scale import RatingScale
from sklearn_lsa.rating_scale.traits import trait_table

# With fewer distinct scores, clipping to their range would make most predictions right.
_MIN_LEVELS_TO_CLIP = 3
# In steps: how far wild predictions may widen a scale.
_MAX_REACH = 10_000


def weighted_prmse(ratings: Scores, predicted: Scores, weights: Scores) -> Scores:
    """Compute PRMSE with essays counted ``weights`` times, for each row of weights."""
    counts = np.count_nonzero(~np.isnan(ratings), axis=1)
    centre = np.nanmean(ratings)
    means = np.nansum(ratings - centre, axis=1) / np.maximum(counts, 1)
    terms = [
        counts > 0,
        counts,
        counts**2,
        counts * means,
        counts * means**2,
        np.nansum((ratings - centre - means[:, np.newaxis]) ** 2, axis=1),
        counts * (means + centre - predicted) ** 2,
    ]
    n, total, squared_counts, sums, squares, within, misses = (
        weights @ np.column_stack(terms)
    ).T
    rater_error = _ratio(within, total - n)
    true_variance = _ratio(
        squares - _ratio(sums**2, total) - (n - 1) * rater_error,
        total - _ratio(squared_counts, total),
    )
    return 1 - _ratio(_ratio(misses - n * rater_error, total), true_variance)


class PairedScores:
    """The moments of two checked sets of scores, and the measures made of them.

    ``weights`` says how often each pair counts. Given a row of weights for each
    bootstrap sample, every measure comes for all samples at once.
    """

    def __init__(
        self, true: Scores, predicted: Scores, weights: Scores | None = None
    ) -> None:
        self._true, self._predicted, self._gaps = true, predicted, predicted - true
        self._weights = np.ones(len(true)) if weights is None else weights
        self._n = self._weights.sum(axis=-1)
        # Measured from a typical score, squares keep their precision.
        a, b = true - np.median(true), predicted - np.median(predicted)
        sums = self._weights @ np.column_stack([a, b, a * a, b * b, a * b, self._gaps])
        mean_a, mean_b, aa, bb, ab, self.mean_gap = _ratio(sums.T, self._n)
        self._true_variance = _variance(aa, mean_a)
        self._predicted_variance = _variance(bb, mean_b)
        self._covariance = ab - mean_a * mean_b

    def kappa(self) -> Scores:
        """Return quadratic weighted kappa."""
        chance = self._true_variance + self._predicted_variance + self.mean_gap**2
        return np.clip(_ratio(2 * self._covariance, chance), -1, 1)

    def correlation(self) -> Scores:
        """Return Pearson's r."""
        spreads = np.sqrt(self._true_variance * self._predicted_variance)
        return _ratio(self._covariance, spreads)

    def rmse(self) -> Scores:
        """Return the root of the mean squared gap."""
        return np.sqrt(_ratio(self._weights @ self._gaps**2, self._n))

    def share_within(self, n_levels: int, scale: RatingScale) -> Scores:
        """Return the share of pairs at most ``n_levels`` levels apart."""
        gaps = scale.positions(self._predicted) - scale.positions(self._true)
        close = np.abs(gaps) < n_levels + 0.5
        return _ratio(self._weights @ close, 0 if np.isnan(gaps).any() else self._n)

    def pooled_spread(self) -> Scores:
        """Return the root of the mean of the two sample variances."""
        variance = (self._true_variance + self._predicted_variance) / 2
        return np.sqrt(_ratio(variance * self._n, self._n - 1))

    def smd(self) -> Scores:
        """Return the mean gap in units of the pooled spread."""
        return _ratio(self.mean_gap, self.pooled_spread())


def _variance(mean_square: Scores, mean: Scores) -> Scores:
    """Subtract the squared mean, so that scores which are all alike give exactly 0."""
    variance = mean_square - mean**2
    return np.where(variance <= 1e-12 * mean_square, 0, variance)


def _ratio(top: Any, bottom: Any) -> Scores:
    """Divide; a measure whose divisor is not positive is undefined."""
    return top / np.where(bottom > 0, bottom, np.nan)


def pair_traits(
    y_true: Any, y_pred: Any, levels: Any, sample_weight: Any
) -> Iterator[PairedScores]:
    """Pair each trait's scores as they are."""
    for true, predicted, weights, scale in _read(y_true, y_pred, levels, sample_weight):
        if scale is not None:
            true, predicted = scale.orient(true), scale.orient(predicted)
        yield PairedScores(true, predicted, weights)


def round_traits(
    y_true: Any,
    y_pred: Any,
    levels: Any,
    sample_weight: Any,
    step: float | None = None,
    score_range: Any = None,
) -> Iterator[tuple[PairedScores, RatingScale]]:
    """Pair each trait's scores with predictions rounded to its scale."""
    for true, predicted, weights, given in _read(y_true, y_pred, levels, sample_weight):
        scale = given or _scale_of(true, predicted, step, score_range)
        # A prediction that repeats a stray mark agrees with it.
        rounded = np.where(predicted == true, true, scale.round(predicted))
        yield PairedScores(true, rounded, weights), scale


def _scale_of(
    true: Scores, predicted: Scores, step: float | None, score_range: Any
) -> RatingScale:
    def within(ends: tuple[float, float]) -> RatingScale:
        if step is None:
            return RatingScale.infer(true, score_range=ends)
        check_number(step, "step", low=0)
        return RatingScale(*ends, tuple(even_levels(*ends, step, true.min())))

    scale = within(check_score_range(score_range, true))
    if score_range is not None or len(scale.levels) == 0:
        return scale
    # The raters' scores may not reach the ends of the scale. Predictions show further
    # levels if they are marks themselves, as a second rater's are.
    gap = np.diff(scale.levels).min() if len(scale.levels) > 1 else step or 1
    steps = (predicted - scale.low) / gap
    if np.allclose(steps, steps.round()) or len(np.unique(true)) < _MIN_LEVELS_TO_CLIP:
        reach = np.rint([steps.min(), steps.max()]).clip(-_MAX_REACH, _MAX_REACH)
        ends = scale.low + gap * reach
        return within((min(ends[0], scale.low), max(ends[1], scale.high)))
    return scale


def _read(
    y_true: Any, y_pred: Any, levels: Any, sample_weight: Any
) -> Iterator[tuple[Scores, Scores, Scores, RatingScale | None]]:
    """Yield each trait's rated rows and their weights, and its scale if declared."""
    trues: Any = dict(trait_table(y_true, "y_true").items())
    predictions: Any = dict(trait_table(y_pred, "y_pred").items())
    if len(trues) != len(predictions):
        raise ValueError(
            f"y_true has {len(trues)} columns and y_pred has {len(predictions)}; they "
            "need one for each trait."
        )
    predictions = {
        name: predictions[name] for name in match_columns(trues, predictions)
    }
    if isinstance(levels, Mapping) and (unknown := set(levels) - set(trues)):
        raise ValueError(f"levels names {unknown}, which y_true has no column for.")

    for (trait, true), predicted in zip(
        trues.items(), predictions.values(), strict=True
    ):
        names = [
            f"y_{n}[{trait!r}]" if len(trues) > 1 else f"y_{n}"
            for n in ("true", "pred")
        ]
        listed = levels.get(trait) if isinstance(levels, Mapping) else levels
        if listed is None:
            listed = declared_levels(true) or declared_levels(predicted)
        scale = None
        if listed is None:
            true = check_scores(true, names[0], allow_missing=True)
        else:
            scale = RatingScale.infer(true, levels=listed, name=names[0])
            true = scale.to_numbers(true)
            if any(isinstance(mark, str) for mark in predicted):
                predicted = scale.to_numbers(predicted, names[1])
        n_predicted = len(check_scores(predicted, names[1], allow_missing=True))
        if len(true) != n_predicted or not len(true):
            raise ValueError(
                f"y_true has {len(true)} scores and y_pred has {n_predicted}; they "
                "need the same number, and at least one."
            )
        rated = ~np.isnan(true)
        predicted = check_scores(np.where(rated, np.ravel(predicted), 0), names[1])
        weights = check_sample_weight(sample_weight, len(true)) * rated
        # A trait with no rated essay keeps one of no weight, so its measures are NaN.
        rows = np.flatnonzero(weights) if weights.any() else [0]
        yield np.nan_to_num(true[rows]), predicted[rows], weights[rows], scale


def match_columns(traits: Collection[Any], columns: Collection[Any]) -> list[Any]:
    """Give each trait the column of its name, or else the next that has no trait."""
    shared = set(traits) & set(columns)
    if len(shared) < len(traits):
        # An array's columns are numbered from 0, which says nothing of their traits.
        shared = {name for name in shared if isinstance(name, str)}
    others = (name for name in columns if name not in shared)
    return [trait if trait in shared else next(others) for trait in traits]
