"""The table of ``EssayGrader.assess``: levels, intervals, risk and flags."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from sklearn_lsa.arrays import Hashes, Scores
from sklearn_lsa.grading.fitted import FittedGrader, Graded
from sklearn_lsa.grading.inputs import EssayRows
from sklearn_lsa.grading.screening.screen import COPIED_FROM_SOURCE, TOO_SHORT
from sklearn_lsa.rating_scale.traits import UNNAMED


def assessment_table(
    model: FittedGrader, essays: EssayRows, batches: Iterable[Graded]
) -> pd.DataFrame:
    """Collect the results of all ``batches``, in the order of ``essays``."""
    n = len(essays.texts)
    # For each trait: the level, the two ends of its interval, and the risk.
    results = {trait: np.full((4, n), np.nan) for trait in model.traits}
    flags: dict[str, Any] = defaultdict(lambda: np.zeros(n, bool))
    ngrams: dict[str, list[Hashes]] = defaultdict(list)
    for batch in batches:
        screened, prompt = batch.screened, batch.prompt
        distinctive, quotes_too_much = model.stages(prompt).copies.transform(screened)
        ngrams[batch.prompt_name] += distinctive
        for reason, applies in screened.flags.items():
            flags[reason][batch.rows] = applies
        flags[COPIED_FROM_SOURCE][batch.rows] |= quotes_too_much
        flags["no scored essay on this prompt"][batch.rows] = prompt.n_scored == 0
        for name, trait in prompt.traits.items():
            results[name][:, batch.rows] = trait.assess(
                batch.scores[name],
                screened.gradable,
                screened.flags["empty"],
                screened.flags[TOO_SHORT],
            )
    for name, rows in essays.prompts.items():
        copies = model.stages(model.prompt(name)).copies.find(ngrams[name])
        for reason, applies in copies.items():
            flags[reason][rows] |= applies

    columns = {}
    for name, (*numbers, _) in results.items():
        headings = (
            [name, f"{name}_low", f"{name}_high"] if name else ["score", "low", "high"]
        )
        for heading, values in zip(headings, numbers, strict=True):
            columns[heading] = as_marks(model, essays, name, values)
    reasons, applies = np.array(list(flags)), np.transpose(list(flags.values()))
    columns["needs_review"] = applies.any(axis=1)
    columns["reasons"] = ["; ".join(reasons[row]) for row in applies]
    risks = {f"{name}_risk": values[-1] for name, values in results.items()}
    columns["risk"] = np.nanmean(list(risks.values()), axis=0)
    return pd.DataFrame(columns if UNNAMED in results else columns | risks)


def as_marks(
    model: FittedGrader, essays: EssayRows, trait: str, numbers: Scores
) -> Any:
    """Round numbers to their names where the levels have names; else leave them."""
    scales = model.rows_by_scale(essays, trait)
    if all(scale.names is None for scale in scales):
        return numbers
    if len(scales) == 1:
        return scales.popitem()[0].to_marks(numbers)
    marks = numbers.astype(object)
    for scale, rows in scales.items():
        marks[rows] = scale.to_marks(numbers[rows])
    return marks


def level_probabilities(graded: Graded) -> dict[str, pd.DataFrame]:
    """Return a table for each trait, with a column for each level."""
    unknown = graded.screened.flags[TOO_SHORT] | ~graded.screened.gradable
    return {
        name: trait.probabilities(graded.scores[name], unknown).set_axis(graded.rows)
        for name, trait in graded.prompt.traits.items()
    }


def join_batches(
    batches: Iterable[dict[str, pd.DataFrame]], index: Any = None
) -> pd.DataFrame:
    """Join tables by trait. A column that one prompt lacks is 0 for its essays."""
    by_trait = defaultdict(list)
    for tables in batches:
        for trait, table in tables.items():
            by_trait[trait].append(table)
    joined = {trait: pd.concat(own).fillna(0) for trait, own in by_trait.items()}
    for trait, table in joined.items():
        if table.columns.dtype == float:
            joined[trait] = table.sort_index(axis=1)
    table = (
        joined[UNNAMED] if UNNAMED in joined else pd.concat(joined, axis=1)
    ).sort_index()
    return table.reset_index(drop=True) if index is None else table.set_axis(index)
