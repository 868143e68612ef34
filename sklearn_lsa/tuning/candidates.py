"""List the candidates of a search: each point of its grid, at each size."""

import warnings
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone
from sklearn.model_selection import ParameterGrid
from sklearn.pipeline import Pipeline

from sklearn_lsa.embedding.nested import find_spaces, with_default_space
from sklearn_lsa.tuning.shared_space import (
    FoldSpace,
    FoldSpaces,
    size_params,
    up_to_space,
)


class SpaceGroup(NamedTuple):
    """The points of ``param_grid`` that can share a space, by their numbers."""

    model: Any
    points: dict[int, dict[str, Any]]


class Candidate(NamedTuple):
    """A point at one size, which is 0 if it has no space."""

    number: int
    size: int
    point: dict[str, Any]
    #: All that ``GridSearchCV`` must set for it.
    grid: dict[str, list[Any]]


def configure(estimator: Any, point: dict[str, Any]) -> Any:
    """Clone an estimator with a point's parameters, and any default space put in."""
    model = with_default_space(clone(estimator))
    return with_default_space(model.set_params(**clone(point, safe=False)))


def group_points(estimator: Any, param_grid: Any) -> tuple[list[SpaceGroup], str]:
    """List the groups of the grid's points, and the name of the size parameter."""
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
                raise ValueError("Put the frozen space in an unfrozen Pipeline.")
            prefixes |= {space.prefix for space in spaces}
            head = up_to_space(model)
            later = model.steps[len(head) :] if isinstance(head, Pipeline) else []
            after_svd = {
                name
                for name in point
                if name.split("__")[0] in dict(later)
                or name in [f"{space.prefix}power" for space in spaces]
            }
            key = number, *(item for item in choice.items() if item[0] not in after_svd)
            group = groups.setdefault(key, SpaceGroup(model, {}))
            group.points[len(points)] = point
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
    return list(groups.values()), size_name


def list_candidates(
    groups: list[SpaceGroup], spaces: list[FoldSpace], sizes: list[int]
) -> list[Candidate]:
    """List the candidates, given the largest space of each group on each fold."""
    candidates, n_folds = [], len(spaces) // len(groups)
    for start, group in zip(range(0, len(spaces), n_folds), groups, strict=True):
        shared = FoldSpaces(spaces[start : start + n_folds])
        if 0 < (limit := min(space.size for space in shared)) < sizes[-1]:
            warnings.warn(
                f"dimensions go up to {sizes[-1]}, but a space has only {limit}. "
                "Larger sizes were replaced by the largest that every fold has.",
                stacklevel=3,
            )
        for size in sorted({min(size, limit) for size in sizes}):
            resized = size_params(group.model, size)
            if any(space.head for space in shared):
                resized["fold_spaces"] = shared
            for number, point in group.points.items():
                grid = {name: [value] for name, value in (point | resized).items()}
                candidates.append(Candidate(number, size, point, grid))
    return sorted(candidates, key=lambda candidate: candidate[:2])


def tidy_results(
    candidates: list[Candidate], size_name: str, results: dict[str, Any]
) -> dict[str, Any]:
    """Show each candidate as its point and size, without how the size was set."""
    params = [c.point | ({size_name: c.size} if c.size else {}) for c in candidates]
    kept = {f"param_{name}" for point in params for name in point}
    return {
        k: v for k, v in results.items() if k in kept or not k.startswith("param_")
    } | {
        "params": params,
        f"param_{size_name}": np.ma.masked_equal([c.size for c in candidates], 0),
    }
