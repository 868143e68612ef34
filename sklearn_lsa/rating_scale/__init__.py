"""The raters' scale, and checking, calibrating and comparing scores on it."""

from sklearn_lsa.rating_scale.checks import (
    check_ratings,
    check_score_range,
    check_scores,
    declared_levels,
)
from sklearn_lsa.rating_scale.inference import DECIMALS
from sklearn_lsa.rating_scale.outliers import OutlierWarning
from sklearn_lsa.rating_scale.scale import RatingScale

__all__ = [
    "DECIMALS",
    "OutlierWarning",
    "RatingScale",
    "check_ratings",
    "check_score_range",
    "check_scores",
    "declared_levels",
]
