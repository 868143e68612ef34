"""List the candidates of a search, and tabulate what they scored."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy.stats import rankdata
from sklearn.base import clone
from sklearn.model_selection import ParameterGrid

from sklearn_lsa.evaluation.resizing import find_space, with_default_space
from sklearn_lsa.evaluation.trials import Setting, Trial
from sklearn_lsa.parameters import check_count


def check_dimensions(dimensions: Any) -> list[int]:
    """Return the distinct sizes to try, in ascending order."""
    if isinstance(dimensions, str) or not isinstance(dimensions, Iterable):
        raise TypeError(
            f"dimensions must be a list such as [50, 100, 300], got {dimensions!r}."
        )
    sizes = sorted({check_count(k, "Each of dimensions") for k in dimensions})
    if not sizes:
        raise ValueError("dimensions is empty. List sizes, such as [50, 100, 300].")
    return sizes


def list_settings(estimator: Any, param_grid: Any) -> tuple[list[Setting], str]:
    """Return the points of the grid, and the parameter prefix of their space."""
    if not hasattr(estimator, "fit"):
        raise TypeError(f"estimator must have a fit method, got {estimator!r}.")
    base = with_default_space(clone(estimator))
    grid = ParameterGrid(param_grid or {})
    # Unlike arrays, lists give the very same objects on every pass.
    grid = ParameterGrid(
        [{name: list(part[name]) for name in part} for part in grid.param_grid]
    )
    numbers: dict[int, int] = {}
    settings = [
        Setting(
            params,
            with_default_space(clone(base).set_params(**clone(params, safe=False))),
            {
                name: numbers.setdefault(id(value), len(numbers))
                for name, value in params.items()
            },
        )
        for params in grid
    ]
    prefix, *others = {find_space(setting.estimator) for setting in settings}
    if others:
        raise ValueError(
            "param_grid moves the space from one place in the estimator to another. "
            "Run a search for each."
        )
    if any(f"{prefix}n_components" in setting.params for setting in settings):
        raise ValueError(
            f"param_grid holds {prefix}n_components. List those sizes in dimensions."
        )
    return settings, prefix


def tabulate(params: list[dict[str, Any]], trials: list[list[Trial]]) -> dict[str, Any]:
    """Lay out each candidate's trials, one for each fold, as ``cv_results_``."""
    results: dict[str, Any] = {}

    def summarize(name: str, values: Any) -> None:
        results[f"mean_{name}"] = np.mean(values, axis=1)
        results[f"std_{name}"] = np.std(values, axis=1)

    for name in "fit_time", "score_time":
        summarize(name, [[getattr(trial, name) for trial in row] for row in trials])
    for name in sorted(set().union(*params)):
        results[f"param_{name}"] = _column(params, name)
    results["params"] = params
    for name in trials[0][0].scores:
        scores = np.array([[t.scores[name] for t in row] for row in trials], float)
        for fold, column in enumerate(scores.T):
            results[f"split{fold}_test_{name}"] = column
        summarize(f"test_{name}", scores)
        means = np.nan_to_num(results[f"mean_test_{name}"], nan=-np.inf)
        results[f"rank_test_{name}"] = rankdata(-means, "min").astype(np.int32)
    return results


def _column(params: list[dict[str, Any]], name: str) -> Any:
    """Gather one parameter's values, masked where a candidate does not set it."""
    values = {row: point[name] for row, point in enumerate(params) if name in point}
    numeric = all(isinstance(v, int | float | np.number) for v in values.values())
    dtype = np.array(list(values.values())).dtype if numeric else object
    column = np.ma.masked_all(len(params), dtype)
    for row, value in values.items():
        column[row] = value
    return column
