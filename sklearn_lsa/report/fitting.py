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


def cross_predict(
    estimator: Any, inputs: ReportInputs, n_jobs: Any
) -> tuple[Any, Any, Any]:
    """Return out-of-fold scores, and any review flags and contributions.

    The model learns named levels as their positions, so that it does not round.
    """
    y, traits = inputs.y, inputs.y.columns
    numbers = pd.DataFrame(np.nan, y.index, traits)
    for part in inputs.parts:
        trait = part.labels.get("trait", traits[0])
        numbers.loc[part.essays.index, trait] = part.essays["human"]

    jobs = (delayed(_score)(estimator, inputs, numbers, s) for s in inputs.splits)
    order = np.argsort(np.concatenate([test for _, test in inputs.splits]))
    *results, evidence = zip(*Parallel(n_jobs)(jobs), strict=True)
    scores, flags = (np.concatenate(folds)[order] for folds in results)
    known_flags = None if np.isnan(flags[0]) else flags
    return pd.DataFrame(scores, columns=traits), known_flags, pd.concat(evidence)


def _score(estimator: Any, inputs: ReportInputs, y: Any, split: Split) -> Any:
    """Return the scores, flags and contributions of one fold."""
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
        scores, by_trait, _ = zip(*each, strict=True)
        return np.hstack(scores), np.max(by_trait, axis=0), pd.DataFrame()
    flags = None if inputs.subgroups.empty else _call(model, "assess", X_test)
    evidence = _call(model, "contributions", X_test)
    predictions = np.asarray(model.predict(X_test)).reshape(len(test), y.shape[1])
    return (
        predictions,
        np.full(len(test), np.nan if flags is None else flags["needs_review"], float),
        pd.DataFrame() if evidence is None else evidence.set_axis(test),
    )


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


def _call(model: Any, method: str, X: Any) -> Any:
    """Call a method of the model that predicts, if it has that; else return None."""
    if setting(model, method) is None:
        return None
    if isinstance(model := getattr(model, "best_estimator_", model), Pipeline):
        return _call(
            model[-1], method, model[:-1].transform(X) if model[:-1].steps else X
        )
    return getattr(model, method)(X) if hasattr(model, method) else None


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
