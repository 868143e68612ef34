"""List the candidates of a search, score them on a fold, and join the folds."""

import warnings
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.exceptions import FitFailedWarning
from sklearn.model_selection import GridSearchCV, ParameterGrid
from sklearn.pipeline import Pipeline

from sklearn_lsa import folds
from sklearn_lsa.embedding.nested import find_spaces, with_default_space
from sklearn_lsa.tuning.shared_space import fit_largest_space, size_params, up_to_space


class SpaceGroup(NamedTuple):
    """The points of ``param_grid`` that can share a space."""

    model: Any
    #: By each point's number, its parameters that leave the SVD as it is.
    points: dict[int, dict[str, Any]]


def configure(estimator: Any, point: dict[str, Any]) -> Any:
    """Clone an estimator with a point's parameters, and any default space put in."""
    model = with_default_space(clone(estimator))
    return with_default_space(model.set_params(**clone(point, safe=False)))


def group_points(
    estimator: Any, param_grid: Any
) -> tuple[list[dict[str, Any]], list[SpaceGroup], str]:
    """List the grid's points, their groups, and the name of the size parameter."""
    if not hasattr(estimator, "fit"):
        raise TypeError(f"estimator must have a fit method, got {estimator!r}.")
    points: list[dict[str, Any]] = []
    groups: dict[Any, SpaceGroup] = {}
    prefixes = set()
    for number, grid in enumerate(ParameterGrid(param_grid or {}).param_grid):
        # Values need not be hashable, so they are told apart by their positions.
        for choice in ParameterGrid({name: range(len(grid[name])) for name in grid}):
            point = {name: grid[name][index] for name, index in choice.items()}
            model = configure(estimator, point)
            spaces = list(find_spaces(model))
            if any(space.frozen_param == "" for space in spaces):
                raise ValueError("Put the frozen space in a pipeline that is not.")
            prefixes |= {space.prefix for space in spaces}
            head = up_to_space(model)
            later = model.steps[len(head) :] if isinstance(head, Pipeline) else []
            after_svd = {
                name: value
                for name, value in point.items()
                if name.split("__")[0] in dict(later)
                or name in [f"{space.prefix}power" for space in spaces]
            }
            key = number, *(item for item in choice.items() if item[0] not in after_svd)
            group = groups.setdefault(key, SpaceGroup(model, {}))
            group.points[len(points)] = after_svd
            points.append(point)
    if len(prefixes) != 1:
        found = ", ".join(sorted(p.removesuffix("__") for p in prefixes)) or "none"
        raise ValueError(
            "estimator must hold exactly one LSASpace or LSAVectorizer, as a step or "
            f"as its vectorizer; found {found}. For other models, use GridSearchCV."
        )
    size_name = f"{prefixes.pop()}n_components"
    if any(size_name in point for point in points):
        raise ValueError(f"param_grid holds {size_name}. List those in dimensions.")
    return points, list(groups.values()), size_name


def search_fold(
    X: Any,
    X_tokenized: Any,
    y: Any,
    params: dict[str, Any],
    options: dict[str, Any],
    group: SpaceGroup,
    sizes: list[int],
    split: folds.Split,
) -> dict[tuple[int, int], dict[str, float]]:
    """Return a fold's scores and times, by each point's number and fitted size.

    ``X_tokenized`` is ``X``, already split into words where that saves time.
    """
    try:
        model, limit = fit_largest_space(
            group.model, sizes[-1], X_tokenized, y, split, params
        )
        resized = {min(k, limit): size_params(model, min(k, limit)) for k in sizes}
        candidates = [(number, k) for number in group.points for k in resized]
        grid = [
            {name: [value] for name, value in (group.points[n] | resized[k]).items()}
            for n, k in candidates
        ]
        search = GridSearchCV(model, grid, cv=[split], refit=False, **options)
        with warnings.catch_warnings():
            # The search says this once for all folds.
            warnings.filterwarnings("ignore", "One or more of the .* non-finite")
            results = search.fit(X, y, **params).cv_results_
    except Exception as error:
        if options["error_score"] == "raise":
            raise
        warnings.warn(f"A fold's fits failed: {error}", FitFailedWarning, stacklevel=2)
        return {}
    means = [key for key in results if key.startswith("mean_")]
    return {
        candidate: {key.removeprefix("mean_"): results[key][row] for key in means}
        for row, candidate in enumerate(candidates)
    }


def join_folds(
    params: list[dict[str, Any]], tables: list[pd.DataFrame]
) -> dict[str, Any]:
    """Lay out the folds' tables as ``cv_results_``."""
    results: dict[str, Any] = {"params": params}
    for name in sorted(set().union(*params)):
        values = {row: point[name] for row, point in enumerate(params) if name in point}
        numeric = all(isinstance(v, int | float | np.number) for v in values.values())
        dtype = np.array(list(values.values())).dtype if numeric else object
        column = results[f"param_{name}"] = np.ma.masked_all(len(params), dtype)
        for row, value in values.items():
            column[row] = value
    for name in tables[0].columns:
        by_fold = np.array([table[name] for table in tables], dtype=float)
        if name.startswith(("test_", "train_")):
            results |= {f"split{n}_{name}": row for n, row in enumerate(by_fold)}
        results[f"mean_{name}"] = by_fold.mean(axis=0)
        results[f"std_{name}"] = by_fold.std(axis=0)
        if name.startswith("test_"):
            means = pd.Series(results[f"mean_{name}"])
            ranks = means.rank(method="min", ascending=False, na_option="bottom")
            results[f"rank_{name}"] = ranks.to_numpy(np.int32)
    return results
