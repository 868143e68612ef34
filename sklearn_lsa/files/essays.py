"""Gather the essays, their scores and their prompts from a table or from documents."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd

from sklearn_lsa.files import limits
from sklearn_lsa.files.documents.folders import read_documents
from sklearn_lsa.files.documents.formats import DOCUMENT_SUFFIXES, visible_text
from sklearn_lsa.files.groups import GROUP_SIZE, match_groups
from sklearn_lsa.files.joining import match_rows, student_names
from sklearn_lsa.files.marks import Marks
from sklearn_lsa.files.messages import count, row_list
from sklearn_lsa.files.options import ReadOptions
from sklearn_lsa.files.prompts import find_prompt_column
from sklearn_lsa.files.tables import columns
from sklearn_lsa.files.tables.cells import as_key, as_text, is_blank, quoted
from sklearn_lsa.files.tables.notation import is_not_graded, level_key
from sklearn_lsa.files.tables.reading import read_table
from sklearn_lsa.files.tables.table import Table
from sklearn_lsa.files.upload import Upload, is_for_upload

#: The name of the scores when there is one column of them, and no traits.
SCORE = "score"
#: What ``Submissions.joined_on`` says of a sheet of groups.
GROUPS = "groups of like answers"
Need = Literal["required", "optional", "ignored"]
# A single .txt file is taken for a table, as spreadsheets save them.
_NOT_TABLES = {".zip", *DOCUMENT_SUFFIXES} - {".txt"}


@dataclass
class Submissions:
    """The essays in one input. A row of a quiz holds one for each question.

    ``essays`` has the columns ``row`` (of the table), ``student``, ``text``,
    ``has_text``, ``prompt`` ("" if there are none), ``problem`` (why a file was not
    read), ``caution`` (why to look at it all the same) and
    ``in_doubt`` (an unused grade may be its own). ``scores`` and ``ratings``
    have the same index, and NaN where no mark was given.
    ``examples[trait][prompt]`` shows how the teacher writes marks.
    """

    table: Table
    essays: pd.DataFrame
    scores: pd.DataFrame
    is_quiz: bool
    prompt_heading: str | None = None
    ratings: pd.DataFrame | None = None
    examples: dict[str, dict[str, str]] = field(default_factory=dict)
    #: What the marks are out of, by trait and prompt, where they say so.
    maxima: dict[str, dict[str, float]] = field(default_factory=dict)
    score_headings: list[str] = field(default_factory=list)
    #: The columns of ``--grades`` that named the essays.
    joined_on: str = ""
    #: The essays that have the mark of a group, less the first of each group.
    further_members: list[int] = field(default_factory=list)
    #: Whether essays that have a mark get the machine's score beside it.
    scores_every_row: bool = False
    #: The table of grades, if it is a platform's own.
    upload: Upload | None = None
    #: What was read, and from which columns.
    summary: str = ""

    @cached_property
    def graded(self) -> pd.Series:
        """Which essays can be learned from: those with both a text and a mark."""
        # A group's mark is one piece of evidence, however many members it has.
        is_marked = self.scores.notna().any(axis=1) & self.essays["has_text"]
        return is_marked & ~self.essays.index.isin(self.further_members)

    @property
    def targets(self) -> Any:
        """The graded essays' marks: a Series, or a DataFrame of traits."""
        return self.scores[self.graded].squeeze(axis=1)

    @property
    def ungraded(self) -> pd.Series:
        """Which essays the machine is to score."""
        return self.lacks_mark | self.scores_every_row

    @cached_property
    def lacks_mark(self) -> pd.Series:
        """Which essays lack a mark, on a trait that their prompt has."""
        given = self.scores.notna()
        expected = given.groupby(self.essays["prompt"]).transform("any")
        return ~given.any(axis=1) | (expected & ~given).any(axis=1)


def read_graded(path: Path, options: ReadOptions) -> Submissions:
    """Read essays, of which enough have scores for a grader to learn from."""
    found = read_submissions(path, options, "required")
    name, least = found.table.name, limits.MIN_GRADED
    if options.rubric or options.reference:
        least = limits.MIN_GRADED_WITH_REFERENCE
    for trait, marks in found.scores[found.graded].items():
        where = name if trait == SCORE else f"Column {trait!r} of {name}"
        if (n := marks.count()) < least:
            fault = f"{count(n, 'graded essay')}, and at least {least} are needed"
        elif marks.nunique() == 1:
            fault = f"only the score {as_text(marks.mode().tolist()[0])}"
        else:
            continue
        # A note may have the cause, such as names that matched no file.
        remedy = "Grade more, both weak and strong, or choose a column with --score."
        raise ValueError(
            " ".join([f"{where} has {fault}.", remedy, *found.table.notes])
        )
    if found.essays["text"][found.graded].nunique() == 1:
        raise ValueError(f"All essays in {name} are alike. Choose them with --text.")
    if found.essays["prompt"].is_unique:
        raise ValueError(f"No two essays in {name} share a prompt. Use --one-model.")
    return found


