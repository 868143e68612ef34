"""Write results as columns beside the input's, and as a page for each student."""

import os
import re
import zipfile
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd

from sklearn_lsa.atomic import check_target
from sklearn_lsa.files.documents.feedback_page import Section, write_feedback
from sklearn_lsa.files.documents.folders import is_essay
from sklearn_lsa.files.essays import Submissions
from sklearn_lsa.files.messages import count
from sklearn_lsa.files.tables.cells import as_key
from sklearn_lsa.files.tables.columns import comment_columns
from sklearn_lsa.files.tables.writing import OUTPUT_SUFFIXES, write_table

PAGE_SUFFIXES = (".html", ".htm")
_MAX_PREFIX_LENGTH = 40
# Outputs are marked by this part of a millisecond in their modification time. A disk
# with coarser times loses it, so nothing there is overwritten.
_OUTPUT_NANOSECONDS = 314_100


def check_output(path: Path, suffixes: Sequence[str], inputs: Iterable[Path]) -> None:
    """Refuse a file that must not or cannot be written, before any long work."""
    if path.is_file() and any(_is_read(path, source) for source in inputs):
        raise ValueError(f"{path} is an input, never overwritten. Choose a new name.")
    if suffixes and path.suffix.lower() not in suffixes:
        raise ValueError(f"The name {path} must end in {' or '.join(suffixes)}.")
    check_target(path)
    if path.is_file() and path.stat().st_size and not _is_untouched_output(path):
        raise ValueError(
            f"{path} has been saved by another program, so it may hold a person's "
            "work. Choose a new name, or delete it."
            + " To use grades in it, add --grades."
            * (suffixes == OUTPUT_SUFFIXES)
        )
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise PermissionError(f"Cannot write {path}: it or its folder is read-only.")


def mark_as_output(path: Path) -> None:
    """Note in a file's time that this program wrote it. Any later save undoes that."""
    status = path.stat()
    with suppress(OSError):
        os.utime(
            path,
            ns=(
                status.st_atime_ns,
                status.st_mtime_ns // 10**6 * 10**6 + _OUTPUT_NANOSECONDS,
            ),
        )


def _is_untouched_output(path: Path) -> bool:
    if path.stat().st_mtime_ns % 10**6 == _OUTPUT_NANOSECONDS:
        return True
    # Nobody types into a saved grader or space.
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
        return "header.json" in archive.namelist()
    return False


def _is_read(path: Path, source: Path) -> bool:
    if source.is_dir():
        return path.resolve().is_relative_to(source.resolve()) and is_essay(path)
    return source.exists() and path.samefile(source)


def check_outputs(output: Path, feedback: Path | None, inputs: list[Path]) -> None:
    """Refuse a table or a feedback file that must not be written, before any work."""
    check_output(output, OUTPUT_SUFFIXES, inputs)
    if feedback and _is_one_file(feedback):
        check_output(feedback, PAGE_SUFFIXES, inputs)
    elif feedback:
        check_target(feedback / "page" if feedback.exists() else feedback)
        for page in feedback.glob("*.html"):
            check_output(page, PAGE_SUFFIXES, inputs)


def write_results(
    found: Submissions,
    results: pd.DataFrame,
    path: Path,
    by_row: pd.DataFrame | None = None,
) -> list[str]:
    """Write the input's table with ``results`` for essays, and others ``by_row``."""
    essays = found.essays.loc[results.index]
    table = results.astype(object).set_axis(essays["row"])
    if found.is_quiz:
        questions = [
            own.dropna(axis=1, how="all").add_prefix(
                f"{prompt!s:.{_MAX_PREFIX_LENGTH}} "
            )
            for prompt, own in table.groupby(essays["prompt"].to_numpy(), sort=False)
        ]
        table = pd.concat([*questions, by_row], axis=1)
    cells = table.where(table.notna(), "").to_numpy().tolist()
    rows = dict(zip(table.index, cells, strict=True))
    notes = write_table(found.table, table.columns.tolist(), rows, path)
    mark_as_output(path)
    return notes


def write_pages(found: Submissions, sections: dict[Any, Section], path: Path) -> None:
    """Put the ``sections``, one for each essay, on the pages of their students."""
    essays = found.essays.loc[list(sections)].sort_values("row", kind="stable")
    names = essays["student"]
    # Two students may have one name. Rows are merged only where it is plain that each
    # student has a row for each question.
    by_name = (
        not essays.duplicated(["student", "prompt"]).any()
        and (names != "").all()
        and names.duplicated(keep=False).mean() > 1 / 2
    )
    pages, comments = [], _comments(found)
    for _, own in essays.groupby("student" if by_name else "row", sort=False):
        name = own["student"].iloc[0] or f"Row {own['row'].iloc[0] + 1}"
        # A row of a quiz has one comment for all of its answers.
        for essay, row in own["row"].drop_duplicates().items():
            sections[essay].comment = comments.get(row, "")
        pages.append((name, [sections[essay] for essay in own.index]))
    if _is_one_file(path):
        write_feedback(path, pages)
        mark_as_output(path)
        print(f"Wrote {path}: {count(len(pages), 'page')} to print and hand out.")
        return
    path.mkdir(exist_ok=True)
    uses: Counter[str] = Counter()
    for page in pages:
        name = re.sub(r"[^\w ()@,'-]+", "_", page[0])[:_MAX_PREFIX_LENGTH].strip()
        uses[key := as_key(name)] += 1
        file = path / f"{name}{f'.{uses[key]}' * (uses[key] > 1)} feedback.html"
        write_feedback(file, [page])
        mark_as_output(file)
    print(f"Wrote {count(len(pages), 'file')} in {path}, one for each student.")


def _is_one_file(feedback: Path) -> bool:
    """Tell a file for all pages from a folder with a file for each student."""
    return bool(feedback.suffix) and not feedback.is_dir()


def _comments(found: Submissions) -> dict[int, str]:
    """Return what the teacher typed in each row under the heading Comment."""
    table = found.table
    # A comment in the table of grades comes later, and so wins.
    return {
        row: text.strip()
        for column in comment_columns(table)
        for row, text in zip(table.data_rows, table.texts(column), strict=True)
        if text.strip()
    }
