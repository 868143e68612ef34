"""Read marks with a column for each trait, and settings by trait and by prompt."""

from collections.abc import Iterator, Mapping
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from sklearn_lsa.rating_scale.checks import one_column

#: Stands for a grader's only trait, its only prompt, or any prompt that it never saw.
UNNAMED = ""


def trait_table(y: Any, name: str = "y", n_essays: int | None = None) -> pd.DataFrame:
    """Return any column or table of marks with numbered rows, keeping categories."""
    if hasattr(y, "column_names"):
        y = y.to_pandas()
    elif hasattr(y, "columns") and not isinstance(y, pd.DataFrame):
        y = {column: np.asarray(y[column]) for column in y.columns}
    elif not isinstance(y, pd.DataFrame | pd.Series | pd.Categorical | Mapping):
        y = list(y) if isinstance(y, Iterator) else y
        # In a list of names and numbers, NumPy would turn the numbers into text.
        cells = np.asarray(y, None if hasattr(y, "dtype") else object)
        y = (
            cells
            if cells.ndim == 2
            else one_column(y if y is None else cells, name, None)
        )
    table = pd.DataFrame(y).reset_index(drop=True).infer_objects()
    if n_essays not in (None, n := len(table)):
        raise ValueError(f"There are {n_essays} essays but {n} scores in {name}.")
    if table.columns.has_duplicates and name != "ratings":
        raise ValueError(f"{name} has two columns of one name. Rename one.")
    return table


def name_of_marks(trait: str) -> str:
    """Say what messages call one trait's marks."""
    return "y" if trait == UNNAMED else f"y[{trait!r}]"


def prompt_key(label: Any) -> str:
    """Name a prompt, so that 3, 3.0 and "3 " are the same one."""
    is_whole = isinstance(label, Real) and float(label).is_integer()
    return str(int(label) if is_whole else label).strip()


def setting_for(setting: Any, *keys: str) -> Any:
    """Look up a trait and a prompt in a setting that may be nested dicts."""
    while isinstance(setting, Mapping):
        by_key = {prompt_key(key): value for key, value in setting.items()}
        setting = next((by_key[key] for key in keys if key in by_key), None)
    return setting
