"""Join a prompt's own model with the pooled one, and put the result on its scale."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from sklearn_lsa.arrays import Indices, Mask, Scores
from sklearn_lsa.grading.model.errors import ErrorModel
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
    unseen: Scores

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
        own: Mask,
        same_scale: Mask,
        unseen_shift: float,
    ) -> Self:
        """Calibrate on the prompt's ``own`` essays and, far less, on all others.

        A z-score of 0 stands for ``mean``. ``unseen_shift`` is what the unfamiliar
        words of a new prompt add to the pooled model's predictions.
        """
        rated = ~np.isnan(essays.targets)
        own, as_unseen = own & rated, rated & ~np.isnan(essays.unseen)
        if not own.any() and as_unseen.any():
            blended, rated = np.nan_to_num(essays.unseen), as_unseen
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
            np.add(*weights(usable & own, usable & others & ~own, _CALIBRATION_WEIGHT))[
                usable
            ]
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
        straight = self.slope_ * blended[own] + self.intercept_
        self.stretches_ = end_stretches(straight, marks[own], levels)

        n_prompts = len(np.unique(essays.prompts[as_unseen]))
        borrowed = _ERROR_WEIGHT if own.any() else _ESSAYS_PER_PROMPT * n_prompts
        rows = np.append(own, as_unseen)
        scores = np.where(essays.gradable, self.predict(blended), self.scale.low)
        self.errors_ = ErrorModel(
            np.append(scores, self.predict(essays.unseen))[rows],
            np.tile(marks, 2)[rows],
            np.concatenate(weights(own, as_unseen, borrowed))[rows],
            levels
            if len(levels)
            else np.linspace(*self.scale.range, _CONTINUOUS_LEVELS),
        )
        if not own.any():
            self.intercept_ -= self.slope_ * unseen_shift
        if not same_scale[rated].any():
            # No mark shows where on this scale the essays lie.
            self.errors_.margin = self.scale.high - self.scale.low
        return self

    def predict(self, blended: Scores) -> Scores:
        """Return oriented scores, not yet clipped to the scale."""
        return stretch_ends(self.slope_ * blended + self.intercept_, self.stretches_)

    def clip(self, scores: Scores, gradable: Mask) -> Scores:
        """Keep scores within the limits; an essay with nothing to count is worst."""
        return np.where(gradable, scores.clip(*self.limits), self.scale.low)

    def assess(self, scores: Scores, gradable: Mask, empty: Mask) -> tuple[Scores, ...]:
        """Return the raters' level, the interval's ends and the risk of each essay."""
        scale, levels = self.scale, self.errors_.levels
        clipped = self.clip(scores, gradable)
        given = scale.orient(scale.round(scale.orient(clipped)))
        low, high = clipped - self.errors_.margin, clipped + self.errors_.margin
        if scale.levels:
            low = levels.take(levels.searchsorted(low - 1e-9), mode="clip")
            high = levels.take(levels.searchsorted(high + 1e-9) - 1, mode="clip")
        # Nothing is known of an essay whose words all went uncounted, or on a scale
        # that is a guess.
        unknown = ~gradable | (not self.is_scale_known)
        low = np.where(unknown, scale.low, low.clip(scale.low, given))
        high = np.where(unknown, scale.high, high.clip(given, scale.high))
        ends = scale.round(scale.orient([low, np.where(empty, low, high)]))
        risk = self.errors_.risk(np.where(gradable, scores, clipped), given)
        return scale.round(scale.orient(given)), *np.sort(ends, axis=0), risk
