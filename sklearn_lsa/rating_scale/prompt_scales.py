"""Find each prompt's rating scale for one trait, and the prompts that share a scale."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from sklearn_lsa.arrays import Indices, Scores
from sklearn_lsa.rating_scale.checks import check_scores, declared_levels
from sklearn_lsa.rating_scale.scale import RatingScale
from sklearn_lsa.rating_scale.traits import UNNAMED, name_of_marks, setting_for

#: Fewer marks than this say little of a prompt's scale.
MIN_MARKS = 10
# The level of the test that all prompts' marks could come from one scale.
_SIGNIFICANCE = 0.05
# Once more prompts than this share have scales of their own, the rest may well too.
_MAX_OWN_SHARE = 0.3
# A scale of few marks is centred as if it also had this many typical ones.
_PRIOR_MARKS = 2


@dataclass(frozen=True)
class PromptScale:
    """A prompt's scale, and the z-scores that the models learn in its place."""

    scale: RatingScale
    #: Prompts with the same number share the scale, and so its mean and spread.
    group: int
    mean: float
    spread: float
    #: The lowest and highest score to give. All these numbers are oriented.
    limits: tuple[float, float]
    #: False for a guess: the prompt has no marks, and the others' scales differ.
    is_known: bool = True


def assign_scales(
    marks: pd.Series,
    trait: str,
    prompts: dict[str, Indices],
    lengths: Scores,
    weights: Scores,
    levels: Any,
    score_range: Any,
) -> tuple[dict[str, PromptScale], Scores]:
    """Return each prompt's scale, and each row's z-score; NaN if it is not learned."""
    name = name_of_marks(trait)
    # A lone column has no name as a trait, but settings may still go by its label.
    column = trait or (marks.name if isinstance(marks.name, str) else UNNAMED)
    ordered = declared_levels(marks)
    declared = {}
    for prompt in prompts:
        own_levels = setting_for(levels, column, prompt)
        declared[prompt] = {
            "levels": ordered if own_levels is None else own_levels,
            "score_range": setting_for(score_range, column, prompt),
        }

    def marks_of(group: list[str]) -> pd.Series:
        # Other rows are blanked, not dropped, so that messages name the right row.
        inside = np.zeros(len(marks), bool)
        inside[np.concatenate([prompts[prompt] for prompt in group])] = True
        return marks.where(inside & (weights > 0))

    by_setting: dict[str, list[str]] = {}
    undeclared = [p for p in prompts if all(v is None for v in declared[p].values())]
    for prompt in [prompt for prompt in prompts if prompt not in undeclared]:
        by_setting.setdefault(repr(declared[prompt]), []).append(prompt)
    groups, unmarked = list(by_setting.values()), []
    if undeclared:
        numbers = check_scores(marks_of(undeclared), name, allow_missing=True)
        rated = {
            p: numbers[prompts[p]][~np.isnan(numbers[prompts[p]])] for p in undeclared
        }
        unmarked = [prompt for prompt in undeclared if not len(rated[prompt])]
        groups += group_by_marks({p: m for p, m in rated.items() if len(m)})
    if not groups or marks_of(list(prompts)).isna().all():
        raise ValueError(f"{name} holds no score. It needs at least one.")

    found, targets = [], np.full(len(marks), np.nan)
    for group in groups:
        own, settings = marks_of(group), declared[group[0]]
        if own.isna().all() and settings["levels"] is None:
            scale = RatingScale.infer(settings["score_range"], **settings)
        else:
            scale = RatingScale.infer(own, lengths=lengths, name=name, **settings)
        found.append((scale, scale.orient(scale.to_numbers(own, name))))

    scales = {}
    for number, (mean, spread) in enumerate(_moments(found, weights)):
        scale, oriented = found[number]
        learned = ~np.isnan(oriented)
        targets[learned] = (oriented[learned] - mean) / (spread or 1)
        for prompt in groups[number]:
            given = oriented[prompts[prompt]][learned[prompts[prompt]]]
            limits = scale.range
            # That prompts share a scale is only inferred, so it adds no level to one.
            may_differ = prompt in undeclared and len(groups[number]) > 1
            if may_differ and len(given) >= MIN_MARKS:
                limits = max(given.min(), scale.low), min(given.max(), scale.high)
            scales[prompt] = PromptScale(scale, number, mean, spread, limits)

    return scales | dict.fromkeys(unmarked, _guess(scales, groups, prompts)), targets


