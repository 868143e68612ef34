"""Read CSV and TSV files without losing or merging a row."""

import csv
import io
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from sklearn_lsa.cli import limits
from sklearn_lsa.cli.cells import Row, as_number
from sklearn_lsa.cli.headers import HEADER_SEARCH_ROWS, Role, count_roles, find_header
from sklearn_lsa.cli.plain_text import read_text
from sklearn_lsa.cli.table import Table
from sklearn_lsa.cli.wording import count, row_list

_SEPARATORS = ",;\t|"
# The keyword arguments of csv.reader.
_Dialect = dict[str, Any]


def read_delimited(path: Path, roles: Sequence[Role], encoding: str | None) -> Table:
    """Read a table whose header names ``roles``, whatever separates its cells."""
    text, found_encoding = read_text(path, encoding)
    if not text.strip():
        raise ValueError(f"{path} is empty.")
    _check_size(path, text)
    lines = io.StringIO(text, newline="").readlines()
    # Long essays get a message of their own later, which names the row.
    csv.field_size_limit(limits.MOST_FILE_BYTES)

    dialect = _find_dialect(lines, roles)
    top = _top_rows(lines, dialect)
    header_row = find_header(top, roles)
    reader = csv.reader(lines, **dialect)
    table = Table(
        str(path),
        list(islice(reader, header_row + 1)),
        header_row,
        dialect["delimiter"],
    )
    limits.check_cells(path, 1, len(table.header))
    if not count_roles(table.header, roles):
        # Without a header, complaints about the rows would miss the cause.
        table.require(roles[0])
    stray = _read_body(table, lines, reader.line_num, dialect)
    if stray:
        table.notes.append(
            f"{path}: stray quotation marks in {row_list(stray)} were kept as text."
        )
        if _never_quotes(lines, reader.line_num, len(table.header), dialect):
            body = lines[reader.line_num :]
            table.rows[header_row + 1 :] = [_split(line, dialect) for line in body]
    limits.check_cells(path, len(table.rows), len(table.header))
    _square(table)
    if found_encoding == "cp1252" and not encoding:
        table.notes.append(
            f"{path} was read as Windows-1252 (Western European). If letters look "
            "wrong, name its encoding with --encoding."
        )
    return table


def _check_size(path: Path, text: str) -> None:
    """Refuse, by counting alone, what would fill the memory once it is split."""
    for marks, limit, what in [
        ("\r\n", limits.MOST_LINES, "lines"),
        (_SEPARATORS, limits.MOST_CELLS, "cells"),
    ]:
        if max(map(text.count, marks)) > limit:
            raise ValueError(f"{path} has over {limit:,} {what}, the limit. Split it.")


def _top_rows(lines: list[str], dialect: _Dialect) -> list[Row]:
    rows = islice(csv.reader(lines[:2000], **dialect), HEADER_SEARCH_ROWS)
    return [row[: limits.MOST_COLUMNS] for row in rows]


def _find_dialect(lines: list[str], roles: Sequence[Role]) -> _Dialect:
    """Choose the separator by the header, since essays are full of commas."""

    def fit(separator: str) -> tuple[int, int, int]:
        rows = _top_rows(lines, {"delimiter": separator, "skipinitialspace": True})
        start = find_header(rows, roles)
        even = sum(len(row) == len(rows[start]) for row in rows[start:])
        return count_roles(rows[start], roles), len(rows[start]) > 1, even

    dialect: _Dialect = {"delimiter": max(_SEPARATORS, key=fit)}
    rows = _top_rows(lines, dialect)
    later_names = rows[find_header(rows, roles)][1:]
    # Only then are the spaces part of the separator, and not of someone's text.
    dialect["skipinitialspace"] = any(later_names) and all(
        name.startswith(" ") for name in later_names if name
    )
    return dialect


def _read_body(
    table: Table, lines: list[str], start: int, dialect: _Dialect
) -> list[int]:
    """Add the rows from line ``start`` on, and return those with stray marks.

    A quotation mark that is never closed makes a CSV reader swallow the rows after
    it. A line that is a whole row when its marks are taken as text is read that way.
    """
    width, stray = len(table.header), []
    while start < len(lines):
        remaining = map(lines.__getitem__, range(start, len(lines)))
        reader = csv.reader(remaining, strict=True, **dialect)
        try:
            row = next(reader)
        except csv.Error:
            row = None
        spanned = lines[start : start + reader.line_num]
        if row is None or _are_whole_rows(spanned, width, dialect):
            row, spanned = _split(lines[start], dialect), spanned[:1]
            if len(row) != width:
                raise ValueError(
                    f"{table.name}, row {len(table.rows) + 1} (line {start + 1}) has a "
                    'quotation mark (") that is not closed at the end of its cell. '
                    "Correct it, or save the table again from a spreadsheet."
                )
            stray.append(len(table.rows))
        table.rows.append(row)
        start += len(spanned)
    return stray


def _never_quotes(lines: list[str], start: int, width: int, dialect: _Dialect) -> bool:
    """Tell a file whose marks are all text, even those around a whole answer."""
    return (
        '"' not in lines[start - 1]
        and not any('""' in line for line in lines)
        and _are_whole_rows(lines[start:], width, dialect)
    )


def _split(line: str, dialect: _Dialect) -> Row:
    return next(csv.reader([line], quoting=csv.QUOTE_NONE, **dialect))


def _are_whole_rows(lines: list[str], width: int, dialect: _Dialect) -> bool:
    """Tell rows caught between two stray marks from an essay with line breaks."""
    if len(lines) < 2 or width < 2:
        return False
    rows = [_split(line, dialect) for line in lines if line.strip()]
    if any(len(row) != width for row in rows):
        return False
    # Prose can have the right number of commas by chance, but not a column of numbers.
    return (dialect["delimiter"] == "\t" and width > 2) or any(
        all(as_number(cell) is not None for cell in column)
        for column in zip(*rows, strict=True)
    )


def _square(table: Table) -> None:
    """Give all rows one length, or refuse a row whose cells may have shifted."""
    header = table.header
    named = max(column for column, name in enumerate(header) if name.strip()) + 1
    lengths = {row: len(table.rows[row]) for row in table.data_rows}
    # Some programs end every row but the header with a separator.
    longest = max(len(header), min(lengths.values(), default=0))
    for row, length in lengths.items():
        if not named <= length <= longest or any(table.rows[row][len(header) :]):
            raise ValueError(
                f"{table.name}, row {row + 1} has {count(length, 'cell')}, but the "
                f"header has {len(header)}. Quote any cell that holds "
                f"{table.separator!r} or a line break, add missing cells, or delete "
                "the row."
            )
    for cells in table.rows[table.header_row :]:
        cells[len(header) :] = [""] * (len(header) - len(cells))
