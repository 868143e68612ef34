"""Turn marks and the grader's settings into what training needs."""

import warnings
from difflib import get_close_matches
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from sklearn_lsa.embedding import fitted_vectorizer
from sklearn_lsa.grading.inputs import UNNAMED, EssayRows, keys_of, setting_for
from sklearn_lsa.grading.ngram_index import Indices
from sklearn_lsa.grading.prompts.scales import Prompt, assign_scales
from sklearn_lsa.grading.prompts.training import Training
from sklearn_lsa.grading.reuse import tokenize
from sklearn_lsa.rating_scale import Scores
from sklearn_lsa.text.documents import one_or_many


def read_training_set(
    essays: EssayRows,
    marks: dict[str, pd.Series],
    weights: Scores,
    *,
    source: Any,
    levels: Any,
    score_range: Any,
    vectorizer: Any,
    encoder: Any,
) -> Training:
    """Find each prompt's scales and source, and the essays to learn from."""
    prompts = _list_prompts(essays, marks, source, levels, score_range)
    sources = {}
    for prompt in prompts:
        texts = setting_for(source, prompt)
        sources[prompt] = [] if texts is None else one_or_many(texts, "source")

    tokenized = {
        prompt: tokenize([essays.texts[row] for row in rows])
        for prompt, rows in prompts.items()
    }
    lengths = np.zeros(len(weights))
    for prompt, rows in prompts.items():
        lengths[rows] = tokenized[prompt].per_essay()
    scales, targets = {}, np.empty((len(weights), len(marks)))
    for column, (trait, own) in enumerate(marks.items()):
        scales[trait], targets[:, column] = assign_scales(
            own, trait, prompts, lengths, weights, levels, score_range
        )

    rated = np.asarray(~np.isnan(targets).all(axis=1))
    for prompt, rows in prompts.items():
        if not rated[rows].all():
            tokenized[prompt] = tokenized[prompt].take(np.flatnonzero(rated[rows]))
            prompts[prompt] = rows[rated[rows]]
    if hasattr(encoder, "fit"):
        encoder = clone(encoder).fit(essays.texts)
    encoder = None if encoder is None else fitted_vectorizer(encoder)
    return Training(
        essays,
        prompts,
        tokenized,
        targets,
        weights,
        scales,
        sources,
        vectorizer,
        encoder,
    )


def _list_prompts(
    essays: EssayRows,
    marks: dict[str, pd.Series],
    source: Any,
    levels: Any,
    score_range: Any,
) -> dict[Prompt, Indices]:
    """Give the rows of each prompt that has essays, or that a setting names."""
    traits = {*marks, *(own.name for own in marks.values())}
    scale_keys = keys_of(levels) | keys_of(score_range)
    named = keys_of(source) | scale_keys - traits
    prompts: dict[Prompt, Indices] = dict(essays.prompts.items())
    if UNNAMED in prompts:
        if named:
            raise ValueError(
                f"source, levels or score_range has the key {min(named)!r}, which is "
                "no column of y. If it is a prompt, pass prompt_column."
            )
        return prompts
    if both := scale_keys & set(marks) & set(prompts):
        raise ValueError(
            f"The key {min(both)!r} of levels or score_range is both a trait and a "
            "prompt. Give the columns of y other names."
        )
    for setting in source, levels, score_range:
        keys = keys_of(setting) - traits
        _warn_of_mistyped_key(keys - set(prompts), set(essays.prompts) - keys)
    new = [*sorted(named - set(prompts)), None]
    return prompts | dict.fromkeys(new, np.empty(0, np.intp))


def _warn_of_mistyped_key(keys: set[str], prompts: set[str]) -> None:
    """Warn if a key without essays looks like a prompt that has no entry."""
    by_folded = {prompt.casefold(): prompt for prompt in prompts}
    for key in sorted(keys):
        for close in get_close_matches(key.casefold(), by_folded, 1):
            warnings.warn(
                f"source, levels or score_range names the prompt {key!r}, which has no "
                f"essay, and not {by_folded[close]!r}. Is that key mistyped?",
                stacklevel=5,
            )