def read_submissions(
    path: Path, options: ReadOptions, need: Need, prompt_heading: str | None = None
) -> Submissions:
    """Read essays and, as far as the command has a ``need`` of them, their scores.

    A column called ``prompt_heading``, as in the graded essays, holds the prompts.
    """
    grades = None
    if options.grades:
        grades = read_table(options.grades, replace(options, sheet=None), "score")
    if path.is_dir() or path.suffix.lower() in _NOT_TABLES:
        (table, essays), texts = read_documents(path, options, grades), []
        if need == "required" and options.grades is None:
            raise ValueError(
                f"{path} holds essays without grades. Name a table of grades with "
                "--grades; sklearn-lsa pick makes one to fill in."
            )
    else:
        table = read_table(path, options)
        texts = columns.find_text_columns(table, options)
        _leave_out_nobodys_rows(table, texts)
        essays = _essays_in_cells(table, texts, is_named=bool(options.text))
    essays = essays.assign(has_text=essays["text"].str.strip() != "", in_doubt=False)
    found = Submissions(table, essays, scores=essays[[]], is_quiz=len(texts) > 1)

    if grades is not None:
        scores, raters = _join_grades(found, texts, grades, options)
    elif texts and need != "ignored":
        scores, raters = columns.find_marks(
            table, texts, table, options, need == "required"
        )
    else:
        scores, raters = [], []
    parts = [f"essays in {table.quote(texts)}"] if texts else []
    if marks := scores or raters:
        parts.append(
            f"scores in {'' if scores else 'the mean of '}{table.quote(marks)}"
        )

    if found.joined_on:
        parts.append(f"joined on {found.joined_on}")

    if prompt_heading and table.named(prompt_heading) and not options.one_model:
        options = replace(options, prompt=options.prompt or prompt_heading)
    if not found.is_quiz:
        column = find_prompt_column(
            table, essays["text"], options, texts + raters + scores
        )
        essays["prompt"] = "" if column is None else _read_prompts(table, column)
        if column is not None:
            found.prompt_heading = table.headings[column]
            n_prompts = count(essays["prompt"].nunique(), "prompt")
            parts.append(f"{n_prompts} in {table.quote([column])}")
    if marks:
        found.score_headings = [table.headings[column] for column in scores]
        _read_scores(found, scores, raters, options)
    n_read = count(len(table.data_rows), "row" if texts else "file")
    found.summary = (
        f"Read {n_read} from {table.name}{': ' * bool(parts)}{', '.join(parts)}."
    )
    return found


def _leave_out_nobodys_rows(table: Table, text_columns: list[int]) -> None:
    """In a table of students, drop the rows that have no student and no essay."""
    if any(names := student_names(table)):
        rows = zip(table.data_rows, names, table.joined(text_columns), strict=True)
        table.data_rows = [row for row, name, text in rows if name or text]


def _essays_in_cells(
    table: Table, text_columns: list[int], *, is_named: bool
) -> pd.DataFrame:
    n_essays = len(table.data_rows) * len(text_columns)
    limits.check_count(table.name, n_essays, limits.MAX_ESSAYS, "essays")
    rows: Any = {"row": table.data_rows, "student": student_names(table), "problem": ""}
    questions = []
    for column in text_columns:
        texts = table.texts(column)
        if len(longest := max(texts, key=len)) > limits.MAX_ESSAY_LENGTH:
            raise ValueError(
                f"{table.place(table.data_rows[texts.index(longest)], column)}: the "
                f"essay has {len(longest):,} characters, and the limit is "
                f"{limits.MAX_ESSAY_LENGTH:,}. Shorten or remove it."
            )
        # One question of a quiz may have numbers as its answers.
        is_written = str.isalnum if is_named and len(text_columns) > 1 else str.isalpha
        if not any(any(map(is_written, text)) for text in texts):
            raise ValueError(
                f"Column {table.quote([column])} of {table.name} holds no words. "
                "Choose the column of essays with --text."
            )
        own = pd.DataFrame(map(visible_text, texts), None, ["text", "caution"], object)
        questions.append(own.assign(**rows, prompt=table.headings[column]))
    return pd.concat(questions, ignore_index=True)


