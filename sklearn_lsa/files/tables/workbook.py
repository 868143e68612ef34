"""Read one sheet of an Excel or OpenDocument workbook."""

import re
import zipfile
import zlib
from collections import defaultdict
from contextlib import suppress
from html import unescape
from itertools import product
from pathlib import Path
from typing import cast
from xml.etree import ElementTree

import python_calamine as calamine
from xlsxwriter.utility import xl_cell_to_rowcol

from sklearn_lsa.files import limits
from sklearn_lsa.files.options import ReadOptions
from sklearn_lsa.files.tables.cells import as_key, filled, is_prose
from sklearn_lsa.files.tables.headings import find_header, heading_kind
from sklearn_lsa.files.tables.table import Table

# The address of a cell that has content: one that is only formatted ends in "/>".
_XLSX_CELL = re.compile(rb"""\sr=["']([A-Z]{1,3})(\d{1,7})["'][^<>/]{0,200}>""")
_XLSX_STYLE = re.compile(rb"""<c r=.(\w+)[^<>]{,40}? s=.(\d+)[^<>/]*>""")
_XLSX_FORMULA = re.compile(
    rb"<c r=.(\w+)([^<>]*)><f\b[^<>]*(?:/>|>[^<]*</f>)(?:<v>([^<]*))?"
)
_ODS_TAG = re.compile(rb"<table:(table|table-row|(?:covered-)?table-cell)([\s/>][^<]*)")
_ODS_NAME = re.compile(rb'table:name="([^"]*)')
_ODS_REPEATS = re.compile(rb"-repeated=.(\d+)")
_DAMAGE = zipfile.BadZipFile, zlib.error, calamine.CalamineError, ElementTree.ParseError
_Cells = list[tuple[int, int]]


def read_workbook(path: Path, options: ReadOptions, kind: str) -> Table:
    """Read the sheet that the user named, or the only one with a ``kind`` of column."""
    tables = {}
    try:
        uncalculated, percentages = (
            _inspect(path) if zipfile.is_zipfile(path) else ({}, {})
        )
        # From a file object, the format is told by content and not by the suffix.
        with path.open("rb") as file, calamine.load_workbook(file) as book:
            for name in _sheet_names(book, path, options.sheet):
                # An error such as #DIV/0! would otherwise read as an empty cell.
                cells = book.get_sheet_by_name(name, load_merged_cells=False)
                rows = cells.to_python(skip_empty_area=False, preserve_errors=True)
                for row, column in percentages.get(name, ()):
                    with suppress(IndexError):
                        if type(number := rows[row][column]) in (int, float):
                            rows[row][column] = f"{100 * cast(float, number):.10g}%"
                if any(map(filled, rows)):
                    header_row = find_header(rows, options.headings)
                    tables[name] = Table(str(path), rows, header_row)
    except (*_DAMAGE, KeyError) as error:
        raise ValueError(
            f"{path} is empty, damaged, locked with a password or not a workbook. "
            "Open it in a spreadsheet and save it again as .xlsx."
        ) from error
    name = _choose_sheet(path, tables, options, kind)
    table = tables[name]
    if options.sheet or len(tables) > 1:
        table.name += f" (sheet {name!r})"
    if name in uncalculated:
        raise ValueError(
            f"{table.name}, cell {uncalculated[name]} has a formula with no stored "
            "value. Open the file in a spreadsheet, recalculate it and save it."
        )
    return table


def _sheet_names(
    book: calamine.CalamineWorkbook, path: Path, sheet: str | None
) -> list[str]:
    kind, visible = calamine.SheetTypeEnum.WorkSheet, calamine.SheetVisibleEnum.Visible
    sheets = [s for s in book.sheets_metadata if s.typ == kind]
    if sheet is None:
        return [s.name for s in sheets if s.visible == visible]
    names = [s.name for s in sheets if as_key(s.name) == as_key(sheet)]
    if not names:
        listed = ", ".join(repr(s.name) for s in sheets)
        raise ValueError(f"{path} has no sheet {sheet!r}; it has {listed}.")
    return names


def _choose_sheet(
    path: Path, tables: dict[str, Table], options: ReadOptions, kind: str
) -> str:
    if not tables:
        where = f" on sheet {options.sheet!r}" if options.sheet else ""
        raise ValueError(f"{path} is empty{where}.")

    def fits(table: Table) -> bool:
        if named := options.text if kind == "text" else options.score:
            return bool(table.named(named[0]))
        n_essays = sum(any(map(is_prose, table.rows[row])) for row in table.data_rows)
        has_essays = kind == "text" and n_essays >= limits.MIN_GRADED
        return has_essays or kind in map(heading_kind, table.header)

    choices = [name for name, table in tables.items() if fits(table)] or list(tables)
    if len(choices) > 1:
        remedy = "Choose one with --sheet, or a second one to score with --more-sheet"
        raise ValueError(
            f"{path} has several sheets: {', '.join(map(repr, choices))}. "
            f"{remedy if kind == 'text' else 'Save the grades in a file of their own'}."
        )
    return choices[0]


