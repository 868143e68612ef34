"""Map measures of essays onto the raters' scale, by piecewise linear regression."""

import numpy as np
from scipy.optimize import nnls

from sklearn_lsa.arrays import Scores

_MIN_ESSAYS_PER_SEGMENT = 150
_MAX_SEGMENTS = 4
_ROUNDING_ERROR = 1e-9
# An end of the scale is made reachable if raters give it this often, and at this rate.
_MIN_MARKS_AT_END = 3
_MIN_SHARE_AT_END = 0.01
# The machine then gives it at least this part as often as they do.
_MIN_REACH = 0.5
# Only this share of the essays, next to the end, is moved for that.
_TAIL = 0.15


def calibrate(
    features: Scores, scores: Scores, weights: Scores | None = None, *, rescale: bool
) -> tuple[Scores, float]:
    """Fit the slopes and intercept that turn held-out features into scores.

    Slopes are never negative: with few essays, a held-out feature can run against the
    score, and a free regression would mark good essays down. ``rescale`` undoes the
    regression's pull to the mean, so that predictions have the raters' spread.
    """
    shares = np.ones(len(scores)) if weights is None else weights
    shares = shares / shares.sum()
    means, mean_score = shares @ features, shares @ scores
    # With rows scaled thus, a column's norm is its weighted standard deviation.
    centred = (features - means) * np.sqrt(shares)[:, np.newaxis]
    target = (scores - mean_score) * np.sqrt(shares)
    spreads = np.linalg.norm(centred, axis=0)
    varies = spreads > _ROUNDING_ERROR * np.abs(means)
    slopes = np.zeros(features.shape[1])
    if varies.any() and np.ptp(scores):
        standard = centred[:, varies] / spreads[varies]
        slopes[varies] = nnls(standard, target)[0] / spreads[varies]
    spread, wanted = np.linalg.norm(centred @ slopes), np.linalg.norm(target)
    if rescale and spread > _ROUNDING_ERROR * wanted:
        slopes *= wanted / spread
    return slopes, float(mean_score - means @ slopes)


def choose_knots(values: Scores) -> Scores:
    """Choose where a line may bend: at quantiles, as far as there are essays for it."""
    n_segments = min(len(values) // _MIN_ESSAYS_PER_SEGMENT, _MAX_SEGMENTS)
    # Over a narrow segment, a few essays could set a wild slope.
    narrowest = max(values.std() / 4, _ROUNDING_ERROR * np.abs(values).max())
    edges = [values.min()]
    for knot in np.quantile(values, np.linspace(0, 1, n_segments + 1)[1:-1]):
        if edges[-1] + narrowest < knot < values.max() - narrowest:
            edges.append(knot)
    return np.array(edges[1:])


def split_at_knots(features: Scores, knots: list[Scores]) -> Scores:
    """Make a column of each segment, so that a regression can fit bent lines."""
    return np.hstack(
        [
            np.clip(column[:, np.newaxis], [-np.inf, *bends], [*bends, np.inf])
            for column, bends in zip(features.T, knots, strict=True)
        ]
    )


def end_stretches(scores: Scores, marks: Scores, levels: Scores) -> Scores:
    """Return rows of (start, extra slope) that bring the lowest and top level in reach.

    Held-out ``scores`` have thinner tails than ``marks``, so the machine might never
    give a level that raters give to one essay in thirty.
    """
    stretches = np.zeros((2, 2))
    for end, sign in enumerate((-1, 1)) if len(levels) > 2 else ():
        below, top = np.sort(sign * levels)[-2:]
        boundary = (below + top) / 2
        at_end = sign * marks > boundary
        if (
            at_end.sum() >= _MIN_MARKS_AT_END
            and _MIN_SHARE_AT_END <= at_end.mean() < _TAIL
        ):
            start, reach = np.quantile(
                sign * scores, [1 - _TAIL, 1 - _MIN_REACH * at_end.mean()]
            )
            if start < reach < boundary:
                stretches[end] = sign * start, (boundary - reach) / (reach - start)
    return stretches


def stretch_ends(scores: Scores, stretches: Scores) -> Scores:
    """Apply the result of ``end_stretches``."""
    (low, low_slope), (high, high_slope) = stretches
    return (
        scores
        + low_slope * np.minimum(scores - low, 0)
        + high_slope * np.maximum(scores - high, 0)
    )
