"""Read the tables that programs write: JSON Lines and Parquet."""

import io
import json
from pathlib import Path
from typing import Any

import pandas as pd

from sklearn_lsa.extras import import_extra
from sklearn_lsa.files import limits
from sklearn_lsa.files.options import ReadOptions
from sklearn_lsa.files.plain_text import decode
from sklearn_lsa.files.tables.cells import Cell
from sklearn_lsa.files.tables.table import Table

RECORD_SUFFIXES = (".jsonl", ".ndjson", ".parquet")


def read_records(path: Path, options: ReadOptions) -> Table:
    """Read a table whose columns have names, keeping ids such as "007" as they are."""
    try:
        if path.suffix.lower() == ".parquet":
            import_extra("pyarrow", "parquet")
            frame = pd.read_parquet(path, dtype_backend="numpy_nullable")
        else:
            text = io.StringIO(
                decode(path.read_bytes(), path, options.encoding)[0], None
            )
            # Unlike read_json, this leaves dates and ids as they were written.
            frame = pd.DataFrame(
                [json.loads(line) for line in text if line.strip()], dtype=object
            )
    except (ValueError, TypeError, AttributeError) as error:
        raise ValueError(
            f"{path} is damaged, or is no table of records: {error}"
        ) from error
    limits.check_cells(path, *frame.shape)
    frame = frame.reset_index(drop=not any(frame.index.names))
    cells = frame.astype(object).where(frame.notna(), "").to_numpy().tolist()
    rows = [list(map(_as_cell, row)) for row in [frame.columns, *cells]]
    return Table(str(path), rows, 0)


def _as_cell(value: Any) -> Cell:
    return value if isinstance(value, str | bool | float) else str(value)