def _join_grades(
    found: Submissions, texts: list[int], grades: Table, options: ReadOptions
) -> tuple[list[int], list[int]]:
    """Copy the marks in ``grades`` to the table; return its score and rater columns."""
    table, essays = found.table, found.essays
    if grades.named(GROUP_SIZE):
        return _join_groups(found, texts, grades, options), []
    scores, raters = columns.find_marks(table, texts, grades, options, required=True)
    paths = None if texts else essays["file"].tolist()
    joined, in_doubt, keys = match_rows(
        table, paths, grades, scores + raters, options.join
    )
    # Of a team's rows, one that has a mark comes last, and so stands for all.
    by_mark = sorted(
        joined, key=lambda g: not is_not_graded(grades.rows[g][(scores + raters)[0]])
    )
    rows = {joined[g]: g for g in by_mark}
    if len(scores) == 1 and len(texts) <= 1 and is_for_upload(grades):
        found.upload = Upload(grades, scores[0], joined)
    found.joined_on = grades.quote(keys)
    essays["in_doubt"] = essays["row"].isin(in_doubt)
    table.notes += grades.notes
    wanted, comments = [], columns.comment_columns(grades)
    for name in options.prompt, options.subgroup:
        if name and not table.named(name):
            wanted += grades.named(name)
    wanted = list(dict.fromkeys(wanted + scores + raters + comments))
    own = [
        i
        for i in table.of_kind("score")
        if len(scores) == len(texts) == 1
        and as_key(table.headings[i]) in (SCORE, as_key(grades.headings[scores[0]]))
    ]
    copies = {column: table.copy_column(grades, column, rows) for column in wanted}
    if own:
        _merge_marks(table, own[0], copies[scores[0]])
    return [copies[i] for i in scores], [copies[i] for i in raters]


def _join_groups(
    found: Submissions, texts: list[int], sheet: Table, options: ReadOptions
) -> list[int]:
    """Copy each group's mark to its members; return a column for each of ``texts``."""
    table, essays = found.table, found.essays
    if not found.is_quiz:
        column = find_prompt_column(table, essays["text"], options, texts)
        essays["prompt"] = "" if column is None else _read_prompts(table, column)
    rows, score = match_groups(essays, sheet)
    found.joined_on, own = GROUPS, table.of_kind("score")
    found.further_members = rows.index[rows.duplicated()].tolist()
    copies = []
    for prompt in essays["prompt"].unique() if found.is_quiz else [None]:
        chosen = rows[essays["prompt"][rows.index] == prompt] if prompt else rows
        by_row = dict(zip(essays["row"][chosen.index], chosen, strict=True))
        copies.append(table.copy_column(sheet, score, by_row))
        if prompt:
            table.header[-1] = table.headings[-1] = f"{prompt} group score"
    if own and (found.is_quiz or len(own) > 1):
        table.notes.append(f"The marks in {table.quote(own)} were not used.")
    elif own:
        _merge_marks(table, own[0], copies[0])
    return copies


def _merge_marks(table: Table, own: int, joined: int) -> None:
    """Add the marks that stand beside the essays to those from the list of grades."""
    for row in table.data_rows:
        cells = table.rows[row]
        if is_blank(cells[joined]):
            cells[joined] = cells[own]
        elif not is_not_graded(cells[own]) and level_key(cells[own]) != level_key(
            cells[joined]
        ):
            raise ValueError(
                f"{table.place(row, own)} has {quoted(cells[own])}, but "
                f"{table.place(row, joined)} has {quoted(cells[joined])}. Correct "
                "either, or give the newer table alone."
            )


def _read_prompts(table: Table, column: int) -> list[str]:
    prompts = table.labels(column)
    if "" in prompts:
        raise ValueError(
            f"{table.place(table.data_rows[prompts.index('')], column)}: the prompt is "
            "missing. Fill it in on every row, or use --one-model."
        )
    return prompts


def _read_scores(
    found: Submissions, scores: list[int], raters: list[int], options: ReadOptions
) -> None:
    table, essays = found.table, found.essays

    def read(column: int | np.ndarray) -> Marks:
        return Marks(table, essays.assign(column=column), options)

    if found.is_quiz or len(scores) == 1:
        traits = {SCORE: read(np.repeat(scores, len(table.data_rows)))}
    else:
        traits = {table.headings[column]: read(column) for column in scores}
    scale, is_typed = options.scale, found.joined_on == GROUPS
    found.scores = pd.DataFrame(
        {t: marks.values(scale, is_typed=is_typed) for t, marks in traits.items()}
    )
    found.examples = {trait: marks.examples() for trait, marks in traits.items()}
    found.maxima = {trait: marks.maxima() for trait, marks in traits.items()}
    if scale and scores:
        # A single rater's marks may be on a smaller scale than their sum.
        scale = min(scale[0], scale[0] / 2), max(scale[1], scale[1] / 2)
    if raters:
        found.ratings = pd.DataFrame({i: read(i).values(scale) for i in raters})
        if not scores and any(found.ratings.dtypes == "category"):
            raise ValueError("Letters and words have no mean. Name a --score column.")
        if not scores:
            found.scores = found.ratings.mean(axis=1).to_frame(SCORE)

    unused = found.scores.notna().any(axis=1) & ~essays["has_text"]
    if rows := sorted(set(essays["row"][unused & (essays["problem"] == "")])):
        note = f"a score without an essay was not learned from ({row_list(rows)})"
        table.notes.append(f"{table.name}: {note}.")
