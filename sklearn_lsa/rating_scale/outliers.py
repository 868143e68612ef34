"""Find marks that say nothing of the writing, such as zeros for late work."""

import warnings
from collections.abc import Callable

import numpy as np

from sklearn_lsa.arrays import Indices, Mask, Scores

_MIN_MARKS = 10
_MAX_ROWS_NAMED = 10
# An outlier misses its held-out prediction by this many robust standard deviations of
# all such errors, and by at least this many levels.
_MIN_DEVIATIONS = 4.5
_MIN_LEVELS = 5
# An essay among this share at either end of the predictions may earn any mark there,
# unless the mark is this many times the others' range above them, as 44 is for 4.
_END_SHARE = 0.15
_TYPING_ERROR_RANGES = 3
_STUB_SHARE = 0.25
# Fewer odd marks than this move no score, so they are not worth a second fit.
_NEGLIGIBLE_SHARE = 1 / 2000


class OutlierWarning(UserWarning):
    """Some marks are far from what their essays earn, and are not learned from."""

    #: Their positions in the training data.
    rows: Indices


def fit_without_outliers(
    fit: Callable[[Mask], Scores],
    numbers: Scores,
    lengths: Scores,
    groups: list[Indices],
    names: list[str],
) -> None:
    """Fit a model on all marks but those that it finds wildly wrong for their essays.

    ``fit`` leaves out the marked cells of ``numbers``, and returns held-out predictions
    of all. ``lengths`` are the essays', ``groups`` are the rows of each prompt,
    and ``names`` name the columns.
    """

    def find(test: Callable[..., Mask], *others: Scores) -> Mask:
        found = np.zeros(numbers.shape, bool)
        for rows in groups:
            for column, marks in enumerate(numbers.T):
                if len(rated := rows[~np.isnan(marks[rows])]) >= _MIN_MARKS:
                    found[rated, column] = test(
                        *(t[rated, column] for t in (numbers, *others))
                    )
        return found

    # Marks far from all others would bend the model that is to judge them.
    suspects = find(_is_far_from_others)
    outliers = find(
        _is_far_from_prediction,
        fit(suspects),
        np.broadcast_to(lengths[:, None], numbers.shape),
    )
    is_rare = (outliers & ~suspects).mean() < _NEGLIGIBLE_SHARE
    if is_rare and not (suspects & ~outliers).any():
        outliers = suspects
    if (outliers != suspects).any():
        fit(outliers)
    for column in np.flatnonzero(outliers.any(axis=0)):
        rows = np.flatnonzero(outliers[:, column])
        named = [f"{row} ({numbers[row, column]:g})" for row in rows[:_MAX_ROWS_NAMED]]
        warning = OutlierWarning(
            f"These rows of {names[column]} have marks far from what their essays "
            "earn, as for late work or a typing error, and are not learned from: "
            f"{', '.join(named)}{', ...' * (len(rows) > len(named))}."
        )
        warning.rows = rows
        warnings.warn(warning, stacklevel=3)


def is_typing_error(marks: Scores) -> Mask:
    """Mark the few marks that are several times the others' range above them."""
    levels = np.unique(marks)
    is_wide = np.diff(levels)[1:] > _TYPING_ERROR_RANGES * (levels[1:-1] - levels[0])
    is_wide &= levels[1:-1] >= np.quantile(marks, 0.8, method="higher")
    return marks > levels[1:-1][is_wide].min(initial=np.inf)


def _is_far_from_others(marks: Scores) -> Mask:
    levels, ends = (
        np.unique(marks),
        np.quantile(marks, [_END_SHARE, 1 - _END_SHARE], method="nearest"),
    )
    is_wide = np.diff(levels) > _least_error(marks)
    low = levels[:-1][is_wide & (levels[1:] <= ends[0])].max(initial=-np.inf)
    high = levels[1:][is_wide & (levels[:-1] >= ends[1])].min(initial=np.inf)
    return (marks <= low) | (marks >= high)


def _is_far_from_prediction(
    marks: Scores, predictions: Scores, lengths: Scores
) -> Mask:
    errors = marks - predictions
    # For normal errors, this is their standard deviation.
    spread = np.quantile(np.abs(errors), 0.68)
    is_far = np.abs(errors) > max(_MIN_DEVIATIONS * spread, _least_error(marks))
    low, high = np.quantile(predictions, [_END_SHARE, 1 - _END_SHARE])
    is_earned = np.where(errors < 0, predictions <= low, predictions >= high)
    # Zero is the usual mark for late or copied work, so only a stub earns it this way.
    is_earned &= (marks != 0) | (lengths < _STUB_SHARE * np.median(lengths))
    return is_far & (~is_earned | is_typing_error(marks))


def _least_error(marks: Scores) -> float:
    """Return several levels, or the width of the bulk of the marks if that is more."""
    if not len(gaps := np.diff(np.unique(marks))):
        return np.inf
    bulk = np.ptp(np.quantile(marks, [_END_SHARE, 1 - _END_SHARE]))
    return max(_MIN_LEVELS * np.quantile(gaps, 0.5, method="lower"), bulk)
