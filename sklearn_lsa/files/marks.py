"""Read marks as numbers or named levels, and refuse what is probably no mark."""

import datetime
import re
from collections import Counter
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from sklearn_lsa.files.messages import listed
from sklearn_lsa.files.options import ReadOptions
from sklearn_lsa.files.tables.cells import Cell, as_key, as_number, as_text, quoted
from sklearn_lsa.files.tables.columns import CANVAS_QUESTION
from sklearn_lsa.files.tables.notation import (
    as_mark,
    is_not_graded,
    level_key,
    order_names,
)
from sklearn_lsa.files.tables.table import Table

_THOUSANDS = re.compile(r"[1-9]\d{0,2},\d{3}")
# What statistics packages put for a missing value.
_MISSING_VALUE_CODES = {-1, -9, -99, -999}
# Earned zeros mostly go to short answers. They are in doubt if this share of them go to
# answers that are longer than most with other marks.
_MAX_LONG_ZEROS = 0.15
# Where other answers are not graded, this share of zeros may be for late work.
_MAX_LATE_SHARE = 0.1
_OUT_OF = re.compile(r"(?:/|out of) ?(\d+(?:[.,]\d+)?)\W*$", re.IGNORECASE)
_MIN_COUNTER_ROWS = 20


class Marks:
    """One trait's marks. ``places`` has the essays, and the ``column`` of each mark."""

    def __init__(
        self, table: Table, places: pd.DataFrame, options: ReadOptions
    ) -> None:
        self._table, self._places, self._options = table, places, options
        pairs = zip(places["row"], places["column"], strict=True)
        # As text, so that equal cells are parsed once and TRUE is not taken for 1.
        texts = [as_text(table.rows[row][column]).strip() for row, column in pairs]
        ungraded = set(map(_meaning, options.ungraded))
        given = [
            t for t in set(texts) if not (is_not_graded(t) or _meaning(t) in ungraded)
        ]
        every = pd.Series(texts, places.index, dtype=object)
        self._texts = every[every.isin(given)]

    def values(
        self, scale: tuple[float, float] | None, *, is_typed: bool = False
    ) -> pd.Series:
        """Return floats, or an ordered Categorical, with NaN where not graded."""
        marks = {text: as_mark(text) for text in self._texts.unique()}
        numbers = self._texts.map({t: m.number for t, m in marks.items() if m})
        levels = self._options.levels
        has_named_levels = not all(map(as_mark, levels))
        if numbers.isna().sum() > numbers.count() or (
            has_named_levels
            and set(map(level_key, marks)) & set(map(level_key, levels))
        ):
            return self._named().reindex(self._places.index)
        if numbers.isna().any():
            self._refuse_text(numbers.isna().idxmax(), "is not a number")
        if self._table.separator != ";":
            self._refuse_any(
                self._texts.isin(list(filter(_THOUSANDS.fullmatch, marks))),
                "has a comma that may mark decimals or thousands. Write it with a "
                "decimal point, or no comma",
            )
        maxima = self._texts.map({t: m.maximum for t, m in marks.items() if m}).dropna()
        for _, same_prompt in maxima.groupby(self._places["prompt"]):
            usual = same_prompt.mode()[0]
            self._refuse_any(
                same_prompt != usual,
                f"is not out of {usual:g}, as the other marks are. Correct it, or name "
                "the column of questions with --prompt",
            )
        numbers = numbers.astype(float)
        # A score without an essay is not learned from, so it need not be a likely one.
        learned = numbers[self._places["has_text"]]
        if levels and not has_named_levels:
            allowed = [mark.number for mark in map(as_mark, levels) if mark]
            self._refuse_any(
                ~learned.isin(allowed), "is none of --levels. Correct either"
            )
        elif scale:
            why = f"is outside --scale {scale[0]:g} {scale[1]:g}. Correct either"
            self._refuse_any(~learned.between(*scale), why)
        else:
            why = "is above its maximum. Correct it or, for extra credit, add --scale"
            self._refuse_any(numbers[maxima.index] > maxima, why)
            self._refuse_suspect(learned, is_typed)
        return numbers.reindex(self._places.index)

    def examples(self) -> dict[str, str]:
        """Give each prompt's commonest mark, to write new ones alike."""
        groups = self._texts.groupby(self._places["prompt"])
        return {str(prompt): texts.mode()[0] for prompt, texts in groups}

    def maxima(self) -> dict[str, float]:
        """Give what each prompt's marks are out of, if they or their heading say so."""
        found = {}
        for prompt, texts in self._texts.groupby(self._places["prompt"]):
            mark = as_mark(texts.iloc[0])
            heading = self._table.headings[self._places["column"][texts.index[0]]]
            written = _OUT_OF.search(heading)
            if mark and (
                maximum := mark.maximum or (written and as_number(written[1]))
            ):
                found[str(prompt)] = maximum
        return found

    def _named(self) -> pd.Series:
        spellings: dict[str, str] = {}
        for text, _ in Counter(self._texts).most_common():
            spellings.setdefault(level_key(text), text)
        levels = list(self._options.levels) or order_names(spellings.values())
        if levels is None:
            # Blame a mark only if the others make sense without it.
            for rare in reversed(spellings.values()):
                others = set(spellings.values()) - {rare}
                if len(others) > 1 and order_names(others):
                    self._refuse_text(
                        (self._texts == rare).idxmax(), "is not like the other marks"
                    )
            marks = listed(list(map(quoted, spellings.values())))
            self._refuse(
                self._texts.index[0],
                f"is one of the marks {marks}, whose order is not plain. List them "
                "from worst to best, as in --levels Weak,Fair,Strong, and name any "
                "that means not graded with --ungraded",
            )
        by_key = {level_key(level): level for level in levels}
        names = self._texts.map(lambda text: by_key.get(level_key(text)))
        if names.isna().any():
            self._refuse_text(names.isna().idxmax(), "is none of --levels")
        return names.astype(pd.CategoricalDtype(levels, ordered=True))

    def _refuse_suspect(self, numbers: pd.Series, is_typed: bool) -> None:
        """Stop at a probable typing error, missing-value code or row number."""
        levels = np.unique(numbers)
        if len(levels) < 2:
            return
        # Only now, so that other faults are refused without waiting for SciPy.
        from sklearn_lsa.rating_scale.outliers import is_typing_error

        confirm = f"if it is a true score, add --scale {levels[0]:g} {levels[-1]:g}"
        if levels[0] in _MISSING_VALUE_CODES and levels[1] >= 0:
            why = f"often means not graded. If so, add --ungraded {levels[0]:g}"
            self._refuse(numbers.idxmin(), f"{why}; {confirm}")
        for _, given in numbers.groupby(self._places["prompt"]):
            if is_typing_error(given.to_numpy()).any():
                why = "is far above the others. Correct it or name it with --ungraded"
                self._refuse(given.idxmax(), f"{why}; {confirm}")
            if len(given) >= _MIN_COUNTER_ROWS and np.all(np.diff(given) == 1):
                why = "starts a count, like row numbers. Choose the scores with --score"
                self._refuse(given.index[0], f"{why}; {confirm}")
        # Zeros that were typed into an empty column are meant.
        if levels[0] == 0 and not is_typed and self._may_mean_ungraded(numbers):
            why = "is given to an answer as long as most, and may mean not graded yet"
            longest = (
                self._places["text"][numbers.index[numbers == 0]].map(len).idxmax()
            )
            self._refuse(longest, f"{why}. If so, add --ungraded 0; {confirm}")

    def _may_mean_ungraded(self, numbers: pd.Series) -> bool:
        """Tell if zeros could be a platform's way to export answers without a mark."""
        places, is_zero = self._places.loc[numbers.index], numbers == 0
        lengths = places["text"].map(len)
        usual = lengths.where(~is_zero).groupby(places["prompt"]).transform("median")
        if ((lengths < usual)[is_zero]).mean() > 1 - _MAX_LONG_ZEROS:
            return False
        gaps = np.diff(np.unique(numbers))
        is_export = self.maxima() or any(
            map(CANVAS_QUESTION.match, self._table.headings)
        )
        if len(gaps) == 1 and not is_export:
            return False  # wrong and right
        if is_zero.sum() > self._places["has_text"].sum() - len(numbers):
            return True
        # More answers are blank, so only many zeros that stand apart are in doubt.
        return bool(is_zero.mean() > _MAX_LATE_SHARE and gaps[0] > 2 * np.median(gaps))

    def _refuse_any(self, wrong: pd.Series, why: str) -> None:
        if wrong.any():
            self._refuse(wrong.idxmax(), why)

    def _refuse_text(self, essay: Any, why: str) -> NoReturn:
        remedy = "Correct it or, if it means not graded, name it with --ungraded"
        self._refuse(essay, f"{why}. {remedy}")

    def _refuse(self, essay: Any, why: str) -> NoReturn:
        row, column = self._places.loc[essay, ["row", "column"]]
        cell = self._table.rows[row][column]
        if isinstance(cell, datetime.date):
            why = "is a date, as spreadsheets make of 4/6. Type the number alone"
        raise ValueError(f"{self._table.place(row, column)}: {quoted(cell)} {why}.")


def _meaning(cell: Cell) -> float | str:
    return mark.number if (mark := as_mark(cell)) else as_key(cell)
