"""Split scores into a baseline and what each kind of evidence adds to it."""

from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from sklearn_lsa.arrays import Scores
from sklearn_lsa.grading.features.blocks import Features
from sklearn_lsa.grading.fitted import FittedGrader, Graded, Stages
from sklearn_lsa.grading.model.kernel import length_of
from sklearn_lsa.grading.model.regressor import EssayRegressor
from sklearn_lsa.grading.model.trait import blend

# These go with length. What an essay's length would predict of them is put down to it.
_KINDS = ["wording", "meaning", "form", "encoder"]
_SAMPLE_SIZE = 300
_trends: WeakKeyDictionary[EssayRegressor, Scores] = WeakKeyDictionary()


def contributions(model: FittedGrader, graded: Graded) -> dict[str, pd.DataFrame]:
    """Return a table for each trait, whose rows sum to the continuous scores."""
    columns = list(map(str, model.columns.features))
    own = pooled = _split(model.stages(graded.prompt), graded.features, columns)
    if model.pooled and graded.pooled_features:
        pooled = _split(model.pooled, graded.pooled_features, columns)
    tables = {}
    for name, numbers in graded.numbers().items():
        trait, i = graded.prompt.traits[name], model.traits.index(name)
        parts = {
            k: blend(own[k][:, i], pooled[k][:, i], trait.pooled_share) for k in own
        }
        if graded.prompt.reference:
            parts["reference"] = graded.prior[:, i]
        table = pd.DataFrame(parts, graded.rows) * trait.slope_
        baseline = trait.scale.orient(table.pop("baseline") + trait.intercept_)
        # Nothing is evidence in an essay that has nothing to count.
        table = table.mul(graded.screened.gradable, axis=0)
        table *= 1 if trait.scale.higher_is_better else -1
        table.insert(0, "baseline", baseline)
        tables[name] = table.assign(adjustment=numbers - table.sum(axis=1))
    return tables


def _split(stages: Stages, features: Features, columns: list[str]) -> dict[str, Scores]:
    """Split the z-scores of one set of stages."""
    terms, trends = stages.regressor.split(features), _length_trends(stages.regressor)
    by_length = _powers(features) @ trends[:, 1:]
    means = trends[:, :1]
    parts = {"baseline": terms[0] + means.sum(axis=0), "length": by_length.sum(axis=0)}
    parts |= zip(_KINDS, terms[1:5] - means - by_length, strict=True)
    if "encoded" not in features:
        del parts["encoder"]
    if "vocabulary" in features:
        listed = terms[5 + len(columns) :].sum(axis=0)
        parts["language"] = listed + stages.features.prior(features)
    for name, term in zip(columns, terms[5:], strict=False):
        is_taken = name in {*parts, "reference", "adjustment"}
        parts[f"{name} (column)" if is_taken else name] = term
    return parts


def _length_trends(regressor: EssayRegressor) -> Scores:
    """Regress each of ``_KINDS`` on a constant and length, among the scored essays."""
    if regressor not in _trends:
        sample = regressor.kernel_.landmarks(_SAMPLE_SIZE)
        if regressor.encoder_kernel_:
            sample["encoded"] = regressor.encoder_kernel_.vectors_[:_SAMPLE_SIZE]
        design = np.insert(_powers(sample), 0, 1, axis=1)
        _trends[regressor] = np.linalg.pinv(design) @ regressor.split(sample)[1:5]
    return _trends[regressor]


def _powers(features: Features) -> Scores:
    """Return length and its square, both near 0 on average over the scored essays."""
    length = length_of(features["form"])
    return np.column_stack([length, length**2 - 1])