def _inspect(path: Path) -> tuple[dict[str, str], dict[str, _Cells]]:
    """Refuse what would fill the memory, and find what calamine does not report.

    That is each sheet's first uncalculated cell, and its cells that show a percentage.
    """
    percentages: dict[str, _Cells] = defaultdict(list)
    with zipfile.ZipFile(path) as archive:
        size = sum(member.file_size for member in archive.infolist())
        limits.check_size(f"{path} unpacks to", size, limits.MAX_WORKBOOK_BYTES)
        # Calamine allocates rows times columns, and aborts if memory runs out.
        if "content.xml" in archive.namelist():
            limits.check_cells(
                path, *_ods_extent(archive.read("content.xml"), percentages)
            )
        if "xl/workbook.xml" not in archive.namelist():
            return {}, percentages
        workbook = archive.read("xl/workbook.xml")
        links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        parts = {link.get("Id"): link.attrib["Target"] for link in links}
        uncalculated, styles = {}, _percentage_styles(archive)
        for sheet in ElementTree.fromstring(workbook).iterfind(".//{*}sheet"):
            link = [value for key, value in sheet.items() if key.endswith("}id")][-1]
            xml = archive.read("xl/" + parts[link].removeprefix("/xl/"))
            limits.check_cells(path, *_xlsx_extent(xml))
            percentages[sheet.attrib["name"]] = [
                xl_cell_to_rowcol(address.decode())
                for address, style in (_XLSX_STYLE.findall(xml) if styles else ())
                if style in styles
            ]
            if cell := _first_uncalculated(xml, b'fullCalcOnLoad="1"' in workbook):
                uncalculated[sheet.attrib["name"]] = cell
        return uncalculated, percentages


def _percentage_styles(archive: zipfile.ZipFile) -> set[bytes]:
    if "xl/styles.xml" not in archive.namelist():
        return set()
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    # 9 and 10 are built in. A percent sign in quotation marks is only a label.
    formats = {"9", "10"} | {
        own.attrib["numFmtId"]
        for own in styles.iterfind("{*}numFmts/*")
        if "%" in re.sub(r'"[^"]*"|\\.', "", own.attrib["formatCode"])
    }
    cells = enumerate(styles.iterfind("{*}cellXfs/*"))
    return {b"%d" % number for number, own in cells if own.get("numFmtId") in formats}


def _first_uncalculated(xml: bytes, asks_for_calculation: bool) -> str | None:
    """Find a formula that openpyxl left without a value, or XlsxWriter with 0."""
    formulas = _XLSX_FORMULA.findall(xml)
    all_zero = asks_for_calculation and all(value == b"0" for *_, value in formulas)
    for address, attributes, value in formulas:
        if all_zero or not (value or b"str" in attributes.lower()):
            return address.decode()
    return None


def _xlsx_extent(xml: bytes) -> tuple[int, int]:
    n_rows, letters = 0, {b"A"}
    for cell in _XLSX_CELL.finditer(xml):
        letters.add(cell[1])
        n_rows = max(n_rows, int(cell[2]))
    last_column = max(xl_cell_to_rowcol(f"{name.decode()}1")[1] for name in letters)
    return n_rows, last_column + 1


def _ods_extent(xml: bytes, percentages: dict[str, _Cells]) -> tuple[int, int]:
    """Count rows and columns up to the last filled cell. One tag may stand for many."""
    n_rows = n_columns = row = column = 0
    for tag in _ODS_TAG.finditer(xml):
        repeats = int(found[1]) if (found := _ODS_REPEATS.search(tag[2])) else 1
        if tag[1] == b"table":
            row, sheet = 0, _ODS_NAME.search(tag[2])
        elif tag[1] == b"table-row":
            first_row, row, column = row, row + repeats, 0
        else:
            column += repeats
            if b"value-type" in tag[2]:
                n_rows, n_columns = max(n_rows, row), max(n_columns, column)
            if b'"percentage"' in tag[2] and sheet and row * column <= limits.MAX_CELLS:
                cells = product(range(first_row, row), range(column - repeats, column))
                percentages[unescape(sheet[1].decode())] += cells
    return n_rows, n_columns
