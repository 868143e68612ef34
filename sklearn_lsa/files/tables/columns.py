"""Choose columns by their headings and their cells, or list the candidates."""

import re
from itertools import pairwise
from statistics import fmean

from sklearn_lsa.files.options import ReadOptions
from sklearn_lsa.files.tables.cells import Row, as_key, as_number, as_text, filled
from sklearn_lsa.files.tables.headings import heading_kind, heading_words
from sklearn_lsa.files.tables.notation import is_mark, is_not_graded, level_key
from sklearn_lsa.files.tables.table import Table

# Quiz exports. Canvas follows "1234: Why...?" with a column headed by its points.
# Moodle has "Response 2" in its Responses report and "Q. 2 /5.00" in its Grades report.
CANVAS_QUESTION = re.compile(r"\d+: ")
_MOODLE_MARK = re.compile(r"q\. ?(\d+) ?/")
_NUMBERED = re.compile(r"(?:response|answer|essay|question|q)\W*(\d+)\b")

_TOTAL = re.compile(
    r"\b(course|category) total|^total score$"
    r"|(current|unposted final) (score|point|grade)"
)

_SAMPLE_ROWS = 1000
# A column without a usual name needs this mean length to pass for essays.
_MIN_PROSE_LENGTH = 30
# A column with less than this share of another's text is no rival to it.
_MIN_RIVAL_SHARE = 0.25
# Multiple-choice questions have fewer different answers than this.
_MIN_WRITTEN_ANSWERS = 7
_MIN_COUNTER_ROWS = 20
# A heading of only these words leaves no doubt that it is the teacher's own mark.
_OWN_MARK = {"score", "mark", "point", "grade", "rating", "final", "overall", "total"}
_OWN_MARK |= {
    "essay",
    "answer",
    "teacher",
    "human",
    "holistic",
    "domain",
    "my",
    "out",
    "of",
}


def find_text_columns(table: Table, options: ReadOptions) -> list[int]:
    """Find the column of essays or, in a quiz, one for each written question."""
    if options.text:
        return [table.require(name, "--text") for name in options.text]
    size, prose, questions = {}, [], []
    for column in table.of_kind("text", None):
        texts = list(map(as_text, filled(_sample(table, column))))
        # Different text, so that a question or a model answer counts only once.
        size[column] = sum(len(t) for t in set(texts) if any(map(str.isalpha, t)))
        if not size[column]:
            continue
        if fmean(map(len, texts)) >= _MIN_PROSE_LENGTH:
            prose.append(column)
        is_written = len(set(texts)) >= min(_MIN_WRITTEN_ANSWERS, len(texts))
        is_written &= column in prose or 2 * sum(" " in t for t in texts) > len(texts)
        heading = as_key(table.headings[column])
        is_numbered = CANVAS_QUESTION.match(heading) or _NUMBERED.match(heading)
        if is_written and (is_numbered or _marks_for(table, column, table)):
            questions.append(column)
    if len(questions) > 1:
        return questions
    named = table.of_kind("text")
    largest = max((size[column] for column in named), default=0)
    found = [column for column in named if size[column] >= _MIN_RIVAL_SHARE * largest]
    # A column without a usual name is a rival only if it holds far more text.
    others = [i for i in {*prose, *questions} if _MIN_RIVAL_SHARE * size[i] > largest]
    most = max((size[column] for column in others), default=0)
    others = [column for column in others if size[column] >= _MIN_RIVAL_SHARE * most]
    return [
        _only(table, sorted((found if largest or not others else []) + others), "text")
    ]


def find_marks(
    table: Table, texts: list[int], grades: Table, options: ReadOptions, required: bool
) -> tuple[list[int], list[int]]:
    """Return the columns of ``grades`` with scores, and those with raters' marks.

    ``grades`` may be ``table`` itself, whose columns of essays are ``texts``.
    """
    raters = [grades.require(name, "--raters") for name in options.raters or ()]
    if raters and (raters[0] == raters[1] or len(texts) > 1):
        raise ValueError("--raters takes two different columns, for one --text column.")
    if options.score:
        if len(texts) > 1 and len(options.score) != len(texts):
            raise ValueError(f"Give a --score for each of {table.quote(texts)}.")
        return [grades.require(name, "--score") for name in options.score], raters
    if len(texts) > 1 or (texts and not raters and _is_quiz_export(table, grades)):
        pairs = {column: _marks_for(table, column, grades) for column in texts}
        unpaired = [column for column, marks in pairs.items() if len(marks) != 1]
        if unpaired and required:
            raise ValueError(
                f"Found no marks for {table.quote(unpaired)} alone in {grades.name}. "
                "Give a --text and a --score for each question or, from Moodle, add "
                "the Grades report with --grades."
            )
        return [] if unpaired else [marks[0] for marks in pairs.values()], []
    if texts and not raters and len(own := _marks_for(table, texts[0], grades)) == 1:
        return own, []
    taken = raters + (texts if grades is table else [])
    for name in filter(None, [options.prompt, options.subgroup]):
        taken += grades.named(name)
    return _find_score(grades, options, taken, required and not raters), raters


