"""Fill in Moodle's grading worksheet or Canvas's gradebook, ready to upload."""

import csv
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from sklearn_lsa.atomic import atomic_path
from sklearn_lsa.files.tables.cells import Cell, as_key, as_text
from sklearn_lsa.files.tables.table import Table

# In any language, Moodle's first column has "Participant 12", and a later one the
# maximum grade. That makes at least this many columns.
_PARTICIPANT = re.compile(r"(\D+)\d+")
_MIN_MOODLE_COLUMNS = 6
# Canvas's words for a student who is excused, or was not given the assignment.
_NOT_DUE = "ex", "n/a"


@dataclass
class Upload:
    """A platform's table, its column of grades, and the essay's row for each row."""

    table: Table
    column: int
    rows: dict[int, int]

    def write(self, marks: Mapping[int, Cell], path: Path) -> int:
        """Put ``marks``, by their essays' rows, in a copy; count those given.

        The importers find columns by their headings and students by their ids, and
        Moodle compares the dates, so every other cell stays exactly as it was.
        """
        rows, n_filled = [list(map(as_text, row)) for row in self.table.rows], 0
        has_comma = any("," in text for text in self.table.texts(self.column))
        for row, essay in self.rows.items():
            if essay in marks and as_key(rows[row][self.column]) not in _NOT_DUE:
                text = as_text(marks[essay])
                rows[row][self.column] = text.replace(".", ",") if has_comma else text
                n_filled += bool(text)
        with (
            atomic_path(path) as temporary,
            temporary.open("w", encoding="utf-8-sig", newline="") as file,
        ):
            separator = self.table.separator if _is_canvas(self.table) else ","
            csv.writer(file, delimiter=separator or ",").writerows(rows)
        return n_filled


def is_for_upload(table: Table) -> bool:
    """Tell whether Moodle or Canvas would take this table back."""
    found = [_PARTICIPANT.fullmatch(text) for text in table.texts(0)]
    is_moodle = len({each and each[1] for each in found}) == 1 and bool(found[0])
    return _is_canvas(table) or (
        is_moodle and len(table.headings) >= _MIN_MOODLE_COLUMNS
    )


def _is_canvas(table: Table) -> bool:
    start = table.headings[:3]
    is_named = start[:2] == ["Student", "ID"] or start == [
        "LastName",
        "FirstName",
        "ID",
    ]
    return is_named and "Section" in table.headings
