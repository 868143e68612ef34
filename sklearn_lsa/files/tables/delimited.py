"""Read CSV and TSV files without losing or merging a row."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from sklearn_lsa.files import limits
from sklearn_lsa.files.messages import count
from sklearn_lsa.files.options import ReadOptions
from sklearn_lsa.files.plain_text import decode
from sklearn_lsa.files.tables.cells import Row, as_number, filled, is_prose
from sklearn_lsa.files.tables.headings import check_header, count_known, find_header
from sklearn_lsa.files.tables.table import Table

_SEPARATORS = ",;\t|"
_FENCE = re.compile(r"\s*```\w*\s*")


def read_delimited(path: Path, options: ReadOptions) -> Table:
    """Read a file as strict CSV or, failing that, with quotation marks as text."""
    text, encoding = decode(path.read_bytes(), path, options.encoding)
    if not text.strip():
        raise ValueError(f"{path} is empty.")
    # By counting alone, before the split fills the memory.
    limits.check_count(path, max(map(text.count, "\r\n")), limits.MAX_LINES, "lines")
    limits.check_count(
        path, max(map(text.count, _SEPARATORS)), limits.MAX_CELLS, "cells"
    )
    lines, named = io.StringIO(text, newline="").readlines(), options.headings
    # A table that was pasted from a chat or a page may still have its Markdown fence.
    for end in 0, max(row for row, line in enumerate(lines) if line.strip()):
        lines[end] = "\n" if _FENCE.fullmatch(lines[end]) else lines[end]
    with _long_fields_allowed():
        dialect = _find_dialect(lines, named)
        try:
            table = _parse(path, lines, named, strict=True, **dialect)
        except ValueError as error:
            try:
                table = _parse(path, lines, named, quoting=csv.QUOTE_NONE, **dialect)
            except ValueError:
                raise error from None
            table.notes.append(f"{path}: stray quotation marks were kept as text.")
    if not (options.encoding or encoding.lower().startswith("utf") or text.isascii()):
        table.notes.append(
            f"{path} was read as {encoding}. If letters look wrong, name its encoding "
            "with --encoding."
        )
    return table


@contextmanager
def _long_fields_allowed() -> Iterator[None]:
    """Lift the csv module's limit, which belongs to the whole process, for a while."""
    previous = csv.field_size_limit(limits.MAX_FILE_BYTES)
    try:
        yield
    finally:
        csv.field_size_limit(previous)


def _find_dialect(lines: list[str], named: list[str]) -> dict[str, Any]:
    """Choose the separator by the header, since essays are full of commas."""

    def from_header(**dialect: Any) -> list[Row]:
        top = islice(csv.reader(lines, **dialect), limits.MAX_TITLE_ROWS)
        rows = [row[: limits.MAX_COLUMNS] for row in top]
        return rows[find_header(rows, named) :]

    def fit(separator: str) -> tuple[int, int, int]:
        header, *body = from_header(delimiter=separator, skipinitialspace=True)
        n_as_wide = sum(len(row) == len(header) for row in body)
        n_known = count_known(header, named)
        return (
            max(n_known, 1),
            len(header) > 1 and n_as_wide >= (not n_known),
            n_as_wide,
        )

    separator = max(_SEPARATORS, key=fit)
    # Spaces belong to the separator only if the header has them: "Id, Essay, Score".
    names = list(filter(None, from_header(delimiter=separator)[0][1:]))
    spaced = bool(names) and all(name.startswith(" ") for name in names)
    return {"delimiter": separator, "skipinitialspace": spaced}


def _parse(path: Path, lines: list[str], named: list[str], **dialect: Any) -> Table:
    """Read every row in one dialect, or name the first that does not fit it."""
    reader = csv.reader(lines, **dialect)
    rows, first_lines = [], [1]
    try:
        for row in reader:
            rows.append(row)
            first_lines.append(reader.line_num + 1)
    except csv.Error:
        raise ValueError(
            f"{path}, row {len(rows) + 1} (line {first_lines[-1]}) has a quotation "
            'mark (") that is not closed at the end of its cell. Correct it, or save '
            "the table again from a spreadsheet."
        ) from None
    if "quoting" in dialect and any('""' in line for line in lines):
        # Doubled marks show that whole cells were quoted, as in the ASAP files.
        rows = [[_unquote(cell) for cell in row] for row in rows]
    table = Table(str(path), rows, find_header(rows, named), dialect["delimiter"])
    width = len(table.header)
    limits.check_cells(path, len(rows), width)
    misfits = _too_long(table) or _too_short(table, "quoting" in dialect)
    # Without a header, a complaint about some row would miss the cause.
    check_header(table.name, table.header, named)
    if misfits:
        i = misfits[0]
        raise ValueError(
            f"{path}, row {i + 1} (line {first_lines[i]}) has "
            f"{count(len(rows[i]), 'cell')}, but the header has {width}. Quote any "
            f"cell that holds {table.separator!r} or a line break, or delete the row."
        )
    for cells in rows[table.header_row :]:
        cells[width:] = [""] * (width - len(cells))
    return table


def _unquote(cell: str) -> str:
    return (
        cell[1:-1].replace('""', '"') if re.fullmatch('"(?:[^"]|"")*+"', cell) else cell
    )


def _too_long(table: Table) -> list[int]:
    """Find rows with extra cells, unless every row just ends with a separator."""
    width, rows = len(table.header), table.rows
    allowed = max(width, min((len(rows[i]) for i in table.data_rows), default=0))
    return [
        i for i in table.data_rows if len(rows[i]) > allowed or any(rows[i][width:])
    ]


def _too_short(table: Table, is_unquoted: bool) -> list[int]:
    """Find short rows, unless they only lack their last, empty cells.

    The pieces of an essay with unquoted line breaks are short too, but they put words
    into columns of numbers or the reverse.
    """
    rows = table.rows
    width = max((i + 1 for i, name in enumerate(table.headings) if name), default=1)
    short = [i for i in table.data_rows if len(rows[i]) < width]
    whole = [rows[i] for i in table.data_rows if len(rows[i]) >= width]
    if is_unquoted:
        # With one column, nothing would show that an essay was cut at a line break.
        return short if width > 1 else table.data_rows
    if not short:
        return []

    def is_number(cell: str) -> bool:
        return as_number(cell) is not None

    usual = [
        set(map(is_number, filled(list(cells))))
        for cells in zip(*whole or [rows[short[0]]], strict=False)
    ]
    shifted = any(
        kinds and cell.strip() and is_number(cell) not in kinds
        for i in short
        for cell, kinds in zip(rows[i], usual, strict=False)
    )
    # If other rows do end in an empty cell, a lone text is more likely a piece.
    alone = any(is_prose(rows[i][0]) for i in short) and any(
        not row[-1] for row in whole
    )
    return short if shifted or alone else []
