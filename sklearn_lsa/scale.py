"""The scale that raters use: its scores, its range and its step."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Scores = NDArray[np.float64]

# More levels than this is a continuous scale, on which rounding changes nothing.
_MOST_STEPS = 2000


def check_scores(scores: Any, name: str = "y", n_essays: int | None = None) -> Scores:
    """Return one column of finite scores as floats, or name the row at fault."""
    if scores is None:
        raise ValueError(
            f"This requires {name} to be passed, but the target y is None."
        )
    values = np.asarray(scores)
    if values.ndim == 2 and values.shape[1] == 1:
        values = values[:, 0]
    if values.ndim != 1:
        raise ValueError(
            f"{name} must be one column of scores, got shape {values.shape}."
        )
    if n_essays not in (None, len(values)):
        raise ValueError(
            f"There are {n_essays} essays but {len(values)} scores in {name}."
        )
    if values.dtype.kind not in "biuf":
        values = np.array([_as_number(value) for value in values.tolist()])
    bad = np.flatnonzero(~np.isfinite(values))
    if bad.size:
        value = np.asarray(scores, dtype=object).ravel()[bad[0]]
        raise ValueError(
            f"Row {bad[0]} of {name} is {value!r}: a score must be a number, not "
            "missing, NaN or infinity. Correct the score or drop the row."
        )
    return values.astype(np.float64)


def check_score_range(score_range: Any, scores: Scores) -> tuple[float, float]:
    """Return the lowest and highest score allowed; by default, those of ``scores``."""
    if score_range is None:
        return float(scores.min()), float(scores.max())
    ends = check_scores(score_range, "score_range")
    if len(ends) != 2 or ends[0] > ends[1]:
        raise ValueError(f"score_range must be (lowest, highest), got {score_range!r}.")
    outside = np.flatnonzero((scores < ends[0]) | (scores > ends[1]))
    if outside.size:
        raise ValueError(
            f"Row {outside[0]} of y is {scores[outside[0]]:g}, outside "
            f"score_range={score_range!r}. Correct the score or widen the range."
        )
    return float(ends[0]), float(ends[1])


def score_step(scores: ArrayLike) -> float:
    """Find the largest step that all scores lie on; 0 if they are continuous.

    One level alone shows no step, so it counts as 1.

    Examples
    --------
    >>> score_step([1, 2.5, 3]), score_step([200, 280, 400])
    (0.5, 40.0)
    """
    levels = np.unique(np.round(np.asarray(scores, dtype=np.float64), 9))
    if len(levels) < 2:
        return 1.0
    offsets = levels - levels[0]
    closest = np.diff(levels).min()
    for divisor in range(1, 21):
        n_steps = np.rint(offsets[-1] / closest * divisor)
        if n_steps > _MOST_STEPS:
            break
        steps = offsets * n_steps / offsets[-1]
        # Thirds are typed as 0.33 and 0.67, but whole numbers are meant exactly.
        slack = 1e-6 if divisor > 1 or np.all(levels % 1 == 0) else 0.025
        if np.abs(steps - np.rint(steps)).max() <= slack:
            return float(np.round(offsets[-1] / n_steps, 12))
    return 0.0


def round_to_scale(predictions: ArrayLike, scores: ArrayLike) -> Scores:
    """Round predictions to the step of the raters' ``scores``.

    Examples
    --------
    >>> round_to_scale([1.2, 2.3], [1, 2.5, 3])
    array([1. , 2.5])
    """
    predictions = np.asarray(predictions, dtype=np.float64)
    step = score_step(scores)
    if step == 0:
        return predictions
    origin = np.min(scores) % step
    return np.round(np.rint((predictions - origin) / step) * step + origin, 9) + 0.0


def _as_number(value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError):
        return np.nan
