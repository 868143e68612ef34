"""Join a prompt's own model with the pooled one, and put the result on its scale."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from sklearn_lsa.arrays import Indices, Mask, Scores
from sklearn_lsa.grading.model.errors import ErrorModel
from sklearn_lsa.rating_scale import DECIMALS
from sklearn_lsa.rating_scale.calibration import calibrate, end_stretches, stretch_ends
from sklearn_lsa.rating_scale.prompt_scales import PromptScale

# The pull of the pooled model's share towards a half, and the least worth computing.
_SHARE_PENALTY = 2.0
_MIN_SHARE = 0.1
# In setting that share, the most that an essay on another prompt weighs.
_OTHER_PROMPT_WEIGHT = 0.5
# The essays' worth of weight that other prompts have in calibration, and in errors.
_CALIBRATION_WEIGHT = 50.0
_ERROR_WEIGHT = 10.0
# The errors on a new prompt are judged by whole prompts, each worth this many essays.
_ESSAYS_PER_PROMPT = 10.0
# On a continuous scale, risk is that of another one of this many levels.
_CONTINUOUS_LEVELS = 11
# Of fewer marks, over one in twenty of the next may lie outside their range.
_MARKS_TO_SHOW_ENDS = 40


@dataclass
class HeldOut:
    """All distinct scored essays, with their marks and held-out predictions."""

    #: The number of each essay's prompt.
    prompts: Indices
    weights: Scores
    gradable: Mask
    #: Z-scores with a column for each trait, or NaN: the marks, and predictions by the
    #: prompt's own model, by the pooled one, and by that without the essay's prompt.
    targets: Scores
    own: Scores
    pooled: Scores
    as_new_prompt: Scores

    def trait(self, column: int) -> Self:
        """Keep one trait."""
        tables = {name: v for name, v in vars(self).items() if v.ndim == 2}
        return replace(self, **{name: v[:, column] for name, v in tables.items()})

    def pooled_share(self, prompt: int) -> float:
        """Find the blend with the least error, on this prompt and those of its size."""
        usable = ~np.isnan(self.targets + self.own + self.pooled)
        inside = self.prompts == prompt
        if not (usable & inside).any():
            return float(np.isnan(self.targets + self.own)[inside].all())
        sizes = np.bincount(self.prompts, ~np.isnan(self.targets)).clip(1)
        alike = np.exp(-np.square(np.log(sizes / sizes[prompt])))[self.prompts]
        weights = self.weights * np.where(inside, 1, _OTHER_PROMPT_WEIGHT * alike)
        gaps, errors = self.pooled - self.own, self.targets - self.own
        gain = (weights * gaps * errors)[usable].sum() + _SHARE_PENALTY / 2
        share = gain / ((weights * gaps**2)[usable].sum() + _SHARE_PENALTY)
        return float(min(share, 1)) if share >= _MIN_SHARE else 0.0


def blend(own: Scores, pooled: Scores, share: Scores | float) -> Scores:
    """Mix two predictions. One that has no share may be NaN."""
    return (1 - share) * np.nan_to_num(own) + share * np.nan_to_num(pooled)


class TraitModel:
    """One trait on one prompt: from z-scores to oriented scores, with their errors."""

    def __init__(self, scale: PromptScale, pooled_share: float) -> None:
        self.scale, self.limits, self.spread = scale.scale, scale.limits, scale.spread
        self.is_scale_known, self.pooled_share = scale.is_known, pooled_share

    def fit(
        self,
        essays: HeldOut,
        blended: Scores,
        mean: float,
        in_prompt: Mask,
        same_scale: Mask,
        unseen_shift: float,
    ) -> Self:
        """Calibrate on the essays ``in_prompt`` and, far less, on all others.

        A z-score of 0 stands for ``mean``. ``unseen_shift`` is what the unfamiliar
        words of a new prompt add to the pooled model's predictions.
        """
        rated = ~np.isnan(essays.targets)
        in_prompt, as_unseen = (
            in_prompt & rated,
            rated & ~np.isnan(essays.as_new_prompt),
        )
        if not in_prompt.any() and as_unseen.any():
            blended, rated = np.nan_to_num(essays.as_new_prompt), as_unseen
        usable = rated & essays.gradable if (rated & essays.gradable).any() else rated
        marks = mean + self.spread * essays.targets

        def weights(inside: Mask, outside: Mask, borrowed: float) -> list[Scores]:
            parts = (inside, inside.sum()), (outside, borrowed)
            return [
                essays.weights * rows * total / (essays.weights @ rows or 1)
                for rows, total in parts
            ]

        # The held-out scores get the raters' spread, and the mean mark on this scale.
        for_slope, for_mean = (
            np.add(
                *weights(
                    usable & in_prompt,
                    usable & others & ~in_prompt,
                    _CALIBRATION_WEIGHT,
                )
            )[usable]
            for others in (usable, same_scale)
        )
        (slope,), _ = calibrate(
            blended[usable, None], marks[usable], for_slope, rescale=True
        )
        # With a few essays, held-out scores may run against the marks by chance.
        self.slope_ = slope or self.spread
        gaps = (marks - self.slope_ * blended)[usable]
        self.intercept_ = np.average(gaps, weights=for_mean) if for_mean.any() else mean
        levels = np.sort(self.scale.orient(self.scale.levels))
        straight = self.slope_ * blended[in_prompt] + self.intercept_
        self.tails_ = end_stretches(straight, marks[in_prompt], levels)

        n_prompts = len(np.unique(essays.prompts[as_unseen]))
        borrowed = _ERROR_WEIGHT if in_prompt.any() else _ESSAYS_PER_PROMPT * n_prompts
        rows = np.append(in_prompt, as_unseen)
        scores = np.where(essays.gradable, self.predict(blended), self.scale.low)
        self.errors_ = ErrorModel(
            np.append(scores, self.predict(essays.as_new_prompt))[rows],
            np.tile(marks, 2)[rows],
            np.concatenate(weights(in_prompt, as_unseen, borrowed))[rows],
            levels
            if len(levels)
            else np.linspace(*self.scale.range, _CONTINUOUS_LEVELS),
        )
        if not in_prompt.any():
            self.intercept_ -= self.slope_ * unseen_shift
        is_open = not self.scale.are_ends_given and len(levels) > 2
        if is_open and (shown := rated & same_scale).sum() < _MARKS_TO_SHOW_ENDS:
            self.errors_.reach = _reach(levels, marks[shown], self.errors_.spread)
        if not same_scale[rated].any():
            # No mark shows where on this scale the essays lie.
            self.errors_.min_tail = 0.0
        return self

    def predict(self, blended: Scores) -> Scores:
        """Return oriented scores, not yet clipped to the scale."""
        return stretch_ends(self.slope_ * blended + self.intercept_, self.tails_)

    def finish(self, scores: Scores, gradable: Mask) -> Scores:
        """Put scores within the limits; an essay with nothing to count is worst."""
        if self.scale.levels:
            scores = self.errors_.nudge(scores)
        is_worst = ~gradable & self.scale.is_direction_known
        return np.where(is_worst, self.scale.low, scores.clip(*self.limits))

    def assess(
        self, scores: Scores, gradable: Mask, empty: Mask, unknown: Mask
    ) -> Scores:
        """Return rows of the raters' level, the interval's ends and the risk.

        Nothing can be said of an ``unknown`` essay, so its interval is the whole scale.
        """
        scale, errors = self.scale, self.errors_
        given = scale.orient(scale.round(scale.orient(self.finish(scores, gradable))))
        unknown = unknown | ~gradable | (not self.is_scale_known)
        centre = scores if errors.margin is None else scores.clip(*self.limits)
        ends = np.array(errors.interval(centre, not scale.levels))
        low, high = np.where(unknown, [[-np.inf], [np.inf]], ends).clip(*errors.reach)
        if scale.levels:
            levels = np.union1d(errors.levels, errors.reach)
            low = levels.take(levels.searchsorted(low - 1e-9), mode="clip")
            high = levels.take(levels.searchsorted(high + 1e-9) - 1, mode="clip")
        low = np.where(empty, given, np.minimum(low, given))
        high = np.where(empty, given, np.maximum(high, given))
        ends = np.sort(scale.orient([low, high]).round(DECIMALS), axis=0)
        results = np.array([scale.round(scale.orient(given)), *ends])
        results[:, ~gradable & (not scale.is_direction_known)] = np.nan
        return np.vstack([results, np.where(unknown, 1, errors.risk(scores, given))])

    def probabilities(self, scores: Scores, unknown: Mask) -> pd.DataFrame:
        """Return a column for each level. All are alike for an ``unknown`` essay."""
        chances, levels = self.errors_.chances(scores), self.errors_.levels
        chances[unknown | (not self.is_scale_known)] = 1 / len(levels)
        numbers = self.scale.orient(levels).round(DECIMALS)
        labels = list(self.scale.to_marks(numbers)) if self.scale.names else numbers
        return pd.DataFrame(chances, columns=labels)


def _reach(levels: Scores, marks: Scores, spread: float) -> tuple[float, float]:
    """Widen a scale's ends where so few marks have shown them that more may follow."""
    step = np.diff(levels).min()
    further = step * max(1, 2 * spread // step)
    low, high = levels[0], levels[-1]
    if np.isclose(marks, low).sum() <= 1:
        low = max(low - further, min(low, 0))
    if np.isclose(marks, high).sum() <= 1:
        high = min(high + further, 100 if high <= 100 else np.inf)
    return float(low), float(high)