def comment_columns(table: Table) -> list[int]:
    """Find the columns in which a teacher writes to the students."""
    return [i for i in table.columns if heading_words(table.headings[i]) == ["comment"]]


def _is_quiz_export(table: Table, grades: Table) -> bool:
    """Tell whether a column called Score would be the total of many questions."""
    headings = list(map(as_key, table.headings + grades.headings))
    has_own_marks = any(
        CANVAS_QUESTION.match(h) or _MOODLE_MARK.match(h) for h in headings
    )
    return has_own_marks or "response 2" in headings


def _marks_for(table: Table, column: int, grades: Table) -> list[int]:
    """Find the columns of ``grades`` that are named after one question of a quiz."""
    question = as_key(table.headings[column])
    if CANVAS_QUESTION.match(question):
        return list(grades.columns[column + 1 : column + 2]) if grades is table else []
    number, found = _NUMBERED.match(question), []
    for other, name in enumerate(map(as_key, grades.headings)):
        rest = re.sub(rf"(?<!\w){re.escape(question)}(?![^\W_])", "", name).strip()
        is_score = heading_kind(rest) == "score"
        own = _MOODLE_MARK.match(name) or (
            re.search(r"(\d+)", name) if is_score else None
        )
        if (is_score and rest != name) or (number and own and number[1] == own[1]):
            found.append(other)
    return found


def _find_score(
    table: Table, options: ReadOptions, taken: list[int], required: bool
) -> list[int]:
    """Find the one column of marks."""
    levels, given, marks = set(map(level_key, options.levels)), {}, []
    for column in table.of_kind("score", "maybe score", "text", None):
        if column not in taken and table.headings[column]:
            cells = given[column] = [
                c for c in _sample(table, column) if not is_not_graded(c)
            ]
            n_marks = sum(is_mark(cell) or level_key(cell) in levels for cell in cells)
            if 2 * n_marks > len(cells) and not _is_counter(cells):
                marks.append(column)
    # The total of a course or a quiz is not the mark, if another column may be.
    totals = [i for i in marks if _is_total(table.headings[i])]
    if len(totals) < len(marks):
        marks = [i for i in marks if i not in totals]
        given = {i: cells for i, cells in given.items() if i not in totals}
    usual = [column for column in table.of_kind("score") if column in given]
    found = [column for column in usual if given[column]] or usual[:1]
    if not (found or required):
        return []
    found = found or [i for i in table.of_kind("maybe score") if i in marks] or marks
    words = (
        set(heading_words(table.headings[found[0]])) if len(found) == 1 else {"score"}
    )
    is_full = bool(found) and len(given[found[0]]) == len(_sample(table, found[0]))
    # "Target grade" is no mark for this work, and "Grade" may be the school year.
    if not words or words - _OWN_MARK or words == {"grade"}:
        if is_full and not required:
            return []
        found = sorted({*found, *marks})
        # Beside essays, plain numbers in every row may as well be ages or classes.
        is_sole = len(found) == 1 and is_full and words != {"grade"}
        if is_sole and (usual or (taken and as_number(given[found[0]][0]) is not None)):
            raise ValueError(
                f"{table.name} has no column that is plainly your marks. If "
                f"{table.quote(found)} holds them, name it with --score."
            )
    return [_only(table, found, "score")]


def _is_total(heading: str) -> bool:
    return bool(_TOTAL.search(as_key(heading)))


def _only(table: Table, found: list[int], kind: str) -> int:
    if not found:
        raise table.missing(f"{kind} column", f"--{kind}")
    if len(found) > 1:
        alike = len({as_key(table.headings[column]) for column in found}) < len(found)
        raise ValueError(
            f"{table.name} has several {kind} columns: {table.quote(found)}. "
            + ("Rename one." if alike else f"Choose one with --{kind}, or repeat it.")
        )
    return found[0]


def _sample(table: Table, column: int) -> Row:
    """Take cells from all over a column: only a few rows may be graded."""
    cells = table.cells(column)
    if len(cells) > _SAMPLE_ROWS:
        cells = filled(cells)
    return cells[:: len(cells) // _SAMPLE_ROWS + 1]


def _is_counter(cells: Row) -> bool:
    """Tell whether a column numbers the rows."""
    numbers = [as_number(cell) or 0 for cell in cells[:_MIN_COUNTER_ROWS]]
    return sum(a < b for a, b in pairwise(numbers)) == _MIN_COUNTER_ROWS - 1
