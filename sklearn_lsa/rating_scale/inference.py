"""Infer a rating scale's levels from the raters' marks, and doubt its direction."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from sklearn_lsa.arrays import Scores

#: Marks are compared at this many decimals.
DECIMALS = 9
# More levels than this is a continuous scale, on which rounding changes nothing.
_MAX_STEPS = 2000
_MAX_STEP_DIVISOR = 20
_MAX_LISTED_LEVELS = 100_000
# Thirds are typed as 0.33 and 0.67: a level may miss its place by this share of a step.
_TYPING_TOLERANCE = 0.025
_END_TOLERANCE = 0.125
# Each mark off the commonest level has about an even chance to show a finer step, so
# this many all fail to do so with the probability _MAX_COINCIDENCE.
_MIN_MARKS_FOR_STEP = 10
_MAX_COINCIDENCE = 1e-3
# Up to this share of marks may lie between the levels without making the scale finer.
_MAX_OFF_LEVEL_SHARE = 0.04

_MAX_UNEVEN_LEVELS = 15
# The share of marks seen once estimates the chance of an unseen level (Good-Turing).
_MAX_SINGLETON_SHARE = 0.1
# Levels were skipped on purpose if this many marks should have fallen on them.
_MIN_MISSING_MARKS = 8
# A mark is no level if marks on both sides of it are this many times as common.
_OFF_LEVEL_RATIO = 15

# Marks clearly fall as essays grow at this rank correlation and significance.
_MAX_FALLING_RHO = -0.25
_MAX_FALLING_P_VALUE = 0.01


def falls_with_length(marks: Scores, lengths: Scores | None) -> bool:
    """Tell if longer essays clearly get lower numbers."""
    if lengths is None or not (np.ptp(marks) and np.ptp(lengths)) or len(marks) < 3:
        return False
    if rank_correlation(marks, lengths) > _MAX_FALLING_RHO:
        return False
    p_value = stats.spearmanr(marks, lengths, alternative="less").pvalue
    return bool(p_value < _MAX_FALLING_P_VALUE)


def rank_correlation(a: Scores, b: Scores) -> float:
    """Return Spearman's rho, without the p-value that takes most of SciPy's time."""
    return float(np.corrcoef(stats.rankdata(a), stats.rankdata(b))[0, 1])


def find_levels(marks: Scores, ends: tuple[float, float] | None = None) -> Scores:
    """Return the ascending levels that marks come from; none if they are continuous.

    ``ends`` extends the scale, which otherwise runs from the lowest to the highest.
    """
    values, counts = np.unique(marks.round(DECIMALS), return_counts=True)
    on_level = _on_common_step(values, counts)
    strays, values, counts = values[~on_level], values[on_level], counts[on_level]
    exact = _exact_thirds(values, counts)
    step = score_step(exact.repeat(counts))
    if ends is None:
        # A mark well past the rest, such as an empty essay's 0, ends the scale.
        past = strays[(strays < values[0] - step) | (strays > values[-1] + step)]
        ends = min([values[0], *past]), max([values[-1], *past])
    if _is_uneven(exact, counts, step):
        commonest_below = np.maximum.accumulate(counts)
        commonest_above = np.maximum.accumulate(counts[::-1])[::-1]
        around = np.minimum(commonest_below, commonest_above)
        return np.union1d(values[counts * _OFF_LEVEL_RATIO > around], ends)
    levels = even_levels(*ends, step, exact[0])
    # Write each level as the raters do: 0.67, not 0.666666667.
    decimals = next(d for d in range(DECIMALS + 1) if (values.round(d) == values).all())
    if levels.size and not np.isin(values, levels).all():
        levels = levels.round(decimals)
        levels[np.abs(levels - values[:, np.newaxis]).argmin(axis=1)] = values
    return np.unique(levels)


def even_levels(low: float, high: float, step: float, origin: float) -> Scores:
    """Return both ends, and the levels between them a whole step from ``origin``.

    There are none if the step is 0, or too fine to matter.
    """
    if not step or (high - low) / step > _MAX_LISTED_LEVELS:
        return np.empty(0)
    # An end such as 0.7 stands for the level beside it, 0.667.
    margin = step * _END_TOLERANCE
    first = math.ceil((low + margin - origin) / step)
    last = math.floor((high - margin - origin) / step)
    inner = (origin + step * np.arange(first, last + 1)).round(DECIMALS)
    return np.union1d(inner, [low, high]) + 0.0


def score_step(marks: Scores) -> float:
    """Find the step of an even scale; 0 if it is continuous.

    This is the largest step that all marks lie on, unless they are so few that they
    may have skipped levels by luck: 2, 4 and 4 do not show a scale without 3. Then it
    is the largest step that also reaches every whole number.
    """
    rounded = np.round(np.asarray(marks, dtype=np.float64), DECIMALS)
    levels, counts = np.unique(rounded, return_counts=True)
    finer = _largest_step(np.union1d(np.round(levels % 1, DECIMALS), [0, 1]))
    if len(levels) < 2:
        return finer
    step = _largest_step(levels)
    if step == 0 or finer > step or _shows_step(counts):
        return step
    is_coincidence = (finer / step) ** (len(levels) - 1) >= _MAX_COINCIDENCE
    return step if finer and len(levels) > 2 and not is_coincidence else finer


def _shows_step(counts: NDArray[np.intp]) -> bool:
    return bool(counts.sum() - counts.max(initial=0) >= _MIN_MARKS_FOR_STEP)


def _largest_step(levels: NDArray[np.floating]) -> float:
    """Find the largest step that two or more sorted levels lie on; 0 if none."""
    offsets = levels - levels[0]
    closest = np.diff(levels).min()
    for divisor in range(1, _MAX_STEP_DIVISOR + 1):
        n_steps = np.rint(offsets[-1] / closest * divisor)
        if n_steps > _MAX_STEPS:
            break
        steps = offsets * n_steps / offsets[-1]
        # Whole numbers are meant exactly.
        is_exact = divisor > 1 or np.all(levels % 1 == 0)
        tolerance = 1e-6 if is_exact else _TYPING_TOLERANCE
        if np.abs(steps - np.rint(steps)).max() <= tolerance:
            return float(np.round(offsets[-1] / n_steps, 12))
    return 0.0


def _on_common_step(values: Scores, counts: NDArray[np.intp]) -> NDArray[np.bool_]:
    """Tell which values lie on the step of the common ones, if nearly all marks do."""
    allowance = math.ceil(counts.sum() * _MAX_OFF_LEVEL_SHARE)
    # Whole numbers in a row are all levels, however rare one of them is.
    if not (np.diff(values) == 1).all():
        for rare in np.unique(counts[counts <= allowance])[::-1]:
            common = values[counts > rare]
            if len(common) < 2 or not (step := _largest_step(common)):
                continue
            steps = (values - common[0]) / step
            on_step = np.abs(steps - np.rint(steps)) <= 2 * _TYPING_TOLERANCE
            # Two common values fit any step, so they show only one of 1 or less.
            is_shown = _shows_step(counts[on_step]) and (len(common) > 2 or step <= 1)
            is_shown |= step == 1 and counts[on_step].sum() >= _MIN_MARKS_FOR_STEP
            if is_shown and counts[~on_step].sum() <= allowance:
                return on_step
    return np.ones(len(values), bool)


def _exact_thirds(values: Scores, counts: NDArray[np.intp]) -> Scores:
    """Read grade points such as 2.7 and 3.3, or 0.67, as the thirds that they mean."""
    thirds = np.rint(values * 3) / 3
    is_typed = (thirds.round(1) == values).all() or (thirds.round(2) == values).all()
    is_shown = counts[values % 1 != 0].sum() >= _MIN_MARKS_FOR_STEP / 2
    return thirds if is_typed and is_shown else values


def _is_uneven(values: Scores, counts: NDArray[np.intp], step: float) -> bool:
    """Tell if the raters keep to these values, and skip the steps between them."""
    n_singletons = np.count_nonzero(counts == 1)
    if len(values) > _MAX_UNEVEN_LEVELS or (
        n_singletons > max(1, counts.sum() * _MAX_SINGLETON_SHARE)
    ):
        return False
    n_skipped = np.rint(np.diff(values) / step) - 1 if step else _MAX_STEPS
    # A value is listed because it was used once, so only its repeats are evidence.
    n_expected = np.minimum(counts[:-1], counts[1:]) - 1
    return bool(np.sum(n_skipped * n_expected) >= _MIN_MISSING_MARKS)
