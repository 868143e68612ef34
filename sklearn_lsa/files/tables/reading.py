"""Read a table in any format, and tell its header and totals from students' rows."""

import re
from pathlib import Path
from statistics import fmean

import pandas as pd

from sklearn_lsa.files.limits import check_file
from sklearn_lsa.files.messages import row_list
from sklearn_lsa.files.options import ReadOptions
from sklearn_lsa.files.tables.cells import as_key, as_number, as_text, filled, is_prose
from sklearn_lsa.files.tables.delimited import read_delimited
from sklearn_lsa.files.tables.headings import check_header, heading_kind
from sklearn_lsa.files.tables.notation import is_mark
from sklearn_lsa.files.tables.records import RECORD_SUFFIXES, read_records
from sklearn_lsa.files.tables.table import Table
from sklearn_lsa.files.tables.workbook import read_workbook

_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
TABLE_SUFFIXES = (*_WORKBOOKS, ".csv", ".tsv", *RECORD_SUFFIXES)
_NO_TABLES = (".doc", ".docx", ".gz", ".numbers", ".odt", ".pdf", ".rtf", ".zip")
_SUMMARY = re.compile(
    r"((class|overall|group|grand) )?(average|avg|mean|median|totals?|std dev"
    r"|standard deviation|maximum|minimum|highest|lowest|out of|possible)"
    r"( (score|mark|grade|point)s?)?\W*|(points|marks) (possible|available)\W*"
    r"|(max|min)\.? (score|mark|grade|point)s?|manual posting"
)
_UNIT = re.compile(
    r"\s*([(\[].{0,30}[)\]]|text|string|number|points|pts|%|:?-+:?)\s*", re.I
)
_MAX_SUMMARY_ROWS = 8
_MAX_SUMMARY_WORDS = 3
_SAMPLE_ROWS = 200


def read_table(
    path: Path, options: ReadOptions, kind: str = "text", *, is_word_list: bool = False
) -> Table:
    """Read a table. Of several sheets, take the one with a column of this ``kind``.

    In a list of words, "student" is no heading and "average" is no total.
    """
    check_file(path)
    if path.suffix.lower() in _NO_TABLES:
        raise ValueError(
            f"{path} is not a table. Name an .xlsx, .xls, .ods or .csv file or, for "
            "essays in documents, their folder."
        )
    if path.suffix.lower() in _WORKBOOKS:
        table = read_workbook(path, options, kind)
    elif options.sheet is not None:
        raise ValueError(f"{path} is not a workbook, so leave out --sheet.")
    elif path.suffix.lower() in RECORD_SUFFIXES:
        table = read_records(path, options)
    else:
        table = read_delimited(path, options)
    if is_word_list:
        width = len(table.header)
        first = next(
            i for i, row in enumerate(table.rows) if len(row) == width and filled(row)
        )
        return Table(table.name, table.rows, first, table.separator, table.notes)
    check_header(table.name, table.header, options.headings)
    first_header_row = _join_header_rows(table)
    if any(map(filled, table.rows[:first_header_row])):
        table.notes.append(
            f"{table.name}: row {table.header_row + 1} was taken as the header, and "
            "what is above it as a title."
        )
    _leave_out_summaries(table)
    if not table.data_rows:
        raise ValueError(f"{table.name} has no rows below its header.")
    return table


def _join_header_rows(table: Table) -> int:
    """Take a header of two rows for one, and return the index of its first row."""
    top = table.header_row
    # The names of groups of columns may stand above names that repeat or are missing.
    names = [table.headings[i] for i in table.columns if filled(table.cells(i))]
    lacks_names = "" in names or len(set(names)) < len(names)
    if _continues_header(table):
        table.header_row = table.data_rows.pop(0)
    elif top and lacks_names and len(filled(table.rows[top - 1])) > 1:
        top -= 1
    else:
        return top
    upper = [as_text(cell).strip() for cell in table.rows[top]]
    upper += [""] * len(table.headings)
    # A merged heading is stored in the first of the columns that it spans.
    spanning = pd.Series(upper).replace("", None).ffill().fillna("")
    lower = [as_text(cell).strip() for cell in table.header]
    table.headings = [
        f"{span} {name}".strip() if name and name != span else own
        for own, span, name in zip(upper, spanning, lower, strict=False)
    ]
    table.notes.append(
        f"{table.name}: {row_list([top, table.header_row])} are its header."
    )
    return top


def _continues_header(table: Table) -> bool:
    """Tell whether the row below the header puts names above columns of marks."""
    first, *rest = [table.rows[row] for row in table.data_rows[:_SAMPLE_ROWS]] or [[]]
    if any(is_prose(cell) or is_mark(cell) for cell in first):
        return False
    for column, cell in enumerate(first):
        below = filled([row[column] for row in rest])
        is_name = heading_kind(cell) in ("score", "maybe score") or "(" in as_text(cell)
        fills_gap = filled([cell]) and not table.headings[column]
        if (is_name or fills_gap) and 2 * sum(map(is_mark, below)) > len(below):
            return True
    return False


def _leave_out_summaries(table: Table) -> None:
    """Drop rows such as "Class average" and "Points possible" from the data rows."""
    rows = table.data_rows
    ends = {*rows[:_MAX_SUMMARY_ROWS], *rows[-_MAX_SUMMARY_ROWS:]}
    if found := sorted(row for row in ends if _is_summary(table, row)):
        table.data_rows = [row for row in rows if row not in found]
        table.notes.append(
            f"{table.name}: {row_list(found)} held totals, units or the like, "
            "and no student's work. It was left out."
        )


def _is_summary(table: Table, row: int) -> bool:
    cells = list(map(as_text, table.rows[row]))
    labels = [
        cell for cell in filled(cells) if not is_mark(cell) and cell != "(read only)"
    ]
    is_first = row == table.data_rows[0] and len("".join(labels)) > len("(a)")
    if is_first and all(map(_UNIT.fullmatch, labels)):
        return True
    if not labels or len(set(labels)) > 1 or is_prose(labels[0]):
        return False
    label, column = as_key(labels[0]), cells.index(labels[0])
    if _SUMMARY.fullmatch(label):
        # A student's short answer may be the word "average", among others as short.
        others = [len(text.split()) for text in table.texts(column)]
        is_answer = heading_kind(table.headings[column]) == "text"
        return " " in label or not is_answer or fmean(others) > 3 * _MAX_SUMMARY_WORDS
    # In any language: a last row with a number that is the mean of those above it.
    if row != table.data_rows[-1] or len(label.split()) > _MAX_SUMMARY_WORDS:
        return False
    for column in table.columns:
        if (last := as_number(cells[column])) and last % 1:
            above = [
                n for n in map(as_number, table.cells(column)[:-1]) if n is not None
            ]
            if above and last not in above and round(last - fmean(above), 1) == 0:
                return all(number % 0.5 == 0 for number in above)
    return False
