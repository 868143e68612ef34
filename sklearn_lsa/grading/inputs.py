"""Check what users give the grader: essays, their prompts and measures, and traits."""

import warnings
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from sklearn_lsa.arrays import Indices, Mask, Scores
from sklearn_lsa.rating_scale.traits import UNNAMED, prompt_key, trait_table
from sklearn_lsa.text.documents import check_documents

MAX_ESSAY_CHARACTERS = 100_000
MAX_ESSAYS = 200_000
#: Traits are set beside these columns, in ``assess`` and ``explain``.
_RESERVED = ("needs_review", "reasons", "risk", "row", "cosine", "text")


@dataclass(frozen=True)
class EssayRows:
    """The checked rows of ``X``."""

    texts: list[str]
    #: The rows of each prompt.
    prompts: dict[str, Indices]
    #: A column for each of ``feature_columns``.
    measures: Scores

    def take(self, kept: Mask) -> "EssayRows":
        """Return the marked rows."""
        new_rows = np.cumsum(kept) - 1
        prompts = {
            p: new_rows[rows[kept[rows]]]
            for p, rows in self.prompts.items()
            if kept[rows].any()
        }
        return EssayRows(list(compress(self.texts, kept)), prompts, self.measures[kept])


@dataclass(frozen=True)
class InputColumns:
    """The labels of the columns that the grader reads, where it has them."""

    text: Hashable | None
    prompt: Hashable | None
    features: Sequence[Hashable]

    def read(self, X: Any, limit: float = np.inf) -> EssayRows:
        """Read texts, or the named columns of a table."""
        is_table = isinstance(X, Mapping) or len(getattr(X, "shape", ())) > 1
        if not is_table and (self.prompt is not None or self.features):
            needed = [
                name for name in (self.prompt, *self.features) if name is not None
            ]
            raise TypeError(
                f"X must be a DataFrame with the texts and the columns {needed}, got "
                f"{type(X).__name__}."
            )
        if self.text is None and (self.prompt is not None or self.features):
            raise ValueError("Pass text_column, to say which column holds the essays.")
        named = is_table and self.text is not None
        texts = check_essays(_column(X, self.text) if named else X, limit)
        prompts = {UNNAMED: np.arange(len(texts))}
        if self.prompt is not None:
            prompts = _group_rows(_column(X, self.prompt), self.prompt)
        measures = [_check_measure(_column(X, name), name) for name in self.features]
        return EssayRows(texts, prompts, np.reshape(measures, (-1, len(texts))).T)

    def read_one(self, essay: Any, prompt: Hashable | None) -> EssayRows:
        """Read one text with its ``prompt``, or one row of a table."""
        if isinstance(essay, str):
            if self.prompt is not None and prompt is None:
                raise ValueError("This grader has several prompts: pass prompt= too.")
            if self.text is None:
                return self.read([essay])
            essay = {self.text: essay, self.prompt: prompt}
        if isinstance(essay, Mapping | pd.Series):
            essay = pd.DataFrame([dict(essay)])
        if getattr(essay, "shape", (0,))[0] != 1:
            raise TypeError("text must be one string, or one row of a table.")
        return self.read(essay)


def check_essays(X: Any, limit: float = np.inf) -> list[str]:
    """Return the texts, if they are within the limits."""
    texts = check_documents(X)
    if not texts:
        raise ValueError("X holds no essays.")
    if len(texts) > limit:
        raise ValueError(
            f"X has {len(texts):,} essays, and the limit is {limit:,}. Train on a "
            "sample, or assess them in parts."
        )
    for row, text in enumerate(texts):
        if len(text) > MAX_ESSAY_CHARACTERS:
            raise ValueError(
                f"Row {row} of X has {len(text):,} characters, and the limit for an "
                f"essay is {MAX_ESSAY_CHARACTERS:,}. Check that it is one essay."
            )
    return texts


def trait_columns(y: Any, n_essays: int) -> dict[str, Any]:
    """Return the marks of each trait. A single column's trait is ``UNNAMED``."""
    table = trait_table(y, "y", n_essays)
    names = [UNNAMED] if table.shape[1] == 1 else list(map(str, table.columns))
    derived = {f"{name}_{end}" for name in names for end in ("low", "high", "risk")}
    if len(set(names) - set(_RESERVED) - derived) < max(len(names), 1):
        raise ValueError(
            f"The columns of y need different names, none of them in {_RESERVED} "
            f"or another's name with _low, _high or _risk; got {names}."
        )
    return {name: table.iloc[:, number] for number, name in enumerate(names)}


def list_prompts(
    rows: EssayRows, marks: dict[str, pd.Series], settings: dict[str, Any]
) -> dict[str, Indices]:
    """Give the rows of each prompt that has essays or that a setting names."""
    traits = {*marks, *(own.name for own in marks.values())}
    names = "source", "reference", "question", "levels", "score_range"
    keys = {name: _keys(settings[name]) for name in names}
    scale_keys = keys["levels"] | keys["score_range"]
    named = keys["source"] | keys["reference"] | scale_keys - traits
    if UNNAMED in rows.prompts and named:
        raise ValueError(
            f"source, reference, levels or score_range has the key {min(named)!r}, "
            "which is no column of y. If it is a prompt, pass prompt_column."
        )
    if both := scale_keys & set(marks) & set(rows.prompts):
        raise ValueError(
            f"The key {min(both)!r} of levels or score_range is both a trait and a "
            "prompt. Give the columns of y other names."
        )
    for name, own in keys.items():
        without_entry = {p.casefold(): p for p in rows.prompts.keys() - own}
        for key in sorted(own - traits - rows.prompts.keys()):
            for close in get_close_matches(key.casefold(), without_entry, 1):
                warnings.warn(
                    f"{name} names the prompt {key!r}, which has no essay, and not "
                    f"{without_entry[close]!r}. Is that key mistyped?",
                    stacklevel=4,
                )
    unseen = sorted({*named, UNNAMED} - rows.prompts.keys())
    return rows.prompts | dict.fromkeys(unseen, np.empty(0, np.intp))


def _keys(setting: Any) -> set[str]:
    """Return the traits and prompts that a setting names, at any depth."""
    if not isinstance(setting, Mapping):
        return set()
    return set(map(prompt_key, setting)).union(*map(_keys, setting.values()))


def _column(X: Any, name: Any) -> Any:
    try:
        return X[:, name] if isinstance(X, np.ndarray) else X[name]
    except (LookupError, TypeError) as error:
        found = list(getattr(X, "column_names", getattr(X, "columns", ())))
        raise ValueError(
            f"X has no column {name!r}; its columns are {found}."
        ) from error


def _group_rows(labels: Any, name: Hashable) -> dict[str, Indices]:
    cells = pd.Series(np.asarray(labels, dtype=object))
    keys = cells.map(prompt_key, na_action="ignore").fillna(UNNAMED)
    if (missing := np.flatnonzero(keys == UNNAMED)).size:
        raise ValueError(f"Row {missing[0]} of X has no prompt in the column {name!r}.")
    return {
        str(key): np.asarray(rows) for key, rows in keys.groupby(keys).indices.items()
    }


def _check_measure(column: Any, name: Hashable) -> Scores:
    cells = np.asarray(column, dtype=object)
    numbers = np.asarray(pd.to_numeric(pd.Series(cells), errors="coerce").astype(float))
    if (bad := np.flatnonzero(~np.isfinite(numbers))).size:
        raise ValueError(
            f"Row {bad[0]} of X has {cells[bad[0]]!r} in the column {name!r}, where "
            "feature_columns needs a number. Correct it, or impute missing values."
        )
    return numbers
