"""Score each essay with a copy of the model that did not learn from it."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from sklearn import clone, get_config
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags
from sklearn.utils.parallel import Parallel, delayed
from sklearn.utils.validation import has_fit_parameter

from sklearn_lsa.folds import Folds, Rows, Split, nested_models, setting, take
from sklearn_lsa.rating_scale import RatingScale, declared_levels
from sklearn_lsa.report.inputs import ReportInputs


def cross_predict(estimator: Any, inputs: ReportInputs, n_jobs: Any) -> tuple[Any, Any]:
    """Return out-of-fold scores and, for comparing subgroups, any review flags.

    The model learns named levels as their positions, so that it does not round.
    """
    y, traits = inputs.y, inputs.y.columns
    numbers = pd.DataFrame(np.nan, y.index, traits)
    for part in inputs.parts:
        trait = part.labels.get("trait", traits[0])
        numbers.loc[part.essays.index, trait] = part.essays["human"]

    jobs = (delayed(_score)(estimator, inputs, numbers, s) for s in inputs.splits)
    order = np.argsort(np.concatenate([test for _, test in inputs.splits]))
    results = zip(*Parallel(n_jobs)(jobs), strict=True)
    scores, flags = (np.concatenate(folds)[order] for folds in results)
    return pd.DataFrame(scores, columns=traits), None if np.isnan(flags[0]) else flags


def _score(estimator: Any, inputs: ReportInputs, y: Any, split: Split) -> Any:
    """Return the scores and flags of one fold."""
    train, test = split
    train = train[y.notna().any(axis=1).to_numpy()[train]]
    X_train, X_test = take(inputs.folds.X, train), take(inputs.folds.X, test)
    if get_tags(estimator).input_tags.pairwise:
        X_train, X_test = X_train[:, train], X_test[:, train]
    # A model whose settings are dicts needs the traits' names, and takes several.
    settings = (setting(estimator, name) for name in ("levels", "score_range"))
    by_name = any(isinstance(value, Mapping) for value in settings)
    known = y.iloc[train] if by_name or y.shape[1] > 1 else y.to_numpy()[train, 0]
    model = _clone_for_positions(estimator, inputs.y[y.columns])
    try:
        model = _fit(model, X_train, known, inputs, train)
    except ValueError:
        if by_name or y.shape[1] == 1:
            raise
        # Most regressors refuse several targets, or missing ones. Other errors recur.
        each = (_score(estimator, inputs, y[[trait]], split) for trait in y)
        scores, by_trait = zip(*each, strict=True)
        return np.hstack(scores), np.max(by_trait, axis=0)
    flags = np.nan if inputs.subgroups.empty else _review_flags(model, X_test)
    predictions = np.asarray(model.predict(X_test)).reshape(len(test), y.shape[1])
    return predictions, np.full(len(test), flags, float)


def _fit(model: Any, X: Any, y: Any, inputs: ReportInputs, rows: Rows) -> Any:
    """Fit with the rows' weights. A search's inner folds keep groups together too."""
    inner, params = list(nested_models(model)), {}
    groups, prompts = take(inputs.folds.group_labels, rows), inputs.folds.prompts[rows]
    search = next((m for m in inner if hasattr(m, "cv") and hasattr(m, "refit")), None)
    if groups is not None and has_fit_parameter(model, "groups"):
        params["groups"] = groups
    elif groups is not None and search is not None:
        search.set_params(cv=Folds(X, y, groups, search, prompts).split(search.cv))
    if inputs.sample_weight is not None:
        steps = [m.steps[-1][0] for m in inner if isinstance(m, Pipeline)]
        steps = [] if get_config()["enable_metadata_routing"] else steps
        weights = np.asarray(inputs.sample_weight, float)[rows]
        params["__".join([*steps, "sample_weight"])] = weights
    return model.fit(X, y, **params)


def _review_flags(model: Any, X: Any) -> Any:
    if setting(model, "assess") is None:
        return np.nan
    if isinstance(model := getattr(model, "best_estimator_", model), Pipeline):
        return _review_flags(
            model[-1], model[:-1].transform(X) if model[:-1].steps else X
        )
    return model.assess(X)["needs_review"] if hasattr(model, "assess") else np.nan


def _clone_for_positions(estimator: Any, y: pd.DataFrame) -> Any:
    """Clone a model, and give it its own levels, or those of ``y``, as numbers."""
    declared = {trait: levels for trait in y if (levels := declared_levels(y[trait]))}
    of_y: Any = declared_levels(y) or declared or None
    estimator = clone(estimator)
    for model in nested_models(estimator):
        if "levels" in model.get_params(deep=False):
            levels = of_y if model.levels is None else model.levels
            model.set_params(levels=_as_positions(levels))
    return estimator


def _as_positions(levels: Any) -> Any:
    if isinstance(levels, Mapping):
        return {key: _as_positions(value) for key, value in levels.items()}
    is_named = levels is not None and RatingScale.infer(levels, levels=levels).names
    return list(range(len(levels))) if is_named else levels
