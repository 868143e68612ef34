"""The sheet with a row for each group of answers, and its marks for their members."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from sklearn_lsa.files.tables.cells import as_key, as_text, is_blank, quoted
from sklearn_lsa.files.tables.notation import level_key
from sklearn_lsa.files.tables.table import Table

GROUP_SIZE = "Group size"
_HEADINGS = ["Question", "Answer", GROUP_SIZE, "Variants", "Score"]
# A cell of a workbook holds 32,767 characters.
_MAX_VARIANT_CHARACTERS = 30_000


def group_sheet(essays: pd.DataFrame) -> list[list[Any]]:
    """Return the headings, and then each question's groups, largest first."""
    rows: list[list[Any]] = [list(_HEADINGS)]
    for prompt, members in _groups(essays):
        answer, *others = members["text"].str.strip().value_counts().index
        variants = "\n".join(others)[:_MAX_VARIANT_CHARACTERS]
        rows.append([prompt, answer, len(members), variants, ""])
    return rows


def match_groups(essays: pd.DataFrame, sheet: Table) -> tuple[pd.Series, int]:
    """Find the row of ``sheet`` with each essay's mark, and the marks' column."""
    prompt, answer, score = (
        sheet.require(name, f"the heading {name}")
        for name in ("Question", "Answer", "Score")
    )
    marked: dict[tuple[str, str], int] = {}
    for row in sheet.data_rows:
        if not is_blank((cells := sheet.rows[row])[score]):
            first = marked.setdefault(
                (as_key(cells[prompt]), _answer_key(cells[answer])), row
            )
            if level_key(sheet.rows[first][score]) != level_key(cells[score]):
                raise ValueError(
                    f"{sheet.place(row, score)}: row {first + 1} gives the same answer "
                    "another mark. Correct either."
                )
    found: dict[Any, int] = {}
    for name, members in _groups(essays):
        keys = [(as_key(name), _answer_key(text)) for text in members["text"].unique()]
        rows = sorted({marked[key] for key in keys if key in marked})
        if len({level_key(sheet.rows[row][score]) for row in rows}) > 1:
            # The teacher has split the group, so only answers with a row get marks.
            own = [marked.get((as_key(name), _answer_key(t))) for t in members["text"]]
            found |= {i: row for i, row in zip(members.index, own, strict=True) if row}
        elif rows:
            found |= dict.fromkeys(members.index, rows[0])
    if unused := set(marked.values()) - set(found.values()):
        known = {
            (as_key(p), _answer_key(t))
            for p, t in essays[["prompt", "text"]].to_numpy()
        }
        for key, row in marked.items():
            if row in unused and key not in known:
                raise ValueError(
                    f"{sheet.place(row, answer)}: no student gave the answer "
                    f"{quoted(sheet.rows[row][answer])} to that question. Leave the "
                    "questions and answers as pick wrote them."
                )
    return pd.Series(found, dtype=int), score


def _groups(essays: pd.DataFrame) -> Iterator[tuple[Any, pd.DataFrame]]:
    from sklearn_lsa import AnswerGroups  # only now, as scikit-learn is slow to import

    for prompt, own in essays[essays["has_text"]].groupby("prompt", sort=False):
        for _, members in own.groupby(AnswerGroups().fit_predict(own["text"])):
            yield prompt, members


def _answer_key(cell: Any) -> str:
    # Written to CSV, a text may have gained an apostrophe in front.
    return " ".join(as_text(cell).split()).lstrip("'")
