"""Work out how the scores relate to the single raters' marks."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from sklearn_lsa.arrays import Scores
from sklearn_lsa.folds import Rows
from sklearn_lsa.rating_scale import DECIMALS, RatingScale, check_ratings

# A third reader may overrule the raters on some essays, but not on many.
_MIN_SHARE_MATCHED = 0.8


@dataclass(frozen=True)
class Raters:
    """Ratings of which some essays have several, and how the scores relate to them."""

    ratings: Scores
    #: The scores are this many times a single rating: 2 for the sum of two.
    factor: int
    #: Whether the scores combine ratings, which makes them easier to agree with.
    combined: bool
    #: What the scores are, in words.
    relation: str
    #: Each pair of ratings of one essay: its row, the earlier and the later rating.
    rows: Rows
    first: Scores
    second: Scores
    scale: RatingScale

    def possible_sums(self, seen: RatingScale) -> tuple[float, ...]:
        """Add to the levels ``seen`` the sums of ratings that no essay got."""
        levels = sums = np.array(self.scale.levels)
        for _ in range(self.factor - 1):
            sums = np.unique(np.add.outer(sums, levels).round(DECIMALS))
        return tuple(np.union1d(seen.levels, sums.clip(*seen.range)).tolist())


def match_raters(scores: Scores, ratings: Any, named: Any = None) -> Raters | None:
    """Find how ``scores`` come from ``ratings``; None if no essay has two ratings.

    ``named`` is the scale of the scores, if its levels have names.
    """
    if ratings is None or pd.isna(np.asarray(ratings)).all():
        return None
    if named:
        ratings = ratings.apply(named.to_numbers, name="ratings")
    ratings = check_ratings(ratings, len(scores))
    missing = np.isnan(ratings)
    counts = np.count_nonzero(~missing, axis=1)
    if counts.max() < 2:
        return None
    # Move each essay's ratings to the left: a large panel leaves most cells empty.
    order = np.argsort(missing, axis=1, kind="stable")[:, : counts.max()]
    packed = np.take_along_axis(ratings, order, axis=1)
    scale = named or RatingScale.infer(ratings[~missing])
    step = min(np.diff(scale.levels), default=0)
    rated = np.flatnonzero(counts)
    factor = _factor(scores[rated], packed[rated], step, rated)
    _refuse_codes(ratings, scores / factor, step)

    earlier, later = np.triu_indices(packed.shape[1], 1)
    rows, pairs = np.nonzero(~np.isnan(packed[:, later]))
    first, second = packed[rows, earlier[pairs]], packed[rows, later[pairs]]

    several = packed[counts > 1]
    single = scores[counts > 1] / factor
    combined = not np.isclose(several, single[:, np.newaxis]).all(axis=0).any()
    if not combined and factor == 1:
        relation = "one rater's mark"
    elif np.allclose(single, np.nanmean(several, axis=1), rtol=0, atol=0.01):
        relation = "the sum of the ratings" if factor > 1 else "the ratings' mean"
    else:
        relation = "resolved from the ratings" + (factor > 1) * ", as a sum"
    return Raters(packed, factor, combined, relation, rows, first, second, scale)


def _factor(scores: Scores, ratings: Scores, step: float, rows: Rows) -> int:
    """Find how many ratings a score adds up, or refuse scores that do not fit them."""
    means = np.nanmean(ratings, axis=1)
    factor = min(
        range(1, ratings.shape[1] + 1),
        key=lambda factor: np.abs(scores / factor - means).mean(),
    )
    slack = max(step / 2, 0.01 * np.nanstd(ratings)) + 1e-9
    low, high = np.nanmin(ratings, axis=1) - slack, np.nanmax(ratings, axis=1) + slack
    matched = (low <= scores / factor) & (scores / factor <= high)
    if matched.mean() < _MIN_SHARE_MATCHED:
        at = matched.argmin()
        given = ", ".join(f"{r:g}" for r in ratings[at] if not np.isnan(r))
        raise ValueError(
            f"y cannot be matched to the scale of ratings: {1 - matched.mean():.0%} of "
            f"the scores do not follow from their ratings. Row {rows[at]} has the "
            f"score {scores[at]:g} and the ratings {given}. y must be one column of "
            "ratings, their mean or their sum, with the rows in the same order."
        )
    return factor


def _refuse_codes(ratings: Scores, scores: Scores, step: float) -> None:
    """Refuse marks such as -1 or 99 that stand for a missing rating.

    A real rating may lie outside the range of the scores, but not often and not far.
    """
    beyond = np.maximum(scores.min() - ratings, ratings - scores.max())
    outside = beyond > max(0.75 * step, 0.05 * np.ptp(scores))
    far = beyond > max(np.ptp(scores), 3 * step)
    often = outside.any(axis=1).sum() > max(5, 0.1 * len(scores))
    if often or far.any():
        row, column = np.argwhere(outside if often else far)[0]
        raise ValueError(
            f"Row {row}, column {column} of ratings is {ratings[row, column]:g}, but "
            f"by y a rating runs from {scores.min():g} to {scores.max():g}. If that "
            "mark stands for a missing rating, replace it with NaN."
        )
