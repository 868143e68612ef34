"""A table as the user saved it, with every row in its place."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from sklearn_lsa.files.messages import listed
from sklearn_lsa.files.tables.cells import Row, as_key, as_text, filled, quoted
from sklearn_lsa.files.tables.headings import heading_kind


@dataclass
class Table:
    """Rows of cells, among them the header and any title, totals or empty rows.

    ``rows[i]`` is the row that a spreadsheet numbers ``i + 1``. Rows from the header
    on have one length. ``separator`` is None for a workbook. ``notes`` tell the user
    what was assumed in reading.
    """

    name: str
    rows: list[Row]
    header_row: int
    separator: str | None = None
    notes: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        #: The columns' names, which may be joined from two rows.
        self.headings = [as_text(cell).strip() for cell in self.header]
        below = range(self.header_row + 1, len(self.rows))
        #: The indices of the students' rows.
        self.data_rows = [row for row in below if filled(self.rows[row])]
        self._origins: dict[int, tuple[Table, int, Mapping[int, int]]] = {}

    @property
    def header(self) -> Row:
        """The header row, or the lower of two."""
        return self.rows[self.header_row] if self.rows else []

    @property
    def columns(self) -> range:
        """The indices of the columns."""
        return range(len(self.headings))

    def cells(self, column: int) -> Row:
        """Give a column's data rows."""
        return [self.rows[row][column] for row in self.data_rows]

    def texts(self, column: int) -> list[str]:
        """Give a column's data rows as text."""
        return list(map(as_text, self.cells(column)))

    def labels(self, column: int) -> list[str]:
        """Give a column of labels, taking "Spanish" and "spanish " for the same."""
        spellings: dict[str, str] = {}
        return [spellings.setdefault(as_key(t), t.strip()) for t in self.texts(column)]

    def joined(self, columns: list[int]) -> list[str]:
        """Give each data row's cells in some columns as one text."""
        cells = ([self.rows[row][i] for i in columns] for row in self.data_rows)
        return [" ".join(as_text(cell).strip() for cell in filled(c)) for c in cells]

    def of_kind(self, *kinds: str | None) -> list[int]:
        """Find the columns whose headings suggest one of some kinds."""
        return [i for i in self.columns if heading_kind(self.headings[i]) in kinds]

    def quote(self, columns: Iterable[int]) -> str:
        """List some columns' names for a message."""
        return listed([quoted(self.headings[column]) for column in columns])

    def place(self, row: int, column: int) -> str:
        """Say where the user finds a cell, for the start of a message."""
        if column in self._origins:
            other, other_column, other_rows = self._origins[column]
            if row in other_rows:
                return other.place(other_rows[row], other_column)
        return f"{self.name}, row {row + 1}, column {self.quote([column])}"

    def named(self, name: str) -> list[int]:
        """Find the columns with a name.

        The lower of two header rows will do, and "Heart" finds "Heart (1234)".
        """
        short = [heading.partition(" (")[0] for heading in self.headings]
        for headings in self.headings, self.header, short:
            if found := [
                i for i in self.columns if as_key(headings[i]) == as_key(name)
            ]:
                return [i for i in found if filled(self.cells(i))] or found[:1]
        return []

    def require(self, name: str, option: str) -> int:
        """Find the one column that the user named after ``option``."""
        part = re.compile(rf"(?<!\w){re.escape(as_key(name))}(?!\w)")
        # A part of a heading will do, as in "Assignment: Heart essay (Real)".
        found = self.named(name) or [
            i for i in self.columns if part.search(as_key(self.headings[i]))
        ]
        if len(found) > 1:
            raise ValueError(
                f"{self.name} has several columns {self.quote(found)}. Give the whole "
                "name of one, or rename it."
            )
        if not found:
            raise self.missing(f"column {name!r}", option)
        return found[0]

    def missing(self, what: str, option: str) -> ValueError:
        """Word the error for a column that was not found."""
        names = self.quote(i for i in self.columns if self.headings[i])
        return ValueError(
            f"Found no {what} in {self.name}; row {self.header_row + 1} has {names}. "
            f"Name one with {option}."
        )

    def copy_column(self, other: "Table", column: int, rows: Mapping[int, int]) -> int:
        """Append a column of ``other``; ``rows`` maps this table's rows to its rows."""
        for row in range(self.header_row + 1, len(self.rows)):
            self.rows[row].append(other.rows[rows[row]][column] if row in rows else "")
        name = other.headings[column]
        self.header.append(f"{name} ({other.name})" if self.named(name) else name)
        self.headings.append(self.header[-1])
        self._origins[self.columns[-1]] = other, column, rows
        return self.columns[-1]