def _guess(
    scales: dict[str, PromptScale],
    groups: list[list[str]],
    prompts: dict[str, Indices],
) -> PromptScale:
    """Give a prompt without marks the scale that most prompts have."""
    commonest = max(groups, key=lambda group: (len(group), len(prompts[group[0]])))
    is_usual = len(commonest) >= (1 - _MAX_OWN_SHARE) * len(scales)
    usual = scales[commonest[0]]
    return replace(usual, limits=usual.scale.range, is_known=is_usual)


def _moments(
    found: list[tuple[RatingScale, Scores]], weights: Scores
) -> list[tuple[float, float]]:
    """Return the mean and spread of the marks on each scale."""
    rows = []
    for scale, marks in found:
        rated = ~np.isnan(marks)
        places = (marks[rated] - scale.low) / (scale.high - scale.low or 1)
        shares = weights[rated] / (weights[rated].sum() or 1)
        mean = places @ shares
        rows.append((rated.sum(), mean, np.square(places - mean) @ shares))
    table = np.array(rows)
    n, own = table[:, :1], table[:, 1:]
    prior = _PRIOR_MARKS * (n < MIN_MARKS)
    shrunk = (n * own + prior * (n * own).sum(axis=0) / n.sum()) / (n + prior)
    return [
        (scale.low + mean * (width := scale.high - scale.low), variance**0.5 * width)
        for (scale, _), (mean, variance) in zip(found, shrunk.tolist(), strict=True)
    ]


def group_by_marks(marks: dict[str, Scores]) -> list[list[str]]:
    """Put prompts on one scale, but for those whose marks rule that out.

    A prompt is ruled out when its raters have too long avoided marks that the other
    prompts' raters often give.
    """
    prompts = list(marks)
    if len(prompts) < 2:
        return [prompts] if prompts else []
    values = np.unique(np.concatenate(list(marks.values())))
    counts = np.array(
        [
            np.bincount(values.searchsorted(m), minlength=len(values))
            for m in marks.values()
        ]
    )
    scales = [RatingScale.infer(own) for own in marks.values()]
    allowed = np.array([~scale.off_level(values) for scale in scales]) | (counts > 0)
    n = counts.sum(axis=1)

    sharing = np.ones(len(prompts), bool)
    while sharing.mean() >= 1 - _MAX_OWN_SHARE:
        others = counts[sharing].sum(axis=0) - counts * sharing[:, np.newaxis]
        chances = ((others * allowed).sum(axis=1) / others.sum(axis=1)) ** n
        worst = np.where(sharing, chances, 1).argmin()
        if chances[worst] >= _SIGNIFICANCE / len(prompts) or not sharing[worst]:
            break
        sharing[worst] = False
    else:
        sharing[:] = False

    leaders = np.where(sharing, sharing.argmax(), np.arange(len(prompts)))
    # A prompt with few marks takes the narrowest well-known scale that has them all.
    for small in np.flatnonzero(~sharing & (n < MIN_MARKS)):
        fits = (n >= MIN_MARKS) & allowed[:, counts[small] > 0].all(axis=1)
        if fits.any():
            leaders[small] = leaders[
                np.where(fits, allowed.sum(axis=1), np.inf).argmin()
            ]
    return [
        [prompts[row] for row in np.flatnonzero(leaders == leader)]
        for leader in np.unique(leaders)
    ]
