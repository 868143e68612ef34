"""Read columns of marks as numbers, or name the row at fault."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sklearn_lsa.arrays import Scores


def declared_levels(y: Any) -> list[Any] | None:
    """Return the categories of an ordered Categorical, alone or as a table's column."""
    if hasattr(y, "iloc") and y.shape[1:] == (1,):
        y = y.iloc[:, 0]
    dtype: Any = getattr(y, "dtype", None)
    return dtype.categories.tolist() if getattr(dtype, "ordered", False) else None


def check_scores(
    scores: Any,
    name: str = "y",
    n_essays: int | None = None,
    *,
    allow_missing: bool = False,
) -> Scores:
    """Return one column of finite scores as floats, or name the row at fault."""
    cells = one_column(scores, name, n_essays)
    values = cells
    if values.dtype.kind not in "biuf":
        values = np.array([as_number(value) for value in values.tolist()], float)
    bad = np.flatnonzero(~np.isfinite(values))
    if allow_missing:
        bad = bad[~is_missing(cells[bad])]
    if bad.size:
        value = np.asarray(scores, dtype=object).ravel()[bad[0]]
        remedy = "Correct the score or drop the row."
        if isinstance(value, str) and value.strip():
            remedy += " If the marks are names, pass levels=, from worst to best."
        raise ValueError(
            f"Row {bad[0]} of {name} is {value!r}: a score must be a number, not "
            f"missing, NaN or infinity. {remedy}"
        )
    return values.astype(np.float64)


def one_column(scores: Any, name: str, n_essays: int | None) -> NDArray[Any]:
    """Return the cells of a single column, unconverted."""
    if scores is None:
        raise ValueError(
            f"This requires {name} to be passed, but the target y is None."
        )
    values = np.asarray(scores)
    if values.ndim == 2 and values.shape[1] == 1:
        values = values[:, 0]
    if values.ndim != 1:
        raise ValueError(
            f"{name} must be one column of scores, got shape {values.shape}."
        )
    if n_essays not in (None, len(values)):
        raise ValueError(
            f"There are {n_essays} essays but {len(values)} scores in {name}."
        )
    return values


def check_ratings(ratings: Any, n_essays: int) -> Scores:
    """Return a column of floats for each rater, with NaN for a missing rating."""
    cells = np.asarray(ratings, dtype=object)
    if cells.ndim == 1:
        cells = cells[:, np.newaxis]
    if cells.ndim != 2 or len(cells) != n_essays:
        raise ValueError(
            f"ratings must have a row for each of the {n_essays} essays and a column "
            f"for each rater, got shape {cells.shape}."
        )
    given = ~is_missing(cells)
    if not given.any():
        raise ValueError("ratings holds no rating: every cell is missing.")
    values = np.full(cells.shape, np.nan)
    values[given] = [as_number(cell) for cell in cells[given]]
    bad = np.argwhere(given & ~np.isfinite(values))
    if bad.size:
        row, column = bad[0]
        raise ValueError(
            f"Row {row}, column {column} of ratings is {cells[row, column]!r}: a "
            "rating must be a finite number, or NaN if it is missing."
        )
    return values


def check_score_range(score_range: Any, scores: Scores) -> tuple[float, float]:
    """Return the lowest and highest score allowed; by default, those of ``scores``."""
    if score_range is None:
        return float(np.nanmin(scores)), float(np.nanmax(scores))
    ends = check_scores(score_range, "score_range")
    if len(ends) != 2 or ends[0] > ends[1]:
        raise ValueError(f"score_range must be (lowest, highest), got {score_range!r}.")
    refuse_outside(scores, (ends[0], ends[1]), "y", "score_range")
    return float(ends[0]), float(ends[1])


def refuse_outside(
    numbers: Scores, ends: tuple[float, float], name: str, source: str
) -> None:
    """Name the first number beyond ``ends``, which come from ``source``."""
    if (outside := np.flatnonzero((numbers < ends[0]) | (numbers > ends[1]))).size:
        raise ValueError(
            f"Row {outside[0]} of {name} is {numbers[outside[0]]:g}, outside {source}, "
            f"{ends[0]:g} to {ends[1]:g}. Correct the score or widen the scale."
        )


def is_missing(cells: NDArray[Any]) -> NDArray[np.bool_]:
    """Tell which cells hold no mark."""
    import pandas as pd  # slow to import, and only missing marks need it

    # An empty cell of a sheet that was read as text is a missing mark too.
    blank = [isinstance(cell, str) and not cell.strip() for cell in cells.flat]
    return pd.isna(cells) | np.array(blank, bool).reshape(cells.shape)


def as_number(value: Any) -> float:
    """Return a cell's number, or NaN if it holds none."""
    try:
        return float(value)
    except (TypeError, ValueError):
        return np.nan
